//! A place in an effect that takes a file: a texture, a mesh, a sound, the sky or the backdrop.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::argument::{Argument, Term};
use super::keyword::{BuiltinMesh, FilterMode, Keyword};
use super::{Effect, Kind, Resource};
use crate::diagnostic::{Diagnostic, Place};
use crate::files::disk;

/// The backdrop's slot. No WGSL name can collide with it.
pub const BACKDROP: &str = "@over";

/// The sound's slot, in an effect that has no `@audio` texture.
pub const SOUND: &str = "@audio";
/// Built-in words. The two devices stay blank until the user turns them on.
pub const CAMERA: &str = "camera";
pub const MICROPHONE: &str = "input";
pub const BEAT: &str = "beat";

const PATTERNS: &[&str] = &["testcard", "checker", "noise", "white", "black", "flat_normal", CAMERA];
const SOUNDS: &[&str] = &[BEAT, MICROPHONE, "silence"];
const SOUND_FILES: &[&str] = &["mp3", "wav", "flac", "ogg", "oga", "opus", "m4a", "aac", "aif", "aiff", "mka"];
const BACKDROPS: &[&str] = &["<pool>", "<street>", "<hills>", CAMERA, "none"];
const IMAGES: &[&str] = &["png", "apng", "jpg", "jpeg", "webp", "gif", "hdr", "exr"];
const VIDEOS: &[&str] = &["mp4", "m4v", "mov", "mkv", "webm", "avi", "ogv", "mpg", "mpeg", "ts", "flv"];
const MESHES: &[&str] = &["glb", "gltf", "obj"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// A generated texture or mesh or a stock scene, and for a plane, its divisions.
    Builtin(&'static str, u32),
    File(PathBuf),
    Video(PathBuf),
}

impl Origin {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Builtin(..) => None,
            Self::File(path) | Self::Video(path) => Some(path),
        }
    }

    pub fn label(&self) -> String {
        match self {
            Self::Builtin(word, _) => (*word).to_owned(),
            Self::File(path) | Self::Video(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        }
    }
}

/// The values that a shader wants from a colour image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Srgb,
    Linear,
    /// As `Srgb`, but mipmaps are the means of those numbers, as in OpenGL.
    Gamma,
    /// Those in the file, whatever they mean.
    Data,
}

impl Space {
    /// Whether mipmaps are the means of the light that texels stand for, so that fine detail keeps its brightness.
    pub fn averages_light(self) -> bool {
        matches!(self, Self::Srgb | Self::Linear)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SlotKind {
    Texture { space: Space, cube: bool },
    Mesh,
    Sky,
    Sound,
    Backdrop,
}

impl SlotKind {
    /// What a picture in such a slot is read as.
    pub fn space(self) -> Space {
        match self {
            Self::Texture { space, .. } => space,
            Self::Sky | Self::Backdrop => Space::Linear,
            Self::Mesh | Self::Sound => Space::Data,
        }
    }

    pub fn builtins(self) -> &'static [&'static str] {
        match self {
            Self::Texture { cube, .. } => &PATTERNS[..PATTERNS.len() - usize::from(cube)],
            Self::Sound => SOUNDS,
            Self::Mesh => BuiltinMesh::WORDS,
            Self::Sky => &[],
            Self::Backdrop => BACKDROPS,
        }
    }

    /// Judges by the name's ending.
    pub fn takes(self, path: &Path) -> bool {
        let endings: &[&[&str]] = match self {
            Self::Texture { cube: false, .. } => &[IMAGES, VIDEOS],
            Self::Texture { cube: true, .. } | Self::Sky => &[IMAGES],
            Self::Mesh => &[MESHES],
            Self::Sound => &[SOUND_FILES],
            Self::Backdrop => &[IMAGES, VIDEOS, &["wgsl"]],
        };
        endings.concat().iter().any(|ending| disk::has_ending(path, ending))
    }

    /// What a built-in word, or a path from `folder`, stands for.
    pub fn origin(self, text: &str, folder: &Path) -> Origin {
        let path = folder.join(text.replace('\\', "/"));
        // A shell would take the brackets of `<street>` for its own, so they may be left out.
        let is_meant =
            |word: &&&str| [**word, word.trim_matches(['<', '>'])].iter().any(|it| it.eq_ignore_ascii_case(text));
        match self.builtins().iter().find(is_meant) {
            Some(word) => Origin::Builtin(word, 1),
            None if self.takes(&path) && VIDEOS.iter().any(|ending| disk::has_ending(&path, ending)) => {
                Origin::Video(path)
            }
            None => Origin::File(path),
        }
    }

    /// Files are relative to the one that names them.
    pub(super) fn read(self, argument: &Argument) -> Result<Origin, Diagnostic> {
        let folder = argument.place.file.path.parent().unwrap_or(Path::new(""));
        match (self.origin(argument.spelling(), folder), &argument.term) {
            (origin @ Origin::Builtin(..), _) | (origin, Term::Text(_)) => Ok(origin),
            (origin, Term::Word(word)) if word.contains('.') => Ok(origin),
            _ => {
                let known: String = self.builtins().iter().flat_map(|word| [word, ", "]).collect();
                let problem = argument.place.clone().error(format!("expected {known}or a file's name in quotes"));
                Err(problem.suggest(argument.spelling(), self.builtins().iter().copied()))
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Slot {
    pub label: String,
    pub groups: Vec<Arc<str>>,
    pub tooltip: String,
    pub kind: SlotKind,
    /// `None` for a buffer that passes draw into, a sky of colours, no sound, and no backdrop.
    pub default: Option<Origin>,
    /// Where a file that cannot be loaded is reported.
    pub place: Place,
    pub hidden: bool,
    /// Whether the shader expects the bottom row of the picture first.
    pub bottom_up: bool,
}

impl Slot {
    pub(super) fn new(label: &str, group: &str, kind: SlotKind, default: Option<Origin>, place: Place) -> Self {
        Self {
            label: label.into(),
            groups: vec![group.into()],
            tooltip: String::new(),
            kind,
            default,
            place,
            hidden: false,
            bottom_up: false,
        }
    }
}

impl Effect {
    /// Whether no pass reads the file in this slot together with a sampler that can filter. An adapter that cannot
    /// filter 32-bit floats can still give them to such passes.
    pub fn never_filters(&self, slot: &str) -> bool {
        let filters = |resource: &Resource| matches!(&resource.kind, Kind::Sampler { filter, .. } if !filter.is_always(FilterMode::Nearest));
        self.all_passes().all(|(layer, pass)| {
            let mut reads = pass.usage.reads.iter().map(|name| &layer.resources[name]);
            match reads.clone().find(|resource| resource.id == slot) {
                // A buffer is bound as its own format needs, whichever file takes its place.
                Some(texture) => texture.buffer().is_none() && !reads.any(filters),
                None => true,
            }
        })
    }
}

pub type Slots = IndexMap<String, Slot>;
