//! This module decides what a shader is shown on, and the scene around that, where its comments do not say.

use super::comments;
use super::shaderlab::{Field, Shader, UnityEnum};
use super::subshader::{DrawnPass, LightMode};
use super::textures::{DEPTH_TEXTURES, MAIN_TEXTURE, SCREEN_TEXTURES};
use crate::dialect::c_like::WgslModule;
use crate::dialect::lex;

const SCREEN_DRAW: &str = "@draw(screen)";

/// Says what a pass draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Geometry {
    /// It covers the screen, as with `Graphics.Blit`.
    Screen,
    /// It draws meshes at their own size.
    Mesh,
    /// It draws a list of triangles with no vertex buffer.
    Triangles,
    /// It draws a mesh from -0.5 to 0.5, as Unity's primitives are.
    Primitive,
    /// It draws a sphere around the camera, whose first texture coordinates are directions.
    Skybox,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preview {
    /// The shader's comments have a `@draw`, and so set the whole scene.
    Authored,
    ImageEffect,
    Quad,
    Sphere,
    /// The sphere is sunk into the floor, so that an effect of the depth behind it shows.
    SunkSphere,
    Skybox,
}

pub fn is_authored(passes: &[&DrawnPass]) -> bool {
    passes.iter().any(|drawn| comments::find(&drawn.pass.comments, "draw").is_some())
}

/// Returns the words of the pass's own code, without those of its includes.
fn own_words(drawn: &DrawnPass) -> impl Iterator<Item = &str> {
    drawn.program.code.iter().flat_map(|code| lex::words(code.text()))
}

fn is_transparent(drawn: &DrawnPass) -> bool {
    ["transparent", "overlay"].iter().any(|queue| drawn.pass.tags.get("queue").starts_with(queue))
}

/// Tells whether the pass paints a flat picture, as for a sprite or a pattern, and has no use for a mesh's shape.
fn is_flat(drawn: &DrawnPass) -> bool {
    let words: Vec<&str> = own_words(drawn).collect();
    let lower = words.join(" ").to_lowercase();
    let has_part = |part: &str| lower.contains(part);
    let moves_vertices = words.array_windows().any(|[name, next]| *name == "vertex" && [".", "+="].contains(next));
    let uses_shape = drawn.surface.is_some() || moves_vertices || has_part("normal") || has_part("world");
    !uses_shape && (is_transparent(drawn) || has_part("uv") || words.contains(&"texcoord"))
}

/// Tells whether the pass has the marks of one that a script draws over the camera's picture.
fn is_image_effect(drawn: &DrawnPass, shader: &Shader, module: &WgslModule) -> bool {
    let state = &drawn.pass.state;
    let is = |field, known: UnityEnum, word| state.fixed(field) == known.number_of(word).map(f64::from);
    let is_in_scene = is_transparent(drawn) || drawn.light_mode != LightMode::Always;
    let ignores_depth = is(Field::DEPTH_TEST, UnityEnum::CompareFunction, "Always");
    let covers = ignores_depth && (is(Field::CULL, UnityEnum::CullMode, "Off") || module.is_word(MAIN_TEXTURE));
    let is_hidden = shader.name.text().starts_with("Hidden/") && module.is_word(MAIN_TEXTURE);
    let has_blit_stage = own_words(drawn).any(|word| word == "vert_img" || word == "appdata_img");
    (covers || is_hidden || has_blit_stage) && !is_in_scene || module.is_word("_BlitTexture")
}

impl Preview {
    pub fn of(shader: &Shader, passes: &[&DrawnPass], module: &WgslModule) -> Self {
        let tag = |key| passes[0].pass.tags.get(key);
        if is_authored(passes) {
            Self::Authored
        } else if tag("previewtype") == "skybox" || tag("rendertype") == "background" {
            Self::Skybox
        } else if tag("previewtype") == "plane" || tag("canusespriteatlas") == "true" || module.is_word("_ClipRect") {
            Self::Quad
        } else if passes.iter().all(|pass| is_image_effect(pass, shader, module)) {
            Self::ImageEffect
        } else if DEPTH_TEXTURES.iter().any(|name| module.is_word(name)) {
            Self::SunkSphere
        } else if passes.iter().all(|drawn| is_flat(drawn)) {
            Self::Quad
        } else {
            Self::Sphere
        }
    }

