//! This module offers what can be typed at a cursor, in code, in annotations and in `#include` lines.
//!
//! A letter is put at the cursor before the text is parsed, so that the tree has a name there whatever has been typed.

mod annotations;
mod code;
mod files;
mod library;
mod ranking;

use std::path::Path;

use super::answers::Completions;
use super::index::Index;
use super::mentions::word_at;
use super::{cursor, project};
use crate::diagnostic::File;
use crate::source::Options;
use ranking::Offers;

const PLACEHOLDER: &str = "x";

pub fn complete(path: &Path, root: &Path, options: &Options, offset: usize) -> Result<Completions, String> {
    let file = project::read(path, options)?;
    let offset = file.text.floor_char_boundary(offset);
    let typed_at = file.place(offset..offset);
    let word = word_at(&typed_at);
    let mut offers = Offers::new(&typed_at, word.range.clone());
    if cursor::line_before(&typed_at).trim_start().starts_with('#') {
        files::offer_in_directive(&typed_at, options, &mut offers);
        return Ok(offers.finish());
    }
    let (before, after) = file.text.split_at(offset);
    let filled = File::new(&file.path, [before, PLACEHOLDER, after].concat());
    let (source, filled) = project::join(filled, root, options);
    let cursor = filled.place(offset..offset);
    Index::with(&source, |index| {
        let mut offers = offers;
        match cursor::comment_line(index, &cursor) {
            Some(line) => annotations::offer(index, &line, &cursor, &mut offers),
            None => code::offer(index, &word_at(&cursor), &mut offers),
        }
        offers.finish()
    })
}
