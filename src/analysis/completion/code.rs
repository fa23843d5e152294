//! This module decides what kind of word is due at a place in code, and offers those.

use super::library;
use super::ranking::Offers;
use crate::analysis::answers::{Completion, Kind};
use crate::analysis::cursor::{Bracket, CodeBefore};
use crate::analysis::describe::kind_of;
use crate::analysis::glossary::{self, Entry, Section};
use crate::analysis::index::Index;
use crate::analysis::parameters::HostValue;
use crate::diagnostic::Place;
use crate::effect::{Builtin, HostTexture};
use crate::semantics::{Shape, Type};
use crate::syntax::{Declaration, DeclarationKind, Definition, ExpressionKind, Span, Variable};

/// `word` is the word at the cursor, with the placeholder in it.
pub fn offer(index: &Index, word: &Place, offers: &mut Offers) {
    let Some(start) = index.offset_of(word) else { return };
    let span = Span::new(start..start + word.range.len());
    let Some(declaration) = index.declaration_around(span) else { return };
    let before = CodeBefore::at(index, start);
    let is_number = |text: &str| text.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit());
    if is_number(word.text()) || is_number(before.last) {
        return;
    }
    let open = before.brackets.last();
    match (before.last, open) {
        (".", _) => offer_members(index, span, offers),
        ("@", _) => offer_section(Section::Attribute, offers),
        ("enable", _) => offer_section(Section::Extension, offers),
        ("var", _) if before.open_braces == 0 => offer_host_values(index, declaration, declaration.variable(), offers),
        ("let" | "var" | "const" | "override" | "fn" | "struct" | "alias" | "requires", _) => {}
        (_, Some(open)) if open.is_attribute => offer_in_attribute(index, open, span, offers),
        (_, Some(open)) if open.symbol == "<" => offer_in_template(index, open, span, offers),
        (":" | "->", _) => offer_types(index, offers),
        ("=", _) if before.first == "alias" => offer_types(index, offers),
        _ if matches!(declaration.kind, DeclarationKind::Struct { .. }) => {
            offer_host_values(index, declaration, declaration.members().iter().find(|it| it.name == span), offers);
        }
        ("", _) => offer_section(Section::Declaration, offers),
        _ if before.open_braces == 0 && matches!(declaration.kind, DeclarationKind::Function(_)) => {}
        _ => offer_values(index, span, before.first.is_empty(), offers),
    }
    if before.first == "for" && before.last == "(" {
        offer_section(Section::Statement, offers);
    }
}

fn offer_section(section: Section, offers: &mut Offers) {
    offer_entries(glossary::section(section), offers);
}

fn offer_entries(entries: impl Iterator<Item = &'static Entry>, offers: &mut Offers) {
    for entry in entries {
        let suffixes: &[&str] = match Shape::named(entry.name) {
            Some((Shape::Vector(_), _)) => &["f", "", "u", "i", "h"],
            Some(_) => &["f", "", "h"],
            None => &[""],
        };
        for suffix in suffixes {
            let name = [entry.name, suffix].concat();
            offers.add(&name, || {
                let form = entry.forms_of(&name).swap_remove(0);
                let is_call = matches!(entry.section, Section::Function | Section::Type) && form.contains('(');
                let detail = if is_call { form.replacen(&name, "fn", 1) } else { form };
                Completion::new(&name, entry.section.kind(), detail, entry.docs())
            });
        }
    }
}

fn offer_members(index: &Index, name: Span, offers: &mut Offers) {
    let base = index.tree.expressions().find_map(|id| match index.tree[id].kind {
        ExpressionKind::Member { base, name: member } if member == name => Some(base),
        _ => None,
    });
    match base.and_then(|base| index.semantics.pointee_of(base)) {
        Some(Type::Struct { members, .. }) => {
            for member in members {
                offer_definition(index, Definition::Variable(member), offers);
            }
        }
        Some(Type::BuiltinResult(members)) => {
            for (name, ty) in &*members {
                offers.add(name, || Completion::new(*name, Kind::Member, ty.to_string(), ""));
            }
        }
        Some(Type::Numeric(Shape::Vector(length), scalar)) => {
            for swizzle in swizzles(offers.typed(), length) {
                let ty = Type::Numeric(Shape::of_length(swizzle.len()), scalar);
                offers.add(&swizzle, || Completion::new(&swizzle, Kind::Member, ty.to_string(), ""));
            }
        }
        _ => {}
    }
}

/// Returns the usual swizzles that start with `typed`, and those that it makes with up to one more letter.
fn swizzles(typed: &str, length: usize) -> Vec<String> {
    let mut found = Vec::new();
    for letters in [&"xyzw"[..length], &"rgba"[..length]] {
        if typed.chars().all(|letter| letters.contains(letter)) {
            found.push(typed.to_owned());
            found.extend(letters.chars().filter(|_| typed.is_empty()).map(String::from));
            found.extend((2..=length).map(|count| letters[..count].to_owned()));
            found.extend(letters.chars().map(|letter| format!("{typed}{letter}")));
        }
    }
    found.retain(|swizzle| swizzle.starts_with(typed) && (1..=4).contains(&swizzle.len()));
    found
}

