/* A guest driver's shaders. Pick one above; clicking a bit edits the literal. */
static const char vignette_fs[] =
    "FRAG\n"
    "DCL IN[0], GENERIC[0], LINEAR\n"
    "DCL OUT[0], COLOR\n"
    "DCL TEMP[0]\n"
    "IMM[0] FLT32 {0x3f000000, 0x40000000, 0x3f800000, 0x00000000}\n" /* 0.5, 2, 1, 0 */
    "SUB TEMP[0], IN[0].xyxy, IMM[0].xxxx\n"
    "DP4 TEMP[0].x, TEMP[0], TEMP[0]\n"
    "LRP_SAT OUT[0].xyz, TEMP[0].xxxx, IMM[0].wwww, IN[0].xyxx\n"
    "MOV OUT[0].w, IMM[0].zzzz\n"
    "END\n";

static const char quad_vs[] =
    "VERT\n"
    "DCL IN[0]\n"
    "DCL IN[1]\n"
    "DCL OUT[0], POSITION\n"
    "DCL OUT[1], GENERIC[0]\n"
    "MOV OUT[0], IN[0]\n"
    "MOV OUT[1], IN[1]\n"
    "END\n";
