//! This module limits the length of expressions, functions and files.
//!
//! It counts lexemes one at a time, so that a text past a limit is refused before it is held as a tree.

use std::ops::Range;

use crate::syntax::lexer::{LexemeKind, Lexer};

/// naga recurses over chains of operators, of `else`s and of declarations.
const LONGEST_CHAIN: usize = 20_000;
/// naga passes over all of a function's expressions for each one that it adds, so time grows with their square.
const LONGEST_FUNCTION: u64 = 100_000;

pub fn check(text: &str) -> Result<(), (Range<usize>, String)> {
    // Each thing that is counted takes a byte at least, so most files are too short to pass any limit.
    if text.len() <= LONGEST_CHAIN {
        return Ok(());
    }
    let mut counts = Counts::default();
    for lexeme in Lexer::new(text) {
        counts.add(lexeme.kind, &text[lexeme.span.range()]);
        if let Some(message) = counts.passed_limit() {
            return Err((lexeme.span.range(), message));
        }
    }
    Ok(())
}

#[derive(Default)]
struct Counts {
    open_braces: usize,
    is_in_function: bool,
    /// This is set where a sign can only belong to the number that follows it.
    starts_operand: bool,
    /// This counts within the current statement.
    operators: usize,
    elses: usize,
    declarations: usize,
    global_expressions: u64,
    function_expressions: u64,
    /// This adds up how many earlier expressions naga passes over.
    expressions_visited: u64,
}

impl Counts {
    fn add(&mut self, kind: LexemeKind, text: &str) {
        match text {
            "{" => {
                self.open_braces += 1;
                self.operators = 0;
            }
            "}" => {
                self.open_braces = self.open_braces.saturating_sub(1);
                self.is_in_function &= self.open_braces > 0;
            }
            ";" => self.operators = 0,
            "(" | ")" | "," | "]" | ":" => {}
            _ if kind == LexemeKind::Number => *self.expressions() += 1,
            _ => self.add_name_or_operator(kind, text),
        }
        self.starts_operand = matches!(text, "(" | ",");
    }

    fn add_name_or_operator(&mut self, kind: LexemeKind, text: &str) {
        match text {
            "fn" => {
                self.declarations += 1;
                self.is_in_function |= self.open_braces == 0;
                self.function_expressions = 0;
            }
            "struct" | "alias" | "override" => self.declarations += 1,
            "else" => self.elses += 1,
            // A long table of numbers is no chain, so their signs do not count.
            _ if kind == LexemeKind::Symbol && !self.starts_operand => self.operators += 1,
            _ => {}
        }
        *self.expressions() += 1;
        self.expressions_visited += *self.expressions();
    }

    fn expressions(&mut self) -> &mut u64 {
        if self.is_in_function { &mut self.function_expressions } else { &mut self.global_expressions }
    }

    fn passed_limit(&self) -> Option<String> {
        if self.expressions_visited > LONGEST_FUNCTION.pow(2) / 2 {
            let place = if self.is_in_function { "in one function" } else { "outside functions" };
            return Some(format!("more than the limit of {LONGEST_FUNCTION} names and operators {place}"));
        }
        let chains = [
            (self.operators, "operators in one expression"),
            (self.elses, "`else`s"),
            (self.declarations, "declarations"),
        ];
        let (_, what) = chains.iter().find(|(count, _)| *count > LONGEST_CHAIN)?;
        Some(format!("more than the limit of {LONGEST_CHAIN} {what}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_operator_that_passes_the_limit_is_named() {
        let sum = |count| format!("fn f() {{ x{}; }}", "+1".repeat(count));
        assert_eq!(check(&sum(LONGEST_CHAIN)), Ok(()));
        let (range, message) = check(&sum(LONGEST_CHAIN + 1)).unwrap_err();
        assert_eq!(range.start, "fn f() { x".len() + 2 * LONGEST_CHAIN);
        assert!(message.ends_with("operators in one expression"));
    }

    #[test]
    fn a_table_of_signed_numbers_is_no_chain() {
        assert_eq!(check(&format!("const a = array({});", "-1, ".repeat(2 * LONGEST_CHAIN))), Ok(()));
    }
}
