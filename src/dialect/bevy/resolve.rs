//! This module finds the modules that a Bevy shader reaches, and the item that each name in them stands for.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::import::{Import, MAX_PATH_LENGTH, Path};
use super::module::{BevyModule, NameUse};
use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::files::SourceFiles;
use crate::dialect::output::WgslOutput;

/// These are the indices of the user's file, and of the module that stands for all of Bevy's own.
pub const ROOT: usize = 0;
pub const BEVY: usize = 1;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ModuleItem {
    pub module: usize,
    pub name: Rc<str>,
}

pub enum Meaning {
    Item(ModuleItem),
    /// It is a keyword, a local name, or an item that is used without a path, as it was before Bevy 0.11.
    Bare,
    /// This is an error only in code that the shader needs.
    Missing(Diagnostic),
}

pub struct ResolvedModule {
    pub module: Rc<BevyModule>,
    /// There is one for each of the module's `uses`.
    pub meanings: Vec<Meaning>,
}

struct Resolver<'a, 'b> {
    files: &'a mut SourceFiles<'b>,
    modules: Vec<Rc<BevyModule>>,
    /// A file's path is relative to the module that names it, so the key has that module's index.
    by_import_path: HashMap<(usize, Path), Option<usize>>,
    by_file: HashMap<std::path::PathBuf, usize>,
    by_own_path: HashMap<Path, usize>,
}

pub fn resolve(files: &mut SourceFiles) -> Result<Vec<ResolvedModule>, Diagnostic> {
    let mut prelude = WgslOutput::default();
    prelude.write(include_str!("prelude.wgsl"), &files.start());
    let mut resolver = Resolver {
        modules: vec![
            BevyModule::read(&files.root)?.into(),
            BevyModule::of_code(prelude.finish(&files.root.path)).into(),
        ],
        by_import_path: HashMap::new(),
        by_file: HashMap::from([(files.root.path.clone(), ROOT)]),
        by_own_path: HashMap::new(),
        files,
    };
    let mut resolved = Vec::new();
    while let Some(module) = resolver.modules.get(resolved.len()).cloned() {
        resolved.push(ResolvedModule { meanings: resolver.meanings(resolved.len())?, module });
    }
    Ok(resolved)
}

impl Resolver<'_, '_> {
    fn meanings(&mut self, index: usize) -> Result<Vec<Meaning>, Diagnostic> {
        let module = self.modules[index].clone();
        let qualifiers: HashSet<_> =
            module.uses.iter().filter(|used| used.path.len() > 1).map(|used| &used.path[0]).collect();
        for Import { name, path, place } in &module.imports {
            let is_found = self.module_at(index, path, place)?.is_some()
                || self.module_at(index, &path[..path.len() - 1], place)?.is_some();
            // A name that starts longer paths may be only a folder.
            if !is_found && !qualifiers.contains(name) {
                return Err(no_module(path, place));
            }
        }
        let imports: HashMap<_, _> = module.imports.iter().map(|import| (&import.name, import)).collect();
        let meaning = |NameUse { path, place }: &NameUse| match (&path[..], imports.get(&path[0])) {
            ([name], _) if module.declared.contains(name) => {
                Ok(Meaning::Item(ModuleItem { module: index, name: name.clone() }))
            }
            ([name], Some(import)) => match self.item_at(index, &import.path, &import.place)? {
                // The import names a module, so this is a local name that is spelled like it.
                Meaning::Missing(_) if qualifiers.contains(name) || self.is_file(index, import)? => Ok(Meaning::Bare),
                meaning => Ok(meaning),
            },
            ([_], None) => Ok(Meaning::Bare),
            (_, Some(import)) => self.item_at(index, &[&import.path[..], &path[1..]].concat(), place),
            (_, None) => self.item_at(index, path, place),
        };
        module.uses.iter().map(meaning).collect()
    }

    fn is_file(&mut self, asker: usize, import: &Import) -> Result<bool, Diagnostic> {
        Ok(self.module_at(asker, &import.path, &import.place)?.is_some_and(|module| module != BEVY))
    }

    fn item_at(&mut self, asker: usize, path: &[Rc<str>], place: &Place) -> Result<Meaning, Diagnostic> {
        let name = &path[path.len() - 1];
        let module_path = &path[..path.len() - 1];
        let Some(module) = self.module_at(asker, module_path, place)? else {
            return Ok(Meaning::Missing(no_module(path, place)));
        };
        let declared = &self.modules[module].declared;
        Ok(if declared.contains(name) {
            Meaning::Item(ModuleItem { module, name: name.clone() })
        } else if module == BEVY {
            let problem = place.clone().error(format!("Bevy's `{name}` is not available here"));
            Meaning::Missing(
                problem.note("there are `VertexOutput`, `FullscreenVertexOutput`, `View`, `globals` and `PI`"),
            )
        } else {
            Meaning::Missing(place.clone().error(format!("`{}` has no `{name}`", module_path.join("::"))))
        })
    }

    /// Reads the module if it is new. Its file may lack the first parts of its path, such as the name of a crate.
    fn module_at(&mut self, asker: usize, path: &[Rc<str>], place: &Place) -> Result<Option<usize>, Diagnostic> {
        let key = (asker, path.to_vec());
        match path.first() {
            None => return Ok(None),
            Some(first) if first.starts_with("bevy_") && !first.ends_with(".wgsl") => return Ok(Some(BEVY)),
            _ if let Some(&known) = self.by_own_path.get(path) => return Ok(Some(known)),
            _ if let Some(&known) = self.by_import_path.get(&key) => return Ok(known),
            // What follows a file's name is an item.
            Some(first) if path.len() > 1 && first.ends_with(".wgsl") => return Ok(None),
            Some(_) => {}
        }
        let file_name = |start: usize| format!("{}.wgsl", path[start..].join("/").trim_end_matches(".wgsl"));
        let names: Vec<String> = (0..path.len().min(MAX_PATH_LENGTH)).map(file_name).collect();
        let found = match self.files.find(&names, &["src", "assets"], place, 0)? {
            None => None,
            Some(file) if let Some(&known) = self.by_file.get(&file.path) => Some(known),
            Some(file) => {
                let module = BevyModule::read(&file)?;
                let index = self.modules.len();
                self.by_file.insert(file.path.clone(), index);
                self.by_own_path.entry(module.own_path.clone()).or_insert(index);
                self.modules.push(module.into());
                Some(index)
            }
        };
        self.by_import_path.insert(key, found);
        Ok(found)
    }
}

fn no_module(path: &[Rc<str>], place: &Place) -> Diagnostic {
    let problem = place.clone().error(format!("cannot find the module of `{}`", path.join("::")));
    problem.note("it is not part of shaderlive: name the folder that holds its .wgsl file with `--include-dir`")
}
