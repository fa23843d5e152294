//! FXC cannot store at a variable index into a vector, a matrix, or an array in a struct. It tries to unroll every
//! loop around such a store, and gives up on most. So the store becomes a branch for each value of the index.

use std::collections::HashMap;

use naga::{AddressSpace, ArraySize, BinaryOperator, Expression, Module, ScalarKind, Statement, TypeInner};

use crate::ir::{self, Editor, Value, Writer};

/// A store that would take more branches than this is left to FXC.
const MAX_BRANCHES: u64 = 256;

/// This is one step of the way from a variable to a part of it.
#[derive(Clone, Copy)]
enum Step {
    Fixed(u32),
    /// FXC can take this index as it is.
    Addressable(Value),
    Branched {
        index: Value,
        length: u32,
    },
}

pub fn branch_on_indices(module: &mut Module) {
    ir::edit_functions(module, |editor| {
        let length_of = |(value, expression)| match expression {
            Expression::Access { base, .. } => Some((value, unaddressable_length(editor, base)?)),
            _ => None,
        };
        let lengths: HashMap<Value, u32> = editor.expressions().into_iter().filter_map(length_of).collect();
        if lengths.is_empty() {
            return;
        }
        ir::rewrite(&mut editor.function.expressions, &mut editor.function.body, &mut |writer, statement, span| {
            if let Statement::Store { pointer, value } = statement {
                let (variable, steps) = steps_to(writer, pointer, &lengths);
                if (2..=MAX_BRANCHES).contains(&branches_for(&steps)) {
                    return write_store(writer, variable, &steps, value);
                }
            }
            writer.block.push(statement, span);
        });
    });
}

/// Returns the length of what `pointer` points at, if FXC cannot store into that at a variable index.
fn unaddressable_length(editor: &Editor, pointer: Value) -> Option<u32> {
    let types = &editor.module.types;
    let pointee = |pointer| editor.type_of(pointer).pointer_base_type();
    if !matches!(editor.type_of(pointer).pointer_space()?, AddressSpace::Function | AddressSpace::Private) {
        return None;
    }
    match (pointee(pointer)?.inner_with(types), &editor.function.expressions[pointer]) {
        (&TypeInner::Vector { size, .. } | &TypeInner::Matrix { columns: size, .. }, _) => Some(size as u32),
        (TypeInner::Array { size: ArraySize::Constant(length), .. }, &Expression::AccessIndex { base, .. }) => {
            matches!(pointee(base)?.inner_with(types), TypeInner::Struct { .. }).then_some(length.get())
        }
        _ => None,
    }
}

/// Returns the variable that `pointer` leads into, and the steps from there.
fn steps_to(writer: &Writer, mut pointer: Value, lengths: &HashMap<Value, u32>) -> (Value, Vec<Step>) {
    let mut steps = Vec::new();
    loop {
        let (base, step) = match (&writer.expressions[pointer], lengths.get(&pointer)) {
            (&Expression::AccessIndex { base, index }, _) => (base, Step::Fixed(index)),
            (&Expression::Access { base, index }, Some(&length)) => (base, Step::Branched { index, length }),
            (&Expression::Access { base, index }, None) => (base, Step::Addressable(index)),
            _ => break,
        };
        steps.push(step);
        pointer = base;
    }
    steps.reverse();
    (pointer, steps)
}

fn branches_for(steps: &[Step]) -> u64 {
    let branches = |step: &Step| if let Step::Branched { length, .. } = step { u64::from(*length) } else { 1 };
    steps.iter().map(branches).fold(1, u64::saturating_mul)
}

fn write_store(writer: &mut Writer, base: Value, steps: &[Step], value: Value) {
    let Some((&step, rest)) = steps.split_first() else { return writer.store(base, value) };
    let part = match step {
        Step::Fixed(index) => writer.part(base, index),
        Step::Addressable(index) => writer.emit(Expression::Access { base, index }),
        Step::Branched { index, length } => {
            let index = writer.convert(index, ScalarKind::Uint);
            for candidate in 0..length {
                let is_meant = writer.with_number(index, BinaryOperator::Equal, candidate);
                writer.when(is_meant, |writer| {
                    let part = writer.part(base, candidate);
                    write_store(writer, part, rest, value);
                });
            }
            return;
        }
    };
    write_store(writer, part, rest, value);
}

#[cfg(test)]
mod tests {
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::*;

    #[test]
    fn only_a_store_that_fxc_cannot_address_becomes_branches() {
        let cases = [("v[i]", 3), ("m[i][i]", 8), ("s.list[i]", 5), ("list[i]", 1), ("list[i] = v[i]; v.x", 2)];
        for (place, expected) in cases {
            let text = format!(
                "struct S {{ list: array<f32, 5> }}
                fn f(i: i32) {{ var v: vec3f; var m: mat2x4f; var s: S; var list: array<f32, 9>; {place} = 1.0; }}"
            );
            let mut module = naga::front::wgsl::parse_str(&text).unwrap();
            branch_on_indices(&mut module);
            Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).unwrap();
            let mut stores = 0;
            let function = ir::functions(&module).next().unwrap();
            ir::visit(&function.body, &mut |statement, _| {
                stores += u32::from(matches!(statement, Statement::Store { .. }))
            });
            assert_eq!(stores, expected, "{place}");
        }
    }
}
