//! This benchmark times frames and reloads without a window. It prints Markdown tables of milliseconds.

mod baseline;
#[path = "../common/mod.rs"]
mod common;
mod editor;
mod edits;
mod effects;
#[expect(dead_code, reason = "the other benchmark makes its own edits")]
#[path = "../save_to_pixel/scene.rs"]
mod scene;
mod subject;
mod viewer;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use shaderlive::internals::gpu::Gpu;

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// Edits of the ray-marched scenes, beside a blocking rebuild
    Scenes,
    /// The same for the reference effects
    Edits,
    /// The same for each --file
    Files,
    /// Frames of the reference effects
    Reference,
    /// Typing, and dragging a number, in a long file
    Editor,
    /// Frames while a large file loads
    Loading,
}

#[derive(Parser)]
struct Args {
    #[arg(value_enum, default_values = ["scenes", "edits", "reference", "editor", "loading"])]
    parts: Vec<Part>,
    /// A native effect. It is edited in place, and put back
    #[arg(long, num_args = 1..)]
    file: Vec<PathBuf>,
    /// How many saves of each kind to time for each effect
    #[arg(long, default_value_t = 7)]
    saves: usize,
    /// The height of the 16:9 picture
    #[arg(long, default_value_t = 360)]
    height: u32,
    /// `cargo bench` passes it
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let folder = tempfile::tempdir()?;
    // SAFETY: no other thread exists yet.
    unsafe { std::env::set_var("XDG_STATE_HOME", folder.path()) };
    let gpu = Gpu::headless()?;
    let info = gpu.device.adapter_info();
    let size = [args.height * 16 / 9, args.height];
    println!("{} ({}), {} x {}\n", info.name, info.driver_info, size[0], size[1]);
    args.parts.iter().try_for_each(|part| match part {
        Part::Scenes => edits::table(&gpu, &edits::scenes(folder.path())?, size, args.saves),
        Part::Edits => edits::table(&gpu, &effects::write_reference(folder.path())?, size, args.saves),
        Part::Files => edits::table(&gpu, &args.file, size, args.saves),
        Part::Reference => effects::reference(&gpu, folder.path(), size),
        Part::Editor => editor::table(&gpu, folder.path(), size),
        Part::Loading => effects::large_files(&gpu, folder.path()),
    })
}
