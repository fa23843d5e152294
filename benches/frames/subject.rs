//! This module edits any effect in ways that no cache has seen.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use shaderlive::internals::diagnostic::File;
use shaderlive::internals::effect::Effect;
use shaderlive::internals::gpu::Gpu;
use shaderlive::internals::params::UserValues;
use shaderlive::internals::pipeline::Plan;
use shaderlive::internals::source::Source;
use shaderlive::internals::syntax::token::Tokens;

pub struct Subject {
    pub path: PathBuf,
    /// This is the text on either side of the number that is edited.
    around: [String; 2],
    number: f64,
    /// Code edits put this after the number.
    term: String,
}

impl Subject {
    /// Edits go to the last float that matters to the pass with the most numbers.
    pub fn new(gpu: &Gpu, path: &Path, text: &str) -> Result<Self> {
        let original = plan(gpu, path, text)?;
        let own_layer = original.effect.layers().len() - 1;
        let own_jobs = original.jobs.iter().enumerate().filter(|(_, job)| job.layer == own_layer);
        let (index, job) =
            own_jobs.max_by_key(|(_, job)| job.lifted.numbers.as_ref().map(Vec::len)).context("no pass")?;
        let is_part = |c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_';
        let mut starts: Vec<_> = Tokens::new(text).map(|token| token.range.start).collect();
        starts.retain(|&start| {
            text[start..].starts_with(|c: char| c.is_ascii_digit()) && !text[..start].ends_with(is_part)
        });
        let candidate = |&start: &usize| {
            let literal = text[start..].split(|c| !is_part(c)).next()?;
            let number = literal.trim_end_matches('f').parse().ok().filter(|number: &f64| number.fract() != 0.0)?;
            let around = [text[..start].into(), text[start + literal.len()..].into()];
            let mut subject = Self { path: path.into(), around, number, term: String::new() };
            let edited = plan(gpu, path, &subject.edit_number()).ok()?.jobs.get(index)?.clone();
            plan(gpu, path, &subject.edit_code()).ok()?;
            (edited.exact.pipeline_desc.key != job.exact.pipeline_desc.key
                && edited.lifted.pipeline_desc.key == job.lifted.pipeline_desc.key)
                .then_some(subject)
        };
        starts.iter().rev().find_map(candidate).context("it has no float to edit")
    }

    /// Changes the number by too little to see.
    pub fn edit_number(&self) -> String {
        let [before, after] = &self.around;
        let number = self.number * (1.0 + 0.01 * fastrand::f64());
        format!("{before}({number:e}{}){after}\nvar<private> unforeseen: f32;\n", self.term)
    }

    pub fn edit_code(&mut self) -> String {
        self.term = format!(" + 1e-6 * {}", crate::scene::nested_calls("unforeseen"));
        self.edit_number()
    }
}

pub fn plan(gpu: &Gpu, path: &Path, text: &str) -> Result<Plan> {
    let report = Effect::analyse(Source::join(File::new(path, text)), None, gpu.capabilities());
    let effect = report.effect.with_context(|| format!("{:?}", report.problems.first().map(ToString::to_string)))?;
    Ok(Plan::new(effect.clone(), UserValues::default().values(&effect), gpu.driver)?)
}
