//! This module rewrites the IR of one shader stage on its way to a driver. It needs no device and no effect.
//!
//! Every pass is first copied out by `extract`. The other steps take such a copy, which has one entry point.

pub mod extract;
pub mod flatten;
pub mod guard;
pub mod nesting;
pub mod placement;
pub mod second_uv;
#[cfg(test)]
mod testing;
pub mod tile;
