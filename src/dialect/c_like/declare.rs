//! This module translates the declarations of types, variables and functions.

use std::rc::Rc;

use super::expression::coerce;
use super::module::{Line, Section, comment_lines, reference};
use super::statement::ends_in_return;
use super::syntax::{Commented, Declaration, Function, Item, Sizes, Statement, Storage, TypeName, Variable};
use super::translator::{Access, Parameter, Signature, Symbol, Translated, Translator};
use super::types::{Member, Struct, Type};
use super::value::{Precedence, Purity, TextureBinding, Value};

const LONGEST_CONST_ARRAY: usize = 16;
const MAX_OVERLOADS: usize = 256;
const MAX_ARRAY_LENGTH: usize = 1 << 20;

impl Translator<'_> {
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
            Item::Function(function) => self.function(function),
            Item::Declare(declaration) => {
                let ty = self.resolve(&declaration.ty)?;
                let mut variables = declaration.variables.iter();
                variables.try_for_each(|variable| self.global(declaration.storage, &ty, variable, beside.as_deref()))
            }
        }
    }

    pub fn resolve(&mut self, written: &TypeName) -> Translated<Type> {
        let name = &written.name;
        let ty = match (&written.members, self.find(&name.text)) {
            (Some(members), _) => self.structure(written, members)?,
            (None, Some(Symbol::Type(ty))) => ty.clone(),
            _ => Type::named(&name.text).ok_or_else(|| {
                let known = ["float", "int", "bool", "void", "vec2", "vec3", "vec4", "mat2", "mat3", "mat4"];
                name.error(format!("`{}` is not a type", name.text)).suggest(&name.text, known)
            })?,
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
        let item = self.module.reserve(&name.place, &name.text, &self.pass.name);
        let (lines, ()) = self.capture_lines(|translator| {
            let (inside, ()) = translator.capture_lines(|translator| {
                declarations.iter().try_for_each(|member| {
                    translator.commented(member, |translator, own| translator.members(own, &mut members))
                })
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
        for Variable { name, sizes, .. } in &declaration.variables {
            let ty = self.sized(base.clone(), sizes)?;
            let spelling = self.module.spell_member(&name.text);
            if matches!(base, Type::Sampler(_) | Type::Void) {
                return Err(name.error(format!("a struct cannot hold `{base}` here")));
            }
            self.line(format!("{spelling}: {},", ty.wgsl()));
            members.push(Member { name: name.text.clone(), spelling, ty });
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
            (Type::Void | Type::Sampler(_), _) => {
                return Err(variable.name.error(format!("a variable cannot be `{base}`")));
            }
            (ty, _) => ty,
        };
        match given {
            Some((value, place)) => coerce(value, &ty, &format!("the value of `{}`", variable.name.text), place),
            None => Ok(Value::new(ty.zero(), ty, Purity::Constant)),
        }
    }

    fn global(&mut self, storage: Storage, base: &Type, variable: &Variable, comment: Option<&str>) -> Translated {
        let (needed, value) = self.capture_lines(|translator| translator.start_value(base, variable))?;
        let item = self.module.reserve(&variable.name.place, &variable.name.text, &self.pass.name);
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
        if let (Storage::Out, Symbol::Variable(color, _)) = (storage, &symbol) {
            self.color.get_or_insert_with(|| color.clone());
        }
        self.declare(&variable.name, symbol)
    }

    pub fn locals(&mut self, declaration: &Declaration) -> Translated {
        let base = self.resolve(&declaration.ty)?;
        for variable in &declaration.variables {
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

    fn signature(&mut self, function: &Function) -> Translated<Rc<Signature>> {
        let name = &function.name;
        let mut parameters = Vec::new();
        for parameter in &function.parameters {
            let base = self.resolve(&parameter.ty)?;
            let ty = parameter.variables.iter().try_fold(base, |ty, variable| self.sized(ty, &variable.sizes))?;
            parameters.push(Parameter { ty, is_out: parameter.storage == Storage::Out });
        }
        let returns = self.resolve(&function.returns)?;
        let overloads = self.functions.entry(name.text.clone()).or_default();
        if let Some(known) = overloads.iter().find(|known| known.parameters == parameters) {
            return Ok(known.clone());
        } else if overloads.len() >= MAX_OVERLOADS {
            return Err(name.error(format!("more than the limit of {MAX_OVERLOADS} functions of one name")));
        }
        let types: Vec<_> =
            parameters.iter().map(|parameter| parameter.ty.to_string().replace(['[', ']'], "")).collect();
        let suffix = if overloads.is_empty() { self.pass.name.clone() } else { types.join("_") };
        let item = self.module.reserve(&name.place, &name.text, &suffix);
        Ok(overloads.push_mut(Rc::new(Signature { item, parameters, returns })).clone())
    }

    fn function(&mut self, function: &Function) -> Translated {
        let signature = self.signature(function)?;
        let Some(body) = &function.body else { return Ok(()) };
        let passed = function.changes.passed.iter().filter(|passed| self.may_write(&passed.callee, passed.position));
        self.changed = passed.map(|passed| &passed.variable).chain(&function.changes.assigned).cloned().collect();
        self.function = Some(signature.clone());
        let outer_temporaries = std::mem::take(&mut self.temporaries);
        let mut list = Vec::new();
        self.place = function.name.place.clone();
        let inside = self.capture_scope(|translator| {
            for (parameter, Parameter { ty, is_out }) in function.parameters.iter().zip(&signature.parameters) {
                list.push(translator.parameter(parameter.variables.first(), ty, *is_out)?);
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

/// The symbol keeps what is known of the value.
fn read_only(name: String, value: Value, purity: Purity) -> Symbol {
    Symbol::Variable(value.under_name(name, purity), Access::ReadOnly)
}
