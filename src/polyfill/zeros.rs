//! naga writes invalid SPIR-V, which can crash a driver, for a zero vector inside another, as in `vec3(V(), 1)`.

use naga::{Expression, Literal, Module, Type, TypeInner, UniqueArena, VectorSize};

use crate::ir;

fn zero_vector(types: &UniqueArena<Type>, expression: &Expression) -> Option<(Literal, VectorSize)> {
    let Expression::ZeroValue(ty) = *expression else { return None };
    let TypeInner::Vector { size, scalar } = types[ty].inner else { return None };
    Some((Literal::zero(scalar)?, size))
}

/// Makes each zero vector a splat of zero.
pub fn spell_out(module: &mut Module) {
    let arenas = ir::functions(module).map(|function| &function.expressions).chain([&module.global_expressions]);
    if arenas.flat_map(|arena| arena.iter()).all(|(_, expression)| zero_vector(&module.types, expression).is_none()) {
        return;
    }
    ir::edit_functions(module, |editor| {
        for (handle, expression) in editor.expressions() {
            if let Some((zero, size)) = zero_vector(&editor.module.types, &expression) {
                let value = editor.splat(zero, None);
                editor.replace(handle, Expression::Splat { size, value });
            }
        }
    });
    ir::edit_global_expressions(module, |types, expression, add| {
        if let Some((zero, size)) = zero_vector(types, expression) {
            *expression = Expression::Splat { size, value: add(Expression::Literal(zero)) };
        }
    });
}
