//! This module counts the real window's frames from outside, on a virtual X screen, while a heavy shader is playing.
//!
//! A selection in the editor is dragged longer all the time, so each frame that the window draws looks different.

use std::path::Path;
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use shaderlive::internals::gpu::Gpu;
use x11rb::protocol::xproto::{BUTTON_PRESS_EVENT, MOTION_NOTIFY_EVENT};

use crate::common::PATIENCE;
use crate::harness::{Running, Screen};
use crate::heavy::{self, WATCH_FOR};

/// This pixel shows the picture.
const IN_PICTURE: [i16; 2] = [20, 600];
/// The selection starts here, in one of the editor's comments, and runs along that line.
const IN_EDITOR: [i16; 2] = [600, 400];
const SELECTION_WIDTH: u16 = 320;
/// This is wider than a character, so that every step changes the selection.
const SELECTION_STEP: usize = 10;
pub const LOOK_EVERY: Duration = Duration::from_millis(3);

pub fn table(gpu: &Gpu, folder: &Path, program: &Path) -> Result<()> {
    let size = Screen::SIZE.map(|side| side as u32);
    let path = folder.join("window.wgsl");
    let plain_frame = heavy::write_calibrated(gpu, &path, size)?;
    let screen = Screen::start()?;
    let mut command = screen.command(program, folder);
    command.arg(&path).arg("--size").arg(format!("{}x{}", size[0], size[1])).stderr(Stdio::null());
    let _viewer = Running(command.spawn()?);
    wait_for_pictures(&screen, IN_PICTURE, 3)?;
    screen.focus()?;
    wait_for_pictures(&screen, IN_PICTURE, 2)?;
    screen.press('c')?;
    wait_for_pictures(&screen, IN_PICTURE, 5)?;
    screen.send(MOTION_NOTIFY_EVENT, 0, IN_EDITOR)?;
    screen.send(BUTTON_PRESS_EVENT, 1, IN_EDITOR)?;
    wait_for_pictures(&screen, IN_PICTURE, 2)?;

    let mut frames = vec![Instant::now()];
    let mut picture = vec![screen.pixel(IN_PICTURE)?];
    let mut line = screen.row(IN_EDITOR, SELECTION_WIDTH)?;
    for offset in (0..SELECTION_WIDTH as i16).step_by(SELECTION_STEP).cycle() {
        screen.send(MOTION_NOTIFY_EVENT, 0, [IN_EDITOR[0] + offset, IN_EDITOR[1]])?;
        sleep(LOOK_EVERY);
        let new_line = screen.row(IN_EDITOR, SELECTION_WIDTH)?;
        if new_line != line {
            frames.push(Instant::now());
            line = new_line;
        }
        picture.push(screen.pixel(IN_PICTURE)?);
        if frames[0].elapsed() > WATCH_FOR {
            break;
        }
    }
    ensure!(frames.len() > 1, "the editor never changed");
    picture.dedup();
    heavy::print_table("the real window", size, plain_frame, &frames, picture.len() - 1);
    Ok(())
}

pub fn wait_for_pictures(screen: &Screen, place: [i16; 2], count: usize) -> Result<()> {
    let started = Instant::now();
    let mut seen = vec![screen.pixel(place)?];
    while seen.len() <= count {
        ensure!(started.elapsed() < PATIENCE, "the window's picture does not move");
        sleep(LOOK_EVERY);
        seen.push(screen.pixel(place)?);
        seen.dedup();
    }
    Ok(())
}
