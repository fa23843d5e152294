//! This module shows the code editor: the effect and its includes, with the picked pixel's values under their lines.

mod completion;
mod definition;
mod find;
mod go_to_line;
mod grid;
mod highlight;
mod hover;
mod line_edits;
mod literal;
mod pane;
mod popup;
mod promotion;
mod question;
mod search;
mod signature;
mod text_view;
mod typing;
mod value_rows;
mod wrapping;

pub use pane::Editor;
