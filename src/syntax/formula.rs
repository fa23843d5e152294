//! This module reads and works out a formula, such as `floor(screen_width / 4)`, whose names get their values later.

use super::token::is_word;
use crate::diagnostic::{Diagnostic, Place};

/// This also bounds how deeply the parser recurses.
const MAX_BYTES: usize = 500;

/// This is an operator or a function: its name, how many values it takes, and what it makes of them.
type Operation = (&'static str, usize, fn(&[f64]) -> f64);

const OPERATIONS: &[Operation] = &[
    ("+", 2, |x| x[0] + x[1]),
    ("-", 2, |x| x[0] - x[1]),
    ("*", 2, |x| x[0] * x[1]),
    ("/", 2, |x| x[0] / x[1]),
    ("%", 2, |x| x[0] % x[1]),
    ("abs", 1, |x| x[0].abs()),
    ("ceil", 1, |x| x[0].ceil()),
    ("clamp", 3, |x| x[0].max(x[1]).min(x[2])),
    ("floor", 1, |x| x[0].floor()),
    ("log2", 1, |x| x[0].log2()),
    ("max", 2, |x| x[0].max(x[1])),
    ("min", 2, |x| x[0].min(x[1])),
    ("pow", 2, |x| x[0].powf(x[1])),
    ("round", 1, |x| x[0].round()),
    ("sqrt", 1, |x| x[0].sqrt()),
];
/// The operators of each level bind more tightly than those of the level before.
const LEVELS: [&[&str]; 2] = [&["+", "-"], &["*", "/", "%"]];

#[derive(Clone, Debug, PartialEq)]
enum Step<N> {
    Number(f64),
    Name(N),
    Negate,
    /// This is an index into [`OPERATIONS`].
    Apply(usize),
}

/// Holds a formula in postfix order. Each of its names has become an `N`.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula<N>(Vec<Step<N>>);

impl<N> Formula<N> {
    /// `resolve` is given each name, in the order of the text.
    pub fn parse(text: &Place, resolve: impl FnMut(Place) -> Result<N, Diagnostic>) -> Result<Self, Diagnostic> {
        if text.range.len() > MAX_BYTES {
            return Err(text.clone().error(format!("a formula may have {MAX_BYTES} bytes at most")));
        }
        let mut parser = FormulaParser { rest: text.clone(), resolve, steps: Vec::new() };
        parser.level(0)?;
        match parser.next_token() {
            end if end.range.is_empty() => Ok(Self(parser.steps)),
            other => Err(other.error("expected `+`, `-`, `*`, `/` or `%`")),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &N> {
        self.0.iter().filter_map(|step| if let Step::Name(name) = step { Some(name) } else { None })
    }

    pub fn evaluate(&self, value_of: impl Fn(&N) -> f64) -> f64 {
        let mut stack = Vec::<f64>::new();
        for step in &self.0 {
            let value = match step {
                Step::Number(number) => *number,
                Step::Name(name) => value_of(name),
                Step::Negate => -stack.pop().unwrap_or_default(),
                Step::Apply(index) => {
                    let (_, count, apply) = OPERATIONS[*index];
                    apply(&stack.split_off(stack.len() - count))
                }
            };
            stack.push(value);
        }
        stack[0]
    }
}

struct FormulaParser<N, R> {
    rest: Place,
    resolve: R,
    steps: Vec<Step<N>>,
}

impl<N, R: FnMut(Place) -> Result<N, Diagnostic>> FormulaParser<N, R> {
    /// Returns an empty place at the end of the text. A name may hold dots, and a `$` as ISF's names do.
    fn peek(&self) -> Place {
        let text = self.rest.text().trim_start();
        let word = text.find(|c| !is_word(c) && !matches!(c, '.' | '$')).unwrap_or(text.len());
        let length = if word > 0 { word } else { text.chars().next().map_or(0, char::len_utf8) };
        let start = self.rest.range.end - text.len();
        self.rest.file.place(start..start + length)
    }

    fn next_token(&mut self) -> Place {
        let token = self.peek();
        self.rest.range.start = token.range.end;
        token
    }

    fn take(&mut self, symbol: &str) -> bool {
        let is_next = self.peek().text() == symbol;
        if is_next {
            self.next_token();
        }
        is_next
    }

    fn close(&mut self) -> Result<(), Diagnostic> {
        if self.take(")") { Ok(()) } else { Err(self.peek().error("expected `)`")) }
    }

    fn level(&mut self, level: usize) -> Result<(), Diagnostic> {
        let Some(operators) = LEVELS.get(level) else { return self.operand() };
        self.level(level + 1)?;
        while operators.contains(&self.peek().text()) {
            let operator = self.next_token();
            self.level(level + 1)?;
            self.apply(operator, 2)?;
        }
        Ok(())
    }

    fn operand(&mut self) -> Result<(), Diagnostic> {
        let token = self.next_token();
        let text = token.text();
        if text == "-" {
            self.operand()?;
            self.steps.push(Step::Negate);
        } else if text == "(" {
            self.level(0)?;
            self.close()?;
        } else if text.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            let number = text.parse().map_err(|_| token.clone().error(format!("`{text}` is not a number")))?;
            self.steps.push(Step::Number(number));
        } else if !text.starts_with(|c| is_word(c) || c == '$') {
            return Err(token.error("expected a number or a name"));
        } else if self.take("(") {
            let mut count = 0;
            while count == 0 || self.take(",") {
                self.level(0)?;
                count += 1;
            }
            self.close()?;
            self.apply(token, count)?;
        } else {
            let name = (self.resolve)(token)?;
            self.steps.push(Step::Name(name));
        }
        Ok(())
    }

    fn apply(&mut self, name: Place, given: usize) -> Result<(), Diagnostic> {
        let spelled = name.text();
        let Some(index) = OPERATIONS.iter().position(|(known, ..)| *known == spelled) else {
            let functions = OPERATIONS.iter().map(|(known, ..)| *known).filter(|known| known.starts_with(is_word));
            let problem = name.clone().error(format!("a formula has no function `{spelled}`"));
            return Err(problem.note(format!("it has: {}", functions.collect::<Vec<_>>().join(", "))));
        };
        let (_, wanted, _) = OPERATIONS[index];
        if wanted != given {
            let noun = if wanted == 1 { "argument" } else { "arguments" };
            return Err(name.clone().error(format!("`{spelled}` takes {wanted} {noun}, but has {given}")));
        }
        self.steps.push(Step::Apply(index));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::File;

    /// Each name stands for its length.
    fn value(text: &str) -> Result<f64, String> {
        let formula = Formula::parse(&File::new("a", text).place(0..text.len()), |name| Ok(name.text().len()));
        formula.map(|formula| formula.evaluate(|&length| length as f64)).map_err(|problem| problem.message)
    }

    #[test]
    fn operators_bind_as_in_arithmetic() {
        assert_eq!(value("10 - 4 - 2 * -abc / (1 + 1)"), Ok(9.0));
        assert_eq!(value("max(floor($WIDTH * .6), fog.a % 3)"), Ok(3.0));
    }

    #[test]
    fn each_fault_has_its_own_message() {
        for (text, message) in [
            ("", "expected a number or a name"),
            ("(1 + 2", "expected `)`"),
            ("1 2", "expected `+`, `-`, `*`, `/` or `%`"),
            ("1.2.3", "`1.2.3` is not a number"),
            ("flor(1)", "a formula has no function `flor`"),
            ("min(1)", "`min` takes 2 arguments, but has 1"),
            (&"(".repeat(501), "a formula may have 500 bytes at most"),
        ] {
            assert_eq!(value(text), Err(message.into()));
        }
    }
}
