//! This module copies one entry point, and only what it uses, into a module of its own.
//!
//! The copy has no names, hashes without its spans, and numbers everything by first use, so two texts that mean the
//! same give equal copies. It can also *lift* the numbers out into a uniform buffer. Then two texts that differ only
//! in their numbers give equal copies too.

mod function;
mod module;
#[cfg(test)]
mod tests;

pub use function::entry_point;
pub use module::{Extraction, LiftedNumbers, MAX_NUMBERS, NUMBERS_BINDING, Unsupported};
