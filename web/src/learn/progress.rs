//! What the student has solved, kept in local storage as one key for each thing, so that tabs cannot undo each other.

use web_sys::Storage;

const PREFIX: &str = "opscope.solved.";

pub fn is_solved(name: &str) -> bool {
    storage().is_some_and(|storage| matches!(storage.get_item(&format!("{PREFIX}{name}")), Ok(Some(_))))
}

/// Returns whether it was kept.
pub fn solve(name: &str) -> bool {
    storage().is_some_and(|storage| storage.set_item(&format!("{PREFIX}{name}"), "1").is_ok())
}

fn storage() -> Option<Storage> {
    gloo::utils::window().local_storage().ok()?
}
