//! The thread between file events and programs that are ready to show: when to read, and when to tell of errors.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::poller::{Poller, Sign};
use super::versions::{Activity, Ready, Step, Versions};
use super::watcher::{Change, Interest, Watcher};
use crate::compile::{AssetLoader, Builder, Built, Delivery, Plan};
use crate::diagnostic::{Diagnostic, File, Place};
use crate::effect::{Effect, Report};
use crate::gpu::Gpu;
use crate::params::{PresetFolder, UserValues};
use crate::source::{Options, Source};

/// A file that is empty, missing or broken for less than this is a save in progress.
const GRACE: Duration = Duration::from_millis(100);
/// How long after a sign of writing a file is read, if no event ends the save. Only Linux has such events.
const QUIET: Duration = if cfg!(target_os = "linux") { GRACE } else { Duration::from_millis(10) };
/// How long edits must pause before the exact build of patched numbers starts.
const SETTLE: Duration = Duration::from_millis(300);
const RECENT_TEXTS: usize = 4;

pub enum Update {
    Program(Ready),
    /// All that is wrong with the newest save.
    Problems(Vec<Diagnostic>),
    Activity(Activity),
    /// The files of the newest text, whenever one may have changed.
    Files(Vec<Arc<File>>),
    PresetsChanged,
    VideoFrame,
}

enum Message {
    File(notify::Event),
    Built(Built),
    Delivery(Delivery),
    UserValues(Box<UserValues>, Option<PathBuf>),
    Size([u32; 2]),
    Unsaved(Vec<(PathBuf, Arc<str>)>),
    Stop,
}

/// The frame thread's end. Dropping it waits for builds that are under way.
pub struct Reloader {
    messages: Sender<Message>,
    thread: Option<JoinHandle<()>>,
}

impl Reloader {
    pub fn start(
        gpu: Gpu,
        path: &Path,
        user_values: UserValues,
        options: Options,
        send: impl Fn(Update) + Send + 'static,
    ) -> std::io::Result<Self> {
        let (messages, inbox) = mpsc::channel();
        let [events, builds, loads] = [(); 3].map(|()| messages.clone());
        let builder = Builder::new(gpu.clone(), move |built| _ = builds.send(Message::Built(built)));
        let asset_loader = AssetLoader::new(gpu.clone(), move |delivery| _ = loads.send(Message::Delivery(delivery)));
        let watcher = (!options.poll && !options.embedded)
            .then(|| Watcher::new(move |event| _ = events.send(Message::File(event))));
        let watcher = watcher.transpose().map_err(|error| {
            std::io::Error::other(format!("cannot watch for saves; `--poll` needs no watching: {error}"))
        })?;
        let now = Some(Instant::now());
        let worker = Worker {
            path: path.to_owned(),
            poller: options.poll.then(Poller::new),
            options,
            capabilities: gpu.capabilities(),
            watcher,
            versions: Versions::new(gpu, builder, asset_loader),
            send: Box::new(send),
            user_values,
            preset: None,
            sources: Interest::new([path], None),
            presets: Interest::default(),
            read_at: now,
            presets_at: now,
            is_typed: false,
            settle_at: None,
            grace_until: None,
            texts: Vec::new(),
            text_files: [path.to_owned()].into(),
            recent: Vec::new(),
            text_problems: Vec::new(),
            watch_problem: None,
            told: Vec::new(),
            activity: Activity::Compiling,
        };
        Ok(Self { messages, thread: Some(crate::stack::spawn("reload", move || worker.run(&inbox))?) })
    }

    pub fn set_unsaved(&self, texts: Vec<(PathBuf, Arc<str>)>) {
        let _ = self.messages.send(Message::Unsaved(texts));
    }

    /// Some dialects have the picture's size in their text.
    pub fn resize(&self, size: [u32; 2]) {
        let _ = self.messages.send(Message::Size(size));
    }

    /// Some values are compiled in, and the current preset is watched, so the reloader follows both.
    pub fn follow(&self, user_values: UserValues, preset: Option<&Path>) {
        let _ = self.messages.send(Message::UserValues(Box::new(user_values), preset.map(Path::to_owned)));
    }
}

