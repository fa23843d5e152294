//! One effect while it is live: its newest good program, its values, and what is wrong with it.
//!
//! This is the frame thread's side of the reload path. It owns the user's values, and waits for nothing.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crate::compile::{Program, Scheduler};
use crate::diagnostic::{Diagnostic, File};
use crate::gpu::Gpu;
use crate::params::state::StateFile;
use crate::params::{Edit, ParameterStore, UserValues, Values};
use crate::reload::{Activity, Input, LinkMode, LinkedTexts, ReloadKind, Reloader, ShownSave, Update};

#[derive(Clone, Copy, Debug)]
pub struct Reload {
    pub kind: ReloadKind,
    /// This is the time from seeing the save to finishing its first frame.
    pub took: Duration,
}

impl std::fmt::Display for Reload {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let milliseconds = self.took.as_secs_f64() * 1e3;
        let decimals = if milliseconds < 10.0 { 1 } else { 0 };
        write!(f, "{milliseconds:.decimals$} ms, {}", self.kind)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Status {
    pub activity: Activity,
    pub last_reload: Option<Reload>,
}

/// An interpreted program that can be drawn while its exact build is under way.
pub struct Preview {
    pub program: Arc<Program>,
    /// These are the user's present values, for the preview's effect.
    pub values: Values,
    /// This is the save that it would be the first to show.
    pub save: Option<ShownSave>,
}

/// Dropping a session waits for the builds under way.
pub struct Session {
    parameter_store: ParameterStore,
    program: Option<Arc<Program>>,
    preview: Option<Preview>,
    wants_previews: bool,
    linked: LinkedTexts,
    source_problems: Vec<Diagnostic>,
    files: Vec<Arc<File>>,
    reads: u64,
    retries: u64,
    status: Status,
    /// This save has a program whose first frame is still to be drawn.
    undrawn: Option<ShownSave>,
    /// These are the values that the reload thread and the state file last heard of.
    shared_user_values: UserValues,
    /// The reload thread plans with the values at this time.
    planned_time: f64,
    /// This is how many inputs the reload thread had received when it last had nothing left to do.
    inputs_answered: Option<u64>,
    state: Option<StateFile>,
    updates: Receiver<Update>,
    /// A save's program or preview is waiting among the updates.
    has_new_code: Arc<AtomicBool>,
    reloader: Reloader,
}

impl Session {
    /// Another thread calls `wake` whenever [`Self::update`] has something to do. If the store's options say that
    /// the effect is embedded, nothing is watched.
    pub fn open(
        gpu: &Gpu,
        path: &Path,
        parameter_store: ParameterStore,
        state: Option<StateFile>,
        wake: impl Fn() + Send + 'static,
    ) -> io::Result<Self> {
        let has_new_code = Arc::<AtomicBool>::default();
        let (reloader, updates) = start_reloader(gpu, path, &parameter_store, has_new_code.clone(), wake)?;
        Ok(Self {
            parameter_store,
            program: None,
            preview: None,
            wants_previews: false,
            linked: LinkedTexts::default(),
            source_problems: Vec::new(),
            files: Vec::new(),
            reads: 0,
            retries: 0,
            status: Status { activity: Activity::Compiling, last_reload: None },
            undrawn: None,
            shared_user_values: UserValues::default(),
            planned_time: 0.0,
            inputs_answered: None,
            state,
            updates,
            has_new_code,
            reloader,
        })
    }

    /// Builds everything again for a new device. Values, presets and undo stay.
    pub fn move_to(&mut self, gpu: &Gpu, path: &Path, wake: impl Fn() + Send + 'static) -> io::Result<()> {
        let (reloader, updates) = start_reloader(gpu, path, &self.parameter_store, self.has_new_code.clone(), wake)?;
        self.reloader.detach();
        self.reloader = reloader;
        self.updates = updates;
        self.inputs_answered = None;
        self.planned_time = 0.0;
        self.program = None;
        self.preview = None;
        self.undrawn = None;
        self.status.activity = Activity::Compiling;
        self.source_problems.clear();
        self.reloader.send(Input::Previews(self.wants_previews));
        self.reloader.send(Input::Linked(self.linked.clone()));
        Ok(())
    }

