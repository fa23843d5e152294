//! The state of one pass's translation: the names in scope, and the lines written so far.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::super::lex::Token;
use super::Pass;
use super::module::{Line, Module, comment_lines};
use super::syntax::Commented;
use super::types::Type;
use super::value::{Level, Nature, Value};
use crate::diagnostic::{Diagnostic, Place};

/// Falling through cases, and comparing arrays, repeat text.
const MAX_WRITTEN: usize = crate::files::disk::MAX_BYTES;

pub type Outcome<T = ()> = Result<T, Diagnostic>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    Local,
    /// An `out` parameter.
    Pointer,
    Global,
}

#[derive(Clone)]
pub enum Symbol {
    Variable(Value, Access),
    Type(Type),
    /// Declared as this type, and supplied by the host if it is ever used.
    Input(Type),
}

pub struct Signature {
    pub item: usize,
    /// Each with whether it is `out`.
    pub parameters: Vec<(Type, bool)>,
    pub returns: Type,
}

pub struct Unit<'a> {
    pub module: &'a mut Module,
    pub pass: &'a Pass,
    pub scopes: Vec<HashMap<Rc<str>, Symbol>>,
    pub functions: HashMap<Rc<str>, Vec<Rc<Signature>>>,
    /// By the address of their `#define`.
    pub defines: HashMap<usize, String>,
    pub lines: Vec<Line>,
    /// Of the statement being translated.
    pub place: Place,
    pub temporaries: usize,
    pub function: Option<Rc<Signature>>,
    /// The names that the current function may assign to.
    pub changed: HashSet<Rc<str>>,
    /// What the entry point does first: it sets the inputs, then the globals that are no constants.
    pub inputs: Vec<String>,
    pub start: Vec<Line>,
    /// The `out` variable that holds the colour.
    pub color: Option<Value>,
    /// The channels that have been used.
    pub warned: HashSet<Rc<str>>,
    written: usize,
}

impl<'a> Unit<'a> {
    pub fn new(module: &'a mut Module, pass: &'a Pass) -> Self {
        Self {
            place: module.start.clone(),
            module,
            pass,
            scopes: vec![HashMap::new()],
            functions: HashMap::new(),
            defines: HashMap::new(),
            lines: Vec::new(),
            temporaries: 0,
            function: None,
            changed: HashSet::new(),
            inputs: Vec::new(),
            start: Vec::new(),
            color: None,
            warned: HashSet::new(),
            written: 0,
        }
    }

    pub fn find(&self, name: &str) -> Option<&Symbol> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    pub fn declare(&mut self, name: &Token, symbol: Symbol) -> Outcome {
        match self.scopes.last_mut().and_then(|scope| scope.insert(name.text.clone(), symbol)) {
            None | Some(Symbol::Input(_)) => Ok(()),
            Some(_) => Err(name.error(format!("`{}` is declared twice", name.text))),
        }
    }

    pub fn line(&mut self, text: impl Into<String>) {
        let text = text.into();
        self.written += text.len() + 64;
        self.lines.push(Line { depth: 0, text, place: self.place.clone() });
    }

    pub fn check_size(&self, more: usize) -> Outcome {
        match self.written.saturating_add(more) {
            ..=MAX_WRITTEN => Ok(()),
            _ => {
                Err(self.place.clone().error(format!("the translation passes the limit of {} MiB", MAX_WRITTEN >> 20)))
            }
        }
    }

    pub fn indent(&mut self, lines: Vec<Line>) {
        self.lines.extend(lines.into_iter().map(|line| Line { depth: line.depth + 1, ..line }));
    }

    /// `head {`, the lines, and `}`.
    pub fn braces(&mut self, head: &str, lines: Vec<Line>) {
        self.line(format!("{head} {{").trim_start());
        self.indent(lines);
        self.line("}");
    }

    /// Returns the lines that `work` writes, rather than adding them.
    pub fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<(Vec<Line>, T)> {
        let (outer, place) = (std::mem::take(&mut self.lines), self.place.clone());
        let result = work(self)?;
        self.place = place;
        Ok((std::mem::replace(&mut self.lines, outer), result))
    }

    /// Like [`Self::apart`], in a scope of its own.
    pub fn scoped(&mut self, work: impl FnOnce(&mut Self) -> Outcome) -> Outcome<Vec<Line>> {
        self.scopes.push(HashMap::new());
        let (lines, ()) = self.apart(work)?;
        self.scopes.pop();
        Ok(lines)
    }

    pub fn temporary(&mut self) -> String {
        loop {
            self.temporaries += 1;
            let name = format!("t{}", self.temporaries);
            if !self.module.is_word(&name) {
                return name;
            }
        }
    }

    /// Evaluates it here and now.
    pub fn store(&mut self, value: &Value) -> Value {
        let name = self.temporary();
        self.line(format!("let {name} = {};", value.text));
        value.under_name(name, Nature::Settled)
    }

    /// Hides a constant from naga, which sees through a `let`.
    pub fn disguise(&mut self, value: &Value) -> Value {
        let name = self.temporary();
        self.line(format!("var {name} = {};", value.text));
        value.under_name(name, Nature::Settled)
    }

    /// Safe from the statements that follow.
    pub fn settle(&mut self, value: Value) -> Value {
        if value.nature > Nature::Settled { self.store(&value) } else { value }
    }

    /// Fit to be written several times.
    pub fn repeatable(&mut self, value: Value) -> Value {
        let is_short = value.text.len() < if value.nature == Nature::Constant { 200 } else { 30 };
        let is_cheap = value.nature == Nature::Constant || value.level <= Level::Unary && value.nature < Nature::Active;
        if is_short && is_cheap { value } else { self.store(&value) }
    }

    pub fn comments(&mut self, comments: &[Token]) {
        for comment in comments {
            self.place = comment.place.clone();
            if comment.breaks > 1 {
                self.line("");
            }
            comment_lines(&comment.text).for_each(|line| self.line(line));
        }
    }

    /// Writes what `work` makes of `item`, with the comments around it.
    pub fn commented<T>(&mut self, item: &Commented<T>, work: impl FnOnce(&mut Self, &T) -> Outcome) -> Outcome {
        self.comments(&item.above);
        self.place = item.place.clone();
        if item.after_gap {
            self.line("");
        }
        let count = self.lines.len();
        work(self, &item.inner)?;
        for comment in item.beside.iter().flat_map(|comment| comment_lines(&comment.text)) {
            match self.lines[count..].last_mut() {
                Some(last) => last.text.extend([" ", &comment]),
                None => self.line(comment),
            }
        }
        self.check_size(0)
    }
}
