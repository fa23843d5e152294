//! Points the spans of a module that was parsed from a rewritten text at the original.

use naga::{Arena, Block, Module, Span};

use crate::ir::{self, operands};
use crate::syntax::splice::Spliced;

pub fn restore(module: &mut Module, spliced: &Spliced) {
    ir::replace_types(module, |_, _, span| *span = original(*span, spliced));
    of_arena(&mut module.constants, spliced);
    of_arena(&mut module.overrides, spliced);
    of_arena(&mut module.global_variables, spliced);
    of_arena(&mut module.global_expressions, spliced);
    of_arena(&mut module.functions, spliced);
    for function in ir::functions_mut(module) {
        of_arena(&mut function.local_variables, spliced);
        of_arena(&mut function.expressions, spliced);
        of_block(&mut function.body, spliced);
    }
}

fn original(span: Span, spliced: &Spliced) -> Span {
    span.to_range().map_or(span, |range| spliced.original(range).into())
}

/// An arena's spans cannot be changed, but filling it again in the same order gives the same handles.
fn of_arena<T>(arena: &mut Arena<T>, spliced: &Spliced) {
    for (_, item, span) in arena.take().drain() {
        arena.append(item, original(span, spliced));
    }
}

fn of_block(block: &mut Block, spliced: &Spliced) {
    for (statement, span) in block.span_iter_mut() {
        span.into_iter().for_each(|span| *span = original(*span, spliced));
        operands::blocks_mut(statement).into_iter().for_each(|inner| of_block(inner, spliced));
    }
}
