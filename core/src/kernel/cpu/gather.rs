//! Loads and stores for eight lanes at once, where their addresses are good and in one memory.

use super::{
    buffers::Contents,
    machine::{Faulty, Machine, World},
    memory::Region,
    program::Access,
    registers::{Active, CHUNKS, RUNNING, Row, lanes},
};
use crate::kernel::{SHARED_SEGMENT, WARP_SIZE, Width, math::lanes::CHUNK};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use fearless_simd::{prelude::*, u8x32, u32x8};

const RAMP: [u32; CHUNK] = [0, 1, 2, 3, 4, 5, 6, 7];

trait Word: Sized {
    fn read(&self) -> u32;

    #[inline(always)]
    fn read_run<S: Simd>(simd: S, words: &[Self]) -> u32x8<S> {
        u32x8::from_fn(
            simd,
            #[inline(always)]
            |lane| words[lane].read(),
        )
    }
}

impl Word for u32 {
    #[inline(always)]
    fn read(&self) -> u32 {
        *self
    }

    #[inline(always)]
    fn read_run<S: Simd>(simd: S, words: &[Self]) -> u32x8<S> {
        u32x8::from_slice(simd, words)
    }
}

impl Word for [u8; 4] {
    #[inline(always)]
    fn read(&self) -> u32 {
        u32::from_le_bytes(*self)
    }

    #[cfg(target_endian = "little")]
    #[inline(always)]
    fn read_run<S: Simd>(simd: S, words: &[Self]) -> u32x8<S> {
        u8x32::from_slice(simd, words.as_flattened()).bitcast()
    }
}

impl Word for AtomicU32 {
    #[inline(always)]
    fn read(&self) -> u32 {
        self.load(Relaxed)
    }
}

/// The indices of the words that a chunk of lanes uses.
#[derive(Clone, Copy)]
enum Pattern<S: Simd> {
    Same(usize),
    Adjacent(usize),
    Scattered(u32x8<S>),
}

impl<S: Simd> Pattern<S> {
    #[inline(always)]
    fn gather(self, simd: S, words: &[impl Word]) -> u32x8<S> {
        match self {
            Self::Same(index) => u32x8::splat(simd, words[index].read()),
            Self::Adjacent(first) => Word::read_run(simd, &words[first..][..CHUNK]),
            Self::Scattered(indices) => u32x8::from_fn(
                simd,
                #[inline(always)]
                |lane| words[indices[lane] as usize].read(),
            ),
        }
    }

    #[inline(always)]
    fn scatter(self, values: &[u32], mask: u32, mut put: impl FnMut(usize, &[u32])) {
        match self {
            Self::Same(index) => put(index, &[values[mask.ilog2() as usize % CHUNK]]),
            Self::Adjacent(first) if mask == 0xff => put(first, &values[..CHUNK]),
            Self::Adjacent(first) => lanes(mask).for_each(|lane| put(first + lane, &[values[lane]])),
            Self::Scattered(indices) => {
                lanes(mask).for_each(|lane| put(indices[lane % CHUNK] as usize, &[values[lane]]))
            }
        }
    }
}

/// One warp's access to one memory.
#[derive(Clone, Copy)]
struct Reach<'a, S> {
    simd: S,
    access: &'a Access,
    mask: u32,
    /// The highest offset that is in range.
    last: u32,
    /// How far apart the words of one lane are: 1, except in local memory.
    stride: usize,
}

impl<'a, S: Simd> Reach<'a, S> {
    /// There is none unless all the running lanes use the same memory.
    #[inline(always)]
    fn new(simd: S, world: World, access: &'a Access, file: &[Row], mask: u32) -> Option<(Region, Self)> {
        let region =
            Region::new(common_segment(simd, access, file, mask).filter(|_| !access.by_lane)?, access.buffers_only);
        let last = region.bytes(world).checked_sub(access.width.bytes())?;
        Some((region, Self { simd, access, mask, last, stride: 1 }))
    }

    #[inline(always)]
    fn chunk_mask(self, index: usize) -> u32 {
        self.mask >> (index * CHUNK) & 0xff
    }

