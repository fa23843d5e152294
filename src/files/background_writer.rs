//! This module keeps the newest of a stream of values on disk, from a thread of its own, and tries again for as long as
//! that fails.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use parking_lot::Mutex;

use crate::diagnostic::{self, Diagnostic};

const RETRY: Duration = Duration::from_secs(1);

enum WriterMessage<T> {
    Write(T),
    /// The sender is dropped after the next attempt, which wakes whoever waits on it.
    Flush(Sender<()>),
}

/// Dropping it waits for a last attempt.
pub struct BackgroundWriter<T> {
    messages: Sender<WriterMessage<T>>,
    problem: Arc<Mutex<Option<Diagnostic>>>,
    thread: Option<std::thread::JoinHandle<()>>,
}

impl<T: Send + 'static> BackgroundWriter<T> {
    /// It rests for `pause` after each write. `wake` is called whenever [`Self::problem`] has changed.
    pub fn start(
        pause: Duration,
        wake: impl Fn() + Send + 'static,
        mut write: impl FnMut(&T) -> Result<(), Diagnostic> + Send + 'static,
    ) -> Self {
        let (messages, inbox) = mpsc::channel();
        let problem = Arc::<Mutex<Option<Diagnostic>>>::default();
        let reported = problem.clone();
        let thread = std::thread::spawn(move || {
            let mut unwritten = None;
            loop {
                let first = inbox.recv_timeout(if unwritten.is_some() { RETRY } else { Duration::MAX });
                let is_last = matches!(first, Err(RecvTimeoutError::Disconnected));
                let mut waiting = Vec::new();
                for message in first.into_iter().chain(inbox.try_iter()) {
                    match message {
                        WriterMessage::Write(value) => unwritten = Some(value),
                        WriterMessage::Flush(waiter) => waiting.push(waiter),
                    }
                }
                let failure = unwritten.as_ref().and_then(|value| write(value).err());
                if failure.is_none() {
                    unwritten = None;
                }
                if std::mem::replace(&mut *reported.lock(), failure.clone()) != failure {
                    diagnostic::say_all(failure.as_slice());
                    wake();
                }
                if is_last {
                    return;
                } else if waiting.is_empty() {
                    std::thread::sleep(pause);
                }
            }
        });
        Self { messages, problem, thread: Some(thread) }
    }

    pub fn note(&self, value: T) {
        let _ = self.messages.send(WriterMessage::Write(value));
    }

    /// Returns why the newest value is not on disk, if the last attempt failed.
    pub fn problem(&self) -> Option<Diagnostic> {
        self.problem.lock().clone()
    }

    /// Waits for an attempt at the newest value.
    pub fn flush(&self) -> Result<(), Diagnostic> {
        let (waiter, done) = mpsc::channel();
        let _ = self.messages.send(WriterMessage::Flush(waiter));
        let _ = done.recv();
        self.problem().map_or(Ok(()), Err)
    }
}

impl<T> Drop for BackgroundWriter<T> {
    fn drop(&mut self) {
        // Hanging up ends the thread.
        self.messages = mpsc::channel().0;
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
