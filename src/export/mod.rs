//! Pictures out of the GPU and into files.
//!
//! [`Settings`] and a [`Script`] make a [`Job`]. An [`Exporter`] steps through its frames, a ring of buffers reads
//! them back, and an [`Encoder`] writes them on other threads, all at the same time.

mod animation;
mod encoder;
mod exporter;
mod ffmpeg_process;
mod frame;
mod job;
mod movie;
mod output;
mod picture;
mod recorder;
mod ring;
mod script;
mod stepper;
mod still;
mod tiling;

pub use encoder::{Encoder, Stream};
pub use exporter::{Cancelled, Exporter, Progress};
pub use frame::{Frame, Layout};
pub use job::{DEFAULT_SIZE, Job, LARGEST_SIDE, Natural, Settings};
pub use output::{EXPORTS, Format, Output, dated};
pub use recorder::Recorder;
pub use ring::{Development, Part, Ring};
pub use script::Script;
pub use still::{Image, Reader};
