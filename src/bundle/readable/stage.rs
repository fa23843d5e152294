//! This module describes what an entry point takes and gives, and writes the call of it from a host's own.

use anyhow::{Context, Result, bail};
use naga::{Binding, BuiltIn, EntryPoint, TypeInner};

use super::identifiers::Role;
use super::writer::{Startup, Writer};
use crate::semantics::{Scalar, Shape, Type};
use crate::syntax::DeclarationKind;

/// An input or an output of a stage.
#[derive(Clone)]
pub struct StageValue {
    /// This is the name of its parameter or member. A result that is no struct is named for what it is.
    pub name: String,
    /// This is the variable or the member that holds it, around the call.
    pub place: String,
    pub shape: Shape,
    pub scalar: Scalar,
    pub binding: Binding,
}

impl StageValue {
    pub fn location(&self) -> Option<u32> {
        if let Binding::Location { location, .. } = self.binding { Some(location) } else { None }
    }

    pub fn is_position(&self) -> bool {
        matches!(self.binding, Binding::BuiltIn(BuiltIn::Position { .. }))
    }
}

/// A parameter or the result.
struct StageData {
    variable: String,
    type_name: String,
    is_struct: bool,
    values: Vec<StageValue>,
}

pub struct Stage {
    function: String,
    parameters: Vec<StageData>,
    result: Option<StageData>,
}

impl Stage {
    pub fn outputs(&self) -> impl Iterator<Item = &StageValue> {
        self.result.iter().flat_map(|result| &result.values)
    }

    /// Returns the lines that call it with what `read` gives. They leave each output in its `place`.
    pub fn call(&self, mut read: impl FnMut(&StageValue) -> Result<String>) -> Result<String> {
        let mut lines = String::new();
        let mut arguments = Vec::new();
        for StageData { variable, type_name, is_struct, values } in &self.parameters {
            if *is_struct {
                lines += &format!("{type_name} {variable};\n");
                for value in values {
                    lines += &format!("{} = {};\n", value.place, read(value)?);
                }
                arguments.push(variable.clone());
            } else {
                arguments.push(read(&values[0])?);
            }
        }
        let call = format!("{}({})", self.function, arguments.join(", "));
        Ok(match &self.result {
            Some(result) => format!("{lines}{} {} = {call};\n", result.type_name, result.variable),
            None => format!("{lines}{call};\n"),
        })
    }
}

impl<'t> Writer<'t> {
    /// Writes an entry point as a plain function, for the current piece to call.
    pub fn stage(&mut self, entry: &EntryPoint) -> Result<Stage> {
        let declaration = self.semantics.names.global(&entry.name).map(|declaration| &declaration.kind);
        let Some(DeclarationKind::Function(declared)) = declaration else { bail!("`{}`", entry.name) };
        let function = self.global(&entry.name)?;
        let mut parameters = Vec::new();
        for (parameter, argument) in declared.parameters.iter().zip(&entry.function.arguments) {
            let name = self.tree.text_of(parameter.name);
            // A host calls its own variables by single letters.
            let role = if name.len() == 1 || self.semantics.names.global(name).is_some() {
                Role::Generated
            } else {
                Role::Local
            };
            let variable = self.identifiers.of(role, name);
            parameters.push(self.stage_data(name, variable, &self.type_of_variable(parameter)?, &argument.binding)?);
        }
        let result = declared.result.and_then(|ty| self.semantics.named_type(ty)).zip(entry.function.result.as_ref());
        let result = result.map(|(ty, result)| {
            let variable = self.identifiers.of(Role::Generated, "result");
            let name = match result.binding {
                Some(Binding::BuiltIn(BuiltIn::FragDepth)) => "depth",
                Some(Binding::BuiltIn(_)) => "position",
                _ => "color",
            };
            self.stage_data(name, variable, &ty, &result.binding)
        });
        Ok(Stage { function, parameters, result: result.transpose()? })
    }

    fn stage_data(
        &mut self,
        name: &str,
        variable: String,
        ty: &Type<'t>,
        binding: &Option<Binding>,
    ) -> Result<StageData> {
        let value = |name: &str, place: String, ty: &Type, binding: &Option<Binding>| {
            let Type::Numeric(shape, scalar) = *ty else { bail!("`{ty}` as an input or an output") };
            Ok(StageValue { name: name.into(), place, shape, scalar, binding: binding.clone().context("an input")? })
        };
        let mut values = Vec::new();
        if let Type::Struct { name, members } = ty
            && let Some(TypeInner::Struct { members: bound, .. }) = self.structs.get(name).copied()
        {
            for (member, bound) in members.iter().zip(bound) {
                let name = self.tree.text_of(member.name);
                let place = format!("{variable}.{}", self.identifiers.of(Role::Member, name));
                values.push(value(name, place, &self.type_of_variable(member)?, &bound.binding)?);
            }
        } else {
            values.push(value(name, variable.clone(), ty, binding)?);
        }
        let is_struct = matches!(ty, Type::Struct { .. });
        Ok(StageData { variable, type_name: self.type_name(ty)?, is_struct, values })
    }

    /// Returns the lines that give the variables of the current piece their first values. The thread for which
    /// `is_first` holds does that for its workgroup.
    pub fn startup(&mut self, is_first: &str) -> String {
        let mut lines = String::new();
        let mut shared = String::new();
        for id in self.needed_so_far() {
            match &self.get(id).startup {
                Some(Startup::EachThread(line)) => lines += &format!("{line}\n"),
                Some(Startup::EachWorkgroup(line)) => shared += &format!("    {line}\n"),
                None => {}
            }
        }
        if !shared.is_empty() {
            lines += &format!("if ({is_first}) {{\n{shared}}}\n{};\n", self.barrier("workgroupBarrier").text);
        }
        lines
    }
}
