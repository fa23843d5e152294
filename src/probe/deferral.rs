//! This module chooses the values that a probe *defers*: it keeps them in variables and logs them once, at its end,
//! since a driver is slow to compile each store to the log.

use std::collections::{BTreeMap, HashSet};

use naga::{Block, Module, Statement};

use super::marked_module::MarkedModule;
use super::site::SitePart;
use crate::ir;

/// A driver whose time is quadratic takes minutes over more stores than this.
const MAX_QUADRATIC_STORES: usize = 1500;
/// This leaves some of the log's spare entries for the values that are stored at once.
const MAX_DEFERRED: usize = 3500;

/// How a driver's compile time grows with the number of stores to a buffer.
#[derive(Clone, Copy, PartialEq)]
pub enum StoreCost {
    Linear,
    Quadratic,
}

impl StoreCost {
    /// Returns how many stores the driver compiles in a few seconds.
    fn affordable_stores(self) -> usize {
        match self {
            Self::Linear => 4000,
            Self::Quadratic => 250,
        }
    }
}

/// How often a fragment can compute a value. Deferring a repeated one loses its earlier values.
#[derive(Clone, Copy, PartialEq)]
pub enum Frequency {
    AtMostOnce,
    Repeated,
}

/// The values that one function logs.
#[derive(Default)]
struct FunctionValues {
    /// The function is inlined this many times.
    copies: usize,
    at_most_once: Vec<SitePart>,
    repeated: Vec<SitePart>,
}

pub fn choose(
    module: &Module,
    marked: &MarkedModule,
    cost: StoreCost,
) -> Result<BTreeMap<SitePart, Frequency>, String> {
    let mut functions = values_by_function(module, marked);
    functions.sort_by_key(|values| values.copies);
    let mut deferred = BTreeMap::new();
    let mut wanted_stores = 0_usize;
    let mut stores = 0;
    for FunctionValues { copies, mut at_most_once, repeated } in functions {
        // Deferring these loses nothing, but a GPU has too few registers to keep what it need not.
        if cost == StoreCost::Quadratic {
            deferred.extend(at_most_once.drain(..).map(|id| (id, Frequency::AtMostOnce)));
        }
        let count = copies.saturating_mul(at_most_once.len() + repeated.len());
        wanted_stores = wanted_stores.saturating_add(count);
        if copies > 1 && wanted_stores > cost.affordable_stores() {
            deferred.extend(repeated.into_iter().map(|id| (id, Frequency::Repeated)));
        } else {
            stores += count;
        }
    }
    if deferred.len() > MAX_DEFERRED {
        Err(format!("it has {} values to keep, and the log has room for {MAX_DEFERRED} at most", deferred.len()))
    } else if cost == StoreCost::Quadratic && stores > MAX_QUADRATIC_STORES {
        Err(format!("it has {stores} values in loops, and a software driver can log {MAX_QUADRATIC_STORES} at most"))
    } else {
        Ok(deferred)
    }
}

/// Lists the values of each function, starting with the entry point, so that callers come before those that they call.
fn values_by_function(module: &Module, marked: &MarkedModule) -> Vec<FunctionValues> {
    let functions: Vec<_> = ir::functions(module).collect();
    let mut copies = vec![0_usize; functions.len()];
    copies[functions.len() - 1] = 1;
    let mut is_called_repeatedly = vec![false; functions.len()];
    let mut all_values = Vec::new();
    for (index, function) in functions.iter().enumerate().rev() {
        let mut values = FunctionValues { copies: copies[index], ..FunctionValues::default() };
        let function_repeats = values.copies > 1 || is_called_repeatedly[index];
        let in_loops = statements_in_loops(&function.body);
        ir::visit(&function.body, &mut |statement, span| {
            let repeats = function_repeats || in_loops.contains(&std::ptr::from_ref(statement));
            if let Statement::Call { function, .. } = statement {
                copies[function.index()] = copies[function.index()].saturating_add(values.copies);
                is_called_repeatedly[function.index()] |= repeats;
            }
            if let Some(site) = marked.site_at(statement, span) {
                let list = if repeats { &mut values.repeated } else { &mut values.at_most_once };
                list.extend((0..marked.sites[site].entries()).map(|part| SitePart { site, part }));
            }
        });
        all_values.push(values);
    }
    all_values
}

/// Returns the address of each statement that is inside a loop. Statements have no other identity.
fn statements_in_loops(block: &Block) -> HashSet<*const Statement> {
    let mut in_loops = HashSet::new();
    ir::visit(block, &mut |statement, _| {
        if let Statement::Loop { body, continuing, .. } = statement {
            for block in [body, continuing] {
                ir::visit(block, &mut |inner, _| _ = in_loops.insert(std::ptr::from_ref(inner)));
            }
        }
    });
    in_loops
}
