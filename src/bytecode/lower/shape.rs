//! This module says where the words of a value lie.

use naga::{ArraySize, Handle, Module, ScalarKind, Type, TypeInner};

use crate::bytecode::unsupported::{Result, Unsupported};

/// The type of a value.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// A vector is one column, and a scalar is one column of one row.
    Numbers { kind: ScalarKind, columns: u32, rows: u32 },
    /// It is an array or a struct.
    Composite(Handle<Type>),
}

impl Shape {
    pub fn vector(kind: ScalarKind, rows: u32) -> Self {
        Self::Numbers { kind, columns: 1, rows }
    }

    pub fn matrix(columns: u32, rows: u32) -> Self {
        Self::Numbers { kind: ScalarKind::Float, columns, rows }
    }

    /// Returns the kind of its numbers, which only a scalar, a vector or a matrix is asked for.
    pub fn kind(self) -> ScalarKind {
        match self {
            Self::Numbers { kind, .. } => kind,
            Self::Composite(_) => ScalarKind::Uint,
        }
    }

    /// Returns the columns and the rows of a matrix.
    pub fn as_matrix(self) -> Option<[u32; 2]> {
        match self {
            Self::Numbers { columns: columns @ 2.., rows, .. } => Some([columns, rows]),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// There is no padding.
    Packed,
    /// The words lie as WGSL has them in a buffer.
    Buffer,
}

/// The parts of a vector, a matrix or an array.
pub struct Elements {
    pub shape: Shape,
    pub stride: u32,
    /// An array that fills the rest of a buffer has no count.
    pub count: Option<u32>,
}

struct TypeFacts {
    shape: Shape,
    packed_words: u32,
    has_array: bool,
}

/// What is known of each type of a module.
pub struct Shapes<'a> {
    module: &'a Module,
    types: Vec<TypeFacts>,
}

impl<'a> Shapes<'a> {
    pub fn new(module: &'a Module) -> Result<Self> {
        let mut shapes = Self { module, types: Vec::new() };
        for (handle, ty) in module.types.iter() {
            if let Some(scalar) = ty.inner.scalar() {
                check_width(scalar.kind, scalar.width)?;
            }
            let shape = match ty.inner {
                TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => Shape::vector(scalar.kind, 1),
                TypeInner::Vector { size, scalar } => Shape::vector(scalar.kind, size.into()),
                TypeInner::Matrix { columns, rows, .. } => Shape::matrix(columns.into(), rows.into()),
                _ => Shape::Composite(handle),
            };
            let facts_of = |ty: Handle<Type>| &shapes.types[ty.index()];
            let (packed_words, has_array) = match (&ty.inner, shape) {
                (_, Shape::Numbers { columns, rows, .. }) => (columns * rows, false),
                (&TypeInner::Array { base, size, .. }, _) => {
                    (facts_of(base).packed_words.saturating_mul(length(size).unwrap_or(0)), true)
                }
                (TypeInner::Struct { members, .. }, _) => (
                    members.iter().map(|member| facts_of(member.ty).packed_words).fold(0, u32::saturating_add),
                    members.iter().any(|member| facts_of(member.ty).has_array),
                ),
                _ => (0, false),
            };
            shapes.types.push(TypeFacts { shape, packed_words, has_array });
        }
        Ok(shapes)
    }

    pub fn of(&self, ty: Handle<Type>) -> Shape {
        self.types[ty.index()].shape
    }

    pub fn has_array(&self, ty: Handle<Type>) -> bool {
        self.types[ty.index()].has_array
    }

    /// Returns how many words a value has, without padding.
    pub fn words(&self, shape: Shape) -> u32 {
        match shape {
            Shape::Numbers { columns, rows, .. } => columns * rows,
            Shape::Composite(ty) => self.types[ty.index()].packed_words,
        }
    }

    fn members(&self, shape: Shape) -> &'a [naga::StructMember] {
        match shape {
            Shape::Composite(ty) if let TypeInner::Struct { members, .. } = &self.module.types[ty].inner => members,
            _ => &[],
        }
    }

    /// Returns `None` for a struct.
    pub fn elements(&self, shape: Shape, layout: Layout) -> Option<Elements> {
        match shape {
            Shape::Numbers { kind, columns: 1, rows } => {
                Some(Elements { shape: Shape::vector(kind, 1), stride: 1, count: Some(rows) })
            }
            Shape::Numbers { kind, columns, rows } => {
                let stride = if layout == Layout::Buffer { rows.next_power_of_two() } else { rows };
                Some(Elements { shape: Shape::vector(kind, rows), stride, count: Some(columns) })
            }
            Shape::Composite(ty) => {
                let TypeInner::Array { base, size, stride } = self.module.types[ty].inner else { return None };
                let shape = self.of(base);
                let stride = if layout == Layout::Buffer { stride / 4 } else { self.words(shape) };
                Some(Elements { shape, stride, count: length(size) })
            }
        }
    }

    /// Returns the shape and the offset of an element or a member.
    pub fn part(&self, shape: Shape, index: u32, layout: Layout) -> (Shape, u32) {
        if let Some(elements) = self.elements(shape, layout) {
            let index = elements.count.map_or(index, |count| index.min(count - 1));
            return (elements.shape, index.wrapping_mul(elements.stride));
        }
        let members = self.members(shape);
        let member = &members[index as usize];
        let offset = match layout {
            Layout::Packed => members[..index as usize].iter().map(|earlier| self.words(self.of(earlier.ty))).sum(),
            Layout::Buffer => member.offset / 4,
        };
        (self.of(member.ty), offset)
    }

    /// Adds the offset of each word of a value that lies at `start` in a buffer.
    pub fn list_buffer_offsets(&self, shape: Shape, start: u32, offsets: &mut Vec<u32>) {
        if let Shape::Numbers { columns: 1, rows, .. } = shape {
            return offsets.extend((0..rows).map(|row| start.wrapping_add(row)));
        }
        let elements = self.elements(shape, Layout::Buffer);
        for index in 0..elements.map_or(self.members(shape).len() as u32, |elements| elements.count.unwrap_or(0)) {
            let (part, offset) = self.part(shape, index, Layout::Buffer);
            self.list_buffer_offsets(part, start.wrapping_add(offset), offsets);
        }
    }
}

/// Refuses a number that does not fill one word.
pub fn check_width(kind: ScalarKind, bytes: u8) -> Result<()> {
    if kind == ScalarKind::Bool || bytes == 4 { Ok(()) } else { Err(Unsupported::Feature("`f16`")) }
}

fn length(size: ArraySize) -> Option<u32> {
    match size {
        ArraySize::Constant(length) => Some(length.get()),
        ArraySize::Pending(_) | ArraySize::Dynamic => None,
    }
}
