//! Writes diagnostics for a terminal or for another program.

use std::io::{self, IsTerminal, Write};
use std::ops::Range;

use codespan_reporting::term::termcolor::{ColorChoice, StandardStream, WriteColor};
use codespan_reporting::{diagnostic as codespan, files, term};
use serde_json::json;

use super::{Diagnostic, File, Label, Severity};

/// A longer line is minified or generated; quoting it would flood the terminal.
const LONGEST_QUOTED_LINE: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// It quotes source lines, with carets under the problem.
    Human,
    /// Each problem takes one line, `file:line:column: error: message`.
    Short,
    /// The problems form one JSON array.
    Json,
}

/// Returns `text` with nothing left that a terminal would obey. Byte offsets stay valid.
pub fn printable(text: &str) -> String {
    text.chars().map(harmless).collect()
}

fn harmless(c: char) -> char {
    match c {
        '\t' => c,
        '\r' | '\n' => ' ',
        '\0'..='\x1f' | '\x7f' => '?',
        '\u{80}'..='\u{9f}' => '¿',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ => c,
    }
}

/// Returns `value` as indented JSON, with an escape for each character that a terminal would obey.
pub fn printable_json(value: &serde_json::Value) -> String {
    let mut text = String::new();
    for c in format!("{value:#}").chars() {
        // The JSON has escaped those below a space already, and the others can only be in its strings.
        if c > ' ' && harmless(c) != c {
            text += &format!("\\u{:04x}", u32::from(c));
        } else {
            text.push(c);
        }
    }
    text
}

/// Tells the user something on standard error.
pub fn say(message: impl std::fmt::Display) {
    // A closed terminal must not end a running window.
    let _ = writeln!(io::stderr(), "{}", printable(&message.to_string()));
}

/// Shows `problems` on standard error.
pub fn say_all(problems: &[Diagnostic]) {
    let colors = if io::stderr().is_terminal() { ColorChoice::Auto } else { ColorChoice::Never };
    let _ = print(&mut StandardStream::stderr(colors).lock(), problems, Format::Human);
}

pub fn print(out: &mut impl WriteColor, problems: &[Diagnostic], format: Format) -> io::Result<()> {
    match format {
        Format::Human => {
            let mut quoted = QuotedFiles::default();
            problems.iter().try_for_each(|problem| write_with_source(out, problem, &mut quoted))
        }
        Format::Short => problems.iter().try_for_each(|problem| writeln!(out, "{problem}")),
        Format::Json => writeln!(out, "{}", printable_json(&problems.iter().map(to_json).collect())),
    }
}

fn to_json(problem: &Diagnostic) -> serde_json::Value {
    let label = |Label { place, message }: &Label| {
        let end = place.file.place(place.range.end..place.range.end);
        json!({
            "file": place.file.path.to_string_lossy(),
            "line": place.line(),
            "column": place.column(),
            "end_line": end.line(),
            "end_column": end.column(),
            "message": message,
        })
    };
    let mut value = label(&problem.labels[0]);
    value["message"] = json!(problem.message);
    value["severity"] = json!(problem.severity.word());
    value["labels"] = problem.labels.iter().map(label).collect();
    value["notes"] = json!(problem.notes);
    value
}

fn write_with_source<'a>(
    out: &mut impl WriteColor,
    problem: &'a Diagnostic,
    quoted: &mut QuotedFiles<'a>,
) -> io::Result<()> {
    let mut shown = match problem.severity {
        Severity::Error => codespan::Diagnostic::error(),
        Severity::Warning => codespan::Diagnostic::warning(),
    };
    shown.message = printable(&problem.message);
    for (index, Label { place, message }) in problem.labels.iter().enumerate() {
        let line = place.file.line_range(place.line()).unwrap_or_default();
        if place.file.text.is_empty() {
            let path = printable(&place.file.path.to_string_lossy());
            if !shown.message.contains(&format!("`{path}`")) {
                shown.notes.push(format!("in {path}"));
            }
        } else if line.len() > LONGEST_QUOTED_LINE {
            shown.notes.push(format!("at {place} {}", printable(message)));
        } else {
            let style = if index == 0 { codespan::LabelStyle::Primary } else { codespan::LabelStyle::Secondary };
            let range = place.range.start..place.range.end.min(line.end).max(place.range.start);
            shown
                .labels
                .push(codespan::Label::new(style, quoted.id(&place.file), range).with_message(printable(message)));
        }
    }
    shown.notes.extend(problem.notes.iter().map(|note| printable(note)));
    term::emit_to_write_style(out, &term::Config::default(), &*quoted, &shown).map_err(|error| match error {
        files::Error::Io(error) => error,
        other => io::Error::other(other),
    })
}

/// The files that have been quoted, each with its printable text.
#[derive(Default)]
struct QuotedFiles<'a>(Vec<(&'a File, String)>);

impl<'a> QuotedFiles<'a> {
    fn id(&mut self, file: &'a File) -> usize {
        let is_same = |known: &File| known.path == file.path && (std::ptr::eq(known, file) || known.text == file.text);
        if let Some(id) = self.0.iter().rposition(|(known, _)| is_same(known)) {
            return id;
        }
        // The last byte of each line end becomes LF, so that offsets stay valid.
        let starts = file.line_starts();
        let ends = starts[1..].iter().map(|next| next - 1).chain([file.text.len()]);
        let lines = starts.iter().zip(ends).map(|(&start, end)| printable(&file.text[start..end]) + "\n");
        self.0.push((file, lines.collect()));
        self.0.len() - 1
    }
}

impl<'a> files::Files<'a> for QuotedFiles<'_> {
    type FileId = usize;
    type Name = String;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<String, files::Error> {
        Ok(printable(&self.0[id].0.path.to_string_lossy()))
    }

    fn source(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(&self.0[id].1)
    }

    fn line_index(&'a self, id: usize, offset: usize) -> Result<usize, files::Error> {
        Ok(self.0[id].0.line_at(offset) - 1)
    }

    fn line_range(&'a self, id: usize, index: usize) -> Result<Range<usize>, files::Error> {
        let file = self.0[id].0;
        let start_of = |index| file.line_starts().get(index).copied().unwrap_or(file.text.len());
        Ok(start_of(index)..start_of(index + 1))
    }
}
