//! This module opens a place in the user's editor. A file's name is always one argument, and is never run.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};

use crate::diagnostic::Place;
use crate::files::disk;
use crate::source::embedded;

/// These are tried in turn when the user has named no editor.
const USUAL_EDITORS: [&str; 5] = ["code", "zed", "subl", "kate", "gedit"];
/// These are tried in turn on Linux when the user has named no terminal. Each takes `-e`.
const LINUX_TERMINALS: [&str; 6] = ["x-terminal-emulator", "konsole", "foot", "alacritty", "kitty", "xterm"];
/// These editors need a terminal to run in.
const IN_TERMINAL: [&str; 10] = ["vi", "vim", "nvim", "nano", "hx", "helix", "micro", "kak", "joe", "edit"];
const BUILT_IN_EDITOR_HINT: &str = "press C to edit in the window";
/// This AppleScript runs its argument in a new window of Terminal.
const MAC_TERMINAL_SCRIPT: &str =
    "on run argv\ntell application \"Terminal\"\ndo script (item 1 of argv)\nactivate\nend tell\nend run";

#[derive(Clone, Copy, PartialEq)]
enum System {
    Linux,
    Mac,
    Windows,
}

/// This is a program, followed by its arguments.
type CommandLine = Vec<OsString>;

pub fn open(place: &Place) -> Result<()> {
    ensure!(!embedded::is_library(&place.file.path), "{} is part of shaderlive, not a file", place.file.path.display());
    let path = std::path::absolute(&place.file.path)?;
    let is_packed =
        !path.exists() && path.to_string_lossy().rsplit_once('#').is_some_and(|(file, _)| Path::new(file).is_file());
    ensure!(!is_packed, "{} is inside another file; `shaderlive import` writes one to edit", place.file.path.display());
    let setting = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    let launch = |editor: &str| {
        let target = Target { path: &path, line: place.line(), column: place.column() };
        start_first(&System::OURS.ways_to_open(editor, setting("TERMINAL").as_deref(), &target)?)
    };
    match ["SHADERLIVE_EDITOR", "VISUAL", "EDITOR"].into_iter().find_map(setting) {
        Some(editor) => launch(&editor),
        None if USUAL_EDITORS.into_iter().any(|editor| launch(editor).is_ok()) => Ok(()),
        None => open::that_detached(&path)
            .map_err(|_| anyhow!("found no editor. Set SHADERLIVE_EDITOR, or {BUILT_IN_EDITOR_HINT}")),
    }
}

/// Starts the first of these that can be started. The error is that of the first.
fn start_first(ways: &[CommandLine]) -> Result<()> {
    let mut first_error = None;
    for words in ways {
        match Command::new(&words[0]).args(&words[1..]).stdin(Stdio::null()).spawn() {
            Ok(mut child) => {
                std::thread::spawn(move || child.wait());
                return Ok(());
            }
            Err(error) => _ = first_error.get_or_insert((&words[0], error)),
        }
    }
    let (program, error) = first_error.context("the editor's command is empty")?;
    Err(anyhow!(
        "cannot start `{}`: {}. Set SHADERLIVE_EDITOR or TERMINAL, or {BUILT_IN_EDITOR_HINT}",
        program.display(),
        disk::reason(&error)
    ))
}

struct Target<'a> {
    path: &'a Path,
    line: usize,
    column: usize,
}

impl Target<'_> {
    fn fill(&self, word: &str) -> OsString {
        let word = word.replace("{line}", &self.line.to_string()).replace("{column}", &self.column.to_string());
        word.split("{file}").map(OsString::from).collect::<Vec<_>>().join(self.path.as_os_str())
    }
}

/// Returns the arguments with which the editor of this name opens a place.
fn place_arguments(name: &str) -> &'static str {
    match name {
        "code" | "code-insiders" | "code - insiders" | "codium" | "vscodium" | "cursor" => {
            "--goto {file}:{line}:{column}"
        }
        "zed" | "zeditor" | "subl" | "sublime_text" | "hx" | "helix" | "micro" | "edit" => "{file}:{line}:{column}",
        "idea" | "clion" | "rider" | "rustrover" | "kate" => "--line {line} --column {column} {file}",
        "idea64" | "clion64" | "rider64" | "rustrover64" => "--line {line} --column {column} {file}",
        "emacs" | "emacsclient" | "gedit" | "kak" => "+{line}:{column} {file}",
        "nano" => "+{line},{column} {file}",
        "notepad++" => "-n{line} -c{column} {file}",
        "notepad" | "open" => "{file}",
        _ => "+{line} {file}",
    }
}

