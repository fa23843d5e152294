//! This module shows the controls of gradients and curves: stops to drag, above the fields of the selected one.

pub mod curve;
pub mod gradient;
mod stops;
