//! A copy of a document's unsaved text in the user's state folder, so that it outlives a crash, or a quit.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::JoinHandle;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::diagnostic;
use crate::params::state;
use crate::source::{Document, disk};

const VERSION: u64 = 1;
/// Windows that may edit one file at once.
const SLOTS: usize = 16;

#[derive(Serialize, Deserialize)]
struct Entry {
    version: u64,
    /// For people who look into the folder.
    file: String,
    base: String,
    text: String,
}

/// Writes on its own thread. Dropping it waits for the last text to reach the disk.
pub struct Journal {
    writer: Option<(mpsc::Sender<Option<Entry>>, JoinHandle<()>)>,
    /// The revision that was last noted, and whether it was unsaved.
    noted: Option<(u64, bool)>,
    /// Keeps other windows out of this slot, until the process ends in any way.
    _lock: File,
}

fn slots(state_folder: &Path, file: &Path) -> impl Iterator<Item = PathBuf> {
    let (folder, name) = (state_folder.join("unsaved"), state::name_for(file));
    (0..SLOTS).map(move |slot| folder.join(format!("{name}-{slot}.json")))
}

impl Journal {
    pub fn exists(state_folder: &Path, file: &Path) -> bool {
        state_folder.join("unsaved").exists() && slots(state_folder, file).any(|slot| slot.exists())
    }

    /// Puts any text that an earlier window left unsaved back into `document`.
    pub fn open(state_folder: &Path, document: &mut Document) -> Result<Self> {
        let mut slots: Vec<_> = slots(state_folder, &document.path).collect();
        slots.sort_by_key(|slot| !slot.exists());
        let claim = |path: PathBuf| {
            let lock = File::create(disk::writable(&path.with_extension("lock")).ok()?).ok()?;
            lock.try_lock().ok()?;
            // One that we cannot read, such as a newer shaderlive's, is left alone.
            let read =
                || serde_json::from_slice::<Entry>(&std::fs::read(&path).ok()?).ok().filter(|it| it.version == VERSION);
            let entry = if path.exists() { Some(read()?) } else { None };
            Some((path, lock, entry))
        };
        let problem =
            || format!("cannot write to `{}`, so unsaved text would not outlive a crash", state_folder.display());
        let (path, lock, entry) = slots.into_iter().find_map(claim).with_context(problem)?;
        entry.iter().for_each(|entry| document.restore(&entry.base, &entry.text));
        let (sender, entries) = mpsc::channel();
        let thread = std::thread::spawn(move || keep_writing(&path, &entries));
        Ok(Self { writer: Some((sender, thread)), noted: None, _lock: lock })
    }

    pub fn note(&mut self, document: &Document) {
        let now = (document.revision(), document.is_unsaved());
        if let (Some((sender, _)), true) = (&self.writer, self.noted.replace(now) != Some(now)) {
            let file = disk::in_real_folder(&document.path).to_string_lossy().into();
            let _ = sender.send(now.1.then(|| Entry {
                version: VERSION,
                file,
                base: document.base().into(),
                text: document.text().into(),
            }));
        }
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.writer.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

fn keep_writing(path: &Path, entries: &mpsc::Receiver<Option<Entry>>) {
    let mut is_failing = false;
    while let Ok(first) = entries.recv() {
        let Some(entry) = entries.try_iter().last().unwrap_or(first) else {
            let _ = std::fs::remove_file(path);
            continue;
        };
        let written = disk::write_with(path, |file| file.write_all(&serde_json::to_vec(&entry)?));
        if let (Err(error), false) = (&written, is_failing) {
            diagnostic::say_all(&[disk::failure("keep your unsaved text in", path, error).into_warning()]);
        }
        is_failing = written.is_err();
    }
}
