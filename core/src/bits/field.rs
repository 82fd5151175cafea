//! A run of bits in a 32-bit word.

/// Where a value sits in a word. A width of 0 stands for a field that a layout lacks: it reads as 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// The name that the format gives it.
    pub name: &'static str,
    /// Its lowest bit.
    pub lsb: u8,
    /// Its size in bits, up to 32.
    pub width: u8,
}

impl Field {
    /// The largest value that fits.
    #[inline]
    pub const fn max(self) -> u32 {
        ((1u64 << self.width) - 1) as u32
    }

    /// The field's bits, in place.
    #[inline]
    pub const fn mask(self) -> u32 {
        self.max() << self.lsb
    }

    /// Reads the field.
    #[inline]
    pub const fn get(self, word: u32) -> u32 {
        (word >> self.lsb) & self.max()
    }

    /// The low bits of `value`, moved into place. The caller has checked that it fits.
    #[inline]
    pub const fn put(self, value: u32) -> u32 {
        (value & self.max()) << self.lsb
    }
}
