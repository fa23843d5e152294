//! Which passes carry something from one frame to the next.

use std::collections::HashSet;

use super::keyword::ColorMask;
use super::operand::Operand;
use super::pass::Pass;
use super::resource::{Content, Resources};

/// How much of the earlier frames a frame depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Memory {
    None,
    /// Only passes that draw off the screen need to have run.
    Buffers,
    Everything,
}

/// Sets each pass's `moves_state` and `stores_state_in`.
pub fn analyse(passes: &mut [Pass], resources: &Resources) -> Memory {
    let id = |name: &String| resources[name].id.as_str();
    let kept = |name: &&String| resources[*name].content() != Some(&Content::Screen);
    let changing: HashSet<&str> = passes
        .iter()
        .filter(|pass| !pass.schedule.once)
        .flat_map(|pass| pass.writes.iter().filter(kept).map(id))
        .collect();
    let (mut written, mut carried, mut remembers) = (HashSet::new(), HashSet::new(), false);
    for pass in passes.iter_mut().filter(|pass| !pass.schedule.once) {
        let drawn_over = pass.raster().filter(|raster| raster.clear.is_none());
        let blended = drawn_over.filter(|raster| raster.state.may_blend()).map_or(&[][..], |raster| &raster.targets);
        let old: Vec<&str> = pass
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
        let partial = leaves_gaps || !pass.usage.writes.is_empty() || pass.schedule.every != Operand::Fixed(1.0);
        remembers |= !old.is_empty() || partial && pass.writes.iter().any(|name| kept(&name));
        pass.moves_state = !old.is_empty();
        carried.extend(old);
        written.extend(pass.writes.iter().map(id));
    }
    for pass in passes.iter_mut() {
        pass.stores_state_in = pass.usage.writes.iter().filter(|name| carried.contains(id(name))).cloned().collect();
        pass.moves_state =
            !pass.writes_screen && (pass.moves_state || pass.writes.iter().any(|name| carried.contains(id(name))));
    }
    let sees_screen = |pass: &Pass| {
        [Content::Screen, Content::SceneDepth, Content::ShadowMaps].iter().any(|content| pass.reads(resources, content))
    };
    let ties_in_screen =
        |pass: &Pass| if pass.writes_screen { pass.writes.iter().any(|name| kept(&name)) } else { sees_screen(pass) };
    match remembers {
        _ if passes.iter().any(|pass| pass.reads(resources, &Content::PreviousFrame)) => Memory::Everything,
        true if passes.iter().any(ties_in_screen) => Memory::Everything,
        true => Memory::Buffers,
        false => Memory::None,
    }
}
