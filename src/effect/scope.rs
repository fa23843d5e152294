//! The names that an annotation's arguments may use: `const`s and parameters.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::argument::{Argument, Term};
use super::parameter::{Operand, Parameter};
use crate::diagnostic::Diagnostic;

pub struct Scope {
    pub constants: HashMap<String, Vec<f64>>,
    /// Every parameter's name, including those not yet in `parameters`.
    pub names: HashSet<String>,
    pub parameters: IndexMap<String, Parameter>,
}

impl Scope {
    /// The parameter that `word` means to the value called `from`: a sibling first, then outwards.
    pub fn parameter_name(&self, word: &str, from: &str) -> Option<String> {
        let prefixes = from.rmatch_indices('.').map(|(at, _)| &from[..=at]).chain([""]);
        let mut names = prefixes.map(|prefix| format!("{prefix}{word}"));
        let without_params = word.strip_prefix("params.").filter(|name| self.names.contains(*name));
        names.find(|name| self.names.contains(name)).or(without_params.map(str::to_owned))
    }

    /// One number, which keeps following a parameter if it names one.
    pub fn operand(&self, argument: &Argument, from: &str) -> Result<Operand, Diagnostic> {
        if let Term::Word(word) = &argument.term
            && let Some(name) = self.parameter_name(word, from)
        {
            return Ok(Operand::Parameter(name));
        }
        match self.numbers(argument, from)?[..] {
            [number] => Ok(Operand::Fixed(number)),
            _ => Err(argument.place.clone().error("expected one number")),
        }
    }

    /// The numbers that an argument stands for; for a parameter, its default.
    pub fn numbers(&self, argument: &Argument, from: &str) -> Result<Vec<f64>, Diagnostic> {
        let error = |message: String| argument.place.clone().error(message);
        match &argument.term {
            Term::Number(number) => Ok(vec![*number]),
            Term::Color(color) => Ok(color.clone()),
            Term::List(_, items) => {
                Ok(items.iter().map(|item| self.numbers(item, from)).collect::<Result<Vec<_>, _>>()?.concat())
            }
            Term::Text(_) => Err(error("expected a number, without quotes".into())),
            Term::Word(word) => {
                let (sign, word) = word.strip_prefix('-').map_or((1.0, &**word), |word| (-1.0, word));
                let numbers = match self.parameter_name(word, from) {
                    Some(name) => self.parameters.get(&name).map(|parameter| &parameter.default).ok_or_else(|| {
                        error(format!("the default of `{word}` is not known yet"))
                            .note(format!("declare `{word}` first"))
                    })?,
                    None => self.constants.get(word).ok_or_else(|| {
                        let known = self.names.iter().map(String::as_str);
                        error(format!("`{word}` is not a number, a `const` or a parameter")).suggest(word, known)
                    })?,
                };
                Ok(numbers.iter().map(|number| sign * number).collect())
            }
        }
    }
}
