//! This module finds the file that an `#include` means: the user's own, or our stand-in for one of Unity's.

use std::sync::{Arc, LazyLock};

use crate::diagnostic::{Diagnostic, File, Place};
use crate::dialect::c_like::is_stand_in;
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
    "StandInBRDF.hlsl",
    "SurfaceShader.cginc",
    "UnityCG.cginc",
    "UnityInstancing.cginc",
    "UnityLightingCommon.cginc",
    "UnityPBSLighting.cginc",
    "UnityShaderVariables.cginc",
    "UnitySprites.cginc",
    "UnityStandardCoreForward.cginc",
    "UnityStandardUtils.cginc",
    "UnityUI.cginc",
    "urp/Blit.hlsl",
    "urp/Common.hlsl",
    "urp/Core.hlsl",
    "urp/DeclareDepthTexture.hlsl",
    "urp/DeclareNormalsTexture.hlsl",
    "urp/DeclareOpaqueTexture.hlsl",
    "urp/Lighting.hlsl",
    "urp/SurfaceInput.hlsl",
);

/// Each of these files of Unity's has what we offer of it in the stand-in of another.
const ALIASES: &[(&str, &str)] = &[
    ("UnityShaderUtilities.cginc", "UnityShaderVariables.cginc"),
    ("Tessellation.cginc", "HLSLSupport.cginc"),
    ("UnityGlobalIllumination.cginc", "UnityPBSLighting.cginc"),
    ("UnityImageBasedLighting.cginc", "UnityPBSLighting.cginc"),
    ("UnityStandardBRDF.cginc", "UnityPBSLighting.cginc"),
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

/// Returns the name of the stand-in for a file in the libraries of the render pipelines' packages, if it is one.
fn package_stand_in(path: &str) -> Option<String> {
    let path = path.to_lowercase().replace('\\', "/");
    let (package, rest) = path.strip_prefix("packages/com.unity.render-pipelines.")?.split_once('/')?;
    let file = rest.rsplit('/').next()?.strip_suffix(".hlsl")?;
    let own = match (package, file) {
        ("core" | "universal" | "lightweight", "blit") => "blit",
        _ if !rest.starts_with("shaderlibrary/") => return None,
        ("core", "spacetransforms" | "globalsamplers" | "unityinstancing") => "core",
        ("core", _) => "common",
        ("universal" | "lightweight", "lighting" | "realtimelights" | "shadows" | "globalillumination" | "brdf") => {
            "lighting"
        }
        ("universal" | "lightweight", _) if file.starts_with("declare") || file == "surfaceinput" => file,
        ("universal" | "lightweight", _) => "core",
        _ => return None,
    };
    Some(format!("urp/{own}.hlsl"))
}

fn stand_in(name: &str) -> Option<Arc<File>> {
    let in_package = package_stand_in(name);
    let name = in_package.as_deref().unwrap_or(name);
    let alias = ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name));
    let name = alias.map_or(name, |(_, name)| name);
    TEXTS.iter().position(|(known, _)| known.eq_ignore_ascii_case(name)).map(|index| STAND_INS[index].clone())
}

/// As in Unity, a file beside the including one wins, and a path may start at the project's folder.
pub fn resolve(files: &mut SourceFiles, line: &Place, depth: usize) -> Result<Arc<File>, Diagnostic> {
    let (target, name) = included_name(line)?;
    if let Some(file) = stand_in(&name)
        && (is_stand_in(line) || !folder_of(&line.file).join(&name).is_file())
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
