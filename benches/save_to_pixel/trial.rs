//! This module starts one viewer on one scene, and times its saves.

use std::path::PathBuf;
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use shaderlive::internals::dialect::Dialect;

use crate::dialect::{file_name, rewrite, window_size};
use crate::harness::{Running, Save, Screen};
use crate::scene::{Edit, Scene, Size};

pub const TIMEOUT: Duration = Duration::from_secs(30);
/// This many pixels of a row are looked at for stripes.
const STRIPES: u16 = 64;

pub struct Timing {
    /// The edit showed after this long, perhaps in a soft picture.
    pub first: Duration,
    /// It showed at the full width after this long.
    pub sharp: Duration,
    /// The picture stood still for this long meanwhile.
    pub longest_pause: Duration,
}

/// This is a viewer that is showing a scene.
pub struct Trial {
    pub viewer: Running,
    pub screen: Screen,
    scene: Scene,
    dialect: Dialect,
    pub path: PathBuf,
    /// This pixel shows the marker.
    pub probe: [i16; 2],
    pub startup: Duration,
    _folder: tempfile::TempDir,
}

impl Trial {
    pub fn start(command: &[String], size: Size, dialect: Dialect) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let screen = Screen::start()?;
        let scene = Scene::new(size, window_size(dialect));
        let path = folder.path().join(file_name(dialect));
        std::fs::write(&path, rewrite(scene.text(), dialect))?;
        let mut viewer = screen.command(&command[0], folder.path());
        viewer.args(command[1..].iter().map(|word| word.replace("{}", &path.to_string_lossy())));
        viewer.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let started = Instant::now();
        let viewer = Running(viewer.spawn().with_context(|| format!("cannot start {}", command[0]))?);
        let grid =
            (100..Screen::SIZE[1]).step_by(200).flat_map(|y| (100..Screen::SIZE[0]).step_by(200).map(move |x| [x, y]));
        while started.elapsed() < TIMEOUT {
            for probe in grid.clone() {
                if is_marker(screen.pixel(probe)?, false) {
                    return Ok(Self {
                        viewer,
                        screen,
                        scene,
                        dialect,
                        path,
                        probe,
                        startup: started.elapsed(),
                        _folder: folder,
                    });
                }
            }
            sleep(Duration::from_millis(5));
        }
        bail!("{} never showed the scene", command[0])
    }

    /// Returns `None` if the edit was lost.
    pub fn time(&mut self, edit: Edit, save: Save) -> Result<Option<Timing>> {
        for _ in 0..if edit == Edit::Burst { 9 } else { 0 } {
            save.write(&self.path, &rewrite(&self.scene.with_new_number(), self.dialect))?;
            sleep(Duration::from_millis(40));
        }
        let text = self.edit(edit);
        self.time_save(&text, save)
    }

    /// Returns the scene's text after an edit, which is not saved yet.
    pub fn edit(&mut self, edit: Edit) -> String {
        self.scene.edit(edit);
        rewrite(self.scene.text(), self.dialect)
    }

    /// Saves the text of the last edit. Each edit flips the marker, so their number since the last save must be odd.
    pub fn time_save(&self, text: &str, save: Save) -> Result<Option<Timing>> {
        let mut last = self.screen.pixel(self.probe)?;
        save.write(&self.path, text)?;
        let saved = Instant::now();
        let mut changed = saved;
        let mut longest_pause = Duration::ZERO;
        let mut first = None;
        while saved.elapsed() < TIMEOUT {
            let row = self.screen.row(self.probe, STRIPES)?;
            let now = Instant::now();
            if row[0] != std::mem::replace(&mut last, row[0]) {
                longest_pause = longest_pause.max(now - std::mem::replace(&mut changed, now));
            }
            if is_marker(row[0], self.scene.bright) {
                let first = *first.get_or_insert(now - saved);
                if is_sharp(&row) {
                    return Ok(Some(Timing { first, sharp: now - saved, longest_pause }));
                }
            }
            sleep(Duration::from_micros(500));
        }
        Ok(None)
    }
}

/// The marker is recognised with or without sRGB encoding.
fn is_marker([red, _, blue]: [u8; 3], bright: bool) -> bool {
    blue > 180 && if bright { red > 200 } else { (6..100).contains(&red) }
}

/// Returns whether every pixel has the other stripe than its neighbour. The two differ by 30 after sRGB encoding.
fn is_sharp(row: &[[u8; 3]]) -> bool {
    row.windows(2).all(|pair| pair[0][2].abs_diff(pair[1][2]) > 25)
}

pub fn median(mut times: Vec<Duration>) -> Option<f64> {
    times.sort();
    times.get(times.len() / 2).map(|time| time.as_secs_f64() * 1e3)
}
