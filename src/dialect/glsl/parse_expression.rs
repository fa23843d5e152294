//! From tokens to expressions.

use super::super::lex::{Kind, precedence};
use super::parse::Parser;
use super::syntax::{Expression, Form, TypeName};
use crate::diagnostic::Diagnostic;

type Parsed = Result<Expression, Diagnostic>;

impl Parser {
    pub fn expression(&mut self) -> Parsed {
        let first = self.assignment()?;
        if !self.peek(0).is(",") {
            return Ok(first);
        }
        let (start, mut parts) = (first.place.clone(), vec![first]);
        while self.take(",") {
            parts.push(self.assignment()?);
        }
        Ok(Expression { form: Form::Sequence(parts), place: self.since(&start) })
    }

    pub fn assignment(&mut self) -> Parsed {
        self.descend()?;
        let left = self.binary(0)?;
        let (start, next) = (left.place.clone(), &self.peek(0).text);
        let form = if next.ends_with('=') && precedence(next).is_none() {
            self.changes.assigned.extend(left.root().cloned());
            Form::Assign(self.advance(), left.into(), self.assignment()?.into())
        } else if self.take("?") {
            let chosen = self.expression()?;
            self.expect(":")?;
            Form::Choice([left, chosen, self.assignment()?].into())
        } else {
            left.form
        };
        self.depth -= 1;
        Ok(Expression { form, place: self.since(&start) })
    }

    fn binary(&mut self, least: u8) -> Parsed {
        let (first, mut rest) = (self.unary()?, Vec::new());
        while let Some(level) = precedence(&self.peek(0).text).filter(|&level| level >= least) {
            rest.push((self.advance(), self.binary(level + 1)?));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(Expression { place: self.since(&first.place), form: Form::Binary(first.into(), rest) })
    }

    fn unary(&mut self) -> Parsed {
        let depth = self.depth;
        self.descend()?;
        let expression = if matches!(&*self.peek(0).text, "+" | "-" | "!" | "~" | "++" | "--") {
            let (operator, operand) = (self.advance(), Box::new(self.unary()?));
            let place = self.since(&operator.place);
            let form = if operator.text.len() == 2 {
                self.changes.assigned.extend(operand.root().cloned());
                Form::Step { operator, target: operand, gives_old: false }
            } else {
                Form::Unary(operator, operand)
            };
            Expression { form, place }
        } else {
            self.postfix()?
        };
        self.depth = depth;
        Ok(expression)
    }

    fn postfix(&mut self) -> Parsed {
        let (start, mut base) = (self.peek(0).place.clone(), self.primary()?);
        loop {
            let form = if self.take("[") {
                let index = self.expression()?;
                self.expect("]").map(|()| Form::Index(base.into(), index.into()))?
            } else if self.take(".") {
                match self.name()? {
                    name if name.is("length") && self.take("(") => {
                        self.expect(")").map(|()| Form::Length(base.into()))?
                    }
                    name => Form::Member(base.into(), name),
                }
            } else if matches!(&*self.peek(0).text, "++" | "--") {
                self.changes.assigned.extend(base.root().cloned());
                Form::Step { operator: self.advance(), target: base.into(), gives_old: true }
            } else {
                return Ok(base);
            };
            self.descend()?;
            base = Expression { form, place: self.since(&start) };
        }
    }

    fn primary(&mut self) -> Parsed {
        let start = self.peek(0).place.clone();
        let form = match self.peek(0).kind {
            Kind::Number => Form::Number(self.advance()),
            Kind::Word if self.peek(self.past_brackets()).is("(") => self.call()?,
            Kind::Word => Form::Name(self.advance()),
            _ if self.peek(0).is("(") => {
                self.advance();
                let inner = self.expression()?;
                self.expect(")").map(|()| inner.form)?
            }
            _ => return Err(self.expected("a value")),
        };
        Ok(Expression { form, place: self.since(&start) })
    }

    fn call(&mut self) -> Result<Form, Diagnostic> {
        let (name, sizes, mut arguments) = (self.advance(), self.sizes()?, Vec::new());
        self.expect("(")?;
        self.take("void");
        while !self.take(")") {
            if !arguments.is_empty() && !self.take(",") {
                return Err(self.expected("`,` or `)`"));
            }
            let argument = self.assignment()?;
            self.changes.passed.extend(argument.root().map(|root| (name.text.clone(), arguments.len(), root.clone())));
            arguments.push(argument);
        }
        Ok(Form::Call(TypeName { name, members: None, sizes }, arguments))
    }
}
