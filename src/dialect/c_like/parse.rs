//! This module parses preprocessed tokens into declarations and statements.

use std::collections::VecDeque;

use super::syntax::*;
use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::lex::{Kind, Token};

const MAX_NESTING: usize = 2000;
const IGNORED_QUALIFIERS: &[&str] =
    &["highp", "mediump", "lowp", "flat", "smooth", "noperspective", "centroid", "invariant", "precise"];
const QUALIFIERS: &[&str] = &["const", "uniform", "in", "varying", "out", "inout", "layout", "struct"];

type Parsed<T> = Result<T, Diagnostic>;

pub struct GlslParser {
    /// These have no comments among them, and the last one is empty.
    tokens: Vec<Token>,
    /// Each comment has the index of the token that follows it.
    comments: VecDeque<(usize, Token)>,
    at: usize,
    pub depth: usize,
    pub changes: Changes,
}

/// `end` is where a missing last token is reported.
pub fn items(all: Vec<Token>, end: &Place) -> Parsed<Vec<Commented<Item>>> {
    let mut tokens = Vec::new();
    let mut comments = VecDeque::new();
    for token in all {
        if token.kind == Kind::Comment { comments.push_back((tokens.len(), token)) } else { tokens.push(token) }
    }
    let place = tokens.last().map_or(end, |last| &last.place).clone();
    let kind = Kind::Symbol;
    let text = "".into();
    tokens.push(Token { kind, text, place, breaks: 1, after_space: true, is_unexpandable: false, constant: None });
    let mut parser = GlslParser { tokens, comments, at: 0, depth: 0, changes: Changes::default() };
    let mut items = Vec::new();
    while !parser.peek(0).is("") {
        items.push(parser.commented(GlslParser::item)?);
    }
    items.push(parser.commented(|_| Ok(Item::Empty))?);
    Ok(items)
}

