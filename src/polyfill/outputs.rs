//! wgpu refuses a fragment stage that returns `f16`s, so it returns them as `f32`s.

use naga::{Expression, Handle, Module, Scalar, ShaderStage, Span, Statement, StructMember, Type, TypeInner};

use crate::ir::{self, Value, Writer};

const VEC4: u32 = 16;

pub fn widen_halves(module: &mut Module) {
    for index in 0..module.entry_points.len() {
        let entry = &module.entry_points[index];
        let Some(result) = entry.function.result.as_ref().filter(|_| entry.stage == ShaderStage::Fragment) else {
            continue;
        };
        let narrow = result.ty;
        let Some(wide) = widened(module, narrow) else { continue };
        let function = &mut module.entry_points[index].function;
        function.result.iter_mut().for_each(|result| result.ty = wide);
        ir::rewrite(&mut function.expressions, &mut function.body, &mut |writer, mut statement, span| {
            if let Statement::Return { value: Some(value) } = &mut statement {
                *value = convert(writer, &module.types, *value, wide);
            }
            writer.block.push(statement, span);
        });
    }
}

/// `None` for a type that holds no `f16`.
fn widened(module: &mut Module, ty: Handle<Type>) -> Option<Handle<Type>> {
    let inner = match module.types[ty].inner.clone() {
        TypeInner::Scalar(Scalar::F16) => TypeInner::Scalar(Scalar::F32),
        TypeInner::Vector { size, scalar: Scalar::F16 } => TypeInner::Vector { size, scalar: Scalar::F32 },
        TypeInner::Struct { members, .. } => {
            let wide: Vec<_> = members.iter().map(|member| widened(module, member.ty)).collect();
            wide.iter().find(|ty| ty.is_some())?;
            let span = VEC4 * members.len() as u32;
            let members = (0..).zip(members).zip(wide).map(|((index, member), wide)| StructMember {
                ty: wide.unwrap_or(member.ty),
                offset: VEC4 * index,
                ..member
            });
            TypeInner::Struct { members: members.collect(), span }
        }
        _ => return None,
    };
    Some(module.types.insert(Type { name: None, inner }, Span::UNDEFINED))
}

fn convert(writer: &mut Writer, types: &naga::UniqueArena<Type>, value: Value, ty: Handle<Type>) -> Value {
    match &types[ty].inner {
        TypeInner::Struct { members, .. } => {
            let component = |(index, member): (u32, &StructMember)| {
                let narrow = writer.emit(Expression::AccessIndex { base: value, index });
                convert(writer, types, narrow, member.ty)
            };
            let components = (0..).zip(members).map(component).collect();
            writer.emit(Expression::Compose { ty, components })
        }
        inner if inner.scalar() == Some(Scalar::F32) => {
            writer.emit(Expression::As { expr: value, kind: Scalar::F32.kind, convert: Some(Scalar::F32.width) })
        }
        _ => value,
    }
}
