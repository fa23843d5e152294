//! This module reads the code before a cursor: the brackets that are open there, and what came last.
//!
//! It goes by lexemes, since the tree takes a template that is not closed yet for a comparison.

use super::glossary;
use super::index::Index;
use crate::diagnostic::Place;
use crate::syntax::Span;
use crate::syntax::lexer::{Lexeme, LexemeKind, Lexer};
use crate::syntax::token::{Kind, Tokens, line_length};

/// A `(`, `[` or template's `<` that has not been closed.
#[derive(Clone, Copy)]
pub struct Bracket<'t> {
    pub symbol: &'t str,
    /// This is the name before it, such as that of the function which is called.
    pub name: Option<Span>,
    pub is_attribute: bool,
    pub commas: usize,
    /// This is the offset just inside it.
    pub inside: usize,
    /// This is [`CodeBefore::last`] as it was before the attribute began.
    before_attribute: &'t str,
}

pub struct CodeBefore<'t> {
    /// The innermost comes last.
    pub brackets: Vec<Bracket<'t>>,
    pub open_braces: usize,
    /// This is the last lexeme that is no part of a finished attribute. It is `var` after `var<uniform>`, and empty at
    /// the start of a top-level declaration.
    pub last: &'t str,
    /// This is the first lexeme of the current statement.
    pub first: &'t str,
}

impl<'t> CodeBefore<'t> {
    /// Reads the top-level declaration up to `offset` of the joined text.
    pub fn at(index: &Index<'t>, offset: usize) -> Self {
        let start = index.tree.declaration_from(offset).map_or(0, |declaration| declaration.span.start());
        let mut reader = Reader {
            index,
            code: Self { brackets: Vec::new(), open_braces: 0, last: "", first: "" },
            name: None,
            before_attribute: None,
        };
        for Lexeme { kind, span } in Lexer::new(&index.tree.text[start..offset]) {
            reader.take(kind, Span::new(start + span.start()..start + span.end()));
        }
        reader.code
    }
}

struct Reader<'a, 't> {
    index: &'a Index<'t>,
    code: CodeBefore<'t>,
    /// A bracket that comes next belongs to this name.
    name: Option<Span>,
    /// This is set from an attribute's `@` until the lexeme after its name.
    before_attribute: Option<&'t str>,
}

impl<'t> Reader<'_, 't> {
    fn take(&mut self, kind: LexemeKind, span: Span) {
        let text = self.index.text(span);
        let name = self.name.take();
        let before_attribute = self.before_attribute.take();
        let code = &mut self.code;
        if code.first.is_empty() {
            code.first = text;
        }
        let previous = std::mem::replace(&mut code.last, text);
        let is_template = || name.is_some_and(|name| glossary::has_template(self.index.text(name)));
        match text {
            "@" => self.before_attribute = Some(previous),
            _ if kind == LexemeKind::Word => {
                self.name = Some(span);
                if previous == "@" {
                    self.before_attribute = before_attribute;
                    code.last = before_attribute.unwrap_or_default();
                }
            }
            "(" | "[" | "<" if text != "<" || is_template() => code.brackets.push(Bracket {
                symbol: text,
                name,
                is_attribute: before_attribute.is_some(),
                commas: 0,
                inside: span.end(),
                before_attribute: before_attribute.unwrap_or_default(),
            }),
            ")" | "]" => {
                while code.brackets.pop_if(|open| open.symbol == "<").is_some() {}
                if let Some(attribute) = code.brackets.pop().filter(|open| open.is_attribute) {
                    code.last = attribute.before_attribute;
                }
            }
            ">" | ">>" | ">=" | ">>=" => {
                for _ in text.matches('>') {
                    self.name = code.brackets.pop_if(|open| open.symbol == "<").and_then(|open| open.name);
                }
                if self.name.is_some_and(|name| self.index.text(name) == "var") {
                    code.last = "var";
                }
            }
            "," if let Some(open) = code.brackets.last_mut() => open.commas += 1,
            ";" | "{" | "}" => {
                code.brackets.clear();
                code.first = "";
                code.open_braces =
                    (code.open_braces + usize::from(text == "{")).saturating_sub(usize::from(text == "}"));
            }
            _ => {}
        }
    }
}

/// Returns the part of the cursor's line that is the comment around it, if it is in one.
pub fn comment_line(index: &Index, cursor: &Place) -> Option<Place> {
    let offset = index.offset_of(cursor)?;
    let text = &index.source.text;
    let mut tokens = Tokens::new(text);
    tokens.at = index.tree.declaration_from(offset).map_or(0, |declaration| declaration.span.start());
    let comment = tokens.take_while(|token| token.range.start < offset).last()?;
    let is_closed = text[comment.range.clone()].starts_with("/*") && text[comment.range.clone()].ends_with("*/");
    if comment.kind != Kind::Comment || comment.range.end < offset + usize::from(is_closed) {
        return None;
    }
    let line_start = text[..offset].rfind(['\n', '\r']).map_or(0, |at| at + 1);
    let end = comment.range.end.min(offset + line_length(&text[offset..]));
    Some(index.source.place(comment.range.start.max(line_start)..end))
}

/// Returns the cursor's line up to the cursor.
pub fn line_before(cursor: &Place) -> &str {
    let before = &cursor.file.text[..cursor.range.start];
    &before[before.rfind(['\n', '\r']).map_or(0, |at| at + 1)..]
}
