//! From the module that the user wrote to the one that pipelines are built from.

use std::borrow::Cow;

use naga::Module;
use naga::back::PipelineConstants;
use naga::back::pipeline_constants::process_overrides;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::explain::innermost;
use super::gather::Gathered;
use crate::polyfill;

pub type Prepared<'a> = (Cow<'a, Module>, Cow<'a, ModuleInfo>);

/// Lowers what back ends lack, and puts constants in place of the overrides. Most modules need neither.
pub fn for_back_ends<'a>(
    module: &'a Module,
    info: &'a ModuleInfo,
    gathered: Option<&Gathered>,
    overrides: &PipelineConstants,
) -> Result<Prepared<'a>, String> {
    let mut lowered = polyfill::lower(module);
    polyfill::widen_1d_textures(&mut lowered);
    if let Some(gathered) = gathered {
        gathered.apply(lowered.to_mut());
    }
    let Cow::Owned(lowered) = lowered else {
        return process_overrides(module, info, None, overrides).map_err(|error| innermost(&error));
    };
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    let info = validator.validate(&lowered).map_err(|error| innermost(&error))?;
    let (module, info) = process_overrides(&lowered, &info, None, overrides).map_err(|error| innermost(&error))?;
    Ok((Cow::Owned(module.into_owned()), Cow::Owned(info.into_owned())))
}
