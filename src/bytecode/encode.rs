//! This module lays the blocks out as words.
//!
//! The first four words hold the addresses of the first and the last instruction. Then come the tables and the
//! instructions. An address counts in fours of words.

use super::allocate::Allocation;
use super::graph::{BlockIndex, Exit, Graph, Test, Value};
use super::instruction::{
    A_IS_REGISTER, B_IS_ACCUMULATOR, B_IS_REGISTER, BRANCH_OPCODE, C_IS_ACCUMULATOR, C_IS_REGISTER, DESTINATIONS,
    END_OPCODE, HAS_DESTINATION, IS_NEGATED, Instruction, OPCODE_SHIFT, Operand,
};
use super::operation::Operation;
use super::selection;
use super::unsupported::{Result, Unsupported};

/// The tables start at this word.
pub const HEADER_WORDS: usize = 4;

const ALWAYS: Test = Test { comparison: Operation::EqualBits, operands: [Value::UNUSED; 2] };

#[derive(Clone, Copy)]
pub enum Word {
    Bits(u32),
    Immediate(Value),
}

struct Encoder<'a> {
    allocation: &'a Allocation,
    words: Vec<Word>,
    /// Each branch is here by its address, with the block that it goes to.
    branches: Vec<(usize, BlockIndex)>,
}

pub fn encode(graph: &Graph, allocation: &Allocation) -> Result<Vec<Word>> {
    let bodies: Vec<_> = graph.blocks.iter().map(|block| selection::instructions(graph, allocation, block)).collect();
    let destinations = skip_empty_blocks(graph, &bodies);
    let mut encoder = Encoder { allocation, words: vec![Word::Bits(0); HEADER_WORDS], branches: Vec::new() };
    encoder.words.extend(graph.tables.iter().copied().map(Word::Immediate));
    encoder.words.resize(encoder.words.len().next_multiple_of(4), Word::Bits(0));

    // The end counts as a block after all the others.
    let end = graph.blocks.len();
    let mut starts = vec![0; end + 1];
    let mut kept = (0..end).filter(|&block| destinations[block] == block).peekable();
    while let Some(block) = kept.next() {
        starts[block] = encoder.address();
        bodies[block].iter().for_each(|instruction| encoder.push(instruction));
        let next = kept.peek().copied().unwrap_or(end);
        match exit_of(graph, &bodies, block) {
            Exit::End => encoder.jump(end, next),
            Exit::Jump(target) => encoder.jump(destinations[target], next),
            Exit::Branch { test, if_true, if_false } if destinations[if_true] == next => {
                encoder.branch(test, IS_NEGATED, destinations[if_false]);
            }
            Exit::Branch { test, if_true, if_false } => {
                encoder.branch(test, 0, destinations[if_true]);
                encoder.jump(destinations[if_false], next);
            }
        }
    }
    starts[end] = encoder.address();
    encoder.finish(&starts)
}

/// Returns for each block the first one from there on that does something.
fn skip_empty_blocks(graph: &Graph, bodies: &[Vec<Instruction>]) -> Vec<BlockIndex> {
    let mut destinations: Vec<_> = (0..bodies.len()).collect();
    for block in (1..bodies.len()).rev().filter(|&block| bodies[block].is_empty()) {
        if let Exit::Jump(target) = graph.blocks[block].exit
            && target > block
        {
            destinations[block] = destinations[target];
        }
    }
    destinations
}

/// A jump back to the test at the top of a loop becomes a copy of that test, which saves a branch in each iteration.
fn exit_of(graph: &Graph, bodies: &[Vec<Instruction>], block: BlockIndex) -> Exit {
    match graph.blocks[block].exit {
        Exit::Jump(target) if target < block && bodies[target].is_empty() => graph.blocks[target].exit,
        exit => exit,
    }
}

impl Encoder<'_> {
    fn address(&self) -> usize {
        self.words.len() / 4
    }

    fn push(&mut self, &Instruction { opcode, destination, operands: [a, b, c] }: &Instruction) {
        let (flag, a) = if let Operand::Register(register) = a { (A_IS_REGISTER, register.into()) } else { (0, 0) };
        let destination = destination.map_or(0, |destination| HAS_DESTINATION | destination);
        self.push_words(opcode << OPCODE_SHIFT | flag | destination, a, b, c);
    }

    fn push_words(&mut self, mut first: u32, second: u32, b: Operand, c: Operand) {
        let operands = [(b, B_IS_REGISTER, B_IS_ACCUMULATOR), (c, C_IS_REGISTER, C_IS_ACCUMULATOR)];
        let [b, c] = operands.map(|(operand, is_register, is_accumulator)| match operand {
            Operand::Register(register) => {
                first |= is_register;
                Word::Bits(register.into())
            }
            Operand::Accumulator => {
                first |= is_accumulator;
                Word::Bits(0)
            }
            Operand::Immediate(value) => Word::Immediate(value),
        });
        self.words.extend([Word::Bits(first), Word::Bits(second), b, c]);
    }

    fn branch(&mut self, test: Test, flags: u32, target: BlockIndex) {
        let [b, c] = test.operands.map(|value| selection::operand(self.allocation, value));
        self.branches.push((self.address(), target));
        self.push_words(BRANCH_OPCODE << OPCODE_SHIFT, (test.comparison as u32) << OPCODE_SHIFT | flags, b, c);
    }

    fn jump(&mut self, target: BlockIndex, next: BlockIndex) {
        if target != next {
            self.branch(ALWAYS, 0, target);
        }
    }

    /// `starts` has the address of each block.
    fn finish(mut self, starts: &[usize]) -> Result<Vec<Word>> {
        let last = self.address();
        if last >= DESTINATIONS as usize {
            return Err(Unsupported::TooLong);
        }
        for (branch, target) in self.branches {
            if let Word::Bits(first) = &mut self.words[4 * branch] {
                *first |= starts[target] as u32;
            }
        }
        self.words[0] = Word::Bits(starts[0] as u32);
        self.words[1] = Word::Bits(last as u32);
        self.words.extend([END_OPCODE << OPCODE_SHIFT, 0, 0, 0].map(Word::Bits));
        Ok(self.words)
    }
}
