//! This module defines and expands macros, as C's preprocessor does.

use std::rc::Rc;

use naga::{FastHashMap, FastHashSet};

use crate::diagnostic::Diagnostic;
use crate::dialect::lex::{self, Kind, NamedNumber, Token};

/// All the macros of one pass may expand to this many tokens.
const MAX_EXPANDED: usize = 2_000_000;
const MAX_PARAMETERS: usize = 256;
const MAX_NESTING: usize = 256;

struct Macro {
    /// This is `None` for a macro that is used without brackets.
    parameters: Option<Vec<Rc<str>>>,
    body: Vec<Token>,
}

enum Pending {
    Token(Token),
    /// The body of this macro ends here, so its name can be expanded again.
    EndOf(Rc<str>),
}

/// Holds what is still to be read.
struct Input {
    /// These come first, from the last to the first.
    expansions: Vec<Pending>,
    rest: std::vec::IntoIter<Token>,
}

#[derive(Clone, Default)]
pub struct Macros {
    defined: FastHashMap<Rc<str>, Rc<Macro>>,
    expanding: FastHashSet<Rc<str>>,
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
        let mut parameters = None;
        let mut body = rest.to_vec();
        if rest.first().is_some_and(|first| first.is("(") && !first.after_space) {
            let close = rest.iter().position(|token| token.is(")"));
            let close = close.ok_or_else(|| rest[0].error("this bracket is not closed"))?;
            if close > 2 * MAX_PARAMETERS {
                return Err(name.error(format!("a macro may have {MAX_PARAMETERS} parameters at most")));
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
            number.constant = Some(Rc::new(NamedNumber { name: name.clone(), comment }));
        }
        self.defined.insert(name.text.clone(), Rc::new(Macro { parameters, body }));
        Ok(())
    }

    pub fn expand(&mut self, tokens: Vec<Token>, depth: usize) -> Result<Vec<Token>, Diagnostic> {
        let mut done = Vec::with_capacity(tokens.len());
        self.expand_into(tokens, depth, &mut done).map(|()| done)
    }

    /// Works like [`Self::expand`], and adds the result to `done`.
    pub fn expand_into(&mut self, tokens: Vec<Token>, depth: usize, done: &mut Vec<Token>) -> Result<(), Diagnostic> {
        let mut pending = Input { expansions: Vec::new(), rest: tokens.into_iter() };
        while let Some(mut token) = self.next(&mut pending) {
            if token.kind != Kind::Word {
                done.push(token);
                continue;
            }
            if follows_defined(done) {
                token.is_unexpandable = true;
            } else if let Some(number) = self.position(&token) {
                token = Token { kind: Kind::Number, text: number.to_string().into(), ..token };
            }
            let known =
                self.defined.get(&token.text).filter(|_| token.kind == Kind::Word && !token.is_unexpandable).cloned();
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
            pending.expansions.push(Pending::EndOf(token.text));
            pending.expansions.extend(body.into_iter().rev().map(Pending::Token));
        }
        Ok(())
    }

    fn position(&self, token: &Token) -> Option<i64> {
        match &*token.text {
            "__LINE__" => Some(token.place.line() as i64 + self.numbering.line_offset),
            "__FILE__" => Some(self.numbering.file),
            _ => None,
        }
    }

    fn next(&mut self, pending: &mut Input) -> Option<Token> {
        loop {
            match pending.expansions.pop().or_else(|| pending.rest.next().map(Pending::Token))? {
                Pending::EndOf(name) => drop(self.expanding.remove(&name)),
                Pending::Token(mut token) => {
                    token.is_unexpandable |= token.kind == Kind::Word && self.expanding.contains(&token.text);
                    return Some(token);
                }
            }
        }
    }

