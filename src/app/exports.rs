//! This module owns the files that the window writes in the background: screenshots, recordings and exports.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;

use super::interrupt::Interrupt;
use super::terminal;
use super::waker::Waker;
use crate::api::LiveEffect;
use crate::compile::{Priority, Program};
use crate::diagnostic;
use crate::export::{
    self, Cancelled, ExportDefaults, ExportJob, ExportSettings, ExportSource, Exporter, PictureReader, Progress,
    Recorder,
};
use crate::files::{access, staged};
use crate::gpu::Gpu;
use crate::live::Session;
use crate::ui::{ExportCommand, ExportsView};

/// The window is woken this often to show an export's progress.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);
const NO_PICTURE: &str = "there is no picture yet";

/// The window and the thread of a running export share this.
struct RunningExport {
    /// The thread clears this when it ends.
    progress: Mutex<Option<Progress>>,
    is_cancelled: Arc<AtomicBool>,
}

pub struct Exports {
    gpu: Gpu,
    recorder: Option<Recorder>,
    export: Option<Arc<RunningExport>>,
    writers: Vec<JoinHandle<()>>,
    /// This many writers have not sent their outcome yet.
    pending_outcomes: usize,
    /// These were asked for while the picture was soft, and wait for an exact one.
    deferred: Vec<ExportCommand>,
    outcome_sender: Sender<Result<String>>,
    outcomes: Receiver<Result<String>>,
    interrupt: Interrupt,
    waker: Waker,
}

impl Exports {
    pub fn new(gpu: Gpu, waker: Waker) -> Result<Self> {
        let (outcome_sender, outcomes) = mpsc::channel();
        Ok(Self {
            gpu,
            recorder: None,
            export: None,
            writers: Vec::new(),
            pending_outcomes: 0,
            deferred: Vec::new(),
            outcome_sender,
            outcomes,
            interrupt: Interrupt::install()?,
            waker,
        })
    }

    /// Goes on with a new device in place of a lost one. A recording ends there.
    pub fn move_to(&mut self, gpu: Gpu) {
        self.stop_recording();
        self.gpu = gpu;
    }

    /// Finishes the recording and the screenshots, and gives up an export.
    pub fn close(&mut self) {
        self.stop_recording();
        self.cancel_export();
        for writer in self.writers.drain(..) {
            let _ = writer.join();
        }
        for outcome in self.outcomes.try_iter() {
            match outcome {
                Ok(notice) => diagnostic::say(notice),
                Err(error) => terminal::print_error(&error),
            }
        }
    }

    /// Returns whether Ctrl+C was pressed while there was something to finish.
    pub fn is_interrupted(&self) -> bool {
        self.interrupt.asked.load(Ordering::Relaxed)
    }

    pub fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    pub fn is_exporting(&self) -> bool {
        self.export.is_some()
    }

    /// Takes in what the writers have sent. Returns what to tell the user, or `None` if nothing needs a frame.
    pub fn update(&mut self) -> Option<Vec<Result<String>>> {
        self.writers.retain(|writer| !writer.is_finished());
        let outcomes: Vec<_> = self.outcomes.try_iter().collect();
        self.pending_outcomes -= outcomes.len();
        let was_exporting = self.is_exporting();
        self.export.take_if(|export| export.progress.lock().is_none());
        self.interrupt.defer(self.is_recording() || self.pending_outcomes > 0);
        (was_exporting || !outcomes.is_empty()).then_some(outcomes)
    }

    pub fn view(&self, session: &Session) -> ExportsView {
        ExportsView {
            natural: session.program().map(|program| ExportDefaults::of(program, session.parameter_store().values())),
            progress: self.export.as_ref().and_then(|export| *export.progress.lock()),
            recording: self.recorder.as_ref().map(Recorder::length),
        }
    }

    /// Gives the picture that shows at `now` to the recording and to what waits for it, if it is exact.
    pub fn take_picture(&mut self, effect: &LiveEffect, now: Instant) -> Result<()> {
        let player = effect.player();
        let Some(picture) = player.exact_picture() else { return Ok(()) };
        for command in std::mem::take(&mut self.deferred) {
            self.obey(command, effect)?;
        }
        let Some(recorder) = &mut self.recorder else { return Ok(()) };
        let clock = &player.clock;
        let speed = if clock.is_paused() { 0.0 } else { clock.speed() };
        let heard =
            effect.session().program().and_then(|program| Some((&**program.sound()?, clock.time_at(now), speed)));
        let captured = recorder.capture(picture, now, heard);
        if captured.is_err() || recorder.has_failed() {
            self.stop_recording();
        }
        captured
    }

    pub fn obey(&mut self, command: ExportCommand, effect: &LiveEffect) -> Result<()> {
        let is_soft = effect.player().shown().is_some_and(|shown| !shown.is_exact());
        match command {
            ExportCommand::ToggleRecording if self.is_recording() => self.stop_recording(),
            ExportCommand::Screenshot | ExportCommand::ToggleRecording if is_soft => self.deferred.push(command),
            ExportCommand::Screenshot => self.screenshot(effect)?,
            ExportCommand::ToggleRecording => self.start_recording(effect)?,
            ExportCommand::Start(settings) => self.start_export(*settings, effect.path(), effect.session())?,
            ExportCommand::Cancel => self.cancel_export(),
        }
        Ok(())
    }