impl System {
    const OURS: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::Mac
    } else {
        Self::Linux
    };

    /// Returns the commands to try in turn. An `editor` without `{file}` gets the arguments that it is known to take.
    fn ways_to_open(self, editor: &str, terminal: Option<&str>, target: &Target) -> Result<Vec<CommandLine>> {
        let mut words = self.split(editor)?;
        let program = words.first().context("the editor's command is empty")?;
        let name = disk::stem(Path::new(&program.replace('\\', "/"))).to_lowercase();
        let is_spelled_out = editor.contains("{file}");
        if !is_spelled_out {
            words.extend(place_arguments(&name).split(' ').map(str::to_owned));
        }
        let command: CommandLine = words.iter().map(|word| target.fill(word)).collect();
        if !is_spelled_out && IN_TERMINAL.contains(&&*name) {
            return self.in_terminal(terminal, &command);
        }
        let mut ways = vec![command.clone()];
        // Windows finds a bare name only as an `.exe`, and VS Code's command is a script.
        if self == Self::Windows && Path::new(&command[0]).extension().is_none() {
            ways.push(command);
            ways[1][0].push(".cmd");
        }
        Ok(ways)
    }

    fn in_terminal(self, terminal: Option<&str>, command: &[OsString]) -> Result<Vec<CommandLine>> {
        let after = |words: &[&str]| words.iter().map(OsString::from).chain(command.iter().cloned()).collect();
        Ok(match (terminal, self) {
            (Some(terminal), _) => {
                let words = self.split(terminal)?;
                vec![after(&words.iter().map(String::as_str).chain(["-e"]).collect::<Vec<_>>())]
            }
            (None, Self::Linux) => LINUX_TERMINALS.map(|terminal| after(&[terminal, "-e"])).into(),
            // Windows Terminal's `wt` would start a second command at a semicolon in the file's name.
            (None, Self::Windows) => vec![after(&["conhost"])],
            (None, Self::Mac) => {
                let words: Vec<_> = command.iter().map(|word| word.to_string_lossy()).collect();
                // Terminal types the command into a shell, where a control character acts even inside quotes.
                ensure!(!words.concat().contains(char::is_control), "the file's name has a control character");
                let typed = shlex::try_join(words.iter().map(|word| &**word))?;
                vec![["osascript", "-e", MAC_TERMINAL_SCRIPT, "--", &typed].map(OsString::from).into()]
            }
        })
    }

    fn split(self, command: &str) -> Result<Vec<String>> {
        if Path::new(command).is_file() {
            return Ok(vec![command.to_owned()]);
        }
        let escaped = match self {
            // There a backslash divides a path, and an apostrophe is a letter.
            Self::Windows => {
                let stretches = command.replace('\\', r"\\");
                let escape = |(index, stretch): (usize, &str)| match index % 2 {
                    0 => stretch.replace('\'', r"\'"),
                    _ => stretch.to_owned(),
                };
                stretches.split('"').enumerate().map(escape).collect::<Vec<_>>().join("\"")
            }
            Self::Linux | Self::Mac => command.to_owned(),
        };
        shlex::split(&escaped).with_context(|| format!("the command `{command}` has an unclosed quote"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "/a b/$(x);{line}.wgsl";

    fn ways(system: System, editor: &str, terminal: Option<&str>) -> Vec<CommandLine> {
        system.ways_to_open(editor, terminal, &Target { path: Path::new(FILE), line: 7, column: 3 }).unwrap()
    }

    #[test]
    fn each_editor_gets_the_place_its_way_and_the_name_stays_one_argument() {
        let line = |editor| ways(System::Linux, editor, Some("foot")).remove(0);
        assert_eq!(line("code --wait"), ["code", "--wait", "--goto", &format!("{FILE}:7:3")]);
        assert_eq!(line("nvim"), ["foot", "-e", "nvim", "+7", FILE]);
        assert_eq!(line("'my edit' {file}@{line}"), ["my edit", &format!("{FILE}@7")]);
    }

    #[test]
    fn windows_keeps_backslashes_and_knows_scripts() {
        let place = format!("{FILE}:7:3");
        let code = ways(System::Windows, r#""C:\Bob's Apps\Code.exe" D:\o'clock"#, None);
        assert_eq!(code, [[r"C:\Bob's Apps\Code.exe", r"D:\o'clock", "--goto", &place]]);
        assert_eq!(ways(System::Windows, "code", None), [["code", "--goto", &place], ["code.cmd", "--goto", &place]]);
        assert_eq!(ways(System::Windows, r"C:\bin\NVIM.exe", None), [["conhost", r"C:\bin\NVIM.exe", "+7", FILE]]);
    }

    #[test]
    fn a_mac_gets_a_quoted_command_for_its_terminal() {
        let command = ways(System::Mac, "vim", None).remove(0);
        assert_eq!(command[0], "osascript");
        assert_eq!(shlex::split(command[4].to_str().unwrap()).unwrap(), ["vim", "+7", FILE]);
        let hostile = Target { path: Path::new("/a\u{3}b.wgsl"), line: 1, column: 1 };
        assert!(System::Mac.ways_to_open("vim", None, &hostile).is_err());
    }
}
