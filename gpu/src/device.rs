//! An open wgpu device: its pipelines, its buffers, and what has gone wrong with it.

use crate::{Error, limits::MAX_PIPELINES};
use futures_channel::oneshot;
use opscope_core::kernel::wgsl::{Binding, Floats};
use std::sync::{Arc, OnceLock};
use wgpu::{BufferBindingType, BufferUsages, ErrorFilter};

/// The least size of a buffer: a binding may not be empty.
const SMALLEST_BUFFER: u64 = 16;

const BINDINGS: [(Binding, BufferBindingType); 5] = [
    (Binding::Parameters, BufferBindingType::Uniform),
    (Binding::Report, BufferBindingType::Storage { read_only: false }),
    (Binding::Buffers, BufferBindingType::Storage { read_only: false }),
    (Binding::Constants, BufferBindingType::Storage { read_only: true }),
    (Binding::Local, BufferBindingType::Storage { read_only: false }),
];

pub struct Device {
    pub raw: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Unset until the device has been tried out.
    pub floats: Option<Floats>,
    /// The one used last is last.
    pub pipelines: Vec<Pipeline>,
    bindings: wgpu::BindGroupLayout,
    /// The first thing that went wrong.
    failure: Arc<OnceLock<String>>,
}

pub struct Pipeline {
    text: String,
    pub raw: wgpu::ComputePipeline,
    /// The workgroups that have been found to fit in the time for a dispatch.
    pub groups_per_dispatch: u64,
}

impl Device {
    pub async fn open() -> Result<Self, Error> {
        let flags = wgpu::InstanceFlags::empty();
        let options = wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
        // In a browser without WebGPU, this gives an instance with no adapters where `Instance::new` may throw.
        let instance = wgpu::util::new_instance_with_webgpu_detection(options.with_env()).await;
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or_default();
        let adapter = instance.request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() });
        let adapter = adapter.await.map_err(|_| Error::NoAdapter)?;
        let wanted = wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (raw, queue) = adapter.request_device(&wanted).await.map_err(|error| Error::Device(error.to_string()))?;

        let failure = Arc::new(OnceLock::new());
        let [on_loss, on_error] = [failure.clone(), failure.clone()];
        raw.set_device_lost_callback(move |_, why| _ = on_loss.set(format!("the device was lost ({why})")));
        raw.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = on_error.set(error.to_string())));

        let entries = BINDINGS.map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding: binding as u32,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        });
        let bindings =
            raw.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        Ok(Self { raw, queue, floats: None, pipelines: Vec::new(), bindings, failure })
    }

    pub fn name(&self) -> String {
        self.raw.adapter_info().name
    }

    pub fn is_sound(&self) -> bool {
        self.failure.get().is_none()
    }

    /// Marks the device as unusable, and gives the first reason that it was.
    fn fail(&self, reason: impl ToString) -> Error {
        Error::Device(self.failure.get_or_init(|| reason.to_string()).clone())
    }

    /// Catches the errors of the calls that are made before the returned function is. A browser may report
    /// uncaught ones only after it has handed over wrong results.
    pub fn catch_errors(&self) -> impl AsyncFnOnce(&Self) -> Result<(), Error> + use<> {
        let filters = [ErrorFilter::Internal, ErrorFilter::OutOfMemory, ErrorFilter::Validation];
        let [internal, memory, validation] = filters.map(|filter| self.raw.push_error_scope(filter));
        async |device| {
            // An invalid call is most often the result of one of the others.
            let (validation, memory, internal) = (validation.pop(), memory.pop(), internal.pop());
            match internal.await.or(memory.await).or(validation.await) {
                Some(error) => Err(device.fail(error)),
                None => device.failure.get().map_or(Ok(()), |reason| Err(device.fail(reason))),
            }
        }
    }

    /// Takes a shader's pipeline out of the cache, or else compiles it.
    pub fn take_pipeline(&mut self, text: &str) -> Pipeline {
        if let Some(index) = self.pipelines.iter().position(|pipeline| pipeline.text == text) {
            return self.pipelines.remove(index);
        }
        let source = wgpu::ShaderSource::Wgsl(text.into());
        let raw = self.raw.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&self.raw.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&self.bindings)],
                ..Default::default()
            })),
            module: &self.raw.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Pipeline { text: text.into(), raw, groups_per_dispatch: 0 }
    }

    pub fn keep_pipeline(&mut self, pipeline: Pipeline) {
        if self.pipelines.len() == MAX_PIPELINES {
            self.pipelines.remove(0);
        }
        self.pipelines.push(pipeline);
    }

    /// A buffer of zeros.
    pub fn buffer(&self, size: u64, usage: BufferUsages) -> OwnedBuffer {
        let (size, usage) = (size.max(SMALLEST_BUFFER), usage | BufferUsages::COPY_DST);
        OwnedBuffer(self.raw.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        }))
    }

    pub fn buffer_with(&self, contents: &[u8], usage: BufferUsages) -> OwnedBuffer {
        let buffer = self.buffer(contents.len() as u64, usage);
        self.queue.write_buffer(&buffer, 0, contents);
        buffer
    }

    /// Binds buffers, which are in the order of [`Binding`].
    pub fn bind(&self, buffers: [&wgpu::Buffer; BINDINGS.len()]) -> wgpu::BindGroup {
        let entries = BINDINGS.map(|(binding, _)| wgpu::BindGroupEntry {
            binding: binding as u32,
            resource: buffers[binding as usize].as_entire_binding(),
        });
        self.raw.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.bindings,
            entries: &entries,
        })
    }

    /// Submits commands, and starts to fetch what `sources` hold after them.
    pub fn submit_and_read(&self, mut commands: wgpu::CommandEncoder, sources: &[&wgpu::Buffer]) -> Readback {
        let mut readback = Readback::default();
        for source in sources {
            let copy = self.buffer(source.size(), BufferUsages::MAP_READ);
            let (sender, mapped) = oneshot::channel();
            commands.copy_buffer_to_buffer(source, 0, &copy, 0, source.size());
            commands.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
            readback.copies.push((copy, mapped));
        }
        self.queue.submit([commands.finish()]);
        readback
    }
}

/// Copies of buffers that are on their way to the host.
#[derive(Default)]
pub struct Readback {
    copies: Vec<(OwnedBuffer, oneshot::Receiver<Result<(), wgpu::BufferAsyncError>>)>,
}

impl Readback {
    /// Natively, this blocks the thread while the device works.
    pub async fn contents(self, device: &Device) -> Result<Vec<Vec<u8>>, Error> {
        // A browser drives the device itself, and refuses to wait.
        if cfg!(not(target_arch = "wasm32")) {
            device.raw.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| device.fail(error))?;
        }
        let mut contents = Vec::new();
        for (copy, mapped) in self.copies {
            if !matches!(mapped.await, Ok(Ok(()))) {
                return Err(device.fail("the device was lost before it gave its results"));
            }
            contents.push(copy.get_mapped_range(..).map_err(|error| device.fail(error))?.to_vec());
        }
        Ok(contents)
    }
}

/// A buffer that is freed when it is dropped, rather than when a browser next collects garbage.
pub struct OwnedBuffer(wgpu::Buffer);

impl std::ops::Deref for OwnedBuffer {
    type Target = wgpu::Buffer;

    fn deref(&self) -> &wgpu::Buffer {
        &self.0
    }
}

impl Drop for OwnedBuffer {
    fn drop(&mut self) {
        self.0.destroy();
    }
}
