//! This module translates expressions. What WGSL allows only as a statement is written as one, ahead of the value that
//! needs it.

use std::rc::Rc;

use super::module::{Line, Section, comment_lines, reference};
use super::syntax::{Expression, ExpressionKind};
use super::translator::{Language, Symbol, Translated, Translator};
use super::types::{Member, Scalar, Type};
use super::value::{Purity, Value};
use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::lex::{Number, Token};

impl<L: Language> Translator<'_, L> {
    pub fn value(&mut self, expression: &Expression) -> Translated<Value> {
        if let Some(value) = L::own_expression(self, expression)? {
            return Ok(value);
        }
        let place = &expression.place;
        match &expression.kind {
            ExpressionKind::Number(token) => self.number(token),
            ExpressionKind::Name(name) => self.named(name),
            ExpressionKind::Call(callee, arguments) => self.call(callee, arguments, place),
            ExpressionKind::Member(base, name) => {
                let base = self.value(base)?;
                Ok(match selection::<L>(&base.ty, name)? {
                    Selection::Member(at, member) => base.member(at, member),
                    Selection::Components(picked) if picked.len() > 1 && matches!(base.ty, Type::Matrix(..)) => {
                        self.repeatable(base).swizzle(&picked)
                    }
                    Selection::Components(picked) => base.swizzle(&picked),
                })
            }
            ExpressionKind::Length(base) => {
                let base = self.value(base)?;
                self.discard(&base);
                match base.ty.elements() {
                    Some((_, count)) => Ok(Value::literal(Scalar::Int, count as f64)),
                    None => Err(place.clone().error("only arrays, vectors and matrices have a `.length()`")),
                }
            }
            ExpressionKind::Index(base, index) => {
                // A variable is read after its index. Copying a whole array for each `a[i++]` would be slow.
                let is_variable = base.is_variable_or_member();
                let base = self.value(base)?;
                let (lines, index) = self.capture_lines(|translator| translator.value(index))?;
                let base = if is_variable || lines.is_empty() { base } else { self.store_if_mutable(base) };
                self.lines.extend(lines);
                self.element(&base, index, place)
            }
            ExpressionKind::Unary(operator, operand) => {
                let operand = self.value(operand)?;
                self.unary(operator, operand)
            }
            ExpressionKind::Increment { operator, target, gives_old } => self.increment(operator, target, *gives_old),
            ExpressionKind::Assign(operator, target, value) => self.assign(operator, target, value),
            ExpressionKind::Binary(first, rest) => {
                rest.iter().try_fold(self.value(first)?, |left, (operator, right)| self.combine(left, operator, right))
            }
            ExpressionKind::Conditional(parts) => self.conditional(parts),
            ExpressionKind::Sequence(parts) => {
                parts[..parts.len() - 1].iter().try_for_each(|part| self.side_effects(part))?;
                self.value(&parts[parts.len() - 1])
            }
            ExpressionKind::Cast(..) | ExpressionKind::Method(..) => {
                Err(place.clone().error(format!("{} has no such expression", L::GRAMMAR.name())))
            }
            ExpressionKind::List(_) => {
                Err(place.clone().error("a list in braces needs an array, a struct, a vector or a matrix"))
            }
        }
    }

    /// Translates an expression whose value is not needed.
    pub fn side_effects(&mut self, expression: &Expression) -> Translated {
        match &expression.kind {
            ExpressionKind::Increment { operator, target, .. } => self.increment(operator, target, false).map(drop),
            ExpressionKind::Assign(operator, target, value) => self.assign(operator, target, value).map(drop),
            ExpressionKind::Sequence(parts) => parts.iter().try_for_each(|part| self.side_effects(part)),
            ExpressionKind::Conditional(parts) => {
                let condition = self.value_of_type(&parts[0], &Type::BOOL, "a condition")?;
                let chosen = self.capture_scope(|translator| translator.side_effects(&parts[1]))?;
                let other = self.capture_scope(|translator| translator.side_effects(&parts[2]))?;
                self.branch(&condition, chosen, other);
                Ok(())
            }
            _ => self.value(expression).map(|value| self.discard(&value)),
        }
    }

    fn discard(&mut self, value: &Value) {
        if value.purity == Purity::Effectful {
            self.line(format!("_ = {};", value.text));
        }
    }

    pub fn value_of_type(&mut self, expression: &Expression, ty: &Type, what: &str) -> Translated<Value> {
        let value = self.value(expression)?;
        self.coerce(value, ty, what, &expression.place)
    }

    /// Converts `value` implicitly, or fails with a message that calls it `what`.
    pub fn coerce(&mut self, value: Value, ty: &Type, what: &str, place: &Place) -> Translated<Value> {
        if L::conversion(&value.ty, ty).is_none() {
            let [wanted, found] = [ty, &value.ty].map(|ty| L::GRAMMAR.type_name(ty));
            return Err(place.clone().error(format!("{what} must be `{wanted}`, not `{found}`")));
        }
        Ok(L::convert(self, value, ty))
    }

    /// Converts `value` to an `int`, unless it is a whole number already.
    pub fn whole_number(&mut self, value: Value, what: &str, place: &Place) -> Translated<Value> {
        match value.ty {
            Type::Basic(Scalar::Int | Scalar::Uint, 1) => Ok(value),
            _ => self.coerce(value, &Type::INT, what, place),
        }
    }

    pub fn integer_constant(&mut self, expression: &Expression, what: &str) -> Translated<Value> {
        match self.capture_lines(|translator| translator.value(expression))?.1 {
            value @ Value { ty: Type::Basic(Scalar::Int | Scalar::Uint, 1), numbers: Some(_), .. } => Ok(value),
            _ => Err(expression.place.clone().error(format!("{what} must be a constant whole number"))),
        }
    }

    fn number(&mut self, token: &Token) -> Translated<Value> {
        let number = Number::read(token)?;
        let mut value = match number {
            Number::Signed(_) => Value::literal(Scalar::Int, number.value()),
            Number::Unsigned(_) => Value::literal(Scalar::Uint, number.value()),
            Number::Float(number) => Value::literal(Scalar::Float, number),
        };
        if token.text.starts_with("0x") && value.number() == Some(number.value()) {
            value.text = token.text.to_ascii_lowercase();
        }
        // A `#define` of one number stays a name.
        let Some(constant) = token.constant.as_ref().filter(|constant| self.find(&constant.name.text).is_none()) else {
            return Ok(value);
        };
        let module = &mut *self.module;
        let name = &constant.name;
        let text = self.defines.entry(Rc::as_ptr(constant).addr()).or_insert_with(|| {
            let item = module.reserve(&name.place, &name.text, self.language.name());
            let mut text = format!("const {} = {};", reference(item), value.text);
            let comment = constant.comment.iter().flat_map(|comment| comment_lines(&comment.text)).take(1);
            text.extend(comment.map(|comment| format!(" {comment}")));
            module.fill(item, Section::Defines, vec![Line { depth: 0, text, place: name.place.clone() }]);
            reference(item)
        });
        Ok(Value { numbers: value.numbers, ..Value::new(text.clone(), value.ty, Purity::Constant) })
    }

    pub fn named(&mut self, name: &Token) -> Translated<Value> {
        match (self.find(&name.text).cloned(), &*name.text) {
            (Some(Symbol::Variable(value, _)), _) => Ok(value),
            (Some(Symbol::Type(_)), _) => Err(name.error(format!("`{}` is a type, not a value", name.text))),
            (None, "true" | "false") => Ok(Value::literal(Scalar::Bool, name.is("true").into())),
            (Some(Symbol::Input(ty)), _) => L::input(self, name, Some(&ty)),
            (None, _) => L::input(self, name, None),
        }
    }

    /// `inputs` are the names, other than those in scope, that may have been meant.
    pub fn not_declared<'n>(&'n self, name: &Token, inputs: impl IntoIterator<Item = &'n str>) -> Diagnostic {
        let known = self.scopes.iter().flat_map(|scope| scope.keys()).map(|known| &**known).chain(inputs);
        name.error(format!("`{}` is not declared", name.text))
            .suggest(&name.text, known.filter(|known| known.len() > 2))
    }

    pub fn element(&mut self, base: &Value, index: Value, place: &Place) -> Translated<Value> {
        let (ty, index) = self.checked_index(&base.ty, index, place)?;
        let part = Value { purity: base.purity.max(index.purity), ..base.part(&format!("[{}]", index.text), ty) };
        Ok(match index.number() {
            Some(at @ 0.0..) => part.known_as_part_of(base, at as usize),
            _ => part,
        })
    }

    /// Returns the type of an element, and the index as WGSL takes it: a constant one must be in bounds.
    pub fn checked_index(&mut self, base: &Type, index: Value, place: &Place) -> Translated<(Type, Value)> {
        let not_indexable = || place.clone().error(format!("`{}` cannot be indexed", L::GRAMMAR.type_name(base)));
        let (ty, count) = base.elements().ok_or_else(not_indexable)?;
        let index = self.whole_number(index, "an index", place)?;
        let is_outside = index.number().is_some_and(|at| !(0.0..count as f64).contains(&at));
        Ok((ty, if is_outside { self.hide_constant(&index) } else { index }))
    }

    /// Translates a binary operator. The statements that the right side of `&&` or `||` needs go inside an `if`.
    fn combine(&mut self, left: Value, operator: &Token, right: &Expression) -> Translated<Value> {
        let (mut lines, right) = self.capture_lines(|translator| translator.value(right))?;
        let may_skip_right = L::SHORT_CIRCUITS && matches!(&*operator.text, "&&" | "||");
        if !lines.is_empty() && may_skip_right && [&left.ty, &right.ty] == [&Type::BOOL; 2] {
            let result = Value::new(self.temporary(), Type::BOOL, Purity::Immutable);
            self.line(format!("var {} = {};", result.text, left.text));
            lines.push(Line {
                depth: 0,
                text: format!("{} = {};", result.text, right.text),
                place: self.place.clone(),
            });
            let needs_right = if operator.is("&&") { result.clone() } else { result.negated_condition() };
            self.branch(&needs_right, lines, Vec::new());
            return Ok(result);
        }
        let left = if lines.is_empty() { left } else { self.store_if_mutable(left) };
        self.lines.extend(lines);
        self.binary(left, &operator.text, right, &operator.place)
    }

    /// Translates `?:` to `select` where that means the same, and otherwise to an `if`.
    fn conditional(&mut self, [condition, chosen, other]: &[Expression; 3]) -> Translated<Value> {
        let condition = self.value_of_type(condition, &Type::BOOL, "a condition")?;
        let (mut yes_lines, yes) = self.capture_lines(|translator| translator.value(chosen))?;
        let (mut no_lines, no) = self.capture_lines(|translator| translator.value(other))?;
        let ty = if yes.ty.converts_to(&no.ty) { no.ty.clone() } else { yes.ty.clone() };
        let yes = self.coerce(yes, &ty, "this", &chosen.place)?;
        let no = self.coerce(no, &ty, "like the other side, this", &other.place)?;
        // `select` evaluates both sides and its condition last, and naga nests only so deep.
        let too_impure = if condition.purity == Purity::Effectful { Purity::Mutable } else { Purity::Effectful };
        let is_plain = |side: &Value| side.purity < too_impure && side.text.len() < 400;
        if yes_lines.is_empty() && no_lines.is_empty() {
            let known = condition.number().map(|holds| if holds == 0.0 { &no } else { &yes });
            if matches!(ty, Type::Basic(..)) && is_plain(&yes) && is_plain(&no) {
                let numbers = known.and_then(|side| side.numbers.clone());
                return Ok(Value { numbers, ..Value::call("select", &[no, yes, condition], ty, Purity::Constant) });
            } else if let Some(side) = known.filter(|_| condition.purity == Purity::Constant) {
                return Ok(side.clone());
            }
        }
        if matches!(ty, Type::Sampler(_)) {
            return Err(chosen.place.clone().error("`?:` cannot choose between textures"));
        }
        let name = self.temporary();
        if ty != Type::Void {
            self.line(format!("var {name}: {};", ty.wgsl()));
            for (lines, side) in [(&mut yes_lines, yes), (&mut no_lines, no)] {
                // A chain of choices shares one variable, and so stays flat.
                let inner = format!("var {}: {};", side.text, ty.wgsl());
                if lines.first().is_some_and(|first| first.text == inner) {
                    lines.remove(0);
                    for line in lines.iter_mut().filter(|line| line.text.starts_with(&format!("{} = ", side.text))) {
                        line.text.replace_range(..side.text.len(), &name);
                    }
                } else {
                    lines.push(Line { depth: 0, text: format!("{name} = {};", side.text), place: self.place.clone() });
                }
            }
        }
        self.branch(&condition, yes_lines, no_lines);
        Ok(Value::new(name, ty, Purity::Immutable))
    }
}

/// Says what the name after a dot stands for.
pub enum Selection<'a> {
    /// It is the member at this index of a struct.
    Member(usize, &'a Member),
    Components(Vec<usize>),
}

pub fn selection<'a, L: Language>(ty: &'a Type, name: &Token) -> Translated<Selection<'a>> {
    let missing = || name.error(format!("`{}` has no `{}`", L::GRAMMAR.type_name(ty), name.text));
    match ty {
        Type::Struct(known) => match known.members.iter().position(|member| member.name == name.text) {
            Some(at) => Ok(Selection::Member(at, &known.members[at])),
            None => Err(missing().suggest(&name.text, known.members.iter().map(|member| &*member.name))),
        },
        _ => L::components(ty, &name.text).filter(|all| all.len() <= 4).map(Selection::Components).ok_or_else(missing),
    }
}

/// Returns the components of a scalar or a vector that `letters` pick, if they are all from one of `sets`.
pub fn swizzle_components(ty: &Type, letters: &str, sets: &[&str]) -> Option<Vec<usize>> {
    let &Type::Basic(_, size) = ty else { return None };
    sets.iter().find_map(|set| letters.chars().map(|letter| set[..size].find(letter)).collect())
}
