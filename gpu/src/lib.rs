//! Runs opscope's kernels as wgpu compute: on WebGPU in a browser, and on Vulkan, Metal or Direct3D natively.
//!
//! A launch gives what the interpreter gives, or an [`Error`]; after any error the interpreter can still run it.
//!
//! ```no_run
//! # use opscope_core::kernel::{Kernel, Launch};
//! # async fn example(kernel: &Kernel, launch: &Launch) -> Result<(), opscope_gpu::Error> {
//! use opscope_gpu::{Arithmetic, Gpu};
//!
//! let mut gpu = Gpu::new();
//! let outcome = gpu.run(kernel, launch, Arithmetic::Exact).await?;
//! # Ok(()) }
//! ```

mod device;
mod dispatch;
mod error;
mod probe;

pub mod limits;

#[cfg(test)]
mod tests;

pub use error::Error;

use device::Device;
use opscope_core::kernel::{
    Kernel, Launch, Outcome,
    wgsl::{self, Floats, Target, Wgsl},
};
use std::ops::ControlFlow;

/// How closely `f32` arithmetic follows IEEE 754.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// As the interpreter does. What the device lacks is emulated, or else the launch is refused.
    Exact,
    /// As a graphics driver may: subnormals flushed, `fma` rounded twice, division a little off. It suits pictures.
    Device,
}

/// Is told how many workgroups are done, of how many, between the dispatches of a long launch, and may stop it.
pub type Progress<'a> = &'a mut dyn FnMut(u64, u64) -> ControlFlow<()>;

/// A device that is opened when it is first needed, and again after it is lost. It keeps the pipelines of the last
/// few kernels, so that running one again with other data compiles nothing.
#[derive(Default)]
pub struct Gpu {
    device: Option<Device>,
}

impl Gpu {
    /// Opens nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// What the adapter calls itself. A browser may give an empty name.
    pub async fn adapter_name(&mut self) -> Result<String, Error> {
        Ok(self.device().await?.name())
    }

    /// Does a launch. A fault of the kernel's, such as an endless loop, is in the [`Outcome`].
    pub async fn run(&mut self, kernel: &Kernel, launch: &Launch, arithmetic: Arithmetic) -> Result<Outcome, Error> {
        self.run_with_progress(kernel, launch, arithmetic, &mut |_, _| ControlFlow::Continue(())).await
    }

    /// Like [`run`](Self::run).
    pub async fn run_with_progress(
        &mut self,
        kernel: &Kernel,
        launch: &Launch,
        arithmetic: Arithmetic,
        progress: Progress<'_>,
    ) -> Result<Outcome, Error> {
        launch.check(kernel).map_err(Error::BadLaunch)?;
        let is_exact = arithmetic == Arithmetic::Exact && Floats::matter_to(kernel);
        let floats = if is_exact { self.floats().await? } else { Floats::TRUSTED };
        for presume_constants in [true, false] {
            let target = Target { floats, presume_constants, ..Target::of(launch) };
            let shader = wgsl::write(kernel, &target, None).map_err(Error::refused)?;
            if let Some(outcome) = self.run_shader(&shader, launch, progress).await? {
                return Ok(outcome);
            }
        }
        Err(Error::Device("the shader's report makes no sense".into()))
    }

    /// Runs a shader that was written for the launch. It gives nothing if the shader's
    /// [presumption](Target::presume_constants) proved wrong.
    pub async fn run_shader(
        &mut self,
        shader: &Wgsl,
        launch: &Launch,
        progress: Progress<'_>,
    ) -> Result<Option<Outcome>, Error> {
        dispatch::run(self.device().await?, shader, launch, progress).await
    }

    /// What the device's arithmetic can be relied on for. The first call on a device tries it out.
    pub async fn floats(&mut self) -> Result<Floats, Error> {
        let device = self.device().await?;
        let floats = match device.floats {
            Some(known) => known,
            None => probe::floats(device).await?,
        };
        device.floats = Some(floats);
        Ok(floats)
    }

    async fn device(&mut self) -> Result<&mut Device, Error> {
        let device = match self.device.take().filter(Device::is_sound) {
            Some(device) => device,
            None => Device::open().await?,
        };
        Ok(self.device.insert(device))
    }
}
