//! This module sorts the parts that one draw shows into batches, each of which needs one pipeline.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexSet;

use crate::assets::{ModelOutline, PartState};
use crate::effect::MaterialUse;

/// One call draws this run of a mesh's indices, or of generated vertices.
#[derive(Clone, Debug)]
pub struct Run {
    pub vertices: Range<u32>,
    /// This is the index of its material among its batch's.
    pub material: usize,
    /// This is the index of its first part among the model's.
    pub part: usize,
}

#[derive(Debug)]
pub struct Batch {
    /// A blended batch has one run for each part, since they are drawn from the farthest to the nearest.
    pub state: PartState,
    /// These are indices of the model's materials. There are none if the pass reads none.
    pub materials: Arc<[usize]>,
    pub runs: Arc<[Run]>,
}

/// Returns the batches of these `parts`, the blended ones last. `material` is what the pass does with materials.
pub fn batches(outline: &ModelOutline, parts: Vec<usize>, material: Option<MaterialUse>) -> Vec<Batch> {
    let mut by_state: BTreeMap<PartState, Vec<usize>> = BTreeMap::new();
    for part in parts {
        let own = outline.state_of(&outline.parts[part]);
        let state = PartState {
            is_blended: own.is_blended && material.is_some(),
            is_double_sided: own.is_double_sided && material.is_some_and(|material| material.sets_cull),
        };
        by_state.entry(state).or_default().push(part);
    }
    by_state.into_iter().map(|(state, parts)| Batch::of(outline, parts, state, material)).collect()
}

impl Batch {
    fn of(outline: &ModelOutline, mut parts: Vec<usize>, state: PartState, material: Option<MaterialUse>) -> Self {
        if material.is_some() {
            parts.sort_by_key(|&part| outline.parts[part].material);
        }
        let mut materials = IndexSet::new();
        let mut runs: Vec<Run> = Vec::new();
        for index in parts {
            let part = &outline.parts[index];
            let material = material.map_or(0, |_| materials.insert_full(part.material).0);
            let vertices = 3 * part.triangles.start..3 * part.triangles.end;
            match runs.last_mut() {
                Some(last) if !state.is_blended && last.material == material && last.vertices.end == vertices.start => {
                    last.vertices.end = vertices.end;
                }
                _ => runs.push(Run { vertices, material, part: index }),
            }
        }
        Self { state, materials: materials.into_iter().collect(), runs: runs.into() }
    }
}
