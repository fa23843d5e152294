//! This module reads the animations of a glTF file. A damaged one is left out, since the model can be drawn without it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use gltf::Accessor;
use indexmap::IndexMap;
use serde_json::Value;

use super::accessor::Accessors;
use super::file::{GltfFile, as_index, item, items};
use crate::assets::mesh::animation::{Animation, Channel, Interpolation, Target};

/// A small file can read the same keys through many channels.
const MAX_NUMBERS: usize = 128 << 20;

struct AnimationReader<'a, 'b> {
    file: &'a GltfFile,
    /// Each node that is drawn has these of the model's morph weights.
    weights: &'a HashMap<usize, Range<usize>>,
    accessors: &'a mut Accessors<'b>,
    /// Most channels share their times with others. The key is the accessor's index.
    times: HashMap<usize, Arc<[f32]>>,
    numbers: usize,
}

/// Returns the animations by name. One without a name, or with that of another, gets its number in it.
pub fn read_all(
    file: &GltfFile,
    weights: &HashMap<usize, Range<usize>>,
    accessors: &mut Accessors,
    omissions: &mut Vec<String>,
) -> IndexMap<String, Animation> {
    let mut reader = AnimationReader { file, weights, accessors, times: HashMap::new(), numbers: 0 };
    let mut animations = IndexMap::new();
    for (index, json) in items(&file.lists.animations).iter().enumerate() {
        let given = json["name"].as_str().map(str::trim).filter(|name| !name.is_empty());
        let mut name = given.map_or_else(|| format!("animation {index}"), str::to_owned);
        while animations.contains_key(&name) {
            name = format!("{name} {index}");
        }
        match reader.animation(json) {
            Ok(animation) => drop(animations.insert(name, animation)),
            Err(reason) => omissions.push(format!("the animation `{name}` ({reason})")),
        }
    }
    animations
}

impl AnimationReader<'_, '_> {
    fn animation(&mut self, json: &Value) -> Result<Animation, String> {
        let mut animation = Animation::default();
        for channel in items(&json["channels"]) {
            let sampler = item(&json["samplers"], &channel["sampler"]);
            let accessor = |key: &str| self.file.accessor(&sampler[key]).ok_or("a channel has no keys");
            let input = accessor("input")?;
            let output = accessor("output")?;
            let times = self.times(&input)?;
            animation.seconds = animation.seconds.max(*times.last().ok_or("a channel has no keys")?);
            let Some(target) = self.target(&channel["target"])? else { continue };
            let interpolation = match sampler["interpolation"].as_str() {
                None | Some("LINEAR") => Interpolation::Linear,
                Some("STEP") => Interpolation::Step,
                Some("CUBICSPLINE") => Interpolation::CubicSpline,
                Some(_) => return Err("its interpolation is unknown".into()),
            };
            let elements = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
            let values = match &target {
                Target::Translation { .. } | Target::Scale { .. } => self.numbers::<3>(&output, elements)?,
                Target::Rotation { .. } => self.numbers::<4>(&output, elements)?,
                Target::Weights(range) => self.numbers::<1>(&output, elements.saturating_mul(range.len()))?,
            };
            animation.channels.push(Channel { target, interpolation, times, values });
        }
        Ok(animation)
    }

    /// Returns `None` for what moves nothing that is drawn, and for an extension's target, which has its own warning.
    fn target(&self, json: &Value) -> Result<Option<Target>, String> {
        let Some(node) = as_index(&json["node"]) else { return Ok(None) };
        if node >= self.file.node_names.len() {
            return Err(format!("there is no node {node}"));
        }
        Ok(match json["path"].as_str() {
            Some("translation") => Some(Target::Translation { node }),
            Some("rotation") => Some(Target::Rotation { node }),
            Some("scale") => Some(Target::Scale { node }),
            Some("weights") => self.weights.get(&node).filter(|range| !range.is_empty()).cloned().map(Target::Weights),
            _ => return Err("a channel moves something unknown".into()),
        })
    }

    fn times(&mut self, accessor: &Accessor) -> Result<Arc<[f32]>, String> {
        if let Some(known) = self.times.get(&accessor.index()) {
            return Ok(known.clone());
        }
        let times: Arc<[f32]> = self.numbers::<1>(accessor, accessor.count())?.into();
        if !times.is_sorted() {
            return Err("its keys are out of order".into());
        }
        self.times.insert(accessor.index(), times.clone());
        Ok(times)
    }

    fn numbers<const N: usize>(&mut self, accessor: &Accessor, count: usize) -> Result<Vec<f32>, String> {
        self.numbers = self.numbers.saturating_add(count.saturating_mul(N));
        if self.numbers > MAX_NUMBERS {
            return Err(format!("the keys are past the limit of {MAX_NUMBERS} numbers"));
        }
        let numbers = self.accessors.floats::<N>(accessor, count)?.into_flattened();
        if numbers.iter().any(|number| !number.is_finite()) {
            return Err("a key is not a finite number".into());
        }
        Ok(numbers)
    }
}