    fn arguments(&mut self, name: &Token, pending: &mut Input) -> Result<Vec<Vec<Token>>, Diagnostic> {
        let mut arguments = Vec::new();
        let mut current = Vec::new();
        let mut open = 0;
        loop {
            let token = self.next(pending);
            let token = token.ok_or_else(|| name.error(format!("the `(` after `{}` is not closed", name.text)))?;
            self.count_expanded(1, name)?;
            open += i32::from(token.is("("));
            match (&*token.text, open) {
                ("(", 1) => {}
                (",", 1) => arguments.push(std::mem::take(&mut current)),
                (")", 1) => {
                    arguments.push(current);
                    return Ok(arguments);
                }
                _ if token.kind == Kind::Comment => {}
                (text, _) => {
                    open -= i32::from(text == ")");
                    current.push(Token { breaks: 0, ..token });
                }
            }
        }
    }

    fn count_expanded(&mut self, tokens: usize, name: &Token) -> Result<(), Diagnostic> {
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
            let wanted = parameters.len();
            let given = arguments.len();
            return Err(name.error(format!("the macro `{}` takes {wanted} arguments, but gets {given}", name.text)));
        }
        let mut body = Vec::<Token>::new();
        let mut expanded = vec![None; arguments.len()];
        let mut last_length = 0;
        self.count_expanded(known.body.len() / 2, name)?;
        for (at, token) in known.body.iter().enumerate().filter(|(_, token)| !token.is("##")) {
            let joins_last = at > 0 && known.body[at - 1].is("##");
            let joins_next = known.body.get(at + 1).is_some_and(|next| next.is("##"));
            let mut piece = match parameters.iter().position(|parameter| *parameter == token.text) {
                Some(index) if joins_last || joins_next => arguments[index].clone(),
                Some(index) => match &mut expanded[index] {
                    Some(done) => Vec::clone(done),
                    slot => slot.insert(self.expand(arguments[index].clone(), depth + 1)?).clone(),
                },
                None => vec![Token { place: name.place.clone(), breaks: 0, ..token.clone() }],
            };
            self.count_expanded(piece.len(), name)?;
            if joins_last
                && last_length > 0
                && let Some(first) = piece.first()
                && let Some(last) = body.pop()
            {
                self.count_expanded(last.text.len() + first.text.len(), name)?;
                piece.splice(..1, lex::tokens_at(&format!("{}{}", last.text, first.text), &name.place));
            }
            last_length = piece.len() + if joins_last { last_length } else { 0 };
            body.extend(piece);
        }
        Ok(body)
    }
}

/// Returns whether the next token is the name that `defined` asks about.
pub fn follows_defined(before: &[Token]) -> bool {
    before.iter().rev().take(2).find(|token| !token.is("(")).is_some_and(|token| token.is("defined"))
}

fn is_called(pending: &Input) -> bool {
    let expanded = pending.expansions.iter().rev().filter_map(|next| match next {
        Pending::Token(token) => Some(token),
        Pending::EndOf(_) => None,
    });
    expanded.chain(pending.rest.as_slice()).find(|next| next.kind != Kind::Comment).is_some_and(|next| next.is("("))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::File;

    fn expanded(definitions: &[&str], text: &str) -> String {
        let place = File::new("a", "").place(0..0);
        let mut macros = Macros::default();
        for definition in definitions {
            let tokens = lex::tokens_at(definition, &place);
            macros.define(&tokens[0], &tokens[1..], None).unwrap();
        }
        let tokens = macros.expand(lex::tokens_at(text, &place), 0).unwrap();
        tokens.iter().map(|token| &*token.text).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_macro_is_not_expanded_inside_itself() {
        assert_eq!(expanded(&["A B + A", "B A"], "A"), "A + A");
        assert_eq!(expanded(&["F(x) x * F"], "F(F(1)) F"), "1 * F * F F");
    }

    #[test]
    fn arguments_are_expanded_unless_they_are_pasted() {
        assert_eq!(expanded(&["N 2", "J(a, b) a ## b + b"], "J(vec, N) J(, (1, 3))"), "vecN + 2 ( 1 , 3 ) + ( 1 , 3 )");
    }
}
