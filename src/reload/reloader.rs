//! The frame thread's handle on the reload thread.

use std::io;
use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use super::builds::Builds;
use super::file_watch::FileWatch;
use super::messages::{Input, Message, Update};
use super::texts::Texts;
use super::thread::ReloadThread;
use crate::compile::Scheduler;
use crate::gpu::Gpu;
use crate::params::ParameterStore;

/// Dropping it waits for the builds under way, unless it was [detached](Self::detach). A driver can crash if the
/// process ends while it compiles.
pub struct Reloader {
    messages: Sender<Message>,
    inputs_sent: u64,
    scheduler: Scheduler,
    thread: Option<JoinHandle<()>>,
}

impl Reloader {
    /// Starts on the effect at `path`, with the options and values of `store`. The reload thread calls `publish`.
    pub fn start(
        gpu: &Gpu,
        path: &Path,
        store: &ParameterStore,
        publish: impl Fn(Update) + Send + 'static,
    ) -> io::Result<Self> {
        let (messages, inbox) = mpsc::channel();
        let scheduler = Scheduler::default();
        let texts = Texts::new(gpu, path, store.options.clone(), store.user_values().clone());
        let builds = Builds::new(gpu, &scheduler, &messages);
        let files = FileWatch::new(path, store.current_preset(), &store.options, &messages)?;
        let thread = ReloadThread::new(texts, builds, files, Box::new(publish));
        let thread = crate::stack::spawn("reload", move || thread.run(&inbox))?;
        Ok(Self { messages, inputs_sent: 0, scheduler, thread: Some(thread) })
    }

    pub fn send(&mut self, input: Input) {
        self.inputs_sent += 1;
        let _ = self.messages.send(Message::Input(input));
    }

    /// Returns the count that [`Update::CaughtUp`] carries once every input is answered.
    pub fn inputs_sent(&self) -> u64 {
        self.inputs_sent
    }

    pub fn scheduler(&self) -> &Scheduler {
        &self.scheduler
    }

    /// Lets the threads end in their own time when this is dropped.
    pub fn detach(&mut self) {
        self.thread = None;
    }
}

impl Drop for Reloader {
    fn drop(&mut self) {
        let _ = self.messages.send(Message::Stop(std::mem::take(&mut self.scheduler)));
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
