//! This module times what keys cost the frame thread: working out their values, and drawing the timeline.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};
use shaderlive::internals::gpu::Gpu;
use shaderlive::internals::params::Edit;

use crate::common::{Window, median_of};

const FRAMES: usize = 120;
const LOOP_SECONDS: f64 = 4.0;

pub fn table(gpu: &Gpu, folder: &Path) -> Result<()> {
    println!("\n| keys | parameters | a frame without them | with them and the timeline | their cost |");
    println!("|---:|---:|---:|---:|---:|");
    for (keys, parameters) in [(1000, 1), (1000, 10), (1000, 500), (10_000, 1), (10_000, 100), (10_000, 5000)] {
        let path = folder.join(format!("keyed {keys} {parameters}.wgsl"));
        std::fs::write(&path, effect(parameters))?;
        let preset_path = folder.join("keys.json");
        std::fs::write(&preset_path, preset(parameters, keys / parameters))?;

        // The picture is tiny, so that the device's work is left out.
        let mut window = Window::open(gpu, &path, [16, 9])?;
        window.settle()?;
        let without = median_of(FRAMES, |_| window.frame(Vec::new()))?;
        window.app.effect.edit(Edit::LoadPreset(preset_path))?;
        window.settle()?;
        let with = median_of(FRAMES, |_| window.frame(Vec::new()))?;
        let tracks = window.app.effect.parameter_store().values().tracks();
        ensure!(tracks.map(|(_, track)| track.keys.len()).sum::<usize>() == keys, "the keys did not load");
        window.close();
        println!("| {keys} | {parameters} | {without:.2} | {with:.2} | {:.2} |", with - without);
    }
    Ok(())
}

/// Its parameters are called `p0` and so on, and the first is summed over time.
fn effect(parameters: usize) -> String {
    let members: String = (0..parameters).map(|index| format!("p{index}: f32,\n")).collect();
    format!(
        "struct Params {{\n{members}phase: f32, // @integrate(p0)\n}}\n@group(0) @binding(0) var<uniform> params: Params;
@fragment fn main() -> @location(0) vec4f {{ return vec4f(params.p0, params.phase, 0, 1); }}\n"
    )
}

/// Each parameter's keys are spread over the whole loop, so that every value changes in every frame.
fn preset(parameters: usize, keys_each: usize) -> String {
    let key = |index: usize| {
        let time = LOOP_SECONDS * index as f64 / (keys_each - 1) as f64;
        json!({ "time": time, "value": index % 2, "ease": "smooth" })
    };
    let keys: Map<String, Value> =
        (0..parameters).map(|index| (format!("p{index}"), (0..keys_each).map(key).collect())).collect();
    json!({ "version": 2, "values": { "loop.end": LOOP_SECONDS }, "keys": keys }).to_string()
}
