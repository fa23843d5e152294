//! This module holds `shaderlive render`, which draws an effect into a file.

use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use super::failure::{Reported, report};
use super::options::{self, StartArgs};
use super::reading::{effect_with_values, preset_file, values_of};
use super::{pick, progress, watch};
use crate::app::{EffectOptions, Interrupt};
use crate::diagnostic;
use crate::effect::{CanvasShape, Effect};
use crate::export::{ExportJob, ExportSettings, ExportSource, Exporter, LARGEST_SIDE, Output, SpriteSheet};
use crate::files::{access, number};
use crate::params::Mouse;
use crate::source::{Options, Source, folder};

#[derive(clap::Args)]
pub struct Args {
    /// An effect, or another tool's shader
    file: PathBuf,
    /// The file to write. Its name picks the format: a.png, a.exr, a_%04d.png, a_%04d.exr, a.gif, a.mp4, a.webm or a.mov (ProRes)
    #[arg(short, long, value_name = "OUT", value_parser = |text: &str| Output::new(text), allow_hyphen_values = true, required_unless_present = "pick")]
    #[arg(value_hint = clap::ValueHint::FilePath)]
    output: Option<Output>,
    /// The size in pixels [default: that of its @canvas, or of the video or image behind it, or 1280x720]
    #[arg(long, value_name = "WxH", value_parser = |text: &str| options::size_up_to(text, LARGEST_SIDE))]
    size: Option<[u32; 2]>,
    /// Write a sprite sheet, with frames spread evenly over the length. --size is one cell's
    #[arg(long, value_name = "COLUMNSxROWS", value_parser = sheet, conflicts_with = "pick")]
    sheet: Option<SpriteSheet>,
    /// The time of the picture, or of the first frame, in seconds
    #[arg(long, value_name = "T", default_value = "0", value_parser = options::number, allow_negative_numbers = true)]
    time: f64,
    /// The length in seconds [default: that of the video behind the effect, or of its loop, or of its sound, or 10]
    #[arg(long, value_name = "S", value_parser = options::seconds)]
    duration: Option<f64>,
    /// Only these frames, counted from time 0: A is included, and B is not
    #[arg(long, value_name = "A..B", value_parser = frames)]
    frames: Option<Range<u64>>,
    /// Frames a second, at which an effect with state is stepped too [default: the video's, or its @fps, or 60]
    #[arg(long, value_name = "N", value_parser = options::rate)]
    fps: Option<f64>,
    /// Blend to this preset, from the first frame to the last
    #[arg(long, value_name = "NAME|FILE", conflicts_with = "watch")]
    to_preset: Option<PathBuf>,
    /// Keep transparency; the screen then starts clear, not black
    #[arg(long)]
    alpha: bool,
    /// Bits a channel, for PNG
    #[arg(long, value_name = "BITS", default_value = "8", value_parser = ["8", "16"])]
    depth: String,
    /// Draw N x N pixels for each one, and average them
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u32).range(1..=8))]
    supersample: u32,
    /// The quality of MP4 and WebM; lower is better [default: 18 and 26]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=51))]
    crf: Option<u8>,
    /// Draw in tiles of at most N pixels a side [default: only where the picture is too large for the device]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(16..))]
    tile: Option<u32>,
    /// Give up on an ffmpeg that takes no frame and writes nothing for this long [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds)]
    stall_timeout: Option<f64>,
    /// The pointer, in pixels from the top left [default: the centre]
    #[arg(long, value_name = "X,Y[,down]", value_parser = mouse, allow_hyphen_values = true)]
    mouse: Option<Mouse>,
    /// Print that pixel's colour, and every value on the way to it, as JSON
    #[arg(long, value_name = "X,Y", value_parser = pixel, conflicts_with_all = ["watch", "to_preset"])]
    pick: Option<[u32; 2]>,
    /// The fragment pass to pick in [default: the last that draws on the screen there]
    #[arg(long, value_name = "NAME", requires = "pick")]
    pass: Option<String>,
    /// Keep running, and write the file again at each save
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    start: StartArgs,
}

impl Args {
    fn settings(&self) -> ExportSettings {
        let Self { size, time, duration, fps, alpha, supersample, crf, tile, .. } = *self;
        let patience = self.stall_timeout.map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        let mut output = self.output.clone().unwrap_or_else(|| Output::plain(""));
        output.sheet = self.sheet;
        output.alpha = alpha;
        output.deep = self.depth == "16";
        output.crf = crf;
        output.patience = patience.unwrap_or(output.patience);
        let frames = self.frames.clone();
        let mouse = self.mouse.unwrap_or_default();
        ExportSettings { output, size, time, duration, frames, fps, mouse, supersample, tile }
    }
}

