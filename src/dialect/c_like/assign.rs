//! This module translates assignments, `++` and `--`. WGSL has them only as statements, and naga cannot assign to a
//! swizzle.

use super::expression::{Selection, selection};
use super::syntax::{Expression, ExpressionKind};
use super::translator::{Access, Language, Symbol, Translated, Translator};
use super::types::{Scalar, Type};
use super::value::{COMPONENTS, Precedence, Purity, Value};
use crate::diagnostic::Place;
use crate::dialect::lex::Token;

/// Names what an assignment changes.
pub struct AssignTarget {
    variable: Value,
    /// These lead from `variable` to a part of it, which has the type `ty`.
    selectors: Vec<Selector>,
    ty: Type,
    /// This picks from that part, where the target is several of its components.
    swizzle: Option<Vec<usize>>,
    /// This is the WGSL that points at it, where it is a whole variable of the function.
    pub pointer: Option<String>,
}

enum Selector {
    Member(String),
    Index(Value),
}

impl AssignTarget {
    /// Returns the part that the selectors lead to, without the swizzle.
    fn base(&self) -> Value {
        let spell = |selector: &Selector| match selector {
            Selector::Member(name) => format!(".{name}"),
            Selector::Index(index) => format!("[{}]", index.text),
        };
        match &self.selectors[..] {
            [] => self.variable.clone(),
            selectors => self.variable.part(&selectors.iter().map(spell).collect::<String>(), self.ty.clone()),
        }
    }

    pub fn read(&self) -> Value {
        match &self.swizzle {
            Some(swizzle) => self.base().swizzle(swizzle),
            None => self.base(),
        }
    }

    pub fn check_swizzle(&self, place: &Place) -> Translated {
        match &self.swizzle {
            Some(picked) if (1..picked.len()).any(|at| picked[..at].contains(&picked[at])) => {
                Err(place.clone().error("a swizzle that repeats a component cannot be assigned to"))
            }
            _ => Ok(()),
        }
    }

    fn select(mut self, selector: Selector, ty: Type) -> Self {
        self.selectors.push(selector);
        Self { ty, swizzle: None, pointer: None, ..self }
    }

    fn pick(self, picked: &[usize]) -> Self {
        let picked: Vec<_> = picked.iter().map(|&at| self.swizzle.as_ref().map_or(at, |outer| outer[at])).collect();
        match (&picked[..], self.ty.elements()) {
            (&[at], Some((column @ Type::Basic(_, rows @ 2..), _))) => {
                let index = Value::literal(Scalar::Int, (at / rows) as f64);
                self.select(Selector::Index(index), column).pick(&[at % rows])
            }
            (&[at], Some((ty, _))) => self.select(Selector::Member(COMPONENTS[at].into()), ty),
            ([_], None) => Self { swizzle: None, ..self },
            _ => Self { swizzle: Some(picked), pointer: None, ..self },
        }
    }
}

