//! What there is to build and load for one version of an effect. Making a plan calls no driver.

use std::sync::Arc;

use naga::valid::ModuleInfo;

use super::extract::{self, Shared, Unsupported};
use super::pipeline_desc::{self, Code, Fixed, Key, PipelineDesc, Stages};
use super::{draft, loops};
use crate::assets::Order;
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::{Content, Effect, Geometry, Operand, Origin, Pass, VertexStage};
use crate::gpu::Driver;
use crate::ir;
use crate::params::Values;
use crate::stack::catch_panic;

/// In a pass with all its calls inlined. Drivers take minutes and gigabytes well below this.
const MAX_OPERATIONS: usize = 5_000_000;
const USUAL_CALL_DEPTH: usize = 16;
/// No GPU gives one thread more, and drivers take minutes to find that out.
const MAX_OWN_BYTES: u64 = 512 << 10;

const UNSUPPORTED: &str = "this pass uses a WGSL extension that is not supported";

/// One way to build a pipeline.
#[derive(Clone, Debug)]
pub struct Variant {
    pub pipeline_desc: Arc<PipelineDesc>,
    /// The name of the variable at each binding.
    pub resources: Vec<String>,
    /// What a lifted pipeline reads in place of its literals.
    pub numbers: Option<Vec<u32>>,
    /// The index there of each float, and the text that it came from.
    pub floats: Vec<(usize, std::ops::Range<usize>)>,
}

/// One pipeline that is needed.
#[derive(Clone, Debug)]
pub struct Job {
    /// Which of the effect's layers its names belong to.
    pub layer: usize,
    pub pass_name: Place,
    /// Just what the source says: the fastest to run.
    pub exact: Arc<Variant>,
    /// With its numbers in a buffer: serves every edit that changes only those. Where it can be, it is a draft.
    pub lifted: Arc<Variant>,
}

impl Job {
    /// Stands for the code and its numbers, whichever variant runs them.
    pub fn identity(&self) -> Key {
        let numbers = self.lifted.numbers.as_deref().unwrap_or_default();
        self.lifted.pipeline_desc.key ^ xxhash_rust::xxh3::xxh3_128(bytemuck::cast_slice(numbers))
    }
}

/// The jobs of one draw, or of a compute pass.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub main: usize,
    pub shadow: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub effect: Arc<Effect>,
    pub values: Values,
    pub jobs: Vec<Job>,
    /// For each of the effect's passes, in order.
    pub routes: Arc<[Vec<Route>]>,
    pub orders: Vec<Order>,
}

impl Plan {
    pub fn new(effect: Arc<Effect>, values: Values, driver: Driver) -> Result<Self, Diagnostic> {
        let start = effect.source.root.place(0..0);
        catch_panic(|| Self::make(effect, values, driver)).map_err(|reason| start.error(reason))?
    }

    fn make(effect: Arc<Effect>, values: Values, driver: Driver) -> Result<Self, Diagnostic> {
        let has_shadows = effect.scene.lights().iter().any(|light| light.shadows) && effect.reads(&Content::ShadowMaps);
        let (mut jobs, mut routes) = (Vec::new(), Vec::new());
        for (index, layer) in effect.layers().into_iter().enumerate() {
            let (module, info) = layer.with_overrides(&values.overrides(layer))?;
            for pass in &layer.passes {
                let mut planner = Planner {
                    jobs: &mut jobs,
                    known: Vec::new(),
                    index,
                    layer,
                    module: &module,
                    info: &info,
                    pass,
                    driver,
                };
                let Some(raster) = pass.raster() else {
                    routes.push(vec![Route { main: planner.job(None, Fixed::default())?, shadow: None }]);
                    continue;
                };
                let casts = has_shadows && raster.targets.is_empty() && pass.schedule.per_light.is_none();
                let draws = raster.draws.iter().map(|draw| {
                    let fixed = Fixed::new(&effect, layer, raster, draw, &values, driver);
                    let for_shadows = fixed.for_shadows().filter(|_| casts && draw.shadows != Operand::Fixed(0.0));
                    Ok(Route {
                        main: planner.job(Some(&draw.vertex), fixed)?,
                        shadow: for_shadows.map(|fixed| planner.job(Some(&draw.vertex), fixed)).transpose()?,
                    })
                });
                routes.push(draws.collect::<Result<_, Diagnostic>>()?);
            }
        }
        Ok(Self { orders: Order::all(&effect, &values), effect, values, jobs, routes: routes.into() })
    }

    /// Whether a plan for `values` would be this one. Most values only fill uniforms.
    pub fn suits(&self, values: &Values) -> bool {
        let effect = &self.effect;
        let state = effect.all_passes().filter_map(|(_, pass)| pass.raster()).flat_map(|raster| {
            let topologies = raster.draws.iter().filter_map(|draw| {
                if let Geometry::Vertices { topology, .. } = &draw.geometry { Some(&topology.index) } else { None }
            });
            raster.state.compiled_in().into_iter().chain(topologies)
        });
        effect.layers().iter().all(|layer| values.overrides(layer) == self.values.overrides(layer))
            && effect.slots.keys().all(|slot| values.swapped(slot) == self.values.swapped(slot))
            && state.into_iter().all(|operand| values.operand(operand) == self.values.operand(operand))
    }

