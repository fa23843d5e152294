//! Reads an effect with its chain of backdrops.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use naga::valid::Capabilities;

use super::canvas::Canvas;
use super::definition::{Effect, PICTURE};
use super::parameters::builtin::Builtin;
use super::parameters::parameter::ParameterLocation;
use super::parameters::uniforms::Fill;
use super::passes::pass::Pass;
use super::read_file::{MAX_PROBLEMS, read_file};
use super::resources::resource::Content;
use super::resources::slot::{BACKDROP, CAMERA, SOUND, Slot, SlotKind, SlotSource};
use super::resources::sound;
use crate::diagnostic::{Diagnostic, Place};
use crate::files::disk;
use crate::source::{Options, Source, embedded};
use crate::stack::catch_panic;

const MAX_DEPTH: usize = 8;

/// The outcome of reading an effect.
#[derive(Clone, Debug)]
pub struct Report {
    /// There is no effect if any of the problems is an error.
    pub effect: Option<Arc<Effect>>,
    pub problems: Vec<Diagnostic>,
    /// The effect's text comes first, and then that of each backdrop that is a file.
    pub sources: Vec<Arc<Source>>,
}

impl Effect {
    /// `over` replaces the file's own `@over`. Call this on a thread from [`crate::stack::spawn`].
    pub fn analyse(source: Source, over: Option<&str>, capabilities: Capabilities) -> Report {
        let mut chain = ChainReader {
            capabilities,
            options: Options { dialect: None, ..source.options.clone() },
            problems: Vec::new(),
            sources: Vec::new(),
        };
        let over = over.map(|text| SlotKind::Backdrop.origin(text, source.root.path.parent().unwrap_or(Path::new(""))));
        let effect = chain.read(source, over, 0).and_then(|effect| chain.record(finish(effect)));
        let ChainReader { mut problems, sources, .. } = chain;
        // Errors come first, so that a warning at the same place cannot hide one.
        problems.sort_by_key(|problem| (problem.severity, problem.place().range.start));
        let mut seen = HashSet::new();
        problems.retain(|problem| seen.insert((problem.place().file.path.clone(), problem.place().range.clone())));
        problems.truncate(MAX_PROBLEMS);
        Report {
            effect: effect.filter(|_| !problems.iter().any(Diagnostic::is_error)).map(Arc::new),
            problems,
            sources,
        }
    }
}

struct ChainReader {
    /// Backdrops are read with these options.
    options: Options,
    capabilities: Capabilities,
    problems: Vec<Diagnostic>,
    sources: Vec<Arc<Source>>,
}

impl ChainReader {
    /// Keeps an error among the problems, and passes a value on.
    fn record<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|problem| self.problems.push(problem)).ok()
    }

    fn read(&mut self, source: Source, over: Option<SlotSource>, depth: usize) -> Option<Effect> {
        let source = Arc::new(source);
        if !embedded::is_library(&source.root.path) {
            self.sources.push(source.clone());
        }
        let prefix = "backdrop.".repeat(depth);
        self.problems.extend(source.problems.iter().map(|problem| match problem.stand_in_slot() {
            Some(slot) => problem.clone().about_stand_in(&format!("{prefix}{slot}")),
            None => problem.clone(),
        }));
        if source.problems.iter().any(Diagnostic::is_error) {
            return None;
        }
        let built = catch_panic(|| read_file(&source, prefix, self.capabilities, &mut self.problems));
        let built = built.map_err(|reason| source.root.place(0..0).error(reason)).flatten();
        let mut effect = self.record(built)?;
        let Slot { default, place, .. } = effect.slots[BACKDROP].clone();
        if let Some(origin) = over.or(default).filter(|origin| !matches!(origin, SlotSource::Builtin("none", _))) {
            let backdrop = self.backdrop(origin, place, depth + 1);
            effect.put_over(self.record(backdrop)??);
        }
        Some(effect)
    }

    /// Returns no effect if the backdrop has errors of its own, which are among the problems by then.
    fn backdrop(&mut self, origin: SlotSource, place: Place, depth: usize) -> Result<Option<Effect>, Diagnostic> {
        let from_library = |name: &str| embedded::library_file(name.trim_matches(['<', '>'])).map(Source::join);
        if depth > MAX_DEPTH {
            return Err(place.error(format!("backdrops are nested more than {MAX_DEPTH} deep")));
        }
        let path = match &origin {
            SlotSource::Builtin(CAMERA, _) => Path::new(CAMERA),
            SlotSource::Builtin(name, _) => {
                return Ok(from_library(name).and_then(|source| self.read(source, None, depth)));
            }
            SlotSource::File(path) | SlotSource::Video(path) => path,
            SlotSource::Animation(_) => return Ok(None),
        };
        if !disk::has_shader_ending(path) {
            let Some(mut picture) = from_library(PICTURE).and_then(|source| self.read(source, None, depth)) else {
                return Ok(None);
            };
            for slot in picture.slots.values_mut().filter(|slot| slot.label == PICTURE) {
                slot.default = Some(origin.clone());
                slot.place = place.clone();
                slot.hidden = true;
            }
            return Ok(Some(picture));
        }
        let real = |path: &Path| path.canonicalize().ok();
        let is_same_file =
            |source: &Arc<Source>| real(&source.root.path).is_some_and(|known| Some(known) == real(path));
        if let Some(first) = self.sources.iter().position(is_same_file) {
            let cycle = self.sources[first..].iter().map(|source| source.root.path.as_path()).chain([path]);
            let cycle: Vec<_> = cycle.map(|path| path.display().to_string()).collect();
            return Err(place.error(format!("these backdrops form a cycle: {}", cycle.join(" over "))));
        }
        let source = Source::open(path, &self.options);
        if let Some(unread) = source.problems.iter().find(|problem| problem.place().file.text.is_empty()) {
            let problem = place.error(&unread.message);
            self.sources.push(Arc::new(source));
            return Err(problem);
        }
        Ok(self.read(source, None, depth))
    }
}

