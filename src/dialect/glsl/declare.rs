//! Declarations of types, variables and functions.

use std::rc::Rc;

use super::expression::fit;
use super::module::{Line, Section, reference};
use super::statement::leaves;
use super::syntax::{Commented, Declaration, Function, Item, Sizes, Storage, TypeName, Variable};
use super::texture::Binding;
use super::types::{Member, Struct, Type};
use super::unit::{Access, Outcome, Signature, Symbol, Unit};
use super::value::{Level, Nature, Value};

const LONGEST_CONSTANT: usize = 16;
const MOST_OVERLOADS: usize = 256;
const MAX_ARRAY_LENGTH: usize = 1 << 20;

impl Unit<'_> {
    pub fn item(&mut self, item: &Commented<Item>) -> Outcome {
        if let Item::Declare(declaration @ Declaration { storage: Storage::Uniform | Storage::In, .. }) = &item.inner {
            return self.uniforms(declaration, item);
        }
        self.comments(&item.above);
        self.place = item.place.clone();
        if item.after_gap {
            self.line("");
        }
        self.module.add(Section::Code, std::mem::take(&mut self.lines));
        let beside = item.beside.as_ref().and_then(|comment| super::module::comment_lines(&comment.text).next());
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

    pub fn resolve(&mut self, written: &TypeName) -> Outcome<Type> {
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

    pub fn sized(&mut self, ty: Type, sizes: &Sizes) -> Outcome<Type> {
        sizes.iter().rev().try_fold(ty, |element, size| {
            let Some(size) = size else { return Ok(Type::Array(element.into(), 0)) };
            match self.whole_constant(size, "an array's size")?.number().unwrap_or_default() as usize {
                length @ 1..=MAX_ARRAY_LENGTH => Ok(Type::Array(element.into(), length)),
                _ => Err(size.place.clone().error(format!("an array has 1 to {MAX_ARRAY_LENGTH} elements"))),
            }
        })
    }

    fn structure(&mut self, written: &TypeName, declarations: &[Commented<Declaration>]) -> Outcome<Type> {
        let (name, mut members) = (&written.name, Vec::new());
        let item = self.module.reserve(&name.place, &name.text, &self.pass.name);
        let (lines, ()) = self.apart(|unit| {
            let (inside, ()) = unit.apart(|unit| {
                declarations
                    .iter()
                    .try_for_each(|member| unit.commented(member, |unit, own| unit.members(own, &mut members)))
            })?;
            unit.braces(&format!("struct {}", reference(item)), inside);
            Ok(())
        })?;
        self.module.fill(item, Section::Code, lines);
        let ty = Type::Struct(Rc::new(Struct { name: name.text.clone(), reference: reference(item), members }));
        if !name.is("Unnamed") {
            self.declare(name, Symbol::Type(ty.clone()))?;
        }
        Ok(ty)
    }

    fn members(&mut self, declaration: &Declaration, members: &mut Vec<Member>) -> Outcome {
        let base = self.resolve(&declaration.ty)?;
        for Variable { name, sizes, .. } in &declaration.variables {
            let (ty, spelling) = (self.sized(base.clone(), sizes)?, self.module.spell_member(&name.text));
            if matches!(base, Type::Sampler(_) | Type::Void) {
                return Err(name.error(format!("a struct cannot hold `{base}` here")));
            }
            self.line(format!("{spelling}: {},", ty.wgsl()));
            members.push(Member { name: name.text.clone(), spelling, ty });
        }
        Ok(())
    }

    /// Its whole type, and its initialiser or else zero.
    pub fn start_value(&mut self, base: &Type, variable: &Variable) -> Outcome<Value> {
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
            Some((value, place)) => fit(value, &ty, &format!("the value of `{}`", variable.name.text), place),
            None => Ok(Value::new(ty.zero(), ty, Nature::Constant)),
        }
    }

    fn global(&mut self, storage: Storage, base: &Type, variable: &Variable, comment: Option<&str>) -> Outcome {
        let (needed, value) = self.apart(|unit| unit.start_value(base, variable))?;
        let item = self.module.reserve(&variable.name.place, &variable.name.text, &self.pass.name);
        let (name, is_known) = (reference(item), needed.is_empty() && value.nature == Nature::Constant);
        // naga copies a constant array wherever it is indexed, which can keep a driver busy for minutes.
        let is_table = matches!(value.ty, Type::Array(_, length) if length > LONGEST_CONSTANT);
        let line = |text| Line { depth: 0, text, place: variable.name.place.clone() };
        let mut text = match (storage, is_known) {
            (Storage::Const, true) if !is_table => format!("const {name} = {};", value.text),
            (_, true) if variable.value.is_some() => format!("var<private> {name} = {};", value.text),
            _ => format!("var<private> {name}: {};", value.ty.wgsl()),
        };
        text.extend(comment.map(|comment| format!(" {comment}")));
        self.module.fill(item, Section::Code, vec![line(text)]);
        if !is_known {
            self.start.extend(needed.into_iter().chain([line(format!("{name} = {};", value.text))]));
        }
        let symbol = match storage {
            Storage::Const => constant(name, value, is_known && !is_table),
            _ => Symbol::Variable(Value::new(name, value.ty, Nature::Variable), Access::Global),
        };
        if let (Storage::Out, Symbol::Variable(color, _)) = (storage, &symbol) {
            self.color.get_or_insert_with(|| color.clone());
        }
        self.declare(&variable.name, symbol)
    }

    pub fn locals(&mut self, declaration: &Declaration) -> Outcome {
        let base = self.resolve(&declaration.ty)?;
        for variable in &declaration.variables {
            let (value, name) = (self.start_value(&base, variable)?, self.module.spell(&variable.name.text));
            let (is_const, is_known) = (declaration.storage == Storage::Const, value.nature == Nature::Constant);
            // A `let` of an array would be copied wherever it is indexed.
            let varies =
                !is_const && (self.changed.contains(&variable.name.text) || matches!(value.ty, Type::Array(..)));
            let keyword = [["let", "const"][usize::from(is_const && is_known)], "var"][usize::from(varies)];
            self.line(format!("{keyword} {name} = {};", value.text));
            let symbol = match (is_const, varies) {
                (true, _) => constant(name, value, is_known),
                (_, true) => Symbol::Variable(Value::new(name, value.ty, Nature::Variable), Access::Local),
                // naga sees through a `let` when it checks an index or a whole divisor.
                _ if matches!(value.ty, Type::Basic(scalar, _) if scalar.is_whole()) => constant(name, value, false),
                _ => Symbol::Variable(Value::new(name, value.ty, Nature::Settled), Access::ReadOnly),
            };
            self.declare(&variable.name, symbol)?;
        }
        Ok(())
    }

    /// For a `case` that jumps past them.
    pub fn locals_without_values(&mut self, declaration: &Declaration) -> Outcome {
        if declaration.storage == Storage::Const {
            return self.locals(declaration);
        }
        let base = self.resolve(&declaration.ty)?;
        for variable in &declaration.variables {
            let ty = self.apart(|unit| unit.start_value(&base, variable))?.1.ty;
            let name = self.module.spell(&variable.name.text);
            self.line(format!("var {name} = {};", ty.zero()));
            self.declare(&variable.name, Symbol::Variable(Value::new(name, ty, Nature::Variable), Access::Local))?;
        }
        Ok(())
    }

    fn signature(&mut self, function: &Function) -> Outcome<Rc<Signature>> {
        let (name, mut parameters) = (&function.name, Vec::new());
        for parameter in &function.parameters {
            let base = self.resolve(&parameter.ty)?;
            let ty = parameter.variables.iter().try_fold(base, |ty, variable| self.sized(ty, &variable.sizes))?;
            parameters.push((ty, parameter.storage == Storage::Out));
        }
        let returns = self.resolve(&function.returns)?;
        let overloads = self.functions.entry(name.text.clone()).or_default();
        if let Some(known) = overloads.iter().find(|known| known.parameters == parameters) {
            return Ok(known.clone());
        } else if overloads.len() >= MOST_OVERLOADS {
            return Err(name.error(format!("more than the limit of {MOST_OVERLOADS} functions of one name")));
        }
        let types: Vec<_> = parameters.iter().map(|(ty, _)| ty.to_string().replace(['[', ']'], "")).collect();
        let suffix = if overloads.is_empty() { self.pass.name.clone() } else { types.join("_") };
        let item = self.module.reserve(&name.place, &name.text, &suffix);
        Ok(overloads.push_mut(Rc::new(Signature { item, parameters, returns })).clone())
    }

    fn function(&mut self, function: &Function) -> Outcome {
        let (signature, Some(body)) = (self.signature(function)?, &function.body) else { return Ok(()) };
        let passed = function.changes.passed.iter().filter(|(callee, at, _)| self.may_write(callee, *at));
        self.changed = passed.map(|(.., name)| name).chain(&function.changes.assigned).cloned().collect();
        self.function = Some(signature.clone());
        let (outer_temporaries, mut list) = (std::mem::take(&mut self.temporaries), Vec::new());
        self.place = function.name.place.clone();
        let inside = self.scoped(|unit| {
            for (parameter, (ty, is_out)) in function.parameters.iter().zip(&signature.parameters) {
                list.push(unit.parameter(parameter.variables.first(), ty, *is_out)?);
            }
            // Old shaders declare a parameter's name again.
            let mut declared = body.iter().flat_map(|statement| match &statement.inner {
                super::syntax::Statement::Declare(declaration) => &declaration.variables[..],
                _ => &[],
            });
            if declared.any(|variable| unit.scopes[1].contains_key(&variable.name.text)) {
                unit.scoped(|unit| unit.statements(body)).map(|lines| unit.braces("", lines))?;
            } else {
                unit.statements(body)?;
            }
            if signature.returns != Type::Void && !leaves(body, false) {
                unit.line(format!("return {};", signature.returns.zero()));
            }
            Ok(())
        })?;
        let returns =
            if signature.returns == Type::Void { String::new() } else { format!(" -> {}", signature.returns.wgsl()) };
        let inside = inside.into_iter().skip_while(|line| line.text.is_empty()).collect();
        self.braces(&format!("fn {}({}){returns}", reference(signature.item), list.join(", ")), inside);
        (self.temporaries, self.function) = (outer_temporaries, None);
        if self.module.fill(signature.item, Section::Code, std::mem::take(&mut self.lines)) {
            Ok(())
        } else {
            Err(function.name.error(format!("`{}` is defined twice", function.name.text)))
        }
    }

    /// Declares it, and returns how the function's head spells it.
    fn parameter(&mut self, variable: Option<&Variable>, ty: &Type, is_out: bool) -> Outcome<String> {
        let name = match variable {
            Some(variable) => self.module.spell(&variable.name.text),
            None => self.temporary(),
        };
        let (value, wgsl) = (Value::new(&name, ty.clone(), Nature::Settled), ty.wgsl());
        let (head, value, access) = if matches!(ty, Type::Sampler(_)) {
            let [sampler, flip] = ["sampler", "flip"].map(|part| self.module.fresh(&format!("{name}_{part}")));
            let head = format!("{name}: {wgsl}, {sampler}: sampler, {flip}: bool");
            let binding = Some(Rc::new(Binding { texture: name, sampler, flip, has_mips: true }));
            (head, Value { binding, ..value }, Access::ReadOnly)
        } else if is_out {
            let value = Value { text: format!("*{name}"), level: Level::Unary, nature: Nature::Variable, ..value };
            (format!("{name}: ptr<function, {wgsl}>"), value, Access::Pointer)
        } else if variable.is_some_and(|variable| self.changed.contains(&variable.name.text)) {
            let given = self.module.fresh(&format!("{name}_in"));
            self.line(format!("var {name} = {given};"));
            (format!("{given}: {wgsl}"), Value { nature: Nature::Variable, ..value }, Access::Local)
        } else {
            (format!("{name}: {wgsl}"), value, Access::ReadOnly)
        };
        variable.map_or(Ok(()), |variable| self.declare(&variable.name, Symbol::Variable(value, access)))?;
        Ok(head)
    }
}

fn constant(name: String, value: Value, is_known: bool) -> Symbol {
    let nature = if is_known { Nature::Constant } else { Nature::Settled };
    Symbol::Variable(value.under_name(name, nature), Access::ReadOnly)
}
