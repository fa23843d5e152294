//! This module translates for compute.toys, as its site and the older wgpu-compute-toy run it: compute entry points
//! after a prelude.

pub mod directives;
mod preprocess;
mod sidecar;

use naga::valid::Capabilities;

use super::files::{SourceFiles, not_fetched};
use super::output::WgslOutput;
use super::prelude::needed_text;
use crate::diagnostic::Diagnostic;
use crate::polyfill;
use crate::syntax::{DeclarationText, Tree, declarations};
use preprocess::ToyShader;
pub use preprocess::type_aliases;
use sidecar::Sidecar;

const PRELUDE: &str = include_str!("prelude.wgsl");
const SCREEN_PASS: &str = "\
@group(0) @binding(18) var kept_screen: texture_2d<f32>; // @target(screen)

// Shows `screen`, which keeps its contents between frames.
@fragment
fn show_screen(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(textureLoad(kept_screen, vec2i(uv * vec2f(textureDimensions(kept_screen))), 0).rgb, 1.0);
}
";

pub fn translate(files: &mut SourceFiles, output: &mut WgslOutput) -> Result<(), Diagnostic> {
    let sidecar = Sidecar::read(files)?;
    let shader = preprocess::run(files)?;
    let body = &shader.body;
    let tree = Tree::parse(&body.text);
    let own = declarations(&tree);
    let uses = |name: &str| own.iter().any(|declaration| declaration.references.contains(&name));
    let entries: Vec<_> = own.iter().filter(|declaration| declaration.attributes.contains(&"compute")).collect();
    for (name, dispatch) in shader.dispatches.iter().filter(|(name, _)| entries.iter().all(|entry| entry.name != *name))
    {
        let warning = dispatch.place.clone().warning(format!("there is no entry point `{name}`"));
        files.warnings.push(warning.suggest(name, entries.iter().map(|entry| entry.name)));
    }
    let stores_pass = uses("passStore") || uses("pass_out");
    // One entry point that paints every pixel needs no earlier frame, so it can store to the screen itself.
    let has_state = stores_pass || uses("read_write");
    let keeps_screen = has_state || entries.len() > 1 || !shader.dispatches.is_empty() || files.uses_size;
    let library = library(&sidecar, &shader, &tree, keeps_screen, files);
    // `pass_out` is a view of `pass_in`, which must be there even if nothing reads it.
    let always: &[&str] = if stores_pass { &["screen", "pass_in"] } else { &["screen"] };
    let prelude = needed_text(&library, &tree, always);

    let start = files.start();
    let write = |pointer: &str| {
        let mut output = WgslOutput::default();
        if let Some(credit) = &sidecar.credit {
            output.describe(credit, &start);
        }
        output.write("//! @linear\n\n", &start);
        for line in &shader.extensions {
            output.copy(line.clone());
            output.end_line(&start);
        }
        output.write(&prelude.replace("POINTER", pointer), &start);
        output.gap(&start);
        for (text, place) in &shader.constants {
            output.write(text, place);
        }
        output.gap(&start);
        annotate(&shader, &entries, &mut output);
        output.gap(&start);
        output.write(if keeps_screen { SCREEN_PASS } else { "" }, &start);
        output
    };
    // The two engines differ in the type of `mouse.pos`.
    *output = write("vec2i");
    if prelude.contains("POINTER") && !is_valid(&output.text) {
        let native = write("vec2u");
        if is_valid(&native.text) {
            *output = native;
        }
    }
    Ok(())
}

fn is_valid(text: &str) -> bool {
    let Ok(tree) = Tree::parse_within_limits(text) else { return false };
    polyfill::parse(&tree).is_ok_and(|mut module| polyfill::validate(&mut module, Capabilities::all()).is_ok())
}

/// Returns all that the engines declare for a shader.
fn library(sidecar: &Sidecar, shader: &ToyShader, tree: &Tree, keeps_screen: bool, files: &mut SourceFiles) -> String {
    let [width, height] = files.options.size;
    let size = if files.uses_size { format!(", size = ({width}, {height})") } else { String::new() };
    let screen = if keeps_screen { format!(" // @buffer(crop{size})") } else { String::new() };
    let mut text = format!("@group(0) @binding(7) var screen: texture_storage_2d<rgba16float, write>;{screen}\n");
    text +=
        &PRELUDE.replace("FORMAT", if sidecar.float32 { "rgba32float" } else { "rgba16float" }).replace(" SIZE", &size);
    text += &sidecar.custom(&shader.body, tree, files);
    for (index, address) in sidecar.textures.iter().enumerate() {
        let name = format!("channel{index}");
        let annotation = match files.copy_of(address) {
            Some(media) => media.annotation(&[]),
            None => stand_in(&name, address, shader, tree, files),
        };
        text += &format!("@group(0) @binding({}) var {name}: texture_2d<f32>; // {annotation}\n", 10 + index);
    }
    if !shader.data.is_empty() {
        let members: String =
            shader.data.iter().map(|(name, all)| format!("    {name}: array<u32, {}>,\n", all.len())).collect();
        let arrays: Vec<_> =
            shader.data.values().map(|all| format!("array<u32, {}>({})", all.len(), all.join(", "))).collect();
        text += &format!("struct Data {{\n{members}}}\nconst data = Data({});\n", arrays.join(", "));
    }
    text
}

fn stand_in(channel: &str, address: &str, shader: &ToyShader, tree: &Tree, files: &mut SourceFiles) -> String {
    if address.is_empty() || address.ends_with("/blank.png") {
        return "@image(black)".into();
    }
    if let Some(name) = tree.references().into_iter().find(|&name| tree.text_of(name) == channel) {
        let warning = shader.body.place(name.range()).warning(format!("`{channel}` {}", not_fetched(address)));
        files.warnings.push(warning.about_stand_in(channel));
    }
    format!("@image({})", if address.contains("noise") { "noise" } else { "testcard" })
}

/// Copies the shader, with each entry point's directives as annotations above it.
fn annotate(shader: &ToyShader, entries: &[&DeclarationText], output: &mut WgslOutput) {
    let body = &shader.body;
    let mut copied = 0;
    for entry in entries {
        let dispatch = shader.dispatches.get(entry.name);
        let head = body.place(entry.head..entry.head + 1);
        let groups = dispatch.and_then(|dispatch| dispatch.groups);
        let mut notes =
            vec![groups.map_or("@threads(screen)".into(), |[x, y, z]| format!("@workgroups({x}, {y}, {z})"))];
        notes.extend(dispatch.and_then(|dispatch| dispatch.count).map(|count| format!("@repeat({count})")));
        notes.extend(dispatch.filter(|dispatch| dispatch.once).map(|_| "@once(restart)".into()));
        output.copy(body.place(copied..entry.head));
        output.end_line(&head);
        output.write(&format!("// {}\n", notes.join(" ")), dispatch.map_or(&head, |dispatch| &dispatch.place));
        copied = entry.head;
    }
    output.copy(body.place(copied..body.text.len()));
}
