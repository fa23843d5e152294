//! This module plays a long day in one window: 10,000 saves, good and bad, and what the process holds along the way.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use shaderlive::internals::dialect::Dialect;

use crate::dialect::window_size;
use crate::harness::{Mishap, Save};
use crate::scene::{Edit, Scene, Size};
use crate::trial::{TIMEOUT, Trial};

const SAVES: usize = 10_000;
const REPORT_EVERY: usize = 2000;
/// This is long enough for the builds, and the presets' pictures, to be done.
const REST: Duration = Duration::from_secs(5);

pub fn report(viewer: &[String]) -> Result<()> {
    let trial = Trial::start(viewer, Size::Small, Dialect::Wgsl)?;
    let mut random = fastrand::Rng::with_seed(1);
    let mut scene = Scene::new(Size::Small, window_size(Dialect::Wgsl));
    let mut good = Vec::new();
    println!("| saves | resident MiB | threads | file handles |\n|---:|---:|---:|---:|");
    for count in 1..=SAVES {
        let is_reported = count % REPORT_EVERY == 0;
        if !is_reported && random.usize(..10) < 4 {
            Mishap::any(&mut random).befall(&trial.path, scene.text())?;
            // Some last long enough to be told.
            sleep(Duration::from_millis(if random.usize(..20) == 0 { 150 } else { 2 }));
            continue;
        }
        let edit = match random.usize(..100) {
            0..2 => Edit::Code,
            2..15 => Edit::Undo,
            15..40 => Edit::Numbers,
            _ => Edit::Number,
        };
        if edit == Edit::Undo && good.len() > 1 {
            good.swap(0, 1);
        } else {
            scene.edit(edit);
            // Green tells each text from those before it.
            let green = (count % 250) as u8;
            good.insert(0, (scene.text().replace("fract(globals.time)", &format!("{green}.0 / 255.0")), green));
            good.truncate(2);
        }
        Save::any(&mut random, &trial.path).write(&trial.path, &good[0].0)?;
        // The others are overtaken by the next save.
        if is_reported || random.usize(..4) > 0 {
            wait_for(&trial, good[0].1, count)?;
        }
        if is_reported {
            sleep(REST);
            wait_for(&trial, good[0].1, count)?;
            let [resident, threads, handles] =
                [trial.viewer.resident_mebibytes()?, trial.viewer.count("task")?, trial.viewer.count("fd")?];
            println!("| {count} | {resident} | {threads} | {handles} |");
        }
    }
    Ok(())
}

fn wait_for(trial: &Trial, green: u8, count: usize) -> Result<()> {
    let started = Instant::now();
    while trial.screen.pixel(trial.probe)?[1] != green {
        ensure!(started.elapsed() < TIMEOUT, "save {count} never showed");
        sleep(Duration::from_millis(1));
    }
    Ok(())
}
