//! Textures, storage buffers and samplers, from their types and annotations.

mod storage;

use indexmap::IndexMap;
use naga::common::wgsl::{ToWgsl, TypeContext};
use naga::{AddressSpace, ImageClass, ImageDimension, Module, ScalarKind, StorageFormat, TypeInner};

use super::annotation::{Annotation, Notes};
use super::operand::{Operand, Word};
use super::outline::Outline;
use super::scope::Scope;
use super::slot::{Origin, Slot, SlotKind, Slots, Space};
use crate::diagnostic::{Diagnostic, Place};
pub use storage::Storage;
use storage::{has_array, size_view};

/// The formats that every device can draw into, with their bytes a texel.
const FORMATS: &[(StorageFormat, u64)] = {
    use StorageFormat::*;
    &[
        (Rgba16Float, 8),
        (Rg16Float, 4),
        (R16Float, 2),
        (Rgba32Float, 16),
        (Rg32Float, 8),
        (R32Float, 4),
        (Rgba8Unorm, 4),
        (Rg8Unorm, 2),
        (R8Unorm, 1),
        (Rgb10a2Unorm, 4),
        (Rgba32Uint, 16),
        (Rg32Uint, 8),
        (R32Uint, 4),
        (Rgba16Uint, 8),
        (Rgba8Uint, 4),
        (Rgba32Sint, 16),
        (Rg32Sint, 8),
        (R32Sint, 4),
    ]
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format(pub StorageFormat);

impl Format {
    pub const SCREEN: Self = Self(StorageFormat::Rgba16Float);

    pub fn name(self) -> &'static str {
        self.0.to_wgsl()
    }

    pub fn kind(self) -> ScalarKind {
        naga::Scalar::from(self.0).kind
    }

    pub fn channels(self) -> usize {
        self.name().find(|c: char| c.is_ascii_digit()).map_or(4, |letters| if letters > 2 { 4 } else { letters })
    }

    pub fn bytes(self) -> u64 {
        FORMATS.iter().find(|(format, _)| *format == self.0).map_or(16, |(_, bytes)| *bytes)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Extent {
    Pixels([Operand; 2]),
    /// A share of the screen's size.
    Scale(Operand),
}

/// A texture that keeps its contents between frames.
#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    pub extent: Extent,
    pub format: Format,
    pub start: [Operand; 4],
    pub mips: bool,
    /// `None` unless it is an array of textures.
    pub layers: Option<u32>,
    /// Whether a new size keeps the texels where they are, rather than stretching them.
    pub crop: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// What its slot holds.
    Slot,
    Buffer(Box<Buffer>),
    /// `scene_color`, or a storage texture that names no other.
    Screen,
    SceneDepth,
    PreviousFrame,
    Keyboard,
    ShadowMaps,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Texture(Content),
    Storage(Storage),
    Sampler { filter: Word, wrap: Word, comparison: bool },
}

#[derive(Clone, Debug)]
pub struct Resource {
    pub name: Place,
    /// The same for every view of one resource, and different between the files of a chain.
    pub id: String,
    pub kind: Kind,
    /// The annotation that decides its size or contents, or else its name.
    pub place: Place,
    pub ty: TypeInner,
    pub(super) has_array: bool,
    space: AddressSpace,
}

impl Resource {
    pub fn content(&self) -> Option<&Content> {
        if let Kind::Texture(content) = &self.kind { Some(content) } else { None }
    }

    pub fn buffer(&self) -> Option<&Buffer> {
        if let Some(Content::Buffer(buffer)) = self.content() { Some(buffer) } else { None }
    }

    pub fn is_storage_texture(&self) -> bool {
        matches!(self.ty, TypeInner::Image { class: ImageClass::Storage { .. }, .. })
    }

    pub fn is_writable(&self) -> bool {
        self.space.access().contains(naga::StorageAccess::STORE)
    }

    /// The format, unless a file decides it.
    pub fn format(&self) -> Option<Format> {
        match self.content()? {
            Content::Buffer(buffer) => Some(buffer.format),
            Content::Screen | Content::PreviousFrame => Some(Format::SCREEN),
            Content::SceneDepth => Some(Format(StorageFormat::R32Float)),
            Content::Keyboard => Some(Format(StorageFormat::R8Unorm)),
            Content::Slot | Content::ShadowMaps => None,
        }
    }
}

pub type Resources = IndexMap<String, Resource>;

pub fn collect(module: &Module, outline: &Outline, scope: &Scope, slots: &mut Slots) -> Result<Resources, Diagnostic> {
    let bound = module
        .global_variables
        .iter()
        .filter(|(_, variable)| variable.binding.is_some() && variable.space != AddressSpace::Uniform);
    let mut declared: Vec<_> =
        bound.filter_map(|(_, variable)| Some((outline.find("", variable.name.as_ref()?)?, variable))).collect();
    // Other views come last, when what they name is known.
    declared.sort_by_key(|&(index, _)| (outline.declarations[index].notes.peek("target").is_some(), index));
    let mut resources = Resources::new();
    for (index, variable) in declared {
        let (name, notes) = (&outline.declarations[index].name, &outline.declarations[index].notes);
        let (id, ty) = (format!("{}{}", scope.prefix, name.text()), module.types[variable.ty].inner.clone());
        let mut resource = Resource {
            name: name.clone(),
            id,
            kind: Kind::Texture(Content::Slot),
            place: name.clone(),
            ty,
            has_array: has_array(module, variable.ty),
            space: variable.space,
        };
        match (&resource.ty, notes.peek("target")) {
            (&TypeInner::Sampler { comparison }, _) => resource.kind = sampler(notes, scope, comparison)?,
            (_, Some(_)) => {
                view_of_other(&mut resource, notes, &resources)?;
                size_view(module, &mut resource)?;
            }
            (TypeInner::Image { .. }, _) => {
                slots.extend(texture(&mut resource, notes, scope)?.map(|slot| (resource.id.clone(), slot)))
            }
            _ => resource.kind = Kind::Storage(storage::read(module, variable.ty, &mut resource.place, notes, scope)?),
        }
        check_type(module, &resource)?;
        resources.insert(name.text().to_owned(), resource);
    }
    Ok(resources)
}

fn sampler(notes: &Notes, scope: &Scope, comparison: bool) -> Result<Kind, Diagnostic> {
    let word = |name, words: &'static [&'static str]| match notes.get(name)? {
        Some(annotation) => scope.word(&annotation.exactly::<1>()?[0], words),
        None => Ok(Word::fixed(words[0])),
    };
    Ok(Kind::Sampler {
        filter: word("filter", &["linear", "nearest", "bilinear"])?,
        wrap: word("wrap", &["clamp", "repeat", "mirror"])?,
        comparison,
    })
}

