//! This module sorts an effect's parameters and slots into the tree of groups that the panel lists.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::effect::{Effect, SOUND};

/// These groups come after the effect's own, in this order.
const BUILT_IN_GROUPS: [&str; 7] = ["Sound", "Textures", "Meshes", "Backdrop", "Lights", "Sky", "Camera"];
/// A struct or an array with more rows than this starts folded.
const LONG_GROUP: usize = 24;

/// This names one row of the list by its index in the effect.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item {
    Parameter(usize),
    Slot(usize),
}

/// This decides which of an effect's parameters and slots are listed.
#[derive(PartialEq)]
pub struct Filter {
    pub search: String,
    /// An effect that reads no sound hides that slot, unless the user has given it one.
    pub shows_sound: bool,
}

#[derive(Default)]
pub struct Group {
    /// These are listed before the inner groups, so that none of them seems to belong to one.
    pub own: Vec<Item>,
    pub inner: IndexMap<Arc<str>, Group>,
    /// This holds the items of the inner groups too.
    pub all: Vec<Item>,
}

struct Candidate<'a> {
    item: Item,
    name: &'a str,
    title: &'a str,
    groups: &'a [Arc<str>],
    tooltip: &'a str,
}

impl Group {
    pub fn of(effect: &Effect, filter: &Filter) -> Self {
        let mut candidates = Vec::new();
        for (index, (name, parameter)) in effect.parameters.iter().enumerate() {
            if !parameter.hidden {
                let item = Item::Parameter(index);
                candidates.push(Candidate {
                    item,
                    name,
                    title: parameter.title(),
                    groups: &parameter.groups,
                    tooltip: &parameter.tooltip,
                });
            }
        }
        for (index, (name, slot)) in effect.slots.iter().enumerate() {
            if !slot.hidden || filter.shows_sound && name == SOUND {
                candidates.push(Candidate {
                    item: Item::Slot(index),
                    name,
                    title: &slot.label,
                    groups: &slot.groups,
                    tooltip: &slot.tooltip,
                });
            }
        }
        // The first slot is the backdrop, which leads its group.
        candidates.sort_by_key(|candidate| (candidate.rank(), candidate.item != Item::Slot(0)));

        let words: Vec<String> = filter.search.split_whitespace().map(str::to_lowercase).collect();
        let mut root = Self::default();
        for candidate in candidates.iter().filter(|candidate| candidate.mentions_all(&words)) {
            root.insert(candidate.item, candidate.groups);
        }
        root
    }

    fn insert(&mut self, item: Item, path: &[Arc<str>]) {
        self.all.push(item);
        match path.split_first() {
            Some((title, rest)) => self.inner.entry(title.clone()).or_default().insert(item, rest),
            None => self.own.push(item),
        }
    }

    pub fn starts_open(&self, title: &str) -> bool {
        self.own.len() <= LONG_GROUP && self.inner.len() <= LONG_GROUP / 3 && !matches!(title, "Sky" | "Camera")
    }
}

impl Candidate<'_> {
    /// The effect's own groups have no rank, so they sort first.
    fn rank(&self) -> Option<usize> {
        let outermost = self.groups.first()?;
        BUILT_IN_GROUPS.iter().position(|title| **title == **outermost)
    }

    fn mentions_all(&self, words: &[String]) -> bool {
        let text = format!("{} {} {} {}", self.name, self.title, self.groups.join(" "), self.tooltip).to_lowercase();
        words.iter().all(|word| text.contains(word))
    }
}
