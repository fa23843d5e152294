//! This module owns [`LiveEffect`]: how one is opened and closed, and how it takes in what its threads have built.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use super::deferred_drop::DeferredDrop;
use super::error::Error;
use super::problem::Problem;
use super::signal::ChangeSignal;
use super::value::Value;
use crate::diagnostic::{Diagnostic, Place};
use crate::files::disk;
use crate::gpu::Gpu;
use crate::live::{Player, Session, local_date};
use crate::params::state::StateFile;
use crate::params::{Edit, Mouse, ParameterStore, UserValues};
use crate::render::{HelperPipelines, HostInputs};
use crate::source::Options;

/// This is an effect that runs on your own wgpu device, and follows its files as they are saved.
///
/// Files are read and pipelines are built on other threads. [`draw`](Self::draw) always shows the last version that
/// worked, and [`problems`](Self::problems) says what is wrong with the newest.
///
/// ```no_run
/// # use shaderlive::{LiveEffect, wgpu};
/// # fn game(device: &wgpu::Device, queue: &wgpu::Queue, scene: &wgpu::TextureView, target: &wgpu::TextureView)
/// # -> Result<(), shaderlive::Error> {
/// let mut effect = LiveEffect::open(device, queue, "shaders/crt.wgsl")?;
/// effect.load_preset("green")?;
/// effect.set("curvature", 0.4)?;
/// effect.set_texture("scene_color", scene)?;
///
/// // In each frame:
/// # let seconds = 0.0;
/// let mut encoder = device.create_command_encoder(&Default::default());
/// effect.draw(&mut encoder, target, seconds);
/// queue.submit([encoder.finish()]);
/// # Ok(()) }
/// ```
///
/// The device may have default limits and no features. Its error and loss callbacks stay yours, and a mistake in an
/// effect never reaches them. After a lost device, open the effect again on the new one.
pub struct LiveEffect {
    pub(super) path: PathBuf,
    pub(super) session: DeferredDrop<Session>,
    pub(super) player: DeferredDrop<Player>,
    pub(super) signal: Arc<ChangeSignal>,
    pub(super) host: HostInputs,
    pub(super) mouse: Mouse,
    /// A host's frames are not drawn while these are being built.
    pub(super) awaited_helpers: Option<Receiver<HelperPipelines>>,
    pub(super) early_edits: EarlyEdits,
    /// These are the warnings about early edits that did not fit the effect.
    pub(super) misfits: Vec<Diagnostic>,
    /// These are the warnings about host's textures that the effect has no place for.
    pub(super) unused_textures: Vec<Diagnostic>,
    pub(super) target_problem: Option<Diagnostic>,
    /// Dropping the effect waits for its builds.
    waits_for_builds: bool,
}

/// These edits came before the first build, so they wait for an effect that says what they mean.
#[derive(Default)]
pub(super) struct EarlyEdits {
    pub blend: Option<Edit>,
    pub values: IndexMap<String, Value>,
}

impl LiveEffect {
    /// Opens the effect at `path`, and watches it with its includes, presets, images and models.
    ///
    /// It returns at once, while the effect is built on other threads.
    ///
    /// # Errors
    /// It fails with [`Error::Io`] if there is no such file. A file with mistakes opens, and shows once it is mended.
    pub fn open(device: &wgpu::Device, queue: &wgpu::Queue, path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = crate::source::folder::shader_at(path.as_ref());
        if let Err(error) = std::fs::metadata(&path) {
            return Err(std::io::Error::new(error.kind(), disk::failure("read", &path, &error).message).into());
        }
        Self::for_host(Gpu::borrow(device, queue), &path, Options::default())
    }

    /// Builds an effect from texts that are compiled into your program. It watches nothing, and writes no file.
    ///
    /// Each file is a name and a text. The first is the effect, and the others are what it includes, named by the paths
    /// that they would have on disk. Add presets with [`add_preset`](Self::add_preset). An `@image` or a model is still
    /// read from disk, beside the first name.
    ///
    /// ```no_run
    /// # use shaderlive::{LiveEffect, wgpu};
    /// # fn game(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<(), shaderlive::Error> {
    /// // A game would use `include_str!` for the texts.
    /// let effect = LiveEffect::embed(device, queue, &[
    ///     ("sky.wgsl", "#include \"lib/colors.wgsl\"\n@fragment fn sky() -> @location(0) vec4f { return BLUE; }"),
    ///     ("lib/colors.wgsl", "const BLUE = vec4f(0, 0, 1, 1);"),
    /// ])?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// It fails with [`Error::Io`] if `files` is empty.
    pub fn embed(device: &wgpu::Device, queue: &wgpu::Queue, files: &[(&str, &str)]) -> Result<Self, Error> {
        let Some((name, _)) = files.first() else {
            return Err(std::io::Error::new(std::io::ErrorKind::InvalidInput, "there is no file to embed").into());
        };
        let texts = files.iter().map(|(name, text)| (PathBuf::from(name), disk::decode(text.as_bytes()).into()));
        let options = Options { unsaved: texts.collect(), embedded: true, ..Options::default() };
        Self::for_host(Gpu::borrow(device, queue), Path::new(name), options)
    }