fn frames(text: &str) -> Result<Range<u64>, &'static str> {
    let number = |text: &str| text.trim().parse::<u32>().ok().map(u64::from);
    let range = text.split_once("..").and_then(|(first, end)| Some(number(first)?..number(end)?));
    range.filter(|range| !range.is_empty()).ok_or("expected A..B with B above A, such as 0..600")
}

fn sheet(text: &str) -> Result<SpriteSheet, &'static str> {
    let [columns, rows] = options::size_up_to(text, u32::MAX).map_err(|_| "expected COLUMNSxROWS, such as 8x4")?;
    Ok(SpriteSheet { columns, rows })
}

fn pixel(text: &str) -> Result<[u32; 2], &'static str> {
    let pixel = text.split_once(',').and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    pixel.ok_or("expected X,Y in whole pixels from the top left, such as 640,360")
}

fn mouse(text: &str) -> Result<Mouse, String> {
    let (x, y, down) = match text.split(',').map(str::trim).collect::<Vec<_>>()[..] {
        [x, y] => (x, y, false),
        [x, y, state] if state.eq_ignore_ascii_case("down") => (x, y, true),
        _ => return Err(format!("expected X,Y or X,Y,down{}", number::advice(text))),
    };
    Ok(Mouse::at([options::number(x)?, options::number(y)?], down))
}

pub fn run(mut args: Args) -> Result<()> {
    args.file = folder::shader_at(&args.file);
    let mut settings = args.settings();
    if let Err(fault) = settings.check() {
        report(&fault);
        return Err(Reported::WrongCall.into());
    }
    if args.file.is_dir() {
        bail!("`{}` is a folder; name one effect in it", args.file.display());
    }
    settings.output.path = access::named_by_user(&settings.output.path)?;
    let presets = [&args.start.preset, &args.to_preset].map(|preset| preset_file(&args.file, preset.as_deref()));
    // The job checks the effect's files, but knows the presets only by their values.
    if !settings.output.is_sequence() {
        access::Inputs::new(presets.into_iter().flatten()).check(&settings.output.path)?;
    }
    if args.watch {
        return watch::run(&args.file, &args.start, &settings);
    }
    let options = args.start.effect_options();
    let from = options.fixed_values(&args.file)?;
    let gpu = args.start.device_options().open_headless()?;
    let to = args
        .to_preset
        .map(|preset| EffectOptions { preset: Some(preset), ..options }.fixed_values(&args.file))
        .transpose()?;
    let backdrop = from.user_values().backdrop();
    ensure!(
        to.iter().all(|to| to.user_values().backdrop() == backdrop),
        "the presets have different backdrops; give both one with `--over`"
    );
    let analyse = |shape| {
        let source = Source::open(&args.file, &Options { size: settings.drawn_size(shape), ..from.options.clone() });
        Effect::analyse(source, backdrop, gpu.capabilities())
    };
    let mut analysis = analyse(CanvasShape::Free);
    // Some dialects have the size in their text, and the canvas is known only once that has been read.
    let sized = analysis.effect.as_ref().filter(|effect| effect.layers().iter().any(|layer| layer.source.uses_size));
    if let Some(shape) = sized.map(|effect| from.user_values().values_if_adopted(effect).canvas(effect).shape)
        && shape != CanvasShape::Free
    {
        analysis = analyse(shape);
    }
    let (effect, from) = effect_with_values(analysis, |effect| values_of(from, effect))?;
    let to = to.map(|to| values_of(to, &effect)).transpose()?;
    let settings = settings.for_canvas(from.canvas(&effect));
    let script = ExportSource::build(&gpu, &effect, from, to)?;
    diagnostic::say_all(&script.program.file_warnings());
    if let Some(pixel) = args.pick {
        pick::run(&gpu, &script, &settings, pixel, args.pass.as_deref())?;
    }
    if args.output.is_none() {
        return Ok(());
    }
    let job = ExportJob::new(&gpu, script, &settings)?;
    if let Some(warning) = job.warning() {
        diagnostic::say(format_args!("warning: {warning}"));
    }
    let started = Instant::now();
    progress::export(&mut Exporter::new(gpu), &job, &Interrupt::install()?)?;
    if !job.output.is_still() {
        let path = job.output.path.display();
        let seconds = started.elapsed().as_secs_f64();
        diagnostic::say(format_args!("wrote {path} ({job}) in {seconds:.1} s"));
    }
    Ok(())
}
