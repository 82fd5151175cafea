//! The registers of a batch of warps, as rows of 32 lanes, and which lanes are running.

use crate::kernel::{
    WARP_SIZE,
    limits::MAX_GROUP_SIZE,
    math::{
        join,
        lanes::{CHUNK, with_baseline},
    },
};
use alloc::{vec, vec::Vec};
use fearless_simd::{i32x8, prelude::*, u32x8};

/// The most warps that run side by side.
pub const MAX_WARPS: usize = MAX_GROUP_SIZE as usize / WARP_SIZE;

/// The vectors in a row.
pub const CHUNKS: usize = WARP_SIZE / CHUNK;

/// A bit for each lane of each warp.
pub type Masks = [u32; MAX_WARPS];

/// One word for each lane of a warp. A true `Bool` is all ones.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Row(pub [u32; WARP_SIZE]);

impl Row {
    pub const fn splat(word: u32) -> Self {
        Self([word; WARP_SIZE])
    }

    #[inline(always)]
    pub fn chunk<S: Simd>(&self, simd: S, index: usize) -> u32x8<S> {
        u32x8::load_array_ref(simd, &self.0.as_chunks().0[index])
    }

    #[inline(always)]
    pub fn set_chunk<S: Simd>(&mut self, index: usize, words: u32x8<S>) {
        words.store_array(&mut self.0.as_chunks_mut().0[index]);
    }

    /// The lanes of a `Bool` row that are true.
    #[inline(always)]
    pub fn true_lanes<S: Simd>(&self, simd: S) -> u32 {
        sign_bits(
            #[inline(always)]
            |index| self.chunk(simd, index).bitcast(),
        )
    }

    /// The lanes that hold `word`.
    #[inline(always)]
    pub fn lanes_equal<S: Simd>(&self, simd: S, word: u32) -> u32 {
        sign_bits(
            #[inline(always)]
            |index| self.chunk(simd, index).simd_eq(word).to_vector(),
        )
    }

    /// The lanes that hold `word`, for code with no token for vector instructions.
    pub fn lanes_with(&self, word: u32) -> u32 {
        with_baseline!(simd => self.lanes_equal(simd, word))
    }

    /// Takes the lanes of `mask` from `new`.
    pub fn blend(&mut self, new: &Self, mask: u32) {
        lanes(mask).for_each(|lane| self.0[lane] = new.0[lane]);
    }
}

/// The sign of each lane of a row, given its chunks.
#[inline(always)]
fn sign_bits<S: Simd>(chunk: impl Fn(usize) -> i32x8<S>) -> u32 {
    // On x86-64, narrowing is compiled to a long series of shuffles.
    if cfg!(target_arch = "x86_64") {
        let mut bits = 0;
        for index in 0..CHUNKS {
            bits |= (chunk(index).simd_lt(0).to_bitmask() as u32) << (index * CHUNK);
        }
        return bits;
    }
    let bytes = chunk(0).saturating_narrow(chunk(1)).saturating_narrow(chunk(2).saturating_narrow(chunk(3)));
    bytes.simd_lt(0).to_bitmask() as u32
}

/// The lanes of a mask, lowest first.
pub fn lanes(mut mask: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % WARP_SIZE);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// The rows that hold a value. Unless it is a `B64`, `high` is [`ZEROS`].
#[derive(Clone, Copy, Default)]
pub struct Slot {
    pub low: u32,
    pub high: u32,
    /// Whether lanes that are not running may still need what is there, so that writes must spare them.
    pub kept: bool,
}

/// The row that is always 0.
pub const ZEROS: u32 = 0;

/// The row that is all ones in the running lanes, unless those are the whole warp.
pub const RUNNING: usize = 1;

/// Rows that follow these are the program's.
pub const RESERVED_ROWS: u32 = 2;

impl Slot {
    #[inline(always)]
    pub fn get(self, file: &[Row], lane: usize) -> u64 {
        join(file[self.low as usize].0[lane], file[self.high as usize].0[lane])
    }

    #[inline(always)]
    pub fn set(self, file: &mut [Row], lane: usize, bits: u64) {
        file[self.low as usize].0[lane] = bits as u32;
        if self.high != ZEROS {
            file[self.high as usize].0[lane] = (bits >> 32) as u32;
        }
    }

