//! What a host binds to a shader, and what the shader's report means. `library/runtime.wgsl` is the other side.

use super::{
    Target, fences,
    graph::Graph,
    limits::{MAX_FUEL, MAX_PRIVATE_BYTES},
    refusal,
    survey::{Survey, bit},
};
use crate::{
    kernel::{
        Buffer, Fault, FaultKind, Launch,
        ir::*,
        wording::{self, Purpose},
    },
    source::{Diagnostic, Span},
};
use alloc::{string::String, vec::Vec};

/// Reasons for doubt, of which the greatest is reported. Trouble at a site is this one plus its number.
pub(super) const OUT_OF_FUEL: u32 = 1;
pub(super) const CONSTANT_WRITTEN: u32 = u32::MAX;
pub(super) const OUT_OF_FLOAT_RANGE: u32 = u32::MAX - 1;

/// Buffers and local memories start at multiples of the widest access.
const ALIGN: u32 = 8;

/// The bindings of group 0. A shader may leave some of them unused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// A uniform buffer with [`Layout::parameters`].
    Parameters = 0,
    /// A storage buffer of [`Interface::REPORT_BYTES`] zeros, for [`Interface::verdict`].
    Report = 1,
    /// A storage buffer with [`Layout::buffers`].
    Buffers = 2,
    /// A read-only storage buffer with [`Layout::constants`].
    Constants = 3,
    /// A storage buffer of [`Interface::local_stride`] zeros for each invocation of the dispatch.
    Local = 4,
}

/// How to run a shader.
#[derive(Clone)]
pub struct Interface {
    /// The workgroup memory that the shader declares.
    pub workgroup_bytes: u64,
    /// Each workgroup needs a dispatch of its own, because nothing else orders memory between them as a fence does.
    pub one_group_at_a_time: bool,
    pub(super) shared_bytes: u32,
    pub(super) local_bytes: u32,
    buffer_count: u32,
    constant_buffers: u32,
    fixed_words: Vec<(u32, u32)>,
    faults: bool,
    has_pointers: bool,
    /// A loop may be waiting for another invocation, which a device need not run meanwhile.
    may_poll: bool,
    sites: Vec<(Span, SiteKind)>,
}

/// What can go wrong at a place in the kernel.
#[derive(Clone)]
pub(super) enum SiteKind {
    /// The fuel runs out, or, if the fault has a segment, lanes wait for ever.
    Stuck,
    Access {
        purpose: Purpose,
        width: Width,
        align: u32,
    },
    Trap(String),
    Impossible(&'static str),
}

/// What a dispatch's report says.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// All is well.
    Fine,
    /// The launch ends with a fault of the kernel's.
    Fault(Fault),
    /// The device could not give the right answer.
    Refused(Diagnostic),
    /// Write the shader again without [`Target::presume_constants`], and start again.
    ConstantWritten,
}

impl Interface {
    /// The size of [`Binding::Report`].
    pub const REPORT_BYTES: usize = 64;

    pub(super) fn new(kernel: &Kernel, target: &Target, survey: &Survey, graph: &Graph) -> Self {
        Self {
            workgroup_bytes: 0,
            one_group_at_a_time: fences::publishes(kernel, survey),
            may_poll: survey.has_fence || survey.has_atomics,
            shared_bytes: kernel.shared_bytes.saturating_add(target.shared_bytes),
            local_bytes: kernel.local_bytes,
            buffer_count: target.buffers,
            constant_buffers: survey.constant_buffers,
            fixed_words: survey.fixed_words.clone(),
            faults: survey.faults,
            has_pointers: survey.has_pointers,
            sites: graph.nodes.iter().map(|node| (node.first_span(), SiteKind::Stuck)).collect(),
        }
    }

    pub(super) fn site_of_node(node: usize) -> usize {
        node + 1
    }

    pub(super) fn add_site(&mut self, span: Span, kind: SiteKind) -> usize {
        self.sites.push((span, kind));
        self.sites.len()
    }

    /// The length of the array of fixed words, which may not be empty.
    pub(super) fn fixed_vectors(&self) -> usize {
        self.fixed_words.len().div_ceil(4).max(1)
    }

    /// The bytes of [`Binding::Local`] that each invocation takes.
    pub fn local_stride(&self) -> u32 {
        if self.local_bytes > MAX_PRIVATE_BYTES { self.local_bytes.next_multiple_of(ALIGN) } else { 0 }
    }

