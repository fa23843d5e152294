//! Other tools' shaders. Each dialect yields annotated WGSL and a map back, so nothing downstream knows of them.

mod bevy;
mod calculate;
mod conditions;
mod declarations;
mod files;
mod fragment_toys;
mod glsl;
mod glsl_viewer;
mod lex;
mod options;
mod output;
mod shadertoy;
mod toys;
mod wgs;

use std::path::PathBuf;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, File};
use crate::files::disk;
use crate::stack::with_deep_stack;
use crate::syntax::token::{Kind, Tokens};
pub use declarations::{Declaration, declarations, mentions};
use files::Files;
pub use options::Options;
use output::Output;
pub use shadertoy::{is_side_tab, main_tab};
pub use wgs::Wgs;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Dialect {
    /// An effect, or plain WGSL
    Wgsl,
    /// compute.toys and wgpu-compute-toy
    ComputeToys,
    /// GLSL with `mainImage`: one file, a folder of tabs, or exported JSON
    Shadertoy,
    /// GLSL with `main` and loose uniforms
    Glslviewer,
    /// WGSL with Bevy's `#import` lines
    Shadplay,
    /// WGSL with `main_image`, or a .wgs file
    Wgshadertoy,
    /// WGSL with `fragmentMain` and an undeclared `inputs`
    WebgpuShaderToy,
    /// WGSL that uses `iTime` or `iResolution` without declaring it
    Glowberry,
}

/// Whether it is JSON from Shadertoy, rather than a preset or a sidecar.
pub fn is_export(file: &File) -> bool {
    disk::has_ending(&file.path, "json") && file.text.contains("\"renderpass\"")
}

impl Dialect {
    /// `None` for a file that gives no sign of being a whole shader, such as an include.
    pub fn of(file: &File) -> Option<Self> {
        if is_export(file) {
            return Some(Self::Shadertoy);
        } else if disk::has_ending(&file.path, "wgs") {
            return Some(Self::Wgshadertoy);
        }
        let words: Vec<&str> = match disk::has_ending(&file.path, "wgsl") {
            true => Tokens::new(&file.text)
                .filter(|token| token.kind != Kind::Comment)
                .map(|token| &file.text[token.range])
                .collect(),
            false => lex::words(&file.text).collect(),
        };
        let has = |first: &str, second: &[&str]| words.array_windows().any(|[a, b]| *a == first && second.contains(b));
        let is_given =
            |name: &str| words.contains(&name) && declarations(&file.text).iter().all(|known| known.name != name);
        let is_unknown = |name: &str| words.contains(&name) && !has(name, &[":", "="]) && !has("fn", &[name]);
        let (draws, computes) = (has("@", &["fragment"]), has("@", &["compute"]) || has("(", &["compute"]));
        Some(match () {
            () if has("#", &["import"]) => return draws.then_some(Self::Shadplay),
            () if draws && has("fn", &["fragmentMain"]) && is_given("inputs") && !has("@", &["group"]) => {
                Self::WebgpuShaderToy
            }
            () if computes && !draws && has("#", &toys::OWN_DIRECTIVES) => Self::ComputeToys,
            () if computes && !draws && !words.contains(&"texture_storage_2d") && is_given("screen") => {
                Self::ComputeToys
            }
            () if draws && !has("#", &["include"]) && ["iTime", "iResolution"].into_iter().any(is_unknown) => {
                Self::Glowberry
            }
            () if draws || computes => Self::Wgsl,
            () if has("fn", &["main_image"]) => Self::Wgshadertoy,
            () if has("void", &["mainImage", "mainSound", "mainCubemap"]) || has("define", &["mainImage"]) => {
                Self::Shadertoy
            }
            () if has("void", &["main"]) && has("#", &["iChannel0", "iUniform", "iKeyboard"]) => Self::Shadertoy,
            () if has("void", &["main"]) && words.contains(&"iResolution") => Self::Shadertoy,
            () if has("void", &["main"]) && !words.contains(&"gl_Position") => Self::Glslviewer,
            () => return None,
        })
    }

    /// Like [`Self::of`], for a file that was asked for.
    pub fn likeliest(file: &File) -> Self {
        let is_glsl = disk::GLSL_ENDINGS.iter().chain(&["json"]).any(|ending| disk::has_ending(&file.path, ending));
        Self::of(file).unwrap_or(if is_glsl { Self::Shadertoy } else { Self::Wgsl })
    }

    pub fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self).map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}

pub struct Translation {
    /// The annotated WGSL, or the reason why there is none.
    pub wgsl: Result<Arc<File>, Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    /// Every file that was read or looked for.
    pub dependencies: Vec<PathBuf>,
    /// Whether the text holds the picture's size.
    pub uses_size: bool,
}

pub fn translate(dialect: Dialect, root: &Arc<File>, options: &Options) -> Translation {
    let mut files = Files::new(root, options);
    let wgsl = with_deep_stack(|| write(dialect, &mut files));
    let wgsl = wgsl.map_err(|reason| root.place(0..0).error(reason)).flatten();
    let Files { mut dependencies, warnings, uses_size, .. } = files;
    dependencies.sort();
    dependencies.dedup();
    Translation { wgsl, warnings, dependencies, uses_size }
}

fn write(dialect: Dialect, files: &mut Files) -> Result<Arc<File>, Diagnostic> {
    let mut output = Output::default();
    // A .wgs file holds its textures too.
    if !disk::has_ending(&files.root.path, "wgs") {
        files.spend(&files.root.clone(), &files.start())?;
    }
    match dialect {
        Dialect::Wgsl => output.copy(files::whole(&files.root)),
        Dialect::ComputeToys => toys::translate(files, &mut output)?,
        Dialect::Shadertoy => shadertoy::translate(files, &mut output)?,
        Dialect::Glslviewer => glsl_viewer::translate(files, &mut output)?,
        Dialect::Shadplay => bevy::translate(files, &mut output)?,
        Dialect::Wgshadertoy => fragment_toys::wgshadertoy(files, &mut output)?,
        Dialect::Glowberry => fragment_toys::glowberry(files, &mut output),
        Dialect::WebgpuShaderToy => fragment_toys::webgpu_shader_toy(files, &mut output),
    }
    Ok(output.finish(&files.root.path))
}
