//! This module turns the values of a block, and the moves into the next block's phis, into instructions.

use super::allocate::Allocation;
use super::graph::{Block, Exit, Graph, Kind, Value};
use super::instruction::{Instruction, Operand, READ_MODES, READ_OPCODE};
use super::interface::FIRST_OUTPUT_REGISTER;

/// No value is ever given this register.
const SCRATCH_REGISTER: u8 = 0;

pub fn operand(allocation: &Allocation, value: Value) -> Operand {
    allocation.register_of(value).map_or(Operand::Immediate(value), Operand::Register)
}

/// Returns the instructions of a block, without its branch.
pub fn instructions(graph: &Graph, allocation: &Allocation, block: &Block) -> Vec<Instruction> {
    let operand = |value| operand(allocation, value);
    let mut instructions = Vec::with_capacity(block.body.len());
    let mut in_accumulator = None;
    for &value in &block.body {
        let operands =
            graph[value].operands.map(|it| if in_accumulator == Some(it) { Operand::Accumulator } else { operand(it) });
        let register = allocation.register_of(value);
        instructions.push(match graph[value].kind {
            Kind::Computed(operation) => {
                Instruction { opcode: operation as u32, destination: register.map(u32::from), operands }
            }
            Kind::Argument(register) => Instruction::copy(Some(register), operands[1]),
            Kind::Read(read) => {
                let destination = Some(u32::from(read.slot) * READ_MODES + read.mode as u32);
                Instruction { opcode: READ_OPCODE, destination, operands }
            }
            Kind::Texel(channel) => Instruction::copy(register, Operand::Register(channel)),
            _ => continue,
        });
        in_accumulator = Some(value);
    }
    let moves = match block.exit {
        Exit::End => (FIRST_OUTPUT_REGISTER..).zip(graph.outputs.iter().copied().map(operand)).collect(),
        _ => {
            let to_phi = |&(phi, source)| Some((allocation.register_of(phi)?, operand(source)));
            block.moves.iter().filter_map(to_phi).collect()
        }
    };
    push_moves(&mut instructions, moves);
    instructions
}

/// Orders moves that are meant to happen at once, so that none overwrites what another has yet to read.
fn push_moves(instructions: &mut Vec<Instruction>, mut moves: Vec<(u8, Operand)>) {
    moves.retain(|&(destination, source)| source != Operand::Register(destination));
    while let Some(&(first_destination, _)) = moves.first() {
        let is_read = |register| moves.iter().any(|&(_, source)| source == Operand::Register(register));
        if let Some(ready) = moves.iter().position(|&(destination, _)| !is_read(destination)) {
            let (destination, source) = moves.remove(ready);
            instructions.push(Instruction::copy(Some(destination), source));
            continue;
        }
        // The moves that are left form cycles.
        let saved = Operand::Register(first_destination);
        instructions.push(Instruction::copy(Some(SCRATCH_REGISTER), saved));
        for (_, source) in moves.iter_mut().filter(|(_, source)| *source == saved) {
            *source = Operand::Register(SCRATCH_REGISTER);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moves_that_form_cycles_and_chains_happen_at_once() {
        let moves = [(4, 5), (5, 6), (6, 4), (7, 4), (8, 9), (9, 8), (10, 10)];
        let mut instructions = Vec::new();
        push_moves(
            &mut instructions,
            moves.map(|(destination, source)| (destination, Operand::Register(source))).into(),
        );
        let mut registers: Vec<u8> = (0..11).collect();
        for Instruction { destination, operands, .. } in instructions {
            let Operand::Register(source) = operands[1] else { panic!("a move lost its source") };
            registers[destination.unwrap() as usize] = registers[usize::from(source)];
        }
        assert_eq!(registers[4..], [5, 6, 4, 4, 9, 8, 10]);
    }
}
