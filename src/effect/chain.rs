//! Reads an effect with its chain of backdrops.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use naga::valid::Capabilities;

use super::slot::{BACKDROP, CAMERA, Origin, Slot, SlotKind};
use super::{Builtin, Content, Effect, Fill, Home};
use crate::diagnostic::{Diagnostic, Place};
use crate::files::disk;
use crate::source::{Options, Source, embedded};
use crate::stack::catch_panic;

const MAX_DEPTH: usize = 8;
/// More than this many problems help nobody.
pub(super) const MAX_PROBLEMS: usize = 50;
/// The library effect that shows an image or a video.
const PICTURE: &str = "picture";

/// The outcome of reading an effect.
#[derive(Clone, Debug)]
pub struct Report {
    /// There is none if any of the problems is an error.
    pub effect: Option<Arc<Effect>>,
    pub problems: Vec<Diagnostic>,
    /// The effect's text, then that of each backdrop that is a file.
    pub sources: Vec<Arc<Source>>,
}

impl Effect {
    /// `over` replaces the file's own `@over`. Call this on a thread from [`crate::stack::spawn`].
    pub fn analyse(source: Source, over: Option<&str>, capabilities: Capabilities) -> Report {
        let mut chain = Chain {
            capabilities,
            options: Options { dialect: None, ..source.options.clone() },
            problems: Vec::new(),
            sources: Vec::new(),
        };
        let over = over.map(|text| SlotKind::Backdrop.origin(text, source.root.path.parent().unwrap_or(Path::new(""))));
        let effect = chain
            .read(source, over, 0)
            .and_then(|effect| finish(effect).map_err(|problem| chain.problems.push(problem)).ok());
        let Chain { mut problems, sources, .. } = chain;
        // Errors first, so that a warning at the same place cannot hide one.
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

struct Chain {
    /// For backdrops.
    options: Options,
    capabilities: Capabilities,
    problems: Vec<Diagnostic>,
    sources: Vec<Arc<Source>>,
}

impl Chain {
    fn read(&mut self, source: Source, over: Option<Origin>, depth: usize) -> Option<Effect> {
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
        let built = catch_panic(|| Effect::read(&source, prefix, self.capabilities, &mut self.problems));
        let built = built.map_err(|reason| source.root.place(0..0).error(reason)).flatten();
        let mut effect = built.map_err(|problem| self.problems.push(problem)).ok()?;
        let Slot { default, place, .. } = effect.slots[BACKDROP].clone();
        if let Some(origin) = over.or(default).filter(|origin| !matches!(origin, Origin::Builtin("none", _))) {
            let backdrop =
                self.backdrop(origin, place, depth + 1).map_err(|problem| self.problems.push(problem)).ok()??;
            effect.put_over(backdrop);
        }
        Some(effect)
    }

    fn backdrop(&mut self, origin: Origin, place: Place, depth: usize) -> Result<Option<Effect>, Diagnostic> {
        let from_library = |name: &str| embedded::library_file(name.trim_matches(['<', '>'])).map(Source::join);
        if depth > MAX_DEPTH {
            return Err(place.error(format!("backdrops are nested more than {MAX_DEPTH} deep")));
        }
        let path = match &origin {
            Origin::Builtin(CAMERA, _) => Path::new(CAMERA),
            Origin::Builtin(name, _) => return Ok(from_library(name).and_then(|source| self.read(source, None, depth))),
            Origin::File(path) | Origin::Video(path) => path,
        };
        if !disk::has_shader_ending(path) {
            let mut picture = from_library(PICTURE).and_then(|source| self.read(source, None, depth));
            for slot in
                picture.iter_mut().flat_map(|effect| effect.slots.values_mut()).filter(|slot| slot.label == PICTURE)
            {
                (slot.default, slot.place, slot.hidden) = (Some(origin.clone()), place.clone(), true);
            }
            return Ok(picture);
        }
        let real = |path: &Path| path.canonicalize().ok();
        if let Some(first) = self
            .sources
            .iter()
            .position(|source| real(&source.root.path).is_some_and(|known| Some(known) == real(path)))
        {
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
    /// The slot of the image, video or camera at the bottom of the chain.
    pub fn picture_slot(&self) -> Option<&str> {
        let bottom = self.layers()[0];
        let is_picture = bottom.source.root.path == Path::new(&format!("<{PICTURE}>"));
        bottom.resources.get(PICTURE).filter(|_| is_picture).map(|resource| resource.id.as_str())
    }

    /// What that slot holds.
    pub fn picture_behind(&self) -> Option<&Origin> {
        self.slots.get(self.picture_slot()?)?.default.as_ref()
    }

    fn put_over(&mut self, mut backdrop: Effect) {
        for (name, parameter) in &backdrop.parameters {
            let mut parameter = parameter.clone();
            parameter.groups.insert(0, "Backdrop".into());
            // It is no override of this file's module.
            if matches!(parameter.home, Home::Override { .. }) {
                parameter.home = Home::Backdrop;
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

/// Adds what only the outermost file has: the scene's parameters.
fn finish(mut effect: Effect) -> Result<Effect, Diagnostic> {
    let needs = |wanted: fn(Builtin) -> bool| {
        effect.layers().iter().any(|layer| {
            layer
                .passes
                .iter()
                .flat_map(|pass| layer.fields_read_by(pass))
                .any(|field| matches!(field.fill, Fill::Builtin(builtin) if wanted(builtin)))
        })
    };
    let (needs_camera, needs_lights) = (needs(Builtin::is_camera), needs(Builtin::is_lighting));
    effect.scene.complete(needs_camera, needs_lights)?;
    for parameter in effect.scene.parameters() {
        effect.parameters.entry(parameter.name.clone()).or_insert_with(|| parameter.clone());
    }
    effect.slots.extend(effect.scene.sky.iter().filter_map(|(_, map)| Some(("sky.map".to_owned(), map.clone()?))));
    effect.complete_sound();
    let shows_backdrop = |pass: &super::Pass| {
        pass.reads(&effect.resources, &Content::Screen)
            || pass.writes_screen && pass.raster().is_some_and(|raster| !raster.covers || raster.state.may_blend())
    };
    effect.slots[BACKDROP].hidden = effect.backdrop.is_none() && !effect.passes.iter().any(shows_backdrop);
    Ok(effect)
}
