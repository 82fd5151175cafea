//! Works out which inputs shaders ask for, and guesses values that show something.

use super::{
    Fill, Input, Job, Matrix, Register, Setting, Source,
    inputs::{Place, set_constant},
    job::declared_format,
    link,
    lower::{Addressing, Kind, Slot},
    pipeline::Surveyed,
};
use crate::{
    kernel::{
        self,
        raster::{Attribute, Mesh},
        texture::{Format, Layout, Number, Pattern, Sampler, Shape},
    },
    source::Span,
    tgsi::{Family, File, Opcode, Operand, Resource, ReturnType, Semantic, Stage, Swizzle, Target, Vocabulary},
};
use alloc::{
    collections::{BTreeMap, BTreeSet},
    format,
    string::{String, ToString},
    vec::Vec,
};

/// The id of the input that picks the mesh.
pub(super) const MESH: &str = "VERT mesh";

/// How many constants of a buffer are listed when it is indexed at run time.
const LISTED_CONSTANTS: u32 = 16;
/// How many get a value that is not zero: all of a buffer of 64 KiB.
const FILLED_CONSTANTS: u32 = 4096;
const BUFFER_WORDS: u32 = 1024;
const IMAGE_SIDE: u32 = 128;

struct Lister<'a> {
    stage: &'a Surveyed,
    inputs: &'a mut Vec<Input>,
}

pub(super) fn inputs(stages: &[Surveyed]) -> Vec<Input> {
    let mut inputs = Vec::new();
    let has_textures = stages.iter().any(|stage| !stage.usage.targets.is_empty());
    for stage in stages {
        let mut lister = Lister { stage, inputs: &mut inputs };
        let matrices = if stage.program.stage() == Stage::Vertex { matrices(stage) } else { Vec::new() };
        match stage.program.stage() {
            Stage::Vertex => lister.attributes(!matrices.is_empty(), has_textures),
            Stage::Fragment if stages.len() == 1 => lister.varyings(),
            Stage::Compute => lister.grid(),
            _ => {}
        }
        lister.constants(&matrices);
        lister.buffers();
        lister.textures();
    }
    inputs
}

/// The job that inputs are applied to. It has what they leave out: constants that are not listed, and vertex numbers.
pub(super) fn job(stage: &Surveyed, mesh: Mesh) -> Job {
    let (program, mut job) = (&stage.program, Job::new(&stage.program));
    job.invocations = mesh.vertex_count() as u32;
    for buffer in program.units(File::Constant) {
        for index in 0..program.length(File::Constant, buffer).0.min(FILLED_CONSTANTS) {
            let register = Register { buffer, ..Register::new(File::Constant, index) };
            set_constant(&mut job, register, constant(stage, register).0);
        }
    }
    for register in program.registers(File::SystemValue) {
        if matches!(program.semantic(register), Some((Semantic::VertexId | Semantic::VertexIdNoBase, _))) {
            let numbers = (0..job.invocations).flat_map(|vertex| [vertex, 0, 0, 0]);
            job.inputs.insert(register, numbers.flat_map(u32::to_le_bytes).collect());
        }
    }
    job
}

fn constant(stage: &Surveyed, register: Register) -> ([u32; 4], kernel::Format) {
    let kinds = [0, 1, 2, 3].map(|component| stage.usage.reads.get(&(register, component)).copied());
    // An integer is most often a count: of items in a compute shader, of rounds in the others.
    let count = if stage.program.stage() == Stage::Compute { 256 } else { 2 };
    let floats = [[1f32, 0.5, 0.25], [0.25, 1.0, 0.5], [0.5, 0.25, 1.0]][register.index as usize % 3];
    let words = [0, 1, 2, 3].map(|at| match kinds[at] {
        Some(Kind::Integer) => count,
        _ => floats.get(at).unwrap_or(&1.0).to_bits(),
    });
    let format = match [Kind::Float, Kind::Integer].map(|kind| kinds.contains(&Some(kind))) {
        [_, false] => kernel::Format::Float,
        [false, true] => kernel::Format::Signed,
        [true, true] => kernel::Format::Bits,
    };
    (words, format)
}

