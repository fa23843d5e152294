//! No file of the library imports, directly or through others, a file that imports it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex_lite::Regex;
use shaderlive::internals::source::folder;

/// This is a path from the crate's root, such as `["effect", "pass", "Pass"]`.
type ItemPath = Vec<String>;

/// These are the paths that one file names.
#[derive(Default)]
struct Imports {
    used: Vec<ItemPath>,
    /// A re-export is no import. Whoever uses it imports the file that defines the item.
    reexported: Vec<ItemPath>,
}

/// Expands `a::{b, c::{d as e}}` to `a::b` and `a::c::d`.
fn expand(use_tree: &str) -> Vec<ItemPath> {
    let mut paths = Vec::new();
    let mut prefixes = vec![String::new()];
    for piece in use_tree.split_inclusive(['{', '}', ',']) {
        let name = piece.trim_end_matches(['{', '}', ',']).split_whitespace().next().unwrap_or_default();
        let path = format!("{}{name}", prefixes.last().unwrap());
        if piece.ends_with('{') {
            prefixes.push(path);
            continue;
        }
        if !name.is_empty() {
            paths.push(path.split("::").filter(|part| *part != "self").map(str::to_owned).collect());
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    paths
}

/// Returns the path from the crate's root, unless it leads into another crate.
fn from_root(path: &[String], module: &[String], sources: &BTreeMap<ItemPath, String>) -> Option<ItemPath> {
    match path.first()?.as_str() {
        "crate" => Some(path[1..].to_vec()),
        "super" => {
            let levels = path.iter().take_while(|part| *part == "super").count();
            Some([&module[..module.len() - levels], &path[levels..]].concat())
        }
        _ => sources.contains_key(&[module, &path[..1]].concat()).then(|| [module, path].concat()),
    }
}

fn read_imports(sources: &BTreeMap<ItemPath, String>) -> BTreeMap<ItemPath, Imports> {
    let comment = Regex::new("//.*").unwrap();
    let use_item = Regex::new(r"(?m)^\s*(pub\S* )?use ([^;]*);").unwrap();
    let written_out = Regex::new(r"(?:\w+::)+\w+").unwrap();
    let mut all = BTreeMap::new();
    for (module, text) in sources {
        let without_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let code = comment.replace_all(without_tests, "");
        let resolve = |tree: &str| expand(tree).into_iter().filter_map(|path| from_root(&path, module, sources));
        let mut imports = Imports::default();
        for item in use_item.captures_iter(&code) {
            let list = if item.get(1).is_some() { &mut imports.reexported } else { &mut imports.used };
            list.extend(resolve(&item[2]));
        }
        for path in written_out.find_iter(&use_item.replace_all(&code, "")) {
            imports.used.extend(resolve(path.as_str()));
        }
        all.insert(module.clone(), imports);
    }
    all
}

/// Returns the module that defines the item, following re-exports.
fn definer<'a>(item: &'a [String], imports: &'a BTreeMap<ItemPath, Imports>) -> &'a [String] {
    let length = (0..=item.len()).rfind(|&length| imports.contains_key(&item[..length])).unwrap();
    let (module, rest) = item.split_at(length);
    let mut known = imports[module].reexported.iter().chain(&imports[module].used);
    match known.find(|path| path.last() == rest.first() && *path != item) {
        Some(source) => definer(source, imports),
        None => module,
    }
}

/// Returns the modules that import themselves by way of others.
fn modules_in_circles(sources: &BTreeMap<ItemPath, String>) -> Vec<String> {
    let imports = read_imports(sources);
    let is_in_circle = |start: &&ItemPath| {
        let mut reached = BTreeSet::new();
        let mut waiting = vec![start.as_slice()];
        while let Some(module) = waiting.pop() {
            let imported = imports[module].used.iter().map(|item| definer(item, &imports));
            waiting.extend(imported.filter(|other| *other != module && reached.insert(*other)));
        }
        reached.contains(start.as_slice())
    };
    imports.keys().filter(is_in_circle).map(|module| module.join("::")).collect()
}

fn module_of(file: &Path) -> ItemPath {
    let path = file.with_extension("");
    let parts = path.iter().map(|part| part.to_str().unwrap().to_owned());
    parts.filter(|part| part != "mod" && part != "lib").collect()
}

#[test]
fn the_library_has_no_import_circle() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let is_library = |path: &Path| {
        path.extension().is_some_and(|extension| extension == "rs")
            && !path.ends_with("main.rs")
            && !path.ends_with("tests.rs")
    };
    let mut sources = BTreeMap::new();
    for file in folder::files_in(&root, 9, is_library) {
        sources.insert(module_of(file.strip_prefix(&root).unwrap()), std::fs::read_to_string(&file).unwrap());
    }
    assert!(sources.len() > 100);
    assert_eq!(modules_in_circles(&sources), Vec::<String>::new());
}

#[test]
fn a_circle_is_found_through_groups_reexports_and_written_out_paths() {
    let files = [
        ("lib.rs", "mod a; mod b; mod c;"),
        ("a/mod.rs", "mod inner;\npub use inner::Thing;"),
        ("a/inner.rs", "fn f() { crate::b::g() }"),
        ("b.rs", "use crate::{a::{self, Thing as Other}, c};"),
        ("c.rs", "// crate::b::g\nuse std::fmt;"),
    ];
    let sources = files.map(|(file, text)| (module_of(Path::new(file)), text.to_owned())).into();
    assert_eq!(modules_in_circles(&sources), ["a::inner", "b"]);
}
