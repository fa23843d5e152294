//! Draws a small picture of each preset, on a thread and a device of their own, while nothing else is being built.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;

use super::session::Session;
use crate::compile::{Priority, Program, Scheduler};
use crate::effect::{CanvasShape, Effect};
use crate::export::{DEFAULT_SIZE, ExportJob, ExportSettings, ExportSource, Exporter, Image, Output};
use crate::gpu::Gpu;
use crate::params::{UserValues, Values};
use crate::reload::Activity;
use crate::source::Source;

const SIZE: [u32; 2] = [192, 108];
/// This is late enough for an effect with state to have something to show.
const TIME: f64 = 1.5;
/// Requests must pause for this long before pictures are drawn.
const PAUSE: Duration = Duration::from_millis(300);
/// The pause is longer after an edit, since the next save should not have to share the processor with them.
const PAUSE_AFTER_EDIT: Duration = Duration::from_millis(2500);
/// This limits one frame. An export's limit is far longer, and a heavy preset would hold up the window.
const FRAME_SECONDS: f64 = 1.0;
const MAX_PRESETS: usize = 64;

/// The key is the preset's file, or `None` for the defaults.
pub type Pictures = HashMap<Option<PathBuf>, Arc<Image>>;

struct PictureBatch {
    effect: Arc<Effect>,
    /// This is the user's backdrop that `effect` was read with.
    backdrop: Option<String>,
    presets: Vec<PathBuf>,
    scheduler: Scheduler,
}

/// Each of these ends the work on the one before it.
enum PictureCommand {
    Draw(PictureBatch),
    Pause,
}

/// What pictures were asked for.
struct PicturedVersion {
    effect: Arc<Effect>,
    preset_readings: u64,
}

impl PartialEq for PicturedVersion {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.effect, &other.effect) && self.preset_readings == other.preset_readings
    }
}

pub struct PresetPictures {
    commands: Sender<PictureCommand>,
    asked: Option<PicturedVersion>,
    pictures: Arc<Mutex<Pictures>>,
}

impl PresetPictures {
    /// Another thread calls `wake` when there is a new picture.
    pub fn start(mut gpu: Gpu, wake: impl Fn() + Send + 'static) -> Result<Self> {
        gpu.limits.frame_seconds.get_or_insert(FRAME_SECONDS);
        let (commands, inbox) = mpsc::channel();
        let pictures = Arc::<Mutex<Pictures>>::default();
        let thread =
            PictureThread { gpu, inbox, interruption: None, drawn: HashMap::new(), pictures: pictures.clone() };
        crate::stack::spawn("preset pictures", move || thread.run(wake))?;
        Ok(Self { commands, asked: None, pictures })
    }

    pub fn pictures(&self) -> Pictures {
        self.pictures.lock().clone()
    }

    /// Asks for pictures or pauses them. Call it every frame.
    pub fn follow(&mut self, session: &Session, are_visible: bool) {
        let store = session.parameter_store();
        let is_due = are_visible && session.status().activity == Activity::Idle;
        let effect = store.effect().filter(|_| is_due);
        let wanted = effect.map(|effect| PicturedVersion { effect: effect.clone(), preset_readings: store.readings() });
        if wanted == self.asked {
            return;
        }
        self.asked = wanted;
        let _ = self.commands.send(match effect {
            Some(effect) => PictureCommand::Draw(PictureBatch {
                effect: effect.clone(),
                backdrop: store.user_values().backdrop().map(str::to_owned),
                presets: store.presets().iter().take(MAX_PRESETS).cloned().collect(),
                scheduler: session.scheduler().clone(),
            }),
            None => PictureCommand::Pause,
        });
    }
}

/// What one picture was drawn from.
struct PictureInputs {
    effect: Arc<Effect>,
    values: Values,
}

/// The pictures have a device of their own, which is open only while there is something to draw.
struct PictureDevice {
    gpu: Gpu,
    exporter: Exporter,
    last_program: Option<Arc<Program>>,
}

struct PictureThread {
    gpu: Gpu,
    inbox: Receiver<PictureCommand>,
    /// This command came while a picture was being drawn.
    interruption: Option<PictureCommand>,
    drawn: HashMap<Option<PathBuf>, PictureInputs>,
    pictures: Arc<Mutex<Pictures>>,
}

