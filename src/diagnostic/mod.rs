//! Holds problems as values. The terminal, JSON and the overlay are all views of a [`Diagnostic`].

mod lines;
mod print;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use lines::{line_ending, line_from, line_ranges};
pub use print::{Format, print, printable, printable_json, say, say_all};

/// This many bytes are kept at each end of a long message.
const MESSAGE_END: usize = 600;
/// Nobody types a longer name, and comparing two takes the square of their length.
const LONGEST_MISSPELLING: usize = 100;

/// A file as the user wrote it, decoded.
#[derive(Debug)]
pub struct File {
    /// The path is as the user would type it. A file of the embedded library is called `<name>`.
    pub path: PathBuf,
    pub text: String,
    /// In a translation from another dialect, these say in order where its pieces came from.
    pub origins: Vec<Origin>,
    line_starts: OnceLock<Vec<usize>>,
}

/// A piece of a translation, which lasts until the next one starts.
#[derive(Debug, PartialEq)]
pub struct Origin {
    pub start: usize,
    pub place: Place,
    /// This is true if the piece is a copy of the text at `place`, and false if it only stands for that.
    pub is_copy: bool,
}

impl File {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Self::translated(path, text.into(), Vec::new())
    }

    pub fn translated(path: impl Into<PathBuf>, text: String, origins: Vec<Origin>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text, origins, line_starts: OnceLock::new() })
    }

    pub fn place(self: &Arc<Self>, range: Range<usize>) -> Place {
        let start = self.text.floor_char_boundary(range.start);
        let end = self.text.ceil_char_boundary(range.end.max(start));
        Place { file: self.clone(), range: start..end }
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| line_ranges(&self.text).map(|line| line.start).collect())
    }

    /// Returns the number, from 1, of the line that holds the byte at `offset`.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// Returns the bytes of a line, without its line end. Lines count from 1.
    pub fn line_range(&self, line: usize) -> Option<Range<usize>> {
        let start = *self.line_starts().get(line.checked_sub(1)?)?;
        Some(line_from(&self.text, start))
    }
}

/// A range of bytes in a user's file.
#[derive(Clone, Debug)]
pub struct Place {
    pub file: Arc<File>,
    pub range: Range<usize>,
}

impl Place {
    /// Stands for a file as a whole, in problems that have no text to show.
    pub fn whole(path: &Path) -> Self {
        File::new(path, "").place(0..0)
    }

    /// Tells whether it is in a translation, rather than in a file of the user's.
    pub fn is_translated(&self) -> bool {
        !self.file.origins.is_empty()
    }

    /// Returns what the user wrote that led to this place. Problems are always reported there.
    pub fn written(self) -> Self {
        let origins = &self.file.origins;
        let Range { start, end } = self.range;
        let piece = |offset: usize| origins[..origins.partition_point(|origin| origin.start <= offset)].last();
        let Some(first) = piece(start) else { return self };
        let last = piece(end.saturating_sub(1).max(start)).unwrap_or(first);
        let within = |origin: &Origin, offset: usize| {
            (origin.place.range.start + offset - origin.start).min(origin.place.range.end)
        };
        let last = if Arc::ptr_eq(&first.place.file, &last.place.file) && last.is_copy { last } else { first };
        let from = if first.is_copy { within(first, start) } else { first.place.range.start };
        let to = if last.is_copy { within(last, end) } else { last.place.range.end };
        first.place.file.place(from..to).written()
    }

    pub fn line(&self) -> usize {
        self.file.line_at(self.range.start)
    }

    /// Columns count characters, from 1.
    pub fn column(&self) -> usize {
        let line_start = self.file.line_starts()[self.line() - 1];
        self.file.text[line_start..self.range.start].chars().count() + 1
    }

    pub fn text(&self) -> &str {
        &self.file.text[self.range.clone()]
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        self.report(Severity::Error, message.into())
    }

    pub fn warning(self, message: impl Into<String>) -> Diagnostic {
        self.report(Severity::Warning, message.into())
    }

    fn report(self, severity: Severity, message: String) -> Diagnostic {
        let labels = vec![Label { place: self.written(), message: String::new() }];
        let message = shortened(message);
        Diagnostic { severity, message, labels, notes: Vec::new(), fixes: Vec::new(), stand_in_slot: None }
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.file.path == other.file.path && self.range == other.range && self.text() == other.text()
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let path = self.file.path.to_string_lossy();
        write!(f, "{}:{}:{}", printable(&path), self.line(), self.column())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub place: Place,
    pub message: String,
}

/// A change that an editor can make to mend a problem.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    /// Each place is in a file of the user's, and is replaced by its text. They do not overlap.
    pub edits: Vec<(Place, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// There is always a first label, which is where the problem is. The others explain it.
    labels: Vec<Label>,
    pub notes: Vec<String>,
    pub fixes: Vec<Fix>,
    /// A warning that a slot has a stand-in holds only until the user gives that slot a file.
    stand_in_slot: Option<Box<str>>,
}

impl Diagnostic {
    pub fn place(&self) -> &Place {
        &self.labels[0].place
    }

    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Returns the message, with its place if it has one worth naming, and its notes.
    pub fn summary(&self) -> String {
        let mut lines = vec![self.message.clone()];
        if !self.place().file.text.is_empty() {
            lines.push(format!("at {}", self.place()));
        }
        lines.extend_from_slice(&self.notes);
        lines.join("\n")
    }

    pub fn into_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    /// Sets the words beside the carets.
    pub fn labelled(mut self, message: impl Into<String>) -> Self {
        self.labels[0].message = shortened(message.into());
        self
    }

