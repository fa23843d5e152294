//! Describes an effect's textures, storage buffers and samplers, and the slots that take files.

pub mod buffer;
pub mod collect;
pub mod compute_screen;
pub mod format;
pub mod material;
pub mod ramp;
pub mod resource;
pub mod slot;
pub mod sound;
pub mod storage;
pub mod texture;
pub mod texture_type;
