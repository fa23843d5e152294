//! `#define`, and the expansion of macros.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::super::lex::{self, Constant, Kind, Token};
use crate::diagnostic::Diagnostic;

/// For all the macros of one pass.
const MAX_EXPANDED: usize = 2_000_000;
const MOST_PARAMETERS: usize = 256;
const MAX_NESTING: usize = 256;

struct Macro {
    parameters: Option<Vec<Rc<str>>>,
    body: Vec<Token>,
}

enum Pending {
    Token(Token),
    EndOf(Rc<str>),
}

#[derive(Default)]
pub struct Macros {
    defined: HashMap<Rc<str>, Rc<Macro>>,
    expanding: HashSet<Rc<str>>,
    expanded: usize,
    pub numbering: Numbering,
}

/// Holds what the last `#line` of the current file said.
#[derive(Clone, Copy, Default)]
pub struct Numbering {
    /// This is added to a line's true number.
    pub line_offset: i64,
    pub file: i64,
}

impl Macros {
    pub fn has(&self, name: &str) -> bool {
        self.defined.contains_key(name) || matches!(name, "__LINE__" | "__FILE__")
    }

    pub fn forget(&mut self, name: &str) {
        self.defined.remove(name);
    }

    pub fn define(&mut self, name: &Token, rest: &[Token], comment: Option<Token>) -> Result<(), Diagnostic> {
        let (mut parameters, mut body) = (None, rest.to_vec());
        if rest.first().is_some_and(|first| first.is("(") && !first.after_space) {
            let close = rest.iter().position(|token| token.is(")"));
            let close = close.ok_or_else(|| rest[0].error("this bracket is not closed"))?;
            if close > 2 * MOST_PARAMETERS {
                return Err(name.error(format!("a macro may have {MOST_PARAMETERS} parameters at most")));
            }
            let names = body.drain(..=close).filter(|token| token.kind == Kind::Word);
            parameters = Some(names.map(|token| token.text).collect());
        }
        let is_bracketed = matches!(&body[..], [open, _, close] if open.is("(") && close.is(")"));
        if parameters.is_none()
            && let [number] | [_, number, _] = &mut body[..]
            && number.kind == Kind::Number
            && (is_bracketed || rest.len() == 1)
        {
            number.constant = Some(Rc::new(Constant { name: name.clone(), comment }));
        }
        self.defined.insert(name.text.clone(), Rc::new(Macro { parameters, body }));
        Ok(())
    }

    pub fn expand(&mut self, tokens: Vec<Token>, depth: usize) -> Result<Vec<Token>, Diagnostic> {
        let mut pending: Vec<_> = tokens.into_iter().rev().map(Pending::Token).collect();
        let mut done = Vec::with_capacity(pending.len());
        while let Some(mut token) = self.next(&mut pending) {
            if let Some(number) = self.position(&token) {
                token = Token { kind: Kind::Number, text: number.to_string().into(), ..token };
            }
            let known = self.defined.get(&token.text).filter(|_| token.kind == Kind::Word && !token.spent).cloned();
            let Some(known) = known.filter(|known| known.parameters.is_none() || is_called(&pending)) else {
                done.push(token);
                continue;
            };
            let arguments = if known.parameters.is_some() { self.arguments(&token, &mut pending)? } else { Vec::new() };
            if depth > MAX_NESTING {
                return Err(token.error(format!("macros are nested more than {MAX_NESTING} deep")));
            }
            let mut body = self.substitute(&token, &known, &arguments, depth)?;
            if let Some(first) = body.first_mut() {
                first.breaks = token.breaks;
            }
            self.expanding.insert(token.text.clone());
            pending.push(Pending::EndOf(token.text));
            pending.extend(body.into_iter().rev().map(Pending::Token));
        }
        Ok(done)
    }

    fn position(&self, token: &Token) -> Option<i64> {
        match &*token.text {
            "__LINE__" => Some(token.place.line() as i64 + self.numbering.line_offset),
            "__FILE__" => Some(self.numbering.file),
            _ => None,
        }
    }

