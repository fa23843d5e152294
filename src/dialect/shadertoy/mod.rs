//! Shadertoy: exported JSON, a folder of tabs, or files wired together by the editor extension's directives.

mod export;
mod local;

use std::collections::HashMap;

use super::files::Files;
use super::glsl::{self, Channel, Code, Pass};
use super::output::Output;
use crate::diagnostic::{Diagnostic, Place};
pub use local::{is_side_tab, main_tab};

/// The site's own call, for a shader that has made a macro of the name.
const THROUGH_MACRO: &str = "void mainImage_(out vec4 color_, vec2 pixel_) { mainImage(color_, pixel_); }";
const SILENT: &str = "the Sound tab is not played: `mainSound` is not supported";
const NO_SOUND: &str = "a Sound pass is not supported; without it, the picture can be drawn";
const NO_CUBEMAP: &str = "a Cubemap pass is not supported";

pub fn translate(files: &mut Files, output: &mut Output) -> Result<(), Diagnostic> {
    let is_json = files.root.text.trim_start().starts_with(['{', '[']);
    let passes = if is_json { export::passes(files, output)? } else { local::passes(files)? };
    let warnings = glsl::translate(passes, &files.start(), output)?;
    files.warnings.extend(warnings);
    Ok(())
}

/// `texts` are Common, if there is one, and the pass's own.
fn code_of(texts: &[&Place], files: &mut Files) -> Result<Code, Diagnostic> {
    let (mut code, start) = (Code::default(), texts[texts.len() - 1].file.place(0..0));
    for (name, value) in [("GL_ES", "1"), ("__VERSION__", "300"), ("HW_PERFORMANCE", "1"), ("SHADER_TOY", "1")] {
        code.define(name, value, &start)?;
    }
    texts.iter().try_for_each(|text| code.add(text, files, 0))?;
    if code.macros.has("mainImage") && !code.defines("mainImage") {
        code.add_own(THROUGH_MACRO, &start)?;
    }
    for (function, kind) in [("mainCubemap", "Cubemap"), ("mainSound", "Sound")] {
        if let Some(name) = code.tokens.iter().find(|token| token.is(function)).filter(|_| !code.defines("mainImage")) {
            return Err(name.error(format!("a {kind} pass is not supported")));
        }
    }
    Ok(code)
}

/// With no `target`, it is the Image pass.
fn pass(target: Option<String>, text: &Place, channels: HashMap<String, Channel>, unwired: Channel) -> Pass {
    Pass {
        name: target.clone().unwrap_or_else(|| "image".into()),
        place: text.file.place(0..0),
        target,
        buffer: "format = rgba32float, data, crop, bottom_up".into(),
        has_main: false,
        blends: false,
        channels,
        unwired,
        has_own_channels: true,
    }
}
