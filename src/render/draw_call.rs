//! This module holds the draws of one pipeline as data, so that any run of their primitives can be recorded.

use std::ops::Range;
use std::sync::Arc;

use wgpu::{BindGroup, PrimitiveTopology};

use crate::pipeline::{Pipeline, Run};

#[derive(Clone)]
pub enum Vertices {
    Generated,
    Mesh { vertices: wgpu::Buffer, indices: wgpu::Buffer },
}

#[derive(Clone)]
pub struct DrawGroups {
    /// These are for group 0. There is one for each material of the draw's batch, or else just one.
    pub resources: Arc<[BindGroup]>,
    pub extras: BindGroup,
    /// A probe, or the interpreter of quads, binds its output as group 2.
    pub output: Option<BindGroup>,
}

#[derive(Clone)]
pub struct DrawCall {
    pub pipeline: Arc<Pipeline>,
    pub groups: DrawGroups,
    pub source: Vertices,
    pub runs: Arc<[Run]>,
    pub topology: PrimitiveTopology,
    pub instances: u32,
}

impl DrawCall {
    /// Counts three vertices as one, whatever they make.
    pub fn primitives(&self) -> u64 {
        u64::from(self.instances) * self.runs.iter().map(|run| run.vertices.len().div_ceil(3) as u64).sum::<u64>()
    }

    /// A unit is a primitive, or all of a strip, which cannot be cut without changing it.
    fn vertices_per_unit(&self, run: &Run) -> u32 {
        match self.topology {
            PrimitiveTopology::PointList => 1,
            PrimitiveTopology::LineList => 2,
            PrimitiveTopology::TriangleList => 3,
            PrimitiveTopology::LineStrip | PrimitiveTopology::TriangleStrip => (run.vertices.len() as u32).max(1),
        }
    }

    fn units_per_instance(&self, run: &Run) -> u32 {
        run.vertices.len() as u32 / self.vertices_per_unit(run)
    }

    pub fn units(&self) -> u64 {
        u64::from(self.instances) * self.runs.iter().map(|run| u64::from(self.units_per_instance(run))).sum::<u64>()
    }

    /// The units count through all instances of one run before the next.
    pub fn record(&self, pass: &mut wgpu::RenderPass, units: Range<u64>) {
        let Some(pipeline) = self.pipeline.render.as_ref().filter(|_| !units.is_empty()) else { return };
        pass.set_pipeline(pipeline);
        pass.set_bind_group(1, &self.groups.extras, &[]);
        if let Some(output) = &self.groups.output {
            pass.set_bind_group(2, output, &[]);
        }
        if let Vertices::Mesh { vertices, indices } = &self.source {
            pass.set_vertex_buffer(0, vertices.slice(..));
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        }
        let mut bound_material = None;
        let mut first = 0;
        for run in self.runs.iter() {
            let per_instance = self.units_per_instance(run);
            let count = u64::from(self.instances) * u64::from(per_instance);
            for (instances, within) in by_instance(share_of(&units, first, count), per_instance) {
                if bound_material.replace(run.material) != Some(run.material) {
                    pass.set_bind_group(0, &self.groups.resources[run.material], &[]);
                }
                let vertex = |unit: u32| run.vertices.start + unit * self.vertices_per_unit(run);
                let vertices = vertex(within.start)..vertex(within.end);
                match self.source {
                    Vertices::Generated => pass.draw(vertices, instances),
                    Vertices::Mesh { .. } => pass.draw_indexed(vertices, 0, instances),
                }
            }
            first += count;
        }
    }
}

/// Returns those of `units` that lie among the `count` from `first` on, counted from there.
pub fn share_of(units: &Range<u64>, first: u64, count: u64) -> Range<u64> {
    let within = |unit: u64| unit.saturating_sub(first).min(count);
    within(units.start)..within(units.end)
}

/// Splits a run of units into ranges of instances, each with the range of units that it draws of every one of them.
fn by_instance(mut units: Range<u64>, per_instance: u32) -> impl Iterator<Item = (Range<u32>, Range<u32>)> {
    std::iter::from_fn(move || {
        let left = units.end.checked_sub(units.start).filter(|&left| left > 0)?;
        let instance = (units.start / u64::from(per_instance)) as u32;
        let first = (units.start % u64::from(per_instance)) as u32;
        let whole_instances = if first == 0 { (left / u64::from(per_instance)) as u32 } else { 0 };
        let instances = whole_instances.max(1);
        let end = (u64::from(first) + left).min(per_instance.into()) as u32;
        units.start += u64::from(instances) * u64::from(end - first);
        Some((instance..instance + instances, first..end))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_run_of_units_is_drawn_once_and_in_order_by_at_most_three_draws() {
        for per_instance in 1..6 {
            for start in 0..20 {
                for end in start..20 {
                    let draws: Vec<_> = by_instance(start..end, per_instance).collect();
                    let units = draws.iter().flat_map(|(instances, within)| {
                        instances
                            .clone()
                            .flat_map(|instance| within.clone().map(move |at| instance * per_instance + at))
                    });
                    assert!(draws.len() <= 3 && units.map(u64::from).eq(start..end), "{draws:?}");
                }
            }
        }
    }
}
