//! Unsaved tweaks, kept for each effect in the user's state folder so that they outlive the window.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::look::Look;
use crate::diagnostic::{Diagnostic, Place};
use crate::source::{Scribe, disk};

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

/// Takes each new look. Windows share the file, so each writes only what it has changed.
pub type StateFile = Scribe<Look>;

/// The state of `effect`. A file that cannot be understood is a problem until it is gone, and is never overwritten.
pub fn open(state_folder: &Path, effect: &Path, wake: impl Fn() + Send + 'static) -> (StateFile, Look) {
    let effect = disk::in_real_folder(effect);
    let path = state_folder.join(format!("{}.json", name_for(&effect)));
    let found = read(&path);
    let (is_unusable, look) = (found.is_err(), found.ok().flatten().map(|(_, look)| look).unwrap_or_default());
    let mut written = look.clone();
    let state = Scribe::start(WRITE_INTERVAL, wake, move |look: &Look| {
        let look = look.lasting();
        write(&path, &effect, &written, &look).map(|()| written = look)
    });
    if is_unusable {
        state.note(look.clone());
    }
    (state, look)
}

/// What stands for a file in the state folder.
pub fn name_for(file: &Path) -> String {
    let hash = xxhash_rust::xxh3::xxh3_64(disk::in_real_folder(file).as_os_str().as_encoded_bytes());
    format!("{}-{hash:016x}", disk::stem(file).chars().take(40).collect::<String>())
}

/// The file's bytes and what they say, if there is one.
fn read(path: &Path) -> Result<Option<(Vec<u8>, Look)>, Diagnostic> {
    let unusable = |reason: String| {
        let problem = Place::whole(path).warning(format!("cannot restore your tweaks: {reason}"));
        problem.note(format!("no tweaks are kept for this effect until `{}` is moved away", path.display()))
    };
    if !path.exists() {
        return Ok(None);
    }
    let bytes = disk::read_bytes(path).map_err(|error| unusable(disk::reason(&error)))?;
    let json: serde_json::Value =
        serde_json::from_str(&disk::decode(&bytes)).map_err(|error| unusable(error.to_string()))?;
    if json["version"].as_u64().is_some_and(|version| version > VERSION) {
        return Err(unusable("a newer shaderlive wrote them".into()));
    }
    let saved: Saved = serde_json::from_value(json).map_err(|error| unusable(error.to_string()))?;
    Ok(Some((bytes, saved.look)))
}

/// Makes the changes from `before` to `after` in the file.
fn write(path: &Path, effect: &Path, before: &Look, after: &Look) -> Result<(), Diagnostic> {
    loop {
        let (old, found) = read(path)?.unzip();
        let look = match found {
            Some(found) => found.with_changes(before, after),
            // An effect that was only looked at leaves no file behind.
            None if after.tweaks.is_empty() && after.preset.is_none() && !after.has_learnt() => return Ok(()),
            None => after.clone(),
        };
        let saved = Saved { version: VERSION, effect: effect.to_string_lossy().into(), look };
        let new = serde_json::to_vec_pretty(&saved).map_err(std::io::Error::from);
        match new.and_then(|new| Ok(old.as_ref() == Some(&new) || disk::exchange(path, old.as_deref(), Some(&new))?)) {
            Ok(true) => return Ok(()),
            // Another window came first.
            Ok(false) => {}
            Err(error) => return Err(disk::failure("keep your tweaks in", path, &error).into_warning()),
        }
    }
}
