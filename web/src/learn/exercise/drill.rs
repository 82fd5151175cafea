//! Makes a shader to practise on from a seed.

use super::{question::KEYS, random::Random};
use opscope_core::share::Link;

const DECLARATIONS: &str = "VERT\nDCL IN[0..3]\nDCL OUT[0..3]\nDCL CONST[0][0..7]\nDCL TEMP[0..7]\n";
const QUESTIONS: usize = 9;

/// Each with its number of sources.
const OPCODES: [(&str, usize); 9] =
    [("MOV", 1), ("FRC", 1), ("FLR", 1), ("ADD", 2), ("MUL", 2), ("MIN", 2), ("MAX", 2), ("DP3", 2), ("MAD", 3)];

pub fn drill(seed: &str) -> Link {
    let mut random = Random::from_text(seed);
    let instructions: String = (0..QUESTIONS).map(|_| instruction(&mut random)).collect();
    let first = DECLARATIONS.lines().count() + 1;
    let values = ["mixed".into(), format!("{first}-{}", first + QUESTIONS - 1)];
    let settings = KEYS.into_iter().map(String::from).zip(values).collect();
    Link { settings, text: format!("{DECLARATIONS}{instructions}END\n"), ..Link::default() }
}

fn instruction(random: &mut Random) -> String {
    let (opcode, sources) = random.pick(&OPCODES);
    let saturate = random.pick(&["", "", "_SAT"]);
    let (file, count) = random.pick(&[("OUT", 4), ("TEMP", 8)]);
    let (index, mask) = (random.below(count), random.pick(&["", ".x", ".w", ".xy", ".yz", ".xyz", ".xzw"]));
    let sources: String = (0..sources).map(|_| format!(", {}", source(random))).collect();
    format!("{opcode}{saturate} {file}[{index}]{mask}{sources}\n")
}

fn source(random: &mut Random) -> String {
    let (file, count) = random.pick(&[("IN", 4), ("IN", 4), ("CONST[0]", 8)]);
    let (index, swizzle) = (random.below(count), random.pick(&["", "", ".xxxx", ".wzyx", ".yzxw", ".zzww"]));
    let (before, after) = random.pick(&[("", ""), ("", ""), ("-", ""), ("|", "|")]);
    format!("{before}{file}[{index}]{swizzle}{after}")
}
