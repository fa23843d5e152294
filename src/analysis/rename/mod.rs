//! This module renames a name in code, in annotations and in presets.
//!
//! The edits are tried before they are returned, and refused if the effect would then mean anything else.

mod behaviour;
mod conflicts;
mod presets;
mod request;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::answers::Edit;
use super::index::Index;
use super::mentions::{Meaning, Mention, word_at};
use super::navigation::{is_shared, place_in, without_repeats};
use super::{glossary, project};
use crate::diagnostic::{File, Place};
use crate::dialect::Dialect;
use crate::files::disk;
use crate::source::{Options, Source, embedded};
use crate::syntax::splice::{Change, Spliced};
use request::Rename;

/// Returns the name at the cursor and where it is declared, or why it cannot be renamed.
pub fn renamable<'t>(index: &Index<'t>, cursor: &Place) -> Result<(Mention<'t>, Place), String> {
    let word = word_at(cursor);
    let name = word.text();
    let mention = index.mention_at(cursor);
    let declared = mention.as_ref().and_then(|mention| index.declared_at(&mention.meaning));
    match (mention, declared) {
        (_, Some(declared)) if embedded::is_library(&declared.file.path) => Err(format!(
            "`{name}` belongs to the library's `{}`, which cannot be changed",
            declared.file.path.display()
        )),
        (_, Some(declared)) if declared.is_translated() => {
            Err(format!("`{name}` is supplied by {}, or imported", index.source.dialect.name()))
        }
        (Some(mention), Some(declared)) => Ok((mention, declared)),
        (Some(Mention { meaning: Meaning::Undeclared, .. }), _) if !glossary::is_predeclared(name) => {
            Err(format!("`{name}` is not declared anywhere"))
        }
        (Some(Mention { meaning: Meaning::MemberOfUnknown, .. }), _) => {
            Err(format!("the type of the value before `.{name}` is unknown"))
        }
        (Some(_), _) => Err(format!("`{name}` is built into WGSL")),
        (None, _) => Err("there is no name here that can be renamed".into()),
    }
}

pub fn rename(index: &Index, cursor: &Place, new: &str, effects: &[PathBuf]) -> Result<Vec<Edit>, String> {
    let (mention, declared) = renamable(index, cursor)?;
    if new == declared.text() {
        return Ok(Vec::new());
    }
    let effects = if is_shared(index, &mention.meaning) { effects } else { &[] };
    let others: Vec<Source> = project::others(&index.source.root.path, effects, &index.source.options).collect();
    let backdrops = presets::Backdrops::among(&others);
    let mut edits = edits_in(index, &declared, new, &backdrops)?;
    for source in others.iter().filter(|source| project::uses(source, &declared.file.path)) {
        let unfollowed =
            || format!("`{}` is imported there, which renaming cannot follow", declared.file.path.display());
        let more = place_in(source, &declared)
            .ok_or_else(unfollowed)
            .and_then(|declared| Index::with(source, |index| edits_in(index, &declared, new, &backdrops))?);
        edits.extend(more.map_err(|reason| format!("in `{}`, {reason}", source.root.path.display()))?);
    }
    let edits = without_repeats(edits, |edit| &edit.place);
    check_other_includers(&edits, &declared, &others)?;
    Ok(edits)
}

/// An include may use a name that each of its effects declares for itself. Changing it would break the other effects.
fn check_other_includers(edits: &[Edit], declared: &Place, others: &[Source]) -> Result<(), String> {
    let mut edited: Vec<&Path> = edits.iter().map(|edit| edit.place.file.path.as_path()).collect();
    edited.dedup();
    edited.retain(|path| !disk::has_ending(path, "json"));
    for source in others.iter().filter(|source| !project::uses(source, &declared.file.path)) {
        if let Some(shared) = edited.iter().find(|path| project::uses(source, path))
            && Dialect::of(&source.root).is_some()
        {
            let effect = source.root.path.display();
            let name = declared.text();
            return Err(format!("`{effect}` includes `{}` too, with a `{name}` of its own", shared.display()));
        }
    }
    Ok(())
}

/// Returns the edits to one effect, its includes and its presets.
fn edits_in(index: &Index, declared: &Place, new: &str, backdrops: &presets::Backdrops) -> Result<Vec<Edit>, String> {
    let mentions = index.mentions_of(declared);
    let Some(first) = mentions.first() else { return Ok(Vec::new()) };
    let rename = Rename { index, declared, meaning: &first.meaning, new };
    conflicts::check_name(&rename)?;
    conflicts::check_all_uses_are_known(&rename)?;

    let edit = |mention: &Mention| {
        let dot = if mention.place.range.is_empty() { "." } else { "" };
        Edit { place: mention.place.clone(), text: [new, dot].concat() }
    };
    let mut edits: Vec<Edit> = mentions.iter().filter(|it| !it.place.is_translated()).map(edit).collect();
    if let Some(used) = edits.iter().find(|edit| embedded::is_library(&edit.place.file.path)) {
        return Err(format!("the library's `{}` uses `{}`", used.place.file.path.display(), rename.old()));
    }
    edits.extend(behaviour::keep_host_value(&rename)?);
    let options = after_edits(&edits, &index.source.options);
    let renamed = project::open(&index.source.root.path, &options)?;
    behaviour::check_dialect(&rename, &renamed)?;
    let of_presets = Index::with(&renamed, |after| {
        conflicts::check_meanings(&rename, after)?;
        presets::edits(&rename, after, backdrops)
    })??;
    behaviour::check_effect(&rename, &options)?;
    edits.extend(of_presets);
    Ok(edits)
}

/// Returns options that read the files as they are after the `edits`.
fn after_edits(edits: &[Edit], options: &Options) -> Options {
    let mut by_file: HashMap<*const File, (&File, Vec<Change>)> = HashMap::new();
    for Edit { place, text } in edits {
        let (_, changes) = by_file.entry(Arc::as_ptr(&place.file)).or_insert_with(|| (&place.file, Vec::new()));
        changes.push(Change::new(place.range.clone(), text));
    }
    let edited = |(file, changes): (&File, _)| (file.path.clone(), Spliced::new(&file.text, changes).text.into());
    project::with_texts(options, by_file.into_values().map(edited))
}
