//! `shaderlive [PATH]`: the winit loop.

mod app;
mod canvas;
mod catalog;
mod desk;
mod editor;
mod pacer;
mod studio;
mod workshop;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::WindowId;

use super::options::{self, Start};
use crate::diagnostic;
use crate::export::{Output, Settings};
use crate::files::disk;
use app::App;
pub use catalog::Catalog;
pub use studio::{Studio, Surroundings};

/// Asks for [`Studio::woken`] to be called. Any thread may.
pub type Waker = Arc<dyn Fn() + Send + Sync>;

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
    /// Start in full screen
    #[arg(long)]
    fullscreen: bool,
    /// Draw no more frames a second than this [default: the display's rate]
    #[arg(long, value_name = "N", value_parser = options::rate)]
    max_fps: Option<f64>,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    desk: desk::Args,
}

pub fn run(args: Args) -> Result<()> {
    let catalog = match &args.path {
        Some(path) => Catalog::at(path)?,
        None => {
            let folder = super::folders::data()?.join("shaders");
            let starter = super::new::install_examples(&folder)?;
            diagnostic::say(format_args!("edit {} and save to see it change", starter.display()));
            Catalog::at(&starter)?
        }
    };
    if !catalog.current.exists() {
        let name = catalog.current.display();
        diagnostic::say(format_args!("{name} will show once it is saved; `shaderlive new` writes one to start from"));
    }
    let event_loop = match EventLoop::new() {
        Ok(event_loop) => event_loop,
        Err(error) => return preview(&args, &catalog.current, &error.to_string()),
    };
    let proxy = event_loop.create_proxy();
    let mut handler =
        Handler { waiting: Some((args, catalog, Arc::new(move || _ = proxy.send_event(())))), app: Ok(None) };
    let ended = event_loop.run_app(&mut handler);
    // Also when the display has gone, since a recording may be left to finish.
    handler.app?.into_iter().for_each(App::close);
    ended.map_err(|_| anyhow!("the display has closed"))
}

/// Stands in for the window where there can be none.
fn preview(args: &Args, effect: &Path, reason: &str) -> Result<()> {
    // winit starts it with a place in its own source.
    let reason = reason.split_once(": ").map_or(reason, |(_, reason)| reason).trim_end_matches('.');
    let output = PathBuf::from(format!("{}.preview.png", disk::stem(effect)));
    diagnostic::say(format_args!("there is no display ({reason}), so each save is drawn into {}", output.display()));
    super::watch::run(effect, &args.start, &Settings { size: args.size, ..Settings::new(Output::plain(output)) })
}

/// winit only hands out a window once its loop runs.
struct Handler {
    waiting: Option<(Args, Catalog, Waker)>,
    app: Result<Option<App>>,
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some((args, catalog, waker)) = self.waiting.take() {
            self.app = App::new(event_loop, &args, catalog, waker).map(Some).inspect_err(|_| event_loop.exit());
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        if let Ok(Some(app)) = &mut self.app {
            app.woken();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Ok(Some(app)) = &mut self.app {
            app.window_event(event_loop, &event);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Ok(Some(app)) = &mut self.app {
            event_loop.set_control_flow(app.schedule());
            if app.is_interrupted() {
                event_loop.exit();
            }
        }
    }
}
