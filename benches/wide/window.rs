//! This module times each feature of the window: either the frame thread's time in a frame, or the wait for a result.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use egui::{Event, Key, Modifiers, pos2};
use shaderlive::internals::gpu::Gpu;
use shaderlive::internals::params::{Edit, Selection};
use shaderlive::internals::ui::{Command, ExportCommand};

use crate::common::{Window, median_of, milliseconds_since};
use crate::project::Project;
use crate::{Times, median_time};

/// The picture is small, so that drawing it hides nothing of ours.
const PICTURE: [u32; 2] = [64, 36];
const FRAMES: usize = 21;

fn press(window: &mut Window, modifiers: Modifiers, key: Key) -> Result<f64> {
    let event = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
    window.frame(vec![event(true), event(false)])
}

/// Returns the time of the command together with that of its frame.
fn obey(window: &mut Window, command: Command) -> Result<f64> {
    let started = Instant::now();
    window.app.obey(command)?;
    Ok(milliseconds_since(started) + window.frame(Vec::new())?)
}

pub fn frames(window: &mut Window) -> Result<f64> {
    median_of(FRAMES, |_| window.frame(Vec::new()))
}

/// Returns the window, and the time to its first picture when the driver's cache is warm.
pub fn open(gpu: &Gpu, effect: &Path) -> Result<(Window, f64)> {
    Window::open(gpu, effect, PICTURE)?.close();
    let started = Instant::now();
    Window::open(gpu, effect, PICTURE).map(|window| (window, milliseconds_since(started)))
}

/// Returns the time from a save to its first picture.
pub fn save(window: &mut Window, effect: &Path, text: &str) -> Result<f64> {
    window.settle()?;
    let reloads = window.reloads;
    let saved = Instant::now();
    std::fs::write(effect, text)?;
    window.until(|window| window.reloads > reloads).map(|()| milliseconds_since(saved))
}

pub fn time(gpu: &Gpu, project: &Project, times: &mut Times) -> Result<()> {
    let (mut window, opening) = open(gpu, &project.effect())?;
    times.insert("window: first picture", opening);
    saves(&mut window, project, times)?;
    panel(&mut window, times)?;
    tools(&mut window, times)?;
    window.close();
    Ok(())
}

fn saves(window: &mut Window, project: &Project, times: &mut Times) -> Result<()> {
    let mut save = |factor: String| save(window, &project.effect(), &project.text(&factor));
    times.insert("save to picture: a number", median_of(3, |_| save(fastrand::f32().to_string()))?);
    // New to the driver's cache even with its numbers lifted, as a probe has them.
    let calls = || (0..12).map(|_| ["sin(", "cos(", "atan(", "exp2("][fastrand::usize(..4)]).collect::<String>();
    let code = || format!("{}uv.x{}", calls(), ")".repeat(12));
    times.insert("save to picture: code", median_of(3, |_| save(code()))?);
    window.settle()
}

fn panel(window: &mut Window, times: &mut Times) -> Result<()> {
    times.insert("frame", frames(window)?);
    press(window, Modifiers::NONE, Key::Space)?;
    times.insert("frame, paused: the panel alone", frames(window)?);
    press(window, Modifiers::NONE, Key::Space)?;
    let presets = window.app.effect.session().parameter_store().presets().to_vec();
    let preset = |round: usize| Some(presets[round % 2].clone());
    let share = |round: usize| round as f64 / 100.0;
    let edits: [(_, _, &dyn Fn(usize) -> Edit); 8] = [
        ("frame: load a preset", 5, &|round| Edit::Recall(preset(round), Duration::ZERO)),
        ("frame: drag a slider", FRAMES, &|round| Edit::Set("value1".into(), vec![share(round)])),
        ("frame: blend two presets", FRAMES, &|round| Edit::Blend([0, 1].map(preset), share(round))),
        ("frame: randomise", 5, &|round| Edit::Randomise(round as u64)),
        ("frame: undo", 5, &|_| Edit::Undo),
        ("frame: save a preset", 3, &|round| Edit::SavePreset(format!("saved{round}"))),
        ("frame: crossfade", 1, &|round| Edit::Recall(preset(round), Duration::from_secs(5))),
        ("frame: write defaults", 1, &|round| {
            if round == 0 { Edit::Randomise(9) } else { Edit::WriteDefaults(Selection::Parameters) }
        }),
    ];
    for (name, runs, edit) in edits {
        let time = median_of(runs, |round| obey(window, Command::Edit(edit(round))))?;
        times.insert(
            name,
            if window.app.effect.session().parameter_store().is_fading() { frames(window)? } else { time },
        );
    }
    press(window, Modifiers::COMMAND, Key::F)?;
    let letter = |round: usize| vec![Event::Text("value1"[round..=round].into())];
    times.insert("frame: type a search", median_of(5, |round| window.frame(letter(round)))?);
    press(window, Modifiers::NONE, Key::Escape)?;
    times.insert("frame: screenshot", median_of(3, |_| obey(window, Command::Export(ExportCommand::Screenshot)))?);

    times.insert(
        "find the next effect",
        median_time(3, |_| window.app.catalog.neighbour(1).map(drop).context("there is none"))?,
    );
    let picker = pos2(1640.0, 22.0);
    times.insert("frame: open the picker", window.click(picker)?);
    window.until(|window| window.app.catalog.effects.len() > 1)?;
    times.insert("frame, with the picker", frames(window)?);
    press(window, Modifiers::NONE, Key::Escape).map(drop)
}

fn tools(window: &mut Window, times: &mut Times) -> Result<()> {
    window.settle()?;
    times.insert("frame: open the editor", press(window, Modifiers::NONE, Key::C)?.max(window.frame(Vec::new())?));
    times.insert("frame, with the editor", frames(window)?);
    press(window, Modifiers::NONE, Key::I)?;
    times.insert("frame, with the inspector", frames(window)?);
    let picking = median_time(1, |round| {
        window.app.interface.inspector.inspection.request.pick = (round == 1).then_some([0.5; 2]);
        window.until(|window| {
            let findings = &window.app.interface.inspector.findings;
            round == 0 || findings.readings.trace.is_some() || findings.failure.is_some()
        })?;
        window.app.interface.inspector.findings.failure.clone().map_or(Ok(()), |reason| Err(anyhow::anyhow!(reason)))
    });
    times.insert("pick to values", picking.or_else(crate::refused)?);
    times.insert("frame, with values", frames(window)?);
    press(window, Modifiers::NONE, Key::I)?;

    window.click(pos2(1400.0, 300.0))?;
    press(window, Modifiers::NONE, Key::End)?;
    times.insert("frame: type in the editor", median_of(FRAMES, |_| window.frame(vec![Event::Text(" ".into())]))?);
    ensure!(window.app.interface.editor.has_unsaved(), "the keys went astray");
    Ok(())
}
