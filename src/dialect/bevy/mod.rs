//! This module translates shadplay's 2D shaders, which are Bevy materials. It joins their modules, and the few things
//! of Bevy's that they use, into one text in which every item has a name of its own.

mod import;
mod module;
mod resolve;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use super::files::{SourceFiles, whole};
use super::output::WgslOutput;
use super::prelude::needed;
use crate::diagnostic::Diagnostic;
use crate::syntax::Tree;
use resolve::{BEVY, Meaning, ModuleItem, ROOT, ResolvedModule};

pub fn translate(files: &mut SourceFiles, output: &mut WgslOutput) -> Result<(), Diagnostic> {
    let start = files.start();
    let modules = resolve::resolve(files)?;
    let names = joined_names(&modules);

    let mut own = WgslOutput::default();
    if let Some((_, problem)) = write(&modules[ROOT], &names, &mut own).first() {
        return Err((*problem).clone());
    }
    let mut library = WgslOutput::default();
    let mut missing = Vec::new();
    for module in &modules[BEVY..] {
        missing.extend(write(module, &names, &mut library));
        library.gap(&start);
    }
    let library = library.finish(&files.root.path);

    output.write("//! @linear\n\n", &start);
    for declaration in needed(&library.text, &Tree::parse(&own.text), &[]) {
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
fn joined_names(modules: &[ResolvedModule]) -> HashMap<ModuleItem, Rc<str>> {
    // Where a module calls an item by another name, a local variable there may have the item's own.
    let mut shadowed = HashSet::new();
    for ResolvedModule { module, meanings } in modules {
        let pairs = || module.uses.iter().zip(meanings);
        let bare: HashSet<_> =
            pairs().filter(|(_, meaning)| matches!(meaning, Meaning::Bare)).map(|(used, _)| &used.path[0]).collect();
        shadowed.extend(meanings.iter().filter_map(|meaning| match meaning {
            Meaning::Item(item) if bare.contains(&item.name) => Some(item),
            _ => None,
        }));
    }
    let words: HashSet<&str> =
        modules.iter().flat_map(|resolved| &resolved.module.uses).map(|used| &*used.path[0]).collect();
    let mut taken = HashSet::new();
    let mut names = HashMap::new();
    // The user's declarations come before Bevy's, since a name without a path means the one that kept it.
    for index in (0..modules.len()).filter(|&index| index != BEVY).chain([BEVY]) {
        for name in &modules[index].module.declared {
            let item = ModuleItem { module: index, name: name.clone() };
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
    resolved: &'a ResolvedModule,
    names: &HashMap<ModuleItem, Rc<str>>,
    output: &mut WgslOutput,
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
