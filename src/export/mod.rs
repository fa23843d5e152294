//! This module takes pictures out of the GPU and into files.
//!
//! [`ExportSettings`] and an [`ExportSource`] make an [`ExportJob`]. An [`Exporter`] steps through its frames,
//! a ring of buffers reads them back, and an [`Encoder`] writes them on other threads, all at the same time.

mod bleed;
mod buffers;
mod encoder;
mod enlargement;
mod exporter;
mod ffmpeg_process;
mod frame;
mod gif;
mod job;
mod movie;
mod output;
mod picture;
mod readback;
mod recorder;
mod settings;
mod sheet_file;
mod sink;
mod source;
mod sprite_sheet;
mod stepper;
mod still;
mod tiling;
mod timing;

pub use buffers::BufferReader;
pub use encoder::Encoder;
pub use exporter::{Cancelled, Exporter, Progress};
pub use frame::{Frame, PixelLayout};
pub use job::ExportJob;
pub use settings::{DEFAULT_SIZE, ExportDefaults, ExportSettings, LARGEST_SIDE};

pub use output::{EXPORTS, FileFormat, Output, dated};
pub use readback::{FrameRegion, Packing, ReadbackRing};
pub use recorder::Recorder;
pub use sink::StreamInfo;
pub use source::ExportSource;
pub use sprite_sheet::SpriteSheet;
pub use still::{Image, PictureReader};
