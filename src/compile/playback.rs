//! Finds a program's videos, camera and sound among its assets, for whoever plays them.

use std::sync::Arc;

use super::program::Program;
use crate::assets::{CaptureDevices, Clip, Sound, Video};
use crate::diagnostic::Diagnostic;
use crate::gpu::Loaded;

impl Program {
    /// Returns a warning for each part of its files that could not be used.
    pub fn file_warnings(&self) -> Vec<Diagnostic> {
        let loaded = self.plan.orders.iter().filter_map(|order| Some((order, self.assets.get(&order.slot)?)));
        let warnings = loaded.flat_map(|(order, loaded)| order.warnings(&order.request, loaded.warnings()));
        warnings.chain(self.plan.unknown_names(&self.assets)).collect()
    }

    /// Returns the assets that change with time: videos, the camera and sounds.
    pub fn videos(&self) -> impl Iterator<Item = &Loaded> {
        self.assets.values().filter(|loaded| matches!(loaded, Loaded::Video(..) | Loaded::Sound(..)))
    }

    fn video(&self, slot: &str) -> Option<&Video> {
        if let Loaded::Video(video, _) = self.assets.get(slot)? { Some(video) } else { None }
    }

    /// Returns the video file that is its backdrop.
    pub fn clip(&self) -> Option<&Clip> {
        self.video(self.effect.picture_slot()?)?.clip()
    }

    /// Returns the sound that is heard, exported, and measured for `audio_level`.
    pub fn sound(&self) -> Option<&Arc<Sound>> {
        self.assets.get(self.effect.sound_slot())?.sound()
    }

    /// Connects its videos and sounds to the devices that the user has turned on.
    pub fn plug(&self, devices: &CaptureDevices) {
        for loaded in self.assets.values() {
            match loaded {
                Loaded::Video(video, _) => video.plug(devices),
                Loaded::Sound(sound, _) => sound.plug(devices.microphone.as_ref()),
                _ => {}
            }
        }
    }

    /// Returns the sound's levels at `time`, for [`crate::params::Moment::levels`].
    pub fn levels_at(&self, time: f64, wait: bool) -> Result<[f64; 4], Diagnostic> {
        let slot = self.effect.sound_slot();
        let Some(sound) = self.sound().filter(|_| self.effect.listens()) else { return Ok([0.0; 4]) };
        let levels = sound.levels_at(time, wait);
        levels.map_err(|reason| self.effect.slots[slot].place.clone().error(format!("cannot play the sound: {reason}")))
    }
}
