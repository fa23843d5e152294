//! This module writes the interpreter's WGSL. The text depends on an [`Interpreter`] alone, and never on users' code.

mod chooser;
mod fragment;
mod slots;

use std::fmt::Write;

use serde::Serialize;

use super::instruction::{
    A_IS_REGISTER, B_IS_ACCUMULATOR, B_IS_REGISTER, BRANCH_OPCODE, C_IS_ACCUMULATOR, C_IS_REGISTER, DESTINATIONS,
    HAS_DESTINATION, IS_NEGATED, OPCODE_SHIFT, READ_MODES, READ_OPCODE,
};
use super::interface::{
    FIRST_OUTPUT_REGISTER, FIRST_VARYING_REGISTER, FRONT_FACING_REGISTER, Interface, POSITION_REGISTER,
};
use super::operation::Operation;
use super::resource::{Input, ReadMode, SLOTS, SlotKind};
use crate::rewrite::guard::{Cause, REPORT_BINDING, REPORT_BYTES, ReportWord, Verdict};
use crate::rewrite::placement;

/// One workgroup of quads covers this many pixels across and down.
pub const QUAD_WORKGROUP_PIXELS: [u32; 2] = [32, 8];
/// The pixels of a subgroup may take this many instructions. A frame that needs more is too slow to be a preview.
const MAX_STEPS: u32 = 1 << 19;

/// What suits one driver.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Tuning {
    /// The innermost loop has only the cheapest operations, since the driver runs all that are in it.
    pub keeps_inner_loop_cheap: bool,
    /// The pixels that only help with derivatives get each instruction from their neighbours.
    pub shares_instructions: bool,
    /// Quads have few registers, since the driver would take many seconds to compile more.
    pub keeps_quads_small: bool,
}

/// What one invocation of the interpreter works out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Invocation {
    /// It is a fragment, so it can follow any vertex stage.
    Pixel,
    /// It is 2 x 2 pixels of a full-screen pass, in a compute stage. [`Interpreter::resolving_wgsl`] then draws them.
    Quad,
}

impl Tuning {
    /// Returns how many words each pixel has for its values and arrays. A GPU sets that much memory aside for every
    /// thread that it can run. Of public shaders, 98% fit in 96 words, and 94% in 64.
    pub(super) fn registers(self, invocation: Invocation) -> usize {
        match invocation {
            Invocation::Pixel => 256,
            Invocation::Quad if self.keeps_quads_small => 64,
            Invocation::Quad => 96,
        }
    }
}

/// All that decides an interpreter's text.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Interpreter {
    pub interface: Interface,
    pub invocation: Invocation,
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

    /// Returns the size of the buffer in `quad_outputs.wgsl` for a target of this size, unless it has no such buffer.
    pub fn quad_output_bytes(&self, [width, height]: [u32; 2]) -> Option<usize> {
        let words = 2 + (self.interface.output_words() + 1) * width as usize * height as usize;
        (self.invocation == Invocation::Quad).then_some(8 * words.div_ceil(2))
    }

    /// Returns its text, with its inputs bound from `first_binding` on. Every loop in it ends, whatever they hold.
    pub fn wgsl(&self, first_binding: u32) -> String {
        let Tuning { keeps_inner_loop_cheap, shares_instructions, .. } = self.tuning;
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
            ("REGISTERS", self.tuning.registers(self.invocation) as u32),
            ("POSITION_REGISTER", POSITION_REGISTER.into()),
            ("FRONT_FACING_REGISTER", FRONT_FACING_REGISTER.into()),
            ("UV_REGISTER", FIRST_VARYING_REGISTER.into()),
            ("FIRST_OUTPUT_REGISTER", FIRST_OUTPUT_REGISTER.into()),
            ("OUTPUT_WORDS", self.interface.output_words() as u32),
            ("WORKGROUP_COLUMNS", QUAD_WORKGROUP_PIXELS[0] / 2),
            ("WORKGROUP_ROWS", QUAD_WORKGROUP_PIXELS[1] / 2),
            ("MAX_STEPS", MAX_STEPS),
            ("OPCODE_SHIFT", OPCODE_SHIFT),
            ("FIRST_RARE_OPCODE", first_rare as u32),
            ("READ_OPCODE", READ_OPCODE),
            ("BRANCH_OPCODE", BRANCH_OPCODE),
            ("A_IS_REGISTER", A_IS_REGISTER),
            ("B_IS_REGISTER", B_IS_REGISTER),
            ("C_IS_REGISTER", C_IS_REGISTER),
            ("B_IS_ACCUMULATOR", B_IS_ACCUMULATOR),
            ("C_IS_ACCUMULATOR", C_IS_ACCUMULATOR),
            ("HAS_DESTINATION", HAS_DESTINATION),
            ("IS_NEGATED", IS_NEGATED),
            ("DESTINATIONS", DESTINATIONS),
            ("READ_MODES", READ_MODES),
            ("SAMPLE_BIAS_MODE", ReadMode::SampleBias as u32),
            ("SAMPLE_LEVEL_MODE", ReadMode::SampleLevel as u32),
        ];
        let mut text = placement::declaration() + include_str!("run.wgsl");
        text += &match self.invocation {
            Invocation::Pixel => fragment::interpreting(&self.interface) + include_str!("pixel.wgsl"),
            Invocation::Quad => [include_str!("quad.wgsl"), include_str!("quad_outputs.wgsl")].concat(),
        };
        for (name, number) in numbers {
            let _ = writeln!(text, "const {name} = {number}u;");
        }
        let fetched = if shares_instructions { "subgroupBroadcastFirst(code[at])" } else { "code[at]" };
        let _ = writeln!(text, "const HAS_RESOURCES = {};", self.has_resources);
        let _ = writeln!(text, "fn fetch(at: u32) -> vec4u {{ return {fetched}; }}");

        chooser::write_chooser(&mut text, "common_operation", is_common);
        chooser::write_chooser(&mut text, "rare_operation", |operation| !is_common(operation));
        chooser::write_chooser(&mut text, "comparison", Operation::is_comparison);
        slots::write_slots(&mut text, &self.inputs(), first_binding, self.invocation == Invocation::Pixel);
        text
    }

    /// Returns the fragment stage that follows quads, through which their outputs get the pass's blending and tests.
    pub fn resolving_wgsl(&self) -> String {
        fragment::resolving(&self.interface) + include_str!("quad_outputs.wgsl")
    }
}
