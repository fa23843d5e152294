//! Makes a pass of each fragment and compute entry point: what it draws, into what, and how often.

pub mod blend;
pub mod checks;
pub mod draw;
pub mod frame_memory;
pub mod gather;
pub mod model;
pub mod pass;
pub mod plan;
pub mod render_state;
pub mod vertex;
