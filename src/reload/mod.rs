//! The reload path, which takes a saved file to a program that is ready to draw.
//!
//! One pure state machine decides what happens, and the reload thread does it. Read the files in this order:
//!
//! | file | job |
//! |---|---|
//! | `protocol.rs` | the events that the machine hears, and the actions that it asks for |
//! | `machine.rs` | every decision: what to read, parse, plan, build, show and report |
//! | `revision.rs` | one numbered text, with its plan and its problems |
//! | `ahead.rs` | when to build an outside editor's text ahead of its save |
//! | `timers.rs` | the machine's waits |
//! | `thread.rs` | the loop that feeds the machine and carries out its actions |
//! | `texts.rs` | reading, parsing and planning |
//! | `builds.rs` | loading a plan's files and building its pipelines |
//! | `file_watch.rs` | noticing saves, by events (`watcher.rs`) or by looking (`poller.rs`) |
//! | `reloader.rs`, `messages.rs` | the frame thread's handle, and what passes between the two threads |
//! | `simulation.rs` | the property test of the machine |

mod ahead;
mod builds;
mod file_watch;
mod machine;
mod messages;
mod poller;
mod protocol;
mod reloader;
mod revision;
#[cfg(test)]
mod simulation;
mod status;
mod texts;
mod thread;
mod timers;
mod watcher;

pub use messages::{Input, LinkMode, LinkedTexts, Update};
pub use reloader::Reloader;
pub use status::{Activity, ReloadKind, ShownSave};
