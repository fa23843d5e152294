//! This module prepares an effect's WGSL for Unity, where textures start at the bottom and the screen's have other forms.
//!
//! It wraps calls in functions whose names start with [`ADAPTER`]. Those are declared with no code, and an adapter of the
//! rest of the name stands for each.

use std::collections::HashMap;

use crate::bundle::annotations::AnnotationRewriter;
use crate::bundle::bake::without_overrides;
use crate::bundle::edits::Edits;
use crate::bundle::images::TextureImage;
use crate::diagnostic::Diagnostic;
use crate::effect::{Content, Effect, Resource};
use crate::params::Values;
use crate::semantics::{Semantics, Type};
use crate::syntax::{DeclarationKind, Definition, ExpressionId, ExpressionKind, Span, Tree};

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
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Screen,
    Depth,
    Image { is_color: bool, has_mips: bool },
}

impl Holds {
    /// Returns how to read a variable that may hold either, if there is one way.
    fn with(self, other: Self) -> Option<Self> {
        match (self, other) {
            (
                Self::Image { is_color, has_mips },
                Self::Image { is_color: other_is_color, has_mips: other_has_mips },
            ) => Some(Self::Image { is_color: is_color && other_is_color, has_mips: has_mips || other_has_mips }),
            _ => (self == other).then_some(self),
        }
    }
}

/// Returns the effect's text without annotations, which the Unity shader gives in its own way.
pub fn prepare(effect: &Effect, values: &Values) -> Result<String, Diagnostic> {
    let mut edits = Edits::new(&effect.source.text);
    AnnotationRewriter::new(effect, values).remove_all(&mut edits);
    let tree = Tree::parse(&effect.source.text);
    let semantics = Semantics::new(&tree);
    let mut rewriter = TextureRewriter { effect, values, semantics, edits, variables: HashMap::new() };
    rewriter.follow_textures()?;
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
    /// This has each texture, and each parameter or `let` that one reaches, by its name.
    variables: HashMap<Span, Holds>,
}

impl TextureRewriter<'_, '_> {
    fn holds(&self, resource: &Resource) -> Option<Holds> {
        match resource.content()? {
            Content::Screen => Some(Holds::Screen),
            Content::SceneDepth => Some(Holds::Depth),
            _ => TextureImage::of(self.effect, self.values, resource)
                .map(|image| Holds::Image { is_color: image.is_color, has_mips: image.has_mips }),
        }
    }

    /// Returns where each variable's texture is handed on: to parameters, and to `let`s.
    fn handovers(&self) -> HashMap<Span, Vec<Span>> {
        let tree = self.semantics.tree;
        let mut pairs: Vec<_> = self.semantics.names.locals().filter_map(|local| Some((local.value?, local))).collect();
        for id in tree.expressions() {
            if let ExpressionKind::Call { callee, arguments } = &tree[id].kind
                && let ExpressionKind::Name { name, .. } = tree[*callee].kind
                && let Some(Definition::Declaration(declaration)) = self.semantics.names.find(name)
                && let DeclarationKind::Function(function) = &declaration.kind
            {
                pairs.extend(arguments.iter().copied().zip(&function.parameters));
            }
        }
        let mut handovers: HashMap<_, Vec<_>> = HashMap::new();
        for (value, to) in pairs {
            if let Some(from) = self.semantics.variable(tree.without_parentheses(value)) {
                handovers.entry(from.name).or_default().push(to.name);
            }
        }
        handovers
    }

    /// Finds what each variable holds. A function is written once, so its textures must all be read in one way.
    fn follow_textures(&mut self) -> Result<(), Diagnostic> {
        let handovers = self.handovers();
        for (name, resource) in &self.effect.resources {
            let own = self.semantics.names.global(name).map(|declaration| declaration.name);
            let mut waiting = Vec::from_iter(own.zip(self.holds(resource)));
            while let Some((variable, holds)) = waiting.pop() {
                let known = self.variables.get(&variable).copied();
                let joined = known.map_or(Some(holds), |known| known.with(holds)).ok_or_else(|| {
                    let place = self.effect.source.place(variable.range());
                    let message = format!(
                        "in a Unity shader, `{}` cannot take both the screen and another texture",
                        place.text()
                    );
                    place.error(message).note("give the screen a copy of this function")
                })?;
                if self.variables.insert(variable, joined) != Some(joined) {
                    waiting.extend(handovers.get(&variable).into_iter().flatten().map(|&next| (next, joined)));
                }
            }
        }
        Ok(())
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
        let variable = self.semantics.variable(tree.without_parentheses(arguments[0]));
        let Some(&holds) = variable.and_then(|variable| self.variables.get(&variable.name)) else { return Vec::new() };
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
