//! This module turns parameters into constants. What the host fills stays in its uniform.

mod split;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use anyhow::Result;
use naga::{GlobalVariable, Handle, Module, Type, TypeInner};

use super::annotations::AnnotationRewriter;
use super::edits::Edits;
use super::uniforms::{type_name, uniforms_of};
use crate::effect::{Effect, Fill, Operand, Parameter, ParameterLocation};
use crate::params::Values;
use crate::syntax::token::{Kind, Tokens};
use crate::syntax::{ExpressionKind, Names, Span, Tree};
use split::Split;

/// Adds the edits that turn parameters into constants, each declared with `keyword`.
pub fn bake(
    effect: &Effect,
    values: &Values,
    keyword: &str,
    rewriter: &AnnotationRewriter,
    edits: &mut Edits,
) -> Result<()> {
    let module = &effect.module;
    let mut replaced = Vec::new();
    let mut uniforms = Vec::new();
    let mut live_types = HashSet::new();
    let mut baked_types = HashSet::new();
    for (handle, variable, uniform) in uniforms_of(effect) {
        let depends_on_values = |fill: &Fill| matches!(fill, Fill::Parameter | Fill::Integral(Operand::Parameter(_)));
        if uniform.fields.iter().any(|field| depends_on_values(&field.fill)) {
            let split = Split::new(effect, values, variable, uniform, keyword, edits)?;
            replaced.extend(redeclare(uniform.name.text(), |_| split.declarations.clone(), edits));
            add_types(module, variable.ty, &mut baked_types);
            for &ty in &split.kept_types {
                add_types(module, ty, &mut live_types);
            }
            uniforms.push(BakedUniform { handle, variable, split: Some(split) });
        } else {
            add_types(module, variable.ty, &mut live_types);
            uniforms.push(BakedUniform { handle, variable, split: None });
        }
    }
    redirect_mentions(effect, &uniforms, edits);

    replaced.extend(fix_overrides(effect, values, edits));
    // A struct that no uniform holds any longer has no widgets.
    let structs = baked_types.difference(&live_types).filter_map(|&ty| module.types[ty].name.as_deref());
    replaced.extend(structs.filter_map(|name| Some(edits.declarations.get(name)?.range.clone())));
    rewriter.turn_into_prose(replaced, edits);
    rewriter.resolve_references(edits);
    Ok(())
}

/// Turns each override into a constant, and returns the ranges of their declarations.
fn fix_overrides(effect: &Effect, values: &Values, edits: &mut Edits) -> Vec<Range<usize>> {
    let mut replaced = Vec::new();
    let given = values.overrides(effect);
    for parameter in effect.parameters.values() {
        let ParameterLocation::Override { key, .. } = &parameter.location else { continue };
        let constant = |declaration: &str| constant_for(parameter, given.get(key).copied(), declaration);
        replaced.extend(redeclare(&parameter.name, constant, edits));
    }
    replaced
}

/// Returns a bundle's `text` with constants for its overrides.
pub fn without_overrides(effect: &Effect, values: &Values, text: &str) -> String {
    let mut edits = Edits::new(text);
    fix_overrides(effect, values, &mut edits);
    edits.apply()
}

struct BakedUniform<'a> {
    handle: Handle<GlobalVariable>,
    variable: &'a GlobalVariable,
    /// A uniform that holds no parameter is not split.
    split: Option<Split>,
}

/// Returns the constant that replaces an override. One that is `given` no value keeps the initialiser in its
/// `declaration`.
fn constant_for(parameter: &Parameter, given: Option<f64>, declaration: &str) -> String {
    let mut tokens = Tokens::new(declaration);
    let value = match (given, tokens.find(|token| token.kind == Kind::Symbol('='))) {
        (None, Some(equals)) => declaration[equals.range.end..].trim_start().trim_end_matches(';').to_owned(),
        _ if parameter.shape.is_float() => format!("{:?}", given.unwrap_or_default()),
        _ => given.unwrap_or_default().to_string(),
    };
    format!("const {} = {}({value});", parameter.name, parameter.shape)
}

/// Adds `ty` and every type inside it.
fn add_types(module: &Module, ty: Handle<Type>, types: &mut HashSet<Handle<Type>>) {
    if types.insert(ty) {
        match &module.types[ty].inner {
            TypeInner::Struct { members, .. } => {
                for member in members {
                    add_types(module, member.ty, types);
                }
            }
            TypeInner::Array { base, .. } => add_types(module, *base, types),
            _ => {}
        }
    }
}

