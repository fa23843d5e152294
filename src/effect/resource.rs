//! Textures, storage buffers and samplers, from their types and annotations.

mod buffer;
mod storage;
mod unfilled;

use std::collections::HashSet;

use indexmap::IndexMap;
use naga::common::wgsl::TypeContext;
use naga::valid::ModuleInfo;
use naga::{AddressSpace, ImageClass, ImageDimension, Module, ScalarKind, StorageFormat, TypeInner};

use super::annotation::{Annotation, Notes};
use super::keyword::{FilterMode, WrapMode};
use super::operand::{KeywordOperand, Operand};
use super::outline::Outline;
use super::scope::Scope;
use super::slot::{Origin, Slot, SlotKind, Slots, Space};
use crate::diagnostic::{Diagnostic, Place};
pub use buffer::{Buffer, Extent, Format};
pub use storage::Storage;
use storage::{has_array, size_view};
pub use unfilled::{adopt_canvas, warnings};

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
    /// One texel of zeros, for a type that no image fits.
    Blank,
}

/// The declared type of a texture.
#[derive(Clone, Copy, Debug)]
pub struct TextureType {
    pub dimension: ImageDimension,
    pub arrayed: bool,
    pub class: ImageClass,
}

impl TextureType {
    fn of(ty: &TypeInner) -> Option<Self> {
        let TypeInner::Image { dim, arrayed, class } = *ty else { return None };
        Some(Self { dimension: dim, arrayed, class })
    }

    fn takes_images(self) -> bool {
        self.class == ImageClass::Sampled { kind: ScalarKind::Float, multi: false }
            && !self.arrayed
            && self.dimension != ImageDimension::D3
    }

    fn can_be_screen(self) -> bool {
        matches!(self.class, ImageClass::Storage { format, .. } if format == Format::SCREEN.0)
            && !self.arrayed
            && self.dimension == ImageDimension::D2
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Texture(Content),
    Storage(Storage),
    Sampler { filter: KeywordOperand<FilterMode>, wrap: KeywordOperand<WrapMode>, comparison: bool },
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

    pub fn texture_type(&self) -> Option<TextureType> {
        TextureType::of(&self.ty)
    }

    pub fn is_bottom_up(&self) -> bool {
        self.buffer().is_some_and(|buffer| buffer.bottom_up)
    }

    pub fn is_storage_texture(&self) -> bool {
        matches!(self.ty, TypeInner::Image { class: ImageClass::Storage { .. }, .. })
    }

    pub fn is_writable(&self) -> bool {
        self.space.access().contains(naga::StorageAccess::STORE)
    }

    /// The format, unless a file or the declared type decides it.
    pub fn format(&self) -> Option<Format> {
        match self.content()? {
            Content::Buffer(buffer) => Some(buffer.format),
            Content::Screen | Content::PreviousFrame => Some(Format::SCREEN),
            Content::SceneDepth => Some(Format(StorageFormat::R32Float)),
            Content::Keyboard => Some(Format(StorageFormat::R8Unorm)),
            Content::Slot | Content::ShadowMaps | Content::Blank => None,
        }
    }
}

pub type Resources = IndexMap<String, Resource>;

pub fn collect(
    module: &Module,
    info: &ModuleInfo,
    outline: &Outline,
    scope: &Scope,
    slots: &mut Slots,
) -> Result<Resources, Diagnostic> {
    let bound = module
        .global_variables
        .iter()
        .filter(|(_, variable)| variable.binding.is_some() && variable.space != AddressSpace::Uniform);
    let mut declared: Vec<_> =
        bound.filter_map(|(_, variable)| Some((outline.find("", variable.name.as_ref()?)?, variable))).collect();
    // Other views come last, when what they name is known.
    declared.sort_by_key(|&(index, _)| (outline.declarations[index].notes.peek("target").is_some(), index));
    let unfiltering = unfiltering_samplers(module, info);
    let beside_screen = used_while_drawing_the_screen(module, info, outline);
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
            (&TypeInner::Sampler { comparison }, _) => {
                resource.kind = sampler(notes, scope, comparison, !comparison && unfiltering.contains(name.text()))?
            }
            (_, Some(_)) => {
                view_of_other(&mut resource, notes, &resources)?;
                size_view(module, &mut resource)?;
            }
            (TypeInner::Image { .. }, _) => slots.extend(
                texture(&mut resource, notes, scope, beside_screen.contains(name.text()))?
                    .map(|slot| (resource.id.clone(), slot)),
            ),
            _ => resource.kind = Kind::Storage(storage::read(module, variable.ty, &mut resource.place, notes, scope)?),
        }
        check_type(module, &resource)?;
        resources.insert(name.text().to_owned(), resource);
    }
    Ok(resources)
}

