//! This module holds the options that say how a file is read and which values it gets, and reads the file by them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::failure::Reported;
use crate::diagnostic::{self, Diagnostic};
use crate::dialect::Dialect;
use crate::effect::{self, Effect, Report};
use crate::files::access;
use crate::params::{Assignment, ParameterStore, PresetFolder, UserValues, Values};
use crate::source::{Options, Source, folder};

const HEADING: &str = "Reading the shader";

#[derive(Clone, Default, clap::Args)]
pub struct SourceArgs {
    /// Whose conventions the shader follows [default: told from the file]
    #[arg(long, value_enum, ignore_case = true, help_heading = HEADING)]
    pub dialect: Option<Dialect>,
    /// Another folder to look for includes in, such as a copy of compute.toys' library. May be repeated
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath, help_heading = HEADING)]
    include_dir: Vec<PathBuf>,
}

impl SourceArgs {
    pub fn options(&self) -> Options {
        Options { dialect: self.dialect, include_dirs: self.include_dir.clone(), ..Options::default() }
    }
}

pub fn analyse(path: &Path, options: &Options) -> Report {
    Effect::analyse(Source::open(&folder::shader_at(path), options), None, effect::portable_capabilities())
}

/// Tells which of the files that were `copied` lie outside the effect's folder, since the user may not expect those.
pub fn name_outside_files(effect: &Effect, copied: impl Iterator<Item = PathBuf>) {
    let outside: BTreeSet<PathBuf> =
        copied.filter_map(|path| access::outside(&effect.source.root.path, &path)).collect();
    for path in outside {
        diagnostic::say(format_args!("note: copied `{}`, from outside the effect's folder", path.display()));
    }
}

/// Returns the file that a `--preset` means, if there is one.
pub fn preset_file(effect: &Path, preset: Option<&Path>) -> Option<PathBuf> {
    PresetFolder::of(effect).find(preset?).ok()
}

#[derive(clap::Args)]
pub struct ValueArgs {
    /// Take the values of this preset of the effect, or of this file
    #[arg(long, value_name = "NAME|FILE")]
    pub preset: Option<PathBuf>,
    /// Set a parameter, as in @default: --set tint=1,0.5,0. May be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<Assignment>,
}

impl ValueArgs {
    pub fn is_given(&self) -> bool {
        self.preset.is_some() || !self.set.is_empty()
    }

    pub fn values(&self, effect: &Arc<Effect>) -> Result<Values> {
        let mut parameter_store = ParameterStore::new(&effect.source.root.path, UserValues::default());
        parameter_store.start_with(self.preset.as_deref(), &self.set, true)?;
        let values = values_of(parameter_store, effect)?;
        if values.is_animated() {
            diagnostic::say("note: the preset's keys are left out, and each keyed value is as at time 0");
        }
        Ok(values)
    }
}

/// Prints what does not fit the effect, and fails if that is an error.
pub fn values_of(mut parameter_store: ParameterStore, effect: &Arc<Effect>) -> Result<Values> {
    parameter_store.adopt(effect.clone());
    let problems: Vec<Diagnostic> = parameter_store.problems().cloned().collect();
    if problems.iter().any(Diagnostic::is_error) {
        let is_in_preset = |problem: &Diagnostic| Some(&*problem.place().file.path) == parameter_store.current_preset();
        let is_wrong_call = problems.iter().any(|problem| problem.is_error() && !is_in_preset(problem));
        return Err(if is_wrong_call { Reported::WrongCall } else { Reported::Errors }.after(&problems));
    }
    diagnostic::say_all(&problems);
    Ok(parameter_store.values().clone())
}

/// Prints the report's problems, and fails if they leave no effect.
pub fn effect_of(report: Report) -> Result<Arc<Effect>> {
    diagnostic::say_all(&report.problems);
    Ok(report.effect.ok_or(Reported::Errors)?)
}

/// Works like [`effect_of`], but does not warn of a missing file that the values replace.
pub fn effect_with_values(
    mut report: Report,
    values_for: impl FnOnce(&Arc<Effect>) -> Result<Values>,
) -> Result<(Arc<Effect>, Values)> {
    let mut stand_ins: Vec<_> = report.problems.extract_if(.., |problem| problem.stand_in_slot().is_some()).collect();
    let effect = effect_of(report)?;
    let values = values_for(&effect)?;
    stand_ins.retain(|warning| !values.answers(warning));
    diagnostic::say_all(&stand_ins);
    Ok((effect, values))
}
