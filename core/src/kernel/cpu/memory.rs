//! The three kinds of memory, and accesses to them one lane at a time.

use super::{
    machine::{Faulty, Machine, Thread, World},
    program::{Access, Program, Update},
    registers::{Active, MAX_WARPS, lanes},
};
use crate::kernel::{
    AtomicOp, BadAccess, LOCAL_SEGMENT, SHARED_SEGMENT, WARP_SIZE, Width,
    math::{Operation, join},
    wording::{self, Purpose},
};
use alloc::{vec, vec::Vec};

/// The bits of a word that an access covers.
#[derive(Clone, Copy)]
pub struct Field {
    shift: u32,
    mask: u32,
}

impl Field {
    pub fn new(offset: u32, width: Width) -> Self {
        Self { shift: offset % 4 * 8, mask: !0 >> (32 - 8 * width.bytes().min(4)) }
    }

    pub fn get(self, word: u32) -> u64 {
        (word >> self.shift & self.mask).into()
    }

    pub fn put(self, word: u32, bits: u64) -> u32 {
        word & !(self.mask << self.shift) | (bits as u32 & self.mask) << self.shift
    }
}

/// The shared and local memory of a batch.
#[derive(Clone)]
pub struct Scratch {
    /// One workgroup's after another.
    pub shared: Vec<u32>,
    /// The first word of every lane, then the second, so that lanes which use the same offset use adjacent words.
    pub local: Vec<u32>,
    /// How much of `local` may have been written.
    pub local_used: usize,
    /// The number of lanes in the batch.
    pub local_stride: usize,
    /// Where each warp's shared memory starts.
    pub shared_starts: [usize; MAX_WARPS],
}

impl Scratch {
    pub fn new(program: &Program) -> Self {
        let (shared_words, local_stride) =
            (program.shared_bytes.div_ceil(4) as usize, program.batch_warps() * WARP_SIZE);
        Self {
            shared: vec![0; shared_words * program.batch_groups],
            local: vec![0; program.local_bytes.div_ceil(4) as usize * local_stride],
            local_used: 0,
            local_stride,
            shared_starts: core::array::from_fn(|warp| warp / program.group_warps * shared_words),
        }
    }

    pub fn clear(&mut self) {
        self.shared.fill(0);
        self.local.iter_mut().take(core::mem::take(&mut self.local_used)).for_each(|word| *word = 0);
    }

    pub fn local_index(&self, Thread { warp, lane }: Thread, offset: u32) -> usize {
        offset as usize / 4 * self.local_stride + warp * WARP_SIZE + lane
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Region {
    Buffer(u32),
    Shared,
    Local,
}

impl Region {
    #[inline(always)]
    pub fn new(segment: u32, buffers_only: bool) -> Self {
        match segment {
            SHARED_SEGMENT if !buffers_only => Self::Shared,
            LOCAL_SEGMENT if !buffers_only => Self::Local,
            index => Self::Buffer(index),
        }
    }

    #[inline(always)]
    pub fn bytes(self, world: World) -> u32 {
        match self {
            Self::Buffer(index) => world.buffers.list.get(index as usize).map_or(0, |buffer| buffer.bytes),
            Self::Shared => world.program.shared_bytes,
            Self::Local => world.program.local_bytes,
        }
    }

    pub fn name<'a>(self, world: World<'a>) -> Option<&'a str> {
        match self {
            Self::Buffer(index) => world.buffers.list.get(index as usize).map(|buffer| buffer.name.as_str()),
            Self::Shared => Some(wording::SHARED_MEMORY),
            Self::Local => Some(wording::LOCAL_MEMORY),
        }
    }
}

/// What one lane accesses.
#[derive(Clone, Copy)]
pub struct Target {
    pub thread: Thread,
    pub region: Region,
    pub offset: u32,
    pub width: Width,
    pub align: u32,
    pub purpose: Purpose,
}

impl Target {
    #[inline(always)]
    fn fits(self, world: World) -> bool {
        u64::from(self.offset) + u64::from(self.width.bytes()) <= self.region.bytes(world).into()
    }
}

impl Machine {
    #[inline(never)]
    pub fn load_by_lane(&mut self, world: World, access: &Access, active: Active) -> Faulty {
        for lane in lanes(active.mask) {
            let bits = self.access(world, self.target(access, active.warp, lane, Purpose::Read), |_| None)?;
            access.data.set(self.registers.file_mut(active.warp), lane, bits);
        }
        Ok(())
    }

