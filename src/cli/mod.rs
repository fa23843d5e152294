//! The commands, one file each.

mod bundle;
mod check;
mod completions;
mod help;
mod import;
mod new;
mod options;
mod pick;
mod progress;
mod reading;
mod reflect;
mod render;
mod slip;
mod watch;
mod window;

use std::io::Write;
use std::sync::Arc;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::app::terminal;
use crate::diagnostic::{self, Diagnostic};
use crate::effect::{Effect, Report};
use crate::params::Values;

/// Live-code WGSL effects: save a shader, see it at once, tune it, keep the look.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = help::WINDOW)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: window::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Draw an effect into a file, without a window
    #[command(after_help = help::RENDER)]
    Render(Box<render::Args>),
    /// Report what is wrong with effects and their presets; needs no GPU
    #[command(after_help = help::CHECK)]
    Check(check::Args),
    /// Print an effect's parameters, resources and passes as JSON, or its uniforms as Rust; needs no GPU
    #[command(after_help = help::REFLECT)]
    Reflect(reflect::Args),
    /// Write a new effect to start from
    #[command(after_help = help::NEW)]
    New(new::Args),
    /// Write another tool's shader as an effect to edit
    #[command(after_help = help::IMPORT)]
    Import(import::Args),
    /// Write an effect as one file of WGSL, GLSL, HLSL, MSL or SPIR-V
    #[command(after_help = help::BUNDLE)]
    Bundle(bundle::Args),
    /// Print the script that makes a shell complete these commands
    #[command(after_help = help::COMPLETIONS)]
    Completions(completions::Args),
}

/// A failure whose problems have been printed already.
#[derive(Clone, Copy, Debug)]
enum Reported {
    Errors = 1,
    WrongCall = 2,
    /// As a shell reports Ctrl+C.
    Interrupted = 130,
}

impl std::fmt::Display for Reported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{self:?}")
    }
}

impl std::error::Error for Reported {}

impl Reported {
    fn after(self, problems: &[Diagnostic]) -> anyhow::Error {
        diagnostic::say_all(problems);
        self.into()
    }
}

/// The commands and their options, with their help.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Runs the command line, and ends the process.
pub fn run() -> ! {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // Outside a desktop session, Mesa's device-select layer prints an "error" that is none.
        // SAFETY: no other thread exists yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    let cli = parse();
    let outcome = match cli.command {
        Some(Command::Render(args)) => off_main_thread(|| render::run(*args)),
        Some(Command::Check(args)) => off_main_thread(move || check::run(&args)),
        Some(Command::Reflect(args)) => off_main_thread(move || reflect::run(&args)),
        Some(Command::Import(args)) => off_main_thread(move || import::run(&args)),
        Some(Command::Bundle(args)) => off_main_thread(move || bundle::run(&args)),
        Some(Command::New(args)) => new::run(&args),
        Some(Command::Completions(args)) => completions::run(&args, command()),
        None => window::run(cli.window),
    };
    exit(outcome.map_or_else(|error| report(&error), |()| 0))
}

fn parse() -> Cli {
    let words: Vec<String> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let parsed = Cli::try_parse();
    if let Some(message) = slip::explain(&command(), &words, parsed.as_ref().err()) {
        diagnostic::say(format_args!("error: {message}"));
        exit(Reported::WrongCall as i32);
    }
    parsed.unwrap_or_else(|error| error.exit())
}

/// The main thread's stack is too small for naga.
fn off_main_thread(command: impl FnOnce() -> Result<()> + Send + 'static) -> Result<()> {
    crate::stack::spawn("command", command)?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Prints `error`, and returns the exit status for it.
fn report(error: &anyhow::Error) -> i32 {
    if let Some(&reported) = error.downcast_ref::<Reported>() {
        return reported as i32;
    }
    // As in `shaderlive reflect a.wgsl | head`, which is no fault.
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) {
        return 1;
    }
    terminal::print_error(error);
    1
}

/// A build may still be inside the driver. Waiting for it would take seconds, and Mesa's exit
/// handlers would tear the compiler down under it, so on Linux they are skipped.
fn exit(status: i32) -> ! {
    let _ = std::io::stdout().flush();
    // SAFETY: `_exit` takes no pointers, and every file of ours is written by now.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::_exit(status)
    }
    #[cfg(not(target_os = "linux"))]
    std::process::exit(status)
}

/// Prints the report's problems, and fails if they leave no effect.
fn effect_of(report: Report) -> Result<Arc<Effect>> {
    diagnostic::say_all(&report.problems);
    Ok(report.effect.ok_or(Reported::Errors)?)
}

/// Like [`effect_of`], but a stand-in that the values replace gets no warning.
fn effect_with_values(
    mut report: Report,
    values_for: impl FnOnce(&Arc<Effect>) -> Result<Values>,
) -> Result<(Arc<Effect>, Values)> {
    let mut stand_ins: Vec<_> = report.problems.extract_if(.., |problem| problem.stand_in_slot().is_some()).collect();
    let effect = effect_of(report)?;
    let values = values_for(&effect)?;
    stand_ins.retain(|warning| !values.answers(warning));
    diagnostic::say_all(&stand_ins);
    Ok((effect, values))
}
