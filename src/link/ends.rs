//! This module starts the two ends of the link. A window listens, and a language server keeps looking for windows.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use interprocess::local_socket::traits::Listener as _;

use super::folder::{self, Announcement, LinkFolder};
use super::messages::{EditorState, WindowState};
use super::peers::Peers;

/// A server looks for new windows this often, and a window tries this often to accept a server after a failure.
const RETRY_EVERY: Duration = Duration::from_millis(500);

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    thread::Builder::new().name(name.into()).spawn(work)
}

/// Servers find the window until this is dropped. Its threads last as long as the process.
pub struct WindowEnd {
    pub editors: Arc<Peers<WindowState, EditorState>>,
    _announcement: Announcement,
}

impl WindowEnd {
    /// Another thread calls `wake` when there is news from an editor.
    pub fn start(folder: &LinkFolder, wake: impl Fn() + Send + Sync + 'static) -> io::Result<Self> {
        let (listener, announcement) = folder.announce()?;
        let editors = Peers::new(wake);
        let shared = editors.clone();
        spawn("link listener", move || {
            loop {
                let editors = shared.clone();
                if listener.accept().and_then(|stream| spawn("link reader", move || editors.serve(stream))).is_err() {
                    thread::sleep(RETRY_EVERY);
                }
            }
        })?;
        Ok(Self { editors, _announcement: announcement })
    }
}

/// Its threads last as long as the process.
pub struct EditorEnd {
    pub windows: Arc<Peers<EditorState, WindowState>>,
}

impl EditorEnd {
    /// Another thread calls `wake` when there is news from a window, and `warn` the first time that the folder cannot
    /// be used.
    pub fn start(
        folder: LinkFolder,
        wake: impl Fn() + Send + Sync + 'static,
        warn: impl FnOnce(io::Error) + Send + 'static,
    ) -> io::Result<Self> {
        let windows = Peers::new(wake);
        let shared = windows.clone();
        spawn("link search", move || {
            let mut warn = Some(warn);
            let mut readers = HashMap::new();
            loop {
                if let Err(error) = link_new_windows(&folder, &shared, &mut readers)
                    && let Some(warn) = warn.take()
                {
                    warn(error);
                }
                thread::sleep(RETRY_EVERY);
            }
        })?;
        Ok(Self { windows })
    }
}

/// `readers` has the thread of each window that is linked, by the window's file.
fn link_new_windows(
    folder: &LinkFolder,
    windows: &Arc<Peers<EditorState, WindowState>>,
    readers: &mut HashMap<PathBuf, JoinHandle<()>>,
) -> io::Result<()> {
    readers.retain(|_, reader| !reader.is_finished());
    let mut new_windows = folder.windows()?;
    new_windows.retain(|window| !readers.contains_key(window));
    for window in new_windows {
        let windows = windows.clone();
        let path = window.clone();
        // Connecting to a window that has been stopped can block, so it is left to the window's own thread.
        let reader = spawn("link reader", move || {
            if let Ok(stream) = folder::connect(&path) {
                windows.serve(stream);
            }
        })?;
        readers.insert(window, reader);
    }
    Ok(())
}
