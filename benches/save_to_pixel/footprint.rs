//! This module measures what shaderlive costs besides reloading: `check`, a paused window, and memory over a long day.

use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use shaderlive::internals::dialect::Dialect;

use crate::dialect::window_size;
use crate::scene::{Scene, Size};
use crate::trial::{Trial, median};

pub fn report(viewer: &[String]) -> Result<()> {
    println!("| measure | result |\n|---|---:|");
    check(&viewer[0])?;
    let with_panel: Vec<String> = viewer.iter().filter(|word| *word != "--no-panel").cloned().collect();
    idle(&Trial::start(&with_panel, Size::Medium, Dialect::Wgsl)?, "paused window")?;
    let polling = [&with_panel[..], &["--poll".into()]].concat();
    idle(&Trial::start(&polling, Size::Medium, Dialect::Wgsl)?, "paused window with `--poll`")?;
    println!();
    crate::soak::report(&with_panel)
}

fn check(program: &str) -> Result<()> {
    let file = tempfile::NamedTempFile::with_suffix(".wgsl")?;
    let scene = Scene::new(Size::Huge, window_size(Dialect::Wgsl));
    std::fs::write(&file, scene.text())?;
    let run = |_| {
        let started = Instant::now();
        ensure!(
            Command::new(program).arg("check").arg(file.path()).stderr(Stdio::null()).status()?.success(),
            "check failed"
        );
        Ok(started.elapsed())
    };
    let time = median((0..21).map(run).collect::<Result<_>>()?).context("no runs")?;
    println!("| `check` of {} lines | {time:.1} ms |", scene.text().lines().count());
    Ok(())
}

fn idle(trial: &Trial, title: &str) -> Result<()> {
    const SECONDS: u64 = 10;
    trial.screen.focus()?;
    trial.screen.press(' ')?;
    sleep(Duration::from_secs(3));
    let before = trial.viewer.processor_time()?;
    sleep(Duration::from_secs(SECONDS));
    let busy = trial.viewer.processor_time()? - before;
    println!("| {title}, share of a core | {:.1}% |", 100.0 * busy.as_secs_f64() / SECONDS as f64);
    Ok(())
}
