//! Lets a software driver skip the heavy part of a shader for the pixels that never reach it.
//!
//! Lavapipe can run every branch, and each loop once, for every pixel, and only mask the results: a
//! bounding test or an early return then saves nothing. What it does skip is pixels that fail the
//! stencil test. So a light copy of the shader, which discards wherever the real one would enter a
//! loop, draws first and marks its pixels; the real one then draws only the rest. The picture is the same.

use naga::{Block, Expression, Module, SampleLevel, Span, Statement};

use crate::ir;

/// Below this many operations, a second pipeline takes longer to compile than it ever saves in a frame.
const WORTHWHILE_COST: usize = 800;
/// The light copy may cost this fraction of the real shader, which bounds the loss where it draws nothing.
const LIGHTER_BY: usize = 8;

/// The light copy of a module with one fragment entry point, if it has one that pays.
pub fn light_copy(module: &Module) -> Option<Module> {
    let full_cost = ir::cost(module);
    if full_cost < WORTHWHILE_COST || ir::writes_resources(module) {
        return None;
    }
    let mut light = module.clone();
    // A function comes after those that it calls.
    let mut always_discards = Vec::new();
    for (_, function) in light.functions.iter_mut() {
        always_discards.push(cut_loops(&mut function.body, &always_discards) == Exit::Discards);
    }
    if cut_loops(&mut light.entry_points[0].function.body, &always_discards) == Exit::Discards {
        return None;
    }
    naga::compact::compact(&mut light, naga::compact::KeepUnused::No);
    (ir::cost(&light) <= full_cost / LIGHTER_BY && !reads_neighbours(&light)).then_some(light)
}

#[derive(Clone, Copy, PartialEq)]
enum Exit {
    /// On every path.
    Discards,
    MayReturn,
    RunsOn,
}

/// Puts a discard in place of the first loop on each path, and drops what follows it.
fn cut_loops(block: &mut Block, always_discards: &[bool]) -> Exit {
    let mut exit = Exit::RunsOn;
    for index in 0..block.len() {
        let cut = |inner| cut_loops(inner, always_discards);
        let exits = match block.get_mut(index) {
            Some(Statement::Loop { .. }) => vec![Exit::Discards],
            Some(Statement::Call { function, .. }) if always_discards[function.index()] => vec![Exit::Discards],
            Some(Statement::Return { .. } | Statement::Break) => vec![Exit::MayReturn],
            Some(Statement::Block(inner)) => vec![cut(inner)],
            Some(Statement::If { accept, reject, .. }) => vec![cut(accept), cut(reject)],
            Some(Statement::Switch { cases, .. }) => cases.iter_mut().map(|case| cut(&mut case.body)).collect(),
            _ => continue,
        };
        if exits.contains(&Exit::MayReturn) {
            exit = Exit::MayReturn;
        } else if exits.iter().all(|&exit| exit == Exit::Discards) {
            block.cull(index..);
            block.push(Statement::Kill, Span::UNDEFINED);
            return if exit == Exit::MayReturn { exit } else { Exit::Discards };
        }
    }
    exit
}

/// A derivative would be wrong beside a pixel that the light copy has discarded.
fn reads_neighbours(module: &Module) -> bool {
    ir::functions(module).flat_map(|function| function.expressions.iter()).any(|(_, expression)| {
        matches!(
            expression,
            Expression::Derivative { .. }
                | Expression::ImageSample { level: SampleLevel::Auto | SampleLevel::Bias(_), .. }
        )
    })
}
