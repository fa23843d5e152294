//! This module decodes images, meshes, video and sound, on whichever thread asks. Nothing here knows of a GPU.
//!
//! A [`SlotRequest`] says what one slot of an effect needs, and its [`AssetRequest`] loads that as an [`Asset`].

mod bytes;
mod color;
mod dependencies;
mod devices;
pub mod ffmpeg;
mod image;
mod mesh;
mod model_names;
mod request;
mod side_files;
mod slot_request;
mod sound;
mod video;

pub use self::image::{Pixels, Texel, wgs_texture};
pub use dependencies::files_of;
pub use devices::CaptureDevices;
pub use ffmpeg::NO_FFMPEG;
pub use mesh::{
    Filter, MapSampler, Material, Mesh, Model, ModelOutline, PartState, Pose, Rig, SideFile, SideFileKind, Vertex,
    side_files_of,
};
pub use model_names::SlotModel;
pub use request::{Asset, AssetRequest};
pub use side_files::SideFiles;
pub use slot_request::SlotRequest;
pub use sound::{Microphone, Playhead, SAMPLE_RATE, Sample, Sound, sample_at};
pub use video::{Camera, Clip, Video};