    pub fn geometry(self, drawn: &DrawnPass) -> Geometry {
        let draw = comments::find(&drawn.pass.comments, "draw").unwrap_or_default();
        let has_other_topology = ["_strip", "line_list", "point_list"].iter().any(|word| draw.contains(word));
        match self {
            Self::Authored if draw == SCREEN_DRAW => Geometry::Screen,
            Self::Authored if draw.starts_with("@draw(vertices(") && !has_other_topology => Geometry::Triangles,
            Self::Authored => Geometry::Mesh,
            Self::ImageEffect => Geometry::Screen,
            Self::Quad | Self::Sphere | Self::SunkSphere => Geometry::Primitive,
            Self::Skybox => Geometry::Skybox,
        }
    }

    /// Returns the `@draw` of a pass whose comments have none.
    pub fn draw(self, casts_shadows: bool) -> String {
        let shadows = if casts_shadows { "" } else { ", shadows = false" };
        match self {
            Self::ImageEffect => SCREEN_DRAW.into(),
            Self::Quad => "@draw(quad, shadows = false)".into(),
            Self::Authored | Self::Sphere => format!("@draw(sphere{shadows})"),
            Self::SunkSphere => format!("@draw(sphere, position = (0, -0.55, 0){shadows})"),
            Self::Skybox => "@draw(sphere, scale = 400, shadows = false)".into(),
        }
    }

    /// Returns the annotations of the file.
    pub fn scene(self, passes: &[&DrawnPass], module: &WgslModule) -> Vec<String> {
        let stage = "@over(<stage>)";
        let mut scene = match self {
            Self::Authored => return Vec::new(),
            Self::ImageEffect => {
                let mut inputs = DEPTH_TEXTURES.iter().chain(&SCREEN_TEXTURES).chain(&[MAIN_TEXTURE]);
                let blends = passes.iter().any(|drawn| drawn.pass.state.fields.contains_key(&Field::SOURCE));
                Vec::from_iter((blends || inputs.any(|name| module.is_word(name))).then_some("@over(<pool>)"))
            }
            Self::Quad => vec![stage, "@camera(position = (0, 0, 1.6), fov = 40)"],
            Self::Sphere => vec![stage, "@camera(position = (0, 0.5, 1.9), fov = 40)"],
            Self::SunkSphere => vec![stage, "@camera(position = (0, 0.2, 1.9), target = (0, -0.5, 0), fov = 40)"],
            Self::Skybox => vec!["@camera(position = (0, -0.5, 4), fov = 70)"],
        };
        if passes.iter().any(|drawn| drawn.light_mode == LightMode::ForwardAdd) {
            scene.push(
                "@light(sun, directional, direction = (0.5, -0.7, -0.6), color = #fff6e8, intensity = 0.75, shadows)",
            );
            scene.push("@light(lamp, point, position = (1.1, 0, 0.6), color = #70b0ff, intensity = 0.8, range = 4)");
        }
        scene.into_iter().map(str::to_owned).collect()
    }
}

/// Gives a `@draw` its vertex stage, and spells out `screen`.
pub fn with_vertex_stage(draw: &str, stage: &str) -> String {
    match draw.strip_suffix(')') {
        _ if draw == SCREEN_DRAW => format!("@draw(vertices(4, triangle_strip), vertex = {stage}, shadows = false)"),
        Some(open) => format!("{}, vertex = {stage})", open.trim_end_matches([',', ' '])),
        None => draw.to_owned(),
    }
}