/// Makes the code read constants in place of each uniform that was split.
///
/// A constant has no address, so `&params` points at a private copy. Functions then take private pointers, which
/// makes copies necessary for the other uniforms too.
fn redirect_mentions(effect: &Effect, uniforms: &[BakedUniform], edits: &mut Edits) {
    let tree = Tree::parse(edits.text);
    let mentions = mentions(&tree);
    let mentions_of = |variable: &GlobalVariable| mentions.get(variable.name.as_deref()?);
    let is_addressed = |variable| mentions_of(variable).into_iter().flatten().any(|mention| mention.is_addressed);
    let needs_copies = uniforms.iter().any(|uniform| uniform.split.is_some() && is_addressed(uniform.variable));
    if needs_copies {
        for space in uniform_pointers(&tree) {
            edits.replace(space.range(), "private");
        }
    }
    for BakedUniform { handle, variable, split } in uniforms {
        let name = variable.name.as_deref().unwrap_or_default();
        let copy = (needs_copies && is_addressed(variable)).then(|| edits.fresh(format!("{name}_copy")));
        for mention in mentions_of(variable).into_iter().flatten() {
            match (&copy, split) {
                (Some(copy), _) if mention.is_addressed => edits.replace(mention.name.range(), copy),
                (_, Some(split)) => {
                    let known = |member: Span| Some((split.members.get(tree.text_of(member))?, member.end()));
                    let (value, end) = mention.member.and_then(known).unwrap_or((&split.whole, mention.name.end()));
                    edits.replace(mention.name.start()..end, value);
                }
                _ => {}
            }
        }
        let Some(copy) = copy else { continue };
        edits.append(format!("\nvar<private> {copy}: {};\n", type_name(&effect.module, variable.ty)));
        let value = split.as_ref().map_or(name, |split| &split.whole);
        for (index, entry) in effect.module.entry_points.iter().enumerate() {
            let body = edits.declarations.get(&*entry.name).and_then(|declaration| declaration.body);
            if let Some(start) = body.filter(|_| !effect.info.get_entry_point(index)[*handle].is_empty()) {
                // The assignment has a function of its own, since an argument may hide any name in it.
                let load = edits.fresh(format!("load_{copy}"));
                edits.append(format!("fn {load}() {{ {copy} = {value}; }}\n"));
                edits.insert(start, format!("\n    {load}();"));
            }
        }
    }
}

/// A place where the code names a variable of the top level.
struct Mention {
    name: Span,
    /// In `params.x`, this is the `x`.
    member: Option<Span>,
    /// The code takes its address, or that of a part of it.
    is_addressed: bool,
}

fn mentions<'t>(tree: &'t Tree) -> HashMap<&'t str, Vec<Mention>> {
    let mut members = HashMap::new();
    let mut addressed = HashSet::new();
    let names = Names::new(tree);
    let mut found: HashMap<&str, Vec<Mention>> = HashMap::new();
    // In this order each expression comes before its operands.
    for expression in tree.expressions().rev() {
        let is_addressed = addressed.contains(&expression);
        match tree[expression].kind {
            ExpressionKind::Unary { operator, operand } if tree.text_of(operator) == "&" => {
                addressed.insert(operand);
            }
            ExpressionKind::Member { base, name } => {
                members.insert(base, name);
                addressed.extend(is_addressed.then_some(base));
            }
            ExpressionKind::Index { base, .. } | ExpressionKind::Parenthesized(base) => {
                addressed.extend(is_addressed.then_some(base));
            }
            ExpressionKind::Name { name, .. } if names.is_global(name) => {
                let mention = Mention { name, member: members.get(&expression).copied(), is_addressed };
                found.entry(tree.text_of(name)).or_default().push(mention);
            }
            _ => {}
        }
    }
    found
}

/// Returns the word `uniform` of each `ptr<uniform, …>`.
fn uniform_pointers<'t>(tree: &'t Tree) -> impl Iterator<Item = Span> + 't {
    tree.expressions().filter_map(|expression| {
        let ExpressionKind::Name { name, template } = &tree[expression].kind else { return None };
        let space = tree[*template.first()?].span;
        (tree.text_of(*name) == "ptr" && matches!(tree.text_of(space), "uniform" | "immediate")).then_some(space)
    })
}

/// Replaces a declaration with what `new` makes of it, and keeps its comments. Returns its range with those.
fn redeclare(name: &str, new: impl FnOnce(&str) -> String, edits: &mut Edits) -> Option<Range<usize>> {
    let declaration = edits.declarations.get(name)?;
    let with_comments = declaration.range.clone();
    let range = declaration.head..declaration.end;
    edits.replace(range.clone(), new(&edits.text[range]));
    Some(with_comments)
}
