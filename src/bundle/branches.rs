//! This module cuts a long chain of `else if`s into short ones.
//!
//! naga writes each `else if` one level deeper than the last. The text then grows with the square of the chain's
//! length, and compilers refuse it: SPIR-V allows 1,023 levels, and clang 256.

use naga::{Block, Expression, Function, Module, Span, Statement, Type, TypeInner, UniqueArena};

use crate::ir::{self, Value, Writer, operands};

const LONGEST_CHAIN: usize = 16;

/// One `if` of a chain.
struct Branch {
    /// These statements compute its condition.
    before: Block,
    condition: Value,
    accept: Block,
}

pub fn shorten_chains(module: &mut Module) {
    let mut types = std::mem::take(&mut module.types);
    for function in ir::functions_mut(module) {
        let mut body = std::mem::take(&mut function.body);
        let mut cutter = ChainCutter { function, types: &mut types, has_cut: false };
        cutter.visit(&mut body);
        // A compiler cannot tell that one of the cut branches returns, where all of them do.
        if cutter.has_cut
            && let Some(result) = &function.result
            && !body.last().is_some_and(Statement::is_terminator)
        {
            let zero = ir::emit(&mut function.expressions, &mut body, Expression::ZeroValue(result.ty));
            body.push(Statement::Return { value: Some(zero) }, Span::UNDEFINED);
        }
        function.body = body;
    }
    module.types = types;
}

struct ChainCutter<'a> {
    function: &'a mut Function,
    types: &'a mut UniqueArena<Type>,
    has_cut: bool,
}

impl ChainCutter<'_> {
    /// Walks from the outside in, unlike [`ir::rewrite`], since a chain must be seen whole from its first `if`.
    fn visit(&mut self, block: &mut Block) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            if let Statement::If { condition, accept, reject } = statement {
                block.extend_block(self.chain(Branch { before: Block::new(), condition, accept }, reject));
                continue;
            }
            for inner in operands::blocks_mut(&mut statement) {
                self.visit(inner);
            }
            block.push(statement, span);
        }
    }

    fn chain(&mut self, first: Branch, mut otherwise: Block) -> Block {
        let mut branches = vec![first];
        while let Some((Statement::If { condition, accept, reject }, before)) = otherwise.split_last_mut()
            && !before.iter().any(|statement| self.declares(statement))
        {
            let condition = *condition;
            let accept = std::mem::take(accept);
            let reject = std::mem::take(reject);
            let mut before = std::mem::replace(&mut otherwise, reject);
            before.cull(before.len() - 1..);
            branches.push(Branch { before, condition, accept });
        }
        for branch in &mut branches {
            self.visit(&mut branch.before);
            self.visit(&mut branch.accept);
        }
        self.visit(&mut otherwise);
        if branches.len() <= LONGEST_CHAIN { nested(branches, otherwise) } else { self.cut(branches, otherwise) }
    }

    /// Returns whether a statement may name a value, which would be out of scope after a cut.
    fn declares(&self, statement: &Statement) -> bool {
        let is_named = |value: Value| self.function.named_expressions.contains_key(&value);
        match statement {
            Statement::Emit(range) => range.clone().any(is_named),
            Statement::Call { result, .. } | Statement::Atomic { result, .. } => result.is_some_and(is_named),
            Statement::WorkGroupUniformLoad { result, .. } => is_named(*result),
            _ => false,
        }
    }

    /// Writes the chain in pieces, each of which runs only if the one before it has taken none of its branches.
    fn cut(&mut self, branches: Vec<Branch>, mut otherwise: Block) -> Block {
        self.has_cut = true;
        let ty = self.types.insert(Type { name: None, inner: TypeInner::Scalar(naga::Scalar::BOOL) }, Span::UNDEFINED);
        let mut writer = Writer::new(&mut self.function.expressions);
        let unmatched = writer.declare(&mut self.function.local_variables, Some("unmatched"), ty);
        writer.store_bool(unmatched, true);
        let mut branches = branches.into_iter().peekable();
        while branches.peek().is_some() {
            let piece = branches.by_ref().take(LONGEST_CHAIN).collect();
            let last_else = match branches.peek() {
                Some(_) => writer.nested(|writer| writer.store_bool(unmatched, true)),
                None => std::mem::take(&mut otherwise),
            };
            let is_unmatched = writer.load(unmatched);
            writer.when(is_unmatched, |writer| {
                writer.store_bool(unmatched, false);
                writer.block.extend_block(nested(piece, last_else));
            });
        }
        writer.block
    }
}

fn nested(branches: Vec<Branch>, otherwise: Block) -> Block {
    branches.into_iter().rev().fold(otherwise, |reject, Branch { mut before, condition, accept }| {
        before.push(Statement::If { condition, accept, reject }, Span::UNDEFINED);
        before
    })
}
