//! This module translates a pass of HLSL. It declares everything first, and then translates only the functions that the
//! entry points reach, so that a library costs little.
//!
//! Where the user and a stand-in declare the same thing, the user's declaration counts.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::host::{Host, Stages};
use super::pass::{Definition, Hlsl, HlslTranslator, Uniform};
use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::c_like::grammar::Grammar;
use crate::dialect::c_like::module::{Line, Section, WgslModule, comment_lines, reference};
use crate::dialect::c_like::parse;
use crate::dialect::c_like::preprocess::{PassCode, is_stand_in};
use crate::dialect::c_like::syntax::{Commented, Declaration, Item, Storage};
use crate::dialect::c_like::translator::{Signature, Translated, Translator};
use crate::dialect::lex::Token;

/// Adds a pass's two entry points to the module, with all that they use.
pub fn translate_pass(module: &mut WgslModule, code: PassCode, stages: &Stages, host: &mut dyn Host) -> Translated {
    let start = &stages.fragment.function.place;
    let items = parse::items(code.tokens, Grammar::Hlsl, start)?;
    let functions = || items.iter().filter_map(|item| item.inner.function());
    let language = Hlsl {
        name: &stages.name,
        host,
        uniforms: HashMap::new(),
        assigned: functions().flat_map(|function| &function.changes.assigned).cloned().collect(),
        definitions: HashMap::new(),
        called: HashSet::new(),
        waiting: Vec::new(),
        user_call: start.clone(),
    };
    module.drops_unused = true;
    let mut translator = Translator::new(module, language);
    translator.declare_items(&items)?;
    for passed in functions().flat_map(|function| &function.changes.passed) {
        if translator.language.uniforms.contains_key(&passed.variable)
            && translator.may_write(&passed.callee, passed.position)
        {
            translator.language.assigned.insert(passed.variable.clone());
        }
    }
    let vertex = translator.stage_function(&stages.vertex)?;
    let fragment = translator.stage_function(&stages.fragment)?;
    while let Some((signature, call)) = translator.language.waiting.pop() {
        translator.language.user_call = call.clone();
        translator.translate_called(&signature, &call).map_err(|problem| at_user_line(problem, &call))?;
    }
    translator.entry_points(&vertex, &fragment)?;
    module.sort_as_declared();
    Ok(())
}

