//! This module poses a model's vertices in a compute pass, so that the frame thread works out only its joints.

use wgpu::{Buffer, BufferUsages};

use super::device::Gpu;
use crate::assets::{Pose, Rig, Vertex};

/// This is as in `posing.wgsl`.
const WORKGROUP_SIZE: u32 = 256;
/// A binding must have room for one element, and none of them is larger than this.
const LEAST_BYTES: usize = 64;

pub struct Poser {
    /// Its bind pose is on the GPU alone.
    pub rig: Rig,
    pipeline: wgpu::ComputePipeline,
    /// These are the vertices, their ends, the influences and the morph offsets.
    bind_pose: [Buffer; 4],
    workgroups: u32,
}

/// Holds the joints and morph weights of one pose, and binds them with the vertices that they give.
pub struct PoseInputs {
    joints: Buffer,
    weights: Buffer,
    group: wgpu::BindGroup,
}

impl Poser {
    /// Blocks while the driver compiles.
    pub(super) fn new(gpu: &Gpu, label: &str, mut rig: Rig) -> Result<Self, String> {
        let bind_pose = std::mem::take(&mut rig.bind_pose);
        let workgroups = (bind_pose.vertices.len() as u32).div_ceil(WORKGROUP_SIZE);
        let upload = |bytes: &[u8]| {
            if bytes.len() as u64 > gpu.limits.storage_bytes || workgroups > gpu.limits.workgroups {
                return Err("it is too large".to_owned());
            }
            gpu.upload_buffer(label, if bytes.is_empty() { &[0; LEAST_BYTES] } else { bytes }, BufferUsages::STORAGE)
        };
        let bind_pose = [
            upload(bytemuck::cast_slice(&bind_pose.vertices))?,
            upload(bytemuck::cast_slice(&bind_pose.ends))?,
            upload(bytemuck::cast_slice(&bind_pose.influences))?,
            upload(bytemuck::cast_slice(&bind_pose.offsets))?,
        ];
        let pipeline = gpu.catch(|| {
            gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("posing"),
                layout: None,
                module: &gpu.device.create_shader_module(wgpu::include_wgsl!("posing.wgsl")),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            })
        })?;
        Ok(Self { rig, pipeline, bind_pose, workgroups })
    }

    /// Counts one posed copy of the vertices too.
    pub(super) fn bytes(&self) -> u64 {
        self.bind_pose[0].size() + self.bind_pose.iter().map(Buffer::size).sum::<u64>()
    }

    pub fn create_vertices(&self, gpu: &Gpu) -> Buffer {
        gpu.buffer("posed vertices", self.bind_pose[0].size() as usize, BufferUsages::STORAGE | BufferUsages::VERTEX)
    }

    pub fn create_inputs(&self, gpu: &Gpu, vertices: &Buffer) -> PoseInputs {
        let buffer = |label, bytes: usize| gpu.buffer(label, bytes.max(LEAST_BYTES), BufferUsages::STORAGE);
        let joints = buffer("joints", self.rig.joints.len() * size_of::<glam::Mat4>());
        let weights = buffer("morph weights", size_of_val(&self.rig.weights[..]));
        let buffers = self.bind_pose.iter().chain([&joints, &weights, vertices]);
        let group = gpu.bind("pose", &self.pipeline.get_bind_group_layout(0), buffers.map(Buffer::as_entire_binding));
        PoseInputs { joints, weights, group }
    }

    /// Writes `pose` through the queue, so `inputs` can serve only one pose in a submit.
    pub fn record(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, inputs: &PoseInputs, pose: &Pose) {
        let joints: Vec<[f32; 16]> = pose.joints.iter().map(glam::Mat4::to_cols_array).collect();
        gpu.queue.write_buffer(&inputs.joints, 0, bytemuck::cast_slice(&joints));
        if !pose.weights.is_empty() {
            gpu.queue.write_buffer(&inputs.weights, 0, bytemuck::cast_slice(&pose.weights));
        }
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("posing"), timestamp_writes: None });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &inputs.group, &[]);
        pass.dispatch_workgroups(self.workgroups, 1, 1);
    }
}

// `posing.wgsl` spells out the same members.
const _: () = assert!(size_of::<Vertex>() == 18 * size_of::<f32>());
