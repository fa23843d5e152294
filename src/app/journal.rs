//! This module keeps a copy of a document's unsaved text in the user's state folder, so that it outlives a crash or a quit.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::files::{BackgroundWriter, Document, access, disk, staged};
use crate::params::state::{self, Fingerprint};

const VERSION: u64 = 1;
/// This many windows may edit one file at once.
const MOST_WINDOWS: usize = 16;

#[derive(Serialize, Deserialize)]
struct JournalEntry {
    version: u64,
    file: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fingerprint: Option<Fingerprint>,
    base: String,
    text: String,
}

/// Each window that edits a document has a journal file of its own.
struct JournalFile {
    path: PathBuf,
    /// The lock keeps other windows out, until the process ends in any way.
    _lock: File,
}

impl JournalFile {
    fn claim(path: &Path) -> io::Result<Self> {
        let lock_path = path.with_extension("lock");
        access::writable(&lock_path)?;
        staged::remove_abandoned(path);
        let lock = File::create(lock_path)?;
        lock.try_lock()?;
        Ok(Self { path: path.into(), _lock: lock })
    }

    /// Claims the first of `paths` that holds nobody's text.
    fn claim_empty(paths: &[PathBuf]) -> io::Result<Self> {
        for path in paths {
            match Self::claim(path) {
                Ok(file) if !path.exists() => return Ok(file),
                Err(error) if error.kind() != io::ErrorKind::WouldBlock => return Err(error),
                _ => {}
            }
        }
        Err(io::Error::other(format!("it holds {MOST_WINDOWS} other windows' versions of this file")))
    }

    /// A file that we cannot read, such as a newer shaderlive's, is left alone.
    fn read(&self) -> Option<JournalEntry> {
        serde_json::from_slice(&std::fs::read(&self.path).ok()?)
            .ok()
            .filter(|entry: &JournalEntry| entry.version == VERSION)
    }
}

/// A journal writes on its own thread. Dropping it waits for the last text to reach the disk.
pub struct Journal {
    /// Writing `None` removes the file, since the document has nothing unsaved.
    background_writer: BackgroundWriter<Option<JournalEntry>>,
    noted: Option<DocumentState>,
    /// This is the fingerprint that the document's file had when it was last seen.
    fingerprint: Option<Fingerprint>,
}

#[derive(Clone, Copy, PartialEq)]
struct DocumentState {
    revision: u64,
    is_unsaved: bool,
}

/// Returns the paths that may hold the unsaved text of `file`. Text that it had before its folder moved is brought there first.
fn journal_paths(state_folder: &Path, file: &Path) -> impl Iterator<Item = PathBuf> {
    let folder = state_folder.join("unsaved");
    let name = state::name_for(file);
    state::follow_move(&folder, file);
    (0..MOST_WINDOWS).map(move |number| folder.join(format!("{name}-{number}.json")))
}

impl Journal {
    pub fn exists(state_folder: &Path, file: &Path) -> bool {
        state_folder.join("unsaved").exists() && journal_paths(state_folder, file).any(|path| path.exists())
    }

    /// Puts any text that an earlier window left unsaved back into `document`.
    /// `wake` is called when [`Self::problem`] has changed.
    pub fn open(state_folder: &Path, document: &mut Document, wake: impl Fn() + Send + 'static) -> Self {
        let paths: Vec<PathBuf> = journal_paths(state_folder, &document.path).collect();
        let mut abandoned = paths.iter().filter(|path| path.exists()).filter_map(|path| JournalFile::claim(path).ok());
        let mut own_file = None;
        if let Some((entry, file)) = abandoned.find_map(|file| Some((file.read()?, file))) {
            document.restore(&entry.base, &entry.text);
            own_file = Some(file);
        }
        let mut write = move |entry: &Option<JournalEntry>| {
            let Some(entry) = entry else {
                if let Some(file) = &own_file {
                    let _ = std::fs::remove_file(&file.path);
                }
                return Ok(());
            };
            let claimed = own_file.take().map_or_else(|| JournalFile::claim_empty(&paths), Ok)?;
            disk::write_with(&own_file.insert(claimed).path, |file| file.write_all(&serde_json::to_vec(entry)?))
        };
        let folder = state_folder.to_owned();
        let background_writer = BackgroundWriter::start(Duration::ZERO, wake, move |entry| {
            write(entry).map_err(|error| disk::failure("keep your unsaved text in", &folder, &error).into_warning())
        });
        Self { background_writer, noted: None, fingerprint: Fingerprint::of(&document.path) }
    }

    pub fn note(&mut self, document: &Document) {
        let state = DocumentState { revision: document.revision(), is_unsaved: document.is_unsaved() };
        if self.noted.replace(state) != Some(state) {
            self.fingerprint = Fingerprint::of(&document.path).or(self.fingerprint.take());
            let file = disk::in_real_folder(&document.path).to_string_lossy().into();
            self.background_writer.note(state.is_unsaved.then(|| JournalEntry {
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
