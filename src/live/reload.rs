//! The reload transaction, on a thread of its own: from file events to a [`Program`] that is ready to show.
//!
//! The frame thread only ever swaps in a whole program, and the newest good save always wins.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::watcher::{Change, Interest, Watcher};
use crate::compile::{Builder, Built, Plan, Program};
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::{self, Effect, Report};
use crate::gpu::Gpu;
use crate::params::{Look, Shelf};
use crate::source::Source;

/// A file that is empty, missing or broken for less than this is a save in progress.
const GRACE: Duration = Duration::from_millis(100);
/// How long after a sign of writing a file is read, if no event ends the save. Only Linux has such events.
const QUIET: Duration = if cfg!(target_os = "linux") { GRACE } else { Duration::from_millis(10) };
/// How long edits must pause before the exact build of patched numbers starts.
const SETTLE: Duration = Duration::from_millis(300);

/// The most that a reload had to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Cached,
    Patched,
    Compiled,
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Cached => "nothing to build",
            Self::Patched => "numbers patched",
            Self::Compiled => "compiled",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// The picture is older than the file.
    Compiling,
    /// The picture is current; builds that make it faster to run or to edit are under way.
    Optimising,
    Idle,
}

pub enum Update {
    /// A save has become a program: how, and when the save was seen.
    Reloaded(Program, Step, Instant),
    /// The same text with other overrides, or a faster build of it.
    Replaced(Program),
    /// All that is wrong with the newest save.
    Problems(Vec<Diagnostic>),
    Activity(Activity),
    PresetsChanged,
}

enum Message {
    File(notify::Event),
    Built(Built),
    Look(Box<Look>, Option<PathBuf>),
    Stop,
}

/// The frame thread's end. Dropping it waits for builds that are under way.
pub struct Reloader {
    messages: Sender<Message>,
    thread: Option<JoinHandle<()>>,
}

impl Reloader {
    pub fn start(gpu: Gpu, path: &Path, look: Look, send: impl Fn(Update) + Send + 'static) -> Result<Self> {
        let (messages, inbox) = mpsc::channel();
        let (events, builds) = (messages.clone(), messages.clone());
        let now = Some(Instant::now());
        let worker = Worker {
            path: path.to_owned(),
            capabilities: gpu.capabilities(),
            is_software: gpu.is_software(),
            watcher: Watcher::new(move |event| _ = events.send(Message::File(event)))
                .context("cannot watch for saves")?,
            builder: Builder::new(gpu, move |built| _ = builds.send(Message::Built(built))),
            send: Box::new(send),
            look,
            preset: None,
            sources: Interest::new([path], None),
            presets: Interest::default(),
            read_at: now,
            presets_at: now,
            settle_at: None,
            held: None,
            source: None,
            wanted: None,
            showing: None,
            activity: Activity::Compiling,
        };
        Ok(Self { messages, thread: Some(effect::spawn("reload", move || worker.run(&inbox))?) })
    }

    /// Overrides are compiled in, and the current preset is watched, so the reloader follows both.
    pub fn follow(&self, look: Look, preset: Option<&Path>) {
        let _ = self.messages.send(Message::Look(Box::new(look), preset.map(Path::to_owned)));
    }
}

