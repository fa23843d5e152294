//! A virtual X screen, and saves as editors make them. The window tests and the benchmark share it.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    ConnectionExt, ImageFormat, InputFocus, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, MapState, Window,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;

/// A process that ends with this value.
pub struct Running(pub Child);

impl Running {
    /// Its threads for "task", and its open files for "fd".
    pub fn count(&self, what: &str) -> std::io::Result<usize> {
        Ok(std::fs::read_dir(format!("/proc/{}/{what}", self.0.id()))?.count())
    }

    pub fn resident_mebibytes(&self) -> Result<usize> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id()))?;
        let kibibytes = status.split("VmRSS:").nth(1).and_then(|rest| rest.split_whitespace().next());
        Ok(kibibytes.unwrap_or_default().parse::<usize>()? / 1024)
    }

    /// Returns its user and system time, which Linux counts in hundredths of a second.
    pub fn processor_time(&self) -> Result<Duration> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.0.id()))?;
        stat.split(' ').skip(13).take(2).map(|ticks| Ok(Duration::from_millis(10) * ticks.parse::<u32>()?)).sum()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Keeps a command away from the user's own state, windows and editors.
pub fn keep_under<'a>(command: &'a mut Command, home: &Path) -> &'a mut Command {
    command.env("XDG_STATE_HOME", home.join("state")).env("XDG_DATA_HOME", home.join("data"));
    command.env("SHADERLIVE_LINK_DIR", home.join("link"))
}

pub struct Screen {
    pub connection: RustConnection,
    root: Window,
    name: String,
    _server: Running,
}

impl Screen {
    pub const SIZE: [i16; 2] = [1280, 720];

    pub fn start() -> Result<Self> {
        let mode = format!("{}x{}x24", Self::SIZE[0], Self::SIZE[1]);
        let arguments = ["-displayfd", "1", "-screen", "0", &mode, "-nolisten", "tcp"];
        let server = Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = Running(server.context("cannot start Xvfb; scripts/test installs it")?);
        let mut number = String::new();
        BufReader::new(server.0.stdout.take().context("Xvfb has no output")?).read_line(&mut number)?;
        let name = format!(":{}", number.trim());
        let (connection, index) = RustConnection::connect(Some(&name))?;
        Ok(Self { root: connection.setup().roots[index].root, connection, name, _server: server })
    }

    /// A command that opens its windows here, and keeps its state under `home`.
    pub fn command(&self, program: impl AsRef<OsStr>, home: &Path) -> Command {
        let mut command = Command::new(program);
        keep_under(&mut command, home).env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY");
        command.env("XDG_RUNTIME_DIR", home);
        command
    }

    /// Returns the windows that are showing, from the lowest up.
    pub fn windows(&self) -> Result<Vec<Window>> {
        let mut showing = Vec::new();
        for window in self.connection.query_tree(self.root)?.reply()?.children {
            let attributes = self.connection.get_window_attributes(window)?.reply();
            showing.extend(attributes.is_ok_and(|found| found.map_state == MapState::VIEWABLE).then_some(window));
        }
        Ok(showing)
    }

    /// Gives the keyboard to the window that is showing, if there is one yet.
    pub fn focus(&self) -> Result<Option<Window>> {
        let Some(&window) = self.windows()?.first() else { return Ok(None) };
        self.connection.set_input_focus(InputFocus::PARENT, window, x11rb::CURRENT_TIME)?.check()?;
        Ok(Some(window))
    }

    pub fn place(&self, window: Window, [x, y]: [i32; 2], [width, height]: [u32; 2]) -> Result<()> {
        let place = x11rb::protocol::xproto::ConfigureWindowAux::new().x(x).y(y).width(width).height(height);
        Ok(self.connection.configure_window(window, &place)?.check()?)
    }

    pub fn send(&self, event: u8, detail: u8, [x, y]: [i16; 2]) -> Result<()> {
        Ok(self.connection.xtest_fake_input(event, detail, 0, self.root, x, y, 0)?.check()?)
    }

    pub fn press(&self, key: char) -> Result<()> {
        let map = self.connection.get_keyboard_mapping(8, 248)?.reply()?;
        let index = map
            .keysyms
            .chunks(map.keysyms_per_keycode.into())
            .position(|symbols| symbols[0] == key as u32)
            .context("no such key")?;
        [KEY_PRESS_EVENT, KEY_RELEASE_EVENT].into_iter().try_for_each(|event| self.send(event, index as u8 + 8, [0, 0]))
    }

    pub fn pixel(&self, place: [i16; 2]) -> Result<[u8; 3]> {
        Ok(self.row(place, 1)?[0])
    }

    /// Returns `width` pixels from this one to the right, all of one moment.
    pub fn row(&self, [x, y]: [i16; 2], width: u16) -> Result<Vec<[u8; 3]>> {
        let image = self.connection.get_image(ImageFormat::Z_PIXMAP, self.root, x, y, width, 1, !0)?.reply()?;
        Ok(image.data.chunks(4).map(|pixel| [pixel[2], pixel[1], pixel[0]]).collect())
    }
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Save {
    /// Truncate and write
    InPlace,
    /// Write a temporary file, and rename it over the old one
    Rename,
    /// Move the old file away, and write a new one
    Backup,
}

impl Save {
    /// One that can be made of `path` as it is.
    pub fn any(random: &mut fastrand::Rng, path: &Path) -> Self {
        [Self::InPlace, Self::Rename, Self::Backup][random.usize(..if path.exists() { 3 } else { 2 })]
    }

    pub fn write(self, path: &Path, text: &str) -> std::io::Result<()> {
        match self {
            Self::InPlace => std::fs::write(path, text),
            Self::Rename => std::fs::write(path.with_extension("tmp"), text)
                .and_then(|()| std::fs::rename(path.with_extension("tmp"), path)),
            Self::Backup => std::fs::rename(path, path.with_extension("old")).and_then(|()| std::fs::write(path, text)),
        }
    }
}

/// A save that leaves nothing to show.
#[derive(Clone, Copy)]
pub enum Mishap {
    Misspelt,
    CutShort,
    Renamed,
    Deleted,
}

impl Mishap {
    pub fn any(random: &mut fastrand::Rng) -> Self {
        [Self::Misspelt, Self::CutShort, Self::Renamed, Self::Deleted][random.usize(..4)]
    }

    pub fn befall(self, path: &Path, good_text: &str) -> std::io::Result<()> {
        match self {
            Self::Renamed if path.exists() => std::fs::rename(path, path.with_extension("away")),
            Self::Deleted if path.exists() => std::fs::remove_file(path),
            Self::CutShort => std::fs::write(path, &good_text[..good_text.len() / 2]),
            _ => std::fs::write(path, good_text.replace("return", "retrun")),
        }
    }
}
