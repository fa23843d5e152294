//! This module checks one effect with its files and its presets, as far as that can be done without a device.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::assets::{Asset, AssetRequest, ModelOutline, SlotModel, SlotRequest};
use crate::diagnostic::Diagnostic;
use crate::effect::{self, BACKDROP, Effect, Report, SlotKind};
use crate::gpu::Driver;
use crate::params::keys::Motion;
use crate::params::preset::Preset;
use crate::params::{Limits, UserValues, Values};
use crate::pipeline::Plan;
use crate::source::{Options, Source};

/// Each step of a keyed override is compiled, so only this many different ones are checked.
const MAX_STEPS: usize = 256;

/// This holds what a check needs of an image, a mesh, a clip or a sound, or the reason why it does not load.
pub type AssetOutcome = Result<AssetNotes, String>;

#[derive(Clone)]
pub struct AssetNotes {
    warnings: Vec<String>,
    outline: Option<Arc<ModelOutline>>,
}

/// Decodes the asset on this thread, which may take seconds.
pub fn load_asset(request: &AssetRequest) -> AssetOutcome {
    let asset = request.load(|| ())?;
    let outline = if let Asset::Mesh(model) = &asset { Some(model.outline.clone()) } else { None };
    Ok(AssetNotes { warnings: asset.warnings().to_vec(), outline })
}

/// Returns the effect's report, with the problems of its files and its `presets` added. `load` is asked once for each
/// asset, and may answer that the outcome is not known yet. Call this on a thread from [`crate::stack::spawn`].
pub fn check(
    path: &Path,
    presets: &[PathBuf],
    options: &Options,
    load: impl FnMut(&AssetRequest) -> Option<AssetOutcome>,
) -> Report {
    let mut report = Effect::analyse(Source::open(path, options), None, effect::portable_capabilities());
    let mut check = EffectCheck { planned: None, loaded: HashMap::new(), load };
    if let Some(effect) = &report.effect {
        let values = UserValues::default().values(effect);
        report.problems.extend(check.values(effect, &values).err());
        report.problems.extend(check.files(effect, &values).into_iter().map(|(_, problem)| problem));
    }
    for path in presets {
        match (Preset::open(path, options), &report.effect) {
            (Ok(preset), Some(effect)) => report.problems.extend(check.preset(&preset, path, effect)),
            (Ok(_), None) => {}
            (Err(problem), _) => report.problems.push(problem),
        }
    }
    report
}

struct EffectCheck<Load> {
    /// Most values suit the last plan, so that few presets need one of their own.
    planned: Option<Plan>,
    /// Each file's own problems are reported once. A model's outline is kept, since each preset may name an animation.
    loaded: HashMap<AssetRequest, Option<Arc<ModelOutline>>>,
    load: Load,
}

impl<Load: FnMut(&AssetRequest) -> Option<AssetOutcome>> EffectCheck<Load> {
    /// Checks that the effect fits the limits with these values, and compiles.
    fn values(&mut self, effect: &Arc<Effect>, values: &Values) -> Result<(), Diagnostic> {
        let size = values.canvas(effect).shape.size_for(crate::export::DEFAULT_SIZE);
        Limits::default().check(effect, values, size, 0)?;
        if !self.planned.as_ref().is_some_and(|plan| Arc::ptr_eq(&plan.effect, effect) && plan.suits(values)) {
            self.planned.insert(Plan::new(effect.clone(), values.clone(), Driver::USUAL)?).translate()?;
        }
        Ok(())
    }

    /// A file that the preset names and that does not load is an error at its name.
    fn preset(&mut self, preset: &Preset, path: &Path, effect: &Arc<Effect>) -> Vec<Diagnostic> {
        let place_of = |key: &str| preset.place_of_key(key, 0.0).or_else(|| preset.place_of(key));
        let at_key = |key: &str, problem: Diagnostic| match place_of(key).or_else(|| preset.place_of(BACKDROP)) {
            Some(place) if problem.is_error() => place.error(problem.message),
            Some(place) => place.warning(problem.message),
            None => problem,
        };
        let user_values = UserValues::with_values(preset, effect);
        let source = &effect.source;
        let over = |backdrop| {
            let reopened = Source::open(&source.root.path, &source.options);
            Effect::analyse(reopened, Some(backdrop), effect::portable_capabilities())
        };
        let effect = match user_values.backdrop().map(over) {
            None => effect.clone(),
            Some(Report { effect: Some(effect), .. }) => effect,
            Some(Report { problems, .. }) => {
                let place = |problem: Diagnostic| {
                    if problem.place().file.path == source.root.path { at_key(BACKDROP, problem) } else { problem }
                };
                return problems.into_iter().filter(Diagnostic::is_error).map(place).collect();
            }
        };
        let values = user_values.values(&effect);
        let mut problems = preset.misfits(&effect);
        let refusal = self.values(&effect, &values).err();
        problems.extend(refusal.map(|problem| problem.note(format!("with the values of {}", path.display()))));
        // What the source itself gets wrong has been reported without the preset.
        let files = self.files(&effect, &values).into_iter();
        let files = files.filter(|(slot, _)| values.swapped(slot).is_some() || user_values.backdrop().is_some());
        problems.extend(files.map(|(slot, problem)| at_key(&slot, problem)));
        problems.extend(self.keyed_steps(preset, &effect, &values));
        problems
    }

    /// Checks the overrides, files and buffer lengths that keys step through, until one has an error.
    fn keyed_steps(&mut self, preset: &Preset, effect: &Arc<Effect>, values: &Values) -> Vec<Diagnostic> {
        let mut problems = Vec::new();
        for (time, values) in values.at_each_rebuild(effect).filter(|(time, _)| *time > 0.0).take(MAX_STEPS) {
            let at_key = |name: &str, problem: Diagnostic| match preset.place_of_key(name, time) {
                Some(place) if problem.is_error() => place.error(problem.message),
                _ => problem,
            };
            if let Err(problem) = self.values(effect, &values) {
                let mut tracks = values.tracks();
                let stepped = tracks.find(|(_, it)| it.motion == Motion::Rebuilt && it.keys.key_at(time).is_some());
                problems.push(at_key(stepped.map_or("", |(name, _)| name), problem));
            }
            problems.extend(self.files(effect, &values).into_iter().map(|(slot, problem)| at_key(&slot, problem)));
            if problems.iter().any(Diagnostic::is_error) {
                break;
            }
        }
        problems
    }

    /// Returns the problems with each slot's file, by the slot's name.
    fn files(&mut self, effect: &Effect, values: &Values) -> Vec<(String, Diagnostic)> {
        let mut problems = Vec::new();
        for order in SlotRequest::all(effect, values) {
            let SlotRequest { slot, request, .. } = &order;
            let outline = self.loaded.entry(request.clone()).or_insert_with(|| {
                let is_needed = request.origin.path().is_some() || request.kind == SlotKind::Mesh;
                let (found, outline) = match is_needed.then(|| (self.load)(request)).flatten()? {
                    Ok(notes) => (order.warnings(request, &notes.warnings), notes.outline),
                    Err(reason) => (vec![order.failure(request, &reason)], None),
                };
                problems.extend(found.into_iter().map(|problem| (slot.clone(), problem)));
                outline
            });
            if let Some(outline) = outline {
                problems.extend(SlotModel { effect, values, slot, outline }.unknown_names());
            }
        }
        problems
    }
}
