//! This module reads the materials of an OBJ model, from the .mtl files that it names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{Affine2, Vec2};
use indexmap::IndexSet;

use super::material::{AlphaMode, Appearance, ImageData, ImageSource, Map, MapSampler, Material};
use crate::diagnostic::line_ranges;
use crate::effect::{MaterialMap, WrapMode, decode_srgb};
use crate::files::{access, disk};

/// These options of a texture each take one word. The others take up to three numbers.
const WORD_OPTIONS: [&str; 7] = ["-blendu", "-blendv", "-cc", "-clamp", "-colorspace", "-imfchan", "-type"];
const OTHER_MAPS: [&str; 4] = ["bump", "disp", "decal", "refl"];

struct Texture {
    /// This is the path from the model's folder.
    file: PathBuf,
    transform: Affine2,
    wrap: WrapMode,
}

#[derive(Default)]
struct Entry {
    material: Material,
    textures: Vec<(MaterialMap, Texture)>,
    /// This is the file of `map_d`.
    opacity: Option<PathBuf>,
    /// These are the keywords of the textures that have no place in a glTF material.
    other_maps: Vec<String>,
    has_roughness: bool,
}

#[derive(Default)]
pub struct Libraries {
    entries: HashMap<String, Entry>,
    omissions: Vec<String>,
}

/// Returns the .mtl files of one `mtllib` statement, whose names may hold spaces. No other kind of file is read, since
/// a warning quotes the names in a library.
pub fn library_names(words: &[&str]) -> Vec<PathBuf> {
    let is_library = |name: &Path| disk::has_ending(name, "mtl");
    let names = words.split_inclusive(|word| is_library(word.as_ref()));
    names.map(|words| PathBuf::from(words.join(" ").replace('\\', "/"))).filter(|name| is_library(name)).collect()
}

impl Libraries {
    /// `names` are paths from the folder of `model`.
    pub fn read<'a>(names: impl IntoIterator<Item = &'a PathBuf>, model: &Path) -> Self {
        let mut libraries = Self::default();
        for name in names {
            let path = model.with_file_name(name);
            match access::check_link(&path).and_then(|()| disk::read_bytes(&path)) {
                Ok(bytes) => libraries.add(&disk::decode(&bytes), name, model),
                Err(error) => libraries.omissions.push(format!(
                    "the materials of `{}` ({})",
                    name.display(),
                    disk::reason(&error)
                )),
            }
        }
        libraries
    }

    fn add(&mut self, text: &str, library: &Path, model: &Path) {
        let mut current = String::new();
        for line in line_ranges(text).map(|range| &text[range]) {
            let words: Vec<&str> = line.split_whitespace().take_while(|word| *word != "#").collect();
            let Some((keyword, words)) = words.split_first() else { continue };
            if keyword.eq_ignore_ascii_case("newmtl") {
                current = words.join(" ");
                self.entries.insert(current.clone(), Entry::default());
            } else if let Some(entry) = self.entries.get_mut(&current) {
                entry.add(keyword, words, |words| Texture::read(words, library, model));
            }
        }
    }

    /// Returns the images that any material reads, as paths from the model's folder.
    pub fn images(&self) -> Vec<PathBuf> {
        let textures = self.entries.values().flat_map(|entry| &entry.textures);
        let mut files: Vec<PathBuf> = textures.map(|(_, texture)| texture.file.clone()).collect();
        files.sort();
        files
    }

    /// Returns the materials with these `names`, in their order.
    pub fn appearance<'a>(mut self, names: impl Iterator<Item = &'a String>, model: &Path) -> Appearance {
        let lacks_a_library = !self.omissions.is_empty();
        let mut appearance = Appearance { omissions: self.omissions, ..Appearance::default() };
        let mut images = IndexSet::new();
        for name in names {
            let entry = self.entries.remove(name);
            if entry.is_none() && !name.is_empty() && !lacks_a_library {
                appearance.omissions.push(format!("the material `{name}` (no .mtl file defines it)"));
            }
            let Entry { mut material, textures, opacity, mut other_maps, .. } = entry.unwrap_or_default();
            let color_file = textures.iter().find(|(map, _)| *map == MaterialMap::BaseColor).map(|(_, it)| &it.file);
            // Maya writes a black colour beside a texture.
            if color_file.is_some() && material.base_color[..3] == [0.0; 3] {
                material.base_color[..3].fill(1.0);
            }
            if material.base_color[3] < 1.0 {
                material.alpha_mode = AlphaMode::Blend;
            } else if opacity.is_some() && opacity.as_ref() == color_file {
                material.alpha_mode = AlphaMode::Mask(0.5);
            }
            other_maps.extend(opacity.filter(|file| Some(file) != color_file).map(|_| "map_d".to_owned()));
            appearance.omissions.extend(other_maps.iter().map(|keyword| format!("its `{keyword}` textures")));
            for (map, Texture { file, transform, wrap }) in textures {
                let (image, _) = images.insert_full((file, map.space()));
                let sampler = MapSampler { wrap: [wrap; 2], ..MapSampler::USUAL };
                material.maps[map as usize] = Some(Map { image, sampler, transform, uses_second_uv: false });
            }
            if material.map(MaterialMap::Emissive).is_some() && material.emissive == [0.0; 3] {
                material.emissive = [1.0; 3];
            }
            appearance.materials.push(Material { name: name.clone(), has_srgb_vertex_colors: true, ..material });
        }
        appearance.images.extend(images.into_iter().map(|(file, space)| ImageSource {
            label: format!("`{}`", file.display()),
            data: ImageData::File(model.with_file_name(file)),
            space,
        }));
        appearance
    }
}

