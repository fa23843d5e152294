//! Makes naga's module from an effect's text, and answers questions about it.

pub mod constants;
pub mod parse;
pub mod prepare;
pub mod usage;
pub mod value_parts;
