//! This module measures a window whose file is typed in an editor, through the real language server.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::json;
use shaderlive::internals::dialect::Dialect;

use crate::editor::Editor;
use crate::harness::Save;
use crate::scene::{Edit, Size};
use crate::trial::{Trial, median};

/// A software driver keeps the display's rate in a window of this size, as a GPU does in a large one.
const WINDOW: &str = "170x110";
const BETWEEN_KEYS: Duration = Duration::from_millis(100);
const BEFORE_SAVE: Duration = Duration::from_millis(300);
const KEYS_BEFORE_SAVE: usize = 5;
/// This is long enough for the builds that follow an edit.
const REST: Duration = Duration::from_secs(2);

/// Every key makes valid code that no cache holds, which is the worst case: each starts a build.
struct Typist {
    trial: Trial,
    editor: Editor,
}

impl Typist {
    fn start(program: &str, size: Size, follows_typing: bool) -> Result<Self> {
        let viewer = [program, "{}", "--size", WINDOW, "--no-panel"].map(String::from);
        let trial = Trial::start(&viewer, size, Dialect::Wgsl)?;
        let home = trial.path.parent().context("the scene has no folder")?;
        let mut editor =
            Editor::start(program, home, json!({ "initializationOptions": { "followTyping": follows_typing } }))?;
        editor.open(&trial.path, &std::fs::read_to_string(&trial.path)?)?;
        sleep(REST);
        Ok(Self { trial, editor })
    }

    /// Returns the text after the last key.
    fn press_keys(&mut self, count: usize) -> Result<String> {
        let started = Instant::now();
        let mut text = String::new();
        for key in 0..count as u32 {
            sleep((started + BETWEEN_KEYS * key).saturating_duration_since(Instant::now()));
            text = self.trial.edit(Edit::Code);
            self.editor.set_text(&self.trial.path, &text)?;
        }
        Ok(text)
    }

    fn time_save(&mut self, text: &str, save: Save) -> Result<Duration> {
        let time = self.trial.time_save(text, save)?.context("a save was lost")?.sharp;
        sleep(REST.mul_f64(1.0 + 0.1 * fastrand::f64()));
        Ok(time)
    }

    /// Returns the usual time between two frames, by the green that ticks with the clock.
    fn frame_time(&self) -> Result<f64> {
        let mut changes = Vec::new();
        let mut last = self.trial.screen.pixel(self.trial.probe)?;
        while changes.len() < 30 {
            let pixel = self.trial.screen.pixel(self.trial.probe)?;
            if pixel != std::mem::replace(&mut last, pixel) {
                changes.push(Instant::now());
            }
            sleep(Duration::from_micros(500));
        }
        median(changes.windows(2).map(|pair| pair[1] - pair[0]).collect()).context("no frames")
    }

    /// Returns the processor time that the window takes from now until it rests.
    fn work_left(&self) -> Result<Duration> {
        let before = self.trial.viewer.processor_time()?;
        sleep(2 * REST);
        Ok(self.trial.viewer.processor_time()? - before)
    }
}

pub fn report_saves(program: &str, sizes: &[Size], saves: usize, save: Save) -> Result<()> {
    println!(
        "| scene | one frame | save alone | after one valid key | after five | its slowest |\n|---|---:|---:|---:|---:|---:|"
    );
    for &size in sizes {
        let mut typist = Typist::start(program, size, false)?;
        let frame = typist.frame_time()?;
        let mut alone = Vec::new();
        let mut after_one = Vec::new();
        let mut typed = Vec::new();
        for _ in 0..saves {
            let text = typist.trial.edit(Edit::Code);
            alone.push(typist.time_save(&text, save)?);
            for (keys, times) in [(1, &mut after_one), (KEYS_BEFORE_SAVE, &mut typed)] {
                let text = typist.press_keys(keys)?;
                sleep(BEFORE_SAVE);
                times.push(typist.time_save(&text, save)?);
                typist.editor.tell("didSave", &typist.trial.path)?;
            }
        }
        let slowest = typed.iter().max().context("no saves")?.as_secs_f64() * 1e3;
        let [alone, after_one, typed] = [alone, after_one, typed].map(|times| median(times).unwrap_or_default());
        println!(
            "| {} | {frame:.1} | {alone:.1} | {after_one:.1} | {typed:.1} | {slowest:.1} |",
            format!("{size:?}").to_lowercase()
        );
    }
    Ok(())
}

/// Types for a minute at a paused picture, so that the window's only work is to build. The work left after the last key
/// is counted in lone keys: 1 is the newest text's build, and each stale build adds 1 at most.
pub fn report_minute(program: &str, size: Size) -> Result<()> {
    println!("| picture | window MiB at 20, 40, 60 s | server MiB | work left, in lone keys |\n|---|---|---|---:|");
    for (title, follows_typing) in [("waits for the save", false), ("follows the typing", true)] {
        let mut typist = Typist::start(program, size, follows_typing)?;
        typist.trial.screen.focus()?;
        typist.trial.screen.press(' ')?;
        sleep(REST);
        typist.press_keys(1)?;
        let lone_key = typist.work_left()?;
        let mut window = Vec::new();
        let mut server = Vec::new();
        for _ in 0..3 {
            sleep(BETWEEN_KEYS);
            typist.press_keys(200)?;
            window.push(typist.trial.viewer.resident_mebibytes()?.to_string());
            server.push(typist.editor.server.resident_mebibytes()?.to_string());
        }
        let left = typist.work_left()?.div_duration_f64(lone_key);
        println!("| {title} | {} | {} | {left:.1} |", window.join(", "), server.join(", "));
    }
    Ok(())
}
