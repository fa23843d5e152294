//! This module is the desktop application. `application.rs` does all of a frame that needs no display, `window.rs`
//! gives it one, and `event_loop.rs` runs that window. The command line only fills in its options.

mod application;
mod catalog;
mod desktop;
mod documents;
mod editor_link;
mod event_loop;
mod exports;
mod external_editor;
pub mod folders;
mod inputs;
mod interrupt;
mod journal;
mod options;
mod pacer;
mod projector;
mod renames;
mod surface;
mod swap_chain;
pub mod terminal;
mod waker;
mod window;
mod wipe;

pub use application::{App, FrameInput};
pub use catalog::Catalog;
pub use event_loop::Display;
pub use interrupt::Interrupt;
pub use journal::Journal;
pub use options::{AppOptions, ControllerOptions, DeviceOptions, EffectOptions, WindowOptions};
pub use pacer::Pacer;
pub use renames::{Rename, Renames};
pub use waker::Waker;
