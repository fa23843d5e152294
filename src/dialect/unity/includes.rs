//! This module finds the file that an `#include` means: the user's own, or our stand-in for one of Unity's.

use std::sync::{Arc, LazyLock};

use crate::diagnostic::{Diagnostic, File, Place};
use crate::dialect::files::{SourceFiles, folder_of, included_name};

macro_rules! stand_ins {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("include/", $name)))),*]
    };
}

const TEXTS: &[(&str, &str)] = stand_ins!(
    "AutoLight.cginc",
    "HLSLSupport.cginc",
    "Lighting.cginc",
    "UnityCG.cginc",
    "UnityInstancing.cginc",
    "UnityLightingCommon.cginc",
    "UnityShaderVariables.cginc",
    "UnitySprites.cginc",
    "UnityStandardUtils.cginc",
    "UnityUI.cginc",
);

/// Each of these files of Unity's has what we offer of it in the stand-in of another.
const ALIASES: &[(&str, &str)] = &[
    ("UnityShaderUtilities.cginc", "UnityShaderVariables.cginc"),
    ("UnityStandardBRDF.cginc", "Lighting.cginc"),
    ("UnityStandardConfig.cginc", "HLSLSupport.cginc"),
    ("UnityShadowLibrary.cginc", "HLSLSupport.cginc"),
];

static STAND_INS: LazyLock<Vec<Arc<File>>> =
    LazyLock::new(|| TEXTS.iter().map(|(name, text)| File::new(format!("<{name}>"), *text)).collect());

static PREAMBLE: LazyLock<Arc<File>> =
    LazyLock::new(|| File::new("<CGPROGRAM>", "#include \"UnityShaderVariables.cginc\""));

/// Returns what Unity puts before each `CGPROGRAM`.
pub fn preamble() -> Arc<File> {
    PREAMBLE.clone()
}

fn stand_in(name: &str) -> Option<Arc<File>> {
    let alias = ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name));
    let name = alias.map_or(name, |(_, name)| name);
    TEXTS.iter().position(|(known, _)| known.eq_ignore_ascii_case(name)).map(|index| STAND_INS[index].clone())
}

/// As in Unity, a file beside the including one wins, and a path may start at the project's folder.
pub fn resolve(files: &mut SourceFiles, line: &Place, depth: usize) -> Result<Arc<File>, Diagnostic> {
    let (target, name) = included_name(line)?;
    let is_in_stand_in = STAND_INS.iter().chain([&*PREAMBLE]).any(|file| Arc::ptr_eq(file, &line.file));
    if let Some(file) = stand_in(&name)
        && (is_in_stand_in || !folder_of(&line.file).join(&name).is_file())
    {
        return Ok(file);
    }
    let starts_at_project = ["Assets/", "Packages/", "/Assets/"].iter().any(|top| name.starts_with(top));
    let above: &[&str] = if starts_at_project { &[""] } else { &[] };
    // Unity also looks beside the shader itself, for what an include includes.
    let beside_shader = std::path::absolute(files.folder().join(&name)).ok().filter(|path| depth > 0 && path.is_file());
    let mut names = vec![name.trim_start_matches('/').to_owned()];
    names.extend(beside_shader.and_then(|path| path.to_str().map(str::to_owned)));
    files.find(&names, above, &target, depth)?.ok_or_else(|| {
        target
            .error(format!("cannot find `{name}`, and shaderlive has no stand-in for it"))
            .suggest(&name, TEXTS.iter().map(|(name, _)| *name))
            .note("name the folder that holds it with `--include-dir`")
    })
}
