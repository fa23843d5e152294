//! This module finds the variables that code may store to.

use naga::{Block, Expression, FastHashSet, Function, Handle, LocalVariable, Module, Statement};

use crate::ir::{self, Global};

/// What a pointer points into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Root {
    Global(Global),
    Local(Handle<LocalVariable>),
    Argument(u32),
}

#[derive(Default)]
struct FunctionWrites {
    /// It or a function that it calls may store to these.
    globals: FastHashSet<Global>,
    locals_in_parts: FastHashSet<Handle<LocalVariable>>,
}

#[derive(Default)]
pub struct Writes {
    /// These are in the order of [`ir::functions`].
    functions: Vec<FunctionWrites>,
    globals_in_parts: FastHashSet<Global>,
}

impl Writes {
    pub fn new(module: &Module) -> Self {
        let mut writes = Self::default();
        for function in ir::functions(module) {
            let mut found = FunctionWrites::default();
            let mut globals_in_parts = Vec::new();
            writes.visit(function, &function.body, &mut |root, is_part| match root {
                Root::Global(global) => {
                    found.globals.insert(global);
                    globals_in_parts.extend(is_part.then_some(global));
                }
                Root::Local(local) => found.locals_in_parts.extend(is_part.then_some(local)),
                Root::Argument(_) => {}
            });
            writes.functions.push(found);
            writes.globals_in_parts.extend(globals_in_parts);
        }
        writes
    }

    /// Shows `see` each variable that `block` may store to, and whether the store may be to a part of it.
    pub fn visit(&self, function: &Function, block: &Block, see: &mut impl FnMut(Root, bool)) {
        ir::visit(block, &mut |statement, _| match statement {
            Statement::Store { pointer, .. } => {
                let is_part = !matches!(
                    function.expressions[*pointer],
                    Expression::GlobalVariable(_) | Expression::LocalVariable(_)
                );
                root_of(function, *pointer).into_iter().for_each(|root| see(root, is_part));
            }
            Statement::Call { function: callee, arguments, .. } => {
                arguments.iter().filter_map(|&argument| root_of(function, argument)).for_each(|root| see(root, true));
                self.functions[callee.index()].globals.iter().for_each(|&global| see(Root::Global(global), false));
            }
            _ => {}
        });
    }

    pub fn stores_to_part_of_global(&self, global: Global) -> bool {
        self.globals_in_parts.contains(&global)
    }

    /// `function` is an index in the order of [`ir::functions`].
    pub fn stores_to_part_of_local(&self, function: usize, local: Handle<LocalVariable>) -> bool {
        self.functions[function].locals_in_parts.contains(&local)
    }
}

fn root_of(function: &Function, mut pointer: ir::Value) -> Option<Root> {
    loop {
        match function.expressions[pointer] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => pointer = base,
            Expression::GlobalVariable(global) => return Some(Root::Global(global)),
            Expression::LocalVariable(local) => return Some(Root::Local(local)),
            Expression::FunctionArgument(index) => return Some(Root::Argument(index)),
            _ => return None,
        }
    }
}
