//! This eframe app shows an effect as its picture, with shaderlive's panel beside it.
//!
//! Run it with `cargo run --example eframe_app -- shaders/starter.wgsl`, and then edit and save that file.

use eframe::egui;
use shaderlive::{LiveEffect, wgpu};

const SIZE: wgpu::Extent3d = wgpu::Extent3d { width: 1024, height: 768, depth_or_array_layers: 1 };

struct Viewer {
    gpu: eframe::egui_wgpu::RenderState,
    /// The effect is taken out to be closed, when the app exits.
    effect: Option<LiveEffect>,
    target: wgpu::TextureView,
    picture: egui::TextureId,
}

impl Viewer {
    fn new(gpu: eframe::egui_wgpu::RenderState, path: &str) -> Result<Self, shaderlive::Error> {
        let effect = LiveEffect::open(&gpu.device, &gpu.queue, path)?;
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("effect"),
            size: SIZE,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let target = texture.create_view(&Default::default());
        let picture = gpu.renderer.write().register_native_texture(&gpu.device, &target, wgpu::FilterMode::Linear);
        Ok(Self { gpu, effect: Some(effect), target, picture })
    }
}

impl eframe::App for Viewer {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let Some(effect) = &mut self.effect else { return };
        egui::Panel::right("effect").default_size(320.0).show(ui, |ui| {
            egui::widgets::global_theme_preference_buttons(ui);
            ui.separator();
            egui::ScrollArea::vertical().show(ui, |ui| shaderlive::panel::show(ui, effect));
        });

        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        effect.draw(&mut encoder, &self.target, ui.input(|input| input.time));
        self.gpu.queue.submit([encoder.finish()]);

        let picture = egui::Image::new((self.picture, egui::vec2(SIZE.width as f32, SIZE.height as f32)));
        egui::CentralPanel::default().show(ui, |ui| ui.centered_and_justified(|ui| ui.add(picture.shrink_to_fit())));
        ui.request_repaint();
    }

    fn on_exit(&mut self) {
        if let Some(effect) = self.effect.take() {
            effect.close();
        }
    }
}

fn main() -> eframe::Result {
    let path = std::env::args().nth(1).unwrap_or_else(|| "shaders/starter.wgsl".to_owned());
    let viewport = egui::ViewportBuilder::default().with_inner_size([1100.0, 620.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let create = |context: &eframe::CreationContext| {
        let gpu = context.wgpu_render_state.clone().ok_or("eframe must draw with wgpu")?;
        Ok(Box::new(Viewer::new(gpu, &path)?) as Box<dyn eframe::App>)
    };
    eframe::run_native("shaderlive in eframe", options, Box::new(create))
}
