//! Turns parameters into constants. What the host fills stays in its uniform.

mod split;

use std::collections::HashSet;
use std::ops::Range;

use anyhow::Result;
use naga::{Expression, GlobalVariable, Handle, Module, Type, TypeInner};

use super::annotations::Rewriter;
use super::edits::Edits;
use crate::effect::{Effect, Fill, Home, Operand, Parameter};
use crate::params::Values;
use crate::source::token::{Kind, Token, Tokens};
use split::Split;

/// `keyword` declares each constant.
pub fn bake(effect: &Effect, values: &Values, keyword: &str, rewriter: &Rewriter, edits: &mut Edits) -> Result<()> {
    let module = &effect.module;
    let code = Code::new(edits.text);
    let mut replaced = Vec::new();
    let mut splits = Vec::new();
    let mut live_types = HashSet::new();
    let mut baked_types = HashSet::new();
    for (handle, variable, uniform) in super::uniforms(effect) {
        let depends_on_values = |fill: &Fill| matches!(fill, Fill::Parameter | Fill::Integral(Operand::Parameter(_)));
        if uniform.fields.iter().any(|field| depends_on_values(&field.fill)) {
            let split = Split::new(effect, values, variable, uniform, keyword, edits)?;
            replaced.extend(code.redeclare(uniform.name.text(), |_| split.declarations.clone(), edits));
            add_types(module, variable.ty, &mut baked_types);
            split.kept_types.iter().for_each(|&ty| add_types(module, ty, &mut live_types));
            splits.push((handle, variable, Some(split)));
        } else {
            add_types(module, variable.ty, &mut live_types);
            splits.push((handle, variable, None));
        }
    }
    redirect_mentions(effect, &splits, &code, edits);

    let given = values.overrides(effect);
    for parameter in effect.parameters.values() {
        let Home::Override { key, .. } = &parameter.home else { continue };
        let constant = |declaration: &str| constant_for(parameter, given.get(key).copied(), declaration);
        replaced.extend(code.redeclare(&parameter.label, constant, edits));
    }
    // A struct that no uniform holds any longer has no widgets.
    let structs = baked_types.difference(&live_types).filter_map(|&ty| module.types[ty].name.as_deref());
    replaced.extend(structs.filter_map(|name| Some(edits.declarations.get(name)?.range.clone())));
    rewriter.retire(replaced, edits);
    rewriter.resolve_references(edits);
    Ok(())
}

/// An override that is `given` no value keeps the initialiser in its `declaration`.
fn constant_for(parameter: &Parameter, given: Option<f64>, declaration: &str) -> String {
    let mut tokens = Tokens::new(declaration);
    let value = match (given, tokens.find(|token| token.kind == Kind::Symbol('='))) {
        (None, Some(equals)) => declaration[equals.range.end..].trim_start().trim_end_matches(';').to_owned(),
        _ if parameter.shape.is_float() => format!("{:?}", given.unwrap_or_default()),
        _ => given.unwrap_or_default().to_string(),
    };
    format!("const {} = {}({value});", parameter.label, parameter.shape)
}

/// Adds `ty` and every type inside it.
fn add_types(module: &Module, ty: Handle<Type>, types: &mut HashSet<Handle<Type>>) {
    if types.insert(ty) {
        match &module.types[ty].inner {
            TypeInner::Struct { members, .. } => members.iter().for_each(|member| add_types(module, member.ty, types)),
            TypeInner::Array { base, .. } => add_types(module, *base, types),
            _ => {}
        }
    }
}

