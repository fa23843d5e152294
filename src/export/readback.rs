//! This module reads pictures back while later ones are drawn. A shader packs each into the encoder's own layout, so
//! that the fewest bytes cross the bus and the processor only copies them.

use std::collections::{HashMap, VecDeque};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow};
use wgpu::BufferUsages;

use super::frame::{Frame, FrameBytes, PixelLayout};
use crate::gpu::Gpu;
use crate::pipeline::create_compute;
use crate::render::Picture;

/// Rows are read back in bands of this many bytes, well below any device's limit for a buffer.
const BAND_BYTES: usize = 32 << 20;
/// This many bands may be on their way at once.
const MAX_PENDING: usize = 3;

/// How a picture becomes bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Packing {
    pub layout: PixelLayout,
    pub alpha: bool,
    /// The picture has this many pixels, each way, for one of the frame.
    pub supersample: u32,
    /// Each pixel is repeated this many times, each way.
    pub zoom: u32,
}

impl Packing {
    pub fn opaque(layout: PixelLayout) -> Self {
        Self { layout, alpha: false, supersample: 1, zoom: 1 }
    }
}

/// Which pixels of which frame a picture gives.
#[derive(Clone, Copy, Debug)]
pub struct FrameRegion {
    pub number: u64,
    pub frame_size: [u32; 2],
    pub origin: [u32; 2],
    pub size: [u32; 2],
    /// The region's first pixel lies here in the picture, once that is enlarged. What is outside the picture is black.
    pub corner: [i32; 2],
}

impl FrameRegion {
    pub fn whole(number: u64, size: [u32; 2]) -> Self {
        Self { number, frame_size: size, origin: [0; 2], size, corner: [0; 2] }
    }
}

/// The buffers that one band passes through.
struct BandBuffers {
    uniform: wgpu::Buffer,
    words: wgpu::Buffer,
    mapped: wgpu::Buffer,
}

/// Some rows of a picture that are on their way.
struct Band {
    region: FrameRegion,
    layout: PixelLayout,
    buffers: BandBuffers,
    submission: wgpu::SubmissionIndex,
    /// This is set once mapping has ended, well or not.
    arrived: Arc<OnceLock<()>>,
}

/// All that the packing shader is compiled for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PackerKey {
    packing: Packing,
    linear: bool,
    premultiplied: bool,
}

/// A frame of which only some bands have arrived.
struct PartialFrame {
    pixels: FrameBytes,
    missing_pixels: u64,
}

pub struct ReadbackRing {
    gpu: Gpu,
    pipelines: HashMap<PackerKey, wgpu::ComputePipeline>,
    free: Vec<BandBuffers>,
    pending: VecDeque<Band>,
    assembling: Option<PartialFrame>,
    finished: VecDeque<Frame>,
    /// Frames send their bytes through this when they are dropped, and `recycled` receives them.
    recycle: Sender<Vec<u8>>,
    recycled: Receiver<Vec<u8>>,
}

