//! This module lists what there is to build and load for one version of an effect. Making a plan calls no driver.

use std::sync::Arc;

use super::desc::PipelineKey;
use super::fixed::FixedState;
use super::parts::{self, Batch};
use super::planner::{PassPlanner, Variant};
use crate::assets::{SlotModel, SlotRequest};
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::{Content, Draw, Effect, Operand, ParameterLocation, Pass, Raster, VertexStage};
use crate::gpu::{Assets, Driver};
use crate::params::Values;
use crate::stack::catch_panic;

/// One pipeline that is needed, in the two ways that it can be built.
#[derive(Clone, Debug)]
pub struct Job {
    /// This is the index of the effect's layer that its names belong to.
    pub layer: usize,
    pub pass_name: Place,
    /// This is just what the source says, and is the fastest to run.
    pub exact: Arc<Variant>,
    /// This reads its numbers from a buffer, so it serves every edit that changes only those.
    pub lifted: Arc<Variant>,
}

impl Job {
    /// Returns a hash of the code and its numbers, whichever variant runs them.
    pub fn identity(&self) -> PipelineKey {
        let numbers = self.lifted.numbers.as_deref().unwrap_or_default();
        self.lifted.pipeline_desc.key ^ xxhash_rust::xxh3::xxh3_128(bytemuck::cast_slice(numbers))
    }
}

/// The indices of the jobs of a compute pass, of one draw, or of one batch of a draw's parts.
#[derive(Clone, Debug)]
pub struct DrawJobs {
    /// This is the draw's index among those of its pass.
    pub draw: usize,
    pub main: usize,
    pub shadow: Option<usize>,
    /// Without a batch, all of the mesh is drawn at once.
    pub batch: Option<Arc<Batch>>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub effect: Arc<Effect>,
    pub values: Values,
    pub jobs: Vec<Job>,
    /// This has a list for each of the effect's passes, in order.
    pub routes: Arc<[Vec<DrawJobs>]>,
    pub orders: Vec<SlotRequest>,
}

impl Plan {
    pub fn new(effect: Arc<Effect>, values: Values, driver: Driver) -> Result<Self, Diagnostic> {
        Self::with_assets(effect, values, driver, &Assets::new())
    }

    /// Returns the plan for the models that have been loaded, if it is another: their materials decide which pipelines
    /// there are. Fails if the source names what a model lacks.
    pub fn for_models(&self, assets: &Assets, driver: Driver) -> Result<Option<Self>, Diagnostic> {
        if let Some(error) = self.unknown_names(assets).into_iter().find(Diagnostic::is_error) {
            return Err(error);
        }
        let mut rasters = self.effect.all_passes().filter_map(|(_, pass)| pass.raster());
        if !rasters.any(|raster| raster.draws.iter().any(|draw| is_drawn_in_parts(raster, draw))) {
            return Ok(None);
        }
        let plan = Self::with_assets(self.effect.clone(), self.values.clone(), driver, assets)?;
        Ok(Some(Self { orders: self.orders.clone(), ..plan }))
    }

    /// Returns a problem for each part or animation that is named and that its model lacks.
    pub fn unknown_names(&self, assets: &Assets) -> Vec<Diagnostic> {
        let models = self.orders.iter().filter_map(|order| model_in(&order.slot, &self.effect, &self.values, assets));
        models.flat_map(SlotModel::unknown_names).map(|(_, problem)| problem).collect()
    }

    fn with_assets(effect: Arc<Effect>, values: Values, driver: Driver, assets: &Assets) -> Result<Self, Diagnostic> {
        let start = effect.source.root.place(0..0);
        catch_panic(|| Self::make(effect, values, driver, assets)).map_err(|reason| start.error(reason))?
    }

    fn make(effect: Arc<Effect>, values: Values, driver: Driver, assets: &Assets) -> Result<Self, Diagnostic> {
        let has_shadows = effect.scene.lights().iter().any(|light| light.shadows) && effect.reads(&Content::ShadowMaps);
        let mut jobs = Vec::new();
        let mut routes = Vec::new();
        for (layer_index, layer) in effect.layers().into_iter().enumerate() {
            let (module, info) = layer.with_overrides(&values.overrides(layer))?;
            for pass in &layer.passes {
                let planner = PassPlanner { layer, module: &module, info: &info, pass, driver };
                let mut pass_jobs = PassJobs { planner, layer_index, all: &mut jobs, known: Vec::new() };
                let Some(raster) = pass.raster() else {
                    let main = pass_jobs.add(None, FixedState::default())?;
                    routes.push(vec![DrawJobs { draw: 0, main, shadow: None, batch: None }]);
                    continue;
                };
                let mut conditions = pass.schedule.enabled.conditions().iter();
                if conditions.any(|condition| follows_override(layer, condition) && values.operand(condition) == 0.0) {
                    routes.push(Vec::new());
                    continue;
                }
                let casts_shadows = has_shadows && raster.targets.is_empty() && pass.schedule.per_light.is_none();
                let mut draws = Vec::new();
                for (index, draw) in raster.draws.iter().enumerate() {
                    let whole = FixedState::new(&effect, layer, raster, draw, &values, driver);
                    let model = draw.mesh().and_then(|slot| model_in(slot, &effect, &values, assets));
                    for (fixed, batch) in batches_of(raster, draw, whole, model) {
                        let shadow =
                            fixed.for_shadows().filter(|_| casts_shadows && draw.shadows != Operand::Fixed(0.0));
                        draws.push(DrawJobs {
                            draw: index,
                            main: pass_jobs.add(Some(&draw.vertex), fixed)?,
                            shadow: shadow.map(|fixed| pass_jobs.add(Some(&draw.vertex), fixed)).transpose()?,
                            batch: batch.map(Arc::new),
                        });
                    }
                }
                routes.push(draws);
            }
        }
        Ok(Self { orders: SlotRequest::all(&effect, &values), effect, values, jobs, routes: routes.into() })
    }