fn view_of_other(resource: &mut Resource, notes: &Notes, known: &Resources) -> Result<(), Diagnostic> {
    let Some(annotation) = notes.get("target")? else { return Ok(()) };
    let [name] = annotation.exactly()?;
    let is_texture = matches!(resource.ty, TypeInner::Image { .. });
    let fits =
        |other: &&Resource| if is_texture { other.buffer().is_some() } else { matches!(other.kind, Kind::Storage(_)) };
    let other = known.get(name.spelling()).filter(fits).ok_or_else(|| {
        let wanted = if is_texture { "texture with `@buffer`" } else { "storage buffer" };
        name.place
            .clone()
            .error(format!("`{}` is no {wanted}", name.spelling()))
            .suggest(name.spelling(), known.keys().map(String::as_str))
    })?;
    (resource.id, resource.kind, resource.place) = (other.id.clone(), other.kind.clone(), annotation.place.clone());
    Ok(())
}

/// The words with which an `@image` or a `@video` asks for other values than its file's own colour space has.
const SPACES: [(&str, Space); 3] = [("data", Space::Data), ("linear", Space::Linear), ("gamma", Space::Gamma)];

/// Sets the texture's content, and returns its slot if it can take a file.
fn texture(resource: &mut Resource, notes: &Notes, scope: &Scope) -> Result<Option<Slot>, Diagnostic> {
    let TypeInner::Image { dim, class, .. } = resource.ty else { return Ok(None) };
    let given = notes.one_of(&["image", "video", "audio", "buffer", "bind"])?;
    resource.place = given.map_or(&resource.name, |annotation| &annotation.place).clone();
    let kind = |space| SlotKind::Texture { space, cube: dim == ImageDimension::Cube };
    let color = if scope.linear { Space::Linear } else { Space::Srgb };
    let (content, slot) = match given {
        Some(annotation) if annotation.word == "buffer" => {
            let buffer = buffer(annotation, class, scope)?;
            let takes_files =
                buffer.format.kind() == ScalarKind::Float && !resource.is_storage_texture() && buffer.layers.is_none();
            let space = if annotation.keyed(BUFFER_KEYS)?.has("data") { Space::Data } else { color };
            (Content::Buffer(buffer.into()), takes_files.then_some((kind(space), None)))
        }
        Some(annotation) if annotation.word == "audio" => {
            if dim == ImageDimension::Cube {
                return Err(annotation.misuse("needs a `texture_2d<f32>`"));
            }
            (Content::Slot, Some((SlotKind::Sound, Some(SlotKind::Sound.read(&annotation.exactly::<1>()?[0])?))))
        }
        Some(annotation) if annotation.word == "bind" => {
            let [name] = annotation.exactly()?;
            (
                host_texture(name.spelling()).ok_or_else(|| {
                    annotation.misuse("on a texture takes scene_color, scene_depth, previous_frame or keyboard")
                })?,
                None,
            )
        }
        Some(annotation) => {
            let arguments = annotation.keyed(&SPACES.map(|(word, _)| word))?;
            let [file] = arguments.positional[..] else { return Err(annotation.misuse("needs one file")) };
            let origin = match (kind(color).read(file)?, annotation.word) {
                (Origin::File(path), "video") => Origin::Video(path),
                (origin, _) => origin,
            };
            let mut given = SPACES.iter().filter(|(word, _)| arguments.has(word));
            let space = match (given.next(), given.next()) {
                (Some((first, _)), Some((second, _))) => {
                    return Err(annotation.misuse(format!("takes `{first}` or `{second}`, not both")));
                }
                (Some(&(_, space)), None) => space,
                _ if matches!(origin, Origin::Builtin("flat_normal" | "noise", _)) => Space::Data,
                _ => color,
            };
            (Content::Slot, Some((kind(space), Some(origin))))
        }
        None if resource.is_storage_texture() => (Content::Screen, None),
        None => host_texture(resource.name.text())
            .map_or((Content::Slot, Some((kind(color), Some(Origin::Builtin("testcard", 1))))), |content| {
                (content, None)
            }),
    };
    resource.kind = Kind::Texture(content);
    let slot = slot.map(|(kind, default)| {
        let group = if kind == SlotKind::Sound { "Sound" } else { "Textures" };
        Slot::new(resource.name.text(), group, kind, default, resource.place.clone())
    });
    slot.map(|slot| Ok(Slot { tooltip: notes.tooltip.clone(), hidden: notes.flag("hidden")?, ..slot })).transpose()
}

