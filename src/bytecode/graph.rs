//! This module holds a stage as scalar values in static single assignment form, in blocks that are in source order.

use std::ops::{Index, IndexMut};

use super::operation::Operation;
use super::resource::Read;

/// This names one 32-bit value, by the index of its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);

impl Value {
    /// This stands in the place of an operand that an operation does not read.
    pub const UNUSED: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub type BlockIndex = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Constant(u32),
    Uniform {
        binding: u16,
        word: u16,
    },
    /// It depends on constants and uniforms alone, so the host works it out for each draw.
    Derived(Operation),
    /// It is in this register when the stage starts.
    Input(u8),
    /// It depends on the way by which its block was entered. This is its index in [`Graph::phi_arguments`].
    Phi(u32),
    Computed(Operation),
    /// It puts its second operand in this register, for the read that follows it.
    Argument(u8),
    /// It reads a texture or a buffer, for the texels that follow it.
    Read(Read),
    /// It is one channel of what its first operand has read.
    Texel(u8),
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub kind: Kind,
    pub operands: [Value; 3],
    pub block: u32,
}

/// The condition of a branch.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub comparison: Operation,
    pub operands: [Value; 2],
}

/// How a block ends.
#[derive(Clone, Copy, Debug, Default)]
pub enum Exit {
    Jump(BlockIndex),
    /// Neither of these blocks has another way in, so neither has a phi.
    Branch {
        test: Test,
        if_true: BlockIndex,
        if_false: BlockIndex,
    },
    /// The stage ends, with [`Graph::outputs`].
    #[default]
    End,
}

#[derive(Debug, Default)]
pub struct Block {
    pub phis: Vec<Value>,
    pub body: Vec<Value>,
    /// Each phi of the block that this jumps to is here, with the value that it gets. `dead_code.rs` fills this in.
    pub moves: Vec<(Value, Value)>,
    pub exit: Exit,
}

impl Block {
    pub fn successors(&self) -> impl Iterator<Item = BlockIndex> + use<> {
        let successors = match self.exit {
            Exit::Jump(target) => [Some(target), None],
            Exit::Branch { if_true, if_false, .. } => [Some(if_true), Some(if_false)],
            Exit::End => [None, None],
        };
        successors.into_iter().flatten()
    }
}

pub struct Graph {
    /// Each immediate value comes after its operands.
    nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    /// Each phi has its value here for each block that jumps to it.
    pub phi_arguments: Vec<Vec<(BlockIndex, Value)>>,
    /// These immediate values are read by a computed index.
    pub tables: Vec<Value>,
    pub outputs: Vec<Value>,
}

impl Default for Graph {
    fn default() -> Self {
        Self {
            nodes: vec![Node { kind: Kind::Constant(0), operands: [Value::UNUSED; 3], block: 0 }],
            blocks: vec![Block::default()],
            phi_arguments: Vec::new(),
            tables: Vec::new(),
            outputs: Vec::new(),
        }
    }
}

impl Graph {
    /// Adds a node, without putting it in its block's list.
    pub fn add(&mut self, kind: Kind, operands: [Value; 3], block: BlockIndex) -> Value {
        self.nodes.push(Node { kind, operands, block: block as u32 });
        Value(self.nodes.len() as u32 - 1)
    }

    pub fn reserve(&mut self, values: usize) {
        self.nodes.reserve(values);
    }

    pub fn add_float(&mut self, number: f32) -> Value {
        self.add(Kind::Constant(number.to_bits()), [Value::UNUSED; 3], 0)
    }

    pub fn value_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        (0..self.nodes.len() as u32).map(Value)
    }

    pub fn block_of(&self, value: Value) -> BlockIndex {
        self[value].block as usize
    }

    pub fn constant(&self, value: Value) -> Option<u32> {
        match self[value].kind {
            Kind::Constant(word) => Some(word),
            _ => None,
        }
    }

    pub fn float_constant(&self, value: Value) -> Option<f32> {
        self.constant(value).map(f32::from_bits)
    }

    /// Returns whether the host knows the value, and so can write it into an instruction.
    pub fn is_immediate(&self, value: Value) -> bool {
        matches!(self[value].kind, Kind::Constant(_) | Kind::Uniform { .. } | Kind::Derived(_))
    }

    /// Returns whether the value is kept in a register.
    pub fn needs_register(&self, value: Value) -> bool {
        match self[value].kind {
            Kind::Input(_) | Kind::Phi(_) | Kind::Texel(_) => true,
            Kind::Computed(operation) => !operation.has_side_effect(),
            _ => false,
        }
    }

    /// Returns the operands of a node that are kept in registers.
    pub fn reads(&self, value: Value) -> impl Iterator<Item = Value> {
        self[value].operands.into_iter().filter(|&operand| self.needs_register(operand))
    }

    /// Returns the values that a block reads after its body.
    pub fn reads_at_exit<'a>(&'a self, block: &'a Block) -> impl Iterator<Item = Value> {
        let read: &[Value] = match &block.exit {
            Exit::Jump(_) => &[],
            Exit::Branch { test, .. } => &test.operands,
            Exit::End => &self.outputs,
        };
        read.iter().copied().chain(block.moves.iter().map(|&(_, source)| source))
    }

    /// Returns the arguments of a phi, and none for any other value.
    pub fn arguments(&self, value: Value) -> &[(BlockIndex, Value)] {
        match self[value].kind {
            Kind::Phi(index) => &self.phi_arguments[index as usize],
            _ => &[],
        }
    }
}

impl Index<Value> for Graph {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}

impl IndexMut<Value> for Graph {
    fn index_mut(&mut self, value: Value) -> &mut Node {
        &mut self.nodes[value.index()]
    }
}
