//! This module turns an effect into Unity shaders, one for each object that it draws, and says what they leave out.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::adapters::Adapters;
use super::context::Export;
use super::pipeline::RenderPipeline;
use super::plan::{self, ScreenPass};
use super::shader::{self, ShaderPlan};
use super::source;
use crate::bundle::images::{ImageContent, TextureImage, plain_stem};
use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::quoted;
use crate::effect::{Content, Effect, Fill, Pass};
use crate::params::Values;
use crate::syntax::Tree;

pub struct UnityShader {
    pub path: PathBuf,
    pub text: String,
    /// Each is the name of a property, with its image.
    pub textures: Vec<(String, TextureImage)>,
}

pub struct UnityBundle {
    /// They draw in this order. The last is the file that the user named.
    pub shaders: Vec<UnityShader>,
    pub warnings: Vec<Diagnostic>,
}

/// With `bakes`, the parameters are constants. Otherwise `values` are the defaults of their properties.
pub fn export(
    effect: &Effect,
    values: &Values,
    bakes: bool,
    pipeline: RenderPipeline,
    output: &Path,
) -> Result<UnityBundle> {
    let may_run = |pass: &&Pass| !bakes || values.operand(&pass.schedule.enabled) != 0.0;
    let materials = plan::materials(effect, effect.passes.iter().filter(may_run), values, pipeline)?;
    let adapters = Adapters { pipeline, is_linear: effect.linear };
    let export = Export { effect, values, adapters, bakes, output, library: Export::library_names(effect) };
    let source = source::prepare(effect, values)?;
    let tree = Tree::parse(&source);
    let header = export.header()?;
    let mut backdrop = export.backdrop();
    let mut shaders = Vec::new();
    let mut queues = Vec::new();
    for (index, passes) in materials.iter().enumerate() {
        let later = &materials[index + 1..];
        let name = match later {
            [] => plain_stem(output),
            _ => format!("{}_{}", plain_stem(output), passes[0].name()),
        };
        let path = if later.is_empty() { output.into() } else { output.with_file_name(format!("{name}.shader")) };
        let queue = shader::queue_for(&export, passes, later.iter().any(|passes| passes[0].vertex_stage().is_some()));
        let earlier = queues.iter().filter(|other| **other == queue).count();
        queues.push(queue);
        let queue = if earlier == 0 { queue.into() } else { format!("{queue}+{earlier}") };
        let over = backdrop.replace(quoted(&format!("{name}.shader"))).map(|behind| format!("//! @over({behind})\n"));
        let (block, properties) =
            shader::write(&export, &tree, &ShaderPlan { name, passes, queue }).map_err(|lack| {
                let place = Place::whole(&effect.source.root.path);
                place.error(format!("a Unity shader cannot hold this effect: there is no form for {lack}"))
            })?;
        let textures = properties.into_iter().filter_map(|property| Some((property.name, property.image?))).collect();
        shaders.push(UnityShader { path, text: format!("{header}{}\n{block}", over.unwrap_or_default()), textures });
    }
    let warnings = warnings(&export, &materials, &shaders);
    Ok(UnityBundle { shaders, warnings })
}

/// Names what will look different in Unity.
fn warnings(export: &Export, materials: &[Vec<ScreenPass>], shaders: &[UnityShader]) -> Vec<Diagnostic> {
    let effect = export.effect;
    let mut warnings = Vec::new();
    let passes: Vec<_> = materials.iter().flatten().collect();
    for (index, pass) in passes.iter().enumerate() {
        let name = pass.name();
        let mut warn = |message: String| warnings.push(pass.pass.name.clone().warning(message));
        if pass.raster.clear.is_some() {
            warn(format!("a Unity pass cannot clear the screen, so give the camera the background of `{name}`"));
        }
        if export.adapters.pipeline == RenderPipeline::Urp && index > 0 && pass.reads(effect, &Content::Screen) {
            warn(format!("in URP, `{name}` sees only the opaque objects behind it, and not the passes before it"));
        }
    }
    for (_, image) in shaders.iter().flat_map(|shader| &shader.textures) {
        if let ImageContent::Moving(origin) = &image.content {
            let message = format!(
                "`{}` is black in Unity until a Video Player or a script fills it with `{}`",
                image.id,
                origin.label()
            );
            warnings.push(effect.slots[&image.id].place.clone().warning(message));
        }
    }
    let is_drawn = |field: &&crate::effect::Field| {
        passes.iter().any(|pass| effect.fields_read_by(pass.pass).any(|it| it.name == field.name))
    };
    for pass in effect.passes.iter().filter(|pass| pass.schedule.once && !pass.writes_screen && !export.bakes) {
        let parameters = effect.fields_read_by(pass).filter(|field| field.fill == Fill::Parameter);
        if let Some(field) = parameters.into_iter().find(is_drawn) {
            let message =
                format!("`{}` is baked to an image, which will not follow `{}` in Unity", pass.name.text(), field.name);
            warnings.push(pass.name.clone().warning(message));
        }
    }
    warnings
}
