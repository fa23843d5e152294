//! This module puts one Unity shader together: its properties, its shared code and its passes.

use anyhow::Result;

use super::adapters::{is_unitys, is_urps};
use super::context::Export;
use super::host::UnityHost;
use super::passes::{PassWriter, is_lit};
use super::pipeline::RenderPipeline;
use super::plan::ScreenPass;
use super::properties::{self, Property};
use super::stages::Stages;
use crate::bundle::readable::{Role, Target, Writer, indented};
use crate::effect::Content;
use crate::syntax::Tree;

const URP_LIBRARY: &str = "Packages/com.unity.render-pipelines.universal/ShaderLibrary";

/// What differs between the shaders of one export.
pub struct ShaderPlan<'a> {
    pub name: String,
    pub passes: &'a [ScreenPass<'a>],
    /// This is the render queue, such as `Geometry+1`.
    pub queue: String,
}

/// Returns the queue that suits some passes. `is_behind` tells whether a mesh is drawn after them.
pub fn queue_for(export: &Export, passes: &[ScreenPass], is_behind: bool) -> &'static str {
    let reads = |content| passes.iter().any(|pass| pass.reads(export.effect, &content));
    let needs_scene = passes[0].raster.state.may_blend() || reads(Content::Screen) || reads(Content::SceneDepth);
    match passes[0].vertex_stage() {
        None if is_behind && !needs_scene => "Background",
        None => "Overlay",
        Some(_) if needs_scene => "Transparent",
        Some(_) if passes[0].pass.usage.discards => "AlphaTest",
        Some(_) => "Geometry",
    }
}

/// `tree` is that of the prepared source. Returns the `Shader` block, and its properties.
pub fn write(export: &Export, tree: &Tree, plan: &ShaderPlan) -> Result<(String, Vec<Property>)> {
    let pipeline = export.adapters.pipeline;
    let host = UnityHost::new(export);
    let is_taken = pipeline.either::<fn(&str, Role) -> bool>(is_unitys, is_urps);
    let mut writer = Writer::new(tree, &export.effect.module, Target::Hlsl, &host, is_taken)?;
    let mut structs = String::new();
    let mut passes = String::new();
    let root = writer.piece("the passes", |writer| {
        writer.place_last();
        let stages = Stages::new(&host, writer, plan.passes)?;
        let startup = writer.startup("");
        writer.piece("the loaders", |writer| {
            writer.place_last();
            host.loaders(writer, plan.passes, &startup)
        })?;
        structs = stages.structs()?;
        passes = PassWriter { host: &host, stages: &stages, writer }.write(plan.passes)?;
        Ok(String::new())
    })?;
    let properties = host.properties.borrow_mut().take();
    let parts = [
        includes(pipeline, &writer, &passes),
        declarations(pipeline, &properties),
        structs,
        writer.stray_credits(),
        writer.joined(&writer.needed_by(&[root])),
    ];
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    // ShaderLab finds the end of the code by its word alone, even in a comment.
    let code = parts.join("\n").replace("ENDCG", "END_CG").replace("ENDHLSL", "END_HLSL");
    let language = pipeline.language();
    let subshader = format!("{}\n\n{language}INCLUDE\n{code}END{language}\n\n{passes}", tags(pipeline, &plan.queue));
    let inside = format!(
        "Properties {{\n{}}}\n\n{}SubShader {{\n{}}}\n",
        indented(&properties::block(&properties), 1),
        export.draws(plan.passes),
        indented(&subshader, 1),
    );
    Ok((format!("Shader \"shaderlive/{}\" {{\n{}}}\n", plan.name, indented(&inside, 1)), properties))
}

fn tags(pipeline: RenderPipeline, queue: &str) -> String {
    let kind = match queue.split('+').next() {
        Some("Geometry") => "Opaque",
        Some("AlphaTest") => "TransparentCutout",
        other => other.unwrap_or_default(),
    };
    let own = pipeline.either("", " \"RenderPipeline\" = \"UniversalPipeline\"");
    format!("Tags {{ \"Queue\" = \"{queue}\" \"RenderType\" = \"{kind}\"{own} }}")
}

fn includes(pipeline: RenderPipeline, writer: &Writer, passes: &str) -> String {
    let mut names = vec![pipeline.either("UnityCG.cginc".into(), format!("{URP_LIBRARY}/Core.hlsl"))];
    match pipeline {
        RenderPipeline::BuiltIn if is_lit(writer) => {
            names.extend(["Lighting.cginc", "AutoLight.cginc"].map(String::from))
        }
        RenderPipeline::Urp if is_lit(writer) || passes.contains("ShadowCaster") => {
            names.push(format!("{URP_LIBRARY}/Lighting.hlsl"))
        }
        _ => {}
    }
    names.iter().map(|name| format!("#include \"{name}\"\n")).collect()
}

/// URP batches the draws of a shader whose numbers all lie in one buffer.
fn declarations(pipeline: RenderPipeline, properties: &[Property]) -> String {
    let lines = properties.iter().flat_map(|property| property.declaration.lines()).map(|line| format!("{line}\n"));
    let (numbers, textures): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with("float"));
    match pipeline {
        RenderPipeline::Urp if !numbers.is_empty() => {
            format!(
                "{}CBUFFER_START(UnityPerMaterial)\n{}CBUFFER_END\n",
                textures.concat(),
                indented(&numbers.concat(), 1)
            )
        }
        _ => textures.concat() + &numbers.concat(),
    }
}
