//! This module writes a shader's passes in ShaderLab, with those that Unity needs for shadows and depth.

use anyhow::Result;

use super::adapters::is_used;
use super::host::UnityHost;
use super::pipeline::RenderPipeline;
use super::plan::{ScreenPass, URP_LIGHT_MODES};
use super::stages::{Purpose, Stages};
use crate::bundle::readable::{Writer, indented};
use crate::effect::{Content, Operand};

const URP_LIGHT_KEYWORDS: &str = "#pragma multi_compile _ _MAIN_LIGHT_SHADOWS _MAIN_LIGHT_SHADOWS_CASCADE
#pragma multi_compile _ _ADDITIONAL_LIGHTS
#pragma multi_compile_fragment _ _ADDITIONAL_LIGHT_SHADOWS
#pragma multi_compile_fragment _ _SHADOWS_SOFT
";

/// One `Pass` of ShaderLab.
struct PassBlock<'a> {
    name: &'a str,
    light_mode: Option<&'a str>,
    state: String,
    pragmas: &'a str,
    vertex: String,
    code: String,
}

pub struct PassWriter<'a, 'w, 't> {
    pub host: &'a UnityHost<'a>,
    pub stages: &'w Stages<'a>,
    pub writer: &'w mut Writer<'t>,
}

/// Tells whether the code that has been written needs Unity's lights.
pub fn is_lit(writer: &Writer) -> bool {
    ["SceneLight", "SceneLightCount", "SceneAmbient"].iter().any(|adapter| is_used(writer, adapter))
}

