//! One shader with its job: the launch for it, and what the launch's buffers mean afterwards.

use super::{
    Job, Program, Register,
    inputs::Derived,
    lower::{Lowered, Plumbing, Slot, lower},
};
use crate::{
    kernel::{
        Buffer, Invocation, Kernel, Launch,
        limits::MAX_BUFFER_BYTES,
        raster::{Frame, Picture},
        texture::Texture,
    },
    source::Diagnostic,
    tgsi::{File, Stage},
};
use alloc::{
    collections::{BTreeMap, BTreeSet},
    format,
    string::{String, ToString},
    vec,
    vec::Vec,
};
use serde::Serialize;

/// The vertices or fragments in a workgroup.
const GROUP_SIZE: u32 = 64;

/// A shader that is ready to run.
#[derive(Clone, Debug)]
pub struct Task {
    pub(super) lowered: Lowered,
    pub(super) job: Job,
    pub(super) derived: Vec<Derived>,
    stage: Stage,
    outputs: BTreeSet<u32>,
}

/// What a shader left, as little-endian words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Results {
    /// Four words of each output for each invocation. A killed fragment's are zeros.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outputs: Option<BTreeMap<Register, Vec<u32>>>,
    /// For each fragment, whether it was killed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub killed: Option<Vec<bool>>,
    /// The job's `BUFFER`s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub buffers: Option<BTreeMap<u32, Vec<u32>>>,
    /// The job's `HWATOMIC` buffers.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub counters: BTreeMap<u32, Vec<u32>>,
    /// The job's images, packed as they were given.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub images: BTreeMap<u32, Vec<u32>>,
}

impl Task {
    /// Lowers a program for a job.
    pub fn new(program: &Program, job: Job) -> Result<Self, Diagnostic> {
        let task = Self::with_plumbing(program, job, Plumbing::Arrays)?;
        let count = task.job.invocations;
        if task.lowered.usage.takes_derivatives && !count.is_multiple_of(4) {
            let message =
                format!("the shader takes derivatives, so `invocations` must be a multiple of 4, not {count}");
            return Err(Diagnostic::error(program.header(), message));
        }
        let inputs = task.lowered.slots.iter().filter(|slot| matches!(slot, Slot::Input(_))).count();
        let most = MAX_BUFFER_BYTES / 16 / (inputs + task.outputs.len()).max(1);
        if count as usize > most {
            let limit = MAX_BUFFER_BYTES >> 20;
            let message =
                format!("this shader's inputs and outputs fill the limit of {limit} MiB at {most} `invocations`");
            return Err(Diagnostic::error(program.header(), format!("{message}, and the job has {count}")));
        }
        Ok(task)
    }

    pub(super) fn with_plumbing(program: &Program, mut job: Job, plumbing: Plumbing) -> Result<Self, Diagnostic> {
        for buffer in program.units(File::Constant) {
            let bytes = job.constants.entry(buffer).or_default();
            bytes.resize(bytes.len().max(program.length(File::Constant, buffer).0 as usize * 16), 0);
        }
        let lowered = lower(program, &job, plumbing)?;
        let written = lowered.usage.writes.iter().map(|(register, _)| register.index);
        let outputs = written.chain(program.units(File::Output)).collect();
        Ok(Self { lowered, job, derived: Vec::new(), stage: program.stage(), outputs })
    }

    /// The kernel. Its spans are the shader's, and its variables are the shader's registers.
    pub fn kernel(&self) -> &Kernel {
        &self.lowered.kernel
    }

    /// Sets the constants that follow the time. The kernel stays the same.
    pub fn set_time(&mut self, seconds: f32) {
        self.derived.iter().for_each(|constant| constant.set_time(&mut self.job, seconds));
    }

    /// Whether [`Self::set_time`] changes anything.
    pub fn is_animated(&self) -> bool {
        self.derived.iter().any(Derived::is_animated)
    }

    /// The launch for the whole job. Vertices and fragments are in order, along x.
    pub fn launch(&self) -> Launch {
        let count = self.job.invocations;
        let buffers = self.buffers(count, None);
        match self.stage {
            Stage::Compute => Launch::new(self.job.grid, self.job.block, buffers),
            _ => Launch::new([count.div_ceil(GROUP_SIZE), 1, 1], [count.clamp(1, GROUP_SIZE), 1, 1], buffers),
        }
    }

    pub(super) fn launch_frame(&self, frame: &Frame) -> Launch {
        let (groups, lanes) = (frame.group_count(), frame.group_size());
        Launch::new([groups, 1, 1], [lanes, 1, 1], self.buffers(groups * lanes, Some(frame)))
    }

