//! This module times each kind of input other than plain WGSL through each interface, at its usual size and a larger one.

use std::path::Path;

use anyhow::Result;
use serde_json::json;
use shaderlive::internals::gpu::Gpu;
use shaderlive::internals::params::Edit;

use crate::common::median_of;
use crate::editor::Editor;
use crate::samples::{dialects, keys, models};
use crate::{Times, cell, commands, median_time, window};

/// Every sample has this number in its code, and a save changes it.
const NUMBER: &str = "0.25";
const PRESET: &str = "presets/effect/look.json";

struct Input {
    /// This says what `usual` counts.
    title: &'static str,
    usual: usize,
    file: &'static str,
    /// Writes what the effect needs into a folder, and returns its text.
    write: fn(&Path, usize) -> Result<String>,
}

const INPUTS: [Input; 9] = [
    Input {
        title: "lines of a Unity shader",
        usual: 300,
        file: "effect.shader",
        write: |_, lines| Ok(dialects::unity(lines, dialects::PASS)),
    },
    Input {
        title: "lines of a surface shader",
        usual: 300,
        file: "effect.shader",
        write: |_, lines| Ok(dialects::unity(lines, dialects::SURFACE)),
    },
    Input { title: "lines of ISF", usual: 300, file: "effect.fs", write: |_, lines| Ok(dialects::isf(lines, 4)) },
    Input {
        title: "skinned vertices",
        usual: 20_000,
        file: "effect.wgsl",
        write: |folder, vertices| {
            models::skinned(vertices).write(&folder.join("model.gltf"));
            Ok(models::EFFECT.into())
        },
    },
    Input {
        title: "parts and materials",
        usual: 50,
        file: "effect.wgsl",
        write: |folder, parts| {
            models::in_parts(parts, parts, "OPAQUE").write(&folder.join("model.gltf"));
            Ok(models::EFFECT.into())
        },
    },
    Input { title: "textures of 512 x 512 in a model", usual: 4, file: "effect.wgsl", write: textured_model },
    Input { title: "faces of an OBJ file", usual: 10_000, file: "effect.wgsl", write: obj_model },
    Input {
        title: "keys",
        usual: 200,
        file: "effect.wgsl",
        write: |folder, count| {
            std::fs::write(folder.join(PRESET), keys::preset(20, count / 20))?;
            Ok(keys::effect(20))
        },
    },
    Input { title: "stops in each of 4 gradients", usual: 6, file: "effect.wgsl", write: gradients },
];

const COMMANDS: [(&str, &str); 6] = [
    ("`check`", "check FILE"),
    ("`render`", "render FILE --preset look --size 64x36 -o made/a.png"),
    ("a sheet of 32", "render FILE --preset look --size 64x36 --sheet 8x4 --duration 1 -o made/a.png"),
    ("`bundle` to HLSL", "bundle FILE -o made/a.hlsl"),
    ("to Unity", "bundle FILE -o made/{}/a.shader"),
    ("`import`", "import FILE -o made/imported{}"),
];

fn textured_model(folder: &Path, textures: usize) -> Result<String> {
    let mut file = models::in_parts(textures, textures, "OPAQUE");
    for index in 0..textures {
        let name = format!("{index}.png");
        image::RgbImage::from_fn(512, 512, |x, y| image::Rgb([x as u8, (x ^ y) as u8, index as u8]))
            .save(folder.join(&name))?;
        let image = file.push("images", json!({"uri": name}));
        let texture = file.push("textures", json!({"source": image}));
        file.json["materials"][index]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": texture});
    }
    file.write(&folder.join("model.gltf"));
    Ok(models::EFFECT.into())
}

fn obj_model(folder: &Path, faces: usize) -> Result<String> {
    let edge = |at: usize| format!("v {at} 0 {0}\nv {at} {faces} {0}\n", at % 7);
    let face = |at: usize| edge(at + 1) + "f -4 -2 -1 -3\n";
    std::fs::write(folder.join("model.obj"), edge(0) + &(0..faces).map(face).collect::<String>())?;
    Ok(models::EFFECT.replace("model.gltf", "model.obj").replace(", animation = \"Move\"", ""))
}

fn gradients(_: &Path, stops: usize) -> Result<String> {
    let colors: String = (0..stops).map(|at| format!("#{:06x}, ", at * 0x030507)).collect();
    let gradient = |at| format!("@group(0) @binding({at}) var ramp{at}: texture_2d<f32>; // @gradient({colors})\n");
    let reads: String = (0..4).map(|at| format!(" + textureSample(ramp{at}, bilinear, uv)")).collect();
    Ok(format!(
        "{}@group(1) @binding(0) var bilinear: sampler;
@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {{ return {NUMBER}{reads}; }}",
        (0..4).map(gradient).collect::<String>()
    ))
}

pub fn table(gpu: &Gpu, times_larger: usize) -> Result<()> {
    let mut is_first = true;
    for input in &INPUTS {
        for count in [input.usual, input.usual * times_larger] {
            let times = time(gpu, input, count)?;
            if std::mem::take(&mut is_first) {
                let titles: Vec<_> = times.keys().copied().collect();
                println!("| milliseconds | {} |\n|---|{}", titles.join(" | "), "---:|".repeat(titles.len()));
            }
            let cells: Vec<_> = times.into_values().map(cell).collect();
            println!("| {count} {} | {} |", input.title, cells.join(" | "));
        }
    }
    Ok(())
}

fn time(gpu: &Gpu, input: &Input, count: usize) -> Result<Times> {
    let temporary = tempfile::tempdir()?;
    let folder = temporary.path();
    std::fs::create_dir_all(folder.join("presets/effect"))?;
    std::fs::write(folder.join(PRESET), "{}")?;
    let text = (input.write)(folder, count)?;
    let edited = || text.replacen(NUMBER, &format!("0.2{}", fastrand::u32(..)), 1);
    let effect = folder.join(input.file);
    std::fs::write(&effect, &text)?;

    let mut times = Times::new();
    for (name, arguments) in COMMANDS {
        times.insert(name, commands::time_one(folder, &arguments.replace("FILE", input.file))?);
    }

    let mut editor = Editor::start(env!("CARGO_BIN_EXE_shaderlive"), folder, json!({}))?;
    editor.open(&effect, &text)?;
    let type_a_key = |_| editor.set_text(&effect, &edited()).and_then(|()| editor.problems(&effect)).map(drop);
    times.insert("`lsp`: problems", median_time(5, type_a_key)?);
    drop(editor);

    let (mut window, opening) = window::open(gpu, &effect)?;
    times.insert("first picture", opening);
    window.app.effect.edit(Edit::LoadPreset(folder.join(PRESET)))?;
    times.insert("save a number", median_of(3, |_| window::save(&mut window, &effect, &edited()))?);
    window.settle()?;
    times.insert("frame", window::frames(&mut window)?);
    window.close();
    Ok(times)
}
