//! Definitions, references and symbols lead to the right places.

use shaderlive::internals::analysis::{Document, Kind};
use shaderlive::internals::diagnostic::Place;

use super::Workspace;

fn named(place: &Place) -> String {
    format!("{}:{}:{}", place.file.path.file_name().unwrap().display(), place.line(), place.column())
}

fn definition_in(workspace: &Workspace) -> Option<Place> {
    workspace.document().definition(workspace.offset).unwrap()
}

fn definition(marked: &str) -> String {
    let workspace = Workspace::with(&[("a.wgsl", marked), ("b.wgsl", "// 🌊\r\nstruct B { x: f32 }")]);
    definition_in(&workspace).as_ref().map(named).unwrap_or_default()
}

#[test]
fn a_definition_is_found_in_code_includes_and_annotations() {
    assert_eq!(definition("const a = 1;\nfn f() { let a = §a; }"), "a.wgsl:1:7");
    assert_eq!(definition("const a = 1;\nfn f() { let a = a; _ = a§ }"), "a.wgsl:2:14");
    assert_eq!(definition("#include \"b.wgsl\"\nfn f(b: B) { b.§x }"), "b.wgsl:2:12");
    assert_eq!(definition("#include \"b.§wgsl\""), "b.wgsl:1:1");
    assert_eq!(definition("#include \"c.§wgsl\""), "");
    assert_eq!(definition("//! @over(\"b.§wgsl\")"), "b.wgsl:1:1");
    assert_eq!(
        definition("#include \"b.wgsl\"\nvar<uniform> u: array<B, 2>;\n// @repeat(u[1].§x)\nfn f() {}"),
        "b.wgsl:2:12"
    );
    assert_eq!(definition("override alpha = 1;\n// @blend(al§pha)\nfn f() {}"), "");
    assert_eq!(definition("override a = 1; // @choice(on, off) @default(O§FF)"), "a.wgsl:1:32");
    assert_eq!(definition("fn f() { _ = s§in(1.0); }"), "");
}

#[test]
fn a_sibling_wins_in_an_annotation_as_it_does_in_the_effect() {
    let text = "override top = 1.0;\nstruct W { top: f32,\n low: f32, // @range(0, §top)\n}\nvar<uniform> w: W;";
    assert_eq!(definition(text), "a.wgsl:2:12");
}

#[test]
fn the_library_can_be_entered_and_read() {
    let workspace = Workspace::new("#include <noise>\nfn f() { fbm§2(vec2f(), 1); }");
    let found = definition_in(&workspace).unwrap();
    assert_eq!((found.file.path.to_str(), found.text()), (Some("<noise>"), "fbm2"));
    let library = Document { path: &found.file.path, root: &found.file.path, options: &workspace.options };
    let used = library.definition(found.file.text.rfind("noise2").unwrap()).unwrap().unwrap();
    assert_eq!(used.range.start, found.file.text.find("noise2").unwrap());
}

#[test]
fn references_span_the_effects_that_share_a_file() {
    let workspace = Workspace::with(&[
        ("a.wgsl", "#include \"b.wgsl\"\n// N times @repeat(N)\nfn f(v: S) { _ = N + v.N; { let N = 1; _ = N; } }"),
        ("b.wgsl", "const §N = 2; struct S { N: i32 }"),
        ("sub/c.wgsl", "#include \"../b.wgsl\"\nconst M = N;"),
        ("d.wgsl", "const N = 3; const M = N;"),
    ]);
    let found = workspace.document().references(workspace.offset, &workspace.effects()).unwrap();
    let found: Vec<_> = found.iter().map(|it| (named(&it.place), it.is_declaration)).collect();
    let expected = [("b.wgsl:1:7", true), ("a.wgsl:2:20", false), ("a.wgsl:3:18", false), ("c.wgsl:2:11", false)];
    assert_eq!(found, expected.map(|(place, is_declaration)| (place.to_owned(), is_declaration)));
}

#[test]
fn symbols_are_those_of_the_file_itself() {
    let workspace =
        Workspace::new("#include <sdf>\nenable f16;\nstruct S { a: f32 }\nconst N = 1u;\n@fragment fn f() { let\nfn ");
    let symbols = workspace.document().symbols().unwrap();
    let found: Vec<_> = symbols.iter().map(|it| (&*it.name, it.kind, &*it.detail, it.children.len())).collect();
    assert_eq!(
        found,
        [("S", Kind::Struct, "struct", 1), ("N", Kind::Constant, "u32", 0), ("f", Kind::Function, "fn()", 0)]
    );
    assert_eq!(&workspace.text[symbols[0].range.clone()], "struct S { a: f32 }");
    assert_eq!(&workspace.text[symbols[0].children[0].name_range.clone()], "a");
}
