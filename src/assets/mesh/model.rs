//! This module defines a model: one mesh, cut into parts that each have a material, and what moves it.

use std::sync::Arc;

use glam::Mat4;

use super::geometry::{Bounds, Mesh};
use super::material::Material;
use super::outline::ModelOutline;
use super::rig::Rig;
use crate::assets::image::Pixels;

const MOST_LISTED: usize = 12;

#[derive(Default)]
pub struct Model {
    /// This holds all of the parts, as they are when no animation plays.
    pub mesh: Mesh,
    pub outline: Arc<ModelOutline>,
    /// This is empty for a built-in shape, and where no pass reads the materials.
    pub materials: Vec<Material>,
    /// The materials' maps index this. An image that could not be decoded leaves a gap, to which no map points.
    pub images: Vec<Option<Pixels>>,
    /// A model without animations has none.
    pub rig: Option<Rig>,
    /// These say what of its file could not be used.
    pub warnings: Vec<String>,
}

impl Model {
    pub fn of_shape(mesh: Mesh) -> Self {
        Self { outline: Arc::new(ModelOutline::of_one_part(mesh.triangles.len())), mesh, ..Self::default() }
    }

    /// Moves and scales it, so that at rest it has the centre and the longest side of `bounds`.
    pub fn fit_into(&mut self, bounds: Bounds) {
        let own = self.mesh.bounds();
        let scale = glam::Vec3::splat(bounds.longest_side / own.longest_side);
        let matrix =
            Mat4::from_translation(bounds.centre) * Mat4::from_scale(scale) * Mat4::from_translation(-own.centre);
        self.mesh.transform(matrix);
        for part in &mut Arc::make_mut(&mut self.outline).parts {
            part.centre = matrix.transform_point3(part.centre);
        }
        if let Some(rig) = &mut self.rig {
            rig.placement = matrix * rig.placement;
        }
    }

    /// Reports that the file also has points or lines: as a warning, or as an error if it has nothing else.
    pub(super) fn leave_out_points_and_lines(&mut self) -> Result<(), String> {
        if self.mesh.triangles.is_empty() {
            return Err("it holds only points or lines, which are not supported".into());
        }
        self.warnings.push("has points or lines, which are not drawn".into());
        Ok(())
    }
}

/// Returns one warning that names `items`, since a file may have dozens.
pub(super) fn left_out(items: impl IntoIterator<Item = String>) -> Option<String> {
    let items: indexmap::IndexSet<String> = items.into_iter().collect();
    let listed: Vec<&str> = items.iter().take(MOST_LISTED).map(String::as_str).collect();
    let rest = match items.len() - listed.len() {
        0 => String::new(),
        count => format!("; and {count} more"),
    };
    (!items.is_empty()).then(|| format!("is drawn without {}{rest}", listed.join("; ")))
}
