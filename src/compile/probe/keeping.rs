//! Which values a probe keeps in variables until its end, since a driver is slow to compile each store to the log.

use std::collections::{BTreeMap, HashSet};

use naga::{Module, Statement};

use super::log::PART_BITS;
use super::sites::Marked;
use crate::ir;

/// The stores to the log that a driver can compile in a few seconds: a GPU's, and a software one.
const MOST_STORES: [usize; 2] = [4000, 250];
/// A software driver's time grows with their square, and is minutes past this.
const MOST_SOFTWARE_STORES: usize = 1500;
/// Leaves some of the log's spare entries for the values that are stored at once.
const MOST_KEPT: usize = 3500;

/// The entries of one function.
#[derive(Default)]
struct Entries {
    /// How often the function is inlined.
    copies: usize,
    /// Those that are made once at most, and the others.
    single: Vec<u32>,
    repeated: Vec<u32>,
}

/// By entry, whether it can be made again, which then loses its earlier values.
pub fn kept(module: &Module, marked: &Marked, stores_are_slow: bool) -> Result<BTreeMap<u32, bool>, String> {
    let (mut functions, mut kept) = (survey(module, marked), BTreeMap::new());
    functions.sort_by_key(|entries| entries.copies);
    let (mut wanted, mut stores) = (0_usize, 0);
    for Entries { copies, mut single, repeated } in functions {
        // A GPU has too few registers to keep what it need not.
        if stores_are_slow {
            kept.extend(single.drain(..).map(|id| (id, false)));
        }
        let count = copies.saturating_mul(single.len() + repeated.len());
        wanted = wanted.saturating_add(count);
        if copies > 1 && wanted > MOST_STORES[usize::from(stores_are_slow)] {
            kept.extend(repeated.into_iter().map(|id| (id, true)));
        } else {
            stores += count;
        }
    }
    if kept.len() > MOST_KEPT {
        Err(format!("it has {} values to keep, and the log has room for {MOST_KEPT} at most", kept.len()))
    } else if stores_are_slow && stores > MOST_SOFTWARE_STORES {
        Err(format!("it has {stores} values in loops, and a software driver can log {MOST_SOFTWARE_STORES} at most"))
    } else {
        Ok(kept)
    }
}

fn survey(module: &Module, marked: &Marked) -> Vec<Entries> {
    let functions: Vec<_> = ir::functions(module).collect();
    let (mut copies, mut is_looped) = (vec![0_usize; functions.len()], vec![false; functions.len()]);
    copies[functions.len() - 1] = 1;
    let survey = |(index, function): (usize, &&naga::Function)| {
        let (mut entries, mut in_loops) = (Entries { copies: copies[index], ..Entries::default() }, HashSet::new());
        ir::visit(&function.body, &mut |statement, _| {
            if let Statement::Loop { body, continuing, .. } = statement {
                for block in [body, continuing] {
                    ir::visit(block, &mut |inner, _| _ = in_loops.insert(std::ptr::from_ref(inner)));
                }
            }
        });
        ir::visit(&function.body, &mut |statement, span| {
            let repeats = entries.copies > 1 || is_looped[index] || in_loops.contains(&std::ptr::from_ref(statement));
            if let Statement::Call { function, .. } = statement {
                copies[function.index()] = copies[function.index()].saturating_add(entries.copies);
                is_looped[function.index()] |= repeats;
            }
            let parts = |site: usize| {
                (0..marked.sites[site].parts.len().max(1) as u32).map(move |part| (site as u32) << PART_BITS | part)
            };
            let list = if repeats { &mut entries.repeated } else { &mut entries.single };
            list.extend(marked.site_at(statement, span).into_iter().flat_map(parts));
        });
        entries
    };
    functions.iter().enumerate().rev().map(survey).collect()
}
