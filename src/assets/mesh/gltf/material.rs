//! This module reads the glTF materials that a scene's primitives use, with their textures and samplers.

use std::collections::HashMap;
use std::path::Path;

use glam::{Affine2, Vec2};
use gltf::accessor::DataType;
use gltf::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::{Primitive, Semantic};
use serde::Deserialize;
use serde_json::Value;

use super::file::{GltfFile, as_index, file_named_by, item};
use super::primitive::UvSets;
use crate::assets::mesh::material::{AlphaMode, Appearance, Filter, ImageData, ImageSource, Map, MapSampler, Material};
use crate::effect::{MaterialMap, Space, WrapMode};

/// These extensions of materials and textures are read in full.
pub const MATERIAL_EXTENSIONS: [&str; 3] =
    ["KHR_texture_transform", "KHR_materials_emissive_strength", "EXT_texture_webp"];

pub struct Materials<'a> {
    file: &'a GltfFile,
    path: &'a Path,
    pub(in crate::assets::mesh) appearance: Appearance,
    /// The key is a material's index in the file, and whether the primitive's uvs are quantised.
    known: HashMap<(Option<usize>, bool), (usize, UvSets)>,
    /// The key is an image's index in the file, and what it is read as.
    images: HashMap<(usize, Space), Option<usize>>,
}

impl<'a> Materials<'a> {
    pub fn new(file: &'a GltfFile, path: &'a Path) -> Self {
        Self { file, path, appearance: Appearance::default(), known: HashMap::new(), images: HashMap::new() }
    }

    /// Returns the index of the primitive's material, and the uvs that this needs.
    pub fn of(&mut self, primitive: &Primitive) -> (usize, UvSets) {
        let has_whole_uvs = primitive.get(&Semantic::TexCoords(0)).is_some_and(|uvs| uvs.data_type() != DataType::F32);
        let is_quantised = has_whole_uvs && self.file.extensions.iter().any(|name| name == "KHR_mesh_quantization");
        let index = primitive.material().index();
        if let Some(&known) = self.known.get(&(index, is_quantised)) {
            return known;
        }
        let json = index.map_or(&Value::Null, |index| &self.file.lists.materials[index]);
        let references = MaterialMap::ALL.map(|map| reference_to(json, map));
        // Quantised uvs get their true range from the textures that use them. The base colour's comes first.
        let range =
            references.iter().find(|it| uv_set(it) == 0 && transform_of(it).is_object()).map(|it| transform(it));
        let uvs = UvSets {
            first_transform: range.filter(|it| is_quantised && it.matrix2.determinant() != 0.0).unwrap_or_default(),
            second: references.iter().map(|it| uv_set(it)).find(|&set| set > 0).unwrap_or(1),
        };
        let mut material = factors(json);
        for (map, reference) in MaterialMap::ALL.into_iter().zip(references).filter(|(_, it)| !it.is_null()) {
            match self.map(reference, map.space(), uvs) {
                Some(found) => material.maps[map as usize] = Some(found),
                None => material.lose_map(map),
            }
        }
        self.appearance.materials.push(material);
        *self.known.entry((index, is_quantised)).or_insert((self.appearance.materials.len() - 1, uvs))
    }

    /// Names the map among the omissions if it cannot be had.
    fn map(&mut self, reference: &Value, space: Space, uvs: UvSets) -> Option<Map> {
        let lists = &self.file.lists;
        let texture = item(&lists.textures, &reference["index"]);
        let set = uv_set(reference);
        let source = as_index(&texture["extensions"]["EXT_texture_webp"]["source"]).or(as_index(&texture["source"]));
        let Some(source) = source.filter(|_| set == 0 || set == uvs.second) else {
            let reason =
                if source.is_some() { "it needs a third set of uvs" } else { "it has no PNG, JPEG or WebP image" };
            self.appearance.omissions.push(format!("the texture {} ({reason})", reference["index"]));
            return None;
        };
        let to_file_uv = if set == 0 { uvs.first_transform.inverse() } else { Affine2::IDENTITY };
        Some(Map {
            image: self.image(source, space)?,
            sampler: sampler(item(&lists.samplers, &texture["sampler"])),
            transform: transform(reference) * to_file_uv,
            uses_second_uv: set > 0,
        })
    }

    fn image(&mut self, index: usize, space: Space) -> Option<usize> {
        if let Some(&known) = self.images.get(&(index, space)) {
            return known;
        }
        let json = &self.file.lists.images[index];
        let file = json["uri"].as_str().and_then(file_named_by);
        let name = file.as_ref().and_then(|file| file.to_str()).or(json["name"].as_str());
        let label = name.map_or_else(|| format!("of image {index}"), |name| format!("`{name}`"));
        let data = match file {
            Some(file) => Some(ImageData::File(self.path.with_file_name(file))),
            None => self.embedded(json),
        };
        let added = data.is_some().then_some(self.appearance.images.len());
        match data {
            Some(data) => self.appearance.images.push(ImageSource { label, data, space }),
            None => self.appearance.omissions.push(format!("the texture {label} (its data is damaged)")),
        }
        self.images.insert((index, space), added);
        added
    }

