//! Finds passes that no device would run, or that achieve nothing, without asking a device.

use naga::{Module, ScalarKind, StorageAccess, TypeInner};

use super::pass::{Pass, Raster};
use super::vertex;
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::module::usage::Usage;
use crate::effect::resources::format::TexelFormat;
use crate::effect::resources::resource::{Content, Resource, ResourceKind, Resources};
use crate::effect::shape::{Scalar, Shape};

const MAX_TARGETS: usize = 8;

/// Warns of a pass on the screen that returns nothing and changes nothing.
pub fn without_effect(module: &Module, pass: &Pass, raster: &Raster) -> Option<Diagnostic> {
    let is_idle = module.entry_points[pass.entry].function.result.is_none()
        && pass.writes.is_empty()
        && !raster.state.has_depth_or_stencil();
    let warning =
        || pass.name.clone().warning(format!("`{}` returns no colour, so it draws nothing", pass.name.text()));
    is_idle.then(|| warning().note("write `-> @location(0) vec4f`"))
}

/// Fails if the vertex stage called `name` uses a writable resource.
pub fn vertex_usage(name: &Place, usage: &Usage, resources: &Resources) -> Result<(), Diagnostic> {
    let mut used = usage.reads.iter().chain(&usage.writes);
    let Some(writable) = used.find(|name| resources[*name].is_writable()) else { return Ok(()) };
    let advice = format!("declare a `var<storage, read>` of the same type, with the comment `// @target({writable})`");
    Err(name.clone().error(format!("a vertex stage cannot use `{writable}`, which is writable")).note(advice))
}

/// Fails unless the fragment stage returns what its targets take.
pub fn outputs(module: &Module, pass: &Pass, raster: &Raster, resources: &Resources) -> Result<(), Diagnostic> {
    let refuse = |complaint: &str, advice: String| {
        Err(pass.name.clone().error(format!("`{}` {complaint}", pass.name.text())).note(advice))
    };
    let outputs = vertex::outputs(module, &module.entry_points[pass.entry].function);
    if raster.targets.len() > MAX_TARGETS || outputs.iter().any(|output| output.location as usize >= MAX_TARGETS) {
        let advice = format!("their `@location`s run from 0 to {}", MAX_TARGETS - 1);
        return refuse(&format!("may have {MAX_TARGETS} targets at most"), advice);
    }
    let needs_no_color = outputs.is_empty() && (raster.state.has_depth_or_stencil() || !pass.usage.writes.is_empty());
    for (location, format) in (0..).zip(raster.formats(resources)) {
        if raster.state.may_blend() && format.kind() != ScalarKind::Float {
            return refuse(
                "cannot blend into whole numbers",
                format!("its target is {}; remove `@blend`", format.name()),
            );
        }
        if needs_no_color {
            continue;
        }
        let (scalar, vector) = match format.kind() {
            ScalarKind::Uint => (Scalar::U32, "vec4u"),
            ScalarKind::Sint => (Scalar::I32, "vec4i"),
            _ => (Scalar::F32, "vec4f"),
        };
        let advice = format!("write `-> @location({location}) {vector}`");
        let output = outputs.iter().find(|output| output.location == location);
        let shape = output.and_then(|output| Shape::of(&module.types[output.ty].inner));
        let reads_alpha = raster.state.blend.may_read_alpha();
        match shape {
            Some(shape) if reads_alpha && shape.is_float() && shape.rows < 4 => {
                return refuse("blends, so it must return an alpha too", advice);
            }
            Some(shape) if shape.scalar == scalar && shape.rows >= format.channels() => {}
            _ => match raster.targets.get(location as usize) {
                Some(target) => return refuse(&format!("must return a value for `{target}`"), advice),
                None => return refuse("must return a colour", advice),
            },
        }
    }
    Ok(())
}

/// Tells whether the fragment stage at `entry` returns an alpha for one target that every device can blend into. With
/// several targets, a fourth number is seldom an opacity.
pub fn can_blend(module: &Module, entry: usize, raster: &Raster, resources: &Resources) -> bool {
    let outputs = vertex::outputs(module, &module.entry_points[entry].function);
    let ([output], [format]) = (&outputs[..], &raster.formats(resources)[..]) else { return false };
    let has_alpha = Shape::of(&module.types[output.ty].inner).is_some_and(|shape| shape.rows == 4);
    has_alpha && format.kind() == ScalarKind::Float && !format.name().ends_with("32float")
}

/// How a pass binds a texture or a buffer. A device goes by what is declared, whatever the code does with it.
#[derive(Clone, Copy, PartialEq)]
enum BindingUse {
    Target,
    Storage(StorageAccess),
    Sampled,
}

