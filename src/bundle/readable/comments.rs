//! This module carries the author's comments and empty lines over.

use super::writer::Writer;
use crate::diagnostic::printable;
use crate::syntax::token::{Kind, Tokens};

/// Returns any comment of WGSL as line comments, without the lines that say nothing.
pub fn line_comments(comment: &str) -> Vec<String> {
    let inner = comment.strip_prefix("/*").map_or(comment, |rest| rest.strip_suffix("*/").unwrap_or(rest));
    // In these languages a backslash would carry the comment into the next line, and a lone carriage return would end it.
    let lines = inner.split(['\n', '\r']).map(|line| {
        printable(line).trim_start_matches(['/', '!', '*', ' ', '\t']).trim_end_matches(['\\', ' ', '\t']).to_owned()
    });
    lines.filter(|line| !line.is_empty()).map(|line| format!("// {line}")).collect()
}

/// Returns the comments that open the source, which hold its credit.
pub fn opening_comments(text: &str) -> String {
    let comments = Tokens::new(text).take_while(|token| token.kind == Kind::Comment);
    comments.flat_map(|token| line_comments(&text[token.range])).map(|line| line + "\n").collect()
}

/// Tells whether comments may be somebody's credit, which outlasts the code below it.
pub fn is_credit(comments: &str) -> bool {
    let comments = comments.to_lowercase();
    let names_somebody = |rest: &str| !["a ", "an ", "the ", "its "].iter().any(|word| rest.starts_with(word));
    ["licen", "copyright", "(c)", "©"].iter().any(|word| comments.contains(word))
        || comments.split(" by ").skip(1).any(names_somebody)
}

impl Writer<'_> {
    /// Counts the line breaks between the token at `offset` and the one before it.
    pub(super) fn breaks_before(&self, offset: usize) -> usize {
        let before = &self.tree.text[..offset];
        let gap = &before[before.trim_end().len()..];
        gap.matches('\n').count().max(gap.matches('\r').count())
    }

    /// Writes the comments that start before `offset`.
    pub(super) fn comments_before(&mut self, offset: usize) {
        let first = self.comments.partition_point(|comment| comment.start < self.draft.cursor);
        let end = self.comments.partition_point(|comment| comment.start < offset);
        for index in first..end {
            let comment = self.comments[index].clone();
            self.keep_empty_line(comment.start);
            let mut is_beside = self.breaks_before(comment.start) == 0;
            for line in line_comments(&self.tree.text[comment]) {
                if std::mem::take(&mut is_beside) && self.draft.piece.code.pop().is_some() {
                    self.draft.piece.code += &format!(" {line}\n");
                } else {
                    self.line(&line);
                }
            }
        }
        self.draft.cursor = offset;
    }

    /// Writes the comments that end a block, whose `}` is just before `end`.
    pub(super) fn closing_comments(&mut self, end: usize) {
        self.draft.depth += 1;
        self.comments_before(end);
        self.draft.depth -= 1;
        if self.draft.piece.code.ends_with("\n\n") {
            self.draft.piece.code.pop();
        }
    }

    /// Writes what stands above the code at `offset`.
    pub(super) fn begin_at(&mut self, offset: usize) {
        self.comments_before(offset);
        self.keep_empty_line(offset);
    }

    fn keep_empty_line(&mut self, offset: usize) {
        let code = &self.draft.piece.code;
        if self.breaks_before(offset) > 1 && !code.is_empty() && !code.ends_with("\n\n") && !code.ends_with("{\n") {
            self.draft.piece.code.push('\n');
        }
    }

    /// Returns the offset after the comments that follow `end` on its line.
    pub(super) fn end_of_line(&self, mut end: usize) -> usize {
        let later = &self.comments[self.comments.partition_point(|comment| comment.start < end)..];
        for comment in later {
            if !self.tree.text[end..comment.start].bytes().all(|byte| matches!(byte, b' ' | b'\t')) {
                break;
            }
            end = comment.end;
        }
        end
    }

    /// Returns where the comments above the declaration at `offset` start. Those that open the file are not its own.
    pub(super) fn start_of_comments(&self, offset: usize) -> usize {
        let previous = offset.checked_sub(1).and_then(|before| self.tree.declaration_from(before));
        previous.map_or(offset, |previous| self.end_of_line(previous.span.end()))
    }

    /// Returns the credits that stand above declarations which nothing has needed.
    pub fn stray_credits(&self) -> String {
        let unused = self.tree.declarations.iter().filter(|it| !self.is_written(self.tree.text_of(it.name)));
        let above = unused.map(|it| &self.tree.text[self.start_of_comments(it.span.start())..it.span.start()]);
        above.filter(|comments| is_credit(comments)).map(opening_comments).collect()
    }
}
