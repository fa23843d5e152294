//! Running code that recurses over a user's text, naga's and ours.

use std::cell::Cell;
use std::panic::AssertUnwindSafe;

/// naga recurses once for each link in a chain of operators, of `else if`s or of calls. This is enough for those
/// that [`crate::syntax::excess`] lets pass, and small enough for several such threads under a cap on address space.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 512 << 20 } else { 128 << 20 };

thread_local! {
    static IS_DEEP: Cell<bool> = const { Cell::new(false) };
}

/// Starts a thread with enough stack for naga.
pub fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> std::io::Result<std::thread::JoinHandle<T>> {
    std::thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(|| {
        IS_DEEP.set(true);
        work()
    })
}

/// Runs `work` on such a thread, and waits for it.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, String> {
    if IS_DEEP.get() {
        return catch_panic(work);
    }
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
