//! This module lowers what reads textures, and derivatives.

use naga::ScalarKind::{Float, Uint};
use naga::{
    DerivativeAxis, DerivativeControl, Expression, ImageClass, ImageDimension, ImageQuery, SampleLevel, TypeInner,
};

use super::shape::Shape;
use super::state::{Data, Lowering, MISTYPED, Meaning, Scope};
use crate::bytecode::graph::{Kind, Value};
use crate::bytecode::operation::Operation;
use crate::bytecode::resource::{Read, ReadMode, SLOTS, SlotKind};
use crate::bytecode::unsupported::{Result, Unsupported};
use crate::ir;

impl Lowering<'_> {
    /// Reads a slot, and returns the four channels. The first three arguments are the instruction's operands.
    pub fn read(&mut self, read: Read, arguments: &[Value]) -> [Value; 4] {
        let mut operands = [0, 1, 2].map(|index| arguments.get(index).copied().unwrap_or(Value::UNUSED));
        operands[0] = self.builder.in_register(operands[0]);
        for (register, &argument) in (0..).zip(arguments.iter().skip(operands.len())) {
            self.builder.here(Kind::Argument(register), [Value::UNUSED, argument, Value::UNUSED]);
        }
        let read = self.builder.here(Kind::Read(read), operands);
        [0, 1, 2, 3].map(|channel| self.builder.here(Kind::Texel(channel), [read, Value::UNUSED, Value::UNUSED]))
    }

    /// Lowers an expression that samples, loads or measures a texture.
    pub fn texture(&mut self, scope: &mut Scope, expression: &Expression) -> Result<Data> {
        let zero = self.builder.zero;
        match *expression {
            Expression::ImageSample { gather: Some(_), .. } => Err(Unsupported::Feature("`textureGather`")),
            Expression::ImageSample { offset: Some(_), .. } => Err(Unsupported::Feature("a texture offset")),
            Expression::ImageSample { clamp_to_edge: true, .. } => {
                Err(Unsupported::Feature("`textureSampleBaseClampToEdge`"))
            }
            Expression::ImageSample { image, sampler, coordinate, array_index, level, depth_ref, .. } => {
                let slot = self.slot(scope, image, Some(sampler))?;
                let kind = SLOTS[usize::from(slot)];
                let (mode, numbers) = match (depth_ref, level) {
                    (Some(depth), _) => (ReadMode::SampleLevel, self.words_of_all(scope, [Some(depth)])?),
                    _ if kind == SlotKind::ShadowMaps => return Err(PLAIN_DEPTH),
                    (_, SampleLevel::Auto) => (ReadMode::SampleBias, vec![zero]),
                    (_, SampleLevel::Bias(bias)) => (ReadMode::SampleBias, self.words_of_all(scope, [Some(bias)])?),
                    (_, SampleLevel::Zero) => (ReadMode::SampleLevel, vec![zero]),
                    (_, SampleLevel::Exact(level)) => (ReadMode::SampleLevel, self.words_of_all(scope, [Some(level)])?),
                    (_, SampleLevel::Gradient { x, y }) if kind == SlotKind::Plane => {
                        (ReadMode::SampleGradient, [vec![zero], self.words_of_all(scope, [Some(x), Some(y)])?].concat())
                    }
                    (_, SampleLevel::Gradient { .. }) => {
                        return Err(Unsupported::Feature("`textureSampleGrad` on a texture that is not 2D"));
                    }
                };
                let place = self.words_of_all(scope, [Some(coordinate), array_index])?;
                let texel = self.read(Read { slot, mode }, &[place, numbers].concat());
                Ok(self.make_from(Shape::vector(Float, if depth_ref.is_some() { 1 } else { 4 }), &texel))
            }
            Expression::ImageLoad { image, coordinate, array_index, level, .. } => {
                let slot = self.slot(scope, image, None)?;
                if SLOTS[usize::from(slot)] == SlotKind::ShadowMaps {
                    return Err(PLAIN_DEPTH);
                }
                let arguments = self.words_of_all(scope, [Some(coordinate), array_index, level])?;
                let texel = self.read(Read { slot, mode: ReadMode::Load }, &arguments);
                Ok(self.make_from(Shape::vector(Float, 4), &texel))
            }
            Expression::ImageQuery { image, query } => {
                let slot = self.slot(scope, image, None)?;
                let sides = if SLOTS[usize::from(slot)] == SlotKind::Volume { 3 } else { 2 };
                let (level, channels) = match query {
                    ImageQuery::Size { level } => (level.map_or(Ok(zero), |level| self.word(scope, level))?, 0..sides),
                    ImageQuery::NumLayers => (zero, 2..3),
                    ImageQuery::NumLevels => (zero, 3..4),
                    ImageQuery::NumSamples => return Err(MISTYPED),
                };
                let size = self.read(Read { slot, mode: ReadMode::Size }, &[Value::UNUSED, Value::UNUSED, level]);
                Ok(self.make_from(Shape::vector(Uint, channels.len() as u32), &size[channels]))
            }
            _ => Err(MISTYPED),
        }
    }

    fn slot(&mut self, scope: &mut Scope, image: ir::Value, sampler: Option<ir::Value>) -> Result<u8> {
        let module = self.module;
        let mut variable_of = |handle| match self.meaning(scope, handle)? {
            Meaning::Handle(global) => {
                let variable = &module.global_variables[global];
                Ok((variable.binding.ok_or(MISTYPED)?.binding, &module.types[variable.ty].inner))
            }
            _ => Err(MISTYPED),
        };
        let (texture, ty) = variable_of(image)?;
        let sampler = sampler.map(variable_of).transpose()?.map(|(binding, _)| binding);
        self.slots.assign(slot_kind(ty)?, texture, sampler)
    }

    /// Returns the words of those expressions that are given, one after another.
    fn words_of_all<const N: usize>(
        &mut self,
        scope: &mut Scope,
        expressions: [Option<ir::Value>; N],
    ) -> Result<Vec<Value>> {
        let mut words = Vec::new();
        for expression in expressions.into_iter().flatten() {
            let data = self.data(scope, expression)?;
            words.extend(self.words_of(data));
        }
        Ok(words)
    }

    pub fn derivative(&mut self, axis: DerivativeAxis, control: DerivativeControl, of: Data) -> Data {
        let [across, down] = match control {
            DerivativeControl::None | DerivativeControl::Fine => [Operation::DpdxFine, Operation::DpdyFine],
            DerivativeControl::Coarse => [Operation::DpdxCoarse, Operation::DpdyCoarse],
        };
        self.zip(Float, [of], |builder, [word]| match axis {
            DerivativeAxis::X => builder.unary(across, word),
            DerivativeAxis::Y => builder.unary(down, word),
            DerivativeAxis::Width => {
                let [across, down] = [across, down].map(|operation| {
                    let slope = builder.unary(operation, word);
                    builder.function(Operation::Absolute, slope)
                });
                builder.add(across, down)
            }
        })
    }
}

const PLAIN_DEPTH: Unsupported = Unsupported::Feature("a depth texture without a comparison");

fn slot_kind(ty: &TypeInner) -> Result<SlotKind> {
    const FLOATS: ImageClass = ImageClass::Sampled { kind: Float, multi: false };
    let &TypeInner::Image { dim, arrayed, class } = ty else { return Err(MISTYPED) };
    match (class, dim, arrayed) {
        (FLOATS, ImageDimension::D2, false) => Ok(SlotKind::Plane),
        (FLOATS, ImageDimension::D2, true) => Ok(SlotKind::Layers),
        (FLOATS, ImageDimension::D3, false) => Ok(SlotKind::Volume),
        (FLOATS, ImageDimension::Cube, false) => Ok(SlotKind::Cube),
        (ImageClass::Depth { multi: false }, ImageDimension::D2, true) => Ok(SlotKind::ShadowMaps),
        _ => Err(Unsupported::Feature("a rare type of texture")),
    }
}
