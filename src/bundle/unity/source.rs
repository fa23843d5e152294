//! This module prepares an effect's WGSL for Unity, where textures start at the bottom and the screen's have other forms.
//!
//! It wraps calls in functions whose names start with [`ADAPTER`]. Those are declared with no code, and an adapter of the
//! rest of the name stands for each.

use std::collections::HashSet;

use crate::bundle::annotations::AnnotationRewriter;
use crate::bundle::bake::without_overrides;
use crate::bundle::edits::Edits;
use crate::bundle::images::TextureImage;
use crate::diagnostic::Diagnostic;
use crate::effect::{Content, Effect, Resource};
use crate::params::Values;
use crate::semantics::{Semantics, Type};
use crate::syntax::{ExpressionId, ExpressionKind, Tree, VariableKind};

pub const ADAPTER: &str = "shaderlive_";
/// Texels are loaded through this sampler.
pub const POINT_SAMPLER: &str = "shaderlive_point";

const DECLARATIONS: &str = "
fn shaderlive_FlipY(uv: vec2f) -> vec2f {}
fn shaderlive_GrabUv(uv: vec2f) -> vec2f {}
fn shaderlive_TexelUv(texel: vec2f, size: vec2f) -> vec2f {}
fn shaderlive_ScreenSize() -> vec2f {}
fn shaderlive_DownwardY() -> f32 {}
fn shaderlive_EyeDepth(texel: vec4f) -> vec4f {}
fn shaderlive_FromUnityColor(color: vec4f) -> vec4f {}
var shaderlive_point: sampler;
";

/// What a texture is in Unity.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holds {
    Screen,
    Depth,
    Image { is_color: bool, has_mips: bool },
}

/// Returns the effect's text without annotations, which the Unity shader gives in its own way.
pub fn prepare(effect: &Effect, values: &Values) -> Result<String, Diagnostic> {
    let mut edits = Edits::new(&effect.source.text);
    AnnotationRewriter::new(effect, values).remove_all(&mut edits);
    let tree = Tree::parse(&effect.source.text);
    let semantics = Semantics::new(&tree);
    let mut rewriter = TextureRewriter { effect, values, semantics, edits, passed: HashSet::new() };
    rewriter.find_passed()?;
    // Insertions at one place keep their order, so what opens is written outside in, and what closes inside out.
    let wraps: Vec<_> = tree.expressions().flat_map(|id| rewriter.wraps(id)).collect();
    let mut edits = rewriter.edits;
    for wrap in &wraps {
        edits.insert(tree[wrap.around].span.end(), wrap.closer.clone());
    }
    for wrap in wraps.iter().rev() {
        edits.insert(tree[wrap.around].span.start(), wrap.opener.clone());
    }
    Ok(without_overrides(effect, values, &edits.apply()) + DECLARATIONS)
}

struct Wrap {
    around: ExpressionId,
    opener: String,
    closer: String,
}

impl Wrap {
    fn new(around: ExpressionId, opener: impl Into<String>, closer: impl Into<String>) -> Self {
        Self { around, opener: opener.into(), closer: closer.into() }
    }
}

struct TextureRewriter<'a, 't> {
    effect: &'a Effect,
    values: &'a Values,
    semantics: Semantics<'t>,
    edits: Edits<'a>,
    /// The textures that the code hands on to a parameter or a `let` are of these kinds.
    passed: HashSet<Holds>,
}

