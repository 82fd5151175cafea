//! Loads and stores for a whole warp at once, where all its addresses are good and in one memory.

use super::{
    machine::{Faulty, Machine, World},
    memory::Region,
    program::Access,
    registers::{Active, CHUNKS, RUNNING, Row, lanes},
};
use crate::kernel::{WARP_SIZE, Width, math::lanes::CHUNK};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use fearless_simd::{prelude::*, u32x8};

const ALL_RUNNING: &Row = &Row::splat(!0);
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
                wrong |= (segments.chunk(simd, index) ^ segments.0[first]) & running.chunk(simd, index);
            }
            segments.0[first]
        }
    };
    let region = Region::new(segment, access.buffers_only);
    let last = region.bytes(world).checked_sub(access.width.bytes())?;
    let row = &file[access.offset as usize];
    let (mut offsets, mut highest) = ([wrong; CHUNKS], u32x8::splat(simd, last));
    for (index, out) in offsets.iter_mut().enumerate() {
        let mut offset = row.chunk(simd, index);
        if mask != !0 {
            offset = (offset ^ row.0[first]) & running.chunk(simd, index) ^ row.0[first];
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

    /// Loads the value from memory whose words for one lane are `stride` apart.
    #[inline(always)]
    fn load(&self, simd: S, words: &[impl Word], stride: usize, access: &Access, file: &mut [Row], mask: u32) {
        let data = access.data;
        for index in 0..CHUNKS {
            let mut low = gather(words, self.indices(simd, index, stride));
            if access.width.bytes() < 4 {
                low = low >> ((self.offsets[index] & 3) << 3) & ((1 << (8 * access.width.bytes())) - 1);
            }
            data.write(data.low, file, mask, index, low);
        }
        if access.width == Width::B64 {
            for index in 0..CHUNKS {
                data.write(data.high, file, mask, index, gather(&words[stride..], self.indices(simd, index, stride)));
            }
        }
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
fn gather<S: Simd>(words: &[impl Word], indices: u32x8<S>) -> u32x8<S> {
    let (simd, first) = (indices.simd, indices[0]);
    if are_adjacent(simd, indices) {
        Word::read_run(simd, &words[first as usize..][..CHUNK])
    } else if indices.simd_eq(first).all_true() {
        u32x8::splat(simd, words[first as usize].read())
    } else {
        u32x8::from_fn(
            simd,
            #[inline(always)]
            |lane| words[indices[lane] as usize].read(),
        )
    }
}

#[inline(always)]
fn are_adjacent<S: Simd>(simd: S, indices: u32x8<S>) -> bool {
    indices.simd_eq(u32x8::from_slice(simd, &RAMP) + indices[0]).all_true()
}

/// The whole words of a buffer that every lane reads, as they do a parameter or a constant.
#[inline(always)]
fn constant_place<'a>(world: World<'a>, access: &Access) -> Option<&'a [AtomicU32]> {
    let (offset, bytes) = (access.known_offset?.wrapping_add(access.displacement), access.width.bytes());
    let buffer = world.buffers.list.get(access.known_segment.filter(|_| access.buffers_only)? as usize)?;
    let is_good = !access.by_lane && bytes >= 4 && offset % access.align == 0 && offset.checked_add(bytes)? <= buffer.bytes;
    is_good.then(|| &buffer.words[offset as usize / 4..][..bytes as usize / 4])
}

impl Machine {
    #[inline(always)]
    pub fn load<S: Simd>(&mut self, simd: S, world: World, access: &Access) -> Faulty {
if let Some(words) = constant_place(world, access) {
    let (data, [low, high]) = (access.data, [words.first(), words.last()].map(|word| word.map_or(0, Word::read)));
    self.registers.for_each_active(#[inline(always)] |file, active| {
        for index in 0..CHUNKS {
            data.write(data.low, file, active.mask, index, u32x8::splat(simd, low));
            if access.width == Width::B64 {
                data.write(data.high, file, active.mask, index, u32x8::splat(simd, high));
            }
        }
    });
    return Ok(());
}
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
