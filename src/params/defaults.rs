//! Writes the current values into the source as `@default`s, and touches nothing else in it.

use std::ops::Range;

use indexmap::IndexMap;

use super::history::{FileChange, contents};
use super::look::Values;
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::{DefaultSite, Effect, Parameter};
use crate::source::token::{Kind, Tokens, line_length};
use crate::source::{access, disk, embedded};

pub fn changes(effect: &Effect, values: &Values) -> Result<Vec<FileChange>, Diagnostic> {
    let mut sites: IndexMap<_, (&DefaultSite, Vec<&Parameter>)> = IndexMap::new();
    for (index, parameter) in effect.parameters.values().enumerate() {
        let Some(site) = site_of(parameter) else { continue };
        // Several keys may be added at the end of one annotation.
        let own = matches!(site, DefaultSite::NewArgument(_)).then_some(index);
        sites
            .entry((&site.place().file.path, site.place().range.start, own))
            .or_insert((site, Vec::new()))
            .1
            .push(parameter);
    }
    sites.retain(|_, (_, sharing)| sharing.iter().any(|parameter| values.of(parameter) != parameter.default));
    // From the back, so that one edit does not move the next.
    sites.sort_by(|a, _, b, _| b.cmp(a));
    let mut texts = IndexMap::new();
    for ((path, ..), (site, sharing)) in sites {
        let (range, new) = replacement(site, &sharing[0].label, &arguments(site, &sharing, values));
        let file = &site.place().file;
        texts.entry(path).or_insert_with(|| (file, file.text.clone())).1.replace_range(range, &new);
    }
    let change = |(file, text): (&std::sync::Arc<crate::diagnostic::File>, String)| {
        let from = contents(&file.path)?;
        let on_disk = from.as_deref().unwrap_or_default();
        if on_disk != disk::encode_like(on_disk, &file.text) {
            let message = format!("`{}` is not the text that is running, so it is left alone", file.path.display());
            return Err(Place::whole(&file.path)
                .error(message)
                .note("save it as UTF-8, without errors, and try again"));
        }
        Ok(FileChange::Content {
            path: access::named_by_user(&file.path)?,
            to: Some(disk::encode_like(on_disk, &text)),
            from,
        })
    };
    texts.into_values().map(change).collect()
}

/// `None` where there is no file of the user's to write into.
pub fn site_of(parameter: &Parameter) -> Option<&DefaultSite> {
    parameter.default_site.as_ref().filter(|site| !embedded::is_library(&site.place().file.path))
}

fn arguments(site: &DefaultSite, sharing: &[&Parameter], values: &Values) -> String {
    let among_others = sharing.len() > 1 || matches!(site, DefaultSite::Argument(_) | DefaultSite::NewArgument(_));
    let spell = |parameter: &&Parameter| match parameter.to_arguments(values.of(parameter)) {
        several if among_others && parameter.shape.components() > 1 && !several.starts_with('#') => {
            format!("({several})")
        }
        plain => plain,
    };
    sharing.iter().map(spell).collect::<Vec<_>>().join(", ")
}

fn replacement(site: &DefaultSite, key: &str, arguments: &str) -> (Range<usize>, String) {
    let annotation = format!("@default({arguments})");
    match site {
        DefaultSite::Annotation(place) => (place.range.clone(), annotation),
        DefaultSite::Initialiser(place) if arguments.contains(['.', 'e']) => (place.range.clone(), arguments.into()),
        DefaultSite::Initialiser(place) => (place.range.clone(), format!("{arguments}.0")),
        DefaultSite::Argument(place) => (place.range.clone(), arguments.into()),
        DefaultSite::NewArgument(place) => (place.range.clone(), format!(", {key} = {arguments}")),
        DefaultSite::After(place) => {
            let (end, after) = (place.range.end, &place.file.text[place.range.end..]);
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
