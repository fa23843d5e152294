//! This module writes the interpreter's WGSL. The text depends on an [`Interpreter`] alone, and never on users' code.

use std::fmt::Write;

use naga::ScalarKind;
use naga::common::wgsl::ToWgsl;
use serde::Serialize;

use super::instruction::{
    B_IS_REGISTER, BRANCH_OPCODE, C_IS_REGISTER, DESTINATIONS, IS_NEGATED, OPCODE_SHIFT, READ_MODES, READ_OPCODE,
};
use super::interface::{FIRST_OUTPUT_REGISTER, FRONT_FACING_REGISTER, Interface, POSITION_REGISTER};
use super::operation::Operation;
use super::resource::{ReadMode, SLOTS, SlotKind};
use crate::rewrite::guard::{Cause, REPORT_BINDING, REPORT_BYTES, ReportWord, Verdict};

/// Values and arrays share this many words. Lavapipe's time to compile grows with the square of it.
pub(super) const REGISTERS: usize = 256;
/// The pixels of a subgroup may take this many instructions. A frame that needs more is too slow to be a preview.
const MAX_STEPS: u32 = 1 << 19;

/// What suits one driver.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Tuning {
    /// The innermost loop has only the cheapest operations, since the driver runs all that are in it.
    pub keeps_inner_loop_cheap: bool,
    /// The pixels that only help with derivatives get each instruction from their neighbours.
    pub shares_instructions: bool,
}

/// One thing that the interpreter binds in group 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    Code,
    /// It is the texture or the buffer of the slot with this index in [`SLOTS`].
    Resource(usize),
    Sampler(usize),
}

/// All that decides an interpreter's text.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Interpreter {
    pub interface: Interface,
    /// It has slots for textures and buffers. Lavapipe compiles such a shader again for each set of them.
    pub has_resources: bool,
    pub tuning: Tuning,
}

impl Interpreter {
    /// Returns what it binds, in order.
    pub fn inputs(&self) -> Vec<Input> {
        let mut inputs = vec![Input::Code];
        for (slot, &kind) in SLOTS.iter().enumerate().filter(|_| self.has_resources) {
            inputs.push(Input::Resource(slot));
            inputs.extend((kind != SlotKind::Buffer).then_some(Input::Sampler(slot)));
        }
        inputs
    }

    /// Returns its text, with its inputs bound from `first_binding` on. Every loop in it ends, whatever they hold.
    pub fn wgsl(&self, first_binding: u32) -> String {
        let Tuning { keeps_inner_loop_cheap, shares_instructions } = self.tuning;
        let is_common =
            |operation: Operation| if keeps_inner_loop_cheap { operation.is_cheap() } else { operation.is_common() };
        let first_rare = Operation::ALL.iter().take_while(|&&operation| is_common(operation)).count();
        let verdict = |cause| Verdict::word_of_fragment(cause);
        let numbers = [
            ("CODE_BINDING", first_binding),
            ("REPORT_GROUP", REPORT_BINDING.group),
            ("REPORT_BINDING", REPORT_BINDING.binding),
            ("REPORT_WORDS", REPORT_BYTES as u32 / 4),
            ("BUDGET_WORD", ReportWord::Budget as u32),
            ("VERDICT_WORD", ReportWord::Verdict as u32),
            ("OUT_OF_STEPS_VERDICT", verdict(Cause::OutOfBudget)),
            ("STOPPED_VERDICT", verdict(Cause::Stopped)),
            ("REGISTERS", REGISTERS as u32),
            ("MAX_STEPS", MAX_STEPS),
            ("OPCODE_SHIFT", OPCODE_SHIFT),
            ("FIRST_RARE_OPCODE", first_rare as u32),
            ("READ_OPCODE", READ_OPCODE),
            ("BRANCH_OPCODE", BRANCH_OPCODE),
            ("B_IS_REGISTER", B_IS_REGISTER),
            ("C_IS_REGISTER", C_IS_REGISTER),
            ("IS_NEGATED", IS_NEGATED),
            ("DESTINATIONS", DESTINATIONS),
            ("READ_MODES", READ_MODES),
            ("SAMPLE_BIAS_MODE", ReadMode::SampleBias as u32),
            ("SAMPLE_LEVEL_MODE", ReadMode::SampleLevel as u32),
        ];
        let mut text = String::from(include_str!("interpreter.wgsl"));
        for (name, number) in numbers {
            let _ = writeln!(text, "const {name} = {number}u;");
        }
        let fetched = if shares_instructions { "subgroupBroadcastFirst(code[at])" } else { "code[at]" };
        let _ = writeln!(text, "const HAS_RESOURCES = {};", self.has_resources);
        let _ = writeln!(text, "fn fetch(at: u32) -> vec4u {{ return {fetched}; }}");

        write_chooser(&mut text, "common_operation", is_common);
        write_chooser(&mut text, "rare_operation", |operation| !is_common(operation));
        write_chooser(&mut text, "comparison", Operation::is_comparison);
        self.write_slots(&mut text, first_binding);
        self.write_entry_point(&mut text);
        text
    }