    fn for_host(gpu: Gpu, path: &Path, options: Options) -> Result<Self, Error> {
        let store = ParameterStore::with_options(path, UserValues::default(), options);
        let mut effect = Self::with_session(&gpu, path, store, None, Arc::default())?;
        let (sender, helpers) = mpsc::channel();
        let raise = effect.signal.raiser();
        crate::stack::spawn("helper pipelines", move || {
            // The first call reads the time zone, which the host's thread should not wait for.
            local_date();
            // If this fails, the frame that needs one of them fails too, and reports why.
            if let Ok(built) = HelperPipelines::build(&gpu) {
                let _ = sender.send(built);
            }
            drop(sender);
            raise();
        })?;
        effect.awaited_helpers = Some(helpers);
        effect.waits_for_builds = false;
        Ok(effect)
    }

    pub(super) fn with_session(
        gpu: &Gpu,
        path: &Path,
        store: ParameterStore,
        state: Option<StateFile>,
        signal: Arc<ChangeSignal>,
    ) -> Result<Self, Error> {
        Ok(Self {
            path: path.to_owned(),
            session: DeferredDrop::new(Session::open(gpu, path, store, state, signal.raiser())?),
            player: DeferredDrop::new(Player::new(gpu.clone(), signal.raiser())),
            signal,
            host: HostInputs::default(),
            mouse: Mouse::default(),
            awaited_helpers: None,
            early_edits: EarlyEdits::default(),
            misfits: Vec::new(),
            unused_textures: Vec::new(),
            target_problem: None,
            waits_for_builds: true,
        })
    }

    /// Blocks until the effect is built with all that has been set, so that the next [`draw`](Self::draw) shows it.
    /// A game that can start without its effect need not call this.
    ///
    /// # Errors
    /// It fails with [`Error::Build`] if the effect has errors, and with [`Error::TimedOut`] after `timeout`.
    pub fn wait_until_ready(&mut self, timeout: Duration) -> Result<(), Error> {
        let started = Instant::now();
        loop {
            self.update();
            if self.awaited_helpers.is_none() && self.session.is_caught_up() {
                let errors = self.session.problems().filter(|problem| problem.is_error());
                let errors: Vec<Problem> = errors.cloned().map(Problem::new).collect();
                if !errors.is_empty() {
                    return Err(Error::Build(errors));
                }
                if self.session.program().is_some() {
                    return Ok(());
                }
            }
            self.signal.wait(timeout.checked_sub(started.elapsed()).ok_or(Error::TimedOut)?);
        }
    }

    /// Has `callback` called, from another thread, whenever a save, a build or a video has something new to show.
    /// A program that draws only on demand asks for a frame there.
    pub fn on_change(&mut self, callback: impl Fn() + Send + Sync + 'static) {
        self.signal.set_callback(Arc::new(callback));
    }

    /// Takes in the saves and builds that have finished, and returns whether there were any.
    /// [`draw`](Self::draw) does this too, so call it only to follow an effect that you are not drawing.
    pub fn update(&mut self) -> bool {
        let has_changed = self.session.update();
        if has_changed {
            self.apply_early_edits();
            self.find_unused_textures();
        }
        self.adopt_helpers() || has_changed
    }

    fn adopt_helpers(&mut self) -> bool {
        match self.awaited_helpers.as_ref().map(Receiver::try_recv) {
            None | Some(Err(TryRecvError::Empty)) => return false,
            Some(Ok(helpers)) => self.player.executor.adopt(helpers),
            Some(Err(TryRecvError::Disconnected)) => {}
        }
        self.awaited_helpers = None;
        true
    }

    /// Returns what is wrong with the newest text, the preset, the textures and the last frames. It is empty when all
    /// is well.
    ///
    /// ```no_run
    /// # fn game(effect: &shaderlive::LiveEffect) {
    /// for problem in effect.problems() {
    ///     eprintln!("{problem}");
    /// }
    /// # }
    /// ```
    pub fn problems(&self) -> Vec<Problem> {
        self.diagnostics().cloned().map(Problem::new).collect()
    }

    /// Drops the effect, and waits for the builds that are under way, which a plain drop leaves to finish by themselves.
    /// Call this before your program exits, since some drivers crash if a process ends while they compile.
    pub fn close(mut self) {
        self.waits_for_builds = true;
        if let Some(helpers) = self.awaited_helpers.take() {
            let _ = helpers.recv();
        }
    }

    /// Returns the place for a problem that lies in the host's calls, and in no line of the effect.
    pub(super) fn whole_file(&self) -> Place {
        Place::whole(&self.path)
    }
}

impl Drop for LiveEffect {
    fn drop(&mut self) {
        if !self.waits_for_builds {
            // Freeing pipelines and textures takes milliseconds too. If no thread starts, they are dropped here.
            let parts = (self.session.take(), self.player.take());
            let _ = crate::stack::spawn("drop", move || drop(parts));
        }
    }
}

impl std::fmt::Debug for LiveEffect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LiveEffect").field("path", &self.path).finish_non_exhaustive()
    }
}
