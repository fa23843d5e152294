//! Adds code at a fragment stage's sites, such as that which paints a value.

use naga::BinaryOperator as Op;
use naga::{
    AddressSpace, Binding, BuiltIn, Expression, Handle, Module, Scalar, ScalarKind, Statement, Type, TypeInner,
};

use super::PROBE_BINDING;
use super::sites::{Marked, Role};
use crate::effect::Part;
use crate::ir::{self, Global, Value, Writer};

pub const PAINT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Float;
/// In the first channel, where the value was never computed.
pub const UNPAINTED: f32 = -3e38;

/// Of the site and part that is `painted`, or else of the rounds of all loops.
pub fn add_painting(module: &mut Module, marked: &Marked, painted: Option<(usize, usize)>) {
    let color = ir::add_type(module, vector_of(Scalar::F32));
    let shown = ir::add_global(module, vector_of(Scalar::F32), AddressSpace::Private, None);
    at_sites(module, marked, |writer, site, value| match (painted, value) {
        (Some((wanted, part)), Some(value)) if wanted == site => {
            let convert = |writer: &mut Writer, expr| {
                writer.emit(Expression::As { expr, kind: ScalarKind::Float, convert: Some(4) })
            };
            let value = widened(writer, value, &marked.sites[site].parts[part], color, convert);
            writer.set(shown, value);
        }
        (None, _) if marked.sites[site].role == Role::Round => {
            let (count, one) = (writer.get(shown), splat(writer, 1.0));
            let count = writer.binary(count, Op::Add, one);
            writer.set(shown, count);
        }
        _ => {}
    });
    paint_at_the_end(module, shown, color, if painted.is_some() { UNPAINTED } else { 0.0 });
}

pub(super) fn vector_of(scalar: Scalar) -> TypeInner {
    TypeInner::Vector { size: naga::VectorSize::Quad, scalar }
}

fn splat(writer: &mut Writer, number: f32) -> Value {
    let value = writer.emit(Expression::Literal(naga::Literal::F32(number)));
    writer.emit(Expression::Splat { size: naga::VectorSize::Quad, value })
}

/// Lets `note` write code for each site.
pub(super) fn at_sites(module: &mut Module, marked: &Marked, mut note: impl FnMut(&mut Writer, usize, Option<Value>)) {
    for function in ir::functions_mut(module) {
        ir::rewrite(&mut function.expressions, &mut function.body, &mut |writer, statement, span| {
            let site = marked.site_at(&statement, span);
            let value = match statement {
                Statement::Loop { .. } => {
                    writer.block.push(statement, span);
                    return site.into_iter().for_each(|site| note(writer, site, None));
                }
                Statement::Store { value, .. } => Some(value),
                Statement::Return { value } => value,
                _ => None,
            };
            site.into_iter().for_each(|site| note(writer, site, value));
            writer.block.push(statement, span);
        });
    }
}

/// One part of `value` as a vector of four. Its last component is repeated.
pub(super) fn widened(
    writer: &mut Writer,
    value: Value,
    part: &Part,
    ty: Handle<Type>,
    convert: impl Fn(&mut Writer, Value) -> Value,
) -> Value {
    let base = part.path.iter().fold(value, |base, &index| writer.emit(Expression::AccessIndex { base, index }));
    let base = convert(writer, base);
    let last = part.shape.rows as u32 - 1;
    let component = |index: u32| {
        if last == 0 { base } else { writer.emit(Expression::AccessIndex { base, index: index.min(last) }) }
    };
    let components = (0..4).map(component).collect();
    writer.emit(Expression::Compose { ty, components })
}

/// A fragment that is discarded paints nothing.
fn paint_at_the_end(module: &mut Module, shown: Global, color: Handle<Type>, at_first: f32) {
    let class =
        naga::ImageClass::Storage { format: naga::StorageFormat::Rgba32Float, access: naga::StorageAccess::STORE };
    let image = TypeInner::Image { dim: naga::ImageDimension::D2, arrayed: false, class };
    let image = ir::add_global(module, image, AddressSpace::Handle, Some(PROBE_BINDING));
    let (function, mut outer) = ir::demote_entry_point(module);
    let is_position = |binding: &Option<Binding>| matches!(binding, Some(Binding::BuiltIn(BuiltIn::Position { .. })));
    let mut writer = Writer::new(&mut outer.expressions);
    let arguments: Vec<_> =
        (0..outer.arguments.len() as u32).map(|index| writer.emit(Expression::FunctionArgument(index))).collect();
    let given =
        outer.arguments.iter().zip(&arguments).find_map(|(argument, &base)| match &module.types[argument.ty].inner {
            TypeInner::Struct { members, .. } => {
                let index = members.iter().position(|member| is_position(&member.binding))? as u32;
                Some(writer.emit(Expression::AccessIndex { base, index }))
            }
            _ => is_position(&argument.binding).then_some(base),
        });
    let vector = given.unwrap_or_else(|| {
        let binding = Some(Binding::BuiltIn(BuiltIn::Position { invariant: false }));
        outer.arguments.push(naga::FunctionArgument { name: None, ty: color, binding });
        writer.emit(Expression::FunctionArgument(arguments.len() as u32))
    });
    let start = splat(&mut writer, at_first);
    writer.set(shown, start);
    let result = outer.result.is_some().then(|| writer.emit(Expression::CallResult(function)));
    writer.push(Statement::Call { function, arguments, result });
    let expr =
        writer.emit(Expression::Swizzle { size: naga::VectorSize::Bi, vector, pattern: naga::SwizzleComponent::XYZW });
    let coordinate = writer.emit(Expression::As { expr, kind: ScalarKind::Sint, convert: Some(4) });
    let (image, value) = (writer.emit(Expression::GlobalVariable(image)), writer.get(shown));
    writer.push(Statement::ImageStore { image, coordinate, array_index: None, value });
    writer.push(Statement::Return { value: result });
    outer.body = writer.block;
    module.entry_points[0].function = outer;
}
