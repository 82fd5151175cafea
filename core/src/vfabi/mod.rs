//! Vector function ABI names.
