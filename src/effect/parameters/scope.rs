//! Resolves the names that an annotation's arguments may use: `const`s and parameters.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use super::parameter::{Parameter, Parameters};
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::annotations::argument::{Argument, Term};
use crate::effect::annotations::keyword::Keyword;
use crate::effect::annotations::operand::{KeywordOperand, Operand};
use crate::effect::annotations::reference::{Reference, ReferenceKind};
use crate::effect::annotations::widget::Widget;
use crate::effect::color::decode_srgb;
use crate::files::number;

pub struct Scope {
    /// This starts every parameter's name. It has one `backdrop.` for each file that this one lies under.
    pub prefix: String,
    /// This is true if colours are decoded to linear light.
    pub linear: bool,
    pub constants: HashMap<String, Vec<f64>>,
    /// This has every parameter's name, including those not yet in `parameters`.
    pub names: HashSet<String>,
    pub parameters: Parameters,
    /// This lists each argument so far that has named a parameter.
    pub references: RefCell<Vec<Reference>>,
}

impl Scope {
    fn record_reference(&self, argument: &Argument, meaning: ReferenceKind) {
        self.references.borrow_mut().push(Reference { place: argument.place.clone(), meaning });
    }

    /// Runs `read`, and gives each parameter that it follows the `meaning` that it has there.
    pub fn with_meaning<T>(&self, meaning: impl Fn(Vec<Operand>) -> ReferenceKind, read: impl FnOnce() -> T) -> T {
        let earlier = self.references.borrow().len();
        let result = read();
        for reference in &mut self.references.borrow_mut()[earlier..] {
            if let ReferenceKind::Numbers(operands) = &reference.meaning {
                reference.meaning = meaning(operands.clone());
            }
        }
        result
    }

    /// Reads one number that the host rounds, and keeps between `ends`.
    pub fn whole_number(&self, argument: &Argument, ends: [u32; 2]) -> Result<Operand, Diagnostic> {
        self.with_meaning(|operands| ReferenceKind::Whole(operands[0].clone(), ends), || self.number(argument))
    }

    /// Finds the parameter that `word` names, among the siblings of the value called `from` first, and then outwards.
    pub fn parameter_name(&self, word: &str, from: &str) -> Option<String> {
        let prefixes = from.rmatch_indices('.').map(|(at, _)| &from[..=at]).chain([""]);
        let mut names = prefixes.map(|prefix| format!("{prefix}{word}"));
        let without_params = word.strip_prefix("params.").map(|name| format!("{}{name}", self.prefix));
        names.find(|name| self.names.contains(name)).or(without_params.filter(|name| self.names.contains(name)))
    }

    /// Reads one number, which keeps following a parameter if it names one.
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

    /// Reads one number, for a pass, a resource or the file.
    pub fn number(&self, argument: &Argument) -> Result<Operand, Diagnostic> {
        match <[Operand; 1]>::try_from(self.operands(argument)?) {
            Ok([only]) => Ok(only),
            Err(_) => Err(argument.place.clone().error("expected one number")),
        }
    }

    pub fn number_or(&self, argument: Option<&Argument>, default: f64) -> Result<Operand, Diagnostic> {
        argument.map_or(Ok(Operand::Fixed(default)), |argument| self.number(argument))
    }

    pub fn vector<const N: usize>(&self, argument: &Argument) -> Result<[Operand; N], Diagnostic> {
        self.spread(std::slice::from_ref(argument), &argument.place)
    }

    pub fn vector_or<const N: usize>(
        &self,
        argument: Option<&Argument>,
        default: f64,
    ) -> Result<[Operand; N], Diagnostic> {
        argument.map_or(Ok([default; N].map(Operand::Fixed)), |argument| self.vector(argument))
    }

    /// Reads `N` numbers from any mix of numbers and vectors. One fills them all, and a colour may lack its alpha.
    fn spread<const N: usize>(&self, arguments: &[Argument], place: &Place) -> Result<[Operand; N], Diagnostic> {
        let mut operands =
            arguments.iter().map(|argument| self.operands(argument)).collect::<Result<Vec<_>, _>>()?.concat();
        match operands.len() {
            1 => operands.resize(N, operands[0].clone()),
            3 if N == 4 => operands.push(Operand::Fixed(1.0)),
            _ => {}
        }
        operands
            .try_into()
            .map_err(|_| place.clone().error(format!("expected {N} numbers{}", number::advice(place.text()))))
    }

    /// Reads what a target is filled with.
    /// Plain numbers stay as they are, and `#rrggbb` is decoded as a parameter's is.
    pub fn color(&self, arguments: &[Argument], place: &Place) -> Result<[Operand; 4], Diagnostic> {
        fn decode(argument: &mut Argument) {
            match &mut argument.term {
                Term::Color(color) => color[..3].iter_mut().for_each(|channel| *channel = decode_srgb(*channel)),
                Term::List(_, items) => items.iter_mut().for_each(decode),
                _ => {}
            }
        }
        let mut arguments = arguments.to_vec();
        if self.linear {
            arguments.iter_mut().for_each(decode);
        }
        if arguments.is_empty() {
            return self.vector_or(None, 0.0);
        }
        self.with_meaning(ReferenceKind::Color, || self.spread(&arguments, place))
    }

