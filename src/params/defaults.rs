//! Writes the current values into the source as `@default`s, and touches nothing else in it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use naga::valid::Capabilities;

use super::edit::Selection;
use super::history::{FileChange, contents};
use super::values::Values;
use crate::diagnostic::{Diagnostic, File, Place};
use crate::effect::{DefaultSite, Effect, Parameter, ParameterLocation};
use crate::files::{access, disk};
use crate::source::{Source, embedded};
use crate::syntax::token::{Kind, Tokens, leading_word, line_length};

fn selection_of(parameter: &Parameter) -> Selection {
    let is_camera = parameter.location == ParameterLocation::Scene && parameter.name.starts_with("camera.");
    if is_camera { Selection::Camera } else { Selection::Parameters }
}

/// Returns the selected parameters whose values differ from their defaults.
pub(super) fn changed<'a>(
    effect: &'a Effect,
    values: &Values,
    selection: Selection,
) -> impl Iterator<Item = &'a Parameter> {
    let parameters = effect.parameters.values();
    parameters
        .filter(move |parameter| selection_of(parameter) == selection && values.of(parameter) != parameter.default)
}

/// Returns the changes to make, and what to tell the user of them. `backdrop` is the one that `effect` was read with.
pub(super) fn changes(
    effect: &Effect,
    values: &Values,
    selection: Selection,
    backdrop: Option<&str>,
) -> Result<(Vec<FileChange>, String), Diagnostic> {
    // One `@default` may hold the values of several parameters, and is then written whole.
    let mut sites: IndexMap<_, (&DefaultSite, Vec<&Parameter>)> = IndexMap::new();
    for parameter in effect.parameters.values().filter(|parameter| selection_of(parameter) == selection) {
        let Some(site) = site_of(parameter) else { continue };
        let is_changed = values.of(parameter) != parameter.default;
        if is_changed || !matches!(site, DefaultSite::NewArgument(_)) {
            let key = (&site.place().file.path, site.place().range.start);
            sites.entry(key).or_insert((site, Vec::new())).1.push(parameter);
        }
    }
    sites.retain(|_, (_, sharing)| sharing.iter().any(|parameter| values.of(parameter) != parameter.default));

    let mut edits = Vec::new();
    let mut written = Vec::new();
    let mut disagreeing = Vec::new();
    for (site, sharing) in sites.into_values() {
        match agreed_arguments(effect, site, &sharing, values) {
            Some(arguments) => {
                edits.push((&site.place().file, replacement(site, &arguments)));
                written.extend(sharing);
            }
            None => disagreeing.extend(sharing),
        }
    }
    // They are made from the back, so that one edit does not move the next.
    edits.sort_by_key(|(_, (range, _))| std::cmp::Reverse(range.start));
    let mut texts: IndexMap<&Path, (&File, String)> = IndexMap::new();
    for (file, (range, new)) in edits {
        texts.entry(&file.path).or_insert_with(|| (file, file.text.clone())).1.replace_range(range, &new);
    }
    let files = texts.values().map(|(file, text)| change(file, text)).collect::<Result<Vec<_>, _>>()?;
    if !files.is_empty() {
        let texts = texts.into_values().map(|(file, text)| (file.path.clone(), text.into()));
        verify(effect, texts.collect(), backdrop, &written, values)?;
    }

    let without_site: Vec<_> =
        changed(effect, values, selection).filter(|parameter| site_of(parameter).is_none()).collect();
    let mut notice = String::from(match selection {
        _ if files.is_empty() && disagreeing.is_empty() && without_site.is_empty() => {
            "The source has these values already"
        }
        _ if files.is_empty() => "Wrote nothing",
        Selection::Parameters => "Wrote the values into the source",
        Selection::Camera => "Wrote the camera into the source",
    });
    notice += &left_out(&disagreeing, "they are declared in one place, but differ");
    notice += &left_out(&without_site, "your files have no annotation or declaration to write into");
    Ok((files, notice))
}

fn left_out(parameters: &[&Parameter], reason: &str) -> String {
    const FEW: usize = 4;
    let names: Vec<&str> = parameters.iter().take(FEW).map(|parameter| &*parameter.name).collect();
    match parameters.len() {
        0 => String::new(),
        1..=FEW => format!(". Left out {}: {reason}", names.join(", ")),
        count => format!(". Left out {} and {} more: {reason}", names.join(", "), count - FEW),
    }
}

fn change(file: &File, text: &str) -> Result<FileChange, Diagnostic> {
    let from = contents(&file.path)?;
    let on_disk = from.as_deref().unwrap_or_default();
    if on_disk != disk::encode_like(on_disk, &file.text) {
        let message = format!("`{}` is not the text that is running, so it is left alone", file.path.display());
        return Err(Place::whole(&file.path).error(message).note("save it as UTF-8, without errors, and try again"));
    }
    let to = Some(disk::encode_like(on_disk, text));
    Ok(FileChange::Content { path: access::named_by_user(&file.path)?, from, to })
}

