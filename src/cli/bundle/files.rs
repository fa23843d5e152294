//! This module makes the files that go beside a bundle. All are made and checked before any is written.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use indexmap::IndexMap;

use crate::app::DeviceOptions;
use crate::assets::{Asset, AssetRequest, Texel};
use crate::bundle::unity::UnityShader;
use crate::bundle::unity::assets::{self as unity, Guid};
use crate::bundle::{ImageContent, TextureImage, plain_stem};
use crate::diagnostic;
use crate::effect::{Effect, SlotKind, SlotSource, Space};
use crate::export::BufferReader;
use crate::files::access::{self, Inputs};
use crate::files::disk;
use crate::params::Values;

/// This is the limit on any image file.
const MAX_IMAGE_BYTES: u64 = 2 << 30;

pub struct BundleFiles<'a> {
    effect: &'a Arc<Effect>,
    values: &'a Values,
    /// This is the file that the user named.
    output: &'a Path,
    contents: IndexMap<PathBuf, Vec<u8>>,
    guids: IndexMap<PathBuf, Guid>,
    /// The device is opened only if a buffer must be baked.
    reader: Option<BufferReader>,
}

impl<'a> BundleFiles<'a> {
    pub fn new(effect: &'a Arc<Effect>, values: &'a Values, output: &'a Path) -> Self {
        Self { effect, values, output, contents: IndexMap::new(), guids: IndexMap::new(), reader: None }
    }

    pub fn add(&mut self, path: PathBuf, bytes: impl Into<Vec<u8>>) {
        self.contents.insert(path, bytes.into());
    }

    /// Returns the image's path, unless it needs no file.
    pub fn add_image(&mut self, image: &TextureImage) -> Result<Option<PathBuf>> {
        let Some(path) = image.file_name(self.output).map(|name| self.output.with_file_name(name)) else {
            return Ok(None);
        };
        if !self.contents.contains_key(&path) {
            let bytes = self.bytes_of(image).with_context(|| format!("cannot make an image of `{}`", image.id))?;
            self.add(path.clone(), bytes);
        }
        Ok(Some(path))
    }

    fn bytes_of(&mut self, image: &TextureImage) -> Result<Vec<u8>> {
        match &image.content {
            ImageContent::Ramp(bytes) => Ok(bytes.clone()),
            ImageContent::Copy(path) => {
                // Only what is an image is copied, whatever its name says.
                load(&SlotSource::File(path.clone()))?;
                let read = access::check_link(path).and_then(|()| disk::read_up_to(path, MAX_IMAGE_BYTES));
                Ok(read.map_err(|error| disk::failure("copy", path, &error))?)
            }
            ImageContent::Decoded(origin) => png_of(origin, self.effect.slots[&image.id].bottom_up),
            _ => {
                if self.reader.is_none() {
                    let gpu = DeviceOptions::default().open_headless()?;
                    self.reader = Some(BufferReader::new(gpu, self.effect, self.values)?);
                }
                self.reader.as_mut().context("there is no device")?.file(&image.id)
            }
        }
    }

    /// Adds a Unity shader with its images, and the files that tie those to it.
    pub fn add_shader(&mut self, shader: &UnityShader) -> Result<()> {
        let mut textures = Vec::new();
        for (property, image) in &shader.textures {
            if let Some(path) = self.add_image(image)? {
                textures.push((property.as_str(), self.guid_of(&path, |guid| unity::image_meta(guid, image))?));
            }
        }
        let guid = self.guid_of(&shader.path, |guid| unity::shader_meta(guid, &textures))?;
        let material = shader.path.with_extension("mat");
        if material.symlink_metadata().is_err() {
            self.add(material, unity::material(&plain_stem(&shader.path), &guid, &textures));
        }
        self.add(shader.path.clone(), shader.text.clone());
        Ok(())
    }

    /// Returns Unity's id for a file. A `.meta` that is there holds the user's settings and stays; `meta` writes a new one.
    fn guid_of(&mut self, path: &Path, meta: impl FnOnce(&Guid) -> String) -> Result<Guid> {
        let path = path.with_added_extension("meta");
        if let Some(known) = self.guids.get(&path) {
            return Ok(known.clone());
        }
        let guid = match disk::contents(&path).map_err(|error| disk::failure("read", &path, &error))? {
            Some(bytes) => Guid::in_meta(&disk::decode(&bytes))
                .with_context(|| format!("`{}` has no guid, so nothing was written; remove it", path.display()))?,
            None => {
                let guid = Guid::random();
                self.add(path.clone(), meta(&guid));
                guid
            }
        };
        self.guids.insert(path, guid.clone());
        Ok(guid)
    }

    /// Writes them all, unless one would replace a link or one of the `inputs`. It names those beside the output.
    pub fn write(self, inputs: &Inputs) -> Result<()> {
        for path in self.contents.keys() {
            inputs.check(path)?;
            access::check_replaceable(path).map_err(|error| disk::failure("write", path, &error))?;
        }
        for (path, bytes) in &self.contents {
            disk::write(path, bytes)?;
        }
        let others = self.contents.keys().filter(|path| *path != self.output && !disk::has_ending(path, "meta"));
        let names: Vec<_> = others.filter_map(|path| Some(path.file_name()?.to_string_lossy())).collect();
        if !names.is_empty() {
            diagnostic::say(format_args!("wrote {} beside {}", names.join(", "), self.output.display()));
        }
        Ok(())
    }
}

fn load(origin: &SlotSource) -> Result<Asset> {
    let request = AssetRequest::new(origin.clone(), SlotKind::Texture { space: Space::Data, cube: false }, false);
    request.load(|| ()).map_err(|reason| anyhow!("cannot load `{}`: {reason}", origin.label()))
}

/// Turns a pattern, or a file that engines do not read, into a PNG.
fn png_of(origin: &SlotSource, is_bottom_up: bool) -> Result<Vec<u8>> {
    let Asset::Pixels(mut pixels) = load(origin)? else { bail!("`{}` is animated", origin.label()) };
    let [width, height] = pixels.size;
    let bytes = pixels.layers.swap_remove(0).swap_remove(0);
    let image = image::RgbaImage::from_raw(width, height, bytes).filter(|_| pixels.texel == Texel::Byte);
    let mut image = image.with_context(|| format!("`{}` has more than 8 bits a channel", origin.label()))?;
    if is_bottom_up {
        image::imageops::flip_vertical_in_place(&mut image);
    }
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, image::ImageFormat::Png)?;
    Ok(file.into_inner())
}