    /// The files that it loads.
    pub fn files(&self) -> impl Iterator<Item = &std::path::Path> {
        self.orders.iter().map(|order| &order.request.origin).filter_map(Origin::path)
    }
}

/// A draw of `pass`, built from another module than its layer's own.
pub(super) fn variant_from(
    layer: &Effect,
    (module, info): (&naga::Module, &ModuleInfo),
    pass: &Pass,
    vertex: &VertexStage,
    fixed: &Fixed,
    driver: Driver,
    lifted: bool,
) -> Result<Variant, String> {
    let planner = Planner { jobs: &mut Vec::new(), known: Vec::new(), index: 0, layer, module, info, pass, driver };
    planner.variant(Some(vertex), fixed, lifted.then(Vec::new)).map_err(|Unsupported| UNSUPPORTED.into())
}

/// Makes the jobs of one pass.
struct Planner<'a> {
    jobs: &'a mut Vec<Job>,
    /// Draws that differ only in their mesh or place share a job.
    known: Vec<(Option<&'a VertexStage>, Fixed, usize)>,
    index: usize,
    layer: &'a Effect,
    module: &'a naga::Module,
    info: &'a ModuleInfo,
    pass: &'a Pass,
    driver: Driver,
}

impl<'a> Planner<'a> {
    /// With no vertex stage, for a compute pass.
    fn job(&mut self, vertex: Option<&'a VertexStage>, fixed: Fixed) -> Result<usize, Diagnostic> {
        if let Some(&(.., job)) = self.known.iter().find(|known| known.0 == vertex && known.1 == fixed) {
            return Ok(job);
        }
        let unsupported = |Unsupported| self.pass.name.clone().error(UNSUPPORTED);
        let exact = Arc::new(self.variant(vertex, &fixed, None).map_err(unsupported)?);
        self.check_limits(&exact)?;
        let lifted = if self.driver.lifts {
            let counted = exact.pipeline_desc.stages.modules().map(loops::counted_when_lifted).collect();
            Arc::new(self.variant(vertex, &fixed, Some(counted)).map_err(unsupported)?)
        } else {
            exact.clone()
        };
        let job = Job { layer: self.index, pass_name: self.pass.name.clone(), exact, lifted };
        self.known.push((vertex, fixed, self.jobs.len()));
        self.jobs.push(job);
        Ok(self.jobs.len() - 1)
    }

    /// Refuses what the driver would take minutes over.
    fn check_limits(&self, exact: &Variant) -> Result<(), Diagnostic> {
        let refuse = |message: String, advice: &str| Err(self.pass.name.clone().error(message).note(advice));
        for module in exact.pipeline_desc.stages.modules() {
            let costs = ir::costs(module);
            let of_entry_point = costs.last().copied().unwrap_or_default();
            // A driver inlines into every function, so a long chain of calls costs it the square of its length.
            let in_all = costs.into_iter().fold(0, usize::saturating_add);
            if of_entry_point.max(in_all / USUAL_CALL_DEPTH) > MAX_OPERATIONS {
                let message =
                    format!("with every call inlined, this pass is past the limit of {MAX_OPERATIONS} operations");
                return refuse(message, "call a large function from a loop, not many times over");
            } else if ir::own_memory(module) > MAX_OWN_BYTES {
                let message = format!("the variables of a pass may take {} KiB at most", MAX_OWN_BYTES >> 10);
                return refuse(message, "keep large arrays in a storage buffer");
            }
        }
        Ok(())
    }

    /// It is lifted if `counted` is given: for each of the user's stages, the loops that are known to be short.
    fn variant(
        &self,
        vertex: Option<&VertexStage>,
        fixed: &Fixed,
        counted: Option<Vec<Vec<bool>>>,
    ) -> Result<Variant, Unsupported> {
        let (lifted, mut counted) = (counted.is_some(), counted.into_iter().flatten());
        let numbers = lifted.then(|| vec![0; extract::RESERVED_NUMBERS]);
        let mut shared =
            Shared { numbers, disguise_uniforms: self.driver.quirks.inlines_uniforms, ..Shared::default() };
        let mut stage = |index| {
            extract::entry_point(self.module, self.info, index, &mut shared)
                .map(|module| Code::Ir(Box::new(module), counted.next().unwrap_or_default()))
        };
        let stages = match vertex {
            None => Stages::Compute(stage(self.pass.entry)?),
            Some(vertex) => Stages::Render {
                vertex: match vertex {
                    VertexStage::Generated(text) => Code::Wgsl(text.clone()),
                    VertexStage::Own(index) => stage(*index)?,
                },
                // A shadow needs the fragment stage only for its holes.
                fragment: (!fixed.targets.is_empty() || self.pass.usage.discards)
                    .then(|| stage(self.pass.entry))
                    .transpose()?,
            },
        };
        let bindings = (0..).zip(&shared.resources).map(|(binding, (name, &visibility))| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty: pipeline_desc::binding_type(self.layer, name, self.driver),
            count: None,
        });
        let is_draft = lifted && self.driver.drafts && stages.modules().any(draft::pays);
        let pipeline_desc =
            PipelineDesc::new(self.pass.name.text(), stages, fixed.clone(), bindings.collect(), is_draft)
                .map_err(|_| Unsupported)?;
        Ok(Variant {
            pipeline_desc: Arc::new(pipeline_desc),
            resources: shared.resources.into_keys().collect(),
            numbers: shared.numbers,
            floats: shared.floats,
        })
    }
}
