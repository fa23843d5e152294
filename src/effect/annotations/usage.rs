//! Defines the description of an annotation: what it stands on, and what it takes. `known.rs` has one for each.

use super::keyword::Keyword;

/// Describes how one annotation is used.
#[derive(Debug)]
pub struct Usage {
    pub word: &'static str,
    /// Error messages show this. If each of its forms has brackets, a space may stand before the user's.
    pub example: &'static str,
    pub summary: &'static str,
    pub subjects: &'static [Subject],
    /// The last of these also stands for any further arguments that have no key.
    pub positional: &'static [Input],
    pub keys: &'static [Input],
}

/// What an annotation can stand on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// This is a uniform, a member of one, or an override.
    Value,
    Texture,
    Sampler,
    Storage,
    /// This is an entry point.
    Pass,
    File,
}

/// Describes one argument of an annotation.
#[derive(Debug)]
pub struct Input {
    pub name: &'static str,
    pub takes: Takes,
    pub summary: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// It takes numbers, `const`s and parameters, as do the next three.
    Numbers,
    /// The numbers are a colour as the picker shows it.
    Color,
    /// The numbers are a colour as a shader returns it.
    Fill,
    /// A label of the value's own `@choice` will do as well.
    Default,
    /// The key may stand alone.
    Flag,
    /// It takes one of these words, or a `@choice` of them.
    Keyword(&'static [&'static str]),
    Format,
    Text,
    /// The argument declares a label of a `@choice`.
    Label,
    /// The argument declares the name of a light.
    LightName,
    HostValue,
    /// It takes the name of a texture or a storage buffer.
    Resource,
    /// It takes a resource or numbers.
    Threads,
    VertexStage,
    /// It takes a file or a built-in word for a slot of this kind, as do the rest.
    Picture,
    Sound,
    Mesh,
    Sky,
    Backdrop,
}

impl Input {
    pub(super) const fn new(name: &'static str, takes: Takes, summary: &'static str) -> Self {
        Self { name, takes, summary }
    }

    pub(super) const fn numbers(name: &'static str, summary: &'static str) -> Self {
        Self::new(name, Takes::Numbers, summary)
    }

    pub(super) const fn flag(name: &'static str, summary: &'static str) -> Self {
        Self::new(name, Takes::Flag, summary)
    }

    pub(super) const fn keyword<K: Keyword>(name: &'static str, summary: &'static str) -> Self {
        Self::new(name, Takes::Keyword(K::WORDS), summary)
    }
}

impl Usage {
    pub(super) const fn of_value(word: &'static str, example: &'static str, summary: &'static str) -> Self {
        Self { word, example, summary, subjects: &[Subject::Value], positional: &[], keys: &[] }
    }

    pub(super) const fn of_texture(word: &'static str, example: &'static str, summary: &'static str) -> Self {
        Self::of_value(word, example, summary).on(&[Subject::Texture])
    }

    pub(super) const fn of_pass(word: &'static str, example: &'static str, summary: &'static str) -> Self {
        Self::of_value(word, example, summary).on(&[Subject::Pass])
    }

    pub(super) const fn of_file(word: &'static str, example: &'static str, summary: &'static str) -> Self {
        Self::of_value(word, example, summary).on(&[Subject::File])
    }

    pub(super) const fn on(self, subjects: &'static [Subject]) -> Self {
        Self { subjects, ..self }
    }

    pub(super) const fn positional(self, positional: &'static [Input]) -> Self {
        Self { positional, ..self }
    }

    pub(super) const fn keys(self, keys: &'static [Input]) -> Self {
        Self { keys, ..self }
    }
}
