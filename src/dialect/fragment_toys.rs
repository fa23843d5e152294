//! This module translates for the small WGSL hosts that put declarations in front of the shader: wgshadertoy,
//! webgpu-shader-toy and GlowBerry.

use super::files::{SourceFiles, whole};
use super::output::{WgslOutput, comment_text};
use super::prelude::needed_text;
use super::wgs::Wgs;
use crate::diagnostic::{Diagnostic, File};
use crate::files::disk;
use crate::syntax::{Tree, declarations};

const WGS_PRELUDE: &str = "\
struct Host {
    time: f32,
    resolution: vec2f,
    mouse: vec2f,
    drag: vec2f, // @bind(drag)
    drag_start: vec2f, // @bind(drag_start)
    button: u32, // @bind(button)
}
@group(0) @binding(0) var<uniform> host: Host;
// In pixels from the bottom left.
struct Uniforms {
    cursor: vec2f,
    mouse_down: u32,
    mouse_press: vec2f,
    mouse_release: vec2f,
    resolution: vec2f,
    time: f32,
}
var<private> u: Uniforms;
fn image(picture: texture_2d<f32>, sampling: sampler, uv: vec2f) -> vec4f {
    return textureSample(picture, sampling, vec2f(uv.x, 1.0 - uv.y));
}
fn from_bottom(pixel: vec2f) -> vec2f {
    return vec2f(pixel.x, host.resolution.y - pixel.y);
}
";
const WGS_ENTRY: &str = "\
@fragment
fn draw_image(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pressed = f32(host.drag_start.x != -1.0);
    let drag = vec4f(from_bottom(host.drag_start), from_bottom(host.drag)) * pressed;
    u = Uniforms(from_bottom(host.mouse), u32(host.button == 1), drag.xy, drag.zw, host.resolution, host.time);
    return vec4f(main_image(vec4f(0.0, 0.0, 0.0, 1.0), from_bottom(position.xy)).rgb, 1.0);
}
";
const TOY_PRELUDE: &str = "\
struct ShaderToyInputs {
    size: vec4f, // @bind(resolution)
    mouse: vec4f,
    time: f32,
    frame: i32,
}
@group(0) @binding(0) var<uniform> shader_toy: ShaderToyInputs;
var<private> inputs: ShaderToyInputs;

";
const TOY_START: &str = "
    inputs = shader_toy;
    inputs.mouse = select(inputs.mouse, vec4f(inputs.mouse.xy, -1.0, -1.0), inputs.mouse.z < 0.0);";

const GLOWBERRY_PRELUDE: &str = "\
@group(0) @binding(100) var<uniform> iResolution: vec2f;
@group(0) @binding(101) var<uniform> iTime: f32;
@group(0) @binding(102) var iTexture: texture_2d<f32>;
@group(0) @binding(103) var iTextureSampler: sampler;
@group(0) @binding(104) var<uniform> iMouse: vec4f;
@group(0) @binding(105) var<uniform> iFrame: i32;
@group(0) @binding(106) var<uniform> iTimeDelta: f32;
";

pub fn glowberry(files: &SourceFiles, output: &mut WgslOutput) {
    output.write(&needed_text(GLOWBERRY_PRELUDE, &Tree::parse(&files.root.text), &[]), &files.start());
    output.gap(&files.start());
    output.copy(whole(&files.root));
}

pub fn wgshadertoy(files: &mut SourceFiles, output: &mut WgslOutput) -> Result<(), Diagnostic> {
    let start = files.start();
    let path = files.root.path.clone();
    let mut code = whole(&files.root);
    let mut textures = 0;
    if disk::has_ending(&path, "wgs") {
        let wgs = Wgs::read(&path).map_err(|error| disk::failure("read", &path, &error))?;
        output.describe(&wgs.name, &start);
        code = whole(&File::new(format!("{}#code", path.display()), wgs.code));
        textures = wgs.textures.len();
    }
    let file = comment_text(&path.file_name().unwrap_or_default().to_string_lossy());
    let mut prelude = WGS_PRELUDE.to_owned();
    let mut seen = Vec::new();
    let tree = Tree::parse(code.text());
    for span in tree.references() {
        let name = tree.text_of(span);
        let Some(number) = name.strip_prefix("texture").and_then(|digits| digits.parse::<u8>().ok()) else { continue };
        if !seen.contains(&number) {
            let image =
                if usize::from(number) < textures { format!(" // @image(\"{file}#{number}\")") } else { String::new() };
            seen.push(number);
            let group = u32::from(number) + 1;
            prelude += &format!("@group({group}) @binding(0) var {name}: texture_2d<f32>;{image}\n");
            prelude += &format!("@group({group}) @binding(1) var sampler{number}: sampler;\n");
            let warning = code.file.place(span.range()).warning(format!("`{name}` has a stand-in"));
            let warning = warning.note(format!("drop a file on its slot, or pass `--set {name}=FILE`"));
            files.warnings.extend(image.is_empty().then_some(warning));
        }
    }
    let with_entry = format!("{}\n{WGS_ENTRY}", code.text());
    output.write(&needed_text(&prelude, &Tree::parse(&with_entry), &[]), &start);
    output.gap(&start);
    output.copy(code.clone());
    output.gap(&start);
    output.write(WGS_ENTRY, &super::files::mention(&code.file, "main_image"));
    Ok(())
}

pub fn webgpu_shader_toy(files: &SourceFiles, output: &mut WgslOutput) {
    let root = &files.root;
    let start = files.start();
    output.write(TOY_PRELUDE, &start);
    let mut copied = 0;
    for entry in declarations(&Tree::parse(&root.text)).iter().filter(|entry| entry.attributes.contains(&"fragment")) {
        let Some(body) = entry.body else { continue };
        output.copy(root.place(copied..entry.head));
        output.end_line(&start);
        output.write("// @blend(alpha)\n", &start);
        output.copy(root.place(entry.head..body));
        output.write(TOY_START, &start);
        copied = body;
    }
    output.copy(root.place(copied..root.text.len()));
}
