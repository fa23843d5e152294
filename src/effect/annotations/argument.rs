//! Parses what stands between an annotation's brackets.

use crate::diagnostic::{Diagnostic, Place};
use crate::syntax::token::{is_word, leading_word};

const MAX_NESTING: usize = 8;

#[derive(Clone, Debug)]
pub enum Term {
    Number(f64),
    /// `#rgb`, `#rrggbb` or `#rrggbbaa` gives three or four components from 0 to 1, times any intensity.
    Color(Vec<f64>),
    /// This text stood in quotes.
    Text(String),
    /// A word is a keyword, a label, or the name of a `const` or a parameter.
    Word(String),
    /// A list may have a word before its brackets, as in `plane(8)`. That of `(1, 2)` is empty.
    List(String, Vec<Argument>),
}

#[derive(Clone, Debug)]
pub struct Argument {
    /// This is the `key` of `key = value`.
    pub key: Option<Place>,
    pub term: Term,
    pub place: Place,
}

impl Argument {
    /// Returns the argument as a label, without quotes.
    pub fn spelling(&self) -> &str {
        match &self.term {
            Term::Text(text) => text,
            _ => self.place.text(),
        }
    }
}

/// Reads the list whose `(` starts `text`. Returns it with the offset just past its `)`.
pub fn parse_bracketed(text: &Place) -> Result<(Vec<Argument>, usize), Diagnostic> {
    let mut parser = ArgumentParser { text, at: text.range.start };
    Ok((parser.bracketed(0)?, parser.at))
}

/// Reads a list that has no brackets around it, as `--set` takes.
pub fn parse_bare(text: &Place) -> Result<Vec<Argument>, Diagnostic> {
    let mut parser = ArgumentParser { text, at: text.range.start };
    let arguments = parser.list(0)?;
    if parser.rest().is_empty() { Ok(arguments) } else { Err(parser.unexpected("expected a comma")) }
}

/// Warns where `0,5` was read as two numbers, although the list would `fit` with it as the fraction 0.5 too.
pub fn decimal_comma(arguments: &[Argument], fit: impl FnOnce(&[Argument]) -> bool) -> Option<Diagnostic> {
    let mut fractions = Vec::new();
    let mut first = None;
    for run in arguments.chunk_by(|left, right| left.place.range.end + 1 == right.place.range.start) {
        match as_fraction(run) {
            Some(fraction) => {
                first.get_or_insert_with(|| fraction.place.clone());
                fractions.push(fraction);
            }
            None => fractions.extend_from_slice(run),
        }
    }
    let place = first.filter(|_| fit(&fractions))?;
    let text = place.text().to_owned();
    let advice = format!("write `{}` for a fraction, or `{text}.0` for two numbers", text.replace(',', "."));
    Some(place.warning(format!("`{text}` is read as two numbers")).note(advice))
}

/// Nobody ends a fraction with a zero, so `1,0` and `640,480` are pairs.
fn as_fraction(run: &[Argument]) -> Option<Argument> {
    let [whole, fraction] = run else { return None };
    let place = whole.place.file.place(whole.place.range.start..fraction.place.range.end);
    let is_plain = place.text().chars().all(|c| c.is_ascii_digit() || "-,".contains(c)) && !place.text().ends_with('0');
    let number = place.text().replace(',', ".").parse().ok().filter(|_| is_plain)?;
    Some(Argument { key: None, term: Term::Number(number), place })
}

pub fn parse_color(text: &str) -> Option<Vec<f64>> {
    let digits: Vec<u32> = text.strip_prefix('#')?.chars().map(|c| c.to_digit(16)).collect::<Option<_>>()?;
    match digits.len() {
        3 | 4 => Some(digits.iter().map(|&digit| f64::from(digit) / 15.0).collect()),
        6 | 8 => Some(digits.chunks(2).map(|pair| f64::from(pair[0] * 16 + pair[1]) / 255.0).collect()),
        _ => None,
    }
}

/// Parses a number as WGSL spells it.
fn parse_number(text: &str) -> Option<f64> {
    if let Some(digits) = text.strip_prefix("0x") {
        return u32::from_str_radix(digits.trim_end_matches(['u', 'i']), 16).ok().map(f64::from);
    }
    text.strip_suffix(['f', 'h', 'i', 'u']).unwrap_or(text).parse().ok().filter(|number: &f64| number.is_finite())
}

struct ArgumentParser<'a> {
    text: &'a Place,
    at: usize,
}