    /// Writes a chunk of one of the slot's two rows, for the running lanes of a warp.
    #[inline(always)]
    pub fn write<S: Simd>(self, row: u32, file: &mut [Row], mask: u32, index: usize, mut new: u32x8<S>) {
        if self.kept && mask != !0 {
            let running = file[RUNNING].chunk(new.simd, index);
            new = new & running | file[row as usize].chunk(new.simd, index) & !running;
        }
        file[row as usize].set_chunk(index, new);
    }
}

/// A warp with some running lanes.
#[derive(Clone, Copy)]
pub struct Active {
    pub warp: usize,
    pub mask: u32,
}

#[derive(Clone)]
pub struct Registers {
    /// The file of each warp, one after another.
    pub rows: Vec<Row>,
    /// The rows in a file.
    pub file_rows: usize,
    /// The running lanes. Only [`activate`](Self::activate) changes them.
    pub masks: Masks,
    /// A bit for each warp that has running lanes.
    pub warps: u32,
    /// The lanes that steps have done one by one and not yet paid for. Each costs about as much as a warp does otherwise.
    pub single_lanes: u64,
}

impl Registers {
    pub fn new(warps: usize, file_rows: usize) -> Self {
        Self {
            rows: vec![Row::default(); warps * file_rows],
            file_rows,
            masks: Masks::default(),
            warps: 0,
            single_lanes: 0,
        }
    }

    #[inline(always)]
    pub fn file(&self, warp: usize) -> &[Row] {
        &self.rows[warp * self.file_rows..][..self.file_rows]
    }

    #[inline(always)]
    pub fn file_mut(&mut self, warp: usize) -> &mut [Row] {
        &mut self.rows[warp * self.file_rows..][..self.file_rows]
    }

    /// The warps that have running lanes.
    #[inline(always)]
    pub fn active(&self) -> impl Iterator<Item = Active> {
        lanes(self.warps).map(|warp| Active { warp, mask: self.masks[warp] })
    }

    /// Notes that a step does every running lane on its own.
    pub fn count_single_lanes(&mut self) {
        self.single_lanes += self.active().map(|active| u64::from(active.mask.count_ones())).sum::<u64>();
    }

    /// Visits the file of each warp that has running lanes.
    #[inline(always)]
    pub fn for_each_active(&mut self, mut visit: impl FnMut(&mut [Row], Active)) {
        self.try_each_active(
            #[inline(always)]
            |file, active| {
                visit(file, active);
                Some(())
            },
        );
    }

    /// Likewise, up to the first that gives `None`. Returns a bit for that warp and for each later one.
    #[inline(always)]
    pub fn try_each_active(&mut self, mut visit: impl FnMut(&mut [Row], Active) -> Option<()>) -> u32 {
        let (rows, file_rows, mut left) = (self.rows.as_mut_slice(), self.file_rows, self.warps);
        while left != 0 {
            let warp = left.trailing_zeros() as usize;
            if visit(&mut rows[warp * file_rows..][..file_rows], Active { warp, mask: self.masks[warp] }).is_none() {
                break;
            }
            left &= left - 1;
        }
        left
    }

    /// Makes these the running lanes.
    #[inline(always)]
    pub fn activate<S: Simd>(&mut self, simd: S, masks: &Masks) {
        let (old, new) = (Row(self.masks), Row(*masks));
        let in_step = sign_bits(
            #[inline(always)]
            |index| {
                let new = new.chunk(simd, index);
                (new.simd_eq(old.chunk(simd, index)) | new.simd_eq(!0)).to_vector()
            },
        );
        (self.masks, self.warps) = (new.0, !new.lanes_equal(simd, 0));
        for warp in lanes(self.warps & !in_step) {
            self.show_running(simd, warp);
        }
    }

    #[inline(always)]
    fn show_running<S: Simd>(&mut self, simd: S, warp: usize) {
        let (mask, bits) = (self.masks[warp], u32x8::load_array(simd, [1, 2, 4, 8, 16, 32, 64, 128]));
        let running = &mut self.file_mut(warp)[RUNNING];
        for index in 0..CHUNKS {
            let bits = bits << (index * CHUNK) as u32;
            running.set_chunk::<S>(index, (bits & mask).simd_eq(bits).to_vector().bitcast());
        }
    }
}
