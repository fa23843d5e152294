//! The names that Bonzomatic, GLSL Sandbox and KodeLife give a shader.

use crate::commands::run;
use crate::support::{Folder, at, draw, draw_with, load};

fn pixel(text: &str, time: f64) -> [u8; 3] {
    draw(&load(&Folder::new().write("a.glsl", text)), at([2, 2], time)).pixel(0, 1)
}

#[test]
fn bonzomatic_has_its_clock_and_size_and_ignores_alpha() {
    let text = "#version 410 core\nuniform float fGlobalTime, fFrameTime;\nuniform vec2 v2Resolution;\n\
        uniform sampler1D texFFT;\nlayout(location = 0) out vec4 out_color;\n\
        void main() { out_color = vec4(fGlobalTime, fFrameTime * 12., gl_FragCoord.y / v2Resolution.y, 0); }";
    assert_eq!(pixel(text, 0.4), [102, 51, 64]);
}

#[test]
fn bonzomatic_hears_the_sound_as_it_is_smoothed_and_summed() {
    let text = "uniform sampler1D texFFT, texFFTSmoothed, texFFTIntegrated;\nout vec4 color;\nvoid main() {\n\
        float now = texelFetch(texFFT, 2, 0).r, smoothed = texture(texFFTSmoothed, 2.5 / 1024.).r;\n\
        float sum = textureLod(texFFTIntegrated, 2.5 / 1024., 0.).r;\n\
        color = vec4(now > 0.01, smoothed > 0. && smoothed < now, sum > 2. * now, 1); }";
    let effect = load(&Folder::new().write("a.glsl", text));
    assert_eq!(draw(&effect, at([1, 1], 0.1)).pixel(0, 0), [255; 3]);
    assert_eq!(draw_with(&effect, "sound_source=silence", at([1, 1], 0.1)).pixel(0, 0), [0; 3]);
}

#[test]
fn the_last_frame_is_read_upright_under_each_of_its_names() {
    for name in ["backbuffer", "prevFrame", "texPreviousFrame"] {
        let text = format!(
            "uniform sampler2D {name};\nvoid main() {{ float last = texture2D({name}, gl_FragCoord.xy / 2.).r;\n\
            gl_FragColor = vec4(last + (gl_FragCoord.y < 1. ? 0.2 : 0.), 0, 0, 1); }}"
        );
        assert_eq!(pixel(&text, 2.0 / 60.0), [153, 0, 0], "{name}");
    }
}

#[test]
fn a_block_of_inputs_and_the_first_output_are_known() {
    let text = "in VertexData { vec4 v_position; vec3 v_normal; vec2 v_texcoord; } inData;\n\
        void main() { gl_FragData[0] = vec4(inData.v_texcoord.y, -inData.v_position.x, inData.v_normal.z, 1); }";
    assert_eq!(pixel(text, 0.0), [64, 128, 255]);
}

#[test]
fn a_missing_shader_is_reported_as_missing() {
    let (_, said, _) = run(&Folder::new(), "check a.fs");
    assert!(said.starts_with("error: cannot read"), "{said}");
}
