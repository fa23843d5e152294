//! Reads the `@annotations` in comments, and gives each comment to its declaration.

pub mod annotation;
pub mod argument;
pub mod choices;
mod commented_code;
pub mod comments;
pub mod keyword;
pub mod known;
pub mod operand;
pub mod outline;
pub mod reference;
pub mod usage;
pub mod widget;
