//! Images, meshes, video and sound, decoded on whichever thread asks. Nothing here knows of a GPU.

mod animation;
mod beat;
mod camera;
mod clip;
mod color;
pub mod ffmpeg;
mod files;
mod frame_rate;
mod image;
mod mesh;
mod mipmap;
mod model;
mod openexr;
mod panorama;
mod pattern;
mod pixels;
mod profile;
mod shape;
mod sound;
mod spectrum;
mod stream;
mod timing;
mod track;
mod video;
mod video_decoder;

use std::path::Path;

use ::image::DynamicImage;
use ::image::metadata::Orientation;

pub use self::image::wgs_texture;
pub use camera::Camera;
pub use clip::Clip;
pub use ffmpeg::NO_FFMPEG;
pub use files::{buffers_of, files_of};
pub use mesh::{Mesh, Vertex};
pub use pixels::{Pixels, Texel};
pub use sound::{Microphone, Playhead, SAMPLE_RATE, Sample, Sound, sample_at};
pub use video::{CaptureDevices, Video};
pub use {AssetRequest as Request, CaptureDevices as Devices, Microphone as Input, SlotRequest as Order};

use self::animation::{Animation, Delays};
use self::image::ImageFile;
use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::Wgs;
use crate::effect::{CAMERA, Effect, Origin, SOUND, Slot, SlotKind, Space};
use crate::files::disk::Stamp;
use crate::params::Values;
use crate::params::sky::Harmonics;

/// For one image or model file.
const MAX_FILE_BYTES: u64 = 2 << 30;

pub enum Asset {
    Pixels(Pixels),
    Mesh(Mesh),
    Video(Video),
    Sound(Sound),
    /// With its warnings.
    Sky(Harmonics, Vec<String>),
}

impl Asset {
    /// What of the file could not be used. Each completes a sentence that starts with the file's name.
    pub fn warnings(&self) -> &[String] {
        match self {
            Self::Pixels(Pixels { warnings, .. }) | Self::Sky(_, warnings) => warnings,
            Self::Video(video) => video.clip().map_or(&[], |clip| &clip.warnings),
            Self::Mesh(mesh) => &mesh.warnings,
            Self::Sound(_) => &[],
        }
    }
}

/// Equal for loads that give the same asset.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AssetRequest {
    pub origin: Origin,
    pub kind: SlotKind,
    /// Whether a model is scaled to lie from -1 to 1, like the mesh that it replaces.
    fit: bool,
    /// Whether a still picture is turned over, for a slot that wants its bottom row first.
    bottom_up: bool,
    /// Set for data that no sampler filters.
    pub is_unfiltered: bool,
    stamp: Option<Stamp>,
}

impl AssetRequest {
    pub fn new(origin: Origin, kind: SlotKind, fit: bool) -> Self {
        let stamp = origin.path().and_then(Stamp::of);
        Self { fit: fit && kind == SlotKind::Mesh, bottom_up: false, origin, kind, is_unfiltered: false, stamp }
    }

    /// A video calls `on_frame` when a frame that was asked for has arrived.
    pub fn load(&self, on_frame: impl Fn() + Send + 'static) -> Result<Asset, String> {
        let load = || match (self.kind, &self.origin) {
            (SlotKind::Sound, origin) => Sound::open(origin).map(Asset::Sound),
            (SlotKind::Mesh, Origin::Builtin(name, divisions)) => Ok(Asset::Mesh(shape::generate(name, *divisions))),
            (SlotKind::Mesh, Origin::File(path) | Origin::Video(path)) => model::load(path, self.fit).map(Asset::Mesh),
            (_, Origin::Builtin(CAMERA, _)) if self.can_move() => Ok(Asset::Video(Video::camera())),
            (_, Origin::Builtin(name, _)) => Ok(self.still(pattern::generate(name), Vec::new())),
            (_, Origin::Video(path)) if self.can_move() && !ImageFile::is_at(path) => {
                Video::play(Clip::probe(path, self.kind.space())?, on_frame).map(Asset::Video)
            }
            (_, Origin::File(path) | Origin::Video(path)) => self.load_image(path, on_frame),
        };
        crate::stack::catch_panic(load).flatten()
    }

