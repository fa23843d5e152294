//! This module finds each place where a name is written, in code or in an annotation, and what it means there.

use std::collections::HashSet;
use std::sync::Arc;

use super::annotations::{self, Use};
use super::index::Index;
use super::parameters::PARAMS;
use crate::diagnostic::Place;
use crate::effect::SlotKind;
use crate::effect::argument::Term;
use crate::effect::usage::Takes;
use crate::semantics::Type;
use crate::syntax::token::{is_word, leading_word};
use crate::syntax::{Attribute, Definition, ExpressionId, ExpressionKind, Span, Variable};

#[derive(Clone)]
pub enum Meaning<'t> {
    Code(Definition<'t>),
    /// This is the light that a `@light` names there.
    Light(Place),
    /// This is a label of the `@choice` on that variable.
    Label(Place, &'t Variable),
    /// This is a swizzle, or a member of a built-in function's result.
    Component(ExpressionId),
    /// It follows a dot, but the type before the dot is unknown.
    MemberOfUnknown,
    /// The text does not declare it. It may be one of WGSL's own names.
    Undeclared,
}

#[derive(Clone)]
pub struct Mention<'t> {
    /// It is empty where a parameter's name leaves out its `params.`.
    pub place: Place,
    pub meaning: Meaning<'t>,
}

pub fn is_same_place(one: &Place, other: &Place) -> bool {
    Arc::ptr_eq(&one.file, &other.file) && one.range == other.range
}

/// Tells whether the cursor is in `place`, or at its end.
pub fn touches(place: &Place, cursor: &Place) -> bool {
    Arc::ptr_eq(&place.file, &cursor.file) && (place.range.start..=place.range.end).contains(&cursor.range.start)
}

/// Returns the word that the cursor touches, which may be empty.
pub fn word_at(cursor: &Place) -> Place {
    let text = &cursor.file.text;
    let start = text[..cursor.range.start].trim_end_matches(is_word).len();
    cursor.file.place(start..start + leading_word(&text[start..]).len())
}

impl<'t> Index<'t> {
    /// Returns where the name of what is meant is declared.
    pub fn declared_at(&self, meaning: &Meaning) -> Option<Place> {
        match meaning {
            Meaning::Code(definition) => Some(self.place(definition.name())),
            Meaning::Light(place) | Meaning::Label(place, _) => Some(place.clone()),
            Meaning::Component(_) | Meaning::MemberOfUnknown | Meaning::Undeclared => None,
        }
    }

