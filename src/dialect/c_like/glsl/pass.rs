//! This module describes one pass of a GLSL shader, as its host would run it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::channel::Channel;
use crate::diagnostic::Place;
use crate::dialect::c_like::preprocess::PassCode;
use crate::dialect::c_like::value::Value;
use crate::dialect::lex::Token;

pub struct GlslPass {
    /// This must be valid as part of a name in WGSL.
    pub name: String,
    /// This is the start of its file, or where a header lists it.
    pub place: Place,
    /// It draws into this buffer, or else onto the screen.
    pub target: Option<String>,
    /// These are the arguments of its target's `@buffer`.
    pub buffer: String,
    /// This is where the user named its target, which then keeps that name.
    pub buffer_place: Option<Place>,
    /// This is set if it starts at `main` rather than `mainImage`.
    pub has_main: bool,
    /// This is set if its alpha blends it over black.
    pub blends: bool,
    /// This is set if its target is made transparent first.
    pub clears: bool,
    /// This is the preprocessed code of its vertex shader. Without one, the pass covers its target.
    pub vertex: Option<PassCode>,
    pub channels: HashMap<String, Channel>,
    /// Any channel that is not in `channels` reads this.
    pub unwired: Channel,
    /// This is set if a channel's name means something else in each pass.
    pub has_own_channels: bool,
}

impl GlslPass {
    /// Describes an opaque pass that starts at `main`. Without a `target` it draws the picture.
    pub fn new(target: Option<String>, place: &Place) -> Self {
        Self {
            name: target.clone().unwrap_or_else(|| "image".into()),
            place: place.clone(),
            target,
            buffer: String::new(),
            buffer_place: None,
            has_main: true,
            blends: false,
            clears: false,
            vertex: None,
            channels: HashMap::new(),
            unwired: Channel::stand_in("testcard", Some("has a stand-in, since no file is given for it".into())),
            has_own_channels: false,
        }
    }
}

impl PassCode {
    /// Holds `tokens`, which need no more preprocessing.
    pub fn of(tokens: Vec<Token>) -> Self {
        let mut code = Self::default();
        code.tokens = tokens;
        code
    }
}

/// Holds what the translator knows of one stage of GLSL.
pub struct Glsl<'p> {
    pub pass: &'p GlslPass,
    /// The entry point runs these lines first, to set the inputs.
    pub inputs: Vec<String>,
    /// This is the `out` variable that holds the colour.
    pub color: Option<Value>,
    /// These channels have had their warning.
    pub warned: HashSet<Rc<str>>,
}

impl<'p> Glsl<'p> {
    pub fn new(pass: &'p GlslPass) -> Self {
        Self { pass, inputs: Vec::new(), color: None, warned: HashSet::new() }
    }
}
