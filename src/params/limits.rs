//! Checks that an effect, with its current values, stays within the limits on memory and work.

use std::collections::HashSet;

use super::values::Values;
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::{Content, Effect, LightKind, Resource, ResourceKind, Work};

const MAX_RUNS: u64 = 4096;
pub const SHADOW_SIDE: u32 = 1024;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// All of an effect's textures and buffers may take this many bytes.
    pub memory: u64,
    pub side: u32,
    pub storage_bytes: u64,
    pub workgroups: u32,
    /// One invocation may run this many loop iterations, if the user has set a number.
    pub loop_rounds: Option<u32>,
    /// One frame may take this long, if the user has set a time.
    pub frame_seconds: Option<f64>,
}

impl Default for Limits {
    /// These are shaderlive's own limits, which a device's may lower.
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

impl Limits {
    /// Allocates nothing on the device. Loaded files take `used` bytes already.
    pub fn check(&self, effect: &Effect, values: &Values, screen: [u32; 2], used: u64) -> Result<(), Diagnostic> {
        self.check_memory(effect, values, screen, used)?;
        self.check_work(effect, values, screen)
    }

    fn check_memory(
        &self,
        effect: &Effect,
        values: &Values,
        screen: [u32; 2],
        mut used: u64,
    ) -> Result<(), Diagnostic> {
        let mut spend = |bytes: u64, place: &Place| {
            used = used.saturating_add(bytes);
            if used <= self.memory {
                return Ok(());
            }
            let message = format!(
                "the effect needs {} MiB of GPU memory or more, past the limit of {}",
                used >> 20,
                self.memory >> 20
            );
            Err(place.clone().error(message).note("`--max-memory` raises the limit"))
        };
        spend(host_texture_bytes(effect, screen), &effect.source.root.place(0..0))?;
        let mut counted = HashSet::new();
        for layer in effect.layers() {
            for resource in layer.resources.values().filter(|resource| counted.insert(&resource.id)) {
                spend(self.resource_bytes(resource, values, screen)?, &resource.place)?;
            }
        }
        Ok(())
    }

    /// Fails for a resource that is too large by itself.
    fn resource_bytes(&self, resource: &Resource, values: &Values, screen: [u32; 2]) -> Result<u64, Diagnostic> {
        let too_big = |found: String, limit: String| {
            let message = format!("`{}` would be {found}, past the limit of {limit}", resource.name.text());
            resource.place.clone().error(message)
        };
        match &resource.kind {
            ResourceKind::Texture(Content::Buffer(buffer)) => {
                let [width, height] = values.size_of(buffer, screen);
                if width.max(height) > self.side {
                    return Err(too_big(format!("{width} x {height}"), format!("{} a side", self.side)));
                }
                // A pass reads a copy of the buffer while it draws, and mipmaps add a third to both.
                let bytes = 2 * texels([width, height]) * u64::from(buffer.layers.unwrap_or(1)) * buffer.format.bytes();
                Ok(if buffer.mips { bytes * 4 / 3 } else { bytes })
            }
            ResourceKind::Storage(storage) => {
                let bytes = values.bytes_of(storage);
                if bytes > self.storage_bytes {
                    return Err(too_big(format!("{bytes} bytes"), format!("{} on this device", self.storage_bytes)));
                }
                Ok(bytes)
            }
            ResourceKind::Texture(_) | ResourceKind::Sampler { .. } | ResourceKind::Material(_) => Ok(0),
        }
    }

    fn check_work(&self, effect: &Effect, values: &Values, screen: [u32; 2]) -> Result<(), Diagnostic> {
        let mut runs = 0;
        for (layer, pass) in effect.all_passes().filter(|(_, pass)| values.operand(&pass.schedule.enabled) != 0.0) {
            let draws = pass.raster().map_or(1, |raster| raster.draws.len());
            let lights = values.lights_of(effect, pass).len();
            runs += u64::from(values.count(&pass.schedule.repeat)) * (lights * draws) as u64;
            if runs > MAX_RUNS {
                let message = format!("a frame may have {MAX_RUNS} pass runs at most, and this makes {runs}");
                return Err(pass.name.clone().error(message));
            }
            let Work::Compute(threads) = &pass.work else { continue };
            let entry = &layer.module.entry_points[pass.entry];
            let groups = values.workgroups(layer, threads, entry.workgroup_size, screen);
            if entry.workgroup_size_overrides.is_none() && groups.iter().any(|&count| count > self.workgroups) {
                let message =
                    format!("this takes {groups:?} workgroups, but the device runs {} a side", self.workgroups);
                return Err(pass.name.clone().error(message).note("make `@workgroup_size` larger"));
            }
        }
        Ok(())
    }
}

fn texels([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}

/// Estimates the bytes of the screen, its copies and attachments, and the shadow maps.
fn host_texture_bytes(effect: &Effect, screen: [u32; 2]) -> u64 {
    let copied = [Content::Screen, Content::SceneDepth, Content::PreviousFrame];
    let copies = copied.iter().filter(|content| effect.reads(content)).count() as u64;
    let attachment_bytes = effect.scene.samples.map_or(4, |samples| 12 * u64::from(samples));
    let casters = effect.scene.lights().iter().filter(|light| light.shadows);
    let shadow_maps: u64 = casters.map(|light| if light.kind == LightKind::Point { 6 } else { 1 }).sum();
    texels(screen) * (8 + 8 * copies + attachment_bytes) + shadow_maps * 4 * texels([SHADOW_SIDE; 2])
}
