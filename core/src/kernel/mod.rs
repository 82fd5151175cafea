//! The kernel IR that languages lower to, and the engines that run it.
