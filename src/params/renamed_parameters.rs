//! Follows an effect from version to version, and keeps a list of the parameters that seem to have been renamed.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Map;

use super::name_matching::{Declared, Renamed, is_own, missing, take_pairs};
use super::preset::Preset;
use super::store::ParameterStore;
use crate::effect::Effect;

/// This many names that have gone are kept in mind, since their successors may come with a later save.
const MAX_UNPAIRED: usize = 64;

pub struct RenamedParameters {
    /// The first version is compared with these names, which are from before the window was opened.
    saved: Vec<Declared>,
    version: Option<Arc<Effect>>,
    /// The newest come first, here and in `pairs`.
    unpaired: Vec<Declared>,
    pairs: Vec<Renamed>,
}

impl RenamedParameters {
    /// Call it before `store` has an effect. The names to start from are those of its state, or else of its presets.
    pub fn new(store: &ParameterStore) -> Self {
        let mut names = Map::clone(&store.user_values().defaults);
        if names.is_empty() {
            let presets = store.presets().iter().filter_map(|path| Preset::read(path).ok());
            names.extend(presets.flat_map(|preset| preset.values(None)));
        }
        let saved = names.iter().map(|(name, example)| Declared::saved(name, example)).collect();
        Self { saved, version: None, unpaired: Vec::new(), pairs: Vec::new() }
    }

    /// Two pairs may lead to one name, if that was renamed twice.
    pub fn pairs(&self) -> &[Renamed] {
        &self.pairs
    }

    pub fn forget(&mut self) {
        self.unpaired.clear();
        self.pairs.clear();
    }

    /// Returns whether the pairs may have changed.
    pub fn follow(&mut self, effect: &Arc<Effect>) -> bool {
        let previous = self.version.replace(effect.clone());
        let has_same_names = |old: &Arc<Effect>| {
            Arc::ptr_eq(old, effect)
                || old.parameters.keys().eq(effect.parameters.keys()) && old.slots.keys().eq(effect.slots.keys())
        };
        if previous.as_ref().is_some_and(has_same_names) {
            return false;
        }
        // Another backdrop brings other names and other lights, which are no renames.
        let has_same_backdrops = previous.as_deref().is_some_and(|old| backdrops(old) == backdrops(effect));
        let can_be_renamed = |declared: &Declared| {
            is_own(&declared.name)
                || has_same_backdrops && ["backdrop.", "light."].iter().any(|start| declared.name.starts_with(start))
        };
        let mut old = previous.map_or_else(|| std::mem::take(&mut self.saved), |old| Declared::all_of(&old));
        let mut new = Declared::all_of(effect);
        old.retain(can_be_renamed);
        new.retain(can_be_renamed);

        let mut gone = missing(&old, &new);
        let mut added = missing(&new, &old);
        let mut pairs = take_pairs(&mut gone, &mut added);
        let has = |name: &String| effect.parameters.contains_key(name) || effect.slots.contains_key(name);
        self.unpaired.retain(|declared| !has(&declared.name));
        pairs.extend(take_pairs(&mut self.unpaired, &mut added));
        self.unpaired.splice(0..0, gone);
        self.unpaired.truncate(MAX_UNPAIRED);

        let next: HashMap<&String, &String> = pairs.iter().map(|pair| (&pair.from, &pair.to)).collect();
        for earlier in &mut self.pairs {
            if let Some(&to) = next.get(&earlier.to) {
                earlier.to.clone_from(to);
            }
        }
        self.pairs.splice(0..0, pairs);
        self.pairs.retain(|pair| !has(&pair.from) && has(&pair.to));
        true
    }
}

fn backdrops(effect: &Effect) -> Vec<&std::path::Path> {
    effect.layers().into_iter().map(|layer| layer.source.root.path.as_path()).collect()
}
