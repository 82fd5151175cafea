//! Loads and stores for a whole warp at once, where all its addresses are good and in one memory.

use super::{
    machine::{Faulty, Machine, World},
    memory::Region,
    program::Access,
    registers::{Active, RUNNING, Row, lanes},
    vector::{CHUNK, chunk},
};
use crate::kernel::{WARP_SIZE, Width};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use fearless_simd::{prelude::*, u32x8};

const CHUNKS: usize = WARP_SIZE / CHUNK;
const ALL_RUNNING: &Row = &Row::splat(!0);
const RAMP: [u32; CHUNK] = [0, 1, 2, 3, 4, 5, 6, 7];

trait Word {
    fn read(&self) -> u32;
}

impl Word for u32 {
    #[inline(always)]
    fn read(&self) -> u32 {
        *self
    }
}

impl Word for AtomicU32 {
    #[inline(always)]
    fn read(&self) -> u32 {
        self.load(Relaxed)
    }
}

/// The checked addresses of a warp.
struct Located<S: Simd> {
    region: Region,
    /// The byte offsets. Lanes that are not running have that of one that is.
    offsets: [u32x8<S>; CHUNKS],
}

#[inline(always)]
fn locate<S: Simd>(simd: S, world: World, access: &Access, file: &[Row], mask: u32) -> Option<Located<S>> {
    let running = if mask == !0 { ALL_RUNNING } else { &file[RUNNING] };
    let first = mask.trailing_zeros() as usize % WARP_SIZE;
    let mut wrong = u32x8::splat(simd, 0);
    let segment = match access.known_segment {
        Some(segment) => segment,
        None => {
            let segments = &file[access.segment as usize];
            for index in 0..CHUNKS {
                wrong |= (chunk(simd, segments, index) ^ segments.0[first]) & chunk(simd, running, index);
            }
            segments.0[first]
        }
    };
    let region = Region::new(segment, access.buffers_only);
    let last = region.bytes(world).checked_sub(access.width.bytes())?;
    let row = &file[access.offset as usize];
    let (mut offsets, mut highest) = ([wrong; CHUNKS], u32x8::splat(simd, last));
    for (index, out) in offsets.iter_mut().enumerate() {
        let mut offset = chunk(simd, row, index);
        if mask != !0 {
            offset = (offset ^ row.0[first]) & chunk(simd, running, index) ^ row.0[first];
        }
        *out = offset + access.displacement;
        (wrong, highest) = (wrong | *out & (access.align - 1), highest.max(*out));
    }
    (wrong | highest ^ last).simd_eq(0).all_true().then_some(Located { region, offsets })
}

impl<S: Simd> Located<S> {
    /// The index of each lane's word, where one lane's words are `stride` apart.
    #[inline(always)]
    fn indices(&self, simd: S, index: usize, stride: usize) -> u32x8<S> {
        let words = self.offsets[index] >> 2;
        if stride == 1 {
            words
        } else {
            words * stride as u32 + u32x8::from_slice(simd, &RAMP) + (index * CHUNK) as u32
        }
    }

    #[inline(always)]
    fn gather(&self, simd: S, words: &[impl Word], stride: usize) -> Row {
        let mut row = Row::default();
        for (index, out) in row.0.as_chunks_mut::<CHUNK>().0.iter_mut().enumerate() {
            let indices = self.indices(simd, index, stride);
            let first = indices[0];
            if are_adjacent(simd, indices) {
                out.iter_mut().zip(&words[first as usize..][..CHUNK]).for_each(|(out, word)| *out = word.read());
            } else if indices.simd_eq(first).all_true() {
                *out = [words[first as usize].read(); CHUNK];
            } else {
                out.iter_mut().zip(*indices).for_each(|(out, index)| *out = words[index as usize].read());
            }
        }
        row
    }