    pub fn see(mut self, place: Place, message: impl Into<String>) -> Self {
        self.labels.push(Label { place: place.written(), message: shortened(message.into()) });
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(shortened(note.into()));
        self
    }

    /// Marks this as the warning that `slot` has a stand-in, and says how to replace that.
    pub fn about_stand_in(self, slot: &str) -> Self {
        let notes = vec![format!("drop a file on its slot, or pass `--set {slot}=FILE`")];
        Self { notes, stand_in_slot: Some(slot.into()), ..self }
    }

    pub fn stand_in_slot(&self) -> Option<&str> {
        self.stand_in_slot.as_deref()
    }

    /// Adds "did you mean" when one of `known` is close to `word`.
    pub fn suggest<'a>(self, word: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(word, known) {
            Some(near) => self.note(format!("did you mean `{near}`?")).replacing(word, near),
            None => self,
        }
    }

    /// Offers a fix, unless the user's file does not have the text of one of its places, as when a macro gave that.
    pub fn fix(mut self, title: impl Into<String>, edits: impl IntoIterator<Item = (Place, String)>) -> Self {
        let as_written = |(place, text): (Place, String)| {
            let written = place.clone().written();
            (written.text() == place.text()).then_some((written, text))
        };
        if let Some(edits) = edits.into_iter().map(as_written).collect() {
            self.fixes.push(Fix { title: shortened(title.into()), edits });
        }
        self
    }

    /// Offers to write `new` for `word`, if that stands exactly once in the problem's place.
    pub fn replacing(self, word: &str, new: &str) -> Self {
        let place = self.place().clone();
        let text = place.text();
        let is_in_word = |c: char| c == '_' || c.is_alphanumeric();
        let is_whole =
            |&at: &usize| !text[..at].ends_with(is_in_word) && !text[at + word.len()..].starts_with(is_in_word);
        let found: Vec<usize> = text.match_indices(word).map(|(at, _)| at).filter(is_whole).take(2).collect();
        let [at] = found[..] else { return self };
        let start = place.range.start + at;
        self.fix(format!("Write `{new}`"), [(place.file.place(start..start + word.len()), new.to_owned())])
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}: {}", self.place(), self.severity.word(), printable(&self.message))
    }
}

impl std::error::Error for Diagnostic {}

/// Cuts the middle out of a long message, since one may quote a name of any length.
fn shortened(mut message: String) -> String {
    if message.len() > 2 * MESSAGE_END {
        let middle = message.floor_char_boundary(MESSAGE_END)..message.ceil_char_boundary(message.len() - MESSAGE_END);
        message.replace_range(middle, "…");
        message.shrink_to_fit();
    }
    message
}

/// Returns the one of `known` that `word` is most likely a misspelling of. Letter case only breaks a tie.
pub fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lower = (word.len() <= LONGEST_MISSPELLING).then(|| word.to_lowercase())?;
    let allowed = if lower.len() < 7 { 1 } else { 2 };
    known
        .into_iter()
        .filter(|name| name.len().abs_diff(lower.len()) <= allowed)
        .map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, name)| (distance, strsim::osa_distance(word, name)))
        .map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_counts_characters() {
        let place = File::new("a.wgsl", "x\r\n夜 = y").place(9..10);
        assert_eq!(place.text(), "y");
        assert_eq!(place.to_string(), "a.wgsl:2:5");
    }

    #[test]
    fn a_problem_in_a_translation_is_reported_in_the_original() {
        let original = File::new("a.glsl", "float speed;");
        let origins = vec![
            Origin { start: 0, place: original.place(0..5), is_copy: false },
            Origin { start: 4, place: original.place(6..12), is_copy: true },
        ];
        let translation = File::translated("a.wgsl", "var speed;".into(), origins);
        assert_eq!(translation.place(1..2).error("").place().text(), "float");
        assert_eq!(translation.place(5..8).error("").place().text(), "pee");
    }

    #[test]
    fn a_fix_changes_only_what_the_user_wrote() {
        let original = File::new("a.glsl", "sped N");
        let origins = vec![
            Origin { start: 0, place: original.place(0..5), is_copy: true },
            Origin { start: 5, place: original.place(5..6), is_copy: false },
        ];
        let translation = File::translated("a.wgsl", "sped sped".into(), origins);
        let fixes = |range| translation.place(range).error("").suggest("sped", ["speed"]).fixes;
        assert_eq!(fixes(0..4)[0].edits, [(original.place(0..4), "speed".to_owned())]);
        assert_eq!(fixes(5..9), []);
    }

    #[test]
    fn a_longer_word_may_have_more_mistakes() {
        let known = ["speed", "brightness"];
        assert_eq!(closest("Sepde", known), None);
        assert_eq!(closest("Seped", known), Some("speed"));
        assert_eq!(closest("brihgtnes", known), Some("brightness"));
        assert_eq!(closest("parms", ["Params", "params"]), Some("params"));
    }

    #[test]
    fn a_long_message_keeps_both_ends() {
        let message = shortened(format!("first {} last", "é".repeat(10_000)));
        assert!(message.len() < 3 * MESSAGE_END && message.starts_with("first") && message.ends_with("last"));
    }

    #[test]
    fn printable_text_keeps_its_offsets() {
        let text = "a\x1b[2J\u{9b}\u{202e}\r\nb";
        assert_eq!(printable(text), "a?[2J¿\u{fffd}  b");
        assert_eq!(printable(text).len(), text.len());
    }
}
