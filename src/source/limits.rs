//! What keeps code that recurses over a user's text, naga's and ours, from overflowing the stack.

use std::ops::Range;
use std::panic::AssertUnwindSafe;

use super::token::{Kind, Tokens};

/// naga recurses once for each link in a chain of operators, of `else if`s or of calls.
/// Threads that handle modules need this much stack for chains up to [`LONGEST_CHAIN`].
const STACK_BYTES: usize = 512 << 20;
const LONGEST_CHAIN: usize = 20_000;

/// Where WGSL passes a limit, and which.
pub fn long_chain(source: &str) -> Option<(Range<usize>, String)> {
    let (mut operators, mut branches, mut declarations) = (0, 0, 0);
    let mut after_operand = false;
    for token in Tokens::new(source).filter(|token| token.kind != Kind::Comment) {
        let text = &source[token.range.clone()];
        match token.kind {
            Kind::Symbol(';' | '{') => operators = 0,
            // A long table of numbers is no chain, so signs and decimal points do not count.
            Kind::Symbol('.') if !source[token.range.end..].starts_with(char::is_alphabetic) => {}
            Kind::Symbol('(' | ')' | ',' | ']') => {}
            Kind::Symbol(_) => operators += usize::from(after_operand),
            _ if text == "else" => branches += 1,
            _ if matches!(text, "fn" | "struct" | "alias" | "override") => declarations += 1,
            _ => {}
        }
        after_operand = !matches!(token.kind, Kind::Symbol('(' | ','));
        let counts =
            [(operators, "operators in one expression"), (branches, "`else`s"), (declarations, "declarations")];
        if let Some((_, what)) = counts.iter().find(|(count, _)| *count > LONGEST_CHAIN) {
            return Some((token.range, format!("more than the limit of {LONGEST_CHAIN} {what}")));
        }
    }
    None
}

/// Starts a thread with enough stack for naga.
pub fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> std::io::Result<std::thread::JoinHandle<T>> {
    std::thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(work)
}

/// Runs `work` on such a thread, and waits for it.
pub(super) fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, String> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || catch_panic(work));
        thread.map_err(|error| error.to_string())?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Runs library code on a user's file: a bug in there is one failed load, not the end of the program.
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    std::panic::catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("shaderlive crashed on this file: {}", message.unwrap_or("no reason given"))
    })
}
