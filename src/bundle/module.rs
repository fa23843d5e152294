//! This module turns a bundle's WGSL into the module that naga's back ends translate.

use anyhow::{Result, anyhow};
use naga::Module;
use naga::valid::{ModuleInfo, ValidationFlags, Validator};

use crate::syntax::Tree;
use crate::{effect, polyfill};

/// Returns the module as naga's back ends take it.
pub fn parse(text: &str) -> Result<Module> {
    let mut module = polyfill::parse(&Tree::parse(text)).map_err(|error| anyhow!(effect::plain(&error.message)))?;
    let validity = polyfill::validate(&mut module, effect::portable_capabilities());
    validity.map_err(|error| anyhow!(effect::innermost(&error)))?;
    Ok(polyfill::lower(&module).into_owned())
}

pub fn validate(module: &Module) -> Result<ModuleInfo> {
    let info = Validator::new(ValidationFlags::all(), effect::portable_capabilities()).validate(module);
    info.map_err(|error| anyhow!(effect::innermost(&error)))
}

/// Returns a comment for each entry point that is `written` under another name, as `main` is, which Metal reserves.
pub fn renamed_entry_points(module: &Module, written: &[String]) -> String {
    let renamed = module.entry_points.iter().zip(written).filter(|(entry, name)| entry.name != **name);
    renamed.map(|(entry, name)| format!("// {}: entry point {name}\n", entry.name)).collect()
}
