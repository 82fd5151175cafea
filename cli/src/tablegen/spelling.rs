//! LLVM's tools take any flag with one dash or two.

use super::Command;
use crate::failure::{Failure, Outcome};
use clap::Args;
use std::ffi::OsString;

/// Rewrites the flags of an `opscope tablegen` command line the way that clap reads them. Other commands stay.
pub fn respell(arguments: impl Iterator<Item = OsString>) -> Outcome<Vec<OsString>> {
    let mut arguments: Vec<_> = arguments.collect();
    if arguments.get(1).is_none_or(|command| command != "tablegen") {
        return Ok(arguments);
    }
    let flags = Command::augment_args(clap::Command::new("tablegen"));
    for argument in arguments[2..].iter_mut().take_while(|argument| *argument != "--") {
        let Some(bare) = argument.to_str().and_then(|text| text.strip_prefix("--").or(text.strip_prefix('-'))) else {
            continue;
        };
        let name = bare.split('=').next().unwrap_or(bare);
        let is_long = name == "help" || flags.get_arguments().any(|flag| flag.get_long() == Some(name));
        if !is_long && (name.starts_with("gen-") || name.starts_with("print-")) {
            let message = format!("`--{name}` needs llvm-tblgen: opscope has only `--print-records` and `--dump-json`");
            return Err(Failure::Usage(message));
        }
        if is_long || name.len() == 1 {
            *argument = format!("{}{bare}", if is_long { "--" } else { "-" }).into();
        }
    }
    Ok(arguments)
}

#[cfg(test)]
mod tests {
    fn check(given: &str, expected: &str) {
        let respelled = super::respell(given.split(' ').map(Into::into)).unwrap();
        assert_eq!(respelled, expected.split(' ').collect::<Vec<_>>());
    }

    #[test]
    fn takes_one_dash_or_two() {
        check(
            "opscope tablegen -dump-json --I=a -Ib -DX --o out - -- -dump-json",
            "opscope tablegen --dump-json -I=a -Ib -DX -o out - -- -dump-json",
        );
        check("opscope tablegen -dialect=dxc", "opscope tablegen --dialect=dxc");
        check("opscope ptx -dump-json", "opscope ptx -dump-json");
    }
}
