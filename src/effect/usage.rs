//! What an entry point touches, through everything that it calls.

use std::collections::HashSet;
use std::ops::Range;

use naga::{Block, Expression, Function, Handle, Module, Statement, TypeInner};

#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// The resources by name, other than uniforms.
    pub reads: Vec<String>,
    pub writes: Vec<String>,
    /// The bytes of each uniform that it reads, as finely as the members of the outermost struct.
    pub uniforms: Vec<(String, Range<usize>)>,
    pub discards: bool,
}

impl Usage {
    pub fn add_entry_point(&mut self, module: &Module, info: &naga::valid::ModuleInfo, index: usize) {
        use naga::valid::GlobalUse;
        for (handle, variable) in module
            .global_variables
            .iter()
            .filter(|(_, variable)| variable.binding.is_some() && variable.space != naga::AddressSpace::Uniform)
        {
            let (used, name) = (info.get_entry_point(index)[handle], variable.name.clone().unwrap_or_default());
            let writes = used.intersects(GlobalUse::WRITE | GlobalUse::ATOMIC);
            for (list, applies) in [
                (&mut self.writes, writes),
                (&mut self.reads, !used.is_empty() && (!writes || used.contains(GlobalUse::READ))),
            ] {
                if applies && !list.contains(&name) {
                    list.push(name.clone());
                }
            }
        }
        let (mut waiting, mut seen) = (vec![&module.entry_points[index].function], HashSet::new());
        while let Some(function) = waiting.pop() {
            self.add_uniforms(module, function);
            visit(&function.body, &mut |statement| match statement {
                Statement::Kill => self.discards = true,
                Statement::Call { function, .. } if seen.insert(*function) => {
                    waiting.push(&module.functions[*function])
                }
                _ => {}
            });
        }
    }

    fn add_uniforms(&mut self, module: &Module, function: &Function) {
        for (_, expression) in function.expressions.iter() {
            let (base, member) = match *expression {
                Expression::AccessIndex { base, index } => (base, Some(index as usize)),
                Expression::Access { base, .. } | Expression::Load { pointer: base } => (base, None),
                _ => continue,
            };
            let Expression::GlobalVariable(handle) = function.expressions[base] else { continue };
            let variable = &module.global_variables[handle];
            let bytes = match (&module.types[variable.ty].inner, member) {
                (TypeInner::Struct { members, span }, Some(index)) => {
                    members[index].offset as usize..members.get(index + 1).map_or(*span, |next| next.offset) as usize
                }
                _ => 0..usize::MAX,
            };
            let read = (variable.name.clone().unwrap_or_default(), bytes);
            if variable.space == naga::AddressSpace::Uniform && !self.uniforms.contains(&read) {
                self.uniforms.push(read);
            }
        }
    }
}

/// Each struct member that the code names, as the struct's type and the member's index.
pub fn members(module: &Module, info: &naga::valid::ModuleInfo) -> HashSet<(Handle<naga::Type>, usize)> {
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entry_points =
        module.entry_points.iter().enumerate().map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    let mut used = HashSet::new();
    for (function, info) in functions.chain(entry_points) {
        for (_, expression) in function.expressions.iter() {
            let Expression::AccessIndex { base, index } = *expression else { continue };
            let ty = match *info[base].ty.inner_with(&module.types) {
                TypeInner::Pointer { base: pointee, .. } => Some(pointee),
                _ => info[base].ty.handle(),
            };
            used.extend(ty.map(|ty| (ty, index as usize)));
        }
    }
    used
}

/// Calls `see` for every statement in `block`, however deep.
fn visit<'a>(block: &'a Block, see: &mut impl FnMut(&'a Statement)) {
    for statement in block {
        see(statement);
        match statement {
            Statement::Block(inner) => visit(inner, see),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                visit(first, see);
                visit(second, see);
            }
            Statement::Switch { cases, .. } => cases.iter().for_each(|case| visit(&case.body, see)),
            _ => {}
        }
    }
}
