//! Pictures out of the GPU and into files.

mod feeds;
mod readback;
mod still;

pub use readback::{Image, Reader};
pub use still::{Shot, Still};
