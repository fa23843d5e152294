//! This module cuts the branches of other passes out of one pass's code.
//!
//! All passes share one `main`, which tests `PASSINDEX`. Left whole, each pass would read every buffer. That would cost
//! it a copy of its own target, and would make any shader of several passes count as one with feedback.

use super::built_ins::PASS_INDEX;
use crate::dialect::calculate::{Arithmetic, calculate};
use crate::dialect::lex::{Kind, Token};

/// A longer condition is left to run in the shader. This also bounds the recursion over one.
const LONGEST_CONDITION: usize = 200;
/// So is an `if` with more `else`s than this, since each of them may have its own chain searched.
const LONGEST_CHAIN: usize = 100;

/// Holds preprocessed code, and where each of its brackets closes.
pub struct SharedCode {
    tokens: Vec<Token>,
    /// At the index of a `(` or a `{`, this has the index of its partner.
    closers: Vec<Option<usize>>,
}

/// This is an `if` whose body has braces, as indices of tokens.
struct Branch {
    condition: std::ops::Range<usize>,
    body: std::ops::Range<usize>,
    /// This is the first token after the `else` that follows the body.
    otherwise: Option<usize>,
}

impl SharedCode {
    pub fn new(tokens: Vec<Token>) -> Self {
        let mut closers = vec![None; tokens.len()];
        let mut open = Vec::new();
        for (at, token) in tokens.iter().enumerate() {
            match &*token.text {
                "(" | "{" => open.push(at),
                ")" | "}" if let Some(opener) = open.pop() => closers[opener] = Some(at),
                _ => {}
            }
        }
        // Code with a stray bracket stays whole, so that its error is found where it is.
        if !open.is_empty() {
            closers.fill(None);
        }
        Self { tokens, closers }
    }

    pub fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    pub fn of_pass(&self, index: usize) -> Vec<Token> {
        let mut kept: Vec<Token> = Vec::with_capacity(self.tokens.len());
        // On reaching the first index of the last pair, the copy goes on from the second.
        let mut jumps: Vec<(usize, usize)> = Vec::new();
        let mut at = 0;
        while at < self.tokens.len() {
            if let Some((_, end)) = jumps.pop_if(|&mut (from, _)| from == at) {
                at = end;
                continue;
            }
            let decided = self.branch(at).and_then(|it| Some((decide(&self.tokens[it.condition.clone()], index)?, it)));
            match decided {
                Some((true, branch)) if let Some(end) = self.end_of_chain(at) => {
                    jumps.push((branch.body.end, end));
                    at = branch.body.start;
                }
                Some((false, Branch { otherwise: Some(next), .. })) => at = next,
                Some((false, branch)) => {
                    kept.push(Token { text: ";".into(), kind: Kind::Symbol, ..self.tokens[at].clone() });
                    at = branch.body.end;
                }
                _ => {
                    kept.push(self.tokens[at].clone());
                    at += 1;
                }
            }
        }
        kept
    }

    /// Returns the index of the first token from `at` on that is no comment, if it is `text`.
    fn next_is(&self, at: usize, text: &str) -> Option<usize> {
        (at..self.tokens.len()).find(|&at| self.tokens[at].kind != Kind::Comment).filter(|&at| self.tokens[at].is(text))
    }

    /// Returns the group that starts from `at` on, with its brackets.
    fn group(&self, at: usize, opener: &str) -> Option<std::ops::Range<usize>> {
        let start = self.next_is(at, opener)?;
        Some(start..self.closers[start]? + 1)
    }

    fn branch(&self, at: usize) -> Option<Branch> {
        let condition = self.tokens[at].is("if").then(|| self.group(at + 1, "("))??;
        let body = self.group(condition.end, "{")?;
        Some(Branch { otherwise: self.next_is(body.end, "else").map(|at| at + 1), condition, body })
    }

    /// Returns where the `if` at `at` ends with all of its `else`s, provided that each has braces.
    fn end_of_chain(&self, mut at: usize) -> Option<usize> {
        for _ in 0..LONGEST_CHAIN {
            let Branch { body, otherwise, .. } = self.branch(at)?;
            let Some(next) = otherwise else { return Some(body.end) };
            match self.next_is(next, "if") {
                Some(chained) => at = chained,
                None => return self.group(next, "{").map(|last| last.end),
            }
        }
        None
    }
}

/// Returns the value of a condition, if the pass's index alone settles it before anything else is evaluated.
fn decide(condition: &[Token], index: usize) -> Option<bool> {
    if condition.len() > LONGEST_CONDITION || !condition.iter().any(|token| token.is(PASS_INDEX)) {
        return None;
    }
    let mut depth = 0;
    let depths = condition.iter().map(|token| {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        depth
    });
    let depths: Vec<i32> = depths.collect();
    if let [first, inside @ .., _] = condition
        && first.is("(")
        && depths[..depths.len() - 1].iter().all(|&depth| depth > 0)
    {
        return decide(inside, index);
    }
    let outermost = |operator| (0..condition.len()).find(|&at| depths[at] == 0 && condition[at].is(operator));
    if ["?", ",", "="].into_iter().any(|looser| outermost(looser).is_some()) {
        return None;
    }
    for (operator, decisive) in [("||", true), ("&&", false)] {
        if let Some(at) = outermost(operator) {
            let left = decide(&condition[..at], index)?;
            return if left == decisive { Some(left) } else { decide(&condition[at + 1..], index) };
        }
    }
    let as_number = |token: &Token| match token.kind {
        Kind::Word if token.is(PASS_INDEX) => {
            Some(Token { kind: Kind::Number, text: index.to_string().into(), ..token.clone() })
        }
        Kind::Number if token.text.chars().all(|c| c.is_ascii_digit()) => Some(token.clone()),
        Kind::Symbol => Some(token.clone()),
        _ => None,
    };
    let numbers = condition.iter().map(as_number).collect::<Option<Vec<_>>>()?;
    Some(calculate(&numbers, Arithmetic::C, &condition[0].place).ok()?.value() != 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::File;
    use crate::dialect::lex;

    fn of_pass(text: &str, index: usize) -> String {
        let code = SharedCode::new(lex::tokens_at(&text.replace('P', PASS_INDEX), &File::new("a", "").place(0..0)));
        code.of_pass(index).iter().map(|token| token.text.replace(PASS_INDEX, "P")).collect()
    }

    #[test]
    fn a_pass_keeps_only_its_own_branch() {
        let chain = "if (P == 0) {a} else if ((P == 1) || P > 3) { if (P < 4) {b} } /* */ else {c} d";
        let passes = [0, 1, 2, 4].map(|index| of_pass(chain, index));
        assert_eq!(passes, ["{a}d", "{{b}}d", "{c}d", "{;}d"]);
    }

    #[test]
    fn a_condition_that_needs_more_than_the_index_stays() {
        assert_eq!(of_pass("if (P == 1 && x) {a} else {b}", 0), "{b}");
        for kept in ["if(P==0&&x){a}", "if(f()&&P==1){a}", "if(P==1)a;", "if(P==0){a}else!b;", "if(P==1&&x?y:z){a}"] {
            assert_eq!(of_pass(kept, 0), kept);
        }
    }
}
