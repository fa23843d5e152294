//! Keeps the probes that the inspector needs built for the version that plays, and gathers what they find.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::player::Player;
use crate::compile::{Goal, Probe, Prober, Program};
use crate::effect::Effect;
use crate::gpu::Gpu;
use crate::render::{PassCapture, Readings, Request, Subject};

/// Numbers that change faster cannot be read, and reading waits for the GPU.
const READ_EVERY: Duration = Duration::from_millis(100);
pub const TIMES_KEPT: usize = 60;

/// What the user wants to see.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inspection {
    pub request: Request,
    /// The pass to look into; by default the last that draws.
    pub pass: Option<usize>,
    /// For [`Subject::Painting`].
    pub painting: Option<Goal>,
}

impl Inspection {
    pub fn pass_of(&self, effect: &Effect) -> Option<usize> {
        let drawing: Vec<_> = (0..)
            .zip(effect.all_passes())
            .filter(|(_, (_, pass))| pass.raster().is_some())
            .map(|(index, _)| index)
            .collect();
        self.pass.filter(|pass| drawing.contains(pass)).or(drawing.last().copied())
    }

    fn goals(&self) -> impl Iterator<Item = Goal> {
        let painting = self.painting.clone().filter(|_| self.request.subject == Subject::Painting);
        self.request.pick.map(|_| Goal::Log).into_iter().chain(painting)
    }
}

#[derive(Default)]
pub struct Findings {
    pub readings: Readings,
    /// Recent milliseconds of each pass.
    pub times: HashMap<usize, VecDeque<f32>>,
    pub is_building: bool,
    pub failure: Option<String>,
}

#[derive(Clone)]
struct Order {
    program: Arc<Program>,
    pass: usize,
    goal: Goal,
}

impl Order {
    /// A draft and its exact build can share a probe.
    fn suits(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.program, &other.program);
        Arc::ptr_eq(&own.effect, &theirs.effect)
            && own.is_same_version(theirs)
            && (self.pass, &self.goal) == (other.pass, &other.goal)
    }
}

type Outcome = (Order, Result<Arc<Probe>, String>);

/// Dropping it does not wait for a build.
pub struct Inspector {
    gpu: Gpu,
    orders: mpsc::Sender<Order>,
    outcomes: mpsc::Receiver<Outcome>,
    is_building: bool,
    built: Vec<Outcome>,
    read_at: Option<Instant>,
}

impl Inspector {
    /// `wake` is called, from another thread, when a probe is ready.
    pub fn new(gpu: &Gpu, wake: impl Fn() + Send + 'static) -> std::io::Result<Self> {
        let ((orders, inbox), (outbox, outcomes), device) = (mpsc::channel::<Order>(), mpsc::channel(), gpu.clone());
        crate::stack::spawn("probe", move || {
            let mut prober = std::cell::LazyCell::new(|| Prober::new(device, true));
            for order in inbox {
                let probe = crate::stack::catch_panic(|| prober.build(&order.program, order.pass, order.goal.clone()));
                let _ = outbox.send((order, probe.flatten().map(Arc::new)));
                wake();
            }
        })?;
        Ok(Self { gpu: gpu.clone(), orders, outcomes, is_building: false, built: Vec::new(), read_at: None })
    }

    /// Sets `player` up for its next frame of `program`.
    pub fn prepare(&mut self, inspection: &Inspection, program: &Arc<Program>, player: &mut Player) {
        for outcome in self.outcomes.try_iter() {
            self.is_building = false;
            self.built.push(outcome);
        }
        let order = |goal| Some(Order { program: program.clone(), pass: inspection.pass_of(&program.effect)?, goal });
        let wanted: Vec<_> = inspection.goals().filter_map(order).collect();
        self.built.retain(|(order, _)| wanted.iter().any(|it| it.suits(order)));
        let missing = wanted.into_iter().rfind(|it| self.built.iter().all(|(order, _)| !it.suits(order)));
        if let Some(order) = missing.filter(|_| !self.is_building) {
            self.is_building = self.orders.send(order).is_ok();
        }
        let probes = || self.built.iter().filter_map(|(_, probe)| probe.as_ref().ok());
        let is_current = player.probed.as_ref().is_some_and(|(plain, probed)| {
            Arc::ptr_eq(plain, program)
                && probed.probes.iter().map(|it| Arc::as_ptr(&it.probe)).eq(probes().map(Arc::as_ptr))
        });
        if !is_current {
            player.probed =
                probes().next().map(|_| (program.clone(), Arc::new(program.with_probes(probes().cloned()))));
        }
        player.executor.capture.get_or_insert_with(|| PassCapture::new(&self.gpu)).ask(&inspection.request);
    }

    /// Call it after a frame. Returns when to call it again, if that frame is still to be read.
    pub fn gather(&mut self, player: &Player, findings: &mut Findings) -> Option<Instant> {
        findings.is_building = self.is_building;
        findings.failure = self.built.iter().find_map(|(_, probe)| probe.as_ref().err()).cloned();
        let (now, capture) = (Instant::now(), player.executor.capture.as_ref().filter(|capture| capture.is_unread())?);
        if let Some(due) = self.read_at.map(|last| last + READ_EVERY).filter(|due| *due > now) {
            return Some(due);
        }
        self.read_at = Some(now);
        let mut readings =
            self.gpu.catch(|| capture.read()).flatten().map_err(|reason| findings.failure = Some(reason)).ok()?;
        // The last values stay while their probe is rebuilt, and in the frames in which their pass rests.
        if self.is_building || self.built.iter().any(|(order, probe)| order.goal == Goal::Log && probe.is_ok()) {
            readings.trace = readings.trace.or(findings.readings.trace.take());
        }
        for (&pass, &time) in &readings.milliseconds {
            let times = findings.times.entry(pass).or_default();
            times.truncate(TIMES_KEPT - 1);
            times.push_front(time);
        }
        findings.readings = readings;
        Some(now)
    }
}
