//! Why a launch did not run on the GPU.

use opscope_core::source::{Diagnostic, Span};
use std::fmt;

/// Why a launch gave no outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The launch is over a limit that every engine has.
    BadLaunch(String),
    /// The device cannot give the right answer. The span is empty where no one instruction is the cause.
    Refused(Box<Diagnostic>),
    /// There is no GPU to use.
    NoAdapter,
    /// The device was lost or failed. The next launch starts from a new adapter.
    Device(String),
    /// The caller's [`Progress`](crate::Progress) stopped it.
    Stopped,
}

impl Error {
    pub(crate) fn refused(diagnostic: Diagnostic) -> Self {
        Self::Refused(Box::new(diagnostic))
    }

    /// Refuses a launch that `needs` more of something than the device `has`.
    pub(crate) fn unless_within(what: &str, needs: u64, has: u64) -> Result<(), Self> {
        if needs <= has {
            return Ok(());
        }
        let message = format!("the GPU cannot run a launch with {needs} {what}: it allows {has}");
        Err(Self::refused(Diagnostic::error(Span::default(), message)))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::BadLaunch(message) => f.write_str(message),
            Self::Refused(diagnostic) => f.write_str(&diagnostic.message),
            Self::NoAdapter if cfg!(target_arch = "wasm32") => f.write_str("this browser offers no WebGPU adapter"),
            Self::NoAdapter => {
                f.write_str("there is no GPU adapter: no Vulkan, Metal or Direct3D 12 driver offers one")
            }
            Self::Device(reason) => write!(f, "the GPU failed: {reason}"),
            Self::Stopped => f.write_str("the run was stopped"),
        }
    }
}

impl std::error::Error for Error {}
