//! This module carries a mesh's second set of uvs to `<material>`, past a vertex stage that knows nothing of them.

use naga::{
    Binding, Expression, FunctionArgument, FunctionResult, Interpolation, Module, Sampling, Scalar, StructMember,
    TypeInner, VectorSize,
};

use crate::ir;

/// `<material>` reads them from this private variable, which keeps its name in an extracted stage.
pub const SECOND_UV: &str = "material_second_uv";

const PAIR: TypeInner = TypeInner::Vector { size: VectorSize::Bi, scalar: Scalar::F32 };

/// Makes `vertex` pass on the attribute at `location`, and `fragment` store it, unless `fragment` never reads it.
pub fn carry_second_uv(vertex: &mut Module, fragment: &mut Module, location: u32) {
    let mut variables = fragment.global_variables.iter();
    let is_wanted = |variable: &naga::GlobalVariable| {
        variable.name.as_deref() == Some(SECOND_UV) && fragment.types[variable.ty].inner == PAIR
    };
    let Some((variable, _)) = variables.find(|(_, variable)| is_wanted(variable)) else { return };
    drop(variables);
    let Some(varying) = add_output(vertex, location) else { return };
    let input = pair_at(fragment, varying);
    ir::wrap_entry_point(fragment, 0, |wrapper| {
        let uv = wrapper.input(&input);
        wrapper.writer.set(variable, uv);
        wrapper.call()
    });
}

fn pair_at(module: &mut Module, location: u32) -> FunctionArgument {
    let binding = Binding::Location {
        location,
        interpolation: Some(Interpolation::Perspective),
        sampling: Some(Sampling::Center),
        blend_src: None,
        per_primitive: false,
    };
    FunctionArgument { name: None, ty: ir::add_type(module, PAIR), binding: Some(binding) }
}

/// Returns the location of the new output. A stage that returns no struct has no `Surface`, and gets none.
fn add_output(vertex: &mut Module, attribute: u32) -> Option<u32> {
    let result = vertex.entry_points[0].function.result.as_ref()?;
    let TypeInner::Struct { mut members, span } = vertex.types[result.ty].inner.clone() else { return None };
    let is_taken = |wanted: u32| {
        members
            .iter()
            .any(|member| matches!(member.binding, Some(Binding::Location { location, .. }) if location == wanted))
    };
    let varying = (0..).find(|&location| !is_taken(location))?;
    let old_members = members.len() as u32;
    let FunctionArgument { ty, binding, .. } = pair_at(vertex, varying);
    members.push(StructMember { name: None, ty, binding, offset: span });
    // The struct holds the position, so its size is a multiple of 16.
    let ty = ir::add_type(vertex, TypeInner::Struct { members, span: span + 16 });
    let input = pair_at(vertex, attribute);
    ir::wrap_entry_point(vertex, 0, |wrapper| {
        let outputs = wrapper.call()?;
        let mut components: Vec<_> = (0..old_members).map(|index| wrapper.writer.part(outputs, index)).collect();
        components.push(wrapper.input(&input));
        Some(wrapper.writer.emit(Expression::Compose { ty, components }))
    });
    vertex.entry_points[0].function.result = Some(FunctionResult { ty, binding: None });
    Some(varying)
}
