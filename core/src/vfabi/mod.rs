//! Vector function ABI names, such as `_ZGVdN8v_cosf`: finding, decoding, building and explaining them.
//!
//! ```
//! use opscope_core::vfabi::{Fields, Isa, demangle};
//!
//! let name = demangle("_ZGVdN8v_cosf").unwrap();
//! assert_eq!((name.isa(), name.scalar_name()), (Isa::Avx2, "cosf"));
//! assert_eq!(Fields::from(&name).mangle().unwrap(), "_ZGVdN8v_cosf");
//! ```

mod builder;
mod demangle;
mod describe;
mod document;
mod fault;
mod find;
mod inspect;
mod itanium;
mod limits;
mod mangle;
mod maths;
mod name;
mod notes;
mod pragma;
mod prototype;
mod signature;

pub use demangle::demangle;
pub use document::LANGUAGE;
pub use fault::Fault;
pub(crate) use find::resemblance;
pub use find::{Found, find, rewrite, settled_len};
pub use mangle::{Fields, ParameterFields};
pub use name::{Isa, Kind, Length, Name, Parameter, Spans};
pub use notes::notes;
