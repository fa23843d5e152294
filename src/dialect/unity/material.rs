//! This module reads a Unity material, a `.mat` file, and finds the textures that it names by their GUIDs.
//!
//! The file is YAML, but Unity writes one value to a line, so lines are all that is read.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::project;
use crate::diagnostic::{Diagnostic, File, Place, line_ranges};
use crate::files::disk;

const MAX_VALUES: usize = 10_000;
/// The panel draws a picture of each material that it lists.
const MAX_LISTED: usize = 48;

#[derive(Debug)]
pub struct TextureReference {
    pub name: String,
    pub guid: Place,
    /// This is `None` if the project has no image that we read under this GUID.
    pub path: Option<PathBuf>,
}

/// A material keeps the values of every shader that it has had, so a name may come twice, with different types.
#[derive(Debug, Default)]
pub struct Material {
    /// These are its floats and colours, and each texture's tiling and offset under a name such as `_MainTex_ST`.
    pub numbers: Vec<(String, Vec<f64>)>,
    pub textures: Vec<TextureReference>,
    pub keywords: HashSet<String>,
}

/// Says what the lines below a key hold.
#[derive(Clone, Copy, PartialEq)]
enum Block {
    Keywords,
    Properties,
    Other,
}

impl Material {
    pub fn is_named(path: &Path) -> bool {
        disk::has_ending(path, "mat")
    }

    /// Reads the file, and searches its project for the textures.
    pub fn open(file: &Arc<File>) -> Result<Self, Diagnostic> {
        let mut material = Self::parse(file)?;
        let guids: Vec<&str> = material.textures.iter().map(|texture| texture.guid.text()).collect();
        let images = images_by_guid(&file.path, &guids);
        for texture in &mut material.textures {
            texture.path = images.get(texture.guid.text()).cloned();
        }
        Ok(material)
    }

    fn parse(file: &Arc<File>) -> Result<Self, Diagnostic> {
        if !file.text.starts_with("%YAML") || !file.text.contains("m_SavedProperties") {
            let problem =
                Place::whole(&file.path).error(format!("`{}` is no material in text form", file.path.display()));
            return Err(problem.note("in Unity, set Project Settings > Editor > Asset Serialization to Force Text"));
        }
        let mut material = Self::default();
        let mut block = Block::Other;
        let mut name = "";
        for range in line_ranges(&file.text) {
            let line = file.place(range.clone());
            let text = &file.text[range];
            let entry = text.trim().trim_start_matches("- ");
            let (key, value) = entry.split_once(':').map_or(("", entry), |(key, value)| (key, value.trim()));
            // The keys of the material itself have two spaces before them.
            if !key.is_empty() && !text.starts_with("   ") && !text.starts_with("  -") {
                block = match key {
                    "m_ShaderKeywords" | "m_ValidKeywords" => Block::Keywords,
                    "m_SavedProperties" => Block::Properties,
                    _ => Block::Other,
                };
            }
            match (block, key) {
                (Block::Keywords, _) => material.keywords.extend(value.split_whitespace().map(str::to_owned)),
                (Block::Other, _) | (_, "" | "serializedVersion" | "type") => {}
                // Before 2017, a name and its value had a line each.
                (_, "name") => name = value,
                (_, "second" | "m_Scale" | "m_Offset" | "m_Texture") => material.add(name, key, value, &line)?,
                _ => {
                    name = key;
                    material.add(name, key, value, &line)?;
                }
            }
            if material.numbers.len() + material.textures.len() + material.keywords.len() > MAX_VALUES {
                return Err(line.error(format!("a material may have {MAX_VALUES} values at most")));
            }
        }
        Ok(material)
    }

    fn add(&mut self, name: &str, key: &str, value: &str, line: &Place) -> Result<(), Diagnostic> {
        if key == "m_Texture" {
            let guid = guid_in(line);
            self.textures.extend(guid.map(|guid| TextureReference { name: name.into(), guid, path: None }));
            return Ok(());
        }
        let parts = value.trim_matches(['{', '}', '[', ']']).split(',').filter(|part| !part.trim().is_empty());
        let numbers = parts.map(|part| part.rsplit(':').next()?.trim().parse().ok()).collect::<Option<Vec<f64>>>();
        let numbers = numbers.ok_or_else(|| line.clone().error(format!("expected numbers for `{name}`")))?;
        match (key, self.numbers.last_mut()) {
            ("m_Offset", Some((_, placement))) => placement.extend(numbers),
            ("m_Scale", _) => self.numbers.push((format!("{name}_ST"), numbers)),
            _ if !numbers.is_empty() => self.numbers.push((name.into(), numbers)),
            _ => {}
        }
        Ok(())
    }
}

/// Returns the digits after the first `guid:`.
fn guid_in(text: &Place) -> Option<Place> {
    let rest = text.text().split_once("guid:")?.1.trim_start();
    let start = text.range.end - rest.len();
    let length = rest.find(|c: char| !c.is_ascii_hexdigit()).unwrap_or(rest.len());
    Some(text.file.place(start..start + length))
}

/// Returns the GUID in the `.meta` file beside an asset.
fn guid_of(meta: &Path) -> Option<String> {
    let file = disk::read(meta).ok()?;
    Some(guid_in(&file.place(0..file.text.len()))?.text().to_owned())
}

fn images_by_guid(material: &Path, guids: &[&str]) -> HashMap<String, PathBuf> {
    let mut missing: HashSet<&str> = guids.iter().copied().collect();
    let wanted = missing.len();
    let is_image =
        |asset: &Path| disk::IMAGE_ENDINGS.iter().any(|ending| disk::has_ending(asset, ending)) && asset.is_file();
    let metas = project::files_around(material, "meta").filter(|meta| is_image(&meta.with_extension("")));
    let images = metas.filter_map(|meta| Some((guid_of(&meta)?, meta.with_extension(""))));
    images.filter(|(guid, _)| missing.remove(&**guid)).take(wanted).collect()
}

/// Returns the materials of the shader's project that use it, sorted by name.
pub fn materials_of(shader: &Path) -> Vec<PathBuf> {
    let meta = disk::has_ending(shader, "shader").then(|| shader.with_added_extension("meta"));
    let Some(guid) = meta.and_then(|meta| guid_of(&meta)).filter(|guid| !guid.is_empty()) else {
        return Vec::new();
    };
    let uses_it =
        |path: &PathBuf| disk::read(path).is_ok_and(|file| file.text.starts_with("%YAML") && file.text.contains(&guid));
    let mut paths: Vec<_> = project::files_around(shader, "mat").filter(uses_it).take(MAX_LISTED).collect();
    paths.sort_by_cached_key(|path| (disk::stem(path).to_lowercase(), path.clone()));
    paths
}