fn area([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}

fn failure(reason: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("cannot read the picture back: {reason}")
}

impl ReadbackRing {
    pub fn new(gpu: Gpu) -> Self {
        let (recycle, recycled) = mpsc::channel();
        Self {
            gpu,
            pipelines: HashMap::new(),
            free: Vec::new(),
            pending: VecDeque::new(),
            assembling: None,
            finished: VecDeque::new(),
            recycle,
            recycled,
        }
    }

    /// Returns whether [`Self::submit`] would have to wait.
    pub fn is_full(&self) -> bool {
        self.pending.len() >= MAX_PENDING
    }

    /// Forgets the frames that are on their way.
    pub fn clear(&mut self) {
        self.pending.clear();
        self.assembling = None;
        self.finished.clear();
    }

    /// Asks for `picture` as it will be once all that has been submitted is drawn.
    pub fn submit(&mut self, picture: &Picture, packing: Packing, region: FrameRegion) -> Result<()> {
        let gpu = self.gpu.clone();
        let [width, height] = region.size;
        // A band has an even number of rows, since NV12 pairs them.
        let rows = (BAND_BYTES / packing.layout.bytes([width, 2]) * 2) as u32;
        for top in (0..height).step_by(rows as usize) {
            if self.is_full() {
                self.receive()?;
            }
            let band = FrameRegion {
                origin: [region.origin[0], region.origin[1] + top],
                size: [width, rows.min(height - top)],
                corner: [region.corner[0], region.corner[1] + top as i32],
                ..region
            };
            let band = gpu.catch(|| self.send(picture, packing, band)).map_err(failure)?;
            self.pending.push_back(band);
        }
        Ok(())
    }

    /// Returns the next frame, if it has arrived or, with `wait`, if there is one to wait for.
    pub fn next(&mut self, wait: bool) -> Result<Option<Frame>> {
        while self.finished.is_empty() && self.pending.front().is_some_and(|band| wait || band.arrived.get().is_some())
        {
            self.receive()?;
        }
        Ok(self.finished.pop_front())
    }

    fn send(&mut self, picture: &Picture, packing: Packing, region: FrameRegion) -> Band {
        let gpu = &self.gpu;
        let layout = packing.layout;
        let [width, rows] = region.size;
        // Each invocation packs a group of four pixels, which fill whole words in every layout.
        let groups = width.div_ceil(4);
        let bytes = layout.bytes([4 * groups, rows]);
        let buffers =
            self.free.pop().filter(|buffers| buffers.words.size() >= bytes as u64).unwrap_or_else(|| BandBuffers {
                uniform: gpu.buffer("export", 16, BufferUsages::UNIFORM),
                words: gpu.buffer("export", bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC),
                mapped: gpu.buffer("export", bytes, BufferUsages::MAP_READ),
            });
        let [left, top] = region.corner.map(i32::cast_unsigned);
        gpu.queue.write_buffer(&buffers.uniform, 0, bytemuck::cast_slice(&[left, top, groups, rows]));
        let key = PackerKey { packing, linear: picture.linear, premultiplied: picture.premultiplied };
        let pipeline = self.pipelines.entry(key).or_insert_with(|| create_packer(&gpu.device, key));
        let source = wgpu::BindingResource::TextureView(&picture.view);
        let resources = [source, buffers.uniform.as_entire_binding(), buffers.words.as_entire_binding()];
        let group = gpu.bind("export", &pipeline.get_bind_group_layout(0), resources);

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(
            groups.div_ceil(16),
            rows.div_ceil(if layout == PixelLayout::Nv12 { 16 } else { 8 }),
            1,
        );
        drop(pass);
        encoder.copy_buffer_to_buffer(&buffers.words, 0, &buffers.mapped, 0, bytes as u64);
        let arrived = Arc::new(OnceLock::new());
        let flag = arrived.clone();
        encoder.map_buffer_on_submit(&buffers.mapped, wgpu::MapMode::Read, .., move |_| _ = flag.set(()));
        Band { region, layout, buffers, submission: gpu.queue.submit([encoder.finish()]), arrived }
    }

    /// Waits for the oldest band, and copies it into its frame.
    fn receive(&mut self) -> Result<()> {
        let Some(Band { region, layout, buffers, submission, arrived }) = self.pending.pop_front() else {
            return Ok(());
        };
        if arrived.get().is_none() {
            self.gpu.wait_for(Some(submission)).map_err(failure)?;
            // Another thread's poll may have taken on the mapping.
            arrived.wait();
        }
        let PartialFrame { mut pixels, missing_pixels } = self.assembling.take().unwrap_or_else(|| {
            let length = layout.bytes(region.frame_size);
            let bytes = self.recycled.try_iter().find(|bytes| bytes.len() == length).unwrap_or_else(|| vec![0; length]);
            PartialFrame {
                pixels: FrameBytes { bytes, recycle: self.recycle.clone() },
                missing_pixels: area(region.frame_size),
            }
        });
        let _turn = self.gpu.turn();
        // A failure to map shows when the range is asked for.
        copy_into_frame(&buffers.mapped.get_mapped_range(..).map_err(failure)?, region, layout, &mut pixels.bytes);
        buffers.mapped.unmap();
        self.free.push(buffers);
        match missing_pixels - area(region.size) {
            0 => self.finished.push_back(Frame {
                number: region.number,
                size: region.frame_size,
                layout,
                pixels: Arc::new(pixels),
                sound: Vec::new(),
            }),
            missing_pixels => self.assembling = Some(PartialFrame { pixels, missing_pixels }),
        }
        Ok(())
    }
}

/// Copies a band, whose rows are padded to four pixels, into its place in each plane of the frame.
fn copy_into_frame(band: &[u8], region: FrameRegion, layout: PixelLayout, frame: &mut [u8]) {
    let bytes_of = |pixels: u32| pixels as usize * layout.pixel_bytes();
    let band_stride = bytes_of(region.size[0].next_multiple_of(4));
    let frame_stride = bytes_of(region.frame_size[0]);
    let left = bytes_of(region.origin[0]);
    let length = bytes_of(region.size[0]);
    let mut band_rows = band.chunks(band_stride);
    let mut plane_start = 0;
    for divisor in layout.planes() {
        let [rows, top, height] =
            [region.size[1], region.origin[1], region.frame_size[1]].map(|rows| rows as usize / divisor);
        let frame_rows = frame[plane_start..].chunks_mut(frame_stride).skip(top);
        for (from, to) in band_rows.by_ref().take(rows).zip(frame_rows) {
            to[left..][..length].copy_from_slice(&from[..length]);
        }
        plane_start += height * frame_stride;
    }
}

fn create_packer(device: &wgpu::Device, key: PackerKey) -> wgpu::ComputePipeline {
    let PackerKey { packing: Packing { layout, alpha, supersample, zoom }, linear, premultiplied } = key;
    let pixel_bytes = layout.pixel_bytes();
    let floats = layout == PixelLayout::Half;
    let nv12 = layout == PixelLayout::Nv12;
    let text = format!(
        "const PIXEL_BYTES = {pixel_bytes}u; const FLOATS = {floats}; const NV12 = {nv12}; const LINEAR = {linear};
        const ALPHA = {alpha}; const PREMULTIPLIED = {premultiplied}; const SAMPLES = {supersample}i;
        const ZOOM = {zoom}i;\n{}",
        include_str!("pack.wgsl")
    );
    let label = Some("pack");
    let source = wgpu::ShaderSource::Wgsl(text.into());
    create_compute(device, label, None, &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_band_lands_in_both_planes_without_its_padding() {
        let region = FrameRegion { origin: [2, 2], size: [2, 2], ..FrameRegion::whole(0, [4, 4]) };
        let band = [[1, 2, 99, 99], [3, 4, 99, 99], [5, 6, 99, 99]];
        let mut frame = [[0; 4]; 6];
        copy_into_frame(band.as_flattened(), region, PixelLayout::Nv12, frame.as_flattened_mut());
        assert_eq!(frame, [[0; 4], [0; 4], [0, 0, 1, 2], [0, 0, 3, 4], [0; 4], [0, 0, 5, 6]]);
    }
}
