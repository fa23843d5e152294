//! The live loop without a window: the watcher, the clock and the reload transaction.

mod clock;
mod player;
mod reload;
mod session;
mod watcher;

pub use clock::{Clock, Transport, fixed_moment};
pub use player::Player;
pub use reload::{Activity, Step};
pub use session::{Reload, Session, Status};
