//! The inputs `global_invocation_index` and `workgroup_index`. naga's parser sees each as a `@location` that nobody uses.

use naga::BinaryOperator as Op;
use naga::{Binding, BuiltIn, Expression, FunctionArgument, Module, Scalar, ShaderStage, TypeInner, VectorSize};

use crate::ir::{self, Wrapper};

const INVOCATION: u32 = 1 << 30;
const WORKGROUP: u32 = INVOCATION + 1;

/// The attribute that stands in for the built-in input of this name.
pub fn stand_in(builtin: &str) -> Option<String> {
    let location = match builtin {
        "global_invocation_index" => INVOCATION,
        "workgroup_index" => WORKGROUP,
        _ => return None,
    };
    Some(format!("@location({location})"))
}

fn location(binding: &Binding) -> Option<u32> {
    if let Binding::Location { location, .. } = *binding { Some(location) } else { None }
}

pub fn compute(module: &mut Module) -> Result<(), super::SyntaxError> {
    for index in 0..module.entry_points.len() {
        let entry = &module.entry_points[index];
        let inputs = ir::inputs_of(module, &entry.function);
        let takes = |wanted| inputs.iter().any(|input| input.binding.as_ref().and_then(location) == Some(wanted));
        if entry.stage != ShaderStage::Compute || !takes(INVOCATION) && !takes(WORKGROUP) {
            continue;
        }
        if let Some(size) =
            entry.workgroup_size_overrides.iter().flatten().flatten().next().filter(|_| takes(INVOCATION))
        {
            let message = "`global_invocation_index` needs a `@workgroup_size` that names no override";
            return Err(super::SyntaxError::at(module.global_expressions.get_span(*size), message.into()));
        }
        let size = entry.workgroup_size;
        let ty = ir::add_type(module, TypeInner::Vector { size: VectorSize::Tri, scalar: Scalar::U32 });
        let linear_index = |wrapper: &mut Wrapper, input: &FunctionArgument| {
            let (id, size) = match location(input.binding.as_ref()?)? {
                INVOCATION => (wrapper.builtin(BuiltIn::GlobalInvocationId, ty), size),
                WORKGROUP => (wrapper.builtin(BuiltIn::WorkGroupId, ty), [1; 3]),
                _ => return None,
            };
            let groups = wrapper.builtin(BuiltIn::NumWorkGroups, ty);
            let writer = &mut wrapper.writer;
            let mut linear = writer.emit(Expression::AccessIndex { base: id, index: 2 });
            for axis in [1, 0] {
                let count = writer.emit(Expression::AccessIndex { base: groups, index: axis });
                let side = writer.with_number(count, Op::Multiply, size[axis as usize]);
                let start = writer.binary(linear, Op::Multiply, side);
                let along = writer.emit(Expression::AccessIndex { base: id, index: axis });
                linear = writer.binary(start, Op::Add, along);
            }
            Some(linear)
        };
        ir::wrap_entry_point(module, index, |wrapper| wrapper.call_with(linear_index));
    }
    Ok(())
}