    /// Places a launch's buffers. There must be no more than the target has, within the launch's limits.
    /// It gives nothing if one is shorter than the shader [presumes](Target::presume_constants).
    pub fn layout(&self, buffers: &[Buffer]) -> Option<Layout> {
        let fixed_word = |&(buffer, offset): &(u32, u32)| {
            let bytes = buffers.get(buffer as usize).and_then(|it| it.bytes.get(offset as usize..)?.first_chunk());
            bytes.copied().map(u32::from_le_bytes).or((!self.faults).then_some(0))
        };
        let mut fixed_words = self.fixed_words.iter().map(fixed_word).collect::<Option<Vec<u32>>>()?;
        fixed_words.resize(4 * self.fixed_vectors(), 0);
        let is_constant = |index: usize| self.constant_buffers & bit(index as u32) != 0;
        let mut layout = Layout { constants: Vec::new(), buffers: Vec::new(), regions: Vec::new(), fixed_words };
        layout.regions.resize(self.buffer_count as usize + 1, Region::default());
        for constant in [true, false] {
            let memory = if constant { &mut layout.constants } else { &mut layout.buffers };
            for (index, buffer) in buffers.iter().enumerate().filter(|&(index, _)| is_constant(index) == constant) {
                layout.regions[index] = Region { start: memory.len(), bytes: buffer.bytes.len(), constant };
                memory.extend(&buffer.bytes);
                memory.resize(memory.len().next_multiple_of(ALIGN as usize), 0);
            }
            // A pointer may lead to a constant buffer too, which then has the same start in both memories.
            if constant && self.has_pointers {
                layout.buffers.clone_from(&layout.constants);
            }
        }
        Some(layout)
    }

    /// Reads the [whole](Self::REPORT_BYTES) report of a dispatch whose workgroups, in order, are those of the grid from `first_group` on.
    pub fn verdict(&self, report: &[u8], launch: &Launch, first_group: u64) -> Verdict {
        let words: Vec<u32> = report.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let (doubt, record) = (words[0], &words[1..13]);
        let [number, segment, offset] =
            [0, 4, 8].map(|first| u32::from_le_bytes([0, 1, 2, 3].map(|byte| record[first + byte] as u8)));
        let site = |number: u32| self.sites.get((number as usize).wrapping_sub(1));
        let refused_at = |number| {
            let cut_short = "this loop to its end: it is endless, or longer than the device's driver allows";
            Verdict::Refused(match site(number) {
                Some(&(span, SiteKind::Impossible(what))) => refusal(span, what),
                site => refusal(site.map(|site| site.0).unwrap_or_default(), cut_short),
            })
        };
        match doubt {
            0 | OUT_OF_FUEL => {}
            CONSTANT_WRITTEN => return Verdict::ConstantWritten,
            OUT_OF_FLOAT_RANGE => {
                let what = "this arithmetic exactly: it meets numbers at an end of f32's range, such as subnormals";
                return Verdict::Refused(refusal(Span::default(), what));
            }
            _ => return refused_at(doubt - OUT_OF_FUEL),
        }
        // The loop that writes the record can be cut short too.
        if record.iter().any(|word| word >> 8 != record[0] >> 8) {
            return refused_at(0);
        }
        let Some((span, kind)) = site(number) else { return Verdict::Fine };
        let invocation = !record[0] >> 8;
        let (kind, message) = match *kind {
            SiteKind::Stuck if segment == 0 && self.may_poll => {
                let what = "this loop to its end: it is endless, or waits for a thread that cannot run meanwhile";
                return Verdict::Refused(refusal(*span, what));
            }
            SiteKind::Stuck if segment == 0 => (FaultKind::OutOfFuel, wording::OUT_OF_FUEL.into()),
            SiteKind::Stuck => (FaultKind::Deadlock, wording::DEADLOCK.into()),
            SiteKind::Impossible(_) => return refused_at(number),
            SiteKind::Trap(ref message) => (FaultKind::Trap, message.clone()),
            SiteKind::Access { purpose, width, align } => {
                let memory = match segment {
                    SHARED_SEGMENT => Some((wording::SHARED_MEMORY, self.shared_bytes)),
                    LOCAL_SEGMENT => Some((wording::LOCAL_MEMORY, self.local_bytes)),
                    index => launch.buffers.get(index as usize).map(|it| (it.name.as_str(), it.bytes.len() as u32)),
                };
                wording::bad_access(purpose, width, align, (segment, offset), memory)
            }
        };
        let size = launch.group_size() as u32;
        let invocation = Some(launch.invocation(first_group + u64::from(invocation / size), invocation % size));
        Verdict::Fault(Fault { kind, message, span: *span, invocation, other: None })
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Region {
    start: usize,
    bytes: usize,
    constant: bool,
}

/// A launch's buffers, packed for the device.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The contents of [`Binding::Constants`].
    pub constants: Vec<u8>,
    /// The first contents of [`Binding::Buffers`].
    pub buffers: Vec<u8>,
    regions: Vec<Region>,
    fixed_words: Vec<u32>,
}

impl Layout {
    /// The contents of [`Binding::Parameters`] for a dispatch that starts at the workgroup `origin`.
    pub fn parameters(&self, launch: &Launch, origin: [u32; 3]) -> Vec<u8> {
        let regions = self.regions.iter().flat_map(|region| [region.start as u32, region.bytes as u32, 0, 0]);
        let fuel = launch.fuel.min(MAX_FUEL) as u32;
        let words = launch.grid.into_iter().chain([fuel]).chain(origin).chain([0]).chain(regions);
        words.chain(self.fixed_words.iter().copied()).flat_map(u32::to_le_bytes).collect()
    }

    /// Copies the last contents of [`Binding::Buffers`] back into the launch's buffers.
    pub fn unpack(&self, memory: &[u8], buffers: &mut [Buffer]) {
        for (buffer, region) in buffers.iter_mut().zip(&self.regions).filter(|(_, region)| !region.constant) {
            buffer.bytes.copy_from_slice(&memory[region.start..][..region.bytes]);
        }
    }
}