    fn screenshot(&mut self, effect: &LiveEffect) -> Result<()> {
        let picture = effect.player().exact_picture().context(NO_PICTURE)?;
        let has_alpha = effect.parameter_store().canvas().is_transparent;
        let save = PictureReader::new(self.gpu.clone()).read_png(picture, has_alpha)?;
        let path = export::dated(effect.path(), "screenshots", "png");
        check_beside(effect.path(), &path)?;
        staged::remove_abandoned(&path);
        self.spawn_writer(move || {
            save(&path)?;
            Ok(format!("Saved {}", path.display()))
        })
    }

    fn start_recording(&mut self, effect: &LiveEffect) -> Result<()> {
        let size = effect.player().exact_picture().context(NO_PICTURE)?.size();
        let path = export::dated(effect.path(), "recordings", "mp4");
        let fps = if self.gpu.driver.draws_on_cpu { 30.0 } else { 60.0 };
        check_beside(effect.path(), &path)?;
        let shape = effect.parameter_store().canvas().shape;
        self.recorder = Some(Recorder::start(self.gpu.clone(), &path, size, shape, fps)?);
        self.interrupt.defer(true);
        Ok(())
    }

    fn stop_recording(&mut self) {
        if let Some(recorder) = self.recorder.take()
            && let Err(error) = self.spawn_writer(recorder.finish())
        {
            terminal::print_error(&error);
        }
    }

    fn start_export(&mut self, mut settings: ExportSettings, effect_path: &Path, session: &Session) -> Result<()> {
        // The sheet suggests a name in this folder, and the user may have typed any other.
        if settings.output.path.starts_with(effect_path.with_file_name(export::EXPORTS)) {
            check_beside(effect_path, &settings.output.path)?;
        }
        settings.output.path = access::named_by_user(&settings.output.path)?;
        ensure!(!self.is_exporting(), "an export is running already");
        let effect = session.program().context(NO_PICTURE)?.effect.clone();
        let values = session.parameter_store().settled_values().clone();
        let scheduler = session.scheduler().clone();
        let build_script = move |gpu: &Gpu| {
            let program = Program::plan_and_build(&scheduler, Priority::Export, gpu, &effect, &values)?;
            Ok(ExportSource::new(Arc::new(program), values))
        };
        let gpu = self.gpu.clone();
        let waker = self.waker.clone();
        let export =
            Arc::new(RunningExport { progress: Mutex::new(Some(Progress::default())), is_cancelled: Arc::default() });
        self.export = Some(export.clone());
        self.spawn_writer(move || {
            let outcome = export.run(&gpu, build_script, &settings, &waker);
            *export.progress.lock() = None;
            match outcome {
                Err(error) if error.is::<Cancelled>() => Ok("Cancelled the export".into()),
                outcome => outcome,
            }
        })
    }

    fn cancel_export(&self) {
        if let Some(export) = &self.export {
            export.is_cancelled.store(true, Ordering::Relaxed);
        }
    }

    /// Runs `work` on a thread that the window waits for when it closes, and tells the user what it returns.
    fn spawn_writer(&mut self, work: impl FnOnce() -> Result<String> + Send + 'static) -> Result<()> {
        let sender = self.outcome_sender.clone();
        let waker = self.waker.clone();
        self.interrupt.defer(true);
        self.writers.push(crate::stack::spawn("export", move || {
            let _ = sender.send(work());
            waker();
        })?);
        self.pending_outcomes += 1;
        Ok(())
    }
}

impl RunningExport {
    /// Exports on a second device, so that the window keeps its own. Returns what to tell the user.
    fn run(
        &self,
        gpu: &Gpu,
        build_script: impl FnOnce(&Gpu) -> Result<ExportSource>,
        settings: &ExportSettings,
        waker: &Waker,
    ) -> Result<String> {
        let mut shown_at = Instant::now();
        let mut show_progress = |progress| {
            *self.progress.lock() = Some(progress);
            if shown_at.elapsed() > PROGRESS_INTERVAL {
                shown_at = Instant::now();
                waker();
            }
        };
        let gpu = gpu.aside()?;
        let job = ExportJob::new(&gpu, build_script(&gpu)?, settings)?;
        Exporter::new(gpu).run(&job, &self.is_cancelled, &mut show_progress)?;
        let warning = job.warning().map(|warning| format!(", but {warning}")).unwrap_or_default();
        Ok(format!("Saved {} ({job}){warning}", job.output.path.display()))
    }
}

/// Checks that a path which we chose, in a folder beside the effect, may be written.
fn check_beside(effect: &Path, path: &Path) -> Result<()> {
    Ok(access::check_folders(effect.parent().unwrap_or(Path::new("")), path)?)
}
