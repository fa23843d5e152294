//! `shaderlive completions`

use std::io::Write;

use anyhow::Result;
use clap::{Arg, Command, ValueHint};
use clap_complete::Shell;

/// clap's script offers options where a file is due, and never a file beside a command of the same first letters.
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
    let script = match args.shell {
        Shell::Bash => script + BASH_FILES,
        Shell::Zsh => with_path_or_command(&script),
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

/// clap's script expects a path and then a command, but the first word is one or the other.
fn with_path_or_command(script: &str) -> String {
    let script: String = script.split_inclusive('\n').filter(|line| !line.starts_with("'::path ")).collect();
    script.replace("$line[2]", "$line[1]").replace(":: :_shaderlive_commands", ":: :{_shaderlive_commands; _files}")
}
