//! This module holds what is known while a stage is walked: what each expression stands for, and where variables are.

use naga::{Arena, Expression, FastHashMap, Module, ScalarKind};

use super::shape::{Layout, Shape, Shapes};
use super::writes::Writes;
use crate::bytecode::builder::Builder;
use crate::bytecode::graph::Value;
use crate::bytecode::resource::Slots;
use crate::bytecode::unsupported::{Result, Unsupported};
use crate::ir::Global;

/// A stage is refused once this many words have been made or copied for it, which takes tens of milliseconds.
const MAX_WORK: usize = 4_000_000;

/// A value, whose words lie side by side in [`Lowering::words`].
#[derive(Clone, Copy)]
pub struct Data {
    pub shape: Shape,
    pub start: u32,
}

/// Where the words are that a pointer counts from.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// They are in [`Builder::variables`], so loads and stores cost no instructions.
    Variables,
    /// They are in [`Lowering::words`], as part of a value.
    Words,
    /// They are among the interpreter's registers, counting down from the last. Arrays that change are kept there.
    Memory,
    /// They are in the uniform at this binding.
    Uniform(u32),
    /// They are in the storage buffer at this binding.
    Buffer(u32),
    /// They are in the buffer of lifted numbers, from which an exact build reads only zeros.
    Zeros,
}

impl Place {
    pub fn layout(self) -> Layout {
        match self {
            Self::Uniform(_) | Self::Buffer(_) => Layout::Buffer,
            Self::Variables | Self::Words | Self::Memory | Self::Zeros => Layout::Packed,
        }
    }
}

/// The part of an offset that is only known when the stage runs.
#[derive(Clone, Copy)]
pub struct ComputedOffset {
    pub value: Value,
    /// It is a multiple of this.
    pub step: u32,
    pub largest: u32,
}

#[derive(Clone, Copy)]
pub struct Pointer {
    pub shape: Shape,
    pub place: Place,
    pub offset: u32,
    pub computed: Option<ComputedOffset>,
}

impl Pointer {
    pub fn new(shape: Shape, place: Place, offset: u32) -> Self {
        Self { shape, place, offset, computed: None }
    }
}

/// What an expression stands for.
#[derive(Clone, Copy)]
pub enum Meaning {
    Data(Data),
    Pointer(Pointer),
    /// It is a texture or a sampler.
    Handle(Global),
}

/// Validation rules this out, but nothing may panic over it.
pub const MISTYPED: Unsupported = Unsupported::Feature("an expression of an unexpected type");

impl Meaning {
    pub fn data(self) -> Result<Data> {
        if let Self::Data(data) = self { Ok(data) } else { Err(MISTYPED) }
    }

    pub fn pointer(self) -> Result<Pointer> {
        if let Self::Pointer(pointer) = self { Ok(pointer) } else { Err(MISTYPED) }
    }
}

/// The expressions of one inlined call, or those at module scope.
pub struct Scope<'a> {
    pub expressions: &'a Arena<Expression>,
    pub meanings: Vec<Option<Meaning>>,
    pub arguments: Vec<Meaning>,
    pub locals: Vec<Pointer>,
}

impl<'a> Scope<'a> {
    pub fn new(expressions: &'a Arena<Expression>, arguments: Vec<Meaning>) -> Self {
        Self { expressions, meanings: vec![None; expressions.len()], arguments, locals: Vec::new() }
    }
}

pub struct Lowering<'a> {
    pub module: &'a Module,
    pub shapes: Shapes<'a>,
    pub writes: Writes,
    pub builder: Builder,
    pub words: Vec<Value>,
    pub constants: Vec<Meaning>,
    pub globals: Vec<Meaning>,
    /// Each table has the index of its first word here.
    pub tables: FastHashMap<Vec<Value>, u32>,
    pub slots: Slots,
    pub memory_in_use: u32,
    /// This is the most memory that has been in use. What lies beyond still holds zeros.
    pub memory_words: u32,
    work: usize,
}

impl<'a> Lowering<'a> {
    pub fn new(module: &'a Module) -> Result<Self> {
        Ok(Self {
            module,
            shapes: Shapes::new(module)?,
            writes: Writes::new(module),
            builder: Builder::new(),
            words: Vec::new(),
            constants: Vec::new(),
            globals: Vec::new(),
            tables: FastHashMap::default(),
            slots: Slots::default(),
            memory_in_use: 0,
            memory_words: 0,
            work: 0,
        })
    }

    /// Call this before handling a number of words that the user's code decides.
    pub fn spend(&mut self, words: usize) -> Result<()> {
        self.work = self.work.saturating_add(words);
        let work = self.work.saturating_add(self.words.len() + self.builder.graph.value_count());
        if work > MAX_WORK { Err(Unsupported::TooLong) } else { Ok(()) }
    }

    pub fn words_of(&self, data: Data) -> &[Value] {
        &self.words[data.start as usize..][..self.shapes.words(data.shape) as usize]
    }

    pub fn first_word(&self, data: Data) -> Value {
        self.words[data.start as usize]
    }

    /// Returns a value whose words are `word` of each index.
    pub fn make(&mut self, shape: Shape, mut word: impl FnMut(&mut Self, u32) -> Value) -> Data {
        let start = self.words.len() as u32;
        for index in 0..self.shapes.words(shape) {
            let word = word(self, index);
            self.words.push(word);
        }
        Data { shape, start }
    }

    pub fn make_from(&mut self, shape: Shape, words: &[Value]) -> Data {
        self.make(shape, |_, index| words[index as usize])
    }

    pub fn scalar(&mut self, kind: ScalarKind, word: Value) -> Data {
        self.make_from(Shape::vector(kind, 1), &[word])
    }

    pub fn zeros(&mut self, shape: Shape) -> Result<Data> {
        self.spend(self.shapes.words(shape) as usize)?;
        Ok(self.make(shape, |lowering, _| lowering.builder.zero))
    }

    /// Applies `combine` to each component of the operands. A scalar among them goes with every component.
    pub fn zip<const N: usize>(
        &mut self,
        kind: ScalarKind,
        operands: [Data; N],
        mut combine: impl FnMut(&mut Builder, [Value; N]) -> Value,
    ) -> Data {
        let is_scalar = operands.map(|operand| self.shapes.words(operand.shape) == 1);
        let shape = match operands[is_scalar.iter().position(|is_scalar| !is_scalar).unwrap_or(0)].shape {
            Shape::Numbers { columns, rows, .. } => Shape::Numbers { kind, columns, rows },
            composite => composite,
        };
        self.make(shape, |lowering, index| {
            let word = |operand: usize| operands[operand].start + if is_scalar[operand] { 0 } else { index };
            let words = std::array::from_fn(|operand| lowering.words[word(operand) as usize]);
            combine(&mut lowering.builder, words)
        })
    }
}
