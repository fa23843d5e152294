//! Valid WGSL that naga 30 lacks, rewritten into what it has. Each file here can go once naga does its job.
//!
//! | file | what browsers take |
//! |---|---|
//! | `fold` | every built-in function in a constant expression |
//! | `swizzle` | assignments to a swizzle |
//! | `text` | `@diagnostic` on a statement, `a--b`, `bitcast` of halves, shadowing in `continuing`, and the names of newer features in `requires` |
//! | `indices` | the inputs `global_invocation_index` and `workgroup_index` |
//! | `lets` | a `let` that is zero as a divisor, or out of range as a shift or an index |
//! | `returns` | a function that ends in a loop with no exit |
//! | `outputs` | a fragment stage that returns `f16`s |
//! | `pointers` | any pointer as an argument |
//! | `textures` | `texture_external`, and `texture_1d` as one row of an ordinary texture |
//! | `uniforms` | uniforms that are laid out as storage buffers are, and `var<immediate>` |
//! | `zeros` | a zero vector as a part of another vector |
//! | `glsl` | WGSL's arithmetic and layouts in the GLSL that naga writes |
//! | `fxc` | a store at any index, in the HLSL that naga writes for FXC |
//!
//! Every span of the module and of an error is one of the text that was given.

mod error;
mod fold;
mod fxc;
mod glsl;
mod indices;
mod lets;
mod outputs;
mod pointers;
mod returns;
mod spans;
mod swizzle;
mod text;
mod textures;
mod uniforms;
mod zeros;

use std::borrow::Cow;

use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};
use naga::{Module, WithSpan};

pub use error::SyntaxError;
pub use fxc::branch_on_indices;
pub use glsl::prepare_for_glsl;
pub use textures::widen_1d_textures;

use crate::syntax::Tree;
use crate::syntax::splice::Spliced;

/// Use this in place of naga's own parser, on a thread with the stack that naga needs.
pub fn parse(tree: &Tree) -> Result<Module, SyntaxError> {
    let changes = text::changes(tree);
    let is_changed = !changes.is_empty();
    let spliced = Spliced::new(tree.text, changes);
    let mut module = naga::front::wgsl::parse_str(&spliced.text).map_err(|error| {
        let label = |(span, text): (naga::Span, &str)| Some((spliced.original(span.to_range()?), text.to_owned()));
        SyntaxError {
            message: error.message().into(),
            labels: error.labels().filter_map(label).collect(),
            notes: error.notes().map(str::to_owned).collect(),
        }
    })?;
    if is_changed {
        spans::restore(&mut module, &spliced);
    }
    lets::hide_values(&mut module);
    zeros::spell_out(&mut module);
    returns::complete(&mut module);
    outputs::widen_halves(&mut module);
    textures::replace_external(&mut module);
    uniforms::replace_immediates(&mut module);
    indices::compute(&mut module)?;
    pointers::specialize(&mut module)?;
    Ok(module)
}

/// Use this in place of naga's own validator, for a module from [`parse`]. It leaves the module as it was.
pub fn validate(module: &mut Module, capabilities: Capabilities) -> Result<ModuleInfo, Box<WithSpan<ValidationError>>> {
    uniforms::as_storage(module, |module| {
        Validator::new(ValidationFlags::all(), capabilities).validate(module).map_err(Box::new)
    })
}

/// The module for naga's back ends. Its uniforms have the same bytes, but may have lost their types.
pub fn lower(module: &Module) -> Cow<'_, Module> {
    let unusual = uniforms::with_storage_layout(module);
    if unusual.is_empty() {
        return Cow::Borrowed(module);
    }
    let mut module = module.clone();
    uniforms::read_as_words(&mut module, &unusual);
    Cow::Owned(module)
}
