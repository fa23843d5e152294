//! This module turns a file and its includes into one text, with a map back to what the user wrote.

pub mod embedded;
pub mod folder;
mod include;
mod joined;
mod library_include;
mod load;

pub use crate::dialect::Options;
pub use joined::{Include, Source};
pub use library_include::library_include;
