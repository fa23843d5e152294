//! This module measures what a shader asks of a driver: its operations, its memory and its writes.

use naga::{AddressSpace, Block, ImageClass, Module, Statement, StorageAccess, TypeInner};

use super::walk::{functions, visit};

/// Counts the operations in a block. `function_costs` has the count of each function that it may call.
fn block_cost(block: &Block, function_costs: &[usize]) -> usize {
    let mut cost = 0_usize;
    visit(block, &mut |statement, _| {
        if let Statement::Call { function, .. } = statement {
            cost = cost.saturating_add(function_costs[function.index()]);
        }
        cost = cost.saturating_add(1);
    });
    cost
}

/// Counts the operations in each of [`functions`], once every call is inlined.
pub fn costs(module: &Module) -> Vec<usize> {
    let mut costs = Vec::new();
    for function in functions(module) {
        costs.push(block_cost(&function.body, &costs));
    }
    costs
}

/// Counts the operations in the last entry point, once every call is inlined.
pub fn cost(module: &Module) -> usize {
    costs(module).pop().unwrap_or_default()
}

/// Counts the bytes of all variables that are not resources.
pub fn own_memory(module: &Module) -> u64 {
    let globals = module.global_variables.iter().filter(|(_, global)| global.binding.is_none());
    let locals = functions(module).flat_map(|function| function.local_variables.iter());
    let types = globals.map(|(_, global)| global.ty).chain(locals.map(|(_, local)| local.ty));
    types.map(|ty| u64::from(module.types[ty].inner.size(module.to_ctx()))).sum()
}

/// Returns whether a module has a writable storage buffer, or any storage texture.
pub fn writes_resources(module: &Module) -> bool {
    module.global_variables.iter().any(|(_, variable)| match variable.space {
        AddressSpace::Storage { access } => access.contains(StorageAccess::STORE),
        _ => matches!(module.types[variable.ty].inner, TypeInner::Image { class: ImageClass::Storage { .. }, .. }),
    })
}
