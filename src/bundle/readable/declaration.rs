//! This module writes types, and what stands at the top level: structs, constants, variables and functions.

use anyhow::{Context, Result, bail, ensure};

use super::expression::scalar_of;
use super::identifiers::Role;
use super::target::Target;
use super::writer::{Local, Startup, Writer};
use crate::semantics::{Shape, Type};
use crate::syntax::{Declaration, DeclarationKind, Definition, Function, Span, StatementKind, Variable, VariableKind};

impl<'t> Writer<'t> {
    /// Returns what the code calls a declaration of the top level, which is written if this is its first use.
    pub fn global(&mut self, name: &str) -> Result<String> {
        let declaration = self.semantics.names.global(name).with_context(|| format!("`{name}`"))?;
        self.piece(name, |writer| writer.declaration(declaration))?;
        Ok(self.identifiers.of(Role::Global, name))
    }

    pub fn name_of(&mut self, declaration: &Declaration) -> String {
        self.identifiers.of(Role::Global, self.tree.text_of(declaration.name))
    }

    /// Returns the variable and its binding, if the declaration has one.
    pub fn bound(&self, declaration: &'t Declaration) -> Option<(&'t Variable, naga::ResourceBinding)> {
        Some((declaration.variable()?, *self.bindings.get(self.tree.text_of(declaration.name))?))
    }

    fn declaration(&mut self, declaration: &'t Declaration) -> Result<String> {
        self.draft.piece.offset = declaration.span.end();
        self.draft.cursor = self.start_of_comments(declaration.span.start());
        self.begin_at(declaration.span.start());
        let name = self.name_of(declaration);
        let host = self.host;
        match (host.declare(self, declaration)?, &declaration.kind) {
            (Some(code), _) if code.is_empty() => return Ok(code),
            (Some(code), _) => self.draft.piece.code += &format!("{}\n", code.trim_end()),
            (None, DeclarationKind::Function(function)) => self.function(&name, declaration.span, function)?,
            (None, DeclarationKind::Variable(variable)) => self.global_variable(&name, variable)?,
            (None, DeclarationKind::Struct { members, .. }) => {
                self.line(&format!("struct {name} {{"));
                self.members(self.tree.text_of(declaration.name), members)?;
                self.closing_comments(declaration.span.end());
                self.line("};");
            }
            (None, _) => bail!("`{name}`"),
        }
        self.draft.cursor = declaration.span.end();
        self.comments_before(self.end_of_line(declaration.span.end()));
        Ok(std::mem::take(&mut self.draft.piece.code))
    }

    fn members(&mut self, structure: &str, members: &'t [Variable]) -> Result<()> {
        let padding = self.padding.get(structure).cloned();
        let mut count = 0;
        self.draft.depth += 1;
        for index in 0..=members.len() {
            // A comment beside a member stays there, above the padding that follows.
            if let Some(previous) = index.checked_sub(1) {
                let end = members[previous].span.end();
                self.comments_before(self.end_of_line(end + usize::from(self.tree.text[end..].starts_with(','))));
            }
            for _ in 0..padding.as_ref().map_or(0, |words| words[index]) {
                let name = self.identifiers.of(Role::Generated, &format!("padding{count}"));
                self.line(&format!("int {name};"));
                count += 1;
            }
            let Some(member) = members.get(index) else { break };
            self.begin_at(member.span.start());
            let ty = self.type_of_variable(member)?;
            let name = self.identifiers.of(Role::Member, self.tree.text_of(member.name));
            let order = if padding.is_some() { self.matrix_order(&ty) } else { "" };
            let declared = self.declarator(&ty, &name)?;
            self.line(&format!("{order}{declared};"));
        }
        self.draft.depth -= 1;
        Ok(())
    }

