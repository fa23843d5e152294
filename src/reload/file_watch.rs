//! Notices changes to an effect's files and presets, by events or by polling. An embedded effect has neither.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::time::Instant;

use super::messages::Message;
use super::poller::{self, Poller, Snapshot};
use super::protocol::Change;
use super::timers::QUIET;
use super::watcher::{WatchedFiles, Watcher};
use crate::diagnostic::{Diagnostic, Place};
use crate::params::PresetFolder;
use crate::source::Options;

pub struct FileWatch {
    effect: PathBuf,
    watcher: Option<Watcher>,
    /// This replaces the watcher when the user asks, and joins it when a folder is on a remote mount.
    poller: Option<Poller>,
    /// These are the files that were read or looked for to make the newest text.
    text_files: BTreeSet<PathBuf>,
    /// These are the images, meshes, videos and sounds that plans load.
    loaded_files: BTreeSet<PathBuf>,
    preset: Option<PathBuf>,
    sources: WatchedFiles,
    presets: WatchedFiles,
    /// The presets are to be read again at this time.
    presets_due: Option<Instant>,
    problem: Option<Diagnostic>,
}

impl FileWatch {
    /// File events arrive as `messages`, which the caller hands back to [`Self::take_event`].
    pub fn new(
        effect: &Path,
        preset: Option<&Path>,
        options: &Options,
        messages: &Sender<Message>,
    ) -> io::Result<Self> {
        let uses_events = !options.embedded && !options.poll;
        let watcher = uses_events.then(|| {
            let messages = messages.clone();
            Watcher::new(move |event| _ = messages.send(Message::File(event)))
        });
        let explain = |error| io::Error::other(format!("cannot watch for saves; `--poll` needs no watching: {error}"));
        Ok(Self {
            effect: effect.to_owned(),
            watcher: watcher.transpose().map_err(explain)?,
            poller: (options.poll && !options.embedded).then(Poller::new),
            text_files: BTreeSet::new(),
            loaded_files: BTreeSet::new(),
            preset: preset.map(Path::to_owned),
            sources: WatchedFiles::default(),
            presets: WatchedFiles::default(),
            presets_due: Some(Instant::now()),
            problem: None,
        })
    }

    /// Returns why some saves go unnoticed, if they do.
    pub fn problem(&self) -> Option<&Diagnostic> {
        self.problem.as_ref()
    }

    /// Returns when there is next something to do, if no event comes.
    pub fn deadline(&self) -> Option<Instant> {
        self.poller.iter().map(Poller::due).chain(self.presets_due).min()
    }

    pub fn set_preset(&mut self, preset: Option<PathBuf>) {
        if preset != self.preset {
            self.preset = preset;
            self.presets_due = Some(Instant::now());
        }
    }

    /// Replaces the files whose changes matter. Call [`Self::watch`] afterwards.
    pub fn set_sources<'a>(&mut self, texts: impl Iterator<Item = PathBuf>, loaded: impl Iterator<Item = &'a Path>) {
        self.text_files = texts.chain([self.effect.clone()]).collect();
        self.loaded_files = loaded.map(Path::to_owned).collect();
        if self.watcher.is_some() {
            self.sources = WatchedFiles::new(self.text_files.union(&self.loaded_files).map(PathBuf::as_path), None);
        }
    }

    /// Returns whether the presets are due to be read again. If they are, call [`Self::watch`] first.
    pub fn take_preset_change(&mut self, now: Instant) -> bool {
        let is_due = self.presets_due.take_if(|due| *due <= now).is_some();
        if is_due && self.watcher.is_some() {
            self.presets = WatchedFiles::new(self.preset.as_deref(), Some(&PresetFolder::of(&self.effect).folder));
        }
        is_due
    }

    /// Watches the folders of the sources and presets. A file in a newly watched one may have changed unseen.
    pub fn watch(&mut self) -> Option<Change> {
        let watcher = self.watcher.as_mut()?;
        let added = watcher.watch_only(&[&self.sources, &self.presets]).unwrap_or_else(|error| {
            let problem = Place::whole(&self.effect).error(format!("cannot watch for saves: {error}"));
            self.problem = Some(problem.note("raise `fs.inotify.max_user_watches`, or start with `--poll`"));
            Vec::new()
        });
        if added.is_empty() {
            return None;
        }
        if added.iter().any(|folder| poller::is_remote(folder)) {
            self.poller.get_or_insert_with(Poller::new);
        }
        self.presets_due.get_or_insert_with(Instant::now);
        Some(Change::Unknown)
    }

    /// Returns what `event` means for the sources, and notes what it means for the presets.
    pub fn take_event(&mut self, event: &notify::Event) -> Option<Change> {
        match self.presets.change_from(event) {
            Some(Change::SaveFinished) => self.presets_due = Some(Instant::now()),
            Some(_) => self.presets_due = Some(Instant::now() + QUIET),
            None => {}
        }
        if let Some(watcher) = &mut self.watcher
            && (self.sources.is_about_folder(event) || self.presets.is_about_folder(event))
        {
            watcher.unwatch_all();
        }
        self.sources.change_from(event)
    }

    pub fn poll_is_due(&self, now: Instant) -> bool {
        self.poller.as_ref().is_some_and(|poller| poller.due() <= now)
    }

    /// Looks at the files if there is a poller, and returns how the sources have changed.
    pub fn poll(&mut self) -> Option<Change> {
        let changes = self.poller.as_mut()?.look(
            || Snapshot::take(&self.text_files, &self.loaded_files),
            || Snapshot::take(&self.preset, &PresetFolder::of(&self.effect).list()),
        );
        if changes.presets.is_some() {
            self.presets_due.get_or_insert_with(Instant::now);
        }
        changes.sources
    }
}
