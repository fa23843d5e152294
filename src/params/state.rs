//! Unsaved tweaks, kept for each effect in the user's state folder so that they outlive the window.

use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::look::Look;
use crate::diagnostic::{self, Diagnostic, Place};
use crate::source::disk;

const VERSION: u64 = 1;
/// A drag changes the look every frame; the disk hears of it this often.
const WRITE_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Serialize, Deserialize)]
struct Saved {
    version: u64,
    /// For people who look into the folder.
    effect: String,
    #[serde(flatten)]
    look: Look,
}

/// Writes on its own thread. Dropping it waits for the last look to reach the disk.
pub struct StateFile {
    writer: Option<(Sender<Look>, JoinHandle<()>)>,
}

impl StateFile {
    /// The state of `effect`. A file that cannot be understood is an error, and so is never overwritten.
    pub fn open(state_folder: &Path, effect: &Path) -> Result<(Self, Look), Diagnostic> {
        let effect = disk::in_real_folder(effect);
        let path = state_folder.join(format!("{}.json", name_for(&effect)));
        let look = if path.exists() { read(&path)? } else { Look::default() };
        let (sender, looks) = mpsc::channel();
        let thread = std::thread::spawn(move || keep_writing(&path, &effect, &looks));
        Ok((Self { writer: Some((sender, thread)) }, look))
    }

    pub fn save(&self, look: Look) {
        if let Some((sender, _)) = &self.writer {
            let _ = sender.send(look);
        }
    }
}

impl Drop for StateFile {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.writer.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

/// What stands for a file in the state folder.
pub fn name_for(file: &Path) -> String {
    let hash = xxhash_rust::xxh3::xxh3_64(disk::in_real_folder(file).as_os_str().as_encoded_bytes());
    format!("{}-{hash:016x}", disk::stem(file).chars().take(40).collect::<String>())
}

fn read(path: &Path) -> Result<Look, Diagnostic> {
    let unusable = |reason: String| {
        let problem = Place::whole(path).warning(format!("cannot restore your tweaks: {reason}"));
        problem.note("no tweaks are kept for this effect until that file is moved away")
    };
    let file = disk::read(path).map_err(|error| unusable(disk::reason(&error)))?;
    let json: serde_json::Value = serde_json::from_str(&file.text).map_err(|error| unusable(error.to_string()))?;
    if json["version"].as_u64().is_some_and(|version| version > VERSION) {
        return Err(unusable("a newer shaderlive wrote them".into()));
    }
    serde_json::from_value(json).map(|saved: Saved| saved.look).map_err(|error| unusable(error.to_string()))
}

fn keep_writing(path: &Path, effect: &Path, looks: &mpsc::Receiver<Look>) {
    let mut failing = false;
    while let Ok(first) = looks.recv() {
        let look = looks.try_iter().last().unwrap_or(first);
        // An effect that was only looked at leaves no file behind.
        if look.tweaks.is_empty() && look.preset.is_none() && !look.has_learnt() && !path.exists() {
            continue;
        }
        let saved = Saved { version: VERSION, effect: effect.to_string_lossy().into(), look };
        let written = disk::write_with(path, |file| file.write_all(&serde_json::to_vec_pretty(&saved)?));
        if let (Err(error), false) = (&written, failing) {
            diagnostic::say_all(&[disk::failure("keep your tweaks in", path, error).into_warning()]);
        }
        failing = written.is_err();
        std::thread::sleep(WRITE_INTERVAL);
    }
}
