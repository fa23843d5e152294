//! This module walks and edits naga's IR, for all the steps that change a shader. It knows nothing of why they do.

mod editor;
mod entry_point;
mod measure;
pub mod operands;
mod retype;
mod walk;
mod writer;

pub use editor::{Editor, edit_functions, edit_global_expressions, overwrite, restore_order, types_of};
pub use entry_point::{Wrapper, inputs_of, is_position, replace_inputs, surround, wrap_entry_point};
pub use measure::{cost, costs, own_memory, writes_resources};
pub use retype::replace_types;
pub use walk::{any, discards, functions, functions_mut, visit, visit_mut};
pub use writer::{Global, Value, Writer, add_global, add_private, add_type, emit, rewrite, vec4};
