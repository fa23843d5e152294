//! A copy of a document's unsaved text in the user's state folder, so that it outlives a crash, or a quit.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::files::{BackgroundWriter, Document, access, disk, staged};
use crate::params::state::{self, Fingerprint};

const VERSION: u64 = 1;
/// Windows that may edit one file at once.
const SLOTS: usize = 16;

#[derive(Serialize, Deserialize)]
struct Entry {
    version: u64,
    file: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fingerprint: Option<Fingerprint>,
    base: String,
    text: String,
}

/// One window's file.
struct Slot {
    path: PathBuf,
    /// Keeps other windows out, until the process ends in any way.
    _lock: File,
}

impl Slot {
    fn claim(path: &Path) -> io::Result<Self> {
        let lock_path = path.with_extension("lock");
        access::writable(&lock_path)?;
        staged::remove_abandoned(path);
        let lock = File::create(lock_path)?;
        lock.try_lock()?;
        Ok(Self { path: path.into(), _lock: lock })
    }

    /// One that holds nobody's text.
    fn claim_empty(paths: &[PathBuf]) -> io::Result<Self> {
        for path in paths {
            match Self::claim(path) {
                Ok(slot) if !path.exists() => return Ok(slot),
                Err(error) if error.kind() != io::ErrorKind::WouldBlock => return Err(error),
                _ => {}
            }
        }
        Err(io::Error::other(format!("it holds {SLOTS} other windows' versions of this file")))
    }

    /// One that we cannot read, such as a newer shaderlive's, is left alone.
    fn read(&self) -> Option<Entry> {
        serde_json::from_slice(&std::fs::read(&self.path).ok()?).ok().filter(|entry: &Entry| entry.version == VERSION)
    }
}

/// Writes on its own thread. Dropping it waits for the last text to reach the disk.
pub struct Journal {
    /// `None` is a document with nothing unsaved.
    background_writer: BackgroundWriter<Option<Entry>>,
    /// The revision that was last noted, and whether it was unsaved.
    noted: Option<(u64, bool)>,
    /// The file's, when it was last there.
    fingerprint: Option<Fingerprint>,
}

/// The paths that may hold the unsaved text of `file`. Text that it had before its folder moved is brought there first.
fn slots(state_folder: &Path, file: &Path) -> impl Iterator<Item = PathBuf> {
    let (folder, name) = (state_folder.join("unsaved"), state::name_for(file));
    state::follow_move(&folder, file);
    (0..SLOTS).map(move |slot| folder.join(format!("{name}-{slot}.json")))
}

impl Journal {
    pub fn exists(state_folder: &Path, file: &Path) -> bool {
        state_folder.join("unsaved").exists() && slots(state_folder, file).any(|slot| slot.exists())
    }

    /// Puts any text that an earlier window left unsaved back into `document`. `wake` tells that [`Self::problem`] has changed.
    pub fn open(state_folder: &Path, document: &mut Document, wake: impl Fn() + Send + 'static) -> Self {
        let (paths, folder): (Vec<_>, _) = (slots(state_folder, &document.path).collect(), state_folder.to_owned());
        let left = paths.iter().filter(|path| path.exists()).filter_map(|path| Slot::claim(path).ok());
        let (entry, mut slot) = left.filter_map(|slot| Some((slot.read()?, slot))).next().unzip();
        entry.iter().for_each(|entry| document.restore(&entry.base, &entry.text));
        let mut write = move |entry: &Option<Entry>| {
            let Some(entry) = entry else {
                slot.iter().for_each(|slot| _ = std::fs::remove_file(&slot.path));
                return Ok(());
            };
            let claimed = slot.take().map_or_else(|| Slot::claim_empty(&paths), Ok)?;
            disk::write_with(&slot.insert(claimed).path, |file| file.write_all(&serde_json::to_vec(entry)?))
        };
        let background_writer = BackgroundWriter::start(Duration::ZERO, wake, move |entry| {
            write(entry).map_err(|error| disk::failure("keep your unsaved text in", &folder, &error).into_warning())
        });
        Self { background_writer, noted: None, fingerprint: Fingerprint::of(&document.path) }
    }

    pub fn note(&mut self, document: &Document) {
        let now = (document.revision(), document.is_unsaved());
        if self.noted.replace(now) != Some(now) {
            self.fingerprint = Fingerprint::of(&document.path).or(self.fingerprint.take());
            let file = disk::in_real_folder(&document.path).to_string_lossy().into();
            self.background_writer.note(now.1.then(|| Entry {
                version: VERSION,
                file,
                fingerprint: self.fingerprint.clone(),
                base: document.base().into(),
                text: document.text().into(),
            }));
        }
    }

    pub fn problem(&self) -> Option<Diagnostic> {
        self.background_writer.problem()
    }

    /// Waits until the text is on disk, or has failed again to get there.
    pub fn flush(&self) -> Result<(), Diagnostic> {
        self.background_writer.flush()
    }
}