    /// Sets the picture's size, which some dialects have in their text.
    pub fn resize(&mut self, size: [u32; 2]) {
        if self.parameter_store.options.size != size {
            self.parameter_store.options.size = size;
            self.reloader.send(Input::Size(size));
        }
    }

    /// Sets the editor's texts, which are built in place of their files.
    pub fn set_unsaved(&mut self, texts: Vec<(PathBuf, Arc<str>)>) {
        self.parameter_store.options.unsaved.clone_from(&texts);
        self.reloader.send(Input::Unsaved(texts));
    }

    /// Sets the texts that an outside editor has not saved. They are never journalled or saved, and for a file that
    /// the window's editor has changed too, that one's text wins.
    pub fn set_linked(&mut self, texts: Vec<(PathBuf, Arc<str>)>, mode: LinkMode) {
        let linked = LinkedTexts { texts, mode };
        if linked != self.linked {
            self.linked = linked.clone();
            self.reloader.send(Input::Linked(linked));
        }
    }

    /// Returns whether an outside editor's texts are built in place of their files.
    pub fn shows_linked_text(&self) -> bool {
        !self.linked.in_mode(LinkMode::Show).is_empty()
    }

    /// Asks for previews of code that is still compiling, or for none. They are off at first.
    pub fn set_previews(&mut self, are_on: bool) {
        if self.wants_previews != are_on {
            self.wants_previews = are_on;
            self.preview = None;
            self.reloader.send(Input::Previews(are_on));
        }
    }

    /// Returns the preview of a text that is newer than [`Self::program`]. It is on offer until its build ends.
    pub fn preview(&self) -> Option<&Preview> {
        self.preview.as_ref()
    }

    /// Returns the files of the newest text, good or not, and those of its backdrops.
    pub fn files(&self) -> &[Arc<File>] {
        &self.files
    }

    /// Returns a count that grows whenever one of [`Self::files`] may have changed.
    pub fn reads(&self) -> u64 {
        self.reads
    }

    /// Returns a count that grows whenever the user saves the same text again. Whatever has failed with the present
    /// program is then to be tried again.
    pub fn retries(&self) -> u64 {
        self.retries
    }

    pub fn parameter_store(&self) -> &ParameterStore {
        &self.parameter_store
    }

    /// Returns the program of the newest good text.
    pub fn program(&self) -> Option<&Arc<Program>> {
        self.program.as_ref()
    }

    /// Returns the scheduler of the session's builds, for probes, previews and exports to share.
    pub fn scheduler(&self) -> &Scheduler {
        self.reloader.scheduler()
    }

    pub fn status(&self) -> Status {
        self.status
    }

    /// Returns whether the text, and every value, size and edit since, has led to a program or an error.
    pub fn is_caught_up(&self) -> bool {
        self.inputs_answered == Some(self.reloader.inputs_sent()) && self.status.activity != Activity::Compiling
    }

    pub fn problems(&self) -> impl Iterator<Item = &Diagnostic> {
        let values = self.parameter_store.values();
        self.source_problems.iter().filter(|problem| !values.answers(problem)).chain(self.parameter_store.problems())
    }