    fn embedded(&self, image: &Value) -> Option<ImageData> {
        if let Some(uri) = image["uri"].as_str() {
            let bytes = gltf::buffer::Data::from_source(gltf::buffer::Source::Uri(uri), None).ok()?.0;
            return Some(ImageData::Embedded { range: 0..bytes.len(), buffer: bytes.into() });
        }
        let view = self.file.document.views().nth(as_index(&image["bufferView"])?)?;
        let buffer = self.file.buffers[view.buffer().index()].clone();
        let range = view.offset()..view.offset().checked_add(view.length())?;
        (range.end <= buffer.len()).then_some(ImageData::Embedded { buffer, range })
    }
}

/// An older kind of material has only its diffuse colour and texture read.
fn specular_glossiness(material: &Value) -> Option<&Value> {
    material["extensions"].get("KHR_materials_pbrSpecularGlossiness")
}

fn reference_to(material: &Value, map: MaterialMap) -> &Value {
    let metallic_roughness = &material["pbrMetallicRoughness"];
    match map {
        MaterialMap::BaseColor => {
            specular_glossiness(material).map_or(&metallic_roughness["baseColorTexture"], |it| &it["diffuseTexture"])
        }
        MaterialMap::MetallicRoughness => &metallic_roughness["metallicRoughnessTexture"],
        MaterialMap::Normal => &material["normalTexture"],
        MaterialMap::Occlusion => &material["occlusionTexture"],
        MaterialMap::Emissive => &material["emissiveTexture"],
    }
}

fn or<T: for<'a> Deserialize<'a>>(value: &Value, default: T) -> T {
    T::deserialize(value).unwrap_or(default)
}

/// Returns the material without its maps.
fn factors(json: &Value) -> Material {
    let metallic_roughness = &json["pbrMetallicRoughness"];
    let strength: f32 = or(&json["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"], 1.0);
    let material = Material {
        name: or(&json["name"], String::new()),
        base_color: or(&metallic_roughness["baseColorFactor"], [1.0; 4]),
        emissive: or(&json["emissiveFactor"], [0_f32; 3]).map(|channel| channel * strength),
        metallic: or(&metallic_roughness["metallicFactor"], 1.0),
        roughness: or(&metallic_roughness["roughnessFactor"], 1.0),
        normal_scale: or(&json["normalTexture"]["scale"], 1.0),
        occlusion_strength: or(&json["occlusionTexture"]["strength"], 1.0),
        alpha_mode: match json["alphaMode"].as_str() {
            Some("MASK") => AlphaMode::Mask(or(&json["alphaCutoff"], 0.5)),
            Some("BLEND") => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        },
        is_double_sided: json["doubleSided"] == true,
        ..Material::default()
    };
    let Some(older) = specular_glossiness(json) else { return material };
    Material {
        base_color: or(&older["diffuseFactor"], [1.0; 4]),
        metallic: 0.0,
        roughness: 1.0 - or(&older["glossinessFactor"], 1_f32),
        ..material
    }
}

fn transform_of(reference: &Value) -> &Value {
    &reference["extensions"]["KHR_texture_transform"]
}

fn uv_set(reference: &Value) -> u32 {
    or(&transform_of(reference)["texCoord"], or(&reference["texCoord"], 0))
}

fn transform(reference: &Value) -> Affine2 {
    let json = transform_of(reference);
    let scale = Vec2::from_array(or(&json["scale"], [1.0; 2]));
    let offset = Vec2::from_array(or(&json["offset"], [0.0; 2]));
    Affine2::from_scale_angle_translation(scale, -or(&json["rotation"], 0_f32), offset)
}

fn sampler(json: &Value) -> MapSampler {
    let wrap = |key: &str| {
        let modes = [(WrappingMode::ClampToEdge, WrapMode::Clamp), (WrappingMode::MirroredRepeat, WrapMode::Mirror)];
        modes.iter().find(|(mode, _)| json[key] == mode.as_gl_enum()).map_or(WrapMode::Repeat, |(_, wrap)| *wrap)
    };
    let filters = [
        (MinFilter::Nearest, Filter::Nearest, None),
        (MinFilter::Linear, Filter::Linear, None),
        (MinFilter::NearestMipmapNearest, Filter::Nearest, Some(Filter::Nearest)),
        (MinFilter::LinearMipmapNearest, Filter::Linear, Some(Filter::Nearest)),
        (MinFilter::NearestMipmapLinear, Filter::Nearest, Some(Filter::Linear)),
    ];
    let mut sampler = MapSampler { wrap: ["wrapS", "wrapT"].map(wrap), ..MapSampler::USUAL };
    if json["magFilter"] == MagFilter::Nearest.as_gl_enum() {
        sampler.magnify = Filter::Nearest;
    }
    match filters.into_iter().find(|(named, ..)| json["minFilter"] == named.as_gl_enum()) {
        Some((_, minify, between_mipmaps)) => MapSampler { minify, between_mipmaps, ..sampler },
        None => sampler,
    }
}
