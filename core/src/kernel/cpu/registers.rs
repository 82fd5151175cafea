//! The registers of a batch of warps, as rows of 32 lanes, and which lanes are running.

use crate::kernel::{WARP_SIZE, limits::MAX_GROUP_SIZE, math::join};
use alloc::{vec, vec::Vec};

/// The most warps that run side by side.
pub const MAX_WARPS: usize = MAX_GROUP_SIZE as usize / WARP_SIZE;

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

    /// All ones in the lanes of `mask`.
    #[inline(always)]
    pub fn of_mask(mask: u32) -> Self {
        const BITS: Row = {
            let (mut bits, mut lane) = (Row::splat(0), 0);
            while lane < WARP_SIZE {
                bits.0[lane] = 1 << lane;
                lane += 1;
            }
            bits
        };
        let mut row = BITS;
        for word in &mut row.0 {
            *word = if mask & *word == 0 { 0 } else { !0 };
        }
        row
    }

    /// The lanes that hold `word`.
    #[inline(always)]
    pub fn lanes_with(&self, word: u32) -> u32 {
        self.0.iter().enumerate().fold(0, |mask, (lane, &other)| mask | u32::from(other == word) << lane)
    }

    /// Takes `new` where `mask` is all ones.
    #[inline(always)]
    pub fn blend(&mut self, new: &Self, mask: &Self) {
        for lane in 0..WARP_SIZE {
            self.0[lane] ^= (self.0[lane] ^ new.0[lane]) & mask.0[lane];
        }
    }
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

    /// Writes one of the slot's two rows for the running lanes of a warp.
    #[inline(always)]
    pub fn write(self, row: u32, file: &mut [Row], mask: u32, mut new: Row) {
        if self.kept && mask != !0 {
            let mut merged = file[row as usize];
            merged.blend(&new, &file[RUNNING]);
            new = merged;
        }
        file[row as usize] = new;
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
    pub active: Vec<Active>,
}

impl Registers {
    pub fn new(warps: usize, file_rows: usize) -> Self {
        Self { rows: vec![Row::default(); warps * file_rows], file_rows, active: Vec::with_capacity(warps) }
    }

    #[inline(always)]
    pub fn file(&self, warp: usize) -> &[Row] {
        &self.rows[warp * self.file_rows..][..self.file_rows]
    }

    #[inline(always)]
    pub fn file_mut(&mut self, warp: usize) -> &mut [Row] {
        &mut self.rows[warp * self.file_rows..][..self.file_rows]
    }

    /// Visits the file of each warp that has running lanes.
    #[inline(always)]
    pub fn for_each_active(&mut self, mut visit: impl FnMut(&mut [Row], Active)) {
        let (rows, file_rows) = (self.rows.as_mut_slice(), self.file_rows);
        for &active in &self.active {
            visit(&mut rows[active.warp * file_rows..][..file_rows], active);
        }
    }

    /// Makes these the running lanes.
    #[inline(always)]
    pub fn activate(&mut self, masks: &[u32]) {
        self.active.clear();
        for (warp, &mask) in masks.iter().enumerate().filter(|&(_, &mask)| mask != 0) {
            self.active.push(Active { warp, mask });
            if mask != !0 {
                self.file_mut(warp)[RUNNING] = Row::of_mask(mask);
            }
        }
    }

    /// The running lanes.
    #[inline(always)]
    pub fn masks(&self) -> Masks {
        let mut masks = Masks::default();
        self.active.iter().for_each(|active| masks[active.warp] = active.mask);
        masks
    }
}
