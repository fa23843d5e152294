//! An ffmpeg that writes a file, and is ended if it stalls or the user cancels.

use std::io::Write;
use std::path::Path;
use std::process::{ChildStdin, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::assets::ffmpeg::Process;

const LOOK_EVERY: Duration = Duration::from_millis(20);

struct Shared {
    process: Process,
    /// Set while we wait for it: time in which it waits for us is no stall.
    waiting_since: Option<Instant>,
    stalled: bool,
}

pub struct Watched {
    shared: Arc<Mutex<Shared>>,
    input: Option<ChildStdin>,
    patience: Duration,
}

impl Watched {
    pub fn start(
        command: &mut Command,
        file: &Path,
        patience: Duration,
        cancelled: &Arc<AtomicBool>,
    ) -> Result<Self, String> {
        let mut process = Process::start(command)?;
        let input = process.input();
        let shared = Arc::new(Mutex::new(Shared { process, waiting_since: None, stalled: false }));
        let (watched, file, cancelled) = (Arc::downgrade(&shared), file.to_owned(), cancelled.clone());
        std::thread::spawn(move || {
            let mut stamp = None;
            while let Some(shared) = watched.upgrade() {
                let fresh = file.metadata().ok().map(|file| (file.len(), file.modified().ok()));
                let mut guard = shared.lock();
                if std::mem::replace(&mut stamp, fresh) != fresh {
                    guard.waiting_since = guard.waiting_since.map(|_| Instant::now());
                }
                guard.stalled |= guard.waiting_since.is_some_and(|since| since.elapsed() > patience);
                if guard.stalled || cancelled.load(Ordering::Relaxed) {
                    guard.process.kill();
                }
                drop(guard);
                drop(shared);
                std::thread::sleep(LOOK_EVERY);
            }
        });
        Ok(Self { shared, input, patience })
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.shared.lock().waiting_since = Some(Instant::now());
        if self.input.as_mut().is_none_or(|input| input.write_all(bytes).is_err()) {
            return self.finish().and(Err("ffmpeg ended early".into()));
        }
        self.shared.lock().waiting_since = None;
        Ok(())
    }

    /// Ends its input, and waits for it to write the rest.
    pub fn finish(&mut self) -> Result<(), String> {
        self.input = None;
        self.shared.lock().waiting_since = Some(Instant::now());
        while !self.shared.lock().process.has_ended() {
            std::thread::sleep(LOOK_EVERY / 10);
        }
        let mut shared = self.shared.lock();
        shared.waiting_since = None;
        if shared.stalled {
            return Err(format!("ffmpeg has stalled: it took no frame and wrote nothing for {:?}", self.patience));
        }
        shared.process.finish()
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        // Here rather than with the last reference, so that it is gone before its file is removed.
        self.shared.lock().process.kill();
    }
}
