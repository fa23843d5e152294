//! This module translates the declarations of types and variables.

use std::rc::Rc;

use super::module::{Line, Section, reference};
use super::syntax::{Commented, Declaration, Interpolation, Sizes, Storage, TypeName, Variable};
use super::translator::{Access, Language, Symbol, Translated, Translator};
use super::types::{Member, Struct, Type};
use super::value::{Purity, Value};

const LONGEST_CONST_ARRAY: usize = 16;
const MAX_ARRAY_LENGTH: usize = 1 << 20;

impl<L: Language> Translator<'_, L> {
    pub fn resolve(&mut self, written: &TypeName) -> Translated<Type> {
        let name = &written.name;
        let ty = match (&written.members, self.find(&name.text)) {
            (Some(members), _) => self.structure(written, members)?,
            (None, Some(Symbol::Type(ty))) => ty.clone(),
            _ => L::GRAMMAR.type_named(&name.text).ok_or_else(|| L::GRAMMAR.not_a_type(name))?,
        };
        self.sized(ty, &written.sizes)
    }

    pub fn sized(&mut self, ty: Type, sizes: &Sizes) -> Translated<Type> {
        sizes.iter().rev().try_fold(ty, |element, size| {
            let Some(size) = size else { return Ok(Type::Array(element.into(), 0)) };
            match self.integer_constant(size, "an array's size")?.number().unwrap_or_default() as usize {
                length @ 1..=MAX_ARRAY_LENGTH => Ok(Type::Array(element.into(), length)),
                _ => Err(size.place.clone().error(format!("an array has 1 to {MAX_ARRAY_LENGTH} elements"))),
            }
        })
    }

    fn structure(&mut self, written: &TypeName, declarations: &[Commented<Declaration>]) -> Translated<Type> {
        let name = &written.name;
        let mut members = Vec::new();
        let item = self.module.reserve(&name.place, &name.text, self.language.name());
        let (lines, ()) = self.capture_lines(|translator| {
            let (inside, ()) = translator.capture_lines(|translator| {
                declarations.iter().try_for_each(|member| {
                    translator.commented(member, |translator, own| translator.members(own, &mut members))
                })?;
                // WGSL has no empty structs.
                if members.is_empty() {
                    let name = translator.module.fresh("unused");
                    translator.line(format!("{name}: f32,"));
                    let member = Member {
                        name: "".into(),
                        spelling: name,
                        ty: Type::FLOAT,
                        semantic: None,
                        interpolation: Interpolation::Flat,
                    };
                    members.push(member);
                }
                Ok(())
            })?;
            translator.braces(&format!("struct {}", reference(item)), inside);
            Ok(())
        })?;
        self.module.fill(item, Section::Code, lines);
        let ty = Type::Struct(Rc::new(Struct { name: name.text.clone(), reference: reference(item), members }));
        if !name.is("Unnamed") {
            self.declare(name, Symbol::Type(ty.clone()))?;
        }
        Ok(ty)
    }

    fn members(&mut self, declaration: &Declaration, members: &mut Vec<Member>) -> Translated {
        let base = self.resolve(&declaration.ty)?;
        for Variable { name, sizes, semantic, .. } in &declaration.variables {
            if sizes.iter().chain(&declaration.ty.sizes).any(Option::is_none) || matches!(base, Type::Array(_, 0)) {
                return Err(name.error("this array needs a size"));
            }
            let ty = self.sized(base.clone(), sizes)?;
            let spelling = self.module.spell_member(&name.text);
            if !base.is_data() {
                return Err(name.error(format!("a struct cannot hold `{}` here", L::GRAMMAR.type_name(&base))));
            }
            self.line(format!("{spelling}: {},", ty.wgsl()));
            let interpolation = declaration.interpolation;
            members.push(Member { name: name.text.clone(), spelling, ty, semantic: semantic.clone(), interpolation });
        }
        Ok(())
    }

    /// Returns the variable's initialiser, or else zero. The value has the variable's complete type.
    pub fn start_value(&mut self, base: &Type, variable: &Variable) -> Translated<Value> {
        self.place = variable.name.place.clone();
        let declared = self.sized(base.clone(), &variable.sizes)?;
        let given = variable.value.as_ref().map(|value| Ok((self.initialiser(value, &declared)?, &value.place)));
        let given = given.transpose()?;
        let ty = match (declared, &given) {
            (Type::Array(element, 0), Some((Value { ty: Type::Array(_, length), .. }, _))) => {
                Type::Array(element, *length)
            }
            (Type::Array(_, 0), None) => return Err(variable.name.error("this array needs a size")),
            (ty, _) if !ty.is_data() => {
                return Err(variable.name.error(format!("a variable cannot be `{}`", L::GRAMMAR.type_name(base))));
            }
            (ty, _) => ty,
        };
        match given {
            Some((value, place)) => self.coerce(value, &ty, &format!("the value of `{}`", variable.name.text), place),
            None => Ok(Value::new(ty.zero(), ty, Purity::Constant)),
        }
    }

    /// Gives a type the name of a `typedef`'s variable.
    pub fn type_alias(&mut self, base: &Type, variable: &Variable) -> Translated {
        let ty = self.sized(base.clone(), &variable.sizes)?;
        self.declare(&variable.name, Symbol::Type(ty))
    }

    pub fn global(&mut self, storage: Storage, base: &Type, variable: &Variable, comment: Option<&str>) -> Translated {
        let (needed, value) = self.capture_lines(|translator| translator.start_value(base, variable))?;
        let item = self.module.reserve(&variable.name.place, &variable.name.text, self.language.name());
        let name = reference(item);
        let is_known = needed.is_empty() && value.purity == Purity::Constant;
        // naga copies a constant array wherever it is indexed, which can keep a driver busy for minutes.
        let is_table = matches!(value.ty, Type::Array(_, length) if length > LONGEST_CONST_ARRAY);
        let line = |text| Line { depth: 0, text, place: variable.name.place.clone() };
        let mut text = match (storage, is_known) {
            (Storage::Const, true) if !is_table => format!("const {name} = {};", value.text),
            (_, true) if variable.value.is_some() => format!("var<private> {name} = {};", value.text),
            _ => format!("var<private> {name}: {};", value.ty.wgsl()),
        };
        if let Some(comment) = comment {
            text += &format!(" {comment}");
        }
        self.module.fill(item, Section::Code, vec![line(text)]);
        if !is_known {
            self.start.extend(needed.into_iter().chain([line(format!("{name} = {};", value.text))]));
        }
        let symbol = match storage {
            Storage::Const => {
                read_only(name, value, if is_known && !is_table { Purity::Constant } else { Purity::Immutable })
            }
            _ => Symbol::Variable(Value::new(name, value.ty, Purity::Mutable), Access::Global),
        };
        self.declare(&variable.name, symbol)
    }

    pub fn locals(&mut self, declaration: &Declaration) -> Translated {
        let base = self.resolve(&declaration.ty)?;
        for variable in &declaration.variables {
            if declaration.storage == Storage::Typedef {
                self.type_alias(&base, variable)?;
                continue;
            }
            // WGSL cannot hold a texture in a variable, so the name stands for the one that it is given.
            if let (Type::Sampler(_) | Type::SamplerState, Some(given)) = (&base, &variable.value) {
                let value = self.value_of_type(given, &base, &format!("the value of `{}`", variable.name.text))?;
                self.declare(&variable.name, Symbol::Variable(value, Access::ReadOnly))?;
                continue;
            }
            let value = self.start_value(&base, variable)?;
            let name = self.module.spell(&variable.name.text);
            let is_const = declaration.storage == Storage::Const;
            let is_known = value.purity == Purity::Constant;
            // A `let` of an array would be copied wherever it is indexed.
            let varies =
                !is_const && (self.changed.contains(&variable.name.text) || matches!(value.ty, Type::Array(..)));
            let keyword = if varies {
                "var"
            } else if is_const && is_known {
                "const"
            } else {
                "let"
            };
            self.line(format!("{keyword} {name} = {};", value.text));
            let symbol = match (is_const, varies) {
                (true, _) => read_only(name, value, if is_known { Purity::Constant } else { Purity::Immutable }),
                (_, true) => Symbol::Variable(Value::new(name, value.ty, Purity::Mutable), Access::Local),
                // naga sees through a `let` when it checks an index or a whole divisor.
                _ if matches!(value.ty, Type::Basic(scalar, _) if scalar.is_integer()) => {
                    read_only(name, value, Purity::Immutable)
                }
                _ => Symbol::Variable(Value::new(name, value.ty, Purity::Immutable), Access::ReadOnly),
            };
            self.declare(&variable.name, symbol)?;
        }
        Ok(())
    }

    /// Declares variables as zero, for a `case` that jumps past their declaration.
    pub fn locals_without_values(&mut self, declaration: &Declaration) -> Translated {
        if declaration.storage == Storage::Const {
            return self.locals(declaration);
        }
        let base = self.resolve(&declaration.ty)?;
        for variable in &declaration.variables {
            let ty = self.capture_lines(|translator| translator.start_value(&base, variable))?.1.ty;
            let name = self.module.spell(&variable.name.text);
            self.line(format!("var {name} = {};", ty.zero()));
            self.declare(&variable.name, Symbol::Variable(Value::new(name, ty, Purity::Mutable), Access::Local))?;
        }
        Ok(())
    }
}

/// The symbol keeps what is known of the value.
fn read_only(name: String, value: Value, purity: Purity) -> Symbol {
    Symbol::Variable(value.under_name(name, purity), Access::ReadOnly)
}
