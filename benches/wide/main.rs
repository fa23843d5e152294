//! This benchmark times every command and every feature of the window on a project of usual size, and with each of its
//! measures ten times as large. It prints a Markdown table.

mod commands;
#[path = "../common/mod.rs"]
mod common;
#[expect(dead_code, reason = "this benchmark only types")]
#[path = "../../tests/harness/editor.rs"]
mod editor;
#[path = "../../tests/harness/excess.rs"]
mod excess;
#[expect(dead_code, reason = "this benchmark needs no screen")]
#[path = "../../tests/harness/mod.rs"]
mod harness;
mod inputs;
mod limits;
mod project;
#[path = "../common/samples/mod.rs"]
mod samples;
mod window;

use std::time::Instant;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use shaderlive::internals::gpu::Gpu;

use common::milliseconds_since;
use project::{Measure, Project};

/// This holds milliseconds, by what was timed.
type Times = indexmap::IndexMap<&'static str, f64>;

#[derive(Parser)]
struct Args {
    /// The measures to make larger [default: all]
    #[arg(value_enum)]
    measures: Vec<Measure>,
    #[arg(long, default_value_t = 10)]
    times: usize,
    /// Time other kinds of input instead: Unity and ISF shaders, models, keys and gradients
    #[arg(long)]
    inputs: bool,
    /// Time the refusal of a file past each limit instead
    #[arg(long)]
    limits: bool,
    /// `cargo bench` passes it
    #[arg(long, hide = true)]
    bench: bool,
}

/// The timed runs follow one that is not counted. `work` is told which run it is.
fn median_time(runs: usize, mut work: impl FnMut(usize) -> Result<()>) -> Result<f64> {
    common::median_of(runs, |round| {
        let started = Instant::now();
        work(round).map(|()| milliseconds_since(started))
    })
}

/// A project that is past a stated limit gets no time, and neither does one that a format cannot hold.
fn refused(error: anyhow::Error) -> Result<f64> {
    let message = error.to_string();
    if message.contains("at most") || message.contains("cannot hold") { Ok(f64::NAN) } else { Err(error) }
}

fn cell(time: f64) -> String {
    if time.is_nan() { "refused".into() } else { format!("{time:.0$}", usize::from(time < 10.0)) }
}

fn main() -> Result<()> {
    let args = Args::parse();
    let home = tempfile::tempdir()?;
    if args.limits {
        return limits::table();
    }
    // SAFETY: no other thread exists yet.
    unsafe { std::env::set_var("XDG_STATE_HOME", home.path()) };
    let gpu = Gpu::headless()?;
    if args.inputs {
        return inputs::table(&gpu, args.times);
    }
    let measures = if args.measures.is_empty() { Measure::value_variants() } else { &args.measures };
    let time = |larger: Option<Measure>| {
        let folder = tempfile::tempdir()?;
        let mut times = Times::new();
        let project = Project::write(folder.path(), larger.map(|measure| (measure, args.times)))?;
        commands::time(&project, &mut times)?;
        window::time(&gpu, &project, &mut times)?;
        Ok((larger.map_or("usual".into(), |it| format!("{} {it:?}", project.count(it)).to_lowercase()), times))
    };
    let columns = [None].into_iter().chain(measures.iter().copied().map(Some)).map(time).collect::<Result<Vec<_>>>()?;
    let row = |name: &str, text: &dyn Fn(&(String, Times)) -> String| {
        println!("| {name} | {} |", columns.iter().map(text).collect::<Vec<_>>().join(" | "))
    };
    println!("{}\n", gpu.device.adapter_info().name);
    row("milliseconds", &|(title, _)| title.clone());
    row("---", &|_| "---:".into());
    for name in columns[0].1.keys() {
        row(name, &|(_, times)| cell(times[name]));
    }
    Ok(())
}
