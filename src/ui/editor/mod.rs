//! This module shows the code editor: the effect and its includes, with the picked pixel's values under their lines.

mod find;
mod highlight;
mod literal;
mod pane;
mod promotion;
mod text_view;
mod typing;
mod value_rows;

pub use pane::Editor;