    fn write_slots(&self, text: &mut String, first_binding: u32) {
        let mut reads = String::new();
        for (binding, input) in (first_binding..).zip(self.inputs()) {
            let declaration = match input {
                Input::Code => continue,
                Input::Sampler(slot) if SLOTS[slot] == SlotKind::ShadowMaps => {
                    format!("var sampler{slot}: sampler_comparison")
                }
                Input::Sampler(slot) => format!("var sampler{slot}: sampler"),
                Input::Resource(slot) => {
                    let _ = writeln!(reads, "case {slot} {{ {} }}", read_of_slot(slot));
                    declaration_of_slot(slot)
                }
            };
            let _ = writeln!(text, "@group(0) @binding({binding}) {declaration};");
        }
        let _ = writeln!(
            text,
            "fn read_slot(slot: u32, mode: u32, words: vec3u) -> vec4u {{
                let at = bitcast<vec3f>(words);
                let index = bitcast<vec3i>(words);
                let further_words = vec4(registers[0], registers[1], registers[2], registers[3]);
                let further = bitcast<vec4f>(further_words);
                var texel: vec4u;
                switch slot {{ {reads} default {{}} }}
                return texel;
            }}"
        );
    }

    fn write_entry_point(&self, text: &mut String) {
        let mut inputs = String::from("@builtin(position) position: vec4f, @builtin(front_facing) front_facing: bool");
        let mut stores = format!("registers[{FRONT_FACING_REGISTER}] = u32(front_facing);\n");
        let mut store = |name: &str, components: u8, first_register: u8| {
            for component in 0..components {
                let index = if components == 1 { String::new() } else { format!("[{component}]") };
                let _ = writeln!(stores, "registers[{}] = bitcast<u32>({name}{index});", first_register + component);
            }
        };
        store("position", 4, POSITION_REGISTER);
        for (varying, first_register) in self.interface.varying_registers() {
            let location = varying.location;
            let mode =
                varying.interpolation.map(ToWgsl::to_wgsl).into_iter().chain(varying.sampling.map(ToWgsl::to_wgsl));
            let mode = mode.collect::<Vec<_>>().join(", ");
            let ty = type_name(varying.kind, varying.components);
            let _ = write!(inputs, ", @location({location}) @interpolate({mode}) at{location}: {ty}");
            store(&format!("at{location}"), varying.components, first_register);
        }

        let mut members = Vec::new();
        let mut values = Vec::new();
        let mut output_words = (FIRST_OUTPUT_REGISTER..).map(|register| format!("registers[{register}]"));
        for (location, &kind) in self.interface.targets.iter().enumerate() {
            let ty = type_name(kind, 4);
            members.push(format!("@location({location}) to{location}: {ty}"));
            values
                .push(format!("bitcast<{ty}>(vec4({}))", output_words.by_ref().take(4).collect::<Vec<_>>().join(", ")));
        }
        if let Some(depth) = output_words.next().filter(|_| self.interface.writes_depth) {
            members.push("@builtin(frag_depth) depth: f32".into());
            values.push(format!("bitcast<f32>({depth})"));
        }
        let body = format!("{stores}if !run() {{ discard; }}");
        let _ = if members.is_empty() {
            writeln!(text, "@fragment fn main({inputs}) {{ {body} }}")
        } else {
            let _ = writeln!(text, "struct Outputs {{ {} }}", members.join(", "));
            writeln!(text, "@fragment fn main({inputs}) -> Outputs {{ {body} return Outputs({}); }}", values.join(", "))
        };
    }
}

