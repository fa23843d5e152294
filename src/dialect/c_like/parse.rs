//! This module parses preprocessed tokens into declarations.

use std::collections::{HashSet, VecDeque};
use std::rc::Rc;

use super::grammar::{Grammar, Qualifier};
use super::syntax::*;
use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::lex::{Kind, Token};

const MAX_NESTING: usize = 2000;

pub type Parsed<T> = Result<T, Diagnostic>;

pub struct Parser {
    pub grammar: Grammar,
    /// These have no comments among them, and the last one is empty.
    tokens: Vec<Token>,
    /// Each comment has the index of the token that follows it.
    comments: VecDeque<(usize, Token)>,
    at: usize,
    pub depth: usize,
    pub changes: Changes,
    /// The code has declared types of these names so far.
    pub type_names: HashSet<Rc<str>>,
    /// The last declaration of each of these names was in a `for` that has ended.
    pub ended_loop_variables: HashSet<Rc<str>>,
    /// This counts the `cbuffer`s and namespaces that are open.
    pub open_groups: usize,
    /// These were declared inside the struct that is being read, and become items of their own after it.
    pub inner_items: Vec<Commented<Item>>,
    /// These are the member functions so far of that struct.
    pub member_functions: HashSet<Rc<str>>,
}

/// `end` is where a missing last token is reported.
pub fn items(mut tokens: Vec<Token>, grammar: Grammar, end: &Place) -> Parsed<Vec<Commented<Item>>> {
    if grammar == Grammar::Hlsl {
        remove_scope_names(&mut tokens);
    }
    let mut comments = VecDeque::new();
    let mut kept = 0;
    tokens.retain(|token| {
        if token.kind == Kind::Comment {
            comments.push_back((kept, token.clone()))
        } else {
            kept += 1
        }
        token.kind != Kind::Comment
    });
    let place = tokens.last().map_or(end, |last| &last.place).clone();
    let kind = Kind::Symbol;
    let text = "".into();
    tokens.push(Token { kind, text, place, breaks: 1, after_space: true, is_unexpandable: false, constant: None });
    let mut parser = Parser {
        grammar,
        tokens,
        comments,
        at: 0,
        depth: 0,
        changes: Changes::default(),
        type_names: HashSet::new(),
        ended_loop_variables: HashSet::new(),
        open_groups: 0,
        inner_items: Vec::new(),
        member_functions: HashSet::new(),
    };
    let mut items = Vec::new();
    while !parser.peek(0).is("") {
        items.push(parser.commented(Parser::item)?);
        items.append(&mut parser.inner_items);
    }
    items.push(parser.commented(|_| Ok(Item::Empty))?);
    Ok(items)
}

/// Removes each `Name::`, since what a namespace or a class declares is global here.
fn remove_scope_names(tokens: &mut Vec<Token>) {
    let mut removed = HashSet::new();
    for (at, [name, first, second]) in tokens.array_windows().enumerate() {
        if first.is(":") && second.is(":") && name.kind == Kind::Word {
            removed.extend(at..at + 3);
        }
    }
    if !removed.is_empty() {
        let mut indices = 0..;
        tokens.retain(|_| indices.next().is_some_and(|at| !removed.contains(&at)));
    }
}

impl Parser {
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

