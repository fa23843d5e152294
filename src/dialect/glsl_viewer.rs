//! This module translates for glslViewer, which compiles a whole fragment shader once more for each buffer that it
//! draws.

use std::collections::{BTreeSet, HashMap};

use super::c_like::{self, Channel, ChannelSource, GlslPass, PassCode};
use super::files::{SourceFiles, whole};
use super::lex::{self, Kind, Token};
use super::output::WgslOutput;
use crate::diagnostic::Diagnostic;

/// These start the macro and the uniform of each kind of buffer, in the order that the kinds run.
const BUFFERS: [(&str, &str); 2] = [("BUFFER_", "u_buffer"), ("DOUBLE_BUFFER_", "u_doubleBuffer")];
const PLATFORM: &str = if cfg!(windows) {
    "PLATFORM_WINDOWS"
} else if cfg!(target_os = "macos") {
    "PLATFORM_OSX"
} else {
    "PLATFORM_LINUX"
};
/// GLSL Sandbox and KodeLife give the last frame under these names.
const PREVIOUS_FRAME: [&str; 2] = ["backbuffer", "prevFrame"];
const UNSUPPORTED: [&str; 5] = ["POSTPROCESSING", "PYRAMID_0", "CONVOLUTION_PYRAMID_0", "FLOOD_0", "SCENE_BUFFER_0"];

pub fn translate(files: &mut SourceFiles, output: &mut WgslOutput) -> Result<(), Diagnostic> {
    let text = whole(&files.root);
    let start = files.start();
    let tokens: Vec<Token> = lex::tokens(&text).collect();
    if let Some(kind) = tokens.iter().find(|token| UNSUPPORTED.contains(&&*token.text)) {
        return Err(kind.error(format!("a `{}` pass is not supported", kind.text)));
    }
    let mut buffers = Vec::new();
    for (define, uniform) in BUFFERS {
        let numbers = tokens.iter().filter_map(|token| token.text.strip_prefix(define)?.parse().ok());
        let numbers: BTreeSet<u8> = numbers.filter(|&number| number < 32).collect();
        buffers.extend(numbers.into_iter().map(|number| (format!("{define}{number}"), format!("{uniform}{number}"))));
    }
    let mut channels: HashMap<_, _> =
        buffers.iter().map(|(_, name)| (name.clone(), Channel::new(ChannelSource::Buffer(name.clone())))).collect();
    channels.extend(PREVIOUS_FRAME.map(|name| (name.into(), Channel::new(ChannelSource::PreviousFrame))));
    // A shader that tests a texture's size can do without that texture, as it must in glslViewer with no file.
    for [size, next, _, after] in tokens.array_windows() {
        let operator = if next.is(".") { after } else { next };
        let is_tested = matches!(&*operator.text, "!=" | "==" | ">");
        if let Some(texture) = size.text.strip_suffix("Resolution").filter(|_| is_tested) {
            channels.entry(texture.into()).or_insert(Channel::stand_in("black", None));
        }
    }
    let mut passes = Vec::new();
    for buffer in buffers.iter().map(Some).chain([None]) {
        let mut code = PassCode::default();
        for name in ["GLSLVIEWER", PLATFORM].into_iter().chain(buffer.map(|(define, _)| &**define)) {
            code.define(name, "1", &start)?;
        }
        code.define("__VERSION__", "120", &start)?;
        code.add(&text, files, 0)?;
        let target = buffer.map(|(_, name)| name.clone());
        let pass = GlslPass {
            buffer: format!(
                "format = rgba32float, data, bottom_up{}",
                target.as_ref().and_then(|name| size_of(name, &tokens)).unwrap_or_default()
            ),
            blends: true,
            channels: channels.clone(),
            ..GlslPass::new(target, &start)
        };
        passes.push((pass, code));
    }
    let warnings = c_like::translate(passes, &start, output)?;
    files.warnings.extend(warnings);
    Ok(())
}

/// Turns `// 512x512` or `// 0.5` after a buffer's uniform into arguments of `@buffer`.
fn size_of(buffer: &str, tokens: &[Token]) -> Option<String> {
    let is_it = |[name, end, comment]: &&[Token; 3]| {
        name.is(buffer) && end.is(";") && comment.kind == Kind::Comment && comment.breaks == 0
    };
    let word = tokens.array_windows().find(is_it)?[2].text.trim_start_matches('/').split_whitespace().next()?;
    Some(match word.split_once('x') {
        Some((width, height)) => format!(", size = ({}, {})", width.parse::<u32>().ok()?, height.parse::<u32>().ok()?),
        None => format!(", scale = {}", word.parse::<f32>().ok()?),
    })
}
