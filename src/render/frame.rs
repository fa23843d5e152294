//! This module records one frame: which passes run, in which order, and what each draws.

use std::hash::{Hash, Hasher};

use glam::Mat4;

use super::bindings::{Bindings, DrawResources};
use super::capture::{PassCapture, ProbeOutput, ViewedTexture};
use super::costs::{Costs, PassKey, Quality};
use super::host::{self, HostInputs};
use super::pace::Pace;
use super::ready_draw::{self, DrawPreparer, ReadyDraw};
use super::resources::{FrameResources, Scratch};
use super::screen;
use super::slices::SliceQueue;
use super::soft::Softness;
use super::store::DrawTarget;
use super::work::{Dispatch, PassWork, RasterWork, WorkKind};
use crate::compile::{AttachedProbe, Program};
use crate::effect::{Content, Draw, Effect, Fill, FrameMemory, Pass, Raster, Threads, Work};
use crate::gpu::{self, Bound, Loaded};
use crate::params::{DrawInputs, Inputs, SceneState};
use crate::pipeline::{DrawJobs, PipelineKey, visibility_inputs};
use crate::rewrite::placement::Placement;

/// This is a pass with its place in the chain of files.
#[derive(Clone, Copy)]
struct ChainPass<'a> {
    layer: &'a Effect,
    pass: &'a Pass,
    routes: &'a [DrawJobs],
    index: usize,
}

struct ReadyProbe<'a> {
    fitted: &'a AttachedProbe,
    draws: Vec<ReadyDraw>,
}

struct PassTargets {
    colors: Vec<wgpu::TextureView>,
    /// The colour is a screen that must still be cleared.
    is_blank: bool,
    depth_stencil: Option<DrawTarget>,
}

pub struct FrameRecorder<'a> {
    pub program: &'a Program,
    pub inputs: &'a Inputs<'a>,
    pub host: &'a HostInputs,
    pub scene: &'a SceneState,
    pub pace: Pace,
    pub bindings: &'a mut Bindings,
    pub resources: FrameResources<'a>,
    pub softness: &'a Softness,
    /// Without this, every pass goes into the encoder whole.
    pub slices: Option<&'a mut SliceQueue>,
    pub costs: &'a Costs,
    /// Each `@once` pass, and each resource that one wrote, has a hash here of what it last ran with.
    pub done_once: &'a mut std::collections::HashMap<String, u64>,
    pub capture: Option<&'a mut PassCapture>,
}

impl<'a> FrameRecorder<'a> {
    fn passes(&self) -> impl Iterator<Item = ChainPass<'a>> + use<'a> {
        let program = self.program;
        let passes = program.effect.all_passes().zip(&*program.routes).enumerate();
        // The host's colour takes the backdrop's place, also before the effect has been built again without it.
        let draws_backdrop = self.host.color().is_none();
        passes.map(|(index, ((layer, pass), routes))| ChainPass { layer, pass, routes, index }).filter(move |placed| {
            if std::ptr::eq(placed.layer, &*program.effect) { !program.is_backdrop_alone } else { draws_backdrop }
        })
    }

