//! This module times one shader, from opening it and from each save to its pictures, beside the baseline.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use shaderlive::internals::gpu::Gpu;

use crate::baseline::{Baseline, Built};
use crate::common::median;
use crate::editing::{Editing, Version};
use crate::places::Places;
use crate::viewer::{BEAT, Shown, Viewer};

/// A picture counts only at this share of the width or more.
const LEAST_WIDTH: f64 = 0.125;
/// Steady frames are compared for this many milliseconds of the baseline's, within the two counts below.
const STEADY_FOR: f64 = 150.0;
const FEWEST_STEADY_FRAMES: usize = 5;
const MOST_STEADY_FRAMES: usize = 31;

pub struct Settings {
    pub size: [u32; 2],
    pub saves: usize,
    pub seed: u64,
}

/// This is the first picture that counts.
#[derive(Clone, Copy)]
pub struct FirstPicture {
    pub took: f64,
    /// It was drawn at this share of the width.
    pub width: f64,
    pub is_preview: bool,
}

/// These are the milliseconds from a save to a pixel of each of its pictures.
#[derive(Clone, Copy)]
pub struct Timing {
    pub baseline: f64,
    pub first: FirstPicture,
    /// This picture has the full width and is no preview. Its pipeline may still read its numbers from a buffer.
    pub full: f64,
    pub exact: f64,
}

impl Timing {
    fn median(timings: &[Self]) -> Self {
        let mut firsts: Vec<FirstPicture> = timings.iter().map(|timing| timing.first).collect();
        firsts.sort_by(|a, b| a.took.total_cmp(&b.took));
        Self {
            baseline: median(timings.iter().map(|timing| timing.baseline)),
            first: FirstPicture { took: median(firsts.iter().map(|first| first.took)), ..firsts[firsts.len() / 2] },
            full: median(timings.iter().map(|timing| timing.full)),
            exact: median(timings.iter().map(|timing| timing.exact)),
        }
    }
}

pub struct Measured {
    pub lines: usize,
    pub open: Timing,
    pub code: Timing,
    pub number: Timing,
    pub frame: f64,
    pub baseline_frame: f64,
}

/// The edits go to a hidden copy beside the file, where its includes and images are found too.
pub fn measure(gpu: &Gpu, path: &Path, settings: &Settings) -> Result<Measured> {
    let text = std::fs::read_to_string(path)?;
    let folder = std::path::absolute(path)?.parent().context("it is no file")?.to_owned();
    let copy = tempfile::Builder::new().suffix(".wgsl").tempfile_in(folder)?.into_temp_path();
    let places = Places::draw(gpu, path, &text, settings.saves, settings.seed)?;
    let baseline = Baseline::new(gpu, path, &text, settings.size)?;
    let mut theirs = Editing::new(&text)?;
    let mut ours = Editing::new(&text)?;

    let (mut built, baseline_took) = baseline.rebuild(&theirs.next_version(), 0.0)?;
    let version = ours.next_version();
    std::fs::write(&copy, &version.text)?;
    let opened = Instant::now();
    let mut viewer = Viewer::start(gpu, &copy, settings.size)?;
    let open = pictures_of(&mut viewer, &version)?.timing(opened, baseline_took)?;

    let mut code = Vec::new();
    let mut number = Vec::new();
    for (code_place, number_place) in places.code.iter().zip(&places.numbers) {
        for (place, timings) in [(code_place, &mut code), (number_place, &mut number)] {
            // Nothing of ours runs while the baseline is timed.
            viewer.settle()?;
            let (rebuilt, baseline_took) = baseline.rebuild(&theirs.edit(place), viewer.time())?;
            built = rebuilt;
            timings.push(time_save(&mut viewer, &copy, &ours.edit(place), baseline_took)?);
        }
    }
    viewer.settle()?;
    let [frame, baseline_frame] = steady_frames(&mut viewer, &baseline, &built)?;
    Ok(Measured {
        lines: text.lines().count(),
        open,
        code: Timing::median(&code),
        number: Timing::median(&number),
        frame,
        baseline_frame,
    })
}

/// Another thread saves, at any phase of the frames that keep coming.
fn time_save(viewer: &mut Viewer, path: &Path, version: &Version, baseline: f64) -> Result<Timing> {
    let period = Duration::from_secs_f64(viewer.whole_frame()? / 1e3).max(BEAT);
    let save = || {
        std::thread::sleep(period.mul_f64(fastrand::f64()));
        let saved = Instant::now();
        std::fs::write(path, &version.text).map(|()| saved)
    };
    std::thread::scope(|scope| {
        let saver = scope.spawn(save);
        let pictures = pictures_of(viewer, version);
        let saved = saver.join().map_err(|_| anyhow!("saving panicked"))??;
        pictures?.timing(saved, baseline)
    })
}

/// These are the pictures of one version, up to its exact one.
struct Pictures(Vec<Shown>);

/// A picture is the version's only if its pixel has the stamp, and the player must say the same of it.
fn pictures_of(viewer: &mut Viewer, version: &Version) -> Result<Pictures> {
    let mut pictures: Vec<Shown> = Vec::new();
    viewer.play_until(|_, shown| {
        let Some(shown) = shown else { return Ok(false) };
        let is_new = version.drew(shown.alpha);
        let is_called_new = *shown.program.effect.source.root.text == *version.text;
        // A guess has the new numbers before their text is parsed.
        ensure!(
            is_new == is_called_new || shown.program.is_guessed,
            "a picture's pixel is not of the text that the player names"
        );
        ensure!(is_new || pictures.is_empty(), "an older picture came after a newer one");
        pictures.extend(is_new.then(|| shown.clone()));
        Ok(is_new && shown.is_exact())
    })?;
    Ok(Pictures(pictures))
}

impl Pictures {
    fn timing(&self, saved: Instant, baseline: f64) -> Result<Timing> {
        let first_that = |holds: fn(&Shown) -> bool| self.0.iter().find(|it| holds(it)).context("a picture is missing");
        let took = |shown: &Shown| (shown.read_at - saved).as_secs_f64() * 1e3;
        let first = first_that(|shown| shown.width >= LEAST_WIDTH)?;
        Ok(Timing {
            baseline,
            first: FirstPicture { took: took(first), width: first.width, is_preview: first.is_preview },
            full: took(first_that(Shown::is_full)?),
            exact: took(first_that(Shown::is_exact)?),
        })
    }
}

/// Returns our median frame and the baseline's. They take turns, so that both meet the same scene and clock rate.
fn steady_frames(viewer: &mut Viewer, baseline: &Baseline, built: &Built) -> Result<[f64; 2]> {
    let mut ours = Vec::new();
    let mut theirs = Vec::new();
    while ours.len() < FEWEST_STEADY_FRAMES
        || (ours.len() < MOST_STEADY_FRAMES && theirs.iter().sum::<f64>() < STEADY_FOR)
    {
        ours.push(viewer.whole_frame()?);
        theirs.push(baseline.frame(built, viewer.time())?);
    }
    Ok([median(ours), median(theirs)])
}
