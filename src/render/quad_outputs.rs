//! This module keeps the buffers in which the interpreter's quads leave their pixels for a draw. Passes run one after
//! another, so all of one size share a buffer.

use std::collections::HashMap;

use wgpu::BindGroup;

use crate::compile::BuiltJob;
use crate::gpu::Gpu;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    /// All of a pass's dispatches come before its draws, so each draw has a buffer of its own.
    draw: usize,
    size: [u32; 2],
    bytes: usize,
}

#[derive(Default)]
pub struct QuadOutputs {
    this_frame: HashMap<Key, BindGroup>,
    last_frame: HashMap<Key, BindGroup>,
}

impl QuadOutputs {
    pub fn begin_frame(&mut self) {
        self.last_frame = std::mem::take(&mut self.this_frame);
    }

    /// Returns group 2 for the draw with this index in its pass, if that is interpreted in quads.
    pub fn group(&mut self, gpu: &Gpu, job: &BuiltJob, draw: usize, size: [u32; 2]) -> Option<BindGroup> {
        let bytes = job.variant.interpreted.as_ref()?.bytecode.interpreter.quad_output_bytes(size)?;
        let (layout, _) = job.pipeline.output_layout.as_ref()?;
        let create = || {
            let buffer = gpu.buffer("quad outputs", bytes, wgpu::BufferUsages::STORAGE);
            gpu.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(&size));
            gpu.bind("quad outputs", layout, [buffer.as_entire_binding()])
        };
        let key = Key { draw, size, bytes };
        Some(self.this_frame.entry(key).or_insert_with(|| self.last_frame.remove(&key).unwrap_or_else(create)).clone())
    }
}
