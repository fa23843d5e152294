//! This module answers an editor's questions about WGSL: completion, hover, navigation, colours and renaming.
//!
//! The language server and the window's editor both call it. It keeps no state: each request reads the files anew, in
//! whatever half-typed state they are, and never asks naga except to check a rename. Offsets are in bytes.
//! Only `problems`, which reports what is wrong, runs naga on every text and remembers what it has found.

mod annotations;
mod answers;
mod colors;
mod completion;
mod cursor;
mod describe;
mod glossary;
mod hover;
mod index;
mod mentions;
mod navigation;
mod parameters;
pub mod problems;
mod project;
mod rename;
mod signature;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use answers::*;
use index::Index;

use crate::diagnostic::{File, Place};
use crate::source::Options;
use crate::stack::with_deep_stack;

/// Names the file that a request is about. Each request fails with a sentence for the user.
#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub path: &'a Path,
    /// This is the effect that includes the file, or else the file itself.
    pub root: &'a Path,
    /// These hold the texts of the open files.
    pub options: &'a Options,
}

impl Document<'_> {
    pub fn complete(&self, offset: usize) -> Result<Completions, String> {
        with_deep_stack(|| completion::complete(self.path, self.root, self.options, offset))?
    }

    pub fn hover(&self, offset: usize) -> Result<Option<Hover>, String> {
        self.ask_at(offset, hover::hover)
    }

    pub fn signature(&self, offset: usize) -> Result<Option<SignatureHelp>, String> {
        self.ask_at(offset, signature::help)
    }

    pub fn definition(&self, offset: usize) -> Result<Option<Place>, String> {
        self.ask_at(offset, navigation::definition)
    }

    /// Those of the `effects` that include the declaration are searched too.
    pub fn references(&self, offset: usize, effects: &[PathBuf]) -> Result<Vec<Reference>, String> {
        self.ask_at(offset, |index, cursor| navigation::references(index, cursor, effects))
    }

    pub fn symbols(&self) -> Result<Vec<Symbol>, String> {
        self.ask(navigation::symbols)
    }

    pub fn colors(&self) -> Result<Vec<Swatch>, String> {
        self.ask(colors::swatches)
    }

    /// Returns the text that gives the swatch at `range` another colour, in the spelling that it has.
    pub fn recolor(&self, range: Range<usize>, rgba: [f32; 4]) -> Result<Option<String>, String> {
        self.ask(|index, file| colors::recolor(index, file, range, rgba))
    }

    /// Returns the name at `offset`, or why it cannot be renamed.
    pub fn prepare_rename(&self, offset: usize) -> Result<Range<usize>, String> {
        self.ask_at(offset, |index, cursor| Ok(rename::renamable(index, cursor)?.0.place.range))?
    }

    /// Returns the edits to shaders and presets, or why the new name would change more than a name. It follows the
    /// name into those of the `effects` that include its declaration, or have such an effect as their backdrop.
    pub fn rename(&self, offset: usize, new_name: &str, effects: &[PathBuf]) -> Result<Vec<Edit>, String> {
        self.ask_at(offset, |index, cursor| rename::rename(index, cursor, new_name, effects))?
    }

    fn ask<T: Send>(&self, answer: impl FnOnce(&Index, &Arc<File>) -> T + Send) -> Result<T, String> {
        with_deep_stack(|| {
            let (source, file) = project::join(project::read(self.path, self.options)?, self.root, self.options);
            Index::with(&source, |index| answer(index, &file))
        })?
    }

    /// `answer` gets the cursor as an empty place.
    fn ask_at<T: Send>(&self, offset: usize, answer: impl FnOnce(&Index, &Place) -> T + Send) -> Result<T, String> {
        self.ask(|index, file| {
            let offset = file.text.floor_char_boundary(offset);
            answer(index, &file.place(offset..offset))
        })
    }
}
