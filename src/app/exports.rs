//! The window's side of performing and exporting: the rig, the recorder, exports, and the presets' pictures.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;

use super::interrupt::Interrupt;
use super::options::ControllerOptions;
use super::terminal;
use super::waker::Waker;
use crate::controllers::{Controllers, Device, Signal};
use crate::diagnostic;
use crate::export::{self, Cancelled, Exporter, Job, Natural, Progress, Reader, Recorder, Script, Settings};
use crate::files::{access, staged};
use crate::gpu::Gpu;
use crate::live::{Player, Previews, Session};
use crate::ui::{DeskCommand, DeskView};

/// How often an export's progress is shown anew.
const PROGRESS_EVERY: Duration = Duration::from_millis(200);

struct Export {
    progress: Arc<Mutex<Option<Progress>>>,
    cancelled: Arc<AtomicBool>,
}

pub struct Exports {
    gpu: Gpu,
    controllers: Controllers,
    previews: Previews,
    recorder: Option<Recorder>,
    export: Option<Export>,
    /// Those that write files.
    threads: Vec<JoinHandle<()>>,
    /// How many of them have not said how it went.
    writing: usize,
    notices: (Sender<Result<String>>, Receiver<Result<String>>),
    interrupt: Interrupt,
    waker: Waker,
}

impl Exports {
    pub fn new(args: &ControllerOptions, gpu: &Gpu, waker: &Waker) -> Result<Self> {
        let wake = waker.clone();
        let mut controllers = Controllers::new(move || wake());
        (controllers.camera_name, controllers.switches.fade) =
            (args.camera_name.clone(), args.fade.unwrap_or(controllers.switches.fade));
        if let Some(address) = args.osc {
            diagnostic::say(format_args!("listening for OSC on {}", controllers.listen(address)?));
        }
        let wanted = [args.camera, args.microphone, args.midi, !args.mute];
        for (device, on) in [Device::Camera, Device::Microphone, Device::Midi, Device::Speaker].into_iter().zip(wanted)
        {
            controllers
                .switch(device, on)
                .unwrap_or_else(|error| _ = controllers.line().send(Signal::Notice(Err(error))));
        }
        Ok(Self {
            previews: start_previews(gpu, &controllers)?,
            gpu: gpu.clone(),
            controllers,
            recorder: None,
            export: None,
            threads: Vec::new(),
            writing: 0,
            notices: mpsc::channel(),
            interrupt: Interrupt::install()?,
            waker: waker.clone(),
        })
    }

    /// Controllers that the user has taught an effect need no turning on again.
    pub fn enter(&mut self, session: &Session) -> Result<()> {
        self.controllers.switches.learning = None;
        self.previews = start_previews(&self.gpu, &self.controllers)?;
        if session.parameter_store().user_values().has_learnt() {
            self.controllers.switch(Device::Midi, true)
        } else {
            Ok(())
        }
    }

    /// Goes on with a new device in place of a lost one.
    pub fn move_to(&mut self, gpu: &Gpu, session: &Session) -> Result<()> {
        self.stop_recording();
        self.gpu = gpu.clone();
        self.enter(session)
    }

    /// Finishes the recording and the screenshots, and gives up an export.
    pub fn close(&mut self) {
        self.stop_recording();
        self.export.iter().for_each(|export| export.cancelled.store(true, Ordering::Relaxed));
        self.threads.drain(..).for_each(|thread| _ = thread.join());
        for notice in self.notices.1.try_iter() {
            notice.map_or_else(|error| terminal::print_error(&error), diagnostic::say);
        }
    }

    /// Whether Ctrl+C was pressed while there was something to finish.
    pub fn is_interrupted(&self) -> bool {
        self.interrupt.asked.load(Ordering::Relaxed)
    }

    /// Whether frames are needed even while the clock is paused.
    pub fn wants_frames(&self, session: &Session) -> bool {
        self.recorder.is_some()
            || session.parameter_store().is_fading()
            || self.controllers.switches.is_on(Device::Microphone)
    }

    /// Takes in what other threads have sent. Returns what to tell the user, or `None` if nothing needs a frame.
    pub fn update(&mut self, session: &mut Session) -> Option<Vec<Result<String>>> {
        self.threads.retain(|thread| !thread.is_finished());
        let mut notices: Vec<_> = self.notices.1.try_iter().collect();
        self.writing -= notices.len();
        let was_exporting = self.export.is_some();
        self.export.take_if(|export| export.progress.lock().is_none());
        self.interrupt.defer(self.recorder.is_some() || self.writing > 0);
        let any = self.controllers.update(session).map(|more| notices.extend(more)).is_some();
        (any || was_exporting || !notices.is_empty()).then_some(notices)
    }

    pub fn view(&self, session: &Session) -> DeskView {
        let videos = || session.program().into_iter().flat_map(|program| program.videos());
        DeskView {
            switches: self.controllers.switches.clone(),
            wants_camera: videos().any(|video| video.is_camera()),
            wants_microphone: videos().any(|video| video.sound().is_some_and(|sound| sound.is_microphone())),
            has_track: session.program().and_then(|program| program.sound()).is_some_and(|sound| sound.is_track()),
            natural: session.program().map(|program| Natural::of(program, session.parameter_store().values())),
            previews: self.previews.pictures(),
            export: self.export.as_ref().and_then(|export| *export.progress.lock()),
            recording: self.recorder.as_ref().map(Recorder::length),
        }
    }