    /// Takes in what the reload thread has done, and returns whether any of it may need a new frame. Call it between
    /// frames.
    pub fn update(&mut self) -> bool {
        self.has_new_code.store(false, Ordering::Relaxed);
        let updates: Vec<Update> = self.updates.try_iter().collect();
        let has_news = updates.iter().any(|update| !matches!(update, Update::CaughtUp(_)));
        for update in updates {
            match update {
                Update::Program { program, save } => self.show(program, save),
                Update::Preview { program, save } => {
                    let values = self.parameter_store.user_values().values_if_adopted(&program.effect);
                    self.preview = self.wants_previews.then_some(Preview { program, values, save });
                }
                Update::PreviewWithdrawn => self.preview = None,
                Update::Problems(problems) => self.source_problems = problems,
                Update::Activity(activity) => self.status.activity = activity,
                Update::Files(files) => {
                    self.files = files;
                    self.reads += 1;
                }
                Update::Retry => self.retries += 1,
                Update::CaughtUp(inputs) => self.inputs_answered = Some(inputs),
                Update::PresetsChanged => self.parameter_store.reread_presets(),
                Update::VideoFrame => {}
            }
        }
        if has_news {
            self.share_user_values();
        }
        has_news
    }

    /// Returns whether [`Self::update`] would bring a save to show. It may be asked in the middle of a frame.
    pub fn has_new_code(&self) -> bool {
        self.has_new_code.load(Ordering::Relaxed)
    }

    fn show(&mut self, program: Arc<Program>, save: Option<ShownSave>) {
        if self.parameter_store.effect().is_none_or(|effect| !Arc::ptr_eq(effect, &program.effect)) {
            self.parameter_store.adopt(program.effect.clone());
        }
        self.program = Some(program);
        self.preview = None;
        self.undrawn = save.or(self.undrawn);
    }

    pub fn has_undrawn_reload(&self) -> bool {
        self.undrawn.is_some()
    }

    /// Notes that a frame is finished, and returns the reload that it was the first to show.
    pub fn frame_finished(&mut self) -> Option<Reload> {
        let ShownSave { kind, saved_at } = self.undrawn.take()?;
        self.status.last_reload = Some(Reload { kind, took: saved_at.elapsed() });
        self.status.last_reload
    }

    /// Notes that the preview on offer has shown.
    pub fn preview_shown(&mut self) {
        if let Some(ShownSave { kind, saved_at }) = self.preview.as_mut().and_then(|preview| preview.save.take()) {
            self.status.last_reload = Some(Reload { kind, took: saved_at.elapsed() });
        }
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

    /// Follows the clock. An override or a file that steps at a key shows once its program has been built.
    pub fn seek(&mut self, time: f64) {
        self.parameter_store.seek(time);
        let values = self.parameter_store.settled_values();
        if values.rebuilds_before(time) != values.rebuilds_before(self.planned_time) {
            self.send_values();
        }
    }

    pub fn state(&self) -> Option<&StateFile> {
        self.state.as_ref()
    }

    /// Waits until the tweaks are on disk, and saves none after that.
    pub fn close_state(&mut self) {
        self.state = None;
    }

    fn share_user_values(&mut self) {
        let user_values = self.parameter_store.user_values();
        if *user_values == self.shared_user_values {
            return;
        }
        self.shared_user_values = user_values.clone();
        if let Some(preview) = &mut self.preview {
            preview.values = user_values.values_if_adopted(&preview.program.effect);
        }
        if let Some(state) = &self.state {
            state.note(user_values.clone());
        }
        self.send_values();
    }

    fn send_values(&mut self) {
        let store = &self.parameter_store;
        self.planned_time = store.time();
        let preset = store.current_preset().map(Path::to_owned);
        self.reloader.send(Input::Values {
            user_values: Box::new(store.user_values().clone()),
            preset,
            time: store.time(),
        });
    }
}

fn start_reloader(
    gpu: &Gpu,
    path: &Path,
    parameter_store: &ParameterStore,
    has_new_code: Arc<AtomicBool>,
    wake: impl Fn() + Send + 'static,
) -> io::Result<(Reloader, Receiver<Update>)> {
    let (sender, updates) = mpsc::channel();
    let publish = move |update| {
        let is_code = matches!(update, Update::Program { save: Some(_), .. } | Update::Preview { .. });
        if sender.send(update).is_ok() {
            has_new_code.fetch_or(is_code, Ordering::Relaxed);
            wake();
        }
    };
    Ok((Reloader::start(gpu, path, parameter_store, publish)?, updates))
}
