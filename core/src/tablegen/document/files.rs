//! Finding an included file among those that were dropped or fetched, with no `-I` to go by.

use crate::{analysis::Files, tablegen::File};
use alloc::{string::String, vec::Vec};

/// A path without `.` and `..`, and with `/` for `\`.
fn tidy(path: &str) -> String {
    let mut names = Vec::new();
    for name in path.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop(),
            _ => names.push(name),
        }
    }
    names.join("/")
}

/// The file beside the includer, or else the one nearest to it whose path ends so.
pub fn find(files: &Files, path: &str, includer: &str) -> Result<File, String> {
    let beside = tidy(&[includer, "/../", path].concat());
    let wanted = tidy(path);
    let ends_so = |(name, _): &(&String, _)| {
        name.strip_suffix(&wanted).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    let nearness = |(name, _): &(&String, _)| {
        let shared = name.split('/').zip(includer.split('/')).take_while(|(own, others)| own == others).count();
        (shared, core::cmp::Reverse(name.len()))
    };
    // `A/Ops.td` that includes "Ops.td" means another file than itself.
    let others = || files.iter().filter(|(name, _)| *name != includer).filter(ends_so).max_by_key(nearness);
    let near = files.get_key_value(&beside);
    match near.filter(|(name, _)| *name != includer).or_else(others).or(near) {
        Some((name, text)) => Ok(File { name: name.clone(), text: text.clone() }),
        None if wanted.starts_with("llvm/") || wanted.starts_with("mlir/") => Err(MISSING_HEADER.into()),
        None => Err("drop a folder that holds both files on the page".into()),
    }
}

const MISSING_HEADER: &str = "this page does not host that header: drop a folder that holds it, \
    or build the page with LLVM's headers installed (`llvm-22-dev`, and `libmlir-22-dev` for MLIR's)";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_the_nearest_file_that_fits() {
        let names = ["a/X/Regs.td", "a/Y/Regs.td", "a/Y/sub/Ops.td", "a/include/llvm/Target.td", "a/MyTarget.td"];
        let files: Files = names.map(|name| (name.into(), "".into())).into();
        let found = |path, includer| find(&files, path, includer).map(|file| file.name).ok();
        assert_eq!(found("Regs.td", "a/Y/sub/Ops.td").unwrap(), "a/Y/Regs.td");
        assert_eq!(found("../X/Regs.td", "a/Y/Y.td").unwrap(), "a/X/Regs.td");
        assert_eq!(found("Target.td", "a/Y/Y.td").unwrap(), "a/include/llvm/Target.td");
        assert_eq!(found("llvm/Other.td", "a/Y/Y.td"), None);
    }
}