    /// The words and byte offsets of a chunk with running lanes, unless an address is bad.
    #[inline(always)]
    fn locate(self, file: &[Row], index: usize) -> Option<(Pattern<S>, u32x8<S>)> {
        let Self { simd, access, last, stride, .. } = self;
        let (row, ramp) = (&file[access.offset as usize], u32x8::load_array(simd, RAMP));
        let (mut base, mut bases) = (row.0[index * CHUNK], row.chunk(simd, index));
        if self.chunk_mask(index) != 0xff {
            // Lanes that are not running take the address of one that is.
            base = row.0[index * CHUNK + self.chunk_mask(index).trailing_zeros() as usize % CHUNK];
            bases = (bases ^ base) & file[RUNNING].chunk(simd, index) ^ base;
        }
        let (first, offsets, steps) =
            (base.wrapping_add(access.displacement), bases + access.displacement, bases - base);
        if first > last || first & (access.align - 1) != 0 {
            return None;
        }
        let word = first as usize / 4;
        let pattern = if steps.simd_eq(0).all_true() {
            if stride == 1 { Pattern::Same(word) } else { Pattern::Adjacent(word * stride + index * CHUNK) }
        } else if stride == 1 && access.align <= 4 && last - first >= 28 && steps.simd_eq(ramp << 2).all_true() {
            Pattern::Adjacent(word)
        } else if !(offsets.max(last) ^ last | offsets & (access.align - 1)).simd_eq(0).all_true() {
            return None;
        } else if stride == 1 {
            Pattern::Scattered(offsets >> 2)
        } else {
            Pattern::Scattered((offsets >> 2) * stride as u32 + ramp + (index * CHUNK) as u32)
        };
        Some((pattern, offsets))
    }

    /// Returns the lanes that are left to do one by one.
    #[inline(always)]
    fn load(self, words: &[impl Word], file: &mut [Row]) -> u32 {
        let (Access { data, width, .. }, mut left) = (*self.access, 0);
        for index in 0..CHUNKS {
            if self.chunk_mask(index) == 0 {
                continue;
            }
            let Some((pattern, offsets)) = self.locate(file, index) else {
                left |= self.chunk_mask(index) << (index * CHUNK);
                continue;
            };
            let mut low = pattern.gather(self.simd, words);
            match width {
                Width::B32 => {}
                Width::B64 => {
                    data.write(data.high, file, self.mask, index, pattern.gather(self.simd, &words[self.stride..]))
                }
                _ => low = low >> ((offsets & 3) << 3) & ((1 << (8 * width.bytes())) - 1),
            }
            data.write(data.low, file, self.mask, index, low);
        }
        left
    }

    /// Hands `put` each run of words to store with its index. Returns the lanes that are left to do one by one.
    #[inline(always)]
    fn store(self, file: &[Row], mut put: impl FnMut(usize, &[u32])) -> u32 {
        let (Access { data, width, .. }, mut left) = (*self.access, 0);
        for index in 0..CHUNKS {
            if self.chunk_mask(index) == 0 {
                continue;
            }
            let Some((pattern, _)) = self.locate(file, index) else {
                left |= self.chunk_mask(index) << (index * CHUNK);
                continue;
            };
            for (row, shift) in [(data.low, 0), (data.high, self.stride)].into_iter().take(width.bytes() as usize / 4) {
                let values = &file[row as usize].0[index * CHUNK..][..CHUNK];
                pattern.scatter(
                    values,
                    self.chunk_mask(index),
                    #[inline(always)]
                    |at, values| put(at + shift, values),
                );
            }
        }
        left
    }
}

#[inline(always)]
fn common_segment<S: Simd>(simd: S, access: &Access, file: &[Row], mask: u32) -> Option<u32> {
    if access.known_segment.is_some() {
        return access.known_segment;
    }
    let segments = &file[access.segment as usize];
    let first = segments.0[mask.trailing_zeros() as usize % WARP_SIZE];
    let mut differences = u32x8::splat(simd, 0);
    for index in 0..CHUNKS {
        differences |= segments.chunk(simd, index) ^ first;
    }
    (differences.simd_eq(0).all_true() || mask & !segments.lanes_equal(simd, first) == 0).then_some(first)
}

/// How the offsets within each chunk of a row are related.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Same,
    /// Each lane's is a word past the previous lane's.
    Adjacent,
    Scattered,
}

impl Shape {
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, row: &Row) -> Self {
        let (mut from_same, mut from_adjacent) = (u32x8::splat(simd, 0), u32x8::splat(simd, 0));
        for index in 0..CHUNKS {
            let steps = row.chunk(simd, index) - row.0[index * CHUNK];
            from_same |= steps;
            from_adjacent |= steps ^ u32x8::load_array(simd, RAMP) << 2;
        }
        if from_adjacent.simd_eq(0).all_true() {
            Self::Adjacent
        } else if from_same.simd_eq(0).all_true() {
            Self::Same
        } else {
            Self::Scattered
        }
    }
}

impl Access {
    /// Whether it is of plain words, the commonest kind.
    #[inline(always)]
    fn is_simple(&self) -> bool {
        !self.by_lane && self.width == Width::B32 && self.align == 4
    }

