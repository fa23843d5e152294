//! This module lists a model's parts and the names in it, which is all that planning its draws needs.

use std::collections::HashSet;
use std::ops::Range;

use glam::Vec3;

use super::material::{Material, PartState};

/// A run of triangles with one material.
#[derive(Clone, Debug)]
pub struct Part {
    pub triangles: Range<u32>,
    pub material: usize,
    /// Blended parts are sorted by this point, which is where it lies at rest.
    pub centre: Vec3,
    pub(super) group: Option<usize>,
}

/// A node or a mesh of a glTF file, or an object or a group of an OBJ file.
#[derive(Clone, Debug)]
struct Group {
    name: String,
    /// A parent comes before its children.
    parent: Option<usize>,
    /// A part lies in it, or in a group below it.
    has_parts: bool,
}

#[derive(Clone, Debug, Default)]
pub struct ModelOutline {
    pub parts: Vec<Part>,
    /// No two of these are the same.
    pub animations: Vec<String>,
    /// Each animation repeats after this long.
    pub animation_seconds: Vec<f32>,
    /// A map of one of its materials reads the second set of uvs.
    pub uses_second_uv: bool,
    groups: Vec<Group>,
    materials: Vec<(String, PartState)>,
}

impl ModelOutline {
    pub(super) fn of_one_part(triangles: usize) -> Self {
        let part = Part { triangles: 0..triangles as u32, material: 0, centre: Vec3::ZERO, group: None };
        Self { parts: vec![part], materials: vec![Default::default()], ..Self::default() }
    }

    pub(super) fn add_group(&mut self, name: &str, parent: Option<usize>) -> usize {
        self.groups.push(Group { name: name.into(), parent, has_parts: false });
        self.groups.len() - 1
    }

    pub(super) fn add_part(&mut self, part: Part) {
        let mut next = part.group;
        while let Some(group) = next.map(|index| &mut self.groups[index]).filter(|group| !group.has_parts) {
            group.has_parts = true;
            next = group.parent;
        }
        self.parts.push(part);
    }

    pub(super) fn set_materials(&mut self, materials: &[Material]) {
        self.materials = materials.iter().map(|material| (material.name.clone(), material.state())).collect();
        let mut maps = materials.iter().flat_map(|material| material.maps.iter().flatten());
        self.uses_second_uv = maps.any(|map| map.uses_second_uv);
    }

    pub fn state_of(&self, part: &Part) -> PartState {
        self.materials[part.material].1
    }

    /// Returns each name that picks at least one part.
    pub fn part_names(&self) -> impl Iterator<Item = &str> {
        let groups = self.groups.iter().filter(|group| group.has_parts).map(|group| group.name.as_str());
        groups.chain(self.materials.iter().map(|(name, _)| name.as_str())).filter(|name| !name.is_empty())
    }

    /// Returns the indices of the parts that have one of `names`, in any letter case: as their material's, or as that
    /// of a group above them.
    pub fn parts_named<'a>(&self, names: impl Iterator<Item = &'a str>) -> Vec<usize> {
        let names: HashSet<String> = names.map(str::to_lowercase).collect();
        let is_named = |name: &str| names.contains(&name.to_lowercase());
        let mut groups: Vec<bool> = Vec::with_capacity(self.groups.len());
        for group in &self.groups {
            groups.push(is_named(&group.name) || group.parent.is_some_and(|parent| groups[parent]));
        }
        let materials: Vec<bool> = self.materials.iter().map(|(name, _)| is_named(name)).collect();
        let is_picked = |part: &Part| materials[part.material] || part.group.is_some_and(|group| groups[group]);
        (0..self.parts.len()).filter(|&index| is_picked(&self.parts[index])).collect()
    }

    /// Finds an animation by its name, in any letter case, or else by its number from 0.
    pub fn animation_named(&self, name: &str) -> Option<usize> {
        let exact = self.animations.iter().position(|known| known == name);
        exact
            .or_else(|| self.animations.iter().position(|known| known.to_lowercase() == name.to_lowercase()))
            .or_else(|| name.parse().ok().filter(|&index| index < self.animations.len()))
    }
}
