//! This module holds what the executor remembers of frames that it has recorded, and that may not have run yet.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::thread::JoinHandle;
use std::time::Instant;

use super::loop_monitor::ReportCopy;
use super::picture::Picture;
use super::slice_runner::{Ending, FrameControl};
use super::snapshot::Snapshot;
use super::soft::Softness;
use super::store::Setup;
use super::submission::Submission;
use crate::compile::Program;
use crate::diagnostic::Diagnostic;
use crate::params::{Inputs, Keyboard, Moment, Values};

#[derive(Clone, PartialEq)]
pub struct LastFrame {
    pub moment: Moment,
    pub keyboard: Keyboard,
}

impl LastFrame {
    pub fn of(inputs: &Inputs) -> Self {
        Self { moment: inputs.moment, keyboard: inputs.keyboard.clone() }
    }
}

/// This says how a frame that the host submitted has ended.
pub struct FrameReport {
    pub program: Arc<Program>,
    pub values: Values,
    pub size: [u32; 2],
    /// The loop guard cut the frame short.
    pub problem: Option<Diagnostic>,
}

/// This is what the executor remembered before a frame was recorded.
pub struct EarlierMemory {
    pub frame: Option<LastFrame>,
    pub picture: Option<Picture>,
    pub done_once: HashMap<String, u64>,
}

/// This is what a frame changed that later frames rely on.
pub struct FrameChanges {
    pub setups: Vec<Setup>,
    /// These keys of `done_once` have new hashes.
    pub ran_once: Vec<String>,
    pub earlier_frame: Option<LastFrame>,
    pub earlier_picture: Option<Picture>,
}

/// This is the window's frame, from its start until its picture is handed out.
pub struct FrameUnderWay {
    pub program: Arc<Program>,
    pub softness: Softness,
    pub started: Instant,
    pub changes: FrameChanges,
    pub control: Arc<FrameControl>,
    pub drawer: Drawer,
}

#[derive(Default)]
pub struct OwnFrames {
    pub under_way: Option<FrameUnderWay>,
    /// The threads of dropped frames may still be waiting for a slice.
    pub leaving: Vec<JoinHandle<()>>,
    /// This is the state from before the last frame, if that was heavy.
    pub snapshot: Option<Snapshot>,
    /// A frame was last timed then, unless something has changed since.
    pub timed_at: Option<Instant>,
    pub last_divisor: u32,
    /// The window shows one of two screens while the next frame draws the other, which is this one.
    pub back_screen: usize,
}

impl OwnFrames {
    /// Ends the frame under way wherever it is, and returns what it had changed.
    pub fn cancel(&mut self) -> Option<FrameChanges> {
        let frame = self.under_way.take()?;
        frame.control.cancel();
        self.leaving.retain(|thread| !thread.is_finished());
        if let Drawer::Thread { thread, .. } = frame.drawer {
            self.leaving.push(thread);
        }
        Some(frame.changes)
    }
}

impl Drop for OwnFrames {
    /// Some drivers crash if a process ends while a thread is inside them.
    fn drop(&mut self) {
        self.cancel();
        for thread in self.leaving.drain(..) {
            let _ = thread.join();
        }
    }
}

pub enum Drawer {
    Thread { ending: Receiver<Ending>, thread: JoinHandle<()> },
    Ended(Ending),
}

/// This is a frame in a host's encoder.
pub struct FrameInFlight {
    pub number: u64,
    pub submission: Submission,
    pub uniform_set: usize,
    pub changes: FrameChanges,
    pub loop_report: Option<ReportCopy>,
    /// This is `None` once an earlier frame has failed, whose loop report this one would only repeat.
    pub report: Option<FrameReport>,
}

#[derive(Default)]
pub struct HostedFrames {
    /// The oldest comes first.
    pub in_flight: Vec<FrameInFlight>,
    /// This is the number of the newest frame that has not been dropped.
    pub recorded: u64,
    /// wgpu has accepted the current program's frames with these values of `command_hash`.
    pub rehearsed: HashSet<u64>,
    /// This is the last `HostInputs::identity_hash`.
    pub host_textures: u64,
}

impl HostedFrames {
    pub fn forget_rehearsals(&mut self) {
        self.rehearsed.clear();
    }

    pub fn free_uniform_set(&self) -> usize {
        let used: HashSet<usize> = self.in_flight.iter().map(|frame| frame.uniform_set).collect();
        (0..used.len()).find(|set| !used.contains(set)).unwrap_or(used.len())
    }
}
