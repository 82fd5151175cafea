//! Help, completion and colours.

use crate::Shell;
use std::collections::BTreeSet;

/// The indented lines under a heading of a help page.
fn section<'a>(help: &'a str, heading: &str) -> impl Iterator<Item = &'a str> {
    help.lines().skip_while(move |&line| line != heading).skip(1).map_while(|line| line.strip_prefix("  "))
}

#[test]
fn every_command_has_examples_and_they_run() {
    let (shell, mut pending, mut examples) = (Shell::new(), vec![String::from("opscope")], BTreeSet::new());
    while let Some(command) = pending.pop() {
        let help = shell.output(&format!("{command} --help"));
        let own: Vec<_> = section(&help, "Examples:").filter(|line| !line.starts_with('#')).map(String::from).collect();
        assert!(!own.is_empty(), "`{command}` has no example");
        examples.extend(own);
        let inner = section(&help, "Commands:").filter_map(|line| line.split(' ').next());
        pending.extend(inner.filter(|&name| name != "help").map(|name| format!("{command} {name}")));
    }
    assert!(examples.iter().any(|example| example.contains("tgsi render")));
    examples.iter().for_each(|example| _ = shell.output(example));
}

#[test]
fn shells_complete_commands_and_flags() {
    let shell = Shell::new();
    let script = r#"eval "$(opscope completions bash)"
        COMP_WORDS=(opscope tablegen --du) COMP_CWORD=2; _opscope opscope --du tablegen; echo "${COMPREPLY[@]}""#;
    assert_eq!(shell.output(script), "--dump-json\n");
    for other in ["zsh", "fish", "elvish", "powershell"] {
        assert!(shell.output(&format!("opscope completions {other}")).contains("dump-json"), "{other}");
    }
}

#[test]
fn no_color_wins_over_a_terminal() {
    let shell = Shell::new();
    for command in ["opscope --help", "opscope nonsense", "opscope ptx check Isa.td", "opscope tgsi check absent"] {
        let is_coloured = |settings| shell.output(&format!("{settings} {command} 2>&1 || true")).contains('\x1b');
        let coloured = ["", "CLICOLOR_FORCE=1", "CLICOLOR_FORCE=1 NO_COLOR=1"].map(is_coloured);
        assert_eq!(coloured, [false, true, false], "{command}");
    }
}

#[test]
fn the_status_tells_a_wrong_command_line_from_a_wrong_input() {
    let shell = Shell::new();
    shell.refuses("opscope", 2, "Usage: opscope");
    shell.refuses("opscope tgsi asm --dialect mesq shader.tgsi", 2, "mesa");
    shell.refuses("opscope tgsi asm absent.tgsi", 1, "cannot read absent.tgsi");
    shell.refuses("opscope ptx check .", 1, "cannot read .");
    shell.refuses("opscope ptx check /dev/zero", 1, "over the limit of 256 MiB");
}
