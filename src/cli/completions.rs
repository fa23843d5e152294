//! This module holds `shaderlive completions`, which prints a shell's completion script.

use std::io::Write;

use anyhow::Result;
use clap::{Arg, Command, ValueHint};
use clap_complete::Shell;

/// This wrapper offers files where clap's script would offer options, and beside the commands that start with the same letters.
const BASH_FILES: &str = r#"
_shaderlive_with_files() {
    _shaderlive "$@"
    [[ $2 == -* ]] && return
    local word words=()
    for word in "${COMPREPLY[@]}"; do
        [[ $word == -* ]] || words+=("$word")
    done
    if ((COMP_CWORD == 1 && ${#words[@]})); then
        compopt -o filenames 2>/dev/null
        while IFS= read -r word; do words+=("$word"); done < <(compgen -f -- "$2")
    fi
    COMPREPLY=("${words[@]}")
}
complete -F _shaderlive_with_files -o bashdefault -o default shaderlive
"#;

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will read it
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: &Args, command: Command) -> Result<()> {
    let mut command = command.mut_args(hinted).mut_subcommands(|command| command.mut_args(hinted));
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "shaderlive", &mut script);
    let script = String::from_utf8(script)?;
    let names: Vec<&str> = command.get_subcommands().map(Command::get_name).collect();
    // clap's scripts take the first word for a command, but here it may be the window's path.
    let script = match args.shell {
        Shell::Bash => script + BASH_FILES,
        Shell::Zsh => zsh_with_path(&script, &names),
        Shell::Fish => script.replace(
            "\"__fish_shaderlive_needs_command\" -l",
            &format!("\"not __fish_seen_subcommand_from {}\" -l", names.join(" ")),
        ),
        _ => script,
    };
    Ok(std::io::stdout().write_all(script.as_bytes())?)
}

/// Without a hint, bash offers files for a number, and does not quote their names.
fn hinted(arg: Arg) -> Arg {
    match arg.get_value_hint() {
        _ if !arg.get_action().takes_values() => arg,
        ValueHint::AnyPath => arg.value_hint(ValueHint::FilePath),
        ValueHint::Unknown if arg.get_possible_values().is_empty() => arg.value_hint(ValueHint::Other),
        _ => arg,
    }
}

fn zsh_with_path(script: &str, commands: &[&str]) -> String {
    let script: String = script.split_inclusive('\n').filter(|line| !line.starts_with("'::path ")).collect();
    script
        .replace("case $line[2] in", &format!("case $line[1] in\n(^({})) _shaderlive ;;", commands.join("|")))
        .replace("$line[2]", "$line[1]")
        .replace(":: :_shaderlive_commands", ":: :{_shaderlive_commands; _files}")
        // With two colons, zsh completes no option after the paths of `check`.
        .replace("'*::paths", "'*:paths")
}
