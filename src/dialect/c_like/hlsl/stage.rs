//! This module writes the entry points that call a pass's vertex and fragment functions. The outputs of one reach the
//! inputs of the other by their semantics, whatever structs and parameters hold them.

use std::rc::Rc;

use indexmap::IndexSet;

use super::host::Stage;
use super::pass::HlslTranslator;
use super::semantic::{Semantic, Slot, StageKind, add_slots, semantic_or_name};
use super::uniform::padded;
use crate::dialect::c_like::module::{Line, Section, reference};
use crate::dialect::c_like::syntax::{Interpolation, Storage};
use crate::dialect::c_like::translator::{Language, Signature, Translated};
use crate::dialect::c_like::types::{Scalar, Type};
use crate::dialect::c_like::value::{Purity, Value};

const MAX_SLOTS: usize = 64;

/// Describes the function of a stage.
pub struct StageFunction<'s> {
    stage: &'s Stage,
    signature: Rc<Signature>,
    storages: Vec<Storage>,
    /// These are in the order of the parameters.
    inputs: Vec<Slot>,
    /// These are in the order of the `out` parameters, and those of the result follow.
    outputs: Vec<Slot>,
}

/// Describes an output of the vertex stage that the fragment stage reads.
struct Varying {
    semantic: Semantic,
    name: String,
    ty: Type,
    /// This is its WGSL, as a member or a parameter.
    declaration: String,
}

/// Holds a member of what an entry point returns.
struct Output {
    declaration: String,
    value: String,
}

