//! This module writes an effect with any number of parameters, and a preset that keys them all.

use serde_json::{Map, Value, json};

const LOOP_SECONDS: f64 = 4.0;

/// Its parameters are called `p0` and so on, and the first is summed over time.
pub fn effect(parameters: usize) -> String {
    let members: String = (0..parameters).map(|index| format!("p{index}: f32,\n")).collect();
    format!(
        "struct Params {{\n{members}phase: f32, // @integrate(p0)\n}}\n@group(0) @binding(0) var<uniform> params: Params;
@fragment fn main() -> @location(0) vec4f {{ return vec4f(params.p0, params.phase, 0.25, 1); }}\n"
    )
}

/// Each parameter's keys are spread over the whole loop, so that every value changes in every frame.
pub fn preset(parameters: usize, keys_each: usize) -> String {
    let key = |index: usize| {
        let time = LOOP_SECONDS * index as f64 / (keys_each - 1) as f64;
        json!({ "time": time, "value": index % 2, "ease": "smooth" })
    };
    let keys: Map<String, Value> =
        (0..parameters).map(|index| (format!("p{index}"), (0..keys_each).map(key).collect())).collect();
    json!({ "version": 2, "values": { "loop.end": LOOP_SECONDS }, "keys": keys }).to_string()
}
