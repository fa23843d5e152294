//! Finds an effect's textures, storage buffers and samplers, and describes each by its type and annotations.

use std::collections::HashSet;

use naga::valid::ModuleInfo;
use naga::{AddressSpace, ImageClass, Module, ScalarKind, TypeInner};

use super::material::MaterialInput;
use super::resource::{Content, Resource, ResourceKind, Resources};
use super::slot::Slots;
use super::{storage, texture};
use crate::diagnostic::Diagnostic;
use crate::effect::annotations::comments::Comments;
use crate::effect::annotations::keyword::{FilterMode, WrapMode};
use crate::effect::annotations::outline::Outline;
use crate::effect::parameters::scope::Scope;

/// Adds to `slots` one for each texture that can take a file.
pub fn resources(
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
        bound.filter_map(|(_, variable)| Some((outline.find(variable.name.as_ref()?)?, variable))).collect();
    // A view of another resource comes last, when what it names is known.
    declared.sort_by_key(|&(index, _)| (outline.declarations[index].comments.peek("target").is_some(), index));
    let unfiltering = unfiltering_samplers(module, info);
    let beside_screen = used_while_drawing_the_screen(module, info, outline);
    let mut resources = Resources::new();
    for (index, variable) in declared {
        let name = &outline.declarations[index].name;
        let comments = &outline.declarations[index].comments;
        let mut resource = Resource {
            name: name.clone(),
            id: format!("{}{}", scope.prefix, name.text()),
            kind: ResourceKind::Texture(Content::Slot),
            place: name.clone(),
            ty: module.types[variable.ty].inner.clone(),
            has_array: storage::has_array(module, variable.ty),
            space: variable.space,
        };
        let material_input = MaterialInput::read(comments, &resource.ty)?;
        match (&resource.ty, comments.peek("target")) {
            _ if let Some(input) = material_input => resource.kind = ResourceKind::Material(input),
            (&TypeInner::Sampler { comparison }, _) => {
                let must_not_filter = !comparison && unfiltering.contains(name.text());
                resource.kind = sampler(comments, scope, comparison, must_not_filter)?;
            }
            (_, Some(_)) => view_of_other(module, &mut resource, comments, &resources)?,
            (TypeInner::Image { .. }, _) => {
                if let Some(slot) = texture::read(&mut resource, comments, scope, &beside_screen)? {
                    slots.insert(resource.id.clone(), slot);
                }
            }
            _ => {
                resource.kind =
                    ResourceKind::Storage(storage::read(module, variable.ty, &mut resource.place, comments, scope)?)
            }
        }
        texture::check_type(module, &resource)?;
        resources.insert(name.text().to_owned(), resource);
    }
    Ok(resources)
}

/// Returns the names that a fragment pass on the screen uses. A storage texture among them cannot be the screen too.
fn used_while_drawing_the_screen<'a>(module: &'a Module, info: &ModuleInfo, outline: &Outline) -> HashSet<&'a str> {
    let mut names = HashSet::new();
    for (index, entry) in module.entry_points.iter().enumerate() {
        let comments = outline.find(&entry.name).map(|at| &outline.declarations[at].comments);
        if entry.stage == naga::ShaderStage::Fragment
            && comments.is_some_and(|comments| comments.peek("target").is_none())
        {
            let used =
                module.global_variables.iter().filter(|(handle, _)| !info.get_entry_point(index)[*handle].is_empty());
            names.extend(used.filter_map(|(_, variable)| variable.name.as_deref()));
        }
    }
    names
}

/// Returns the names of the samplers that read whole numbers or depths, which cannot be filtered.
fn unfiltering_samplers<'a>(module: &'a Module, info: &ModuleInfo) -> HashSet<&'a str> {
    let pairs = (0..module.entry_points.len()).flat_map(|index| &info.get_entry_point(index).sampling_set);
    let unfilterable = pairs.filter(|pair| {
        let ty = &module.types[module.global_variables[pair.image].ty].inner;
        !matches!(ty, TypeInner::Image { class: ImageClass::Sampled { kind: ScalarKind::Float, .. }, .. })
    });
    unfilterable.filter_map(|pair| module.global_variables[pair.sampler].name.as_deref()).collect()
}

fn sampler(
    comments: &Comments,
    scope: &Scope,
    comparison: bool,
    must_not_filter: bool,
) -> Result<ResourceKind, Diagnostic> {
    let default_filter = if must_not_filter { FilterMode::Nearest } else { FilterMode::Linear };
    let filter = scope.keyword_or(comments.argument_of("filter")?, default_filter)?;
    if must_not_filter
        && !filter.is_always(FilterMode::Nearest)
        && let Some(annotation) = comments.peek("filter")
    {
        return Err(annotation.misuse("must be `nearest` for a sampler that reads whole numbers or depths"));
    }
    let wrap = scope.keyword_or(comments.argument_of("wrap")?, WrapMode::Clamp)?;
    Ok(ResourceKind::Sampler { filter, wrap, comparison })
}

/// Makes `resource` another view of the one that its `@target` names.
fn view_of_other(
    module: &Module,
    resource: &mut Resource,
    comments: &Comments,
    known: &Resources,
) -> Result<(), Diagnostic> {
    let Some(annotation) = comments.get("target")? else { return Ok(()) };
    let [name] = annotation.exactly()?;
    let is_texture = matches!(resource.ty, TypeInner::Image { .. });
    let fits = |other: &&Resource| if is_texture { other.buffer().is_some() } else { other.storage().is_some() };
    let other = known.get(name.spelling()).filter(fits).ok_or_else(|| {
        let wanted = if is_texture { "texture with `@buffer`" } else { "storage buffer" };
        name.place
            .clone()
            .error(format!("`{}` is no {wanted}", name.spelling()))
            .suggest(name.spelling(), known.keys().map(String::as_str))
    })?;
    resource.id = other.id.clone();
    resource.kind = other.kind.clone();
    resource.place = annotation.place.clone();
    if let ResourceKind::Storage(storage) = &mut resource.kind {
        let needed = u64::from(resource.ty.size(module.to_ctx()));
        storage.fit_view(needed).map_err(|bytes| {
            let message = format!("`{}` takes {needed} bytes, but its target has {bytes}", resource.name.text());
            annotation.place.clone().error(message)
        })?;
    }
    Ok(())
}
