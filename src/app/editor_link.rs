//! This module is the window's end of the link to outside editors. It has their unsaved texts built, and tells them the
//! values at the picked pixel.
//!
//! Those texts go to the session's reload thread and nowhere else. They never become documents of the window's editor,
//! so nothing journals or saves them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use super::waker::Waker;
use crate::diagnostic::{self, File};
use crate::files::disk;
use crate::link::{FileValues, Fingerprint, LinkFolder, WindowEnd, WindowState};
use crate::live::{LinkMode, Session};
use crate::panel::style::shorten;
use crate::probe::{SiteRole, Trace};
use crate::source::embedded;
use crate::ui::{InspectorState, format_part};

/// An editor has only the rest of a line for its values.
const LONGEST_HINT: usize = 120;

struct LinkedFile {
    /// This is how the session spells the file's path.
    path: PathBuf,
    identity: OsString,
    /// The session has an editor's text for the file.
    is_typed: bool,
}

pub struct EditorLink {
    end: WindowEnd,
    /// These are the effect's files, with its own first.
    files: Vec<LinkedFile>,
    /// The session had read the files this many times when they were listed.
    listed_at: Option<u64>,
}

impl EditorLink {
    /// A window works without the link too, so a failure is only a warning in the terminal.
    pub fn start(folder: &LinkFolder, waker: Waker) -> Option<Self> {
        let end = WindowEnd::start(folder, move || waker());
        let end = end.inspect_err(|error| diagnostic::say(format_args!("warning: {error}"))).ok()?;
        Some(Self { end, files: Vec::new(), listed_at: None })
    }

    /// Call it when the window has gone on to another effect.
    pub fn forget_files(&mut self) {
        self.files.clear();
        self.listed_at = None;
    }

    /// Takes the editors' news, and gives them ours. It waits for none of them.
    pub fn update(&mut self, session: &mut Session, inspector: &InspectorState) {
        let has_news = self.end.editors.take_news();
        let has_new_files = self.listed_at != Some(session.reads());
        if has_new_files {
            self.list_files(session);
        }
        if has_news || has_new_files {
            self.take_texts(session);
        }
        if !self.end.editors.is_empty() {
            let files = self.files.iter().map(|file| file.identity.clone()).collect();
            let state = WindowState { files, values: self.values(inspector) };
            self.end.editors.tell(|_| state.clone());
        }
    }

    fn list_files(&mut self, session: &Session) {
        self.listed_at = Some(session.reads());
        let paths = session.files().iter().map(|file| &file.path).filter(|path| !embedded::is_library(path));
        let listed =
            |path: &PathBuf| LinkedFile { path: path.clone(), identity: disk::identity(path).into(), is_typed: false };
        let mut old = std::mem::replace(&mut self.files, paths.map(listed).collect());
        // A mistake in a typed text can keep its file out of the session's list. Going back to the disk's text then
        // would put the file in again, without end.
        old.retain(|old| old.is_typed && self.files.iter().all(|file| file.identity != old.identity));
        self.files.append(&mut old);
    }

    /// If several editors have a file, the one that was typed in last counts. Those that the picture follows come first.
    fn take_texts(&mut self, session: &mut Session) {
        let mut editors = self.end.editors.heard();
        let is_followed = editors.iter().any(|editor| editor.follows_typing && !editor.unsaved.is_empty());
        editors.retain(|editor| editor.follows_typing == is_followed);
        let mut texts = Vec::new();
        for file in &mut self.files {
            let typed = editors.iter().flat_map(|editor| &editor.unsaved).find(|(name, _)| *name == file.identity);
            file.is_typed = typed.is_some();
            texts.extend(typed.map(|(_, text)| (file.path.clone(), Arc::from(&**text))));
        }
        session.set_linked(texts, if is_followed { LinkMode::Show } else { LinkMode::BuildAhead });
    }

    fn values(&self, inspector: &InspectorState) -> Vec<FileValues> {
        let Some(trace) = inspector.trace() else { return Vec::new() };
        let of_file = |linked: &LinkedFile| {
            let file = &trace.sites.iter().find(|site| site.place.file.path == linked.path)?.place.file;
            let lines = hints(trace, inspector, file);
            Some(FileValues { file: linked.identity.clone(), text: Fingerprint::of(&file.text), lines })
        };
        self.files.iter().filter_map(of_file).collect()
    }
}

/// Returns each line's values as they last were, or as they were in the iteration that the user has stepped to.
fn hints(trace: &Trace, inspector: &InspectorState, file: &File) -> Vec<(u32, String)> {
    let focused = inspector.focus.and_then(|focus| trace.window(focus));
    let mut lines: BTreeMap<u32, Vec<String>> = BTreeMap::new();
    for (index, site) in trace.sites.iter().enumerate().filter(|(_, site)| site.place.file.path == file.path) {
        let times = trace.times(index);
        if times == 0 {
            continue;
        }
        let words = lines.entry(site.place.line() as u32 - 1).or_default();
        if site.role == SiteRole::Round {
            words.push(format!("{times} round{}", if times == 1 { "" } else { "s" }));
        }
        for part in 0..site.parts.len() {
            let in_focus =
                focused.as_ref().and_then(|events| trace.history(index, part).rfind(|(at, _)| events.contains(at)));
            let event = in_focus.or_else(|| trace.history(index, part).next_back());
            words.extend(event.map(|(_, event)| format_part(site, part, &trace.numbers(event))));
        }
    }
    lines.retain(|_, words| !words.is_empty());
    lines.into_iter().map(|(line, words)| (line, shorten(&words.join("; "), LONGEST_HINT))).collect()
}