impl Drop for Reloader {
    fn drop(&mut self) {
        let _ = self.messages.send(Message::Stop);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// A version on its way to the screen.
struct Wanted {
    plan: Plan,
    /// When its save was seen; `None` if only overrides changed.
    saved_at: Option<Instant>,
    has_waited: bool,
}

struct Worker {
    path: PathBuf,
    is_software: bool,
    capabilities: naga::valid::Capabilities,
    watcher: Watcher,
    builder: Builder,
    send: Box<dyn Fn(Update) + Send>,
    look: Look,
    preset: Option<PathBuf>,
    sources: Interest,
    presets: Interest,
    /// When the sources, and the presets, are to be read again.
    read_at: Option<Instant>,
    presets_at: Option<Instant>,
    /// When edits will have paused for long enough.
    settle_at: Option<Instant>,
    /// Errors that show at this time, unless another save comes first.
    held: Option<(Instant, Vec<Diagnostic>)>,
    /// The newest text, good or not.
    source: Option<Arc<Source>>,
    wanted: Option<Wanted>,
    /// With whether its program is exact.
    showing: Option<(Plan, bool)>,
    activity: Activity,
}

impl Worker {
    fn run(mut self, inbox: &Receiver<Message>) {
        self.watch();
        loop {
            self.work();
            let held_until = self.held.as_ref().filter(|_| self.read_at.is_none()).map(|(until, _)| *until);
            let next = [self.read_at, self.presets_at, self.settle_at, held_until].into_iter().flatten().min();
            let first = match inbox
                .recv_timeout(next.map_or(Duration::MAX, |next| next.saturating_duration_since(Instant::now())))
            {
                Ok(message) => Some(message),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => return,
            };
            for message in first.into_iter().chain(inbox.try_iter()) {
                match message {
                    Message::File(event) => self.notice(&event),
                    Message::Built(built) => self.builder.finish(built),
                    Message::Look(look, preset) => self.follow(*look, preset),
                    Message::Stop => return,
                }
            }
        }
    }

    fn notice(&mut self, event: &notify::Event) {
        for (interest, read_at) in [(&self.sources, &mut self.read_at), (&self.presets, &mut self.presets_at)] {
            match interest.judge(event) {
                Some(Change::Finished) => *read_at = Some(Instant::now()),
                Some(Change::Started) => *read_at = Some(Instant::now() + QUIET),
                None => {}
            }
            if interest.is_about_folder(event) {
                self.watcher.forget();
            }
        }
    }

    fn follow(&mut self, look: Look, preset: Option<PathBuf>) {
        self.look = look;
        if std::mem::replace(&mut self.preset, preset) != self.preset {
            self.presets_at = Some(Instant::now());
        }
    }

    fn work(&mut self) {
        let now = Instant::now();
        if let Some(saved_at) = self.read_at.take_if(|at| *at <= now) {
            self.read(saved_at);
        }
        if self.presets_at.take_if(|at| *at <= now).is_some() {
            self.presets = Interest::new(self.preset.as_deref(), Some(&Shelf::of(&self.path).folder));
            self.watch();
            (self.send)(Update::PresetsChanged);
        }
        if let Some((_, problems)) = self.held.take_if(|(until, _)| *until <= now && self.read_at.is_none()) {
            (self.send)(Update::Problems(problems));
        }
        self.settle_at.take_if(|at| *at <= now);
        self.follow_overrides();
        self.advance();
    }

    fn watch(&mut self) {
        match self.watcher.cover(&[&self.sources, &self.presets]) {
            Ok(false) => {}
            Ok(true) => {
                [self.read_at, self.presets_at] = [self.read_at, self.presets_at].map(|at| at.or(Some(Instant::now())))
            }
            Err(error) => {
                let problem = Place::whole(&self.path).error(format!("cannot watch for saves: {error}"));
                self.held = Some((Instant::now(), vec![problem.note("raise `fs.inotify.max_user_watches`")]));
            }
        }
    }

    fn read(&mut self, saved_at: Instant) {
        let source = Arc::new(Source::load(&self.path));
        if self.source.as_ref().is_none_or(|last| !last.same_as(&source)) {
            let is_first = self.source.replace(source.clone()).is_none();
            let Report { effect, mut problems } = Effect::analyse(&source, self.capabilities);
            match effect.map(|effect| self.plan(effect)) {
                Some(Ok(plan)) => self.want(plan, Some(saved_at)),
                Some(Err(problem)) => problems.insert(0, problem),
                None => {}
            }
            if !is_first && problems.iter().any(Diagnostic::is_error) {
                self.held = Some((saved_at + GRACE, problems));
            } else {
                self.held = None;
                (self.send)(Update::Problems(problems));
            }
            // Before the housekeeping below, which the user should not wait for.
            self.advance();
        }
        self.sources = Interest::new(source.dependencies.iter().map(PathBuf::as_path), None);
        self.watch();
    }

    fn overrides_for(&self, effect: &Effect) -> naga::back::PipelineConstants {
        if effect.module.overrides.is_empty() {
            return Default::default();
        }
        let mut look = self.look.clone();
        look.adopt(effect);
        look.values(effect).overrides(effect)
    }

    fn plan(&self, effect: Arc<Effect>) -> Result<Plan, Diagnostic> {
        let overrides = self.overrides_for(&effect);
        let root = effect.source.root.place(0..0);
        effect::catch_panic(|| Plan::new(effect, overrides, self.is_software))
            .map_err(|reason| root.error(reason))
            .flatten()
    }

    fn want(&mut self, plan: Plan, saved_at: Option<Instant>) {
        self.wanted = Some(Wanted { plan, saved_at, has_waited: false });
        self.settle_at = Some(Instant::now() + SETTLE);
    }

    fn follow_overrides(&mut self) {
        let Some(newest) =
            self.wanted.as_ref().map(|wanted| &wanted.plan).or(self.showing.as_ref().map(|(plan, _)| plan))
        else {
            return;
        };
        if self.overrides_for(&newest.effect) != newest.overrides {
            match self.plan(newest.effect.clone()) {
                Ok(plan) => self.want(plan, self.wanted.as_ref().and_then(|wanted| wanted.saved_at)),
                Err(problem) => (self.send)(Update::Problems(vec![problem])),
            }
        }
    }

    /// Shows the wanted version if it is ready, and starts whatever is to be built next.
    fn advance(&mut self) {
        if let Some(Wanted { plan, saved_at, has_waited }) = self.wanted.take() {
            match self.builder.assemble(&plan) {
                Ok(Some(program)) => {
                    let exact = program.is_exact();
                    let step = if !exact {
                        Step::Patched
                    } else if has_waited {
                        Step::Compiled
                    } else {
                        Step::Cached
                    };
                    self.showing = Some((plan, exact));
                    (self.send)(match saved_at {
                        Some(saved_at) => Update::Reloaded(program, step, saved_at),
                        None => Update::Replaced(program),
                    });
                }
                Ok(None) => self.wanted = Some(Wanted { plan, saved_at, has_waited: true }),
                Err(problem) if self.source.as_ref().is_some_and(|newest| Arc::ptr_eq(newest, &plan.effect.source)) => {
                    (self.send)(Update::Problems(vec![problem]));
                }
                Err(_) => {}
            }
        }
        let mut activity = if self.wanted.is_some() { Activity::Compiling } else { Activity::Idle };
        if let (None, Some((plan, exact))) = (&self.wanted, &mut self.showing) {
            if !*exact
                && let Ok(Some(program)) = self.builder.assemble(plan)
                && program.is_exact()
            {
                *exact = true;
                (self.send)(Update::Replaced(program));
            }
            if self.builder.improve(plan, self.settle_at.is_none()) {
                activity = Activity::Optimising;
            }
        }
        if std::mem::replace(&mut self.activity, activity) != activity {
            (self.send)(Update::Activity(activity));
        }
    }
}
