//! This module shows the parameters of the call, attribute or annotation that the cursor is in.

use std::ops::Range;

use super::annotations::OpenAnnotation;
use super::answers::{Signature, SignatureHelp};
use super::cursor::{self, Bracket, CodeBefore};
use super::describe::paragraphs;
use super::glossary::{self, Section};
use super::index::Index;
use crate::diagnostic::Place;
use crate::effect::usage::Takes;
use crate::semantics::Type;
use crate::syntax::token::{Kind, Tokens};
use crate::syntax::{DeclarationKind, Definition, Span};

pub fn help(index: &Index, cursor: &Place) -> Option<SignatureHelp> {
    if let Some(line) = cursor::comment_line(index, cursor) {
        return of_annotation(&OpenAnnotation::at_end_of(cursor.file.text.get(line.range.start..cursor.range.start)?)?);
    }
    let before = CodeBefore::at(index, index.offset_of(cursor)?);
    before.brackets.iter().rev().filter(|open| open.symbol == "(").find_map(|open| of_call(index, open))
}

fn of_call(index: &Index, open: &Bracket) -> Option<SignatureHelp> {
    let callee = open.name.filter(|&name| !index.is_top_level(name))?;
    let name = index.text(callee);
    let (labels, docs) = match index.semantics.names.find(callee).filter(|_| !open.is_attribute) {
        Some(definition) => (labels_of_declared(index, definition)?, index.docs(definition)),
        None => {
            let sections =
                if open.is_attribute { &[Section::Attribute][..] } else { &[Section::Function, Section::Type] };
            let entry = glossary::find(name, sections)?;
            (entry.forms_of(name), entry.docs())
        }
    };
    let signatures: Vec<Signature> = labels.into_iter().map(|label| signature(label, docs.clone())).collect();
    let first_type = first_argument_type(index, open);
    let rank = |signature: &Signature| {
        (signature.parameters.len() <= open.commas, first_type.as_ref().map(|ty| misfit(signature, ty)))
    };
    let active = (0..signatures.len()).min_by_key(|&at| rank(&signatures[at]))?;
    let is_variadic = signatures[active].label.ends_with("…)");
    Some(SignatureHelp { signatures, active, argument: if is_variadic { 0 } else { open.commas } })
}

fn labels_of_declared<'t>(index: &Index<'t>, definition: Definition<'t>) -> Option<Vec<String>> {
    let Definition::Declaration(declaration) = definition else { return None };
    let name = index.text(declaration.name);
    Some(match &declaration.kind {
        DeclarationKind::Function(function) => vec![index.function_text(name, function)],
        DeclarationKind::Struct { members, .. } => vec![index.call_text(name, members)],
        DeclarationKind::Alias(ty) => match index.semantics.named_type(*ty)? {
            Type::Struct { members, .. } => vec![index.call_text(name, members)],
            other => {
                let spelled = other.to_string();
                glossary::find(&spelled, &[Section::Type])?.forms_of(&spelled)
            }
        },
        _ => return None,
    })
}

fn first_argument_type<'t>(index: &Index<'t>, open: &Bracket) -> Option<Type<'t>> {
    let tree = index.tree;
    let mut starting_there = tree.expressions().rev().filter(|&id| tree[id].span.start() >= open.inside);
    let is_first = |span: Span| tree.text[open.inside..span.start()].trim_start().is_empty();
    index.semantics.type_of(starting_there.find(|&id| is_first(tree[id].span))?)
}

/// Counts the ways in which a form's first parameter differs from the type of the first argument.
fn misfit(signature: &Signature, argument: &Type) -> usize {
    let parameter = signature.parameters.first().map_or("", |range| &signature.label[range.clone()]);
    let argument = argument.to_string();
    let traits = ["array", "storage", "multisampled", "vec2", "vec3"];
    traits.iter().filter(|word| parameter.contains(*word) != argument.contains(*word)).count()
}

/// Finds the parameters between a label's outermost round brackets.
fn signature(label: String, docs: String) -> Signature {
    let mut parameters: Vec<Range<usize>> = Vec::new();
    let mut tokens = Tokens::new(&label);
    tokens.at = label.find('(').map_or(label.len(), |open| open + 1);
    let mut depth = 0_usize;
    let mut current: Option<Range<usize>> = None;
    for token in tokens {
        match token.kind {
            Kind::Symbol(')') if depth == 0 => break,
            Kind::Symbol(',') if depth == 0 => {
                parameters.extend(current.take());
                continue;
            }
            Kind::Symbol('(' | '<') => depth += 1,
            Kind::Symbol(')' | '>') => depth = depth.saturating_sub(1),
            _ => {}
        }
        current.get_or_insert(token.range.clone()).end = token.range.end;
    }
    parameters.extend(current);
    Signature { label, parameters, docs }
}

fn of_annotation(open: &OpenAnnotation) -> Option<SignatureHelp> {
    let usage = open.usage;
    let keys = usage
        .keys
        .iter()
        .map(|key| if key.takes == Takes::Flag { key.name.into() } else { format!("{} = …", key.name) });
    let parameters: Vec<String> = usage.positional.iter().map(|input| input.name.into()).chain(keys).collect();
    if parameters.is_empty() {
        return None;
    }
    let is_unnamed_key = open.may_be_key && open.earlier.len() >= usage.positional.len() && !usage.keys.is_empty();
    let current = open.current.as_ref().filter(|_| !is_unnamed_key).map(|found| found.input);
    let mut inputs = usage.positional.iter().chain(usage.keys);
    let argument = current.and_then(|current| inputs.position(|input| input.name == current.name));
    let about_current = current.filter(|it| !it.summary.is_empty()).map(|it| format!("`{}`: {}", it.name, it.summary));
    let docs = paragraphs([usage.summary.into()].into_iter().chain(about_current));
    let signatures = vec![signature(format!("@{}({})", usage.word, parameters.join(", ")), docs)];
    Some(SignatureHelp { signatures, active: 0, argument: argument.unwrap_or(parameters.len()) })
}
