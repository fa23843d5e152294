//! This module lowers a whole fragment stage, from its inputs to its outputs.

use naga::{AddressSpace, Binding, BuiltIn, Interpolation, Module, ScalarKind, TypeInner};

use super::state::{Data, Lowering, MISTYPED, Meaning, Place, Pointer, Scope};
use crate::bytecode::graph::{Graph, Kind, Value};
use crate::bytecode::interface::{FRONT_FACING_REGISTER, Interface, POSITION_REGISTER, outputs_of};
use crate::bytecode::resource::Slots;
use crate::bytecode::unsupported::{Result, Unsupported};
use crate::ir;

/// A stage with more statements than this, once inlined, is refused before any work is done on it.
const MAX_STATEMENTS: usize = 400_000;

/// The stage that comes before the fragment stage.
#[derive(Clone, Copy)]
pub enum Vertex<'a> {
    /// We generated it, for one triangle over the target. [`crate::bytecode::FULL_SCREEN_VERTEX`] takes its place.
    FullScreen(&'a Module),
    Own(&'a Module),
}

pub struct Stage {
    pub graph: Graph,
    pub interface: Interface,
    pub slots: Slots,
    pub memory_words: usize,
}

pub fn lower(fragment: &Module, vertex: Vertex, targets: Vec<ScalarKind>) -> Result<Stage> {
    let statements = ir::cost(fragment);
    if statements > MAX_STATEMENTS {
        return Err(Unsupported::TooLong);
    }
    let mut interface = match vertex {
        Vertex::FullScreen(_) => Interface::full_screen(targets),
        Vertex::Own(vertex) => Interface::after(vertex, targets)?,
    };
    let mut lowering = Lowering::new(fragment)?;
    // Making room at once saves copying.
    lowering.builder.graph.reserve(statements);
    lowering.words.reserve(4 * statements);
    // The inputs come first, so that no other value is given their registers.
    let registers = 0..interface.register_count() as u8;
    let inputs: Vec<_> =
        registers.map(|register| lowering.builder.here(Kind::Input(register), [Value::UNUSED; 3])).collect();
    let outputs = lowering.run(|lowering, binding| {
        let starting_at = |register: u8| Ok(inputs[usize::from(register)..].to_vec());
        match (binding, vertex) {
            (Binding::BuiltIn(BuiltIn::Position { .. }), _) => starting_at(POSITION_REGISTER),
            (Binding::BuiltIn(BuiltIn::FrontFacing), _) => starting_at(FRONT_FACING_REGISTER),
            (Binding::BuiltIn(_), _) => Err(Unsupported::Feature("a rare built-in input")),
            (&Binding::Location { location, .. }, Vertex::Own(_)) => {
                starting_at(interface.varying_registers().find(|(it, _)| it.location == location).ok_or(MISTYPED)?.1)
            }
            (&Binding::Location { location, interpolation, .. }, Vertex::FullScreen(vertex)) => {
                let uv = starting_at(interface.varying_registers().next().ok_or(MISTYPED)?.1)?;
                let corners = corners_of(vertex, location)?;
                let is_flat = interpolation == Some(Interpolation::Flat);
                Ok(corners.into_iter().map(|corners| lowering.interpolate(corners, [uv[0], uv[1]], is_flat)).collect())
            }
        }
    })?;

    let mut words = vec![lowering.builder.zero; interface.output_words()];
    for (binding, data) in outputs {
        let output = lowering.words_of(data);
        match *binding {
            Binding::Location { location, blend_src: None, .. } if (location as usize) < interface.targets.len() => {
                words[4 * location as usize..][..output.len()].copy_from_slice(output);
            }
            // A shadow's stage has outputs but no targets.
            Binding::Location { blend_src: None, .. } => {}
            Binding::BuiltIn(BuiltIn::FragDepth) => {
                interface.writes_depth = true;
                words.extend(output);
            }
            _ => return Err(Unsupported::Feature("a rare built-in output")),
        }
    }
    let mut graph = lowering.builder.graph;
    graph.outputs = words;
    Ok(Stage { graph, interface, slots: lowering.slots, memory_words: lowering.memory_words as usize })
}

/// Returns what a generated vertex stage gives at a location: for each component, its word at the three corners.
fn corners_of(vertex: &Module, location: u32) -> Result<Vec<[u32; 3]>> {
    let mut components = Vec::new();
    for corner in 0..3 {
        let mut lowering = Lowering::new(vertex)?;
        let outputs = lowering.run(|lowering, _| Ok(vec![lowering.builder.word(corner as u32)]))?;
        let is_wanted =
            |binding: &Binding| matches!(*binding, Binding::Location { location: it, .. } if it == location);
        let &(_, data) = outputs.iter().find(|(binding, _)| is_wanted(binding)).ok_or(MISTYPED)?;
        components.resize(lowering.words_of(data).len(), [0; 3]);
        for (component, &word) in components.iter_mut().zip(lowering.words_of(data)) {
            component[corner] = lowering.builder.graph.constant(word).ok_or(MISTYPED)?;
        }
    }
    Ok(components)
}

impl<'a> Lowering<'a> {
    /// Lowers the entry point, and returns its outputs. What `input` gives for a binding starts with that input's words.
    fn run(
        &mut self,
        mut input: impl FnMut(&mut Self, &Binding) -> Result<Vec<Value>>,
    ) -> Result<Vec<(&'a Binding, Data)>> {
        self.declare_globals()?;
        let module = self.module;
        let entry = &module.entry_points[0].function;
        let mut inputs = ir::inputs_of(module, entry).into_iter();
        let mut arguments = Vec::new();
        for argument in &entry.arguments {
            let shape = self.shapes.of(argument.ty);
            let mut words = Vec::new();
            while words.len() < self.shapes.words(shape) as usize {
                let part = inputs.next().ok_or(MISTYPED)?;
                let count = self.shapes.words(self.shapes.of(part.ty)) as usize;
                words.extend(input(self, &part.binding.ok_or(MISTYPED)?)?.get(..count).ok_or(MISTYPED)?);
            }
            arguments.push(Meaning::Data(self.make_from(shape, &words)));
        }
        let mut start = self.call(module.functions.len(), entry, arguments)?.map_or(0, |result| result.start);
        let outputs = outputs_of(module).into_iter().map(|(binding, ty)| {
            let data = Data { shape: self.shapes.of(ty), start };
            start += self.shapes.words(data.shape);
            (binding, data)
        });
        Ok(outputs.collect())
    }

    fn declare_globals(&mut self) -> Result<()> {
        let module = self.module;
        let mut scope = Scope::new(&module.global_expressions, Vec::new());
        for (_, constant) in module.constants.iter() {
            let meaning = self.meaning(&mut scope, constant.init)?;
            self.constants.push(meaning);
        }
        for (handle, variable) in module.global_variables.iter() {
            let shape = self.shapes.of(variable.ty);
            let in_place = |place| Meaning::Pointer(Pointer::new(shape, place, 0));
            let meaning = match (variable.space, variable.binding) {
                (AddressSpace::Private, _) => {
                    let first = variable.init.map(|init| self.data(&mut scope, init)).transpose()?;
                    Meaning::Pointer(self.declare(variable.ty, self.writes.stores_to_part_of_global(handle), first)?)
                }
                (AddressSpace::Handle, _)
                    if !matches!(module.types[variable.ty].inner, TypeInner::BindingArray { .. }) =>
                {
                    Meaning::Handle(handle)
                }
                (AddressSpace::Uniform, Some(binding)) if binding.group != 0 => in_place(Place::Zeros),
                (AddressSpace::Uniform, Some(binding)) => in_place(Place::Uniform(binding.binding)),
                (AddressSpace::Storage { .. }, Some(binding)) => in_place(Place::Buffer(binding.binding)),
                _ => return Err(Unsupported::Feature("an extension of WGSL")),
            };
            self.globals.push(meaning);
        }
        Ok(())
    }

    /// Returns the value at `uv` of a varying with these words at the corners (0, 0), (0, 2) and (2, 0).
    fn interpolate(&mut self, corners: [u32; 3], uv: [Value; 2], is_flat: bool) -> Value {
        let builder = &mut self.builder;
        let at_origin = builder.word(corners[0]);
        if is_flat {
            return at_origin;
        }
        let [origin, below, right] = corners.map(f32::from_bits);
        let slopes = [right, below].map(|corner| builder.float((corner - origin) / 2.0));
        let change = builder.dot(&uv, &slopes);
        builder.add(change, at_origin)
    }
}