impl GlslParser {
    pub fn peek(&self, ahead: usize) -> &Token {
        &self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    pub fn advance(&mut self) -> Token {
        let token = self.peek(0).clone();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        token
    }

    pub fn take(&mut self, text: &str) -> bool {
        let found = self.peek(0).is(text);
        self.at += usize::from(found);
        found
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = self.peek(0);
        let name = if found.is("") { "the end of the file".into() } else { format!("`{}`", found.text) };
        // What is missing at the end of a line belongs to that line.
        let is_ending = found.breaks > 0 && self.at > 0 && what.contains(';');
        let culprit = if is_ending { &self.tokens[self.at - 1] } else { found };
        culprit.error(format!("expected {what}, found {name}"))
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.take(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn name(&mut self) -> Parsed<Token> {
        if self.peek(0).kind == Kind::Word { Ok(self.advance()) } else { Err(self.expected("a name")) }
    }

    /// Returns the place from `start` to the last token that was taken.
    pub fn place_since(&self, start: &Place) -> Place {
        let last = &self.tokens[self.at.saturating_sub(1)].place;
        let is_after = std::sync::Arc::ptr_eq(&last.file, &start.file) && last.range.end > start.range.end;
        let end = if is_after { last.range.end } else { start.range.end };
        Place { file: start.file.clone(), range: start.range.start..end }
    }

    /// Enters one more level of nesting, and fails past the limit. The caller restores `depth`.
    pub fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        match self.depth {
            ..=MAX_NESTING => Ok(()),
            _ => Err(self.peek(0).error(format!("this is nested more than {MAX_NESTING} deep"))),
        }
    }

    /// Returns how far ahead the token after a name and its `[…]` is.
    pub fn past_brackets(&self) -> usize {
        let mut ahead = 1;
        let mut open = 0;
        while (open > 0 || self.peek(ahead).is("[")) && !matches!(&*self.peek(ahead).text, "" | ";") && open < 16 {
            open += i32::from(self.peek(ahead).is("[")) - i32::from(self.peek(ahead).is("]"));
            ahead += 1;
        }
        ahead
    }

    fn commented<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Commented<T>> {
        let at = self.at;
        let depth = self.depth;
        let first = self.peek(0).clone();
        let above = std::iter::from_fn(|| self.comments.pop_front_if(|(next, _)| *next <= at));
        let above = above.map(|(_, comment)| comment).collect();
        self.descend()?;
        let inner = read(self)?;
        self.depth = depth;
        let end = self.at;
        let ends_line = self.peek(0).breaks > 0;
        let beside = self.comments.pop_front_if(|(next, comment)| {
            *next == end && ends_line && comment.breaks == 0 && !comment.text.contains(['\n', '\r'])
        });
        let beside = beside.map(|(_, comment)| comment);
        Ok(Commented { inner, place: self.place_since(&first.place), above, after_gap: first.breaks > 1, beside })
    }

    fn skip_precision(&mut self) -> bool {
        let found = self.take("precision");
        while found && !matches!(&*self.advance().text, ";" | "") {}
        found
    }

    fn item(&mut self) -> Parsed<Item> {
        if self.take(";") || self.skip_precision() {
            return Ok(Item::Empty);
        }
        let (storage, returns) = self.qualified_type()?;
        if self.peek(0).is("{") {
            return Err(returns.name.error("blocks of uniforms are not supported").note("declare each by itself"));
        }
        if !self.peek(1).is("(") {
            return self.variables(storage, returns).map(Item::Declare);
        }
        let name = self.name()?;
        let mut parameters = Vec::new();
        self.expect("(")?;
        if self.peek(1).is(")") {
            self.take("void");
        }
        while !self.take(")") {
            if !parameters.is_empty() {
                self.expect(",")?;
            }
            let (storage, ty) = self.qualified_type()?;
            let variables = if self.peek(0).kind == Kind::Word { vec![self.variable()?] } else { Vec::new() };
            parameters.push(Declaration { storage, ty, variables });
        }
        let body = if self.take(";") { None } else { Some(self.block()?) };
        let changes = std::mem::take(&mut self.changes);
        Ok(Item::Function(Box::new(Function { returns, name, parameters, body, changes })))
    }

    fn qualified_type(&mut self) -> Parsed<(Storage, TypeName)> {
        let mut storage = Storage::Plain;
        loop {
            match &*self.peek(0).text {
                "const" => storage = Storage::Const,
                "uniform" => storage = Storage::Uniform,
                "in" | "varying" => storage = Storage::In,
                "out" | "inout" => storage = Storage::Out,
                "layout" => {
                    while !matches!(&*self.peek(0).text, ")" | "") {
                        self.advance();
                    }
                }
                word if IGNORED_QUALIFIERS.contains(&word) => {}
                _ => break,
            }
            self.advance();
        }
        if self.peek(0).kind != Kind::Word {
            return Err(self.expected("a type"));
        }
        let mut name = self.advance();
        let mut members = None;
        if name.is("struct") {
            name = if self.peek(0).is("{") { Token { text: "Unnamed".into(), ..name } } else { self.name()? };
            self.expect("{")?;
            let members = members.insert(Vec::new());
            while !self.take("}") {
                members.push(self.commented(Self::declaration)?);
            }
        }
        Ok((storage, TypeName { name, members, sizes: self.sizes()? }))
    }

    pub fn sizes(&mut self) -> Parsed<Sizes> {
        let mut sizes = Vec::new();
        while self.take("[") {
            self.descend()?;
            sizes.push(if self.peek(0).is("]") { None } else { Some(self.expression()?) });
            self.expect("]")?;
        }
        Ok(sizes)
    }

    fn variable(&mut self) -> Parsed<Variable> {
        let depth = self.depth;
        let name = self.name()?;
        let sizes = self.sizes()?;
        self.depth = depth;
        Ok(Variable { name, sizes, value: if self.take("=") { Some(self.initialiser()?) } else { None } })
    }

    fn initialiser(&mut self) -> Parsed<Expression> {
        let start = self.peek(0).place.clone();
        if !self.take("{") {
            return self.assignment();
        }
        self.descend()?;
        let mut parts = vec![self.initialiser()?];
        while self.take(",") && !self.peek(0).is("}") {
            parts.push(self.initialiser()?);
        }
        self.expect("}")?;
        self.depth -= 1;
        Ok(Expression { kind: ExpressionKind::List(parts), place: self.place_since(&start) })
    }

    fn declaration(&mut self) -> Parsed<Declaration> {
        let (storage, ty) = self.qualified_type()?;
        self.variables(storage, ty)
    }

    fn variables(&mut self, storage: Storage, ty: TypeName) -> Parsed<Declaration> {
        let mut variables = Vec::new();
        if self.peek(0).kind == Kind::Word {
            variables.push(self.variable()?);
        }
        while self.take(",") {
            variables.push(self.variable()?);
        }
        self.expect(";")?;
        Ok(Declaration { storage, ty, variables })
    }

    fn block(&mut self) -> Parsed<Block> {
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
        let (storage, ty) = self.qualified_type()?;
        match self.variable()? {
            Variable { value: None, .. } => Err(self.expected("`=`")),
            variable => Ok(Condition::Declare(Declaration { storage, ty, variables: vec![variable] })),
        }
    }

    fn expression_until(&mut self, end: &str) -> Parsed<Option<Expression>> {
        let expression = if self.peek(0).is(end) { None } else { Some(self.expression()?) };
        self.expect(end)?;
        Ok(expression)
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let first = self.peek(0).clone();
        Ok(match &*first.text {
            "{" => Statement::Block(self.block()?),
            _ if self.skip_precision() => Statement::Empty,
            _ if self.take("if") => {
                let mut branches = vec![(self.condition()?, self.body()?)];
                while self.peek(0).is("else") && self.peek(1).is("if") {
                    self.at += 2;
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
                Statement::Loop { start, condition, step, body: self.body()? }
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
        let is_built_in = || super::types::Type::named(&first.text).is_some();
        QUALIFIERS.iter().chain(IGNORED_QUALIFIERS).any(|word| first.is(word))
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