fn host_texture(name: &str) -> Option<Content> {
    match &*name.replace('_', "").to_ascii_lowercase() {
        "scenecolor" => Some(Content::Screen),
        "scenedepth" => Some(Content::SceneDepth),
        "previousframe" => Some(Content::PreviousFrame),
        "keyboard" => Some(Content::Keyboard),
        "shadowmaps" => Some(Content::ShadowMaps),
        _ => None,
    }
}

const MAX_LAYERS: f64 = 256.0;
const BUFFER_KEYS: &[&str] = &["size", "scale", "format", "start", "mips", "data", "layers", "crop"];

fn buffer(annotation: &Annotation, class: ImageClass, scope: &Scope) -> Result<Buffer, Diagnostic> {
    let arguments = annotation.keyed(BUFFER_KEYS)?.without_positional()?;
    let format = match (arguments.get("format"), class) {
        (Some(name), _) => {
            let names = || FORMATS.iter().map(|&(format, _)| Format(format));
            names().find(|format| format.name().eq_ignore_ascii_case(name.spelling())).ok_or_else(|| {
                let known = names().map(Format::name).collect::<Vec<_>>().join(", ");
                name.place
                    .clone()
                    .error(format!("a buffer cannot have the format `{}`", name.spelling()))
                    .note(format!("it can have: {known}"))
            })?
        }
        (None, ImageClass::Storage { format, .. }) if FORMATS.iter().any(|(known, _)| *known == format) => {
            Format(format)
        }
        (None, ImageClass::Sampled { kind: ScalarKind::Uint, .. }) => Format(StorageFormat::Rgba32Uint),
        (None, ImageClass::Sampled { kind: ScalarKind::Sint, .. }) => Format(StorageFormat::Rgba32Sint),
        (None, _) => Format::SCREEN,
    };
    let extent = match (arguments.get("size"), arguments.get("scale")) {
        (Some(_), Some(_)) => return Err(annotation.misuse("takes `size` or `scale`, not both")),
        (Some(size), None) => Extent::Pixels(scope.vector(size)?),
        (None, scale) => Extent::Scale(scope.number_or(scale, 1.0)?),
    };
    let sides = match &extent {
        Extent::Pixels(sides) => &sides[..],
        Extent::Scale(scale) => std::slice::from_ref(scale),
    };
    if sides.iter().any(|side| matches!(side, Operand::Fixed(side) if *side <= 0.0)) {
        return Err(annotation.misuse("needs a size above zero"));
    }
    let layers = match arguments.get("layers").map(|layers| scope.number(layers)).transpose()? {
        None => None,
        Some(_) if arguments.has("mips") => return Err(annotation.misuse("takes `layers` or `mips`, not both")),
        Some(Operand::Fixed(count)) if (1.0..=MAX_LAYERS).contains(&count) => Some(count as u32),
        Some(_) => return Err(annotation.misuse(format!("needs a fixed number of layers, from 1 to {MAX_LAYERS}"))),
    };
    let (start, mips) = (arguments.get("start").map(std::slice::from_ref).unwrap_or_default(), arguments.has("mips"));
    let start = scope.color(start, &annotation.place)?;
    Ok(Buffer { extent, format, start, mips, layers, crop: arguments.has("crop") || layers.is_some() })
}

