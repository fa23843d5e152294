//! Defines slots. A slot is a part of an effect that takes a file: a texture, a mesh, a sound, the sky or the backdrop.
//!
//! A model's animation has a slot too, since its names are known only once the model has loaded.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use crate::diagnostic::{Diagnostic, Place};
use crate::effect::annotations::argument::{Argument, Term};
use crate::effect::annotations::keyword::{BuiltinMesh, Keyword};
use crate::files::disk::{self, IMAGE_ENDINGS};

/// This names the backdrop's slot. No WGSL name can collide with it.
pub const BACKDROP: &str = "@over";

/// This names the sound's slot, in an effect that has no `@audio` texture.
pub const SOUND: &str = "@audio";
/// These are built-in words for slots. The camera and the microphone stay blank until the user turns them on.
pub const CAMERA: &str = "camera";
pub const MICROPHONE: &str = "input";
pub const BEAT: &str = "beat";

const PATTERNS: &[&str] = &["testcard", "checker", "noise", "white", "grey", "black", "red", "flat_normal", CAMERA];
const SOUNDS: &[&str] = &[BEAT, MICROPHONE, "silence"];
const SOUND_FILES: &[&str] = &["mp3", "wav", "flac", "ogg", "oga", "opus", "m4a", "aac", "aif", "aiff", "mka"];
const BACKDROPS: &[&str] = &["<pool>", "<street>", "<hills>", "<stage>", CAMERA, "none"];
const VIDEOS: &[&str] = &["mp4", "m4v", "mov", "mkv", "webm", "avi", "ogv", "mpg", "mpeg", "ts", "flv"];
const MESHES: &[&str] = &["glb", "gltf", "obj"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SlotSource {
    /// The word names a generated texture or mesh, or a stock scene. The number counts the divisions of a plane.
    Builtin(&'static str, u32),
    File(PathBuf),
    Video(PathBuf),
    /// This names one of a model's animations.
    Animation(String),
}

impl SlotSource {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Builtin(..) | Self::Animation(_) => None,
            Self::File(path) | Self::Video(path) => Some(path),
        }
    }

    pub fn animation(&self) -> Option<&str> {
        if let Self::Animation(name) = self { Some(name) } else { None }
    }

    pub fn label(&self) -> String {
        match self {
            Self::Animation(name) => name.clone(),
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
    /// The values are sRGB, and mipmaps are the means of those numbers, as in OpenGL.
    Gamma,
    /// The values are those in the file, whatever they mean.
    Data,
}

impl Space {
    /// Tells whether mipmaps are the means of the light that texels stand for, so that fine detail keeps its
    /// brightness.
    pub fn averages_light(self) -> bool {
        matches!(self, Self::Srgb | Self::Linear)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SlotKind {
    Texture { space: Space, cube: bool },
    Mesh,
    Animation,
    Sky,
    Sound,
    Backdrop,
}

impl SlotKind {
    /// Returns what a picture in such a slot is read as.
    pub fn space(self) -> Space {
        match self {
            Self::Texture { space, .. } => space,
            Self::Sky | Self::Backdrop => Space::Linear,
            Self::Mesh | Self::Animation | Self::Sound => Space::Data,
        }
    }

    pub fn builtins(self) -> &'static [&'static str] {
        match self {
            Self::Texture { cube: false, .. } => PATTERNS,
            // The camera, which is the last, cannot fill a cube.
            Self::Texture { cube: true, .. } => &PATTERNS[..PATTERNS.len() - 1],
            Self::Sound => SOUNDS,
            Self::Mesh => BuiltinMesh::WORDS,
            Self::Animation => &["none"],
            Self::Sky => &[],
            Self::Backdrop => BACKDROPS,
        }
    }

    /// Tells by a file's ending whether it suits such a slot.
    pub fn takes(self, path: &Path) -> bool {
        let endings: &[&[&str]] = match self {
            Self::Texture { cube: false, .. } => &[IMAGE_ENDINGS, VIDEOS],
            Self::Texture { cube: true, .. } | Self::Sky => &[IMAGE_ENDINGS],
            Self::Mesh => &[MESHES],
            Self::Animation => &[],
            Self::Sound => &[SOUND_FILES],
            Self::Backdrop => &[IMAGE_ENDINGS, VIDEOS, &["wgsl"]],
        };
        endings.concat().iter().any(|ending| disk::has_ending(path, ending))
    }

    /// Returns what a built-in word, or a path from `folder`, stands for.
    pub fn origin(self, text: &str, folder: &Path) -> SlotSource {
        let path = folder.join(text.replace('\\', "/"));
        // A shell would take the brackets of `<street>` for its own, so they may be left out.
        let is_meant =
            |word: &&&str| [**word, word.trim_matches(['<', '>'])].iter().any(|form| form.eq_ignore_ascii_case(text));
        match self.builtins().iter().find(is_meant) {
            Some(word) => SlotSource::Builtin(word, 1),
            None if self == Self::Animation => SlotSource::Animation(text.into()),
            None if self.takes(&path) && VIDEOS.iter().any(|ending| disk::has_ending(&path, ending)) => {
                SlotSource::Video(path)
            }
            None => SlotSource::File(path),
        }
    }

    /// Reads an annotation's argument. A path is relative to the file that names it.
    pub(in crate::effect) fn read(self, argument: &Argument) -> Result<SlotSource, Diagnostic> {
        let folder = argument.place.file.path.parent().unwrap_or(Path::new(""));
        match (self.origin(argument.spelling(), folder), &argument.term) {
            (origin @ SlotSource::Builtin(..), _) | (origin, Term::Text(_)) => Ok(origin),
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
    /// A buffer that passes draw into has no default, and nor has a sound or a backdrop that the effect does not name.
    pub default: Option<SlotSource>,
    /// A file that cannot be loaded is reported here.
    pub place: Place,
    pub hidden: bool,
    /// This is true if the shader expects the bottom row of the picture first.
    pub bottom_up: bool,
    /// This is true if its model is scaled to lie from -1 to 1.
    pub fits: bool,
}

impl Slot {
    pub(in crate::effect) fn new(
        label: &str,
        group: &str,
        kind: SlotKind,
        default: Option<SlotSource>,
        place: Place,
    ) -> Self {
        Self {
            label: label.into(),
            groups: vec![group.into()],
            tooltip: String::new(),
            kind,
            default,
            place,
            hidden: false,
            bottom_up: false,
            fits: false,
        }
    }

    /// Returns the slot of the mesh that this one animates, if it is an animation's. `name` is its own.
    pub fn animated_mesh<'a>(&self, name: &'a str) -> Option<&'a str> {
        name.rsplit_once('.').map(|(mesh, _)| mesh).filter(|_| self.kind == SlotKind::Animation)
    }
}

pub type Slots = IndexMap<String, Slot>;
