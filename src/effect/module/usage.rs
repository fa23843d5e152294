//! Finds what an entry point reads and writes, through everything that it calls.

use std::collections::HashSet;
use std::ops::Range;

use naga::valid::GlobalUse;
use naga::{Expression, Function, Handle, Module, Statement, TypeInner};

use crate::ir;

#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// `reads` and `writes` name the resources other than uniforms.
    pub reads: Vec<String>,
    pub writes: Vec<String>,
    /// These are the bytes of each uniform that it reads, as finely as the members of the outermost struct.
    pub uniforms: Vec<(String, Range<usize>)>,
    pub discards: bool,
}

impl Usage {
    pub fn add_entry_point(&mut self, module: &Module, info: &naga::valid::ModuleInfo, index: usize) {
        for (handle, variable) in module.global_variables.iter() {
            if variable.binding.is_none() || variable.space == naga::AddressSpace::Uniform {
                continue;
            }
            let used = info.get_entry_point(index)[handle];
            let name = variable.name.clone().unwrap_or_default();
            let writes = used.intersects(GlobalUse::WRITE | GlobalUse::ATOMIC);
            let reads = if writes { used.contains(GlobalUse::READ) } else { !used.is_empty() };
            if writes && !self.writes.contains(&name) {
                self.writes.push(name.clone());
            }
            if reads && !self.reads.contains(&name) {
                self.reads.push(name);
            }
        }
        let mut waiting = vec![&module.entry_points[index].function];
        let mut seen = HashSet::new();
        while let Some(function) = waiting.pop() {
            self.add_uniforms(module, function);
            ir::visit(&function.body, &mut |statement, _| match statement {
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

/// Returns each struct member that the code names, as the struct's type and the member's index.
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
