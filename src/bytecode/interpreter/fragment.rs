//! This module writes the fragment stages: the one that interprets, and the one that draws what quads have worked out.

use std::fmt::Write;

use naga::ScalarKind;
use naga::common::wgsl::ToWgsl;

use crate::bytecode::interface::{FIRST_OUTPUT_REGISTER, FRONT_FACING_REGISTER, Interface, POSITION_REGISTER};

/// Returns the entry point that puts a pixel's inputs in the registers, and runs the bytecode.
pub fn interpreting(interface: &Interface) -> String {
    let mut inputs = String::from("@builtin(position) position: vec4f, @builtin(front_facing) front_facing: bool");
    let mut body = format!("registers[{FRONT_FACING_REGISTER}] = u32(front_facing);\n");
    let mut store = |name: &str, components: u8, first_register: u8| {
        for component in 0..components {
            let index = if components == 1 { String::new() } else { format!("[{component}]") };
            let _ = writeln!(body, "registers[{}] = bitcast<u32>({name}{index});", first_register + component);
        }
    };
    store("(position * placement.scale)", 4, POSITION_REGISTER);
    for (varying, first_register) in interface.varying_registers() {
        let location = varying.location;
        let mode = varying.interpolation.map(ToWgsl::to_wgsl).into_iter().chain(varying.sampling.map(ToWgsl::to_wgsl));
        let mode = mode.collect::<Vec<_>>().join(", ");
        let ty = type_name(varying.kind, varying.components);
        let _ = write!(inputs, ", @location({location}) @interpolate({mode}) at{location}: {ty}");
        store(&format!("at{location}"), varying.components, first_register);
    }
    body += "if !run() { discard; }";
    entry_point(interface, &inputs, &body, |word| format!("registers[{}]", usize::from(FIRST_OUTPUT_REGISTER) + word))
}

/// Returns the entry point that gives a pixel's words as `quad_outputs.wgsl` holds them.
pub fn resolving(interface: &Interface) -> String {
    let word = |layer| format!("outputs.words[output_index(pixel, {layer})]");
    let is_drawn = word(interface.output_words());
    // The position would be that of a full-size pixel in a soft frame.
    let body = format!("let pixel = vec2u(uv * vec2f(outputs.size)); if {is_drawn} == 0 {{ discard; }}");
    entry_point(interface, "@location(0) uv: vec2f", &body, word)
}

fn entry_point(interface: &Interface, inputs: &str, body: &str, output_word: impl Fn(usize) -> String) -> String {
    let mut members = Vec::new();
    let mut values = Vec::new();
    let mut words = (0..interface.output_words()).map(output_word);
    for (location, &kind) in interface.targets.iter().enumerate() {
        let ty = type_name(kind, 4);
        members.push(format!("@location({location}) to{location}: {ty}"));
        values.push(format!("bitcast<{ty}>(vec4({}))", words.by_ref().take(4).collect::<Vec<_>>().join(", ")));
    }
    if let Some(depth) = words.next() {
        members.push("@builtin(frag_depth) depth: f32".into());
        values.push(format!("bitcast<f32>({depth})"));
    }
    if members.is_empty() {
        return format!("@fragment fn main({inputs}) {{ {body} }}\n");
    }
    let [members, values] = [members, values].map(|list| list.join(", "));
    format!(
        "struct Outputs {{ {members} }}\n@fragment fn main({inputs}) -> Outputs {{ {body} return Outputs({values}); }}\n"
    )
}

fn type_name(kind: ScalarKind, components: u8) -> String {
    let scalar = match kind {
        ScalarKind::Uint => "u32",
        ScalarKind::Sint => "i32",
        _ => "f32",
    };
    if components == 1 { scalar.into() } else { format!("vec{components}<{scalar}>") }
}