fn direct_constant(operand: &Operand) -> Option<Register> {
    let buffer = operand.dimension.map_or(Some(0), |buffer| buffer.indirect.is_none().then_some(buffer.offset))?;
    let register = Register { file: File::Constant, buffer: buffer as u32, index: operand.index.offset as u32 };
    (operand.file == File::Constant && operand.index.indirect.is_none()).then_some(register)
}

/// The first constant that a shader with a window position divides by.
fn resolution(stage: &Surveyed) -> Option<Register> {
    let (program, shader) = (&stage.program, stage.program.shader());
    [File::Input, File::SystemValue].into_iter().find_map(|file| program.find(file, Semantic::Position, 0))?;
    let divisions =
        shader.instructions().filter(|(instruction, _)| matches!(instruction.opcode, Opcode::Div | Opcode::Rcp));
    divisions.filter_map(|(instruction, _)| direct_constant(shader.sources(instruction).last()?)).next()
}

/// Each run of four constants that multiplies a vector: its first, and whether they are columns.
/// The one that is applied last on the way to the position comes last.
fn matrices(stage: &Surveyed) -> Vec<(Register, bool)> {
    let (program, shader) = (&stage.program, stage.program.shader());
    let position = program.find(File::Output, Semantic::Position, 0).map(|output| output.index as i16);
    let (mut lines, mut position_written) = (BTreeMap::new(), 0);
    for (number, (instruction, _)) in shader.instructions().enumerate() {
        let is_position = |dst: &Operand| dst.file == File::Output && Some(dst.index.offset) == position;
        if shader.destinations(instruction).iter().any(is_position) {
            position_written = number;
        }
        let (by_columns, [first, second, ..]) = (instruction.opcode != Opcode::Dp4, shader.sources(instruction)) else {
            continue;
        };
        let is_scalar = |operand: &Operand| operand.swizzle.0 == operand.swizzle.0 % 4 * 0x55;
        for (line, vector) in [(first, second), (second, first)] {
            let multiplies =
                !by_columns || (matches!(instruction.opcode, Opcode::Mul | Opcode::Mad) && is_scalar(vector));
            if let Some(register) = direct_constant(line).filter(|_| multiplies && line.swizzle == Swizzle::IDENTITY) {
                lines.entry(register).or_insert((by_columns, number));
            }
        }
    }
    let mut found = Vec::new();
    while let Some((first, (by_columns, number))) = lines.pop_first() {
        let [second, third, fourth] = [1, 2, 3].map(|later| Register { index: first.index + later, ..first });
        let is_line = |register| lines.get(&register).is_some_and(|line| line.0 == by_columns);
        // The last column is only added where w is known to be 1.
        if is_line(second) && is_line(third) && stage.usage.reads.contains_key(&(fourth, 3)) {
            [second, third, fourth].iter().for_each(|line| _ = lines.remove(line));
            found.push(((number <= position_written, number), first, by_columns));
        }
    }
    found.sort_unstable();
    found.into_iter().map(|(_, first, by_columns)| (first, by_columns)).collect()
}