    #[inline(never)]
    pub fn store_by_lane(&mut self, world: World, access: &Access, active: Active) -> Faulty {
        for lane in lanes(active.mask) {
            let bits = access.data.get(self.registers.file(active.warp), lane);
            self.access(world, self.target(access, active.warp, lane, Purpose::Write), |_| Some(bits))?;
        }
        Ok(())
    }

    #[inline(never)]
    pub fn atomic(&mut self, world: World, access: &Access, update: &Update) -> Faulty {
        self.registers.count_single_lanes();
        for warp in lanes(self.registers.warps) {
            for lane in lanes(self.registers.masks[warp]) {
                let file = self.registers.file(warp);
                let (value, expected) = (update.value.get(file, lane), update.expected.get(file, lane));
                let change = |old| match update.op {
                    AtomicOp::Apply(op) => Some(Operation::plain(op, access.width.ty()).evaluate([old, value, 0])),
                    AtomicOp::Exchange => Some(value),
                    AtomicOp::CompareExchange => (old == expected).then_some(value),
                    AtomicOp::IncrementWrap => Some(if old >= value { 0 } else { old + 1 }),
                    AtomicOp::DecrementWrap => Some(if old == 0 || old > value { value } else { old - 1 }),
                };
                let old = self.access(world, self.target(access, warp, lane, Purpose::Atomic), change)?;
                access.data.set(self.registers.file_mut(warp), lane, old);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn target(&self, access: &Access, warp: usize, lane: usize, purpose: Purpose) -> Target {
        let file = self.registers.file(warp);
        let region = Region::new(file[access.segment as usize].0[lane], access.buffers_only);
        let offset = file[access.offset as usize].0[lane].wrapping_add(access.displacement);
        Target { thread: Thread { warp, lane }, region, offset, width: access.width, align: access.align, purpose }
    }

    /// Gives the old value, and stores what `change` makes of it, if anything.
    #[inline(always)]
    pub fn access(&mut self, world: World, mut target: Target, change: impl Fn(u64) -> Option<u64>) -> Faulty<u64> {
        if target.offset & (target.align - 1) != 0 || !target.fits(world) {
            self.bad_access(world, target)?;
            target.offset &= !(target.width.bytes() - 1);
            if !target.fits(world) {
                return Ok(0);
            }
        }
        let old = self.update(world, target, &change);
        if self.watch.is_some() {
            let unused = 64 - 8 * target.width.bytes();
            self.observe(world, target, change(old).is_some_and(|new| (new ^ old) << unused != 0));
        }
        Ok(old)
    }

    #[inline(always)]
    fn update(&mut self, world: World, target: Target, change: impl Fn(u64) -> Option<u64>) -> u64 {
        let (Target { thread, offset, width, .. }, scratch) = (target, &mut self.scratch);
        let (words, low, stride) = match target.region {
            Region::Buffer(index) if target.purpose == Purpose::Read => {
                return world.buffers.read(index, offset, width);
            }
            Region::Buffer(index) => return world.buffers.update(index, offset, width, change),
            Region::Shared => (&mut scratch.shared, scratch.shared_starts[thread.warp] + offset as usize / 4, 1),
            Region::Local => {
                let index = scratch.local_index(thread, offset);
                scratch.local_used = scratch.local_used.max(index + scratch.local_stride + 1);
                (&mut scratch.local, index, scratch.local_stride)
            }
        };
        let (field, wide) = (Field::new(offset, width), width == Width::B64);
        let old = if wide { join(words[low], words[low + stride]) } else { field.get(words[low]) };
        if let Some(new) = change(old) {
            words[low] = field.put(words[low], new);
            if wide {
                words[low + stride] = (new >> 32) as u32;
            }
        }
        old
    }

    #[cold]
    fn bad_access(&mut self, world: World, target: Target) -> Faulty {
        let ignored = world.program.bad_access == BadAccess::Ignore;
        if ignored && self.watch.is_none() {
            return Ok(());
        }
        let Target { offset, width, align, purpose, region, .. } = target;
        let memory = region.name(world).map(|name| (name, region.bytes(world)));
        let segment = if let Region::Buffer(index) = region { index } else { 0 };
        let (kind, message) = wording::bad_access(purpose, width, align, (segment, offset), memory);
        if ignored {
            self.report(world.program, kind, target.thread, None, || message);
            return Ok(());
        }
        Err(self.fault(world.program, kind, target.thread, message))
    }
}
