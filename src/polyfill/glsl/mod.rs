//! Makes the GLSL that naga writes mean what the WGSL does.

mod arithmetic;
mod padding;

use naga::{Module, TypeInner, VectorSize};

use super::uniforms;

pub fn prepare_for_glsl(module: &mut Module) {
    // GLSL's std140 layout keeps the columns of a matrix 16 bytes apart.
    let misread = uniforms::having(module, |ty| {
        matches!(ty, TypeInner::Matrix { rows: VectorSize::Bi, .. }) || padding::has_gaps(&module.types, ty)
    });
    uniforms::read_as_words(module, &misread);
    padding::fill_gaps(module);
    arithmetic::define_edge_cases(module);
}
