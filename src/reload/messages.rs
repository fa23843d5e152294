//! What passes between the frame thread and the reload thread.

use std::path::PathBuf;
use std::sync::Arc;

use super::status::{Activity, ShownSave};
use crate::compile::{AssetEvent, FinishedBuild, Program, Scheduler};
use crate::diagnostic::{Diagnostic, File};
use crate::params::UserValues;

/// Something that the frame thread knows and the reload thread needs.
pub enum Input {
    /// Some values are compiled in, and the current preset's file is watched.
    Values {
        user_values: Box<UserValues>,
        preset: Option<PathBuf>,
        /// Overrides and files that have keys are planned as they are at this time.
        time: f64,
    },
    /// Some dialects have the picture's size in their text.
    Size([u32; 2]),
    /// The editor's texts are built in place of their files.
    Unsaved(Vec<(PathBuf, Arc<str>)>),
    Linked(LinkedTexts),
    /// Previews are to be offered, or not. They are off until this is sent.
    Previews(bool),
}

/// What is done with the texts that an outside editor has not saved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LinkMode {
    /// They are built, so that their save finds them ready. Neither they nor their problems show.
    #[default]
    BuildAhead,
    /// They show in place of their files.
    Show,
}

/// The texts that an outside editor has not saved.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LinkedTexts {
    pub texts: Vec<(PathBuf, Arc<str>)>,
    pub mode: LinkMode,
}

impl LinkedTexts {
    /// Returns the texts if `mode` is what is done with them, and otherwise none.
    pub fn in_mode(&self, mode: LinkMode) -> &[(PathBuf, Arc<str>)] {
        if self.mode == mode { &self.texts } else { &[] }
    }
}

/// Something that the reload thread tells the frame thread.
pub enum Update {
    /// This program replaces the one that shows.
    Program {
        program: Arc<Program>,
        save: Option<ShownSave>,
    },
    /// This may be drawn in place of the last program, until the next program or preview comes, or it is withdrawn.
    Preview {
        program: Arc<Program>,
        save: Option<ShownSave>,
    },
    PreviewWithdrawn,
    /// These are all the problems of the newest text.
    Problems(Vec<Diagnostic>),
    Activity(Activity),
    /// These are the files of the newest text, sent whenever one may have changed.
    Files(Vec<Arc<File>>),
    /// The user saved the same text again, which asks for another try at whatever has failed.
    Retry,
    /// This many inputs have been answered by a program or an error, and nothing else is pending.
    CaughtUp(u64),
    PresetsChanged,
    VideoFrame,
}

/// Everything that wakes the reload thread.
pub enum Message {
    Input(Input),
    File(notify::Event),
    Built(FinishedBuild),
    Asset(AssetEvent),
    /// The frame thread hands over its share of the scheduler, since dropping the last share waits for threads.
    Stop(Scheduler),
}
