//! The versions of TGSI that we know.

use core::fmt;

/// One version of TGSI. Its position here is its column in every table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// Mesa 24.3.
    #[default]
    Mesa,
    /// Mesa 11.2, which still has predicates.
    Mesa11,
    /// virglrenderer, the host side of virtio-gpu.
    Virgl,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: [Self; 3] = [Self::Mesa, Self::Mesa11, Self::Virgl];

    /// Its name on the command line and in links.
    pub fn name(self) -> &'static str {
        ["mesa", "mesa-11", "virgl"][self as usize]
    }

    /// The program that defines it.
    pub fn title(self) -> &'static str {
        ["Mesa 24.3", "Mesa 11.2", "virglrenderer"][self as usize]
    }

    /// The dialect of that name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|dialect| dialect.name().eq_ignore_ascii_case(name))
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}
