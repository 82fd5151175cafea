//! Tests of the built command, as a shell runs it.

#![cfg(all(unix, feature = "tgsi", feature = "ptx", feature = "tablegen", feature = "vfabi"))]
#![cfg(all(feature = "run", feature = "link"))]

mod help;
mod jobs;
mod output;
mod tablegen;

use std::{
    env, fs,
    path::Path,
    process::{Command, Output},
};

/// The samples in each test's folder, under the names that the examples of `--help` use.
const FILES: [(&str, &str); 6] = [
    ("shader.tgsi", "tgsi/rings.tgsi"),
    ("driver.c", "tgsi/driver.c"),
    ("kernel.ptx", "ptx/saxpy.ptx"),
    ("steps.txt", "ptx/emit-saxpy.txt"),
    ("Isa.td", "tablegen/tiny-isa.td"),
    ("build.log", "vfabi/linker-error.txt"),
];

/// A folder of its own, in which `opscope` is on the path.
struct Shell(tempfile::TempDir);

impl Shell {
    fn new() -> Self {
        let (folder, samples) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("samples"));
        for (name, sample) in FILES {
            fs::write(folder.path().join(name), fs::read(samples.join(sample)).unwrap()).unwrap();
        }
        Self(folder)
    }

    fn command(&self, script: &str) -> Command {
        let programs = Path::new(env!("CARGO_BIN_EXE_opscope")).parent().unwrap();
        let mut bash = Command::new("bash");
        bash.args(["-eo", "pipefail", "-c", script]).current_dir(self.0.path()).env_clear();
        bash.env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap()));
        bash
    }

    /// What a script prints that must succeed.
    #[track_caller]
    fn output(&self, script: &str) -> String {
        let Output { status, stdout, stderr } = self.command(script).output().unwrap();
        assert!(status.success(), "`{script}` ended with {status}:\n{}", String::from_utf8_lossy(&stderr));
        String::from_utf8_lossy(&stdout).into()
    }

    /// Runs a script that must end with `status`, and name `cause` on standard error.
    #[track_caller]
    fn refuses(&self, script: &str, status: i32, cause: &str) {
        let output = self.command(script).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && said.contains(cause), "`{script}`: {}\n{said}", output.status);
    }
}
