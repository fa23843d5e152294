//! This module keeps a rename from changing the picture, since the host goes by some names.

use std::mem::discriminant;

use super::request::Rename;
use crate::analysis::answers::Edit;
use crate::analysis::mentions::Meaning;
use crate::analysis::navigation::is_shared;
use crate::diagnostic::{Place, line_from};
use crate::dialect::Dialect;
use crate::effect::{self, Effect, Fill, Geometry, Pass, Report};
use crate::source::{Options, Source};
use crate::syntax::{Definition, VariableKind};

/// Returns the edit that adds a `@bind`, if the host fills the variable only because of its old name.
pub fn keep_host_value(rename: &Rename) -> Result<Option<Edit>, String> {
    let Meaning::Code(Definition::Variable(variable)) = *rename.meaning else { return Ok(None) };
    let old = rename.old();
    let new = rename.new;
    let filled_as = |name| rename.index.host_value_by_name(variable, name).map(|value| value.name);
    match (filled_as(old), filled_as(new)) {
        (before, after) if before == after => Ok(None),
        (Some(value), _) => Ok(Some(annotate(&rename.index.place(variable.span), &format!("@bind({value})")))),
        (None, _) => Err(format!("the host fills anything called `{new}`, so `{old}` would lose its own value")),
    }
}

/// Puts an annotation at the end of the declaration's line or, where other code follows there, before its `;` or `,`.
fn annotate(declaration: &Place, annotation: &str) -> Edit {
    let file = &declaration.file;
    let rest = file.place(line_from(&file.text, declaration.range.end));
    let line_end = rest.range.start + rest.text().trim_end().len();
    let (offset, text) = match rest.text().trim_start_matches([',', ';', ' ', '\t']) {
        "" => (line_end, format!(" // {annotation}")),
        comment if comment.starts_with("//") => (line_end, format!(" {annotation}")),
        _ => (declaration.range.end, format!(" /* {annotation} */")),
    };
    Edit { place: file.place(offset..offset), text }
}

pub fn check_dialect(rename: &Rename, renamed: &Source) -> Result<(), String> {
    let dialect = rename.index.source.dialect;
    match renamed.dialect {
        same if same == dialect => Ok(()),
        _ if dialect != Dialect::Wgsl => Err(format!("{} needs the name `{}`", dialect.name(), rename.old())),
        other => Err(format!("with `{}`, the file would be taken for a {} shader", rename.new, other.name())),
    }
}

/// Reads the effect as it is, and with the `renamed` options, and compares the two. An effect that has an error already
/// can only be checked by its names.
pub fn check_effect(rename: &Rename, renamed: &Options) -> Result<(), String> {
    let is_input =
        matches!(rename.meaning, Meaning::Code(Definition::Variable(it)) if it.kind == VariableKind::Parameter);
    if !is_input && !is_shared(rename.index, rename.meaning) {
        return Ok(());
    }
    let source = rename.index.source;
    let read =
        |options| Effect::analyse(Source::open(&source.root.path, options), None, effect::portable_capabilities());
    let Some(before) = read(&source.options).effect else { return Ok(()) };
    let Report { effect: after, problems, .. } = read(renamed);
    let reason = match after {
        Some(after) => difference(&before, &after),
        None => problems.first().map(|error| format!("the effect would have an error: {}", error.message)),
    };
    reason.map_or(Ok(()), |reason| Err(format!("with `{}` for `{}`, {reason}", rename.new, rename.old())))
}

fn difference(before: &Effect, after: &Effect) -> Option<String> {
    let fills = |effect: &Effect| -> Vec<_> {
        let fields = effect.uniforms.values().flat_map(|uniform| &uniform.fields);
        fields.map(|field| if let Fill::Builtin(builtin) = field.fill { Some(builtin) } else { None }).collect()
    };
    let contents =
        |effect: &Effect| -> Vec<_> { effect.resources.values().map(|it| it.content().map(discriminant)).collect() };
    if fills(before) != fills(after) || contents(before) != contents(after) {
        return Some("the host would fill other values than it does, since it goes by their names".into());
    }
    for (old, new) in before.parameters.values().zip(after.parameters.values()) {
        if discriminant(&old.widget) != discriminant(&new.widget) {
            return Some("the parameter would get another widget; add `@color` or `@range` first".into());
        } else if old.default != new.default {
            return Some(format!("`{}` would start at another value; add a `@default` first", old.name));
        }
    }
    let changed = before.passes.iter().zip(&after.passes).find(|(old, new)| !has_same_inputs(old, new))?;
    Some(format!("the pass `{}` would get other inputs, since they go by their names", changed.0.name.text()))
}

fn has_same_inputs(old: &Pass, new: &Pass) -> bool {
    let (Some(old), Some(new)) = (old.raster(), new.raster()) else { return true };
    old.draws.iter().zip(&new.draws).all(|(old, new)| match (&old.geometry, &new.geometry) {
        (Geometry::Mesh { inputs, .. }, Geometry::Mesh { inputs: others, .. }) if inputs != others => false,
        _ => old.vertex == new.vertex,
    })
}
