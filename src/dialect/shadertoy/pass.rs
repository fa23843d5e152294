//! This module sets up a pass as the site does, wherever its code came from.

use std::collections::HashMap;

use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::c_like::{Channel, GlslPass, PassCode};
use crate::dialect::files::SourceFiles;

/// This is the site's own call, for a shader that has made a macro of the name.
const THROUGH_MACRO: &str = "void mainImage_(out vec4 color_, vec2 pixel_) { mainImage(color_, pixel_); }";
pub const SILENT: &str = "the Sound tab is not played: `mainSound` is not supported";
pub const NO_SOUND: &str = "a Sound pass is not supported; without it, the picture can be drawn";
pub const NO_CUBEMAP: &str = "a Cubemap pass is not supported";

/// `texts` are Common, if there is one, and the pass's own.
pub fn code_of(texts: &[&Place], files: &mut SourceFiles) -> Result<PassCode, Diagnostic> {
    let mut code = PassCode::default();
    let start = texts[texts.len() - 1].file.place(0..0);
    for (name, value) in [("GL_ES", "1"), ("__VERSION__", "300"), ("HW_PERFORMANCE", "1"), ("SHADER_TOY", "1")] {
        code.define(name, value, &start)?;
    }
    for text in texts {
        code.add(text, files, 0)?;
    }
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
pub fn new_pass(
    target: Option<String>,
    text: &Place,
    channels: HashMap<String, Channel>,
    unwired: Channel,
) -> GlslPass {
    GlslPass {
        buffer: "format = rgba32float, data, crop, bottom_up".into(),
        has_main: false,
        channels,
        unwired,
        has_own_channels: true,
        ..GlslPass::new(target, &text.file.place(0..0))
    }
}