    pub fn record(&mut self) {
        let values = self.inputs.values;
        let mut has_shadows = false;
        for placed @ ChainPass { layer, pass, index, .. } in self.passes() {
            // A pass that does not run has still left something in its buffer to inspect.
            let is_skipped = !self.is_due(placed) || pass.schedule.once && !self.has_changed_for(placed);
            if is_skipped && (pass.writes_screen || self.capture.as_ref().is_none_or(|capture| capture.is_off(index))) {
                continue;
            }
            if !is_skipped && let Some(capture) = &mut self.capture {
                capture.start_timing(self.resources.encoder);
            }
            if pass.writes_screen || pass.reads(&layer.resources, &Content::Screen) {
                self.resources.enter_file(layer);
            }
            if !has_shadows && pass.reads(&layer.resources, &Content::ShadowMaps) {
                has_shadows = true;
                self.draw_shadows();
            }
            let target = values.target_size(layer, pass, self.inputs.whole_size());
            let eye = match &self.host.camera {
                Some(camera) => camera.eye(),
                None => self.scene.camera.eye(target[0] as f32 / target[1] as f32),
            };
            let centered = pass.raster().is_some_and(|raster| raster.centered);
            let lights = values.lights_of(&self.program.effect, pass);
            let runs = lights
                .flat_map(|light| (0..values.count(&pass.schedule.repeat)).map(move |iteration| (light, iteration)));
            let mut runs = runs.enumerate().peekable();
            // A pass on the screen cannot be left out of a redraw, so the state that it would move on is copied.
            let is_redrawn = self.pace == Pace::Redraw && !pass.schedule.once && !is_skipped;
            let scratch =
                self.resources.scratch(layer, if is_redrawn { &pass.stores_state_in } else { &[] }, "a redraw");
            while let Some((ordinal, (light, iteration))) = runs.next() {
                let run =
                    DrawInputs { scene: self.scene, target, iteration, light, model: Mat4::IDENTITY, eye, centered };
                let probes = runs.peek().is_none().then(|| self.prepare_probes(placed, run));
                if !is_skipped {
                    match &pass.work {
                        Work::Raster(raster) => self.rasterise(placed, raster, run, &scratch, ordinal == 0),
                        Work::Compute(threads) => self.compute(placed, threads, run, &scratch),
                    }
                    self.resources.finish_writes(layer, pass);
                }
                if let Some(probes) = probes {
                    self.inspect(placed, probes, is_skipped);
                }
            }
        }
    }