impl Entry {
    fn add(&mut self, keyword: &str, words: &[&str], read_texture: impl Fn(&[&str]) -> Option<Texture>) {
        let material = &mut self.material;
        let light = |color: [f32; 3]| color.map(|channel| decode_srgb(channel.into()) as f32);
        let mut add_texture = |map| self.textures.extend(read_texture(words).map(|texture| (map, texture)));
        match (keyword.to_ascii_lowercase().as_str(), &leading_numbers(words)[..]) {
            ("kd", &[grey]) => material.base_color[..3].copy_from_slice(&light([grey; 3])),
            ("kd", &[red, green, blue]) => material.base_color[..3].copy_from_slice(&light([red, green, blue])),
            ("ke", &[red, green, blue]) => material.emissive = light([red, green, blue]),
            ("d", &[opacity]) => material.base_color[3] = opacity,
            // Exporters disagree on whether 1 is clear or opaque, and neither kind writes an unseen material.
            ("tr", &[transparency]) if 0.0 < transparency && transparency < 1.0 => {
                material.base_color[3] = 1.0 - transparency
            }
            ("pm", &[metallic]) => material.metallic = metallic,
            ("pr", &[roughness]) => {
                material.roughness = roughness;
                self.has_roughness = true;
            }
            // This undoes what Blender does to its roughness.
            ("ns", &[shininess]) if !self.has_roughness => {
                material.roughness = 1.0 - (shininess / 1000.0).clamp(0.0, 1.0).sqrt()
            }
            ("map_kd", _) => add_texture(MaterialMap::BaseColor),
            ("map_ke", _) => add_texture(MaterialMap::Emissive),
            ("norm", _) => add_texture(MaterialMap::Normal),
            ("map_d", _) => self.opacity = read_texture(words).map(|texture| texture.file),
            (other, _) if other.starts_with("map_") || OTHER_MAPS.contains(&other) => {
                self.other_maps.push(keyword.into())
            }
            _ => {}
        }
    }
}

impl Texture {
    fn read(mut words: &[&str], library: &Path, model: &Path) -> Option<Self> {
        let mut scale = Vec2::ONE;
        let mut offset = Vec2::ZERO;
        let mut wrap = WrapMode::Repeat;
        while let [option, rest @ ..] = words
            && option.starts_with('-')
            && !rest.is_empty()
        {
            let numbers = leading_numbers(rest);
            let pair = |default| Vec2::from([0, 1].map(|index| numbers.get(index).copied().unwrap_or(default)));
            match *option {
                "-s" => scale = pair(1.0),
                "-o" => offset = pair(0.0),
                "-clamp" if rest[0] == "on" => wrap = WrapMode::Clamp,
                _ => {}
            }
            words = &rest[if WORD_OPTIONS.contains(option) { 1 } else { numbers.len() }..];
        }
        let written = PathBuf::from(words.join(" ").replace('\\', "/"));
        // Exporters often write a path of the author's own machine, and ship the image beside the library.
        let places = [library.with_file_name(&written), library.with_file_name(written.file_name()?)];
        let file = places.iter().find(|place| model.with_file_name(place).exists()).unwrap_or(&places[0]).clone();
        // The file's v runs up the image, and ours down.
        let transform =
            Affine2::from_scale_angle_translation(scale, 0.0, Vec2::new(offset.x, 1.0 - scale.y - offset.y));
        Some(Self { file, transform, wrap })
    }
}

fn leading_numbers(words: &[&str]) -> Vec<f32> {
    words.iter().take(3).map_while(|word| word.parse().ok().filter(|number: &f32| number.is_finite())).collect()
}
