//! This module takes decoded assets to the GPU, in pieces small enough for frames to slip in between.

use std::collections::HashMap;
use std::sync::Arc;

use wgpu::TextureFormat;

use super::device::Gpu;
use super::model::GpuModel;
use super::texture::{TextureSpec, part_of};
use crate::assets::{Asset, AssetRequest, Clip, Pixels, Sound, Texel, Video};
use crate::effect::Space;
use crate::params::sky::Harmonics;

const PIECE_BYTES: usize = 4 << 20;
/// A thumbnail is made from the first mip level that is less than twice this size.
const PREVIEW_SIDE: u32 = 128;

#[derive(Clone)]
pub enum Loaded {
    Texture {
        view: wgpu::TextureView,
        preview: wgpu::TextureView,
        spec: TextureSpec,
        serial: u64,
        warnings: Vec<String>,
    },
    /// The spec describes the texture that the frames go into.
    Video(Arc<Video>, TextureSpec),
    /// The texture is the one that shows its spectrum and waveform.
    Sound(Arc<Sound>, TextureSpec),
    Mesh(Arc<GpuModel>),
    /// The strings are the file's warnings.
    Sky(Harmonics, Vec<String>),
}

/// The key is the name of the slot.
pub type Assets = HashMap<String, Loaded>;

impl Loaded {
    pub fn spec(&self) -> Option<TextureSpec> {
        match self {
            Self::Texture { spec, .. } | Self::Video(_, spec) | Self::Sound(_, spec) => Some(*spec),
            Self::Mesh(_) | Self::Sky(..) => None,
        }
    }

    pub fn sound(&self) -> Option<&Arc<Sound>> {
        if let Self::Sound(sound, _) = self { Some(sound) } else { None }
    }

    pub fn model(&self) -> Option<&Arc<GpuModel>> {
        if let Self::Mesh(model) = self { Some(model) } else { None }
    }

    pub fn is_camera(&self) -> bool {
        matches!(self, Self::Video(video, _) if video.is_camera())
    }

    /// Returns the RGBA bytes that the texture of a video or a sound shows at `time`, if they are ready.
    pub fn texels_at(&self, time: f64, wait: bool) -> Result<Option<Arc<Vec<u8>>>, String> {
        match self {
            Self::Video(video, _) => video.frame_at(time, wait),
            Self::Sound(sound, _) => sound.texels_at(time, wait),
            Self::Texture { .. } | Self::Mesh(_) | Self::Sky(..) => Ok(None),
        }
    }

    /// Returns a number that differs between any two loads of an image.
    pub fn serial(&self) -> Option<u64> {
        if let Self::Texture { serial, .. } = self { Some(*serial) } else { None }
    }

    /// Returns what of the file could not be used. Each completes a sentence that starts with the file's name.
    pub fn warnings(&self) -> &[String] {
        match self {
            Self::Texture { warnings, .. } | Self::Sky(_, warnings) => warnings,
            Self::Video(video, _) => video.clip().map_or(&[], |clip| &clip.warnings),
            Self::Mesh(model) => &model.warnings,
            Self::Sound(..) => &[],
        }
    }

    pub fn bytes(&self) -> u64 {
        self.model().map_or_else(|| self.spec().map_or(0, |spec| bytes_with_mips(&spec)), |model| model.bytes)
    }
}

fn bytes_with_mips(spec: &TextureSpec) -> u64 {
    let texel_bytes = u64::from(spec.format.block_copy_size(None).unwrap_or(4));
    u64::from(spec.size[0]) * u64::from(spec.size[1]) * u64::from(spec.layers) * texel_bytes * 4 / 3
}

fn spec_of(pixels: &Pixels) -> TextureSpec {
    let format = match pixels.texel {
        Texel::Byte => TextureFormat::Rgba8Unorm,
        Texel::SrgbByte => TextureFormat::Rgba8UnormSrgb,
        Texel::Short => TextureFormat::Rgba16Unorm,
        Texel::Half => TextureFormat::Rgba16Float,
        Texel::Float => TextureFormat::Rgba32Float,
    };
    let layers = pixels.layers.len() as u32;
    let dimension = if layers == 6 { wgpu::TextureViewDimension::Cube } else { wgpu::TextureViewDimension::D2 };
    TextureSpec { dimension, layers, mips: true, ..TextureSpec::new(pixels.size, format) }
}

