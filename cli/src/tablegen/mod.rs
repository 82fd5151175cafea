//! `opscope tablegen`.

use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Command {}

impl Command {
    pub fn run(self) -> Outcome {
        Err(Failure::Usage("no input".into()))
    }
}
