//! This module explains what is under the pointer.

use super::annotations;
use super::answers::Hover;
use super::cursor::{self, CodeBefore};
use super::describe::{annotation_docs, paragraphs};
use super::glossary::{self, Section};
use super::index::Index;
use super::mentions::{Meaning, Mention, touches, word_at};
use super::parameters::HostValue;
use super::project;
use crate::diagnostic::Place;
use crate::effect::usage::Takes;
use crate::source::{Include, embedded};
use crate::syntax::{Definition, Tree};

pub fn hover(index: &Index, cursor: &Place) -> Option<Hover> {
    if let Some(include) = index.source.includes.iter().find(|include| touches(&include.target, cursor)) {
        return of_include(index, include);
    }
    // Pointing at the `@` counts as pointing at the word after it.
    let at_sign = usize::from(cursor.file.text[cursor.range.start..].starts_with('@'));
    let cursor = &cursor.file.place(cursor.range.start + at_sign..cursor.range.start + at_sign);
    let word = word_at(cursor);
    let (code, docs) = match index.mention_at(cursor) {
        Some(mention) if !matches!(mention.meaning, Meaning::Undeclared) => of_mention(index, &mention)?,
        _ if cursor::comment_line(index, cursor).is_some() => of_annotation(index, cursor, &word)?,
        _ => of_predeclared(index, &word)?,
    };
    Some(Hover { range: word.range, code, docs })
}

fn of_mention<'t>(index: &Index<'t>, mention: &Mention<'t>) -> Option<(String, String)> {
    let name = mention.place.text();
    Some(match mention.meaning {
        Meaning::Code(definition) => (index.code(definition), index.docs(definition)),
        Meaning::Component(access) => (format!("{name}: {}", index.semantics.type_of(access)?), String::new()),
        Meaning::Light(_) => (String::new(), format!("Presets hold this light's values as `light.{name}.…`.")),
        Meaning::Label(ref declared, variable) => {
            let labels = annotations::labels(index.comments_of(Definition::Variable(variable))?);
            let position = labels.iter().position(|label| label.spelling() == declared.text())?;
            (String::new(), format!("With this label, `{}` is {position} in the shader.", index.text(variable.name)))
        }
        Meaning::MemberOfUnknown | Meaning::Undeclared => return None,
    })
}

fn of_annotation(index: &Index, cursor: &Place, word: &Place) -> Option<(String, String)> {
    let comments = annotations::on_line(index, cursor);
    let annotation = comments.annotations().iter().rfind(|annotation| touches(&annotation.place, cursor))?;
    if word.range.start == annotation.place.range.start + 1 {
        return Some((annotation.usage.example.replace(" or ", "\n"), annotation_docs(annotation.usage)));
    }
    let found = annotations::uses(annotation).into_iter().find(|found| {
        touches(&found.argument.place, cursor) || found.argument.key.as_ref().is_some_and(|key| touches(key, cursor))
    })?;
    if found.takes == Takes::HostValue {
        let value = HostValue::named(found.argument.spelling())?;
        return Some((format!("{}: {}", value.name, value.usual_type), value.sentence()));
    }
    let summary = Some(found.input.summary).filter(|summary| !summary.is_empty()).unwrap_or(annotation.usage.summary);
    Some((format!("@{}({})", annotation.word, found.input.name), summary.into()))
}

fn of_predeclared(index: &Index, word: &Place) -> Option<(String, String)> {
    let name = word.text();
    let before = CodeBefore::at(index, index.offset_of(word)?);
    let attribute = before.brackets.last().filter(|open| open.is_attribute).and_then(|open| open.name);
    let sections = match attribute.map(|attribute| index.text(attribute)) {
        _ if before.last == "@" => &[Section::Attribute],
        Some("builtin") => &[Section::BuiltinValue][..],
        Some("interpolate") => &[Section::Interpolation, Section::Sampling],
        _ if before.open_braces == 0 && name == "var" => &[Section::Declaration],
        _ => Section::OUTSIDE_ATTRIBUTES,
    };
    if glossary::texel_formats().any(|format| format == name) {
        return Some((name.into(), texel_format_docs(name)));
    }
    let entry = glossary::find(name, sections)?;
    Some((entry.forms_of(name).join("\n"), entry.docs()))
}

fn texel_format_docs(format: &str) -> String {
    let numbers = match format {
        _ if format.ends_with("unorm") => "numbers from 0 to 1",
        _ if format.ends_with("snorm") => "numbers from -1 to 1",
        _ if format.ends_with("uint") => "whole numbers that are never negative",
        _ if format.ends_with("sint") => "whole numbers",
        _ => "floats",
    };
    format!("Stores texels as {numbers}, with the channels and the bits that its name gives.")
}

/// Shows what an included file declares and, for the library, the comment that the file starts with.
fn of_include(index: &Index, include: &Include) -> Option<Hover> {
    let file = project::read(&include.path, &index.source.options).ok()?;
    let tree = Tree::parse(&file.text);
    let names = tree.declarations.iter().map(|it| tree.text_of(it.name)).filter(|name| !name.is_empty());
    let names: Vec<String> = names.take(50).map(|name| format!("`{name}`")).collect();
    let heading = if embedded::is_library(&file.path) { library_heading(&file.text) } else { "" };
    let declares = if names.is_empty() { String::new() } else { format!("It declares {}.", names.join(", ")) };
    let docs = paragraphs([heading.into(), declares]);
    Some(Hover { range: include.target.range.clone(), code: format!("#include {}", include.target.text()), docs })
}

pub fn library_heading(text: &str) -> &str {
    text.lines().next().unwrap_or_default().trim_start_matches(['/', '!', ' '])
}
