//! This module offers annotations and their arguments, inside a comment.

use super::files::offer_paths;
use super::ranking::Offers;
use crate::analysis::annotations::{self, OpenAnnotation, Use};
use crate::analysis::answers::{Completion, Kind};
use crate::analysis::describe::annotation_docs;
use crate::analysis::index::Index;
use crate::analysis::parameters::{HostValue, parameter_shape};
use crate::diagnostic::Place;
use crate::effect::argument::Term;
use crate::effect::usage::{Subject, Takes, Usage};
use crate::effect::{Builtin, HostTexture, TexelFormat, WIDGET_ANNOTATIONS, known};
use crate::syntax::token::is_word;
use crate::syntax::{Definition, Variable, VariableKind};

/// `line` is the comment on the cursor's line.
pub fn offer(index: &Index, line: &Place, cursor: &Place, offers: &mut Offers) {
    let Some(typed) = cursor.file.text.get(line.range.start..cursor.range.start) else { return };
    let is_for_file = line.text().starts_with("//!");
    let owner = owner_of(index, cursor).filter(|_| !is_for_file);
    if let Some(open) = OpenAnnotation::at_end_of(typed) {
        offer_arguments(index, &open, owner.and_then(Definition::variable), offers);
    } else if typed.trim_end_matches(is_word).strip_suffix('@').is_some_and(|prose| !prose.ends_with(is_word)) {
        let mut usages: Vec<&Usage> = known::all().collect();
        if is_for_file {
            usages.retain(|usage| usage.subjects.contains(&Subject::File));
        } else {
            usages.retain(|usage| usage.subjects != [Subject::File] && owner.is_none_or(|it| suits(index, usage, it)));
        }
        usages.sort_by_key(|usage| !matches!(usage.word, "range" | "default"));
        for usage in usages {
            let describe = || Completion::new(usage.word, Kind::Annotation, usage.example, annotation_docs(usage));
            offers.add(usage.word, describe);
        }
    }
}

/// Tells whether the annotation is for this kind of declaration and its type, and is not there already.
fn suits<'t>(index: &Index<'t>, usage: &Usage, owner: Definition<'t>) -> bool {
    let is_given = index.comments_of(owner).is_some_and(|comments| comments.peek(usage.word).is_some());
    let shape = owner.variable().and_then(|variable| parameter_shape(&index.element_type(variable)?));
    let widget = WIDGET_ANNOTATIONS.iter().find(|widget| widget.usage.word == usage.word);
    subject_of(index, owner).is_none_or(|subject| usage.subjects.contains(&subject))
        && widget.zip(shape).is_none_or(|(widget, shape)| (widget.fits)(shape))
        && (!is_given || usage.word == "draw")
}

/// Returns the declaration that is named before the cursor on its line, or else the next one.
fn owner_of<'t>(index: &Index<'t>, cursor: &Place) -> Option<Definition<'t>> {
    let offset = index.offset_of(cursor)?;
    let line_start = index.source.text[..offset].rfind(['\n', '\r']).map_or(0, |at| at + 1);
    let mut later = index.outlined().map(|(it, _)| it).skip_while(|it| it.name().start() < line_start).peekable();
    let beside = std::iter::from_fn(|| later.next_if(|it| it.name().start() < offset)).last();
    beside.or(later.next())
}

fn subject_of<'t>(index: &Index<'t>, owner: Definition<'t>) -> Option<Subject> {
    let variable = match owner {
        Definition::Variable(variable) => variable,
        Definition::Declaration(it) => return (index.text(it.keyword) == "fn").then_some(Subject::Pass),
    };
    Some(match index.handle_type(variable) {
        Some(_) if index.is_texture(variable) => Subject::Texture,
        Some(_) => Subject::Sampler,
        None if index.address_space(variable) == Some("storage") => Subject::Storage,
        None => Subject::Value,
    })
}

fn offer_arguments<'t>(index: &Index<'t>, open: &OpenAnnotation, owner: Option<&'t Variable>, offers: &mut Offers) {
    let usage = open.usage;
    let given = |name: &str| open.earlier.iter().any(|it| it.key.as_ref().unwrap_or(&it.place).text() == name);
    let positional = open.earlier.iter().filter(|argument| argument.key.is_none()).count();
    let is_key_due = open.may_be_key && !usage.keys.is_empty() && positional >= usage.positional.len();
    if let Some(current) = open.current.as_ref().filter(|_| !is_key_due) {
        offer_values(index, current, owner, offers);
    }
    if is_key_due || open.may_be_key && open.earlier.is_empty() && matches!(usage.word, "count" | "sky") {
        for key in usage.keys.iter().filter(|key| !given(key.name)) {
            let label = if key.takes == Takes::Flag { key.name.into() } else { format!("{} = ", key.name) };
            offers.add(key.name, || Completion::new(label, Kind::Parameter, "", key.summary));
        }
    }
}

