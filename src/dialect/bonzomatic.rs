//! This module translates for Bonzomatic, the demoscene's live-coding editor: GLSL with `main` and fixed uniforms.

use std::collections::HashMap;

use super::c_like::{self, Channel, ChannelSource, GlslPass, PassCode, Wrap};
use super::files::{SourceFiles, whole};
use super::output::WgslOutput;
use super::sound_pass;
use crate::diagnostic::Diagnostic;

/// Our spectrum has the lower half of these bins, and the upper half is silent.
const FFT_BINS: u32 = 1024;
/// This turns our spectrum, which runs from -100 to -30 dB, into about the amplitudes that Bonzomatic has.
const AMPLITUDE: &str = "float loudness = spectrum(int(gl_FragCoord.x));
    float amplitude = loudness > 0.0 ? 9.5 * pow(10.0, 3.5 * loudness - 5.0) : 0.0;";
/// Each texture of the sound has its value in this frame. `LAST` stands for its value in the frame before.
const SPECTRA: [(&str, &str); 3] = [
    ("texFFT", "amplitude"),
    ("texFFTSmoothed", "mix(LAST, amplitude, 0.1)"),
    ("texFFTIntegrated", "mod(LAST + amplitude, 1024.0)"),
];

/// A `sampler1D` is a `sampler2D` of one row, which these overloads read.
const ROW_READERS: [(&str, &str); 4] = [
    ("texture", "vec4 texture(sampler2D row, float x) { return textureLod(row, vec2(x, 0.5), 0.0); }"),
    ("texture1D", "vec4 texture1D(sampler2D row, float x) { return textureLod(row, vec2(x, 0.5), 0.0); }"),
    ("textureLod", "vec4 textureLod(sampler2D row, float x, float level) { return texture(row, vec2(x, 0.5)); }"),
    ("texelFetch", "vec4 texelFetch(sampler2D row, int x, int level) { return texelFetch(row, ivec2(x, 0), 0); }"),
];

pub fn translate(files: &mut SourceFiles, output: &mut WgslOutput) -> Result<(), Diagnostic> {
    let start = files.start();
    let mut code = PassCode::default();
    code.define("__VERSION__", "410", &start)?;
    code.define("sampler1D", "sampler2D", &start)?;
    code.add(&whole(&files.root), files, 0)?;

    let mut channels = HashMap::from([
        ("texPreviousFrame".into(), Channel::new(ChannelSource::PreviousFrame)),
        ("texChecker".into(), Channel::stand_in("checker", None)),
        ("texNoise".into(), Channel::stand_in("noise", None)),
    ]);
    let mut passes = Vec::new();
    for (name, level) in SPECTRA {
        // Every shader declares all three, as the template does, so only a second mention is a use.
        let mentions: Vec<_> = code.tokens.iter().filter(|token| token.is(name)).take(2).collect();
        if let [declared, _] = mentions[..] {
            let level = level.replace("LAST", &format!("texelFetch({name}, ivec2(gl_FragCoord.xy), 0).r"));
            passes.push(sound_pass::new(name, FFT_BINS, &format!("{AMPLITUDE} level = {level};"), &declared.place));
            channels.insert(
                name.into(),
                Channel { wrap: Wrap::Repeat, ..Channel::new(ChannelSource::Buffer(name.into())) },
            );
        }
    }
    let is_called = |name: &str| code.tokens.array_windows().any(|[word, open]| word.is(name) && open.is("("));
    let readers: String = ROW_READERS.into_iter().filter(|(name, _)| is_called(name)).map(|(_, text)| text).collect();
    code.prepend(&readers, &start);
    passes.push((GlslPass { channels, ..GlslPass::new(None, &start) }, code));
    let warnings = c_like::translate(passes, &start, output)?;
    files.warnings.extend(warnings);
    Ok(())
}
