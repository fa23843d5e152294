//! This module parses statements.

use super::grammar::Grammar;
use super::parse::{Parsed, Parser};
use super::syntax::{Block, Case, Commented, Condition, Declaration, Expression, Statement, Variable};
use crate::dialect::lex::Kind;

impl Parser {
    pub fn block(&mut self) -> Parsed<Block> {
        let opening = self.peek(0).clone();
        self.expect("{")?;
        let block = self.statements()?;
        if self.peek(0).is("") {
            return Err(opening.error("this `{` is not closed"));
        }
        self.expect("}")?;
        Ok(block)
    }

    fn statements(&mut self) -> Parsed<Block> {
        let mut block = Vec::new();
        while !matches!(&*self.peek(0).text, "}" | "" | "case" | "default") {
            block.push(self.commented(Self::statement)?);
        }
        let last = self.commented(|_| Ok(Statement::Empty))?;
        // An empty statement carries the comments at the end of the block.
        if !last.above.is_empty() {
            block.push(Commented { after_gap: false, ..last });
        }
        Ok(block)
    }

    fn body(&mut self) -> Parsed<Block> {
        if self.peek(0).is("{") { self.block() } else { Ok(vec![self.commented(Self::statement)?]) }
    }

    fn condition(&mut self) -> Parsed<Expression> {
        self.expect("(")?;
        let condition = self.expression()?;
        self.expect(")")?;
        Ok(condition)
    }

    fn loop_condition(&mut self) -> Parsed<Condition> {
        if !self.starts_declaration() {
            return self.expression().map(Condition::Test);
        }
        let head = self.qualified_type()?;
        match self.variable()? {
            Variable { value: None, .. } => Err(self.expected("`=`")),
            variable => Ok(Condition::Declare(Declaration { variables: vec![variable], ..head })),
        }
    }

    fn expression_until(&mut self, end: &str) -> Parsed<Option<Expression>> {
        let expression = if self.peek(0).is(end) { None } else { Some(self.expression()?) };
        self.expect(end)?;
        Ok(expression)
    }

    fn statement(&mut self) -> Parsed<Statement> {
        self.skip_attributes()?;
        let first = self.peek(0).clone();
        Ok(match &*first.text {
            "{" => Statement::Block(self.block()?),
            _ if self.skip_precision() => Statement::Empty,
            _ if self.take("if") => {
                let mut branches = vec![(self.condition()?, self.body()?)];
                while self.peek(0).is("else") && self.peek(1).is("if") {
                    self.advance();
                    self.advance();
                    branches.push((self.condition()?, self.body()?));
                }
                Statement::If(branches, if self.take("else") { self.body()? } else { Vec::new() })
            }
            _ if self.take("for") => {
                self.expect("(")?;
                let inner = self.statement()?;
                let place = self.place_since(&first.place);
                let start = vec![Commented { inner, place, above: Vec::new(), after_gap: false, beside: None }];
                let condition = if self.peek(0).is(";") { None } else { Some(self.loop_condition()?) };
                self.expect(";")?;
                let step = self.expression_until(")")?;
                let body = self.body()?;
                if let (Grammar::Hlsl, Statement::Declare(declaration)) = (self.grammar, &start[0].inner) {
                    let names = declaration.variables.iter().map(|variable| variable.name.text.clone());
                    self.ended_loop_variables.extend(names);
                }
                Statement::Loop { start, condition, step, body }
            }
            _ if self.take("while") => {
                self.expect("(")?;
                let condition = Some(self.loop_condition()?);
                self.expect(")")?;
                Statement::Loop { start: Vec::new(), condition, step: None, body: self.body()? }
            }
            _ if self.take("do") => {
                let body = self.body()?;
                self.expect("while")?;
                let condition = self.condition()?;
                self.expect(";")?;
                Statement::DoWhile(body, condition)
            }
            _ if self.take("switch") => Statement::Switch(self.condition()?, self.cases()?),
            _ if self.take("return") => Statement::Return(self.expression_until(";")?),
            "break" | "continue" | "discard" => {
                self.advance();
                self.expect(";")?;
                Statement::Jump(first)
            }
            "else" => return Err(first.error("this `else` follows no `if`")),
            _ if self.starts_declaration() => Statement::Declare(self.declaration()?),
            _ => self.expression_until(";")?.map_or(Statement::Empty, Statement::Evaluate),
        })
    }

    fn starts_declaration(&self) -> bool {
        let first = self.peek(0);
        let next = self.peek(self.past_brackets());
        let is_built_in = || self.grammar.type_named(&first.text).is_some() || self.starts_template();
        self.qualifier().is_some()
            || first.is("struct")
            || first.kind == Kind::Word && (next.kind == Kind::Word || !next.is("(") && is_built_in())
    }

    fn cases(&mut self) -> Parsed<Vec<Case>> {
        self.expect("{")?;
        let mut cases = Vec::new();
        while !self.take("}") {
            let mut labels = Vec::new();
            while matches!(&*self.peek(0).text, "case" | "default") {
                labels.push(if self.advance().is("case") { Some(self.expression()?) } else { None });
                self.expect(":")?;
            }
            if labels.is_empty() {
                return Err(self.expected("`case`, `default` or `}`"));
            }
            cases.push(Case { labels, body: self.statements()? });
        }
        Ok(cases)
    }
}
