//! This module translates the declarations of functions.

use std::rc::Rc;

use super::module::{Section, reference};
use super::statement::ends_in_return;
use super::syntax::{Function, Statement, Variable};
use super::translator::{Access, Language, Parameter, Signature, Symbol, Translated, Translator};
use super::types::Type;
use super::value::{Precedence, Purity, TextureBinding, Value};

const MAX_OVERLOADS: usize = 256;

impl<L: Language> Translator<'_, L> {
    /// Declares the function, unless one with the same name and parameters is known.
    pub fn signature(&mut self, function: &Function) -> Translated<Rc<Signature>> {
        let name = &function.name;
        let mut parameters = Vec::new();
        let mut defaults = Vec::new();
        for parameter in &function.parameters {
            let base = self.resolve(&parameter.ty)?;
            let ty =
                parameter.variables.iter().try_fold(base.clone(), |ty, variable| self.sized(ty, &variable.sizes))?;
            match parameter.variables.first().filter(|variable| variable.value.is_some()) {
                Some(variable) if !parameter.storage.is_out() => defaults.push(self.default_value(&base, variable)?),
                _ => defaults.clear(),
            }
            parameters.push(Parameter { ty, is_out: parameter.storage.is_out() });
        }
        let returns = self.resolve(&function.returns)?;
        let overloads = self.functions.entry(name.text.clone()).or_default();
        if let Some(known) = overloads.iter().find(|known| known.parameters == parameters) {
            return Ok(known.clone());
        } else if overloads.len() >= MAX_OVERLOADS {
            return Err(name.error(format!("more than the limit of {MAX_OVERLOADS} functions of one name")));
        }
        let types: Vec<_> =
            parameters.iter().map(|parameter| L::GRAMMAR.type_name(&parameter.ty).replace(['[', ']'], "")).collect();
        let suffix = if overloads.is_empty() { self.language.name().to_owned() } else { types.join("_") };
        let item = self.module.reserve(&name.place, &name.text, &suffix);
        Ok(overloads
            .push_mut(Rc::new(Signature { item, parameters, defaults, returns, is_member: function.is_member() }))
            .clone())
    }

    fn default_value(&mut self, base: &Type, variable: &Variable) -> Translated<Value> {
        match self.capture_lines(|translator| translator.start_value(base, variable))? {
            (lines, value) if lines.is_empty() => Ok(value),
            _ => Err(variable.name.error("the default of a parameter must be a constant")),
        }
    }

    /// Writes the function after the lines so far, unless it is only a prototype.
    pub fn define(&mut self, function: &Function, signature: &Rc<Signature>) -> Translated {
        let Some(body) = &function.body else { return Ok(()) };
        let passed = function.changes.passed.iter().filter(|passed| self.may_write(&passed.callee, passed.position));
        self.changed = passed.map(|passed| &passed.variable).chain(&function.changes.assigned).cloned().collect();
        self.outlive_loops.clone_from(&function.changes.outlive_loops);
        self.function = Some(signature.clone());
        let outer_temporaries = std::mem::take(&mut self.temporaries);
        let mut list = Vec::new();
        self.place = function.name.place.clone();
        let inside = self.capture_scope(|translator| {
            for (parameter, Parameter { ty, is_out }) in function.parameters.iter().zip(&signature.parameters) {
                list.push(translator.parameter(parameter.variables.first(), ty, *is_out)?);
            }
            if signature.is_member {
                translator.declare_members();
            }
            // Old shaders declare a parameter's name again.
            let mut declared = body.iter().flat_map(|statement| match &statement.inner {
                Statement::Declare(declaration) => &declaration.variables[..],
                _ => &[],
            });
            if declared.any(|variable| translator.scopes[1].contains_key(&variable.name.text)) {
                let lines = translator.capture_scope(|translator| translator.statements(body))?;
                translator.braces("", lines);
            } else {
                translator.statements(body)?;
            }
            if signature.returns != Type::Void && !ends_in_return(body) {
                translator.line(format!("return {};", signature.returns.zero()));
            }
            Ok(())
        })?;
        let returns =
            if signature.returns == Type::Void { String::new() } else { format!(" -> {}", signature.returns.wgsl()) };
        let inside = inside.into_iter().skip_while(|line| line.text.is_empty()).collect();
        self.braces(&format!("fn {}({}){returns}", reference(signature.item), list.join(", ")), inside);
        self.temporaries = outer_temporaries;
        self.function = None;
        if self.module.fill(signature.item, Section::Code, std::mem::take(&mut self.lines)) {
            Ok(())
        } else {
            Err(function.name.error(format!("`{}` is defined twice", function.name.text)))
        }
    }

    /// Puts the members of `this` in scope, unless parameters hide them.
    fn declare_members(&mut self) {
        let Some(Symbol::Variable(object, _)) = self.find(Function::THIS).cloned() else { return };
        let Type::Struct(known) = &object.ty else { return };
        for (member, value) in known.members.iter().zip(object.elements()) {
            self.scopes[1].entry(member.name.clone()).or_insert(Symbol::Variable(value, Access::Global));
        }
    }

    /// Declares a parameter, and returns how the function's head spells it.
    fn parameter(&mut self, variable: Option<&Variable>, ty: &Type, is_out: bool) -> Translated<String> {
        let name = match variable {
            Some(variable) => self.module.spell(&variable.name.text),
            None => self.temporary(),
        };
        let value = Value::new(&name, ty.clone(), Purity::Immutable);
        let wgsl = ty.wgsl();
        let (head, value, access) = if matches!(ty, Type::Sampler(_)) {
            let [sampler, flip] = ["sampler", "flip"].map(|part| self.module.fresh(&format!("{name}_{part}")));
            let head = format!("{name}: {wgsl}, {sampler}: sampler, {flip}: bool");
            let binding = Some(Rc::new(TextureBinding { texture: name, sampler, flip, has_mips: true }));
            (head, Value { binding, ..value }, Access::ReadOnly)
        } else if is_out {
            let value =
                Value { text: format!("*{name}"), precedence: Precedence::Unary, purity: Purity::Mutable, ..value };
            (format!("{name}: ptr<function, {wgsl}>"), value, Access::Pointer)
        } else if variable.is_some_and(|variable| self.changed.contains(&variable.name.text)) {
            let given = self.module.fresh(&format!("{name}_in"));
            self.line(format!("var {name} = {given};"));
            (format!("{given}: {wgsl}"), Value { purity: Purity::Mutable, ..value }, Access::Local)
        } else {
            (format!("{name}: {wgsl}"), value, Access::ReadOnly)
        };
        if let Some(variable) = variable {
            self.declare(&variable.name, Symbol::Variable(value, access))?;
        }
        Ok(head)
    }
}
