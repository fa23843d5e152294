//! This module is the server's end of the link. It sends unsaved texts to the windows that run their files, and turns
//! the values that were picked there into inlay hints.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use gen_lsp_types::{self as lsp, InlayHint};

use super::columns::Columns;
use super::documents::{Documents, OpenDocument};
use super::transport;
use crate::link::{EditorEnd, EditorState, FileValues, LinkFolder, WindowState};

pub struct Windows {
    link: EditorEnd,
    /// The window that spoke last comes first.
    states: Vec<Arc<WindowState>>,
}

/// This says what has changed in the windows.
pub struct News {
    pub effects: bool,
    pub values: bool,
}

impl Windows {
    /// Another thread calls `wake` when [`Self::take_news`] has something to tell.
    pub fn start(folder: LinkFolder, wake: impl Fn() + Send + Sync + 'static) -> io::Result<Self> {
        Ok(Self { link: EditorEnd::start(folder, wake, transport::warn)?, states: Vec::new() })
    }

    pub fn take_news(&mut self) -> News {
        self.link.windows.take_news();
        let old_effects = self.effects();
        let old = std::mem::replace(&mut self.states, self.link.windows.heard());
        let old_values = old.iter().flat_map(|state| &state.values);
        News { effects: self.effects() != old_effects, values: !self.values().eq(old_values) }
    }

    /// Returns the effects that the windows run.
    pub fn effects(&self) -> Vec<PathBuf> {
        let mut effects: Vec<PathBuf> =
            self.states.iter().filter_map(|state| Some(state.files.first()?.into())).collect();
        effects.sort();
        effects
    }

    fn values(&self) -> impl Iterator<Item = &FileValues> {
        self.states.iter().flat_map(|state| &state.values)
    }

    /// A window gets the texts of its own files, and no others.
    pub fn share_texts(&self, documents: &Documents, follows_typing: bool) {
        self.link.windows.tell(|window| {
            let is_wanted = |document: &&OpenDocument| {
                document.is_unsaved
                    && window.is_some_and(|window| window.files.iter().any(|file| *file == document.identity))
            };
            let entry = |document: &OpenDocument| (document.identity.clone().into(), document.file.text.clone());
            EditorState { follows_typing, unsaved: documents.of_user().filter(is_wanted).map(entry).collect() }
        });
    }

    /// Returns the values on the lines of `range`, but only if a window has run this very text.
    pub fn hints(&self, document: &OpenDocument, columns: Columns, range: lsp::Range) -> Vec<InlayHint> {
        let mut of_file = self.values().filter(|values| values.file == document.identity);
        let Some(values) = of_file.find(|values| values.text == document.fingerprint()) else { return Vec::new() };
        let hint = |(line, label): &(u32, String)| {
            Some(InlayHint {
                position: columns.position(document.file.line_range(*line as usize + 1)?.end),
                label: lsp::Label::String(label.clone()),
                padding_left: Some(true),
                padding_right: None,
                kind: None,
                text_edits: None,
                tooltip: None,
                data: None,
            })
        };
        let in_range = values.lines.iter().filter(|(line, _)| (range.start.line..=range.end.line).contains(line));
        in_range.filter_map(hint).collect()
    }
}