fn offer_values<'t>(index: &Index<'t>, current: &Use, owner: Option<&'t Variable>, offers: &mut Offers) {
    // The argument ends in a stand-in for the word at the cursor.
    let spelling = current.argument.spelling();
    let stem = &spelling[..spelling.len().saturating_sub(1)];
    let slot = annotations::slot_kind(current.takes);
    if matches!(current.argument.term, Term::Text(_)) {
        if let Some(slot) = slot {
            offer_paths(&[stem, offers.typed()].concat(), &[], |path| slot.takes(path), offers);
        }
        return;
    }
    let opens_scene = stem == "<";
    let words = slot.map_or(&[][..], |slot| slot.builtins()).iter();
    offers.add_words(
        words.filter_map(|&word| if opens_scene { word.strip_prefix('<')?.strip_suffix('>') } else { Some(word) }),
    );
    let is_choice = |it| index.comments_of(Definition::Variable(it)).is_some_and(|it| it.peek("choice").is_some());
    let is_resource = |it| index.is_texture(it) || index.address_space(it) == Some("storage");
    match current.takes {
        Takes::Keyword(words) => {
            offers.add_words(words.iter().copied());
            offer_parameters(index, stem, owner, is_choice, offers);
        }
        Takes::Mesh => {
            offers.add_words(["vertices"]);
            offer_parameters(index, stem, owner, is_choice, offers);
        }
        Takes::Default if let Some(owner) = owner.filter(|&owner| is_choice(owner)) => {
            let labels = index.comments_of(Definition::Variable(owner)).map_or(&[][..], annotations::labels);
            offers.add_words(labels.iter().map(|label| label.place.text()));
        }
        Takes::Numbers | Takes::Color | Takes::Fill | Takes::Default | Takes::Threads => {
            let is_number = offers.typed().starts_with(|c: char| c.is_ascii_digit());
            let is_hex = offers.cursor.file.text[..offers.range.start].ends_with('#');
            if is_number || is_hex {
                return;
            }
            if current.takes == Takes::Threads {
                offer_globals(index, |it| index.is_texture(it), offers);
            }
            offer_parameters(index, stem, owner, |_| true, offers);
            if !stem.contains('.') {
                offer_globals(index, |it| it.kind == VariableKind::Const, offers);
                offers.add_words(["true", "false"]);
            }
            offers.is_specific = stem.contains('.') || current.input.name == "parameter";
        }
        Takes::Resource => offer_globals(index, |it| is_resource(it) && !is_same(it, owner), offers),
        Takes::VertexStage => {
            for (stage, _) in index.tree.functions().filter(|(it, _)| index.has_attribute(it, &["vertex"])) {
                let name = index.text(stage.name);
                offers.add(name, || index.completion(name, Definition::Declaration(stage)));
            }
        }
        Takes::HostValue => {
            let values: Vec<HostValue> = match owner.is_some_and(|owner| index.is_texture(owner)) {
                true => HostTexture::ALL.iter().map(HostValue::of_texture).collect(),
                false => Builtin::all().map(HostValue::of_builtin).collect(),
            };
            for value in values {
                offers.add(value.name, || Completion::new(value.name, Kind::Value, value.usual_type, value.sentence()));
            }
        }
        Takes::Format => offers.add_words(TexelFormat::drawable().map(TexelFormat::name)),
        Takes::Flag | Takes::Text | Takes::Label | Takes::LightName => {}
        Takes::Picture | Takes::Sound | Takes::Sky | Takes::Backdrop => {}
    }
}

fn is_same(variable: &Variable, other: Option<&Variable>) -> bool {
    other.is_some_and(|other| other.name == variable.name)
}

fn offer_globals<'t>(index: &Index<'t>, is_wanted: impl Fn(&'t Variable) -> bool, offers: &mut Offers) {
    for global in index.globals().filter(|global| is_wanted(global)) {
        let name = index.text(global.name);
        offers.add(name, || index.completion(name, Definition::Variable(global)));
    }
}

/// Offers the parameters that can follow `stem`, such as `fog.`, in an annotation of `owner`.
fn offer_parameters<'t>(
    index: &Index<'t>,
    stem: &str,
    owner: Option<&'t Variable>,
    is_wanted: impl Fn(&'t Variable) -> bool,
    offers: &mut Offers,
) {
    let members_of =
        |holder: Option<&'t Variable>| holder.and_then(|it| index.struct_in(it)).map_or(&[][..], |it| it.1);
    let candidates: Vec<&Variable> = match stem.trim_start_matches(['-', '!']).strip_suffix('.') {
        Some(outer) => {
            members_of(index.parameter_path(outer, owner).and_then(|path| Some(path.parts.last()?.1))).iter().collect()
        }
        None => {
            let siblings = members_of(owner.and_then(|owner| index.holder_of(owner)));
            let globals = index.globals().filter(|it| index.is_uniform(it) || it.kind == VariableKind::Override);
            siblings.iter().chain(members_of(index.params())).chain(globals).collect()
        }
    };
    for parameter in candidates.into_iter().filter(|it| !is_same(it, owner) && !is_same(it, index.params())) {
        if index.host_value(parameter).is_none() && is_wanted(parameter) {
            let name = index.text(parameter.name);
            offers.add(name, || index.completion(name, Definition::Variable(parameter)));
        }
    }
}
