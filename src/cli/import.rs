//! This module holds `shaderlive import`, which writes another tool's shader as an effect.

mod copies;

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::options;
use super::reading::{self, SourceArgs};
use crate::bundle;
use crate::diagnostic::{self, File, printable};
use crate::dialect::main_tab;
use crate::effect::{Builtin, Effect, Fill, Slot, SlotKind, argument};
use crate::files::{access, disk};
use crate::source::{Options, embedded};
use crate::syntax::token::{Kind, Tokens, leading_word};
use copies::Copies;

/// These annotations can name a file.
const FILE_ANNOTATIONS: [&str; 6] = ["image", "video", "audio", "sky", "draw", "over"];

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
    reading: SourceArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let effect =
        reading::effect_of(reading::analyse(&args.file, &Options { size: args.size, ..args.reading.options() }))?;
    let original = disk::in_real_folder(&effect.source.root.path);
    let folder = original.parent().unwrap_or(Path::new(""));
    let name = if main_tab(folder).is_some_and(|tab| tab == original) {
        folder.file_name().unwrap_or("shader".as_ref()).to_string_lossy().into_owned()
    } else {
        disk::stem(&original)
    };
    let output = access::without_detours(&args.output);
    let path = output.join(format!("{name}.wgsl"));

    // The files that it names go into a folder of its own, so that two imports cannot collide.
    let own_folder = copies::plain_name(&name);
    let mut copies = Copies::default();
    let text = rewrite(&effect, &effect, &format!("{own_folder}/"), &mut copies)?;
    let licence = copies.add_licence(folder).map(|file| format!(" Its licence is in {own_folder}/{file}."));
    let file_name = original.file_name().unwrap_or_default().to_string_lossy();
    let origin = format!("Imported from {file_name}.{}", licence.unwrap_or_default());
    let origin = printable(&origin).replace('@', "(at)");

    ensure!(path.symlink_metadata().is_err(), "`{}` exists already, so nothing was written", path.display());
    copies.write(&output, &own_folder)?;
    disk::write(&path, format!("// {origin}\n\n{}\n", text.trim()).as_bytes())?;
    let code = effect.layers().into_iter().flat_map(|layer| layer.source.files()).map(|file| file.path.clone());
    reading::name_outside_files(&effect, code.chain(copies.originals()));
    let quoted = shlex::try_quote(&path.to_string_lossy())?.into_owned();
    diagnostic::say(format_args!("wrote {}; open it with: shaderlive {quoted}", path.display()));
    Ok(())
}

/// Returns the text of one `layer` of `effect`, in which each file is named by its copy. `prefix` is the way from the
/// text's folder to the copies.
fn rewrite(effect: &Effect, layer: &Effect, prefix: &str, copies: &mut Copies) -> Result<String> {
    let mut text = bundle::joined(layer);
    // The source says which file each name is relative to, and joining keeps the annotations in their order.
    let in_source = file_arguments(&layer.source.text);
    let in_text = file_arguments(&text);
    ensure!(in_source.len() == in_text.len(), "an annotation that names a file stands among a variable's attributes");
    let backdrop = layer.backdrop.as_deref().filter(|backdrop| !embedded::is_library(&backdrop.source.root.path));
    let mut edits = Vec::new();
    for (found, argument) in in_source.into_iter().zip(in_text) {
        let place = layer.source.place(found.range);
        let origin = SlotKind::Sky.origin(&found.name, place.file.path.parent().unwrap_or(Path::new("")));
        let Some(path) = origin.path() else { continue };
        let holds_it = |slot: &Slot| slot.default.as_ref().and_then(|default| default.path()) == Some(path);
        let slots: Vec<_> =
            effect.slots.iter().filter(|(_, slot)| slot.kind != SlotKind::Backdrop && holds_it(slot)).collect();
        if let Some(backdrop) = backdrop.filter(|backdrop| backdrop.source.root.path == path) {
            let code = rewrite(effect, backdrop, "", copies)?;
            edits.push((argument.range, format!("\"{prefix}{}\"", copies.add_shader(path, code))));
        } else if let Some((_, slot)) = slots.iter().find(|(name, slot)| is_used(effect, name, slot)) {
            edits.extend(copies.add_media(slot)?.map(|copy| (argument.range, format!("\"{prefix}{copy}\""))));
        } else if !slots.is_empty() {
            let message = format!("nothing reads `{}`, so it is not copied", path.display());
            diagnostic::say_all(&[place.warning(message)]);
            edits.push(without_file(&text, argument));
        }
    }
    for (range, new) in edits.into_iter().rev() {
        text.replace_range(range, &new);
    }
    Ok(text)
}

/// This is an argument that may be the name of a file.
struct FileArgument {
    annotation: &'static str,
    range: Range<usize>,
    name: String,
}

fn file_arguments(text: &str) -> Vec<FileArgument> {
    let file = File::new("", text);
    let mut found = Vec::new();
    for comment in Tokens::new(text).filter(|token| token.kind == Kind::Comment) {
        let Range { mut start, end } = comment.range;
        while let Some(at) = text[start..end].find('@') {
            let word = leading_word(&text[start + at + 1..end]);
            start = end - text[start + at + 1 + word.len()..end].trim_start().len();
            if let Some(annotation) = FILE_ANNOTATIONS.into_iter().find(|known| *known == word)
                && text[start..end].starts_with('(')
                && let Ok((arguments, after)) = argument::parse_bracketed(&file.place(start..end))
            {
                let positional = arguments.iter().filter(|argument| argument.key.is_none());
                found.extend(positional.map(|argument| FileArgument {
                    annotation,
                    range: argument.place.range.clone(),
                    name: argument.spelling().to_owned(),
                }));
                start = after;
            }
        }
    }
    found
}

/// Returns whether the slot's file has any part in the picture or the sound track.
fn is_used(effect: &Effect, name: &str, slot: &Slot) -> bool {
    let mut passes = effect.all_passes();
    match slot.kind {
        SlotKind::Mesh | SlotKind::Animation | SlotKind::Backdrop => true,
        SlotKind::Sound if name == effect.sound_slot() => true,
        SlotKind::Sky => passes
            .flat_map(|(layer, pass)| layer.fields_read_by(pass))
            .any(|field| matches!(field.fill, Fill::Builtin(Builtin::SkyHarmonic | Builtin::SkyColor))),
        SlotKind::Sound | SlotKind::Texture { .. } => {
            passes.any(|(layer, pass)| pass.usage.reads.iter().any(|read| layer.resources[read].id == name))
        }
    }
}

/// Returns the edit that leaves an annotation valid without its file.
fn without_file(text: &str, argument: FileArgument) -> (Range<usize>, String) {
    let range = argument.range;
    match argument.annotation {
        "sky" => {
            let rest = text[range.end..].trim_start_matches([',', ' ']);
            (range.start..text.len() - rest.len(), String::new())
        }
        "audio" => (range, "silence".into()),
        _ => (range, "black".into()),
    }
}
