//! This module lays out an instruction, which is four words.
//!
//! | word | holds |
//! |---|---|
//! | 0 | the opcode in its top byte, then flags, then the destination: a register, an address or a slot and a mode |
//! | 1 | the register of `a`, or for a branch, its comparison's opcode in the top byte and [`IS_NEGATED`] |
//! | 2, 3 | `b` and `c`, each a register or the number itself |
//!
//! Taking a word apart costs a GPU more than fetching it, so each operand has a word of its own.
//! Any operand can be the accumulator instead, which holds the result of the instruction before.

use super::graph::Value;
use super::operation::Operation;

pub const OPCODE_SHIFT: u32 = 24;
/// These follow the opcodes of the operations.
pub const READ_OPCODE: u32 = Operation::ALL.len() as u32;
pub const BRANCH_OPCODE: u32 = READ_OPCODE + 1;
pub const END_OPCODE: u32 = READ_OPCODE + 2;

pub const A_IS_REGISTER: u32 = 1 << 18;
pub const B_IS_REGISTER: u32 = 1 << 19;
pub const C_IS_REGISTER: u32 = 1 << 20;
pub const B_IS_ACCUMULATOR: u32 = 1 << 21;
pub const C_IS_ACCUMULATOR: u32 = 1 << 22;
/// Without this, a result goes into the accumulator alone.
pub const HAS_DESTINATION: u32 = 1 << 23;
/// Every destination is less than this.
pub const DESTINATIONS: u32 = 1 << 18;
/// A branch is taken where its comparison does not give this bit of its second word.
pub const IS_NEGATED: u32 = 1;
/// A read's destination is its slot times this, plus its mode.
pub const READ_MODES: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Register(u8),
    Accumulator,
    Immediate(Value),
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub opcode: u32,
    pub destination: Option<u32>,
    pub operands: [Operand; 3],
}

impl Instruction {
    pub fn copy(destination: Option<u8>, source: Operand) -> Self {
        let unused = Operand::Immediate(Value::UNUSED);
        Self {
            opcode: Operation::Move as u32,
            destination: destination.map(u32::from),
            operands: [unused, source, unused],
        }
    }
}