impl<'p> HlslTranslator<'_, 'p> {
    fn declare_items(&mut self, items: &'p [Commented<Item>]) -> Translated {
        let mut declarers = HashMap::new();
        for item in items {
            self.place = item.place.clone();
            match &item.inner {
                Item::Empty => {}
                Item::Function(function) => self.declare_function(Definition { item, function })?,
                Item::Declare(declaration) => self.declare_globals(item, declaration, &mut declarers)?,
            }
        }
        Ok(())
    }

    /// Returns whether this declaration of a global name counts, and then forgets a stand-in's. `declarers` has the
    /// place that declares each name so far.
    fn admit(&mut self, name: &Token, declarers: &mut HashMap<Rc<str>, Place>) -> Translated<bool> {
        match declarers.get(&name.text) {
            None => {}
            Some(_) if is_stand_in(&name.place) => return Ok(false),
            Some(earlier) if is_stand_in(earlier) => {
                self.scopes[0].remove(&name.text);
                self.language.uniforms.remove(&name.text);
            }
            Some(earlier) => {
                let problem = name.error(format!("`{}` is declared twice", name.text));
                return Err(problem.see(earlier.clone(), "it is first declared here"));
            }
        }
        declarers.insert(name.text.clone(), name.place.clone());
        Ok(true)
    }

    fn declare_globals(
        &mut self,
        item: &'p Commented<Item>,
        declaration: &'p Declaration,
        declarers: &mut HashMap<Rc<str>, Place>,
    ) -> Translated {
        let first_item = self.module.next_item();
        let written = &declaration.ty;
        let mut ty = None;
        if written.members.is_some() && (written.name.is("Unnamed") || self.admit(&written.name, declarers)?) {
            ty = Some(self.resolve(written)?);
        }
        let beside = item.beside.as_ref().and_then(|comment| comment_lines(&comment.text).next());
        for variable in &declaration.variables {
            if !self.admit(&variable.name, declarers)? {
                continue;
            }
            // Strictly, a `const` that is not `static` is a uniform too. Whoever gives it a value means that value.
            let is_constant = declaration.storage == Storage::Const && variable.value.is_some();
            if !is_constant && !matches!(declaration.storage, Storage::Static | Storage::Typedef) {
                self.language.uniforms.insert(variable.name.text.clone(), Uniform { item, declaration, variable });
                continue;
            }
            let ty = ty.clone().map_or_else(|| self.resolve(written), Ok)?;
            match declaration.storage {
                Storage::Typedef => self.type_alias(&ty, variable)?,
                storage => self.global(storage, &ty, variable, beside.as_deref())?,
            }
        }
        if self.module.next_item() > first_item {
            // A variable's item follows those that its value needs.
            let commented = if ty.is_some() { first_item } else { self.module.next_item() - 1 };
            let comments = self.comments_above(item)?;
            self.module.prepend(commented, comments);
        }
        Ok(())
    }

    /// Returns a blank line and the comments that are about the item.
    fn comments_above(&mut self, item: &Commented<Item>) -> Translated<Vec<Line>> {
        let (lines, ()) = self.capture_lines(|translator| {
            if item.after_gap || item.inner.function().is_some() {
                translator.line("");
            }
            translator.comments(&item.above[item.detached_comments()..]);
            Ok(())
        })?;
        Ok(lines)
    }

    fn declare_function(&mut self, definition: Definition<'p>) -> Translated {
        let function = definition.function;
        let signature = self.signature(function)?;
        let earlier = self.language.definitions.entry(signature.item).or_insert(definition).function;
        let has_same_types = || {
            earlier
                .parameters
                .iter()
                .zip(&function.parameters)
                .all(|(one, other)| one.ty.name.text == other.ty.name.text)
        };
        match (is_stand_in(&earlier.name.place), is_stand_in(&function.name.place)) {
            _ if std::ptr::eq(earlier, function) => {}
            (true, false) => {
                // The user's function may return another type, so it gets a signature of its own.
                self.functions
                    .entry(function.name.text.clone())
                    .or_default()
                    .retain(|known| known.item != signature.item);
                self.declare_function(definition)?;
            }
            (false, true) => {}
            _ if earlier.body.is_none() => drop(self.language.definitions.insert(signature.item, definition)),
            (false, false) if function.body.is_some() && has_same_types() => {
                let problem = function.name.error(format!("`{}` is defined twice", function.name.text));
                return Err(problem.see(earlier.name.place.clone(), "it is first defined here"));
            }
            // Overloads that differ only in precision are one function here.
            _ => {}
        }
        Ok(())
    }

    fn translate_called(&mut self, signature: &Rc<Signature>, call: &Place) -> Translated {
        let Definition { item, function } = self.language.definitions[&signature.item];
        self.place = item.place.clone();
        self.lines = self.comments_above(item)?;
        if function.body.is_some() {
            return self.define(function, signature);
        }
        let name = &function.name;
        let text = self.language.host.function(self.module, &name.text);
        let text = text.ok_or_else(|| call.clone().error(format!("`{}` is called, but has no body", name.text)))?;
        let mut lines = std::mem::take(&mut self.lines);
        lines.extend(self.module.own_lines(&text.replacen('$', &reference(signature.item), 1), Some(&name.place)));
        self.module.fill(signature.item, Section::Code, lines);
        Ok(())
    }
}

/// Moves a problem out of a stand-in, to the user's call that led there.
fn at_user_line(problem: Diagnostic, call: &Place) -> Diagnostic {
    if is_stand_in(problem.place()) {
        call.clone().error(problem.message.clone()).see(problem.place().clone(), "in our stand-in, which this reaches")
    } else {
        problem
    }
}
