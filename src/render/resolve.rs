//! From the floating-point picture to 8-bit pixels. The window and PNGs both come through here, so they agree.

use super::Picture;
use crate::gpu::Gpu;

pub struct Resolver {
    gpu: Gpu,
    format: wgpu::TextureFormat,
    /// For pictures that are encoded already, and for linear ones.
    pipelines: [Option<wgpu::RenderPipeline>; 2],
    bound: Option<(Picture, wgpu::BindGroup)>,
}

impl Resolver {
    /// `format` must not be an sRGB one: the values are written as they are to be shown.
    pub fn new(gpu: Gpu, format: wgpu::TextureFormat) -> Self {
        Self { gpu, format, pipelines: [None, None], bound: None }
    }

    /// Draws `picture` at the top left of the pass's target.
    pub fn draw(&mut self, pass: &mut wgpu::RenderPass, picture: &Picture) {
        let pipeline = self.pipelines[usize::from(picture.linear)]
            .get_or_insert_with(|| create(&self.gpu.device, self.format, picture.linear));
        self.bound.take_if(|(bound, _)| bound != picture);
        let (_, group) = self.bound.get_or_insert_with(|| {
            let screen = wgpu::BindingResource::TextureView(&picture.view);
            (picture.clone(), self.gpu.bind("resolve", &pipeline.get_bind_group_layout(0), [screen]))
        });
        let [width, height] = picture.size();
        pass.set_viewport(0.0, 0.0, width as f32, height as f32, 0.0, 1.0);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*group, &[]);
        pass.draw(0..3, 0..1);
    }
}

fn create(device: &wgpu::Device, format: wgpu::TextureFormat, linear: bool) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("resolve.wgsl"));
    let constants = &[("linear", f64::from(linear))];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("resolve"),
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions { constants, ..Default::default() },
            targets: &[Some(format.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}
