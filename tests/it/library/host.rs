//! This is a host as a game would be: a device with default limits and no features, whose errors panic.

use std::sync::OnceLock;

use shaderlive::LiveEffect;
use wgpu::{TextureFormat, TextureUsages, TextureView};

use crate::support::{PATIENCE, eventually};

pub const SIDE: u32 = 4;

pub struct Host {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Host {
    /// Each test has a queue of its own, so that no other test's submit can hide a fault.
    pub fn new() -> Self {
        static ADAPTER: OnceLock<wgpu::Adapter> = OnceLock::new();
        let adapter = ADAPTER.get_or_init(|| {
            let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
            let instance =
                wgpu::Instance::new(wgpu::InstanceDescriptor { backends: wgpu::Backends::PRIMARY, ..descriptor });
            pollster::block_on(instance.request_adapter(&Default::default())).unwrap()
        });
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
        Self { device, queue }
    }

    #[track_caller]
    pub fn embed(&self, text: &str) -> LiveEffect {
        let mut effect = LiveEffect::embed(&self.device, &self.queue, &[("a.wgsl", text)]).unwrap();
        effect.wait_until_ready(PATIENCE).unwrap();
        effect
    }

    pub fn texture(&self, format: TextureFormat) -> TextureView {
        let copies = if format.has_depth_aspect() { TextureUsages::empty() } else { TextureUsages::COPY_SRC };
        self.texture_for(format, SIDE, TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | copies)
    }

    pub fn texture_for(&self, format: TextureFormat, side: u32, usage: TextureUsages) -> TextureView {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[format.add_srgb_suffix()],
        });
        texture.create_view(&Default::default())
    }

    pub fn target(&self) -> TextureView {
        self.texture(TextureFormat::Rgba8Unorm)
    }

    /// Returns a texture that shaders read as `[r, g, b]`, or a depth buffer that holds `r`.
    pub fn filled(&self, format: TextureFormat, [r, g, b]: [f64; 3]) -> TextureView {
        let view = self.texture(format);
        let store = wgpu::StoreOp::Store;
        let color = [Some(wgpu::RenderPassColorAttachment {
            view: &view,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }), store },
        })];
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(r as f32), store });
        let depth = wgpu::RenderPassDepthStencilAttachment { view: &view, depth_ops, stencil_ops: None };
        let descriptor = if format.has_depth_aspect() {
            wgpu::RenderPassDescriptor { depth_stencil_attachment: Some(depth), ..Default::default() }
        } else {
            wgpu::RenderPassDescriptor { color_attachments: &color, ..Default::default() }
        };
        let mut encoder = self.encoder();
        encoder.begin_render_pass(&descriptor);
        self.queue.submit([encoder.finish()]);
        view
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Returns the bytes of the texel at (2, 2).
    pub fn texel(&self, view: &TextureView) -> Vec<u8> {
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: view.texture().format().block_copy_size(None).unwrap().into(),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let from = wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x: 2, y: 2, z: 0 },
            ..view.texture().as_image_copy()
        };
        let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: Default::default() };
        let mut encoder = self.encoder();
        encoder.copy_texture_to_buffer(from, to, Default::default());
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        buffer.get_mapped_range(..).unwrap().to_vec()
    }

    /// Returns the colour at (2, 2) as an sRGB display would show it.
    pub fn color(&self, view: &TextureView) -> [u8; 3] {
        let bytes = self.texel(view);
        let shown = |light: f32| (shaderlive::internals::effect::encode_srgb(light.into()) * 255.0).round() as u8;
        match view.texture().format().remove_srgb_suffix() {
            TextureFormat::Bgra8Unorm => [bytes[2], bytes[1], bytes[0]],
            TextureFormat::Rgba16Float => {
                [0, 1, 2].map(|at| shown(half::f16::from_le_bytes(bytes.as_chunks().0[at]).into()))
            }
            TextureFormat::Rgba32Float => [0, 1, 2].map(|at| shown(f32::from_le_bytes(bytes.as_chunks().0[at]))),
            _ => [bytes[0], bytes[1], bytes[2]],
        }
    }

    pub fn draw_into(&self, effect: &mut LiveEffect, target: &TextureView, time: f64) -> [u8; 3] {
        let mut encoder = self.encoder();
        effect.draw(&mut encoder, target, time);
        self.queue.submit([encoder.finish()]);
        self.color(target)
    }

    pub fn draw(&self, effect: &mut LiveEffect, time: f64) -> [u8; 3] {
        self.draw_into(effect, &self.target(), time)
    }

    #[track_caller]
    pub fn comes_to_show(&self, effect: &mut LiveEffect, color: [u8; 3]) {
        eventually(&format!("{color:?}"), || self.draw(effect, 0.0) == color);
    }
}
