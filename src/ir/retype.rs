//! This module changes a module's types, each of which may come to need types that were not there before it.

use naga::{Handle, Module, Span, Type, TypeInner, UniqueArena};

use super::{operands, walk};

/// Passes each type and its span to `change`, after those that it is made of. `change` may add types that it needs.
pub fn replace_types(module: &mut Module, mut change: impl FnMut(&mut UniqueArena<Type>, &mut Type, &mut Span)) {
    let old = module.types.take();
    let mut copies: Vec<Handle<Type>> = Vec::with_capacity(old.len());
    for (handle, ty) in old.iter() {
        let mut ty = ty.clone();
        match &mut ty.inner {
            TypeInner::Pointer { base, .. } | TypeInner::Array { base, .. } | TypeInner::BindingArray { base, .. } => {
                *base = copies[base.index()];
            }
            TypeInner::Struct { members, .. } => {
                for member in members {
                    member.ty = copies[member.ty.index()];
                }
            }
            _ => {}
        }
        let mut span = old.get_span(handle);
        change(&mut module.types, &mut ty, &mut span);
        copies.push(module.types.insert(ty, span));
    }
    let update = |ty: &mut Handle<Type>| *ty = copies[ty.index()];
    let special = &mut module.special_types;
    special.predeclared_types.values_mut().for_each(update);
    [
        &mut special.ray_desc,
        &mut special.ray_intersection,
        &mut special.ray_vertex_return,
        &mut special.external_texture_params,
        &mut special.external_texture_transfer_function,
    ]
    .into_iter()
    .flatten()
    .for_each(update);
    module.constants.iter_mut().for_each(|(_, constant)| update(&mut constant.ty));
    module.overrides.iter_mut().for_each(|(_, item)| update(&mut item.ty));
    module.global_variables.iter_mut().for_each(|(_, variable)| update(&mut variable.ty));
    module
        .global_expressions
        .iter_mut()
        .filter_map(|(_, expression)| operands::named_type(expression))
        .for_each(update);
    for function in walk::functions_mut(module) {
        function.arguments.iter_mut().for_each(|argument| update(&mut argument.ty));
        if let Some(result) = &mut function.result {
            update(&mut result.ty);
        }
        function.local_variables.iter_mut().for_each(|(_, local)| update(&mut local.ty));
        function.expressions.iter_mut().filter_map(|(_, expression)| operands::named_type(expression)).for_each(update);
    }
}