impl<'a> TextureRewriter<'a, '_> {
    fn resource(&self, id: ExpressionId) -> Option<&'a Resource> {
        let variable = self.semantics.variable(id).filter(|variable| variable.kind == VariableKind::Var)?;
        let name = self.semantics.tree.text_of(variable.name);
        self.effect.resources.get(name).filter(|_| self.semantics.names.is_global(self.semantics.tree[id].span))
    }

    fn holds(&self, resource: &Resource) -> Option<Holds> {
        match resource.content()? {
            Content::Screen => Some(Holds::Screen),
            Content::SceneDepth => Some(Holds::Depth),
            _ => TextureImage::of(self.effect, self.values, resource)
                .map(|image| Holds::Image { is_color: image.is_color, has_mips: image.has_mips }),
        }
    }

    /// A function cannot tell which texture it was given, so the screen's must be read where they are named.
    fn find_passed(&mut self) -> Result<(), Diagnostic> {
        let tree = self.semantics.tree;
        let read_in_place: HashSet<_> =
            tree.expressions().filter_map(|id| self.texture_call(id)).map(|(_, all)| all[0]).collect();
        for id in tree.expressions().filter(|id| !read_in_place.contains(id)) {
            match self.resource(id).and_then(|resource| self.holds(resource)) {
                Some(Holds::Screen | Holds::Depth) => {
                    let place = self.effect.source.place(tree[id].span.range());
                    let message = format!("in a Unity shader, `{}` cannot be handed to a function", place.text());
                    return Err(place.error(message).note("name it inside that function"));
                }
                other => self.passed.extend(other),
            }
        }
        Ok(())
    }

    fn texture_call(&self, id: ExpressionId) -> Option<(&str, &[ExpressionId])> {
        let ExpressionKind::Call { callee, arguments } = &self.semantics.tree[id].kind else { return None };
        let (name, _) = self.semantics.predeclared(*callee)?;
        (name.starts_with("texture") && !arguments.is_empty()).then_some((name, arguments))
    }

    /// Returns what goes around an expression and its arguments, from the inside out. What is replaced is edited here.
    fn wraps(&mut self, id: ExpressionId) -> Vec<Wrap> {
        let tree = self.semantics.tree;
        if let Some(("texture_1d", _)) = self.semantics.predeclared(id) {
            let start = tree[id].span.start();
            self.edits.replace(start..start + "texture_1d".len(), "texture_2d");
        }
        let ExpressionKind::Call { callee, arguments } = &tree[id].kind else { return Vec::new() };
        let Some((name, _)) = self.semantics.predeclared(*callee) else { return Vec::new() };
        if name.starts_with("dpdy") {
            return vec![Wrap::new(id, "(", " * shaderlive_DownwardY())")];
        }
        let texture = arguments.first().filter(|_| name.starts_with("texture"));
        let Some(Type::Handle { name: kind @ ("texture_2d" | "texture_1d"), .. }) =
            texture.and_then(|&it| self.semantics.type_of(it))
        else {
            return Vec::new();
        };
        let is_color = |holds: &Holds| matches!(holds, Holds::Image { is_color: true, .. });
        let holds = self.resource(arguments[0]).and_then(|resource| self.holds(resource));
        let holds = holds.unwrap_or(Holds::Image { is_color: self.passed.iter().all(is_color), has_mips: true });
        let is_row = kind == "texture_1d";
        let to_unity = if holds == Holds::Screen { "shaderlive_GrabUv(" } else { "shaderlive_FlipY(" };
        let handle = tree.text_of(tree[arguments[0]].span);
        let last = arguments[arguments.len() - 1];
        let mut wraps = Vec::new();
        match (name, &arguments[..]) {
            ("textureDimensions", _) => {
                if matches!(holds, Holds::Screen | Holds::Depth) {
                    self.edits.replace(tree[id].span.range(), "vec2u(shaderlive_ScreenSize())");
                }
                return Vec::from_iter(is_row.then(|| Wrap::new(id, "", ".x")));
            }
            ("textureLoad", &[_, texel, level]) => {
                let size = match holds {
                    Holds::Image { .. } => {
                        format!("vec2f(textureDimensions({handle}, {}))", tree.text_of(tree[level].span))
                    }
                    _ => "shaderlive_ScreenSize()".into(),
                };
                self.edits.replace(tree[*callee].span.range(), "textureSampleLevel");
                wraps.extend(is_row.then(|| Wrap::new(texel, "vec2i(i32(", "), 0)")));
                wraps.push(Wrap::new(
                    texel,
                    format!("{POINT_SAMPLER}, {to_unity}shaderlive_TexelUv(vec2f("),
                    format!("), {size}))"),
                ));
            }
            ("textureSample" | "textureSampleLevel" | "textureSampleBias" | "textureSampleGrad", &[_, _, uv, ..]) => {
                let count = match name {
                    "textureSample" => 3,
                    "textureSampleGrad" => 5,
                    _ => 4,
                };
                wraps.extend(is_row.then(|| Wrap::new(uv, "vec2f(", ", 0.0)")));
                wraps.push(Wrap::new(uv, to_unity, ")"));
                if arguments.len() > count {
                    wraps.push(Wrap::new(last, "vec2i(1, -1) * (", ")"));
                } else if name == "textureSample" && matches!(holds, Holds::Image { has_mips: false, .. }) {
                    // It stays sharp even if the image is imported with mipmaps.
                    self.edits.replace(tree[*callee].span.range(), "textureSampleLevel");
                    wraps.push(Wrap::new(uv, "", ", 0.0"));
                }
            }
            _ => return wraps,
        }
        match holds {
            Holds::Depth => wraps.push(Wrap::new(id, "shaderlive_EyeDepth(", ")")),
            Holds::Image { is_color: false, .. } => {}
            _ => wraps.push(Wrap::new(id, "shaderlive_FromUnityColor(", ")")),
        }
        wraps
    }
}
