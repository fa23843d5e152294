//! This module sorts an effect's passes into Unity shaders, and refuses what a material cannot do without a script.

use super::pipeline::RenderPipeline;
use crate::bundle::images::TextureImage;
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::{Content, Draw, Effect, Geometry, Pass, Raster, Resource, ResourceKind, SlotKind, VertexStage};
use crate::params::Values;

/// URP draws one pass for each of these tags, in this order.
pub const URP_LIGHT_MODES: [&str; 3] = ["SRPDefaultUnlit", "UniversalForward", "UniversalForwardOnly"];

/// A pass that draws on the screen.
#[derive(Clone)]
pub struct ScreenPass<'a> {
    pub pass: &'a Pass,
    pub raster: &'a Raster,
    /// These are its draws, less those that a choice leaves out.
    pub draws: Vec<&'a Draw>,
}

impl ScreenPass<'_> {
    pub fn name(&self) -> &str {
        self.pass.name.text()
    }

    /// Returns the index of its vertex stage, unless that is the one which covers the screen.
    pub fn vertex_stage(&self) -> Option<usize> {
        if let VertexStage::Own(index) = self.draws[0].vertex { Some(index) } else { None }
    }

    pub fn is_per_light(&self) -> bool {
        self.pass.schedule.per_light.is_some()
    }

    pub fn reads(&self, effect: &Effect, content: &Content) -> bool {
        self.pass.reads(&effect.resources, content)
    }

    pub fn casts_shadows(&self, draw: usize, values: &Values) -> bool {
        values.writes_depth(&self.raster.state) && values.operand(&self.draws[draw].shadows) != 0.0
    }

    /// One material draws one object, and its passes share a struct between their stages.
    fn suits_material_of(&self, other: &Self, effect: &Effect, values: &Values) -> bool {
        let output = |pass: &Self| {
            let stage = &effect.module.entry_points[pass.vertex_stage()?];
            stage.function.result.as_ref().map(|result| result.ty)
        };
        let objects = |pass: &Self| {
            pass.draws.iter().map(|draw| (draw.mesh().map(String::from), values.model_matrix(draw))).collect::<Vec<_>>()
        };
        output(self) == output(other) && objects(self) == objects(other)
    }
}

fn needs_script(place: &Place, what: String) -> Diagnostic {
    let problem = place.clone().error(format!("a Unity shader cannot hold this effect: {what}, which needs a script"));
    problem.note("`bundle -o NAME.hlsl` writes the code of every pass, and `reflect` lists what a script must set up")
}

/// Returns the passes of each shader, in the order that they draw. The others have been baked.
pub fn materials<'a>(
    effect: &Effect,
    passes: impl Iterator<Item = &'a Pass>,
    values: &Values,
    pipeline: RenderPipeline,
) -> Result<Vec<Vec<ScreenPass<'a>>>, Diagnostic> {
    let mut materials: Vec<Vec<ScreenPass>> = Vec::new();
    for pass in passes {
        let Some(pass) = screen_pass(effect, values, pass)? else { continue };
        let has_room = |passes: &[ScreenPass]| {
            let count = passes.iter().filter(|other| !other.is_per_light()).count();
            pipeline == RenderPipeline::BuiltIn || pass.is_per_light() || count + 1 < URP_LIGHT_MODES.len()
        };
        match materials.last_mut() {
            Some(passes) if pass.suits_material_of(&passes[0], effect, values) && has_room(passes) => passes.push(pass),
            _ => materials.push(vec![pass]),
        }
    }
    if materials.is_empty() {
        return Err(Place::whole(&effect.source.root.path).error("no pass of this effect draws on the screen"));
    }
    Ok(materials)
}

/// Returns `None` for a pass whose result is baked, and for one that draws nothing.
fn screen_pass<'a>(effect: &Effect, values: &Values, pass: &'a Pass) -> Result<Option<ScreenPass<'a>>, Diagnostic> {
    let name = pass.name.text();
    let refuse = |what: String| Err(needs_script(&pass.name, what));
    let schedule = &pass.schedule;
    let is_replaced = |buffer: &String| values.swapped(&effect.resources[buffer].id).is_some();
    if !pass.writes_screen && (schedule.once || !pass.writes.is_empty() && pass.writes.iter().all(is_replaced)) {
        return Ok(None);
    }
    let Some(raster) = pass.raster() else { return refuse(format!("`{name}` is a compute pass")) };
    if let Some(buffer) = pass.writes.first() {
        let reason = if pass.outlives_frame { "keeps its state" } else { "draws each frame" };
        return refuse(format!("`{name}` {reason} in `{buffer}`"));
    }
    for resource in pass.usage.reads.iter().map(|name| &effect.resources[name]) {
        check_read(effect, values, name, resource)?;
    }
    for (word, count) in [("repeat", &schedule.repeat), ("every", &schedule.every)] {
        if values.count(count) != 1 {
            return refuse(format!("`{name}` has `@{word}`"));
        }
    }
    let is_chosen = |draw: &&Draw| draw.choice.as_ref().is_none_or(|(choice, index)| values.count(choice) == *index);
    let draws: Vec<_> = raster.draws.iter().filter(is_chosen).collect();
    for draw in &draws {
        if matches!((&draw.geometry, &draw.vertex), (Geometry::Vertices { .. }, VertexStage::Own(_))) {
            let problem = needs_script(&pass.name, format!("the vertex stage of `{name}` draws with no mesh"));
            let advice = "a pass that only covers the screen needs no `@vertex` function, and exports without one";
            return Err(if raster.covers { problem.note(advice) } else { problem });
        } else if values.count(&draw.instances) != 1 {
            return refuse(format!("`{name}` draws instances"));
        } else if !raster.covers && draw.vertex != draws[0].vertex {
            let message = format!("a Unity pass has one vertex stage, but `{name}` has several");
            return Err(pass.name.clone().error(message));
        }
    }
    Ok((!draws.is_empty()).then_some(ScreenPass { pass, raster, draws }))
}

fn check_read(effect: &Effect, values: &Values, pass: &str, resource: &Resource) -> Result<(), Diagnostic> {
    let name = resource.name.text();
    let is_sound = effect.slots.get(&resource.id).is_some_and(|slot| slot.kind == SlotKind::Sound);
    let what = match &resource.kind {
        ResourceKind::Storage(_) => "the storage buffer",
        ResourceKind::Texture(Content::PreviousFrame) => "its last picture from",
        ResourceKind::Texture(Content::Keyboard) => "the keys from",
        ResourceKind::Texture(_) if is_sound => "a sound from",
        ResourceKind::Texture(Content::Screen | Content::SceneDepth | Content::ShadowMaps) => return Ok(()),
        ResourceKind::Texture(_) if TextureImage::of(effect, values, resource).is_none() => {
            let problem = resource.name.clone().error(format!("`{name}` cannot be exported to Unity"));
            return Err(problem.note("a texture there must be a `texture_2d<f32>` or a `texture_1d<f32>`"));
        }
        _ => return Ok(()),
    };
    Err(needs_script(&resource.name, format!("`{pass}` reads {what} `{name}`")))
}
