//! This module counts the real window's pictures on a virtual X screen, without the projector and with it.

use std::path::Path;
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::harness::{Running, Screen};
use crate::real_window::{LOOK_EVERY, wait_for_pictures};

/// The canvas keeps the effect's own cost the same, whichever windows show it.
const EFFECT: &str = "//! @canvas(640, 360)
@group(0) @binding(0) var<uniform> frame: u32;
@fragment fn main() -> @location(0) vec4f { return vec4f(f32(frame % 256) / 255, 1, 0, 1); }";
const IN_MAIN: [i16; 2] = [320, 180];
const IN_PROJECTOR: [i16; 2] = [960, 180];
const WATCH_FOR: Duration = Duration::from_secs(4);

pub fn table(folder: &Path, program: &Path) -> Result<()> {
    let path = folder.join("projector.wgsl");
    std::fs::write(&path, EFFECT)?;
    let screen = Screen::start()?;
    let mut command = screen.command(program, folder);
    let _viewer = Running(command.arg(&path).args(["--size", "640x360", "--no-panel"]).stderr(Stdio::null()).spawn()?);
    wait_for_pictures(&screen, IN_MAIN, 60)?;
    let main = screen.focus()?.context("there is no window")?;
    println!("\n| pictures a second, at 640 x 360 | main window | projector |\n|---|---|---|");
    println!("| without the projector | {:.0} | |", rate(&screen, IN_MAIN)?);

    screen.press('p')?;
    let started = Instant::now();
    let projector = loop {
        ensure!(started.elapsed() < crate::common::PATIENCE, "the projector did not open");
        match screen.windows()?.into_iter().find(|window| *window != main) {
            Some(projector) => break projector,
            None => sleep(LOOK_EVERY),
        }
    };
    screen.place(projector, [640, 0], [640, 360])?;
    wait_for_pictures(&screen, IN_PROJECTOR, 60)?;
    println!("| with it | {:.0} | {:.0} |", rate(&screen, IN_MAIN)?, rate(&screen, IN_PROJECTOR)?);
    Ok(())
}

fn rate(screen: &Screen, place: [i16; 2]) -> Result<f64> {
    let started = Instant::now();
    let mut seen = Vec::new();
    while started.elapsed() < WATCH_FOR {
        seen.push(screen.pixel(place)?);
        sleep(LOOK_EVERY);
    }
    seen.dedup();
    Ok((seen.len() - 1) as f64 / started.elapsed().as_secs_f64())
}