fn type_name(kind: ScalarKind, components: u8) -> String {
    let scalar = match kind {
        ScalarKind::Uint => "u32",
        ScalarKind::Sint => "i32",
        _ => "f32",
    };
    if components == 1 { scalar.into() } else { format!("vec{components}<{scalar}>") }
}

/// Writes a function that does one of the operations that it `has`, by the opcode at the top of its first argument.
fn write_chooser(text: &mut String, name: &str, has: impl Fn(Operation) -> bool) {
    let operations: Vec<_> = Operation::ALL.iter().copied().filter(|&operation| has(operation)).collect();
    let _ = writeln!(
        text,
        "fn {name}(word: u32, ua: u32, ub: u32, uc: u32) -> u32 {{
            let a = bitcast<f32>(ua);
            let b = bitcast<f32>(ub);
            let c = bitcast<f32>(uc);
            let ib = bitcast<i32>(ub);
            let ic = bitcast<i32>(uc);
            let x = a * b + c;
            var result: u32;
            {}
            return result;
        }}",
        choice_among(&operations),
    );
}

/// Returns a tree of `if`s that halves the likelihood at each step. GPUs run that faster than a `switch`.
fn choice_among(operations: &[Operation]) -> String {
    if let [only] = operations {
        return format!("result = bitcast<u32>({});\n", only.wgsl());
    }
    let frequency = |operations: &[Operation]| operations.iter().map(|operation| operation.frequency()).sum::<u32>();
    let imbalance = |&split: &usize| frequency(&operations[..split]).abs_diff(frequency(&operations[split..]));
    let (below, above) = operations.split_at((1..operations.len()).min_by_key(imbalance).unwrap_or(1));
    let bound = (above[0] as u32) << OPCODE_SHIFT;
    format!("if word < {bound}u {{\n{}}} else {{\n{}}}\n", choice_among(below), choice_among(above))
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
fn read_of_slot(slot: usize) -> String {
    let name = format!("slot{slot}");
    let size = |third: &str| {
        (ReadMode::Size, format!("vec4(textureDimensions({name}, index.z){third}, textureNumLevels({name}))"))
    };
    let layered_size = size(&format!(", textureNumLayers({name})"));
    let load = |arguments: &str| (ReadMode::Load, format!("textureLoad({name}, {arguments})"));
    let sample =
        |mode, function: &str, arguments: &str| (mode, format!("vec4({function}({name}, sampler{slot}, {arguments}))"));
    let by_bias = |arguments| sample(ReadMode::SampleBias, "textureSampleBias", arguments);
    let by_level = |arguments| sample(ReadMode::SampleLevel, "textureSampleLevel", arguments);
    let in_layer = "at.xy, index.z, further.x";
    let reads = match SLOTS[slot] {
        SlotKind::Plane => {
            let by_gradient = sample(ReadMode::SampleGradient, "textureSampleGrad", "at.xy, further.xy, further.zw");
            vec![by_bias("at.xy, at.z"), by_level("at.xy, at.z"), by_gradient, load("index.xy, index.z"), size(", 1")]
        }
        SlotKind::Cube => vec![by_bias("at, further.x"), by_level("at, further.x"), size(", 1")],
        SlotKind::Volume => {
            vec![by_bias("at, further.x"), by_level("at, further.x"), load("index, further_words.x"), size("")]
        }
        SlotKind::Layers => {
            vec![by_bias(in_layer), by_level(in_layer), load("index.xy, index.z, further_words.x"), layered_size]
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
