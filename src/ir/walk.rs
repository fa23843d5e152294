//! This module visits the functions of a module and the statements of a block, always in the same order.

use naga::{Block, Function, Module, Span, Statement};

use super::operands;

/// Returns every function of a module, each after those that it calls, with the entry points last.
pub fn functions(module: &Module) -> impl Iterator<Item = &Function> {
    let entry_points = module.entry_points.iter().map(|entry| &entry.function);
    module.functions.iter().map(|(_, function)| function).chain(entry_points)
}

pub fn functions_mut(module: &mut Module) -> impl Iterator<Item = &mut Function> {
    let entry_points = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    module.functions.iter_mut().map(|(_, function)| function).chain(entry_points)
}

/// Shows `see` every statement of a block, each after those inside it.
pub fn visit<'a>(block: &'a Block, see: &mut impl FnMut(&'a Statement, Span)) {
    for (statement, span) in block.span_iter() {
        for inner in operands::blocks(statement) {
            visit(inner, see);
        }
        see(statement, *span);
    }
}

/// Lets `change` edit each statement in place, in the order of [`visit`].
pub fn visit_mut(block: &mut Block, change: &mut impl FnMut(&mut Statement, Span)) {
    for (statement, span) in block.span_iter_mut() {
        for inner in operands::blocks_mut(statement) {
            visit_mut(inner, change);
        }
        change(statement, span.map_or(Span::UNDEFINED, |span| *span));
    }
}

/// Returns whether `holds` is true of a statement at any depth of a block.
pub fn any(block: &Block, holds: impl Fn(&Statement) -> bool) -> bool {
    let mut found = false;
    visit(block, &mut |statement, _| found |= holds(statement));
    found
}

/// Returns whether a function has a `discard` of its own.
pub fn discards(function: &Function) -> bool {
    any(&function.body, |statement| matches!(statement, Statement::Kill))
}
