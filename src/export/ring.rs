//! Reading pictures back while later ones are drawn. A shader packs each into the encoder's own layout, so that the
//! fewest bytes cross the bus and the processor only copies them.

use std::collections::{HashMap, VecDeque};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow};
use wgpu::BufferUsages;

use super::frame::{Frame, Layout, Pixels};
use crate::gpu::Gpu;
use crate::render::Picture;

/// Rows are read back in bands of this many bytes, well below any device's limit for a buffer.
const BAND_BYTES: usize = 32 << 20;
/// Bands on their way at once.
const DEPTH: usize = 3;

/// How a picture becomes bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Development {
    pub layout: Layout,
    pub alpha: bool,
    /// The picture has this many pixels, each way, for one of the frame.
    pub supersample: u32,
}

impl Development {
    pub fn opaque(layout: Layout) -> Self {
        Self { layout, alpha: false, supersample: 1 }
    }
}

/// Which pixels of which frame a picture gives.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub number: u64,
    pub frame_size: [u32; 2],
    pub origin: [u32; 2],
    pub size: [u32; 2],
    /// Where its first pixel lies in the picture. What is outside the picture is black.
    pub corner: [i32; 2],
}

impl Part {
    pub fn whole(number: u64, size: [u32; 2]) -> Self {
        Self { number, frame_size: size, origin: [0; 2], size, corner: [0; 2] }
    }
}

struct Slot {
    settings: wgpu::Buffer,
    words: wgpu::Buffer,
    mapped: wgpu::Buffer,
}

struct Band {
    part: Part,
    layout: Layout,
    slot: Slot,
    submission: wgpu::SubmissionIndex,
    /// Set once mapping has ended, well or not.
    arrived: Arc<OnceLock<()>>,
}

pub struct Ring {
    gpu: Gpu,
    /// By whether the picture is linear and whether it is premultiplied, too.
    pipelines: HashMap<(Development, bool, bool), wgpu::ComputePipeline>,
    free: Vec<Slot>,
    pending: VecDeque<Band>,
    /// With how many of its pixels are still to come.
    assembling: Option<(Pixels, u64)>,
    finished: VecDeque<Frame>,
    spare: (Sender<Vec<u8>>, Receiver<Vec<u8>>),
}

