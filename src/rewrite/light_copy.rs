//! This module lets a driver that runs untaken branches skip the heavy part of a shader for pixels that never reach it.
//!
//! On such a driver a bounding test or an early return saves nothing. What it does skip is pixels that fail the stencil
//! test. So a light copy of the shader, which discards wherever the real one would enter a loop, draws first and marks
//! its pixels. The real one then draws only the rest, and the picture is the same.

use naga::{Block, Expression, Module, SampleLevel, Span, Statement};

use crate::ir;

/// Below this many operations, a second pipeline takes longer to compile than it ever saves in a frame.
const WORTHWHILE_COST: usize = 800;
/// The light copy must be this many times cheaper than the real shader, which bounds the loss where it draws nothing.
const LIGHTER_BY: usize = 8;

/// Returns the light copy of a module with one fragment entry point, if it has one that pays.
pub fn light_copy(module: &Module) -> Option<Module> {
    let full_cost = ir::cost(module);
    if full_cost < WORTHWHILE_COST || ir::writes_resources(module) {
        return None;
    }
    let mut light = module.clone();
    let mut outcomes = Vec::new();
    for function in ir::functions_mut(&mut light) {
        outcomes.push(cut_loops(&mut function.body, &outcomes));
    }
    if outcomes.last() == Some(&BlockEnd::AlwaysDiscards) {
        return None;
    }
    naga::compact::compact(&mut light, naga::compact::KeepUnused::No);
    (ir::cost(&light) <= full_cost / LIGHTER_BY && !reads_neighbours(&light)).then_some(light)
}

/// How a block ends once its loops are cut.
#[derive(Clone, Copy, PartialEq)]
enum BlockEnd {
    AlwaysDiscards,
    /// Some path leaves by a `return` or a `break`.
    MayLeave,
    FallsThrough,
}

/// Puts a discard in place of the first loop on each path, and drops what follows it.
/// `callees` has the end of each function that the block may call.
fn cut_loops(block: &mut Block, callees: &[BlockEnd]) -> BlockEnd {
    let mut end = BlockEnd::FallsThrough;
    for index in 0..block.len() {
        let cut = |inner| cut_loops(inner, callees);
        let paths = match block.get_mut(index) {
            Some(Statement::Loop { .. }) => vec![BlockEnd::AlwaysDiscards],
            Some(Statement::Call { function, .. }) if callees[function.index()] == BlockEnd::AlwaysDiscards => {
                vec![BlockEnd::AlwaysDiscards]
            }
            Some(Statement::Return { .. } | Statement::Break) => vec![BlockEnd::MayLeave],
            Some(Statement::Block(inner)) => vec![cut(inner)],
            Some(Statement::If { accept, reject, .. }) => vec![cut(accept), cut(reject)],
            Some(Statement::Switch { cases, .. }) => cases.iter_mut().map(|case| cut(&mut case.body)).collect(),
            _ => continue,
        };
        if paths.contains(&BlockEnd::MayLeave) {
            end = BlockEnd::MayLeave;
        } else if paths.iter().all(|&path| path == BlockEnd::AlwaysDiscards) {
            block.cull(index..);
            block.push(Statement::Kill, Span::UNDEFINED);
            return if end == BlockEnd::MayLeave { end } else { BlockEnd::AlwaysDiscards };
        }
    }
    end
}

/// Returns whether a module takes derivatives, which would be wrong beside a pixel that the light copy has discarded.
fn reads_neighbours(module: &Module) -> bool {
    ir::functions(module).flat_map(|function| function.expressions.iter()).any(|(_, expression)| {
        matches!(
            expression,
            Expression::Derivative { .. }
                | Expression::ImageSample { level: SampleLevel::Auto | SampleLevel::Bias(_), .. }
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewrite::testing::{fragment, validate};

    fn light_copy_after(start: &str) -> Option<Module> {
        let heavy_loop = format!("while x < 9.0 {{ {} }}", "x = sin(x) + 1.0;".repeat(WORTHWHILE_COST));
        light_copy(&fragment("", &format!("{start} {heavy_loop}")))
    }

    #[test]
    fn only_pixels_that_return_early_and_need_no_neighbours_get_a_light_copy() {
        let light = light_copy_after("if x > 4.0 { return vec4f(); }").unwrap();
        validate(&light);
        assert!(ir::discards(&light.entry_points[0].function));
        assert!(light_copy_after("x += 1.0;").is_none());
        assert!(light_copy_after("if dpdx(x) > 4.0 { return vec4f(); }").is_none());
    }
}
