//! This module opens a place in the user's editor. No shell is involved, so a file's name is never run.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};

use crate::diagnostic::Place;
use crate::files::disk;
use crate::source::embedded;

/// These are tried in turn when the user has named no editor.
const USUAL_EDITORS: [&str; 5] = [if cfg!(windows) { "code.cmd" } else { "code" }, "zed", "subl", "kate", "gedit"];
/// These are tried in turn when the user has named no terminal. Each takes `-e`.
const TERMINALS: [&str; 6] = ["x-terminal-emulator", "konsole", "foot", "alacritty", "kitty", "xterm"];
/// These editors need a terminal to run in.
const IN_TERMINAL: [&str; 9] = ["vi", "vim", "nvim", "nano", "hx", "helix", "micro", "kak", "joe"];
const BUILT_IN_EDITOR_HINT: &str = "press C to edit in the window";

pub fn open(place: &Place) -> Result<()> {
    ensure!(!embedded::is_library(&place.file.path), "{} is part of shaderlive, not a file", place.file.path.display());
    let path = std::path::absolute(&place.file.path)?;
    let is_packed =
        !path.exists() && path.to_string_lossy().rsplit_once('#').is_some_and(|(file, _)| Path::new(file).is_file());
    ensure!(!is_packed, "{} is inside another file; `shaderlive import` writes one to edit", place.file.path.display());
    let launch = |editor: &str, terminal: &str| {
        let words = command_line(editor, terminal, &path, place.line(), place.column())?;
        let (program, arguments) = words.split_first().context("the editor's command is empty")?;
        let started = Command::new(program).args(arguments).stdin(Stdio::null()).spawn();
        let mut child = started.map_err(|error| {
            let setting = if program == terminal { "TERMINAL or SHADERLIVE_EDITOR" } else { "SHADERLIVE_EDITOR" };
            anyhow!(
                "cannot start `{}`: {}. Set {setting}, or {BUILT_IN_EDITOR_HINT}",
                program.display(),
                disk::reason(&error)
            )
        })?;
        std::thread::spawn(move || child.wait());
        Ok(())
    };
    let setting = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    match (["SHADERLIVE_EDITOR", "VISUAL", "EDITOR"].into_iter().find_map(setting), setting("TERMINAL")) {
        (Some(editor), Some(terminal)) => launch(&editor, &terminal),
        (Some(editor), None) => TERMINALS[1..]
            .iter()
            .fold(launch(&editor, TERMINALS[0]), |outcome, terminal| outcome.or_else(|_| launch(&editor, terminal))),
        _ if USUAL_EDITORS.into_iter().any(|editor| launch(editor, "").is_ok()) => Ok(()),
        _ => open::that_detached(&path)
            .map_err(|_| anyhow!("found no editor. Set SHADERLIVE_EDITOR, or {BUILT_IN_EDITOR_HINT}")),
    }
}

/// Returns the program and its arguments. A command without `{file}` gets the arguments that its editor is known to take.
fn command_line(editor: &str, terminal: &str, path: &Path, line: usize, column: usize) -> Result<Vec<OsString>> {
    let split = |command: &str| {
        if Path::new(command).is_file() { Some(vec![command.to_owned()]) } else { shlex::split(command) }
    };
    let mut words = split(editor).with_context(|| format!("the editor's command `{editor}` has an unclosed quote"))?;
    if !editor.contains("{file}") {
        let name = words.first().map(|program| disk::stem(Path::new(program))).unwrap_or_default();
        let position = match &*name {
            "code" | "code-insiders" | "codium" | "cursor" => "--goto {file}:{line}:{column}",
            "zed" | "zeditor" | "subl" | "sublime_text" | "hx" | "helix" | "micro" => "{file}:{line}:{column}",
            "idea" | "clion" | "rider" | "rustrover" | "kate" => "--line {line} --column {column} {file}",
            "emacs" | "emacsclient" | "gedit" | "kak" => "+{line}:{column} {file}",
            "nano" => "+{line},{column} {file}",
            "notepad" => "{file}",
            _ => "+{line} {file}",
        };
        words.extend(position.split(' ').map(str::to_owned));
        if IN_TERMINAL.contains(&&*name) {
            words.splice(0..0, split(terminal).into_iter().flatten().chain(["-e".to_owned()]));
        }
    }
    let fill = |word: String| {
        let word = word.replace("{line}", &line.to_string()).replace("{column}", &column.to_string());
        word.split("{file}").map(OsString::from).collect::<Vec<_>>().join(path.as_os_str())
    };
    Ok(words.into_iter().map(fill).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_editor_gets_the_place_its_way_and_the_name_stays_one_argument() {
        let file = "/a b/$(x);{line}.wgsl";
        let line = |editor| command_line(editor, "foot", Path::new(file), 7, 3).unwrap();
        assert_eq!(line("code --wait"), ["code", "--wait", "--goto", &format!("{file}:7:3")]);
        assert_eq!(line("nvim"), ["foot", "-e", "nvim", "+7", file]);
        assert_eq!(line("'my edit' {file}@{line}"), ["my edit", &format!("{file}@7")]);
    }
}
