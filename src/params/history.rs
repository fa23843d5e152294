//! Undoes and redoes changes to values, and to the files that the panel writes.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::user_values::UserValues;
use crate::diagnostic::{Diagnostic, Place};
use crate::files::disk;

const MAX_STEPS: usize = 200;

#[derive(Debug)]
pub enum FileChange {
    /// A file goes from one content to another, where `None` means that there is no file.
    Content { path: PathBuf, from: Option<Vec<u8>>, to: Option<Vec<u8>> },
    /// A file is renamed. That takes no room on the disk, and no crash can leave the file under neither name.
    Name { from: PathBuf, to: PathBuf },
}

/// Why a change was not made.
enum Refusal {
    /// The files are no longer those that it was meant for.
    Stale(Diagnostic),
    /// It may work later, as when a full disk has room again.
    Failed(Diagnostic),
}

/// Returns what a file holds now, if there is one.
pub fn contents(path: &Path) -> Result<Option<Vec<u8>>, Diagnostic> {
    disk::contents(path).map_err(|error| disk::failure("read", path, &error))
}

impl FileChange {
    /// Makes the change, and turns into its opposite.
    fn apply_and_invert(&mut self) -> Result<(), Refusal> {
        match self {
            Self::Content { path, from, to } => {
                let verb = if to.is_some() { "write" } else { "delete" };
                let exchanged = disk::exchange(path, from.as_deref(), to.as_deref());
                if !exchanged.map_err(|error| Refusal::Failed(disk::failure(verb, path, &error)))? {
                    let message = format!("`{}` has changed on disk since, so it is left alone", path.display());
                    return Err(Refusal::Stale(Place::whole(path).error(message)));
                }
                std::mem::swap(from, to);
            }
            Self::Name { from, to } => {
                let stale = |error| Refusal::Stale(disk::failure("rename", from, &error));
                to.parent()
                    .map_or(Ok(()), std::fs::create_dir_all)
                    .and_then(|()| disk::rename(from, to))
                    .map_err(stale)?;
                // This fails unless the file was the last to leave its folder.
                let _ = from.parent().map(std::fs::remove_dir);
                std::mem::swap(from, to);
            }
        }
        Ok(())
    }

    fn is_of_source(&self) -> bool {
        matches!(self, Self::Content { path, .. } if !disk::has_ending(path, "json"))
    }
}

/// Makes all of the changes or none, and leaves the list that takes them back.
fn apply_and_invert_all(changes: &mut [FileChange]) -> Result<(), Refusal> {
    for failed in 0..changes.len() {
        if let Err(problem) = changes[failed].apply_and_invert() {
            changes[..failed].iter_mut().rev().try_for_each(FileChange::apply_and_invert)?;
            return Err(problem);
        }
    }
    changes.reverse();
    Ok(())
}

#[derive(Debug)]
struct UndoStep {
    user_values: UserValues,
    files: Vec<FileChange>,
}

#[derive(Debug, Default)]
pub struct History {
    undo: VecDeque<UndoStep>,
    redo: VecDeque<UndoStep>,
}

impl History {
    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    /// Changes `files`, and remembers them with the values from before.
    pub fn record(&mut self, user_values: UserValues, mut files: Vec<FileChange>) -> Result<(), Diagnostic> {
        apply_and_invert_all(&mut files).map_err(|(Refusal::Stale(problem) | Refusal::Failed(problem))| problem)?;
        self.push(UndoStep { user_values, files });
        Ok(())
    }

    /// Remembers the values from before a change that touches no file.
    pub fn remember(&mut self, user_values: UserValues) {
        self.push(UndoStep { user_values, files: Vec::new() });
    }

    fn push(&mut self, step: UndoStep) {
        self.redo.clear();
        self.undo.push_back(step);
        if self.undo.len() > MAX_STEPS {
            self.undo.pop_front();
        }
    }

    pub fn undo(&mut self, user_values: &mut UserValues) -> Result<(), Diagnostic> {
        move_step(&mut self.undo, &mut self.redo, user_values)
    }

    pub fn redo(&mut self, user_values: &mut UserValues) -> Result<(), Diagnostic> {
        move_step(&mut self.redo, &mut self.undo, user_values)
    }
}

/// Applies the last step of `from`. One whose files have changed since is dropped, so that it cannot block the rest.
fn move_step(
    from: &mut VecDeque<UndoStep>,
    to: &mut VecDeque<UndoStep>,
    user_values: &mut UserValues,
) -> Result<(), Diagnostic> {
    let Some(mut step) = from.pop_back() else { return Ok(()) };
    match apply_and_invert_all(&mut step.files) {
        Ok(()) => {}
        Err(Refusal::Stale(problem)) => return Err(problem),
        // The step is kept, since it may hold the only copy of a deleted preset.
        Err(Refusal::Failed(problem)) => {
            from.push_back(step);
            return Err(problem);
        }
    }
    // The defaults on record must match the source, or the next reload would take them for edits.
    if !step.files.iter().any(FileChange::is_of_source) {
        step.user_values.defaults = user_values.defaults.clone();
        step.user_values.set_aside = user_values.set_aside.clone();
    }
    std::mem::swap(user_values, &mut step.user_values);
    to.push_back(step);
    Ok(())
}
