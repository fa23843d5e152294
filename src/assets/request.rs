//! This module picks the decoder for a file or a built-in name, by the kind of slot that it goes into.

use std::path::{Path, PathBuf};

use image::DynamicImage;
use image::metadata::Orientation;

use super::image::{ImageFile, Pixels, panorama, pattern, pixels, wgs_texture};
use super::mesh::{self, Bounds, Model, shape};
use super::sound::Sound;
use super::video::{Animation, Clip, Delays, Video};
use crate::dialect::Wgs;
use crate::effect::{CAMERA, SlotKind, SlotSource, Space};
use crate::files::disk::Stamp;
use crate::params::sky::Harmonics;

pub enum Asset {
    Pixels(Pixels),
    Mesh(Box<Model>),
    Video(Video),
    Sound(Sound),
    /// This holds the ambient light of a panorama, and the warnings about its file.
    Sky(Harmonics, Vec<String>),
}

impl Asset {
    /// Says what of the file could not be used. Each warning completes a sentence that starts with the file's name.
    pub fn warnings(&self) -> &[String] {
        match self {
            Self::Pixels(Pixels { warnings, .. }) | Self::Sky(_, warnings) => warnings,
            Self::Video(video) => video.clip().map_or(&[], |clip| &clip.warnings),
            Self::Mesh(model) => &model.warnings,
            Self::Sound(_) => &[],
        }
    }
}

/// A file that is missing has no stamp.
pub(super) type StampedFile = (PathBuf, Option<Stamp>);

/// Describes one load. Equal requests give the same asset, so a request can be the key of a cache.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AssetRequest {
    pub origin: SlotSource,
    pub kind: SlotKind,
    /// This scales a model to lie from -1 to 1.
    fit: bool,
    /// A mesh takes the size and place of the model in this file, if that loads.
    pub(super) replaces: Option<PathBuf>,
    /// A model's materials are loaded for an effect in this colour space, if any pass reads them.
    pub shaded_in: Option<Space>,
    /// These make the request differ once a file that its model names has been saved again.
    pub(super) side_files: Vec<StampedFile>,
    /// This turns a still picture over, for a slot that wants its bottom row first.
    pub(super) bottom_up: bool,
    /// This is set for data that no sampler filters.
    pub is_unfiltered: bool,
    /// This makes the request differ once the file has been saved again.
    stamp: Option<Stamp>,
}

impl AssetRequest {
    pub fn new(origin: SlotSource, kind: SlotKind, fit: bool) -> Self {
        let stamp = origin.path().and_then(Stamp::of);
        Self {
            fit: fit && kind == SlotKind::Mesh,
            replaces: None,
            shaded_in: None,
            side_files: Vec::new(),
            bottom_up: false,
            origin,
            kind,
            is_unfiltered: false,
            stamp,
        }
    }

    /// Returns the file that it loads, and those that this is known to name.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.origin.path().into_iter().chain(self.side_files.iter().map(|(path, _)| path.as_path()))
    }

    /// Decodes the asset on this thread. A video calls `on_frame` whenever a frame that was asked for has arrived.
    pub fn load(&self, on_frame: impl Fn() + Send + 'static) -> Result<Asset, String> {
        let load = || match (self.kind, &self.origin) {
            (SlotKind::Sound, origin) => Sound::open(origin).map(Asset::Sound),
            (_, SlotSource::Animation(_)) => Err("an animation is loaded with its model".into()),
            (SlotKind::Mesh, SlotSource::Builtin(name, divisions)) => {
                Ok(self.placed(Model::of_shape(shape::generate(name, *divisions))))
            }
            (SlotKind::Mesh, SlotSource::File(path) | SlotSource::Video(path)) => {
                Ok(self.placed(mesh::load::model(path, self.shaded_in)?))
            }
            (_, SlotSource::Builtin(CAMERA, _)) if self.can_move() => Ok(Asset::Video(Video::camera())),
            (_, SlotSource::Builtin(name, _)) => Ok(self.still(pattern::generate(name), Vec::new())),
            (_, SlotSource::Video(path)) if self.can_move() && !ImageFile::is_at(path) => {
                Video::play(Clip::probe(path, self.kind.space())?, on_frame).map(Asset::Video)
            }
            (_, SlotSource::File(path) | SlotSource::Video(path)) => self.load_image(path, on_frame),
        };
        crate::stack::catch_panic(load).flatten()
    }

    /// Returns whether the slot can show pictures that change.
    fn can_move(&self) -> bool {
        matches!(self.kind, SlotKind::Texture { cube: false, .. })
    }

    fn placed(&self, mut model: Model) -> Asset {
        let replaced = self.replaces.as_ref().and_then(|path| mesh::load::model(path, None).ok());
        if let Some(bounds) = replaced.map(|replaced| replaced.mesh.bounds()).or(self.fit.then_some(Bounds::UNIT)) {
            model.fit_into(bounds);
        }
        Asset::Mesh(Box::new(model))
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
