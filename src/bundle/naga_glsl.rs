//! This module has naga write a module as GLSL, for what has no readable form. It also finds what a version lacks.

use anyhow::Result;
use naga::back::glsl;
use naga::valid::ModuleInfo;
use naga::{EntryPoint, Module};

use super::bindings::{BindingKind, NumberedBinding};
use super::glsl::GlslFile;

/// Returns the code, after comments that say where everything is bound. It has no `#version`. GLSL has one entry point
/// to a compilation, so a macro picks it.
pub fn write(module: &Module, info: &ModuleInfo, file: &GlslFile) -> Result<String> {
    let GlslFile { version, ref bindings, ref entries } = *file;
    let binding_map = bindings.iter().map(|numbered| (numbered.binding, numbered.number)).collect();
    let options =
        glsl::Options { version, writer_flags: glsl::WriterFlags::empty(), binding_map, ..Default::default() };
    let mut text: String = bindings.iter().filter_map(binding_comment).collect();
    for (index, entry) in entries.iter().enumerate() {
        let is_last = index + 1 == entries.len();
        text += &match (index, is_last) {
            (0, true) => String::new(),
            (_, true) => format!("#else // {}\n", entry.name),
            (0, false) => format!("#if defined(ENTRY_{})\n", entry.name),
            (_, false) => format!("#elif defined(ENTRY_{})\n", entry.name),
        };
        text += &write_entry_point(module, info, entry, &options)?;
    }
    if entries.len() > 1 {
        text += "#endif\n";
    }
    Ok(text)
}

/// A sampler gets no comment, since GLSL joins it to its texture.
fn binding_comment(numbered: &NumberedBinding) -> Option<String> {
    let NumberedBinding { variable, binding: naga::ResourceBinding { group, binding }, kind, number } = numbered;
    let name = variable.name.as_deref().filter(|_| *kind != BindingKind::Sampler)?;
    Some(format!("// {name}: {kind} {number}, in _group_{group}_binding_{binding}\n"))
}

fn write_entry_point(
    module: &Module,
    info: &ModuleInfo,
    entry: &EntryPoint,
    options: &glsl::Options,
) -> Result<String> {
    let pipeline =
        glsl::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone(), multiview: None };
    let mut code = String::new();
    glsl::Writer::new(&mut code, module, info, options, &pipeline, Default::default())?.write()?;
    // The first line is the `#version`. Only an output can be invariant.
    let mut lines: Vec<_> = code.lines().skip(1).filter(|line| *line != "invariant gl_FragCoord;").collect();
    if code.contains("gl_FragCoord") && matches!(options.version, glsl::Version::Desktop(_)) {
        let after_extensions = lines.iter().rposition(|line| line.starts_with("#extension")).map_or(0, |last| last + 1);
        lines.insert(after_extensions, "layout(origin_upper_left) in vec4 gl_FragCoord;");
    }
    Ok(lines.join("\n") + "\n")
}
