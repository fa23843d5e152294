//! This module holds `shaderlive check`, which reports the problems of effects and presets without a GPU.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::PossibleValue;
use codespan_reporting::term::termcolor::{BufferedStandardStream, ColorChoice};

use super::failure::Reported;
use super::reading::SourceArgs;
use crate::analysis::problems;
use crate::diagnostic::{self, Diagnostic, Format, Place};
use crate::dialect;
use crate::files::disk;
use crate::params::preset::Preset;
use crate::params::{PresetFolder, orphaned_presets};
use crate::source::{Options, folder};

#[derive(clap::Args)]
pub struct Args {
    /// Effects, or folders of them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// How to print the problems
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// Fail if there are warnings too
    #[arg(long)]
    deny_warnings: bool,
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
    let has_failed = errors > 0 || args.deny_warnings && !problems.is_empty();
    if has_failed { Err(Reported::Errors.into()) } else { Ok(()) }
}

fn check(path: &Path, options: &Options) -> Vec<Diagnostic> {
    if (disk::has_ending(path, "json") || dialect::Material::is_named(path))
        && options.dialect.is_none()
        && !disk::read(path).is_ok_and(|file| dialect::is_export(&file))
    {
        return Preset::read(path).err().into_iter().collect();
    }
    let presets = PresetFolder::of(path).list();
    problems::check(path, &presets, options, |asset| Some(problems::load_asset(asset))).problems
}
