//! The progress bar of a long run, on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::time::Duration;

/// A run that is over sooner shows no progress.
const QUIET_TIME: Duration = Duration::from_millis(500);

/// Clears itself when it is dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(workgroups: u64) -> Self {
        let style = ProgressStyle::with_template("{elapsed} {wide_bar} {human_pos}/{human_len} workgroups, {eta} left");
        let bar = ProgressBar::new(workgroups).with_style(style.expect("the template is valid"));
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, done: u64) {
        if self.0.elapsed() > QUIET_TIME {
            self.0.set_position(done);
        }
    }
}
