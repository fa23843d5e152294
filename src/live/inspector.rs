//! Keeps the probes that the inspector needs built for the program that plays, and gathers what they find.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::player::Player;
use super::session::Session;
use crate::compile::{Probe, Prober, Program, Scheduler};
use crate::effect::Effect;
use crate::gpu::Gpu;
use crate::probe::ProbeGoal;
use crate::render::{CaptureRequest, PassCapture, Readings, Subject};

/// Nobody can read numbers that change faster than this, and fetching them waits for the GPU.
const READ_EVERY: Duration = Duration::from_millis(100);
pub const TIMES_KEPT: usize = 60;

/// What the user wants to see.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inspection {
    pub request: CaptureRequest,
    /// This is the pass to look into. The default is the last one that draws.
    pub pass: Option<usize>,
    /// This is what [`Subject::Painting`] shows.
    pub painting: Option<ProbeGoal>,
}

impl Inspection {
    pub fn pass_of(&self, effect: &Effect) -> Option<usize> {
        let passes = effect.all_passes().enumerate();
        let drawing: Vec<_> = passes.filter(|(_, (_, pass))| pass.raster().is_some()).map(|(index, _)| index).collect();
        self.pass.filter(|pass| drawing.contains(pass)).or(drawing.last().copied())
    }

    fn wanted_probes(&self, program: &Arc<Program>) -> Vec<WantedProbe> {
        let Some(pass) = self.pass_of(&program.effect) else { return Vec::new() };
        let log = self.request.pick.map(|_| ProbeGoal::Log);
        let painting = self.painting.clone().filter(|_| self.request.subject == Subject::Painting);
        log.into_iter().chain(painting).map(|goal| WantedProbe { program: program.clone(), pass, goal }).collect()
    }
}

#[derive(Default)]
pub struct Findings {
    pub readings: Readings,
    /// These are the recent times of each pass, in milliseconds, newest first.
    pub times: HashMap<usize, VecDeque<f32>>,
    pub is_building: bool,
    pub failure: Option<String>,
}

struct WantedProbe {
    program: Arc<Program>,
    pass: usize,
    goal: ProbeGoal,
}

impl WantedProbe {
    /// Returns whether one probe serves both. The tiers of one plan share their probes.
    fn matches(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.program.effect, &other.program.effect)
            && self.program.is_same_version(&other.program)
            && self.pass == other.pass
            && self.goal == other.goal
    }
}

struct BuiltProbe {
    wanted: WantedProbe,
    result: Result<Arc<Probe>, String>,
}

/// It makes one probe at a time on a thread of its own, and the session's scheduler builds the pipelines. Dropping it
/// does not wait for that.
pub struct Inspector {
    gpu: Gpu,
    requests: mpsc::Sender<(WantedProbe, Scheduler)>,
    finished: mpsc::Receiver<BuiltProbe>,
    is_building: bool,
    built: Vec<BuiltProbe>,
    /// This is the session's count of retries when failed probes were last forgotten.
    retries: u64,
    read_at: Option<Instant>,
}

impl Inspector {
    /// Another thread calls `wake` when a probe is ready.
    pub fn new(gpu: &Gpu, wake: impl Fn() + Send + 'static) -> std::io::Result<Self> {
        let (requests, inbox) = mpsc::channel::<(WantedProbe, Scheduler)>();
        let (outbox, finished) = mpsc::channel();
        let mut prober = Prober::new(gpu.clone(), true);
        crate::stack::spawn("probe", move || {
            for (wanted, scheduler) in inbox {
                let build = || prober.build_with(&scheduler, &wanted.program, wanted.pass, wanted.goal.clone());
                let result = crate::stack::catch_panic(build).flatten().map(Arc::new);
                let _ = outbox.send(BuiltProbe { wanted, result });
                wake();
            }
        })?;
        Ok(Self {
            gpu: gpu.clone(),
            requests,
            finished,
            is_building: false,
            built: Vec::new(),
            retries: 0,
            read_at: None,
        })
    }

    /// Sets `player` up for its next frame of the session's program.
    pub fn prepare(&mut self, inspection: &Inspection, session: &Session, player: &mut Player) {
        let Some(program) = session.program() else { return };
        for probe in self.finished.try_iter() {
            self.is_building = false;
            self.built.push(probe);
        }
        if self.retries != session.retries() {
            self.retries = session.retries();
            self.built.retain(|built| built.result.is_ok());
        }
        let wanted = inspection.wanted_probes(program);
        self.built.retain(|built| wanted.iter().any(|wanted| wanted.matches(&built.wanted)));
        let missing = wanted.into_iter().rfind(|wanted| !self.built.iter().any(|built| wanted.matches(&built.wanted)));
        if let Some(missing) = missing.filter(|_| !self.is_building) {
            self.is_building = self.requests.send((missing, session.scheduler().clone())).is_ok();
        }
        let probes = || self.built.iter().filter_map(|built| built.result.as_ref().ok());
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

    /// Reads what the last frame found, unless the next is under way. Returns when to call this again, if that frame was still unread.
    pub fn gather(&mut self, player: &Player, findings: &mut Findings) -> Option<Instant> {
        findings.is_building = self.is_building;
        findings.failure = self.built.iter().find_map(|built| built.result.as_ref().err()).cloned();
        let capture = player.executor.capture.as_ref().filter(|capture| capture.is_unread() && !player.is_drawing())?;
        let now = Instant::now();
        if let Some(due) = self.read_at.map(|last| last + READ_EVERY).filter(|due| *due > now) {
            return Some(due);
        }
        self.read_at = Some(now);
        let mut readings = match self.gpu.catch(|| capture.read()).flatten() {
            Ok(readings) => readings,
            Err(reason) => {
                findings.failure = Some(reason);
                return None;
            }
        };
        // The last values stay while their probe is rebuilt, and in the frames in which their pass does not run.
        let has_log = self.built.iter().any(|built| built.wanted.goal == ProbeGoal::Log && built.result.is_ok());
        if self.is_building || has_log {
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
