//! This module measures how deep a shader's branches are nested once a driver has inlined its calls and removed its
//! early exits.

use naga::{Block, Module, Statement};

use crate::ir::{self, operands};

/// Returns the depth of a module's last entry point.
pub fn depth(module: &Module) -> usize {
    let mut depths = Vec::new();
    for function in ir::functions(module) {
        depths.push(depth_of(&function.body, &depths));
    }
    depths.pop().unwrap_or_default()
}

/// Returns the depth of a block. `callees` has the depth of each function that it may call.
pub fn depth_of(block: &Block, callees: &[usize]) -> usize {
    measure_block(block, callees, usize::MAX).depth
}

/// Returns whether nothing jumps out of a statement, and it is at most `limit` deep. A deeper one is not read whole.
pub fn is_self_contained(statement: &Statement, callees: &[usize], limit: usize) -> bool {
    let nesting = measure_statement(statement, callees, limit + 1);
    nesting.depth <= limit && nesting.jump.is_none()
}

/// The ways to leave a block early, from the nearest target to the furthest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Jump {
    Break,
    Continue,
    Return,
}

#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: usize,
    /// This is the furthest that the code may jump out of itself.
    jump: Option<Jump>,
}

/// Branches that are more than `reach` deep are not looked into.
fn measure_block(block: &Block, callees: &[usize], reach: usize) -> Nesting {
    let mut whole = Nesting::default();
    if reach == 0 {
        return whole;
    }
    // A driver moves what follows a branch that jumps into that branch's `else`, one level deeper.
    let mut jumps_so_far = 0;
    for statement in block {
        let own = measure_statement(statement, callees, reach);
        whole.depth = whole.depth.max(jumps_so_far + own.depth);
        whole.jump = whole.jump.max(own.jump);
        jumps_so_far += usize::from(own.jump.is_some());
    }
    whole
}

fn measure_statement(statement: &Statement, callees: &[usize], reach: usize) -> Nesting {
    let reach = reach - usize::from(matches!(statement, Statement::If { .. }));
    let blocks = operands::blocks(statement).into_iter();
    let inner: Vec<Nesting> = blocks.map(|block| measure_block(block, callees, reach)).collect();
    let inner_depth = inner.iter().map(|block| block.depth).max().unwrap_or(0);
    let jumps = inner.iter().filter_map(|block| block.jump);
    match statement {
        Statement::If { .. } => Nesting { depth: inner_depth + 1, jump: jumps.max() },
        Statement::Switch { .. } => {
            let escaping = jumps.filter(|&jump| jump > Jump::Break);
            Nesting { depth: inner_depth + escaping.clone().count().max(1), jump: escaping.max() }
        }
        Statement::Loop { .. } => {
            Nesting { depth: inner_depth, jump: jumps.filter(|&jump| jump > Jump::Continue).max() }
        }
        Statement::Call { function, .. } => Nesting { depth: callees[function.index()], jump: None },
        Statement::Break => Nesting { depth: 0, jump: Some(Jump::Break) },
        Statement::Continue => Nesting { depth: 0, jump: Some(Jump::Continue) },
        Statement::Return { .. } => Nesting { depth: 0, jump: Some(Jump::Return) },
        _ => Nesting { depth: inner_depth, jump: jumps.max() },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewrite::testing::fragment;

    fn depth_with(body: &str) -> usize {
        depth(&fragment("fn clamped(v: f32) -> f32 { var r = v; if v > 1.0 { r = 1.0; } return r; }", body))
    }

    #[test]
    fn branches_nest_inside_each_other_and_through_calls() {
        assert_eq!(depth_with("x += 1.0;"), 0);
        assert_eq!(depth_with(&"if x > 0.0 { x += 1.0; }".repeat(5)), 1);
        assert_eq!(depth_with("if x > 0.0 {} else if x > 1.0 {} else if x > 2.0 {}"), 3);
        assert_eq!(depth_with("if x > 0.0 { x = clamped(x); }"), 2);
    }

    #[test]
    fn each_early_exit_is_a_level_as_far_as_it_jumps() {
        assert_eq!(depth_with(&"if x > 0.0 { return vec4f(); }".repeat(5)), 5);
        assert_eq!(depth_with(&"loop { if x > 0.0 { break; } if x > 1.0 { continue; } }".repeat(5)), 2);
        let switch = |case: &str| format!("switch i32(x) {{ case 0 {{ {case} }} case 1 {{ {case} }} default {{}} }}");
        assert_eq!(depth_with(&switch("break;")), 1);
        assert_eq!(depth_with(&switch("return vec4f();")), 2);
    }
}
