//! This module times what keys cost the frame thread: working out their values, and drawing the timeline.

use std::path::Path;

use anyhow::{Result, ensure};
use shaderlive::internals::gpu::Gpu;
use shaderlive::internals::params::Edit;

use crate::common::{Window, median_of};
use crate::samples::keys::{effect, preset};

const FRAMES: usize = 120;

pub fn table(gpu: &Gpu, folder: &Path) -> Result<()> {
    println!("\n| keys | parameters | a frame without them | with them and the timeline | their cost |");
    println!("|---:|---:|---:|---:|---:|");
    for (keys, parameters) in [(1000, 1), (1000, 10), (1000, 500), (10_000, 1), (10_000, 100), (10_000, 5000)] {
        let path = folder.join(format!("keyed {keys} {parameters}.wgsl"));
        std::fs::write(&path, effect(parameters))?;
        let preset_path = folder.join("keys.json");
        std::fs::write(&preset_path, preset(parameters, keys / parameters))?;

        // The picture is tiny, so that the device's work is left out.
        let mut window = Window::open(gpu, &path, [16, 9])?;
        window.settle()?;
        let without = median_of(FRAMES, |_| window.frame(Vec::new()))?;
        window.app.effect.edit(Edit::LoadPreset(preset_path))?;
        window.settle()?;
        let with = median_of(FRAMES, |_| window.frame(Vec::new()))?;
        let tracks = window.app.effect.parameter_store().values().tracks();
        ensure!(tracks.map(|(_, track)| track.keys.len()).sum::<usize>() == keys, "the keys did not load");
        window.close();
        println!("| {keys} | {parameters} | {without:.2} | {with:.2} | {:.2} |", with - without);
    }
    Ok(())
}
