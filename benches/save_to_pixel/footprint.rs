//! What shaderlive costs besides reloading: `check`, a paused window, and memory over a long day.

use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use shaderlive::source::dialect::Dialect;

use crate::harness::Save;
use crate::scene::{Edit, Scene, Size};
use crate::trial::{Trial, median};

pub fn report(viewer: &[String]) -> Result<()> {
    println!("| measure | result |\n|---|---:|");
    check(&viewer[0])?;
    let with_panel: Vec<String> = viewer.iter().filter(|word| *word != "--no-panel").cloned().collect();
    idle(&Trial::start(&with_panel, Size::Medium, Dialect::Wgsl)?)?;
    memory(&mut Trial::start(viewer, Size::Small, Dialect::Wgsl)?)
}

fn check(program: &str) -> Result<()> {
    let (file, scene) = (tempfile::NamedTempFile::with_suffix(".wgsl")?, Scene::new(Size::Huge));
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

fn read_process(trial: &Trial, file: &str) -> Result<String> {
    Ok(std::fs::read_to_string(format!("/proc/{}/{file}", trial.viewer.0.id()))?)
}

fn idle(trial: &Trial) -> Result<()> {
    const SECONDS: u64 = 10;
    // User and system time, in hundredths of a second.
    let ticks = || -> Result<u64> {
        read_process(trial, "stat")?.split(' ').skip(13).take(2).map(|ticks| Ok(ticks.parse::<u64>()?)).sum()
    };
    trial.screen.focus()?;
    trial.screen.press(' ')?;
    sleep(Duration::from_secs(3));
    let before = ticks()?;
    sleep(Duration::from_secs(SECONDS));
    println!("| paused window, share of a core | {:.1}% |", (ticks()? - before) as f64 / SECONDS as f64);
    Ok(())
}

fn memory(trial: &mut Trial) -> Result<()> {
    let edits = [Edit::Code, Edit::Number, Edit::Numbers, Edit::Undo];
    for reload in 1..=1000 {
        trial.time(edits[reload % edits.len()], Save::InPlace)?.context("a save was lost")?;
        if matches!(reload, 300 | 1000) {
            sleep(Duration::from_secs(2));
            let status = read_process(trial, "status")?;
            let kibibytes: f64 = status
                .split("VmRSS:")
                .nth(1)
                .and_then(|rest| rest.split_whitespace().next())
                .context("no VmRSS")?
                .parse()?;
            println!("| resident memory after {reload} reloads | {:.0} MiB |", kibibytes / 1024.0);
        }
    }
    Ok(())
}