impl Effect {
    fn put_over(&mut self, mut backdrop: Effect) {
        for (name, parameter) in &backdrop.parameters {
            let mut parameter = parameter.clone();
            parameter.groups.insert(0, "Backdrop".into());
            // A backdrop's override is not in this file's module.
            if matches!(parameter.location, ParameterLocation::Override { .. }) {
                parameter.location = ParameterLocation::Backdrop;
            }
            self.parameters.entry(name.clone()).or_insert(parameter);
        }
        for (name, slot) in backdrop.slots.iter().filter(|(name, _)| *name != BACKDROP) {
            let mut slot = slot.clone();
            slot.groups.insert(0, "Backdrop".into());
            self.slots.entry(name.clone()).or_insert(slot);
        }
        self.scene = std::mem::take(&mut self.scene).over(std::mem::take(&mut backdrop.scene));
        self.memory = self.memory.max(backdrop.memory);
        self.backdrop = Some(Box::new(backdrop));
    }
}

/// Adds what only the outermost file has: the scene's parameters, the settings, and the slots of the sky and the sound.
fn finish(mut effect: Effect) -> Result<Effect, Diagnostic> {
    if reads_builtin(&effect, Builtin::is_camera) {
        effect.scene.ensure_camera()?;
    }
    if reads_builtin(&effect, Builtin::is_lighting) {
        effect.scene.ensure_lighting()?;
    }
    for parameter in effect.scene.parameters() {
        effect.parameters.entry(parameter.name.clone()).or_insert_with(|| parameter.clone());
    }
    let settings = Canvas::settings(effect.scene.canvas).chain(effect.scene.loop_settings());
    // A uniform of the user's keeps its name.
    let settings = settings.filter(|setting| !effect.parameters.contains_key(&setting.name));
    effect.settings = settings.map(|setting| (setting.name.clone(), setting)).collect();
    if let Some((_, Some(map))) = &effect.scene.sky {
        effect.slots.insert("sky.map".into(), map.clone());
    }
    // Any effect can be given a sound track, so one that names none gets an empty slot.
    if effect.slots.values().all(|slot| slot.kind != SlotKind::Sound) {
        let slot = sound::slot(None, Place::whole(&effect.source.root.path));
        effect.slots.insert(SOUND.into(), Slot { hidden: !effect.listens(), ..slot });
    }
    let shows_backdrop = |pass: &Pass| {
        let draws_over = pass.raster().is_some_and(|raster| !raster.covers || raster.state.may_blend());
        pass.reads(&effect.resources, &Content::Screen) || pass.writes_screen && draws_over
    };
    effect.slots[BACKDROP].hidden = effect.backdrop.is_none() && !effect.passes.iter().any(shows_backdrop);
    Ok(effect)
}

fn reads_builtin(effect: &Effect, is_wanted: fn(Builtin) -> bool) -> bool {
    let mut fields = effect.all_passes().flat_map(|(layer, pass)| layer.fields_read_by(pass));
    fields.any(|field| matches!(field.fill, Fill::Builtin(builtin) if is_wanted(builtin)))
}
