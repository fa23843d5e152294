//! What stands behind the editor and the inspector: files, journals, unsaved text for the compiler, and probes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

use super::folders;
use super::journal::Journal;
use super::waker::Waker;
use crate::files::{Document, disk};
use crate::gpu::Gpu;
use crate::live::{Inspector, Player, Session};
use crate::ui::{Editor, FileCommand, Inspect};

#[derive(Default)]
pub struct OpenDocuments {
    journals: HashMap<PathBuf, Journal>,
    /// The files that have been checked for unsaved text.
    checked: Vec<PathBuf>,
    /// The unsaved documents as the compiler has them, with their revisions.
    shared: Vec<(PathBuf, u64)>,
    seen_reads: u64,
    inspector: Option<Inspector>,
}

impl OpenDocuments {
    /// Before the interface runs. Returns what there is to tell.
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
            // Such as the library, or one tab of an exported shader.
            let is_built_in = !file.text.is_empty() && !file.path.is_file();
            editor.documents.push(if is_built_in {
                Document::read_only(&file.path, &file.text)
            } else {
                Document::open(&file.path)
            });
            if let Some(document) = editor.documents.last_mut().filter(|_| !is_built_in) {
                let waker = waker.clone();
                self.journals.insert(file.path.clone(), Journal::open(&folders::state()?, document, move || waker()));
                notice = notice
                    .or(document.is_unsaved().then(|| format!("Your unsaved text in {} is back", file.path.display())));
            }
        }
        if std::mem::replace(&mut self.seen_reads, session.reads()) != self.seen_reads {
            editor.documents.iter_mut().for_each(Document::follow_disk);
        }
        Ok(notice)
    }

    /// After the interface has run.
    pub fn share_edits(&mut self, editor: &Editor, session: &mut Session) {
        for document in &editor.documents {
            self.journals.get_mut(&document.path).into_iter().for_each(|journal| journal.note(document));
        }
        let unsaved = || editor.documents.iter().filter(|document| document.is_unsaved());
        let revisions: Vec<_> = unsaved().map(|document| (document.path.clone(), document.revision())).collect();
        if std::mem::replace(&mut self.shared, revisions) != self.shared {
            session
                .set_unsaved(unsaved().map(|document| (document.path.clone(), Arc::from(document.text()))).collect());
        }
    }

    pub fn journals(&self) -> impl Iterator<Item = &Journal> {
        self.journals.values()
    }

    pub fn obey(command: FileCommand, path: &Path, editor: &mut Editor) -> Result<Option<String>> {
        let Some(document) = editor.documents.iter_mut().find(|document| document.path == path) else {
            return Ok(None);
        };
        match command {
            FileCommand::Save => document.save()?,
            FileCommand::KeepMine => {
                document.overrule_rival();
                document.save()?;
            }
            FileCommand::TakeTheirs => document.take_rival(),
            FileCommand::KeepBoth => {
                return Ok(Some(format!("Saved your version as {}", disk::stem(&document.keep_both()?))));
            }
        }
        Ok(None)
    }

    pub fn before_frame(
        &mut self,
        inspect: &Inspect,
        session: &Session,
        player: &mut Player,
        (gpu, waker): (&Gpu, &Waker),
    ) -> Result<()> {
        if !inspect.is_open {
            (self.inspector, player.executor.capture, player.probed) = Default::default();
            return Ok(());
        }
        if self.inspector.is_none() {
            let waker = waker.clone();
            self.inspector = Some(Inspector::new(gpu, move || waker())?);
        }
        if let (Some(inspector), Some(program)) = (&mut self.inspector, session.program()) {
            inspector.prepare(&inspect.inspection, program, player);
        }
        Ok(())
    }

    /// Returns when another frame is wanted.
    pub fn after_frame(&mut self, inspect: &mut Inspect, player: &Player) -> Option<Instant> {
        self.inspector.as_mut()?.gather(player, &mut inspect.findings)
    }

    pub fn leave_device(&mut self) {
        self.inspector = None;
    }
}
