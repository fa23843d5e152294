//! This module answers the HLSL front end for one pass: it fills uniforms and textures, and converts between our
//! conventions and Unity's wherever a value enters or leaves a stage.

use super::comments;
use super::engine::Engine;
use super::preview::Geometry;
use super::properties::Properties;
use super::subshader::{DrawnPass, LightMode};
use super::textures::{MAIN_TEXTURE, Textures};
use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::c_like::{
    Dimension, Host, HostTexture, HostValue, Scalar, Semantic, StageInput, StageKind, Type, WgslModule,
};
use crate::dialect::lex::Token;

/// These are the names of the entry points' parameters.
pub const PARAMETER_NAMES: [&str; 5] = ["host_vertex", "host_index", "host_instance", "host_position", "host_is_front"];
const VERTEX: &str = "host_vertex: HostVertex";
const INDEX: &str = "@builtin(vertex_index) host_index: u32";

pub struct PassHost<'a, 'p> {
    pub drawn: &'a DrawnPass,
    pub geometry: Geometry,
    pub light_kind: Option<&'static str>,
    /// Where this WGSL holds, a low alpha leaves a pixel out.
    pub alpha_to_mask: Option<String>,
    pub properties: &'a Properties,
    pub textures: &'a mut Textures<'p>,
    pub engine: &'a mut Engine,
}

impl PassHost<'_, '_> {
    /// `Graphics.Blit` puts the picture into `_MainTex`, unless the user has given that an image.
    fn is_screen(&self, name: &str) -> bool {
        let has_image =
            || self.textures.property(name).is_some_and(|it| comments::find(&it.comments, "image").is_some());
        self.geometry == Geometry::Screen && name == MAIN_TEXTURE && !has_image()
    }

    fn texture_named(
        &mut self,
        name: &str,
        dimension: Dimension,
        place: &Place,
        module: &mut WgslModule,
    ) -> HostTexture {
        if dimension == Dimension::Flat && self.is_screen(name) {
            return Textures::screen(module);
        }
        self.textures.named(name, dimension, place, module, self.engine)
    }

    /// Returns a value that Unity sets beside each texture, such as `_MainTex_TexelSize`.
    fn beside_texture(&mut self, name: &Token, module: &mut WgslModule) -> Option<String> {
        let (texture, ending) = name.text.rsplit_once('_').filter(|(texture, _)| !texture.is_empty())?;
        match ending {
            "ST" | "HDR" => Some("vec4f(1.0, 1.0, 0.0, 0.0)".into()),
            "TexelSize" => {
                let texture = self.texture_named(texture, Dimension::Flat, &name.place, module).texture;
                Some(self.engine.using(format!("host_texel_size({texture})")))
            }
            _ => None,
        }
    }

    /// Returns the parameter that a vertex input comes from, its WGSL and its size.
    fn attribute(&self, semantic: &str) -> Option<(&'static str, String, usize)> {
        let position = if self.drawn.has_shadows() { "host_keep_normal(host_vertex)" } else { "host_vertex.position" };
        Some(match (self.geometry, semantic) {
            (Geometry::Screen, "POSITION" | "TEXCOORD") => (INDEX, "host_corner(host_index)".into(), 2),
            (Geometry::Screen, "NORMAL") => (INDEX, "vec3f(0.0, 0.0, -1.0)".into(), 3),
            (Geometry::Screen, "COLOR") => (INDEX, "vec4f(1.0)".into(), 4),
            (Geometry::Screen | Geometry::Triangles, _) => return None,
            (Geometry::Primitive, "POSITION") => (VERTEX, format!("host_mirror(0.5 * {position})"), 3),
            (Geometry::Skybox, "TEXCOORD") | (_, "POSITION") => (VERTEX, format!("host_mirror({position})"), 3),
            (_, "TEXCOORD") => (VERTEX, "vec2f(host_vertex.uv.x, 1.0 - host_vertex.uv.y)".into(), 2),
            (_, "NORMAL") => (VERTEX, "host_mirror(host_vertex.normal)".into(), 3),
            // A mirror turns cross products round, which the tangent's w makes up for.
            (_, "TANGENT") => (VERTEX, "vec4f(host_mirror(host_vertex.tangent.xyz), -host_vertex.tangent.w)".into(), 4),
            (_, "COLOR") => (VERTEX, "host_vertex.color".into(), 4),
            _ => return None,
        })
    }
}

