//! The live loop without a window: the watcher, the clock, outside control and the reload transaction.

mod clock;
mod controllers;
mod hardware;
mod inspector;
mod journal;
pub mod osc;
mod player;
mod poller;
mod previews;
mod reload;
mod session;
mod versions;
mod watcher;

pub use clock::{Clock, Transport};
pub use controllers::{Controllers, Device, Signal, Switches};
pub use inspector::{Findings, Inspection, Inspector, TIMES_KEPT};
pub use journal::Journal;
pub use osc::LONGEST_FADE;
pub use player::Player;
pub use previews::{Pictures, Previews};
pub use session::{Reload, Session, Status};
pub use versions::{Activity, Step};
