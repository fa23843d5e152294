//! This module is the language server. It translates between the Language Server Protocol and `analysis`, and passes
//! unsaved texts on to the user's windows.
//!
//! One thread reads the editor's messages and another finds problems, so `server.rs` answers requests without waiting.

mod columns;
mod diagnostics;
mod documents;
mod features;
mod handshake;
mod library_copies;
mod markdown;
mod problem_thread;
mod server;
mod settings;
mod transport;
mod uri;
mod windows;

pub use server::{ServerOptions, run};
