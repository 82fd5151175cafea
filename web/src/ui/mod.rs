//! The components that the playground and the course are built from.

pub mod blocks;
pub mod browser;
pub mod editor;
pub mod menu;
pub mod notice;
pub mod run;
pub mod workbench;
