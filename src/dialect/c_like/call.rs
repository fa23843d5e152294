//! This module tells which kind of call a name makes, and translates calls of the shader's own functions.

use std::rc::Rc;

use super::module::reference;
use super::order::Operand;
use super::syntax::{Expression, TypeName};
use super::translator::{Language, Parameter, Signature, Symbol, Translated, Translator};
use super::types::{Conversion, Type};
use super::value::{Purity, Value};
use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::lex::Token;

impl<L: Language> Translator<'_, L> {
    pub fn call(&mut self, callee: &TypeName, arguments: &[Expression], place: &Place) -> Translated<Value> {
        let name = &callee.name;
        if L::GRAMMAR.type_named(&name.text).is_some() || matches!(self.find(&name.text), Some(Symbol::Type(_))) {
            let ty = self.resolve(callee)?;
            let values = self.values(arguments)?;
            return self.construct(ty, values, place);
        }
        let overloads = self.functions.get(&name.text).cloned().unwrap_or_default();
        let mut operands = self.arguments(name, arguments)?;
        let ranked =
            overloads.iter().filter_map(|signature| Some((conversions::<L>(signature, &operands)?, signature)));
        let best = ranked.min_by(|(one, _), (other, _)| one.cmp(other));
        let hides_builtin =
            best.as_ref().is_some_and(|(needed, _)| needed.iter().all(|&each| each <= L::HIDES_BUILTIN));
        let signature = best.map(|(_, signature)| signature);
        for (at, (operand, argument)) in operands.iter_mut().zip(arguments).enumerate() {
            let is_out =
                signature.map_or(L::builtin_writes(&name.text, at), |signature| signature.parameters[at].is_out);
            match &operand.target {
                _ if !is_out => operand.target = None,
                Some(target) => target.check_swizzle(&argument.place)?,
                None if at == 0 && signature.is_some_and(|signature| signature.is_member) => {}
                // This fails, and says why the argument cannot be written to.
                None => drop(self.locate(argument)?),
            }
        }
        let values = self.sequence(&mut operands);
        let mut written = Vec::new();
        if !hides_builtin && let Some(result) = L::builtin(self, &name.text, &values, &mut written) {
            for (target, value) in operands.iter().flat_map(|operand| &operand.target).zip(written) {
                let value = self.coerce(value, &target.read().ty, "what it writes", place)?;
                self.write(target, value);
            }
            return Ok(result);
        }
        match signature {
            Some(signature) => self.call_own(name, signature, operands),
            None => Err(self.no_such_function(name, &values, &overloads)),
        }
    }

    /// The types choose the overload, so each argument that some overload writes to is read as a target.
    fn arguments(&mut self, function: &Token, arguments: &[Expression]) -> Translated<Vec<Operand>> {
        if let Some(values) = L::own_arguments(self, function, arguments)? {
            return Ok(values.into_iter().map(Operand::from).collect());
        }
        let translate = |(at, argument): (usize, &Expression)| {
            if self.may_write(&function.text, at) && self.is_assignable(argument) {
                self.writable_operand(argument)
            } else {
                self.operand(|translator| translator.value(argument))
            }
        };
        arguments.iter().enumerate().map(translate).collect()
    }

    /// Returns whether some function of this name has an `out` parameter at this index.
    pub fn may_write(&self, function: &str, at: usize) -> bool {
        let mut overloads = self.functions.get(function).into_iter().flatten();
        L::builtin_writes(function, at)
            || overloads.any(|signature| signature.parameters.get(at).is_some_and(|parameter| parameter.is_out))
    }

    fn call_own(&mut self, name: &Token, signature: &Rc<Signature>, mut operands: Vec<Operand>) -> Translated<Value> {
        if self.function.as_ref().is_some_and(|current| current.item == signature.item) {
            return Err(name.error(format!(
                "`{}` calls itself, which {} does not allow",
                name.text,
                L::GRAMMAR.name()
            )));
        }
        self.language.note_call(signature, &name.place);
        let left_out = signature.parameters.len() - operands.len();
        operands.extend(signature.defaults[signature.defaults.len() - left_out..].iter().cloned().map(Operand::from));
        let mut passed = Vec::<Value>::new();
        let mut copies = Vec::new();
        for (Operand { value, target, .. }, Parameter { ty, is_out }) in operands.into_iter().zip(&signature.parameters)
        {
            if let Some(binding) = &value.binding {
                let parts = [&binding.texture, &binding.sampler, &binding.flip];
                passed.extend(parts.map(|part| Value::new(part, Type::Void, Purity::Immutable)));
            } else if let Some(target) = target {
                // WGSL refuses two pointers to one variable, so the second goes through a copy too.
                let pointer = target.pointer.clone().filter(|own| passed.iter().all(|other| other.text != *own));
                let pointer = pointer.filter(|_| value.ty == *ty).unwrap_or_else(|| {
                    let copy = self.temporary();
                    let value = L::convert(self, value, ty);
                    self.line(format!("var {copy} = {};", value.text));
                    copies.push((target, Value::new(&copy, ty.clone(), Purity::Immutable)));
                    format!("&{copy}")
                });
                passed.push(Value::new(pointer, Type::Void, Purity::Immutable));
            } else if *is_out {
                passed.push(Value::new(format!("&{}", self.hide_constant(&value).text), Type::Void, Purity::Immutable));
            } else {
                passed.push(L::convert(self, value, ty));
            }
        }
        let mut result = Value::call(&reference(signature.item), &passed, signature.returns.clone(), Purity::Effectful);
        if result.ty == Type::Void {
            self.line(format!("{};", result.text));
            result.purity = Purity::Immutable;
        } else if !copies.is_empty() {
            result = self.store(&result);
        }
        for (target, copy) in copies {
            let copy = L::convert(self, copy, &target.read().ty);
            self.write(&target, copy);
        }
        Ok(result)
    }

    fn no_such_function(&self, name: &Token, values: &[Value], overloads: &[Rc<Signature>]) -> Diagnostic {
        let list = |types: &mut dyn Iterator<Item = &Type>| {
            types.map(|ty| L::GRAMMAR.type_name(ty)).collect::<Vec<_>>().join(", ")
        };
        if overloads.is_empty() && !L::builtin_names().any(|known| name.is(known)) {
            let known =
                self.functions.keys().map(|known| &**known).chain(L::builtin_names().map(|known| known as &str));
            return name.error(format!("there is no function `{}`", name.text)).suggest(&name.text, known);
        }
        let given = list(&mut values.iter().map(|value| &value.ty));
        overloads.iter().take(8).fold(name.error(format!("`{}` cannot take ({given})", name.text)), |problem, known| {
            problem.note(format!("it can take ({})", list(&mut known.parameters.iter().map(|parameter| &parameter.ty))))
        })
    }
}

/// Returns the conversions that the arguments need, the furthest first, or `None` if they do not fit.
fn conversions<L: Language>(signature: &Signature, operands: &[Operand]) -> Option<Vec<Conversion>> {
    if signature.parameters.len().checked_sub(operands.len())? > signature.defaults.len() {
        return None;
    }
    let conversion = |(operand, parameter): (&Operand, &Parameter)| {
        let back = if parameter.is_out { L::conversion(&parameter.ty, &operand.value.ty)? } else { Conversion::None };
        Some(L::conversion(&operand.value.ty, &parameter.ty)?.max(back))
    };
    let mut needed = operands.iter().zip(&signature.parameters).map(conversion).collect::<Option<Vec<_>>>()?;
    needed.sort_by(|one, other| other.cmp(one));
    Some(needed)
}
