//! This module holds a file that is open in the editor: its text, its undo, and how it relates to the file on disk.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::access;
use super::disk::{self, decode};
use crate::diagnostic::{Diagnostic, Place, line_ending, line_from, line_ranges};

/// Undo may hold this much text, beyond its newest step.
const UNDO_BYTES: usize = 64 << 20;

struct TextEdit {
    at: usize,
    removed: String,
    inserted: String,
}

/// Holds a version of the file on disk.
struct SavedVersion {
    bytes: Vec<u8>,
    text: String,
}

pub struct Document {
    pub path: PathBuf,
    /// The line ends are as they are in the file.
    text: String,
    line_starts: Vec<usize>,
    /// This grows with every change.
    revision: u64,
    /// The text started from this version.
    base: SavedVersion,
    /// This is the file as it is on disk, if both it and the text have changed since `base`.
    conflict: Option<Vec<u8>>,
    /// This says why the text cannot be edited.
    pub lock: Option<&'static str>,
    undos: Vec<TextEdit>,
    redos: Vec<TextEdit>,
}

impl Document {
    /// A document whose file cannot be read starts empty.
    pub fn open(path: &Path) -> Self {
        let mut document = Self::read_only(path, "");
        document.rebase(disk::read_bytes(path).unwrap_or_default());
        document.text.clone_from(&document.base.text);
        document.changed();
        document
    }

    pub fn read_only(path: &Path, text: &str) -> Self {
        let mut document = Self {
            path: path.into(),
            text: text.into(),
            line_starts: Vec::new(),
            revision: 0,
            base: SavedVersion { bytes: Vec::new(), text: text.into() },
            conflict: None,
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
        self.base = SavedVersion { bytes, text };
        self.conflict = None;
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
        self.text != self.base.text
    }

    /// Returns the text that the edits started from.
    pub fn base(&self) -> &str {
        &self.base.text
    }

    /// Returns the text on disk, if it has changed under unsaved edits.
    pub fn conflicting_text(&self) -> Option<String> {
        self.conflict.as_deref().map(decode)
    }

    pub fn has_conflict(&self) -> bool {
        self.conflict.is_some()
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    /// Lines count from 0 here.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// Returns a line's range without its line end. A line past the end stands for the last one.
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
        let at = range.start;
        let removed = self.text[range.clone()].to_owned();
        let continues = |last: &&mut TextEdit| last.at <= at && last.at + last.inserted.len() == range.end;
        match self.undos.last_mut().filter(|last| joins && self.redos.is_empty() && continues(last)) {
            Some(last) => last.inserted.replace_range(at - last.at.., inserted),
            None => self.undos.push(TextEdit { at, removed, inserted: inserted.into() }),
        }
        let mut bytes = 0;
        let is_too_old = |change: &TextEdit| {
            bytes += change.removed.len() + change.inserted.len() + size_of::<TextEdit>();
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
        let TextEdit { at, removed, inserted } = from.pop()?;
        self.text.replace_range(at..at + inserted.len(), &removed);
        let end = at + removed.len();
        to.push(TextEdit { at, removed: inserted, inserted: removed });
        self.changed();
        Some(end)
    }

    /// Replaces the whole text as one change, which undo takes back.
    fn replace_all(&mut self, text: &str) {
        let lock = self.lock.take();
        self.replace(0..self.text.len(), text, false);
        self.lock = lock;
    }

    /// Takes a change on disk if there is nothing to lose, and otherwise notes the conflict. A missing file changes nothing.
    pub fn follow_disk(&mut self) {
        let Ok(bytes) = disk::read_bytes(&self.path) else { return };
        self.conflict = (bytes != self.base.bytes).then_some(bytes);
        if self.conflicting_text().is_some_and(|on_disk| !self.is_unsaved() || on_disk == self.text) {
            self.take_disk_version();
        }
    }

    /// Takes the version on disk. Undo brings back the text that it replaces.
    pub fn take_disk_version(&mut self) {
        if let Some(bytes) = self.conflict.take() {
            self.replace_all(&decode(&bytes));
            self.rebase(bytes);
        }
    }

    /// Lets the next save replace the file. Undo brings back what the file held.
    pub fn overrule_disk_version(&mut self) {
        let own = self.text.clone();
        self.take_disk_version();
        self.lock = None;
        self.replace_all(&own);
    }

    /// Writes the text to a new file beside this one, and takes the disk's. Returns the new file.
    pub fn keep_both(&mut self) -> Result<PathBuf, Diagnostic> {
        let ending = self.path.extension().unwrap_or_default().to_string_lossy();
        let name = |number| self.path.with_file_name(format!("{}-mine-{number}.{ending}", disk::stem(&self.path)));
        let path = (1..).map(name).find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
        disk::write(&path, &disk::encode_like(&self.base.bytes, &self.text))?;
        self.take_disk_version();
        Ok(path)
    }

    /// Takes up edits that were never saved. If the file is no longer the one that they started from, that is a conflict.
    pub fn restore(&mut self, base: &str, text: &str) {
        self.replace_all(text);
        if self.base.text != base && self.is_unsaved() {
            let current = std::mem::take(&mut self.base.bytes);
            self.base = SavedVersion { bytes: disk::encode_like(&current, base), text: base.into() };
            self.conflict = Some(current);
        }
    }

    /// Writes the text, but never over a version that the user has not been offered.
    pub fn save(&mut self) -> Result<(), Diagnostic> {
        self.follow_disk();
        if !self.has_conflict() && self.lock.is_none() && (self.is_unsaved() || !self.path.exists()) {
            let old = self.path.exists().then_some(&*self.base.bytes);
            let new = disk::encode_like(&self.base.bytes, &self.text);
            let target = access::named_by_user(&self.path)?;
            let written = disk::exchange(&target, old, Some(&new));
            if !written.map_err(|error| disk::failure("write", &self.path, &error))? {
                // Another window came first.
                return self.save();
            }
            self.rebase(new);
        }
        if self.has_conflict() {
            let message = format!("`{}` has changed on disk, so choose which version to keep", self.path.display());
            return Err(Place::whole(&self.path).error(message));
        }
        Ok(())
    }
}