/// Whether the declared type can be bound to what the texture holds.
fn check_type(module: &Module, resource: &Resource) -> Result<(), Diagnostic> {
    let (Some(content), &TypeInner::Image { dim, arrayed, class }) = (resource.content(), &resource.ty) else {
        return Ok(());
    };
    let format = resource.format().unwrap_or(Format::SCREEN);
    let has_layers = resource.buffer().is_some_and(|buffer| buffer.layers.is_some());
    let (flat, shape) =
        (dim == ImageDimension::D2 && arrayed == has_layers, if has_layers { "2d_array" } else { "2d" });
    let (fits, wanted) = match (content, class) {
        (Content::ShadowMaps, _) => (
            dim == ImageDimension::D2 && arrayed && class == ImageClass::Depth { multi: false },
            "texture_depth_2d_array".into(),
        ),
        (Content::Buffer(_) | Content::Screen, ImageClass::Storage { format: declared, .. }) => {
            (flat && declared == format.0, format!("texture_storage_{shape}<{}, …>", format.name()))
        }
        _ => {
            let shaped = flat || *content == Content::Slot && dim == ImageDimension::Cube && !arrayed;
            let scalar = naga::common::wgsl::TryToWgsl::to_wgsl_for_diagnostics(naga::Scalar::from(format.0));
            (
                shaped && class == ImageClass::Sampled { kind: format.kind(), multi: false },
                format!("texture_{shape}<{scalar}>"),
            )
        }
    };
    let found = module.to_ctx().type_resolution_to_string(&naga::proc::TypeResolution::Value(resource.ty.clone()));
    if fits {
        Ok(())
    } else {
        Err(resource.place.clone().error(format!("`{}` must be a `{wanted}`, not a `{found}`", resource.name.text())))
    }
}
