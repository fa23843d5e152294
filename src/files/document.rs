//! A file that is open in the editor: its text, its undo, and how it stands to the file on disk.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::access;
use super::disk::{self, decode};
use crate::diagnostic::{Diagnostic, Place, line_ending, line_from, line_ranges};

/// The text that undo may hold, beyond its newest step.
const UNDO_BYTES: usize = 64 << 20;

struct Change {
    at: usize,
    removed: String,
    inserted: String,
}

pub struct Document {
    pub path: PathBuf,
    /// With its line ends as they are in the file.
    text: String,
    line_starts: Vec<usize>,
    /// Grows with every change.
    revision: u64,
    /// The file that the text started from, as bytes and decoded.
    base: (Vec<u8>, String),
    /// The file as it is now, if both it and the text have changed since.
    rival: Option<Vec<u8>>,
    /// Why it cannot be edited.
    pub lock: Option<&'static str>,
    undos: Vec<Change>,
    redos: Vec<Change>,
}

impl Document {
    /// One whose file cannot be read starts empty.
    pub fn open(path: &Path) -> Self {
        let mut document = Self::read_only(path, "");
        document.rebase(disk::read_bytes(path).unwrap_or_default());
        document.text.clone_from(&document.base.1);
        document.changed();
        document
    }

    pub fn read_only(path: &Path, text: &str) -> Self {
        let mut document = Self {
            path: path.into(),
            text: text.into(),
            line_starts: Vec::new(),
            revision: 0,
            base: (Vec::new(), text.into()),
            rival: None,
            lock: Some("This text has no file of its own, so it cannot be edited."),
            undos: Vec::new(),
            redos: Vec::new(),
        };
        document.changed();
        document
    }

    fn rebase(&mut self, bytes: Vec<u8>) {
        let text = decode(&bytes);
        let is_lossy = disk::encode_like(&bytes, &text) != bytes;
        self.lock = is_lossy.then_some("This file is not UTF-8 or UTF-16, and saving it here would damage it.");
        (self.base, self.rival) = ((bytes, text), None);
    }

    fn changed(&mut self) {
        self.line_starts = line_ranges(&self.text).map(|line| line.start).collect();
        self.revision += 1;
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn is_unsaved(&self) -> bool {
        self.text != self.base.1
    }

    /// The text that the edits started from.
    pub fn base(&self) -> &str {
        &self.base.1
    }

    /// The text on disk, if it has changed under unsaved edits.
    pub fn rival(&self) -> Option<String> {
        self.rival.as_deref().map(decode)
    }

    pub fn has_conflict(&self) -> bool {
        self.rival.is_some()
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    /// Lines count from 0 here.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// Without its line end. Past the end it is the last.
    pub fn line(&self, line: usize) -> Range<usize> {
        line_from(&self.text, self.line_starts[line.min(self.line_count() - 1)])
    }

    pub fn line_end(&self) -> &'static str {
        line_ending(&self.text[self.line(0).end..]).unwrap_or("\n")
    }

    /// With `joins`, one undo takes back both this and the change that it continues. Returns where the new text ends.
    pub fn replace(&mut self, range: Range<usize>, inserted: &str, joins: bool) -> usize {
        if self.lock.is_some() || self.text[range.clone()] == *inserted {
            return range.end;
        }
        let (at, removed) = (range.start, self.text[range.clone()].to_owned());
        match self.undos.last_mut().filter(|last| {
            joins && self.redos.is_empty() && last.at <= at && last.at + last.inserted.len() == range.end
        }) {
            Some(last) => last.inserted.replace_range(at - last.at.., inserted),
            None => self.undos.push(Change { at, removed, inserted: inserted.into() }),
        }
        let mut bytes = 0;
        let is_too_old = |change: &Change| {
            bytes += change.removed.len() + change.inserted.len() + size_of::<Change>();
            bytes > UNDO_BYTES
        };
        let forgotten = self.undos.iter().rposition(is_too_old).unwrap_or(0);
        self.undos.drain(..forgotten);
        self.redos.clear();
        self.text.replace_range(range, inserted);
        self.changed();
        at + inserted.len()
    }

    /// Returns where the text that came back ends.
    pub fn undo(&mut self, is_redo: bool) -> Option<usize> {
        let (from, to) = if is_redo { (&mut self.redos, &mut self.undos) } else { (&mut self.undos, &mut self.redos) };
        let Change { at, removed, inserted } = from.pop()?;
        self.text.replace_range(at..at + inserted.len(), &removed);
        let end = at + removed.len();
        to.push(Change { at, removed: inserted, inserted: removed });
        self.changed();
        Some(end)
    }

    /// As one change, which undo takes back.
    fn replace_all(&mut self, text: &str) {
        let lock = self.lock.take();
        self.replace(0..self.text.len(), text, false);
        self.lock = lock;
    }

    /// Takes a change on disk if there is nothing to lose, and otherwise notes the conflict. A missing file changes nothing.
    pub fn follow_disk(&mut self) {
        let Ok(bytes) = disk::read_bytes(&self.path) else { return };
        self.rival = (bytes != self.base.0).then_some(bytes);
        if self.rival().is_some_and(|rival| !self.is_unsaved() || rival == self.text) {
            self.take_rival();
        }
    }

    /// Undo brings back the text that it replaces.
    pub fn take_rival(&mut self) {
        if let Some(bytes) = self.rival.take() {
            self.replace_all(&decode(&bytes));
            self.rebase(bytes);
        }
    }

    /// Lets the next save replace the file. Undo brings back what the file held.
    pub fn overrule_rival(&mut self) {
        let own = self.text.clone();
        self.take_rival();
        self.lock = None;
        self.replace_all(&own);
    }

    /// Writes the text to a new file beside this one, and takes the disk's. Returns the new file.
    pub fn keep_both(&mut self) -> Result<PathBuf, Diagnostic> {
        let ending = self.path.extension().unwrap_or_default().to_string_lossy();
        let name = |number| self.path.with_file_name(format!("{}-mine-{number}.{ending}", disk::stem(&self.path)));
        let path = (1..).map(name).find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
        disk::write(&path, &disk::encode_like(&self.base.0, &self.text))?;
        self.take_rival();
        Ok(path)
    }

    /// Takes up edits that were never saved. If the file is no longer the one that they started from, that is a conflict.
    pub fn restore(&mut self, base: &str, text: &str) {
        self.replace_all(text);
        if self.base.1 != base && self.is_unsaved() {
            let current = std::mem::take(&mut self.base.0);
            (self.base, self.rival) = ((disk::encode_like(&current, base), base.into()), Some(current));
        }
    }

    /// Never replaces a version that the user has not been offered.
    pub fn save(&mut self) -> Result<(), Diagnostic> {
        self.follow_disk();
        if !self.has_conflict() && self.lock.is_none() && (self.is_unsaved() || !self.path.exists()) {
            let (old, new) = (self.path.exists().then_some(&*self.base.0), disk::encode_like(&self.base.0, &self.text));
            if disk::exchange(&access::named_by_user(&self.path)?, old, Some(&new))
                .map_err(|error| disk::failure("write", &self.path, &error))?
            {
                self.rebase(new);
            } else {
                // Another window came first.
                return self.save();
            }
        }
        if self.has_conflict() {
            let message = format!("`{}` has changed on disk, so choose which version to keep", self.path.display());
            return Err(Place::whole(&self.path).error(message));
        }
        Ok(())
    }
}