/// Describes the texture that the frames of a video, or the pictures of a sound, go into.
fn changing_spec(size: [u32; 2], space: Space) -> TextureSpec {
    let format = if space == Space::Linear { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
    // OpenGL's hosts make mipmaps for video too.
    TextureSpec { mips: space == Space::Gamma, ..TextureSpec::new(size, format) }
}

pub fn preview_level(spec: &TextureSpec) -> u32 {
    (spec.size[0].max(spec.size[1]) / PREVIEW_SIDE).checked_ilog2().unwrap_or(0).min(spec.levels() - 1)
}

impl Gpu {
    /// Decodes and uploads on this thread.
    pub fn load(&self, request: &AssetRequest, on_frame: impl Fn() + Send + 'static) -> Result<Loaded, String> {
        let label = request.origin.label();
        match request.load(on_frame)? {
            Asset::Pixels(pixels) => self.upload_pixels(&label, self.fit(pixels, request)),
            Asset::Mesh(model) => Ok(Loaded::Mesh(Arc::new(self.upload_model(&label, *model)?))),
            Asset::Sky(harmonics, warnings) => Ok(Loaded::Sky(harmonics, warnings)),
            Asset::Video(video) => {
                let mut spec = changing_spec(video.size, request.kind.space());
                // An animated image has the mipmaps of a still one.
                spec.mips |= video.clip().is_some_and(Clip::is_animated_image);
                Ok(Loaded::Video(Arc::new(video), spec))
            }
            Asset::Sound(sound) => {
                Ok(Loaded::Sound(Arc::new(sound), changing_spec(Sound::TEXTURE_SIZE, request.kind.space())))
            }
        }
    }

    /// Converts texels that this device has no format for. The screen holds halves, so colours lose next to nothing
    /// as halves, and a huge colour image is made so to leave room for the rest.
    fn fit(&self, mut pixels: Pixels, request: &AssetRequest) -> Pixels {
        let space = request.kind.space();
        if pixels.texel == Texel::Short && !self.driver.has_unorm16 {
            pixels.widen_shorts();
        }
        let is_huge = space != Space::Data && bytes_with_mips(&spec_of(&pixels)) > self.limits.memory / 4;
        let can_read_floats = self.driver.filters_float32 || request.is_unfiltered;
        if pixels.texel == Texel::Float && (is_huge || !can_read_floats) {
            pixels.halve_floats();
            if space == Space::Data {
                let warning = "is rounded to half floats, since this adapter cannot filter more precise textures; \
                    `textureLoad` or `@filter(nearest)` would read it exactly";
                pixels.warnings.push(warning.into());
            }
        }
        pixels
    }

    /// `used` counts the bytes of the file's uploads so far.
    pub(super) fn upload_texture(
        &self,
        label: &str,
        pixels: &Pixels,
        used: &mut u64,
    ) -> Result<wgpu::TextureView, String> {
        let spec = spec_of(pixels);
        *used += bytes_with_mips(&spec);
        if *used > self.limits.memory {
            return Err("it is past the limit on GPU memory, which `--max-memory` raises".into());
        }
        let view = self.catch(|| self.texture(label, &spec))?;
        for (layer, levels) in (0..).zip(&pixels.layers) {
            for (level, bytes) in (0..).zip(levels) {
                let row_bytes = bytes.len() / (pixels.size[1] as usize >> level).max(1);
                let rows = (PIECE_BYTES / row_bytes).max(1);
                if bytes.len() > PIECE_BYTES && !self.is_borrowed() {
                    self.skip_zeroing(&part_of(&view, level, layer))?;
                }
                for (top, piece) in (0..).step_by(rows).zip(bytes.chunks(rows * row_bytes)) {
                    self.send_piece(piece, || self.write_rows(&view, level, [top, layer], piece))?;
                }
            }
        }
        Ok(view)
    }

    fn upload_pixels(&self, label: &str, pixels: Pixels) -> Result<Loaded, String> {
        let spec = spec_of(&pixels);
        let view = self.upload_texture(label, &pixels, &mut 0)?;
        Ok(Loaded::Texture {
            preview: part_of(&view, preview_level(&spec), spec.layers - 1),
            view,
            spec,
            serial: self.resources_created(),
            warnings: pixels.warnings,
        })
    }

    /// wgpu would zero all of a level before the first piece of it, which for a large one holds up a frame.
    fn skip_zeroing(&self, level: &wgpu::TextureView) -> Result<(), String> {
        // SAFETY: the caller writes every texel before the texture is handed out, and drops it if that fails.
        let ops = wgpu::Operations {
            load: wgpu::LoadOp::DontCare(unsafe { wgpu::LoadOpDontCare::enabled() }),
            store: wgpu::StoreOp::Store,
        };
        let color_attachments =
            &[Some(wgpu::RenderPassColorAttachment { view: level, depth_slice: None, resolve_target: None, ops })];
        let _turn = self.queue_turn.lock();
        self.catch(|| {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
            self.queue.submit([encoder.finish()]);
        })
    }

    /// Writes whole rows of one level, from row `top` of `layer`.
    pub fn write_rows(&self, view: &wgpu::TextureView, mip_level: u32, [top, layer]: [u32; 2], bytes: &[u8]) {
        let texture = view.texture();
        let width = (texture.width() >> mip_level).max(1);
        let row_bytes = width * texture.format().block_copy_size(None).unwrap_or(4);
        let to = wgpu::TexelCopyTextureInfo {
            mip_level,
            origin: wgpu::Origin3d { x: 0, y: top, z: layer },
            ..texture.as_image_copy()
        };
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        self.queue.write_texture(
            to,
            bytes,
            layout,
            wgpu::Extent3d { width, height: bytes.len() as u32 / row_bytes, depth_or_array_layers: 1 },
        );
    }

    pub(super) fn upload_buffer(
        &self,
        label: &str,
        bytes: &[u8],
        usage: wgpu::BufferUsages,
    ) -> Result<wgpu::Buffer, String> {
        let buffer = self.catch(|| self.buffer(label, bytes.len(), usage))?;
        for (offset, piece) in (0..).step_by(PIECE_BYTES).zip(bytes.chunks(PIECE_BYTES)) {
            self.send_piece(piece, || self.queue.write_buffer(&buffer, offset, piece))?;
        }
        Ok(buffer)
    }

    /// A small piece travels with the next frame. So does any piece on a host's queue, where a submit of ours could
    /// make the host fail to configure its surface.
    fn send_piece(&self, piece: &[u8], write: impl FnOnce()) -> Result<(), String> {
        self.catch(write)?;
        if piece.len() < PIECE_BYTES / 2 || self.is_borrowed() {
            return Ok(());
        }
        let _turn = self.queue_turn.lock();
        self.queue.submit([]);
        self.wait()
    }
}
