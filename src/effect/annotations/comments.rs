//! Splits comments into `@annotations` and the tooltip around them.

use super::annotation::Annotation;
use super::argument::{self, Argument};
use super::known;
use super::widget::WIDGET_ANNOTATIONS;
use crate::diagnostic::{Diagnostic, Place};
use crate::syntax::token::leading_word;

/// A tooltip is cut at about this many bytes, since each value of an array has a copy of it.
const LONGEST_TOOLTIP: usize = 4000;
/// Like a widget's annotation, each of these keeps the host from filling a value by its name.
const TUNING_ANNOTATIONS: [&str; 6] = ["range", "step", "log", "default", "integrate", "midi"];

/// What the comments of one declaration, or of the file, say.
#[derive(Debug, Default)]
pub struct Comments {
    annotations: Vec<Annotation>,
    pub tooltip: String,
}

impl Comments {
    /// Adds one line of comment text.
    pub fn read(&mut self, line: &Place, problems: &mut Vec<Diagnostic>) {
        let text = &line.file.text;
        let end = line.range.end;
        let mut prose_start = line.range.start;
        let mut at = line.range.start;
        while let Some(start) = text[at..end].find('@').map(|found| at + found) {
            at = start + 1;
            // An `@` in an e-mail address or in `quotes` starts no annotation.
            if text[prose_start..start].ends_with(|c: char| c.is_ascii_alphanumeric() || "`._-".contains(c)) {
                continue;
            }
            let spelled = leading_word(&text[at..end]);
            at += spelled.len();
            let Some(usage) = known::all().find(|usage| usage.word == spelled) else {
                problems.extend(known::misspelling(line.file.place(start..at)));
                continue;
            };
            let mut arguments = Ok(Vec::new());
            // `@toggle (see below)` is prose, but `@range (0, 1)` is not.
            let needs_brackets = usage.example.split(" or ").all(|form| form.contains('('));
            let rest = if needs_brackets { text[at..end].trim_start() } else { &text[at..end] };
            if rest.starts_with('(') {
                let parsed = argument::parse_bracketed(&line.file.place(end - rest.len()..end));
                at = parsed.as_ref().map_or(end, |&(_, after)| after);
                arguments = parsed.map(|(arguments, _)| arguments);
            }
            self.add_prose(&text[prose_start..start]);
            prose_start = at;
            let place = line.file.place(start..at);
            self.annotations.push(Annotation::new(usage, place, arguments));
        }
        self.add_prose(&text[prose_start..end]);
    }

    fn add_prose(&mut self, prose: &str) {
        // Rules such as `-----` and the commas between annotations say nothing.
        if prose.contains(char::is_alphanumeric) && self.tooltip.len() < LONGEST_TOOLTIP {
            if !self.tooltip.is_empty() {
                self.tooltip.push(' ');
            }
            let prose = prose.trim();
            self.tooltip.push_str(&prose[..prose.floor_char_boundary(LONGEST_TOOLTIP)]);
        }
    }

    /// Returns every annotation called `word`, each of which then counts as used.
    pub fn all(&self, word: &'static str) -> impl Iterator<Item = &Annotation> {
        self.annotations.iter().filter(move |found| found.word == word).inspect(|found| found.mark_used())
    }

    /// Returns an annotation that may stand only once.
    pub fn get(&self, word: &'static str) -> Result<Option<&Annotation>, Diagnostic> {
        let mut all = self.all(word);
        match (all.next(), all.next()) {
            (Some(first), Some(second)) => {
                let problem = second.place.clone().error(format!("`@{word}` is given twice"));
                Err(problem.see(first.place.clone(), "first given here"))
            }
            (first, _) => Ok(first),
        }
    }

    /// Returns the argument of an annotation that may stand once and takes exactly one.
    pub fn argument_of(&self, word: &'static str) -> Result<Option<&Argument>, Diagnostic> {
        self.get(word)?.map(Annotation::only_argument).transpose()
    }

