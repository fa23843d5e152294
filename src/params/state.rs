//! Keeps each effect's unsaved tweaks in the user's state folder, so that they outlive the window.

mod file_names;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::preset_folder::PresetFolder;
use super::user_values::UserValues;
use crate::diagnostic::{Diagnostic, Place};
use crate::files::{BackgroundWriter, disk, staged};
pub use file_names::{Fingerprint, follow_move, name_for};

/// Version 2 has keys. A file without any stays at version 1, which earlier releases read.
const VERSION: u64 = 2;
/// A drag changes the values in every frame, but they are written only this often.
const WRITE_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Serialize, Deserialize)]
pub(super) struct SavedState {
    version: u64,
    pub effect: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Fingerprint>,
    #[serde(flatten)]
    pub user_values: UserValues,
}

/// It takes each new set of values. Windows share the file, so each writes only what it has changed.
pub type StateFile = BackgroundWriter<UserValues>;

/// Opens the state of `effect`.
/// A file that cannot be understood is a problem until it is gone, and is never overwritten.
pub fn open(state_folder: &Path, effect: &Path, wake: impl Fn() + Send + 'static) -> (StateFile, UserValues) {
    let effect = disk::in_real_folder(effect);
    let path = path_for(state_folder, &effect);
    if !path.exists() {
        follow_move(state_folder, &effect);
    }
    let preset_folder = PresetFolder::of(&effect);
    // A window that was killed may have left temporary files wherever it saves.
    for file in [&path, &effect, &preset_folder.folder.join("any.json")] {
        staged::remove_abandoned(file);
    }
    let found = read(&path);
    let is_unusable = found.is_err();
    let mut written = UserValues::default();
    let mut user_values = UserValues::default();
    if let Ok(Some((_, saved))) = found {
        user_values = saved.user_values.clone();
        user_values.move_preset(&PresetFolder::of(saved.effect.as_ref()), &preset_folder);
        written = saved.user_values;
    }
    let mut fingerprint = Fingerprint::of(&effect);
    let state = BackgroundWriter::start(WRITE_INTERVAL, wake, move |user_values: &UserValues| {
        let user_values = user_values.lasting();
        // The last fingerprint is kept if the effect has gone, since its folder may have been renamed under the window.
        fingerprint = Fingerprint::of(&effect).or(fingerprint.take());
        write(&path, &effect, fingerprint.as_ref(), &written, &user_values)?;
        written = user_values;
        Ok(())
    });
    if is_unusable {
        state.note(user_values.clone());
    }
    (state, user_values)
}

pub(super) fn path_for(state_folder: &Path, effect: &Path) -> PathBuf {
    state_folder.join(format!("{}.json", name_for(effect)))
}

/// Returns the state of each effect whose file is no longer there, with the newest first.
pub(super) fn abandoned(state_folder: &Path) -> impl Iterator<Item = SavedState> {
    let mut files: Vec<_> = std::fs::read_dir(state_folder).into_iter().flatten().flatten().collect();
    files.sort_by_cached_key(|file| std::cmp::Reverse(file.metadata().and_then(|file| file.modified()).ok()));
    let states = files.into_iter().filter_map(|file| read(&file.path()).ok()?).map(|(_, saved)| saved);
    states.filter(|saved| !Path::new(&saved.effect).exists())
}

/// Returns the file's bytes and what they say, if there is one.
fn read(path: &Path) -> Result<Option<(Vec<u8>, SavedState)>, Diagnostic> {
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
    let saved: SavedState = serde_json::from_value(json).map_err(|error| unusable(error.to_string()))?;
    Ok(Some((bytes, saved)))
}

/// Makes the changes from `before` to `after` in the file.
fn write(
    path: &Path,
    effect: &Path,
    fingerprint: Option<&Fingerprint>,
    before: &UserValues,
    after: &UserValues,
) -> Result<(), Diagnostic> {
    loop {
        let (old, found) = read(path)?.unzip();
        let user_values = match found {
            Some(found) => found.user_values.with_changes(before, after),
            // An effect that was only looked at leaves no file behind.
            None if !after.is_worth_keeping() => return Ok(()),
            None => after.clone(),
        };
        let saved = SavedState {
            version: if user_values.has_keys() { VERSION } else { 1 },
            effect: effect.to_string_lossy().into(),
            fingerprint: fingerprint.cloned(),
            user_values,
        };
        let new = serde_json::to_vec_pretty(&saved).map_err(std::io::Error::from);
        match new.and_then(|new| Ok(old.as_ref() == Some(&new) || disk::exchange(path, old.as_deref(), Some(&new))?)) {
            Ok(true) => return Ok(()),
            // Another window came first.
            Ok(false) => {}
            Err(error) => return Err(disk::failure("keep your tweaks in", path, &error).into_warning()),
        }
    }
}
