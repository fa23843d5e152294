//! This module follows an encoder that a host may submit later, or never.

use std::sync::mpsc::{self, Receiver, TryRecvError};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SubmissionState {
    /// The host still holds the encoder, or the device has not finished its commands.
    Pending,
    /// The host dropped the encoder, so its commands never ran.
    Dropped,
    Finished,
}

pub struct Submission {
    finished: Receiver<()>,
    progress: SubmissionState,
}

impl Submission {
    /// wgpu calls an encoder's callback once its commands have run, and drops the callback with the encoder.
    pub fn follow(encoder: &wgpu::CommandEncoder) -> Self {
        let (sender, finished) = mpsc::sync_channel(1);
        encoder.on_submitted_work_done(move || _ = sender.send(()));
        Self { finished, progress: SubmissionState::Pending }
    }

    pub fn progress(&mut self) -> SubmissionState {
        if self.progress == SubmissionState::Pending {
            self.progress = match self.finished.try_recv() {
                Ok(()) => SubmissionState::Finished,
                Err(TryRecvError::Disconnected) => SubmissionState::Dropped,
                Err(TryRecvError::Empty) => SubmissionState::Pending,
            };
        }
        self.progress
    }
}
