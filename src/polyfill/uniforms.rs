//! Uniforms whose layout naga or GLSL cannot express, such as an `array<f32, 4>`, are read word by word.

use std::collections::{HashMap, HashSet};
use std::num::NonZeroU32;

use naga::proc::Alignment;
use naga::{
    AddressSpace, ArraySize, BinaryOperator, Expression, Handle, Literal, MathFunction, Module, ResourceBinding,
    Scalar, StorageAccess, Type, TypeInner, VectorSize,
};

use crate::ir::{self, Editor, Global, Value};

const VEC4: u32 = 16;

/// Immediate data is only another way for a host to pass a uniform.
pub fn replace_immediates(module: &mut Module) {
    if module.global_variables.iter().all(|(_, variable)| variable.space != AddressSpace::Immediate) {
        return;
    }
    ir::replace_types(module, |_, ty, _| {
        if let TypeInner::Pointer { space: space @ AddressSpace::Immediate, .. } = &mut ty.inner {
            *space = AddressSpace::Uniform;
        }
    });
    let taken: HashSet<_> = module.global_variables.iter().filter_map(|(_, variable)| variable.binding).collect();
    let mut free = (0..).map(|binding| ResourceBinding { group: 0, binding }).filter(|at| !taken.contains(at));
    let immediates = module.global_variables.iter_mut().filter(|(_, it)| it.space == AddressSpace::Immediate);
    for (_, variable) in immediates {
        variable.space = AddressSpace::Uniform;
        variable.binding = free.next();
    }
}

/// The uniforms whose type has a part for which `is_unusual` holds. One that is no plain data is left to be refused.
pub fn having(module: &Module, is_unusual: impl Fn(&TypeInner) -> bool) -> Vec<Global> {
    // Each type comes after its parts. `None` stands for one that a uniform cannot hold.
    let mut unusual: Vec<Option<bool>> = Vec::new();
    for (_, Type { inner, .. }) in module.types.iter() {
        let of_parts = match inner {
            TypeInner::Array { base, size: ArraySize::Constant(_), .. } => unusual[base.index()],
            TypeInner::Struct { members, .. } => {
                members.iter().try_fold(false, |any, member| Some(unusual[member.ty.index()]? || any))
            }
            TypeInner::Scalar(_) | TypeInner::Vector { .. } | TypeInner::Matrix { .. } => Some(false),
            _ => None,
        };
        unusual.push(of_parts.map(|any| any || is_unusual(inner)));
    }
    let uniforms = module.global_variables.iter().filter(|(_, variable)| variable.space == AddressSpace::Uniform);
    uniforms.filter(|(_, variable)| unusual[variable.ty.index()] == Some(true)).map(|(handle, _)| handle).collect()
}

/// Whether it breaks the older rule for uniforms, that arrays and structs lie at multiples of 16 bytes.
pub fn needs_storage_layout(module: &Module, ty: &TypeInner) -> bool {
    match ty {
        TypeInner::Array { stride, .. } => !stride.is_multiple_of(VEC4),
        TypeInner::Struct { members, .. } => members.iter().enumerate().any(|(index, member)| {
            let inner = &module.types[member.ty].inner;
            let room = members.get(index + 1).map_or(u32::MAX, |next| next.offset - member.offset);
            matches!(inner, TypeInner::Struct { .. } | TypeInner::Array { .. })
                && (!member.offset.is_multiple_of(VEC4) || room < inner.size(module.to_ctx()).next_multiple_of(VEC4))
        }),
        _ => false,
    }
}

pub fn with_storage_layout(module: &Module) -> Vec<Global> {
    having(module, |ty| needs_storage_layout(module, ty))
}

/// Runs `work` while those uniforms are read-only storage buffers, whose rules they follow.
pub fn as_storage<T>(module: &mut Module, work: impl FnOnce(&Module) -> T) -> T {
    let uniforms = with_storage_layout(module);
    let move_to =
        |module: &mut Module, space| uniforms.iter().for_each(|&it| module.global_variables[it].space = space);
    move_to(module, AddressSpace::Storage { access: StorageAccess::LOAD });
    let result = work(module);
    move_to(module, AddressSpace::Uniform);
    result
}

/// Makes each of `uniforms` an array of `vec4u`, and each load from it put its value together from the words.
pub fn read_as_words(module: &mut Module, uniforms: &[Global]) {
    if uniforms.is_empty() {
        return;
    }
    ir::edit_functions(module, |editor| {
        let mut addresses: HashMap<Value, Address> = HashMap::new();
        for (handle, expression) in editor.expressions() {
            let address = match expression {
                Expression::GlobalVariable(global) if uniforms.contains(&global) => {
                    addresses.insert(handle, Address { uniform: handle, fixed: 0, varying: None });
                    continue;
                }
                Expression::AccessIndex { base, index } if let Some(address) = addresses.get(&base) => {
                    address.plus(offset_of(&pointee(editor, base), index))
                }
                Expression::Access { base, index } if let Some(&address) = addresses.get(&base) => {
                    address.indexed(editor, base, index, handle)
                }
                Expression::Load { pointer } if let Some(&address) = addresses.get(&pointer) => {
                    let ty = editor.type_handle_of(handle);
                    let value = address.load(editor, ty);
                    editor.replace(handle, value);
                    continue;
                }
                _ => continue,
            };
            // The pointer is of no more use, unless its place holds the offset.
            if address.varying != Some(handle) {
                editor.replace(handle, Expression::Literal(Literal::U32(0)));
            }
            addresses.insert(handle, address);
        }
    });
    let base = ir::add_type(module, TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::U32 });
    for &uniform in uniforms {
        let bytes = module.types[module.global_variables[uniform].ty].inner.size(module.to_ctx());
        let size = ArraySize::Constant(NonZeroU32::new(bytes.div_ceil(VEC4)).unwrap_or(NonZeroU32::MIN));
        module.global_variables[uniform].ty = ir::add_type(module, TypeInner::Array { base, size, stride: VEC4 });
    }
}