impl BindingUse {
    fn of(resource: &Resource) -> Self {
        match (&resource.ty, &resource.kind) {
            (&TypeInner::Image { class: naga::ImageClass::Storage { access, .. }, .. }, _) => Self::Storage(access),
            (_, ResourceKind::Storage(_)) if resource.is_writable() => {
                Self::Storage(StorageAccess::LOAD | StorageAccess::STORE)
            }
            (_, ResourceKind::Storage(_)) => Self::Storage(StorageAccess::LOAD),
            _ => Self::Sampled,
        }
    }

    fn is_exclusive(self) -> bool {
        match self {
            Self::Target => true,
            Self::Storage(access) => access.contains(StorageAccess::STORE),
            Self::Sampled => false,
        }
    }
}

/// One name under which a pass binds a resource.
struct BoundView<'a> {
    /// All views of one resource have the same id.
    id: &'a str,
    name: &'a str,
    usage: BindingUse,
}

/// A texture can be sampled beside its own writes, through a copy. Nothing else can be bound in two ways at once.
pub fn conflicts(pass: &Pass, resources: &Resources) -> Result<(), Diagnostic> {
    const SCREEN: &str = "the screen";
    let id_of = |name: &String| match resources[name].content() {
        Some(Content::Screen) => SCREEN,
        _ => resources[name].id.as_str(),
    };
    let is_written = |id| pass.writes.iter().any(|name| id_of(name) == id) || id == SCREEN && pass.writes_screen;
    let mut views = Vec::new();
    if let Some(raster) = pass.raster() {
        views.extend(raster.targets.iter().map(|name| BoundView { id: id_of(name), name, usage: BindingUse::Target }));
        if raster.targets.is_empty() {
            views.push(BoundView { id: SCREEN, name: SCREEN, usage: BindingUse::Target });
        }
    }
    let only_read = pass.usage.reads.iter().filter(|name| !pass.usage.writes.contains(name));
    for name in pass.usage.writes.iter().chain(only_read) {
        views.push(BoundView { id: id_of(name), name, usage: BindingUse::of(&resources[name]) });
    }
    views.retain(|view| view.usage != BindingUse::Sampled || !is_written(view.id));

    let pass_name = pass.name.text();
    for (index, view) in views.iter().enumerate() {
        let clashes = |other: &&BoundView| {
            let excludes = view.usage != other.usage && (view.usage.is_exclusive() || other.usage.is_exclusive());
            other.id == view.id && (is_written(view.id) || excludes)
        };
        let Some(other) = views[..index].iter().find(clashes) else { continue };
        if is_written(view.id) {
            let written = if other.name == SCREEN { SCREEN.into() } else { format!("`{}`", other.name) };
            let message = format!("`{pass_name}` writes {written} and uses it in another way too");
            return Err(pass.name.clone().error(message));
        }
        let writable = if other.usage.is_exclusive() { other.name } else { view.name };
        let message =
            format!("`{pass_name}` uses both `{}` and `{}`, which are views of one resource", other.name, view.name);
        return Err(pass
            .name
            .clone()
            .error(message)
            .note(format!("`{writable}` is writable, so it must be used alone")));
    }
    Ok(())
}

/// Warns of each texture without an annotation that a pass reads although nothing fills it, or writes although nothing
/// reads it.
pub fn unconnected_textures(resources: &Resources, passes: &[Pass]) -> Vec<Diagnostic> {
    let unannotated = resources.values().filter(|resource| resource.place == resource.name);
    let is_in = |names: &[String], id: &str| names.iter().any(|name| resources[name].id == id);
    let warning = |resource: &Resource| {
        let name = resource.name.text();
        let warn = |message: String| resource.name.clone().warning(message);
        let is_read = passes.iter().any(|pass| is_in(&pass.usage.reads, &resource.id));
        let is_written = passes.iter().any(|pass| is_in(&pass.writes, &resource.id));
        match resource.content()? {
            Content::Blank | Content::Buffer(_) if is_read && !is_written => {
                let advice =
                    "to read what a pass stores in another texture, add the comment `// @target(that_texture)`";
                Some(warn(format!("nothing fills `{name}`, so it reads as zeros")).note(advice))
            }
            Content::Buffer(_) if is_written && !is_read => {
                let screen = format!("the screen is a `texture_storage_2d<{}, write>`", TexelFormat::SCREEN.name());
                let advice = format!("{screen}; or read this through a texture with `// @target({name})`");
                Some(warn(format!("`{name}` is not the screen, and nothing reads it")).note(advice))
            }
            _ => None,
        }
    };
    unannotated.filter_map(warning).collect()
}
