//! This runs HLSL without any of our code: glslang compiles it, and the driver is handed that SPIR-V as it is.

use wgpu::util::DeviceExt;

use crate::engines::accepts;
use crate::support::Folder;

/// Runs `statements` once, in a compute stage after `declarations`. They find 1 in `results[0].x`, and fill the
/// `count` elements of `results`.
pub fn results(declarations: &str, statements: &str, count: usize) -> Vec<[f32; 4]> {
    let folder = Folder::new();
    let main = format!("RWStructuredBuffer<float4> results;\n[numthreads(1, 1, 1)] void main() {{\n{statements}\n}}");
    folder.write("a.hlsl", format!("{declarations}\n{main}"));
    accepts(&folder, "glslangValidator -D -V -S comp -e main -o a.spv a.hlsl");
    accepts(&folder, "spirv-val a.spv");
    run(&bytemuck::pod_collect_to_vec(&std::fs::read(folder.path("a.spv")).unwrap()), count)
}

/// Runs a compute stage once. Its one buffer starts as `count` times four ones.
pub fn run(spirv: &[u32], count: usize) -> Vec<[f32; 4]> {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends: wgpu::Backends::VULKAN, ..descriptor });
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let required_features = wgpu::Features::PASSTHROUGH_SHADERS | wgpu::Features::MAPPABLE_PRIMARY_BUFFERS;
    let descriptor = wgpu::DeviceDescriptor { required_features, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();

    let entry_point = wgpu::PassthroughShaderEntryPoint { name: "main".into(), workgroup_size: (1, 1, 1) };
    let source = wgpu::ShaderModuleDescriptorPassthrough {
        entry_points: vec![entry_point].into(),
        spirv: Some(spirv.into()),
        ..Default::default()
    };
    // SAFETY: glslang has made this from our own tests, which end, and write only within their one buffer.
    let module = unsafe { device.create_shader_module_passthrough(source) };
    let ty = wgpu::BufferBindingType::Storage { read_only: false };
    let entry = wgpu::BindGroupLayoutEntry {
        binding: 0,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    };
    let group_layout =
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &[entry] });
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&group_layout)],
        ..Default::default()
    });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&layout),
        module: &module,
        entry_point: Some("main"),
        compilation_options: Default::default(),
        cache: None,
    });
    let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(&vec![[1_f32; 4]; count]),
        usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::MAP_READ,
    });
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }];
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &group_layout, entries });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    bytemuck::pod_collect_to_vec(&buffer.get_mapped_range(..).unwrap())
}
