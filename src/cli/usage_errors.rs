//! This module explains wrong calls that clap explains badly or not at all, mostly because it takes them for the window's.

use std::path::Path;

use clap::Command;
use clap::error::{ContextKind, ErrorKind};

use crate::diagnostic::closest;
use crate::effect::SlotKind;
use crate::files::disk;
use crate::source::folder;

/// Says what is wrong with `words`, the arguments after the program's name, where clap's `error` would mislead.
pub fn explain(command: &Command, words: &[String], error: Option<&clap::Error>) -> Option<String> {
    let names = || command.get_subcommands().map(Command::get_name).chain(["help"]);
    let is_command = |word: &&String| names().any(|name| name == *word);
    // The effect is the first word, or the one after `render`.
    let file = if words.first()? == "render" { words.get(1) } else { words.first() };
    if let Some(file) = file.filter(|word| is_image_or_video(word.as_ref())) {
        return Some(format!("`{file}` is not a shader. To draw an effect over it, name the effect and add `--over`"));
    }
    let first = words.first().filter(|word| !is_command(word))?;
    if let Some(near) = closest(first, names()).filter(|_| !folder::shader_at(Path::new(first)).exists()) {
        return Some(format!("there is no command `{first}`; did you mean `{near}`?"));
    }
    let error =
        error.filter(|error| matches!(error.kind(), ErrorKind::ArgumentConflict | ErrorKind::UnknownArgument))?;
    if let Some(late) = words.iter().find(is_command) {
        return Some(format!("the command comes first, as in `shaderlive {late} …`"));
    }
    if error.get(ContextKind::InvalidSubcommand).is_some() {
        return Some("the window opens one effect, or one folder of them".into());
    }
    let option = error.get(ContextKind::InvalidArg)?.to_string();
    let is_the_option = |argument: &clap::Arg| {
        argument.get_long().is_some_and(|long| option == format!("--{long}"))
            || argument.get_short().is_some_and(|short| option == format!("-{short}"))
    };
    let owner = command.get_subcommands().find(|command| command.get_arguments().any(is_the_option))?.get_name();
    Some(format!("`{option}` is an option of `shaderlive {owner}`, not of the window"))
}

fn is_image_or_video(path: &Path) -> bool {
    SlotKind::Backdrop.takes(path) && !disk::has_shader_ending(path) && path.is_file()
}
