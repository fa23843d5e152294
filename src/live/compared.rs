//! This module finds the program and the values that a wipe compares the picture with, and builds that program where
//! the window's own will not do.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use super::session::Session;
use super::versions::Version;
use crate::compile::{Priority, Program, Scheduler};
use crate::effect::Effect;
use crate::gpu::Gpu;
use crate::params::UserValues;
use crate::source::Source;

const COMPILING: &str = "Compiling…";

#[derive(Clone, Debug, PartialEq)]
pub enum Compared {
    Backdrop,
    /// This is the saved code before the one that shows, with the present values.
    LastVersion,
    /// `None` stands for the defaults.
    Preset(Option<PathBuf>),
}

/// A program, and the user's backdrop that its effect was read with.
#[derive(Clone)]
struct Code {
    program: Arc<Program>,
    backdrop: Option<String>,
}

impl Code {
    fn of(session: &Session) -> Option<Self> {
        let backdrop = session.parameter_store().user_values().backdrop().map(str::to_owned);
        Some(Self { program: session.program()?.clone(), backdrop })
    }

    fn has_text_of(&self, program: &Program) -> bool {
        let texts = |program: &Program| program.effect.source.files();
        Arc::ptr_eq(&self.program.effect, &program.effect)
            || texts(&self.program).iter().map(|file| &file.text).eq(texts(program).iter().map(|file| &file.text))
    }
}

/// These are the last two saved texts that worked. What is being typed is no version yet.
#[derive(Default)]
pub struct SavedVersions {
    newest: Option<Code>,
    before: Option<Code>,
}

impl SavedVersions {
    /// Call this while the session's program is made from the files as they are on disk, and has drawn well.
    pub fn note(&mut self, session: &Session) {
        let Some(code) = Code::of(session) else { return };
        let program = code.program.clone();
        if let Some(replaced) = self.newest.replace(code).filter(|replaced| !replaced.has_text_of(&program)) {
            self.before = Some(replaced);
        }
    }

    fn last_before(&self, program: &Program) -> Option<&Code> {
        self.newest.as_ref().filter(|newest| !newest.has_text_of(program)).or(self.before.as_ref())
    }
}

/// This is all that the version depends on.
#[derive(Clone)]
struct Wanted {
    code: Code,
    user_values: UserValues,
    /// This counts only where a key steps an override or a file.
    time: f64,
}

impl PartialEq for Wanted {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.code.program, &other.code.program) && self.user_values == other.user_values
    }
}

/// The outcome of a build, and what it was for.
struct Built {
    wanted: Wanted,
    program: Result<Arc<Program>, String>,
}

pub(super) struct ComparedVersion {
    pub subject: Compared,
    gpu: Gpu,
    wake: Arc<dyn Fn() + Send + Sync>,
    /// The preset was read when the store had this count of readings.
    preset: Option<(u64, Result<UserValues, String>)>,
    found: Option<(Wanted, Version)>,
    building: Option<Receiver<Built>>,
    built: Option<Built>,
}

impl ComparedVersion {
    pub fn new(subject: Compared, gpu: Gpu, wake: Arc<dyn Fn() + Send + Sync>) -> Self {
        Self { subject, gpu, wake, preset: None, found: None, building: None, built: None }
    }

    /// Returns the version, or why there is none. While it is being built, the one before it stands in.
    pub fn resolve(&mut self, session: &Session, saved: &SavedVersions) -> Result<Version, String> {
        if let Some(built) = self.building.as_ref().and_then(|building| building.try_recv().ok()) {
            self.built = Some(built);
            self.building = None;
        }
        let wanted = self.wanted(session, saved)?;
        let is_current = |(known, Version { values, .. }): &(Wanted, Version)| {
            *known == wanted && values.rebuilds_before(known.time) == values.rebuilds_before(wanted.time)
        };
        if !self.found.as_ref().is_some_and(is_current) {
            match self.version_for(&wanted)? {
                Some(version) => self.found = Some((wanted, version)),
                None if self.building.is_none() => self.start_build(wanted, session.scheduler().clone())?,
                None => {}
            }
        }
        let (_, Version { program, values }) = self.found.as_ref().ok_or(COMPILING)?;
        let own_values = session.parameter_store().played_values();
        let values = match self.subject {
            Compared::Backdrop => own_values.clone(),
            Compared::LastVersion | Compared::Preset(_) => values.with_camera_of(own_values, &program.effect),
        };
        Ok(Version { program: program.clone(), values })
    }

