//! A bundle in each shading language.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use naga::back::{glsl, spv};
use naga::valid::{ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Module, ResourceBinding, ShaderStage, TypeInner};

use crate::effect::{self, Effect};
use crate::params::Values;
use crate::polyfill;
use crate::syntax::Tree;
use crate::syntax::token::{Kind, Tokens};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Wgsl,
    /// Of one stage, or of all.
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

/// Returns the module as naga's back ends take it.
pub(super) fn parse(text: &str) -> Result<Module> {
    let mut module = polyfill::parse(&Tree::parse(text)).map_err(|error| anyhow!(effect::plain(&error.message)))?;
    let validity = polyfill::validate(&mut module, effect::portable_capabilities());
    validity.map_err(|error| anyhow!(effect::innermost(&error)))?;
    Ok(polyfill::lower(&module).into_owned())
}

pub(super) fn validate(module: &Module) -> Result<ModuleInfo> {
    let info = Validator::new(ValidationFlags::all(), effect::portable_capabilities()).validate(module);
    info.map_err(|error| anyhow!(effect::innermost(&error)))
}

/// With `bakes`, the parameters are constants. Only WGSL has overrides, so elsewhere those always are.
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
    let header = header(&text, &module, language);
    let code = match language {
        Language::Glsl(stage, version) => {
            format!("#version {version}\n{header}{}", to_glsl(effect, &module, &info, stage, version)?)
        }
        Language::Hlsl => header + &super::hlsl::write(&module, &info)?,
        Language::Msl => header + &super::msl::write(&module, &info)?,
        Language::Wgsl | Language::Spirv => {
            let flags =
                spv::WriterFlags::DEBUG | spv::WriterFlags::LABEL_VARYINGS | spv::WriterFlags::ADJUST_COORDINATE_SPACE;
            let options =
                spv::Options { lang_version: (1, 3), flags, force_loop_bounding: false, ..Default::default() };
            return Ok(spv::write_vec(&module, &info, &options, None)?
                .into_iter()
                .flat_map(u32::to_le_bytes)
                .collect());
        }
    };
    Ok(code.into())
}

/// Each bound variable with its slot, in languages that number each kind of thing from 0 and have no groups.
pub(super) fn slots(
    module: &Module,
    language: Language,
) -> Vec<(&naga::GlobalVariable, ResourceBinding, &'static str, u8)> {
    let mut slots: Vec<(_, _, _, u8)> = Vec::new();
    for (variable, binding) in
        module.global_variables.iter().filter_map(|(_, variable)| Some((variable, variable.binding?)))
    {
        let kind = match (&module.types[variable.ty].inner, variable.space) {
            (TypeInner::Sampler { .. }, _) => "sampler",
            (TypeInner::Image { .. }, _) => "texture",
            (_, AddressSpace::Uniform) if language != Language::Msl => "uniform block",
            _ => "buffer",
        };
        let same = slots.iter().filter(|slot| slot.2 == kind);
        let known = same.clone().find(|slot| slot.1 == binding).map(|slot| slot.3);
        slots.push((variable, binding, kind, known.unwrap_or(same.count() as u8)));
    }
    slots
}

/// The comments that open the source, which hold its credit, and where everything is bound.
fn header(text: &str, module: &Module, language: Language) -> String {
    let comments =
        Tokens::new(text).take_while(|token| token.kind == Kind::Comment).flat_map(|token| text[token.range].lines());
    // In these languages, a backslash would carry the comment into the next line, and a lone carriage return would end it.
    let plain = |line: &str| {
        let line = crate::diagnostic::printable(line);
        format!("// {}\n", line.trim_start_matches(['/', '!', '*', ' ']).trim_end_matches(['\\', ' ', '\t']))
    };
    let bindings = slots(module, language).into_iter().filter_map(|(variable, binding, kind, slot)| {
        let name = variable.name.as_deref()?;
        match language {
            Language::Glsl(..) if kind == "sampler" => None,
            Language::Glsl(..) => {
                Some(format!("// {name}: {kind} {slot}, in _group_{}_binding_{}\n", binding.group, binding.binding))
            }
            Language::Msl => Some(format!("// {name}: {kind} {slot}\n")),
            _ => None,
        }
    });
    comments.map(plain).chain(bindings).collect()
}

/// A comment for each entry point that is `written` under another name, such as `main`, which Metal reserves.
pub(super) fn renamed_entry_points(module: &Module, written: &[String]) -> String {
    let renamed = module.entry_points.iter().zip(written).filter(|(entry, name)| entry.name != **name);
    renamed.map(|(entry, name)| format!("// {}: entry point {name}\n", entry.name)).collect()
}

/// GLSL has one entry point to a compilation, so a macro picks it.
fn to_glsl(
    effect: &Effect,
    module: &Module,
    info: &ModuleInfo,
    stage: Option<ShaderStage>,
    version: glsl::Version,
) -> Result<String> {
    let mut entries: Vec<_> =
        module.entry_points.iter().filter(|entry| stage.is_none_or(|stage| stage == entry.stage)).collect();
    entries.sort_by_key(|entry| effect.passes.iter().position(|pass| pass.name.text() == entry.name));
    ensure!(!entries.is_empty(), "it has no entry point of that stage");
    let binding_map = slots(module, Language::Glsl(stage, version)).iter().map(|slot| (slot.1, slot.3)).collect();
    let options =
        glsl::Options { version, writer_flags: glsl::WriterFlags::empty(), binding_map, ..Default::default() };
    let mut text = String::new();
    for (index, entry) in entries.iter().enumerate() {
        let pipeline =
            glsl::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone(), multiview: None };
        let mut code = String::new();
        glsl::Writer::new(&mut code, module, info, &options, &pipeline, Default::default())?.write()?;
        // Only an output can be invariant.
        let lines: Vec<_> = code.lines().skip(1).filter(|line| *line != "invariant gl_FragCoord;").collect();
        let (extensions, rest) =
            lines.split_at(lines.iter().rposition(|line| line.starts_with("#extension")).map_or(0, |last| last + 1));
        let counts_from_top = code.contains("gl_FragCoord") && matches!(version, glsl::Version::Desktop(_));
        let origin = if counts_from_top { &["layout(origin_upper_left) in vec4 gl_FragCoord;"][..] } else { &[] };
        text += &match (index, index + 1 == entries.len()) {
            (0, true) => String::new(),
            (_, true) => format!("#else // {}\n", entry.name),
            (0, _) => format!("#if defined(ENTRY_{})\n", entry.name),
            _ => format!("#elif defined(ENTRY_{})\n", entry.name),
        };
        text += &([extensions, origin, rest].concat().join("\n") + "\n");
    }
    Ok(text + if entries.len() > 1 { "#endif\n" } else { "" })
}
