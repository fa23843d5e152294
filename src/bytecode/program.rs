//! This module makes a fragment stage's bytecode, and fills the values of its uniforms in for a draw.

use naga::{Module, ScalarKind};

use super::allocate::allocate;
use super::dead_code::{count_readers, remove_dead_code};
use super::encode::{Word, encode};
use super::graph::{Graph, Kind};
use super::interpreter::{Interpreter, Invocation, Tuning};
use super::lower::{Vertex, lower};
use super::operation::Operation;
use super::reassociate::reassociate;
use super::resource::Slots;
use super::unsupported::{Result, Unsupported};

/// One number that the host knows. Operands are the indices of earlier terms.
#[derive(Debug)]
enum Term {
    Constant(u32),
    Uniform { binding: usize, word: usize },
    Derived(Operation, [usize; 3]),
}

#[derive(Debug)]
pub struct Bytecode {
    /// This interpreter runs it.
    pub interpreter: Interpreter,
    pub slots: Slots,
    words: Vec<u32>,
    terms: Vec<Term>,
    /// Each word that depends on a uniform is here, with its term.
    patches: Vec<(usize, usize)>,
}

impl Bytecode {
    /// Translates an extracted fragment stage, which follows `vertex` and draws into targets of these kinds.
    pub fn new(fragment: &Module, vertex: Vertex, targets: Vec<ScalarKind>, tuning: Tuning) -> Result<Self> {
        let mut stage = lower(fragment, vertex, targets)?;
        let readers = count_readers(&stage.graph);
        reassociate(&mut stage.graph, &readers);
        let is_needed = remove_dead_code(&mut stage.graph);
        let graph = &stage.graph;
        let allocation = allocate(graph)?;
        let registers = allocation.register_count.max(stage.interface.register_count()) + stage.memory_words;
        let invocation = match vertex {
            Vertex::FullScreen(_) if registers <= tuning.registers(Invocation::Quad) => Invocation::Quad,
            _ if registers <= tuning.registers(Invocation::Pixel) => Invocation::Pixel,
            _ => return Err(Unsupported::TooManyValues),
        };
        let has_resources = !stage.slots.are_empty();
        let interpreter = Interpreter { interface: stage.interface, invocation, has_resources, tuning };

        let (terms, term_of) = terms_of(graph, &is_needed);
        let mut patches = Vec::new();
        let encoded = encode(graph, &allocation)?;
        let words = encoded.into_iter().enumerate().map(|(index, word)| match word {
            Word::Bits(bits) => bits,
            Word::Immediate(value) => graph.constant(value).unwrap_or_else(|| {
                patches.push((index, term_of[value.index()]));
                0
            }),
        });
        let words = words.collect();
        Ok(Self { interpreter, slots: stage.slots, words, terms, patches })
    }

    pub fn size_in_bytes(&self) -> usize {
        4 * self.words.len()
    }

    /// Returns the words for one draw. `uniform` gives the bytes of the uniform at a binding of the exact build.
    pub fn with_uniforms<'a>(&self, uniform: impl Fn(usize) -> &'a [u8]) -> Vec<u32> {
        let mut values = Vec::with_capacity(self.terms.len());
        for term in &self.terms {
            let value = match *term {
                Term::Constant(word) => Some(word),
                Term::Uniform { binding, word } => {
                    uniform(binding).as_chunks().0.get(word).copied().map(u32::from_le_bytes)
                }
                Term::Derived(operation, operands) => operation.evaluate(operands.map(|operand| values[operand])),
            };
            values.push(value.unwrap_or_default());
        }
        let mut words = self.words.clone();
        for &(word, term) in &self.patches {
            words[word] = values[term];
        }
        words
    }
}

/// Returns the immediate values that are needed, and for each value of the graph, its index among them.
fn terms_of(graph: &Graph, is_needed: &[bool]) -> (Vec<Term>, Vec<usize>) {
    let mut terms = Vec::new();
    let mut term_of = vec![0; graph.value_count()];
    for value in graph.values().filter(|value| is_needed[value.index()]) {
        let term = match graph[value].kind {
            Kind::Constant(word) => Term::Constant(word),
            Kind::Uniform { binding, word } => Term::Uniform { binding: binding.into(), word: word.into() },
            Kind::Derived(operation) => Term::Derived(operation, graph[value].operands.map(|it| term_of[it.index()])),
            _ => continue,
        };
        term_of[value.index()] = terms.len();
        terms.push(term);
    }
    (terms, term_of)
}