    fn wanted(&mut self, session: &Session, saved: &SavedVersions) -> Result<Wanted, String> {
        let store = session.parameter_store();
        let code = Code::of(session).ok_or(COMPILING)?;
        let effect = &code.program.effect;
        let time = store.time();
        match &self.subject {
            Compared::Backdrop if effect.backdrop.is_none() => Err("This effect has no backdrop".into()),
            Compared::Backdrop => Ok(Wanted { code, user_values: UserValues::default(), time }),
            Compared::LastVersion => {
                let code = saved.last_before(&code.program).ok_or("The code has not changed yet")?.clone();
                Ok(Wanted { code, user_values: store.user_values().clone(), time })
            }
            Compared::Preset(path) => {
                self.preset.take_if(|(readings, _)| *readings != store.readings());
                let read = || UserValues::of_preset(path.as_deref(), effect).map_err(|problem| problem.message);
                let (_, user_values) = self.preset.get_or_insert_with(|| (store.readings(), read()));
                Ok(Wanted { user_values: user_values.clone()?.over_backdrop_of(store.user_values()), code, time })
            }
        }
    }

    /// Returns `None` if a program has to be built for it.
    fn version_for(&self, wanted: &Wanted) -> Result<Option<Version>, String> {
        let Wanted { code, user_values, time } = wanted;
        if self.subject == Compared::Backdrop {
            let program = Arc::new(Program { is_backdrop_alone: true, ..Program::clone(&code.program) });
            return Ok(Some(Version { program, values: Default::default() }));
        }
        let own = (code.backdrop.as_deref() == user_values.backdrop()).then_some(&code.program);
        let built = self.built.as_ref().filter(|built| {
            Arc::ptr_eq(&built.wanted.code.program.effect, &code.program.effect)
                && built.wanted.user_values.backdrop() == user_values.backdrop()
        });
        let suiting = own.into_iter().chain(built.and_then(|built| built.program.as_ref().ok())).find_map(|program| {
            let values = user_values.values_if_adopted(&program.effect);
            program.plan.suits(&values.at(&program.effect, *time)).then(|| Version { program: program.clone(), values })
        });
        match built {
            Some(Built { wanted: tried, program: Err(reason) }) if suiting.is_none() && tried == wanted => {
                Err(reason.clone())
            }
            _ => Ok(suiting),
        }
    }

    fn start_build(&mut self, wanted: Wanted, scheduler: Scheduler) -> Result<(), String> {
        let (sender, building) = mpsc::channel();
        let gpu = self.gpu.clone();
        let wake = self.wake.clone();
        let work = move || {
            let program = crate::stack::catch_panic(|| build(&wanted, &gpu, &scheduler)).flatten().map(Arc::new);
            if sender.send(Built { wanted, program }).is_ok() {
                wake();
            }
        };
        crate::stack::spawn("compared version", work).map_err(|error| error.to_string())?;
        self.building = Some(building);
        Ok(())
    }
}

fn build(Wanted { code, user_values, time }: &Wanted, gpu: &Gpu, scheduler: &Scheduler) -> Result<Program, String> {
    let mut effect = code.program.effect.clone();
    if code.backdrop.as_deref() != user_values.backdrop() {
        let report = Effect::analyse(Source::clone(&effect.source), user_values.backdrop(), gpu.capabilities());
        let reason = report.problems.first().map(|problem| problem.message.clone());
        effect = report.effect.ok_or(reason.unwrap_or_default())?;
    }
    let values = user_values.values_if_adopted(&effect).at(&effect, *time);
    Program::plan_and_build(scheduler, Priority::Thumbnail, gpu, &effect, &values).map_err(|problem| problem.message)
}
