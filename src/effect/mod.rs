//! From text to an [`Effect`]: plain data that says what to draw and what can be tuned.

mod annotation;
pub mod argument;
mod builtin;
mod constants;
mod explain;
mod leaves;
mod outline;
mod parameter;
mod parse;
mod pass;
mod scope;
mod shape;
mod uniforms;
mod vertex;
mod widget;

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use naga::back::PipelineConstants;
use naga::back::pipeline_constants::process_overrides;
use naga::valid::Capabilities;

pub use builtin::Builtin;
pub use explain::{innermost, plain};
pub use parameter::{DefaultSite, Home, Operand, Parameter, Widget, intensity};
pub use parse::{catch_panic, spawn};
pub use pass::Pass;
pub use shape::{Scalar, Shape};
pub use uniforms::{Field, Fill, Parameters, Uniform, Uniforms};
pub use vertex::{Attribute, Geometry, VertexInput, VertexStage};

use crate::diagnostic::Diagnostic;
use crate::source::Source;
use outline::Outline;

/// More than this many problems help nobody.
const MAX_PROBLEMS: usize = 50;

/// What an effect may use when there is no device to ask.
pub fn portable_capabilities() -> Capabilities {
    Capabilities::default() | Capabilities::SHADER_FLOAT16 | Capabilities::SHADER_FLOAT16_IN_FLOAT32
}

#[derive(Debug)]
pub struct Effect {
    pub source: Arc<Source>,
    pub module: naga::Module,
    pub info: naga::valid::ModuleInfo,
    /// The prose of its `//!` comments.
    pub description: String,
    /// Whether it works in linear light.
    pub linear: bool,
    pub parameters: Parameters,
    pub uniforms: Uniforms,
    pub passes: Vec<Pass>,
}

/// The outcome of reading an effect.
#[derive(Debug)]
pub struct Report {
    /// There is none if any of the problems is an error.
    pub effect: Option<Arc<Effect>>,
    pub problems: Vec<Diagnostic>,
}

impl Effect {
    /// Call this on a thread from [`spawn`].
    pub fn analyse(source: &Arc<Source>, capabilities: Capabilities) -> Report {
        let mut problems = source.problems.clone();
        let mut effect = None;
        if !problems.iter().any(Diagnostic::is_error) {
            let built = catch_panic(|| Self::build(source, capabilities, &mut problems));
            let built = built.map_err(|reason| source.root.place(0..0).error(reason)).flatten();
            effect = built.map_err(|problem| problems.push(problem)).ok();
        }
        let mut seen = HashSet::new();
        problems.retain(|problem| seen.insert((problem.place().file.path.clone(), problem.place().range.clone())));
        problems.sort_by_key(|problem| (problem.severity, problem.place().range.start));
        problems.truncate(MAX_PROBLEMS);
        Report { effect: effect.filter(|_| !problems.iter().any(Diagnostic::is_error)).map(Arc::new), problems }
    }

    fn build(
        source: &Arc<Source>,
        capabilities: Capabilities,
        problems: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let (module, info) = parse::parse(source, capabilities)?;
        let outline = Outline::scan(source, problems);
        let constants = constants::named_in_annotations(source, &outline);
        let (uniforms, scope) = uniforms::reflect(&module, &info, &outline, constants, problems)?;
        let passes = pass::plan(&module, &info, &outline, &source.root.place(0..0))?;
        let linear = outline.file.flag("linear")?;
        // After an error, annotations may be unused only because reading stopped.
        if !problems.iter().any(Diagnostic::is_error) {
            problems.extend(outline.unused_annotations());
        }
        let description = outline.file.tooltip;
        Ok(Self {
            source: source.clone(),
            module,
            info,
            description,
            linear,
            parameters: scope.parameters,
            uniforms,
            passes,
        })
    }

    /// The module with constants in place of its overrides.
    pub fn with_overrides(
        &self,
        values: &PipelineConstants,
    ) -> Result<(Cow<'_, naga::Module>, Cow<'_, naga::valid::ModuleInfo>), Diagnostic> {
        process_overrides(&self.module, &self.info, None, values).map_err(|error| {
            let first =
                self.module.overrides.iter().find_map(|(handle, _)| self.module.overrides.get_span(handle).to_range());
            let cause = explain::innermost(&error);
            self.source.place(first.unwrap_or_default()).error(format!("the overrides' values do not work: {cause}"))
        })
    }

    /// Every value of every uniform.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.uniforms.values().flat_map(|uniform| &uniform.fields)
    }
}
