//! This module takes from a frame, while that is recorded, what the inspector asks for.

use std::collections::{BTreeSet, HashMap};

use wgpu::{BufferUsages, CommandEncoder, TextureView};

use super::picture::{Picture, Thumbnail};
use super::store::{ResourceStore, Role};
use super::viewer::{SURVEY_BYTES, Survey, VIEW_FORMAT, Viewer, ViewerSettings};
use crate::compile::{AttachedProbe, Program};
use crate::gpu::{self, Attachments, Bound, Gpu, TextureSpec};
use crate::pipeline::{PAINT_FORMAT, create_compute};
use crate::probe::{LOG_BYTES, ProbeGoal, Trace, UNPAINTED};

const THUMBNAIL: [u32; 2] = [224, 126];
/// Later passes get no thumbnail and no time.
const MOST_PASSES: usize = 256;
const TABLE_BYTES: u64 = 64 << 10;

/// This names one texture of the frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Subject {
    #[default]
    Picture,
    /// This is what a pass drew into, as it was just after the pass.
    Pass(usize),
    /// The buffer is named by its id.
    Buffer(String),
    /// This is what a probe paints.
    Painting,
}

impl Subject {
    pub fn thumbnail_name(&self) -> String {
        format!("{self:?}")
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct CaptureRequest {
    pub subject: Subject,
    /// Channels count from 1, and 0 shows the colour.
    pub channel: u32,
    /// The exposure is in stops.
    pub exposure: f32,
    pub zoom: f32,
    /// The middle of the view and the picked point go from 0 to 1 across the subject.
    pub center: [f32; 2],
    pub pick: Option<[f32; 2]>,
    /// The view has this size, or else the picture's.
    pub view_size: Option<[u32; 2]>,
    pub marks_faults: bool,
    /// The thumbnails of these subjects are in sight.
    pub thumbnails: Vec<Subject>,
    pub switched_off: BTreeSet<usize>,
    /// This is a storage buffer's id, and the first byte to read.
    pub table: Option<(String, u64)>,
}

impl Default for CaptureRequest {
    fn default() -> Self {
        Self {
            subject: Subject::Picture,
            channel: 0,
            exposure: 0.0,
            zoom: 1.0,
            center: [0.5; 2],
            pick: None,
            view_size: None,
            marks_faults: false,
            thumbnails: Vec::new(),
            switched_off: BTreeSet::new(),
            table: None,
        }
    }
}

impl CaptureRequest {
    pub fn picked_texel(&self, size: [u32; 2]) -> Option<[u32; 2]> {
        self.pick.map(|pick| [0, 1].map(|axis| ((pick[axis] * size[axis] as f32) as u32).min(size[axis] - 1)))
    }
}

/// This is what the inspector read from one frame.
#[derive(Default)]
pub struct Readings {
    pub survey: Survey,
    /// This is the size of the subject.
    pub size: [u32; 2],
    pub is_linear: bool,
    pub components: usize,
    pub trace: Option<Trace>,
    /// Each pass that ran took this long on the GPU.
    pub milliseconds: HashMap<usize, f32>,
    /// This is the first byte of the table's buffer that was read, and the bytes from there.
    pub table: Option<(u64, Vec<u8>)>,
}

/// This is a texture of the frame, with what it takes to show that as a picture.
#[derive(Clone)]
pub(super) struct ViewedTexture {
    pub view: TextureView,
    pub is_linear: bool,
    pub is_bottom_up: bool,
}

/// This is where a probe writes.
pub(super) struct ProbeOutput {
    /// The probe binds this first in group 2.
    pub resource: Bound,
    /// A probe that logs draws only this pixel.
    pub pixel: Option<[u32; 2]>,
}

struct Timestamps {
    query_set: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    /// Apple's GPUs leave out a pass with no work, and its stamp then reads zero. So each stamp's pass runs this.
    idle_pipeline: wgpu::ComputePipeline,
}

/// These bytes are to be read back.
#[derive(Clone, Copy)]
struct BufferPart<'a> {
    buffer: &'a wgpu::Buffer,
    offset: u64,
    bytes: u64,
}

pub struct PassCapture {
    gpu: Gpu,
    request: CaptureRequest,
    /// The request has changed since the last frame.
    pub(super) has_new_request: bool,
    is_unread: std::cell::Cell<bool>,
    viewer: Viewer,
    log: wgpu::Buffer,
    stamps: Option<Timestamps>,
    /// These passes were timed, in the order of their stamps.
    timed: Vec<usize>,
    subject: Option<ViewedTexture>,
    components: usize,
    logged: Option<AttachedProbe>,
    table: Option<(wgpu::Buffer, u64)>,
    thumbnails: HashMap<String, Thumbnail>,
    /// The window shows this in place of the picture.
    pub view: Option<Picture>,
}

impl PassCapture {
    pub fn new(gpu: &Gpu) -> Self {
        let count = 2 * MOST_PASSES as u32;
        let stamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let set = wgpu::QuerySetDescriptor { label: Some("pass times"), ty: wgpu::QueryType::Timestamp, count };
            let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
            let source = wgpu::ShaderSource::Wgsl("@compute @workgroup_size(1) fn idle() {}".into());
            let module = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: set.label, source });
            Timestamps {
                idle_pipeline: create_compute(&gpu.device, set.label, None, &module),
                query_set: gpu.device.create_query_set(&set),
                resolved: gpu.buffer("pass times", 8 * count as usize, usage),
            }
        });
        Self {
            gpu: gpu.clone(),
            request: CaptureRequest::default(),
            has_new_request: true,
            is_unread: false.into(),
            viewer: Viewer::new(gpu.clone()),
            log: gpu.buffer("probe", LOG_BYTES, BufferUsages::STORAGE | BufferUsages::COPY_SRC),
            stamps,
            timed: Vec::new(),
            subject: None,
            components: 4,
            logged: None,
            table: None,
            thumbnails: HashMap::new(),
            view: None,
        }
    }

    pub(super) fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn ask(&mut self, request: &CaptureRequest) {
        self.subject.take_if(|_| self.request.subject != request.subject);
        self.has_new_request |= std::mem::replace(&mut self.request, request.clone()) != *request;
    }

    pub fn thumbnails(&self) -> impl Iterator<Item = Thumbnail> {
        self.thumbnails.values().cloned()
    }

    pub(super) fn begin_frame(&mut self) {
        self.has_new_request = false;
        self.logged = None;
        self.timed.clear();
        self.is_unread.set(true);
        // A pass that does not run in this frame is still shown as it last was.
        self.subject.take_if(|_| !matches!(self.request.subject, Subject::Pass(_) | Subject::Painting));
    }

    pub(super) fn is_off(&self, pass: usize) -> bool {
        self.request.switched_off.contains(&pass)
    }

    pub(super) fn start_timing(&mut self, encoder: &mut CommandEncoder) {
        self.stamp(encoder, 2 * self.timed.len());
    }

    pub(super) fn end_timing(&mut self, encoder: &mut CommandEncoder, pass: usize) {
        if self.stamp(encoder, 2 * self.timed.len() + 1) {
            self.timed.push(pass);
        }
    }

    /// Returns whether it took the time. Every back end can do so at the edge of a pass, so a tiny one is made.
    fn stamp(&self, encoder: &mut CommandEncoder, index: usize) -> bool {
        let Some(stamps) = self.stamps.as_ref().filter(|_| self.timed.len() < MOST_PASSES) else { return false };
        let writes = wgpu::ComputePassTimestampWrites {
            query_set: &stamps.query_set,
            beginning_of_pass_write_index: Some(index as u32),
            end_of_pass_write_index: None,
        };
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes: Some(writes) });
        pass.set_pipeline(&stamps.idle_pipeline);
        pass.dispatch_workgroups(1, 1, 1);
        true
    }

    /// `written` is the texture that the pass writes.
    pub(super) fn after_pass(
        &mut self,
        store: &mut ResourceStore,
        encoder: &mut CommandEncoder,
        pass: usize,
        written: ViewedTexture,
    ) {
        self.take_thumbnail(encoder, &Subject::Pass(pass), &written);
        if self.request.subject == Subject::Pass(pass) {
            let view = &written.view;
            let copy =
                store.surface(Role::Inspected, "pass", TextureSpec::new(gpu::size_of(view), view.texture().format()));
            encoder.copy_texture_to_texture(
                view.texture().as_image_copy(),
                copy.view.texture().as_image_copy(),
                copy.view.texture().size(),
            );
            self.subject = Some(ViewedTexture { view: copy.view.clone(), ..written });
        }
    }

    /// Readies what a probe writes to, for a target of this size. Returns `None` if the probe need not be drawn.
    pub(super) fn ready_probe(
        &mut self,
        store: &mut ResourceStore,
        encoder: &mut CommandEncoder,
        fitted: &AttachedProbe,
        size: [u32; 2],
        is_bottom_up: bool,
    ) -> Option<ProbeOutput> {
        if fitted.probe.goal == ProbeGoal::Log {
            let [x, y] = self.request.picked_texel(size)?;
            let pixel = [x, if is_bottom_up { size[1] - 1 - y } else { y }];
            encoder.clear_buffer(&self.log, 0, None);
            self.logged = Some(fitted.clone());
            return Some(ProbeOutput { resource: Bound::Buffer(self.log.clone()), pixel: Some(pixel) });
        }
        if self.request.subject != Subject::Painting {
            return None;
        }
        let painting = store.surface(
            Role::Inspected,
            "painting",
            TextureSpec { storage: true, ..TextureSpec::new(size, PAINT_FORMAT) },
        );
        Attachments::cleared(&painting.view, wgpu::Color { r: UNPAINTED.into(), ..wgpu::Color::BLACK })
            .begin(encoder, "probe");
        self.subject = Some(ViewedTexture { view: painting.view.clone(), is_linear: false, is_bottom_up });
        Some(ProbeOutput { resource: Bound::Texture(painting.view.clone()), pixel: None })
    }

    fn take_thumbnail(&mut self, encoder: &mut CommandEncoder, subject: &Subject, source: &ViewedTexture) {
        if !self.request.thumbnails.contains(subject) {
            return;
        }
        let size = gpu::size_of(&source.view);
        let thumbnail = self.thumbnails.entry(subject.thumbnail_name()).or_insert_with_key(|name| {
            let view = self.gpu.texture("thumbnail", &TextureSpec::new(THUMBNAIL, VIEW_FORMAT));
            Thumbnail { slot: name.clone(), view, size }
        });
        thumbnail.size = size;
        let settings = ViewerSettings {
            scale: [0, 1].map(|axis| size[axis] as f32 / THUMBNAIL[axis] as f32),
            gain: 1.0,
            encodes: source.is_linear.into(),
            flips: source.is_bottom_up.into(),
            marks: self.request.marks_faults.into(),
            ..ViewerSettings::default()
        };
        self.viewer.show(encoder, &source.view, &thumbnail.view, &settings);
    }

    pub(super) fn end_frame(
        &mut self,
        store: &mut ResourceStore,
        encoder: &mut CommandEncoder,
        program: &Program,
        picture: &Picture,
    ) {
        for (layer, resource) in program.effect.buffers() {
            let Some(first) = store.find(Role::Buffer, &resource.id).and_then(|it| it.parts.first()) else { continue };
            let subject = Subject::Buffer(resource.id.clone());
            let buffer =
                ViewedTexture { view: first.clone(), is_linear: layer.linear, is_bottom_up: resource.is_bottom_up() };
            self.take_thumbnail(encoder, &subject, &buffer);
            if self.request.subject == subject {
                self.subject = Some(buffer);
            }
        }
        self.table = self.request.table.as_ref().and_then(|(id, first)| Some((store.find_buffer(id)?.clone(), *first)));
        let finished = || ViewedTexture { view: picture.view.clone(), is_linear: picture.linear, is_bottom_up: false };
        let ViewedTexture { view: source, is_linear, is_bottom_up } = self.subject.get_or_insert_with(finished).clone();
        let painter = program.probes.iter().map(|fitted| &fitted.probe).find(|probe| probe.goal != ProbeGoal::Log);
        let painter = painter.filter(|_| self.request.subject == Subject::Painting && source != picture.view);
        self.components = painter.map_or(4, |probe| probe.components);
        let request = &self.request;
        let size = gpu::size_of(&source);
        let room = request.view_size.unwrap_or(picture.size());
        let settings = ViewerSettings {
            origin: [0, 1].map(|axis| size[axis] as f32 * (request.center[axis] - 0.5 / request.zoom)),
            scale: [0, 1].map(|axis| size[axis] as f32 / room[axis] as f32 / request.zoom),
            pick: request.picked_texel(size).unwrap_or_default().map(u32::cast_signed),
            gain: request.exposure.exp2(),
            channel: request.channel,
            components: self.components as u32,
            fits_range: painter.is_some().into(),
            encodes: is_linear.into(),
            marks: (request.marks_faults || painter.is_some()).into(),
            heats: painter.is_some_and(|probe| probe.goal == ProbeGoal::PaintRounds).into(),
            flips: is_bottom_up.into(),
            padding: [0; 2],
        };
        self.viewer.measure(encoder, &source, &settings);
        let view = store.surface(Role::Inspected, "view", TextureSpec::new(room, VIEW_FORMAT)).view.clone();
        self.viewer.show(encoder, &source, &view, &settings);
        self.view = Some(Picture { view, linear: false, premultiplied: false });
    }

    pub fn is_unread(&self) -> bool {
        self.is_unread.get()
    }

    /// Waits for the last frame.
    pub fn read(&self) -> Result<Readings, String> {
        self.is_unread.set(false);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let survey = BufferPart { buffer: &self.viewer.survey, offset: 0, bytes: SURVEY_BYTES as u64 };
        let stamps = self.stamps.as_ref().filter(|_| !self.timed.is_empty()).map(|stamps| {
            encoder.resolve_query_set(&stamps.query_set, 0..2 * self.timed.len() as u32, &stamps.resolved, 0);
            BufferPart { buffer: &stamps.resolved, offset: 0, bytes: 16 * self.timed.len() as u64 }
        });
        let table = self.table.as_ref().map(|(buffer, offset)| BufferPart {
            buffer,
            offset: *offset,
            bytes: buffer.size().saturating_sub(*offset).min(TABLE_BYTES),
        });
        let log = self.logged.as_ref().map(|_| BufferPart { buffer: &self.log, offset: 0, bytes: LOG_BYTES as u64 });
        let copies = [Some(survey), stamps, table, log].map(|part| {
            let part = part.filter(|part| part.bytes > 0)?;
            let copy = self.gpu.buffer("readings", part.bytes as usize, BufferUsages::MAP_READ);
            encoder.copy_buffer_to_buffer(part.buffer, part.offset, &copy, 0, part.bytes);
            Some(copy)
        });
        self.gpu.queue.submit([encoder.finish()]);
        let [survey, stamps, rows, log] =
            copies.map(|copy| copy.map(|copy| self.gpu.read(&copy, <[u8]>::to_vec)).transpose());
        let period = self.gpu.queue.get_timestamp_period();
        let milliseconds = |pair: &[u8]| {
            let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(pair);
            end.saturating_sub(start) as f32 * period / 1e6
        };
        Ok(Readings {
            survey: survey?.map(|bytes| Survey::read(&bytes)).unwrap_or_default(),
            size: self.subject.as_ref().map_or([1; 2], |subject| gpu::size_of(&subject.view)),
            is_linear: self.subject.as_ref().is_some_and(|subject| subject.is_linear),
            components: self.components,
            trace: self.logged.as_ref().zip(log?).map(|(fitted, log)| Trace::read(fitted.probe.sites.clone(), &log)),
            milliseconds: self
                .timed
                .iter()
                .copied()
                .zip(stamps?.unwrap_or_default().chunks(16).map(milliseconds))
                .collect(),
            table: table.map(|part| part.offset).zip(rows?),
        })
    }
}