fn area([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}

fn failure(reason: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("cannot read the picture back: {reason}")
}

impl Ring {
    pub fn new(gpu: Gpu) -> Self {
        let (pipelines, free, pending, finished) = Default::default();
        Self { gpu, pipelines, free, pending, assembling: None, finished, spare: mpsc::channel() }
    }

    /// Whether [`Self::submit`] would have to wait.
    pub fn is_full(&self) -> bool {
        self.pending.len() >= DEPTH
    }

    /// Forgets the frames that are on their way.
    pub fn clear(&mut self) {
        (self.pending, self.assembling, self.finished) = Default::default();
    }

    /// Asks for `picture` as it will be once all that has been submitted is drawn.
    pub fn submit(&mut self, picture: &Picture, development: Development, part: Part) -> Result<()> {
        let (gpu, [width, height]) = (self.gpu.clone(), part.size);
        let rows = (BAND_BYTES / development.layout.bytes([width, 2]) * 2) as u32;
        for top in (0..height).step_by(rows as usize) {
            if self.is_full() {
                self.receive()?;
            }
            let band = Part {
                origin: [part.origin[0], part.origin[1] + top],
                size: [width, rows.min(height - top)],
                corner: [part.corner[0], part.corner[1] + top as i32],
                ..part
            };
            let band = gpu.catch(|| self.send(picture, development, band)).map_err(failure)?;
            self.pending.push_back(band);
        }
        Ok(())
    }

    /// The next frame, if it has arrived or, with `wait`, if there is one to wait for.
    pub fn next(&mut self, wait: bool) -> Result<Option<Frame>> {
        while self.finished.is_empty() && self.pending.front().is_some_and(|band| wait || band.arrived.get().is_some())
        {
            self.receive()?;
        }
        Ok(self.finished.pop_front())
    }

    fn send(&mut self, picture: &Picture, development: Development, part: Part) -> Band {
        let (gpu, layout, [width, rows]) = (&self.gpu, development.layout, part.size);
        let (groups, bytes) = (width.div_ceil(4), layout.bytes([width.next_multiple_of(4), rows]));
        let slot = self.free.pop().filter(|slot| slot.words.size() >= bytes as u64).unwrap_or_else(|| Slot {
            settings: gpu.buffer("export", 16, BufferUsages::UNIFORM),
            words: gpu.buffer("export", bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC),
            mapped: gpu.buffer("export", bytes, BufferUsages::MAP_READ),
        });
        let [left, top] = part.corner.map(i32::cast_unsigned);
        gpu.queue.write_buffer(&slot.settings, 0, bytemuck::cast_slice(&[left, top, groups, rows]));
        let pipeline = self.pipelines.entry((development, picture.linear, picture.premultiplied));
        let pipeline = pipeline.or_insert_with(|| create(&gpu.device, development, picture));
        let source = wgpu::BindingResource::TextureView(&picture.view);
        let resources = [source, slot.settings.as_entire_binding(), slot.words.as_entire_binding()];
        let group = gpu.bind("export", &pipeline.get_bind_group_layout(0), resources);

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(groups.div_ceil(16), rows.div_ceil(if layout == Layout::Nv12 { 16 } else { 8 }), 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&slot.words, 0, &slot.mapped, 0, bytes as u64);
        let arrived = Arc::new(OnceLock::new());
        let flag = arrived.clone();
        encoder.map_buffer_on_submit(&slot.mapped, wgpu::MapMode::Read, .., move |_| _ = flag.set(()));
        Band { part, layout, slot, submission: gpu.queue.submit([encoder.finish()]), arrived }
    }

    /// Waits for the oldest band, and copies it into its frame.
    fn receive(&mut self) -> Result<()> {
        let Some(Band { part, layout, slot, submission, arrived }) = self.pending.pop_front() else { return Ok(()) };
        if arrived.get().is_none() {
            self.gpu.wait_for(Some(submission)).map_err(failure)?;
            // Another thread's poll may have taken on the mapping.
            arrived.wait();
        }
        let (mut pixels, missing) = self.assembling.take().unwrap_or_else(|| {
            let length = layout.bytes(part.frame_size);
            let bytes = self.spare.1.try_iter().find(|bytes| bytes.len() == length).unwrap_or_else(|| vec![0; length]);
            (Pixels { bytes, home: self.spare.0.clone() }, area(part.frame_size))
        });
        let _turn = self.gpu.turn();
        // A failure to map shows when the range is asked for.
        place(&slot.mapped.get_mapped_range(..).map_err(failure)?, part, layout, &mut pixels.bytes);
        slot.mapped.unmap();
        self.free.push(slot);
        match missing - area(part.size) {
            0 => self.finished.push_back(Frame {
                number: part.number,
                size: part.frame_size,
                layout,
                pixels: Arc::new(pixels),
                sound: Vec::new(),
            }),
            missing => self.assembling = Some((pixels, missing)),
        }
        Ok(())
    }
}

fn place(mut band: &[u8], part: Part, layout: Layout, mut planes: &mut [u8]) {
    let across = |pixels: u32| pixels as usize * layout.pixel_bytes();
    let (from_stride, to_stride) = (across(part.size[0].next_multiple_of(4)), across(part.frame_size[0]));
    let (left, length) = (across(part.origin[0]), across(part.size[0]));
    for share in layout.planes() {
        let [rows, top, height] = [part.size[1], part.origin[1], part.frame_size[1]].map(|rows| rows as usize / share);
        let (from, plane);
        ((from, band), (plane, planes)) = (band.split_at(rows * from_stride), planes.split_at_mut(height * to_stride));
        for (from, to) in from.chunks(from_stride).zip(plane.chunks_mut(to_stride).skip(top)) {
            to[left..][..length].copy_from_slice(&from[..length]);
        }
    }
}

fn create(device: &wgpu::Device, development: Development, picture: &Picture) -> wgpu::ComputePipeline {
    let Development { layout, alpha, supersample } = development;
    let Picture { linear, premultiplied, .. } = picture;
    let (pixel_bytes, floats, nv12) = (layout.pixel_bytes(), layout == Layout::Half, layout == Layout::Nv12);
    let text = format!(
        "const PIXEL_BYTES = {pixel_bytes}u; const FLOATS = {floats}; const NV12 = {nv12}; const LINEAR = {linear};
        const ALPHA = {alpha}; const PREMULTIPLIED = {premultiplied}; const SAMPLES = {supersample}i;\n{}",
        include_str!("develop.wgsl")
    );
    let (label, source) = (Some("develop"), wgpu::ShaderSource::Wgsl(text.into()));
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}
