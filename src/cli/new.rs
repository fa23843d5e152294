//! This module holds `shaderlive new`, and installs the user's copy of the examples.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::builder::PossibleValuesParser;

use crate::diagnostic::{self, Diagnostic, Place};
use crate::files::{access, disk};
use crate::params::PresetFolder;
use crate::source::embedded;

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
    ensure!(
        args.name.file_name().is_some(),
        "`{}` is a folder; give the effect a name, such as `glow`",
        args.name.display()
    );
    let mut path = access::without_detours(&args.name);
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
    if path.symlink_metadata().is_ok() {
        return Ok(false);
    }
    for (backdrop, backdrop_text) in
        embedded::examples().filter(|(name, _)| text.contains(&format!("@over(\"{name}.wgsl\")")))
    {
        let beside = path.with_file_name(format!("{backdrop}.wgsl"));
        if beside == path {
            return Err(Place::whole(path).error(format!("`{example}` lies over `{backdrop}`, so choose another name")));
        }
        copy_example(backdrop, backdrop_text, &beside)?;
    }
    let preset_folder = PresetFolder::of(path);
    for (name, text) in embedded::presets_of(example) {
        let preset = preset_folder.folder.join(format!("{name}.json"));
        access::check_folders(&preset_folder.base, &preset)?;
        create(&preset, text)?;
    }
    // The effect is written last, so that a copy that was cut short is finished by the next.
    create(path, text)
}

fn create(path: &Path, text: &str) -> Result<bool, Diagnostic> {
    disk::exchange(path, None, Some(text.as_bytes())).map_err(|error| disk::failure("write", path, &error))
}
