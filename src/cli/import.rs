//! `shaderlive import`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::options;
use super::reading::{self, Reading};
use crate::diagnostic::{self, printable};
use crate::source::dialect::{Wgs, main_tab};
use crate::source::{Options, disk};
use crate::{assets, engine};

const LICENCE_NAMES: [&str; 3] = ["license", "licence", "copying"];

#[derive(clap::Args)]
pub struct Args {
    /// Another tool's shader, or a folder of Shadertoy's tabs
    file: PathBuf,
    /// The folder to write the effect and its files into. Nothing there is overwritten
    #[arg(short, long, value_name = "DIR", default_value = ".", value_hint = clap::ValueHint::DirPath)]
    output: PathBuf,
    /// What compute.toys' SCREEN_WIDTH and SCREEN_HEIGHT become
    #[arg(long, value_name = "WxH", value_parser = options::size, default_value = "1280x720")]
    size: [u32; 2],
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args) -> Result<()> {
    let effect =
        super::effect_of(reading::analyse(&args.file, &Options { size: args.size, ..args.reading.options() }))?;
    let original = disk::in_real_folder(&effect.source.root.path);
    let folder = original.parent().unwrap_or(Path::new(""));
    let name = if main_tab(folder).is_some_and(|tab| tab == original) {
        folder.file_name().unwrap_or("shader".as_ref()).to_string_lossy().into_owned()
    } else {
        disk::stem(&original)
    };
    let path = args.output.join(format!("{name}.wgsl"));

    // Each file that it names goes into a folder of its own, so that two imports cannot collide.
    let mut copies: Vec<(PathBuf, String)> = Vec::new();
    let mut copy = |from: &Path| {
        let wanted = format!("{name}/{}", from.file_name().unwrap_or_default().to_string_lossy()).replace('"', "");
        let wanted = Wgs::texture_named(from).map_or(wanted, |(_, index)| format!("{name}/texture{index}.png"));
        if let Some((_, known)) = copies.iter().find(|(other, _)| other == from) {
            return known.clone();
        }
        let is_taken = copies.iter().any(|(_, other)| *other == wanted);
        let own = if is_taken { wanted.replacen('/', &format!("/{}-", copies.len()), 1) } else { wanted };
        copies.push_mut((from.to_owned(), own)).1.clone()
    };
    let mut text = engine::joined(&effect);
    for slot in effect.slots.values() {
        let (Some(file), annotation) = (slot.default.as_ref().and_then(|origin| origin.path()), slot.place.text())
        else {
            continue;
        };
        let quoted = annotation
            .split_inclusive(['"', '\''])
            .next()
            .and_then(|start| annotation.split(start.chars().last()?).nth(1));
        if let Some(quoted) =
            quoted.filter(|_| (file.is_file() || Wgs::texture_named(file).is_some()) && !disk::has_ending(file, "wgsl"))
        {
            text = text.replace(annotation, &annotation.replacen(quoted, &copy(file), 1));
        }
    }
    let licence = licence_near(folder).map(|file| format!(" Its licence is in {}.", copy(&file))).unwrap_or_default();
    let origin = format!("Imported from {}.{licence}", original.file_name().unwrap_or_default().to_string_lossy());
    let origin = printable(&origin).replace('\n', " ").replace('@', "(at)");

    // An import that was cut short is finished by the next.
    copies.retain(|(from, to)| !is_copy(from, &args.output.join(to)));
    for target in copies.iter().map(|(_, to)| args.output.join(to)).chain([path.clone()]) {
        ensure!(!target.exists(), "`{}` exists already, so nothing was written", target.display());
    }
    for (from, to) in &copies {
        let target = args.output.join(to);
        disk::write_with(&target, |file| copy_into(from, file))
            .map_err(|error| disk::failure("write", &target, &error))?;
    }
    disk::write(&path, format!("// {origin}\n\n{}\n", text.trim()).as_bytes())?;
    let quoted = shlex::try_quote(&path.to_string_lossy())?.into_owned();
    diagnostic::say(format_args!("wrote {}; open it with: shaderlive {quoted}", path.display()));
    Ok(())
}

fn copy_into(from: &Path, file: &mut dyn Write) -> io::Result<()> {
    match Wgs::texture_named(from) {
        Some(_) => {
            let image = assets::decode_image(from).map_err(io::Error::other)?;
            image.write_with_encoder(image::codecs::png::PngEncoder::new(file)).map_err(io::Error::other)
        }
        None => io::copy(&mut std::fs::File::open(from)?, file).map(drop),
    }
}

fn is_copy(from: &Path, to: &Path) -> bool {
    let mut wanted = Vec::new();
    to.is_file() && copy_into(from, &mut wanted).is_ok() && std::fs::read(to).is_ok_and(|found| found == wanted)
}

/// The nearest licence file: beside the shader, or above it in its repository.
fn licence_near(folder: &Path) -> Option<PathBuf> {
    let depth = folder.ancestors().position(|above| above.join(".git").exists()).unwrap_or(0);
    folder.ancestors().take(depth + 1).find_map(|above| {
        let files = std::fs::read_dir(above).ok()?.flatten().map(|entry| entry.path());
        files.filter(|file| LICENCE_NAMES.contains(&&*disk::stem(file).to_lowercase()) && file.is_file()).min()
    })
}
