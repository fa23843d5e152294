//! Finds which passes carry something from one frame to the next.

use std::collections::HashSet;

use super::pass::Pass;
use crate::effect::annotations::keyword::ColorMask;
use crate::effect::annotations::operand::Operand;
use crate::effect::resources::resource::{Content, Resources};

/// How much of the earlier frames a frame depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FrameMemory {
    None,
    /// Only passes that draw off the screen need to have run.
    Buffers,
    Everything,
}

/// Sets each pass's `moves_state`, `stores_state_in` and `outlives_frame`.
pub fn analyse(passes: &mut [Pass], resources: &Resources) -> FrameMemory {
    let id = |name: &String| resources[name].id.as_str();
    let is_off_screen = |name: &&String| resources[*name].content() != Some(&Content::Screen);
    let changing: HashSet<&str> = passes
        .iter()
        .filter(|pass| !pass.schedule.once)
        .flat_map(|pass| pass.writes.iter().filter(is_off_screen).map(id))
        .collect();
    let mut written = HashSet::new();
    let mut carried = HashSet::new();
    // A frame may leave some or all of these resources as it found them.
    let mut kept = HashSet::new();
    let mut remembers = false;
    for pass in passes.iter_mut().filter(|pass| !pass.schedule.once) {
        // Blending reads the target, unless the pass clears it first.
        let drawn_over = pass.raster().filter(|raster| raster.clear.is_none());
        let blended = drawn_over.filter(|raster| raster.state.may_blend()).map_or(&[][..], |raster| &raster.targets);
        let from_last_frame: Vec<&str> = pass
            .usage
            .reads
            .iter()
            .chain(blended)
            .map(id)
            .filter(|id| changing.contains(id) && !written.contains(id))
            .collect();
        let leaves_gaps = drawn_over.is_some_and(|raster| {
            !raster.covers
                || pass.usage.discards
                || raster.state.has_depth_or_stencil()
                || !raster.state.color_mask.is_always(ColorMask::Rgba)
        });
        let keeps_old_contents =
            leaves_gaps || !pass.usage.writes.is_empty() || pass.schedule.every != Operand::Fixed(1.0);
        remembers |=
            !from_last_frame.is_empty() || keeps_old_contents && pass.writes.iter().any(|name| is_off_screen(&name));
        if keeps_old_contents || pass.schedule.enabled != Operand::Fixed(1.0) {
            kept.extend(pass.writes.iter().filter(is_off_screen).map(id));
        }
        pass.moves_state = !from_last_frame.is_empty();
        carried.extend(from_last_frame);
        written.extend(pass.writes.iter().map(id));
    }
    for pass in passes.iter_mut() {
        pass.outlives_frame =
            pass.schedule.once || pass.writes.iter().map(id).any(|id| carried.contains(id) || kept.contains(id));
        pass.stores_state_in = pass.usage.writes.iter().filter(|name| carried.contains(id(name))).cloned().collect();
        pass.moves_state =
            !pass.writes_screen && (pass.moves_state || pass.writes.iter().any(|name| carried.contains(id(name))));
    }
    // Such a pass makes the buffers depend on the passes that draw the screen.
    let ties_in_screen = |pass: &Pass| {
        if pass.writes_screen {
            pass.writes.iter().any(|name| is_off_screen(&name))
        } else {
            pass.sees_screen(resources)
        }
    };
    if passes.iter().any(|pass| pass.reads(resources, &Content::PreviousFrame)) {
        FrameMemory::Everything
    } else if !remembers {
        FrameMemory::None
    } else if passes.iter().any(ties_in_screen) {
        FrameMemory::Everything
    } else {
        FrameMemory::Buffers
    }
}
