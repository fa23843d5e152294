//! This module hands out the functions of `adapters.hlsl`, and knows which names Unity has for itself.

use std::sync::LazyLock;

use anyhow::Result;

use super::pipeline::RenderPipeline;
use crate::bundle::readable::{Role, Writer};
use crate::syntax::token::words;

struct Adapter {
    name: &'static str,
    /// It serves only this pipeline or colour space.
    limit: Option<&'static str>,
    code: &'static str,
}

static ADAPTERS: LazyLock<Vec<Adapter>> = LazyLock::new(|| {
    let read = |part: &'static str| {
        let (head, code) = part.split_once('\n')?;
        let mut head = head.split_whitespace();
        Some(Adapter { name: head.next()?, limit: head.next(), code })
    };
    include_str!("adapters.hlsl").split("\n//: ").skip(1).filter_map(read).collect()
});

/// The variant of each adapter that one export takes.
#[derive(Clone, Copy)]
pub struct Adapters {
    pub pipeline: RenderPipeline,
    pub is_linear: bool,
}

impl Adapters {
    /// Makes the current piece depend on each adapter that `code` names, and returns the code.
    pub fn using(self, writer: &mut Writer, code: String) -> Result<String> {
        self.require(writer, &code, "")?;
        Ok(code)
    }

    fn find(self, name: &str) -> Option<&'static Adapter> {
        let limits = [self.pipeline.either("built-in", "urp"), if self.is_linear { "linear" } else { "srgb" }];
        ADAPTERS.iter().find(|it| it.name == name && it.limit.is_none_or(|limit| limits.contains(&limit)))
    }

    /// Returns an adapter that names no other, for one pass to hold.
    pub fn code_of(self, name: &str) -> &'static str {
        self.find(name).map_or("", |adapter| adapter.code.trim_end())
    }

    fn require(self, writer: &mut Writer, code: &str, own_name: &str) -> Result<()> {
        for word in words(code).filter(|word| *word != own_name) {
            if let Some(Adapter { name, code, .. }) = self.find(word) {
                writer.piece(&key(name), |writer| self.require(writer, code, name).map(|()| (*code).into()))?;
            }
        }
        Ok(())
    }
}

fn key(name: &str) -> String {
    format!("adapter {name}")
}

pub fn is_used(writer: &Writer, adapter: &str) -> bool {
    writer.is_written(&key(adapter))
}

/// These are macros in both pipelines, so no name of any kind may be one.
const MACROS: &str = "POINT SPOT DIRECTIONAL VFACE VPOS CGPROGRAM CGINCLUDE ENDCG HLSLPROGRAM HLSLINCLUDE ENDHLSL";
/// Unity's includes, or the code that we write around an effect's, declare these at the top level.
const GLOBALS: &str =
    "Attributes Varyings LoadUniforms LoadLight frag vert v2f_img appdata_base appdata_full appdata_img
    appdata_tan vert_img SurfaceOutput Luminance Pow4 Pow5 GammaToLinearSpace LinearToGammaSpace UnpackNormal
    ComputeScreenPos Linear01Depth LinearEyeDepth";
const URP_MACROS: &str = "PI TWO_PI FOUR_PI HALF_PI INV_PI INV_TWO_PI INV_FOUR_PI INV_HALF_PI LOG2_E INV_SQRT2 FLT_EPS
    FLT_INF FLT_MAX FLT_MIN HALF_EPS HALF_MAX HALF_MIN INT_MAX UINT_MAX REAL_EPS REAL_MAX REAL_MIN MAX_VISIBLE_LIGHTS
    MAX_SHADOW_CASCADES";
const URP_GLOBALS: &str =
    "Light VertexPositionInputs SurfaceData InputData BRDFData AmbientOcclusionFactor Hash Remap Sq
    Smoothstep01 SafeNormalize Max3 Min3 Avg3 Swap Length2 InterleavedGradientNoise";

fn is_listed(name: &str, role: Role, macros: &str, globals: &str) -> bool {
    let has = |list: &str| list.split_whitespace().any(|word| word == name);
    has(macros) || matches!(role, Role::Global | Role::Generated) && has(globals)
}

/// Tells whether Unity, or the code that we write for it, has a use for a name in that role.
pub fn is_unitys(name: &str, role: Role) -> bool {
    let is_size = |rest: &str| rest.bytes().all(|byte| matches!(byte, b'1'..=b'4' | b'x'));
    let is_macro = ["UNITY_", "SHADER_", "SHADOWS_", "unity_", "glstate_"].iter().any(|start| name.starts_with(start))
        || ["fixed", "real"].iter().any(|stem| name.strip_prefix(stem).is_some_and(is_size));
    let is_property = name.strip_prefix('_').is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_uppercase()));
    let is_ours = is_property || name.starts_with("sampler_") || ADAPTERS.iter().any(|adapter| adapter.name == name);
    is_macro || role != Role::Member && is_ours || is_listed(name, role, MACROS, GLOBALS)
}

pub fn is_urps(name: &str, role: Role) -> bool {
    is_unitys(name, role) || is_listed(name, role, URP_MACROS, URP_GLOBALS)
}
