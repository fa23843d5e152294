//! `shaderlive render`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::Reported;
use super::options::{self, Start};
use crate::compile::{Plan, Program};
use crate::diagnostic::{self, Diagnostic};
use crate::effect::Effect;
use crate::export::{Shot, Still};
use crate::params::Mouse;
use crate::source::{Source, disk};

pub const DEFAULT_SIZE: [u32; 2] = [1280, 720];

#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
    /// The PNG file to write
    #[arg(short, long, value_name = "OUT", value_parser = output)]
    output: PathBuf,
    /// In pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = options::size)]
    size: Option<[u32; 2]>,
    /// In seconds
    #[arg(long, value_name = "T", default_value = "0", value_parser = options::number, allow_negative_numbers = true)]
    time: f64,
    /// The rate at which an effect with state is stepped to that time [default: its @fps, or 60]
    #[arg(long, value_name = "N", value_parser = options::rate)]
    fps: Option<f64>,
    /// The pointer, in pixels from the top left [default: the centre]
    #[arg(long, value_name = "X,Y[,down]", value_parser = mouse, allow_hyphen_values = true)]
    mouse: Option<Mouse>,
    /// Keep running, and write the file again at each save
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    start: Start,
}

fn output(text: &str) -> Result<PathBuf, &'static str> {
    if disk::has_ending(Path::new(text), "png") { Ok(text.into()) } else { Err("the name must end in .png") }
}

fn mouse(text: &str) -> Result<Mouse, String> {
    let (x, y, down) = match text.split(',').map(str::trim).collect::<Vec<_>>()[..] {
        [x, y] => (x, y, false),
        [x, y, state] if state.eq_ignore_ascii_case("down") => (x, y, true),
        _ => return Err("expected X,Y or X,Y,down".into()),
    };
    let position = Some([options::number(x)?, options::number(y)?]);
    Ok(Mouse { position, press: position.filter(|_| down), down })
}

pub fn run(args: Args) -> Result<()> {
    let shot = Shot {
        size: args.size.unwrap_or(DEFAULT_SIZE),
        time: args.time,
        fps: args.fps,
        mouse: args.mouse.unwrap_or_default(),
    };
    if args.file.is_dir() {
        bail!("`{}` is a folder; name one effect in it", args.file.display());
    }
    if args.watch {
        return super::watch::run(&args.file, &args.start, &args.output, shot);
    }
    let (mut tuning, gpu) = (args.start.fixed(&args.file)?, args.start.gpu()?);
    let effect =
        super::effect_of(Effect::analyse(Source::load(&args.file), tuning.look().backdrop(), gpu.capabilities()))?;
    tuning.adopt(effect.clone());
    let problems: Vec<Diagnostic> = tuning.problems().cloned().collect();
    if problems.iter().any(Diagnostic::is_error) {
        return Err(Reported::WrongCall.after(&problems));
    }
    diagnostic::say_all(&problems);
    gpu.limits.check(&effect, tuning.values(), shot.size, 0)?;
    let program = Program::build(&gpu, &Plan::new(effect, tuning.values().clone(), gpu.driver)?)?;
    Ok(Still::new(gpu).draw(&Arc::new(program), tuning.values(), shot)?.save_png(&args.output)?)
}
