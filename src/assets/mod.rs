//! Images, meshes, video and sound, decoded on whichever thread asks. Nothing here knows of a GPU.

mod beat;
mod camera;
mod clip;
pub mod ffmpeg;
mod files;
mod image;
mod mesh;
mod model;
mod pattern;
mod reel;
mod shape;
mod sound;
mod spectrum;
mod track;
mod video;

pub use self::image::{Pixels, Texel, decode as decode_image};
pub use camera::Camera;
pub use clip::Clip;
pub use ffmpeg::NO_FFMPEG;
pub use files::{buffers_of, files_of};
pub use mesh::{Mesh, Vertex};
pub use sound::{Input, Playhead, SAMPLE_RATE, Sample, Sound, sample_at};
pub use video::{Devices, Video};

use crate::diagnostic::{Diagnostic, Place};
use crate::effect::{CAMERA, Effect, Origin, SOUND, Slot, SlotKind, Space};
use crate::params::Values;
use crate::params::sky::Harmonics;
use crate::source::disk::Stamp;

/// For one image or model file.
const MAX_FILE_BYTES: u64 = 2 << 30;

pub enum Asset {
    Pixels(Pixels),
    Mesh(Mesh),
    Video(Video),
    Sky(Harmonics),
}

/// Equal for loads that give the same asset.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    pub origin: Origin,
    pub kind: SlotKind,
    /// Whether a model is scaled to lie from -1 to 1, like the mesh that it replaces.
    fit: bool,
    stamp: Option<Stamp>,
}

impl Request {
    pub fn new(origin: Origin, kind: SlotKind, fit: bool) -> Self {
        let stamp = origin.path().and_then(Stamp::of);
        Self { fit: fit && kind == SlotKind::Mesh, origin, kind, stamp }
    }

    /// A video calls `on_frame` when a frame that was asked for has arrived.
    pub fn load(&self, on_frame: impl Fn() + Send + 'static) -> Result<Asset, String> {
        let picture = || match &self.origin {
            Origin::Builtin(name, _) => Ok(pattern::generate(name)),
            Origin::File(path) | Origin::Video(path) => image::decode(path),
        };
        let load = || match (self.kind, &self.origin) {
            (SlotKind::Texture { cube: false, .. }, Origin::Video(path)) => {
                Video::open(path, on_frame).map(Asset::Video)
            }
            (SlotKind::Texture { cube: false, .. }, Origin::Builtin(CAMERA, _)) => Ok(Asset::Video(Video::camera())),
            (SlotKind::Sound, origin) => Sound::open(origin).map(|sound| Asset::Video(Video::of_sound(sound))),
            (SlotKind::Texture { space, cube }, _) => Ok(Asset::Pixels(Pixels::new(picture()?, space, cube))),
            (SlotKind::Mesh, Origin::Builtin(name, divisions)) => Ok(Asset::Mesh(shape::generate(name, *divisions))),
            (SlotKind::Mesh, Origin::File(path) | Origin::Video(path)) => model::load(path, self.fit).map(Asset::Mesh),
            (SlotKind::Sky | SlotKind::Backdrop, _) => Ok(Asset::Sky(image::harmonics(picture()?))),
        };
        crate::source::catch_panic(load).flatten()
    }

    pub fn is_linear(&self) -> bool {
        matches!(self.kind, SlotKind::Texture { space: Space::Linear, .. })
    }
}

/// What one slot needs.
#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    pub slot: String,
    pub request: Request,
    /// If the user swapped the file in: what the slot holds otherwise, if anything.
    pub unswapped: Option<Option<Request>>,
    place: Place,
}

impl Order {
    pub fn all(effect: &Effect, values: &Values) -> Vec<Self> {
        // With no sound of its own, an effect has that of the video behind it.
        let clip = effect.picture_behind().filter(|origin| matches!(origin, Origin::Video(_)));
        let order = |(name, slot): (&String, &Slot)| {
            let default = slot.default.as_ref().or(clip.filter(|_| name == SOUND));
            let default = default.map(|origin| Request::new(origin.clone(), slot.kind, false));
            let swapped = values.swapped(name).map(|origin| Request::new(origin.clone(), slot.kind, true));
            let unswapped = swapped.is_some().then(|| default.clone());
            Some(Self { slot: name.clone(), request: swapped.or(default)?, unswapped, place: slot.place.clone() })
        };
        effect.slots.iter().filter(|(_, slot)| slot.kind != SlotKind::Backdrop).filter_map(order).collect()
    }

    pub fn failure(&self, request: &Request, reason: &str) -> Diagnostic {
        let origin = &request.origin;
        let name = origin.path().map_or_else(|| origin.label(), |path| path.display().to_string());
        self.place.clone().error(format!("cannot load `{name}`: {reason}"))
    }
}
