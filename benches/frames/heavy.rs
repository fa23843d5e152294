//! This module counts the frames of the panel and the editor while a shader that takes 200 ms a frame is playing.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use shaderlive::internals::app::App;
use shaderlive::internals::gpu::{Attachments, Gpu, TextureSpec};
use shaderlive::internals::render::Blitter;

use crate::baseline::Baseline;
use crate::common::{Window, median_of};

const FRAME_MILLISECONDS: f64 = 200.0;
pub const WATCH_FOR: Duration = Duration::from_secs(4);
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Bgra8Unorm;

/// Every pixel costs the same, and the picture changes in each frame.
fn shader(iterations: u32) -> String {
    format!(
        "struct Params {{ time: f32, gain: f32 }}
@group(0) @binding(0) var<uniform> params: Params;
@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {{
    var wave = vec4f(uv, uv.yx) + params.gain;
    for (var i = 0; i < {iterations}; i++) {{
        wave += 0.001 * sin(wave.yzwx + sin(wave.zwxy));
    }}
    return vec4f(fract(0.4 * params.time + 0.01 * sin(wave.rgb + wave.a)), 1.0);
}}
{}",
        "// These lines fill the editor with text, as the rest of a real shader would.\n".repeat(200)
    )
}

/// Writes the shader to `path`, and returns the milliseconds of its plain frame in a window of this size.
pub fn write_calibrated(gpu: &Gpu, path: &Path, window_size: [u32; 2]) -> Result<f64> {
    std::fs::write(path, shader(1))?;
    let size = picture_size(gpu, path, window_size)?;
    let baseline = Baseline::new(gpu, path, &shader(1), size)?;
    let mut iterations = 4;
    for _ in 0..20 {
        let built = baseline.build(&shader(iterations))?;
        let took = median_of(3, |_| baseline.frame(&built, 0.0))?;
        if (1.0..1.15).contains(&(took / FRAME_MILLISECONDS)) {
            std::fs::write(path, shader(iterations))?;
            return Ok(took);
        }
        iterations = (f64::from(iterations) * 1.04 * FRAME_MILLISECONDS / took).ceil() as u32;
    }
    bail!("no number of iterations takes {FRAME_MILLISECONDS} ms")
}

fn start(gpu: &Gpu, path: &Path, size: [u32; 2]) -> Result<Window> {
    let mut window = Window::start(gpu, path, size)?;
    window.screen = size;
    window.app.interface.editor.is_open = true;
    Ok(window)
}

/// Returns the size that the panel and the editor leave to the picture.
fn picture_size(gpu: &Gpu, path: &Path, window_size: [u32; 2]) -> Result<[u32; 2]> {
    let mut window = start(gpu, path, window_size)?;
    window.settle()?;
    median_of(10, |_| window.frame(Vec::new()))?;
    let size = window.app.picture().context("nothing was drawn")?.viewport.size;
    window.close();
    Ok(size)
}

/// Draws what the window's surface does, into a texture.
struct Painter {
    gpu: Gpu,
    target: wgpu::TextureView,
    blitter: Blitter,
    egui: egui_wgpu::Renderer,
}

impl Painter {
    fn paint(
        &mut self,
        app: &App,
        encoder: &mut wgpu::CommandEncoder,
        textures: &mut egui::TexturesDelta,
        shapes: &[egui::ClippedPrimitive],
    ) {
        let Gpu { device, queue, .. } = &self.gpu;
        for (id, deltas) in textures.set.drain() {
            for delta in deltas.iter() {
                self.egui.update_texture(device, queue, id, delta);
            }
        }
        let target = self.target.texture();
        let screen =
            egui_wgpu::ScreenDescriptor { size_in_pixels: [target.width(), target.height()], pixels_per_point: 1.0 };
        // Only paint callbacks return commands of their own, and the interface has none.
        self.egui.update_buffers(device, queue, encoder, shapes, &screen);
        let mut pass =
            Attachments::cleared(&self.target, wgpu::Color::BLACK).begin(encoder, "window").forget_lifetime();
        if let Some(picture) = app.picture() {
            self.blitter.show(&mut pass, picture, target);
        }
        self.egui.render(&mut pass, shapes, &screen);
    }
}

/// Runs the whole application without a display. A frame counts once the device has finished it.
pub fn without_display(gpu: &Gpu, folder: &Path, size: [u32; 2]) -> Result<()> {
    let path = &folder.join("heavy.wgsl");
    let plain_frame = write_calibrated(gpu, path, size)?;
    let mut painter = Painter {
        gpu: gpu.clone(),
        target: gpu.texture("window", &TextureSpec::new(size, FORMAT)),
        blitter: Blitter::new(gpu.clone()),
        egui: egui_wgpu::Renderer::new(&gpu.device, FORMAT, Default::default()),
    };
    let mut window = start(gpu, path, size)?;
    window.paint = Box::new(move |app, encoder, textures, shapes| painter.paint(app, encoder, textures, shapes));
    window.settle()?;
    window.until(|window| window.app.effect.player().exact_picture().is_some())?;

    let first_picture = picture_number(&window)?;
    let mut frames = vec![Instant::now()];
    while frames[0].elapsed() < WATCH_FOR {
        window.frame(Vec::new())?;
        frames.push(Instant::now());
    }
    let pictures = (picture_number(&window)? - first_picture) as usize;
    window.close();
    print_table("without a display", size, plain_frame, &frames, pictures);
    Ok(())
}

fn picture_number(window: &Window) -> Result<u64> {
    Ok(window.app.effect.player().shown().context("nothing was drawn")?.number)
}

/// `frames` has the time at which counting began, and then the end of each frame.
pub fn print_table(title: &str, [width, height]: [u32; 2], plain_frame: f64, frames: &[Instant], pictures: usize) {
    let gaps: Vec<f64> = frames.windows(2).map(|pair| (pair[1] - pair[0]).as_secs_f64()).collect();
    let seconds: f64 = gaps.iter().sum();
    println!("\n| a heavy shader | its plain frame | panel's frames a second | longest gap | pictures a second |");
    println!("|---|---:|---:|---:|---:|");
    println!(
        "| {title}, {width} x {height} | {plain_frame:.0} | {:.1} | {:.0} | {:.1} |",
        gaps.len() as f64 / seconds,
        gaps.iter().copied().fold(0.0, f64::max) * 1e3,
        pictures as f64 / seconds,
    );
}
