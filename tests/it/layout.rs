//! The source keeps to the layout that the architecture page gives.

use std::path::Path;

use shaderlive::internals::source::folder;
use shaderlive::internals::syntax::token::leading_word;

#[test]
fn modules_import_only_from_those_above_them() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("|---")).skip(1).take_while(|line| !line.is_empty());
    let modules: Vec<&str> = rows.map(|row| row.split('`').nth(1).unwrap()).collect();
    let rank = |module: &str| modules.iter().position(|known| *known == module).expect(module);
    let files =
        folder::files_in(&root.join("src"), 9, |path| path.is_file() && path.parent() != Some(&root.join("src")));
    assert!(files.len() > 100);
    for path in files {
        let own = rank(path.strip_prefix(root).unwrap().iter().nth(1).unwrap().to_str().unwrap());
        let text = std::fs::read_to_string(&path).unwrap();
        for rest in text.split("crate::").skip(1) {
            let names = rest.strip_prefix('{').map_or(leading_word(rest), |list| list.split('}').next().unwrap());
            assert!(names.split(", ").all(|name| rank(name) <= own), "{} imports {names}", path.display());
        }
        for (library, first_user) in [("wgpu::", "gpu"), ("egui::", "panel")] {
            assert!(own >= rank(first_user) || !text.contains(library), "{} uses {library}", path.display());
        }
    }
}
