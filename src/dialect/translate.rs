//! This module hands a file to the translator of its dialect, and collects what that has read and reported.

use std::path::PathBuf;
use std::sync::Arc;

use super::files::{self, SourceFiles};
use super::kind::Dialect;
use super::options::Options;
use super::output::WgslOutput;
use super::{bevy, bonzomatic, fragment_toys, glsl_viewer, isf, shadertoy, toys, unity};
use crate::diagnostic::{Diagnostic, File};
use crate::files::disk;
use crate::stack::with_deep_stack;

pub struct Translation {
    /// This is the annotated WGSL, or the reason why there is none.
    pub wgsl: Result<Arc<File>, Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    /// These are all the files that were read or looked for.
    pub dependencies: Vec<PathBuf>,
    /// This is set if the text holds the picture's size, so that a resize needs a new translation.
    pub uses_size: bool,
}

pub fn translate(dialect: Dialect, root: &Arc<File>, options: &Options) -> Translation {
    let mut files = SourceFiles::new(root, options);
    let wgsl = with_deep_stack(|| write(dialect, &mut files));
    let wgsl = wgsl.map_err(|reason| root.place(0..0).error(reason)).flatten();
    let SourceFiles { mut dependencies, warnings, uses_size, .. } = files;
    dependencies.sort();
    dependencies.dedup();
    Translation { wgsl, warnings, dependencies, uses_size }
}

/// Declares the names that a shader of this dialect may use, but that its translation spells out.
pub fn spelled_out_names(dialect: Dialect, root: &Arc<File>) -> Option<Arc<File>> {
    (dialect == Dialect::ComputeToys).then(|| {
        let mut output = WgslOutput::default();
        output.write(&toys::type_aliases(&root.text), &root.place(0..0));
        output.finish(&root.path)
    })
}

fn write(dialect: Dialect, files: &mut SourceFiles) -> Result<Arc<File>, Diagnostic> {
    let mut output = WgslOutput::default();
    // A .wgs file holds its textures too, which do not count as code.
    if !disk::has_ending(&files.root.path, "wgs") {
        files.count_bytes(&files.root.clone(), &files.start())?;
    }
    match dialect {
        Dialect::Wgsl => output.copy(files::whole(&files.root)),
        Dialect::ComputeToys => toys::translate(files, &mut output)?,
        Dialect::Shadertoy => shadertoy::translate(files, &mut output)?,
        Dialect::Glslviewer => glsl_viewer::translate(files, &mut output)?,
        Dialect::Isf => isf::translate(files, &mut output)?,
        Dialect::Bonzomatic => bonzomatic::translate(files, &mut output)?,
        Dialect::Unity => unity::translate(files, &mut output)?,
        Dialect::Shadplay => bevy::translate(files, &mut output)?,
        Dialect::Wgshadertoy => fragment_toys::wgshadertoy(files, &mut output)?,
        Dialect::Glowberry => fragment_toys::glowberry(files, &mut output),
        Dialect::WebgpuShaderToy => fragment_toys::webgpu_shader_toy(files, &mut output),
    }
    Ok(output.finish(&files.root.path))
}