    fn operands(&self, argument: &Argument) -> Result<Vec<Operand>, Diagnostic> {
        let spelled = argument.spelling();
        Ok(match (&argument.term, self.parameter(spelled.trim_start_matches('!'))) {
            (Term::List(_, items), _) => {
                items.iter().map(|item| self.operands(item)).collect::<Result<Vec<_>, _>>()?.concat()
            }
            (Term::Word(_), Some(parameter)) => {
                let operands = match parameter.shape.components() {
                    1 if spelled.starts_with('!') => vec![Operand::Not(parameter.name.clone())],
                    1 if let Widget::Choice(choices) = &parameter.widget => {
                        vec![Operand::Chosen(parameter.name.clone(), choices.values.clone())]
                    }
                    1 => vec![Operand::Parameter(parameter.name.clone())],
                    count => (0..count).map(|index| Operand::Component(parameter.name.clone(), index)).collect(),
                };
                self.record_reference(argument, ReferenceKind::Numbers(operands.clone()));
                operands
            }
            _ => self.numbers(argument, &self.prefix)?.into_iter().map(Operand::Fixed).collect(),
        })
    }

    fn parameter(&self, word: &str) -> Option<&Parameter> {
        self.parameters.get(&self.parameter_name(word, &self.prefix)?)
    }

    pub fn is_choice(&self, argument: &Argument) -> bool {
        self.parameter(argument.spelling()).is_some_and(|parameter| matches!(parameter.widget, Widget::Choice(_)))
    }

    /// Reads a keyword, or the name of a `@choice` whose labels are all keywords. A keyword wins over a name.
    pub fn keyword<K: Keyword>(&self, argument: &Argument) -> Result<KeywordOperand<K>, Diagnostic> {
        let parse = |label: &str| {
            let message = || format!("`{label}` is not one of: {}", K::WORDS.join(", "));
            K::parse(label).ok_or_else(|| argument.place.clone().error(message()))
        };
        match (parse(argument.spelling()), self.parameter(argument.spelling())) {
            (Err(_), Some(Parameter { name, widget: Widget::Choice(labels), .. })) => {
                let choices: Vec<K> = labels.iter().map(|label| parse(label)).collect::<Result<_, _>>()?;
                let index = Operand::Parameter(name.clone());
                let words = choices.iter().map(|choice| choice.word()).collect();
                self.record_reference(
                    argument,
                    ReferenceKind::Keyword(KeywordOperand { index: index.clone(), choices: words }),
                );
                Ok(KeywordOperand { index, choices })
            }
            (parsed, _) => parsed.map(KeywordOperand::fixed),
        }
    }

    pub fn keyword_or<K: Keyword>(
        &self,
        argument: Option<&Argument>,
        default: K,
    ) -> Result<KeywordOperand<K>, Diagnostic> {
        self.keyword_or_same(argument, &KeywordOperand::fixed(default))
    }

    /// Reads a keyword that follows `other` where it is left out.
    pub fn keyword_or_same<K: Keyword>(
        &self,
        argument: Option<&Argument>,
        other: &KeywordOperand<K>,
    ) -> Result<KeywordOperand<K>, Diagnostic> {
        argument.map_or_else(|| Ok(other.clone()), |argument| self.keyword(argument))
    }

    /// Reads a condition: a number that holds unless it is zero, or `name(label)`, which tests a `@choice`.
    pub fn condition(&self, argument: &Argument) -> Result<Operand, Diagnostic> {
        if let Term::List(word, inner) = &argument.term
            && let Some(parameter @ Parameter { widget: Widget::Choice(_), .. }) = self.parameter(word)
        {
            let chosen = parameter.read_arguments(inner, &|inner| self.numbers(inner, &self.prefix))?;
            let chosen = chosen.ok_or_else(|| parameter.misfit(&argument.place))?;
            let test = Operand::Is(parameter.name.clone(), chosen[0]);
            self.record_reference(argument, ReferenceKind::Switch(test.clone()));
            return Ok(test);
        }
        self.with_meaning(|operands| ReferenceKind::Switch(operands[0].clone()), || self.number(argument))
    }

    /// Returns the numbers that an argument stands for. A parameter stands for its default.
    pub fn numbers(&self, argument: &Argument, from: &str) -> Result<Vec<f64>, Diagnostic> {
        let error = |message: String| argument.place.clone().error(message);
        match &argument.term {
            Term::Number(number) => Ok(vec![*number]),
            Term::Color(color) => Ok(color.clone()),
            Term::List(_, items) => {
                Ok(items.iter().map(|item| self.numbers(item, from)).collect::<Result<Vec<_>, _>>()?.concat())
            }
            Term::Text(_) => Err(error("expected a number, without quotes".into())),
            Term::Word(word) if word == "true" || word == "false" => Ok(vec![f64::from(word == "true")]),
            Term::Word(word) => {
                let (sign, word) = word.strip_prefix('-').map_or((1.0, &**word), |word| (-1.0, word));
                let parameter = self.parameter_name(word, from);
                let numbers = match &parameter {
                    Some(name) => self.parameters.get(name).map(|parameter| &parameter.default).ok_or_else(|| {
                        error(format!("the default of `{word}` is not known yet"))
                            .note(format!("declare `{word}` first"))
                    })?,
                    None => self.constants.get(word).ok_or_else(|| {
                        let known = self.names.iter().map(String::as_str);
                        error(format!("`{word}` is not a number, a `const` or a parameter")).suggest(word, known)
                    })?,
                };
                let numbers: Vec<f64> = numbers.iter().map(|number| sign * number).collect();
                if parameter.is_some() {
                    self.record_reference(
                        argument,
                        ReferenceKind::Numbers(numbers.iter().copied().map(Operand::Fixed).collect()),
                    );
                }
                Ok(numbers)
            }
        }
    }
}
