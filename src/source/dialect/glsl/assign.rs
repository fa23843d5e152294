//! Assignments, `++` and `--`. WGSL has them only as statements, and cannot assign to a swizzle.

use super::super::lex::Token;
use super::expression::{components, fit, member};
use super::syntax::{Expression, Form};
use super::types::{Scalar, Type};
use super::unit::{Access, Outcome, Symbol, Unit};
use super::value::{Level, Nature, Value};

pub struct Target {
    base: Value,
    /// Of `base`, where the target is several of its components.
    swizzle: Option<Vec<usize>>,
    /// How to point at it, where it is a whole variable of the function.
    pub pointer: Option<String>,
}

impl Target {
    fn new(base: Value) -> Self {
        Self { base, swizzle: None, pointer: None }
    }

    pub fn read(&self) -> Value {
        self.swizzle.as_ref().map_or_else(|| self.base.clone(), |swizzle| self.base.swizzle(swizzle))
    }

    fn pick(self, picked: &[usize]) -> Self {
        let picked: Vec<_> = picked.iter().map(|&at| self.swizzle.as_ref().map_or(at, |outer| outer[at])).collect();
        match picked.len() {
            1 => Self::new(self.base.swizzle(&picked)),
            _ => Self { swizzle: Some(picked), ..Self::new(self.base) },
        }
    }
}

impl Unit<'_> {
    pub fn target(&mut self, expression: &Expression) -> Outcome<Target> {
        let error = |message: String| expression.place.clone().error(message);
        match &expression.form {
            Form::Name(name) => {
                let value = self.value(expression)?;
                let pointer = match self.find(&name.text) {
                    Some(Symbol::Variable(_, Access::Local)) => Some(format!("&{}", value.text)),
                    Some(Symbol::Variable(_, Access::Pointer)) => Some(value.text[1..].to_owned()),
                    Some(Symbol::Variable(_, Access::Global)) => None,
                    None if name.is("gl_FragColor") => None,
                    _ => return Err(error(format!("`{}` is read-only", name.text))),
                };
                Ok(Target { pointer, ..Target::new(value) })
            }
            Form::Member(base, name) => {
                let base = self.target(base)?;
                let (read, part) = (base.read(), member(&base.read(), name)?);
                match components(&read.ty, &name.text) {
                    Some(picked) if (1..picked.len()).any(|at| picked[..at].contains(&picked[at])) => {
                        Err(name.error("a swizzle that repeats a component cannot be assigned to"))
                    }
                    Some(picked) => Ok(base.pick(&picked)),
                    None => Ok(Target::new(part)),
                }
            }
            Form::Index(base, index) => {
                let (base, mut index) = (self.target(base)?, self.value(index)?);
                if let Some(swizzle) = &base.swizzle {
                    let table: Vec<_> = swizzle.iter().map(|&at| Value::literal(Scalar::Int, at as f64)).collect();
                    let table = Value::construct(Type::Basic(Scalar::Int, table.len()), &table);
                    index = self.element(&table, index, &expression.place)?;
                }
                let index = if index.nature == Nature::Active { self.store(&index) } else { index };
                self.element(&base.base, index, &expression.place).map(Target::new)
            }
            _ => Err(error("this cannot be assigned to".into())),
        }
    }

    pub fn write(&mut self, target: &Target, value: Value) {
        let (base, Some(picked), &Type::Basic(_, size)) = (&target.base, &target.swizzle, &target.base.ty) else {
            return self.line(format!("{} = {};", target.base.text, value.text));
        };
        // The new components and the kept ones side by side, then put in order.
        let kept: Vec<usize> = (0..size).filter(|at| !picked.contains(at)).collect();
        let (mut parts, mut order) = (vec![value], [&picked[..], &kept[..]].concat());
        parts.extend((!kept.is_empty()).then(|| base.swizzle(&kept)));
        if parts[0].nature < Nature::Active && kept.iter().chain(picked).copied().eq(0..size) {
            parts.reverse();
            order.sort_unstable();
        }
        let joined = if kept.is_empty() { parts.remove(0) } else { Value::construct(base.ty.clone(), &parts) };
        let places: Vec<_> = (0..size).filter_map(|at| order.iter().position(|&other| other == at)).collect();
        self.line(format!("{} = {};", base.text, joined.swizzle(&places).text));
    }

    pub fn assign(&mut self, operator: &Token, target: &Expression, value: &Expression) -> Outcome<Value> {
        let (target, given) = (self.target(target)?, self.value(value)?);
        if operator.is("=") {
            self.write(&target, fit(given, &target.read().ty, "the value", &value.place)?);
        } else {
            self.update(&target, &operator.text[..operator.text.len() - 1], given, operator)?;
        }
        Ok(target.read())
    }

    pub fn step(&mut self, operator: &Token, target: &Expression, gives_old: bool) -> Outcome<Value> {
        let target = self.target(target)?;
        let result = if gives_old { self.store(&target.read()) } else { target.read() };
        match result.ty {
            Type::Basic(Scalar::Int | Scalar::Uint, 1) => {
                self.line(format!("{}{};", target.base.within(Level::Primary), operator.text))
            }
            _ => self.update(&target, &operator.text[..1], Value::literal(Scalar::Int, 1.0), operator)?,
        }
        Ok(result)
    }

    fn update(&mut self, target: &Target, symbol: &str, given: Value, operator: &Token) -> Outcome {
        let (old, bracketed) = (target.read(), given.within(Level::Primary));
        let plain = given.text.clone();
        let new = self.binary(old.clone(), symbol, given, &operator.place)?;
        let new = fit(new, &old.ty, "the result", &operator.place)?;
        match new.text.strip_prefix(&format!("{} {symbol} ", old.text)).filter(|_| target.swizzle.is_none()) {
            Some(rest) => {
                self.line(format!("{} {symbol}= {};", old.text, if rest == bracketed { &plain } else { rest }))
            }
            None => self.write(target, new),
        }
        Ok(())
    }
}