    pub fn mention_at(&self, cursor: &Place) -> Option<Mention<'t>> {
        let word = word_at(cursor);
        self.mentions(&[word.text()]).into_iter().find(|mention| is_same_place(&mention.place, &word))
    }

    /// Returns the mentions of what is declared at `declared`, that place included.
    pub fn mentions_of(&self, declared: &Place) -> Vec<Mention<'t>> {
        let mut mentions = self.mentions(&[declared.text()]);
        mentions.retain(|it| self.declared_at(&it.meaning).is_some_and(|place| is_same_place(&place, declared)));
        mentions
    }

    /// Returns the mentions that are spelled as one of `words`, in an order that depends only on the text's structure.
    pub fn mentions(&self, words: &[&str]) -> Vec<Mention<'t>> {
        let mut mentions = self.mentions_in_code(words);
        // A label is found whatever its case.
        let is_wanted = |text: &str| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        for (annotation, variable) in self.annotations() {
            let is_near = |found: &Use| {
                words.contains(&PARAMS) || found.argument.spelling().split(|c| !is_word(c)).any(is_wanted)
            };
            let named = annotations::uses(annotation).into_iter().filter(is_near);
            mentions.extend(named.flat_map(|found| self.mentions_in_argument(&found, variable)).filter(|mention| {
                match mention.meaning {
                    Meaning::Label(..) => is_wanted(mention.place.text()),
                    _ if mention.place.range.is_empty() => words.contains(&PARAMS),
                    _ => words.contains(&mention.place.text()),
                }
            }));
        }
        mentions
    }

    fn mentions_in_code(&self, words: &[&str]) -> Vec<Mention<'t>> {
        let is_wanted = |name: Span| !name.range().is_empty() && words.contains(&self.text(name));
        let locals = self.semantics.names.locals().map(Definition::Variable);
        let declared = self.outlined().map(|(definition, _)| definition).chain(locals);
        let mut found: Vec<(Span, Meaning)> =
            declared.filter(|it| is_wanted(it.name())).map(|it| (it.name(), Meaning::Code(it))).collect();
        let fixed_words: HashSet<ExpressionId> = (self.tree.attributes.iter())
            .filter(|attribute| self.takes_fixed_words(attribute))
            .flat_map(|attribute| attribute.arguments.iter().copied())
            .collect();
        for id in self.tree.expressions() {
            match self.tree[id].kind {
                ExpressionKind::Name { name, .. } if is_wanted(name) => {
                    let definition = self.semantics.names.find(name).filter(|_| !fixed_words.contains(&id));
                    found.push((name, definition.map_or(Meaning::Undeclared, Meaning::Code)));
                }
                ExpressionKind::Member { base, name } if is_wanted(name) => {
                    found.push((name, self.meaning_of_member(id, base, name)));
                }
                _ => {}
            }
        }
        found.sort_by_key(|(name, _)| name.start());
        // The parser reads the attributes after an unclosed block twice.
        found.dedup_by_key(|(name, _)| *name);
        found.into_iter().map(|(name, meaning)| Mention { place: self.place(name), meaning }).collect()
    }

    /// The `position` of `@builtin(position)` has nothing to do with a variable of that name.
    fn takes_fixed_words(&self, attribute: &Attribute) -> bool {
        matches!(self.text(attribute.name), "builtin" | "interpolate" | "diagnostic" | "early_depth_test")
    }

    fn meaning_of_member(&self, access: ExpressionId, base: ExpressionId, name: Span) -> Meaning<'t> {
        match self.semantics.pointee_of(base) {
            Some(Type::Struct { name: structure, .. }) => match self.semantics.names.member(structure, self.text(name))
            {
                Some(member) => Meaning::Code(Definition::Variable(member)),
                None => Meaning::Component(access),
            },
            Some(_) => Meaning::Component(access),
            None => Meaning::MemberOfUnknown,
        }
    }

    /// `owner` is the variable that the annotation stands on.
    fn mentions_in_argument(&self, found: &Use, owner: Option<&'t Variable>) -> Vec<Mention<'t>> {
        if !matches!(found.argument.term, Term::Word(_) | Term::Text(_)) {
            return Vec::new();
        }
        let place = annotations::unquoted(&found.argument);
        let text = place.text();
        let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        let global = self.semantics.names.global(text).map(Definition::of);
        let meaning = match found.takes {
            Takes::LightName => Some(Meaning::Light(place.clone())),
            Takes::Label => owner.map(|owner| Meaning::Label(place.clone(), owner)),
            Takes::Default if let Some(label) = owner.and_then(|owner| self.label(owner, text)) => Some(label),
            Takes::Resource | Takes::VertexStage => global.map(Meaning::Code),
            Takes::Keyword(words) if is_among(words) => None,
            Takes::Mesh if is_among(SlotKind::Mesh.builtins()) => None,
            Takes::Numbers | Takes::Color | Takes::Fill | Takes::Default | Takes::Threads => {
                return self.mentions_in_name(&place, owner);
            }
            Takes::Keyword(_) | Takes::Mesh => return self.mentions_in_name(&place, owner),
            Takes::Flag | Takes::Format | Takes::Text | Takes::HostValue => None,
            Takes::Picture | Takes::Sound | Takes::Sky | Takes::Backdrop => None,
        };
        meaning.map(|meaning| Mention { place: place.clone(), meaning }).into_iter().collect()
    }

    /// Finds a label of the variable's `@choice`. One in the same letter case wins.
    pub fn label(&self, variable: &'t Variable, text: &str) -> Option<Meaning<'t>> {
        let labels = annotations::labels(self.comments_of(Definition::Variable(variable))?);
        let exact = labels.iter().find(|label| label.spelling() == text);
        let label = exact.or_else(|| labels.iter().find(|label| label.spelling().eq_ignore_ascii_case(text)))?;
        Some(Meaning::Label(annotations::unquoted(label), variable))
    }

    /// Resolves the name of a parameter or a `const`, which may have a `-` or a `!` before it.
    fn mentions_in_name(&self, place: &Place, owner: Option<&'t Variable>) -> Vec<Mention<'t>> {
        let name = place.text().trim_start_matches(['-', '!']);
        let start = place.range.end - name.len();
        let mention = |range: std::ops::Range<usize>, variable| Mention {
            place: place.file.place(start + range.start..start + range.end),
            meaning: Meaning::Code(Definition::Variable(variable)),
        };
        match self.parameter_path(name, owner) {
            Some(path) => {
                let parts = path.implied.map(|params| (0..0, params)).into_iter().chain(path.parts);
                parts.map(|(range, variable)| mention(range, variable)).collect()
            }
            None => self.global(name).map(|global| mention(0..name.len(), global)).into_iter().collect(),
        }
    }
}