/// Makes the code read constants in place of each uniform that was split.
///
/// A constant has no address, so `&params` points at a private copy. Functions then take private pointers, which
/// makes copies necessary for the other uniforms too.
fn redirect_mentions(
    effect: &Effect,
    uniforms: &[(Handle<GlobalVariable>, &GlobalVariable, Option<Split>)],
    code: &Code,
    edits: &mut Edits,
) {
    let is_addressed = |handle| mentions(&effect.module, handle).any(|mention| code.takes_address(&mention));
    let needs_copies = uniforms.iter().any(|(handle, _, split)| split.is_some() && is_addressed(*handle));
    if needs_copies {
        code.uniform_pointers().for_each(|space| edits.replace(space, "private"));
    }
    for (handle, variable, split) in uniforms {
        let name = variable.name.as_deref().unwrap_or_default();
        let copy = (needs_copies && is_addressed(*handle)).then(|| edits.fresh(format!("{name}_copy")));
        for mention in mentions(&effect.module, *handle) {
            match (&copy, split) {
                (Some(copy), _) if code.takes_address(&mention) => edits.replace(mention, copy),
                (_, Some(split)) => {
                    let member = code.member_after(&mention);
                    match member.and_then(|member| Some((split.members.get(&code.text[member.clone()])?, member.end))) {
                        Some((value, end)) => edits.replace(mention.start..end, value),
                        None => edits.replace(mention, &split.whole),
                    }
                }
                _ => {}
            }
        }
        let Some(copy) = copy else { continue };
        edits.append(format!("\nvar<private> {copy}: {};\n", super::type_name(&effect.module, variable.ty)));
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

fn mentions(module: &Module, handle: Handle<GlobalVariable>) -> impl Iterator<Item = Range<usize>> {
    let entries = module.entry_points.iter().map(|entry| &entry.function);
    module.functions.iter().map(|(_, function)| function).chain(entries).flat_map(move |function| {
        let uses = function.expressions.iter().filter(move |(_, found)| **found == Expression::GlobalVariable(handle));
        uses.filter_map(|(found, _)| function.expressions.get_span(found).to_range())
    })
}

/// A text's tokens, other than its comments.
struct Code<'a> {
    text: &'a str,
    tokens: Vec<Token>,
}

impl<'a> Code<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, tokens: Tokens::new(text).filter(|token| token.kind != Kind::Comment).collect() }
    }

    /// The tokens before `offset`, and those from there on.
    fn around(&self, offset: usize) -> (&[Token], &[Token]) {
        self.tokens.split_at(self.tokens.partition_point(|token| token.range.start < offset))
    }

    /// Replaces a declaration with what `new` makes of it, and keeps its comments. Returns its range with those.
    fn redeclare(&self, name: &str, new: impl FnOnce(&str) -> String, edits: &mut Edits) -> Option<Range<usize>> {
        let declaration = edits.declarations.get(name)?;
        let with_comments = declaration.range.clone();
        let semicolon = self.around(declaration.head).1.iter().find(|token| token.kind == Kind::Symbol(';'))?;
        let range = declaration.head..semicolon.range.end;
        edits.replace(range.clone(), new(&self.text[range]));
        Some(with_comments)
    }

    /// Whether `&` stands before it, with no operand before that.
    fn takes_address(&self, mention: &Range<usize>) -> bool {
        let before = self.around(mention.start).0.iter().rev();
        let mut before = before.map(|token| token.kind).skip_while(|&kind| kind == Kind::Symbol('('));
        before.next() == Some(Kind::Symbol('&'))
            && !matches!(before.next(), Some(Kind::Word | Kind::Symbol(')' | ']' | '&')))
    }

    fn member_after(&self, mention: &Range<usize>) -> Option<Range<usize>> {
        match self.around(mention.end).1 {
            [dot, member, ..] if dot.kind == Kind::Symbol('.') => Some(member.range.clone()),
            _ => None,
        }
    }

    /// The word `uniform` of each `ptr<uniform, …>`.
    fn uniform_pointers(&self) -> impl Iterator<Item = Range<usize>> {
        let spelled = |tokens: &[Token; 3]| tokens.each_ref().map(|token| &self.text[token.range.clone()]);
        let pointers = self.tokens.array_windows().filter(move |tokens| spelled(tokens) == ["ptr", "<", "uniform"]);
        pointers.map(|[.., space]| space.range.clone())
    }
}
