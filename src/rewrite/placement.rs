//! This module lets one pipeline run at a lower resolution, or for only some of its workgroups.
//!
//! A uniform says how the draw or dispatch lies in the whole, and the stage's inputs are converted by it, so the
//! user's code cannot tell.

use naga::{
    AddressSpace, BinaryOperator, Binding, BuiltIn, DerivativeAxis, Expression, Module, Scalar, ShaderStage,
    StructMember, SwizzleComponent, TypeInner, VectorSize,
};

use crate::ir::{self, Global, Value, Writer};

pub const PLACEMENT_BINDING: naga::ResourceBinding = naga::ResourceBinding { group: 1, binding: 1 };

/// This is the uniform as shaders read it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Placement {
    /// A fragment's position is multiplied by this.
    scale: [f32; 4],
    first_workgroup: [u32; 4],
    /// The whole dispatch has this many more workgroups than the part.
    other_workgroups: [u32; 4],
}

/// These are the indices of the members of [`Placement`].
const SCALE: u32 = 0;
const FIRST_WORKGROUP: u32 = 1;
const OTHER_WORKGROUPS: u32 = 2;

impl Placement {
    pub const WHOLE: Self = Self { scale: [1.0; 4], first_workgroup: [0; 4], other_workgroups: [0; 4] };

    /// Describes a draw into a target of `size` that stands for one of the size `whole`.
    pub fn reduced(size: [u32; 2], whole: [u32; 2]) -> Self {
        let [x, y] = [0, 1].map(|axis| whole[axis] as f32 / size[axis] as f32);
        Self { scale: [x, y, 1.0, 1.0], ..Self::WHOLE }
    }

    /// Narrows it to a dispatch of the workgroups in `part`, out of `count` along `axis`.
    pub fn with_workgroups(mut self, axis: usize, part: std::ops::Range<u32>, count: u32) -> Self {
        self.first_workgroup[axis] = part.start;
        self.other_workgroups[axis] = count - (part.end - part.start);
        self
    }
}

/// Returns the WGSL that declares the uniform, for a stage of ours that follows it by itself.
pub fn declaration() -> String {
    let naga::ResourceBinding { group, binding } = PLACEMENT_BINDING;
    format!(
        "struct Placement {{ scale: vec4f, first_workgroup: vec4u, other_workgroups: vec4u }}
        @group({group}) @binding({binding}) var<uniform> placement: Placement;\n"
    )
}

/// Makes a module's entry point follow the uniform. A stage that cannot tell where it runs is left as it is.
pub fn follow_placement(module: &mut Module) {
    let entry = &module.entry_points[0];
    let workgroup_size = entry.workgroup_size;
    let is_vertex = entry.stage == ShaderStage::Vertex;
    let has_inputs = ir::inputs_of(module, &entry.function).iter().any(|input| Input::of(&input.binding).is_some());
    let is_derivative = |expression: &Expression| matches!(expression, Expression::Derivative { .. });
    let has_derivatives =
        ir::functions(module).any(|function| function.expressions.iter().any(|(_, it)| is_derivative(it)));
    if is_vertex || !has_inputs && !has_derivatives {
        return;
    }
    let uniform = add_uniform(module);
    if has_derivatives {
        scale_derivatives(module, uniform);
    }
    if has_inputs {
        ir::replace_inputs(module, |writer, input, value| {
            Some(match Input::of(&input.binding)? {
                Input::Position => {
                    let scale = read(writer, uniform, SCALE);
                    writer.binary(value, BinaryOperator::Multiply, scale)
                }
                Input::WorkgroupId => {
                    let first = read_xyz(writer, uniform, FIRST_WORKGROUP);
                    writer.binary(value, BinaryOperator::Add, first)
                }
                Input::GlobalInvocationId => {
                    let first = read_xyz(writer, uniform, FIRST_WORKGROUP);
                    let components = workgroup_size.map(|side| writer.number(side)).into();
                    let size = writer.emit(Expression::Compose { ty: input.ty, components });
                    let skipped = writer.binary(first, BinaryOperator::Multiply, size);
                    writer.binary(value, BinaryOperator::Add, skipped)
                }
                Input::WorkgroupCount => {
                    let others = read_xyz(writer, uniform, OTHER_WORKGROUPS);
                    writer.binary(value, BinaryOperator::Add, others)
                }
            })
        });
    }
}

