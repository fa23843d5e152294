//! This module parses the command line, runs the command, and ends the process with its status.

use std::io::Write;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use super::failure::{Reported, report};
use super::{bundle, check, completions, help, import, lsp, new, reflect, render, usage_errors, window};
use crate::diagnostic;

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
    /// Serve an editor as its language server; needs no GPU
    #[command(after_help = help::LSP)]
    Lsp(lsp::Args),
    /// Print the script that makes a shell complete these commands
    #[command(after_help = help::COMPLETIONS)]
    Completions(completions::Args),
}

/// Returns the commands and their options, with their help.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Runs the command line, and ends the process.
pub fn run() -> ! {
    let cli = parse();
    let outcome = match cli.command {
        Some(Command::Render(args)) => off_main_thread(|| render::run(*args)),
        Some(Command::Check(args)) => off_main_thread(move || check::run(&args)),
        Some(Command::Reflect(args)) => off_main_thread(move || reflect::run(&args)),
        Some(Command::Import(args)) => off_main_thread(move || import::run(&args)),
        Some(Command::Bundle(args)) => off_main_thread(move || bundle::run(&args)),
        Some(Command::Lsp(args)) => off_main_thread(move || lsp::run(args)),
        Some(Command::New(args)) => new::run(&args),
        Some(Command::Completions(args)) => completions::run(&args, command()),
        None => window::run(cli.window),
    };
    exit(outcome.map_or_else(|error| report(&error), |()| 0))
}

fn parse() -> Cli {
    let words: Vec<String> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let parsed = Cli::try_parse();
    if let Some(message) = usage_errors::explain(&command(), &words, parsed.as_ref().err()) {
        diagnostic::say(format_args!("error: {message}"));
        exit(Reported::WrongCall as i32);
    }
    parsed.unwrap_or_else(|error| error.exit())
}

/// The main thread's stack is too small for naga.
fn off_main_thread(command: impl FnOnce() -> Result<()> + Send + 'static) -> Result<()> {
    crate::stack::spawn("command", command)?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// A build may still be inside the driver. Waiting for it would take seconds, and the driver's exit
/// handlers would tear its compiler down under it, so they are skipped.
pub fn exit(status: i32) -> ! {
    let _ = std::io::stdout().flush();
    exit_without_handlers(status)
}

#[cfg(unix)]
fn exit_without_handlers(status: i32) -> ! {
    // SAFETY: `_exit` takes no pointers, and every file of ours is written by now.
    unsafe { libc::_exit(status) }
}

#[cfg(windows)]
fn exit_without_handlers(status: i32) -> ! {
    use std::os::windows::raw::HANDLE;
    unsafe extern "system" {
        fn GetCurrentProcess() -> HANDLE;
        fn TerminateProcess(process: HANDLE, status: u32) -> i32;
    }
    // SAFETY: the handle is this process's own, and every file of ours is written by now.
    unsafe { TerminateProcess(GetCurrentProcess(), status.cast_unsigned()) };
    std::process::exit(status)
}
