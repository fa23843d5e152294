//! This module describes one pass of a GLSL shader, as its host would run it.

use std::collections::HashMap;

use super::channel::Channel;
use crate::diagnostic::Place;

pub struct GlslPass {
    /// This must be valid as part of a name in WGSL.
    pub name: String,
    /// This is the start of its file.
    pub place: Place,
    /// It draws into this buffer, or else onto the screen.
    pub target: Option<String>,
    /// These are the arguments of its target's `@buffer`.
    pub buffer: String,
    /// This is set if it starts at `main` rather than `mainImage`.
    pub has_main: bool,
    /// This is set if its alpha blends it over black.
    pub blends: bool,
    pub channels: HashMap<String, Channel>,
    /// Any channel that is not in `channels` reads this.
    pub unwired: Channel,
    /// This is set if a channel's name means something else in each pass.
    pub has_own_channels: bool,
}
