//! This module finds where a name is declared and used, and lists what a file declares.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::answers::{Reference, Symbol};
use super::describe::kind_of;
use super::index::Index;
use super::mentions::{Meaning, is_same_place, touches};
use super::{annotations, project};
use crate::diagnostic::{File, Place};
use crate::effect::usage::Takes;
use crate::effect::{SlotKind, SlotSource};
use crate::files::disk;
use crate::source::Source;
use crate::syntax::{Definition, Span, VariableKind};

pub fn definition(index: &Index, cursor: &Place) -> Option<Place> {
    let include = index.source.includes.iter().find(|include| touches(&include.target, cursor));
    if let Some(path) = include.map(|include| include.path.clone()).or_else(|| backdrop_at(index, cursor)) {
        return Some(project::read(&path, &index.source.options).ok()?.place(0..0));
    }
    let declared = index.declared_at(&index.mention_at(cursor)?.meaning)?;
    // What a dialect supplies by itself stands in no file.
    Some(declared.clone().written()).filter(|written| written.text() == declared.text())
}

fn backdrop_at(index: &Index, cursor: &Place) -> Option<PathBuf> {
    let comments = annotations::on_line(index, cursor);
    let mut uses = comments.annotations().iter().flat_map(annotations::uses);
    let found = uses.find(|found| found.takes == Takes::Backdrop && touches(&found.argument.place, cursor))?;
    backdrop_path(&found.argument)
}

/// Returns the shader or the stock scene that the argument of an `@over` names.
pub fn backdrop_path(argument: &crate::effect::argument::Argument) -> Option<PathBuf> {
    match SlotKind::Backdrop.origin(argument.spelling(), argument.place.file.path.parent()?) {
        SlotSource::Builtin(scene, _) if scene.starts_with('<') => Some(scene.into()),
        SlotSource::File(path) if disk::has_shader_ending(&path) => Some(path),
        _ => None,
    }
}

/// Tells whether other files can name it.
pub fn is_shared(index: &Index, meaning: &Meaning) -> bool {
    match meaning {
        Meaning::Code(Definition::Variable(it)) => it.kind == VariableKind::Member || index.is_top_level(it.name),
        _ => true,
    }
}

/// Returns `place` in the copy of its file that `source` has.
pub fn place_in(source: &Source, place: &Place) -> Option<Place> {
    Some(project::joined_file(source, &place.file.path)?.place(place.range.clone()))
}

pub fn references(index: &Index, cursor: &Place, effects: &[PathBuf]) -> Vec<Reference> {
    let Some(mention) = index.mention_at(cursor) else { return Vec::new() };
    let Some(declared) = index.declared_at(&mention.meaning) else { return Vec::new() };
    let mut found = references_to(index, &declared);
    let effects = if is_shared(index, &mention.meaning) { effects } else { &[] };
    for source in project::others(&index.source.root.path, effects, &index.source.options) {
        if let Some(declared) = place_in(&source, &declared) {
            found.extend(Index::with(&source, |index| references_to(index, &declared)).unwrap_or_default());
        }
    }
    without_repeats(found, |reference| &reference.place)
}

fn references_to(index: &Index, declared: &Place) -> Vec<Reference> {
    let places = index.mentions_of(declared).into_iter().map(|mention| mention.place);
    let written = places.filter(|place| !place.range.is_empty() && !place.is_translated());
    written.map(|place| Reference { is_declaration: is_same_place(&place, declared), place }).collect()
}

/// Keeps one item for each place, however the effects that share its file spell the path, and sorts them.
pub fn without_repeats<T>(mut items: Vec<T>, place_of: impl Fn(&T) -> &Place) -> Vec<T> {
    let mut numbers: HashMap<PathBuf, usize> = HashMap::new();
    let mut files: HashMap<*const File, usize> = HashMap::new();
    let mut key = |item: &T| {
        let place = place_of(item);
        let file = *files.entry(Arc::as_ptr(&place.file)).or_insert_with(|| {
            let next = numbers.len();
            *numbers.entry(disk::identity(&place.file.path)).or_insert(next)
        });
        (file, place.range.start)
    };
    items.sort_by_cached_key(&mut key);
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(key(item)));
    items
}

pub fn symbols<'t>(index: &Index<'t>, file: &Arc<File>) -> Vec<Symbol> {
    let symbol = |definition: Definition<'t>, span: Span, children| {
        let name = index.place(definition.name());
        let whole = index.place(span);
        let is_own = Arc::ptr_eq(&name.file, file) && Arc::ptr_eq(&whole.file, file) && !name.range.is_empty();
        is_own.then(|| Symbol {
            name: name.text().to_owned(),
            kind: kind_of(definition),
            detail: index.detail(definition),
            range: whole.range.start..whole.range.end.max(name.range.end),
            name_range: name.range.clone(),
            children,
        })
    };
    let with_members = index.tree.declarations.iter().filter_map(|declaration| {
        let members = declaration.members().iter();
        let members = members.filter_map(|member| symbol(Definition::Variable(member), member.span, Vec::new()));
        symbol(Definition::of(declaration), declaration.span, members.collect())
    });
    with_members.collect()
}
