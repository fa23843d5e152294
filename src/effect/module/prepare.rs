//! Turns the module that the user wrote into the one that pipelines are built from.

use std::borrow::Cow;

use naga::Module;
use naga::back::PipelineConstants;
use naga::back::pipeline_constants::process_overrides;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use crate::effect::errors::explain::innermost;
use crate::polyfill;

pub type Prepared<'a> = (Cow<'a, Module>, Cow<'a, ModuleInfo>);

/// Rewrites what back ends lack. Most modules need nothing, and are then not copied.
pub fn lower(module: &Module) -> Cow<'_, Module> {
    let mut lowered = polyfill::lower(module);
    polyfill::widen_1d_textures(&mut lowered);
    lowered
}

/// Puts constants in place of the overrides. `info` is that of the module before it was lowered.
pub fn apply_overrides<'a>(
    lowered: Cow<'a, Module>,
    info: &'a ModuleInfo,
    overrides: &PipelineConstants,
) -> Result<Prepared<'a>, String> {
    let lowered = match lowered {
        Cow::Borrowed(module) => {
            return process_overrides(module, info, None, overrides).map_err(|error| innermost(&error));
        }
        Cow::Owned(lowered) => lowered,
    };
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    let info = validator.validate(&lowered).map_err(|error| innermost(&error))?;
    let (module, info) = process_overrides(&lowered, &info, None, overrides).map_err(|error| innermost(&error))?;
    Ok((Cow::Owned(module.into_owned()), Cow::Owned(info.into_owned())))
}