    /// Whether the slot can show pictures that change.
    fn can_move(&self) -> bool {
        matches!(self.kind, SlotKind::Texture { cube: false, .. })
    }

    fn load_image(&self, path: &Path, on_frame: impl Fn() + Send + 'static) -> Result<Asset, String> {
        let mut warnings = Vec::new();
        if Wgs::texture_named(path).is_some() {
            return Ok(self.still(wgs_texture(path)?, warnings));
        }
        let file = ImageFile::read(path)?;
        let delays = Delays::of(&file);
        let space = self.kind.space();
        if self.can_move()
            && let Some(animation) = Animation::open(&file, &delays, space, &mut warnings)?
        {
            return Video::play(Clip::of_animation(animation, warnings), on_frame).map(Asset::Video);
        }
        warnings.extend(delays.warning_for_still());
        let image = file.decode(space, &mut warnings)?;
        // The file's bytes would add to the memory that the mipmaps take.
        drop(file);
        Ok(self.still(image, warnings))
    }

    fn still(&self, mut image: DynamicImage, warnings: Vec<String>) -> Asset {
        if self.bottom_up {
            image.apply_orientation(Orientation::FlipVertical);
        }
        match self.kind {
            SlotKind::Texture { space, cube } => Asset::Pixels(Pixels::new(image, space, cube, warnings)),
            _ => Asset::Sky(panorama::harmonics(&pixels::into_light(image)), warnings),
        }
    }
}

/// What one slot needs.
#[derive(Clone, Debug, PartialEq)]
pub struct SlotRequest {
    pub slot: String,
    pub request: AssetRequest,
    /// If the user swapped the file in: what the slot holds otherwise, if anything.
    pub unswapped: Option<Option<AssetRequest>>,
    place: Place,
}

impl SlotRequest {
    pub fn all(effect: &Effect, values: &Values) -> Vec<Self> {
        // With no sound of its own, an effect has that of the video behind it.
        let clip = effect.picture_behind().filter(|origin| matches!(origin, Origin::Video(_)));
        let order = |(name, slot): (&String, &Slot)| {
            let default = slot.default.as_ref().or(clip.filter(|_| name == SOUND));
            let is_data = matches!(slot.kind, SlotKind::Texture { space: Space::Data, .. });
            let is_unfiltered = is_data && effect.never_filters(name);
            let request = |origin: &Origin, fit| AssetRequest {
                is_unfiltered,
                ..AssetRequest::new(origin.clone(), slot.kind, fit)
            };
            let default = default.map(|origin| request(origin, false));
            let swapped =
                values.swapped(name).map(|origin| AssetRequest { bottom_up: slot.bottom_up, ..request(origin, true) });
            let unswapped = swapped.is_some().then(|| default.clone());
            Some(Self { slot: name.clone(), request: swapped.or(default)?, unswapped, place: slot.place.clone() })
        };
        effect.slots.iter().filter(|(_, slot)| slot.kind != SlotKind::Backdrop).filter_map(order).collect()
    }

    pub fn failure(&self, request: &AssetRequest, reason: &str) -> Diagnostic {
        self.place.clone().error(format!("cannot load `{}`: {reason}", name_of(&request.origin)))
    }

    /// `warnings` are those of what `request` has loaded.
    pub fn warnings(&self, request: &AssetRequest, warnings: &[String]) -> Vec<Diagnostic> {
        let name = name_of(&request.origin);
        warnings.iter().map(|warning| self.place.clone().warning(format!("`{name}` {warning}"))).collect()
    }
}

fn name_of(origin: &Origin) -> String {
    origin.path().map_or_else(|| origin.label(), |path| path.display().to_string())
}