impl HlslTranslator<'_, '_> {
    /// Finds the function that a stage names, and notes that it is called.
    pub fn stage_function<'s>(&mut self, stage: &'s Stage) -> Translated<StageFunction<'s>> {
        let name = &stage.function;
        let Some(signature) = self.functions.get(&name.text).and_then(|overloads| overloads.last()).cloned() else {
            let known = self.functions.keys().map(|known| &**known);
            return Err(name.error(format!("there is no function `{}`", name.text)).suggest(&name.text, known));
        };
        self.language.note_call(&signature, &name.place);
        let function = self.language.definitions[&signature.item].function;
        let mut inputs = Vec::new();
        let mut outputs = Vec::new();
        for (declaration, parameter) in function.parameters.iter().zip(&signature.parameters) {
            if !parameter.ty.is_data() {
                return Err(Self::about_type(
                    &parameter.ty,
                    "cannot be an input of a stage",
                    &declaration.ty.name.place,
                ));
            }
            let variable = declaration.variables.first();
            let written = variable.and_then(|variable| variable.semantic.as_ref());
            let semantic = semantic_or_name(written, variable.map_or("", |variable| &variable.name.text));
            if declaration.storage != Storage::Out {
                add_slots(&parameter.ty, &mut semantic.clone(), declaration.interpolation, MAX_SLOTS, &mut inputs);
            }
            if parameter.is_out {
                add_slots(&parameter.ty, &mut semantic.clone(), declaration.interpolation, MAX_SLOTS, &mut outputs);
            }
        }
        let mut semantic = semantic_or_name(function.semantic.as_ref(), "");
        add_slots(&signature.returns, &mut semantic, Interpolation::default(), MAX_SLOTS, &mut outputs);
        if inputs.len().max(outputs.len()) > MAX_SLOTS {
            return Err(function
                .name
                .error(format!("a stage has more than the limit of {MAX_SLOTS} inputs or outputs")));
        }
        let storages = function.parameters.iter().map(|parameter| parameter.storage).collect();
        Ok(StageFunction { stage, signature, storages, inputs, outputs })
    }

    pub fn entry_points(&mut self, vertex: &StageFunction, fragment: &StageFunction) -> Translated {
        let mut varyings = Vec::<Varying>::new();
        for input in fragment.inputs.iter().filter(|input| !input.semantic.is("POSITION")) {
            let is_new = varyings.iter().all(|known| known.semantic != input.semantic);
            if let Some(output) = vertex.outputs.iter().find(|output| is_new && output.semantic == input.semantic) {
                varyings.push(self.varying(output, input.interpolation, varyings.len()));
            }
        }
        self.vertex_entry_point(vertex, &varyings)?;
        self.fragment_entry_point(fragment, &varyings)
    }

    fn varying(&self, output: &Slot, interpolation: Interpolation, location: usize) -> Varying {
        let (ty, interpolation) = match output.ty {
            Type::Basic(Scalar::Float, _) => (output.ty.clone(), interpolation),
            Type::Basic(Scalar::Bool, size) => (Type::Basic(Scalar::Uint, size), Interpolation::Flat),
            _ => (output.ty.clone(), Interpolation::Flat),
        };
        let attribute = match interpolation {
            Interpolation::Perspective => "",
            Interpolation::Linear => " @interpolate(linear)",
            Interpolation::Flat => " @interpolate(flat)",
        };
        let Semantic { name, index } = &output.semantic;
        let name = self.module.fresh(&format!("in_{name}{index}"));
        let declaration = format!("@location({location}){attribute} {name}: {}", ty.wgsl());
        Varying { semantic: output.semantic.clone(), name, ty, declaration }
    }

    fn vertex_entry_point(&mut self, vertex: &StageFunction, varyings: &[Varying]) -> Translated {
        let mut parameters = IndexSet::new();
        let inputs =
            vertex.inputs.iter().map(|slot| self.host_input(StageKind::Vertex, &slot.semantic, &mut parameters));
        let inputs = inputs.collect();
        let results = self.call_stage(vertex, inputs);
        let result = |semantic: &Semantic| {
            vertex.outputs.iter().position(|slot| slot.semantic == *semantic).map(|at| results[at].clone())
        };
        let semantic = Semantic::new("POSITION");
        let name = &vertex.stage.function;
        let missing =
            || name.error(format!("`{}` gives no position", name.text)).note("mark an output `: SV_POSITION`");
        let position = result(&semantic).ok_or_else(missing)?;
        // Later passes over the same mesh must reach exactly the same depth.
        let mut outputs =
            vec![self.host_output(&semantic, position, "@builtin(position) @invariant position", Type::floats(4))];
        for Varying { semantic, ty, declaration, .. } in varyings {
            let output = |value| Output { declaration: declaration.clone(), value: padded(value, ty).text };
            outputs.extend(result(semantic).map(output));
        }
        self.write_entry_point(vertex.stage, "@vertex", parameters, &outputs);
        Ok(())
    }

    fn fragment_entry_point(&mut self, fragment: &StageFunction, varyings: &[Varying]) -> Translated {
        let mut parameters: IndexSet<_> = varyings.iter().map(|varying| varying.declaration.clone()).collect();
        let inputs = fragment.inputs.iter().map(|slot| self.fragment_input(slot, varyings, &mut parameters)).collect();
        let results = self.call_stage(fragment, inputs);
        let result = |names: &[&str]| {
            let at = fragment.outputs.iter().position(|slot| names.iter().any(|name| slot.semantic.is(name)))?;
            Some(results[at].clone())
        };
        // A result with no semantic can only be the colour.
        let color = result(&["TARGET", "COLOR", "_"]).unwrap_or_else(|| Value::literal(Scalar::Float, 0.0).splat(4));
        let mut outputs =
            vec![self.host_output(&Semantic::new("TARGET"), color, "@location(0) color", Type::floats(4))];
        if let Some(depth) = result(&["DEPTH", "DEPTHGREATEREQUAL", "DEPTHLESSEQUAL"]) {
            outputs.push(self.host_output(&Semantic::new("DEPTH"), depth, "@builtin(frag_depth) depth", Type::FLOAT));
        }
        self.write_entry_point(fragment.stage, "@fragment", parameters, &outputs);
        Ok(())
    }

    fn fragment_input(
        &mut self,
        slot: &Slot,
        varyings: &[Varying],
        parameters: &mut IndexSet<String>,
    ) -> Option<Value> {
        if let Some(varying) = varyings.iter().find(|varying| varying.semantic == slot.semantic) {
            return Some(Value::new(&varying.name, varying.ty.clone(), Purity::Immutable));
        }
        let mut input = |name| self.host_input(StageKind::Fragment, &Semantic::new(name), parameters);
        match (&*slot.semantic.name, slot.semantic.index) {
            ("POSITION" | "VPOS", 0) => input("POSITION"),
            ("VFACE" | "FACE", _) if slot.ty != Type::BOOL => {
                let [back, front] = [-1.0, 1.0].map(|sign| Value::literal(Scalar::Float, sign));
                Some(Value::call("select", &[back, front, input("ISFRONTFACE")?], Type::FLOAT, Purity::Immutable))
            }
            ("VFACE" | "FACE" | "ISFRONTFACE", _) => input("ISFRONTFACE"),
            _ => None,
        }
    }

    fn host_input(
        &mut self,
        stage: StageKind,
        semantic: &Semantic,
        parameters: &mut IndexSet<String>,
    ) -> Option<Value> {
        let input = self.language.host.input(self.module, stage, semantic)?;
        parameters.extend(input.parameters);
        Some(Value::new(input.value.text, input.value.ty, Purity::Immutable))
    }

    /// `member` is the output's attribute and name.
    fn host_output(&mut self, semantic: &Semantic, value: Value, member: &str, ty: Type) -> Output {
        let value = if value.ty == ty { value } else { self.store(&padded(value, &ty)) };
        let value = self.language.host.output(self.module, semantic, &value.text);
        Output { declaration: format!("{member}: {}", ty.wgsl()), value }
    }

    /// Writes the call of a stage's function. `inputs` has a value for each of its input slots, or `None` for zero.
    /// Returns a value for each of its output slots.
    fn call_stage(&mut self, function: &StageFunction, inputs: Vec<Option<Value>>) -> Vec<Value> {
        self.place = function.stage.function.place.clone();
        self.lines.clone_from(&self.start);
        let mut inputs = inputs.into_iter();
        let mut arguments = Vec::new();
        let mut results = Vec::new();
        for (parameter, storage) in function.signature.parameters.iter().zip(&function.storages) {
            let mut argument = match storage {
                Storage::Out => Value::new(parameter.ty.zero(), parameter.ty.clone(), Purity::Constant),
                _ => joined(&parameter.ty, &mut inputs),
            };
            if parameter.is_out {
                let variable = self.hide_constant(&argument);
                argument.text = format!("&{}", variable.text);
                add_vectors(variable, &mut results);
            }
            arguments.push(argument);
        }
        let Signature { item, returns, .. } = &*function.signature;
        let call = Value::call(&reference(*item), &arguments, returns.clone(), Purity::Effectful);
        match returns {
            Type::Void => self.line(format!("{};", call.text)),
            _ => add_vectors(self.store(&call), &mut results),
        }
        results
    }

    /// Writes an entry point around the lines so far.
    fn write_entry_point(&mut self, stage: &Stage, attribute: &str, parameters: IndexSet<String>, outputs: &[Output]) {
        let mut body = std::mem::take(&mut self.lines);
        let line = |text| Line { depth: 0, text, place: stage.function.place.clone() };
        let values: Vec<_> = outputs.iter().map(|output| &*output.value).collect();
        let name = self.module.fresh(&format!("{}_output", stage.entry_point));
        let item = self.module.reserve(&stage.function.place, &name, self.language.name);
        self.line("");
        self.braces(
            &format!("struct {}", reference(item)),
            outputs.iter().map(|output| line(format!("{},", output.declaration))).collect(),
        );
        self.module.fill(item, Section::Code, std::mem::take(&mut self.lines));
        body.push(line(format!("return {}({});", reference(item), values.join(", "))));
        self.line("");
        self.lines.extend_from_slice(&stage.comments);
        self.line(attribute);
        let parameters = Vec::from_iter(parameters).join(", ");
        self.braces(&format!("fn {}({parameters}) -> {}", stage.entry_point, reference(item)), body);
        self.module.add(Section::Code, std::mem::take(&mut self.lines));
    }
}

/// Makes a value of `ty` from one input for each of its slots.
fn joined(ty: &Type, inputs: &mut impl Iterator<Item = Option<Value>>) -> Value {
    match ty {
        Type::Basic(..) => match inputs.next().flatten() {
            Some(input) => padded(input, ty),
            None => Value::new(ty.zero(), ty.clone(), Purity::Constant),
        },
        _ => Value::construct(ty.clone(), &ty.parts().iter().map(|part| joined(part, inputs)).collect::<Vec<_>>()),
    }
}

/// Adds each scalar and vector in `value`, in the order of its slots.
fn add_vectors(value: Value, vectors: &mut Vec<Value>) {
    match value.ty {
        Type::Basic(..) => vectors.push(value),
        _ if value.ty.is_data() => value.elements().into_iter().for_each(|part| add_vectors(part, vectors)),
        _ => {}
    }
}
