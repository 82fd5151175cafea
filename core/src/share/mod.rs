//! The link format.
