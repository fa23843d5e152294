//! This benchmark times shader viewers from outside: from saving the file to the new pixel on an X screen.

mod answers;
mod dialect;
#[path = "../../tests/harness/editor.rs"]
mod editor;
mod footprint;
#[expect(dead_code, reason = "this benchmark moves no window")]
#[path = "../../tests/harness/mod.rs"]
mod harness;
mod scene;
mod soak;
mod trial;
mod typing;

use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Parser;
use harness::Save;
use scene::{Edit, Size};
use shaderlive::internals::dialect::Dialect;
use trial::{Timing, Trial, median};

/// Prints a Markdown table of median milliseconds. With peers, each is followed by how many times slower it is.
#[derive(Parser)]
struct Args {
    /// The build of shaderlive to time
    #[arg(long, default_value = env!("CARGO_BIN_EXE_shaderlive"), hide_default_value = true)]
    program: String,
    /// Another viewer's command line, with {} for the file. May be repeated
    #[arg(long)]
    peer: Vec<String>,
    #[arg(long, value_enum, value_delimiter = ',', default_value = "small,medium")]
    sizes: Vec<Size>,
    #[arg(long, value_enum, value_delimiter = ',', default_value = "number,numbers,code,undo,burst")]
    edits: Vec<Edit>,
    #[arg(long, value_enum, default_value = "in-place")]
    save: Save,
    /// What the scenes are written in, for every viewer
    #[arg(long, value_enum, default_value = "wgsl")]
    dialect: Dialect,
    /// How many saves to time for each kind of edit
    #[arg(long, default_value_t = 15)]
    saves: usize,
    /// Seconds between saves [default: twice the viewer's start-up, and 1.1 at least]
    #[arg(long)]
    pause: Option<f64>,
    /// Measure `check`, idle load, and memory over 10,000 saves instead
    #[arg(long)]
    footprint: bool,
    /// Measure the language server, and a window that it sends the typing to, instead
    #[arg(long, value_enum, value_delimiter = ',')]
    lsp: Vec<ServerMeasure>,
    /// `cargo bench` passes it
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ServerMeasure {
    /// Completion, hover and problems, at 1,000 and 10,000 lines
    Answers,
    /// Saves that come 300 ms after the last key
    Saves,
    /// Ten keys a second for a minute
    Minute,
}

fn measure_server(args: &Args) -> Result<()> {
    for measure in &args.lsp {
        match measure {
            ServerMeasure::Answers => answers::report(&args.program)?,
            ServerMeasure::Saves => typing::report_saves(&args.program, &args.sizes, args.saves, args.save)?,
            ServerMeasure::Minute => typing::report_minute(&args.program, Size::Medium)?,
        }
        println!();
    }
    Ok(())
}

/// Returns each row's title and median. After a lost save the screen and the file differ, so the rest have none.
fn measure(command: &[String], size: Size, args: &Args) -> Result<Vec<(String, Option<f64>)>> {
    let startups = (0..5).map(|_| Ok(Trial::start(command, size, args.dialect)?.startup)).collect::<Result<_>>()?;
    let mut rows = vec![("start: first picture".to_owned(), median(startups))];
    let mut trial = Some(Trial::start(command, size, args.dialect)?);
    for &edit in &args.edits {
        let mut times = Vec::new();
        while let Some(running) = trial.as_mut().filter(|_| times.len() < args.saves) {
            // Of random length, so that a viewer is met at any phase of its frames.
            let pause = args.pause.unwrap_or((2.0 * running.startup.as_secs_f64()).max(1.1));
            sleep(Duration::from_secs_f64(pause + 0.5 * fastrand::f64()));
            match running.time(edit, args.save)? {
                Some(time) => times.push(time),
                None => (trial, times) = (None, Vec::new()),
            }
        }
        let column = |part: fn(&Timing) -> Duration| median(times.iter().map(part).collect());
        let name = format!("{edit:?}").to_lowercase();
        rows.push((format!("{name}: first picture"), column(|time| time.first)));
        rows.push((format!("{name}: sharp picture"), column(|time| time.sharp)));
        rows.extend(
            (edit == Edit::Code).then(|| (format!("{name}: longest pause"), column(|time| time.longest_pause))),
        );
    }
    Ok(rows)
}

fn main() -> Result<()> {
    let args = Args::parse();
    if !args.lsp.is_empty() {
        return measure_server(&args);
    }
    let [width, height] = dialect::window_size(args.dialect);
    let size = format!("{width}x{height}");
    let mut viewers = vec![[&args.program, "{}", "--size", &size, "--no-panel"].map(String::from).to_vec()];
    if args.footprint {
        return footprint::report(&viewers[0]);
    }
    for peer in &args.peer {
        viewers.push(shlex::split(peer).filter(|words| !words.is_empty()).context("--peer needs a command line")?);
    }
    let names: Vec<_> =
        viewers.iter().map(|command| shaderlive::internals::files::disk::stem(command[0].as_ref())).collect();
    println!("| scene | edit | {} |\n|---|---|{}", names.join(" | "), "---:|".repeat(names.len()));
    for &size in &args.sizes {
        let columns = viewers.iter().map(|command| measure(command, size, &args)).collect::<Result<Vec<_>>>()?;
        for (row, (title, ours)) in columns[0].iter().enumerate() {
            let cell = |(index, column): (usize, &Vec<(String, Option<f64>)>)| match (column[row].1, ours) {
                (Some(time), Some(ours)) if index > 0 => format!("{time:.1} ({:.2}x)", time / ours),
                (Some(time), _) => format!("{time:.1}"),
                (None, _) => "save lost".to_owned(),
            };
            let cells: Vec<_> = columns.iter().enumerate().map(cell).collect();
            println!("| {} | {title} | {} |", format!("{size:?}").to_lowercase(), cells.join(" | "));
        }
    }
    Ok(())
}
