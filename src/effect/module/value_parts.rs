//! Splits a value of any type into the scalars and vectors that the inspector shows.

use naga::{Module, TypeInner};

use crate::effect::shape::Shape;

const MAX_PARTS: usize = 32;

#[derive(Clone, Debug)]
pub struct ValuePart {
    /// This follows the value's name, such as `.normal` or `[2]`.
    pub suffix: String,
    /// These are the indices of the members, elements and columns on the way to it.
    pub path: Vec<u32>,
    pub offset: usize,
    pub shape: Shape,
}

/// Returns the first few parts of a type. A pointer or a texture has none.
pub fn parts_of(module: &Module, ty: &TypeInner) -> Vec<ValuePart> {
    let mut parts = Vec::new();
    let whole = ValuePart { suffix: String::new(), path: Vec::new(), offset: 0, shape: Shape::floats(1) };
    collect(module, ty, whole, &mut parts);
    parts
}

fn collect(module: &Module, ty: &TypeInner, whole: ValuePart, parts: &mut Vec<ValuePart>) {
    let mut descend = |ty: &TypeInner, index: u32, name: Option<&String>, offset: u32| {
        if parts.len() < MAX_PARTS {
            let suffix =
                name.map_or_else(|| format!("{}[{index}]", whole.suffix), |name| format!("{}.{name}", whole.suffix));
            let path = [&whole.path[..], &[index]].concat();
            collect(
                module,
                ty,
                ValuePart { suffix, path, offset: whole.offset + offset as usize, shape: whole.shape },
                parts,
            );
        }
    };
    match *ty {
        TypeInner::Struct { ref members, .. } => {
            for (index, member) in (0..).zip(members) {
                descend(&module.types[member.ty].inner, index, member.name.as_ref(), member.offset);
            }
        }
        TypeInner::Array { base, size: naga::ArraySize::Constant(count), stride } => {
            for index in (0..count.get()).take(MAX_PARTS) {
                descend(&module.types[base].inner, index, None, index * stride);
            }
        }
        TypeInner::Matrix { columns, rows, scalar } => {
            let stride = naga::proc::Alignment::from(rows) * u32::from(scalar.width);
            for index in 0..columns as u32 {
                descend(&TypeInner::Vector { size: rows, scalar }, index, None, index * stride);
            }
        }
        TypeInner::Atomic(scalar) => collect(module, &TypeInner::Scalar(scalar), whole, parts),
        _ => parts.extend(Shape::of(ty).map(|shape| ValuePart { shape, ..whole })),
    }
}
