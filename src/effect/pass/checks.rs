//! What no device would run, found without asking one.

use naga::{Module, ScalarKind, StorageAccess, TypeInner};

use super::{Pass, Raster};
use crate::diagnostic::Diagnostic;
use crate::effect::keyword::BlendMode;
use crate::effect::resource::{Content, Kind, Resource, Resources};
use crate::effect::shape::{Scalar, Shape};
use crate::effect::vertex;

const MAX_TARGETS: usize = 8;

/// A warning for a pass on the screen that returns nothing and changes nothing.
pub fn without_effect(module: &Module, pass: &Pass, raster: &Raster) -> Option<Diagnostic> {
    let is_idle = module.entry_points[pass.entry].function.result.is_none()
        && pass.writes.is_empty()
        && !raster.state.has_depth_or_stencil();
    let warning =
        || pass.name.clone().warning(format!("`{}` returns no colour, so it draws nothing", pass.name.text()));
    is_idle.then(|| warning().note("write `-> @location(0) vec4f`"))
}

/// Whether the fragment stage returns what its targets take.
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
        let needs_alpha = |blend: &BlendMode| matches!(blend, BlendMode::Alpha | BlendMode::Premultiplied);
        let reads_alpha = raster.state.blend.choices.iter().any(needs_alpha);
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

/// How a pass holds a texture or a buffer. A device goes by what is declared, whatever the code does with it.
#[derive(Clone, Copy, PartialEq)]
enum Hold {
    Target,
    Storage(StorageAccess),
    Sampled,
}

impl Hold {
    fn of(resource: &Resource) -> Self {
        match (&resource.ty, &resource.kind) {
            (&TypeInner::Image { class: naga::ImageClass::Storage { access, .. }, .. }, _) => Self::Storage(access),
            (_, Kind::Storage(_)) if resource.is_writable() => {
                Self::Storage(StorageAccess::LOAD | StorageAccess::STORE)
            }
            (_, Kind::Storage(_)) => Self::Storage(StorageAccess::LOAD),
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

/// A texture can be sampled beside its own writes, through a copy. Nothing else can be held in two ways at once.
pub fn conflicts(pass: &Pass, resources: &Resources) -> Result<(), Diagnostic> {
    const SCREEN: &str = "the screen";
    let identity = |name: &String| match resources[name].content() {
        Some(Content::Screen) => SCREEN,
        _ => resources[name].id.as_str(),
    };
    let is_written = |id| pass.writes.iter().any(|name| identity(name) == id) || id == SCREEN && pass.writes_screen;
    let targets = pass.raster().map_or(&[][..], |raster| &raster.targets);
    let mut held: Vec<_> = targets.iter().map(|name| (identity(name), Hold::Target, name.as_str())).collect();
    if pass.raster().is_some() && targets.is_empty() {
        held.push((SCREEN, Hold::Target, SCREEN));
    }
    let only_read = pass.usage.reads.iter().filter(|name| !pass.usage.writes.contains(name));
    held.extend(
        pass.usage.writes.iter().chain(only_read).map(|name| (identity(name), Hold::of(&resources[name]), &**name)),
    );
    held.retain(|&(id, hold, _)| hold != Hold::Sampled || !is_written(id));

    for (index, &(id, hold, name)) in held.iter().enumerate() {
        let Some(&(_, other_hold, other)) = held[..index].iter().find(|&&(other_id, other_hold, _)| {
            other_id == id
                && (is_written(id) || hold != other_hold && (hold.is_exclusive() || other_hold.is_exclusive()))
        }) else {
            continue;
        };
        let pass_name = pass.name.text();
        if is_written(id) {
            let written = if other == SCREEN { SCREEN.into() } else { format!("`{other}`") };
            return Err(pass
                .name
                .clone()
                .error(format!("`{pass_name}` writes {written} and uses it in another way too")));
        }
        let writable = if other_hold.is_exclusive() { other } else { name };
        let message = format!("`{pass_name}` uses both `{other}` and `{name}`, which are views of one resource");
        return Err(pass
            .name
            .clone()
            .error(message)
            .note(format!("`{writable}` is writable, so it must be used alone")));
    }
    Ok(())
}
