//! This measures how long the library's calls hold a host's thread, on a device with default limits and no features.
//! It prints a Markdown table of milliseconds.

#[path = "save_to_pixel/scene.rs"]
mod scene;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use shaderlive::LiveEffect;

const STEADY_FRAMES: usize = 2000;
const SAVES: usize = 10;
const PATIENCE: Duration = Duration::from_secs(120);
/// The picture is small, since the processor's time does not depend on its size, and a software driver's does.
const SIZE: wgpu::Extent3d = wgpu::Extent3d { width: 160, height: 90, depth_or_array_layers: 1 };

const ONE_PASS: &str = "struct Params { time: f32, level: f32 }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var scene_color: texture_2d<f32>;
@fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return textureLoad(scene_color, vec2i(pixel.xy), 0) * params.level + sin(params.time);
}";

struct Host {
    device: wgpu::Device,
    queue: wgpu::Queue,
    target: wgpu::TextureView,
    frames: u32,
    /// Each row of the table has the milliseconds of its calls here.
    timings: IndexMap<String, Vec<f64>>,
}

impl Host {
    fn time<T>(&mut self, row: &str, call: impl FnOnce(&Self) -> T) -> T {
        let started = Instant::now();
        let result = call(self);
        let milliseconds = started.elapsed().as_secs_f64() * 1e3;
        self.timings.entry(row.to_owned()).or_default().push(milliseconds);
        result
    }

    /// wgpu checks and encodes commands when their encoder is finished, so that has a row too.
    fn frame(&mut self, case: &str, effect: &mut LiveEffect) -> Result<bool> {
        self.frames += 1;
        let time = f64::from(self.frames) / 60.0;
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let is_drawn = self.time(&format!("`draw`, {case}"), |host| effect.draw(&mut encoder, &host.target, time));
        let commands = self.time(&format!("the host's `finish`, {case}"), |_| encoder.finish());
        self.queue.submit([commands]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(is_drawn)
    }

    /// Draws at a game's pace until the effect has a parameter called `marker`, which shows that a save has arrived.
    fn frames_until(&mut self, case: &str, effect: &mut LiveEffect, marker: &str) -> Result<()> {
        let started = Instant::now();
        while !self.frame(case, effect)? || effect.get(marker).is_none() {
            ensure!(started.elapsed() < PATIENCE, "the effect never showed: {:?}", effect.problems());
            self.time("`problems`", |_| effect.problems());
            std::thread::sleep(Duration::from_millis(4));
        }
        Ok(())
    }

    fn steady(&mut self, folder: &Path) -> Result<()> {
        let path = folder.join("one_pass.wgsl");
        std::fs::write(&path, ONE_PASS)?;
        let mut effect = self.time("`open`", |host| LiveEffect::open(&host.device, &host.queue, &path))?;
        self.frames_until("up to the first picture", &mut effect, "level")?;
        for _ in 0..STEADY_FRAMES {
            self.frame("steady, one pass", &mut effect)?;
        }
        let color = texture(&self.device, wgpu::TextureFormat::Rgba16Float);
        self.time("`set_texture`", |_| effect.set_texture("scene_color", &color))?;
        for frame in 0..STEADY_FRAMES {
            let view = glam::Mat4::from_rotation_y(frame as f32).to_cols_array_2d();
            self.time("`set`", |_| effect.set("level", frame as f64))?;
            self.time("`set_camera`", |_| effect.set_camera(view, glam::Mat4::IDENTITY.to_cols_array_2d()))?;
            self.frame("with colour, a moving camera and a changing value", &mut effect)?;
        }
        ensure!(effect.problems().is_empty(), "{:?}", effect.problems());
        effect.close();
        Ok(())
    }

    fn saves(&mut self, folder: &Path) -> Result<()> {
        let path = folder.join("scene.wgsl");
        let mut scene = scene::Scene::new(scene::Size::Medium, [SIZE.width, SIZE.height]);
        let mut save = |number: usize| {
            scene.edit(scene::Edit::Code);
            std::fs::write(&path, format!("{}\n@group(3) @binding(9) var<uniform> save{number}: f32;\n", scene.text()))
        };
        save(0)?;
        let mut effect = self.time("`open`", |host| LiveEffect::open(&host.device, &host.queue, &path))?;
        self.frames_until("up to the first picture", &mut effect, "save0")?;
        for number in 1..=SAVES {
            save(number)?;
            self.frames_until("while a ray marcher builds and swaps in", &mut effect, &format!("save{number}"))?;
        }
        save(SAVES + 1)?;
        std::thread::sleep(Duration::from_millis(20));
        self.time("drop, while it builds", |_| drop(effect));
        // A driver may crash if the process ends while it compiles.
        std::thread::sleep(Duration::from_secs(3));
        Ok(())
    }
}

fn texture(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: SIZE,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

fn main() -> Result<()> {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends: wgpu::Backends::PRIMARY, ..descriptor });
    let options =
        wgpu::RequestAdapterOptions { power_preference: wgpu::PowerPreference::HighPerformance, ..Default::default() };
    let adapter = pollster::block_on(instance.request_adapter(&options))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let target = texture(&device, wgpu::TextureFormat::Bgra8UnormSrgb);
    let mut host = Host { device, queue, target, frames: 0, timings: IndexMap::new() };
    let folder = tempfile::tempdir()?;
    host.steady(folder.path())?;
    host.saves(folder.path())?;

    println!("{}\n\n| call | count | median | 99% | worst |\n|---|---|---|---|---|", adapter.get_info().name);
    for (row, mut times) in host.timings {
        times.sort_by(f64::total_cmp);
        let [median, high, worst] = [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
        println!("| {row} | {} | {median:.3} | {high:.3} | {worst:.3} |", times.len());
    }
    Ok(())
}
