//! This module defines a material in glTF's terms, and packs its numbers as `<material>` reads them.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use glam::Affine2;

use crate::effect::{MaterialMap, Space, WrapMode};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    Opaque,
    /// What has less alpha than this is not drawn.
    Mask(f32),
    Blend,
}

/// What of a material decides the pipeline that draws it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PartState {
    pub is_blended: bool,
    pub is_double_sided: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MapSampler {
    /// These are for u and for v.
    pub wrap: [WrapMode; 2],
    pub magnify: Filter,
    pub minify: Filter,
    /// Without this, only the full-size image is read.
    pub between_mipmaps: Option<Filter>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    Nearest,
    Linear,
}

impl MapSampler {
    pub const USUAL: Self = Self {
        wrap: [WrapMode::Repeat; 2],
        magnify: Filter::Linear,
        minify: Filter::Linear,
        between_mipmaps: Some(Filter::Linear),
    };
}

/// One texture of a material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Map {
    pub image: usize,
    pub sampler: MapSampler,
    pub transform: Affine2,
    pub uses_second_uv: bool,
}

/// Its colours are in linear light.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub name: String,
    pub base_color: [f32; 4],
    pub emissive: [f32; 3],
    pub metallic: f32,
    pub roughness: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub alpha_mode: AlphaMode,
    pub is_double_sided: bool,
    pub has_srgb_vertex_colors: bool,
    /// The shader encodes the colours, since its effect is not `@linear`.
    pub gives_srgb: bool,
    /// These are in the order of [`MaterialMap::ALL`].
    pub maps: [Option<Map>; MaterialMap::ALL.len()],
}

impl Default for Material {
    /// This is the material of a built-in shape: white plastic, in any colour space.
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: [1.0; 4],
            emissive: [0.0; 3],
            metallic: 0.0,
            roughness: 0.5,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha_mode: AlphaMode::Opaque,
            is_double_sided: false,
            has_srgb_vertex_colors: false,
            gives_srgb: false,
            maps: Default::default(),
        }
    }
}

impl Material {
    pub fn state(&self) -> PartState {
        PartState { is_blended: self.alpha_mode == AlphaMode::Blend, is_double_sided: self.is_double_sided }
    }

    pub fn map(&self, map: MaterialMap) -> Option<&Map> {
        self.maps[map as usize].as_ref()
    }

    /// Call this for a map that the file names and that cannot be had. Its factor alone would make everything glow.
    pub(super) fn lose_map(&mut self, map: MaterialMap) {
        self.maps[map as usize] = None;
        if map == MaterialMap::Emissive {
            self.emissive = [0.0; 3];
        }
    }

    /// Returns the contents of `MaterialFactors`.
    pub fn factors(&self) -> Vec<f32> {
        let alpha_cutoff = if let AlphaMode::Mask(cutoff) = self.alpha_mode { cutoff } else { 0.0 };
        let normal_scale = self.map(MaterialMap::Normal).map_or(0.0, |_| self.normal_scale);
        let mut factors = Vec::from(self.base_color);
        factors.extend(self.emissive);
        factors.extend([alpha_cutoff, self.metallic, self.roughness, normal_scale, self.occlusion_strength]);
        let switches = [self.state().is_blended, self.is_double_sided, self.has_srgb_vertex_colors, self.gives_srgb];
        factors.extend(switches.map(f32::from));
        for map in &self.maps {
            let [u_from_u, v_from_u, u_from_v, v_from_v, u_offset, v_offset] =
                map.map_or(Affine2::IDENTITY, |map| map.transform).to_cols_array();
            let uses_second_uv = map.is_some_and(|map| map.uses_second_uv).into();
            factors.extend([u_from_u, u_from_v, u_offset, uses_second_uv, v_from_u, v_from_v, v_offset, 0.0]);
        }
        factors
    }
}

pub(super) enum ImageData {
    File(PathBuf),
    Embedded { buffer: Arc<Vec<u8>>, range: Range<usize> },
}

/// An image that is not decoded yet.
pub(super) struct ImageSource {
    /// A warning calls it this.
    pub label: String,
    pub data: ImageData,
    pub space: Space,
}

/// All that a file says of how its parts look.
#[derive(Default)]
pub(super) struct Appearance {
    pub materials: Vec<Material>,
    pub images: Vec<ImageSource>,
    /// These name what is left out.
    pub omissions: Vec<String>,
}
