//! A small picture of each preset, drawn on a thread and a device of their own while nothing else is being built.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;

use super::session::Session;
use super::versions::Activity;
use crate::effect::Effect;
use crate::export::{Exporter, Image, Job, Output, Script, Settings};
use crate::gpu::Gpu;
use crate::params::{UserValues, Values};
use crate::source::Source;

const SIZE: [u32; 2] = [192, 108];
/// Late enough for an effect with state to have something to show.
const TIME: f64 = 1.5;
/// How long edits must pause before pictures are drawn, and before they are drawn anew: a save should not have to
/// share the processor with them.
const QUIET: [Duration; 2] = [Duration::from_millis(300), Duration::from_millis(2500)];
/// For one frame. An export's is far longer, and a heavy preset would hold up the window.
const FRAME_SECONDS: f64 = 1.0;
const MOST_PRESETS: usize = 64;

/// By the preset's file; `None` is the defaults.
pub type Pictures = HashMap<Option<PathBuf>, Arc<Image>>;

struct Request {
    effect: Arc<Effect>,
    /// The one that `effect` was read with.
    backdrop: Option<String>,
    presets: Vec<PathBuf>,
}

pub struct Previews {
    /// `None` stops the work.
    requests: Sender<Option<Request>>,
    /// The effect, and the reading of its presets, that pictures were last asked for.
    asked: Option<(Arc<Effect>, u64)>,
    pictures: Arc<Mutex<Pictures>>,
}

impl Previews {
    /// `wake` is called, from another thread, when there is a new picture.
    pub fn start(mut gpu: Gpu, wake: impl Fn() + Send + 'static) -> Result<Self> {
        gpu.limits.frame_seconds.get_or_insert(FRAME_SECONDS);
        let ((requests, inbox), pictures) = (mpsc::channel(), Arc::<Mutex<Pictures>>::default());
        let painter = Painter { gpu, inbox, next: None, drawn: HashMap::new(), pictures: pictures.clone() };
        crate::stack::spawn("previews", move || painter.run(wake))?;
        Ok(Self { requests, asked: None, pictures })
    }

    pub fn pictures(&self) -> Pictures {
        self.pictures.lock().clone()
    }

    /// Call it every frame, with whether the pictures can be seen.
    pub fn follow(&mut self, session: &Session, wanted: bool) {
        let parameter_store = session.parameter_store();
        let is_due = wanted && session.status().activity == Activity::Idle;
        let now =
            parameter_store.effect().filter(|_| is_due).map(|effect| (effect.clone(), parameter_store.readings()));
        let key = |asked: &Option<(Arc<Effect>, u64)>| {
            asked.as_ref().map(|(effect, reading)| (Arc::as_ptr(effect), *reading))
        };
        if key(&now) != key(&self.asked) {
            let (backdrop, presets) =
                (parameter_store.user_values().backdrop().map(str::to_owned), parameter_store.presets().to_vec());
            let _ = self.requests.send(now.clone().map(|(effect, _)| Request { effect, backdrop, presets }));
            self.asked = now;
        }
    }
}

struct Painter {
    gpu: Gpu,
    inbox: Receiver<Option<Request>>,
    /// A message that came while it drew.
    next: Option<Option<Request>>,
    /// What each picture was drawn from.
    drawn: HashMap<Option<PathBuf>, (Arc<Effect>, Values)>,
    pictures: Arc<Mutex<Pictures>>,
}

/// Held only while there is something to draw.
struct Easel {
    gpu: Gpu,
    exporter: Exporter,
    last: Option<Arc<crate::compile::Program>>,
}

impl Painter {
    fn run(mut self, wake: impl Fn()) {
        while let Some(mut request) = self.next.take().or_else(|| self.inbox.recv().ok()) {
            loop {
                let is_edit = |new: &Request| self.drawn.values().any(|(old, _)| !Arc::ptr_eq(old, &new.effect));
                let quiet = QUIET[usize::from(request.as_ref().is_some_and(is_edit))];
                match self.inbox.recv_timeout(quiet) {
                    Ok(newer) => request = newer,
                    Err(RecvTimeoutError::Timeout) => break,
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
            let (Some(request), mut easel) = (request, None) else { continue };
            let presets: Vec<_> =
                [None].into_iter().chain(request.presets.iter().take(MOST_PRESETS).cloned().map(Some)).collect();
            self.drawn.retain(|preset, (effect, _)| presets.contains(preset) && Arc::ptr_eq(effect, &request.effect));
            self.pictures.lock().retain(|preset, _| presets.contains(preset));
            for preset in presets {
                match self.paint(&request, &preset, &mut easel) {
                    _ if self.next.is_some() => break,
                    Ok(None) => continue,
                    Ok(Some(image)) => _ = self.pictures.lock().insert(preset, Arc::new(image)),
                    // Loading the preset tells what is wrong with it.
                    Err(_) => _ = self.pictures.lock().remove(&preset),
                }
                wake();
            }
        }
    }

    /// `None` if the picture that there is still holds.
    fn paint(
        &mut self,
        request: &Request,
        preset: &Option<PathBuf>,
        easel: &mut Option<Easel>,
    ) -> Result<Option<Image>> {
        let user_values = UserValues::of_preset(preset.as_deref(), &request.effect)?;
        let values = user_values.values(&request.effect);
        if self.drawn.get(preset).is_some_and(|(_, known)| *known == values) {
            return Ok(None);
        }
        let easel = match easel {
            Some(easel) => easel,
            None => easel.insert(self.gpu.aside().map(|gpu| Easel {
                exporter: Exporter::new(gpu.clone()),
                gpu,
                last: None,
            })?),
        };
        let effect = match user_values.backdrop() == request.backdrop.as_deref() {
            true => request.effect.clone(),
            false => Effect::analyse(
                Source::open(&request.effect.source.root.path, &request.effect.source.options),
                user_values.backdrop(),
                self.gpu.capabilities(),
            )
            .effect
            .context("it does not load")?,
        };
        let own_values = user_values.values(&effect);
        let script =
            match easel.last.take().filter(|last| Arc::ptr_eq(&last.effect, &effect) && last.plan.suits(&own_values)) {
                Some(program) => Script::new(program, own_values),
                None => Script::build(&easel.gpu, &effect, own_values, None)?,
            };
        easel.last = Some(script.program.clone());
        let settings = Settings { size: Some(SIZE), time: TIME, supersample: 2, ..Settings::new(Output::plain("")) };
        let image = easel.exporter.image(&Job::new(&easel.gpu, script, &settings)?, &mut |_| {
            self.next = self.next.take().or_else(|| self.inbox.try_recv().ok());
            ensure!(self.next.is_none(), "something has changed");
            Ok(())
        })?;
        self.drawn.insert(preset.clone(), (request.effect.clone(), values));
        Ok(Some(image))
    }
}
