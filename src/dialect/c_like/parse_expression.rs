//! This module parses expressions, and notes which variables they may change.

use super::grammar::Grammar;
use super::parse::Parser;
use super::syntax::{Expression, ExpressionKind, PassedVariable, TypeName};
use crate::diagnostic::Diagnostic;
use crate::dialect::lex::{Kind, Token, precedence};

type Parsed = Result<Expression, Diagnostic>;

impl Parser {
    pub fn expression(&mut self) -> Parsed {
        let first = self.assignment()?;
        if !self.peek(0).is(",") {
            return Ok(first);
        }
        let start = first.place.clone();
        let mut parts = vec![first];
        while self.take(",") {
            parts.push(self.assignment()?);
        }
        Ok(Expression { kind: ExpressionKind::Sequence(parts), place: self.place_since(&start) })
    }

    pub fn assignment(&mut self) -> Parsed {
        self.descend()?;
        let left = self.binary(0)?;
        let start = left.place.clone();
        let next = &self.peek(0).text;
        let kind = if next.ends_with('=') && precedence(next).is_none() {
            self.changes.assign(&left);
            ExpressionKind::Assign(self.advance(), left.into(), self.assignment()?.into())
        } else if self.take("?") {
            let chosen = self.expression()?;
            self.expect(":")?;
            ExpressionKind::Conditional([left, chosen, self.assignment()?].into())
        } else {
            left.kind
        };
        self.depth -= 1;
        Ok(Expression { kind, place: self.place_since(&start) })
    }

    fn binary(&mut self, least: u8) -> Parsed {
        let first = self.unary()?;
        let mut rest = Vec::new();
        while let Some(level) = precedence(&self.peek(0).text).filter(|&level| level >= least) {
            rest.push((self.advance(), self.binary(level + 1)?));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(Expression { place: self.place_since(&first.place), kind: ExpressionKind::Binary(first.into(), rest) })
    }

    fn unary(&mut self) -> Parsed {
        let depth = self.depth;
        self.descend()?;
        let expression = if matches!(&*self.peek(0).text, "+" | "-" | "!" | "~" | "++" | "--") {
            let operator = self.advance();
            let operand = Box::new(self.unary()?);
            let place = self.place_since(&operator.place);
            let kind = if operator.is("++") || operator.is("--") {
                self.changes.assign(&operand);
                ExpressionKind::Increment { operator, target: operand, gives_old: false }
            } else {
                ExpressionKind::Unary(operator, operand)
            };
            Expression { kind, place }
        } else if self.starts_cast() {
            let start = self.advance().place;
            let ty = self.qualified_type()?.ty;
            self.expect(")")?;
            Expression { kind: ExpressionKind::Cast(ty, self.unary()?.into()), place: self.place_since(&start) }
        } else {
            self.postfix()?
        };
        self.depth = depth;
        Ok(expression)
    }

    fn postfix(&mut self) -> Parsed {
        let start = self.peek(0).place.clone();
        let mut base = self.primary()?;
        loop {
            let kind = if self.take("[") {
                let index = self.expression()?;
                self.expect("]")?;
                ExpressionKind::Index(base.into(), index.into())
            } else if self.take(".") {
                match self.name()? {
                    name if self.grammar == Grammar::Hlsl && self.peek(0).is("(") => {
                        let arguments = self.arguments(&name, Some(base))?;
                        ExpressionKind::Method(name, arguments)
                    }
                    name if name.is("length") && self.take("(") => {
                        self.expect(")")?;
                        ExpressionKind::Length(base.into())
                    }
                    name => ExpressionKind::Member(base.into(), name),
                }
            } else if matches!(&*self.peek(0).text, "++" | "--") {
                self.changes.assign(&base);
                ExpressionKind::Increment { operator: self.advance(), target: base.into(), gives_old: true }
            } else {
                return Ok(base);
            };
            self.descend()?;
            base = Expression { kind, place: self.place_since(&start) };
        }
    }

    fn primary(&mut self) -> Parsed {
        let start = self.peek(0).place.clone();
        let kind = match self.peek(0).kind {
            Kind::Number if self.grammar == Grammar::Hlsl => self.hlsl_number(),
            Kind::Number => ExpressionKind::Number(self.advance()),
            Kind::Word if self.peek(self.past_brackets()).is("(") => self.call()?,
            Kind::Word => {
                let name = self.advance();
                self.changes.outlive_loops.extend(self.ended_loop_variables.get(&name.text).cloned());
                ExpressionKind::Name(name)
            }
            _ if self.peek(0).is("(") => {
                self.advance();
                let inner = self.expression()?;
                self.expect(")")?;
                inner.kind
            }
            _ => return Err(self.expected("a value")),
        };
        Ok(Expression { kind, place: self.place_since(&start) })
    }

    fn call(&mut self) -> Result<ExpressionKind, Diagnostic> {
        let name = self.advance();
        let sizes = self.sizes()?;
        let arguments = self.arguments(&name, self.implied_object(&name))?;
        Ok(ExpressionKind::Call(TypeName { name, members: None, sizes }, arguments))
    }

    /// Reads the arguments in brackets, and returns them after the `object` of a method.
    fn arguments(&mut self, name: &Token, object: Option<Expression>) -> Result<Vec<Expression>, Diagnostic> {
        let mut arguments = Vec::from_iter(object);
        let first = arguments.len();
        self.expect("(")?;
        self.take("void");
        while !self.take(")") {
            if arguments.len() > first && !self.take(",") {
                return Err(self.expected("`,` or `)`"));
            }
            arguments.push(self.assignment()?);
        }
        for (position, argument) in arguments.iter().enumerate() {
            if let Some(variable) = argument.root().cloned() {
                let member = argument.first_member().cloned();
                self.changes.passed.push(PassedVariable { callee: name.text.clone(), position, variable, member });
            }
        }
        Ok(arguments)
    }
}
