//! Finds the annotations that apply to one value: its own, and those of the structs and arrays around it.

use super::flat_values::{FlatValue, Occurrence};
use super::parameter::DefaultSite;
use crate::diagnostic::Diagnostic;
use crate::effect::annotations::annotation::Annotation;
use crate::effect::annotations::comments::Comments;
use crate::effect::annotations::outline::{Declaration, Outline};

#[derive(Clone, Copy)]
pub struct AnnotatedValue<'a> {
    pub flat: &'a FlatValue,
    pub outline: &'a Outline,
    /// This counts the uses of each declaration of the outline.
    pub occurrences: &'a [usize],
}

impl<'a> AnnotatedValue<'a> {
    fn declaration(&self, occurrence: &Occurrence) -> &'a Declaration {
        &self.outline.declarations[occurrence.declaration]
    }

    /// Returns the name of the uniform or the override that it lies in.
    pub fn variable(&self) -> &'a str {
        self.declaration(&self.flat.chain[0]).name.text()
    }

    pub fn own_comments(&self) -> &'a Comments {
        &self.declaration(&self.flat.chain[self.flat.chain.len() - 1]).comments
    }

    fn comments_outwards(&self) -> impl Iterator<Item = &'a Comments> {
        self.flat.chain.iter().rev().map(|occurrence| &self.declaration(occurrence).comments)
    }

    /// Returns the nearest annotation called `word`, which then counts as used.
    pub fn get(&self, word: &'static str) -> Result<Option<&'a Annotation>, Diagnostic> {
        self.comments_outwards().find_map(|comments| comments.get(word).transpose()).transpose()
    }

    pub fn peek(&self, word: &str) -> Option<&'a Annotation> {
        self.comments_outwards().find_map(|comments| comments.peek(word))
    }

    pub fn flag(&self, word: &'static str) -> Result<bool, Diagnostic> {
        Ok(self.get(word)?.map(Annotation::no_arguments).transpose()?.is_some())
    }

    pub fn asks_for_widget(&self) -> bool {
        self.own_comments().asks_for_widget()
    }

    /// Returns the outermost `@default`, which overrules those inside it, and the use of the declaration that has it.
    pub fn outermost_default(&self) -> Result<Option<(&'a Annotation, Occurrence)>, Diagnostic> {
        let mut outermost = None;
        for occurrence in self.flat.chain.iter().rev() {
            if let Some(annotation) = self.declaration(occurrence).comments.get("default")? {
                outermost = Some((annotation, *occurrence));
            }
        }
        Ok(outermost)
    }

    /// A struct that is used twice cannot hold both uses' defaults, so they go on a declaration around it.
    pub fn default_site(&self) -> DefaultSite {
        let used_once = self.flat.chain.iter().take_while(|outer| self.occurrences[outer.declaration] == 1);
        let used_once: Vec<_> = used_once.map(|occurrence| self.declaration(occurrence)).collect();
        match used_once.iter().find_map(|declaration| declaration.comments.peek("default")) {
            Some(written) => DefaultSite::Annotation(written.place.clone()),
            None => DefaultSite::After(used_once[used_once.len() - 1].end.clone()),
        }
    }
}
