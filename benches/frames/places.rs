//! This module finds the places where a shader can be edited, and draws a seeded sample of them.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use shaderlive::internals::diagnostic::File;
use shaderlive::internals::effect::Effect;
use shaderlive::internals::gpu::{Driver, Gpu};
use shaderlive::internals::params::UserValues;
use shaderlive::internals::pipeline::{PipelineKey, Plan};
use shaderlive::internals::source::Source;
use shaderlive::internals::syntax::splice::{Change, Spliced};
use shaderlive::internals::syntax::{ExpressionKind, Span, Statement, StatementKind, Tree, VariableKind};

#[derive(Clone)]
pub enum Place {
    /// A float literal, which a number edit changes.
    Number { range: Range<usize>, value: f64 },
    /// The end of a statement that assigns to `target`. A code edit adds another statement there.
    Code { offset: usize, target: String },
}

impl Place {
    /// Returns an edit that is too small to see. No two calls give the same one.
    pub fn edit(&self) -> Change {
        // A larger change could make a loop endless, and nothing stops the baseline's loops.
        let nudge = 1e-5 + 9e-5 * fastrand::f64();
        match self {
            Self::Number { range, value } => {
                let value = if *value == 0.0 { nudge } else { value * (1.0 + nudge) };
                Change::new(range.clone(), format!("{value:e}"))
            }
            Self::Code { offset, target } => {
                Change::new(*offset..*offset, format!(" {target} += {:e} * sin({target});", nudge / 100.0))
            }
        }
    }
}

/// These are the places of one shader's edits, in the order in which they are made.
pub struct Places {
    pub numbers: Vec<Place>,
    pub code: Vec<Place>,
}

impl Places {
    /// Draws `count` places of each kind among those that the entry point reaches. A shader with too few repeats them.
    pub fn draw(gpu: &Gpu, path: &Path, text: &str, count: usize, seed: u64) -> Result<Self> {
        let original = pipeline_keys(gpu, path, text)?;
        // A pipeline's key leaves out whatever its entry point does not reach. An edit of an integer does not compile.
        let is_reached = |place: &Place| {
            let edited = Spliced::new(text, vec![place.edit()]).text;
            pipeline_keys(gpu, path, &edited).is_ok_and(|keys| keys != original)
        };
        let mut random = fastrand::Rng::with_seed(seed);
        let mut sample = |mut candidates: Vec<Place>, kind: &str| {
            random.shuffle(&mut candidates);
            let reached: Vec<Place> = candidates.into_iter().filter(is_reached).take(count).collect();
            ensure!(!reached.is_empty(), "it has no place for a {kind} edit");
            Ok(reached.into_iter().cycle().take(count).collect())
        };
        let tree = Tree::parse(text);
        Ok(Self { numbers: sample(float_literals(&tree), "number")?, code: sample(assignments(&tree), "code")? })
    }
}

fn float_literals(tree: &Tree) -> Vec<Place> {
    let literals = tree.expressions().map(|id| &tree[id]).filter(|it| matches!(it.kind, ExpressionKind::Literal));
    let as_float = |span: Span| {
        let digits = tree.text_of(span).trim_end_matches('f');
        let value = digits.parse().ok().filter(|_| digits.contains(['.', 'e', 'E']))?;
        Some(Place::Number { range: span.start()..span.start() + digits.len(), value })
    };
    literals.filter_map(|literal| as_float(literal.span)).collect()
}

/// Leaves out assignments of constants, since a driver would fold an edit that follows one.
fn assignments(tree: &Tree) -> Vec<Place> {
    let names = tree.references();
    let is_call = |name: Span| tree.text[name.end()..].starts_with(['(', '<']);
    let reads_a_name = |value: Span| names.iter().any(|&name| value.contains(name) && !is_call(name));
    let place_after = |statement: &Statement| {
        let (target, value) = match &statement.kind {
            StatementKind::Assignment { target, value, .. } => (tree[*target].span, (*value)?),
            StatementKind::Declaration(variable) if variable.kind == VariableKind::Var => {
                (variable.name, variable.value?)
            }
            _ => return None,
        };
        reads_a_name(tree[value].span)
            .then(|| Place::Code { offset: statement.span.end(), target: tree.text_of(target).into() })
    };
    let mut places = Vec::new();
    for (_, function) in tree.functions() {
        function.body.visit(&mut |statement| places.extend(place_after(statement)));
    }
    places
}

fn pipeline_keys(gpu: &Gpu, path: &Path, text: &str) -> Result<Vec<PipelineKey>> {
    Ok(plan(gpu, path, text)?.jobs.iter().map(|job| job.exact.pipeline_desc.key).collect())
}

pub fn plan(gpu: &Gpu, path: &Path, text: &str) -> Result<Plan> {
    let report = Effect::analyse(Source::join(File::new(path, text)), None, gpu.capabilities());
    let effect = report.effect.with_context(|| format!("{:?}", report.problems.first().map(ToString::to_string)))?;
    Ok(Plan::new(effect.clone(), UserValues::default().values(&effect), Driver::USUAL)?)
}
