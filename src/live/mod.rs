//! The live loop without a window: the watcher, the clock and the reload transaction.

mod clock;
mod player;
mod reload;
mod session;
mod versions;
mod watcher;

pub use clock::{Clock, Transport};
pub use player::Player;
pub use session::{Reload, Session, Status};
pub use versions::{Activity, Step};
