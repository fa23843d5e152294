//! Programs that draw one part of a picture too large for the device. The vertex stage's positions are moved so that
//! the part fills the target, and the fragment stage's are moved back, so the shader cannot tell.

use std::sync::Arc;

use naga::{BinaryOperator, Binding, BuiltIn, Expression, Handle, Module, Statement, TypeInner};

use super::pipeline::Pipeline;
use super::pipeline_desc::{Code, PipelineDesc, Stages};
use super::plan::Variant;
use super::program::Program;
use crate::diagnostic::Diagnostic;
use crate::effect::{Content, Effect, Extent, Kind};
use crate::gpu::Gpu;
use crate::ir::{self, Value, Writer};

/// In pixels. A tile may reach past the edge of the whole.
#[derive(Clone, Copy, Debug)]
pub struct Tile {
    pub origin: [u32; 2],
    pub size: [u32; 2],
    pub whole: [u32; 2],
}

/// Fails, with the reason, if a pixel may depend on pixels outside its tile.
pub fn check_tiling(effect: &Effect) -> Result<(), Diagnostic> {
    for (layer, pass) in effect.all_passes() {
        for resource in pass.usage.reads.iter().chain(&pass.writes).map(|name| &layer.resources[name]) {
            let reason = match &resource.kind {
                Kind::Texture(Content::Buffer(buffer)) if matches!(buffer.extent, Extent::Scale(_)) => {
                    "is a buffer that grows with the picture"
                }
                Kind::Texture(Content::Screen | Content::SceneDepth | Content::PreviousFrame) => {
                    "reaches any pixel of the picture"
                }
                _ if pass.writes_screen && pass.writes.iter().any(|name| layer.resources[name].id == resource.id) => {
                    "is written while the picture is drawn"
                }
                _ => continue,
            };
            let message = format!("this effect cannot be drawn in tiles: `{}` {reason}", resource.name.text());
            return Err(resource.name.clone().error(message));
        }
    }
    Ok(())
}

impl Program {
    /// Builds, on this thread, the pipelines that draw `tile` of the screen.
    pub fn tiled(&self, gpu: &Gpu, tile: Tile) -> Result<Self, Diagnostic> {
        let mut program = self.clone();
        let passes = self.effect.all_passes().zip(&*self.routes).filter(|((_, pass), _)| pass.writes_screen);
        for ((_, pass), routes) in passes {
            for route in routes {
                let (job, Variant { pipeline_desc, .. }) =
                    (&mut program.jobs[route.main], &*self.jobs[route.main].variant);
                if !Arc::ptr_eq(&job.variant.pipeline_desc, pipeline_desc) {
                    continue;
                }
                let failure = |reason| pass.name.clone().error(format!("cannot draw this pass in tiles: {reason}"));
                let pipeline_desc = Arc::new(moved(pipeline_desc, tile).map_err(failure)?);
                job.pipeline = Arc::new(Pipeline::build(gpu, &pipeline_desc).map_err(failure)?);
                job.variant = Arc::new(Variant { pipeline_desc, ..Variant::clone(&job.variant) });
            }
        }
        Ok(program)
    }
}

fn moved(pipeline_desc: &PipelineDesc, tile: Tile) -> Result<PipelineDesc, String> {
    let Stages::Render { vertex, fragment } = &pipeline_desc.stages else { return Err("it is a compute pass".into()) };
    let wrapped = |code: &Code| {
        let module = match code {
            Code::Wgsl(text) => naga::front::wgsl::parse_str(text).map_err(|error| error.to_string())?,
            Code::Ir(module, _) => (**module).clone(),
        };
        Ok::<_, String>(Code::Ir(Box::new(wrap(module, tile)), Vec::new()))
    };
    let stages = Stages::Render { vertex: wrapped(vertex)?, fragment: fragment.as_ref().map(wrapped).transpose()? };
    PipelineDesc::new(&pipeline_desc.label, stages, pipeline_desc.fixed.clone(), pipeline_desc.bindings.clone(), false)
        .map_err(|error| error.to_string())
}

/// Puts a new entry point around the old one.
fn wrap(mut module: Module, tile: Tile) -> Module {
    let (function, mut outer) = ir::demote_entry_point(&mut module);
    let mut mover = Mover { module: &module, writer: Writer::new(&mut outer.expressions), tile };
    let pass_on = |(index, argument): (u32, &naga::FunctionArgument)| {
        let value = mover.writer.emit(Expression::FunctionArgument(index));
        mover.with_position(value, argument.ty, &argument.binding, Mover::move_to_whole)
    };
    let arguments = (0..).zip(&outer.arguments).map(pass_on).collect();
    let result = outer.result.as_ref().map(|_| mover.writer.emit(Expression::CallResult(function)));
    mover.writer.push(Statement::Call { function, arguments, result });
    let value = result.zip(outer.result.as_ref());
    let value = value.map(|(value, of)| mover.with_position(value, of.ty, &of.binding, Mover::move_to_tile));
    mover.writer.push(Statement::Return { value });
    outer.body = mover.writer.block;
    module.entry_points[0].function = outer;
    module
}

type Type = Handle<naga::Type>;

struct Mover<'a> {
    module: &'a Module,
    writer: Writer<'a>,
    tile: Tile,
}

impl Mover<'_> {
    fn vector(&mut self, ty: Type, numbers: [f64; 4]) -> Value {
        let components = numbers.map(|number| self.writer.emit(Expression::Literal(naga::Literal::F32(number as f32))));
        self.writer.emit(Expression::Compose { ty, components: components.into() })
    }

    /// `value`, with `change` applied to the `@builtin(position)` that it is or holds.
    fn with_position(
        &mut self,
        value: Value,
        ty: Type,
        binding: &Option<Binding>,
        change: fn(&mut Self, Value, Type) -> Value,
    ) -> Value {
        match (binding, &self.module.types[ty].inner) {
            (Some(Binding::BuiltIn(BuiltIn::Position { .. })), _) => change(self, value, ty),
            (None, TypeInner::Struct { members, .. }) => {
                let components = (0..).zip(members).map(|(index, member)| {
                    let part = self.writer.emit(Expression::AccessIndex { base: value, index });
                    self.with_position(part, member.ty, &member.binding, change)
                });
                let components = components.collect();
                self.writer.emit(Expression::Compose { ty, components })
            }
            _ => value,
        }
    }

    /// From pixels of the tile to those of the whole.
    fn move_to_whole(&mut self, position: Value, ty: Type) -> Value {
        let [x, y] = self.tile.origin.map(f64::from);
        let origin = self.vector(ty, [x, y, 0.0, 0.0]);
        self.writer.binary(position, BinaryOperator::Add, origin)
    }

    /// From the clip space of the whole to that of the tile.
    fn move_to_tile(&mut self, position: Value, ty: Type) -> Value {
        let Tile { origin, size, whole } = self.tile;
        let scale = [0, 1].map(|axis| f64::from(whole[axis]) / f64::from(size[axis]));
        let shift = [0, 1].map(|axis| scale[axis] - 2.0 * f64::from(origin[axis]) / f64::from(size[axis]) - 1.0);
        let w = self.writer.emit(Expression::AccessIndex { base: position, index: 3 });
        let terms = [(position, [scale[0], scale[1], 1.0, 1.0]), (w, [shift[0], -shift[1], 0.0, 0.0])];
        let [scaled, shifted] = terms.map(|(value, factors)| {
            let factors = self.vector(ty, factors);
            self.writer.binary(value, BinaryOperator::Multiply, factors)
        });
        self.writer.binary(scaled, BinaryOperator::Add, shifted)
    }
}