    fn next(&mut self, pending: &mut Vec<Pending>) -> Option<Token> {
        loop {
            match pending.pop()? {
                Pending::EndOf(name) => drop(self.expanding.remove(&name)),
                Pending::Token(token) => {
                    return Some(Token { spent: token.spent || self.expanding.contains(&token.text), ..token });
                }
            }
        }
    }

    fn arguments(&mut self, name: &Token, pending: &mut Vec<Pending>) -> Result<Vec<Vec<Token>>, Diagnostic> {
        let (mut arguments, mut current, mut open) = (Vec::new(), Vec::new(), 0);
        loop {
            let token = self.next(pending);
            let token = token.ok_or_else(|| name.error(format!("the `(` after `{}` is not closed", name.text)))?;
            self.spend(1, name)?;
            open += i32::from(token.is("("));
            match (&*token.text, open) {
                ("(", 1) => {}
                (",", 1) => arguments.push(std::mem::take(&mut current)),
                (")", 1) => return Ok(arguments.into_iter().chain([current]).collect()),
                _ if token.kind == Kind::Comment => {}
                (text, _) => {
                    open -= i32::from(text == ")");
                    current.push(Token { breaks: 0, ..token });
                }
            }
        }
    }

    fn spend(&mut self, tokens: usize, name: &Token) -> Result<(), Diagnostic> {
        self.expanded += tokens + 1;
        match self.expanded {
            ..=MAX_EXPANDED => Ok(()),
            _ => Err(name.error(format!("macros expand to more than the limit of {MAX_EXPANDED} tokens"))),
        }
    }

    fn substitute(
        &mut self,
        name: &Token,
        known: &Macro,
        arguments: &[Vec<Token>],
        depth: usize,
    ) -> Result<Vec<Token>, Diagnostic> {
        let parameters = known.parameters.as_deref().unwrap_or_default();
        let is_bare = parameters.is_empty() && arguments.iter().all(Vec::is_empty);
        if parameters.len() != arguments.len() && !is_bare {
            let (wanted, given) = (parameters.len(), arguments.len());
            return Err(name.error(format!("the macro `{}` takes {wanted} arguments, but gets {given}", name.text)));
        }
        let (mut body, mut expanded) = (Vec::<Token>::new(), vec![None; arguments.len()]);
        let mut last_length = 0;
        self.spend(known.body.len() / 2, name)?;
        for (at, token) in known.body.iter().enumerate().filter(|(_, token)| !token.is("##")) {
            let [joins_last, joins_next] =
                [at.wrapping_sub(1), at + 1].map(|at| known.body.get(at).is_some_and(|other| other.is("##")));
            let mut piece = match parameters.iter().position(|parameter| *parameter == token.text) {
                Some(index) if joins_last || joins_next => arguments[index].clone(),
                Some(index) => match &mut expanded[index] {
                    Some(done) => Vec::clone(done),
                    slot => slot.insert(self.expand(arguments[index].clone(), depth + 1)?).clone(),
                },
                None => vec![Token { place: name.place.clone(), breaks: 0, ..token.clone() }],
            };
            self.spend(piece.len(), name)?;
            if let (Some(first), true) = (piece.first(), joins_last && last_length > 0)
                && let Some(last) = body.pop()
            {
                self.spend(last.text.len() + first.text.len(), name)?;
                piece.splice(..1, lex::tokens_at(&format!("{}{}", last.text, first.text), &name.place));
            }
            last_length = piece.len() + if joins_last { last_length } else { 0 };
            body.extend(piece);
        }
        Ok(body)
    }
}

fn is_called(pending: &[Pending]) -> bool {
    let next = pending.iter().rev().find_map(|next| match next {
        Pending::Token(token) if token.kind != Kind::Comment => Some(token),
        _ => None,
    });
    next.is_some_and(|next| next.is("("))
}