impl PictureThread {
    fn run(mut self, wake: impl Fn()) {
        while let Some(command) = self.interruption.take().or_else(|| self.inbox.recv().ok()) {
            let PictureCommand::Draw(batch) = command else { continue };
            let is_edit = self.drawn.values().any(|drawn| !Arc::ptr_eq(&drawn.effect, &batch.effect));
            match self.inbox.recv_timeout(if is_edit { PAUSE_AFTER_EDIT } else { PAUSE }) {
                Ok(newer) => self.interruption = Some(newer),
                Err(RecvTimeoutError::Timeout) => self.draw_batch(&batch, &wake),
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn draw_batch(&mut self, batch: &PictureBatch, wake: impl Fn()) {
        let presets: Vec<_> = [None].into_iter().chain(batch.presets.iter().cloned().map(Some)).collect();
        self.drawn.retain(|preset, drawn| presets.contains(preset) && Arc::ptr_eq(&drawn.effect, &batch.effect));
        self.pictures.lock().retain(|preset, _| presets.contains(preset));
        let mut device = None;
        for preset in presets {
            let drawn = self.draw(batch, &preset, &mut device);
            if self.interruption.is_some() {
                return;
            }
            match drawn {
                Ok(None) => continue,
                Ok(Some(image)) => _ = self.pictures.lock().insert(preset, Arc::new(image)),
                // The user learns what is wrong with a preset on loading it.
                Err(_) => _ = self.pictures.lock().remove(&preset),
            }
            wake();
        }
    }

    /// Returns the preset's new picture, or `None` if the one that it has is still right.
    fn draw(
        &mut self,
        batch: &PictureBatch,
        preset: &Option<PathBuf>,
        device: &mut Option<PictureDevice>,
    ) -> Result<Option<Image>> {
        let user_values = UserValues::of_preset(preset.as_deref(), &batch.effect)?;
        let inputs = PictureInputs { effect: batch.effect.clone(), values: user_values.values(&batch.effect) };
        if self.drawn.get(preset).is_some_and(|drawn| drawn.values == inputs.values) {
            return Ok(None);
        }
        let device = match device {
            Some(device) => device,
            None => {
                let gpu = self.gpu.aside()?;
                device.insert(PictureDevice { exporter: Exporter::new(gpu.clone()), gpu, last_program: None })
            }
        };
        let effect = if user_values.backdrop() == batch.backdrop.as_deref() {
            batch.effect.clone()
        } else {
            let source = Source::open(&batch.effect.source.root.path, &batch.effect.source.options);
            let report = Effect::analyse(source, user_values.backdrop(), self.gpu.capabilities());
            report.effect.context("it does not load")?
        };
        let values = user_values.values(&effect);
        let suits = |program: &Arc<Program>| Arc::ptr_eq(&program.effect, &effect) && program.plan.suits(&values);
        let program = match device.last_program.take().filter(suits) {
            Some(program) => program,
            None => {
                Arc::new(Program::plan_and_build(&batch.scheduler, Priority::Thumbnail, &device.gpu, &effect, &values)?)
            }
        };
        device.last_program = Some(program.clone());
        let settings = settings_for(values.canvas(&effect).shape);
        let script = ExportSource::new(program, values);
        let image = device.exporter.image(&ExportJob::new(&device.gpu, script, &settings)?, &mut |_| {
            self.interruption = self.interruption.take().or_else(|| self.inbox.try_recv().ok());
            ensure!(self.interruption.is_none(), "something has changed");
            Ok(())
        })?;
        self.drawn.insert(preset.clone(), inputs);
        Ok(Some(image.letterboxed(SIZE)))
    }
}

/// An effect with a size of its own may count on it, so it is drawn at that and shrunk afterwards.
fn settings_for(shape: CanvasShape) -> ExportSettings {
    let fitted = |area| shape.letterbox(shape.size_for(area), area).size;
    let (size, supersample) = match shape.size() {
        Some(size @ [width, height]) if width <= DEFAULT_SIZE[0] && height <= DEFAULT_SIZE[1] => (size, 1),
        Some(_) => (fitted(DEFAULT_SIZE), 1),
        None => (fitted(SIZE), 2),
    };
    ExportSettings { size: Some(size), time: TIME, supersample, ..ExportSettings::new(Output::plain("")) }
}