    /// Loads the value from memory whose words for one lane are `stride` apart.
    #[inline(always)]
    fn load(&self, simd: S, words: &[impl Word], stride: usize, access: &Access, file: &mut [Row], mask: u32) {
        let mut low = self.gather(simd, words, stride);
        match access.width {
            Width::B8 | Width::B16 => {
                let keep = (1 << (8 * access.width.bytes())) - 1;
                for (out, offsets) in low.0.as_chunks_mut::<CHUNK>().0.iter_mut().zip(self.offsets) {
                    (u32x8::from_slice(simd, out) >> ((offsets & 3) << 3) & keep).store_slice(out);
                }
            }
            Width::B32 => {}
            Width::B64 => access.data.write(access.data.high, file, mask, self.gather(simd, &words[stride..], stride)),
        }
        access.data.write(access.data.low, file, mask, low);
    }

    #[inline(always)]
    fn scatter(&self, simd: S, stride: usize, values: &Row, mask: u32, mut put: impl FnMut(usize, &[u32])) {
        for (index, values) in values.0.as_chunks::<CHUNK>().0.iter().enumerate() {
            let (indices, mask) = (self.indices(simd, index, stride), mask >> (index * CHUNK) & 0xff);
            if mask == 0xff && are_adjacent(simd, indices) {
                put(indices[0] as usize, values);
            } else {
                lanes(mask).for_each(|lane| put(indices[lane % CHUNK] as usize, &[values[lane % CHUNK]]));
            }
        }
    }
}

#[inline(always)]
fn are_adjacent<S: Simd>(simd: S, indices: u32x8<S>) -> bool {
    indices.simd_eq(u32x8::from_slice(simd, &RAMP) + indices[0]).all_true()
}

impl Machine {
    #[inline(always)]
    pub fn load<S: Simd>(&mut self, simd: S, world: World, access: &Access) -> Faulty {
        for index in 0..self.registers.active.len() {
            let active @ Active { warp, mask } = self.registers.active[index];
            let (file, scratch) = (self.registers.file_mut(warp), &self.scratch);
            let Some(located) = locate(simd, world, access, file, mask).filter(|_| !access.by_lane) else {
                self.load_by_lane(world, access, active)?;
                continue;
            };
            match located.region {
                Region::Buffer(index) => {
                    located.load(simd, &world.buffers.list[index as usize].words, 1, access, file, mask);
                }
                Region::Shared => {
                    located.load(simd, &scratch.shared[scratch.shared_starts[warp]..], 1, access, file, mask)
                }
                Region::Local => {
                    located.load(simd, &scratch.local[warp * WARP_SIZE..], scratch.local_stride, access, file, mask);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, simd: S, world: World, access: &Access) -> Faulty {
        for index in 0..self.registers.active.len() {
            let active @ Active { warp, mask } = self.registers.active[index];
            let (file, scratch) = (self.registers.file(warp), &mut self.scratch);
            let whole_words = !access.by_lane && access.width.bytes() >= 4;
            let Some(located) = locate(simd, world, access, file, mask).filter(|_| whole_words) else {
                self.store_by_lane(world, access, active)?;
                continue;
            };
            let halves = [access.data.low, access.data.high].into_iter().take(access.width.bytes() as usize / 4);
            for (half, row) in halves.enumerate() {
                let (words, stride) = match located.region {
                    Region::Buffer(index) => {
                        let words = &world.buffers.list[index as usize].words[half..];
                        located.scatter(
                            simd,
                            1,
                            &file[row as usize],
                            mask,
                            #[inline(always)]
                            |at, values| {
                                let words = &words[at..][..values.len()];
                                words.iter().zip(values).for_each(|(word, &value)| word.store(value, Relaxed));
                            },
                        );
                        continue;
                    }
                    Region::Shared => (&mut scratch.shared[scratch.shared_starts[warp] + half..], 1),
                    Region::Local => {
                        let ([a, b, c, d], stride) = (located.offsets, scratch.local_stride);
                        let highest = a.max(b).max(c.max(d)).reduce_max() as usize;
                        scratch.local_used = scratch.local_used.max((highest / 4 + 2) * stride);
                        (&mut scratch.local[warp * WARP_SIZE + half * stride..], stride)
                    }
                };
                located.scatter(
                    simd,
                    stride,
                    &file[row as usize],
                    mask,
                    #[inline(always)]
                    |at, values| {
                        words[at..][..values.len()].copy_from_slice(values);
                    },
                );
            }
        }
        Ok(())
    }
}