impl<L: Language> Translator<'_, L> {
    pub fn is_assignable(&self, expression: &Expression) -> bool {
        expression.root().is_some_and(|name| match self.find(name) {
            Some(Symbol::Variable(_, access)) => *access != Access::ReadOnly,
            Some(_) => false,
            None => self.language.is_writable_input(name),
        })
    }

    pub fn target(&mut self, expression: &Expression) -> Translated<AssignTarget> {
        let mut target = self.locate(expression)?;
        target.check_swizzle(&expression.place)?;
        // In `a[a[0]] = 1`, the assignment would move the element whose value it then gives.
        let reads_itself = |selector: &Selector| match selector {
            Selector::Index(index) => index.text.contains(&target.variable.text),
            Selector::Member(_) => false,
        };
        if target.selectors.iter().any(reads_itself) {
            self.fix_indices(&mut target);
        }
        Ok(target)
    }

    /// Writes the statements that its indices need. Its swizzle is left unchecked, since it may be only read.
    pub fn locate(&mut self, expression: &Expression) -> Translated<AssignTarget> {
        let error = |message: String| expression.place.clone().error(message);
        match &expression.kind {
            ExpressionKind::Name(name) => {
                let variable = self.value(expression)?;
                let pointer = match self.find(&name.text) {
                    _ if !self.is_assignable(expression) => return Err(error(format!("`{}` is read-only", name.text))),
                    Some(Symbol::Variable(_, Access::Local)) => Some(format!("&{}", variable.text)),
                    Some(Symbol::Variable(_, Access::Pointer)) => Some(variable.text[1..].to_owned()),
                    _ => None,
                };
                Ok(AssignTarget { ty: variable.ty.clone(), variable, selectors: Vec::new(), swizzle: None, pointer })
            }
            ExpressionKind::Member(base, name) => {
                let base = self.locate(base)?;
                Ok(match selection::<L>(&base.read().ty, name)? {
                    Selection::Components(picked) => base.pick(&picked),
                    Selection::Member(_, member) => {
                        base.select(Selector::Member(member.spelling.clone()), member.ty.clone())
                    }
                })
            }
            ExpressionKind::Index(base, index) => {
                let mut base = self.locate(base)?;
                let mut index = self.value_after(&mut base, index)?;
                if let Some(swizzle) = &base.swizzle {
                    let table: Vec<_> = swizzle.iter().map(|&at| Value::literal(Scalar::Int, at as f64)).collect();
                    let table = Value::construct(Type::Basic(Scalar::Int, table.len()), &table);
                    index = self.element(&table, index, &expression.place)?;
                }
                let index = if index.purity == Purity::Effectful { self.store(&index) } else { index };
                let (ty, index) = self.checked_index(&base.ty, index, &expression.place)?;
                Ok(base.select(Selector::Index(index), ty))
            }
            _ => Err(error("this cannot be assigned to".into())),
        }
    }

    /// Stores the target's indices, so that nothing which follows can make it another element.
    pub fn fix_indices(&mut self, target: &mut AssignTarget) {
        for selector in &mut target.selectors {
            if let Selector::Index(index) = selector {
                *index = self.store_if_mutable(index.clone());
            }
        }
    }

    /// Translates an expression that stands to the right of `target`, and so cannot change which element that is.
    fn value_after(&mut self, target: &mut AssignTarget, expression: &Expression) -> Translated<Value> {
        let (lines, value) = self.capture_lines(|translator| translator.value(expression))?;
        if !lines.is_empty() || value.purity == Purity::Effectful {
            self.fix_indices(target);
        }
        self.lines.extend(lines);
        Ok(value)
    }

    pub fn write(&mut self, target: &AssignTarget, value: Value) {
        let base = target.base();
        if let (Some(picked), Type::Matrix(..)) = (&target.swizzle, &base.ty) {
            for (&at, cell) in picked.iter().zip(self.store(&value).elements()) {
                self.line(format!("{} = {};", base.swizzle(&[at]).text, cell.text));
            }
            return;
        }
        let (Some(picked), &Type::Basic(_, size)) = (&target.swizzle, &base.ty) else {
            return self.line(format!("{} = {};", base.text, value.text));
        };
        // The new components and the kept ones are put side by side, and then swizzled into order.
        let kept: Vec<usize> = (0..size).filter(|at| !picked.contains(at)).collect();
        let mut parts = vec![value];
        let mut order = [&picked[..], &kept[..]].concat();
        if !kept.is_empty() {
            parts.push(base.swizzle(&kept));
        }
        if parts[0].purity < Purity::Effectful && kept.iter().chain(picked).copied().eq(0..size) {
            parts.reverse();
            order.sort_unstable();
        }
        let joined = if kept.is_empty() { parts.remove(0) } else { Value::construct(base.ty.clone(), &parts) };
        let places: Vec<_> = (0..size).filter_map(|at| order.iter().position(|&other| other == at)).collect();
        self.line(format!("{} = {};", base.text, joined.swizzle(&places).text));
    }

    pub fn assign(&mut self, operator: &Token, target: &Expression, value: &Expression) -> Translated<Value> {
        let mut target = self.target(target)?;
        let given = self.value_after(&mut target, value)?;
        if operator.is("=") {
            let given = self.coerce(given, &target.read().ty, "the value", &value.place)?;
            self.write(&target, given);
        } else {
            self.update(&target, &operator.text[..operator.text.len() - 1], given, operator)?;
        }
        Ok(target.read())
    }

    pub fn increment(&mut self, operator: &Token, target: &Expression, gives_old: bool) -> Translated<Value> {
        let target = self.target(target)?;
        let result = if gives_old { self.store(&target.read()) } else { target.read() };
        match result.ty {
            Type::Basic(Scalar::Int | Scalar::Uint, 1) => {
                self.line(format!("{}{};", target.base().bracketed_text(Precedence::Primary), operator.text))
            }
            _ => self.update(&target, &operator.text[..1], Value::literal(Scalar::Int, 1.0), operator)?,
        }
        Ok(result)
    }

    /// Writes `target symbol= given`, or a plain assignment where WGSL has no such compound one.
    fn update(&mut self, target: &AssignTarget, symbol: &str, given: Value, operator: &Token) -> Translated {
        let old = target.read();
        let bracketed = given.bracketed_text(Precedence::Primary);
        let plain = given.text.clone();
        let new = self.binary(old.clone(), symbol, given, &operator.place)?;
        let new = self.coerce(new, &old.ty, "the result", &operator.place)?;
        match new.text.strip_prefix(&format!("{} {symbol} ", old.text)).filter(|_| target.swizzle.is_none()) {
            Some(rest) => {
                self.line(format!("{} {symbol}= {};", old.text, if rest == bracketed { &plain } else { rest }))
            }
            None => self.write(target, new),
        }
        Ok(())
    }
}
