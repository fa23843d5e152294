//! This module holds a thread that stops a submission which takes a whole frame's time, by zeroing its loops' budgets
//! while it runs. Slices keep the frame budget by themselves, unless one turns out far heavier than expected.
//!
//! It learns all it knows from shared memory: a call to wgpu could wait behind the very work that it is to stop.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use crate::gpu::SharedWords;
use crate::rewrite::guard::ReportWord;

const TICK: Duration = Duration::from_millis(20);

/// This says where things are in the guard's buffer, counted in words. A header comes before the reports.
#[derive(Clone, Copy)]
pub struct ReportLayout {
    pub stride: usize,
    pub reports: usize,
}

impl ReportLayout {
    /// This word holds the number of the submission that the GPU began last.
    pub const SUBMISSION: usize = 0;
    /// This word is not zero while that submission runs.
    pub const RUNNING: usize = 1;

    pub fn word(self, report: usize, word: ReportWord) -> usize {
        (report + 1) * self.stride + word as usize
    }

    pub fn bytes(self) -> usize {
        4 * self.stride * (self.reports + 1)
    }
}

/// The thread ends once this is dropped and its last submission has finished.
pub struct Watchdog(mpsc::Sender<Deadline>);

#[derive(Clone, Copy)]
struct Deadline {
    submission: u32,
    seconds: f64,
}

impl Watchdog {
    pub fn start(words: Arc<SharedWords>, layout: ReportLayout) -> Self {
        let (sender, deadlines) = mpsc::channel();
        std::thread::spawn(move || {
            let mut running = RunningSubmission { layout, submission: 0, begun: vec![None; layout.reports] };
            while let Ok(mut newest) = deadlines.recv() {
                loop {
                    std::thread::sleep(TICK);
                    newest = deadlines.try_iter().last().unwrap_or(newest);
                    if words.with(|words| running.enforce(words, newest)).unwrap_or(true) {
                        break;
                    }
                }
            }
        });
        Self(sender)
    }

    pub fn watch(&self, submission: u32, seconds: f64) {
        let _ = self.0.send(Deadline { submission, seconds });
    }
}

struct RunningSubmission {
    layout: ReportLayout,
    submission: u32,
    /// Each report's pass was first seen to run in that submission at this time.
    begun: Vec<Option<Instant>>,
}

impl RunningSubmission {
    /// Zeroes the budgets of a submission that is late or spoilt. Returns whether the newest one has finished.
    fn enforce(&mut self, words: &[AtomicU32], newest: Deadline) -> bool {
        let layout = self.layout;
        let submission = words[ReportLayout::SUBMISSION].load(Relaxed);
        if words[ReportLayout::RUNNING].load(Relaxed) == 0 {
            return submission == newest.submission;
        }
        if std::mem::replace(&mut self.submission, submission) != submission {
            self.begun.fill(None);
        }
        let word = |report, word| &words[layout.word(report, word)];
        let is_spoilt = (0..layout.reports).any(|report| word(report, ReportWord::Verdict).load(Relaxed) != 0);
        for (report, begun) in self.begun.iter_mut().enumerate() {
            *begun = begun.or_else(|| (word(report, ReportWord::Begun).load(Relaxed) != 0).then(Instant::now));
            if is_spoilt || begun.is_some_and(|begun| begun.elapsed().as_secs_f64() > newest.seconds) {
                word(report, ReportWord::Budget).store(0, Relaxed);
            }
        }
        false
    }
}
