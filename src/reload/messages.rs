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
    Values { user_values: Box<UserValues>, preset: Option<PathBuf> },
    /// Some dialects have the picture's size in their text.
    Size([u32; 2]),
    /// The editor's texts are built in place of their files.
    Unsaved(Vec<(PathBuf, Arc<str>)>),
}

/// Something that the reload thread tells the frame thread.
pub enum Update {
    /// This program replaces the one that shows.
    Program {
        program: Arc<Program>,
        save: Option<ShownSave>,
    },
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
