//! This benchmark times saves and frames, most of them without a window. It prints Markdown tables of milliseconds.

mod baseline;
#[path = "../common/mod.rs"]
mod common;
mod editing;
mod editor;
mod effects;
#[expect(dead_code, reason = "this benchmark needs only the screen")]
#[path = "../../tests/harness/mod.rs"]
mod harness;
mod heavy;
mod interpreter;
mod keys;
mod models;
mod places;
mod projector;
mod real_window;
mod report;
#[path = "../common/samples/mod.rs"]
mod samples;
mod saves;
#[expect(dead_code, reason = "the other benchmark makes its own edits")]
#[path = "../save_to_pixel/scene.rs"]
mod scene;
mod texel;
mod translation;
mod viewer;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use shaderlive::internals::gpu::Gpu;

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// Opening and editing shaders that cover the window, beside a blocking rebuild
    Saves,
    /// Frames of the panel and the editor, while a shader takes 200 ms a frame
    Heavy,
    /// The same through the real window. It needs Xvfb, and a driver that can show a window there
    Window,
    /// Pictures a second in the real window, without the projector and with it. It needs the same
    Projector,
    /// Each --file drawn by the interpreter at full size, beside its exact build
    Interpreter,
    /// Making bytecode for ray marchers of 100 to 10,000 lines
    Bytecode,
    /// Translating 1,000 lines of other tools' shaders
    Translation,
    /// Frames of the reference effects
    Reference,
    /// Typing, and dragging a number, in a long file
    Editor,
    /// Frames while a large file loads
    Loading,
    /// The frame thread's time for animated models with many vertices or parts
    Models,
    /// Frames with 1,000 and 10,000 keyframes, and the timeline open
    Keys,
}

#[derive(Parser)]
struct Args {
    #[arg(value_enum, default_values = ["saves", "heavy", "reference", "editor", "loading"])]
    parts: Vec<Part>,
    /// Effects of one pass that covers the window, for `saves` [default: some scenes and examples]
    #[arg(long, num_args = 1..)]
    file: Vec<PathBuf>,
    /// Stop once this many of the files have been measured
    #[arg(long)]
    count: Option<NonZeroUsize>,
    /// How many saves of each kind to time for each effect
    #[arg(long, default_value = "3")]
    saves: NonZeroUsize,
    /// Decides where the edits go. Their values differ in every run, or the driver's cache would hold them
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The height of the 16:9 picture, or for `heavy`, of the window
    #[arg(long, default_value_t = 360)]
    height: u32,
    /// The build of shaderlive that `window` and `projector` start
    #[arg(long, default_value = env!("CARGO_BIN_EXE_shaderlive"), hide_default_value = true)]
    program: PathBuf,
    /// `cargo bench` passes it
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let temporary = tempfile::tempdir()?;
    let folder = temporary.path();
    // SAFETY: no other thread exists yet.
    unsafe { std::env::set_var("XDG_STATE_HOME", folder) };
    let gpu = Gpu::headless()?;
    let info = gpu.device.adapter_info();
    let size = [args.height * 16 / 9, args.height];
    println!("{} ({}), {} x {}", info.name, info.driver_info, size[0], size[1]);
    args.parts.iter().try_for_each(|part| match part {
        Part::Saves => {
            let files = if args.file.is_empty() { effects::write_covering(folder, size)? } else { args.file.clone() };
            let count = args.count.map_or(files.len(), NonZeroUsize::get);
            report::saves(&gpu, &files, count, &saves::Settings { size, saves: args.saves.get(), seed: args.seed })
        }
        Part::Heavy => heavy::without_display(&gpu, folder, size),
        Part::Window => real_window::table(&gpu, folder, &args.program),
        Part::Projector => projector::table(folder, &args.program),
        Part::Interpreter => interpreter::table(&gpu, &args.file, size),
        Part::Bytecode => interpreter::growth(&gpu),
        Part::Translation => translation::table(),
        Part::Reference => effects::reference(&gpu, folder, size),
        Part::Editor => editor::table(&gpu, folder, size),
        Part::Keys => keys::table(&gpu, folder),
        Part::Models => models::table(&gpu, folder),
        Part::Loading => effects::large_files(&gpu, folder),
    })?;
    drop(temporary);
    shaderlive::internals::cli::exit(0)
}
