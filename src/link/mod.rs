//! This module links windows to the language servers of the same user, over local sockets or named pipes.
//!
//! Each side tells the other its whole state, and a newer state replaces one that has not been sent yet. So a peer that
//! has stopped reading holds nobody up, and costs no more memory than one message.

mod ends;
mod folder;
mod messages;
mod peers;

pub use ends::{EditorEnd, WindowEnd};
pub use folder::LinkFolder;
pub use messages::{EditorState, FileValues, Fingerprint, WindowState};
