//! This module times a save up to its finished frame, which is read back, beside a blocking rebuild in the same run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use shaderlive::internals::compile::Program;
use shaderlive::internals::export::PictureReader;
use shaderlive::internals::files::disk;
use shaderlive::internals::gpu::Gpu;
use shaderlive::internals::live::Activity;

use crate::baseline::Baseline;
use crate::common::{median, milliseconds_since};
use crate::scene::{Scene, Size};
use crate::subject::Subject;
use crate::viewer::{Frame, ProgramRenderer, Viewer};

/// As in the window, a frame that is done early waits for the next beat, or for a save.
const BEAT: Duration = Duration::from_micros(16_667);

pub fn scenes(folder: &Path) -> Result<Vec<PathBuf>> {
    let corner = "pixel.x < 16.0 && pixel.y < 16.0";
    let scenes = [
        ("small", Size::Small, false),
        ("medium", Size::Medium, false),
        ("large", Size::Large, false),
        ("medium, wide", Size::Medium, true),
    ];
    let write = |(name, size, is_wide)| {
        let path = folder.join(format!("{name}.wgsl"));
        let mut text = Scene::new(size).text().to_owned();
        if is_wide {
            text = text.replace(corner, "pixel.y < 256.0").replace("pixel / 16.0", "pixel / vec2f(1920.0, 256.0)");
            // A sine hash turns the last bit of its input into another picture.
            text = text.replace(")) * 43758.5)", ")) * 0.5)");
        }
        std::fs::write(&path, text)?;
        Ok(path)
    };
    scenes.into_iter().map(write).collect()
}

/// The files are edited in place, and put back.
pub fn table(gpu: &Gpu, files: &[PathBuf], size: [u32; 2], saves: usize) -> Result<()> {
    println!(
        "\n| effect | lines | code | baseline | faster | number | at once | undo | baseline's number | gap | stand-in's frame | frame | over baseline's | pixels alike |"
    );
    println!("|---{}|", "|---:".repeat(13));
    for path in files {
        let text = std::fs::read_to_string(path)?;
        let row = Subject::new(gpu, path, &text).and_then(|subject| measure(gpu, subject, size, saves));
        std::fs::write(path, &text)?;
        println!(
            "| {} | {} | {} |",
            disk::stem(path),
            text.lines().count(),
            row.unwrap_or_else(|error| format!("{error:#}"))
        );
    }
    Ok(())
}

struct Trial {
    viewer: Viewer,
    path: PathBuf,
    /// This holds each frame since the first edit, by the build that drew it. Holding the builds keeps their addresses apart.
    frames: HashMap<*const Program, (Arc<Program>, Vec<f64>)>,
}

impl Trial {
    fn frame(&mut self, beat: Instant) -> Result<Frame> {
        self.viewer.rest_until(beat);
        let frame = self.viewer.frame()?;
        let program = self.viewer.session.program().context("nothing shows")?;
        self.frames.entry(Arc::as_ptr(program)).or_insert((program.clone(), Vec::new())).1.push(frame.total);
        Ok(frame)
    }

    fn draw_until(&mut self, done: impl Fn(&Viewer, &Frame) -> bool) -> Result<()> {
        let mut beat = Instant::now() + BEAT;
        loop {
            let frame = self.frame(beat)?;
            if done(&self.viewer, &frame) {
                return Ok(());
            }
            beat = Instant::now() + BEAT.saturating_sub(Duration::from_secs_f64(frame.total / 1e3));
        }
    }

    fn save(&mut self, text: &str) -> Result<f64> {
        let started = Instant::now();
        std::fs::write(&self.path, text)?;
        self.draw_until(|_, frame| frame.reload.is_some())?;
        Ok(milliseconds_since(started))
    }

    fn settle(&mut self) -> Result<()> {
        self.draw_until(|viewer, _| {
            viewer.session.status().activity == Activity::Idle
                && viewer.session.program().is_some_and(|it| it.is_exact())
        })
    }

    /// Returns how far the longest frame was past its build's usual one.
    fn worst_gap(&self) -> f64 {
        let excess = |times: &Vec<f64>| times.iter().copied().fold(0.0, f64::max) - median(times.iter().copied());
        self.frames.values().map(|(_, times)| excess(times)).fold(0.0, f64::max)
    }
}

fn measure(gpu: &Gpu, mut subject: Subject, size: [u32; 2], saves: usize) -> Result<String> {
    let mut baseline = Baseline::open(gpu, &mut subject, size)?;
    let text = subject.edit_code();
    std::fs::write(&subject.path, text)?;
    let viewer = Viewer::open(gpu, &subject.path, size)?;
    let mut trial = Trial { viewer, path: subject.path.clone(), frames: HashMap::new() };
    let mut rounds = Vec::new();
    let mut stand_in = None;
    for _ in 0..saves {
        let text = subject.edit_code();
        let their_code = baseline.reload(&subject, &text);
        let their_number = baseline.reload(&subject, &subject.edit_number());
        let before = std::fs::read_to_string(&subject.path)?;
        trial.save(&subject.edit_code())?;
        let undo = trial.save(&before)?;
        trial.settle()?;
        let code = trial.save(&subject.edit_code())?;
        let at_once = trial.save(&subject.edit_number())?;
        trial.settle()?;
        let number = trial.save(&subject.edit_number())?;
        stand_in = trial.viewer.session.program().cloned();
        trial.settle()?;
        rounds.push([code, their_code?, number, at_once, undo, their_number?]);
    }
    let [code, their_code, number, at_once, undo, their_number] =
        std::array::from_fn(|column| median(rounds.iter().map(|round| round[column])));

    let (stand_in, exact) = stand_in.zip(trial.viewer.session.program().cloned()).context("nothing was saved")?;
    let mut runs =
        [stand_in, exact, baseline.program].map(|program| (ProgramRenderer::new(gpu, size), program, Vec::new()));
    // In turns, so that a change in the GPU's clock rate touches all three alike.
    for _ in 0..21 {
        for (renderer, program, times) in &mut runs {
            times.push(renderer.frame(program)?);
        }
    }
    let [draft, exact] =
        [&runs[0], &runs[1]].map(|(renderer, ..)| PictureReader::new(gpu.clone()).read(renderer.picture()?));
    let draft = draft?;
    let exact = exact?;
    let is_alike = |(a, b): &(&[u8; 3], &[u8; 3])| a.iter().zip(*b).all(|(a, b)| a.abs_diff(*b) <= 2);
    let alike =
        100.0 * draft.pixels.iter().zip(&exact.pixels).filter(is_alike).count() as f64 / exact.pixels.len() as f64;
    let [draft_frame, frame, their_frame] = runs.map(|(.., times)| median(times));
    Ok(format!(
        "{code:.0} | {their_code:.0} | {:.2}x | {number:.1} | {at_once:.1} | {undo:.1} | {their_number:.0} | {:.1} | {draft_frame:.1} | {frame:.1} | {:.2}x | {alike:.1}%",
        their_code / code,
        trial.worst_gap(),
        frame / their_frame,
    ))
}