    #[inline(always)]
    fn shape<S: Simd>(&self, simd: S, offsets: &Row) -> Shape {
        if let Some(shape) = self.shape { shape } else { Shape::of(simd, offsets) }
    }

    /// The index of the word for a chunk's first lane. Rotating puts a misaligned one far out of range.
    #[inline(always)]
    fn first_word(&self, offsets: &Row, index: usize) -> usize {
        offsets.0[index * CHUNK].wrapping_add(self.displacement).rotate_right(2) as usize
    }
}

/// Loads a word for every lane of a warp. If an address is bad, even in a lane that is not running, it writes nothing.
#[inline(always)]
fn load_row<S: Simd>(simd: S, words: &[impl Word], access: &Access, file: &mut [Row], mask: u32) -> Option<()> {
    let offsets = &file[access.offset as usize];
    let mut loaded = [u32x8::splat(simd, 0); CHUNKS];
    match access.shape(simd, offsets) {
        Shape::Same => {
            for (index, out) in loaded.iter_mut().enumerate() {
                *out = u32x8::splat(simd, words.get(access.first_word(offsets, index))?.read());
            }
        }
        Shape::Adjacent => {
            for (index, out) in loaded.iter_mut().enumerate() {
                *out = Word::read_run(simd, words.get(access.first_word(offsets, index)..)?.get(..CHUNK)?);
            }
        }
        Shape::Scattered if mask != !0 => return None,
        Shape::Scattered => {
            for (index, out) in loaded.iter_mut().enumerate() {
                let offsets = offsets.chunk(simd, index) + access.displacement;
                let indices = offsets >> 2 | offsets << 30;
                if !indices.simd_lt(words.len() as u32).all_true() {
                    return None;
                }
                *out = Pattern::Scattered(indices).gather(simd, words);
            }
        }
    }
    for (index, chunk) in loaded.into_iter().enumerate() {
        access.data.write(access.data.low, file, mask, index, chunk);
    }
    Some(())
}

/// Stores a word for each running lane of a warp, if their places are adjacent and good. It may give up part way.
#[inline(always)]
fn store_row<S: Simd>(simd: S, words: &mut [u32], access: &Access, file: &[Row], mask: u32) -> Option<()> {
    let (offsets, values) = (&file[access.offset as usize], &file[access.data.low as usize]);
    if access.shape(simd, offsets) != Shape::Adjacent {
        return None;
    }
    for index in 0..CHUNKS {
        let run = words.get_mut(access.first_word(offsets, index)..)?.first_chunk_mut()?;
        let mut new = values.chunk(simd, index);
        if mask != !0 {
            let running = file[RUNNING].chunk(simd, index);
            new = new & running | u32x8::load_array_ref(simd, run) & !running;
        }
        new.store_array(run);
    }
    Some(())
}

/// The whole words of a buffer that every lane reads, as they do a parameter or a constant.
#[inline(always)]
fn constant_words(world: World, access: &Access) -> Option<(u32, Option<u32>)> {
    let (offset, bytes) = (access.known_offset?.wrapping_add(access.displacement), access.width.bytes());
    let buffer = world.buffers.list.get(access.known_segment.filter(|_| access.buffers_only)? as usize)?;
    let is_good =
        !access.by_lane && bytes >= 4 && offset % access.align == 0 && offset.checked_add(bytes)? <= buffer.bytes;
    is_good.then(|| (buffer.word(offset as usize / 4), (bytes == 8).then(|| buffer.word(offset as usize / 4 + 1))))
}

impl Machine {
    /// This and `store` stay out of the main loop, which browsers compile better when it is small.
    #[inline(never)]
    pub fn load<S: Simd>(&mut self, simd: S, world: World, access: &Access) -> Faulty {
        let left = simd.vectorize(
            #[inline(always)]
            || self.load_simply(simd, world, &{ *access }),
        );
        if left == 0 {
            return Ok(());
        }
        simd.vectorize(
            #[inline(always)]
            || self.gather(simd, world, access, left),
        )
    }

