//! Lists every edit that a user can make to an effect's values and presets.

use std::path::PathBuf;
use std::time::Duration;

use super::former_effect::FormerEffect;
use super::keys::KeyList;
use super::midi::Controller;
use super::name_matching::Renamed;

/// Which values are written into the source. The camera moves at any drag on the picture, so it is written apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Selection {
    Parameters,
    Camera,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Sets a parameter's components. Until `EndGesture`, further changes share one undo step.
    Set(String, Vec<f64>),
    /// Replaces the keys of these parameters and slots. Until `EndGesture`, further changes share one undo step.
    Keys(Vec<(String, KeyList)>),
    EndGesture,
    /// Gives a slot a file, named from the current folder, or a built-in word.
    SetFile(String, PathBuf),
    Reset(String),
    ResetAll,
    Undo,
    Redo,
    LoadPreset(PathBuf),
    /// Loads a preset, or for `None` the defaults, and fades to it over this long.
    Recall(Option<PathBuf>, Duration),
    /// Goes this share of the way between two presets. Until `EndGesture`, further blends share one undo step.
    Blend([Option<PathBuf>; 2], f64),
    /// Picks values at random, from this seed.
    Randomise(u64),
    /// Gives a component of a parameter a MIDI controller, or takes it away.
    Learn(String, usize, Option<Controller>),
    SavePreset(String),
    RenamePreset(PathBuf, String),
    DeletePreset(PathBuf),
    /// Gives renamed parameters the tweaks, keys and controllers of their old names, and renames them in the presets.
    CarryOver(Vec<Renamed>),
    /// Takes the values and presets that the effect had under an earlier name of its file.
    Inherit(Box<FormerEffect>),
    /// Writes values into the source, as their defaults.
    WriteDefaults(Selection),
    /// Says whether a host hands in the picture behind the effect. This is no step to undo.
    HostBackdrop(bool),
    /// Adds a preset that is on no disk, from its path and its text.
    EmbedPreset(PathBuf, String),
}

impl Edit {
    pub(super) fn writes_files(&self) -> bool {
        matches!(
            self,
            Self::SavePreset(_)
                | Self::RenamePreset(..)
                | Self::DeletePreset(_)
                | Self::WriteDefaults(_)
                | Self::CarryOver(_)
                | Self::Inherit(_)
        )
    }
}
