//! Adds a statement to the text wherever naga would leave no trace of one: a `let` is only a name to it, and a
//! `var`'s first value may move to the top of its function.

use std::ops::Range;

use super::sites::Role;
use crate::source::token::{Kind, Tokens};

pub struct Mark {
    /// In the marked text.
    pub range: Range<usize>,
    /// In the original text: the name, or the keyword of a loop.
    pub subject: Range<usize>,
    pub role: Role,
    /// The bytes that it and the marks before it add.
    added: usize,
}

#[derive(Default)]
pub struct Marks {
    pub text: String,
    list: Vec<Mark>,
    /// In the original text: from each loop's keyword to its brace.
    headers: Vec<Range<usize>>,
}

impl Marks {
    /// `is_value` tells, by function and name, what can be copied into a variable: no pointer or texture can.
    pub fn add_to(text: &str, is_value: impl Fn(&str, &str) -> bool) -> Self {
        let tokens: Vec<_> = Tokens::new(text).filter(|token| token.kind != Kind::Comment).collect();
        let word = |index: usize| tokens.get(index).map_or("", |token| &text[token.range.clone()]);
        let (mut marks, mut copied) = (Self::default(), 0);
        let (mut function, mut depth, mut header) = ("", 0_usize, None);
        // What is to be marked at the end of the statement, or after the next brace.
        let mut waiting: Vec<(usize, Role)> = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            let mut is_due = false;
            match word(index) {
                "fn" => function = word(index + 1),
                ":" if depth == 0 && !function.is_empty() && is_value(function, word(index - 1)) => {
                    waiting.push((index - 1, Role::Argument))
                }
                "for" | "while" | "loop" if depth > 0 => {
                    header = Some(token.range.start);
                    waiting.push((index, Role::Round));
                }
                "let" | "var" if depth > 0 => {
                    // Past `<function>`, if it is there.
                    let name = index + if word(index + 1) == "<" { 4 } else { 1 };
                    let start = (name..tokens.len()).find(|&at| matches!(word(at), "=" | ";")).unwrap_or(name);
                    let first = (start + 1..).find(|&at| word(at) != "(").unwrap_or(start);
                    let is_pointer = word(start) == "="
                        && (word(first) == "&" || !is_value(function, word(first)) && word(first + 1) == ";");
                    waiting.extend((!is_pointer && is_value(function, word(name))).then_some((name, Role::Value)));
                }
                ";" => is_due = header.is_none(),
                "{" => {
                    marks.headers.extend(header.take().map(|start| start..token.range.start));
                    (depth, is_due) = (depth + 1, true);
                }
                "}" => {
                    depth = depth.saturating_sub(1);
                    function = if depth == 0 { "" } else { function };
                }
                _ => {}
            }
            for (subject, role) in waiting.extract_if(.., |_| is_due) {
                marks.text.push_str(&text[std::mem::replace(&mut copied, token.range.end)..token.range.end]);
                let (start, value) = (marks.text.len(), if role == Role::Round { "0" } else { word(subject) });
                marks.text.push_str(&format!("{{var probed_={value};}}"));
                let (range, subject) = (start..marks.text.len(), tokens[subject].range.clone());
                marks.list.push(Mark { added: range.end - copied, range, subject, role });
            }
        }
        marks.text.push_str(&text[copied..]);
        marks
    }

    fn before(&self, offset: usize) -> Option<&Mark> {
        self.list[..self.list.partition_point(|mark| mark.range.start < offset)].last()
    }

    /// The mark that holds this offset of the marked text.
    pub fn at(&self, offset: usize) -> Option<&Mark> {
        self.before(offset).filter(|mark| offset < mark.range.end)
    }

    /// From the marked text to the original.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let back = |offset: usize| self.before(offset).map_or(offset, |mark| offset.max(mark.range.end) - mark.added);
        back(range.start)..back(range.end)
    }

    pub fn is_in_header(&self, offset: usize) -> bool {
        self.headers[..self.headers.partition_point(|header| header.start <= offset)]
            .last()
            .is_some_and(|it| it.contains(&offset))
    }
}
