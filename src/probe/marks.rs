//! This module adds a statement, a *mark*, to the text wherever naga would leave no trace of one. A `let` is only a
//! name to naga, and a `var`'s first value may move to the top of its function.

use std::ops::Range;

use super::site::SiteRole;
use crate::syntax::splice::{Change, Spliced};
use crate::syntax::{ExpressionKind, Span, Statement, StatementKind, Tree, VariableKind};

pub struct Mark {
    /// The mark is inserted at this offset of the original text.
    at: usize,
    /// This is the range of the name, or of a loop's keyword, in the original text.
    pub subject: Range<usize>,
    pub role: SiteRole,
}

pub struct Marks {
    pub spliced: Spliced,
    list: Vec<Mark>,
    /// Each of these ranges of the original text runs from a loop's keyword to its brace.
    headers: Vec<Range<usize>>,
}

impl Marks {
    /// `is_value` tells, by function and name, what can be copied into a variable. No pointer or texture can.
    pub fn add_to(text: &str, is_value: impl Fn(&str, &str) -> bool) -> Self {
        let tree = Tree::parse(text);
        let mut list = Vec::new();
        let mut headers: Vec<Range<usize>> = Vec::new();
        for (declaration, function) in tree.functions() {
            let is_value = |name: Span| is_value(tree.text_of(declaration.name), tree.text_of(name));
            let Some(brace) = function.body.brace else { continue };
            for parameter in function.parameters.iter().filter(|parameter| is_value(parameter.name)) {
                list.push(Mark { at: brace.end(), subject: parameter.name.range(), role: SiteRole::Argument });
            }
            function.body.visit(&mut |statement| {
                if let Some((keyword, brace)) = loop_parts(statement) {
                    headers.push(keyword.start..brace.start());
                    list.push(Mark { at: brace.end(), subject: keyword, role: SiteRole::Round });
                    if let StatementKind::For(header) = &statement.kind
                        && let Some(name) =
                            header.initializer.as_ref().and_then(|first| declared(&tree, first, is_value))
                    {
                        list.push(Mark { at: brace.end(), subject: name.range(), role: SiteRole::Value });
                    }
                } else if let Some(name) = declared(&tree, statement, is_value) {
                    list.push(Mark { at: statement.span.end(), subject: name.range(), role: SiteRole::Value });
                }
            });
        }
        list.sort_by_key(|mark| mark.at);
        let change = |mark: &Mark| {
            let value = if mark.role == SiteRole::Round { "0" } else { &text[mark.subject.clone()] };
            Change::new(mark.at..mark.at, format!("{{var probed_={value};}}"))
        };
        Self { spliced: Spliced::new(text, list.iter().map(change).collect()), list, headers }
    }

    /// Returns the mark that holds this offset of the marked text.
    pub fn at(&self, offset: usize) -> Option<&Mark> {
        self.list.get(self.spliced.change_at(offset)?)
    }

    /// Returns whether an offset of the original text is in the header of a loop.
    pub fn is_in_header(&self, offset: usize) -> bool {
        let started = self.headers.partition_point(|header| header.start <= offset);
        self.headers[..started].last().is_some_and(|header| header.contains(&offset))
    }
}

/// Returns the keyword of a loop, and the `{` of its body.
fn loop_parts(statement: &Statement) -> Option<(Range<usize>, Span)> {
    let keyword = match statement.kind {
        StatementKind::For(_) => "for",
        StatementKind::While => "while",
        StatementKind::Loop => "loop",
        _ => return None,
    };
    let start = statement.span.start();
    Some((start..start + keyword.len(), statement.blocks.first()?.brace?))
}

/// Returns the name that a `let` or a `var` declares, if it can be copied.
fn declared(tree: &Tree, statement: &Statement, is_value: impl Fn(Span) -> bool) -> Option<Span> {
    let StatementKind::Declaration(variable) = &statement.kind else { return None };
    let is_pointer = match variable.value.map(|value| &tree[tree.without_parentheses(value)].kind) {
        Some(ExpressionKind::Unary { operator, .. }) => tree.text_of(*operator) == "&",
        Some(ExpressionKind::Name { name, .. }) => !is_value(*name),
        _ => false,
    };
    (variable.kind != VariableKind::Const && !is_pointer && is_value(variable.name)).then_some(variable.name)
}
