//! `shaderlive check`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::Result;
use codespan_reporting::term::termcolor::{BufferedStandardStream, ColorChoice};

use super::Reported;
use super::reading::{self, Reading};
use crate::assets::Order;
use crate::diagnostic::{self, Diagnostic, Format, Place};
use crate::params::preset::Preset;
use crate::params::{Limits, Look, Shelf};
use crate::source::{Options, dialect, disk, folder};

#[derive(clap::Args)]
pub struct Args {
    /// Effects, or folders of them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// How to print the problems
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args) -> Result<()> {
    let (mut problems, mut files) = (Vec::new(), 0);
    for given in &args.paths {
        let paths = if given.is_dir() { folder::effects_in(given, usize::MAX) } else { vec![given.clone()] };
        if paths.is_empty() {
            problems.push(Place::whole(given).error("this folder holds no effect"));
        }
        files += paths.len();
        problems.extend(paths.iter().flat_map(|path| check(path, &args.reading.options())));
    }
    // Effects that share an include would each report its problems.
    let mut seen = std::collections::HashSet::new();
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
            count(files, "file"),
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
    let mut report = reading::analyse(path, options);
    if let Some(effect) = &report.effect {
        let values = Look::default().values(effect);
        report.problems.extend(Limits::default().check(effect, &values, crate::export::DEFAULT_SIZE, 0).err());
        let files = Order::all(effect, &values).into_iter().filter(|order| order.request.origin.path().is_some());
        report.problems.extend(
            files.filter_map(|order| {
                order.request.load(|| ()).err().map(|reason| order.failure(&order.request, &reason))
            }),
        );
    }
    for preset in Shelf::of(path).list() {
        match (Preset::read(&preset), &report.effect) {
            (Ok(preset), Some(effect)) => report.problems.extend(preset.misfits(effect)),
            (Ok(_), None) => {}
            (Err(problem), _) => report.problems.push(problem),
        }
    }
    report.problems
}
