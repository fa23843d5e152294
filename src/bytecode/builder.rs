//! This module adds values to a graph. As it does, it folds constants, leaves what depends on uniforms alone to the
//! host, reuses a value that is already known, and moves out of a loop what does not change in it.

use naga::FastHashMap;

use super::graph::{Block, BlockIndex, Graph, Kind, Value};
use super::operation::Operation;

/// A value is worked out again once this many others have followed it, since keeping it takes a register.
const MAX_REUSE_DISTANCE: usize = 200;
/// This many values may be moved out of a loop and those inside it. Each may take a register all through them.
const MAX_HOISTED: usize = 64;
/// The values that will not be reused are forgotten at this count, so that the rest stay in the processor's cache.
const MAX_KNOWN: usize = 4 * (MAX_REUSE_DISTANCE + MAX_HOISTED);

pub struct Builder {
    pub graph: Graph,
    /// Each word of each variable in scope has its present value here.
    pub variables: Vec<Value>,
    /// Code can run at this point, which is the end of the last block.
    pub is_reachable: bool,
    /// These are the first blocks of the loops around this point, from the outermost.
    pub loop_headers: Vec<BlockIndex>,
    /// These values have been moved out of those loops.
    pub hoisted: Vec<Value>,
    /// Every way to this point leads through these blocks, which are in order.
    dominators: Vec<BlockIndex>,
    constants: FastHashMap<u32, Value>,
    on_host: FastHashMap<(Kind, [Value; 3]), Value>,
    known: FastHashMap<(Operation, [Value; 3]), Value>,
    /// Adding this changes no float, where adding 0 would change -0.
    pub negative_zero: Value,
    pub one: Value,
    pub zero: Value,
}

impl Builder {
    pub fn new() -> Self {
        let mut builder = Self {
            graph: Graph::default(),
            variables: Vec::new(),
            is_reachable: true,
            loop_headers: Vec::new(),
            hoisted: Vec::new(),
            dominators: vec![0],
            constants: FastHashMap::default(),
            on_host: FastHashMap::default(),
            known: FastHashMap::default(),
            negative_zero: Value::UNUSED,
            one: Value::UNUSED,
            zero: Value::UNUSED,
        };
        builder.negative_zero = builder.float(-0.0);
        builder.one = builder.float(1.0);
        builder.zero = builder.word(0);
        builder
    }

    pub fn current_block(&self) -> BlockIndex {
        self.graph.blocks.len() - 1
    }

    /// Starts a block that is reached only through `dominator`.
    pub fn start_block(&mut self, dominator: BlockIndex) -> BlockIndex {
        self.graph.blocks.push(Block::default());
        self.forget_dominators_after(dominator);
        self.dominators.push(self.current_block());
        self.is_reachable = true;
        self.current_block()
    }

    pub fn forget_dominators_after(&mut self, last: BlockIndex) {
        while self.dominators.pop_if(|block| *block > last).is_some() {}
    }

    pub fn word(&mut self, word: u32) -> Value {
        // This map's hash keeps the zeros at the low end of a round float, so the high bits are folded into them.
        let key = word ^ (word >> 16);
        *self.constants.entry(key).or_insert_with(|| self.graph.add(Kind::Constant(word), [Value::UNUSED; 3], 0))
    }

    pub fn float(&mut self, number: f32) -> Value {
        self.word(number.to_bits())
    }

    pub fn uniform(&mut self, binding: u32, word: u32) -> Value {
        self.on_host(Kind::Uniform { binding: binding as u16, word: word as u16 }, [Value::UNUSED; 3])
    }

    /// Returns a value as the first operand of an instruction, which must be in a register if it is read.
    pub fn in_register(&mut self, value: Value) -> Value {
        if value == Value::UNUSED || !self.graph.is_immediate(value) {
            return value;
        }
        self.pure(Operation::Move, [Value::UNUSED, value, Value::UNUSED])
    }

    /// Returns the result of an operation.
    pub fn apply(&mut self, operation: Operation, mut operands: [Value; 3]) -> Value {
        if operands.iter().all(|&operand| self.graph.is_immediate(operand)) {
            if let [Some(a), Some(b), Some(c)] = operands.map(|operand| self.graph.constant(operand))
                && let Some(result) = operation.evaluate([a, b, c])
            {
                return self.word(result);
            }
            if operation.can_run_on_host() {
                return self.on_host(Kind::Derived(operation), operands);
            }
        }
        operands[0] = self.in_register(operands[0]);
        if operation.is_pure() {
            self.pure(operation, operands)
        } else {
            self.here(Kind::Computed(operation), operands)
        }
    }

    /// Adds a node that must run at this very point.
    pub fn here(&mut self, kind: Kind, operands: [Value; 3]) -> Value {
        let block = self.current_block();
        let value = self.graph.add(kind, operands, block);
        self.graph.blocks[block].body.push(value);
        value
    }

    /// Returns the node for a value that the host works out.
    fn on_host(&mut self, kind: Kind, operands: [Value; 3]) -> Value {
        *self.on_host.entry((kind, operands)).or_insert_with(|| self.graph.add(kind, operands, 0))
    }

    fn pure(&mut self, operation: Operation, operands: [Value; 3]) -> Value {
        let kind = Kind::Computed(operation);
        let mut block = self.current_block();
        let is_worth_keeping = |known: &Value| {
            known.index() + MAX_REUSE_DISTANCE >= self.graph.value_count() || self.hoisted.binary_search(known).is_ok()
        };
        if self.known.len() >= MAX_KNOWN {
            self.known.retain(|_, known| is_worth_keeping(known));
        }
        let known = self.known.entry((operation, operands)).or_insert(Value::UNUSED);
        if *known != Value::UNUSED
            && is_worth_keeping(known)
            && self.dominators.binary_search(&self.graph.block_of(*known)).is_ok()
        {
            return *known;
        }

        let ready_in = operands.into_iter().map(|operand| self.graph.block_of(operand)).fold(0, usize::max);
        let outermost_unchanging = self.loop_headers.iter().find(|&&header| header > ready_in);
        let leaves = outermost_unchanging.filter(|_| self.hoisted.len() < MAX_HOISTED);
        if let Some(header) = leaves {
            // A loop is entered from the block before its header.
            block = header - 1;
        }
        *known = self.graph.add(kind, operands, block);
        self.graph.blocks[block].body.push(*known);
        self.hoisted.extend(leaves.map(|_| *known));
        *known
    }
}
