//! This module lists the interpreter's slots for textures and buffers, and hands them out to a pass's resources.

use super::unsupported::{Result, Unsupported};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotKind {
    Plane,
    Cube,
    Volume,
    Layers,
    ShadowMaps,
    Buffer,
}

/// Each slot for a texture has a sampler of its own, so a texture that is read through two samplers takes two.
pub const SLOTS: [SlotKind; 13] = {
    use SlotKind::*;
    [Plane, Plane, Plane, Plane, Plane, Plane, Cube, Cube, Volume, Layers, ShadowMaps, Buffer, Buffer]
};

/// One thing that the interpreter binds in group 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    Code,
    /// It is the texture or the buffer of the slot with this index in [`SLOTS`].
    Resource(usize),
    Sampler(usize),
}

/// How an instruction reads a slot. Its operands are the coordinates and then one number, which is in the first
/// register where the coordinates take all three.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReadMode {
    /// The level of detail comes from the neighbouring pixels, and the number is added to it.
    SampleBias,
    /// The gradients are in the first four registers. Only a plane has this mode.
    SampleGradient,
    /// The number is the level, or for a shadow map, the depth to compare with.
    SampleLevel,
    /// The number is the level.
    Load,
    /// It has no coordinates. It gives the sides of the level `c`, the depth or the layers, and the count of levels.
    Size,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Read {
    pub slot: u8,
    pub mode: ReadMode,
}

/// What fills a slot, as bindings of the pass's exact build.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SlotContents {
    pub resource: Option<u32>,
    pub sampler: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Slots(pub [SlotContents; SLOTS.len()]);

impl Slots {
    /// Returns the slot through which `resource` is read, with `sampler` if the read needs one.
    pub(super) fn assign(&mut self, kind: SlotKind, resource: u32, sampler: Option<u32>) -> Result<u8> {
        // Slots fill in order, so one that already has the resource comes before any empty one.
        let suits = |&slot: &usize| {
            let contents = self.0[slot];
            let has_other_sampler = contents.sampler.zip(sampler).is_some_and(|(held, wanted)| held != wanted);
            SLOTS[slot] == kind && contents.resource.is_none_or(|held| held == resource) && !has_other_sampler
        };
        let slot = (0..SLOTS.len()).find(suits).ok_or(Unsupported::TooManyResources)?;
        self.0[slot] = SlotContents { resource: Some(resource), sampler: self.0[slot].sampler.or(sampler) };
        Ok(slot as u8)
    }

    pub(super) fn are_empty(&self) -> bool {
        self.0.iter().all(|contents| contents.resource.is_none())
    }
}
