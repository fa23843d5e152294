//! This module makes a shader draw one part of a picture that is too large for the device.
//!
//! The vertex stage's positions are moved so that the part fills the target, and the fragment stage's are moved back,
//! so the user's code cannot tell.

use naga::{BinaryOperator, Binding, Expression, Handle, Literal, Module, Type, TypeInner};

use crate::ir::{self, Value, Wrapper, Writer};

/// A part of a picture, in pixels. It may reach past the edge of the whole.
#[derive(Clone, Copy, Debug)]
pub struct Tile {
    pub origin: [u32; 2],
    pub size: [u32; 2],
    pub whole: [u32; 2],
}

/// Makes a module's vertex or fragment stage draw `tile`.
pub fn draw_tile(module: &mut Module, tile: Tile) {
    let output = module.entry_points[0].function.result.clone();
    ir::wrap_entry_point(module, 0, |wrapper| {
        let result = wrapper.call_with(|wrapper, input| {
            ir::is_position(&input.binding).then(|| {
                let position = wrapper.input(input);
                pixel_in_whole(&mut wrapper.writer, position, input.ty, tile)
            })
        })?;
        output.map(|output| move_output(wrapper, result, output.ty, &output.binding, tile))
    });
}

/// Returns a stage's output with the `@builtin(position)` that it is, or holds, moved to the tile.
fn move_output(wrapper: &mut Wrapper, output: Value, ty: Handle<Type>, binding: &Option<Binding>, tile: Tile) -> Value {
    if ir::is_position(binding) {
        return clip_position_in_tile(&mut wrapper.writer, output, ty, tile);
    }
    let TypeInner::Struct { members, .. } = &wrapper.module.types[ty].inner else { return output };
    let mut components = Vec::new();
    for (index, member) in (0..).zip(members) {
        let part = wrapper.writer.part(output, index);
        components.push(move_output(wrapper, part, member.ty, &member.binding, tile));
    }
    wrapper.writer.emit(Expression::Compose { ty, components })
}

fn vector(writer: &mut Writer, ty: Handle<Type>, numbers: [f64; 4]) -> Value {
    let components = numbers.map(|number| writer.emit(Expression::Literal(Literal::F32(number as f32))));
    writer.emit(Expression::Compose { ty, components: components.into() })
}

/// Converts a position from the tile's pixels to those of the whole.
fn pixel_in_whole(writer: &mut Writer, position: Value, ty: Handle<Type>, tile: Tile) -> Value {
    let [x, y] = tile.origin.map(f64::from);
    let origin = vector(writer, ty, [x, y, 0.0, 0.0]);
    writer.binary(position, BinaryOperator::Add, origin)
}

/// Converts a position from the clip space of the whole to that of the tile.
fn clip_position_in_tile(writer: &mut Writer, position: Value, ty: Handle<Type>, tile: Tile) -> Value {
    let Tile { origin, size, whole } = tile;
    let scale = [0, 1].map(|axis| f64::from(whole[axis]) / f64::from(size[axis]));
    let shift = [0, 1].map(|axis| scale[axis] - 2.0 * f64::from(origin[axis]) / f64::from(size[axis]) - 1.0);
    let scale = vector(writer, ty, [scale[0], scale[1], 1.0, 1.0]);
    let scaled = writer.binary(position, BinaryOperator::Multiply, scale);
    // Clip space has y upwards, and is divided by w afterwards.
    let shift = vector(writer, ty, [shift[0], -shift[1], 0.0, 0.0]);
    let w = writer.part(position, 3);
    let shift = writer.binary(w, BinaryOperator::Multiply, shift);
    writer.binary(scaled, BinaryOperator::Add, shift)
}
