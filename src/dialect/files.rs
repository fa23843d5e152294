//! This module reads the other files that a translation needs, and records them and its warnings.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::media::{Media, MediaKind};
use super::options::Options;
use super::output::comment_text;
use crate::diagnostic::{Diagnostic, File, Place};
use crate::files::includes::{MAX_DEPTH, check_comments_end, first_found, target_of};
use crate::files::{access, disk};

/// This is less than an effect may have, since a translation takes a hundred times the memory of its text.
const MAX_BYTES: usize = 4 << 20;

pub struct SourceFiles<'a> {
    pub options: &'a Options,
    pub root: Arc<File>,
    pub dependencies: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
    /// This is set once the translation holds the picture's size.
    pub uses_size: bool,
    opened: HashMap<PathBuf, Arc<File>>,
    bytes: usize,
}

impl<'a> SourceFiles<'a> {
    pub fn new(root: &Arc<File>, options: &'a Options) -> Self {
        Self {
            options,
            root: root.clone(),
            dependencies: Vec::new(),
            warnings: Vec::new(),
            uses_size: false,
            opened: HashMap::new(),
            bytes: 0,
        }
    }

    pub fn start(&self) -> Place {
        self.root.place(0..0)
    }

    pub fn folder(&self) -> &Path {
        folder_of(&self.root)
    }

    /// Counts `file` against the limit.
    pub fn count_bytes(&mut self, file: &File, asker: &Place) -> Result<(), Diagnostic> {
        self.count(file.text.len(), asker)
    }

    /// Counts code against the limit, each time that it is read.
    pub fn count(&mut self, bytes: usize, asker: &Place) -> Result<(), Diagnostic> {
        self.bytes += bytes + 256;
        let message = || format!("another tool's shader may have {} MiB at most, with its includes", MAX_BYTES >> 20);
        if self.bytes > MAX_BYTES { Err(asker.clone().error(message())) } else { Ok(()) }
    }

    /// Returns how much has been counted so far.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Returns each file that has been read so far.
    pub fn opened(&self) -> Vec<Arc<File>> {
        self.opened.values().cloned().collect()
    }

    /// Reads a shader. Returns `None` if there is no such file, which is then waited for. A failure is reported at
    /// `asker`.
    pub fn open(&mut self, path: &Path, asker: &Place) -> Result<Option<Arc<File>>, Diagnostic> {
        self.read(path, asker, access::check_shader)
    }

    pub fn open_sidecar(&mut self, path: &Path) -> Result<Option<Arc<File>>, Diagnostic> {
        self.read(path, &self.start(), access::check_sidecar)
    }

    fn read(
        &mut self,
        path: &Path,
        asker: &Place,
        check: fn(&File) -> std::io::Result<()>,
    ) -> Result<Option<Arc<File>>, Diagnostic> {
        self.dependencies.push(path.to_owned());
        let Ok(real) = path.canonicalize() else { return Ok(None) };
        let file = match self.opened.get(&real) {
            Some(known) => known.clone(),
            None if self.root.path.canonicalize().is_ok_and(|root| root == real) => self.root.clone(),
            None => self.options.read(path, check).map_err(|error| {
                asker.clone().error(format!("cannot read `{}`: {}", path.display(), disk::reason(&error)))
            })?,
        };
        self.count_bytes(&file, asker)?;
        Ok(Some(self.opened.entry(real).or_insert(file).clone()))
    }

    /// Reads the first of `names` that is beside the asking file or in an `--include-dir`, or failing that, in one of
    /// the `nearby` folders of any folder above.
    pub fn find(
        &mut self,
        names: &[String],
        nearby: &[&str],
        asker: &Place,
        depth: usize,
    ) -> Result<Option<Arc<File>>, Diagnostic> {
        if depth >= MAX_DEPTH {
            return Err(asker.clone().error(format!("includes are nested more than {MAX_DEPTH} deep")));
        }
        let own = folder_of(&asker.file);
        let absolute = disk::in_real_folder(&asker.file.path);
        let above = absolute.ancestors().skip(1).flat_map(|folder| nearby.iter().map(|name| folder.join(name)));
        let above = above.filter(|folder| folder.is_dir());
        let folders = std::iter::once(own.to_owned()).chain(self.options.include_dirs.iter().cloned()).chain(above);
        let paths = folders.flat_map(|folder| names.iter().map(move |name| folder.join(name.replace('\\', "/"))));
        let path = first_found(paths, &mut self.dependencies).unwrap_or_else(|| own.join(&names[0]));
        let file = self.open(&path, asker)?;
        // GLSL is split into tokens file by file, so its comments cannot run on.
        if let Some(file) = &file
            && disk::has_ending(&path, "wgsl")
        {
            check_comments_end(file)?;
        }
        Ok(file)
    }

    /// Reads the file that an `#include` line names.
    pub fn include(&mut self, line: &Place, depth: usize) -> Result<Arc<File>, Diagnostic> {
        let (target, name) = included_name(line)?;
        self.find(std::slice::from_ref(&name), &[], &target, depth)?.ok_or_else(|| {
            target.error(format!("cannot find `{name}`")).note("name the folder that holds it with `--include-dir`")
        })
    }

    /// Describes the file at `path`, if it exists and an annotation can load it.
    pub fn media(&self, path: &Path) -> Option<Media> {
        let kind = MediaKind::of(path)?;
        let name = path.strip_prefix(self.folder()).unwrap_or(path).to_str()?.replace('\\', "/");
        let quote = ['"', '\''].into_iter().find(|quote| !name.contains(*quote))?;
        (path.is_file() && comment_text(&name) == name)
            .then(|| Media { kind, argument: format!("{quote}{name}{quote}") })
    }

    /// Describes the copy of a web site's file that lies beside the shader under its own name, if there is one.
    pub fn copy_of(&self, address: &str) -> Option<Media> {
        let path = self.folder().join(address.rsplit(['/', '\\']).next()?);
        self.media(&self.folder().join(address.trim_start_matches('/'))).or_else(|| self.media(&path))
    }
}

pub fn folder_of(file: &File) -> &Path {
    file.path.parent().unwrap_or(Path::new(""))
}

/// Returns where an `#include` line names its file, and that name.
pub fn included_name(line: &Place) -> Result<(Place, String), Diagnostic> {
    let target = target_of(line).ok_or_else(|| line.clone().error("`#include` needs a file name in quotes"))?;
    let name = target.text()[1..target.range.len() - 1].to_owned();
    Ok((target, name))
}

pub fn whole(file: &Arc<File>) -> Place {
    file.place(0..file.text.len())
}

/// Says why a slot has a generated picture or sound, in a warning that starts with the slot's name.
pub fn not_fetched(address: &str) -> String {
    format!("has a stand-in for `{address}`, which is not fetched")
}

/// Returns where `text` first stands in `file`, or else the file's start.
pub fn mention(file: &Arc<File>, text: &str) -> Place {
    file.place(file.text.find(text).map_or(0..0, |at| at..at + text.len()))
}
