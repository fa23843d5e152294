//! This module parses expressions and types.

use super::{MAX_DEPTH, Parser};
use crate::syntax::lexer::LexemeKind;
use crate::syntax::{Expression, ExpressionId, ExpressionKind, Span};

/// Returns how tightly a binary operator binds. WGSL forbids some of these mixtures, which naga reports.
fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<" | ">" | "<=" | ">=" => 7,
        "<<" | ">>" => 8,
        "+" | "-" | "--" => 9,
        "*" | "/" | "%" => 10,
        _ => return None,
    })
}

impl Parser<'_> {
    /// Adds an expression that runs from the lexeme at index `first` to the last one that was taken.
    fn add(&mut self, first: usize, kind: ExpressionKind) -> ExpressionId {
        let mut span = self.span_from(first);
        match kind {
            // The lexeme of a `--` has lost its first sign by now.
            ExpressionKind::Unary { operator, .. } => {
                span = Span::new(operator.start()..span.end().max(operator.end()))
            }
            ExpressionKind::Binary { left, .. } => span = Span::new(self.tree[left].span.start()..span.end()),
            _ => {}
        }
        self.tree.expressions.push(Expression { span, kind });
        ExpressionId(self.tree.expressions.len() as u32 - 1)
    }

    /// Inside an expression, `--` is two minus signs.
    fn operator(&mut self) -> Span {
        if self.peek() != "--" {
            return self.take();
        }
        let second = &mut self.lexemes[self.at].span;
        let start = second.start();
        *second = Span::new(start + 1..start + 2);
        Span::new(start..start + 1)
    }

    pub(super) fn expression(&mut self) -> ExpressionId {
        self.binary(0)
    }

    fn binary(&mut self, loosest: u8) -> ExpressionId {
        let first = self.at;
        let mut left = self.unary();
        while self.peek_kind() == Some(LexemeKind::Symbol)
            && let Some(level) = precedence(self.peek()).filter(|&level| level > loosest)
        {
            let operator = self.operator();
            self.depth += 1;
            let right = self.binary(level);
            self.depth -= 1;
            left = self.add(first, ExpressionKind::Binary { operator, left, right });
        }
        left
    }

    pub(super) fn unary(&mut self) -> ExpressionId {
        let first = self.at;
        if self.depth >= MAX_DEPTH {
            return self.add(first, ExpressionKind::Missing);
        }
        self.depth += 1;
        let expression = if matches!(self.peek(), "-" | "--" | "!" | "~" | "*" | "&") {
            let operator = self.operator();
            let operand = self.unary();
            self.add(first, ExpressionKind::Unary { operator, operand })
        } else {
            self.postfix()
        };
        self.depth -= 1;
        expression
    }

    fn postfix(&mut self) -> ExpressionId {
        let first = self.at;
        let mut base = self.primary();
        loop {
            let kind = if self.eat(".") {
                ExpressionKind::Member { base, name: self.name() }
            } else if self.eat("[") {
                let index = self.expression();
                self.eat("]");
                ExpressionKind::Index { base, index }
            } else {
                return base;
            };
            base = self.add(first, kind);
        }
    }

    fn primary(&mut self) -> ExpressionId {
        let first = self.at;
        let kind = if self.peek_kind() == Some(LexemeKind::Number) || matches!(self.peek(), "true" | "false") {
            self.take();
            ExpressionKind::Literal
        } else if self.eat("(") {
            let inner = self.expression();
            self.eat(")");
            ExpressionKind::Parenthesized(inner)
        } else if self.is_at_name() {
            let name = ExpressionKind::Name { name: self.take(), template: self.template() };
            let callee = self.add(first, name);
            if !self.eat("(") {
                return callee;
            }
            ExpressionKind::Call { callee, arguments: self.list(")") }
        } else {
            ExpressionKind::Missing
        };
        self.add(first, kind)
    }

    /// Parses the arguments between `<` and `>`, if a template comes next.
    pub(super) fn template(&mut self) -> Box<[ExpressionId]> {
        if self.peek_kind() != Some(LexemeKind::TemplateStart) {
            return Box::default();
        }
        self.take();
        self.list(">")
    }

    /// Parses expressions between commas, and the `closer` after them.
    pub(super) fn list(&mut self, closer: &str) -> Box<[ExpressionId]> {
        let mut items = Vec::new();
        while self.peek() != closer {
            items.push(self.expression());
            if !self.eat(",") {
                break;
            }
        }
        self.eat(closer);
        items.into()
    }
}
