//! The limits of this language.

/// The longest name.
pub const MAX_NAME_BYTES: usize = 64 << 10;

/// The most parameters in a name. C++ asks compilers to support 256.
pub const MAX_PARAMETERS: usize = 1024;

/// The most of one line that a streaming filter holds back while it waits for the line's end.
pub const MAX_PENDING_BYTES: usize = 1 << 20;

/// The most notes listed for one text, so that they leave room for errors. Every row still shows its own.
pub const MAX_NOTES: usize = 100;

/// The most parameters in the form that builds a name.
pub const MAX_FORM_PARAMETERS: usize = 64;

/// The most lanes that a vector signature is written for. It is GCC's bound on `simdlen` for x86.
pub const MAX_SIGNATURE_LANES: u32 = 1024;

/// The longest C signature, or C++ name, that is read for its types.
pub const MAX_PROTOTYPE_BYTES: usize = 4096;

/// How much of a text is looked at to guess its language.
pub const MAX_SNIFFED_BYTES: usize = 64 << 10;
