//! This module lists what the application gives the interface to show in one frame.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::controllers::Switches;
use crate::diagnostic::Diagnostic;
use crate::export::{ExportDefaults, Progress};
use crate::gpu::Assets;
use crate::live::{Clock, Pictures, Status};
use crate::panel::slots::Thumbnails;
use crate::params::ParameterStore;

pub struct View<'a> {
    pub path: &'a Path,
    /// The picker lists the `effects` of this folder.
    pub folder: &'a Path,
    pub effects: &'a [PathBuf],
    pub parameter_store: &'a ParameterStore,
    pub clock: &'a Clock,
    pub problems: &'a [Diagnostic],
    pub thumbnails: &'a Thumbnails,
    pub assets: Option<&'a Assets>,
    pub preset_pictures: &'a Pictures,
    pub controllers: &'a ControllersView,
    pub exports: &'a ExportsView,
    pub status: Status,
    /// The picture follows text that another editor has not saved.
    pub shows_linked_text: bool,
    pub picture: PictureView,
    /// This is the time from one picture to the next.
    pub frame_time: Option<Duration>,
    pub fullscreen: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct PictureView {
    /// The device takes this long for a full frame.
    pub cost: Option<Duration>,
    /// A soft picture has the full width divided by this.
    pub divisor: u32,
    pub is_preview: bool,
}

#[derive(Clone, Default)]
pub struct ControllersView {
    pub switches: Switches,
    /// A slot of the effect is waiting for the camera.
    pub wants_camera: bool,
    pub wants_microphone: bool,
    /// The effect has a sound that the speaker could play.
    pub has_track: bool,
}

#[derive(Clone, Default)]
pub struct ExportsView {
    /// An export has this size and length unless the user says otherwise. They are unknown until there is a picture.
    pub natural: Option<ExportDefaults>,
    pub progress: Option<Progress>,
    /// The recording that is under way is this long.
    pub recording: Option<Duration>,
}
