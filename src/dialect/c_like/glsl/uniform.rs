//! This module translates loose uniforms. Those that the host does not supply become parameters, with their comments.

use super::input::is_supplied;
use super::pass::Glsl;
use crate::dialect::c_like::module::{Section, comment_lines};
use crate::dialect::c_like::parameter::is_annotated;
use crate::dialect::c_like::syntax::{Commented, Declaration, Item, Storage, Variable};
use crate::dialect::c_like::translator::{Access, Symbol, Translated, Translator};
use crate::dialect::c_like::types::Type;
use crate::dialect::c_like::value::Value;

impl Translator<'_, Glsl<'_>> {
    pub fn uniforms(&mut self, declaration: &Declaration, item: &Commented<Item>) -> Translated {
        let detached = item.detached_comments();
        self.comments(&item.above[..detached]);
        self.module.add(Section::Code, std::mem::take(&mut self.lines));
        let comments = item.above[detached..].iter().chain(&item.beside);
        let comments: Vec<String> = comments.flat_map(|comment| comment_lines(&comment.text)).collect();
        let base = self.resolve(&declaration.ty)?;
        for variable in &declaration.variables {
            let name = &variable.name;
            let ty = self.sized(base.clone(), &variable.sizes)?;
            let is_described =
                ["@range", "@default", "@color", "@bind"].iter().any(|word| is_annotated(&comments, word))
                    || variable.value.is_some();
            // Shadertoy fills only its own names, and leaves any other at zero.
            let may_be_filled =
                self.language.pass.has_main || name.text.starts_with('i') || matches!(ty, Type::Sampler(_));
            if declaration.storage == Storage::In || may_be_filled && is_supplied(&name.text, &ty) && !is_described {
                self.declare(name, Symbol::Input(ty))?;
                continue;
            }
            let start = self.uniform_start(&base, &ty, variable)?;
            let ty = start.as_ref().map_or(ty, |start| start.ty.clone());
            let spelling = self.module.spell_member(&name.text);
            let value = self.parameters(spelling, &ty, start.as_ref(), &comments, name)?;
            self.declare(name, Symbol::Variable(value, Access::ReadOnly))?;
        }
        Ok(())
    }

    fn uniform_start(&mut self, base: &Type, ty: &Type, variable: &Variable) -> Translated<Option<Value>> {
        let Some(given) = &variable.value else { return Ok(None) };
        let (_, start) = self.capture_lines(|translator| match *ty {
            // The editor extension lets one number stand for a whole vector.
            Type::Basic(_, size) => {
                let start = translator.initialiser(given, ty)?.splat(size);
                translator.coerce(start, ty, "the start value", &given.place)
            }
            _ => translator.start_value(base, variable),
        })?;
        if !start.is_known() {
            return Err(given.place.clone().error("the start value of a uniform must be a finite constant"));
        }
        Ok(Some(start))
    }
}
