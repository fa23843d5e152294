//! This module holds what every dialect's includes have in common: how a line names a file, and where that is looked
//! for.

use std::path::PathBuf;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, File, Place};
use crate::syntax::token::{Kind, Tokens};

pub const MAX_DEPTH: usize = 64;

/// Returns the first of `candidates` that is a file. It and those before it become `dependencies`, since one that
/// appears later would take its place.
pub fn first_found(candidates: impl Iterator<Item = PathBuf>, dependencies: &mut Vec<PathBuf>) -> Option<PathBuf> {
    candidates.inspect(|path| dependencies.push(path.clone())).find(|path| path.is_file())
}

/// Fails for WGSL that ends inside a block comment, which would swallow whatever is joined to it.
pub fn check_comments_end(file: &Arc<File>) -> Result<(), Diagnostic> {
    if !file.text.contains("/*") {
        return Ok(());
    }
    let followed = format!("{}\n;", file.text);
    match Tokens::new(&followed).last() {
        Some(last) if last.kind == Kind::Comment => {
            let problem = file.place(last.range.start..last.range.start + 2).error("this comment is not closed");
            Err(problem.note("a comment ends with its file: add `*/`"))
        }
        _ => Ok(()),
    }
}

/// Returns the `"name"` or `<name>` of an include line, with its quotes.
pub fn target_of(line: &Place) -> Option<Place> {
    let quoted = line.text().split_once("include")?.1.trim_start();
    let close = match quoted.chars().next()? {
        '"' => '"',
        '<' => '>',
        _ => return None,
    };
    let length = quoted[1..].find(close).filter(|&length| length > 0)?;
    let start = line.range.end - quoted.len();
    Some(line.file.place(start..start + length + 2))
}
