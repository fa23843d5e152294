//! Refuses WGSL that would cost naga its stack, minutes or gigabytes. naga cannot be stopped once it has begun.

use std::collections::HashMap;
use std::ops::Range;

use super::lexer::{LexemeKind as Kind, Lexer};

const LONGEST_CHAIN: usize = 20_000;
/// naga passes over all of a function's expressions for each one that it adds, so time grows with their square.
const LONGEST_FUNCTION: u64 = 100_000;
/// naga spells out a constant or a struct in full wherever it is named.
const MOST_PARTS: u64 = 16_000_000;
/// With no larger constant or struct, the other limits keep the parts few enough.
const FEW_PARTS: u64 = 256;

type Excess = (Range<usize>, String);

/// Where `text` passes a limit, and which.
pub fn excess(text: &str) -> Option<Excess> {
    let (mut length, mut parts) = (Length::default(), Parts::default());
    for lexeme in lexemes(text) {
        if let Err(message) = length.take(&lexeme) {
            return Some((lexeme.range, message));
        }
        parts.take(&lexeme);
    }
    parts.excess(text)
}

struct Lexeme<'a> {
    text: &'a str,
    range: Range<usize>,
    kind: Kind,
    /// Which function it is in, counting from 1; 0 for none.
    scope: usize,
}

/// These are read one at a time, so that a text past a limit is refused before it is held as a tree.
fn lexemes(source: &str) -> impl Iterator<Item = Lexeme<'_>> {
    let (mut functions, mut in_function, mut braces) = (0, false, 0_usize);
    Lexer::new(source).map(move |lexeme| {
        let range = lexeme.span.range();
        let text = &source[range.clone()];
        match text {
            "fn" if braces == 0 => (functions, in_function) = (functions + 1, true),
            "{" => braces += 1,
            "}" => (braces, in_function) = (braces.saturating_sub(1), in_function && braces > 1),
            _ => {}
        }
        Lexeme { text, range, kind: lexeme.kind, scope: if in_function { functions } else { 0 } }
    })
}

#[derive(Default)]
struct Length {
    operators: usize,
    branches: usize,
    declarations: usize,
    after_operand: bool,
    /// So far outside all functions, and in the current one.
    expressions: [u64; 2],
    passed_over: u64,
}

impl Length {
    fn take(&mut self, lexeme: &Lexeme) -> Result<(), String> {
        let is_term = match (lexeme.kind, lexeme.text) {
            (Kind::Number, _) => false,
            (_, ";" | "{") => {
                self.operators = 0;
                false
            }
            (_, "(" | ")" | "," | "]" | ":" | "}") => false,
            // A long table of numbers is no chain, so their signs do not count.
            (Kind::Symbol, _) => {
                self.operators += usize::from(self.after_operand);
                true
            }
            (_, word) => {
                self.branches += usize::from(word == "else");
                self.declarations += usize::from(matches!(word, "fn" | "struct" | "alias" | "override"));
                if word == "fn" {
                    self.expressions[1] = 0;
                }
                true
            }
        };
        self.after_operand = !matches!(lexeme.text, "(" | ",");
        let expressions = &mut self.expressions[usize::from(lexeme.scope > 0)];
        *expressions += u64::from(is_term || lexeme.kind == Kind::Number);
        self.passed_over += if is_term { *expressions } else { 0 };
        if self.passed_over > LONGEST_FUNCTION.pow(2) / 2 {
            let place = if lexeme.scope > 0 { "in one function" } else { "outside functions" };
            return Err(format!("more than the limit of {LONGEST_FUNCTION} names and operators {place}"));
        }
        let counts = [
            (self.operators, "operators in one expression"),
            (self.branches, "`else`s"),
            (self.declarations, "declarations"),
        ];
        let passed = counts.iter().find(|(count, _)| *count > LONGEST_CHAIN);
        passed.map_or(Ok(()), |(_, what)| Err(format!("more than the limit of {LONGEST_CHAIN} {what}")))
    }
}

type Name<'a> = (usize, &'a str);

/// What each `const`, `let`, `alias` and `struct` is made of: thirty lines that each double the last make billions.
#[derive(Default)]
struct Parts<'a> {
    /// Each part with what it is passed to, if anything. A number has no name.
    made_of: HashMap<Name<'a>, Vec<(&'a str, &'a str)>>,
    counts: HashMap<Name<'a>, u64>,
    open: Option<(Name<'a>, Vec<(&'a str, &'a str)>)>,
    callees: Vec<&'a str>,
    previous: &'a str,
    is_after_value: bool,
}

impl<'a> Parts<'a> {
    fn take(&mut self, lexeme: &Lexeme<'a>) {
        let previous = std::mem::replace(&mut self.previous, lexeme.text);
        let is_after_value = std::mem::replace(&mut self.is_after_value, lexeme.kind != Kind::Symbol);
        let Some((_, parts)) = &mut self.open else {
            let is_declared = matches!(previous, "const" | "let" | "alias" | "struct");
            self.open = is_declared.then(|| ((lexeme.scope, lexeme.text), Vec::new()));
            return self.callees.clear();
        };
        if is_after_value && matches!(lexeme.text, "," | ")" | ";" | "}") {
            parts.push((self.callees.last().copied().unwrap_or_default(), previous));
        }
        match lexeme.text {
            "(" => self.callees.push(previous),
            ")" => _ = self.callees.pop(),
            ";" | "}" => self.made_of.extend(self.open.take()),
            _ => {}
        }
    }

    fn count(&mut self, (scope, word): Name<'a>) -> u64 {
        let is_known = |name: &Name| self.counts.contains_key(name) || self.made_of.contains_key(name);
        let Some(name) = [(scope, word), (0, word)].into_iter().find(is_known) else { return 1 };
        let Some(parts) = self.made_of.remove(&name) else { return self.counts[&name] };
        self.counts.insert(name, 1);
        let mut count = 0_u64;
        for (callee, part) in parts {
            // What an operator or a function makes of its operands is no larger than they are.
            let is_built = matches!(callee, "" | "array" | ">" | ">>") || self.count((0, callee)) > 1;
            count = count.saturating_add(if is_built { self.count((name.0, part)) } else { 0 });
        }
        self.counts.insert(name, count.max(1));
        count.max(1)
    }

    fn excess(mut self, text: &'a str) -> Option<Excess> {
        let names: Vec<Name> = self.made_of.keys().copied().collect();
        names.into_iter().map(|name| self.count(name)).max().filter(|&largest| largest > FEW_PARTS)?;
        let mut total = 0_u64;
        let culprit = lexemes(text).filter(|lexeme| lexeme.kind == Kind::Word).find(|lexeme| {
            total = total.saturating_add(self.count((lexeme.scope, lexeme.text)));
            total > MOST_PARTS
        })?;
        let message = format!("with each use spelled out, constants and structs pass the limit of {MOST_PARTS} values");
        Some((culprit.range, message))
    }
}
