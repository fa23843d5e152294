//! naga writes no offsets in GLSL, so the room that `@align` and `@size` leave in a struct is filled with members.

use std::collections::HashMap;
use std::num::NonZeroU32;

use naga::proc::Alignment;
use naga::{ArraySize, Expression, Module, Scalar, Span, StructMember, Type, TypeInner, UniqueArena};

use crate::ir::{self, Editor};

const WORD: u32 = 4;

/// The alignment that GLSL's std430 layout gives it, which is WGSL's without `@align`.
fn alignment(types: &UniqueArena<Type>, ty: &TypeInner) -> u32 {
    match *ty {
        TypeInner::Vector { size, scalar } | TypeInner::Matrix { rows: size, scalar, .. } => {
            Alignment::from(size) * u32::from(scalar.width)
        }
        TypeInner::Array { base, .. } => alignment(types, &types[base].inner),
        TypeInner::Struct { ref members, .. } => {
            members.iter().map(|member| alignment(types, &types[member.ty].inner)).max().unwrap_or(WORD)
        }
        _ => ty.scalar_width().map_or(WORD, u32::from),
    }
}

/// `None` for an array whose length is not fixed.
fn size(ty: &TypeInner) -> Option<u32> {
    match *ty {
        TypeInner::Array { size: ArraySize::Constant(length), stride, .. } => Some(length.get() * stride),
        TypeInner::Struct { span, .. } => Some(span),
        TypeInner::Matrix { columns, rows, scalar } => {
            Some(Alignment::from(rows) * u32::from(scalar.width) * columns as u32)
        }
        TypeInner::Vector { size, scalar } => Some(size as u32 * u32::from(scalar.width)),
        TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => Some(scalar.width.into()),
        _ => None,
    }
}

/// For each member of a struct, the bytes after it that GLSL would not skip by itself.
fn gaps(types: &UniqueArena<Type>, ty: &TypeInner) -> Vec<u32> {
    let TypeInner::Struct { members, span } = ty else { return Vec::new() };
    let gap = |(index, member): (usize, &StructMember)| {
        let (next, next_type) = members.get(index + 1).map_or((*span, ty), |next| (next.offset, &types[next.ty].inner));
        let end = size(&types[member.ty].inner).map_or(next, |size| member.offset + size);
        let is_stage_data = member.binding.is_some();
        if is_stage_data || end.next_multiple_of(alignment(types, next_type)) >= next { 0 } else { next - end }
    };
    members.iter().enumerate().map(gap).collect()
}

pub fn has_gaps(types: &UniqueArena<Type>, ty: &TypeInner) -> bool {
    gaps(types, ty).iter().any(|&gap| gap >= WORD)
}

fn filler(types: &mut UniqueArena<Type>, bytes: u32) -> Option<naga::Handle<Type>> {
    let size = ArraySize::Constant(NonZeroU32::new(bytes / WORD)?);
    let mut add = |inner| types.insert(Type { name: None, inner }, Span::UNDEFINED);
    let base = add(TypeInner::Scalar(Scalar::U32));
    Some(add(TypeInner::Array { base, size, stride: WORD }))
}

pub fn fill_gaps(module: &mut Module) {
    let with_gaps = module.types.iter().filter(|(_, ty)| has_gaps(&module.types, &ty.inner));
    let all_gaps: HashMap<_, _> = with_gaps.map(|(handle, ty)| (handle, gaps(&module.types, &ty.inner))).collect();
    if all_gaps.is_empty() {
        return;
    }
    let pad =
        |types: &mut UniqueArena<Type>, expression: &mut Expression, add: &mut dyn FnMut(Expression) -> ir::Value| {
            if let Expression::Compose { ty, components } = expression
                && let Some(gaps) = all_gaps.get(ty)
            {
                let padded = components.iter().zip(gaps).flat_map(|(&component, &gap)| {
                    [component].into_iter().chain(filler(types, gap).map(|ty| add(Expression::ZeroValue(ty))))
                });
                *components = padded.collect();
            }
        };
    ir::edit_functions(module, |editor| {
        for (handle, mut expression) in editor.expressions() {
            if let Expression::AccessIndex { base, index } = &mut expression {
                let gaps = gaps_of(editor, *base);
                *index += gaps.iter().take(*index as usize).filter(|&&gap| gap >= WORD).count() as u32;
            }
            let expressions = &mut editor.function.expressions;
            pad(&mut editor.module.types, &mut expression, &mut |zero| expressions.append(zero, Span::UNDEFINED));
            editor.replace(handle, expression);
        }
    });
    ir::edit_global_expressions(module, pad);
    ir::replace_types(module, |types, ty, _| {
        let gaps = gaps(types, &ty.inner);
        let TypeInner::Struct { members, .. } = &mut ty.inner else { return };
        for (member, gap) in std::mem::take(members).into_iter().zip(gaps) {
            let offset = member.offset + size(&types[member.ty].inner).unwrap_or(0);
            members.push(member);
            let name = Some("padding".to_owned());
            members.extend(filler(types, gap).map(|ty| StructMember { name, ty, binding: None, offset }));
        }
    });
}

/// The gaps of the struct that `value` is or points to.
fn gaps_of(editor: &Editor, value: ir::Value) -> Vec<u32> {
    let types = &editor.module.types;
    match *editor.type_of(value) {
        TypeInner::Pointer { base, .. } => gaps(types, &types[base].inner),
        ref other => gaps(types, other),
    }
}