/// The names that a fragment pass on the screen uses. A storage texture among them cannot be the screen too.
fn used_while_drawing_the_screen<'a>(module: &'a Module, info: &ModuleInfo, outline: &Outline) -> HashSet<&'a str> {
    let mut names = HashSet::new();
    for (index, entry) in module.entry_points.iter().enumerate() {
        let notes = outline.find("", &entry.name).map(|at| &outline.declarations[at].notes);
        if entry.stage == naga::ShaderStage::Fragment && notes.is_some_and(|notes| notes.peek("target").is_none()) {
            let used =
                module.global_variables.iter().filter(|(handle, _)| !info.get_entry_point(index)[*handle].is_empty());
            names.extend(used.filter_map(|(_, variable)| variable.name.as_deref()));
        }
    }
    names
}

/// The names of the samplers that read whole numbers or depths, which cannot be filtered.
fn unfiltering_samplers<'a>(module: &'a Module, info: &ModuleInfo) -> HashSet<&'a str> {
    let pairs = (0..module.entry_points.len()).flat_map(|index| &info.get_entry_point(index).sampling_set);
    let unfilterable = pairs.filter(|pair| {
        let ty = &module.types[module.global_variables[pair.image].ty].inner;
        !matches!(ty, TypeInner::Image { class: ImageClass::Sampled { kind: ScalarKind::Float, .. }, .. })
    });
    unfilterable.filter_map(|pair| module.global_variables[pair.sampler].name.as_deref()).collect()
}

fn sampler(notes: &Notes, scope: &Scope, comparison: bool, must_not_filter: bool) -> Result<Kind, Diagnostic> {
    let default_filter = if must_not_filter { FilterMode::Nearest } else { FilterMode::Linear };
    let filter = scope.keyword_or(notes.argument_of("filter")?, default_filter)?;
    if must_not_filter
        && !filter.is_always(FilterMode::Nearest)
        && let Some(annotation) = notes.peek("filter")
    {
        return Err(annotation.misuse("must be `nearest` for a sampler that reads whole numbers or depths"));
    }
    let wrap = scope.keyword_or(notes.argument_of("wrap")?, WrapMode::Clamp)?;
    Ok(Kind::Sampler { filter, wrap, comparison })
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
fn texture(
    resource: &mut Resource,
    notes: &Notes,
    scope: &Scope,
    is_beside_screen: bool,
) -> Result<Option<Slot>, Diagnostic> {
    let Some(ty) = resource.texture_type() else { return Ok(None) };
    let given = notes.one_of(&["image", "video", "audio", "buffer", "bind"])?;
    resource.place = given.map_or(&resource.name, |annotation| &annotation.place).clone();
    let kind = |space| SlotKind::Texture { space, cube: ty.dimension == ImageDimension::Cube };
    let color = if scope.linear { Space::Linear } else { Space::Srgb };
    let (content, slot) = match given {
        Some(annotation) if annotation.word == "buffer" => {
            let buffer = Buffer::read(annotation, ty, scope)?;
            let takes_files =
                buffer.format.kind() == ScalarKind::Float && !resource.is_storage_texture() && buffer.layers.is_none();
            let space = if annotation.keyed(buffer::KEYS)?.has("data") { Space::Data } else { color };
            (Content::Buffer(buffer.into()), takes_files.then_some((kind(space), None)))
        }
        Some(annotation) if annotation.word == "audio" => {
            if ty.dimension == ImageDimension::Cube {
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
        None if ty.can_be_screen() && !is_beside_screen => (Content::Screen, None),
        None if resource.is_storage_texture() => (Content::Buffer(Buffer::of_type(ty).into()), None),
        None => match host_texture(resource.name.text()) {
            Some(content) => (content, None),
            None if ty.takes_images() => (Content::Slot, Some((kind(color), Some(Origin::Builtin("testcard", 1))))),
            None => (Content::Blank, None),
        },
    };
    resource.kind = Kind::Texture(content);
    let slot = slot.map(|(kind, default)| {
        let group = if kind == SlotKind::Sound { "Sound" } else { "Textures" };
        let slot = Slot::new(resource.name.text(), group, kind, default, resource.place.clone());
        Slot { bottom_up: resource.is_bottom_up(), ..slot }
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

/// Whether the declared type can be bound to what the texture holds.
fn check_type(module: &Module, resource: &Resource) -> Result<(), Diagnostic> {
    let (Some(content), &TypeInner::Image { dim, arrayed, class }) = (resource.content(), &resource.ty) else {
        return Ok(());
    };
    let format = resource.format().unwrap_or(Format::SCREEN);
    // A 1D texture is the first row of a 2D one.
    let is_flat = matches!(dim, ImageDimension::D1 | ImageDimension::D2);
    let (flat, shape) = match resource.buffer() {
        Some(buffer) if buffer.is_volume => (dim == ImageDimension::D3, "3d"),
        Some(buffer) if buffer.layers.is_some() => (is_flat && arrayed, "2d_array"),
        _ => (is_flat && !arrayed, "2d"),
    };
    let (fits, wanted) = match (content, class) {
        (Content::Blank, _) => return Ok(()),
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
