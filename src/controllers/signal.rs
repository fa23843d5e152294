//! This module carries messages from the threads of devices and controllers to the main thread.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};

use anyhow::Result;

use super::switches::Device;

/// A sender waits once this many signals are queued, so a flood cannot outrun the frames.
pub const QUEUED_SIGNALS: usize = 1024;

pub enum Signal {
    Osc(Result<rosc::OscMessage>),
    /// The bytes are one whole message.
    Midi(Vec<u8>),
    /// This is shown to the user.
    Notice(Result<String>),
    Failed(Device, String),
    /// Something that is on show has changed.
    Repaint,
}

#[derive(Clone)]
pub struct SignalSender {
    sender: SyncSender<Signal>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl SignalSender {
    /// `wake` is called after each signal.
    pub(super) fn channel(wake: impl Fn() + Send + Sync + 'static) -> (Self, Receiver<Signal>) {
        let (sender, receiver) = mpsc::sync_channel(QUEUED_SIGNALS);
        (Self { sender, wake: Arc::new(wake) }, receiver)
    }

    /// Returns whether the receiver is still there.
    pub fn send(&self, signal: Signal) -> bool {
        let is_sent = self.sender.send(signal).is_ok();
        if is_sent {
            self.wake();
        }
        is_sent
    }

    pub(super) fn wake(&self) {
        (self.wake)();
    }
}
