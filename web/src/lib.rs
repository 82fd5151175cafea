//! What the page and its workers share.

pub mod analysis;
pub mod fetch;
pub mod worker;