    /// Returns the members of a struct as lines, for a block that takes them in its place.
    pub fn members_of(&mut self, name: &str, members: &'t [Variable]) -> Result<String> {
        let outer = std::mem::take(&mut self.draft.piece.code);
        let cursor = std::mem::replace(&mut self.draft.cursor, members.first().map_or(0, |first| first.span.start()));
        self.members(name, members)?;
        self.draft.cursor = cursor;
        Ok(std::mem::replace(&mut self.draft.piece.code, outer))
    }

    /// Returns what a matrix in a uniform needs before its type, so that its columns lie as they do in WGSL.
    pub fn matrix_order(&self, ty: &Type) -> &'static str {
        match ty {
            Type::Array(element, _) => self.matrix_order(element),
            Type::Numeric(Shape::Matrix { .. }, _) => self.target.either("row_major ", ""),
            _ => "",
        }
    }

    fn global_variable(&mut self, name: &str, variable: &'t Variable) -> Result<()> {
        let ty = self.type_of_variable(variable)?.concrete();
        let declared = self.declarator(&ty, name)?;
        let own = self.target.either("static ", "");
        let line = match (variable.kind, self.address_space(variable)) {
            (VariableKind::Const, _) => {
                let (mut value, traits) = self.observe(|writer| writer.initialiser(variable, &ty))?;
                let can_call = self.target == Target::Hlsl && !matches!(ty, Type::Numeric(..));
                if let Some(expression) = variable.value.filter(|_| traits.calls && !can_call) {
                    value = self.folded(expression, &ty)?.text;
                }
                format!("{own}const {declared} = {value};")
            }
            (_, "private") => match self.observe(|writer| writer.initialiser(variable, &ty))? {
                (_, traits) if traits.calls => {
                    let value = match variable.value {
                        Some(value) => self.expression(value, scalar_of(&ty))?.text,
                        None => self.zero(&ty)?.text,
                    };
                    self.draft.piece.startup = Some(Startup::EachThread(format!("{name} = {value};")));
                    format!("{own}{declared};")
                }
                (value, _) => format!("{own}{declared} = {value};"),
            },
            (_, "workgroup") => {
                let zero = self.zero(&ty)?.text;
                self.draft.piece.startup = Some(Startup::EachWorkgroup(format!("{name} = {zero};")));
                self.bind_to_stage();
                format!("{} {declared};", self.target.either("groupshared", "shared"))
            }
            _ => bail!("the variable `{name}`"),
        };
        self.draft.piece.traits.calls = false;
        self.line(&line);
        Ok(())
    }

    fn function(&mut self, name: &str, span: Span, function: &'t Function) -> Result<()> {
        let first = self.references.partition_point(|reference| reference.start() < span.start());
        let own = self.references[first..].iter().take_while(|reference| span.contains(**reference));
        let globals = own.filter(|reference| self.semantics.names.is_global(**reference));
        self.draft.globals = globals.map(|reference| self.tree.text_of(*reference)).collect();

        let mut parameters = Vec::new();
        for parameter in &function.parameters {
            parameters.extend(self.parameter(parameter)?);
        }
        let result = function.result.map(|ty| self.semantics.named_type(ty).with_context(|| format!("`{name}`")));
        let result = result.transpose()?;
        let result_name = result.as_ref().map_or(Ok("void".into()), |ty| self.type_name(ty))?;
        self.draft.result = result.clone();
        self.line(&format!("{result_name} {name}({}) {{", parameters.join(", ")));
        self.statements(&function.body)?;
        // HLSL's compiler cannot tell that a loop or a `switch` always returns.
        let last = function.body.statements.last().map(|last| &last.kind);
        if let (Some(ty), Some(StatementKind::Loop | StatementKind::Switch | StatementKind::For(_))) = (&result, last) {
            let zero = self.zero(ty)?.text;
            self.line(&format!("    return {zero};"));
        }
        self.line("}");
        self.draft.piece.traits.calls = true;
        Ok(())
    }

    /// GLSL joins a sampler to its texture, so there a sampler is no parameter.
    fn parameter(&mut self, parameter: &'t Variable) -> Result<Option<String>> {
        let name = self.name_local(parameter);
        Ok(Some(match self.type_of_variable(parameter)? {
            ty if self.is_left_out(&ty) => return Ok(None),
            Type::Pointer(target) => {
                let template = parameter.ty.and_then(|ty| self.semantics.predeclared(ty)).map(|(_, template)| template);
                let declared = self.declarator(&target, &name)?;
                match template.and_then(<[_]>::first).map(|&space| self.source_of(space)) {
                    Some("function" | "private") => format!("inout {declared}"),
                    Some("uniform" | "immediate") => declared,
                    _ => bail!("the pointer `{name}` as a parameter"),
                }
            }
            ty => {
                let is_image = matches!(ty, Type::Handle { name, .. } if name.starts_with("texture_storage"));
                ensure!(!is_image || self.target == Target::Hlsl, "the storage texture `{name}` as a parameter");
                self.declarator(&ty, &name)?
            }
        }))
    }

    pub(super) fn is_left_out(&self, ty: &Type) -> bool {
        self.target == Target::Glsl && matches!(ty, Type::Handle { texel: None, .. })
    }

    /// Names a local. One that hides something in use gets a name of its own, since scopes begin earlier in C.
    pub(super) fn name_local(&mut self, variable: &'t Variable) -> String {
        if let Some(Local::Text(name)) = self.locals.get(&variable.name) {
            return name.clone();
        }
        let wanted = self.tree.text_of(variable.name);
        let is_hiding = match self.semantics.names.find_at(wanted, variable.name) {
            None => false,
            Some(Definition::Declaration(Declaration { kind: DeclarationKind::Struct { .. }, .. })) => true,
            Some(_) => !self.semantics.names.is_global(variable.name) || self.draft.globals.contains(wanted),
        };
        let name = if is_hiding { self.identifiers.fresh(wanted) } else { self.identifiers.of(Role::Local, wanted) };
        self.locals.insert(variable.name, Local::Text(name.clone()));
        name
    }

    /// Returns the innermost element type of `ty`, and the lengths in brackets that make `ty` of it.
    fn element_and_lengths(&mut self, ty: &Type<'t>) -> Result<(String, String)> {
        let name = match ty {
            Type::Array(element, length) => {
                let (name, inner) = self.element_and_lengths(element)?;
                let length = length.map_or(String::new(), |length| length.to_string());
                return Ok((name, format!("[{length}]{inner}")));
            }
            Type::Numeric(shape, scalar) => self.target.numeric(*shape, *scalar),
            Type::Atomic(scalar) => self.target.numeric(Shape::Scalar, *scalar),
            Type::Struct { name, .. } => self.global(name)?,
            Type::Handle { .. } => self.handle_type(ty)?,
            Type::Pointer(_) | Type::BuiltinResult(_) => bail!("a value of the type `{ty}`"),
        };
        Ok((name, String::new()))
    }

    /// Returns the words that declare `name`, such as `float weights[3]`.
    pub fn declarator(&mut self, ty: &Type<'t>, name: &str) -> Result<String> {
        let (element, lengths) = self.element_and_lengths(ty)?;
        Ok(format!("{element} {name}{lengths}"))
    }

    /// Returns a type as a result or a cast spells it. In HLSL an array needs a name for that.
    pub fn type_name(&mut self, ty: &Type<'t>) -> Result<String> {
        let (element, lengths) = self.element_and_lengths(ty)?;
        if lengths.is_empty() || self.target == Target::Glsl {
            return Ok(element + &lengths);
        }
        let label = self.label_of(ty)?;
        self.helper(&label, "", |writer, name| Ok(format!("typedef {};", writer.declarator(ty, name)?)))
    }

    /// Returns a word for a type, such as `float3_array4`, for the names of its helpers.
    pub(super) fn label_of(&mut self, ty: &Type<'t>) -> Result<String> {
        let (element, lengths) = self.element_and_lengths(ty)?;
        Ok(element + &lengths.replace('[', "_array").replace(']', ""))
    }
}
