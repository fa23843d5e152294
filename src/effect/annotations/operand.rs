//! Defines an annotation's numbers and keywords, which are either fixed or follow a parameter.

use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Fixed(f64),
    Parameter(String),
    /// This follows one component of a vector parameter.
    Component(String, usize),
    /// This is the value, among these, of the entry that a `@choice` is set to.
    Chosen(String, Arc<[f64]>),
    /// This is 1 while the parameter is 0, and otherwise 0.
    Not(String),
}

impl Operand {
    pub fn parameter(&self) -> Option<&String> {
        match self {
            Self::Fixed(_) => None,
            Self::Parameter(name) | Self::Component(name, _) | Self::Chosen(name, _) | Self::Not(name) => Some(name),
        }
    }

    /// Works out its value. `components` gives the value of a parameter by name.
    pub fn evaluate<'a>(&self, components: impl Fn(&str) -> Option<&'a [f64]>) -> Option<f64> {
        match self {
            Self::Fixed(number) => Some(*number),
            Self::Parameter(name) => components(name)?.first().copied(),
            Self::Component(name, index) => components(name)?.get(*index).copied(),
            Self::Chosen(name, values) => values.get(*components(name)?.first()? as usize).copied(),
            Self::Not(name) => Some(f64::from(*components(name)?.first()? == 0.0)),
        }
    }
}

impl std::fmt::Display for Operand {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Fixed(number) => number.fmt(f),
            Self::Parameter(name) | Self::Chosen(name, _) => name.fmt(f),
            Self::Component(name, index) => write!(f, "{name}[{index}]"),
            Self::Not(name) => write!(f, "!{name}"),
        }
    }
}

/// A keyword that is either fixed or follows a `@choice`.
#[derive(Clone, Debug, PartialEq)]
pub struct KeywordOperand<K> {
    /// This is the `@choice` parameter, or 0 for a fixed keyword.
    pub index: Operand,
    /// Each label of the choice stands for one of these.
    pub choices: Vec<K>,
}

impl<K: Copy + PartialEq> KeywordOperand<K> {
    pub fn fixed(keyword: K) -> Self {
        Self { index: Operand::Fixed(0.0), choices: vec![keyword] }
    }

    /// Tells whether it is `keyword` whatever the user chooses.
    pub fn is_always(&self, keyword: K) -> bool {
        self.choices.iter().all(|choice| *choice == keyword)
    }
}
