//! The live loop without a window: the watcher, the clock and the reload transaction.

mod clock;
mod inspector;
mod player;
mod poller;
#[cfg(feature = "app")]
mod previews;
mod reload;
mod session;
mod versions;
mod watcher;

pub use clock::{Clock, Transport, local_date};
pub use inspector::{Findings, Inspection, Inspector, TIMES_KEPT};
pub use player::Player;
#[cfg(feature = "app")]
pub use previews::{Pictures, Previews};
pub use session::{Reload, Session, Status};
pub use versions::{Activity, Step};