    /// Does a load for as many of the active warps as need no general treatment, and returns a bit for each other.
    #[inline(always)]
    fn load_simply<S: Simd>(&mut self, simd: S, world: World, access: &Access) -> u32 {
        if let Some((low, high)) = constant_words(world, access) {
            let data = access.data;
            self.registers.for_each_active(
                #[inline(always)]
                |file, active| {
                    for index in 0..CHUNKS {
                        data.write(data.low, file, active.mask, index, u32x8::splat(simd, low));
                        if let Some(high) = high {
                            data.write(data.high, file, active.mask, index, u32x8::splat(simd, high));
                        }
                    }
                },
            );
            0
        } else if access.is_simple() && access.buffers_only {
            self.registers.try_each_active(
                #[inline(always)]
                |file, Active { mask, .. }| {
                    let buffer = world.buffers.list.get(common_segment(simd, access, file, mask)? as usize)?;
                    let whole = buffer.bytes as usize / 4;
                    match buffer.contents() {
                        Contents::Initial(words) => load_row(simd, &words[..whole], access, file, mask),
                        Contents::Written(words) => load_row(simd, &words[..whole], access, file, mask),
                    }
                },
            )
        } else if access.is_simple() && access.known_segment == Some(SHARED_SEGMENT) {
            let (shared, starts) = (&self.scratch.shared[..], &self.scratch.shared_starts);
            let words = world.program.shared_bytes as usize / 4;
            self.registers.try_each_active(
                #[inline(always)]
                |file, Active { warp, mask }| load_row(simd, &shared[starts[warp]..][..words], access, file, mask),
            )
        } else {
            self.registers.warps
        }
    }

    #[inline(never)]
    pub fn store<S: Simd>(&mut self, simd: S, world: World, access: &Access) -> Faulty {
        let left = simd.vectorize(
            #[inline(always)]
            || self.store_simply(simd, world, &{ *access }),
        );
        if left == 0 {
            return Ok(());
        }
        simd.vectorize(
            #[inline(always)]
            || self.scatter(simd, world, access, left),
        )
    }

    /// Like `load_simply`.
    #[inline(always)]
    fn store_simply<S: Simd>(&mut self, simd: S, world: World, access: &Access) -> u32 {
        if !access.is_simple() || access.buffers_only || access.known_segment != Some(SHARED_SEGMENT) {
            return self.registers.warps;
        }
        let (shared, starts) = (&mut self.scratch.shared[..], &self.scratch.shared_starts);
        let words = world.program.shared_bytes as usize / 4;
        self.registers.try_each_active(
            #[inline(always)]
            |file, Active { warp, mask }| store_row(simd, &mut shared[starts[warp]..][..words], access, file, mask),
        )
    }

    #[inline(always)]
    fn gather<S: Simd>(&mut self, simd: S, world: World, access: &Access, warps: u32) -> Faulty {
        for warp in lanes(warps) {
            let mask = self.registers.masks[warp];
            let (file, scratch) = (self.registers.file_mut(warp), &self.scratch);
            let mask = match Reach::new(simd, world, access, file, mask) {
                None => mask,
                Some((Region::Buffer(index), reach)) => match world.buffers.list[index as usize].contents() {
                    Contents::Initial(words) => reach.load(words, file),
                    Contents::Written(words) => reach.load(words, file),
                },
                Some((Region::Shared, reach)) => reach.load(&scratch.shared[scratch.shared_starts[warp]..], file),
                Some((Region::Local, reach)) => {
                    Reach { stride: scratch.local_stride, ..reach }.load(&scratch.local[warp * WARP_SIZE..], file)
                }
            };
            if mask != 0 {
                self.load_by_lane(world, access, Active { warp, mask })?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn scatter<S: Simd>(&mut self, simd: S, world: World, access: &Access, warps: u32) -> Faulty {
        for warp in lanes(warps) {
            let mask = self.registers.masks[warp];
            let (file, scratch) = (self.registers.file(warp), &mut self.scratch);
            let mask = match Reach::new(simd, world, access, file, mask).filter(|_| access.width.bytes() >= 4) {
                None => mask,
                Some((Region::Buffer(index), reach)) => {
                    let words = world.buffers.list[index as usize].writable();
                    reach.store(
                        file,
                        #[inline(always)]
                        |at, values| {
                            words[at..][..values.len()]
                                .iter()
                                .zip(values)
                                .for_each(|(word, &value)| word.store(value, Relaxed));
                        },
                    )
                }
                Some((Region::Shared, reach)) => {
                    let words = &mut scratch.shared[scratch.shared_starts[warp]..];
                    reach.store(
                        file,
                        #[inline(always)]
                        |at, values| words[at..][..values.len()].copy_from_slice(values),
                    )
                }
                Some((Region::Local, reach)) => {
                    let (words, mut highest) = (&mut scratch.local[warp * WARP_SIZE..], 0);
                    let left = Reach { stride: scratch.local_stride, ..reach }.store(
                        file,
                        #[inline(always)]
                        |at, values| {
                            words[at..][..values.len()].copy_from_slice(values);
                            highest = highest.max(at);
                        },
                    );
                    scratch.local_used = scratch.local_used.max(highest + scratch.local_stride);
                    left
                }
            };
            if mask != 0 {
                self.registers.single_lanes += if access.by_lane { 0 } else { mask.count_ones().into() };
                self.store_by_lane(world, access, Active { warp, mask })?;
            }
        }
        Ok(())
    }
}
