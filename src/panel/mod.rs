//! This module shows an effect's parameters, presets and problems in your own egui, through [`show`].
//!
//! It needs the Cargo feature `panel`. shaderlive's own window is made of the same widgets.

#![cfg_attr(not(feature = "app"), expect(dead_code, reason = "only our own window uses some icons and fields"))]

mod color;
pub(crate) mod controls;
pub(crate) mod excerpt;
pub(crate) mod gesture;
mod groups;
pub(crate) mod heading;
mod host;
pub(crate) mod icons;
mod labels;
pub(crate) mod notice;
pub(crate) mod number;
pub(crate) mod parameters;
pub(crate) mod presets;
pub(crate) mod problems;
mod ramp;
pub(crate) mod slots;
mod spatial;
pub(crate) mod style;
pub(crate) mod toolbar;

pub use host::show;
