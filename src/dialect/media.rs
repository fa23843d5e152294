//! This module describes the image, video or sound that a translation puts into a slot.

use std::path::Path;

use crate::files::disk::{self, IMAGE_ENDINGS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MediaKind {
    Image,
    Video,
    Audio,
}

impl MediaKind {
    /// Tells the kind of a file from its ending.
    pub fn of(path: &Path) -> Option<Self> {
        let kinds = [Self::Image, Self::Video, Self::Audio];
        kinds.into_iter().find(|kind| kind.endings().iter().any(|ending| disk::has_ending(path, ending)))
    }

    fn endings(self) -> &'static [&'static str] {
        match self {
            Self::Image => IMAGE_ENDINGS,
            Self::Video => &["mp4", "webm", "ogv", "mov", "mkv"],
            Self::Audio => &["mp3", "ogg", "wav", "flac", "m4a"],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Media {
    pub kind: MediaKind,
    /// This is a built-in name, or a file's name in quotes.
    pub argument: String,
}

impl Media {
    /// Returns the annotation that loads it. `options` are further arguments.
    pub fn annotation(&self, options: &[&str]) -> String {
        let word = match self.kind {
            MediaKind::Image => "image",
            MediaKind::Video => "video",
            MediaKind::Audio => "audio",
        };
        format!("@{word}({})", [&[&*self.argument], options].concat().join(", "))
    }
}
