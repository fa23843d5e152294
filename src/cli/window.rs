//! This module holds `shaderlive [PATH]`, which opens the application's window.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::options::{self, StartArgs};
use crate::app::{AppOptions, Catalog, ControllerOptions, Display, WindowOptions, folders};
use crate::controllers::LONGEST_FADE;
use crate::diagnostic;
use crate::export::{ExportSettings, Output};
use crate::files::disk;
use crate::link::LinkFolder;
use crate::ui::PictureSettings;

#[derive(clap::Args)]
pub struct Args {
    /// An effect, or a folder of them [default: your copy of the examples]
    path: Option<PathBuf>,
    /// The window's size in pixels
    #[arg(long, value_name = "WxH", value_parser = options::size)]
    size: Option<[u32; 2]>,
    /// Start with the picture alone; H brings the panel back
    #[arg(long)]
    no_panel: bool,
    /// Start in full screen. With --projector, it is that window which does
    #[arg(long)]
    fullscreen: bool,
    /// Open a second window with the picture alone, on another monitor if there is one
    #[arg(long)]
    projector: bool,
    /// Draw no more frames a second than this [default: the display's rate]
    #[arg(long, value_name = "N", value_parser = options::rate)]
    max_fps: Option<f64>,
    /// Draw the effect at this many times its size in the window: less is faster, and 2 smooths edges
    #[arg(long, value_name = "SCALE", value_parser = render_scale, default_value = "1")]
    render_scale: f64,
    /// Show only full pictures: no soft frames after a save or in a drag, and no previews
    #[arg(long)]
    no_soft_frames: bool,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    controllers: ControllerArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Performing")]
struct ControllerArgs {
    /// Listen for OSC on this UDP port: from this machine alone, unless an address is given, as in 0.0.0.0:9000
    #[arg(long, value_name = "[ADDRESS:]PORT", value_parser = address)]
    osc: Option<SocketAddr>,
    /// Listen to MIDI controllers
    #[arg(long)]
    midi: bool,
    /// Turn the microphone on, for @audio(input)
    #[arg(long)]
    microphone: bool,
    /// Turn the camera on, for @video(camera): the first, or as in --camera=/dev/video2
    #[arg(long, value_name = "DEVICE", require_equals = true)]
    camera: Option<Option<String>>,
    /// Start with the sound off; M turns it on
    #[arg(long)]
    mute: bool,
    /// How long a preset that is recalled by a key or a controller takes to arrive [default: 1]
    #[arg(long, value_name = "SECONDS", value_parser = fade)]
    fade: Option<Duration>,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let with_host = || text.to_socket_addrs().ok()?.next();
    let local = text.parse().ok().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    local.or_else(with_host).ok_or("expected a port such as 9000, or an address and a port such as 0.0.0.0:9000")
}

fn render_scale(text: &str) -> Result<f64, String> {
    let scale = Some(options::number(text)?).filter(|scale| (0.1..=2.0).contains(scale));
    scale.ok_or_else(|| "expected a scale from 0.1 to 2, such as 0.5".into())
}

fn fade(text: &str) -> Result<Duration, String> {
    let seconds = Some(options::number(text)?).filter(|seconds| (0.0..=LONGEST_FADE).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| format!("expected 0 to {LONGEST_FADE} seconds"))
}

impl ControllerArgs {
    fn into_options(self) -> ControllerOptions {
        let Self { osc, midi, microphone, camera, mute, fade } = self;
        ControllerOptions { osc, midi, microphone, camera: camera.is_some(), camera_name: camera.flatten(), mute, fade }
    }
}

pub fn run(args: Args) -> Result<()> {
    let catalog = match &args.path {
        Some(path) => Catalog::at(path)?,
        None => {
            let folder = folders::data()?.join("shaders");
            let starter = super::new::install_examples(&folder)?;
            diagnostic::say(format_args!("edit {} and save to see it change", starter.display()));
            Catalog::at(&starter)?
        }
    };
    if !catalog.current.exists() {
        let name = catalog.current.display();
        diagnostic::say(format_args!("{name} will show once it is saved; `shaderlive new` writes one to start from"));
    }
    let display = match Display::connect() {
        Ok(display) => display,
        Err(reason) => return preview(&args, &catalog.current, &reason),
    };
    let window_options = WindowOptions {
        size: args.size,
        fullscreen: args.fullscreen,
        projector: args.projector,
        max_fps: args.max_fps,
        device: args.start.device_options(),
    };
    let app_options = AppOptions {
        hides_panel: args.no_panel,
        picture: PictureSettings { render_scale: args.render_scale, soft_frames: !args.no_soft_frames },
        effect: args.start.effect_options(),
        controllers: args.controllers.into_options(),
        link_folder: Some(LinkFolder::of_user()),
    };
    display.run(window_options, app_options, catalog)
}

/// Draws each save into a file, since there is no display to open a window on.
fn preview(args: &Args, effect: &Path, reason: &str) -> Result<()> {
    let output = PathBuf::from(format!("{}.preview.png", disk::stem(effect)));
    diagnostic::say(format_args!("there is no display ({reason}), so each save is drawn into {}", output.display()));
    super::watch::run(
        effect,
        &args.start,
        &ExportSettings { size: args.size, ..ExportSettings::new(Output::plain(output)) },
    )
}