impl Lister<'_> {
    fn add(&mut self, name: String, span: Span, place: Place, default: Setting) {
        let stage = self.stage.program.stage();
        let id = format!("{} {}", stage.name(), name.split(',').next().unwrap_or_default());
        self.inputs.push(Input { id, name, stage, span, default, place });
    }

    fn read(&self, file: File) -> BTreeSet<Register> {
        self.stage.usage.reads.keys().map(|&(register, _)| register).filter(|register| register.file == file).collect()
    }

    fn attributes(&mut self, has_matrix: bool, has_textures: bool) {
        use Attribute::*;
        let program = &self.stage.program;
        let mesh = if has_matrix { Mesh::Cube } else { Mesh::Triangle };
        self.add("mesh".into(), program.header(), Place::Mesh, Setting::Mesh(mesh));
        let order =
            if has_textures { [Position, Texcoord, Normal, Color] } else { [Position, Color, Normal, Texcoord] };
        for (input, guess) in self.read(File::Input).into_iter().zip(order.into_iter().chain([Color; 256])) {
            let attribute = Setting::Attribute(self.copied_attribute(input).unwrap_or(guess));
            self.add(input.to_string(), program.span_of(input), Place::Attribute(input), attribute);
        }
    }

    /// What an input must be, if it goes straight to an output whose semantic says.
    fn copied_attribute(&self, input: Register) -> Option<Attribute> {
        let (program, shader) = (&self.stage.program, self.stage.program.shader());
        let named = |operand: &Operand| Register::new(operand.file, operand.index.offset as u32);
        let moves = shader.instructions().filter(|(instruction, _)| instruction.opcode == Opcode::Mov);
        let attributes = moves.filter_map(|(instruction, _)| match shader.operands(instruction) {
            [dst, src] if named(src) == input => match program.semantic(named(dst))?.0 {
                Semantic::Position => Some(Attribute::Position),
                Semantic::Color => Some(Attribute::Color),
                Semantic::TexCoord => Some(Attribute::Texcoord),
                _ => None,
            },
            _ => None,
        });
        // An input that also gives the position, as the first usually does, is no colour.
        attributes
            .min_by_key(|&attribute| attribute as u8)
            .filter(|&found| found == Attribute::Position || input.index > 0)
    }

    fn varyings(&mut self) {
        let program = &self.stage.program;
        for input in self.read(File::Input) {
            let semantic = program.semantic(input);
            let attribute = match semantic {
                Some((semantic, _)) if link::is_generated(semantic) => continue,
                Some((Semantic::Color | Semantic::BackColor, _)) => Attribute::Color,
                Some((Semantic::Normal, _)) => Attribute::Normal,
                _ => Attribute::Texcoord,
            };
            let name = semantic.map_or(input.to_string(), |it| format!("{input}, {}", link::semantic_name(it)));
            self.add(name, program.span_of(input), Place::Attribute(input), Setting::Attribute(attribute));
        }
    }

    fn grid(&mut self) {
        let program = &self.stage.program;
        let has_images = self.stage.usage.targets.keys().any(|slot| matches!(slot, Slot::Image(_)));
        let block = program.fixed_block().unwrap_or(if has_images { [8, 8, 1] } else { [64, 1, 1] });
        let grid = match block {
            [width, height, _] if has_images => [IMAGE_SIDE.div_ceil(width), IMAGE_SIDE.div_ceil(height), 1],
            [_, 1, _] => [4, 1, 1],
            _ => [2, 2, 1],
        };
        self.add("grid".into(), program.header(), Place::Grid, Setting::Size(grid));
        if program.fixed_block().is_none() {
            self.add("block".into(), program.header(), Place::Block, Setting::Size(block));
        }
    }

    fn constants(&mut self, matrices: &[(Register, bool)]) {
        let (stage, program) = (self.stage, &self.stage.program);
        let span = |register: Register| program.length(File::Constant, register.buffer).1;
        let mut listed = self.read(File::Constant);
        for buffer in program.units(File::Constant) {
            if stage.usage.loads.contains(&Slot::Constants(buffer)) {
                let indices = 0..program.length(File::Constant, buffer).0.min(LISTED_CONSTANTS);
                listed.extend(indices.map(|index| Register { file: File::Constant, buffer, index }));
            }
        }
        for &matrix @ (first, by_columns) in matrices {
            (first.index..first.index + 4).for_each(|index| _ = listed.remove(&Register { index, ..first }));
            let default = if Some(&matrix) == matrices.last() { Matrix::Turntable } else { Matrix::Identity };
            let name = format!("CONST[{}][{}..{}]", first.buffer, first.index, first.index + 3);
            self.add(name, span(first), Place::Matrix { first, by_columns }, Setting::Matrix(default));
        }
        // A lone float is taken for the time, in a shader that has something periodic to do with it.
        let is_lone_float = |&register: &Register| {
            let kinds = [0, 1, 2, 3].map(|component| stage.usage.reads.get(&(register, component)));
            kinds == [Some(&Kind::Float), None, None, None]
        };
        let is_periodic =
            program.uses(|opcode| matches!(opcode, Opcode::Sin | Opcode::Cos | Opcode::Scs | Opcode::Frc));
        let time =
            listed.iter().copied().find(is_lone_float).filter(|_| is_periodic && program.stage() != Stage::Compute);
        let resolution = resolution(stage);
        for register in listed {
            let (words, format) = constant(stage, register);
            let default = match Some(register) {
                guess if guess == resolution => Setting::Resolution,
                guess if guess == time => Setting::Time,
                _ => Setting::Vector(words, format),
            };
            self.add(register.to_string(), span(register), Place::Constant(register), default);
        }
    }

    fn buffers(&mut self) {
        let program = &self.stage.program;
        let has_floats = program.uses(|opcode| opcode != Opcode::Mov && opcode.shape().family == Family::Float);
        for register in program.registers(File::Buffer) {
            let fill = match (self.stage.usage.loads.contains(&Slot::Buffer(register.index)), has_floats) {
                (false, _) => Fill::Zeros,
                (true, false) => Fill::Integers,
                (true, true) => Fill::Floats,
            };
            let place = Place::Buffer(register.index);
            self.add(register.to_string(), program.span_of(register), place, Setting::Filled(fill, BUFFER_WORDS));
        }
        for unit in program.units(File::HardwareAtomic) {
            let (length, span) = program.length(File::HardwareAtomic, unit);
            let name = Register::new(File::HardwareAtomic, unit).to_string();
            self.add(name, span, Place::Counters(unit), Setting::Filled(Fill::Zeros, length));
        }
    }

    fn textures(&mut self) {
        let (program, usage) = (&self.stage.program, &self.stage.usage);
        for (&slot, &(target, sampler)) in &usage.targets {
            let Ok(addressing) = Addressing::of(target) else { continue };
            let pattern = Source::Pattern(if addressing.is_shadow { Pattern::Gradient } else { Pattern::Checker });
            let (register, place, default) = match slot {
                Slot::Texture(unit) => {
                    let view = Register::new(File::SamplerView, unit);
                    let number = match program.declaration(view).map(|(declaration, _)| declaration.resource) {
                        Some(Resource::View { types: [ReturnType::Uint, ..], .. }) => Number::Uint,
                        Some(Resource::View { types: [ReturnType::Sint, ..], .. }) => Number::Sint,
                        _ => Number::Unorm,
                    };
                    let mut layout = layout(Format::rgba(8, number), addressing, 256);
                    let is_flat = addressing.is_multisampled || addressing.shape == Shape::Rectangle;
                    if !is_flat && target != Target::Buffer && number != Number::Sint {
                        layout.levels = layout.all_levels();
                    }
                    let register = program.declaration(view).map_or(Register::new(File::Sampler, unit), |_| view);
                    (register, Place::Texture(unit, sampler, layout), Setting::Texture(pattern, Sampler::default()))
                }
                Slot::Image(unit) => {
                    let declared = declared_format(program, unit).and_then(|it| Format::from_name(it.short_name()));
                    let format = declared.unwrap_or(Format::RGBA8);
                    let source = Some(pattern).filter(|_| usage.loads.contains(&slot) && format.can_be_painted());
                    let place = Place::Image(unit, layout(format, addressing, IMAGE_SIDE));
                    (Register::new(File::Image, unit), place, Setting::Image(source))
                }
                _ => continue,
            };
            self.add(format!("{register}, {}", target.name()), program.span_of(register), place, default);
        }
    }
}

fn layout(format: Format, addressing: Addressing, side: u32) -> Layout {
    let (size, faces) = match addressing.shape {
        Shape::Line => ([side, 1, 1], 1),
        Shape::Plane | Shape::Rectangle => ([side, side, 1], 1),
        Shape::Volume => ([side / 8; 3], 1),
        Shape::Cube => ([side / 4, side / 4, 1], 6),
    };
    let (layers, samples) = (if addressing.is_array { 4 } else { 1 }, if addressing.is_multisampled { 4 } else { 1 });
    Layout { layers: faces * layers, samples, ..Layout::new(format, size) }
}
