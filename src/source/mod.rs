//! From a file and its includes to one text, with a map back to what the user wrote.

pub mod embedded;
pub mod folder;
mod include;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, File, Place};
pub use crate::dialect::Options;
use crate::dialect::{self, Dialect};
use crate::files::{access, disk};

/// A run of the joined text that was copied from one file.
#[derive(Debug)]
struct Piece {
    start: usize,
    origin: Place,
}

#[derive(Debug)]
pub struct Source {
    /// The effect's own file; empty if it could not be read.
    pub root: Arc<File>,
    pub dialect: Dialect,
    pub options: Options,
    /// Whether the text holds `options.size`.
    pub uses_size: bool,
    /// Annotated WGSL, whatever the dialect.
    pub text: String,
    /// Every file that was read or looked for: a change to any of them changes the result.
    pub dependencies: Vec<PathBuf>,
    pub problems: Vec<Diagnostic>,
    pieces: Vec<Piece>,
}

impl Source {
    pub fn load(path: &Path) -> Self {
        Self::open(path, &Options::default())
    }

    pub fn open(path: &Path, options: &Options) -> Self {
        match options.read(path, access::check_effect) {
            Ok(file) => Self::of(file, options),
            Err(error) => {
                let mut source = Self::join(File::new(path, ""));
                source.problems.push(disk::failure("read", path, &error));
                source
            }
        }
    }

    /// Joins `root` and the files that it includes.
    pub fn join(root: Arc<File>) -> Self {
        Self::of(root, &Options::default())
    }

    pub fn of(root: Arc<File>, options: &Options) -> Self {
        let mut source = Self {
            dialect: options.dialect.unwrap_or_else(|| Dialect::likeliest(&root)),
            options: options.clone(),
            uses_size: false,
            dependencies: vec![root.path.clone()],
            root,
            text: String::new(),
            problems: Vec::new(),
            pieces: Vec::new(),
        };
        match source.dialect {
            Dialect::Wgsl => include::expand(&mut source),
            _ => source.translate(),
        }
        source
    }

    /// Where a range of the joined text came from. A range over several files is cut to the first.
    /// In another dialect this is a place in the translation, and [`Place::written`] is the user's own.
    pub fn place(&self, range: Range<usize>) -> Place {
        let index = self.pieces.partition_point(|piece| piece.start <= range.start);
        let Some(Piece { start, origin }) = self.pieces[..index].last() else {
            return self.root.place(0..0);
        };
        let map = |offset: usize| (origin.range.start + offset.saturating_sub(*start)).min(origin.range.end);
        origin.file.place(map(range.start)..map(range.end))
    }

    /// Each file that the text came from, once, the root first.
    pub fn files(&self) -> Vec<Arc<File>> {
        let origins = self.pieces.iter().flat_map(|piece| match &piece.origin.file.origins[..] {
            [] => vec![piece.origin.file.clone()],
            origins => origins.iter().map(|origin| origin.place.clone().written().file).collect(),
        });
        let mut seen = std::collections::HashSet::new();
        [self.root.clone()]
            .into_iter()
            .chain(origins)
            .filter(|file| !seen.contains(&file.path) && seen.insert(file.path.clone()))
            .collect()
    }

    /// Whether both came from the same text in the same files.
    pub fn same_as(&self, other: &Self) -> bool {
        let origins = self.pieces.iter().map(|piece| &piece.origin);
        let same =
            |(own, other): (&Place, &Piece)| *own == other.origin && own.file.origins == other.origin.file.origins;
        self.problems == other.problems
            && self.pieces.len() == other.pieces.len()
            && origins.zip(&other.pieces).all(same)
    }

    fn translate(&mut self) {
        let translation = dialect::translate(self.dialect, &self.root, &self.options);
        self.dependencies.extend(translation.dependencies);
        self.problems.extend(translation.warnings);
        self.uses_size = translation.uses_size;
        match translation.wgsl {
            Ok(file) => self.append(file.place(0..file.text.len())),
            Err(problem) => self.problems.push(problem),
        }
    }

    fn append(&mut self, origin: Place) {
        let start = self.text.len();
        self.text.push_str(origin.text());
        self.pieces.push(Piece { start, origin });
    }
}
