//! The examples at the end of each command's `--help`.

use clap::{Command, builder::StyledStr};
use std::fmt::Write;

/// Each is shown for the commands that it uses. The first of a group also stands for it in `opscope --help`.
#[rustfmt::skip]
const EXAMPLES: &[(&str, &str)] = &[
    ("Every token of a shader, with its fields", "opscope tgsi explain shader.tgsi"),
    ("The meaning of each bit of one word", "opscope tgsi explain shader.tgsi --word 2"),
    ("Whether a virgl host accepts the shaders in a driver's source", "opscope tgsi check --dialect virgl driver.c"),
    ("The tokens as a C array", "opscope tgsi asm shader.tgsi --format c -o tokens.h"),
    ("To tokens and back", "opscope tgsi asm shader.tgsi | opscope tgsi dis -"),
    ("A picture, with defaults for all inputs", "opscope tgsi render shader.tgsi --size 64 -o picture.png"),
    ("The outputs for given inputs", r#"echo '{"inputs": {"IN[0]": {"f32": [1, 0]}}}' | opscope tgsi run shader.tgsi --job -"#),
    ("The shader that a GPU is given", "opscope tgsi wgsl shader.tgsi"),

    ("Why ptxas would refuse a module", "opscope ptx check kernel.ptx"),
    ("What each modifier means", "echo 'ld.global.nc.v2.f32 {%f1, %f2}, [%rd1];' | opscope ptx fields -"),
    ("Tidy a file in place", "opscope ptx fmt kernel.ptx -o kernel.ptx"),
    ("A module from steps", "opscope ptx emit steps.txt -o built.ptx"),
    ("Write a launch to edit, and run it", "opscope ptx job kernel.ptx > job.json && opscope ptx run kernel.ptx --job job.json"),
    ("The shader that a GPU is given", "opscope ptx job kernel.ptx | opscope ptx wgsl kernel.ptx --job -"),

    ("All records as JSON", "opscope tablegen -I include -dump-json Isa.td -o Isa.json"),
    ("The value of an expression", "echo 'def X { int n = !mul(6, 7); }' | opscope tablegen"),
    ("An instruction's word", "opscope tablegen Isa.td --encode 'ADDI rd=1 ra=2 imm=-3'"),
    ("The instructions that a word matches", "opscope tablegen Isa.td --decode 0xf512"),

    ("What a name from a linker's error means", "opscope vfabi demangle _ZGVdN8v_cosf"),
    ("A log with its names spelled out", "opscope vfabi demangle < build.log"),
    ("The name for another number of lanes", "opscope vfabi demangle --json _ZGVdN8v_cosf | sed s/:8/:16/ | opscope vfabi mangle"),

    ("A link for a bug report", "opscope link shader.tgsi --url https://example.org/opscope/"),

    ("Completion in this bash", r#"eval "$(opscope completions bash)""#),
];

const EXIT_STATUS: &str =
    "Exit status: 0 for success, 1 for a fault in the input or a file, 2 for a wrong command line.";

/// Gives `opscope` and all its commands their examples.
pub fn with_examples(opscope: Command) -> Command {
    let firsts = opscope.get_subcommands().filter_map(|group| uses(format!("opscope {}", group.get_name())).next());
    let mut help = listed(&opscope, firsts);
    help.push_str(&format!("\n{EXIT_STATUS}"));
    opscope.after_help(help).mut_subcommands(|group| add_examples(group, "opscope"))
}

fn add_examples(command: Command, parent: &str) -> Command {
    let path = format!("{parent} {}", command.get_name());
    let help = listed(&command, uses(path.clone()));
    command.after_help(help).mut_subcommands(|inner| add_examples(inner, &path))
}

fn uses(path: String) -> impl Iterator<Item = (&'static str, &'static str)> {
    EXAMPLES.iter().copied().filter(move |(_, line)| line.contains(&path))
}

fn listed(command: &Command, examples: impl Iterator<Item = (&'static str, &'static str)>) -> StyledStr {
    let (mut help, header) = (StyledStr::new(), command.get_styles().get_header());
    // Writing to a string cannot fail.
    let _ = writeln!(help, "{header}Examples:{header:#}");
    examples.for_each(|(purpose, line)| _ = writeln!(help, "  # {purpose}\n  {line}"));
    help
}