impl<'a> ArgumentParser<'a> {
    fn rest(&self) -> &'a str {
        &self.text.file.text[self.at..self.text.range.end]
    }

    fn skip_spaces(&mut self) {
        self.at = self.text.range.end - self.rest().trim_start().len();
    }

    fn take(&mut self, symbol: char) -> bool {
        self.skip_spaces();
        let found = self.rest().starts_with(symbol);
        self.at += usize::from(found);
        found
    }

    fn unexpected(&self, message: &str) -> Diagnostic {
        let length = self.rest().find([',', ')', ' ']).unwrap_or(self.rest().len());
        self.text.file.place(self.at..self.at + length).error(message)
    }

    fn bracketed(&mut self, depth: usize) -> Result<Vec<Argument>, Diagnostic> {
        let open = self.text.file.place(self.at..self.at + 1);
        if depth > MAX_NESTING {
            return Err(open.error("these brackets are nested too deeply"));
        }
        self.at += 1;
        let arguments = self.list(depth)?;
        match (self.take(')'), self.rest()) {
            (true, _) => Ok(arguments),
            (false, "") => Err(open.error("this bracket is not closed on its line")),
            (false, rest) if rest.starts_with(['*', '+', '-', '/', '%']) => {
                let problem = self.unexpected("an annotation cannot calculate");
                Err(problem.note("put the sum in a `const`, such as `const CELLS = N * N;`, and name that"))
            }
            (false, _) => {
                Err(self.unexpected("expected a comma or `)`").note("an argument is one number, name or text"))
            }
        }
    }

    fn list(&mut self, depth: usize) -> Result<Vec<Argument>, Diagnostic> {
        let mut arguments = Vec::new();
        loop {
            self.skip_spaces();
            if self.rest().is_empty() || self.rest().starts_with(')') {
                return Ok(arguments);
            }
            arguments.push(self.argument(depth)?);
            if !self.take(',') {
                return Ok(arguments);
            }
        }
    }

    fn argument(&mut self, depth: usize) -> Result<Argument, Diagnostic> {
        let word = leading_word(self.rest());
        let mut key = None;
        if !word.is_empty() && self.rest()[word.len()..].trim_start().starts_with('=') {
            key = Some(self.text.file.place(self.at..self.at + word.len()));
            self.at += word.len();
            self.take('=');
            self.skip_spaces();
        }
        let start = self.at;
        let term = self.term(depth)?;
        Ok(Argument { key, term, place: self.text.file.place(start..self.at) })
    }

    fn term(&mut self, depth: usize) -> Result<Term, Diagnostic> {
        let rest = self.rest();
        if let Some(quote) = rest.chars().next().filter(|c| ['"', '\''].contains(c)) {
            let (text, _) = rest[1..].split_once(quote).ok_or_else(|| self.unexpected("this quote is not closed"))?;
            self.at += text.len() + 2;
            return Ok(Term::Text(text.to_owned()));
        }
        let word = &rest[..rest.find(|c| !is_word(c) && !"#.+-[]<>/!".contains(c)).unwrap_or(rest.len())];
        if rest[word.len()..].starts_with('(') {
            self.at += word.len();
            Ok(Term::List(word.to_owned(), self.bracketed(depth + 1)?))
        } else if word.is_empty() {
            Err(self.unexpected("expected a value"))
        } else if word.starts_with('#') {
            self.color(word)
        } else {
            self.at += word.len();
            Ok(parse_number(word).map_or_else(|| Term::Word(word.to_owned()), Term::Number))
        }
    }

    /// Reads `#fff6c0`, which may have an intensity, as in `#fff6c0 * 4`.
    fn color(&mut self, hex: &str) -> Result<Term, Diagnostic> {
        let mut color = parse_color(hex).ok_or_else(|| self.unexpected("a colour is `#rrggbb` or `#rrggbbaa`"))?;
        self.at += hex.len();
        if self.rest().trim_start().starts_with('*') {
            self.take('*');
            self.skip_spaces();
            let rest = self.rest();
            let digits = &rest[..rest.find(|c| !is_word(c) && c != '.').unwrap_or(rest.len())];
            let intensity =
                parse_number(digits).ok_or_else(|| self.unexpected("expected a number, as in `#fff6c0 * 4`"))?;
            color[..3].iter_mut().for_each(|channel| *channel *= intensity);
            self.at += digits.len();
        }
        Ok(Term::Color(color))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::File;

    fn parse(text: &str) -> Result<Vec<Argument>, Diagnostic> {
        parse_bare(&File::new("a.wgsl", text).place(0..text.len()))
    }

    fn term(text: &str) -> Term {
        parse(text).unwrap().remove(0).term
    }

    #[test]
    fn numbers_are_spelled_as_in_wgsl() {
        for (text, expected) in [("-1.5", -1.5), ("2u", 2.0), ("1e3f", 1000.0), ("0x1f", 31.0), (".5h", 0.5)] {
            assert!(matches!(term(text), Term::Number(number) if number == expected), "{text}");
        }
        for word in ["inf", "nan", "1e999", "-SPEED", "waves[2].height"] {
            assert!(matches!(term(word), Term::Word(found) if found == word), "{word}");
        }
    }

    #[test]
    fn an_intensity_leaves_a_colours_alpha_alone() {
        assert!(matches!(term("#ff000033 * 4"), Term::Color(color) if color == [4.0, 0.0, 0.0, 0.2]));
        assert_eq!(parse_color("#F03"), Some(vec![1.0, 0.0, 0.2]));
        assert_eq!(parse_color("#12345"), None);
    }

    #[test]
    fn keys_quotes_and_lists_keep_their_text() {
        let arguments = parse("'a, \"b\"', mesh = plane(8, (1, 2)),").unwrap();
        assert_eq!(arguments.iter().map(Argument::spelling).collect::<Vec<_>>(), ["a, \"b\"", "plane(8, (1, 2))"]);
        assert_eq!(arguments[1].key.as_ref().unwrap().text(), "mesh");
        assert!(matches!(&arguments[1].term, Term::List(word, items) if word == "plane" && items.len() == 2));
    }

    #[test]
    fn each_fault_has_its_own_message() {
        for (text, message) in [
            ("(1, 2", "this bracket is not closed on its line"),
            ("(N * 2)", "an annotation cannot calculate"),
            ("(1 2)", "expected a comma or `)`"),
            ("\"open", "this quote is not closed"),
            ("1,,2", "expected a value"),
            ("((((((((((1))))))))))", "these brackets are nested too deeply"),
        ] {
            assert_eq!(parse(text).unwrap_err().message, message);
        }
    }

    #[test]
    fn a_decimal_comma_is_suspected_only_where_a_fraction_fits() {
        let is_suspect = |text, count| decimal_comma(&parse(text).unwrap(), |list| list.len() == count).is_some();
        assert!(is_suspect("0,5", 1));
        assert!(!is_suspect("0,5", 2));
        assert!(!is_suspect("0, 5", 1));
        assert!(!is_suspect("640,480", 1));
    }
}
