//! This module defines what a `.shader` file holds.

use std::collections::HashMap;
use std::rc::Rc;

use super::property::Property;
use super::state::State;
use crate::diagnostic::Place;

pub struct Shader {
    pub name: Place,
    /// These are its `//!` comments.
    pub comments: Vec<Place>,
    pub properties: Vec<Property>,
    pub subshaders: Vec<SubShader>,
    /// This names the shader that is drawn if none of the SubShaders can be.
    pub fallback: Option<Place>,
}

pub struct SubShader {
    pub place: Place,
    pub tags: Tags,
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub enum Step {
    Pass(Box<Pass>),
    /// A `GrabPass` copies the screen into the texture of this name.
    Grab(Rc<str>, Place),
    /// A `UsePass` names a shader and one of its passes.
    Use(Place),
}

/// A surface shader's program counts as a pass too.
#[derive(Clone)]
pub struct Pass {
    pub place: Place,
    pub name: Option<Place>,
    /// These comments above it, or above its SubShader, may hold annotations.
    pub comments: Vec<Place>,
    /// These include those of its SubShader.
    pub tags: Tags,
    pub state: State,
    /// A fixed-function pass has none.
    pub program: Option<Program>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Unity puts its own variables and macros before such a program.
    Cg,
    Hlsl,
    Glsl,
}

#[derive(Clone)]
pub struct Program {
    pub language: Language,
    /// This is the word that opens it.
    pub place: Place,
    /// These are the file's `CGINCLUDE` blocks, and then its own code.
    pub code: Vec<Place>,
}

/// The keys and values are in lower case.
#[derive(Clone, Default)]
pub struct Tags(pub(super) HashMap<String, String>);

impl Tags {
    /// Returns the empty text for a tag that is not set.
    pub fn get(&self, key: &str) -> &str {
        self.0.get(key).map_or("", String::as_str)
    }
}
