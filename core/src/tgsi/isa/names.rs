//! Every name but opcodes and formats. A row is: variant, name, number in `mesa`, `mesa-11` and `virgl`, meaning.

use super::vocabulary::{NO, vocabulary};

vocabulary! {
    /// The step of the pipeline that a shader is for.
    Stage "shader stage":
    Vertex "VERT" [0, 1, 1] "A vertex shader: runs once for each vertex."
    TessControl "TESS_CTRL" [1, 3, 3] "A tessellation control shader: runs for each output vertex of a patch and sets how finely it is cut."
    TessEvaluation "TESS_EVAL" [2, 4, 4] "A tessellation evaluation shader: places each vertex that the tessellator makes."
    Geometry "GEOM" [3, 2, 2] "A geometry shader: turns one primitive into any number of others."
    Fragment "FRAG" [4, 0, 0] "A fragment shader: colours each pixel that a primitive covers."
    Compute "COMP" [5, 5, 5] "A compute shader: runs over a grid of blocks, outside the drawing pipeline."
}

vocabulary! {
    /// A register file.
    File "register file":
    Null "NULL" [0, 0, 0] "No register: a result written here is dropped."
    Constant "CONST" [1, 1, 1] "Read-only constants. In `CONST[b][i]`, `b` picks the buffer; without it, the buffer is 0."
    Input "IN" [2, 2, 2] "Read-only inputs from the vertex buffers or the stage before. In `IN[v][i]`, `v` picks the vertex."
    Output "OUT" [3, 3, 3] "Results for the next stage or the framebuffer."
    Temporary "TEMP" [4, 4, 4] "Scratch registers, private to each invocation and undefined until written."
    Sampler "SAMP" [5, 5, 5] "Samplers: how a texture is filtered and wrapped."
    Address "ADDR" [6, 6, 6] "Integers that index other registers, as in `CONST[ADDR[0].x+4]`."
    Immediate "IMM" [7, 7, 7] "Constants written in the shader itself, numbered in order."
    Predicate "PRED" [NO, 8, 8] "Conditions that decide which components an instruction writes."
    SystemValue "SV" [8, 9, 9] "Read-only values that the pipeline supplies, such as the vertex number."
    Image "IMAGE" [9, 10, 10] "Textures that are loaded and stored texel by texel."
    SamplerView "SVIEW" [10, 11, 11] "Textures to sample, each with its target and the type that it returns."
    Buffer "BUFFER" [11, 12, 12] "Storage buffers, addressed in bytes."
    Memory "MEMORY" [12, 13, 13] "Plain memory, addressed in bytes; most often what a compute block shares."
    ConstantBuffer "CONSTBUF" [13, NO, NO] "Constant buffers, read with `LOAD`."
    HardwareAtomic "HWATOMIC" [14, NO, 14] "Atomic counters that the hardware keeps. The first index picks the counter buffer."
}

