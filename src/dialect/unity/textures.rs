//! This module declares a shader's textures and samplers, and the passes that fill those which Unity draws itself.

use std::collections::HashSet;
use std::rc::Rc;

use super::engine::Engine;
use super::shaderlab::{Property, PropertyKind, TextureKind};
use super::{comments, properties};
use crate::diagnostic::Place;
use crate::dialect::c_like::{Dimension, HostTexture, Section, WgslModule};

pub const MAIN_TEXTURE: &str = "_MainTex";
pub const DEPTH_TEXTURES: [&str; 3] = ["_CameraDepthTexture", "_LastCameraDepthTexture", "_CameraDepthNormalsTexture"];
/// A render pipeline fills these with the picture so far.
pub const SCREEN_TEXTURES: [&str; 4] =
    ["_CameraOpaqueTexture", "_CameraColorTexture", "_BlitTexture", "_ColorPyramidTexture"];
const FLAT: &str = "texture_2d<f32>";

pub struct Textures<'a> {
    properties: Vec<&'a Property>,
    /// A `GrabPass` fills each of these.
    grabbed: HashSet<Rc<str>>,
    /// These textures are declared as cubes.
    cubes: HashSet<Rc<str>>,
    grab_count: usize,
}

impl<'a> Textures<'a> {
    pub fn new(properties: &[&'a Property], grabbed: HashSet<Rc<str>>) -> Self {
        let textures = properties.iter().copied().filter(|property| matches!(property.kind, PropertyKind::Texture(..)));
        Self { properties: textures.collect(), grabbed, cubes: HashSet::new(), grab_count: 0 }
    }

    /// Declares the properties that the code names, so that the panel has them in their order.
    pub fn declare_properties(
        &mut self,
        is_wanted: impl Fn(&str) -> bool,
        module: &mut WgslModule,
        engine: &mut Engine,
    ) {
        for property in self.properties.clone() {
            let name = &property.name;
            if module.is_word(&name.text) && is_wanted(&name.text) {
                self.named(&name.text, self.dimension_of(&name.text), &name.place, module, engine);
            }
        }
    }

    pub fn property(&self, name: &str) -> Option<&'a Property> {
        self.properties.iter().copied().find(|property| property.name.is(name))
    }

    pub fn dimension_of(&self, name: &str) -> Dimension {
        let is_cube = |property: &Property| matches!(property.kind, PropertyKind::Texture(TextureKind::Cube, _));
        if self.cubes.contains(name) || self.property(name).is_some_and(is_cube) {
            Dimension::Cube
        } else {
            Dimension::Flat
        }
    }

    pub fn screen(module: &mut WgslModule) -> HostTexture {
        HostTexture {
            texture: module.bind("scene_color", FLAT, "@bind(scene_color)", None),
            sampler: Self::edge_sampler(module),
        }
    }

    fn edge_sampler(module: &mut WgslModule) -> String {
        module.bind("screen_sampler", "sampler", "@wrap(clamp)", None)
    }

    /// Returns the texture that the code knows by this name.
    pub fn named(
        &mut self,
        name: &str,
        dimension: Dimension,
        place: &Place,
        module: &mut WgslModule,
        engine: &mut Engine,
    ) -> HostTexture {
        if dimension == Dimension::Flat
            && let Some(texture) = self.drawn(name, place, module, engine)
        {
            return texture;
        }
        let is_cube = dimension == Dimension::Cube;
        if is_cube && !module.has_declared(name) {
            self.cubes.insert(name.into());
        }
        // The code may take a property as another kind of texture than it is.
        let own_name = if is_cube == self.cubes.contains(name) { name.to_owned() } else { format!("{name}_other") };
        let property = self.property(name);
        let own = property.map_or(&[][..], |property| &property.comments);
        // A lightmap or a shadow mask that is white changes nothing.
        let is_unitys = name.starts_with("unity_") || name == "_ShadowMapTexture";
        let unlisted = if is_unitys { "@image(white) @hidden" } else { "@image(testcard)" };
        let notes = property.map_or_else(|| unlisted.into(), image_notes);
        let place = own.last().or(property.map(|property| &property.name.place)).unwrap_or(place);
        let texture = module.bind(&own_name, if is_cube { "texture_cube<f32>" } else { FLAT }, &notes, Some(place));
        let wrap = comments::find(own, "wrap").unwrap_or("@wrap(repeat)");
        let notes = format!("{wrap} {}", comments::find(own, "filter").unwrap_or_default());
        HostTexture { texture, sampler: module.bind(&format!("{name}_sampler"), "sampler", &notes, Some(place)) }
    }

