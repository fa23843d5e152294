//! This module writes a bundle in the shading language that the user asks for.

use std::path::Path;

use anyhow::{Result, ensure};
use indexmap::IndexSet;
use naga::back::{glsl, spv};
use naga::valid::ModuleInfo;
use naga::{Module, ShaderStage};

use super::bindings::{BindingKind, number_bindings};
use super::glsl::GlslFile;
use super::module::{parse, validate};
use super::readable::opening_comments;
use super::{naga_glsl, naga_hlsl};
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::Effect;
use crate::params::Values;
use crate::polyfill;
use crate::syntax::Tree;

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

pub struct Bundle {
    pub bytes: Vec<u8>,
    pub warning: Option<Diagnostic>,
}

/// Returns the bundle's file. With `bakes`, the parameters are constants.
/// Only WGSL has overrides, so elsewhere those always are.
pub fn bundle(effect: &Effect, values: &Values, bakes: bool, language: Language) -> Result<Bundle> {
    let text = super::wgsl::bundle(effect, values, bakes)?;
    let parsed = parse(&text)?;
    if language == Language::Wgsl {
        return Ok(Bundle { bytes: text.into(), warning: None });
    }
    let mut module = parsed.clone();
    super::branches::shorten_chains(&mut module);
    if matches!(language, Language::Glsl(..)) {
        polyfill::prepare_for_glsl(&mut module);
    }
    let info = validate(&module)?;
    let overrides = if bakes { Default::default() } else { values.overrides(effect) };
    let (module, info) = naga::back::pipeline_constants::process_overrides(&module, &info, None, &overrides)?;
    let mut header = opening_comments(&text);
    let text = if bakes { text } else { super::bake::without_overrides(effect, values, &text) };
    let tree = Tree::parse(&text);
    let (readable, plain) = match language {
        Language::Glsl(stage, version) => {
            header.insert_str(0, &format!("#version {version}\n"));
            let file = glsl_file(effect, &module, stage, version)?;
            let plain = naga_glsl::write(&module, &info, &file)?;
            let extensions: IndexSet<_> =
                plain.split_inclusive('\n').filter(|it| it.starts_with("#extension")).collect();
            (super::glsl::write(&tree, &parsed, &file, &String::from_iter(extensions)), plain)
        }
        Language::Hlsl => {
            let plain = naga_hlsl::write(&module, &info)?;
            (super::hlsl::write(&tree, &parsed, &module, &plain.entry_names), plain.code)
        }
        Language::Msl => (Ok(super::msl::write(&module, &info)?), String::new()),
        Language::Wgsl | Language::Spirv => return Ok(Bundle { bytes: write_spirv(&module, &info)?, warning: None }),
    };
    let warning = readable.as_ref().err().map(|lack| {
        let message = format!("the bundle works but is hard to edit, since there is no readable form for {lack}");
        Place::whole(&effect.source.root.path).warning(message)
    });
    Ok(Bundle { bytes: (header + &readable.unwrap_or(plain)).into(), warning })
}

/// Picks the entry points of one `stage`, or of all, with the last pass at the end.
fn glsl_file<'a>(
    effect: &Effect,
    module: &'a Module,
    stage: Option<ShaderStage>,
    version: glsl::Version,
) -> Result<GlslFile<'a>> {
    let mut entries: Vec<_> =
        module.entry_points.iter().filter(|entry| stage.is_none_or(|stage| stage == entry.stage)).collect();
    entries.sort_by_key(|entry| effect.passes.iter().position(|pass| pass.name.text() == entry.name));
    ensure!(!entries.is_empty(), "it has no entry point of that stage");
    Ok(GlslFile { version, bindings: number_bindings(module, BindingKind::UniformBlock), entries })
}

fn write_spirv(module: &Module, info: &ModuleInfo) -> Result<Vec<u8>> {
    let flags = spv::WriterFlags::DEBUG | spv::WriterFlags::LABEL_VARYINGS | spv::WriterFlags::ADJUST_COORDINATE_SPACE;
    let options = spv::Options { lang_version: (1, 3), flags, force_loop_bounding: false, ..Default::default() };
    Ok(spv::write_vec(module, info, &options, None)?.into_iter().flat_map(u32::to_le_bytes).collect())
}
