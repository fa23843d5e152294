//! One effect, live: its newest good program, its values, and what is wrong with it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use super::reload::{Reloader, Update};
use super::versions::{Activity, Step};
use crate::compile::Program;
use crate::diagnostic::{Diagnostic, File};
use crate::gpu::Gpu;
use crate::params::state::StateFile;
use crate::params::{Edit, ParameterStore, UserValues};

#[derive(Clone, Copy, Debug)]
pub struct Reload {
    pub step: Step,
    /// From seeing the save to finishing its first frame.
    pub took: Duration,
}

impl std::fmt::Display for Reload {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let milliseconds = self.took.as_secs_f64() * 1e3;
        write!(f, "{milliseconds:.0$} ms, {1}", usize::from(milliseconds < 10.0), self.step)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Status {
    pub activity: Activity,
    pub last_reload: Option<Reload>,
}

pub struct Session {
    parameter_store: ParameterStore,
    program: Option<Arc<Program>>,
    source_problems: Vec<Diagnostic>,
    files: Vec<Arc<File>>,
    reads: u64,
    status: Status,
    /// A reload whose first frame is still to be drawn.
    undrawn: Option<(Step, Instant)>,
    /// The look as the reloader and the state file last heard of it.
    shared_user_values: UserValues,
    state: Option<StateFile>,
    updates: Receiver<Update>,
    reloader: Reloader,
}

impl Session {
    /// `wake` is called, from another thread, whenever [`Self::update`] has something to do.
    pub fn open(
        gpu: &Gpu,
        path: &Path,
        parameter_store: ParameterStore,
        state: Option<StateFile>,
        wake: impl Fn() + Send + 'static,
    ) -> std::io::Result<Self> {
        let (reloader, updates) = start_reloader(gpu, path, &parameter_store, wake)?;
        Ok(Self {
            shared_user_values: UserValues::default(),
            parameter_store,
            program: None,
            source_problems: Vec::new(),
            files: Vec::new(),
            reads: 0,
            status: Status { activity: Activity::Compiling, last_reload: None },
            undrawn: None,
            state,
            updates,
            reloader,
        })
    }

    /// Builds everything again for a new device. Values, presets and undo stay.
    pub fn move_to(&mut self, gpu: &Gpu, path: &Path, wake: impl Fn() + Send + 'static) -> std::io::Result<()> {
        let (reloader, updates) = start_reloader(gpu, path, &self.parameter_store, wake)?;
        let old = std::mem::replace(&mut self.reloader, reloader);
        // Dropping it waits for its builds.
        std::thread::spawn(move || drop(old));
        (self.updates, self.program, self.undrawn, self.status.activity) = (updates, None, None, Activity::Compiling);
        self.source_problems.clear();
        Ok(())
    }

    /// Tells the picture's size, which some dialects have in their text.
    pub fn resize(&mut self, size: [u32; 2]) {
        if std::mem::replace(&mut self.parameter_store.options.size, size) != size {
            self.reloader.resize(size);
        }
    }

    /// The editor's texts, to be built in place of their files.
    pub fn set_unsaved(&mut self, texts: Vec<(PathBuf, Arc<str>)>) {
        self.parameter_store.options.unsaved.clone_from(&texts);
        self.reloader.set_unsaved(texts);
    }

    /// Of the newest text, good or not, and of its backdrops.
    pub fn files(&self) -> &[Arc<File>] {
        &self.files
    }

    /// Grows whenever one of those may have changed.
    pub fn reads(&self) -> u64 {
        self.reads
    }

    pub fn parameter_store(&self) -> &ParameterStore {
        &self.parameter_store
    }

    /// The last good version.
    pub fn program(&self) -> Option<&Arc<Program>> {
        self.program.as_ref()
    }

    pub fn status(&self) -> Status {
        self.status
    }

    pub fn problems(&self) -> impl Iterator<Item = &Diagnostic> {
        let values = self.parameter_store.values();
        self.source_problems.iter().filter(|problem| !values.answers(problem)).chain(self.parameter_store.problems())
    }

    /// Takes in what has happened on disk. Call it between frames. Returns whether there was anything.
    pub fn update(&mut self) -> bool {
        let updates: Vec<Update> = self.updates.try_iter().collect();
        let any = !updates.is_empty();
        for update in updates {
            match update {
                Update::Program((program, reload)) => {
                    if self.parameter_store.effect().is_none_or(|effect| !Arc::ptr_eq(effect, &program.effect)) {
                        self.parameter_store.adopt(program.effect.clone());
                    }
                    (self.program, self.undrawn) = (Some(Arc::new(program)), reload.or(self.undrawn));
                }
                Update::Files(files) => (self.files, self.reads) = (files, self.reads + 1),
                Update::VideoFrame => {}
                Update::Problems(problems) => self.source_problems = problems,
                Update::Activity(activity) => self.status.activity = activity,
                Update::PresetsChanged => self.parameter_store.reread_presets(),
            }
        }
        if any {
            self.share_user_values();
        }
        any
    }

    pub fn has_undrawn_reload(&self) -> bool {
        self.undrawn.is_some()
    }

    /// Call it when a frame is finished. Returns the reload that the frame was the first to show.
    pub fn frame_finished(&mut self) -> Option<Reload> {
        let (step, saved_at) = self.undrawn.take()?;
        self.status.last_reload = Some(Reload { step, took: saved_at.elapsed() });
        self.status.last_reload
    }

    pub fn edit(&mut self, edit: Edit) -> Result<Option<String>, Diagnostic> {
        let outcome = self.parameter_store.apply(edit);
        self.share_user_values();
        outcome
    }

    /// Moves a crossfade on to `now`.
    pub fn advance(&mut self, now: Instant) {
        self.parameter_store.advance(now);
    }

    pub fn state(&self) -> Option<&StateFile> {
        self.state.as_ref()
    }

    /// Waits until the tweaks are on disk, and keeps no more.
    pub fn close_state(&mut self) {
        self.state = None;
    }

    fn share_user_values(&mut self) {
        let user_values = self.parameter_store.user_values();
        if *user_values != self.shared_user_values {
            self.shared_user_values = user_values.clone();
            self.reloader.follow(user_values.clone(), self.parameter_store.current_preset());
            self.state.iter().for_each(|state| state.note(user_values.clone()));
        }
    }
}

fn start_reloader(
    gpu: &Gpu,
    path: &Path,
    parameter_store: &ParameterStore,
    wake: impl Fn() + Send + 'static,
) -> std::io::Result<(Reloader, Receiver<Update>)> {
    let (sender, updates) = mpsc::channel();
    let send = move |update| {
        let _ = sender.send(update);
        wake();
    };
    let reloader = Reloader::start(
        gpu.clone(),
        path,
        parameter_store.user_values().clone(),
        parameter_store.options.clone(),
        send,
    )?;
    reloader.follow(parameter_store.user_values().clone(), parameter_store.current_preset());
    Ok((reloader, updates))
}
