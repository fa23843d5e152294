//! This module holds the state of one pass's translation: the names in scope, and the lines written so far.
//! What GLSL and HLSL do differently, the translator leaves to a [`Language`].

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use naga::FastHashMap;

use super::grammar::Grammar;
use super::module::{Line, WgslModule, comment_lines};
use super::syntax::{Commented, Expression};
use super::types::{Conversion, Type};
use super::value::{Precedence, Purity, Value};
use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::lex::Token;

/// The text is limited, since falling through cases and comparing arrays both repeat it.
const MAX_WRITTEN: usize = crate::files::disk::MAX_BYTES;

pub type Translated<T = ()> = Result<T, Diagnostic>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    Local,
    /// This is an `out` parameter.
    Pointer,
    /// This is a global, or anything else that can be assigned to but not pointed at.
    Global,
}

#[derive(Clone)]
pub enum Symbol {
    Variable(Value, Access),
    Type(Type),
    /// The name is declared as this type, and the host supplies it if it is ever used.
    Input(Type),
}

#[derive(PartialEq)]
pub struct Parameter {
    pub ty: Type,
    /// This is set for `out` and `inout`.
    pub is_out: bool,
}

pub struct Signature {
    /// This is the function's index among the items of the module.
    pub item: usize,
    pub parameters: Vec<Parameter>,
    /// These are the values of the last parameters, for a call that leaves them out.
    pub defaults: Vec<Value>,
    pub returns: Type,
    /// This is set if the first parameter is the object of a member function, which need not be a variable.
    pub is_member: bool,
}

/// Gives the rules of a language. The type that implements it holds what only that language needs to know of a pass.
pub trait Language: Sized {
    const GRAMMAR: Grammar;
    /// This is set if `&&` and `||` evaluate their right side only where it matters.
    const SHORT_CIRCUITS: bool;
    /// A function of the user's hides a built-in one if its arguments need no more than this.
    const HIDES_BUILTIN: Conversion;

    /// Returns the name of the pass, which tells its declarations from unequal copies in other passes.
    fn name(&self) -> &str;

    /// Returns whether the shader's y runs up the rows of its target, and so against WGSL's.
    fn has_y_up(&self) -> bool;

    /// Returns what it takes for a value of one type to stand where the other is due, if it may.
    fn conversion(from: &Type, to: &Type) -> Option<Conversion>;

    /// Makes a conversion that [`Self::conversion`] allows.
    fn convert(translator: &mut Translator<Self>, value: Value, ty: &Type) -> Value;

    /// Returns the components that the letters after a dot pick.
    fn components(ty: &Type, letters: &str) -> Option<Vec<usize>>;

    /// Returns what the host gives for a name that no variable has. `declared` is the type of a [`Symbol::Input`].
    fn input(translator: &mut Translator<Self>, name: &Token, declared: Option<&Type>) -> Translated<Value>;

    /// Returns whether the code may assign to what [`Self::input`] gives for this name.
    fn is_writable_input(&self, name: &str) -> bool;

    /// Translates an expression, if the language has a rule of its own for it.
    fn own_expression(translator: &mut Translator<Self>, expression: &Expression) -> Translated<Option<Value>>;

    /// Returns `None` if the operator cannot combine these.
    fn binary(
        translator: &mut Translator<Self>,
        left: Value,
        operator: &str,
        right: Value,
    ) -> Translated<Option<Value>>;

    /// Translates an initialiser in braces, which has these parts.
    fn list(translator: &mut Translator<Self>, parts: &[Expression], ty: &Type, place: &Place) -> Translated<Value>;

    fn builtin_names() -> impl Iterator<Item = &'static str>;

    /// Returns whether a built-in function has an `out` parameter at this index.
    fn builtin_writes(function: &str, at: usize) -> bool;

    /// Calls a built-in function, and adds what it leaves in each `out` parameter to `written`, in order. Returns
    /// `None` if there is no such function, or none for these arguments.
    fn builtin(
        translator: &mut Translator<Self>,
        name: &str,
        values: &[Value],
        written: &mut Vec<Value>,
    ) -> Option<Value>;

    /// Translates the arguments of a call, if what one of them means depends on the others.
    fn own_arguments(_: &mut Translator<Self>, _function: &Token, _: &[Expression]) -> Translated<Option<Vec<Value>>> {
        Ok(None)
    }

    /// Hears of each call of one of the shader's own functions.
    fn note_call(&mut self, _callee: &Rc<Signature>, _place: &Place) {}
}