/// These are the inputs that depend on the placement.
enum Input {
    Position,
    WorkgroupId,
    GlobalInvocationId,
    WorkgroupCount,
}

impl Input {
    fn of(binding: &Option<Binding>) -> Option<Self> {
        match binding {
            Some(Binding::BuiltIn(BuiltIn::Position { .. })) => Some(Self::Position),
            Some(Binding::BuiltIn(BuiltIn::WorkGroupId)) => Some(Self::WorkgroupId),
            Some(Binding::BuiltIn(BuiltIn::GlobalInvocationId)) => Some(Self::GlobalInvocationId),
            Some(Binding::BuiltIn(BuiltIn::NumWorkGroups)) => Some(Self::WorkgroupCount),
            _ => None,
        }
    }
}

fn add_uniform(module: &mut Module) -> Global {
    let scalars = [Scalar::F32, Scalar::U32, Scalar::U32];
    let members = (0..).zip(scalars).map(|(index, scalar)| StructMember {
        name: None,
        ty: ir::add_type(module, ir::vec4(scalar)),
        binding: None,
        offset: 16 * index,
    });
    let layout = TypeInner::Struct { members: members.collect(), span: size_of::<Placement>() as u32 };
    ir::add_global(module, layout, AddressSpace::Uniform, Some(PLACEMENT_BINDING))
}

fn read(writer: &mut Writer, uniform: Global, member: u32) -> Value {
    let pointer = writer.member(uniform, member);
    writer.load(pointer)
}

fn read_xyz(writer: &mut Writer, uniform: Global, member: u32) -> Value {
    let vector = read(writer, uniform, member);
    writer.emit(Expression::Swizzle { size: VectorSize::Tri, vector, pattern: SwizzleComponent::XYZW })
}

/// Makes derivatives those of a full-size pixel, so that lines keep their width. Textures still choose their mip level
/// by the real pixels, which filters them rightly.
fn scale_derivatives(module: &mut Module, uniform: Global) {
    ir::edit_functions(module, |editor| {
        for (value, expression) in editor.expressions() {
            let Expression::Derivative { axis, .. } = expression else { continue };
            let base = editor.add(Expression::GlobalVariable(uniform));
            let base = editor.add(Expression::AccessIndex { base, index: SCALE });
            // The two scales differ only by rounding, so either serves `fwidth`.
            let pointer = editor.add(Expression::AccessIndex { base, index: u32::from(axis == DerivativeAxis::Y) });
            let mut right = editor.add(Expression::Load { pointer });
            if let TypeInner::Vector { size, .. } = *editor.type_of(value) {
                right = editor.add(Expression::Splat { size, value: right });
            }
            let left = editor.add(expression);
            editor.replace(value, Expression::Binary { op: BinaryOperator::Divide, left, right });
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewrite::testing::{fragment, parse, validate};

    fn reads_placement(mut module: Module) -> bool {
        follow_placement(&mut module);
        validate(&module);
        module.global_variables.iter().any(|(_, variable)| variable.binding == Some(PLACEMENT_BINDING))
    }

    #[test]
    fn only_a_stage_that_can_tell_where_it_runs_reads_the_uniform() {
        assert!(reads_placement(fragment("fn edge(p: vec2f) -> vec2f { return fwidth(p); }", "x = edge(vec2(x)).y;")));
        assert!(reads_placement(parse(
            "@compute @workgroup_size(2, 3) fn main(@builtin(global_invocation_id) a: vec3u,
                @builtin(workgroup_id) b: vec3u, @builtin(num_workgroups) c: vec3u) {}"
        )));
        assert!(!reads_placement(parse(
            "@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f { return uv.xyxy; }"
        )));
    }
}
