//! This module describes all that decides a pipeline, and hashes it into the key by which pipelines are cached.

use std::hash::{Hash, Hasher};

use naga::Module;
use serde::Serialize;

use super::fixed::FixedState;
use crate::bytecode::Interpreter;

/// Descriptions that give the same pipeline have equal keys.
pub type PipelineKey = u128;

/// The code of one stage.
#[derive(Clone, Debug, Serialize)]
pub enum StageCode {
    /// We generated this stage.
    Wgsl(String),
    /// The user wrote this stage, and it has been extracted.
    Ir {
        module: Box<Module>,
        /// For a lifted module, this tells which loops its planned numbers keep counted. It may be empty.
        counted_loops: Vec<bool>,
    },
    /// This stage runs any bytecode. Its bindings follow those of the vertex stage.
    Interpreter { interpreter: Interpreter, first_binding: u32 },
}

impl StageCode {
    pub fn from_module(module: Module) -> Self {
        Self::Ir { module: Box::new(module), counted_loops: Vec::new() }
    }

    /// Returns the module of a stage that the user wrote.
    pub fn extracted(&self) -> Option<&Module> {
        match self {
            Self::Wgsl(_) | Self::Interpreter { .. } => None,
            Self::Ir { module, .. } => Some(module),
        }
    }

    /// Returns a module that the caller may rewrite.
    pub fn to_module(&self) -> Result<Module, String> {
        let parse = |text: &str| naga::front::wgsl::parse_str(text).map_err(|error| error.to_string());
        match self {
            Self::Wgsl(text) => parse(text),
            Self::Interpreter { interpreter, first_binding } => parse(&interpreter.wgsl(*first_binding)),
            Self::Ir { module, .. } => Ok(Module::clone(module)),
        }
    }
}

#[derive(Debug, Serialize)]
pub enum Stages {
    Render {
        vertex: StageCode,
        fragment: Option<StageCode>,
    },
    Compute(StageCode),
    /// A dispatch works out the pixels, and the draw then gives them. The two bind the same groups.
    Resolved {
        compute: StageCode,
        vertex: StageCode,
        fragment: StageCode,
    },
}

impl Stages {
    /// Returns the code of each stage, in the order in which they run.
    pub fn codes(&self) -> impl DoubleEndedIterator<Item = &StageCode> {
        let codes = match self {
            Self::Render { vertex, fragment } => [Some(vertex), fragment.as_ref(), None],
            Self::Compute(code) => [Some(code), None, None],
            Self::Resolved { compute, vertex, fragment } => [compute, vertex, fragment].map(Some),
        };
        codes.into_iter().flatten()
    }

    /// Returns the stages that the user wrote.
    pub fn modules(&self) -> impl DoubleEndedIterator<Item = &Module> {
        self.codes().filter_map(StageCode::extracted)
    }
}

#[derive(Debug)]
pub struct PipelineDesc {
    pub label: String,
    pub stages: Stages,
    pub fixed: FixedState,
    /// These are the entries of group 0, the effect's resources.
    pub bindings: Vec<wgpu::BindGroupLayoutEntry>,
    pub key: PipelineKey,
}

impl PipelineDesc {
    pub fn new(
        label: &str,
        stages: Stages,
        fixed: FixedState,
        bindings: Vec<wgpu::BindGroupLayoutEntry>,
    ) -> Result<Self, String> {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        hasher.write(&postcard::to_stdvec(&stages).map_err(|error| error.to_string())?);
        (&fixed, &bindings).hash(&mut hasher);
        Ok(Self { label: label.into(), stages, fixed, bindings, key: hasher.digest128() })
    }
}
