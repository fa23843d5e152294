//! This module follows `#include "file"` and `#include <library>`. Each file is inserted once.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, File, Place};
use crate::files::includes::{MAX_DEPTH, check_comments_end, first_found, target_of};
use crate::files::{access, disk};
use crate::source::{Include, Source, embedded};
use crate::syntax::token::{Kind, Tokens, line_length};

const MAX_INCLUDES: usize = 10_000;
/// Each missing file is watched for, so their number is limited.
const MAX_FAILURES: usize = 50;
/// No system has a longer path.
const LONGEST_LINE: usize = 4096;

pub(super) fn expand(source: &mut Source) {
    let root = source.root.clone();
    let seen = HashSet::from([disk::identity(&root.path)]);
    Expansion { source, seen, bytes: root.text.len(), includes: 0, failures: 0 }.insert(&root, 0);
}

struct Expansion<'a> {
    source: &'a mut Source,
    seen: HashSet<PathBuf>,
    bytes: usize,
    includes: usize,
    failures: usize,
}

impl Expansion<'_> {
    fn insert(&mut self, file: &Arc<File>, depth: usize) {
        self.source.problems.extend(disk::undecoded(file));
        let mut tokens = Tokens::new(&file.text);
        let mut copied = 0;
        // Nothing after the last `include` needs to be split into tokens.
        let last = file.text.rfind("include");
        while let Some(token) = tokens.next().filter(|token| Some(token.range.start) < last && !self.is_full()) {
            let rest = &file.text[token.range.start..];
            if token.kind != Kind::Symbol('#') || !rest[1..].trim_start_matches([' ', '\t']).starts_with("include") {
                continue;
            }
            self.source.append(file.place(copied..token.range.start));
            let length = line_length(&rest[..rest.floor_char_boundary(LONGEST_LINE)]);
            let line = file.place(token.range.start..token.range.start + length);
            let Some(target) = target_of(&line) else {
                let problem = line.clone().error("`#include` needs a file name");
                self.source.problems.push(problem.note("write `#include \"file.wgsl\"` or `#include <noise>`"));
                self.failures += 1;
                copied = line.range.end;
                tokens.at = copied;
                continue;
            };
            copied = target.range.end + usize::from(file.text[target.range.end..].starts_with(';'));
            tokens.at = copied;
            match self.open(target, depth) {
                Ok(Some(included)) => {
                    self.insert(&included, depth + 1);
                    // The blank line ends a comment on the file's last line, and keeps the includer's comments off its
                    // declarations.
                    self.source.text.push_str("\n\n");
                }
                Ok(None) => {}
                Err(problem) => {
                    self.source.problems.push(problem);
                    self.failures += 1;
                }
            }
        }
        self.source.append(file.place(copied..file.text.len()));
    }

    fn is_full(&self) -> bool {
        self.bytes > disk::MAX_BYTES || self.includes > MAX_INCLUDES || self.failures >= MAX_FAILURES
    }

    /// Returns the file that `target` names, unless it has been inserted already.
    fn open(&mut self, target: Place, depth: usize) -> Result<Option<Arc<File>>, Diagnostic> {
        self.includes += 1;
        if self.includes > MAX_INCLUDES {
            return Err(target.error(format!("more than the limit of {MAX_INCLUDES} `#include` lines")));
        }
        let spelled = target.text();
        let name = &spelled[1..spelled.len() - 1];
        let file = if spelled.starts_with('<') {
            let Some(file) = embedded::library_file(name) else {
                let known = embedded::library_names().join(", ");
                let message = format!("the library has no `{name}`");
                return Err(target.error(message).note(format!("it holds: {known}")));
            };
            self.source.includes.push(Include { target: target.clone(), path: file.path.clone() });
            if !self.seen.insert(file.path.clone()) {
                return Ok(None);
            }
            file
        } else {
            let folder = target.file.path.parent().unwrap_or(Path::new(""));
            let folders = std::iter::once(folder).chain(self.source.options.include_dirs.iter().map(PathBuf::as_path));
            let candidates = folders.map(|folder| folder.join(name.replace('\\', "/")));
            let found = first_found(candidates, &mut self.source.dependencies);
            let path = found.unwrap_or_else(|| folder.join(name.replace('\\', "/")));
            self.source.includes.push(Include { target: target.clone(), path: path.clone() });
            if !self.seen.insert(disk::identity(&path)) {
                return Ok(None);
            }
            self.source.options.read(&path, access::check_shader).map_err(|error| {
                target.clone().error(format!("cannot include `{}`: {}", path.display(), disk::reason(&error)))
            })?
        };
        self.bytes += file.text.len();
        if depth >= MAX_DEPTH {
            return Err(target.error(format!("includes are nested more than {MAX_DEPTH} deep")));
        }
        if self.bytes > disk::MAX_BYTES {
            return Err(target.error("the effect and its includes are larger than the limit of 16 MiB"));
        }
        check_comments_end(&file)?;
        Ok(Some(file))
    }
}
