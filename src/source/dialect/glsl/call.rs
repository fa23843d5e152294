//! Calls of the shader's own functions, and which kind of call a name makes.

use std::rc::Rc;

use super::super::lex::Token;
use super::builtin;
use super::module::reference;
use super::syntax::{Expression, TypeName};
use super::types::Type;
use super::unit::{Outcome, Signature, Symbol, Unit};
use super::value::{Nature, Value};
use crate::diagnostic::Place;

impl Unit<'_> {
    pub fn call(&mut self, callee: &TypeName, arguments: &[Expression], place: &Place) -> Outcome<Value> {
        let name = &callee.name;
        if Type::named(&name.text).is_some() || matches!(self.find(&name.text), Some(Symbol::Type(_))) {
            let (ty, values) = (self.resolve(callee)?, self.values(arguments, |_| false)?);
            return self.construct(ty, values, place);
        }
        let overloads = self.functions.get(&name.text).cloned().unwrap_or_default();
        let may_be_out: Vec<_> = (0..arguments.len()).map(|at| self.may_write(&name.text, at)).collect();
        // An argument that is written to is read, along with its effects, only once it is known to be one.
        let (lines, values) = self.apart(|unit| match unit.unwired_channel(name, arguments) {
            Some(channel) => unit.fit_channel(channel, &arguments[1..]),
            None => unit.values(arguments, |at| may_be_out[at]),
        })?;
        let find = |fits: fn(&Type, &(Type, bool)) -> bool| {
            overloads.iter().find(|signature| {
                signature.parameters.len() == values.len()
                    && values.iter().zip(&signature.parameters).all(|(value, parameter)| fits(&value.ty, parameter))
            })
        };
        let exact = find(|given, (wanted, _)| given == wanted);
        let loose = find(|given, (wanted, is_out)| given == wanted || !is_out && given.converts_to(wanted));
        self.lines.extend(lines);
        if exact.is_none()
            && let Some(result) = self.builtin(name, &values, arguments)?
        {
            return Ok(result);
        }
        match exact.or(loose) {
            Some(signature) => self.call_own(name, signature, values, arguments),
            None => Err(self.no_such_function(name, &values, &overloads)),
        }
    }

    /// Whether some function of this name has an `out` parameter there.
    pub fn may_write(&self, function: &str, at: usize) -> bool {
        let mut overloads = self.functions.get(function).into_iter().flatten();
        (function, at) == ("modf", 1)
            || overloads.any(|signature| signature.parameters.get(at).is_some_and(|&(_, is_out)| is_out))
    }

    fn call_own(
        &mut self,
        name: &Token,
        signature: &Signature,
        values: Vec<Value>,
        arguments: &[Expression],
    ) -> Outcome<Value> {
        if self.function.as_ref().is_some_and(|current| current.item == signature.item) {
            return Err(name.error(format!("`{}` calls itself, which GLSL does not allow", name.text)));
        }
        let (mut passed, mut copies) = (Vec::<Value>::new(), Vec::new());
        for ((value, argument), (ty, is_out)) in values.into_iter().zip(arguments).zip(&signature.parameters) {
            if let Some(binding) = &value.binding {
                let parts = [&binding.texture, &binding.sampler, &binding.flip];
                passed.extend(parts.map(|part| Value::new(part, Type::Void, Nature::Settled)));
            } else if *is_out {
                let (_, target) = self.apart(|unit| unit.target(argument))?;
                let pointer = target.pointer.clone().filter(|own| passed.iter().all(|other| other.text != *own));
                let pointer = pointer.unwrap_or_else(|| {
                    let copy = self.temporary();
                    self.line(format!("var {copy} = {};", value.text));
                    copies.push((target, Value::new(&copy, ty.clone(), Nature::Settled)));
                    format!("&{copy}")
                });
                passed.push(Value::new(pointer, Type::Void, Nature::Settled));
            } else {
                passed.extend(value.converted(ty));
            }
        }
        let mut result = Value::call(&reference(signature.item), &passed, signature.returns.clone(), Nature::Active);
        if result.ty == Type::Void {
            self.line(format!("{};", result.text));
            result.nature = Nature::Settled;
        } else if !copies.is_empty() {
            result = self.store(&result);
        }
        copies.into_iter().for_each(|(target, copy)| self.write(&target, copy));
        Ok(result)
    }

    fn no_such_function(
        &self,
        name: &Token,
        values: &[Value],
        overloads: &[Rc<Signature>],
    ) -> crate::diagnostic::Diagnostic {
        let list = |types: &mut dyn Iterator<Item = &Type>| types.map(Type::to_string).collect::<Vec<_>>().join(", ");
        if overloads.is_empty() && !builtin::names().any(|known| name.is(known)) {
            let known = self.functions.keys().map(|known| &**known).chain(builtin::names().map(|known| known as &str));
            return name.error(format!("there is no function `{}`", name.text)).suggest(&name.text, known);
        }
        let given = list(&mut values.iter().map(|value| &value.ty));
        overloads.iter().take(8).fold(name.error(format!("`{}` cannot take ({given})", name.text)), |problem, known| {
            problem.note(format!("it can take ({})", list(&mut known.parameters.iter().map(|(ty, _)| ty))))
        })
    }
}
