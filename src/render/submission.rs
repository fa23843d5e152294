//! This module follows an encoder that a host may submit later, or never.

use std::sync::mpsc::{self, Receiver, TryRecvError};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    /// The host still holds the encoder, or the device has not finished its commands.
    Pending,
    /// The host dropped the encoder, so its commands never ran.
    Dropped,
    Finished,
}

pub struct Submission {
    finished: Receiver<()>,
    progress: Progress,
}

impl Submission {
    /// wgpu calls an encoder's callback once its commands have run, and drops the callback with the encoder.
    pub fn follow(encoder: &wgpu::CommandEncoder) -> Self {
        let (sender, finished) = mpsc::sync_channel(1);
        encoder.on_submitted_work_done(move || _ = sender.send(()));
        Self { finished, progress: Progress::Pending }
    }

    pub fn progress(&mut self) -> Progress {
        if self.progress == Progress::Pending {
            self.progress = match self.finished.try_recv() {
                Ok(()) => Progress::Finished,
                Err(TryRecvError::Disconnected) => Progress::Dropped,
                Err(TryRecvError::Empty) => Progress::Pending,
            };
        }
        self.progress
    }
}
