//! This module makes a pass that draws the sound into one row of a buffer, for hosts whose shaders expect such a row.

use super::c_like::{Channel, ChannelSource, GlslPass, PassCode};
use super::lex;
use super::media::{Media, MediaKind};
use crate::diagnostic::Place;

/// The texture of `@audio` has this many bins of the spectrum, and as many samples of the waveform.
pub const BINS: u32 = 512;
const SLOT: &str = "sound_source";

/// `body` is GLSL that sets `level` for the column `gl_FragCoord.x`. It may call `spectrum(bin)` and
/// `waveform(sample)`, and read the last frame's row as `target`.
pub fn new(target: &str, width: u32, body: &str, place: &Place) -> (GlslPass, PassCode) {
    let readers = [("spectrum", 0), ("waveform", 1)].into_iter().filter(|(name, _)| body.contains(&format!("{name}(")));
    let readers: String = readers
        .map(|(name, row)| format!("float {name}(int at) {{ return texelFetch({SLOT}, ivec2(at, {row}), 0).r; }}"))
        .collect();
    let text = format!("{readers} void main() {{ float level = 0.0; {body} gl_FragColor = vec4(vec3(level), 1.0); }}");
    let sound = Channel::new(ChannelSource::Media(Media { kind: MediaKind::Audio, argument: "beat".into() }));
    let sound = Channel { captions: "@label(\"Sound\")".into(), ..sound };
    let pass = GlslPass {
        buffer: format!("format = rgba32float, size = ({width}, 1), data"),
        buffer_place: Some(place.clone()),
        channels: [(SLOT.into(), sound), (target.into(), Channel::new(ChannelSource::Buffer(target.into())))].into(),
        ..GlslPass::new(Some(target.into()), place)
    };
    (pass, PassCode::of(lex::tokens_at(&text, place)))
}
