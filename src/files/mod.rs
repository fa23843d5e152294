//! Reading and writing users' files, and the rules for both.

pub mod access;
mod background_writer;
pub mod disk;
mod document;
pub mod includes;
pub mod json;
pub mod number;
pub mod staged;

pub use background_writer::BackgroundWriter;
pub use document::Document;
