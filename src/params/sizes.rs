//! How big and how often things are with the current values, and whether that is within the limits.

use std::collections::HashSet;

use super::user_values::Values;
use crate::diagnostic::Diagnostic;
use crate::effect::{
    BlendMode, Buffer, Content, Draw, Effect, Extent, Kind, LightKind, Operand, Pass, RenderState, Storage, Threads,
    Work,
};

const MAX_RUNS: u64 = 4096;
pub const SHADOW_SIDE: u32 = 1024;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// For all of an effect's textures and buffers, in bytes.
    pub memory: u64,
    pub side: u32,
    pub storage_bytes: u64,
    pub workgroups: u32,
    /// For one invocation, and for one frame, where the user has set them.
    pub loop_rounds: Option<u32>,
    pub frame_seconds: Option<f64>,
}

impl Default for Limits {
    /// Ours, before any device's.
    fn default() -> Self {
        Self {
            memory: 4 << 30,
            side: 16_384,
            storage_bytes: u64::MAX,
            workgroups: u32::MAX,
            loop_rounds: None,
            frame_seconds: None,
        }
    }
}

impl Values {
    /// What a number of a colour comes to. A vector counts as the layer's shaders see it, so that a clear matches them.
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
        }
    }

    pub fn bytes_of(&self, storage: &Storage) -> u64 {
        let elements =
            storage.elements.as_ref().map_or(0, |(stride, count)| stride * u64::from(self.count(count).max(1)));
        (storage.fixed_bytes + elements).max(storage.smallest_bytes()).next_multiple_of(4)
    }

    /// The size of what a pass draws into, or for a compute pass, of the texture that it writes.
    pub fn target_size(&self, layer: &Effect, pass: &Pass, screen: [u32; 2]) -> [u32; 2] {
        let buffer =
            pass.writes.iter().rev().find_map(|name| layer.resources[name].buffer()).filter(|_| !pass.writes_screen);
        buffer.map_or(screen, |buffer| self.size_of(buffer, screen))
    }

    pub fn workgroups(&self, layer: &Effect, threads: &Threads, workgroup: [u32; 3], screen: [u32; 2]) -> [u32; 3] {
        let threads = match threads {
            Threads::Given(counts) => counts.each_ref().map(|count| self.count(count)),
            Threads::Over(name) => match &layer.resources[name].kind {
                Kind::Storage(Storage { elements: Some((_, count)), .. }) => [self.count(count), 1, 1],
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

    /// Whether a draw is made: of those for a `@choice` of meshes, only one is.
    pub fn is_chosen(&self, draw: &Draw) -> bool {
        draw.choice.as_ref().is_none_or(|(chosen, own)| self.count(chosen) == *own)
    }

    pub fn writes_depth(&self, state: &RenderState) -> bool {
        state.depth.as_ref().is_some_and(|depth| {
            depth
                .write
                .as_ref()
                .map_or(self.keyword(&state.blend) == BlendMode::None, |write| self.operand(write) != 0.0)
        })
    }

    /// The lights that a pass runs for.
    pub fn lights_of(&self, effect: &Effect, pass: &Pass) -> std::ops::Range<usize> {
        pass.schedule
            .per_light
            .as_ref()
            .map_or(0..1, |skip| 1..effect.scene.lights().len().saturating_sub(self.count(skip) as usize))
    }
}

impl Limits {
    /// Allocates nothing. `used` is the bytes that loaded files take.
    pub fn check(&self, effect: &Effect, values: &Values, screen: [u32; 2], mut used: u64) -> Result<(), Diagnostic> {
        let texels = |[width, height]: [u32; 2]| u64::from(width) * u64::from(height);
        let mut spend = |bytes: u64, place: &crate::diagnostic::Place| {
            used = used.saturating_add(bytes);
            let message = || {
                format!(
                    "the effect needs {} MiB of GPU memory or more, past the limit of {}",
                    used >> 20,
                    self.memory >> 20
                )
            };
            if used > self.memory {
                Err(place.clone().error(message()).note("`--max-memory` raises the limit"))
            } else {
                Ok(())
            }
        };
        let shadow_maps = effect
            .scene
            .lights()
            .iter()
            .filter(|light| light.shadows)
            .map(|light| if light.kind == LightKind::Point { 6 } else { 1 });
        let copies = [Content::Screen, Content::SceneDepth, Content::PreviousFrame]
            .iter()
            .filter(|content| effect.reads(content))
            .count() as u64;
        let attachments = effect.scene.samples.map_or(4, |samples| 12 * u64::from(samples));
        spend(
            texels(screen) * (8 + 8 * copies + attachments) + shadow_maps.sum::<u64>() * 4 * texels([SHADOW_SIDE; 2]),
            &effect.source.root.place(0..0),
        )?;

        let mut counted = HashSet::new();
        for layer in effect.layers() {
            for resource in layer.resources.values().filter(|resource| counted.insert(&resource.id)) {
                let too_big = |found: String, limit: String| {
                    Err(resource
                        .place
                        .clone()
                        .error(format!("`{}` would be {found}, past the limit of {limit}", resource.name.text())))
                };
                match &resource.kind {
                    Kind::Texture(Content::Buffer(buffer)) => match values.size_of(buffer, screen) {
                        [width, height] if width.max(height) > self.side => {
                            too_big(format!("{width} x {height}"), format!("{} a side", self.side))
                        }
                        // With its mipmaps, and the copy that a pass reads while it draws.
                        size => spend(
                            texels(size)
                                * u64::from(buffer.layers.unwrap_or(1))
                                * buffer.format.bytes()
                                * if buffer.mips { 8 } else { 6 }
                                / 3,
                            &resource.place,
                        ),
                    },
                    Kind::Storage(storage) => match values.bytes_of(storage) {
                        bytes if bytes > self.storage_bytes => {
                            too_big(format!("{bytes} bytes"), format!("{} on this device", self.storage_bytes))
                        }
                        bytes => spend(bytes, &resource.place),
                    },
                    _ => Ok(()),
                }?;
            }
        }
        let mut runs = 0;
        for (layer, pass) in effect.all_passes().filter(|(_, pass)| values.operand(&pass.schedule.enabled) != 0.0) {
            let draws = pass.raster().map_or(1, |raster| raster.draws.len());
            runs +=
                u64::from(values.count(&pass.schedule.repeat)) * (values.lights_of(effect, pass).len() * draws) as u64;
            if runs > MAX_RUNS {
                return Err(pass
                    .name
                    .clone()
                    .error(format!("a frame may have {MAX_RUNS} pass runs at most, and this makes {runs}")));
            }
            if let Work::Compute(threads) = &pass.work
                && let groups =
                    values.workgroups(layer, threads, layer.module.entry_points[pass.entry].workgroup_size, screen)
                && layer.module.entry_points[pass.entry].workgroup_size_overrides.is_none()
                && groups.iter().any(|&count| count > self.workgroups)
            {
                let problem = pass
                    .name
                    .clone()
                    .error(format!("this takes {groups:?} workgroups, but the device runs {} a side", self.workgroups));
                return Err(problem.note("make `@workgroup_size` larger"));
            }
        }
        Ok(())
    }
}
