//! ISA versions and GPU architectures.

use core::fmt;

/// A version of the PTX ISA: major and minor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u8, pub u8);

impl Version {
    /// The newest that we know.
    pub const LATEST: Self = Self(9, 5);

    /// Every version that there has been, oldest first.
    pub fn all() -> impl Iterator<Item = Self> {
        const LAST_MINORS: [u8; 9] = [5, 3, 2, 3, 1, 5, 8, 8, Version::LATEST.1];
        (1..).zip(LAST_MINORS).flat_map(|(major, last)| (0..=last).map(move |minor| Self(major, minor)))
    }

    /// Whether there has been such a version.
    pub fn exists(self) -> bool {
        Self::all().any(|known| known == self)
    }

    /// Reads `7.4`.
    pub fn named(name: &str) -> Option<Self> {
        let (major, minor) = name.split_once('.')?;
        Some(Self(major.parse().ok()?, minor.parse().ok()?))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

/// Which GPUs the features of a [`Target`] carry over to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// All later ones: `sm_100`.
    #[default]
    Onward,
    /// Later ones of its family: `sm_100f`.
    Family,
    /// None: `sm_100a`.
    Exact,
}

/// A GPU architecture, such as `sm_90a`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    /// The number after `sm_`.
    pub number: u16,
    /// What its suffix says.
    pub reach: Reach,
}

/// Each architecture with the first version that knows it.
#[rustfmt::skip]
const ARCHITECTURES: [(u16, Version); 33] = [
    (10, Version(1, 0)), (11, Version(1, 0)), (12, Version(1, 2)), (13, Version(1, 2)), (20, Version(2, 0)),
    (21, Version(2, 0)), (30, Version(3, 0)), (32, Version(4, 0)), (35, Version(3, 1)), (37, Version(4, 1)),
    (50, Version(4, 0)), (52, Version(4, 1)), (53, Version(4, 2)), (60, Version(5, 0)), (61, Version(5, 0)),
    (62, Version(5, 0)), (70, Version(5, 1)), (72, Version(6, 1)), (75, Version(6, 3)), (80, Version(7, 0)),
    (82, Version(6, 2)), (86, Version(7, 1)), (87, Version(7, 4)), (88, Version(7, 3)), (89, Version(7, 8)),
    (90, Version(7, 8)), (100, Version(8, 6)), (101, Version(8, 6)), (103, Version(8, 8)), (107, Version(9, 4)),
    (110, Version(9, 0)), (120, Version(8, 7)), (121, Version(8, 8)),
];

impl Target {
    /// The target `sm_NUMBER`, with no suffix.
    pub const fn plain(number: u16) -> Self {
        Self { number, reach: Reach::Onward }
    }

    /// Every target that there is, oldest first.
    pub fn all() -> impl Iterator<Item = Self> {
        let reaches = |number| [Reach::Onward, Reach::Family, Reach::Exact].map(|reach| Self { number, reach });
        ARCHITECTURES.into_iter().flat_map(move |row| reaches(row.0)).filter(|target| target.since().is_some())
    }

    /// The first version that knows this target, if there is such a GPU.
    pub fn since(self) -> Option<Version> {
        let (_, version) = ARCHITECTURES.into_iter().find(|row| row.0 == self.number)?;
        match self.reach {
            Reach::Onward => Some(version),
            Reach::Family => (self.number >= 100).then_some(version.max(Version(8, 8))),
            Reach::Exact => (self.number >= 90).then_some(version.max(Version(8, 0))),
        }
    }

    /// Whether a module for this target may use the features of `other`.
    pub fn includes(self, other: Self) -> bool {
        // PTX 9.0 renamed `sm_101` to `sm_110`.
        let number = if self.number == 101 { 110 } else { self.number };
        match other.reach {
            Reach::Onward => self.number >= other.number,
            Reach::Family => self.reach >= Reach::Family && number >= other.number && number / 10 == other.number / 10,
            Reach::Exact => self.reach == Reach::Exact && number == other.number,
        }
    }

    /// Reads `sm_90a` or `compute_90a`, whether or not there is such a GPU.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix("sm_").or_else(|| name.strip_prefix("compute_"))?;
        let (digits, reach) = match name.as_bytes().last()? {
            b'a' => (&name[..name.len() - 1], Reach::Exact),
            b'f' => (&name[..name.len() - 1], Reach::Family),
            _ => (name, Reach::Onward),
        };
        Some(Self { number: digits.parse().ok()?, reach })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "sm_{}{}", self.number, ["", "f", "a"][self.reach as usize])
    }
}
