//! The rewrites that are made in the text, because naga would refuse it before there is any IR.

use std::collections::HashSet;

use super::{fold, indices, swizzle};
use crate::semantics::{Scalar, Semantics, Shape, Type};
use crate::syntax::splice::Change;
use crate::syntax::{
    Attribute, Block, DeclarationKind, ExpressionId, ExpressionKind, Span, Statement, StatementKind, Tree,
};

/// The language features that this module adds, or that naga has without knowing their names.
const FEATURES: &[&str] = &[
    "unrestricted_pointer_parameters",
    "fragment_depth",
    "immediate_address_space",
    "linear_indexing",
    "swizzle_assignment",
    "texture_and_sampler_let",
    "texture_formats_tier1",
    "uniform_buffer_standard_layout",
];

pub fn changes(tree: &Tree) -> Vec<Change> {
    let semantics = Semantics::new(tree);
    let mut changes = fold::changes(&semantics);
    changes.extend(swizzle::changes(&semantics));
    changes.extend(shadowing_in_continuing(&semantics));
    changes.extend(tree.expressions().filter_map(|expression| second_minus(tree, expression)));
    if directives(tree, "enable").any(|name| tree.text_of(name) == "f16") {
        changes.extend(tree.expressions().filter_map(|call| bitcast_of_halves(&semantics, call)).flatten());
        changes.push(Change { range: tree.text.len()..tree.text.len(), text: helpers(&changes), origin: 0..0 });
    }
    // One feature that naga knows stands in for each that it does not.
    let features = directives(tree, "requires").filter(|&name| FEATURES.contains(&tree.text_of(name)));
    changes.extend(features.map(|name| Change::new(name.range(), "pointer_composite_access")));
    changes.extend(tree.attributes.iter().filter_map(|it| Some(Change::new(it.span.range(), attribute(tree, it)?))));
    changes
}

/// What to write in place of an attribute that naga lacks.
fn attribute(tree: &Tree, attribute: &Attribute) -> Option<String> {
    let first = tree.text_of(tree[*attribute.arguments.first()?].span);
    match (tree.text_of(attribute.name), first) {
        // naga has no diagnostics inside a function to filter.
        ("diagnostic", _) => Some(" ".into()),
        // A promise about the depth that is written only lets a driver be quicker.
        ("builtin", "frag_depth") if attribute.arguments.len() > 1 => Some("@builtin(frag_depth)".into()),
        ("builtin", name) => indices::stand_in(name),
        _ => None,
    }
}

fn directives<'t>(tree: &'t Tree, keyword: &'t str) -> impl Iterator<Item = Span> + 't {
    tree.declarations.iter().flat_map(move |declaration| match &declaration.kind {
        DeclarationKind::Directive(names) if tree.text_of(declaration.keyword) == keyword => names.clone(),
        _ => Vec::new(),
    })
}

/// naga reads the signs of `a--b` as a decrement.
fn second_minus(tree: &Tree, expression: ExpressionId) -> Option<Change> {
    let ExpressionKind::Unary { operator, .. } = tree[expression].kind else { return None };
    let is_doubled = tree.text[..operator.end()].ends_with("--");
    is_doubled.then(|| Change::new(operator.range(), " -"))
}

/// naga gives `continuing` no scope of its own, so a name there that the loop's body has too gets another.
fn shadowing_in_continuing(semantics: &Semantics) -> Vec<Change> {
    let tree = semantics.tree;
    let declared = |block: &Block| -> Vec<Span> {
        let names = block.statements.iter().filter_map(|statement| match &statement.kind {
            StatementKind::Declaration(variable) => Some(variable.name),
            _ => None,
        });
        names.collect()
    };
    let mut renamed = HashSet::new();
    for (_, function) in tree.functions() {
        function.body.visit(&mut |statement| {
            if let (StatementKind::Loop, [body]) = (&statement.kind, &statement.blocks[..])
                && let Some(Statement { kind: StatementKind::Continuing, blocks, .. }) = body.statements.last()
            {
                let outer: HashSet<&str> = declared(body).into_iter().map(|name| tree.text_of(name)).collect();
                renamed.extend(blocks.iter().flat_map(declared).filter(|&name| outer.contains(tree.text_of(name))));
            }
        });
    }
    if renamed.is_empty() {
        return Vec::new();
    }
    let is_renamed = |&name: &ExpressionId| semantics.variable(name).is_some_and(|it| renamed.contains(&it.name));
    let uses = tree.expressions().filter(is_renamed).map(|name| tree[name].span);
    let rename = |name: Span| Change::new(name.range(), format!("shaderlive_{}", tree.text_of(name)));
    uses.chain(renamed.iter().copied()).map(rename).collect()
}

/// naga cannot cast between two halves and one word, so they are packed and unpacked.
fn bitcast_of_halves(semantics: &Semantics, call: ExpressionId) -> Option<Vec<Change>> {
    let tree = semantics.tree;
    let ExpressionKind::Call { callee, arguments } = &tree[call].kind else { return None };
    let (("bitcast", &[ty]), &[argument]) = (semantics.predeclared(*callee)?, &arguments[..]) else { return None };
    let Type::Numeric(to_shape, to) = semantics.named_type(ty)? else { return None };
    let from = semantics.numeric_type_of(argument).filter(|(_, scalar)| *scalar == Scalar::F16);
    let ty = tree.text_of(tree[ty].span);
    let opener = match (from, to, to_shape) {
        (None, Scalar::F16, Shape::Vector(2)) => "vec2<f16>(unpack2x16float(bitcast<u32>(".into(),
        (None, Scalar::F16, Shape::Vector(4)) => "vec4<f16>(shaderlive_unpack(bitcast<vec2<u32>>(".into(),
        (_, Scalar::F16, _) | (None, ..) => return None,
        (Some((Shape::Vector(2), _)), ..) => format!("bitcast<{ty}>(pack2x16float(vec2<f32>("),
        (Some((Shape::Vector(4), _)), ..) => format!("bitcast<{ty}>(shaderlive_pack(vec4<f32>("),
        (Some(_), ..) => return None,
    };
    let (whole, inner) = (tree[call].span, tree[argument].span);
    Some(vec![Change::new(whole.start()..inner.start(), opener), Change::new(inner.end()..whole.end(), ")))")])
}

/// The functions that the changes call, to go after the text.
fn helpers(changes: &[Change]) -> String {
    let all = [
        ("shaderlive_pack", "(v:vec4<f32>)->vec2<u32>{return vec2(pack2x16float(v.xy),pack2x16float(v.zw));}"),
        ("shaderlive_unpack", "(v:vec2<u32>)->vec4<f32>{return vec4(unpack2x16float(v.x),unpack2x16float(v.y));}"),
    ];
    let called = all.into_iter().filter(|(name, _)| changes.iter().any(|change| change.text.contains(name)));
    called.map(|(name, rest)| format!("\nfn {name}{rest}")).collect()
}