pub struct Translator<'a, L> {
    pub module: &'a mut WgslModule,
    pub language: L,
    pub scopes: Vec<FastHashMap<Rc<str>, Symbol>>,
    pub functions: FastHashMap<Rc<str>, Vec<Rc<Signature>>>,
    /// This has the `const` that stands for each `#define` of a number, by the address of that definition.
    pub defines: HashMap<usize, String>,
    pub lines: Vec<Line>,
    /// This is the place of the statement that is being translated.
    pub place: Place,
    pub temporaries: usize,
    pub function: Option<Rc<Signature>>,
    /// The current function may assign to these names.
    pub changed: HashSet<Rc<str>>,
    /// The current function uses these variables after the `for` that declares them.
    pub outlive_loops: HashSet<Rc<str>>,
    /// The entry point runs these lines, to set the globals that are no constants.
    pub start: Vec<Line>,
    written: usize,
}

impl<'a, L: Language> Translator<'a, L> {
    pub fn new(module: &'a mut WgslModule, language: L) -> Self {
        Self {
            place: module.start.clone(),
            module,
            language,
            scopes: vec![FastHashMap::default()],
            functions: FastHashMap::default(),
            defines: HashMap::new(),
            lines: Vec::new(),
            temporaries: 0,
            function: None,
            changed: HashSet::new(),
            outlive_loops: HashSet::new(),
            start: Vec::new(),
            written: 0,
        }
    }

    pub fn find(&self, name: &str) -> Option<&Symbol> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    pub fn declare(&mut self, name: &Token, symbol: Symbol) -> Translated {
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

    pub fn check_size(&self, more: usize) -> Translated {
        if self.written.saturating_add(more) > MAX_WRITTEN {
            let message = format!("the translation passes the limit of {} MiB", MAX_WRITTEN >> 20);
            return Err(self.place.clone().error(message));
        }
        Ok(())
    }

    /// Counts text that is about to be made against the limit, where a short expression gives much of it.
    pub fn count_text(&mut self, bytes: usize) -> Translated {
        self.written += bytes;
        self.check_size(0)
    }

    pub fn indent(&mut self, lines: Vec<Line>) {
        self.lines.extend(lines.into_iter().map(|line| Line { depth: line.depth + 1, ..line }));
    }

    /// Writes `head {`, the lines, and `}`.
    pub fn braces(&mut self, head: &str, lines: Vec<Line>) {
        self.line(format!("{head} {{").trim_start());
        self.indent(lines);
        self.line("}");
    }

    /// Returns the lines that `work` writes, rather than adding them.
    pub fn capture_lines<T>(&mut self, work: impl FnOnce(&mut Self) -> Translated<T>) -> Translated<(Vec<Line>, T)> {
        let outer = std::mem::take(&mut self.lines);
        let place = self.place.clone();
        let result = work(self)?;
        self.place = place;
        Ok((std::mem::replace(&mut self.lines, outer), result))
    }

    /// Works like [`Self::capture_lines`], in a scope of its own.
    pub fn capture_scope(&mut self, work: impl FnOnce(&mut Self) -> Translated) -> Translated<Vec<Line>> {
        self.scopes.push(FastHashMap::default());
        let (lines, ()) = self.capture_lines(work)?;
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

    /// Evaluates the value at this point, into a `let`.
    pub fn store(&mut self, value: &Value) -> Value {
        let name = self.temporary();
        self.line(format!("let {name} = {};", value.text));
        value.under_name(name, Purity::Immutable)
    }

    /// Hides a constant from naga, which sees through a `let`.
    pub fn hide_constant(&mut self, value: &Value) -> Value {
        let name = self.temporary();
        self.line(format!("var {name} = {};", value.text));
        value.under_name(name, Purity::Immutable)
    }

    /// Stores the value if the statements that follow could change it.
    pub fn store_if_mutable(&mut self, value: Value) -> Value {
        if value.purity > Purity::Immutable { self.store(&value) } else { value }
    }

    /// Stores the value unless it is short and cheap enough to be written several times.
    pub fn repeatable(&mut self, value: Value) -> Value {
        let longest = if value.purity == Purity::Constant { 200 } else { 30 };
        let is_short = value.text.len() < longest;
        let is_cheap = value.purity == Purity::Constant
            || value.precedence <= Precedence::Unary && value.purity < Purity::Effectful;
        if is_short && is_cheap { value } else { self.store(&value) }
    }

    pub fn comments(&mut self, comments: &[Token]) {
        for comment in comments {
            self.place = comment.place.clone();
            if comment.breaks > 1 {
                self.line("");
            }
            for line in comment_lines(&comment.text) {
                self.line(line);
            }
        }
    }

    /// Writes what `work` makes of `item`, with the comments around it.
    pub fn commented<T>(&mut self, item: &Commented<T>, work: impl FnOnce(&mut Self, &T) -> Translated) -> Translated {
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