    pub fn commented<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Commented<T>> {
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

    /// Skips GLSL's `precision` statement, and returns whether there was one.
    pub fn skip_precision(&mut self) -> bool {
        let found = self.grammar == Grammar::Glsl && self.take("precision");
        while found && !matches!(&*self.advance().text, ";" | "") {}
        found
    }

    pub fn item(&mut self) -> Parsed<Item> {
        if self.take(";") || self.skip_precision() || self.skip_group_edge()? {
            return Ok(Item::Empty);
        }
        self.skip_attributes()?;
        let head = self.qualified_type()?;
        if self.peek(0).is("{") {
            return Err(head.ty.name.error("blocks of uniforms are not supported").note("declare each by itself"));
        }
        if !self.peek(1).is("(") {
            return self.variables(head).map(Item::Declare);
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
            let parameter = self.qualified_type()?;
            let variables = if self.peek(0).kind == Kind::Word { vec![self.variable()?] } else { Vec::new() };
            parameters.push(Declaration { variables, ..parameter });
        }
        let semantic = self.semantic()?;
        self.ended_loop_variables.clear();
        let body = if self.take(";") { None } else { Some(self.block()?) };
        let changes = std::mem::take(&mut self.changes);
        Ok(Item::Function(Box::new(Function { returns: head.ty, name, parameters, semantic, body, changes })))
    }

    /// Reads the start of a declaration, which has no variables yet.
    pub fn qualified_type(&mut self) -> Parsed<Declaration> {
        let mut storage = Storage::Plain;
        let mut interpolation = Interpolation::default();
        while let Some(qualifier) = self.qualifier() {
            match (qualifier, storage) {
                (Qualifier::Storage(Storage::Static), Storage::Const) => {}
                (Qualifier::Storage(Storage::Out), Storage::In) | (Qualifier::Storage(Storage::In), Storage::Out) => {
                    storage = Storage::InOut;
                }
                (Qualifier::Storage(given), _) => storage = given,
                (Qualifier::Interpolation(given), _) => interpolation = given,
                (Qualifier::Layout, _) => {
                    while !matches!(&*self.peek(0).text, ")" | "") {
                        self.advance();
                    }
                }
                (Qualifier::Ignored | Qualifier::IgnoredBeforeType, _) => {}
            }
            self.advance();
        }
        Ok(Declaration { storage, interpolation, ty: self.type_name()?, variables: Vec::new() })
    }

    pub fn qualifier(&self) -> Option<Qualifier> {
        let is_before_type = || self.peek(1).kind == Kind::Word && self.peek(2).kind == Kind::Word;
        let qualifier = self.grammar.qualifier(&self.peek(0).text);
        qualifier.filter(|qualifier| *qualifier != Qualifier::IgnoredBeforeType || is_before_type())
    }

    fn type_name(&mut self) -> Parsed<TypeName> {
        if self.peek(0).kind != Kind::Word {
            return Err(self.expected("a type"));
        }
        let mut name = self.advance();
        let mut members = None;
        if name.is("struct") || name.is("class") && self.grammar == Grammar::Hlsl {
            name = if self.peek(0).is("{") { Token { text: "Unnamed".into(), ..name } } else { self.name()? };
            self.type_names.insert(name.text.clone());
            self.expect("{")?;
            let members = members.insert(Vec::new());
            while !self.take("}") {
                // A macro that stands for nothing leaves its semicolon.
                if !self.take(";") && !self.read_inner_item(&name)? {
                    members.push(self.commented(Self::declaration)?);
                }
            }
            self.member_functions.clear();
        } else if self.grammar == Grammar::Hlsl {
            name = self.finish_type_name(name)?;
        }
        Ok(TypeName { name, members, sizes: self.sizes()? })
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

    pub fn variable(&mut self) -> Parsed<Variable> {
        let depth = self.depth;
        let name = self.name()?;
        let sizes = self.sizes()?;
        self.depth = depth;
        self.ended_loop_variables.remove(&name.text);
        let semantic = self.semantic()?;
        self.skip_sampler_state()?;
        Ok(Variable { name, sizes, semantic, value: if self.take("=") { Some(self.initialiser()?) } else { None } })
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

    pub fn declaration(&mut self) -> Parsed<Declaration> {
        let head = self.qualified_type()?;
        self.variables(head)
    }

    fn variables(&mut self, head: Declaration) -> Parsed<Declaration> {
        let mut variables = Vec::new();
        if self.peek(0).kind == Kind::Word {
            variables.push(self.variable()?);
        }
        while self.take(",") {
            variables.push(self.variable()?);
        }
        self.expect(";")?;
        if head.storage == Storage::Typedef {
            self.type_names.extend(variables.iter().map(|variable| variable.name.text.clone()));
        }
        Ok(Declaration { variables, ..head })
    }
}
