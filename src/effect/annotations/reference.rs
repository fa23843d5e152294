//! Records where annotations stand and which parameters they name, so that a bundle can rewrite them.

use super::argument::Argument;
use super::operand::{KeywordOperand, Operand};
use super::outline::Outline;
use crate::diagnostic::Place;

/// An argument of a pass's, a resource's or the file's annotation that names a parameter.
#[derive(Clone, Debug)]
pub struct Reference {
    pub place: Place,
    pub meaning: ReferenceKind,
}

/// What the host makes of a parameter in that place.
#[derive(Clone, Debug)]
pub enum ReferenceKind {
    Numbers(Vec<Operand>),
    /// The host takes the components of a vector as a shader gets them.
    Color(Vec<Operand>),
    /// The host asks only whether it is other than zero.
    Switch(Operand),
    /// The host takes the nearest whole number between these two.
    Whole(Operand, [u32; 2]),
    Keyword(KeywordOperand<&'static str>),
}

#[derive(Clone, Debug)]
pub struct FileAnnotation {
    pub word: &'static str,
    pub place: Place,
    pub arguments: Vec<Argument>,
}

#[derive(Debug)]
pub struct Annotations {
    pub of_file: Vec<FileAnnotation>,
    pub of_declarations: Vec<Place>,
    pub references: Vec<Reference>,
}

impl Annotations {
    pub(in crate::effect) fn new(outline: &Outline, references: Vec<Reference>) -> Self {
        let of_file = outline.file.annotations().iter().map(|annotation| FileAnnotation {
            word: annotation.word,
            place: annotation.place.clone(),
            arguments: annotation.arguments().unwrap_or_default().to_vec(),
        });
        let of_declarations = outline.declarations.iter().flat_map(|declaration| declaration.comments.annotations());
        Self {
            of_file: of_file.collect(),
            of_declarations: of_declarations.map(|annotation| annotation.place.clone()).collect(),
            references,
        }
    }
}
