//! `shaderlive new`, and the user's copy of the examples.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::builder::PossibleValuesParser;

use crate::diagnostic::{self, Diagnostic};
use crate::params::Shelf;
use crate::source::{disk, embedded};

#[derive(clap::Args)]
pub struct Args {
    /// The file to write; `.wgsl` is added if it is missing
    name: PathBuf,
    /// The example to copy, with its presets
    #[arg(long, value_name = "EXAMPLE", default_value = embedded::STARTER, ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(embedded::examples().map(|(name, _)| name)))]
    from: String,
}

pub fn run(args: &Args) -> Result<()> {
    let mut path = args.name.components().as_path().to_owned();
    if !disk::has_ending(&path, "wgsl") {
        path.as_mut_os_string().push(".wgsl");
    }
    for (example, text) in embedded::examples().filter(|(name, _)| name.eq_ignore_ascii_case(&args.from)) {
        if !copy_example(example, text, &path)? {
            bail!("`{}` exists already, so nothing was written", path.display());
        }
    }
    let quoted = shlex::try_quote(&path.to_string_lossy())?.into_owned();
    diagnostic::say(format_args!("wrote {}; open it with: shaderlive {quoted}", path.display()));
    Ok(())
}

/// Copies the examples that are missing from `folder`, and returns the starter's path.
pub fn install_examples(folder: &Path) -> Result<PathBuf> {
    let path_of = |example: &str| folder.join(format!("{example}.wgsl"));
    for (example, text) in embedded::examples() {
        copy_example(example, text, &path_of(example))?;
    }
    Ok(path_of(embedded::STARTER))
}

/// Returns false if the effect is there already. Its presets are then left alone, deleted ones too.
fn copy_example(example: &str, text: &str, path: &Path) -> Result<bool, Diagnostic> {
    if !create(path, text)? {
        return Ok(false);
    }
    for (backdrop, backdrop_text) in
        embedded::examples().filter(|(name, _)| text.contains(&format!("@over(\"{name}.wgsl\")")))
    {
        copy_example(backdrop, backdrop_text, &path.with_file_name(format!("{backdrop}.wgsl")))?;
    }
    let shelf = Shelf::of(path);
    for (name, text) in embedded::presets_of(example) {
        create(&shelf.folder.join(format!("{name}.json")), text)?;
    }
    Ok(true)
}

fn create(path: &Path, text: &str) -> Result<bool, Diagnostic> {
    let failure = |error| disk::failure("write", path, &error);
    path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(failure)?;
    match std::fs::File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        file => {
            let written = file.map_err(failure)?.write_all(text.as_bytes());
            written.inspect_err(|_| _ = std::fs::remove_file(path)).map(|()| true).map_err(failure)
        }
    }
}
