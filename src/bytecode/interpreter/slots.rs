//! This module writes the interpreter's textures and buffers, and the function that reads them.

use std::fmt::Write;

use crate::bytecode::resource::{Input, ReadMode, SLOTS, SlotKind};

/// Declares `inputs` from `first_binding` on, and writes `read_slot`. Only a fragment stage has `textureSampleBias`.
pub fn write_slots(text: &mut String, inputs: &[Input], first_binding: u32, is_fragment: bool) {
    let mut reads = String::new();
    for (binding, &input) in (first_binding..).zip(inputs) {
        let declaration = match input {
            Input::Code => continue,
            Input::Sampler(slot) if SLOTS[slot] == SlotKind::ShadowMaps => {
                format!("var sampler{slot}: sampler_comparison")
            }
            Input::Sampler(slot) => format!("var sampler{slot}: sampler"),
            Input::Resource(slot) => {
                let _ = writeln!(reads, "case {slot} {{ {} }}", read_of_slot(slot, is_fragment));
                declaration_of_slot(slot)
            }
        };
        let _ = writeln!(text, "@group(0) @binding({binding}) {declaration};");
    }
    let _ = writeln!(
        text,
        "fn read_slot(slot: u32, mode: u32, words: vec3u, further_words: vec4u, across: vec3f, down: vec3f) -> vec4u {{
            let at = bitcast<vec3f>(words);
            let index = bitcast<vec3i>(words);
            let further = bitcast<vec4f>(further_words);
            var texel: vec4u;
            switch slot {{ {reads} default {{}} }}
            return texel;
        }}"
    );
}

fn declaration_of_slot(slot: usize) -> String {
    let ty = match SLOTS[slot] {
        SlotKind::Plane => "texture_2d<f32>",
        SlotKind::Cube => "texture_cube<f32>",
        SlotKind::Volume => "texture_3d<f32>",
        SlotKind::Layers => "texture_2d_array<f32>",
        SlotKind::ShadowMaps => "texture_depth_2d_array",
        SlotKind::Buffer => return format!("var<storage> slot{slot}: array<u32>"),
    };
    format!("var slot{slot}: {ty}")
}

/// Returns the statement that sets `texel` from one slot, in each mode that the slot has.
fn read_of_slot(slot: usize, is_fragment: bool) -> String {
    let name = format!("slot{slot}");
    let size = |third: &str| {
        (ReadMode::Size, format!("vec4(textureDimensions({name}, index.z){third}, textureNumLevels({name}))"))
    };
    let layered_size = size(&format!(", textureNumLayers({name})"));
    let load = |arguments: &str| (ReadMode::Load, format!("textureLoad({name}, {arguments})"));
    let sample =
        |mode, function: &str, arguments: &str| (mode, format!("vec4({function}({name}, sampler{slot}, {arguments}))"));
    let by_bias = |place: &str, axes: &str, bias: &str| {
        if is_fragment {
            return sample(ReadMode::SampleBias, "textureSampleBias", &format!("{place}, {bias}"));
        }
        // Each level more doubles the gradients.
        let gradients = format!("across.{axes} * exp2({bias}), down.{axes} * exp2({bias})");
        sample(ReadMode::SampleBias, "textureSampleGrad", &format!("{place}, {gradients}"))
    };
    let by_level = |arguments| sample(ReadMode::SampleLevel, "textureSampleLevel", arguments);
    let in_layer = "at.xy, index.z, further.x";
    let reads = match SLOTS[slot] {
        SlotKind::Plane => {
            let by_gradient = sample(ReadMode::SampleGradient, "textureSampleGrad", "at.xy, further.xy, further.zw");
            let by_bias = by_bias("at.xy", "xy", "at.z");
            vec![by_bias, by_level("at.xy, at.z"), by_gradient, load("index.xy, index.z"), size(", 1")]
        }
        SlotKind::Cube => vec![by_bias("at", "xyz", "further.x"), by_level("at, further.x"), size(", 1")],
        SlotKind::Volume => {
            vec![by_bias("at", "xyz", "further.x"), by_level("at, further.x"), load("index, further_words.x"), size("")]
        }
        SlotKind::Layers => {
            let by_bias = by_bias("at.xy, index.z", "xy", "further.x");
            vec![by_bias, by_level(in_layer), load("index.xy, index.z, further_words.x"), layered_size]
        }
        SlotKind::ShadowMaps => {
            vec![sample(ReadMode::SampleLevel, "textureSampleCompareLevel", in_layer), layered_size]
        }
        SlotKind::Buffer => vec![
            (ReadMode::Load, format!("vec4({name}[words.y + words.z])")),
            (ReadMode::Size, format!("vec4(arrayLength(&{name}))")),
        ],
    };
    let arms =
        reads.iter().map(|(mode, read)| format!("if mode == {} {{ texel = bitcast<vec4u>({read}); }}", *mode as u32));
    arms.collect::<Vec<_>>().join(" else ")
}
