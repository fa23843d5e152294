//! This module holds `shaderlive check`, which reports the problems of effects and presets without a GPU.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use clap::builder::PossibleValue;
use codespan_reporting::term::termcolor::{BufferedStandardStream, ColorChoice};

use super::failure::Reported;
use super::reading::{self, SourceArgs};
use crate::assets::{AssetRequest, SlotRequest};
use crate::diagnostic::{self, Diagnostic, Format, Place};
use crate::dialect;
use crate::effect::{self, BACKDROP, Effect, Report};
use crate::files::disk;
use crate::gpu::Driver;
use crate::params::preset::Preset;
use crate::params::{Limits, PresetFolder, UserValues, Values, orphaned_presets};
use crate::pipeline::Plan;
use crate::source::{Options, Source, folder};

#[derive(clap::Args)]
pub struct Args {
    /// Effects, or folders of them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// How to print the problems
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    reading: SourceArgs,
}

impl clap::ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Human, Self::Short, Self::Json]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::Human => PossibleValue::new("human").help("Source lines with carets"),
            Self::Short => PossibleValue::new("short").help("One `file:line:column: error: message` line each"),
            Self::Json => PossibleValue::new("json").help("One JSON array"),
        })
    }
}

pub fn run(args: &Args) -> Result<()> {
    let mut problems = Vec::new();
    let mut files = Vec::new();
    for given in &args.paths {
        let paths = if given.is_dir() { folder::effects_in(given, usize::MAX) } else { vec![folder::shader_at(given)] };
        if paths.is_empty() {
            problems.push(Place::whole(given).error("this folder holds no effect"));
        }
        problems.extend(paths.iter().flat_map(|path| check(path, &args.reading.options())));
        files.extend(paths);
    }
    let folders: Vec<&Path> = args.paths.iter().map(PathBuf::as_path).filter(|path| path.is_dir()).collect();
    problems.extend(orphaned_presets(&files, &folders));
    // Effects that share an include would each report its problems.
    let mut seen = HashSet::new();
    problems.retain(|problem| seen.insert(problem.to_string()));

    let mut out = BufferedStandardStream::stdout(if std::io::stdout().is_terminal() {
        ColorChoice::Auto
    } else {
        ColorChoice::Never
    });
    diagnostic::print(&mut out, &problems, args.format)?;
    std::io::Write::flush(&mut out)?;
    let errors = problems.iter().filter(|problem| problem.is_error()).count();
    if args.format == Format::Human {
        let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        diagnostic::say(format_args!(
            "checked {}: {}, {}",
            count(files.len(), "file"),
            count(errors, "error"),
            count(problems.len() - errors, "warning")
        ));
    }
    if errors > 0 { Err(Reported::Errors.into()) } else { Ok(()) }
}

fn check(path: &Path, options: &Options) -> Vec<Diagnostic> {
    if disk::has_ending(path, "json")
        && options.dialect.is_none()
        && !disk::read(path).is_ok_and(|file| dialect::is_export(&file))
    {
        return Preset::read(path).err().into_iter().collect();
    }
    let Report { effect, mut problems, .. } = reading::analyse(path, options);
    let mut loaded = HashSet::new();
    let mut planned = None;
    if let Some(effect) = &effect {
        let values = UserValues::default().values(effect);
        problems.extend(check_values(effect, &values, &mut planned).err());
        problems.extend(load_files(effect, &values, &mut loaded).into_iter().map(|(_, problem)| problem));
    }
    for path in PresetFolder::of(path).list() {
        match (Preset::read(&path), &effect) {
            (Ok(preset), Some(effect)) => {
                problems.extend(check_preset(&preset, &path, effect, &mut planned, &mut loaded))
            }
            (Ok(_), None) => {}
            (Err(problem), _) => problems.push(problem),
        }
    }
    problems
}

/// Checks that the effect fits the limits with these values, and compiles. Most values suit what was last `planned`.
fn check_values(effect: &Arc<Effect>, values: &Values, planned: &mut Option<Plan>) -> Result<(), Diagnostic> {
    Limits::default().check(effect, values, crate::export::DEFAULT_SIZE, 0)?;
    if !planned.as_ref().is_some_and(|plan| Arc::ptr_eq(&plan.effect, effect) && plan.suits(values)) {
        planned.insert(Plan::new(effect.clone(), values.clone(), Driver::USUAL)?).translate()?;
    }
    Ok(())
}

/// A file that the preset names and that does not load is an error at its name.
fn check_preset(
    preset: &Preset,
    path: &Path,
    effect: &Arc<Effect>,
    planned: &mut Option<Plan>,
    loaded: &mut HashSet<AssetRequest>,
) -> Vec<Diagnostic> {
    let at_key = |key: &str, problem: Diagnostic| match preset.place_of(key).or_else(|| preset.place_of(BACKDROP)) {
        Some(place) => place.error(problem.message),
        None => problem,
    };
    let user_values = UserValues::with_values(preset, effect);
    let source = &effect.source;
    let over = |backdrop| {
        Effect::analyse(
            Source::open(&source.root.path, &source.options),
            Some(backdrop),
            effect::portable_capabilities(),
        )
    };
    let effect = match user_values.backdrop().map(over) {
        None => effect.clone(),
        Some(Report { effect: Some(effect), .. }) => effect,
        Some(Report { problems, .. }) => {
            let place = |problem: Diagnostic| {
                if problem.place().file.path == source.root.path { at_key(BACKDROP, problem) } else { problem }
            };
            return problems.into_iter().filter(Diagnostic::is_error).map(place).collect();
        }
    };
    let values = user_values.values(&effect);
    let mut problems = preset.misfits(&effect);
    let refusal = check_values(&effect, &values, planned).err();
    problems.extend(refusal.map(|problem| problem.note(format!("with the values of {}", path.display()))));
    problems.extend(load_files(&effect, &values, loaded).into_iter().map(|(slot, problem)| at_key(&slot, problem)));
    problems
}

/// Returns the problems with each slot's file. No file is loaded twice.
fn load_files(effect: &Effect, values: &Values, loaded: &mut HashSet<AssetRequest>) -> Vec<(String, Diagnostic)> {
    let load = |order: SlotRequest| {
        let is_new = order.request.origin.path().is_some() && loaded.insert(order.request.clone());
        let problems = match is_new.then(|| order.request.load(|| ())) {
            Some(Ok(asset)) => order.warnings(&order.request, asset.warnings()),
            Some(Err(reason)) => vec![order.failure(&order.request, &reason)],
            None => Vec::new(),
        };
        problems.into_iter().map(move |problem| (order.slot.clone(), problem))
    };
    SlotRequest::all(effect, values).into_iter().flat_map(load).collect()
}
