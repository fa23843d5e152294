//! This module holds `shaderlive bundle`, which writes an effect as one file of another language.

use std::path::PathBuf;

use anyhow::{Context, Result};
use naga::back::glsl;

use super::reading::{self, SourceArgs, ValueArgs};
use crate::bundle::{self, Language};
use crate::files::access::{self, Inputs};
use crate::files::disk;
use crate::{assets, diagnostic};

#[derive(clap::Args)]
pub struct Args {
    /// An effect, or another tool's shader
    file: PathBuf,
    /// The file to write. Its ending picks the language: .wgsl, .glsl (or .frag, .vert, .comp for one stage), .hlsl, .metal, .spv
    #[arg(short, long, value_name = "OUT", value_parser = output)]
    output: PathBuf,
    /// Make the parameters constants. --preset and --set imply it
    #[arg(long)]
    bake: bool,
    #[command(flatten)]
    chosen: ValueArgs,
    /// For GLSL: 330 to 460, or 300es to 320es
    #[arg(long, value_name = "VERSION", default_value = "450", value_parser = version)]
    glsl_version: glsl::Version,
    #[command(flatten)]
    reading: SourceArgs,
}

fn output(text: &str) -> Result<PathBuf, String> {
    let known = Language::of(text.as_ref(), glsl::Version::Desktop(450));
    known.map(|_| text.into()).ok_or_else(|| format!("the name must end in {}", Language::ENDINGS))
}

fn version(text: &str) -> Result<glsl::Version, &'static str> {
    let (number, is_es) = text.strip_suffix("es").map_or((text, false), |number| (number, true));
    match number.trim().parse() {
        Ok(number @ (300 | 310 | 320)) if is_es => Ok(glsl::Version::new_gles(number)),
        Ok(number @ (330 | 400 | 410 | 420 | 430 | 440 | 450 | 460)) if !is_es => Ok(glsl::Version::Desktop(number)),
        _ => Err("expected 330 to 460, or 300es to 320es"),
    }
}

pub fn run(args: &Args) -> Result<()> {
    let report = reading::analyse(&args.file, &args.reading.options());
    let (effect, values) = reading::effect_with_values(report, |effect| args.chosen.values(effect))?;
    let output = args.output.display();
    let target = access::named_by_user(&args.output)?;
    let preset = reading::preset_file(&effect.source.root.path, args.chosen.preset.as_deref());
    Inputs::new(assets::files_of(&effect, &values).into_iter().chain(preset)).check(&target)?;
    let language = Language::of(&args.output, args.glsl_version).context(Language::ENDINGS)?;
    diagnostic::say_all(&bundle::omissions(&effect, &values, language));
    let bundle =
        crate::stack::catch_panic(|| bundle::bundle(&effect, &values, args.bake || args.chosen.is_given(), language));
    let bundle = bundle
        .map_err(anyhow::Error::msg)?
        .with_context(|| format!("cannot bundle `{}` as `{output}`", args.file.display()))?;
    diagnostic::say_all(bundle.warning.as_slice());
    disk::write(&target, &bundle.bytes)?;
    reading::name_outside_files(&effect, effect.source.files().iter().map(|file| file.path.clone()));
    Ok(())
}
