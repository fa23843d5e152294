//! This module connects the editor to the disk and to the compiler: it opens files, journals their unsaved text, and
//! has that text built.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::folders;
use super::journal::Journal;
use super::waker::Waker;
use crate::files::{Document, disk};
use crate::live::Session;
use crate::ui::{Editor, FileCommand};

#[derive(Default)]
pub struct OpenDocuments {
    journals: HashMap<PathBuf, Journal>,
    /// These files have been checked for text that an earlier window left unsaved.
    checked: Vec<PathBuf>,
    /// The compiler has these revisions of the unsaved documents.
    compiled_revisions: Vec<(PathBuf, u64)>,
    /// The session had read the files this many times when the documents last followed the disk.
    seen_reads: u64,
}

impl OpenDocuments {
    /// Gives the editor a document for each of the effect's files. Call it before the interface runs.
    /// Returns what to tell the user.
    pub fn open_files(&mut self, editor: &mut Editor, session: &Session, waker: &Waker) -> Result<Option<String>> {
        let mut notice = None;
        for file in session.files() {
            if !self.checked.contains(&file.path) {
                self.checked.push(file.path.clone());
                editor.is_open |= Journal::exists(&folders::state()?, &file.path);
            }
            if !editor.is_open || editor.documents.iter().any(|document| document.path == file.path) {
                continue;
            }
            // The built-in library has no file of its own, and neither has one tab of an exported shader.
            if !file.text.is_empty() && !file.path.is_file() {
                editor.documents.push(Document::read_only(&file.path, &file.text));
                continue;
            }
            let document = editor.documents.push_mut(Document::open(&file.path));
            let waker = waker.clone();
            self.journals.insert(file.path.clone(), Journal::open(&folders::state()?, document, move || waker()));
            if document.is_unsaved() {
                notice.get_or_insert_with(|| format!("Your unsaved text in {} is back", file.path.display()));
            }
        }
        if self.seen_reads != session.reads() {
            self.seen_reads = session.reads();
            editor.documents.iter_mut().for_each(Document::follow_disk);
        }
        Ok(notice)
    }

    /// Passes what was typed on to the journals and the compiler. Call it after the interface has run.
    pub fn share_edits(&mut self, editor: &Editor, session: &mut Session) {
        for document in &editor.documents {
            if let Some(journal) = self.journals.get_mut(&document.path) {
                journal.note(document);
            }
        }
        let unsaved = || editor.documents.iter().filter(|document| document.is_unsaved());
        let revisions: Vec<_> = unsaved().map(|document| (document.path.clone(), document.revision())).collect();
        if revisions != self.compiled_revisions {
            self.compiled_revisions = revisions;
            session
                .set_unsaved(unsaved().map(|document| (document.path.clone(), Arc::from(document.text()))).collect());
        }
    }

    pub fn journals(&self) -> impl Iterator<Item = &Journal> {
        self.journals.values()
    }
}

/// Applies `command` to the editor's document at `path`. Returns what to tell the user.
pub fn obey(command: FileCommand, path: &Path, editor: &mut Editor) -> Result<Option<String>> {
    let Some(document) = editor.documents.iter_mut().find(|document| document.path == path) else {
        return Ok(None);
    };
    match command {
        FileCommand::Save => document.save()?,
        FileCommand::KeepMine => {
            document.overrule_disk_version();
            document.save()?;
        }
        FileCommand::TakeTheirs => document.take_disk_version(),
        FileCommand::KeepBoth => {
            return Ok(Some(format!("Saved your version as {}", disk::stem(&document.keep_both()?))));
        }
    }
    Ok(None)
}
