//! This module runs an ffmpeg that writes a file, and ends it if it stalls or the user cancels.

use std::io::Write;
use std::path::Path;
use std::process::{ChildStdin, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::assets::ffmpeg::Process;

const POLL_INTERVAL: Duration = Duration::from_millis(20);

struct ProcessState {
    process: Process,
    /// This is set only while we wait for ffmpeg, since time in which it waits for us is no stall.
    waiting_since: Option<Instant>,
    stalled: bool,
}

pub struct WatchedProcess {
    state: Arc<Mutex<ProcessState>>,
    input: Option<ChildStdin>,
    patience: Duration,
}

impl WatchedProcess {
    pub fn start(
        command: &mut Command,
        file: &Path,
        patience: Duration,
        cancelled: &Arc<AtomicBool>,
    ) -> Result<Self, String> {
        let mut process = Process::start(command)?;
        let input = process.input();
        let state = Arc::new(Mutex::new(ProcessState { process, waiting_since: None, stalled: false }));
        let watched = Arc::downgrade(&state);
        let file = file.to_owned();
        let cancelled = cancelled.clone();
        std::thread::spawn(move || watch(&watched, &file, patience, &cancelled));
        Ok(Self { state, input, patience })
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.state.lock().waiting_since = Some(Instant::now());
        if self.input.as_mut().is_none_or(|input| input.write_all(bytes).is_err()) {
            return self.finish().and(Err("ffmpeg ended early".into()));
        }
        self.state.lock().waiting_since = None;
        Ok(())
    }

    /// Ends its input, and waits for it to write the rest.
    pub fn finish(&mut self) -> Result<(), String> {
        self.input = None;
        self.state.lock().waiting_since = Some(Instant::now());
        while !self.state.lock().process.has_ended() {
            std::thread::sleep(POLL_INTERVAL / 10);
        }
        let mut state = self.state.lock();
        state.waiting_since = None;
        if state.stalled {
            return Err(format!("ffmpeg has stalled: it took no frame and wrote nothing for {:?}", self.patience));
        }
        state.process.finish()
    }
}

impl Drop for WatchedProcess {
    fn drop(&mut self) {
        // The watching thread may still hold the process, which must be gone before its file is removed.
        self.state.lock().process.kill();
    }
}

/// Kills the process if it is cancelled, or if we wait for longer than `patience` while `file` does not change.
fn watch(state: &Weak<Mutex<ProcessState>>, file: &Path, patience: Duration, cancelled: &AtomicBool) {
    let mut last_stamp = None;
    while let Some(state) = state.upgrade() {
        let stamp = file.metadata().ok().map(|file| (file.len(), file.modified().ok()));
        let mut locked = state.lock();
        if stamp != last_stamp {
            last_stamp = stamp;
            locked.waiting_since = locked.waiting_since.map(|_| Instant::now());
        }
        locked.stalled |= locked.waiting_since.is_some_and(|since| since.elapsed() > patience);
        if locked.stalled || cancelled.load(Ordering::Relaxed) {
            locked.process.kill();
        }
        drop(locked);
        drop(state);
        std::thread::sleep(POLL_INTERVAL);
    }
}
