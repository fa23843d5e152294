use super::*;

/// Spells the value of the text's last declaration, with every operation in brackets.
fn bracketed(text: &str) -> String {
    fn spell(tree: &Tree, id: ExpressionId) -> String {
        let all = |ids: &[ExpressionId]| ids.iter().map(|&id| spell(tree, id)).collect::<Vec<_>>().join(", ");
        match &tree[id].kind {
            ExpressionKind::Binary { operator, left, right } => {
                format!("[{} {} {}]", spell(tree, *left), tree.text_of(*operator), spell(tree, *right))
            }
            ExpressionKind::Unary { operator, operand } => {
                format!("[{}{}]", tree.text_of(*operator), spell(tree, *operand))
            }
            ExpressionKind::Call { callee, arguments } => format!("{}({})", spell(tree, *callee), all(arguments)),
            _ => tree.text_of(tree[id].span).into(),
        }
    }
    let tree = Tree::parse(text);
    let DeclarationKind::Variable(variable) = &tree.declarations.last().unwrap().kind else { panic!("no variable") };
    spell(&tree, variable.value.unwrap())
}

#[test]
fn operators_bind_as_in_wgsl() {
    assert_eq!(bracketed("const a = 1 - 2 - 3 * -x.y;"), "[[1 - 2] - [3 * [-x.y]]]");
    assert_eq!(bracketed("const a = 1e-3+.5-0x1e-2+0x1p-2;"), "[[[[1e-3 + .5] - 0x1e] - 2] + 0x1p-2]");
}

#[test]
fn templates_are_told_from_comparisons() {
    assert_eq!(bracketed("const a = f(a < b || c > d);"), "f([[a < b] || [c > d]])");
    assert_eq!(bracketed("const a: array<vec2<f32>,1>= array<vec2<f32>>(x >> 1);"), "array<vec2<f32>>([x >> 1])");
    assert_eq!(bracketed("const a = f(a < b, (c > d));"), "f([a < b], (c > d))");
}

#[test]
fn a_name_means_the_nearest_declaration_before_it() {
    let text = "const a = 0; fn f(b: f32) { let a = a; { let b = 2; } for (var a = 3; a < b;) {} _ = a; }";
    let tree = Tree::parse(text);
    let names = Names::new(&tree);
    let uses = tree.expressions().filter_map(|id| match tree[id].kind {
        ExpressionKind::Name { name, .. } => match names.find(name)? {
            Definition::Variable(variable) => Some(tree.text_of(variable.span)),
            Definition::Declaration(_) => None,
        },
        _ => None,
    });
    assert_eq!(uses.collect::<Vec<_>>(), ["const a = 0", "var a = 3", "b: f32", "let a = a"]);
}

#[test]
fn a_broken_declaration_spoils_no_other() {
    let text = "fn a() { if x { let = (1 + ; }\n@fragment fn b() {} struct C { x: \n@group(0) var d: f32 const e = 1;";
    let tree = Tree::parse(text);
    let names: Vec<_> = tree.declarations.iter().map(|declaration| tree.text_of(declaration.name)).collect();
    assert_eq!(names, ["a", "b", "C", "d", "e"]);
    assert_eq!(tree.declarations[1].attributes.len(), 1);
}

#[test]
fn a_half_typed_statement_hides_no_later_code() {
    let tree = Tree::parse("fn f() { a\n if b { c = d; } e(g h).i\n j = 1; }");
    let names: Vec<_> = tree.references().into_iter().map(|name| tree.text_of(name)).collect();
    assert_eq!(names, ["a", "b", "c", "d", "e", "g", "h", "j"]);
}

#[test]
fn any_mixture_of_words_is_read_to_its_end() {
    let words = "fn struct var let if else for switch case default loop @ a 1 ( ) { } [ ] < > ; : , . = - -> /* é";
    let words: Vec<_> = words.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let mut text: String = (0..40).flat_map(|_| [words[random.usize(..words.len())], " "]).collect();
        text = text.replace("/*", "/**/") + "fn last() {}";
        let tree = Tree::parse(&text);
        assert_eq!(tree.text_of(tree.declarations.last().unwrap().name), "last", "{text}");
    }
    for opener in ["(", "{", "-", "a[", "a<", "if a {", "switch a { case 1 {", "1+2*("] {
        let text = format!("fn deep() {{ {} fn last() {{}}", opener.repeat(20_000));
        assert_eq!(Tree::parse(&text).declarations.len(), 2, "{opener}");
    }
}
