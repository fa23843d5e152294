//! Adds a probe's own code to a fragment stage.

use std::collections::HashMap;

use naga::BinaryOperator as Op;
use naga::{
    AddressSpace, Binding, BuiltIn, Expression, Handle, Module, Scalar, ScalarKind, Statement, Type, TypeInner,
};

use super::sites::{Marked, Role};
use super::{Goal, PROBE_BINDING};
use crate::compile::ir::{self, Global, Value, Writer};
use crate::effect::{self, Part};

/// The fragments at one pixel that are logged.
pub const FRAGMENTS: u32 = 8;
/// Each has this many entries in order. Past them it keeps only the last value of each part, in the spare ones.
pub const IN_ORDER: u32 = 8192;
pub const ENTRIES: u32 = IN_ORDER + 4096;
/// Four words of value, the site and part, and the entry's number from 1. The log's header is as long.
pub const ENTRY_BYTES: usize = 32;
pub const PART_BITS: u32 = 8;
/// With room for one more fragment, where any further ones go.
pub const LOG_BYTES: usize = ENTRY_BYTES * (1 + ((FRAGMENTS + 1) * ENTRIES) as usize);

pub const PAINT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Float;
/// In the first channel, where the value was never computed.
pub const UNPAINTED: f32 = -3e38;

/// `painted` is the site and part of the goal's variable.
pub fn add(module: &mut Module, marked: &Marked, goal: &Goal, painted: Option<(usize, usize)>) {
    if *goal == Goal::Log {
        let mut log = Log::declare(module, marked);
        at_sites(module, marked, |writer, site, value| log.note(writer, marked, site, value));
        return ir::surround(module, |writer| log.take_slot(writer), |_| {});
    }
    let color = ir::add_type(module, vector_of(Scalar::F32));
    let shown = ir::add_global(module, vector_of(Scalar::F32), AddressSpace::Private, None);
    at_sites(module, marked, |writer, site, value| match (painted, value) {
        (Some((wanted, part)), Some(value)) if wanted == site => {
            let convert = |writer: &mut Writer, expr| {
                writer.emit(Expression::As { expr, kind: ScalarKind::Float, convert: Some(4) })
            };
            let value = widened(writer, value, &marked.sites[site].parts[part], color, convert);
            writer.set(shown, value);
        }
        (None, _) if marked.sites[site].role == Role::Round => {
            let (count, one) = (writer.get(shown), splat(writer, 1.0));
            let count = writer.binary(count, Op::Add, one);
            writer.set(shown, count);
        }
        _ => {}
    });
    paint_at_the_end(module, shown, color, if painted.is_some() { UNPAINTED } else { 0.0 });
}

fn vector_of(scalar: Scalar) -> TypeInner {
    TypeInner::Vector { size: naga::VectorSize::Quad, scalar }
}

fn splat(writer: &mut Writer, number: f32) -> Value {
    let value = writer.emit(Expression::Literal(naga::Literal::F32(number)));
    writer.emit(Expression::Splat { size: naga::VectorSize::Quad, value })
}

/// Lets `note` write code for each site, and takes out the shader's stores to resources, which the pass has made already.
fn at_sites(module: &mut Module, marked: &Marked, mut note: impl FnMut(&mut Writer, usize, Option<Value>)) {
    let spaces: Vec<_> = module.global_variables.iter().map(|(_, variable)| variable.space).collect();
    let is_storage = |writer: &Writer, mut pointer: Value| loop {
        match writer.expressions[pointer] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => pointer = base,
            Expression::GlobalVariable(global) => {
                return matches!(spaces[global.index()], AddressSpace::Storage { .. });
            }
            _ => return false,
        }
    };
    for function in ir::functions_mut(module) {
        ir::rewrite(&mut function.expressions, &mut function.body, &mut |writer, statement, span| {
            let site = marked.site_at(&statement, span);
            let (value, is_kept) = match statement {
                Statement::Loop { .. } => {
                    writer.block.push(statement, span);
                    return site.into_iter().for_each(|site| note(writer, site, None));
                }
                Statement::Store { pointer, value } => (Some(value), !is_storage(writer, pointer)),
                Statement::Return { value } => (value, true),
                _ => (None, !matches!(statement, Statement::ImageStore { .. })),
            };
            site.into_iter().for_each(|site| note(writer, site, value));
            if is_kept {
                writer.block.push(statement, span);
            }
        });
    }
}

