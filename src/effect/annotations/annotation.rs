//! Defines one `@annotation`, and the ways to take its arguments, each of which reports their misuse.

use std::cell::Cell;

use super::argument::Argument;
use super::usage::{Subject, Usage};
use crate::diagnostic::{Diagnostic, Place};

#[derive(Debug)]
pub struct Annotation {
    pub word: &'static str,
    pub place: Place,
    pub usage: &'static Usage,
    /// A fault in the arguments only counts where the annotation applies; elsewhere it may be prose.
    arguments: Result<Vec<Argument>, Diagnostic>,
    used: Cell<bool>,
}

impl Annotation {
    pub(super) fn new(usage: &'static Usage, place: Place, arguments: Result<Vec<Argument>, Diagnostic>) -> Self {
        Self { word: usage.word, place, usage, arguments, used: Cell::new(false) }
    }

    pub(super) fn mark_used(&self) {
        self.used.set(true);
    }

    pub(super) fn is_used(&self) -> bool {
        self.used.get()
    }

    pub fn arguments(&self) -> Result<&[Argument], Diagnostic> {
        self.arguments.as_deref().map_err(Clone::clone)
    }

    /// Returns the arguments, and fails unless there are `N` of them.
    pub fn exactly<const N: usize>(&self) -> Result<&[Argument; N], Diagnostic> {
        let arguments = self.arguments()?;
        arguments.try_into().map_err(|_| {
            let wanted = ["no arguments", "one argument", "two arguments", "three arguments"][N];
            self.misuse(format!("takes {wanted}, but has {}", arguments.len()))
        })
    }

    pub fn no_arguments(&self) -> Result<(), Diagnostic> {
        self.exactly::<0>().map(drop)
    }

    pub fn only_argument(&self) -> Result<&Argument, Diagnostic> {
        let [argument] = self.exactly()?;
        Ok(argument)
    }

    pub fn at_least_one(&self) -> Result<&[Argument], Diagnostic> {
        match self.arguments()? {
            [] => Err(self.misuse("needs an argument")),
            arguments => Ok(arguments),
        }
    }

    /// Sorts the arguments into those with one of `keys` and those with none. A key may also stand alone, as a flag.
    pub fn keyed(&self, keys: &[&str]) -> Result<KeyedArguments<'_>, Diagnostic> {
        let mut keyed = KeyedArguments { annotation: self, positional: Vec::new(), named: Vec::new() };
        for argument in self.arguments()? {
            let key = argument.key.as_ref().unwrap_or(&argument.place);
            if keyed.get(key.text()).is_some() {
                return Err(key.clone().error(format!("`{}` is given twice", key.text())));
            } else if keys.contains(&key.text()) {
                keyed.named.push((key.text(), argument));
            } else if argument.key.is_none() {
                keyed.positional.push(argument);
            } else {
                let problem = key.clone().error(format!("`@{}` has no `{}` here", self.word, key.text()));
                return Err(problem
                    .suggest(key.text(), keys.iter().copied())
                    .note(format!("it takes: {}", keys.join(", "))));
            }
        }
        Ok(keyed)
    }

    /// Sorts the arguments by the keys that its [`Usage`] lists.
    pub fn by_key(&self) -> Result<KeyedArguments<'_>, Diagnostic> {
        self.keyed(&self.usage.keys.iter().map(|key| key.name).collect::<Vec<_>>())
    }

    /// Says where it has to stand to mean anything.
    pub fn hint(&self) -> &'static str {
        if self.usage.subjects == [Subject::File] {
            "it goes in a `//!` comment, in the effect's own file"
        } else {
            "it goes directly above what it is for, or after it on the same line"
        }
    }

    /// Makes an error whose `complaint` completes a sentence that starts with the annotation's name.
    pub fn misuse(&self, complaint: impl std::fmt::Display) -> Diagnostic {
        let advice = crate::files::number::advice(self.place.text());
        self.place
            .clone()
            .error(format!("`@{}` {complaint}{advice}", self.word))
            .note(format!("for example: {}", self.usage.example))
    }
}

pub struct KeyedArguments<'a> {
    annotation: &'a Annotation,
    pub positional: Vec<&'a Argument>,
    named: Vec<(&'a str, &'a Argument)>,
}

impl<'a> KeyedArguments<'a> {
    pub fn get(&self, key: &str) -> Option<&'a Argument> {
        self.named.iter().find(|(known, _)| *known == key).map(|&(_, argument)| argument)
    }

    /// Tells whether a flag is given, and not as `flag = false`.
    pub fn has(&self, flag: &str) -> bool {
        self.get(flag).is_some_and(|given| !matches!(given.spelling(), "false" | "0"))
    }

    pub fn without_positional(self) -> Result<Self, Diagnostic> {
        match self.positional.first() {
            Some(stray) => {
                Err(self.annotation.misuse(format!("takes its arguments by name, but has `{}`", stray.spelling())))
            }
            None => Ok(self),
        }
    }
}