vocabulary! {
    /// What an input, output or system value stands for.
    Semantic "semantic":
    Position "POSITION" [0, 0, 0] "A vertex's clip-space position. As a fragment input, the window position; as a fragment output, the depth, in `z`."
    Color "COLOR" [1, 1, 1] "A colour. As a fragment output, the index picks the colour buffer."
    BackColor "BCOLOR" [2, 2, 2] "The colour of faces that point away, for two-sided lighting."
    Fog "FOG" [3, 3, 3] "The fog coordinate, in `x`."
    PointSize "PSIZE" [4, 4, 4] "The size of a point, in `x`."
    Generic "GENERIC" [5, 5, 5] "A value with no fixed meaning, matched between stages by its index."
    Normal "NORMAL" [6, 6, 6] "A vertex's normal vector."
    Face "FACE" [7, 7, 7] "Which way the primitive faces: `x` is positive, or all ones as a system value, for the front."
    EdgeFlag "EDGEFLAG" [8, 8, 8] "Whether the edge that starts at this vertex is drawn in wireframe."
    PrimitiveId "PRIM_ID" [9, 9, 9] "The number of the primitive within the draw."
    InstanceId "INSTANCEID" [10, 10, 10] "The number of the instance, from 0."
    VertexId "VERTEXID" [11, 11, 11] "The number of the vertex, with the base vertex added."
    Stencil "STENCIL" [12, 12, 12] "The fragment's stencil reference value, in `y`."
    ClipDistance "CLIPDIST" [13, 13, 13] "Four distances to clip planes; what is below 0 is cut away."
    ClipVertex "CLIPVERTEX" [14, 14, 14] "The position that is tested against the user's clip planes."
    GridSize "GRID_SIZE" [15, 15, 15] "How many blocks the compute grid has along each axis."
    BlockId "BLOCK_ID" [16, 16, 16] "The position of this block in the compute grid."
    BlockSize "BLOCK_SIZE" [17, 17, 17] "How many threads a block has along each axis."
    ThreadId "THREAD_ID" [18, 18, 18] "The position of this thread in its block."
    TexCoord "TEXCOORD" [19, 19, 19] "A texture coordinate, which point sprites may replace."
    PointCoord "PCOORD" [20, 20, 20] "The position within a point sprite, from 0 to 1."
    ViewportIndex "VIEWPORT_INDEX" [21, 21, 21] "Which viewport the primitive goes to."
    Layer "LAYER" [22, 22, 22] "Which layer of the framebuffer the primitive goes to."
    CullDistance "CULLDIST" [NO, 23, 23] "Four distances to cull planes; a primitive that is wholly below 0 is dropped."
    SampleId "SAMPLEID" [23, 24, 24] "The number of the sample being shaded."
    SamplePosition "SAMPLEPOS" [24, 25, 25] "Where in the pixel the sample lies, from 0 to 1."
    SampleMask "SAMPLEMASK" [25, 26, 26] "One bit for each sample that the fragment covers."
    InvocationId "INVOCATIONID" [26, 27, 27] "Which run of a geometry shader this is, or which output vertex of a patch."
    VertexIdNoBase "VERTEXID_NOBASE" [27, 28, 28] "The number of the vertex, without the base vertex."
    BaseVertex "BASEVERTEX" [28, 29, 29] "What the draw adds to each vertex index."
    Patch "PATCH" [29, 30, 30] "A value that belongs to a whole patch rather than to one vertex."
    TessCoord "TESSCOORD" [30, 31, 31] "Where in the patch the new vertex lies."
    TessOuter "TESSOUTER" [31, 32, 32] "How finely the outer edges of the patch are cut."
    TessInner "TESSINNER" [32, 33, 33] "How finely the inside of the patch is cut."
    VerticesIn "VERTICESIN" [33, 34, 34] "How many vertices the input patch has."
    HelperInvocation "HELPER_INVOCATION" [34, 35, 35] "Whether the fragment runs only to give its neighbours derivatives."
    BaseInstance "BASEINSTANCE" [35, 36, 36] "The first instance of the draw."
    DrawId "DRAWID" [36, 37, 37] "The number of the draw within a multi-draw call."
    WorkDim "WORK_DIM" [37, NO, 38] "How many axes the compute grid has."
    SubgroupSize "SUBGROUP_SIZE" [38, NO, 39] "How many invocations a subgroup has."
    SubgroupInvocation "SUBGROUP_INVOCATION" [39, NO, 40] "The number of this invocation within its subgroup."
    SubgroupEqMask "SUBGROUP_EQ_MASK" [40, NO, 41] "A 64-bit mask with only this invocation's bit."
    SubgroupGeMask "SUBGROUP_GE_MASK" [41, NO, 42] "A 64-bit mask of this invocation and those above it."
    SubgroupGtMask "SUBGROUP_GT_MASK" [42, NO, 43] "A 64-bit mask of the invocations above this one."
    SubgroupLeMask "SUBGROUP_LE_MASK" [43, NO, 44] "A 64-bit mask of this invocation and those below it."
    SubgroupLtMask "SUBGROUP_LT_MASK" [44, NO, 45] "A 64-bit mask of the invocations below this one."
    CsUserDataAmd "CS_USER_DATA_AMD" [45, NO, 46] "Words that AMD's driver hands straight to a compute shader."
    ViewportMask "VIEWPORT_MASK" [46, NO, 47] "One bit for each viewport that the primitive goes to."
}