    /// Returns a texture that is drawn from the scene, if `name` is one.
    fn drawn(
        &mut self,
        name: &str,
        place: &Place,
        module: &mut WgslModule,
        engine: &mut Engine,
    ) -> Option<HostTexture> {
        if self.grabbed.contains(name) {
            return Some(HostTexture {
                texture: module.bind(name, FLAT, "@buffer @hidden", Some(place)),
                sampler: Self::edge_sampler(module),
            });
        }
        let (buffer, schedule, color) = match name {
            "_CameraDepthNormalsTexture" => {
                ("format = rgba32float, data", "", "host_depth_normal(DISTANCES, vec2i(pixel.xy))")
            }
            _ if DEPTH_TEXTURES.contains(&name) => {
                ("format = r32float, data", "", "vec4f(host_raw_depth(textureLoad(DISTANCES, vec2i(pixel.xy), 0).r))")
            }
            "_LightTexture0" | "_LightTextureB0" => {
                ("size = (256, 256), data", " @once", "host_light_texel(pixel.xy / 256.0)")
            }
            "_CameraOpaqueTexture" => ("data", "", "textureLoad(SCREEN, vec2i(pixel.xy), 0)"),
            _ if SCREEN_TEXTURES.contains(&name) => return Some(Self::screen(module)),
            _ => return None,
        };
        let is_new = !module.has_declared(name);
        let texture = module.bind(name, FLAT, &format!("@buffer({buffer}) @hidden"), Some(place));
        if is_new {
            // This section comes before all the shader's own passes.
            fill(&texture, schedule, &engine.using(color), &format!("fill{name}"), Section::Defines, place, module);
        }
        let sampler = if DEPTH_TEXTURES.contains(&name) {
            module.bind("depth_sampler", "sampler", "@filter(nearest)", None)
        } else {
            Self::edge_sampler(module)
        };
        Some(HostTexture { texture, sampler })
    }

    /// Adds the pass for a `GrabPass`, unless no code reads its texture.
    pub fn grab(&mut self, name: &str, place: &Place, module: &mut WgslModule, engine: &mut Engine) {
        if module.is_word(name) {
            let texture = self.named(name, Dimension::Flat, place, module, engine).texture;
            let entry_point = format!("grab_{}", self.grab_count);
            fill(&texture, "", "textureLoad(SCREEN, vec2i(pixel.xy), 0)", &entry_point, Section::Code, place, module);
            self.grab_count += 1;
        }
    }

    /// Returns a sampler whose name says how it reads, such as `sampler_point_clamp`, if `name` does.
    pub fn inline_sampler(name: &str, module: &mut WgslModule) -> Option<String> {
        let name = name.to_lowercase();
        let first_of =
            |words: &[(&str, &'static str)]| words.iter().find(|(word, _)| name.contains(word)).map(|(_, ours)| *ours);
        let filter = first_of(&[("point", "nearest"), ("trilinear", "linear"), ("linear", "bilinear")])?;
        let wrap = first_of(&[("clamp", "clamp"), ("repeat", "repeat"), ("mirror", "mirror")])?;
        Some(module.bind(
            &format!("{filter}_{wrap}_sampler"),
            "sampler",
            &format!("@filter({filter}) @wrap({wrap})"),
            None,
        ))
    }
}

/// Adds a pass that gives each pixel of `texture` this colour, in which `SCREEN` and `DISTANCES` stand for the scene's.
fn fill(
    texture: &str,
    schedule: &str,
    color: &str,
    name: &str,
    section: Section,
    place: &Place,
    module: &mut WgslModule,
) {
    let mut color = color.to_owned();
    for (word, host_name) in [("SCREEN", "scene_color"), ("DISTANCES", "scene_depth")] {
        if color.contains(word) {
            color = color.replace(word, &module.bind(host_name, FLAT, &format!("@bind({host_name})"), None));
        }
    }
    let text = format!(
        "\n// @target({texture}){schedule}\n@fragment\n\
        fn {}(@builtin(position) pixel: vec4f) -> @location(0) vec4f {{\n    return {color};\n}}\n",
        module.fresh(name)
    );
    module.add(section, module.own_lines(&text, Some(place)));
}

fn image_notes(property: &Property) -> String {
    let default = if let PropertyKind::Texture(_, default) = &property.kind { default.as_str() } else { "" };
    let pattern = match default {
        // A sprite or a UI image would hand in its own picture.
        _ if property.attribute("PerRendererData").is_some() && property.name.is(MAIN_TEXTURE) => "testcard",
        "white" | "black" | "red" => default,
        "bump" => "flat_normal",
        _ => "grey",
    };
    let name = property.name.text.to_lowercase();
    let is_data =
        default == "bump" || property.attribute("Normal").is_some() || name.contains("normal") || name.contains("bump");
    let has = |word| comments::find(&property.comments, word).is_some();
    // A texture that the host fills has no row in the panel to describe.
    let mut notes = if has("bind") { Vec::new() } else { properties::description(property) };
    if !["video", "audio", "buffer", "gradient", "curve", "bind"].into_iter().any(has) {
        notes.push(format!("@image({pattern}{})", if is_data { ", data" } else { "" }));
    }
    let merged = comments::merged(&notes, &property.comments);
    ["wrap", "filter"].iter().fold(merged, |text, word| comments::replaced(&text, word, |_| String::new()))
}