fn pointee(editor: &Editor, pointer: Value) -> TypeInner {
    let target = editor.type_of(pointer).pointer_base_type();
    target.map_or(TypeInner::Scalar(Scalar::U32), |target| target.inner_with(&editor.module.types).clone())
}

/// The offset of a member, an element, a column or a component.
fn offset_of(ty: &TypeInner, index: u32) -> u32 {
    match *ty {
        TypeInner::Struct { ref members, .. } => members[index as usize].offset,
        TypeInner::Array { stride, .. } => index * stride,
        TypeInner::Matrix { rows, scalar, .. } => index * (Alignment::from(rows) * u32::from(scalar.width)),
        _ => index * ty.scalar_width().map_or(0, u32::from),
    }
}

/// The type of each member, element, column or component.
fn part_types(module: &mut Module, ty: &TypeInner) -> Vec<Handle<Type>> {
    match *ty {
        TypeInner::Struct { ref members, .. } => members.iter().map(|member| member.ty).collect(),
        TypeInner::Array { base, size: ArraySize::Constant(length), .. } => vec![base; length.get() as usize],
        TypeInner::Matrix { columns, rows, scalar } => {
            vec![ir::add_type(module, TypeInner::Vector { size: rows, scalar }); columns as usize]
        }
        TypeInner::Vector { size, scalar } => vec![ir::add_type(module, TypeInner::Scalar(scalar)); size as usize],
        _ => Vec::new(),
    }
}

/// A place in a uniform, in bytes.
#[derive(Clone, Copy)]
struct Address {
    uniform: Value,
    fixed: u32,
    varying: Option<Value>,
}

impl Address {
    fn plus(self, bytes: u32) -> Self {
        Self { fixed: self.fixed + bytes, ..self }
    }

    /// The offset takes the place of the pointer `handle`, so that it is in scope wherever that was.
    fn indexed(self, editor: &mut Editor, base: Value, index: Value, handle: Value) -> Self {
        let ty = pointee(editor, base);
        let last = part_types(editor.module, &ty).len().saturating_sub(1);
        let last = editor.splat(Literal::U32(last as u32), None);
        let index = editor.convert(index, Scalar::U32);
        let index = editor.math(MathFunction::Min, index, &[last]);
        let stride = editor.splat(Literal::U32(offset_of(&ty, 1)), None);
        let left = editor.binary(index, BinaryOperator::Multiply, stride);
        let right = self.varying.unwrap_or_else(|| editor.splat(Literal::U32(0), None));
        editor.replace(handle, Expression::Binary { op: BinaryOperator::Add, left, right });
        Self { varying: Some(handle), ..self }
    }

    fn load(self, editor: &mut Editor, ty: Handle<Type>) -> Expression {
        let inner = editor.module.types[ty].inner.clone();
        let TypeInner::Scalar(scalar) = inner else {
            let parts = part_types(editor.module, &inner);
            let part = |(index, part)| {
                let value = self.plus(offset_of(&inner, index)).load(editor, part);
                editor.add(value)
            };
            return Expression::Compose { ty, components: (0..).zip(parts).map(part).collect() };
        };
        let vector = self.index_into(editor, self.uniform, 4, u32::MAX);
        let pointer = self.index_into(editor, vector, 2, 3);
        let word = editor.add(Expression::Load { pointer });
        if scalar != Scalar::F16 {
            return Expression::As { expr: word, kind: scalar.kind, convert: None };
        }
        let halves = editor.math(MathFunction::Unpack2x16float, word, &[]);
        Expression::As { expr: self.index_into(editor, halves, 1, 1), kind: scalar.kind, convert: Some(scalar.width) }
    }

    /// The part of `base` whose index is these bits of the address.
    fn index_into(self, editor: &mut Editor, base: Value, shift: u32, mask: u32) -> Value {
        let Some(mut index) = self.varying else {
            return editor.add(Expression::AccessIndex { base, index: self.fixed >> shift & mask });
        };
        for (op, number) in
            [(BinaryOperator::Add, self.fixed), (BinaryOperator::ShiftRight, shift), (BinaryOperator::And, mask)]
        {
            let number = editor.splat(Literal::U32(number), None);
            index = editor.binary(index, op, number);
        }
        editor.add(Expression::Access { base, index })
    }
}