vocabulary! {
    /// The shape of a texture or image.
    Target "texture target":
    Buffer "BUFFER" [0, 0, 0] "A row of texels in a buffer, without filtering or levels."
    D1 "1D" [1, 1, 1] "A row of texels, addressed by `x`."
    D2 "2D" [2, 2, 2] "A picture, addressed by `xy`."
    D3 "3D" [3, 3, 3] "A volume, addressed by `xyz`."
    Cube "CUBE" [4, 4, 4] "Six faces, addressed by the direction `xyz`."
    Rect "RECT" [5, 5, 5] "A picture addressed in texels rather than from 0 to 1."
    Shadow1d "SHADOW1D" [6, 6, 6] "A row of depths, compared with `z`."
    Shadow2d "SHADOW2D" [7, 7, 7] "A picture of depths, compared with `z`."
    ShadowRect "SHADOWRECT" [8, 8, 8] "A picture of depths addressed in texels, compared with `z`."
    Array1d "1D_ARRAY" [9, 9, 9] "Rows of texels; `y` picks one."
    Array2d "2D_ARRAY" [10, 10, 10] "Pictures; `z` picks one."
    ShadowArray1d "SHADOW1D_ARRAY" [11, 11, 11] "Rows of depths; `y` picks one, and `z` is compared."
    ShadowArray2d "SHADOW2D_ARRAY" [12, 12, 12] "Pictures of depths; `z` picks one, and `w` is compared."
    ShadowCube "SHADOWCUBE" [13, 13, 13] "Six faces of depths, compared with `w`."
    Multisample2d "2D_MSAA" [14, 14, 14] "A picture with several samples in each texel."
    MultisampleArray2d "2D_ARRAY_MSAA" [15, 15, 15] "Pictures with several samples in each texel."
    CubeArray "CUBEARRAY" [16, 16, 16] "Cubes; `w` picks one."
    ShadowCubeArray "SHADOWCUBEARRAY" [17, 17, 17] "Cubes of depths; the value to compare comes in a further operand."
    Unknown "UNKNOWN" [18, 18, 18] "Not said here: the sampler view's declaration decides."
}

