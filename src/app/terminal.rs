//! This module prints errors and problems to the terminal that started the program.

use crate::diagnostic::{self, Diagnostic};

/// Prints `error`, with its excerpt of the source if it has one.
pub fn print_error(error: &anyhow::Error) {
    match error.downcast_ref::<Diagnostic>() {
        Some(problem) => diagnostic::say_all(std::slice::from_ref(problem)),
        None => diagnostic::say(format_args!("error: {error:#}")),
    }
}

/// Prints those of `problems` that are not in `known`, and then makes `known` hold them all.
pub fn print_new_problems<'a>(known: &mut Vec<Diagnostic>, problems: impl Iterator<Item = &'a Diagnostic>) {
    let problems: Vec<Diagnostic> = problems.cloned().collect();
    let new: Vec<Diagnostic> = problems.iter().filter(|problem| !known.contains(problem)).cloned().collect();
    diagnostic::say_all(&new);
    *known = problems;
}
