//! Guesses which names of one version of an effect have become which names of the next.

use std::collections::HashSet;
use std::mem::discriminant;

use indexmap::IndexMap;
use serde_json::Value;

use crate::effect::Effect;

/// Names that start so come from the scene or a backdrop, or are settings.
const NOT_OWN: [&str; 8] = ["@", "backdrop.", "camera.", "canvas.", "light.", "loop.", "mesh.", "sky."];
/// Of the names that did not take one another's places, this many on each side are compared.
const MAX_COMPARED: usize = 64;
const LONGEST_COMPARED: usize = 100;
const ENOUGH_EVIDENCE: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub struct Renamed {
    pub from: String,
    pub to: String,
}

/// What is known of a parameter or a slot.
#[derive(Clone, Debug)]
pub(super) struct Declared {
    pub name: String,
    /// This is its default, or else any value that it has had, or null.
    example: Value,
    default_is_written: bool,
    tooltip: String,
    /// This is the nearest name above it that both versions have.
    after: Option<String>,
}

/// Tells whether the effect's own code declares the parameter or the slot of this name.
pub(super) fn is_own(name: &str) -> bool {
    !NOT_OWN.iter().any(|start| name.starts_with(start))
}

impl Declared {
    /// Describes a name that only a state file or a preset knows.
    pub fn saved(name: &str, example: &Value) -> Self {
        Self {
            name: name.into(),
            example: example.clone(),
            default_is_written: false,
            tooltip: String::new(),
            after: None,
        }
    }

    /// Lists the parameters and then the slots, as presets do.
    pub fn all_of(effect: &Effect) -> Vec<Self> {
        let parameters = effect.parameters.iter().map(|(name, parameter)| Self {
            default_is_written: parameter.default_is_written,
            tooltip: parameter.tooltip.to_string(),
            ..Self::saved(name, &parameter.to_json(&parameter.default))
        });
        let slots = effect.slots.iter().map(|(name, slot)| Self {
            default_is_written: slot.default.is_some(),
            tooltip: slot.tooltip.clone(),
            ..Self::saved(name, &slot.default.as_ref().map(|origin| origin.label()).unwrap_or_default().into())
        });
        parameters.chain(slots).collect()
    }

    fn has_same_form(&self, new: &Self) -> bool {
        match (&self.example, &new.example) {
            (Value::Null, _) => true,
            (Value::Array(old), Value::Array(new)) => old.len() == new.len(),
            (Value::Object(old), Value::Object(new)) => old.keys().eq(new.keys()),
            (old, new) => discriminant(old) == discriminant(new),
        }
    }

    fn evidence_for(&self, new: &Self) -> usize {
        let signs = [
            (1, self.after == new.after),
            (1, new.default_is_written && self.example == new.example),
            (2, !new.tooltip.is_empty() && self.tooltip == new.tooltip),
            (2, are_alike(&self.name.to_lowercase(), &new.name.to_lowercase())),
        ];
        signs.into_iter().filter_map(|(weight, holds)| holds.then_some(weight)).sum()
    }
}

fn are_alike(old: &str, new: &str) -> bool {
    let contains = |long: &str, short: &str| short.len() >= 3 && long.contains(short);
    old.len().max(new.len()) <= LONGEST_COMPARED
        && (contains(old, new) || contains(new, old) || strsim::normalized_levenshtein(old, new) >= 0.7)
}

/// Returns the names of `list` that `other` lacks.
pub(super) fn missing(list: &[Declared], other: &[Declared]) -> Vec<Declared> {
    let kept: HashSet<&String> = other.iter().map(|declared| &declared.name).collect();
    let mut after = None;
    let mut missing = Vec::new();
    for declared in list {
        if kept.contains(&declared.name) {
            after = Some(&declared.name);
        } else {
            missing.push(Declared { after: after.cloned(), ..declared.clone() });
        }
    }
    missing
}

/// Takes the likely pairs out of `gone` and `added`.
pub(super) fn take_pairs(gone: &mut Vec<Declared>, added: &mut Vec<Declared>) -> Vec<Renamed> {
    let mut pairs = Vec::new();
    for find in [in_same_places, by_evidence] {
        let found = find(gone, added);
        let taken: HashSet<&String> = found.iter().flat_map(|pair| [&pair.from, &pair.to]).collect();
        gone.retain(|declared| !taken.contains(&declared.name));
        added.retain(|declared| !taken.contains(&declared.name));
        pairs.extend(found);
    }
    pairs
}

fn pair(old: &Declared, new: &Declared) -> Renamed {
    Renamed { from: old.name.clone(), to: new.name.clone() }
}

/// Pairs each run of names with the run that has taken its place, if the two are as long and have the same types.
fn in_same_places(gone: &[Declared], added: &[Declared]) -> Vec<Renamed> {
    let is_same_run = |one: &Declared, next: &Declared| one.after == next.after;
    let new_runs: IndexMap<_, _> = added.chunk_by(is_same_run).map(|run| (&run[0].after, run)).collect();
    let runs = gone.chunk_by(is_same_run).filter_map(|old| Some((old, *new_runs.get(&old[0].after)?)));
    let alike = runs
        .filter(|(old, new)| old.len() == new.len() && old.iter().zip(*new).all(|(old, new)| old.has_same_form(new)));
    alike.flat_map(|(old, new)| old.iter().zip(new).map(|(old, new)| pair(old, new))).collect()
}

/// Pairs two names if neither has as likely a partner.
fn by_evidence(gone: &[Declared], added: &[Declared]) -> Vec<Renamed> {
    let has_no_rival = usize::from(gone.len() == 1 && added.len() == 1);
    let weigh = |old: &Declared| -> Vec<usize> {
        let evidence = |new| if old.has_same_form(new) { old.evidence_for(new) + has_no_rival } else { 0 };
        added.iter().take(MAX_COMPARED).map(evidence).collect()
    };
    let table: Vec<Vec<usize>> = gone.iter().take(MAX_COMPARED).map(weigh).collect();
    let best_pair = |(old, row): (&Declared, &Vec<usize>)| {
        let (column, &best) = row.iter().enumerate().max_by_key(|&(_, evidence)| evidence)?;
        // The pair itself is in both its row and its column.
        let as_likely = row.iter().chain(table.iter().map(|row| &row[column])).filter(|&&other| other >= best).count();
        (best >= ENOUGH_EVIDENCE && as_likely == 2).then(|| pair(old, &added[column]))
    };
    gone.iter().zip(&table).filter_map(best_pair).collect()
}
