//! The special registers, such as `%tid`.

use super::{Type, Version};

/// A special register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Special {
    row: u8,
    /// The number in a numbered name such as `%envreg3`, else 0.
    pub number: u8,
}

/// Name (`#` stands for a number), how many are numbered or 0, lanes, type, first version, first target, meaning.
type Row = (&'static str, u8, u8, Type, Version, u16, &'static str);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    ("%tid", 0, 4, Type::U32, Version(1, 0), 10, "this thread's position in its block"),
    ("%ntid", 0, 4, Type::U32, Version(1, 0), 10, "the size of a block, in threads"),
    ("%ctaid", 0, 4, Type::U32, Version(1, 0), 10, "this block's position in the grid"),
    ("%nctaid", 0, 4, Type::U32, Version(1, 0), 10, "the size of the grid, in blocks"),
    ("%laneid", 0, 1, Type::U32, Version(1, 3), 10, "this thread's lane in its warp, 0 to 31"),
    ("%warpid", 0, 1, Type::U32, Version(1, 3), 10, "the slot that this warp runs in now; it can change"),
    ("%nwarpid", 0, 1, Type::U32, Version(2, 0), 20, "the bound on `%warpid`"),
    ("%smid", 0, 1, Type::U32, Version(1, 3), 10, "the multiprocessor that this thread runs on now"),
    ("%nsmid", 0, 1, Type::U32, Version(2, 0), 20, "the bound on `%smid`"),
    ("%gridid", 0, 1, Type::U64, Version(1, 0), 10, "the number of this launch within its context"),
    ("%is_explicit_cluster", 0, 1, Type::Pred, Version(7, 8), 90, "whether the launch gave a cluster size"),
    ("%clusterid", 0, 4, Type::U32, Version(7, 8), 90, "this cluster's position in the grid"),
    ("%nclusterid", 0, 4, Type::U32, Version(7, 8), 90, "the size of the grid, in clusters"),
    ("%cluster_ctaid", 0, 4, Type::U32, Version(7, 8), 90, "this block's position in its cluster"),
    ("%cluster_nctaid", 0, 4, Type::U32, Version(7, 8), 90, "the size of a cluster, in blocks"),
    ("%cluster_ctarank", 0, 1, Type::U32, Version(7, 8), 90, "this block's linear rank in its cluster"),
    ("%cluster_nctarank", 0, 1, Type::U32, Version(7, 8), 90, "how many blocks a cluster has"),
    ("%lanemask_eq", 0, 1, Type::U32, Version(2, 0), 20, "a mask with only this lane's bit"),
    ("%lanemask_le", 0, 1, Type::U32, Version(2, 0), 20, "a mask of this lane and those below"),
    ("%lanemask_lt", 0, 1, Type::U32, Version(2, 0), 20, "a mask of the lanes below this one"),
    ("%lanemask_ge", 0, 1, Type::U32, Version(2, 0), 20, "a mask of this lane and those above"),
    ("%lanemask_gt", 0, 1, Type::U32, Version(2, 0), 20, "a mask of the lanes above this one"),
    ("%clock", 0, 1, Type::U32, Version(1, 0), 10, "the low half of the cycle counter"),
    ("%clock_hi", 0, 1, Type::U32, Version(5, 0), 20, "the high half of the cycle counter"),
    ("%clock64", 0, 1, Type::U64, Version(2, 0), 20, "the cycle counter"),
    ("%pm#", 8, 1, Type::U32, Version(1, 3), 10, "a performance counter"),
    ("%pm#_64", 8, 1, Type::U64, Version(4, 0), 50, "a 64-bit performance counter"),
    ("%envreg#", 32, 1, Type::B32, Version(2, 1), 10, "a value that the driver sets before the launch"),
    ("%globaltimer", 0, 1, Type::U64, Version(3, 1), 30, "a nanosecond timer"),
    ("%globaltimer_lo", 0, 1, Type::U32, Version(3, 1), 30, "the low half of the nanosecond timer"),
    ("%globaltimer_hi", 0, 1, Type::U32, Version(3, 1), 30, "the high half of the nanosecond timer"),
    ("%total_smem_size", 0, 1, Type::U32, Version(4, 1), 20, "the block's static and dynamic shared memory, in bytes"),
    ("%aggr_smem_size", 0, 1, Type::U32, Version(8, 1), 90, "the block's shared memory with the reserved part, in bytes"),
    ("%dynamic_smem_size", 0, 1, Type::U32, Version(4, 1), 20, "the shared memory given at launch, in bytes"),
    ("%reserved_smem_offset_begin", 0, 1, Type::B32, Version(7, 6), 80, "where the system's shared memory starts"),
    ("%reserved_smem_offset_end", 0, 1, Type::B32, Version(7, 6), 80, "where the system's shared memory ends"),
    ("%reserved_smem_offset_cap", 0, 1, Type::B32, Version(7, 6), 80, "the size of the system's shared memory"),
    ("%reserved_smem_offset_#", 2, 1, Type::B32, Version(7, 6), 80, "an offset in the system's shared memory"),
    ("%locality_domain_id", 0, 1, Type::U32, Version(9, 4), 100, "the locality domain that this thread runs in"),
    ("%locality_domain_supplemental_sm", 0, 1, Type::U32, Version(9, 5), 100, "1 if this multiprocessor is beyond those that its locality domain is sure to have"),
    ("%perctamemoryoffset", 0, 1, Type::U64, Version(9, 4), 80, "where this block's own part of global memory starts"),
    ("%perctamemorysize", 0, 1, Type::U32, Version(9, 4), 80, "the size of this block's own part of global memory, in bytes"),
    ("%current_graph_exec", 0, 1, Type::U64, Version(8, 0), 50, "the device graph that is running, or 0"),
];

