//! This module builds branches and loops, and gives a variable a phi where its value depends on the way that was taken.

use super::builder::Builder;
use super::graph::{BlockIndex, Exit, Kind, Value};
use super::operation::Operation;

/// Two arms with no more instructions and changed words than this are both run, which is quicker than a branch.
const MAX_SPECULATED: usize = 4;

/// A point further on, to which blocks can jump.
pub struct Label {
    dominator: BlockIndex,
    /// This many words of variables are in scope there.
    variable_count: usize,
    edges: Vec<Edge>,
}

struct Edge {
    from: BlockIndex,
    variables: Vec<Value>,
}

/// A branch whose first arm is being built.
pub struct Fork {
    from: BlockIndex,
    condition: Value,
    variables: Vec<Value>,
}

/// A loop that is being built.
pub struct OpenLoop {
    header: BlockIndex,
    /// Each word that it may change is here, with its phi.
    phis: Vec<(usize, Value)>,
}

impl Builder {
    pub fn label(&self) -> Label {
        Label { dominator: self.current_block(), variable_count: self.variables.len(), edges: Vec::new() }
    }

    pub fn jump(&mut self, label: &mut Label) {
        if std::mem::take(&mut self.is_reachable) {
            let variables = self.variables[..label.variable_count].to_vec();
            label.edges.push(Edge { from: self.current_block(), variables });
        }
    }

    /// Starts the arm that runs where `condition` holds. That arm must end with a jump.
    pub fn fork(&mut self, condition: Value) -> Fork {
        let from = self.current_block();
        self.start_block(from);
        Fork { from, condition, variables: self.variables.clone() }
    }

    /// Starts the other arm.
    pub fn otherwise(&mut self, fork: Fork) {
        let first = fork.from + 1;
        let second = self.start_block(fork.from);
        let (test, holds) = self.test(fork.condition);
        let [if_true, if_false] = if holds { [first, second] } else { [second, first] };
        self.graph.blocks[fork.from].exit = Exit::Branch { test, if_true, if_false };
        self.variables = fork.variables;
    }

    /// Goes on at a label, which the code before it runs into.
    pub fn place(&mut self, mut label: Label) {
        self.jump(&mut label);
        if self.speculate(&label.edges) {
            return;
        }
        let Some(first) = label.edges.pop() else { return self.variables.truncate(label.variable_count) };
        self.variables = first.variables;
        self.is_reachable = true;
        if label.edges.is_empty() && first.from == self.current_block() {
            return;
        }
        let block = self.start_block(label.dominator);
        self.graph.blocks[first.from].exit = Exit::Jump(block);
        for edge in &label.edges {
            self.graph.blocks[edge.from].exit = Exit::Jump(block);
        }
        for word in 0..label.variable_count {
            let value = self.variables[word];
            if label.edges.iter().any(|edge| edge.variables[word] != value) {
                let arguments = label.edges.iter().map(|edge| (edge.from, edge.variables[word]));
                self.variables[word] = self.phi(arguments.chain([(first.from, value)]).collect());
            }
        }
    }

    fn phi(&mut self, arguments: Vec<(BlockIndex, Value)>) -> Value {
        let block = self.current_block();
        let phi = self.graph.add(Kind::Phi(self.graph.phi_arguments.len() as u32), [Value::UNUSED; 3], block);
        self.graph.phi_arguments.push(arguments);
        self.graph.blocks[block].phis.push(phi);
        phi
    }

    /// If these are the two short arms of the last branch, replaces that branch with selections and returns true.
    fn speculate(&mut self, edges: &[Edge]) -> bool {
        let [first, second] = edges else { return false };
        if second.from != self.current_block() || first.from + 1 != second.from || first.from == 0 {
            return false;
        }
        let before = first.from - 1;
        let Exit::Branch { test, if_true, if_false } = self.graph.blocks[before].exit else { return false };
        let bodies = || self.graph.blocks[first.from..].iter().flat_map(|arm| &arm.body);
        let changes = first.variables.iter().zip(&second.variables).filter(|(first, second)| first != second).count();
        let is_pure =
            |&value: &Value| matches!(self.graph[value].kind, Kind::Computed(operation) if operation.is_pure());
        if if_true.max(if_false) != second.from
            || bodies().count().max(changes) > MAX_SPECULATED
            || !bodies().all(is_pure)
        {
            return false;
        }

        for value in self.graph.blocks.split_off(first.from).into_iter().flat_map(|arm| arm.body) {
            self.graph[value].block = before as u32;
            self.graph.blocks[before].body.push(value);
        }
        self.graph.blocks[before].exit = Exit::End;
        self.forget_dominators_after(before);
        self.is_reachable = true;
        let [b, c] = test.operands;
        let condition = self.binary(test.comparison, b, c);
        let [taken, other] = if if_true == first.from { [first, second] } else { [second, first] };
        let pairs = taken.variables.iter().zip(&other.variables);
        self.variables = pairs
            .map(|(&taken, &other)| if taken == other { taken } else { self.select(condition, taken, other) })
            .collect();
        true
    }

    /// Starts a loop that may change these words of the variables.
    pub fn open_loop(&mut self, changed: Vec<usize>) -> OpenLoop {
        let before = self.current_block();
        let header = self.start_block(before);
        self.graph.blocks[before].exit = Exit::Jump(header);
        self.loop_headers.push(header);
        let mut phis = Vec::new();
        for word in changed {
            self.variables[word] = self.phi(vec![(before, self.variables[word])]);
            phis.push((word, self.variables[word]));
        }
        OpenLoop { header, phis }
    }

    /// Jumps back to the start of a loop.
    pub fn close_loop(&mut self, open: OpenLoop) {
        self.loop_headers.pop();
        // What was moved out of this loop alone is no longer kept in a register.
        let innermost = self.loop_headers.last().copied().unwrap_or(0);
        self.hoisted.retain(|&value| self.graph.block_of(value) < innermost);
        if !std::mem::take(&mut self.is_reachable) {
            return;
        }
        let last = self.current_block();
        self.graph.blocks[last].exit = Exit::Jump(open.header);
        for (word, phi) in open.phis {
            if let Kind::Phi(index) = self.graph[phi].kind {
                self.graph.phi_arguments[index as usize].push((last, self.variables[word]));
            }
        }
    }

    /// The pixel goes on for its neighbours' derivatives, but only for as long as they do.
    pub fn discard(&mut self) {
        self.apply(Operation::Discard, [Value::UNUSED; 3]);
    }
}