vocabulary! {
    /// A setting of the whole shader.
    PropertyName "property":
    GsInputPrimitive "GS_INPUT_PRIMITIVE" [0, 0, 0] "The kind of primitive that a geometry shader takes, which sets how many vertices `IN[]` has."
    GsOutputPrimitive "GS_OUTPUT_PRIMITIVE" [1, 1, 1] "The kind of primitive that a geometry shader makes."
    GsMaxOutputVertices "GS_MAX_OUTPUT_VERTICES" [2, 2, 2] "The most vertices that one run of a geometry shader emits."
    FsCoordOrigin "FS_COORD_ORIGIN" [3, 3, 3] "Which corner of the window a fragment's position counts from."
    FsCoordPixelCenter "FS_COORD_PIXEL_CENTER" [4, 4, 4] "Whether pixel centres lie at halves or at whole numbers."
    FsColor0WritesAllCbufs "FS_COLOR0_WRITES_ALL_CBUFS" [5, 5, 5] "If 1, colour output 0 goes to every colour buffer."
    FsDepthLayout "FS_DEPTH_LAYOUT" [6, 6, 6] "How the written depth relates to the rasterised one: 0 unsaid, 1 any, 2 greater, 3 less, 4 unchanged."
    VsProhibitUcps "VS_PROHIBIT_UCPS" [7, 7, 7] "If 1, the user's clip planes do not apply."
    GsInvocations "GS_INVOCATIONS" [8, 8, 8] "How many times a geometry shader runs for each primitive."
    VsWindowSpacePosition "VS_WINDOW_SPACE_POSITION" [9, 9, 9] "If 1, the position is already in window coordinates and is not clipped or divided."
    TcsVerticesOut "TCS_VERTICES_OUT" [10, 10, 10] "How many vertices the output patch has."
    TesPrimMode "TES_PRIM_MODE" [11, 11, 11] "What the tessellator cuts: 1 lines, 4 triangles, 7 quads."
    TesSpacing "TES_SPACING" [12, 12, 12] "How the tessellator spaces its cuts: 0 fractional odd, 1 fractional even, 2 equal."
    TesVertexOrderCw "TES_VERTEX_ORDER_CW" [13, 13, 13] "If 1, the tessellator's triangles wind clockwise."
    TesPointMode "TES_POINT_MODE" [14, 14, 14] "If 1, the tessellator makes points."
    NumClipdistEnabled "NUM_CLIPDIST_ENABLED" [15, 15, 15] "How many clip distances the shader writes."
    NumCulldistEnabled "NUM_CULLDIST_ENABLED" [16, 16, 16] "How many cull distances the shader writes."
    FsEarlyDepthStencil "FS_EARLY_DEPTH_STENCIL" [17, NO, 17] "If 1, the depth and stencil tests come before the shader."
    FsPostDepthCoverage "FS_POST_DEPTH_COVERAGE" [18, NO, 18] "If 1, the input sample mask leaves out samples that failed the early tests."
    NextShader "NEXT_SHADER" [19, NO, 19] "The stage that most likely follows, as a hint to the driver."
    CsFixedBlockWidth "CS_FIXED_BLOCK_WIDTH" [20, NO, 20] "How many threads a block has along x."
    CsFixedBlockHeight "CS_FIXED_BLOCK_HEIGHT" [21, NO, 21] "How many threads a block has along y."
    CsFixedBlockDepth "CS_FIXED_BLOCK_DEPTH" [22, NO, 22] "How many threads a block has along z."
    LegacyMathRules "LEGACY_MATH_RULES" [23, NO, NO] "If 1, zero times anything is zero, even infinity or NaN, as in Direct3D 9."
    MulZeroWins "MUL_ZERO_WINS" [NO, NO, 23] "If 1, zero times anything is zero, even infinity or NaN. Mesa now calls it `LEGACY_MATH_RULES`."
    VsBlitSgprsAmd "VS_BLIT_SGPRS_AMD" [24, NO, 24] "How many scalar registers hold the inputs of a blit in AMD's driver."
    CsUserDataComponentsAmd "CS_USER_DATA_COMPONENTS_AMD" [25, NO, 25] "How many components `CS_USER_DATA_AMD` has."
    LayerViewportRelative "LAYER_VIEWPORT_RELATIVE" [26, NO, 26] "If 1, the viewport index is added to the layer."
    FsBlendEquationAdvanced "FS_BLEND_EQUATION_ADVANCED" [27, NO, 27] "One bit for each advanced blend equation that the shader supports."
    SeparableProgram "SEPARABLE_PROGRAM" [28, NO, 28] "If 1, the shader may be paired with stages that were linked apart from it."
}

vocabulary! {
    /// What sampling a view gives.
    ReturnType "return type":
    Unorm "UNORM" [0, 0, 0] "Floats from 0 to 1."
    Snorm "SNORM" [1, 1, 1] "Floats from -1 to 1."
    Sint "SINT" [2, 2, 2] "Signed integers."
    Uint "UINT" [3, 3, 3] "Unsigned integers."
    Float "FLOAT" [4, 4, 4] "Floats."
}

vocabulary! {
    /// How an input varies across a primitive.
    Interpolation "interpolation mode":
    Constant "CONSTANT" [0, 0, 0] "One vertex's value holds for the whole primitive."
    Linear "LINEAR" [1, 1, 1] "Blended linearly across the window, with no regard to depth."
    Perspective "PERSPECTIVE" [2, 2, 2] "Blended with perspective correction."
    Color "COLOR" [3, 3, 3] "Constant under flat shading, else blended with perspective correction."
}

vocabulary! {
    /// Where in a pixel an input is interpolated.
    Location "interpolation location":
    Center "CENTER" [0, 0, 0] "At the pixel's centre."
    Centroid "CENTROID" [1, 1, 1] "At a point within the covered part of the pixel."
    Sample "SAMPLE" [2, 2, 2] "At each sample, so that the shader runs once for each."
}

