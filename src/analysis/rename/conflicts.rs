//! This module refuses a new name that is not valid, is taken, or would make some name stand for something else.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::request::Rename;
use crate::analysis::index::Index;
use crate::analysis::mentions::{Meaning, Mention, is_same_place};
use crate::analysis::navigation::is_shared;
use crate::analysis::{annotations, glossary};
use crate::diagnostic::Place;
use crate::source::embedded;
use crate::syntax::token::{Kind, Tokens, is_word};
use crate::syntax::{Definition, ExpressionKind, Span, VariableKind};

/// Names a place briefly, as in "line 3 of glow.wgsl".
fn line_of(place: &Place) -> String {
    format!("line {} of {}", place.line(), place.file.path.file_name().unwrap_or_default().display())
}

pub fn check_name(rename: &Rename) -> Result<(), String> {
    let new = rename.new;
    let is_code = matches!(rename.meaning, Meaning::Code(_));
    if is_code && naga::keywords::wgsl::RESERVED_SET.contains(new) {
        return Err(format!("`{new}` is a reserved word in WGSL"));
    }
    // naga knows which letters of other scripts a name may hold. An annotation's words may also be reserved ones.
    let declaration = if is_code { format!("const {new} = 0;") } else { format!("const {new}_ = 0;") };
    if new.is_empty() || !new.chars().all(is_word) || naga::front::wgsl::parse_str(&declaration).is_err() {
        let rule = "a name holds letters, digits and `_`, and starts with neither a digit nor `__`";
        return Err(format!("`{new}` is not a valid name: {rule}"));
    }
    if let Meaning::Code(definition) = rename.meaning
        && rename.index.is_top_level(definition.name())
        && glossary::is_predeclared(new)
    {
        return Err(format!("`{new}` is built into WGSL, and would be hidden in the whole effect"));
    }
    if let Some(twin) = rival(rename, rename.old()) {
        return Err(format!("`{}` is declared again on {}", rename.old(), line_of(&twin)));
    }
    match rival(rename, new) {
        Some(taken) if embedded::is_library(&taken.file.path) => {
            Err(format!("the library's `{}` already declares `{new}`", taken.file.path.display()))
        }
        Some(taken) => Err(format!("`{new}` is already declared on {}", line_of(&taken.written()))),
        None => Ok(()),
    }
}

/// Returns another declaration of `name` that cannot stand beside the one which is renamed.
fn rival(rename: &Rename, name: &str) -> Option<Place> {
    let index = rename.index;
    let named = |spans: &mut dyn Iterator<Item = Span>| -> Vec<Place> {
        spans.filter(|&span| index.text(span) == name).map(|span| index.place(span)).collect()
    };
    let rivals = match *rename.meaning {
        Meaning::Code(definition) if index.is_top_level(definition.name()) => {
            named(&mut index.tree.declarations.iter().map(|declaration| declaration.name))
        }
        Meaning::Code(Definition::Variable(member)) if member.kind == VariableKind::Member => {
            named(&mut index.declaration_around(member.name)?.members().iter().map(|member| member.name))
        }
        Meaning::Code(Definition::Variable(local)) => {
            named(&mut index.semantics.names.local_beside(local, name).into_iter().map(|local| local.name))
        }
        Meaning::Label(_, variable) => {
            let labels = annotations::labels(index.comments_of(Definition::Variable(variable))?);
            labels.iter().map(annotations::unquoted).filter(|label| label.text() == name).collect()
        }
        _ => {
            let lights = index.mentions(&[name]).into_iter().filter(|it| matches!(it.meaning, Meaning::Light(_)));
            lights.map(|light| light.place).collect()
        }
    };
    rivals.into_iter().find(|rival| !is_same_place(rival, rename.declared))
}

/// Fails where the old name stands in code that could not be read, since that use would be left behind.
pub fn check_all_uses_are_known(rename: &Rename) -> Result<(), String> {
    let Meaning::Code(definition) = *rename.meaning else { return Ok(()) };
    let Rename { index, .. } = rename;
    let old = rename.old();
    let is_member = matches!(definition, Definition::Variable(variable) if variable.kind == VariableKind::Member);
    let mentions = index.mentions(&[old]);
    if let Some(unknown) = mentions.iter().find(|it| is_member && matches!(it.meaning, Meaning::MemberOfUnknown)) {
        return Err(format!("the type of the value before `.{old}` on {} is unknown", line_of(&unknown.place)));
    }
    let key = |place: &Place| (Arc::as_ptr(&place.file), place.range.start);
    let known: HashSet<_> = mentions.iter().map(|mention| key(&mention.place)).collect();
    let reach = match index.declaration_around(definition.name()) {
        Some(function) if !is_shared(index, rename.meaning) => function.span.range(),
        _ => 0..index.source.text.len(),
    };
    let literals = index.tree.expressions().map(|id| &index.tree[id]);
    let literals: HashSet<usize> =
        literals.filter(|it| matches!(it.kind, ExpressionKind::Literal)).map(|it| it.span.end()).collect();
    let text = &index.source.text[..reach.end];
    let mut tokens = Tokens::new(text);
    tokens.at = reach.start;
    for token in tokens.filter(|token| token.kind == Kind::Word && text[token.range.clone()] == *old) {
        let before = &text[..token.range.start];
        // The name of an attribute or a module, or the suffix of a number such as `1.f`, is no use of a name.
        let is_module = text[token.range.end..].starts_with("::");
        let is_other_word = before.ends_with('@') || is_module || literals.contains(&token.range.end);
        let place = index.source.place(token.range);
        let is_known = known.contains(&key(&place)) && !before.ends_with("::");
        if !is_known && !is_other_word && !place.is_translated() {
            return Err(format!("renaming cannot tell what `{old}` means on {}", line_of(&place)));
        }
    }
    Ok(())
}

/// Fails unless each mention of the old or the new name stands for the same declaration `after` the rename.
pub fn check_meanings(rename: &Rename, after: &Index) -> Result<(), String> {
    let new = rename.new;
    let (mentions, before) = bindings(rename.index, [rename.old(), new]);
    let (_, after) = bindings(after, [rename.old(), new]);
    let Some(changed) = (0..before.len().max(after.len())).find(|&at| before.get(at) != after.get(at)) else {
        return Ok(());
    };
    Err(match mentions.get(changed) {
        Some(Mention { place, .. }) if place.text() == new => {
            format!("the new name would hide the `{new}` that is used on {}", line_of(place))
        }
        Some(Mention { place, .. }) => format!("`{new}` would mean something else on {}", line_of(place)),
        None => format!("`{new}` would give an annotation another meaning"),
    })
}

/// Returns the mentions of the `names` and, for each, which of those mentions declares what it stands for.
fn bindings<'t>(index: &Index<'t>, names: [&str; 2]) -> (Vec<Mention<'t>>, Vec<Option<usize>>) {
    let mut mentions = index.mentions(&names);
    mentions.retain(|mention| !mention.place.is_translated());
    let key = |place: &Place| (Arc::as_ptr(&place.file), place.range.start);
    let positions: HashMap<_, usize> = mentions.iter().enumerate().map(|(at, it)| (key(&it.place), at)).collect();
    let declaration = |mention: &Mention| positions.get(&key(&index.declared_at(&mention.meaning)?)).copied();
    let bindings = mentions.iter().map(declaration).collect();
    (mentions, bindings)
}