impl PassWriter<'_, '_, '_> {
    fn pipeline(&self) -> RenderPipeline {
        self.host.export.adapters.pipeline
    }

    fn block(&self, PassBlock { name, light_mode, state, pragmas, vertex, code }: PassBlock) -> String {
        let language = self.pipeline().language();
        let name = name.replace(|it: char| !it.is_ascii(), "_");
        let tags = light_mode.map_or(String::new(), |mode| format!("Tags {{ \"LightMode\" = \"{mode}\" }}\n"));
        let program = format!("#pragma target 3.5\n#pragma vertex {vertex}\n#pragma fragment frag\n{pragmas}\n{code}");
        let inside = format!("Name \"{name}\"\n{tags}{state}\n{language}PROGRAM\n{program}END{language}\n");
        format!("Pass {{\n{}}}\n", indented(&inside, 1))
    }

    pub fn write(&mut self, passes: &[ScreenPass]) -> Result<String> {
        let mut blocks = match self.pipeline() {
            RenderPipeline::BuiltIn => passes.iter().map(|pass| self.built_in(pass)).collect::<Result<_>>()?,
            RenderPipeline::Urp => self.universal(passes)?,
        };
        let values = self.host.export.values;
        let casts = |pass: &&ScreenPass| (0..pass.draws.len()).any(|draw| pass.casts_shadows(draw, values));
        if let Some(pass) = passes.iter().find(casts) {
            blocks.push(self.shadow_caster(pass)?);
        }
        let is_solid = |pass: &&ScreenPass| pass.vertex_stage().is_some() && values.writes_depth(&pass.raster.state);
        if let Some(pass) = passes.iter().find(is_solid).filter(|_| self.pipeline() == RenderPipeline::Urp) {
            let mut block = self.depth_block("DepthOnly", pass)?;
            block.state += "ColorMask 0\n";
            blocks.push(self.block(block));
        }
        Ok(blocks.join("\n"))
    }

    fn built_in(&mut self, pass: &ScreenPass) -> Result<String> {
        let export = self.host.export;
        let (light_mode, pragmas) = match &pass.pass.schedule.per_light {
            Some(_) => (Some("ForwardAdd"), "#pragma multi_compile_fwdadd_fullshadows\n"),
            None if is_lit(self.writer) => (Some("ForwardBase"), "#pragma multi_compile_fwdbase\n"),
            None => (None, ""),
        };
        let block = PassBlock {
            name: pass.name(),
            light_mode,
            state: self.host.state(&pass.raster.state)?,
            pragmas,
            vertex: self.stages.vertex(self.writer, pass)?,
            code: self.stages.fragment(self.writer, Some(pass), &[], Purpose::Color)?,
        };
        let grab = if pass.reads(export.effect, &Content::Screen) { "GrabPass {}\n\n" } else { "" };
        let skipped = pass.pass.schedule.per_light.as_ref().map_or(0, |skip| export.values.count(skip));
        let note = if skipped > 0 { format!("// @per_light(skip = {skipped})\n") } else { String::new() };
        Ok(format!("{grab}{note}{}", self.block(block)))
    }

    /// URP has no pass for each light. Such a pass runs in a loop, inside the one before it if that is opaque.
    fn universal(&mut self, passes: &[ScreenPass]) -> Result<Vec<String>> {
        let mut groups: Vec<&[ScreenPass]> = Vec::new();
        let mut start = 0;
        for (index, pass) in passes.iter().enumerate().skip(1) {
            let first = &passes[start];
            let adds = pass.is_per_light() && pass.raster.state.blend.always_adds();
            let takes_more = first.is_per_light() || !first.raster.state.may_blend();
            if !(adds && takes_more && first.vertex_stage() == pass.vertex_stage()) {
                groups.push(&passes[start..index]);
                start = index;
            }
        }
        groups.push(&passes[start..]);
        anyhow::ensure!(groups.len() <= URP_LIGHT_MODES.len(), "more than three passes over one mesh in URP");
        let modes = if groups.len() == 1 { &URP_LIGHT_MODES[1..] } else { &URP_LIGHT_MODES[..] };
        let mut blocks = Vec::new();
        for (group, mode) in groups.into_iter().zip(modes) {
            let first = &group[0];
            let (own, per_light) = if first.is_per_light() { (None, group) } else { (Some(first), &group[1..]) };
            let code = self.stages.fragment(self.writer, own, per_light, Purpose::Color)?;
            let block = PassBlock {
                name: first.name(),
                light_mode: Some(mode),
                state: self.host.state(&first.raster.state)?,
                pragmas: if is_lit(self.writer) { URP_LIGHT_KEYWORDS } else { "" },
                vertex: self.stages.vertex(self.writer, first)?,
                code,
            };
            blocks.push(self.block(block));
        }
        Ok(blocks)
    }

    /// Returns a pass that writes only depth, through the vertex stage and the `discard` of `pass`.
    fn depth_block(&mut self, light_mode: &'static str, pass: &ScreenPass) -> Result<PassBlock<'static>> {
        let code = if pass.pass.usage.discards || pass.pass.schedule.enabled != Operand::Fixed(1.0) {
            self.stages.fragment(self.writer, Some(pass), &[], Purpose::Depth)?
        } else {
            "float4 frag(Varyings i) : SV_Target { return 0; }\n".into()
        };
        let state = self.host.state(&pass.raster.state)?;
        let cull = state.lines().filter(|line| line.starts_with("Cull")).map(|line| format!("{line}\n"));
        let vertex = self.stages.vertex(self.writer, pass)?;
        Ok(PassBlock {
            name: light_mode,
            light_mode: Some(light_mode),
            state: cull.collect(),
            pragmas: "",
            vertex,
            code,
        })
    }

    fn shadow_caster(&mut self, pass: &ScreenPass) -> Result<String> {
        let block = self.depth_block("ShadowCaster", pass)?;
        let (code, vertex) = (&block.code, &block.vertex);
        let biased = format!(
            "Varyings vert(Attributes v) {{
    Varyings o = {vertex}(v);
    o.pos = ShadowCasterClip(o.pos, v);
    return o;
}}\n\n{code}"
        );
        let pragmas = self.pipeline().either(
            "#pragma multi_compile_shadowcaster\n",
            "#pragma multi_compile_vertex _ _CASTING_PUNCTUAL_LIGHT_SHADOW\n",
        );
        // Only this pass has all that the function needs.
        let code = format!("{}\n\n{biased}", self.host.export.adapters.code_of("ShadowCasterClip"));
        Ok(self.block(PassBlock { pragmas, vertex: "vert".into(), code, ..block }))
    }
}
