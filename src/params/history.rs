//! Undo and redo, of values and of the files that the panel writes.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::path::PathBuf;

use super::look::Look;
use crate::diagnostic::{Diagnostic, Place};
use crate::source::disk;

const MAX_STEPS: usize = 200;

/// A file going from one content to another. `None` is no file.
#[derive(Debug)]
pub struct FileChange {
    pub path: PathBuf,
    pub from: Option<Vec<u8>>,
    pub to: Option<Vec<u8>>,
}

impl FileChange {
    /// From what the file holds now.
    pub fn new(path: PathBuf, to: Option<Vec<u8>>) -> Result<Self, Diagnostic> {
        let from = match disk::read_bytes(&path) {
            Ok(bytes) => Some(bytes),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(disk::failure("read", &path, &error)),
        };
        Ok(Self { path, from, to })
    }

    /// Makes the change, and turns into its opposite.
    fn flip(&mut self) -> Result<(), Diagnostic> {
        if Self::new(self.path.clone(), None)?.from != self.from {
            let message = format!("`{}` has changed on disk since, so it is left alone", self.path.display());
            return Err(Place::whole(&self.path).error(message));
        }
        match &self.to {
            Some(bytes) => disk::write(&self.path, bytes)?,
            None => std::fs::remove_file(&self.path).map_err(|error| disk::failure("delete", &self.path, &error))?,
        }
        std::mem::swap(&mut self.from, &mut self.to);
        Ok(())
    }
}

/// Makes all of the changes or none, and leaves the list that takes them back.
fn flip_all(changes: &mut [FileChange]) -> Result<(), Diagnostic> {
    for failed in 0..changes.len() {
        if let Err(problem) = changes[failed].flip() {
            changes[..failed].iter_mut().rev().try_for_each(FileChange::flip)?;
            return Err(problem);
        }
    }
    changes.reverse();
    Ok(())
}

#[derive(Debug)]
struct Step {
    look: Look,
    files: Vec<FileChange>,
}

#[derive(Debug, Default)]
pub struct History {
    undo: VecDeque<Step>,
    redo: VecDeque<Step>,
}

impl History {
    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    /// Changes `files`, and remembers them with the look from before.
    pub fn record(&mut self, look: Look, mut files: Vec<FileChange>) -> Result<(), Diagnostic> {
        flip_all(&mut files)?;
        self.redo.clear();
        self.undo.push_back(Step { look, files });
        if self.undo.len() > MAX_STEPS {
            self.undo.pop_front();
        }
        Ok(())
    }

    pub fn undo(&mut self, look: &mut Look) -> Result<(), Diagnostic> {
        travel(&mut self.undo, &mut self.redo, look)
    }

    pub fn redo(&mut self, look: &mut Look) -> Result<(), Diagnostic> {
        travel(&mut self.redo, &mut self.undo, look)
    }
}

/// A step whose files have changed since is dropped, so that it cannot block those behind it.
fn travel(from: &mut VecDeque<Step>, to: &mut VecDeque<Step>, look: &mut Look) -> Result<(), Diagnostic> {
    let Some(mut step) = from.pop_back() else { return Ok(()) };
    flip_all(&mut step.files)?;
    // The defaults on record must match the source, or the next reload would take them for edits.
    if step.files.iter().all(|change| disk::has_ending(&change.path, "json")) {
        step.look.defaults = look.defaults.clone();
    }
    std::mem::swap(look, &mut step.look);
    to.push_back(step);
    Ok(())
}
