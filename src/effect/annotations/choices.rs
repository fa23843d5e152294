//! Reads the entries of a `@choice`: its labels, and the number that each gives the shader.

use std::collections::HashSet;
use std::ops::Deref;
use std::sync::Arc;

use super::annotation::Annotation;
use super::argument::{Argument, Term};
use crate::diagnostic::Diagnostic;

const MAX_LABELS: usize = 1000;

/// The entries of a drop-down. It dereferences to their labels.
#[derive(Clone, Debug, PartialEq)]
pub struct Choices {
    labels: Arc<[String]>,
    /// Unless the annotation has `values`, these count from 0.
    pub values: Arc<[f64]>,
}

impl Choices {
    pub(super) fn read(annotation: &Annotation) -> Result<Self, Diagnostic> {
        let arguments = annotation.arguments()?;
        let (labels, keyed) = arguments.split_at(Self::labels_among(arguments).len());
        let mut seen = HashSet::new();
        if let Some(again) = labels.iter().take(MAX_LABELS).find(|label| !seen.insert(label.spelling())) {
            return Err(again.place.clone().error("this label is given twice"));
        } else if labels.len() > MAX_LABELS {
            return Err(annotation.misuse(format!("takes {MAX_LABELS} labels at most")));
        } else if labels.is_empty() {
            return Err(annotation.misuse("needs its labels"));
        }
        let mut choices: Self = labels.iter().map(|label| label.spelling().to_owned()).collect();
        if !keyed.is_empty() {
            let misuse = || annotation.misuse("takes its labels, and then `values = (…)` with a number for each");
            choices.values = read_values(keyed).filter(|values| values.len() == labels.len()).ok_or_else(misuse)?;
        }
        Ok(choices)
    }

    /// Returns those arguments of a `@choice` that are labels.
    pub fn labels_among(arguments: &[Argument]) -> &[Argument] {
        &arguments[..arguments.iter().take_while(|argument| argument.key.is_none()).count()]
    }

    /// Returns the index of the first entry that gives the shader `value`.
    pub fn index_of(&self, value: f64) -> Option<usize> {
        self.values.iter().position(|&own| own as f32 == value as f32)
    }
}

fn read_values(keyed: &[Argument]) -> Option<Arc<[f64]>> {
    let [Argument { key: Some(key), term: Term::List(_, items), .. }] = keyed else { return None };
    let number = |item: &Argument| if let Term::Number(number) = item.term { Some(number) } else { None };
    (key.text() == "values").then(|| items.iter().map(number).collect())?
}

impl FromIterator<String> for Choices {
    fn from_iter<I: IntoIterator<Item = String>>(labels: I) -> Self {
        let labels: Arc<[String]> = labels.into_iter().collect();
        Self { values: (0..labels.len()).map(|index| index as f64).collect(), labels }
    }
}

impl Deref for Choices {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.labels
    }
}
