//! Translates shadplay's 2D shaders, which are Bevy materials: joins their modules, and the few things of Bevy's that
//! they use, into one text in which every item has a name of its own.

mod import;
mod module;
mod resolve;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use super::declarations::needed;
use super::files::{Files, whole};
use super::output::Output;
use crate::diagnostic::Diagnostic;
use resolve::{BEVY, Item, Meaning, ROOT, Resolved};

pub fn translate(files: &mut Files, output: &mut Output) -> Result<(), Diagnostic> {
    let start = files.start();
    let modules = resolve::resolve(files)?;
    let names = joined_names(&modules);

    let mut own = Output::default();
    if let Some((_, problem)) = write(&modules[ROOT], &names, &mut own).first() {
        return Err((*problem).clone());
    }
    let mut library = Output::default();
    let mut missing = Vec::new();
    for module in &modules[BEVY..] {
        missing.extend(write(module, &names, &mut library));
        library.gap(&start);
    }
    let library = library.finish(&files.root.path);

    output.write("//! @linear\n\n", &start);
    for declaration in needed(&library.text, &own.text) {
        if let Some(problem) = first_within(&missing, &declaration.range) {
            return Err(problem.clone());
        }
        output.copy(library.place(declaration.range));
        output.gap(&start);
    }
    output.copy(whole(&own.finish(&files.root.path)));
    Ok(())
}

/// Gives each item its name in the joined text. An item keeps its own unless that would be taken for something else.
fn joined_names(modules: &[Resolved]) -> HashMap<Item, Rc<str>> {
    // Where a module calls an item by another name, a local variable there may have the item's own.
    let mut shadowed = HashSet::new();
    for Resolved { module, meanings } in modules {
        let pairs = || module.uses.iter().zip(meanings);
        let bare: HashSet<_> =
            pairs().filter(|(_, meaning)| matches!(meaning, Meaning::Bare)).map(|(it, _)| &it.path[0]).collect();
        shadowed.extend(meanings.iter().filter_map(|meaning| match meaning {
            Meaning::Item(item) if bare.contains(&item.name) => Some(item),
            _ => None,
        }));
    }
    let words: HashSet<&str> = modules.iter().flat_map(|it| &it.module.uses).map(|it| &*it.path[0]).collect();
    let mut taken = HashSet::new();
    let mut names = HashMap::new();
    // The user's declarations come before Bevy's, since a name without a path means the one that kept it.
    for index in (0..modules.len()).filter(|&index| index != BEVY).chain([BEVY]) {
        for name in &modules[index].module.declared {
            let item = Item { module: index, name: name.clone() };
            let mut joined = name.clone();
            if shadowed.contains(&item) || taken.contains(name) {
                joined = format!("{name}_{index}").into();
                while words.contains(&*joined) || taken.contains(&joined) {
                    joined = format!("{joined}_").into();
                }
            }
            taken.insert(joined.clone());
            names.insert(item, joined);
        }
    }
    names
}

/// Writes the module's code with the joined names. Returns what it lacks, each with its offset in `output`.
fn write<'a>(
    resolved: &'a Resolved,
    names: &HashMap<Item, Rc<str>>,
    output: &mut Output,
) -> Vec<(usize, &'a Diagnostic)> {
    let code = &resolved.module.code;
    let mut missing = Vec::new();
    let mut copied = 0;
    for (used, meaning) in resolved.module.uses.iter().zip(&resolved.meanings) {
        let range = &used.place.range;
        match meaning {
            Meaning::Item(item) if *names[item] != *used.place.text() => {
                output.copy(code.place(copied..range.start));
                output.write(&names[item], &used.place);
                copied = range.end;
            }
            Meaning::Missing(problem) => missing.push((output.text.len() + range.start - copied, problem)),
            Meaning::Item(_) | Meaning::Bare => {}
        }
    }
    output.copy(code.place(copied..code.text.len()));
    missing
}

/// `problems` are in the order of their offsets.
fn first_within<'a>(problems: &[(usize, &'a Diagnostic)], range: &Range<usize>) -> Option<&'a Diagnostic> {
    let first = problems.partition_point(|(offset, _)| *offset < range.start);
    problems.get(first).filter(|(offset, _)| *offset < range.end).map(|(_, problem)| *problem)
}
