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
    /// This is 1 while the `@choice` stands at this index, and otherwise 0.
    Is(String, f64),
    /// This is 1 while none of these is 0, and otherwise 0.
    All(Vec<Operand>),
}

impl Operand {
    pub fn parameter(&self) -> Option<&String> {
        match self {
            Self::Fixed(_) | Self::All(_) => None,
            Self::Parameter(name) | Self::Component(name, _) | Self::Chosen(name, _) => Some(name),
            Self::Not(name) | Self::Is(name, _) => Some(name),
        }
    }

    /// Returns the operands that must all be other than 0 for this one to be so.
    pub fn conditions(&self) -> &[Self] {
        if let Self::All(conditions) = self { conditions } else { std::slice::from_ref(self) }
    }

    /// Works out its value. `components` gives the value of a parameter by name.
    pub fn evaluate<'a>(&self, components: impl Copy + Fn(&str) -> Option<&'a [f64]>) -> Option<f64> {
        match self {
            Self::Fixed(number) => Some(*number),
            Self::Parameter(name) => components(name)?.first().copied(),
            Self::Component(name, index) => components(name)?.get(*index).copied(),
            Self::Chosen(name, values) => values.get(*components(name)?.first()? as usize).copied(),
            Self::Not(name) => Some(f64::from(*components(name)?.first()? == 0.0)),
            Self::Is(name, index) => Some(f64::from(components(name)?.first()? == index)),
            Self::All(conditions) => conditions
                .iter()
                .try_fold(1.0, |all, condition| Some(all * f64::from(condition.evaluate(components)? != 0.0))),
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
            Self::Is(name, index) => write!(f, "{name}({index})"),
            Self::All(conditions) => conditions.iter().map(Self::to_string).collect::<Vec<_>>().join(", ").fmt(f),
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
