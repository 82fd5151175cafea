//! ISA versions and GPU architectures.

use core::fmt;

/// A version of the PTX ISA: major and minor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u8, pub u8);

impl Version {
    /// The newest that we know.
    pub const LATEST: Self = Self(9, 5);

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

impl Target {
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
