//! This module removes the values that nothing needs.

use super::graph::{Graph, Kind, Value};

/// Returns how often each value is read by those that are needed. A side effect counts as a reader.
pub fn count_readers(graph: &Graph) -> Vec<u32> {
    let has_side_effect = |value: &Value| match graph[*value].kind {
        Kind::Computed(operation) => operation.has_side_effect(),
        Kind::Argument(_) => true,
        _ => false,
    };
    let mut pending = graph.tables.clone();
    for block in &graph.blocks {
        pending.extend(block.body.iter().copied().filter(has_side_effect).chain(graph.reads_at_exit(block)));
    }
    let mut readers = vec![0; graph.value_count()];
    while let Some(value) = pending.pop() {
        readers[value.index()] += 1;
        if readers[value.index()] == 1 {
            pending.extend(graph[value].operands);
            pending.extend(graph.arguments(value).iter().map(|&(_, argument)| argument));
        }
    }
    readers
}

/// Removes what is not needed from the blocks, and fills in their moves. Returns for each value whether it is needed.
pub fn remove_dead_code(graph: &mut Graph) -> Vec<bool> {
    let is_needed: Vec<_> = count_readers(graph).into_iter().map(|readers| readers > 0).collect();
    let mut blocks = std::mem::take(&mut graph.blocks);
    for index in 0..blocks.len() {
        blocks[index].body.retain(|value| is_needed[value.index()]);
        blocks[index].phis.retain(|value| is_needed[value.index()]);
        for phi in blocks[index].phis.clone() {
            for &(from, argument) in graph.arguments(phi) {
                blocks[from].moves.push((phi, argument));
            }
        }
    }
    graph.blocks = blocks;
    is_needed
}