/// One part of `value` as a vector of four. Its last component is repeated.
fn widened(
    writer: &mut Writer,
    value: Value,
    part: &Part,
    ty: Handle<Type>,
    convert: impl Fn(&mut Writer, Value) -> Value,
) -> Value {
    let base = part.path.iter().fold(value, |base, &index| writer.emit(Expression::AccessIndex { base, index }));
    let base = convert(writer, base);
    let last = part.shape.rows as u32 - 1;
    let component = |index: u32| {
        if last == 0 { base } else { writer.emit(Expression::AccessIndex { base, index: index.min(last) }) }
    };
    let components = (0..4).map(component).collect();
    writer.emit(Expression::Compose { ty, components })
}

struct Log {
    log: Global,
    word: Handle<Type>,
    bits: Handle<Type>,
    entry: Handle<Type>,
    /// This fragment's first entry, and how many it has made.
    first: Global,
    count: Global,
    /// By site. They are logged as values, since a full log could not count them.
    rounds: HashMap<usize, Global>,
    spares: HashMap<u32, u32>,
}

impl Log {
    fn declare(module: &mut Module, marked: &Marked) -> Self {
        let structure = |members: &[(Handle<Type>, u32)], span| {
            let member = |&(ty, offset)| naga::StructMember { name: None, ty, binding: None, offset };
            TypeInner::Struct { members: members.iter().map(member).collect(), span }
        };
        let (size, word) = (ENTRY_BYTES as u32, TypeInner::Scalar(Scalar::U32));
        let [word_type, bits, atomic] =
            [word.clone(), vector_of(Scalar::U32), TypeInner::Atomic(Scalar::U32)].map(|it| ir::add_type(module, it));
        let entry = ir::add_type(module, structure(&[(bits, 0), (word_type, 16), (word_type, 20)], size));
        let entries =
            ir::add_type(module, TypeInner::Array { base: entry, size: naga::ArraySize::Dynamic, stride: size });
        let space = AddressSpace::Storage { access: naga::StorageAccess::LOAD | naga::StorageAccess::STORE };
        let log =
            ir::add_global(module, structure(&[(atomic, 0), (entries, size)], 2 * size), space, Some(PROBE_BINDING));
        let mut private = || ir::add_global(module, word.clone(), AddressSpace::Private, None);
        let loops = marked.sites.iter().enumerate().filter(|(_, site)| site.role == Role::Round);
        let rounds = loops.map(|(index, _)| (index, private())).collect();
        Self { log, word: word_type, bits, entry, first: private(), count: private(), rounds, spares: HashMap::new() }
    }

    fn take_slot(&self, writer: &mut Writer) {
        let (pointer, value) = (writer.member(self.log, 0), writer.number(1));
        let slot = writer.emit(Expression::AtomicResult { ty: self.word, comparison: false });
        writer.push(Statement::Atomic { pointer, fun: naga::AtomicFunction::Add, value, result: Some(slot) });
        let slot = below(writer, slot, FRAGMENTS, FRAGMENTS);
        let first = writer.with_number(slot, Op::Multiply, ENTRIES);
        writer.set(self.first, first);
    }

    fn note(&mut self, writer: &mut Writer, marked: &Marked, site: usize, value: Option<Value>) {
        let (id, parts) = ((site as u32) << PART_BITS, &marked.sites[site].parts);
        let Some(value) = value.filter(|_| !parts.is_empty()) else {
            let value = match self.rounds.get(&site) {
                Some(&counter) => increment(writer, counter),
                None => writer.number(0),
            };
            let value = writer.emit(Expression::Splat { size: naga::VectorSize::Quad, value });
            return self.append(writer, id, value);
        };
        for (index, part) in (0..).zip(parts) {
            let to_bits = |writer: &mut Writer, mut expr| {
                if part.shape.scalar == effect::Scalar::F16 {
                    expr = writer.emit(Expression::As { expr, kind: ScalarKind::Float, convert: Some(4) });
                }
                writer.emit(Expression::As {
                    expr,
                    kind: ScalarKind::Uint,
                    convert: (part.shape.scalar == effect::Scalar::Bool).then_some(4),
                })
            };
            let value = widened(writer, value, part, self.bits, to_bits);
            self.append(writer, id | index, value);
        }
    }

