//! This module translates GLSL's declarations outside functions, each where it stands.

use super::pass::Glsl;
use crate::dialect::c_like::module::{Section, comment_lines};
use crate::dialect::c_like::syntax::{Commented, Declaration, Item, Storage};
use crate::dialect::c_like::translator::{Translated, Translator};

impl Translator<'_, Glsl<'_>> {
    pub fn item(&mut self, item: &Commented<Item>) -> Translated {
        if let Item::Declare(declaration @ Declaration { storage: Storage::Uniform | Storage::In, .. }) = &item.inner {
            return self.uniforms(declaration, item);
        }
        self.comments(&item.above);
        self.place = item.place.clone();
        if item.after_gap {
            self.line("");
        }
        self.module.add(Section::Code, std::mem::take(&mut self.lines));
        let beside = item.beside.as_ref().and_then(|comment| comment_lines(&comment.text).next());
        match &item.inner {
            Item::Empty => Ok(()),
            Item::Function(function) => {
                self.signature(function).and_then(|signature| self.define(function, &signature))
            }
            Item::Declare(declaration) => {
                let ty = self.resolve(&declaration.ty)?;
                for variable in &declaration.variables {
                    self.global(declaration.storage, &ty, variable, beside.as_deref())?;
                    if declaration.storage.is_out() && self.language.color.is_none() {
                        self.language.color = Some(self.named(&variable.name)?);
                    }
                }
                Ok(())
            }
        }
    }
}
