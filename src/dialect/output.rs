//! This module collects the WGSL of a translation, with where each piece of it came from.

use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::{File, Origin, Place};

#[derive(Default)]
pub struct WgslOutput {
    pub text: String,
    origins: Vec<Origin>,
}

impl WgslOutput {
    pub fn copy(&mut self, place: Place) {
        self.origins.push(Origin { start: self.text.len(), place: place.clone(), is_copy: true });
        self.text.push_str(place.text());
    }

    /// Adds text that stands for what is at `place`.
    pub fn write(&mut self, text: &str, place: &Place) {
        self.origins.push(Origin { start: self.text.len(), place: place.clone(), is_copy: false });
        self.text.push_str(text);
    }

    pub fn end_line(&mut self, place: &Place) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.write("\n", place);
        }
    }

    /// Leaves one empty line.
    pub fn gap(&mut self, place: &Place) {
        self.end_line(place);
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.write("\n", place);
        }
    }

    /// Adds a line about the whole file. Nothing in `text` becomes an annotation.
    pub fn describe(&mut self, text: &str, place: &Place) {
        self.write(&format!("//! {}\n", prose(text)), place);
    }

    pub fn finish(self, path: &Path) -> Arc<File> {
        File::translated(path, self.text, self.origins)
    }
}

/// Returns `text` without anything that would end a line comment.
pub fn comment_text(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\t' || matches!(c, '\u{2028}' | '\u{2029}'), " ")
}

/// Returns `text` as part of a line comment in which nothing is an annotation.
pub fn prose(text: &str) -> String {
    comment_text(text).replace('@', "(at)").trim_end().to_owned()
}

/// Returns `text` as an argument of an annotation. Arguments have no escapes, so a double quote becomes a single one.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", comment_text(text).replace('"', "'"))
}
