//! This module makes a probe test depth and stencil by itself.
//!
//! A stage that writes to a buffer runs before those tests, unless it asks otherwise, which wgpu cannot do on Metal or
//! DX12. A probe would there record the values of hidden surfaces.

use naga::{
    AddressSpace, BinaryOperator as Op, BuiltIn, Expression, Literal, MathFunction, Module, Scalar, ScalarKind,
    Statement, TypeInner,
};

use super::layout::PROBE_BINDING;
use crate::ir::{self, Global, Value, Writer};

/// A depth buffer of 24 bits has steps of this size.
const DEPTH_STEP: f32 = 1.0 / (1 << 24) as f32;
/// Depths that are this many steps apart count as equal, since a stored one has been rounded.
const ROUNDING_STEPS: f32 = 4.0;

/// This compares a fragment's value, on the left, with the stored one.
#[derive(Clone, Copy)]
pub enum Comparison {
    Constant(bool),
    Operator(Op),
}

#[derive(Clone, Copy)]
pub struct VisibilityTest {
    pub depth: Comparison,
    pub depth_bias: i32,
    pub slope_bias: f32,
    pub front_stencil: Comparison,
    pub back_stencil: Comparison,
    pub stencil_mask: u32,
    pub samples: u32,
}

/// Discards a fragment, before the probe's own code, unless one of its pixel's samples passes `test`. The stage gains
/// three bindings after the probe's output: the depth, the stencil and the stencil's reference.
pub fn add_visibility_test(module: &mut Module, test: VisibilityTest) {
    let binding = |offset| Some(naga::ResourceBinding { binding: PROBE_BINDING.binding + offset, ..PROBE_BINDING });
    let texture = |kind| {
        let class = naga::ImageClass::Sampled { kind, multi: test.samples > 1 };
        TypeInner::Image { dim: naga::ImageDimension::D2, arrayed: false, class }
    };
    let depths = ir::add_global(module, texture(ScalarKind::Float), AddressSpace::Handle, binding(1));
    let stencils = ir::add_global(module, texture(ScalarKind::Uint), AddressSpace::Handle, binding(2));
    let reference = ir::add_global(module, TypeInner::Scalar(Scalar::U32), AddressSpace::Uniform, binding(3));
    let position_type = ir::add_type(module, ir::vec4(Scalar::F32));
    let bool_type = ir::add_type(module, TypeInner::Scalar(Scalar::BOOL));
    ir::wrap_entry_point(module, 0, |wrapper| {
        let position = wrapper.builtin(BuiltIn::Position { invariant: false }, position_type);
        let is_front = wrapper.builtin(BuiltIn::FrontFacing, bool_type);
        let writer = &mut wrapper.writer;
        let fragment = Fragment::new(writer, test, position, is_front, reference);
        let mut is_visible = writer.emit(Expression::Literal(Literal::Bool(false)));
        for sample in 0..test.samples {
            let depth = fragment.load(writer, depths, sample);
            let stencil = fragment.load(writer, stencils, sample);
            let passes = fragment.passes(writer, depth, stencil);
            is_visible = writer.binary(is_visible, Op::LogicalOr, passes);
        }
        let is_hidden = writer.not(is_visible);
        writer.when(is_hidden, |writer| writer.push(Statement::Kill));
        wrapper.call()
    });
}

struct Fragment {
    test: VisibilityTest,
    pixel: Value,
    depth: Value,
    /// A stored depth within this of the fragment's counts as the same.
    tolerance: Value,
    is_front: Value,
    stencil_reference: Value,
}

impl Fragment {
    fn new(writer: &mut Writer, test: VisibilityTest, position: Value, is_front: Value, reference: Global) -> Self {
        let pattern = naga::SwizzleComponent::XYZW;
        let pixel = writer.emit(Expression::Swizzle { size: naga::VectorSize::Bi, vector: position, pattern });
        let depth = writer.part(position, 2);
        let axis = naga::DerivativeAxis::Width;
        let slope = writer.emit(Expression::Derivative { axis, ctrl: naga::DerivativeControl::None, expr: depth });
        // A sample lies up to half a pixel from the centre, and a bias may have moved what was stored.
        let pixels = float(writer, test.slope_bias.abs() + if test.samples > 1 { 0.5 } else { 0.0 });
        let by_slope = writer.binary(slope, Op::Multiply, pixels);
        let by_steps = float(writer, DEPTH_STEP * (ROUNDING_STEPS + test.depth_bias.unsigned_abs() as f32));
        let reference = writer.get(reference);
        Self {
            test,
            pixel: writer.convert(pixel, ScalarKind::Sint),
            depth,
            tolerance: writer.binary(by_slope, Op::Add, by_steps),
            is_front,
            stencil_reference: writer.with_number(reference, Op::And, test.stencil_mask),
        }
    }

    fn load(&self, writer: &mut Writer, texture: Global, sample: u32) -> Value {
        let image = writer.emit(Expression::GlobalVariable(texture));
        let index = Some(writer.emit(Expression::Literal(Literal::I32(sample as i32))));
        let (sample, level) = if self.test.samples > 1 { (index, None) } else { (None, index) };
        let texel =
            writer.emit(Expression::ImageLoad { image, coordinate: self.pixel, array_index: None, sample, level });
        writer.part(texel, 0)
    }

    fn passes(&self, writer: &mut Writer, stored_depth: Value, stored_stencil: Value) -> Value {
        let arg = writer.binary(self.depth, Op::Subtract, stored_depth);
        let distance =
            writer.emit(Expression::Math { fun: MathFunction::Abs, arg, arg1: None, arg2: None, arg3: None });
        let is_same = writer.binary(distance, Op::LessEqual, self.tolerance);
        let depth = writer.select(is_same, stored_depth, self.depth);
        let depth_passes = compare(writer, depth, self.test.depth, stored_depth);

        let stencil = writer.with_number(stored_stencil, Op::And, self.test.stencil_mask);
        let front_passes = compare(writer, self.stencil_reference, self.test.front_stencil, stencil);
        let back_passes = compare(writer, self.stencil_reference, self.test.back_stencil, stencil);
        let stencil_passes = writer.select(self.is_front, front_passes, back_passes);
        writer.binary(depth_passes, Op::LogicalAnd, stencil_passes)
    }
}

fn float(writer: &mut Writer, number: f32) -> Value {
    writer.emit(Expression::Literal(Literal::F32(number)))
}

fn compare(writer: &mut Writer, left: Value, comparison: Comparison, right: Value) -> Value {
    match comparison {
        Comparison::Constant(holds) => writer.emit(Expression::Literal(Literal::Bool(holds))),
        Comparison::Operator(op) => writer.binary(left, op, right),
    }
}
