//! This module turns a command's failure into a message and an exit status.

use crate::app::terminal;
use crate::diagnostic::{self, Diagnostic};

/// This is a failure whose problems have been printed already. Its value is the exit status.
#[derive(Clone, Copy, Debug)]
pub enum Reported {
    Errors = 1,
    WrongCall = 2,
    /// A shell reports Ctrl+C with this status.
    Interrupted = 130,
}

impl std::fmt::Display for Reported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{self:?}")
    }
}

impl std::error::Error for Reported {}

impl Reported {
    /// Prints `problems`, and returns this failure.
    pub fn after(self, problems: &[Diagnostic]) -> anyhow::Error {
        diagnostic::say_all(problems);
        self.into()
    }
}

/// Prints `error`, and returns the exit status for it.
pub fn report(error: &anyhow::Error) -> i32 {
    if let Some(&reported) = error.downcast_ref::<Reported>() {
        return reported as i32;
    }
    // A closed pipe, as in `shaderlive reflect a.wgsl | head`, needs no message.
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) {
        return 1;
    }
    terminal::print_error(error);
    1
}
