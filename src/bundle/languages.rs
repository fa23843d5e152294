//! This module writes a bundle in the shading language that the user asks for.

use std::path::Path;

use anyhow::Result;
use naga::back::{glsl, spv};
use naga::valid::ModuleInfo;
use naga::{Module, ShaderStage};

use super::module::{parse, validate};
use crate::effect::Effect;
use crate::params::Values;
use crate::polyfill;
use crate::syntax::token::{Kind, Tokens};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Wgsl,
    /// GLSL is written for one stage, or for all.
    Glsl(Option<ShaderStage>, glsl::Version),
    Hlsl,
    Msl,
    Spirv,
}

impl Language {
    pub const ENDINGS: &str = ".wgsl, .glsl, .frag, .vert, .comp, .hlsl, .metal or .spv";

    pub fn of(path: &Path, version: glsl::Version) -> Option<Self> {
        Some(match &*path.extension()?.to_string_lossy().to_lowercase() {
            "wgsl" => Self::Wgsl,
            "glsl" => Self::Glsl(None, version),
            "frag" => Self::Glsl(Some(ShaderStage::Fragment), version),
            "vert" => Self::Glsl(Some(ShaderStage::Vertex), version),
            "comp" => Self::Glsl(Some(ShaderStage::Compute), version),
            "hlsl" => Self::Hlsl,
            "metal" | "msl" => Self::Msl,
            "spv" => Self::Spirv,
            _ => return None,
        })
    }
}

/// Returns the bundle's file. With `bakes`, the parameters are constants.
/// Only WGSL has overrides, so elsewhere those always are.
pub fn bundle(effect: &Effect, values: &Values, bakes: bool, language: Language) -> Result<Vec<u8>> {
    let text = super::wgsl::bundle(effect, values, bakes)?;
    let mut module = parse(&text)?;
    if language == Language::Wgsl {
        return Ok(text.into());
    }
    super::branches::shorten_chains(&mut module);
    if matches!(language, Language::Glsl(..)) {
        polyfill::prepare_for_glsl(&mut module);
    }
    let info = validate(&module)?;
    let overrides = if bakes { Default::default() } else { values.overrides(effect) };
    let (module, info) = naga::back::pipeline_constants::process_overrides(&module, &info, None, &overrides)?;
    let header = opening_comments(&text);
    let code = match language {
        Language::Glsl(stage, version) => {
            format!("#version {version}\n{header}{}", super::glsl::write(effect, &module, &info, stage, version)?)
        }
        Language::Hlsl => header + &super::hlsl::write(&module, &info)?,
        Language::Msl => header + &super::msl::write(&module, &info)?,
        Language::Wgsl | Language::Spirv => return write_spirv(&module, &info),
    };
    Ok(code.into())
}

fn write_spirv(module: &Module, info: &ModuleInfo) -> Result<Vec<u8>> {
    let flags = spv::WriterFlags::DEBUG | spv::WriterFlags::LABEL_VARYINGS | spv::WriterFlags::ADJUST_COORDINATE_SPACE;
    let options = spv::Options { lang_version: (1, 3), flags, force_loop_bounding: false, ..Default::default() };
    Ok(spv::write_vec(module, info, &options, None)?.into_iter().flat_map(u32::to_le_bytes).collect())
}

/// Returns the comments that open the source, which hold its credit, as line comments of a C-like language.
fn opening_comments(text: &str) -> String {
    let comments =
        Tokens::new(text).take_while(|token| token.kind == Kind::Comment).flat_map(|token| text[token.range].lines());
    // In these languages, a backslash would carry the comment into the next line, and a lone carriage return would end
    // it.
    let plain = |line: &str| {
        let line = crate::diagnostic::printable(line);
        format!("// {}\n", line.trim_start_matches(['/', '!', '*', ' ']).trim_end_matches(['\\', ' ', '\t']))
    };
    comments.map(plain).collect()
}
