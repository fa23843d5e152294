//! This is a plain wgpu and winit game with an effect as its post-process. The lines that use `effect` are all that
//! shaderlive adds.
//!
//! Run `cargo run --example game`, then edit `examples/game.wgsl` and save. An argument names another effect.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use glam::{Mat4, Vec3};
use shaderlive::{LiveEffect, Problem};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const EFFECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/game.wgsl");
const COLOR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

struct Game {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    scene: Scene,
    started: Instant,
    effect: LiveEffect,
    printed_problems: Vec<Problem>,
}

impl Game {
    fn new(event_loop: &ActiveEventLoop) -> Result<Self> {
        let window = Arc::new(event_loop.create_window(Window::default_attributes().with_title("game"))?);
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(window.clone())));
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let configuration = surface.get_default_config(&adapter, 1, 1).ok_or("the adapter cannot show the window")?;

        let effect = LiveEffect::open(&device, &queue, std::env::args_os().nth(1).unwrap_or(EFFECT.into()))?;

        let scene = Scene::new(&device);
        let started = Instant::now();
        let mut game = Self {
            window,
            surface,
            configuration,
            device,
            queue,
            scene,
            started,
            effect,
            printed_problems: Vec::new(),
        };
        game.resize()?;
        Ok(game)
    }

    fn resize(&mut self) -> Result<()> {
        let size = self.window.inner_size();
        self.configuration.width = size.width.max(1);
        self.configuration.height = size.height.max(1);
        self.surface.configure(&self.device, &self.configuration);
        self.scene.resize(&self.device, self.configuration.width, self.configuration.height);

        self.effect.set_texture("scene_color", &self.scene.color)?;
        self.effect.set_texture("scene_depth", &self.scene.depth)?;
        Ok(())
    }

    fn draw(&mut self) -> Result<()> {
        self.window.request_redraw();
        let frame = match self.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(frame) | wgpu::CurrentSurfaceTexture::Suboptimal(frame) => frame,
            wgpu::CurrentSurfaceTexture::Outdated => return self.resize(),
            _ => return Ok(()),
        };
        let time = self.started.elapsed().as_secs_f64();
        let angle = time as f32 * 0.2;
        let eye = Vec3::new(12.0 * angle.sin(), 5.0, 12.0 * angle.cos());
        let view = glam::camera::rh::view::look_at_mat4(eye, Vec3::ZERO, Vec3::Y);
        let aspect = self.configuration.width as f32 / self.configuration.height as f32;
        let projection = glam::camera::rh::proj::directx::perspective_infinite_reverse(1.0, aspect, 0.1);

        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.scene.draw(&self.queue, &mut encoder, projection * view);

        self.effect.set_camera(view.to_cols_array_2d(), projection.to_cols_array_2d())?;
        self.effect.draw(&mut encoder, &frame.texture.create_view(&Default::default()), time);

        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);

        let problems = self.effect.problems();
        for problem in problems.iter().filter(|problem| !self.printed_problems.contains(problem)) {
            eprintln!("{problem}");
        }
        self.printed_problems = problems;
        Ok(())
    }
}

/// This is the game's own renderer. Its depth is reversed, as in many engines.
struct Scene {
    pipeline: wgpu::RenderPipeline,
    camera: wgpu::Buffer,
    group: wgpu::BindGroup,
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl Scene {
    fn new(device: &wgpu::Device) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("game_scene.wgsl"));
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("scene"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Greater),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(COLOR_FORMAT.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        let camera = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("camera"),
            size: size_of::<Mat4>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("camera"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: camera.as_entire_binding() }],
        });
        let color = attachment(device, COLOR_FORMAT, 1, 1);
        let depth = attachment(device, DEPTH_FORMAT, 1, 1);
        Self { pipeline, camera, group, color, depth }
    }

    fn resize(&mut self, device: &wgpu::Device, width: u32, height: u32) {
        self.color = attachment(device, COLOR_FORMAT, width, height);
        self.depth = attachment(device, DEPTH_FORMAT, width, height);
    }

    fn draw(&self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder, view_projection: Mat4) {
        queue.write_buffer(&self.camera, 0, bytemuck::bytes_of(&view_projection.to_cols_array()));
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.color,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..36, 0..13);
    }
}

fn attachment(device: &wgpu::Device, format: wgpu::TextureFormat, width: u32, height: u32) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("scene"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

/// winit hands out a window only once its loop runs, so there is no game before that.
struct Handler(Result<Option<Game>>);

impl ApplicationHandler for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Ok(None) = self.0 {
            self.0 = Game::new(event_loop).map(Some).inspect_err(|_| event_loop.exit());
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Ok(Some(game)) = &mut self.0 else { return };
        let outcome = match event {
            WindowEvent::Resized(_) => game.resize(),
            WindowEvent::RedrawRequested => game.draw(),
            WindowEvent::CloseRequested => return event_loop.exit(),
            _ => return,
        };
        if let Err(error) = outcome {
            self.0 = Err(error);
            event_loop.exit();
        }
    }
}

fn main() -> Result<()> {
    let mut handler = Handler(Ok(None));
    EventLoop::new()?.run_app(&mut handler)?;
    if let Some(game) = handler.0? {
        game.effect.close();
    }
    Ok(())
}
