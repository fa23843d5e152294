//! Textures that were written for another host, and have no annotation to say what they hold.

use naga::{ImageClass, ImageDimension, Module, ShaderStage, StorageAccess, StorageFormat, Type, TypeInner};

use super::{Content, Format, Outline, Resources};
use crate::diagnostic::Diagnostic;
use crate::effect::pass::Pass;

/// In a file of compute passes, the one storage texture that has a canvas's format is the screen.
pub fn adopt_canvas(module: &mut Module, outline: &Outline) {
    let is_canvas = |ty: &TypeInner| {
        matches!(ty, TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class: ImageClass::Storage { format, access } }
            if matches!(format, StorageFormat::Rgba8Unorm | StorageFormat::Bgra8Unorm) && *access == StorageAccess::STORE)
    };
    let canvases = module.global_variables.iter().filter(|(_, variable)| is_canvas(&module.types[variable.ty].inner));
    let [(_, canvas)] = canvases.collect::<Vec<_>>()[..] else { return };
    let is_annotated =
        |word: &str| outline.declarations.iter().any(|declaration| declaration.notes.peek(word).is_some());
    let draws = module.entry_points.iter().any(|entry| entry.stage == ShaderStage::Fragment);
    if draws || is_annotated("target") || is_annotated("buffer") {
        return;
    }
    let class = ImageClass::Storage { format: Format::SCREEN.0, access: StorageAccess::STORE };
    let inner = TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class };
    // The name keeps it apart from any type that is there already, so every handle stays valid.
    module.types.replace(canvas.ty, Type { name: Some("the screen".into()), inner });
}

/// Tells of each such texture that a pass reads although nothing fills it, or writes although nothing reads it.
pub fn warnings(resources: &Resources, passes: &[Pass]) -> Vec<Diagnostic> {
    let unannotated = resources.values().filter(|resource| resource.place == resource.name);
    let is_in = |names: &[String], id: &str| names.iter().any(|name| resources[name].id == id);
    let warning = |resource: &super::Resource| {
        let name = resource.name.text();
        let is_read = passes.iter().any(|pass| is_in(&pass.usage.reads, &resource.id));
        let is_written = passes.iter().any(|pass| is_in(&pass.writes, &resource.id));
        let (message, advice): (String, String) = match resource.content()? {
            Content::Blank | Content::Buffer(_) if is_read && !is_written => (
                format!("nothing fills `{name}`, so it reads as zeros"),
                "to read what a pass stores in another texture, add the comment `// @target(that_texture)`".into(),
            ),
            Content::Buffer(_) if is_written && !is_read => (
                format!("`{name}` is not the screen, and nothing reads it"),
                format!(
                    "the screen is a `texture_storage_2d<{}, write>`; or read this through a texture with `// @target({name})`",
                    Format::SCREEN.name()
                ),
            ),
            _ => return None,
        };
        Some(resource.name.clone().warning(message).note(advice))
    };
    unannotated.filter_map(warning).collect()
}
