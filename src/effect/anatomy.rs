//! Any value as a list of scalars and vectors, to be shown.

use naga::{Module, TypeInner};

use super::shape::Shape;

const MOST_PARTS: usize = 32;

#[derive(Clone, Debug)]
pub struct Part {
    /// What follows the value's name, such as `.normal` or `[2]`.
    pub suffix: String,
    /// The members, elements and columns on the way to it.
    pub path: Vec<u32>,
    pub offset: usize,
    pub shape: Shape,
}

/// The first few. A pointer or a texture has none.
pub fn parts_of(module: &Module, ty: &TypeInner) -> Vec<Part> {
    let mut parts = Vec::new();
    collect(
        module,
        ty,
        Part { suffix: String::new(), path: Vec::new(), offset: 0, shape: Shape::floats(1) },
        &mut parts,
    );
    parts
}

fn collect(module: &Module, ty: &TypeInner, at: Part, parts: &mut Vec<Part>) {
    let mut descend = |ty: &TypeInner, index: u32, name: Option<&String>, offset: u32| {
        if parts.len() < MOST_PARTS {
            let suffix = name.map_or_else(|| format!("{}[{index}]", at.suffix), |name| format!("{}.{name}", at.suffix));
            let path = [&at.path[..], &[index]].concat();
            collect(module, ty, Part { suffix, path, offset: at.offset + offset as usize, shape: at.shape }, parts);
        }
    };
    match *ty {
        TypeInner::Struct { ref members, .. } => (0..).zip(members).for_each(|(index, member)| {
            descend(&module.types[member.ty].inner, index, member.name.as_ref(), member.offset)
        }),
        TypeInner::Array { base, size: naga::ArraySize::Constant(count), stride } => (0..count.get())
            .take(MOST_PARTS)
            .for_each(|index| descend(&module.types[base].inner, index, None, index * stride)),
        TypeInner::Matrix { columns, rows, scalar } => {
            let stride = naga::proc::Alignment::from(rows) * u32::from(scalar.width);
            (0..columns as u32)
                .for_each(|index| descend(&TypeInner::Vector { size: rows, scalar }, index, None, index * stride));
        }
        TypeInner::Atomic(scalar) => collect(module, &TypeInner::Scalar(scalar), at, parts),
        _ => parts.extend(Shape::of(ty).map(|shape| Part { shape, ..at })),
    }
}
