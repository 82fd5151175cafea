//! Output files and pipes.

use crate::Shell;
use std::io;

/// Each command that writes a file, with `@` for its input.
const WRITERS: [(&str, &str); 7] = [
    ("opscope tgsi asm @ --format c", "shader.tgsi"),
    ("opscope tgsi dis @", "shader.tgsi"),
    ("opscope tgsi render @ --size 200", "shader.tgsi"),
    ("opscope ptx fmt @", "kernel.ptx"),
    ("opscope ptx emit @", "steps.txt"),
    ("opscope tablegen @", "Isa.td"),
    ("opscope tablegen -dump-json --write-if-changed @", "Isa.td"),
];

fn shell_with_output() -> Shell {
    let shell = Shell::new();
    shell.output("mkdir out; echo good > out/file");
    shell
}

#[test]
fn a_good_file_outlives_a_bad_input_and_a_full_disk() {
    let shell = shell_with_output();
    for (command, input) in WRITERS {
        let (bad, good) = (command.replace('@', "-"), command.replace('@', input));
        shell.refuses(&format!("echo '\"?' | {bad} -o out/file"), 1, "error");
        shell.refuses(&format!("trap '' XFSZ; ulimit -f 0; {good} -o out/file"), 1, "cannot write out/file");
        assert_eq!(shell.output("ls -A out; cat out/file"), "file\ngood\n", "{command}");
        shell.output(&format!("{good} -o new; {good} | cmp - new"));
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let shell = shell_with_output();
    let others = [
        "opscope --help",
        "opscope completions bash",
        "opscope link Isa.td",
        "opscope tgsi explain shader.tgsi --json",
        "opscope ptx fields kernel.ptx",
        "opscope ptx job kernel.ptx",
        "opscope vfabi demangle < /dev/zero",
    ];
    for command in WRITERS.map(|(command, input)| command.replace('@', input)).into_iter().chain(others.map(Into::into))
    {
        let (_, pipe) = io::pipe().unwrap();
        let output = shell.command(&command).stdout(pipe).output().unwrap();
        assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""), "{command}");
    }
}

const WRITE: &str = "opscope tablegen Isa.td --encode NOP --write-if-changed -o";

#[test]
fn a_link_stays_and_its_target_is_written() {
    let shell = shell_with_output();
    shell.output(&format!("ln -s file out/old; ln -s ../made out/dangling; {WRITE} out/old; {WRITE} out/dangling"));
    assert_eq!(
        shell.output("readlink out/old; readlink out/dangling; cat out/file made"),
        "file\n../made\n0x0002\n0x0002\n"
    );
    shell.refuses(&format!("ln -s circle circle; {WRITE} circle"), 1, "cannot write circle");
}

#[test]
fn permissions_are_kept_and_obeyed() {
    let shell = shell_with_output();
    let script = format!("chmod 750 out/file; umask 077; {WRITE} out/file; {WRITE} out/new; ls -l out/* | cut -c1-10");
    assert_eq!(shell.output(&script), "-rwxr-x---\n-rw-------\n");
    shell.refuses(&format!("chmod 444 driver.c; {WRITE} driver.c"), 1, "read-only");
    shell.refuses(&format!("{WRITE} out"), 1, "cannot write out");
    shell.refuses(&format!("{WRITE} absent/file"), 1, "cannot write absent/file");
}

#[test]
fn descriptors_and_named_pipes_are_written_in_place() {
    let shell = shell_with_output();
    let script = format!("{{ {WRITE} /dev/stdout; {WRITE} /dev/fd/1; {WRITE} -; }} >> out/file; cat out/file");
    assert_eq!(shell.output(&script), "good\n0x0002\n0x0002\n0x0002\n");
    assert_eq!(shell.output(&format!("mkfifo fifo; cat fifo & {WRITE} fifo; wait; test -p fifo")), "0x0002\n");
}
