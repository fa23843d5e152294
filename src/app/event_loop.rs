//! This module owns winit's event loop. It opens the window once the loop runs, and passes events on to it.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::WindowId;

use super::catalog::Catalog;
use super::options::{AppOptions, WindowOptions};
use super::waker::Waker;
use super::window::AppWindow;

/// This is the connection to the desktop's display.
pub struct Display {
    event_loop: EventLoop<()>,
}

impl Display {
    /// The error is the reason why there is no display, worded to fit inside a sentence.
    pub fn connect() -> Result<Self, String> {
        match EventLoop::new() {
            Ok(event_loop) => Ok(Self { event_loop }),
            Err(error) => {
                let message = error.to_string();
                // winit starts its message with a place in its own source.
                let reason = message.split_once(": ").map_or(&*message, |(_, reason)| reason);
                Err(reason.trim_end_matches('.').to_owned())
            }
        }
    }

    /// Shows the catalog's current effect in a window, until the user closes it.
    pub fn run(self, window_options: WindowOptions, app_options: AppOptions, catalog: Catalog) -> Result<()> {
        let proxy = self.event_loop.create_proxy();
        let waker = Arc::new(move || _ = proxy.send_event(()));
        let mut handler =
            Handler { pending: Some(PendingWindow { window_options, app_options, catalog, waker }), window: Ok(None) };
        let ended = self.event_loop.run_app(&mut handler);
        // The window is closed even if the display has gone, since a recording may be left to finish.
        handler.close_window();
        handler.window?;
        ended.map_err(|_| anyhow!("the display has closed"))
    }
}

/// winit hands out a window only once its loop runs, so these wait until then.
struct PendingWindow {
    window_options: WindowOptions,
    app_options: AppOptions,
    catalog: Catalog,
    waker: Waker,
}

struct Handler {
    pending: Option<PendingWindow>,
    window: Result<Option<AppWindow>>,
}

impl Handler {
    fn close_window(&mut self) {
        if let Some(window) = self.window.as_mut().ok().and_then(Option::take) {
            window.close();
        }
    }
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(PendingWindow { window_options, app_options, catalog, waker }) = self.pending.take() else { return };
        self.window = AppWindow::open(event_loop, window_options, app_options, catalog, waker).map(Some);
        if self.window.is_err() {
            event_loop.exit();
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        if let Ok(Some(window)) = &mut self.window {
            window.woken();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        if let Ok(Some(window)) = &mut self.window {
            window.handle_event(event_loop, id, &event);
        }
    }

    /// On macOS, Cmd+Q ends the process right after this.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.close_window();
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Ok(Some(window)) = &mut self.window {
            event_loop.set_control_flow(window.schedule(event_loop));
            if window.is_interrupted() {
                event_loop.exit();
            }
        }
    }
}
