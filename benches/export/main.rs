//! This benchmark times an export against each of its stages alone, and against a loop that does them in turn.

mod memory;
mod stages;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;
use shaderlive::internals::diagnostic::File;
use shaderlive::internals::effect::Effect;
use shaderlive::internals::export::{ExportJob, ExportSettings, ExportSource, Output};
use shaderlive::internals::gpu::Gpu;
use shaderlive::internals::params::UserValues;
use shaderlive::internals::source::{Source, embedded};

#[derive(Parser)]
struct Args {
    /// The examples to export
    #[arg(default_value = "rain")]
    examples: Vec<String>,
    /// The height of the 16:9 picture
    #[arg(long, default_value_t = 1080)]
    height: u32,
    #[arg(long, default_value_t = 600)]
    frames: u64,
    /// The endings of the formats to write
    #[arg(long, value_delimiter = ',', default_value = "png,mp4")]
    formats: Vec<String>,
    /// The loop that does the stages in turn is slow, so it is timed on this many frames and scaled up
    #[arg(long, default_value_t = 100)]
    loop_frames: u64,
    /// Memory is followed through ten times the frames, of the first example; 0 leaves that out
    #[arg(long, default_value_t = 10)]
    memory_times: u64,
    /// Where to write [default: the temporary folder]
    #[arg(long)]
    folder: Option<PathBuf>,
    /// `cargo bench` passes it
    #[arg(long, hide = true)]
    bench: bool,
}

/// This is an example that is ready to be exported in any length.
pub struct Subject {
    pub gpu: Gpu,
    script: ExportSource,
    size: [u32; 2],
    output: Output,
}

impl Subject {
    fn new(gpu: &Gpu, example: &str, size: [u32; 2], path: &Path) -> Result<Self> {
        let (_, text) = embedded::examples().find(|(name, _)| *name == example).context("there is no such example")?;
        let report = Effect::analyse(Source::join(File::new(example, text)), None, gpu.capabilities());
        let effect = report.effect.context("the example does not stand alone")?;
        let script = ExportSource::build(gpu, &effect, UserValues::default().values(&effect), None)?;
        Ok(Self { gpu: gpu.clone(), script, size, output: Output::new(path).map_err(anyhow::Error::msg)? })
    }

    pub fn job(&self, frames: u64) -> Result<ExportJob> {
        let settings = ExportSettings {
            size: Some(self.size),
            frames: Some(0..frames),
            ..ExportSettings::new(self.output.clone())
        };
        ExportJob::new(&self.gpu, ExportSource::new(self.script.program.clone(), self.script.values.clone()), &settings)
    }

    /// Removes what has been written, so that no run pays for replacing it.
    pub fn tidy(&self) {
        if let Some(folder) = self.output.path.parent() {
            let _ = std::fs::remove_dir_all(folder);
        }
    }
}

fn main() -> Result<()> {
    shaderlive::internals::stack::spawn("bench", || run(&Args::parse()))?
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn run(args: &Args) -> Result<()> {
    let gpu = Gpu::headless()?;
    let folder = tempfile::tempdir_in(args.folder.clone().unwrap_or_else(std::env::temp_dir))?;
    let info = gpu.device.adapter_info();
    let size = [args.height * 16 / 9, args.height];
    let cores = std::thread::available_parallelism()?;
    println!(
        "{} ({}), {cores} cores, {} frames of {} x {}\n",
        info.name, info.driver_info, args.frames, size[0], size[1]
    );
    let subject = |example: &str, ending: &str| {
        let name = if matches!(ending, "png" | "exr") { "%05d" } else { "all" };
        Subject::new(&gpu, example, size, &folder.path().join(format!("out/{name}.{ending}")))
    };
    println!(
        "Seconds.\n\n| example | format | render | readback | encode | export | over the slowest | in turn | in turn over export |"
    );
    println!("|---|---|---:|---:|---:|---:|---:|---:|---:|");
    for example in &args.examples {
        for ending in &args.formats {
            let row = stages::compare(&subject(example, ending)?, args.frames, args.loop_frames.min(args.frames));
            println!("| {example} | {ending} | {} |", row.unwrap_or_else(|error| format!("{error:#}")));
        }
    }
    if args.memory_times > 0 {
        memory::follow(&subject(&args.examples[0], &args.formats[0])?, args.frames, args.memory_times)?;
    }
    Ok(())
}
