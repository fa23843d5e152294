//! This module makes a [`Source`] from a file, by following its includes or by translating its dialect.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::include;
use super::joined::Source;
use crate::diagnostic::File;
use crate::dialect::{self, Dialect, Options};
use crate::files::{access, disk};
use crate::syntax::{Tree, declarations};

impl Source {
    pub fn load(path: &Path) -> Self {
        Self::open(path, &Options::default())
    }

    pub fn open(path: &Path, options: &Options) -> Self {
        match options.read(path, access::check_effect) {
            Ok(file) => Self::of(file, options),
            Err(error) => {
                let mut source = Self::join(File::new(path, ""));
                // What an empty text lacks is not the cause.
                source.problems = vec![disk::failure("read", path, &error)];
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

    /// Reads WGSL of any dialect as the user wrote it, for an editor. What its translation declares besides comes after
    /// that. A file in another language gives an empty text.
    pub fn as_written(root: Arc<File>, options: &Options) -> Self {
        let mut source = Self::empty(root, options);
        let is_c_like = source.dialect.is_c_like();
        let path = &source.root.path;
        if is_c_like && !disk::has_ending(path, "wgsl")
            || disk::has_ending(path, "wgs")
            || disk::has_ending(path, "json")
        {
            return source;
        }
        include::expand(&mut source);
        if source.dialect != Dialect::Wgsl && !is_c_like {
            source.append_supplied();
        }
        if let Some(names) = dialect::spelled_out_names(source.dialect, &source.root) {
            source.text.push_str("\n\n");
            source.append(names.place(0..names.text.len()));
        }
        source
    }

    fn append_supplied(&mut self) {
        let translation = dialect::translate(self.dialect, &self.root, &self.options);
        self.dependencies.extend(translation.dependencies);
        let Ok(file) = translation.wgsl else { return };
        let own = Tree::parse(&self.text);
        let own: HashSet<&str> = own.declarations.iter().map(|declaration| own.text_of(declaration.name)).collect();
        let supplied = declarations(&Tree::parse(&file.text)).into_iter().filter(|it| !own.contains(it.name));
        let linear = file.text.match_indices("//! @linear").map(|(at, line)| at..at + line.len());
        for range in linear.chain(supplied.map(|declaration| declaration.range)).collect::<Vec<_>>() {
            self.text.push_str("\n\n");
            self.append(file.place(range));
        }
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
