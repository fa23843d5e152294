//! This module shows the inspector, which picks a pixel, chooses what the picture shows, and lists what each pass drew
//! and cost.

mod loupe;
mod pane;
mod picking;
mod state;
mod strip;
mod table;

pub use loupe::show as show_loupe;
pub use pane::show as show_pane;
pub use picking::follow_pointer;
pub use state::{InspectorState, format_part};
