//! This module is the command line, with one file for each command. The doc comments on arguments are their `--help`.

mod bundle;
mod check;
mod completions;
mod dispatch;
mod failure;
mod help;
mod import;
mod lsp;
mod new;
mod options;
mod pick;
mod progress;
mod reading;
mod reflect;
mod render;
mod usage_errors;
mod watch;
mod window;

pub use dispatch::{command, exit, run};
