//! Finds the screen in a compute shader that was written for another host, and has no annotation to name it.

use naga::{ImageClass, ImageDimension, Module, ShaderStage, StorageAccess, StorageFormat, Type, TypeInner};

use super::format::TexelFormat;
use crate::effect::annotations::outline::Outline;

/// In a file of compute passes, the one storage texture that is write-only with 8-bit colours is the screen.
pub fn adopt_screen(module: &mut Module, outline: &Outline) {
    let is_screen = |ty: &TypeInner| {
        let TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class } = *ty else { return false };
        let ImageClass::Storage { format, access } = class else { return false };
        matches!(format, StorageFormat::Rgba8Unorm | StorageFormat::Bgra8Unorm) && access == StorageAccess::STORE
    };
    let screens = module.global_variables.iter().filter(|(_, variable)| is_screen(&module.types[variable.ty].inner));
    let [(_, screen)] = screens.collect::<Vec<_>>()[..] else { return };
    let is_annotated =
        |word: &str| outline.declarations.iter().any(|declaration| declaration.comments.peek(word).is_some());
    let draws = module.entry_points.iter().any(|entry| entry.stage == ShaderStage::Fragment);
    if draws || is_annotated("target") || is_annotated("buffer") {
        return;
    }
    let class = ImageClass::Storage { format: TexelFormat::SCREEN.0, access: StorageAccess::STORE };
    let inner = TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class };
    // The name keeps it apart from any type that is there already, so every handle stays valid.
    module.types.replace(screen.ty, Type { name: Some("the screen".into()), inner });
}
