//! This module asks the analysis about a document on a thread of its own, so that a keystroke does not wait for it.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::files::Document;
use crate::source::Options;
use crate::{analysis, stack};

/// An idle window looks this often for an answer that is due.
const POLL_INTERVAL: Duration = Duration::from_millis(8);

type Job = Box<dyn FnOnce() + Send>;

/// The thread starts at the first question, and ends when this is dropped.
#[derive(Default)]
pub struct AnalysisThread {
    jobs: OnceLock<Sender<Job>>,
}

impl AnalysisThread {
    /// If the thread cannot start, the job is dropped, and its question reports that.
    fn run(&self, job: Job) {
        let jobs = self.jobs.get_or_init(|| {
            let (sender, jobs) = mpsc::channel::<Job>();
            let _ = stack::spawn("analysis", move || jobs.into_iter().for_each(|job| job()));
            sender
        });
        let _ = jobs.send(job);
    }
}

/// This holds what a question needs to know of the effect that a document belongs to.
pub struct Analyzer<'a> {
    pub thread: &'a AnalysisThread,
    /// This is the effect's own file.
    pub effect: &'a Path,
    /// These hold the unsaved texts of the other documents.
    pub options: &'a Options,
}

struct Pending<T> {
    answer: Receiver<Result<T, String>>,
    /// The thread skips a job whose copy of this has nothing left to point at.
    _interest: Arc<()>,
}

/// This is the newest question of one kind, with the last answer that came.
pub struct Question<T> {
    /// The question is about this revision of the document and this offset.
    subject: Option<(u64, usize)>,
    pending: Option<Pending<T>>,
    /// While a new answer is due, the old one stays, so that a popup does not flicker.
    pub answer: Option<Result<T, String>>,
}

impl<T> Default for Question<T> {
    fn default() -> Self {
        Self { subject: None, pending: None, answer: None }
    }
}

impl<T: Send + 'static> Question<T> {
    pub fn ask(
        &mut self,
        analyzer: &Analyzer,
        document: &Document,
        offset: usize,
        question: fn(&analysis::Document, usize) -> Result<T, String>,
    ) {
        let path = document.path.clone();
        let effect = analyzer.effect.to_owned();
        let mut options = analyzer.options.clone();
        options.unsaved.retain(|(other, _)| *other != path);
        options.unsaved.push((path.clone(), document.text().into()));
        let (sender, answer) = mpsc::channel();
        let interest = Arc::new(());
        let is_wanted = Arc::downgrade(&interest);
        self.subject = Some((document.revision(), offset));
        self.pending = Some(Pending { answer, _interest: interest });
        analyzer.thread.run(Box::new(move || {
            if is_wanted.strong_count() > 0 {
                let _ = sender
                    .send(question(&analysis::Document { path: &path, root: &effect, options: &options }, offset));
            }
        }));
    }

    pub fn is_asked(&self) -> bool {
        self.subject.is_some()
    }

    pub fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    pub fn is_about(&self, document: &Document, offset: usize) -> bool {
        self.subject == Some((document.revision(), offset))
    }

    pub fn forget(&mut self) {
        *self = Self::default();
    }

    /// Forgets the question if the text or the offset has changed since it was asked.
    pub fn forget_unless_about(&mut self, document: &Document, offset: usize) {
        if !self.is_about(document, offset) {
            self.forget();
        }
    }

    /// Returns the last answer, unless the analysis failed.
    pub fn found(&self) -> Option<&T> {
        self.answer.as_ref()?.as_ref().ok()
    }

    /// Takes in the answer if it comes within `timeout`.
    pub fn wait(&mut self, timeout: Duration) {
        let Some(pending) = &self.pending else { return };
        self.answer = Some(match pending.answer.recv_timeout(timeout) {
            Ok(answer) => answer,
            Err(RecvTimeoutError::Disconnected) => Err("The thread that analyses the code is not running".into()),
            Err(RecvTimeoutError::Timeout) => return,
        });
        self.pending = None;
    }

    /// Takes in the answer if it has come, and otherwise asks for a frame in which to look again.
    pub fn poll(&mut self, ctx: &egui::Context) {
        self.wait(Duration::ZERO);
        if self.is_pending() {
            // egui takes the length of a frame off each delay.
            ctx.request_repaint_after(POLL_INTERVAL + Duration::from_secs_f32(ctx.input(|input| input.predicted_dt)));
        }
    }
}
