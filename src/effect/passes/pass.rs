//! Defines a pass: what it draws or computes, when it runs, and what it reads and writes.

use super::draw::{Draw, Geometry};
use super::render_state::RenderState;
use crate::diagnostic::Place;
use crate::effect::annotations::operand::Operand;
use crate::effect::module::usage::Usage;
use crate::effect::resources::format::TexelFormat;
use crate::effect::resources::resource::{Content, Resources};

#[derive(Clone, Debug)]
pub struct Raster {
    /// These name buffers. A pass with no targets draws on the screen.
    pub targets: Vec<String>,
    pub clear: Option<[Operand; 4]>,
    pub draws: Vec<Draw>,
    /// This is true if it has no `@draw`, and so covers its target.
    pub covers: bool,
    pub state: RenderState,
    /// This is true if `mouse` runs from -1 to 1 with y up, as `coord` does.
    pub centered: bool,
    /// This is set if it reads the drawn part's material.
    pub material: Option<MaterialUse>,
}

/// Says which of a pass's render state its parts' materials decide, since no annotation does.
#[derive(Clone, Copy, Debug)]
pub struct MaterialUse {
    pub sets_blend: bool,
    pub sets_cull: bool,
}

#[derive(Clone, Debug)]
pub enum Threads {
    Given([Operand; 3]),
    /// One thread runs for each texel or element of this resource.
    Over(String),
}

#[derive(Clone, Debug)]
pub enum Work {
    Raster(Box<Raster>),
    Compute(Threads),
}

#[derive(Clone, Debug)]
pub struct Schedule {
    pub enabled: Operand,
    pub every: Operand,
    pub repeat: Operand,
    pub once: bool,
    /// This is true if `once` ignores edits, and waits for a restart or a new target.
    pub ignores_edits: bool,
    /// A pass with `@per_light` skips this many of the last lights.
    pub per_light: Option<Operand>,
}

#[derive(Clone, Debug)]
pub struct Pass {
    pub name: Place,
    /// This is the index of its entry point.
    pub entry: usize,
    pub work: Work,
    pub schedule: Schedule,
    pub usage: Usage,
    /// These name all that it writes, other than by drawing on the screen.
    pub writes: Vec<String>,
    pub writes_screen: bool,
    /// This is true if running it twice for one frame would move the effect's state on.
    pub moves_state: bool,
    /// These name the storage buffers and textures that it writes and that the next frame reads.
    pub stores_state_in: Vec<String>,
    /// This is true if a later frame may find what it writes in a buffer.
    pub outlives_frame: bool,
}

impl Pass {
    pub fn raster(&self) -> Option<&Raster> {
        if let Work::Raster(raster) = &self.work { Some(raster) } else { None }
    }

    /// Returns the numbers in its annotations that decide what it draws.
    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        let mut operands = Vec::new();
        match &self.work {
            Work::Raster(raster) => {
                for draw in &raster.draws {
                    operands.extend(draw.position.iter().chain(&draw.rotation).chain(&draw.scale));
                    operands.push(&draw.instances);
                    operands.extend(draw.choice.as_ref().map(|(index, _)| index));
                }
                operands.extend(raster.clear.iter().flatten());
            }
            Work::Compute(Threads::Given(counts)) => operands.extend(counts),
            Work::Compute(Threads::Over(_)) => {}
        }
        operands.push(&self.schedule.repeat);
        operands.into_iter()
    }

    pub fn reads(&self, resources: &Resources, content: &Content) -> bool {
        self.usage.reads.iter().any(|name| resources[name].content() == Some(content))
    }

    /// Returns whether it reads anything that the passes on the screen have drawn in this frame.
    pub fn sees_screen(&self, resources: &Resources) -> bool {
        [Content::Screen, Content::SceneDepth, Content::ShadowMaps].iter().any(|content| self.reads(resources, content))
    }
}

impl Raster {
    /// Returns the operands whose values become part of its pipelines.
    pub fn compiled_in(&self) -> impl Iterator<Item = &Operand> {
        let topologies = self.draws.iter().filter_map(|draw| match &draw.geometry {
            Geometry::Vertices { topology, .. } => Some(&topology.index),
            Geometry::Mesh { .. } => None,
        });
        self.state.compiled_in().into_iter().chain(topologies)
    }

    pub fn formats(&self, resources: &Resources) -> Vec<TexelFormat> {
        let formats = self.targets.iter().filter_map(|name| resources[name].format());
        formats.chain(self.targets.is_empty().then_some(TexelFormat::SCREEN)).collect()
    }
}
