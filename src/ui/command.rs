//! This module lists what the user can ask of the application through the interface.

use std::path::PathBuf;
use std::time::Duration;

use crate::controllers::{Device, LearnTarget};
use crate::diagnostic::Place;
use crate::export::ExportSettings;
use crate::live::Transport;
use crate::params::Edit;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Edit(Edit),
    Transport(Transport),
    Controller(ControllerCommand),
    Export(ExportCommand),
    /// This acts on the editor's document with that path.
    File(FileCommand, PathBuf),
    /// This opens an effect, or a folder of them.
    Open(PathBuf),
    /// This opens the next effect in the picker, or the previous one if the step is negative.
    OpenNeighbour(isize),
    /// These answer the offer to carry values and presets over a rename.
    AcceptRename,
    DeclineRename,
    /// The picker has opened, so its list should be fresh.
    ListEffects,
    OpenInEditor(Place),
    /// This updates the `keyboard` texture. The code is the one that a browser gives the key.
    Key {
        code: u8,
        is_down: bool,
    },
    ReleaseKeys,
    ToggleFullscreen,
    ToggleProjector,
    /// This opens the projector's window first, if it is closed.
    ToggleProjectorFullscreen,
    Quit,
}

impl Command {
    /// Returns whether it takes a window to obey it.
    pub fn is_for_window(&self) -> bool {
        matches!(self, Self::ToggleFullscreen | Self::ToggleProjector | Self::ToggleProjectorFullscreen | Self::Quit)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ControllerCommand {
    Switch(Device, bool),
    /// This waits for a MIDI controller to move, and then gives it to the target.
    Learn(LearnTarget),
    CancelLearning,
    SetFade(Duration),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExportCommand {
    Screenshot,
    ToggleRecording,
    Start(Box<ExportSettings>),
    Cancel,
}

/// All but `Save` settle a conflict between unsaved text and a change on disk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileCommand {
    Save,
    KeepMine,
    TakeTheirs,
    KeepBoth,
}