    /// Call this before the last run of a pass, so that its probes start from what that run does. They store into copies.
    fn prepare_probes(
        &mut self,
        placed @ ChainPass { layer, pass, index, .. }: ChainPass<'a>,
        run: DrawInputs,
    ) -> Vec<ReadyProbe<'a>> {
        let probes = self.program.probes.iter().enumerate();
        let is_inspected = self.capture.is_some();
        let prepare = |(ordinal, fitted): (usize, &'a AttachedProbe)| {
            let scratch = self.resources.scratch(layer, &pass.usage.writes, &format!("probe {ordinal}"));
            let draws = self.prepare_with(placed, run, &scratch, false, |_, route| fitted.copy_of(route.main));
            ReadyProbe { fitted, draws }
        };
        probes.filter(|(_, fitted)| is_inspected && fitted.probe.pass == index).map(prepare).collect()
    }

    /// Call this after the last run of a pass.
    fn inspect(
        &mut self,
        placed @ ChainPass { layer, pass, index, .. }: ChainPass<'a>,
        probes: Vec<ReadyProbe>,
        is_skipped: bool,
    ) {
        let Some(capture) = self.capture.take() else { return };
        if !is_skipped {
            capture.end_timing(self.resources.encoder, index);
        }
        let written =
            pass.writes.iter().find(|name| layer.resources[*name].buffer().is_some()).filter(|_| !pass.writes_screen);
        let is_bottom_up = written.is_some_and(|name| layer.resources[name].is_bottom_up());
        for ReadyProbe { fitted, draws: ready } in probes {
            let Some(raster) = pass.raster() else { continue };
            let Some((layout, entries)) =
                ready.first().and_then(|first| self.program.jobs[first.job].pipeline.output_layout.as_ref())
            else {
                continue;
            };
            let PassTargets { colors, depth_stencil, .. } = self.targets(placed, raster);
            let FrameResources { store, encoder, .. } = &mut self.resources;
            let Some(ProbeOutput { resource, pixel }) =
                capture.ready_probe(store, encoder, fitted, gpu::size_of(&colors[0]), is_bottom_up)
            else {
                continue;
            };
            let mut work = self.raster_work(Some(raster), &ready, colors, depth_stencil);
            let gpu = capture.gpu();
            let mut bound = vec![resource];
            if let Some(tested) = work.depth_stencil.take_if(|_| entries.len() > 1) {
                bound.extend(visibility_inputs(gpu, &tested.view, work.stencil_reference.unwrap_or(0)));
            }
            let output = gpu.bind("probe", layout, bound.iter().map(Bound::resource));
            work.draws.iter_mut().for_each(|draw| draw.groups.output = Some(output.clone()));
            match pixel {
                Some(_) => work.record(self.resources.encoder, "probe", pixel),
                None => self.run(PassWork {
                    label: "probe".into(),
                    pass: PassKey::Probe,
                    quality: Quality::Full,
                    pipelines: self.pipelines_of(&ready),
                    kind: WorkKind::Raster(work),
                }),
            }
        }
        let drawn = written
            .map(|name| self.resources.buffer(layer, name))
            .or_else(|| pass.writes_screen.then(|| self.resources.screen()));
        if let Some(first) = drawn.as_ref().and_then(|surface| surface.parts.first()) {
            let written = ViewedTexture { view: first.clone(), is_linear: layer.linear, is_bottom_up };
            capture.after_pass(self.resources.store, self.resources.encoder, index, written);
        }
        self.capture = Some(capture);
    }

    fn is_due(&self, ChainPass { layer, pass, index, .. }: ChainPass) -> bool {
        let values = self.inputs.values;
        let schedule = &pass.schedule;
        let is_replaced = |name: &String| {
            let resource = &layer.resources[name];
            self.program.assets.contains_key(&resource.id)
                || self.host.textures.contains_key(&resource.id) && host::can_fill(&self.program.effect, resource)
        };
        let is_overruled = !pass.writes_screen && pass.writes.iter().all(is_replaced);
        let skipped = match self.pace {
            Pace::Advance => false,
            Pace::Redraw => pass.moves_state && !schedule.once,
            Pace::StateOnly => pass.writes_screen && self.program.effect.memory < FrameMemory::Everything,
        };
        !is_overruled
            && !skipped
            && self.capture.as_ref().is_none_or(|capture| !capture.is_off(index))
            && self.program.plan.enables(layer, pass, values)
            && self.inputs.moment.frame.is_multiple_of(values.count(&schedule.every).max(1).into())
    }

    /// Returns whether the code, the parameters, the files or the targets of a `@once` pass differ from its last run.
    fn has_changed_for(&mut self, ChainPass { layer, pass, routes, .. }: ChainPass) -> bool {
        let mut hasher = std::hash::DefaultHasher::new();
        let values = self.inputs.values;
        routes.iter().for_each(|route| self.program.jobs[route.main].identity.hash(&mut hasher));
        let parameters = layer
            .fields_read_by(pass)
            .filter(|field| field.fill == Fill::Parameter)
            .flat_map(|field| values.of(&layer.parameters[&field.name]))
            .copied();
        parameters
            .chain(pass.operands().map(|operand| values.operand(operand)))
            .for_each(|number| number.to_bits().hash(&mut hasher));
        let id = |name: &String| &layer.resources[name].id;
        for name in pass.usage.reads.iter().filter(|read| pass.writes.iter().all(|written| id(written) != id(read))) {
            (self.done_once.get(id(name)), self.program.assets.get(id(name)).map(Loaded::serial)).hash(&mut hasher);
            self.host.textures.get(id(name)).map(|texture| &texture.view).hash(&mut hasher);
            let ramp = layer.parameters.get(id(name)).map(|ramp| values.of(ramp));
            ramp.map(bytemuck::cast_slice::<f64, u64>).hash(&mut hasher);
        }
        for draw in pass.raster().iter().flat_map(|raster| &raster.draws) {
            draw.mesh().and_then(|slot| Some(self.program.assets.get(slot)?.model()?.serial)).hash(&mut hasher);
            draw.model.parts.iter().for_each(|name| name.spelling().hash(&mut hasher));
        }
        if pass.schedule.ignores_edits {
            hasher = Default::default();
        }
        pass.writes.iter().for_each(|name| self.resources.serial(layer, name).hash(&mut hasher));
        let hash = hasher.finish();
        // No resource's name holds a space.
        let key = format!("{} {}", layer.source.root.path.display(), pass.name.text());
        let has_changed = self.done_once.insert(key, hash) != Some(hash);
        if has_changed {
            self.done_once.extend(pass.writes.iter().map(|name| (id(name).clone(), hash)));
        }
        has_changed
    }

    fn run(&mut self, work: PassWork) {
        match &mut self.slices {
            Some(slices) => slices.add(self.resources.encoder, self.costs, work),
            None => work.record(self.resources.encoder),
        }
    }

    fn run_pass(&mut self, ChainPass { pass, index, .. }: ChainPass, pipelines: PipelineKey, kind: WorkKind) {
        let quality = self.softness.quality_of(self.program, index, pass);
        self.run(PassWork { label: pass.name.text().into(), pass: PassKey::Pass(index), quality, pipelines, kind });
    }

    fn pipelines_of(&self, ready: &[ReadyDraw]) -> PipelineKey {
        let keys = ready.iter().map(|ready| self.program.jobs[ready.job].variant.pipeline_desc.key);
        keys.fold(0, PipelineKey::wrapping_add)
    }

    fn compute(&mut self, placed: ChainPass, threads: &Threads, run: DrawInputs, scratch: &Scratch) {
        let ChainPass { layer, pass, routes, .. } = placed;
        let job = &self.program.jobs[routes[0].main];
        let Some((_, workgroup)) = &job.pipeline.compute else { return };
        let bound = self.resources.bind(layer, pass, &job.variant.resources, scratch, false);
        let resources = DrawResources { bound, materials: None };
        let groups = self.bindings.prepare(routes[0].main, job, layer, self.inputs, &run, resources);
        let dispatch = Dispatch {
            pipeline: job.pipeline.clone(),
            groups,
            workgroups: self.inputs.values.workgroups(layer, threads, *workgroup, self.inputs.size),
            placement: self.bindings.placement_slot(routes[0].main),
        };
        self.run_pass(placed, job.variant.pipeline_desc.key, WorkKind::Compute(dispatch));
    }

    /// Fills the uniforms of a pass's draws, or of those that cast shadows.
    fn prepare(
        &mut self,
        placed: ChainPass<'a>,
        run: DrawInputs,
        scratch: &Scratch,
        for_shadows: bool,
    ) -> Vec<ReadyDraw> {
        let values = self.inputs.values;
        self.prepare_with(placed, run, scratch, for_shadows, |draw, route| {
            if for_shadows { route.shadow.filter(|_| values.operand(&draw.shadows) != 0.0) } else { Some(route.main) }
        })
    }

    fn prepare_with(
        &mut self,
        placed: ChainPass<'a>,
        run: DrawInputs,
        scratch: &Scratch,
        for_shadows: bool,
        job_of: impl Fn(&Draw, &DrawJobs) -> Option<usize>,
    ) -> Vec<ReadyDraw> {
        let ChainPass { layer, pass, routes, .. } = placed;
        let values = self.inputs.values;
        let mut ready = Vec::new();
        let mut last: Option<(usize, Vec<Bound>)> = None;
        let Some(raster) = pass.raster() else { return ready };
        for route in routes {
            let draw = &raster.draws[route.draw];
            if !values.is_chosen(draw) {
                continue;
            }
            let Some(job) = job_of(draw, route) else { continue };
            last.take_if(|(known, _)| *known != job);
            let (_, bound) = last.get_or_insert_with(|| {
                (job, self.resources.bind(layer, pass, &self.program.jobs[job].variant.resources, scratch, for_shadows))
            });
            let run = DrawInputs { model: values.model_matrix(draw), ..run };
            let mut preparer = DrawPreparer {
                program: self.program,
                inputs: self.inputs,
                bindings: self.bindings,
                gpu: &self.resources.store.gpu,
                encoder: self.resources.encoder,
            };
            ready.extend(preparer.prepare(layer, draw, route, job, run, bound.clone()));
        }
        ready
    }

    fn targets(&mut self, ChainPass { layer, .. }: ChainPass, raster: &Raster) -> PassTargets {
        let samples = self.resources.samples_of(raster);
        let mut colors: Vec<_> =
            raster.targets.iter().map(|name| self.resources.buffer(layer, name).parts[0].clone()).collect();
        let mut is_blank = false;
        if colors.is_empty() {
            let screen = self.resources.draw_on_screen(samples);
            is_blank = screen.is_blank;
            colors.push(screen.view);
        }
        let name = raster.targets.first().map_or("", |name| &layer.resources[name].id);
        let size = gpu::size_of(&colors[0]);
        let depth_stencil = raster.state.has_depth_or_stencil().then(|| self.resources.depth(name, size, samples));
        PassTargets { colors, is_blank, depth_stencil }
    }

    fn rasterise(
        &mut self,
        placed: ChainPass<'a>,
        raster: &Raster,
        run: DrawInputs,
        scratch: &Scratch,
        is_first_run: bool,
    ) {
        let layer = placed.layer;
        let values = self.inputs.values;
        let mut ready = self.prepare(placed, run, scratch, false);
        let given =
            raster.clear.as_ref().filter(|_| is_first_run).map(|color| super::resources::color(values, layer, color));
        if raster.targets.is_empty() {
            self.resources.prepare_alpha(placed.pass, raster, ready.iter().any(|it| it.distances.is_some()));
        }
        let PassTargets { mut colors, is_blank, mut depth_stencil } = self.targets(placed, raster);
        let is_reduced = self.softness.reduces(placed.index, placed.pass);
        let soft_buffers = if is_reduced { &raster.targets[..] } else { &[] };
        for (name, color) in soft_buffers.iter().zip(&mut colors) {
            *color = self.resources.soft_buffer(layer, name, self.softness);
        }
        let placement = match is_reduced {
            true => Placement::reduced(gpu::size_of(&colors[0]), run.target),
            false => Placement::WHOLE,
        };
        ready.iter().for_each(|ready| self.bindings.place(ready.job, placement));
        if let Some(target) = &mut depth_stencil {
            target.is_blank |= given.is_some();
        }
        let clear = given.or(is_blank.then_some(screen::clear(self.inputs.moment.framing)));
        let size = gpu::size_of(&colors[0]);
        let dispatches =
            ready_draw::dispatch_quads(&self.resources.store.gpu, &mut ready, self.program, self.bindings, size);
        let work =
            RasterWork { clear, dispatches, ..self.raster_work(Some(raster), &ready, colors.clone(), depth_stencil) };
        self.run_pass(placed, self.pipelines_of(&ready), WorkKind::Raster(work));
        for (name, small) in soft_buffers.iter().zip(&colors) {
            self.resources.enlarge_into_buffer(layer, name, small);
        }
    }

    /// Shadows are drawn with no `raster`, since they have no stencil.
    fn raster_work(
        &self,
        raster: Option<&Raster>,
        ready: &[ReadyDraw],
        colors: Vec<wgpu::TextureView>,
        depth_stencil: Option<DrawTarget>,
    ) -> RasterWork {
        let values = self.inputs.values;
        let stencil = raster.and_then(|raster| raster.state.stencil.as_ref());
        RasterWork {
            colors,
            clear: None,
            depth_stencil,
            stencil_reference: stencil.map(|stencil| values.count(&stencil.reference).min(255)),
            dispatches: Vec::new(),
            draws: ready_draw::in_order(ready),
        }
    }

    /// Every pass of the chain casts into every map, so a backdrop lies in the shadow of what is over it.
    fn draw_shadows(&mut self) {
        let maps = self.resources.shadow_maps();
        let scene = self.scene;
        let casters: Vec<_> = self
            .passes()
            .filter(|placed| self.is_due(*placed) && placed.routes.iter().any(|route| route.shadow.is_some()))
            .collect();
        // A fragment stage that discards runs for the shadows too, and its stores there must not count.
        let scratch_for = |&ChainPass { layer, pass, .. }: &ChainPass| {
            self.resources.scratch(layer, if pass.usage.discards { &pass.usage.writes } else { &[] }, "shadows")
        };
        let scratches: Vec<_> = casters.iter().map(scratch_for).collect();
        for (map, &eye) in maps.parts.iter().zip(&scene.shadow_eyes) {
            let mut ready = Vec::new();
            for (&placed, scratch) in casters.iter().zip(&scratches) {
                for iteration in 0..self.inputs.values.count(&placed.pass.schedule.repeat) {
                    let run = DrawInputs {
                        scene,
                        target: self.inputs.whole_size(),
                        iteration,
                        light: 0,
                        model: Mat4::IDENTITY,
                        eye,
                        centered: false,
                    };
                    ready.extend(self.prepare(placed, run, scratch, true));
                }
            }
            let target = DrawTarget { view: map.clone(), is_blank: true };
            self.run(PassWork {
                label: "shadows".into(),
                pass: PassKey::Shadows,
                quality: Quality::Full,
                pipelines: self.pipelines_of(&ready),
                kind: WorkKind::Raster(self.raster_work(None, &ready, Vec::new(), Some(target))),
            });
        }
    }
}