    /// Returns whether a plan for `values` would be this one. Most values only fill uniforms.
    pub fn suits(&self, values: &Values) -> bool {
        let effect = &self.effect;
        let mut compiled_in = effect.all_passes().filter_map(|(_, pass)| pass.raster()).flat_map(Raster::compiled_in);
        effect.layers().iter().all(|layer| values.overrides(layer) == self.values.overrides(layer))
            && effect.slots.keys().all(|slot| values.swapped(slot) == self.values.swapped(slot))
            && compiled_in.all(|operand| values.operand(operand) == self.values.operand(operand))
    }

    /// Tells whether a pass's `@enabled` holds. An override counts as it was compiled in, since a fragment pass that
    /// one turns off is not built.
    pub fn enables(&self, layer: &Effect, pass: &Pass, values: &Values) -> bool {
        pass.schedule.enabled.conditions().iter().all(|condition| {
            let values = if follows_override(layer, condition) { &self.values } else { values };
            values.operand(condition) != 0.0
        })
    }

    /// Returns the files that it loads.
    pub fn files(&self) -> impl Iterator<Item = &std::path::Path> {
        self.orders.iter().flat_map(|order| order.request.files())
    }
}

fn model_in<'a>(slot: &'a str, effect: &'a Effect, values: &'a Values, assets: &'a Assets) -> Option<SlotModel<'a>> {
    Some(SlotModel { effect, values, slot, outline: &assets.get(slot)?.model()?.outline })
}

fn is_drawn_in_parts(raster: &Raster, draw: &Draw) -> bool {
    draw.mesh().is_some() && (raster.material.is_some() || !draw.model.parts.is_empty())
}

/// Returns the state of each pipeline that a draw needs, with the parts that it draws. `whole` is the draw's own.
fn batches_of(
    raster: &Raster,
    draw: &Draw,
    whole: FixedState,
    model: Option<SlotModel>,
) -> Vec<(FixedState, Option<Batch>)> {
    let Some(model) = model.filter(|_| is_drawn_in_parts(raster, draw)) else { return vec![(whole, None)] };
    let batches = parts::batches(model.outline, model.parts(&draw.model), raster.material);
    let with_state =
        |batch: Batch| (whole.clone().for_parts(raster, batch.state, model.outline.uses_second_uv), Some(batch));
    batches.into_iter().map(with_state).collect()
}

fn follows_override(layer: &Effect, operand: &Operand) -> bool {
    let parameter = operand.parameter().and_then(|name| layer.parameters.get(name));
    parameter.is_some_and(|parameter| matches!(parameter.location, ParameterLocation::Override { .. }))
}

/// Adds the jobs of one pass to a plan's. Draws that differ only in their mesh or place share a job.
struct PassJobs<'a> {
    planner: PassPlanner<'a>,
    layer_index: usize,
    all: &'a mut Vec<Job>,
    known: Vec<KnownDraw<'a>>,
}

struct KnownDraw<'a> {
    vertex: Option<&'a VertexStage>,
    fixed: FixedState,
    job: usize,
}

impl<'a> PassJobs<'a> {
    /// Returns the index of the job for a draw, or with no vertex stage, for a compute pass.
    fn add(&mut self, vertex: Option<&'a VertexStage>, fixed: FixedState) -> Result<usize, Diagnostic> {
        if let Some(known) = self.known.iter().find(|known| known.vertex == vertex && known.fixed == fixed) {
            return Ok(known.job);
        }
        let planner = &self.planner;
        let failure = |reason: String| planner.pass.name.clone().error(reason);
        let exact = Arc::new(planner.exact(vertex, &fixed).map_err(failure)?);
        planner.check_limits(&exact)?;
        let lifted = if planner.driver.lifts {
            Arc::new(planner.lifted(vertex, &fixed, Some(&exact)).map_err(failure)?)
        } else {
            exact.clone()
        };
        let job = self.all.len();
        self.all.push(Job { layer: self.layer_index, pass_name: planner.pass.name.clone(), exact, lifted });
        self.known.push(KnownDraw { vertex, fixed, job });
        Ok(job)
    }
}
