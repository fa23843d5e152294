//! This module holds an effect's joined text, and the map from it back to the files that the user wrote.

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, File, Place};
use crate::dialect::{Dialect, Options};

/// Records a run of the joined text that was copied from one file.
#[derive(Clone, Debug)]
struct Piece {
    start: usize,
    origin: Place,
}

/// Records the file that an `#include` line of WGSL names, whether or not it could be read.
#[derive(Clone, Debug)]
pub struct Include {
    /// This is the name with its quotes.
    pub target: Place,
    pub path: PathBuf,
}

#[derive(Clone, Debug)]
pub struct Source {
    /// This is the effect's own file. It is empty if it could not be read.
    pub root: Arc<File>,
    pub dialect: Dialect,
    pub options: Options,
    /// This is set if the text holds `options.size`.
    pub uses_size: bool,
    /// This is annotated WGSL, whatever the dialect.
    pub text: String,
    /// These are all the files that were read or looked for. A change to any of them changes the result.
    pub dependencies: Vec<PathBuf>,
    pub includes: Vec<Include>,
    pub problems: Vec<Diagnostic>,
    pieces: Vec<Piece>,
}

impl Source {
    /// Returns a source with no text yet.
    pub(super) fn empty(root: Arc<File>, options: &Options) -> Self {
        Self {
            dialect: options.dialect.unwrap_or_else(|| Dialect::likeliest(&root)),
            options: options.clone(),
            uses_size: false,
            dependencies: vec![root.path.clone()],
            root,
            text: String::new(),
            includes: Vec::new(),
            problems: Vec::new(),
            pieces: Vec::new(),
        }
    }

    /// Returns where a range of the joined text came from. A range over several files is cut to the first. In another
    /// dialect this is a place in the translation, and [`Place::written`] is the user's own.
    pub fn place(&self, range: Range<usize>) -> Place {
        let index = self.pieces.partition_point(|piece| piece.start <= range.start);
        let Some(Piece { start, origin }) = self.pieces[..index].last() else {
            return self.root.place(0..0);
        };
        let map = |offset: usize| (origin.range.start + offset.saturating_sub(*start)).min(origin.range.end);
        origin.file.place(map(range.start)..map(range.end))
    }

    /// Returns each run that was copied from a file, after the offset at which it starts in the joined text.
    pub fn pieces(&self) -> impl Iterator<Item = (usize, &Place)> {
        self.pieces.iter().map(|piece| (piece.start, &piece.origin))
    }

    /// Returns each file that the text came from, once, with the root first.
    pub fn files(&self) -> Vec<Arc<File>> {
        let origins = self.pieces.iter().flat_map(|piece| match &piece.origin.file.origins[..] {
            [] => vec![piece.origin.file.clone()],
            origins => origins.iter().map(|origin| origin.place.clone().written().file).collect(),
        });
        let mut seen = HashSet::new();
        let all = std::iter::once(self.root.clone()).chain(origins);
        // The look-up spares a copy of the path for each of a translation's many pieces.
        all.filter(|file| !seen.contains(&file.path) && seen.insert(file.path.clone())).collect()
    }

    /// Returns whether both came from the same text in the same files.
    pub fn same_as(&self, other: &Self) -> bool {
        let origins = self.pieces.iter().map(|piece| &piece.origin);
        let same =
            |(own, other): (&Place, &Piece)| *own == other.origin && own.file.origins == other.origin.file.origins;
        self.problems == other.problems
            && self.pieces.len() == other.pieces.len()
            && origins.zip(&other.pieces).all(same)
    }

    pub(super) fn append(&mut self, origin: Place) {
        let start = self.text.len();
        self.text.push_str(origin.text());
        self.pieces.push(Piece { start, origin });
    }
}