/// Offers the names that the host fills, where a uniform, a member or a texture is being named.
fn offer_host_values<'t>(index: &Index<'t>, around: &Declaration, named: Option<&'t Variable>, offers: &mut Offers) {
    let Some(named) = named else { return };
    let is_member = around.variable().is_none();
    let values: Vec<HostValue> = if is_member || index.is_uniform(named) {
        Builtin::all().filter(|builtin| !builtin.needs_bind()).map(HostValue::of_builtin).collect()
    } else if named.address_space.is_none() {
        HostTexture::ALL.iter().map(HostValue::of_texture).collect()
    } else {
        return;
    };
    let has_type = named.ty.is_some();
    for value in values {
        let is_declared = match is_member {
            true => index.semantics.names.member(index.text(around.name), value.name).is_some(),
            false => index.global(value.name).is_some(),
        };
        if !is_declared {
            let label = if has_type { value.name.into() } else { format!("{}: {}", value.name, value.usual_type) };
            offers.add(value.name, || Completion::new(label, Kind::Variable, value.usual_type, value.sentence()));
        }
    }
    offers.is_specific = false;
}

fn offer_in_attribute(index: &Index, open: &Bracket, word: Span, offers: &mut Offers) {
    match (open.name.map(|name| index.text(name)), open.commas) {
        (Some("builtin"), _) => offer_section(Section::BuiltinValue, offers),
        (Some("interpolate"), 0) => offer_section(Section::Interpolation, offers),
        (Some("interpolate"), _) => offer_section(Section::Sampling, offers),
        (Some("diagnostic"), _) => {}
        _ => offer_constants(index, word, offers),
    }
}

fn offer_in_template(index: &Index, open: &Bracket, word: Span, offers: &mut Offers) {
    let name = open.name.map_or("", |name| index.text(name));
    let is_storage_texture = name.starts_with("texture_storage");
    match (name, open.commas) {
        ("var" | "ptr", 0) => offer_section(Section::AddressSpace, offers),
        ("var", _) | ("ptr", 2) => offer_section(Section::AccessMode, offers),
        ("array", 1) => offer_constants(index, word, offers),
        (_, 0) if is_storage_texture => offers.add_words(glossary::texel_formats()),
        _ if is_storage_texture => offer_section(Section::AccessMode, offers),
        _ => offer_types(index, offers),
    }
}

fn offer_definition<'t>(index: &Index<'t>, definition: Definition<'t>, offers: &mut Offers) {
    let name = index.text(definition.name());
    offers.add(name, || index.completion(name, definition));
}

/// Returns the top-level declarations, with those of the cursor's file first.
fn globals<'t>(index: &Index<'t>, offers: &Offers) -> Vec<Definition<'t>> {
    let is_callable = |it: &&Declaration| !index.has_attribute(it, &["fragment", "vertex", "compute"]);
    let mut globals: Vec<Definition> = index.tree.declarations.iter().filter(is_callable).map(Definition::of).collect();
    globals.sort_by_cached_key(|global| {
        let place = index.place(global.name());
        place.is_translated() || place.file.path.file_name() != offers.cursor.file.path.file_name()
    });
    globals
}

fn offer_types(index: &Index, offers: &mut Offers) {
    let is_type = |kind| matches!(kind, Kind::Struct | Kind::Type);
    for global in globals(index, offers).into_iter().filter(|&global| is_type(kind_of(global))) {
        offer_definition(index, global, offers);
    }
    offer_section(Section::Type, offers);
    library::offer(index, is_type, offers);
}

fn offer_constants(index: &Index, word: Span, offers: &mut Offers) {
    let in_scope = locals(index, word).into_iter().chain(globals(index, offers));
    for constant in in_scope.filter(|&definition| kind_of(definition) == Kind::Constant) {
        offer_definition(index, constant, offers);
    }
    offers.is_specific = false;
}

/// Returns the locals that can be used at `word`, with the nearest first.
fn locals<'t>(index: &Index<'t>, word: Span) -> Vec<Definition<'t>> {
    let mut locals: Vec<Definition> = index.semantics.names.locals_at(word).map(Definition::Variable).collect();
    locals.sort_by_key(|local| std::cmp::Reverse(local.name().start()));
    locals
}

fn offer_values(index: &Index, word: Span, starts_statement: bool, offers: &mut Offers) {
    offers.is_specific = false;
    for local in locals(index, word) {
        offer_definition(index, local, offers);
    }
    if starts_statement {
        offer_section(Section::Statement, offers);
    }
    // Nothing can refer to itself.
    let own = index.declaration_around(word).map(|declaration| declaration.name);
    for global in globals(index, offers).into_iter().filter(|global| Some(global.name()) != own) {
        offer_definition(index, global, offers);
    }
    offer_members_of_uniforms(index, word, offers);
    offer_section(Section::Function, offers);
    let constructors = glossary::section(Section::Type).filter(|entry| entry.forms[0].contains('('));
    offer_entries(constructors, offers);
    offer_section(Section::Literal, offers);
    library::offer(index, |_| true, offers);
}

/// Offers `params.speed` for `spe`.
fn offer_members_of_uniforms(index: &Index, word: Span, offers: &mut Offers) {
    for uniform in index.globals().filter(|global| index.is_uniform(global)) {
        let name = index.text(uniform.name);
        let is_visible = index.semantics.names.find_at(name, word).is_some_and(|found| found.name() == uniform.name);
        if let Some(Type::Struct { members, .. }) = index.semantics.type_of_variable(uniform).filter(|_| is_visible) {
            for member in members {
                let own = index.text(member.name);
                offers.add(own, || index.completion(format!("{name}.{own}"), Definition::Variable(member)));
            }
        }
    }
}