impl Special {
    /// The special register that is spelt so.
    pub(super) fn named(name: &str) -> Option<Self> {
        Self::all().find_map(|special| {
            let (pattern, count, ..) = *special.row();
            if count == 0 {
                return (pattern == name).then_some(special);
            }
            let (before, after) = pattern.split_once('#')?;
            let digits = name.strip_prefix(before)?.strip_suffix(after)?;
            let number = digits.parse().ok().filter(|_| digits == "0" || !digits.starts_with(['0', '+']))?;
            (number < count).then_some(Self { number, ..special })
        })
    }

    /// Every special register, with one for each numbered set.
    pub(super) fn all() -> impl Iterator<Item = Self> {
        (0..ROWS.len() as u8).map(|row| Self { row, number: 0 })
    }

    fn row(self) -> &'static Row {
        &ROWS[usize::from(self.row)]
    }

    /// Its name, with `#` for the number of a numbered one: `%tid`, `%envreg#`.
    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// 4 if it has `.x`, `.y` and `.z`, else 1.
    pub fn lanes(self) -> u8 {
        self.row().2
    }

    /// The type of each lane.
    pub fn ty(self) -> Type {
        self.row().3
    }

    /// Whether old versions had it with fewer bits, so that it may still be read as such.
    pub(super) fn was_narrower(self) -> bool {
        matches!(self.name(), "%tid" | "%ntid" | "%ctaid" | "%nctaid" | "%gridid")
    }

    /// Whether a kernel needs `.minperctamemory` to read it.
    pub(super) fn is_about_block_memory(self) -> bool {
        self.name().starts_with("%perctamemory")
    }

    /// The first version and the number of the first target that have it.
    pub fn since(self) -> (Version, u16) {
        // The upper four counters came later.
        if self.name() == "%pm#" && self.number >= 4 { (Version(3, 0), 20) } else { (self.row().4, self.row().5) }
    }

    /// What it holds, as a noun phrase.
    pub fn meaning(self) -> &'static str {
        self.row().6
    }
}
