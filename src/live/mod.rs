//! This module is the frame thread's side of a live effect: its session, its clock, and what plays and inspects it.

mod clock;
mod compared;
mod inspector;
mod player;
#[cfg(feature = "app")]
mod preset_pictures;
mod session;
mod versions;
mod window_frames;

pub use clock::{Clock, Transport, local_date};
pub use compared::{Compared, SavedVersions};
pub use inspector::{Findings, Inspection, Inspector, TIMES_KEPT};
pub use player::Player;
pub use player::comparison::Comparison;
#[cfg(feature = "app")]
pub use preset_pictures::{Pictures, PresetPictures};
pub use session::{Preview, Reload, Session, Status};
pub use window_frames::{FrameRequest, ShownFrame};

pub use crate::reload::{Activity, LinkMode, ReloadKind};