    /// What messages call an invocation.
    pub fn describe(&self, invocation: &Invocation) -> String {
        let index = invocation.group[0].saturating_mul(GROUP_SIZE).saturating_add(invocation.local[0]);
        match self.stage {
            Stage::Compute => invocation.to_string(),
            Stage::Vertex => format!("vertex {index}"),
            _ => format!("fragment {index}"),
        }
    }

    /// Reads the buffers that [`Self::launch`] left.
    pub fn results(&self, buffers: &[Buffer]) -> Results {
        let count = self.job.invocations as usize;
        let changed = |slot: fn(u32) -> Slot, given: &BTreeMap<u32, Vec<u8>>| {
            let after = |(&unit, bytes): (&u32, &Vec<u8>)| match self.find(buffers, slot(unit)) {
                Some(buffer) => (unit, buffer.words().collect()),
                None => (unit, words(bytes.clone())),
            };
            given.iter().map(after).collect()
        };
        let images = self.job.images.iter().map(|(&unit, image)| match self.find(buffers, Slot::Image(unit)) {
            Some(buffer) => (unit, words(image.texels_in(&buffer.bytes))),
            None => (unit, words(image.texels_in(&image.to_memory()))),
        });
        let is_compute = self.stage == Stage::Compute;
        let killed = || self.words_of(buffers, Slot::Killed, count).into_iter().map(|flag| flag != 0).collect();
        Results {
            outputs: (!is_compute).then(|| self.outputs(buffers, count)),
            killed: (self.stage == Stage::Fragment).then(killed),
            buffers: (is_compute || !self.job.buffers.is_empty()).then(|| changed(Slot::Buffer, &self.job.buffers)),
            counters: changed(Slot::Counters, &self.job.counters),
            images: images.collect(),
        }
    }

    /// The first layer of each image in the buffers that [`Self::launch`] left, if its channels have 8 or 32 bits.
    pub fn pictures(&self, buffers: &[Buffer]) -> BTreeMap<u32, Picture> {
        let picture = |(&unit, image): (&u32, &Texture)| {
            let [width, height, _] = image.layout().size;
            let rgba = image.colors_in(&self.find(buffers, Slot::Image(unit))?.bytes)?;
            Some((unit, Picture { width, height, rgba }))
        };
        self.job.images.iter().filter_map(picture).collect()
    }

    pub(super) fn outputs(&self, buffers: &[Buffer], count: usize) -> BTreeMap<Register, Vec<u32>> {
        let output =
            |&index| (Register::new(File::Output, index), self.words_of(buffers, Slot::Output(index), 4 * count));
        self.outputs.iter().map(output).collect()
    }

    pub(super) fn find<'a>(&self, buffers: &'a [Buffer], slot: Slot) -> Option<&'a Buffer> {
        buffers.get(self.lowered.slots.iter().position(|&known| known == slot)?)
    }

    /// A buffer's words, or zeros if the kernel had no use for it.
    fn words_of(&self, buffers: &[Buffer], slot: Slot, count: usize) -> Vec<u32> {
        self.find(buffers, slot).map_or_else(|| vec![0; count], |buffer| buffer.words().collect())
    }

    fn buffers(&self, invocations: u32, frame: Option<&Frame>) -> Vec<Buffer> {
        let (job, count) = (&self.job, invocations as usize);
        let given = |buffers: &BTreeMap<u32, Vec<u8>>, unit| buffers.get(&unit).cloned().unwrap_or_default();
        let buffer = |&slot: &Slot| {
            let bytes = match slot {
                Slot::Constants(unit) => given(&job.constants, unit),
                Slot::Buffer(unit) => given(&job.buffers, unit),
                Slot::Counters(unit) => given(&job.counters, unit),
                Slot::Texture(_) | Slot::Image(_) => job.texture(slot).map(|it| it.to_memory()).unwrap_or_default(),
                Slot::Input(register) => {
                    let mut bytes = job.inputs.get(&register).cloned().unwrap_or_default();
                    bytes.resize(16 * count, 0);
                    bytes
                }
                Slot::Output(_) => vec![0; 16 * count],
                Slot::Killed => vec![0; 4 * count],
                Slot::Count => invocations.to_le_bytes().into(),
                Slot::BufferSizes => {
                    let sizes = (0..super::limits::MAX_UNITS).map(|unit| job.buffers.get(&unit).map_or(0, Vec::len));
                    sizes.flat_map(|size| (size as u32).to_le_bytes()).collect()
                }
                Slot::Triangles => return frame.map(Frame::triangles).unwrap_or_default(),
                Slot::Quads => return frame.map(Frame::quads).unwrap_or_default(),
                Slot::Pixels => return frame.map(Frame::blank).unwrap_or_default(),
            };
            Buffer::new(slot.name(), bytes)
        };
        self.lowered.slots.iter().map(buffer).collect()
    }
}

fn words(bytes: Vec<u8>) -> Vec<u32> {
    Buffer::new("", bytes).words().collect()
}
