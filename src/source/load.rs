//! This module makes a [`Source`] from a file, by following its includes or by translating its dialect.

use std::path::Path;
use std::sync::Arc;

use super::include;
use super::joined::Source;
use crate::diagnostic::File;
use crate::dialect::{self, Dialect, Options};
use crate::files::{access, disk};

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
        let mut source = Self::empty(root, options);
        match source.dialect {
            Dialect::Wgsl => include::expand(&mut source),
            _ => source.translate(),
        }
        source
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
}
