//! Decides what a texture holds, from its annotation, its name and its type.

use std::collections::HashSet;

use naga::common::wgsl::TypeContext;
use naga::{ImageClass, ImageDimension, Module, ScalarKind, TypeInner};

use super::buffer::Buffer;
use super::format::TexelFormat;
use super::resource::{Content, Resource, ResourceKind};
use super::slot::{Slot, SlotKind, SlotSource, Space};
use crate::diagnostic::Diagnostic;
use crate::effect::annotations::annotation::Annotation;
use crate::effect::annotations::comments::Comments;
use crate::effect::parameters::scope::Scope;

/// With these words, an `@image` or a `@video` asks for other values than those of its effect's colour space.
const SPACES: [(&str, Space); 3] = [("data", Space::Data), ("linear", Space::Linear), ("gamma", Space::Gamma)];

/// Sets the texture's content, and returns its slot if it can take a file. A texture that is named in `beside_screen`
/// is used while the screen is drawn, and so cannot be the screen.
pub fn read(
    resource: &mut Resource,
    comments: &Comments,
    scope: &Scope,
    beside_screen: &HashSet<&str>,
) -> Result<Option<Slot>, Diagnostic> {
    let Some(ty) = resource.texture_type() else { return Ok(None) };
    let given = comments.one_of(&["image", "video", "audio", "buffer", "bind", "gradient", "curve"])?;
    resource.place = given.map_or(&resource.name, |annotation| &annotation.place).clone();
    let name = resource.name.text();
    let cube = ty.dimension == ImageDimension::Cube;
    let effect_space = if scope.linear { Space::Linear } else { Space::Srgb };
    let texture_slot = |space, default| {
        Slot::new(name, "Textures", SlotKind::Texture { space, cube }, default, resource.place.clone())
    };

    let mut slot = None;
    let content = match given {
        Some(annotation) if annotation.word == "buffer" => {
            let buffer = Buffer::read(annotation, ty, scope)?;
            let space = if annotation.by_key()?.has("data") { Space::Data } else { effect_space };
            if buffer.format.kind() == ScalarKind::Float && !resource.is_storage_texture() && buffer.layers.is_none() {
                slot = Some(Slot { bottom_up: buffer.bottom_up, ..texture_slot(space, None) });
            }
            Content::Buffer(buffer.into())
        }
        Some(annotation) if annotation.word == "audio" => {
            if cube {
                return Err(annotation.misuse("needs a `texture_2d<f32>`"));
            }
            let origin = SlotKind::Sound.read(annotation.only_argument()?)?;
            slot = Some(Slot::new(name, "Sound", SlotKind::Sound, Some(origin), resource.place.clone()));
            Content::Slot
        }
        Some(annotation) if matches!(annotation.word, "gradient" | "curve") => Content::Ramp,
        Some(annotation) if annotation.word == "bind" => {
            let misuse =
                || annotation.misuse("on a texture takes scene_color, scene_depth, previous_frame or keyboard");
            host_texture(annotation.only_argument()?.spelling()).ok_or_else(misuse)?
        }
        Some(annotation) => {
            let (origin, space) = read_picture(annotation, SlotKind::Texture { space: effect_space, cube })?;
            slot = Some(texture_slot(space, Some(origin)));
            Content::Slot
        }
        None if ty.can_be_screen() && !beside_screen.contains(name) => Content::Screen,
        None if resource.is_storage_texture() => Content::Buffer(Buffer::of_type(ty).into()),
        None => match host_texture(name) {
            Some(content) => content,
            None if ty.takes_images() => {
                slot = Some(texture_slot(effect_space, Some(SlotSource::Builtin("testcard", 1))));
                Content::Slot
            }
            None => Content::Blank,
        },
    };
    resource.kind = ResourceKind::Texture(content);
    if let Some(slot) = &mut slot {
        if let Some(text) = comments.argument_of("label")? {
            slot.label = text.spelling().into();
        }
        slot.tooltip = comments.tooltip.clone();
        slot.hidden = comments.flag("hidden")?;
    }
    Ok(slot)
}

/// Reads an `@image` or a `@video`. Its colour space is that of `kind`, unless it asks for another.
fn read_picture(annotation: &Annotation, kind: SlotKind) -> Result<(SlotSource, Space), Diagnostic> {
    let arguments = annotation.by_key()?;
    let [file] = arguments.positional[..] else { return Err(annotation.misuse("needs one file")) };
    let origin = match kind.read(file)? {
        SlotSource::File(path) if annotation.word == "video" => SlotSource::Video(path),
        origin => origin,
    };
    let mut spaces = SPACES.iter().filter(|(word, _)| arguments.has(word));
    let space = match (spaces.next(), spaces.next()) {
        (Some((first, _)), Some((second, _))) => {
            return Err(annotation.misuse(format!("takes `{first}` or `{second}`, not both")));
        }
        (Some(&(_, space)), None) => space,
        _ if matches!(origin, SlotSource::Builtin("flat_normal" | "noise", _)) => Space::Data,
        _ => kind.space(),
    };
    Ok((origin, space))
}

/// A texture that the host fills because of its name.
pub struct HostTexture {
    pub name: &'static str,
    pub usual_type: &'static str,
    /// This phrase completes "The host fills it with".
    pub summary: &'static str,
    content: Content,
}

impl HostTexture {
    pub const ALL: &[Self] = &[
        Self::flat("scene_color", "the screen as it was before this run of the pass", Content::Screen),
        Self::flat("scene_depth", "distances along the view axis, or 1000 where nothing is", Content::SceneDepth),
        Self::flat("previous_frame", "the last finished picture", Content::PreviousFrame),
        Self::flat(
            "keyboard",
            "a column for each key code, with rows for held, pressed and toggled",
            Content::Keyboard,
        ),
        Self {
            name: "shadow_maps",
            usual_type: "texture_depth_2d_array",
            summary: "the depths that the lights see",
            content: Content::ShadowMaps,
        },
    ];

    const fn flat(name: &'static str, summary: &'static str, content: Content) -> Self {
        Self { name, usual_type: "texture_2d<f32>", summary, content }
    }

    /// Ignores case and underscores.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|texture| texture.name.replace('_', "").eq_ignore_ascii_case(&name.replace('_', "")))
    }
}

fn host_texture(name: &str) -> Option<Content> {
    HostTexture::named(name).map(|texture| texture.content.clone())
}

/// Fails unless the declared type can be bound to what the texture holds.
pub fn check_type(module: &Module, resource: &Resource) -> Result<(), Diagnostic> {
    let (Some(content), &TypeInner::Image { dim, arrayed, class }) = (resource.content(), &resource.ty) else {
        return Ok(());
    };
    let format = resource.format().unwrap_or(TexelFormat::SCREEN);
    // A 1D texture is the first row of a 2D one.
    let is_flat = matches!(dim, ImageDimension::D1 | ImageDimension::D2);
    let (has_right_dimension, shape) = match resource.buffer() {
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
            (has_right_dimension && declared == format.0, format!("texture_storage_{shape}<{}, …>", format.name()))
        }
        _ => {
            let shaped = has_right_dimension || *content == Content::Slot && dim == ImageDimension::Cube && !arrayed;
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
