//! This module finds the values that must be in registers when each block starts.

use super::graph::{BlockIndex, Graph, Value};
use super::unsupported::{Result, Unsupported};

/// Returns the values that each block needs from earlier ones. It gives up once a block needs more than `limit`,
/// which keeps its time in proportion to the code.
pub fn live_at_entries(graph: &Graph, limit: usize) -> Result<Vec<Vec<Value>>> {
    let mut predecessors = vec![Vec::new(); graph.blocks.len()];
    let mut uses: Vec<(Value, BlockIndex)> = Vec::new();
    for (index, block) in graph.blocks.iter().enumerate() {
        for successor in block.successors() {
            predecessors[successor].push(index);
        }
        let in_body = block.body.iter().flat_map(|&value| graph.reads(value));
        let at_exit = graph.reads_at_exit(block).filter(|&value| graph.needs_register(value));
        uses.extend(in_body.chain(at_exit).filter(|&value| graph.block_of(value) != index).map(|value| (value, index)));
    }
    // With each value's uses together, a block that already has the value has it last.
    uses.sort_unstable();

    let mut live = vec![Vec::new(); graph.blocks.len()];
    let mut pending = Vec::new();
    for (value, user) in uses {
        pending.push(user);
        while let Some(block) = pending.pop() {
            if block == graph.block_of(value) || live[block].last() == Some(&value) {
                continue;
            }
            if live[block].len() == limit {
                return Err(Unsupported::TooManyValues);
            }
            live[block].push(value);
            pending.extend(&predecessors[block]);
        }
    }
    Ok(live)
}
