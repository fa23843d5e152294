//! Works out the sizes and counts that annotations come to with the current values.

use super::values::Values;
use crate::effect::{
    Blend, BlendEquation, BlendFactor, BlendMode, BlendOperation, Buffer, Draw, Effect, Extent, Operand, Pass,
    RenderState, ResourceKind, SizeTerm, Storage, Threads,
};

impl Values {
    /// Returns one number of a colour. A vector counts as the layer's shaders see it, so that a clear matches them.
    pub fn as_shaded(&self, layer: &Effect, operand: &Operand) -> f64 {
        match operand {
            Operand::Component(name, index) => {
                let parameter = &layer.parameters[name];
                parameter.to_shader(self.of(parameter), layer.linear)[*index]
            }
            _ => self.operand(operand),
        }
    }

    pub fn size_of(&self, buffer: &Buffer, screen: [u32; 2]) -> [u32; 2] {
        match &buffer.extent {
            Extent::Pixels(sides) => sides.each_ref().map(|side| self.count(side).max(1)),
            Extent::Scale(scale) => screen.map(|side| ((f64::from(side) * self.operand(scale)).round() as u32).max(1)),
            Extent::Formulas(sides) => {
                let value_of = |term: &SizeTerm| match term {
                    SizeTerm::Screen(axis) => screen[*axis].into(),
                    SizeTerm::Number(operand) => self.operand(operand),
                };
                sides.each_ref().map(|side| (side.evaluate(value_of).round() as u32).max(1))
            }
        }
    }

    pub fn bytes_of(&self, storage: &Storage) -> u64 {
        let elements =
            storage.elements.as_ref().map_or(0, |(stride, count)| stride * u64::from(self.count(count).max(1)));
        (storage.fixed_bytes + elements).max(storage.smallest_bytes()).next_multiple_of(4)
    }

    /// Returns the size of what a pass draws into, or for a compute pass, of the texture that it writes.
    pub fn target_size(&self, layer: &Effect, pass: &Pass, screen: [u32; 2]) -> [u32; 2] {
        let buffer =
            pass.writes.iter().rev().find_map(|name| layer.resources[name].buffer()).filter(|_| !pass.writes_screen);
        buffer.map_or(screen, |buffer| self.size_of(buffer, screen))
    }

    pub fn workgroups(&self, layer: &Effect, threads: &Threads, workgroup: [u32; 3], screen: [u32; 2]) -> [u32; 3] {
        let threads = match threads {
            Threads::Given(counts) => counts.each_ref().map(|count| self.count(count)),
            Threads::Over(name) => match &layer.resources[name].kind {
                ResourceKind::Storage(Storage { elements: Some((_, count)), .. }) => [self.count(count), 1, 1],
                _ => {
                    let buffer = layer.resources[name].buffer();
                    let [width, height] = buffer.map_or(screen, |buffer| self.size_of(buffer, screen));
                    let slices = buffer.filter(|buffer| buffer.is_volume).and_then(|volume| volume.layers);
                    [width, height, slices.unwrap_or(1)]
                }
            },
        };
        [0, 1, 2].map(|axis| threads[axis].div_ceil(workgroup[axis].max(1)))
    }

    /// Tells whether a draw is made. Of the draws for a `@choice` of meshes, only one is.
    pub fn is_chosen(&self, draw: &Draw) -> bool {
        draw.choice.as_ref().is_none_or(|(chosen, own)| self.count(chosen) == *own)
    }

    pub fn writes_depth(&self, state: &RenderState) -> bool {
        let Some(depth) = &state.depth else { return false };
        match &depth.write {
            Some(write) => self.operand(write) != 0.0,
            None => !self.blends(state),
        }
    }

    /// Tells whether what a pass returns is combined with its target, and does not just replace it.
    pub fn blends(&self, state: &RenderState) -> bool {
        let replaces = |equation: &BlendEquation| {
            self.keyword(&equation.source) == BlendFactor::One
                && self.keyword(&equation.destination) == BlendFactor::Zero
                && self.keyword(&equation.operation) == BlendOperation::Add
        };
        match &state.blend {
            Blend::Mode(mode) => self.keyword(mode) != BlendMode::None,
            Blend::Equations(equations) => !equations.iter().all(replaces),
        }
    }

    /// Returns the indices of the lights that a pass runs for. `@per_light` leaves the first to an ordinary pass.
    pub fn lights_of(&self, effect: &Effect, pass: &Pass) -> std::ops::Range<usize> {
        match &pass.schedule.per_light {
            Some(skipped) => 1..effect.scene.lights().len().saturating_sub(self.count(skipped) as usize),
            None => 0..1,
        }
    }
}
