//! Times frames and reloads without a window. Prints Markdown tables of milliseconds.

mod effects;
mod viewer;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use shaderlive::gpu::Gpu;

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// Frames of the reference effects, and a number edit in each
    Reference,
    /// Host time as the passes grow
    Passes,
    /// Frames while a large file loads
    Loading,
}

#[derive(Parser)]
struct Args {
    #[arg(value_enum, default_values = ["reference", "passes", "loading"])]
    parts: Vec<Part>,
    /// Of a 16:9 picture
    #[arg(long, default_value_t = 360)]
    height: u32,
    /// `cargo bench` passes it
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let (args, gpu, folder) = (Args::parse(), Gpu::headless()?, tempfile::tempdir()?);
    let (info, size) = (gpu.adapter.get_info(), [args.height * 16 / 9, args.height]);
    println!("{} ({}), {} x {}\n", info.name, info.driver_info, size[0], size[1]);
    args.parts.iter().try_for_each(|part| match part {
        Part::Reference => effects::reference(&gpu, folder.path(), size),
        Part::Passes => effects::many_passes(&gpu, folder.path()),
        Part::Loading => effects::large_files(&gpu, folder.path()),
    })
}