    pub fn before_frame(&mut self, session: &mut Session, now: Instant, shows_presets: bool) {
        session.advance(now);
        self.controllers.plug(session);
        self.previews.follow(session, shows_presets && self.recorder.is_none() && self.export.is_none());
    }

    pub fn after_frame(&mut self, session: &Session, player: &Player, now: Instant) -> Result<()> {
        let clock = &player.clock;
        self.controllers.play(session, clock, now);
        let (Some(recorder), Some(picture)) = (&mut self.recorder, player.executor.picture()) else { return Ok(()) };
        let speed = if clock.is_paused() { 0.0 } else { clock.speed() };
        let heard = session.program().and_then(|program| Some((&**program.sound()?, clock.time(), speed)));
        let captured = recorder.capture(picture, now, heard);
        if captured.is_err() || recorder.has_failed() {
            self.stop_recording();
        }
        captured
    }

    pub fn obey(&mut self, command: DeskCommand, effect: &Path, session: &Session, player: &Player) -> Result<()> {
        match command {
            DeskCommand::Switch(device, on) => self.controllers.switch(device, on)?,
            DeskCommand::Learn(target) => {
                self.controllers
                    .switch(Device::Midi, target.is_some() || self.controllers.switches.is_on(Device::Midi))?;
                self.controllers.switches.learning = target;
            }
            DeskCommand::Fade(length) => self.controllers.switches.fade = length,
            DeskCommand::Record if self.recorder.is_some() => self.stop_recording(),
            DeskCommand::Record => {
                let size = player.executor.picture().context("there is no picture yet")?.size();
                let (path, fps) =
                    (export::dated(effect, "recordings", "mp4"), if self.gpu.driver.software { 30.0 } else { 60.0 });
                check_beside(effect, &path)?;
                self.recorder = Some(Recorder::start(self.gpu.clone(), &path, size, fps)?);
                self.interrupt.defer(true);
            }
            DeskCommand::Export(mut settings) => {
                // The sheet suggests a name in this folder, and the user may have typed any other.
                if settings.output.path.starts_with(effect.with_file_name(export::EXPORTS)) {
                    check_beside(effect, &settings.output.path)?;
                }
                settings.output.path = access::named_by_user(&settings.output.path)?;
                self.start_export(*settings, session)?;
            }
            DeskCommand::CancelExport => {
                self.export.iter().for_each(|export| export.cancelled.store(true, Ordering::Relaxed))
            }
        }
        Ok(())
    }

    pub fn screenshot(&mut self, effect: &Path, player: &Player) -> Result<()> {
        let image =
            Reader::new(self.gpu.clone()).read(player.executor.picture().context("there is no picture yet")?)?;
        let path = export::dated(effect, "screenshots", "png");
        check_beside(effect, &path)?;
        staged::remove_abandoned(&path);
        self.write(move || Ok(image.save_png(&path).map(|()| format!("Saved {}", path.display()))?))
    }

    fn stop_recording(&mut self) {
        if let Some(Err(error)) = self.recorder.take().map(|recorder| self.write(recorder.finish())) {
            terminal::print_error(&error);
        }
    }

    fn start_export(&mut self, settings: Settings, session: &Session) -> Result<()> {
        ensure!(self.export.is_none(), "an export is running already");
        let effect = session.program().context("there is no picture yet")?.effect.clone();
        let (progress, cancelled) = (Arc::new(Mutex::new(Some(Progress::default()))), Arc::<AtomicBool>::default());
        self.export = Some(Export { progress: progress.clone(), cancelled: cancelled.clone() });
        let (gpu, values, waker) =
            (self.gpu.clone(), session.parameter_store().settled_values().clone(), self.waker.clone());
        self.write(move || {
            let mut shown_at = Instant::now();
            let tell = &mut |now| {
                *progress.lock() = Some(now);
                if shown_at.elapsed() > PROGRESS_EVERY {
                    shown_at = Instant::now();
                    waker();
                }
            };
            let exported = gpu.aside().and_then(|gpu| {
                let job = Job::new(&gpu, Script::build(&gpu, &effect, values, None)?, &settings)?;
                Exporter::new(gpu).run(&job, &cancelled, tell)?;
                let warning = job.warning().map(|warning| format!(", but {warning}")).unwrap_or_default();
                Ok(format!("Saved {} ({job}){warning}", job.output.path.display()))
            });
            *progress.lock() = None;
            exported
                .or_else(|error| if error.is::<Cancelled>() { Ok("Cancelled the export".into()) } else { Err(error) })
        })
    }

    /// Runs `work` on a thread that the window waits for when it closes, and tells the user what it returns.
    fn write(&mut self, work: impl FnOnce() -> Result<String> + Send + 'static) -> Result<()> {
        let (notices, waker) = (self.notices.0.clone(), self.waker.clone());
        self.interrupt.defer(true);
        self.threads.push(crate::stack::spawn("export", move || {
            let _ = notices.send(work());
            waker();
        })?);
        self.writing += 1;
        Ok(())
    }
}

/// Checks a path that we chose, in a folder beside the effect.
fn check_beside(effect: &Path, path: &Path) -> Result<()> {
    Ok(access::check_folders(effect.parent().unwrap_or(Path::new("")), path)?)
}

fn start_previews(gpu: &Gpu, controllers: &Controllers) -> Result<Previews> {
    let line = controllers.line();
    Previews::start(gpu.clone(), move || _ = line.send(Signal::Repaint))
}