impl Host for PassHost<'_, '_> {
    fn uniform(&mut self, module: &mut WgslModule, name: &Token, _: &Type) -> Result<Option<HostValue>, Diagnostic> {
        let prefix = match (self.geometry, self.drawn.light_mode) {
            (Geometry::Screen, _) => "blit_",
            (_, LightMode::Vertex) => "vertex_lit_",
            _ => "",
        };
        let found = self.engine.variable(&name.text, prefix).or_else(|| self.properties.get(&name.text).cloned());
        let found = found.or_else(|| Some((self.beside_texture(name, module)?, Type::floats(4))));
        Ok(found.map(|(text, ty)| HostValue { text, ty }))
    }

    fn texture(
        &mut self,
        module: &mut WgslModule,
        name: &Token,
        dimension: Dimension,
    ) -> Result<HostTexture, Diagnostic> {
        Ok(self.texture_named(&name.text, dimension, &name.place, module))
    }

    fn sampler(&mut self, module: &mut WgslModule, name: &Token) -> Result<String, Diagnostic> {
        let texture = name.text.strip_prefix("sampler").filter(|texture| module.is_word(texture));
        if let Some(texture) = texture {
            let dimension = self.textures.dimension_of(texture);
            return Ok(self.texture_named(texture, dimension, &name.place, module).sampler);
        }
        Textures::inline_sampler(&name.text, module).ok_or_else(|| {
            name.error(format!("`{}` names neither a texture nor a way to sample", name.text)).note(
                "call it `sampler_MainTex` after a texture, or `sampler_linear_clamp` after a filter and a wrap mode",
            )
        })
    }

    fn function(&mut self, _: &mut WgslModule, name: &str) -> Option<String> {
        self.engine.function(name)
    }

    fn input(&mut self, _: &mut WgslModule, stage: StageKind, semantic: &Semantic) -> Option<StageInput> {
        let index = Type::Basic(Scalar::Uint, 1);
        let (parameter, text, ty) = match (stage, &*semantic.name) {
            // Unity's front faces run clockwise, so each triangle is gone through backwards.
            (StageKind::Vertex, "VERTEXID") if self.geometry == Geometry::Triangles => {
                (INDEX, "(host_index + 2u - 2u * (host_index % 3u))".into(), index)
            }
            (StageKind::Vertex, "VERTEXID") => (INDEX, "host_index".into(), index),
            (StageKind::Vertex, "INSTANCEID") => {
                ("@builtin(instance_index) host_instance: u32", "host_instance".into(), index)
            }
            (StageKind::Vertex, other) => {
                self.attribute(other).map(|(from, text, size)| (from, text, Type::floats(size)))?
            }
            (StageKind::Fragment, "POSITION") => {
                ("@builtin(position) host_position: vec4f", "host_pixel(host_position)".into(), Type::floats(4))
            }
            (StageKind::Fragment, "ISFRONTFACE") => {
                ("@builtin(front_facing) host_is_front: bool", "host_is_front".into(), Type::BOOL)
            }
            (StageKind::Fragment, _) => return None,
        };
        Some(StageInput {
            parameters: vec![self.engine.using(parameter)],
            value: HostValue { text: self.engine.using(text), ty },
        })
    }

    fn output(&mut self, _: &mut WgslModule, semantic: &Semantic, value: &str) -> String {
        let wrapper = match (&*semantic.name, self.light_kind, &self.alpha_to_mask) {
            ("POSITION", Some(kind), _) => format!("host_for_light(host_reverse_depth($), {kind})"),
            ("POSITION", None, _) => "host_reverse_depth($)".into(),
            ("DEPTH", ..) => "1.0 - $".into(),
            (_, _, Some(condition)) => format!("host_alpha_to_mask($, {condition})"),
            _ => "$".into(),
        };
        self.engine.using(wrapper).replacen('$', value, 1)
    }
}
