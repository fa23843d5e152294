//! The docs and each `--help`, held against the product.

use std::path::{Path, PathBuf};
use std::process::Command;

use regex_lite::Regex;
use serde_json::Value;
use shaderlive::internals::cli;
use shaderlive::internals::files::disk;
use shaderlive::internals::source::folder;

use crate::commands::run;
use crate::support::{Folder, at, draw, effect, plain, shader};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read(page: impl AsRef<Path>) -> String {
    std::fs::read_to_string(root().join(page)).unwrap()
}

fn pages() -> Vec<PathBuf> {
    folder::files_in(root(), 2, |path| disk::has_ending(path, "md"))
}

/// The first group of each match.
fn found(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|groups| groups[1].to_owned()).collect()
}

fn blocks(language: &str, text: &str) -> Vec<String> {
    found(&format!("(?s)```{language}\n(.*?)```"), text)
}

fn manual() -> String {
    pages().iter().map(read).collect()
}

/// The window's, and each of the others.
fn commands() -> Vec<clap::Command> {
    cli::command().get_subcommands().cloned().chain([cli::command()]).collect()
}

/// Parses each line of `script` that calls shaderlive, and returns their number.
#[track_caller]
fn parse_calls(script: &str) -> usize {
    let calls = found(r#"(?m)^ *(?:eval "\$\()?(shaderlive\b[^|>)\n]*)"#, script);
    for call in &calls {
        if let Err(error) = cli::command().try_get_matches_from(shlex::split(call).unwrap()) {
            panic!("{call}\n{error}");
        }
    }
    calls.len()
}

/// A shell in `folder`, with shaderlive on its path.
fn shell(program: &str, folder: &Folder) -> Command {
    let binaries = Path::new(env!("CARGO_BIN_EXE_shaderlive")).parent().unwrap();
    let mut command = Command::new(program);
    command
        .current_dir(folder.path(""))
        .env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
    command
}

#[test]
fn every_wgsl_block_is_clean_and_draws() {
    let blocks = blocks("wgsl", &manual());
    assert!(blocks.len() > 6);
    for block in blocks {
        let image = draw(&effect(&block), at([64, 36], 0.1));
        assert!(image.pixels.iter().any(|pixel| *pixel != image.pixels[0]), "this is blank:\n{block}");
    }
}

#[test]
fn every_call_in_the_docs_and_the_help_parses() {
    assert!(parse_calls(&blocks("sh", &manual()).concat()) > 15);
    for command in commands() {
        assert!(parse_calls(&command.get_after_help().unwrap().to_string()) > 1, "{}", command.get_name());
        assert!(command.get_arguments().all(|argument| argument.get_help().is_some()), "{}", command.get_name());
    }
}

#[test]
fn every_option_is_in_the_docs() {
    let named = found("--([a-z][a-z-]*)", &manual());
    for command in commands() {
        for option in command.get_arguments().filter(|option| option.get_short().is_none()) {
            assert!(option.get_long().is_none_or(|long| named.iter().any(|name| name == long)), "{option:?}");
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &String| {
        heading.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for page in pages() {
        for link in found(r"\]\(([^)]+)\)", &read(&page)).iter().filter(|link| !link.starts_with("https:")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || found("(?m)^#+ (.*)", &read(&target)).iter().any(|heading| anchor(heading) == wanted);
            assert!(target.exists() && (wanted.is_empty() || has_heading()), "{page:?} links to {link}");
        }
    }
    let index = read("README.md");
    for page in pages().iter().map(|page| page.strip_prefix(root()).unwrap()).filter(|page| page.starts_with("docs")) {
        assert!(index.contains(&format!("({})", page.display())), "the README does not list {page:?}");
    }
}

/// `C:\my fx/a b.wgsl` has a warning on its line 2, and its include `C:\my fx/c.wgsl` an error.
fn faulty_project() -> Folder {
    let folder = Folder::new();
    folder.write("C:\\my fx/a b.wgsl", shader("a: f32, // @rnage(0, 1)", "uv, 0"));
    folder.write("C:\\my fx/$(b).wgsl", format!("#include \"c.wgsl\"\n{}", plain("uv, 0")));
    folder.write("C:\\my fx/c.wgsl", "\nconst x = oops;");
    folder
}

#[test]
fn the_vs_code_task_matches_what_check_prints() {
    let tasks: Value = serde_json::from_str(&blocks("json", &read("docs/editors.md"))[0]).unwrap();
    let (task, folder) = (&tasks["tasks"][0], faulty_project());
    let arguments: Vec<&str> = task["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect();
    let (_, out, _) = run(&folder, &arguments.join(" ").replace("${workspaceFolder}", r"'C:\my fx'"));
    let pattern = &task["problemMatcher"]["pattern"];
    let regex = Regex::new(pattern["regexp"].as_str().unwrap()).unwrap();
    let problem = |line| {
        let groups = regex.captures(line).unwrap();
        ["file", "line", "column", "severity", "message"]
            .map(|key| groups[pattern[key].as_u64().unwrap() as usize].to_owned())
    };
    let problems: Vec<_> = out.lines().map(problem).collect();
    assert_eq!(problems[0][..4], [r"C:\my fx/c.wgsl", "2", "11", "error"]);
    assert_eq!(problems[1][..4], [r"C:\my fx/a b.wgsl", "2", "12", "warning"]);
    assert!(problems[0][4].contains("oops"), "{problems:?}");
}

#[test]
fn the_vim_recipe_fills_the_quickfix_list() {
    let folder = faulty_project();
    let report =
        "call writefile(map(getqflist(), {_, it -> join([bufname(it.bufnr), it.lnum, it.col, it.type])}), $LIST)";
    let vimrc = folder.write("vimrc", &blocks("vim", &read("docs/editors.md"))[0]);
    for (file, expected) in [("a b.wgsl", "a b.wgsl 2 12 w\n"), ("$(b).wgsl", "c.wgsl 2 11 e\n")] {
        let mut vim = shell("vim", &folder);
        vim.current_dir(folder.path("C:\\my fx")).env("LIST", folder.path("list")).env("SHELL", "sh");
        vim.args(["-N", "-n", "-es", "-i", "NONE", "-u"]).arg(&vimrc);
        vim.args(["-c", "make", "-c", report, "-c", "qa!", file]).output().unwrap();
        assert_eq!(folder.read("list"), expected);
    }
}

#[test]
fn bash_completes_commands_options_their_words_and_files() {
    let folder = Folder::new();
    folder.write("red one.wgsl", "");
    let script = r#"eval "$(shaderlive completions bash)"
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        $(complete -p shaderlive | sed 's/.*-F \([^ ]*\).*/\1/') shaderlive "${@: -1}" "${@: -2:1}"
        IFS=,; echo "${COMPREPLY[*]}""#;
    for (typed, offered) in [
        ("re", "render,reflect,red one.wgsl"),
        ("a.wgsl --ful", "--fullscreen"),
        ("render a.wgsl --sup", "--supersample"),
        ("render a.wgsl --over r", "red one.wgsl"),
        ("new a --from par", "partial_lighting,particles"),
        // Nothing, so that bash offers the files.
        ("check ", ""),
    ] {
        let output = shell("bash", &folder).args(["-c", script, "bash", "shaderlive"]).args(typed.split(' ')).output();
        assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap().trim_end(), offered, "{typed}");
    }
}
