//! Parses and validates an effect's text with naga.

use std::collections::HashSet;

use naga::valid::{Capabilities, ModuleInfo};

use crate::diagnostic::Diagnostic;
use crate::effect::errors::explain;
use crate::polyfill;
use crate::source::Source;
use crate::syntax::Tree;

/// Returns what an effect may use when there is no device to ask.
pub fn portable_capabilities() -> Capabilities {
    Capabilities::default()
        | Capabilities::SHADER_FLOAT16
        | Capabilities::SHADER_FLOAT16_IN_FLOAT32
        | Capabilities::STORAGE_TEXTURE_16BIT_NORM_FORMATS
}

pub fn parse(source: &Source, capabilities: Capabilities) -> Result<(Tree<'_>, naga::Module, ModuleInfo), Diagnostic> {
    let tree =
        Tree::parse_within_limits(&source.text).map_err(|(range, message)| source.place(range).error(message))?;
    let mut module = polyfill::parse(&tree).map_err(|error| explain::syntax(source, &tree, &error))?;
    separate_bindings(source, &mut module);
    let info = polyfill::validate(&mut module, capabilities);
    let info = info.map_err(|error| explain::invalid(source, &tree, &module, &error))?;
    Ok((tree, module, info))
}

/// Returns the first error in the code alone. It reads no annotation, and needs no pass.
pub fn code_error(source: &Source) -> Option<Diagnostic> {
    parse(source, portable_capabilities()).err()
}

/// An include's bindings need not differ from the effect's own, so they take the numbers that its group 0 has free.
fn separate_bindings(source: &Source, module: &mut naga::Module) {
    let bound = module.global_variables.iter_mut_span().filter_map(|(_, variable, span)| {
        let is_included = span.to_range().is_some_and(|range| source.place(range).file.path != source.root.path);
        Some((variable.binding.as_mut()?, is_included))
    });
    let (included, own): (Vec<_>, Vec<_>) = bound.partition(|&(_, is_included)| is_included);
    let taken: HashSet<_> = own.iter().filter(|(at, _)| at.group == 0).map(|(at, _)| at.binding).collect();
    for ((at, _), binding) in included.into_iter().zip((0..).filter(|binding| !taken.contains(binding))) {
        *at = naga::ResourceBinding { group: 0, binding };
    }
}