    /// Returns the annotation that is one of `words`, and fails if there are two.
    pub fn one_of(&self, words: &[&'static str]) -> Result<Option<&Annotation>, Diagnostic> {
        let found = words.iter().map(|word| self.get(word)).collect::<Result<Vec<_>, _>>()?;
        match found.into_iter().flatten().collect::<Vec<_>>()[..] {
            [first, second, ..] => {
                let problem =
                    second.place.clone().error(format!("`@{}` and `@{}` cannot go together", first.word, second.word));
                Err(problem.see(first.place.clone(), ""))
            }
            ref one => Ok(one.first().copied()),
        }
    }

    /// Tells whether an annotation that takes no arguments is there.
    pub fn flag(&self, word: &'static str) -> Result<bool, Diagnostic> {
        Ok(self.get(word)?.map(Annotation::no_arguments).transpose()?.is_some())
    }

    /// Returns the first annotation called `word`, which does not count as a use of it.
    pub fn peek(&self, word: &str) -> Option<&Annotation> {
        self.annotations.iter().find(|found| found.word == word)
    }

    pub fn asks_for_widget(&self) -> bool {
        let mut words = WIDGET_ANNOTATIONS.iter().map(|widget| widget.usage.word).chain(TUNING_ANNOTATIONS);
        words.any(|word| self.peek(word).is_some())
    }

    pub fn unused(&self) -> impl Iterator<Item = &Annotation> {
        self.annotations.iter().filter(|found| !found.is_used())
    }

    pub fn annotations(&self) -> &[Annotation] {
        &self.annotations
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::File;

    fn read(line: &str) -> (Comments, Vec<Diagnostic>) {
        let mut comments = Comments::default();
        let mut problems = Vec::new();
        comments.read(&File::new("a.wgsl", line).place(0..line.len()), &mut problems);
        (comments, problems)
    }

    fn texts(comments: &Comments) -> Vec<&str> {
        comments.annotations().iter().map(|annotation| annotation.place.text()).collect()
    }

    #[test]
    fn the_prose_around_annotations_is_the_tooltip() {
        let (comments, problems) = read("How fast @range (0, 1), @toggle (see below) ask me@step.org about `@log`");
        assert_eq!(texts(&comments), ["@range (0, 1)", "@toggle"]);
        assert_eq!(comments.tooltip, "How fast (see below) ask me@step.org about `@log`");
        assert_eq!(problems, []);
    }

    #[test]
    fn only_a_likely_misspelling_is_warned_of() {
        let (_, problems) = read("@rnage(0, 1) by @lou, with @size(16) and @lgo()");
        let words: Vec<&str> = problems.iter().map(|problem| problem.place().text()).collect();
        assert_eq!(words, ["@rnage", "@lgo"]);
    }

    #[test]
    fn an_annotation_is_unused_until_it_is_taken() {
        let (comments, _) = read("@log @hidden");
        assert!(comments.peek("log").is_some());
        assert_eq!(comments.flag("hidden"), Ok(true));
        assert_eq!(comments.unused().map(|annotation| annotation.word).collect::<Vec<_>>(), ["log"]);
    }

    #[test]
    fn repeated_and_clashing_annotations_are_errors() {
        let (comments, _) = read("@step(1) @step(2) @image(a) @video(b)");
        assert_eq!(comments.get("step").unwrap_err().message, "`@step` is given twice");
        assert_eq!(
            comments.one_of(&["image", "video"]).unwrap_err().message,
            "`@image` and `@video` cannot go together"
        );
    }

    #[test]
    fn arguments_are_taken_by_key() {
        let (comments, _) = read("@buffer(first, mips, crop = false, size = 4)");
        let annotation = comments.peek("buffer").unwrap();
        let arguments = annotation.keyed(&["mips", "crop", "size", "data"]).unwrap();
        assert_eq!(["mips", "crop", "data"].map(|flag| arguments.has(flag)), [true, false, false]);
        assert_eq!(arguments.get("size").unwrap().spelling(), "4");
        assert_eq!(arguments.positional[0].spelling(), "first");
        assert!(arguments.without_positional().is_err());
        assert_eq!(annotation.keyed(&["crop"]).err().unwrap().message, "`@buffer` has no `size` here");
        assert_eq!(annotation.only_argument().unwrap_err().message, "`@buffer` takes one argument, but has 4");
    }
}
