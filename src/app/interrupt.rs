//! This module puts off Ctrl+C and `kill` while there is a file to finish or to remove.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

pub struct Interrupt {
    /// A signal has arrived.
    pub asked: Arc<AtomicBool>,
    /// While this is set, a signal ends the process at once.
    at_once: Arc<AtomicBool>,
}

impl Interrupt {
    /// Until [`Self::defer`], the signals end the process as they always do.
    pub fn install() -> std::io::Result<Self> {
        let asked = Arc::new(AtomicBool::new(false));
        let at_once = Arc::new(AtomicBool::new(true));
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, at_once.clone())?;
            flag::register(signal, asked.clone())?;
        }
        // A second Ctrl+C does not wait. `timeout` sends its SIGTERM twice, so that one always does.
        flag::register(SIGINT, at_once.clone())?;
        Ok(Self { asked, at_once })
    }

    pub fn defer(&self, deferred: bool) {
        self.at_once.store(!deferred, Ordering::Relaxed);
    }
}
