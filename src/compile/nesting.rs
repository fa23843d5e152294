//! How deep a shader's branches are nested once a driver has inlined its calls and taken out its early exits.

use naga::{Block, Module, Statement};

use crate::ir::{self, operands};

pub fn depth(module: &Module) -> usize {
    let mut depths = Vec::new();
    ir::functions(module).for_each(|function| depths.push(depth_of(&function.body, &depths)));
    depths.pop().unwrap_or_default()
}

/// `functions` has the depth of each function that the block may call.
pub fn depth_of(block: &Block, functions: &[usize]) -> usize {
    measure(block, functions, usize::MAX).0
}

/// Whether nothing jumps out of a statement, and it is at most `limit` deep. A deeper one is not read to its end.
pub fn is_self_contained(statement: &Statement, functions: &[usize], limit: usize) -> bool {
    let (depth, exit) = measure_statement(statement, functions, limit + 1);
    depth <= limit && exit.is_none()
}

/// The furthest that a block may jump.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    None,
    Break,
    Continue,
    Return,
}

/// What follows a branch that exits becomes its `else`. Branches more than `reach` deep are not looked into.
fn measure(block: &Block, functions: &[usize], reach: usize) -> (usize, Exit) {
    let (mut deepest, mut around, mut furthest) = (0, 0, Exit::None);
    for statement in block.iter().filter(|_| reach > 0) {
        let (own, exit) = measure_statement(statement, functions, reach);
        deepest = deepest.max(around + own);
        around += usize::from(exit.is_some());
        furthest = exit.map_or(furthest, |exit| exit.max(furthest));
    }
    (deepest, furthest)
}

fn measure_statement(statement: &Statement, functions: &[usize], reach: usize) -> (usize, Option<Exit>) {
    let reach = reach - usize::from(matches!(statement, Statement::If { .. }));
    let inner: Vec<_> = operands::blocks(statement).into_iter().map(|it| measure(it, functions, reach)).collect();
    let below = inner.iter().map(|&(depth, _)| depth).max().unwrap_or(0);
    let past = |caught: Exit| inner.iter().map(|&(_, exit)| exit).filter(move |&exit| exit > caught);
    match statement {
        Statement::If { .. } => (below + 1, past(Exit::None).max()),
        Statement::Switch { .. } => (below + past(Exit::Break).count().max(1), past(Exit::Break).max()),
        Statement::Loop { .. } => (below, past(Exit::Continue).max()),
        Statement::Call { function, .. } => (functions[function.index()], None),
        Statement::Break => (0, Some(Exit::Break)),
        Statement::Continue => (0, Some(Exit::Continue)),
        Statement::Return { .. } => (0, Some(Exit::Return)),
        _ => (below, past(Exit::None).max()),
    }
}
