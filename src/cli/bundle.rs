//! This module holds `shaderlive bundle`, which writes an effect as one file of another language.

mod files;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use naga::back::glsl;

use super::reading::{self, SourceArgs, ValueArgs};
use crate::bundle::unity::{self, RenderPipeline};
use crate::bundle::{self, Language, TextureImage};
use crate::files::access::{self, Inputs};
use crate::files::disk;
use crate::{assets, diagnostic, stack};
use files::BundleFiles;

const UNITY: &str = "shader";

#[derive(clap::Args)]
pub struct Args {
    /// An effect, or another tool's shader
    file: PathBuf,
    /// The file to write. Its ending picks the language: .wgsl, .glsl (or .frag, .vert, .comp for one stage), .hlsl, .metal, .spv, or .shader for Unity
    #[arg(short, long, value_name = "OUT", value_parser = output)]
    output: PathBuf,
    /// Make the parameters constants. --preset and --set imply it, except for Unity
    #[arg(long)]
    bake: bool,
    #[command(flatten)]
    chosen: ValueArgs,
    /// For GLSL: 330 to 460, or 300es to 320es
    #[arg(long, value_name = "VERSION", default_value = "450", value_parser = version)]
    glsl_version: glsl::Version,
    /// For Unity: the render pipeline [default: built-in]
    #[arg(long, value_name = "NAME")]
    pipeline: Option<RenderPipeline>,
    #[command(flatten)]
    reading: SourceArgs,
}

fn output(text: &str) -> Result<PathBuf, String> {
    let known = Language::of(text.as_ref(), glsl::Version::Desktop(450));
    let is_known = known.is_some() || disk::has_ending(text.as_ref(), UNITY);
    is_known.then(|| text.into()).ok_or_else(|| format!("the name must end in .{UNITY}, {}", Language::ENDINGS))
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
    let inputs = Inputs::new(assets::files_of(&effect, &values).into_iter().chain(preset));
    inputs.check(&target)?;
    let failure = || format!("cannot bundle `{}` as `{output}`", args.file.display());
    let mut files = BundleFiles::new(&effect, &values, &target);
    let mut sources: Vec<_> = effect.source.files().iter().map(|file| file.path.clone()).collect();
    if let Some(language) = Language::of(&args.output, args.glsl_version) {
        ensure!(args.pipeline.is_none(), "`--pipeline` is for a Unity shader, whose name ends in .{UNITY}");
        diagnostic::say_all(&bundle::omissions(&effect, &values, language));
        let bakes = args.bake || args.chosen.is_given();
        let bundle = stack::catch_panic(|| bundle::bundle(&effect, &values, bakes, language));
        let bundle = bundle.map_err(anyhow::Error::msg)?.with_context(failure)?;
        diagnostic::say_all(bundle.warning.as_slice());
        for image in TextureImage::ramps(&effect, &values) {
            files.add_image(&image)?;
        }
        files.add(target.clone(), bundle.bytes);
    } else {
        let pipeline = args.pipeline.unwrap_or_default();
        let bundle = stack::catch_panic(|| unity::export(&effect, &values, args.bake, pipeline, &target));
        let bundle = bundle.map_err(anyhow::Error::msg)?.with_context(failure)?;
        diagnostic::say_all(&bundle.warnings);
        for shader in &bundle.shaders {
            files.add_shader(shader).with_context(failure)?;
            sources.extend(shader.textures.iter().filter_map(|(_, image)| Some(image.source()?.to_owned())));
        }
    }
    files.write(&inputs)?;
    reading::name_outside_files(&effect, sources.into_iter());
    Ok(())
}
