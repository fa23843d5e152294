//! From a file and its includes to one text, with a map back to what the user wrote.

pub mod disk;
pub mod embedded;
pub mod folder;
mod include;
pub mod token;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, File, Place};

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
    pub text: String,
    /// Every file that was read or looked for: a change to any of them changes the result.
    pub dependencies: Vec<PathBuf>,
    pub problems: Vec<Diagnostic>,
    pieces: Vec<Piece>,
}

impl Source {
    pub fn load(path: &Path) -> Self {
        match disk::read(path) {
            Ok(file) => Self::join(file),
            Err(error) => {
                let mut source = Self::join(File::new(path, ""));
                source.problems.push(disk::failure("read", path, &error));
                source
            }
        }
    }

    /// Joins `root` and the files that it includes.
    pub fn join(root: Arc<File>) -> Self {
        let dependencies = vec![root.path.clone()];
        let mut source = Self { root, text: String::new(), dependencies, problems: Vec::new(), pieces: Vec::new() };
        include::expand(&mut source);
        source
    }

    /// Where a range of the joined text came from. A range over several files is cut to the first.
    pub fn place(&self, range: Range<usize>) -> Place {
        let index = self.pieces.partition_point(|piece| piece.start <= range.start);
        let Some(Piece { start, origin }) = self.pieces[..index].last() else {
            return self.root.place(0..0);
        };
        let map = |offset: usize| (origin.range.start + offset.saturating_sub(*start)).min(origin.range.end);
        origin.file.place(map(range.start)..map(range.end))
    }

    /// Whether both came from the same text in the same files.
    pub fn same_as(&self, other: &Self) -> bool {
        let origins = self.pieces.iter().map(|piece| &piece.origin);
        self.problems == other.problems && origins.eq(other.pieces.iter().map(|piece| &piece.origin))
    }

    fn append(&mut self, origin: Place) {
        let start = self.text.len();
        self.text.push_str(origin.text());
        self.pieces.push(Piece { start, origin });
    }
}