vocabulary! {
    /// How vertices join up.
    Primitive "primitive":
    Points "POINTS" [0, 0, 0] "Single points."
    Lines "LINES" [1, 1, 1] "Separate lines of two vertices."
    LineLoop "LINE_LOOP" [2, 2, 2] "Joined lines that return to the first vertex."
    LineStrip "LINE_STRIP" [3, 3, 3] "Joined lines."
    Triangles "TRIANGLES" [4, 4, 4] "Separate triangles."
    TriangleStrip "TRIANGLE_STRIP" [5, 5, 5] "Triangles that each share an edge with the one before."
    TriangleFan "TRIANGLE_FAN" [6, 6, 6] "Triangles that all share the first vertex."
    Quads "QUADS" [7, 7, 7] "Separate four-sided faces."
    QuadStrip "QUAD_STRIP" [8, 8, 8] "Four-sided faces that each share an edge with the one before."
    Polygon "POLYGON" [9, 9, 9] "One convex polygon."
    LinesAdjacency "LINES_ADJACENCY" [10, 10, 10] "Lines with their two neighbouring vertices."
    LineStripAdjacency "LINE_STRIP_ADJACENCY" [11, 11, 11] "Joined lines with their neighbouring vertices."
    TrianglesAdjacency "TRIANGLES_ADJACENCY" [12, 12, 12] "Triangles with their three neighbouring vertices."
    TriangleStripAdjacency "TRIANGLE_STRIP_ADJACENCY" [13, 13, 13] "A triangle strip with its neighbouring vertices."
    Patches "PATCHES" [14, 14, 14] "Patches for the tessellator."
}

vocabulary! {
    /// The corner that window positions count from.
    Origin "origin":
    UpperLeft "UPPER_LEFT" [0, 0, 0] "y grows downwards."
    LowerLeft "LOWER_LEFT" [1, 1, 1] "y grows upwards."
}

vocabulary! {
    /// Where the centre of a pixel lies.
    PixelCenter "pixel centre":
    HalfInteger "HALF_INTEGER" [0, 0, 0] "The first pixel's centre is at (0.5, 0.5)."
    Integer "INTEGER" [1, 1, 1] "The first pixel's centre is at (0, 0)."
}

vocabulary! {
    /// How an immediate's words are written.
    DataType "immediate type":
    Float32 "FLT32" [0, 0, 0] "Four 32-bit floats."
    Uint32 "UINT32" [1, 1, 1] "Four unsigned 32-bit integers."
    Int32 "INT32" [2, 2, 2] "Four signed 32-bit integers."
    Float64 "FLT64" [3, 3, 3] "Two doubles, each with its low word first."
    Uint64 "UINT64" [4, NO, 4] "Two unsigned 64-bit integers, each with its low word first."
    Int64 "INT64" [5, NO, 5] "Two signed 64-bit integers, each with its low word first."
}

vocabulary! {
    /// A promise or demand on a memory access. Its number is that of its bit.
    Qualifier "memory qualifier":
    Coherent "COHERENT" [0, 0, 0] "Other invocations see the access without a cache in between."
    Restrict "RESTRICT" [1, 1, 1] "Nothing else refers to the same memory."
    Volatile "VOLATILE" [2, 2, 2] "The memory may change at any time, so the access cannot be merged or dropped."
    StreamCachePolicy "STREAM_CACHE_POLICY" [3, NO, NO] "The data will not be used again soon, so it need not be cached."
}

vocabulary! {
    /// Whose memory a `MEMORY` register is.
    MemoryType "kind of memory":
    Global "GLOBAL" [0, 0, 0] "Memory that every invocation sees."
    Shared "SHARED" [1, 1, 1] "Memory that the threads of one block share."
    Private "PRIVATE" [2, NO, 2] "Memory of one invocation."
    Input "INPUT" [3, NO, 3] "A compute kernel's read-only arguments."
}

vocabulary! {
    /// A value of `NEXT_SHADER`, which may also be a stage that TGSI has no shaders for.
    NextStage "stage":
    Vertex "VERT" [0, 1, 1] "A vertex shader follows."
    TessControl "TESS_CTRL" [1, 3, 3] "A tessellation control shader follows."
    TessEvaluation "TESS_EVAL" [2, 4, 4] "A tessellation evaluation shader follows."
    Geometry "GEOM" [3, 2, 2] "A geometry shader follows."
    Fragment "FRAG" [4, 0, 0] "A fragment shader follows."
    Compute "COMP" [5, 5, 5] "A compute shader follows."
    Task "TASK" [6, NO, NO] "A task shader follows."
    Mesh "MESH" [7, NO, NO] "A mesh shader follows."
}
