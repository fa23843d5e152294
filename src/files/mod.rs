//! This module reads and writes users' files, and holds the rules for both.

pub mod access;
mod background_writer;
mod code_check;
pub mod disk;
mod document;
mod error;
pub mod includes;
pub mod json;
pub mod number;
mod paths;
pub mod staged;

pub use background_writer::BackgroundWriter;
pub use document::Document;