/// Reads the effect with the new `texts`, and fails unless it then loads with the `written` values as its defaults.
fn verify(
    effect: &Effect,
    texts: Vec<(PathBuf, Arc<str>)>,
    backdrop: Option<&str>,
    written: &[&Parameter],
    values: &Values,
) -> Result<(), Diagnostic> {
    let path = effect.source.root.path.clone();
    let whole = Place::whole(&path);
    let refusal = |reason: &str| whole.clone().error(format!("nothing was written, since {reason}"));
    let mut options = effect.source.options.clone();
    options.unsaved = texts;
    let backdrop = backdrop.map(str::to_owned);
    // The effect runs already, so the device has all that it uses.
    let analyse = move || Effect::analyse(Source::open(&path, &options), backdrop.as_deref(), Capabilities::all());
    let report = crate::stack::spawn("defaults", analyse).ok().and_then(|thread| thread.join().ok());
    let report = report.ok_or_else(|| refusal("the new source could not be checked"))?;
    let Some(new) = report.effect else {
        let problem = refusal("the source would not compile");
        return Err(match report.problems.first() {
            Some(cause) => problem.note(cause.summary()),
            None => problem,
        });
    };
    let reads_back = |old: &Parameter| new.parameters.get(&old.name).is_some_and(|new| new.default == values.of(old));
    match written.iter().find(|parameter| !reads_back(parameter)) {
        Some(wrong) => Err(refusal(&format!("`{}` would not read back as its value", wrong.name))),
        None => Ok(()),
    }
}

/// Returns where a parameter's default goes, if that is in a file of the user's.
pub(super) fn site_of(parameter: &Parameter) -> Option<&DefaultSite> {
    let is_users = |place: &Place| !embedded::is_library(&place.file.path) && !place.is_translated();
    parameter.default_site.as_ref().filter(|site| is_users(site.place()))
}

/// An effect and its backdrop may include one file, and each then has parameters of its own from the same declarations.
/// There are no arguments to write if those have different values.
fn agreed_arguments(effect: &Effect, site: &DefaultSite, sharing: &[&Parameter], values: &Values) -> Option<String> {
    let layers = effect.layers();
    let mut by_layer: BTreeMap<_, Vec<&Parameter>> = BTreeMap::new();
    for parameter in sharing {
        let layer = layers.iter().position(|layer| layer.parameters.contains_key(&parameter.name));
        by_layer.entry(layer).or_default().push(parameter);
    }
    let mut spellings = by_layer.values().map(|own| arguments(site, own, values));
    let first = spellings.next()?;
    spellings.all(|other| other == first).then_some(first)
}

fn arguments(site: &DefaultSite, sharing: &[&Parameter], values: &Values) -> String {
    let among_others = sharing.len() > 1 || matches!(site, DefaultSite::Argument(_) | DefaultSite::NewArgument(_));
    let spell = |parameter: &&Parameter| {
        let value = match parameter.to_arguments(values.of(parameter)) {
            several if among_others && parameter.shape.components() > 1 && !several.starts_with('#') => {
                format!("({several})")
            }
            plain => plain,
        };
        if matches!(site, DefaultSite::NewArgument(_)) { format!("{} = {value}", parameter.label) } else { value }
    };
    sharing.iter().map(spell).collect::<Vec<_>>().join(", ")
}

fn replacement(site: &DefaultSite, arguments: &str) -> (Range<usize>, String) {
    let annotation = format!("@default({arguments})");
    match site {
        // The annotation of a gradient or a curve holds its default too.
        DefaultSite::Annotation(place) => {
            (place.range.clone(), format!("@{}({arguments})", leading_word(&place.text()[1..])))
        }
        DefaultSite::Initialiser(place) if arguments.contains(['.', 'e']) => (place.range.clone(), arguments.into()),
        DefaultSite::Initialiser(place) => (place.range.clone(), format!("{arguments}.0")),
        DefaultSite::Argument(place) => (place.range.clone(), arguments.into()),
        DefaultSite::NewArgument(place) => {
            let Some(inside) = place.text().strip_suffix(')').map(str::trim_end) else {
                return (place.range.end..place.range.end, format!("({arguments})"));
            };
            let end = place.range.start + inside.len();
            let separator = match inside.chars().last() {
                Some('(') => "",
                Some(',') => " ",
                _ => ", ",
            };
            (end..end, format!("{separator}{arguments}"))
        }
        DefaultSite::After(place) => {
            let end = place.range.end;
            let after = &place.file.text[end..];
            let rest = after[..line_length(after)].trim_end();
            // Text that looks like commented-out code or a file comment would hide the annotation.
            let is_prose = rest.trim_start().starts_with("// ") && !rest.contains([':', ';']);
            match Tokens::new(rest).next() {
                None => (end..end, format!(" // {annotation}")),
                Some(next) if next.kind == Kind::Comment && is_prose => {
                    (end + rest.len()..end + rest.len(), format!(" {annotation}"))
                }
                // After the comma, it would lead the next member.
                Some(_) if place.text() == "," => (end - 1..end - 1, format!(" /* {annotation} */")),
                Some(_) => (end..end, format!(" /* {annotation} */")),
            }
        }
    }
}
