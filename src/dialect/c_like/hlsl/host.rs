//! This module describes what the program that would run an HLSL shader supplies to it.

use super::semantic::{Semantic, StageKind};
use crate::diagnostic::Diagnostic;
use crate::dialect::c_like::module::{Line, WgslModule};
use crate::dialect::c_like::types::{Dimension, Type};
use crate::dialect::lex::Token;

/// Names the two stages of a pass.
pub struct Stages {
    /// This tells the pass's declarations from unequal copies in other passes, so it must be valid as part of a name.
    pub name: String,
    pub vertex: Stage,
    pub fragment: Stage,
}

pub struct Stage {
    /// This names the HLSL function.
    pub function: Token,
    /// This is the name of the WGSL function that calls it.
    pub entry_point: String,
    /// These are written above the entry point.
    pub comments: Vec<Line>,
}

pub struct HostValue {
    /// This WGSL is a name, a call or in brackets. A column of a matrix is a row in HLSL.
    pub text: String,
    pub ty: Type,
}

/// Holds the WGSL names of a texture and of the sampler that `tex2D` reads it with.
pub struct HostTexture {
    pub texture: String,
    pub sampler: String,
}

pub struct StageInput {
    /// The entry point needs these, as in `@location(0) position: vec3f`. Equal ones are written once.
    pub parameters: Vec<String>,
    pub value: HostValue,
}

/// A host is asked only for what the entry points reach. Its textures have their top row first, as WGSL's do, and its
/// cube maps are right-handed. The shader sees v run up, and a left-handed cube.
pub trait Host {
    /// Returns the value of a uniform, which is then fitted to its declared type, or `None` to make it a parameter.
    fn uniform(
        &mut self,
        module: &mut WgslModule,
        name: &Token,
        declared: &Type,
    ) -> Result<Option<HostValue>, Diagnostic>;

    fn texture(
        &mut self,
        module: &mut WgslModule,
        name: &Token,
        dimension: Dimension,
    ) -> Result<HostTexture, Diagnostic>;

    /// Returns the WGSL name of a `SamplerState`.
    fn sampler(&mut self, module: &mut WgslModule, name: &Token) -> Result<String, Diagnostic>;

    /// Returns the WGSL of a function that has only a prototype, with `$` for its name.
    fn function(&mut self, module: &mut WgslModule, name: &str) -> Option<String>;

    /// Returns an input of the vertex stage, or one of the fragment stage that is no output of the vertex stage. An
    /// input that the host lacks is zero.
    fn input(&mut self, module: &mut WgslModule, stage: StageKind, semantic: &Semantic) -> Option<StageInput>;

    /// Returns the WGSL that is written for `POSITION`, `TARGET` or `DEPTH`. `value` is cheap to repeat.
    fn output(&mut self, module: &mut WgslModule, semantic: &Semantic, value: &str) -> String;
}
