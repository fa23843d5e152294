//! This module carries the news that an effect's threads have finished something to the host's thread.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

type Callback = Arc<dyn Fn() + Send + Sync>;

#[derive(Default)]
pub struct ChangeSignal {
    is_raised: Mutex<bool>,
    raised: Condvar,
    callback: Mutex<Option<Callback>>,
}

impl ChangeSignal {
    pub fn set_callback(&self, callback: Callback) {
        *self.callback.lock() = Some(callback);
    }

    /// Returns a function with which any thread can raise this signal.
    pub fn raiser(self: &Arc<Self>) -> impl Fn() + Send + Sync + 'static {
        let signal = self.clone();
        move || {
            *signal.is_raised.lock() = true;
            signal.raised.notify_all();
            let callback = signal.callback.lock().clone();
            if let Some(callback) = callback {
                callback();
            }
        }
    }

    /// Returns once the signal has been raised since the last wait, or after `timeout`.
    pub fn wait(&self, timeout: Duration) {
        let mut is_raised = self.is_raised.lock();
        self.raised.wait_while_for(&mut is_raised, |is_raised| !*is_raised, timeout);
        *is_raised = false;
    }
}
