//! Gathers the uniforms of a file into one, where a pass has more of them than a device can bind.

use std::collections::{HashMap, HashSet};

use naga::{AddressSpace, Expression, Module, ResourceBinding, StructMember, TypeInner};

use super::pass::Pass;
use crate::effect::parameters::flat_values::MAX_UNIFORM_BYTES;
use crate::effect::parameters::uniforms::{Field, Uniform, Uniforms};
use crate::ir;

/// Every WebGPU device binds twelve uniforms for a stage, and two of those hold the lifted numbers and the placement.
const MAX_BOUND_UNIFORMS: usize = 10;

#[derive(Debug)]
pub struct Gathered {
    pub uniform: Uniform,
    /// These are the name and the offset of each uniform that it holds.
    members: Vec<(String, usize)>,
}

impl Gathered {
    /// No WGSL name holds a space.
    pub const NAME: &str = "gathered uniforms";

    /// Takes as many uniforms as fit, the smallest first. Nothing is gathered if every pass can bind its own.
    pub fn of(uniforms: &Uniforms, passes: &[Pass]) -> Option<Self> {
        let count = |pass: &Pass| pass.usage.uniforms.iter().map(|(name, _)| name).collect::<HashSet<_>>().len();
        let crowded = passes.iter().find(|pass| count(pass) > MAX_BOUND_UNIFORMS)?;
        let mut by_size: Vec<_> = uniforms.iter().filter(|(_, uniform)| !uniform.is_material).collect();
        by_size.sort_by_key(|(_, uniform)| uniform.size);
        let mut all = Uniform { name: crowded.name.clone(), size: 0, fields: Vec::new(), is_material: false };
        let mut members = Vec::new();
        for (name, uniform) in by_size {
            if all.size + uniform.padded_size() > MAX_UNIFORM_BYTES as usize {
                break;
            }
            let moved = |field: &Field| Field { offset: all.size + field.offset, ..field.clone() };
            let fields: Vec<Field> = uniform.fields.iter().map(moved).collect();
            all.fields.extend(fields);
            members.push((name.clone(), all.size));
            all.size += uniform.padded_size();
        }
        Some(Self { uniform: all, members })
    }

    /// Makes the module read each of those uniforms as a member of the one.
    pub fn apply(&self, module: &mut Module) {
        let named = module
            .global_variables
            .iter()
            .filter_map(|(handle, variable)| Some((variable.name.clone()?, (handle, variable.ty))));
        let variables: HashMap<_, _> = named.collect();
        let mut indices = HashMap::new();
        let mut members = Vec::new();
        for (name, offset) in &self.members {
            let (handle, ty) = variables[name];
            indices.insert(handle, members.len() as u32);
            members.push(StructMember { name: None, ty, binding: None, offset: *offset as u32 });
        }
        // Each pass numbers its bindings anew, so this one need only differ from the others.
        let binding = ResourceBinding { group: u32::MAX, binding: 0 };
        let inner = TypeInner::Struct { members, span: self.uniform.size as u32 };
        let gathered = ir::add_global(module, inner, AddressSpace::Uniform, Some(binding));
        module.global_variables[gathered].name = Some(Self::NAME.into());
        ir::edit_functions(module, |editor| {
            for (handle, expression) in editor.expressions() {
                if let Expression::GlobalVariable(variable) = expression
                    && let Some(&index) = indices.get(&variable)
                {
                    let base = editor.add(Expression::GlobalVariable(gathered));
                    editor.replace(handle, Expression::AccessIndex { base, index });
                }
            }
        });
    }
}
