//! A thread that stops a frame which takes too long, by zeroing its loops' budgets while it runs.
//!
//! It learns all it knows from shared memory: a call to wgpu could wait behind the very frame that it is to stop.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use crate::compile::ReportWord;
use crate::gpu::SharedWords;

const TICK: Duration = Duration::from_millis(20);

/// Where things are, in words: a header, then the reports.
#[derive(Clone, Copy)]
pub struct Layout {
    pub stride: usize,
    pub reports: usize,
}

impl Layout {
    /// The number of the frame that the GPU began last, and whether it is still at it.
    pub const FRAME: usize = 0;
    pub const RUNNING: usize = 1;

    pub fn word(self, report: usize, word: ReportWord) -> usize {
        (report + 1) * self.stride + word as usize
    }

    pub fn bytes(self) -> usize {
        4 * self.stride * (self.reports + 1)
    }
}

/// The thread ends once this is dropped and its last frame has finished.
pub struct Watchdog(mpsc::Sender<(u32, f64)>);

impl Watchdog {
    pub fn start(words: Arc<SharedWords>, layout: Layout) -> Self {
        let (sender, frames) = mpsc::channel();
        std::thread::spawn(move || {
            let mut watch = Watch { layout, frame: 0, begun: vec![None; layout.reports] };
            while let Ok(mut newest) = frames.recv() {
                loop {
                    std::thread::sleep(TICK);
                    newest = frames.try_iter().last().unwrap_or(newest);
                    if words.with(|words| watch.user_values(words, newest)).unwrap_or(true) {
                        break;
                    }
                }
            }
        });
        Self(sender)
    }

    pub fn watch(&self, frame: u32, seconds: f64) {
        let _ = self.0.send((frame, seconds));
    }
}

struct Watch {
    layout: Layout,
    frame: u32,
    /// When each report's pass was first seen to run in that frame.
    begun: Vec<Option<Instant>>,
}

impl Watch {
    /// Returns whether the newest frame has finished.
    fn user_values(&mut self, words: &[AtomicU32], (newest, seconds): (u32, f64)) -> bool {
        let (layout, frame) = (self.layout, words[Layout::FRAME].load(Relaxed));
        if words[Layout::RUNNING].load(Relaxed) == 0 {
            return frame == newest;
        }
        if std::mem::replace(&mut self.frame, frame) != frame {
            self.begun.fill(None);
        }
        let word = |report, word| &words[layout.word(report, word)];
        let is_spoilt = (0..layout.reports).any(|report| word(report, ReportWord::Verdict).load(Relaxed) != 0);
        for (report, begun) in self.begun.iter_mut().enumerate() {
            *begun = begun.or_else(|| (word(report, ReportWord::Begun).load(Relaxed) != 0).then(Instant::now));
            if is_spoilt || begun.is_some_and(|begun| begun.elapsed().as_secs_f64() > seconds) {
                word(report, ReportWord::Budget).store(0, Relaxed);
            }
        }
        false
    }
}