    fn append(&mut self, writer: &mut Writer, id: u32, value: Value) {
        let next = (IN_ORDER + self.spares.len() as u32).min(ENTRIES - 1);
        let (spare, before, first) =
            (*self.spares.entry(id).or_insert(next), writer.get(self.count), writer.get(self.first));
        let at = below(writer, before, IN_ORDER, spare);
        let (base, index) = (writer.member(self.log, 1), writer.binary(first, Op::Add, at));
        let components = vec![value, writer.number(id), increment(writer, self.count)];
        let (pointer, value) = (
            writer.emit(Expression::Access { base, index }),
            writer.emit(Expression::Compose { ty: self.entry, components }),
        );
        writer.push(Statement::Store { pointer, value });
    }
}

fn increment(writer: &mut Writer, counter: Global) -> Value {
    let before = writer.get(counter);
    let after = writer.with_number(before, Op::Add, 1);
    writer.set(counter, after);
    after
}

fn below(writer: &mut Writer, accept: Value, limit: u32, otherwise: u32) -> Value {
    let (condition, reject) = (writer.with_number(accept, Op::Less, limit), writer.number(otherwise));
    writer.emit(Expression::Select { condition, accept, reject })
}

/// A fragment that is discarded paints nothing.
fn paint_at_the_end(module: &mut Module, shown: Global, color: Handle<Type>, at_first: f32) {
    let class =
        naga::ImageClass::Storage { format: naga::StorageFormat::Rgba32Float, access: naga::StorageAccess::STORE };
    let image = TypeInner::Image { dim: naga::ImageDimension::D2, arrayed: false, class };
    let image = ir::add_global(module, image, AddressSpace::Handle, Some(PROBE_BINDING));
    let (function, mut outer) = ir::demote_entry_point(module);
    let is_position = |binding: &Option<Binding>| matches!(binding, Some(Binding::BuiltIn(BuiltIn::Position { .. })));
    let mut writer = Writer::new(&mut outer.expressions);
    let arguments: Vec<_> =
        (0..outer.arguments.len() as u32).map(|index| writer.emit(Expression::FunctionArgument(index))).collect();
    let given =
        outer.arguments.iter().zip(&arguments).find_map(|(argument, &base)| match &module.types[argument.ty].inner {
            TypeInner::Struct { members, .. } => {
                let index = members.iter().position(|member| is_position(&member.binding))? as u32;
                Some(writer.emit(Expression::AccessIndex { base, index }))
            }
            _ => is_position(&argument.binding).then_some(base),
        });
    let vector = given.unwrap_or_else(|| {
        let binding = Some(Binding::BuiltIn(BuiltIn::Position { invariant: false }));
        outer.arguments.push(naga::FunctionArgument { name: None, ty: color, binding });
        writer.emit(Expression::FunctionArgument(arguments.len() as u32))
    });
    let start = splat(&mut writer, at_first);
    writer.set(shown, start);
    let result = outer.result.is_some().then(|| writer.emit(Expression::CallResult(function)));
    writer.push(Statement::Call { function, arguments, result });
    let expr =
        writer.emit(Expression::Swizzle { size: naga::VectorSize::Bi, vector, pattern: naga::SwizzleComponent::XYZW });
    let coordinate = writer.emit(Expression::As { expr, kind: ScalarKind::Sint, convert: Some(4) });
    let (image, value) = (writer.emit(Expression::GlobalVariable(image)), writer.get(shown));
    writer.push(Statement::ImageStore { image, coordinate, array_index: None, value });
    writer.push(Statement::Return { value: result });
    outer.body = writer.block;
    module.entry_points[0].function = outer;
}
