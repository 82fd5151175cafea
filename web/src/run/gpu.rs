//! The messages between the `run` worker and the `gpu` worker that it starts.

use opscope_core::{
    kernel::{Kernel, Launch, Outcome},
    source::Diagnostic,
};
use serde::{Deserialize, Serialize};

/// A launch for the GPU.
#[derive(Serialize, Deserialize)]
pub struct Order {
    pub kernel: Kernel,
    pub launch: Launch,
    /// A picture takes the device's own arithmetic, as a driver's does. All else must match the CPU.
    pub is_picture: bool,
}

/// The outcome with the adapter's name, or why there is none.
pub type Delivery = Result<(Outcome, String), Box<Diagnostic>>;

/// A reason that has no place in the text.
pub fn failure(why: impl Into<String>) -> Box<Diagnostic> {
    Diagnostic::error(Default::default(), why).into()
}