impl Drop for Reloader {
    fn drop(&mut self) {
        let _ = self.messages.send(Message::Stop);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

struct Worker {
    path: PathBuf,
    options: Options,
    capabilities: naga::valid::Capabilities,
    /// There is one of these two, or both.
    watcher: Option<Watcher>,
    poller: Option<Poller>,
    versions: Versions,
    send: Box<dyn Fn(Update) + Send>,
    user_values: UserValues,
    preset: Option<PathBuf>,
    sources: Interest,
    presets: Interest,
    /// When the sources, and the presets, are to be read again.
    read_at: Option<Instant>,
    presets_at: Option<Instant>,
    /// Whether what is to be read comes from the editor.
    is_typed: bool,
    /// When edits will have paused for long enough.
    settle_at: Option<Instant>,
    /// Errors are not told before this time, since another save may yet come.
    grace_until: Option<Instant>,
    /// The newest text of the effect and of its backdrops, good or not.
    texts: Vec<Arc<Source>>,
    /// Every file that was read or looked for to make them.
    text_files: BTreeSet<PathBuf>,
    /// The last good texts as they were read, newest first, so that an undo need not be.
    recent: Vec<Report>,
    text_problems: Vec<Diagnostic>,
    watch_problem: Option<Diagnostic>,
    told: Vec<Diagnostic>,
    activity: Activity,
}

impl Worker {
    fn run(mut self, inbox: &Receiver<Message>) {
        self.watch();
        loop {
            self.work();
            let held_until = self.grace_until.filter(|_| self.read_at.is_none());
            let poll_at = self.poller.as_ref().map(|poller| poller.due);
            let next = [self.read_at, self.presets_at, self.settle_at, held_until, poll_at].into_iter().flatten().min();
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
                    Message::Built(built) => self.versions.builder.finish(built),
                    Message::Delivery(Delivery::Loaded(request, result)) => {
                        self.versions.asset_loader.receive(request, *result)
                    }
                    Message::Delivery(Delivery::Frame) => (self.send)(Update::VideoFrame),
                    Message::UserValues(user_values, preset) => self.follow(*user_values, preset),
                    Message::Size(size) => self.resize(size),
                    Message::Unsaved(texts) => {
                        (self.options.unsaved, self.read_at, self.is_typed) = (texts, Some(Instant::now()), true)
                    }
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
                self.watcher.iter_mut().for_each(Watcher::forget);
            }
        }
    }

    fn follow(&mut self, user_values: UserValues, preset: Option<PathBuf>) {
        let now = Instant::now();
        if std::mem::replace(&mut self.preset, preset) != self.preset {
            self.presets_at = Some(now);
        }
        if std::mem::replace(&mut self.user_values, user_values).backdrop() != self.user_values.backdrop() {
            (self.texts, self.recent, self.read_at) = (Vec::new(), Vec::new(), Some(now));
        } else if self.versions.follow_user_values(&self.user_values) {
            self.settle_at = Some(now + SETTLE);
            self.watch_sources();
        }
    }

    fn resize(&mut self, size: [u32; 2]) {
        self.options.size = size;
        if self.texts.iter().any(|text| text.uses_size && text.options.size != size) {
            (self.texts, self.read_at) = (Vec::new(), Some(Instant::now() + GRACE));
        }
    }

    fn poll(&mut self, now: Instant) {
        // An error is told only if its file still stands as it was read.
        let is_due = |poller: &&mut Poller| poller.due <= now || self.grace_until.is_some_and(|until| until <= now);
        let Some(poller) = self.poller.as_mut().filter(is_due) else { return };
        let changed = poller.look(|| {
            let loaded = self.versions.newest().into_iter().flat_map(Plan::files).map(Sign::of);
            let shelved = PresetFolder::of(&self.path).list();
            [
                self.text_files.iter().map(|path| Sign::of_text(path)).chain(loaded).collect(),
                self.preset
                    .as_deref()
                    .map(Sign::of_text)
                    .into_iter()
                    .chain(shelved.iter().map(|it| Sign::of(it)))
                    .collect(),
            ]
        });
        for (has_changed, read_at) in changed.into_iter().zip([&mut self.read_at, &mut self.presets_at]) {
            *read_at = read_at.or(has_changed.then_some(now));
        }
    }

    fn work(&mut self) {
        let now = Instant::now();
        self.poll(now);
        if let Some(saved_at) = self.read_at.take_if(|at| *at <= now) {
            self.read(saved_at);
        }
        if self.presets_at.take_if(|at| *at <= now).is_some() {
            self.presets = Interest::new(self.preset.as_deref(), Some(&PresetFolder::of(&self.path).folder));
            self.watch();
            (self.send)(Update::PresetsChanged);
        }
        self.settle_at.take_if(|at| *at <= now);
        self.grace_until.take_if(|until| *until <= now && self.read_at.is_none());
        self.advance();
        let activity = self.versions.improve(self.settle_at.is_none());
        if std::mem::replace(&mut self.activity, activity) != activity {
            (self.send)(Update::Activity(activity));
        }
    }

    fn advance(&mut self) {
        let ready = self.versions.advance();
        // What went wrong with an earlier text is beside the point while the newest has errors of its own.
        let text_is_good = !self.text_problems.iter().any(Diagnostic::is_error);
        let problems: Vec<_> = self
            .versions
            .problems
            .iter()
            .filter(|_| text_is_good)
            .chain(&self.text_problems)
            .chain(&self.watch_problem)
            .cloned()
            .collect();
        let is_held = self.grace_until.is_some() && problems.iter().any(Diagnostic::is_error);
        if !is_held && problems != self.told {
            self.told.clone_from(&problems);
            (self.send)(Update::Problems(problems));
        }
        ready.into_iter().for_each(|ready| (self.send)(Update::Program(ready)));
    }

    fn watch(&mut self) {
        let Some(watcher) = &mut self.watcher else { return };
        let covered = watcher.cover(&[&self.sources, &self.presets]);
        if watcher.misses_saves {
            self.poller.get_or_insert_with(Poller::new);
        }
        match covered {
            Ok(false) => {}
            Ok(true) => {
                [self.read_at, self.presets_at] = [self.read_at, self.presets_at].map(|at| at.or(Some(Instant::now())))
            }
            Err(error) => {
                let problem = Place::whole(&self.path).error(format!("cannot watch for saves: {error}"));
                self.watch_problem = Some(problem.note("raise `fs.inotify.max_user_watches`, or start with `--poll`"));
            }
        }
    }

    fn read(&mut self, saved_at: Instant) {
        let source = Source::open(&self.path, &self.options);
        let is_current = |known: &Arc<Source>| {
            Source::open(&known.root.path, &Options { unsaved: self.options.unsaved.clone(), ..known.options.clone() })
                .same_as(known)
        };
        let is_typed = std::mem::take(&mut self.is_typed);
        self.grace_until = (!self.texts.is_empty()).then_some(saved_at + GRACE);
        let holds = |texts: &[Arc<Source>]| {
            texts.split_first().is_some_and(|(own, backdrops)| own.same_as(&source) && backdrops.iter().all(is_current))
        };
        let is_same = holds(&self.texts);
        if is_same {
            self.versions.follow_files(&self.user_values, saved_at);
        } else {
            let known = self.recent.iter().position(|report| holds(&report.sources)).map(|at| self.recent.remove(at));
            let foreseen = known.is_none().then(|| self.versions.foresee(&source.text)).flatten();
            let unannounced = foreseen.is_none().then_some(saved_at);
            foreseen.into_iter().for_each(|it| (self.send)(Update::Program((it, Some((Step::Patched, saved_at))))));
            if is_typed && unannounced.is_none() {
                // A number is being dragged, and reading this text would hold up the next.
                (self.texts, self.read_at) = (Vec::new(), Some(Instant::now() + GRACE));
                return;
            }
            let mut report =
                known.unwrap_or_else(|| Effect::analyse(source, self.user_values.backdrop(), self.capabilities));
            if report.effect.is_some() {
                self.recent.truncate(RECENT_TEXTS - 1);
                self.recent.insert(0, report.clone());
            }
            (self.texts, self.text_problems) = (report.sources, report.problems);
            // A backdrop that the user chose and that has gone must leave a panel to choose another in.
            if report.effect.is_none() && self.versions.newest().is_none() && self.user_values.backdrop().is_some() {
                report.effect =
                    Effect::analyse(Source::open(&self.path, &self.options), None, self.capabilities).effect;
            }
            if let Some(effect) = report.effect {
                self.versions.want(effect, &self.user_values, unannounced);
                self.settle_at = Some(Instant::now() + SETTLE);
            }
        }
        // Before the housekeeping below, which the user should not wait for.
        self.advance();
        // A file may have changed behind its unsaved text.
        if !is_same || !self.options.unsaved.is_empty() {
            (self.send)(Update::Files(self.texts.iter().flat_map(|text| text.files()).collect()));
        }
        self.watch_sources();
    }

    fn watch_sources(&mut self) {
        self.text_files = self.texts.iter().flat_map(|text| &text.dependencies).chain([&self.path]).cloned().collect();
        let loaded = self.versions.newest().into_iter().flat_map(Plan::files);
        self.sources = Interest::new(self.text_files.iter().map(PathBuf::as_path).chain(loaded), None);
        self.watch();
    }
}
