//! The code that logs each site's values, and the layout of the log.

use std::collections::{BTreeMap, HashMap};

use naga::BinaryOperator as Op;
use naga::{AddressSpace, Expression, Handle, Module, Scalar, ScalarKind, Statement, Type, TypeInner};

use super::PROBE_BINDING;
use super::record::{at_sites, vector_of, widened};
use super::sites::{Marked, Role};
use crate::effect;
use crate::ir::{self, Global, Value, Writer};

/// The fragments at one pixel that are logged.
pub const FRAGMENTS: u32 = 8;
/// Each has this many entries in order. Past them it keeps only the last value of each part, in the spare ones.
pub const IN_ORDER: u32 = 8192;
pub const ENTRIES: u32 = IN_ORDER + 4096;
/// Four words of value, the site and part, and the entry's number from 1.
pub const ENTRY_BYTES: usize = 32;
/// The count of fragments, padded no more than an entry needs: naga's GLSL would leave out any further padding.
pub const HEADER_BYTES: usize = 16;
pub const PART_BITS: u32 = 8;
/// With room for one more fragment, where any further ones go.
pub const LOG_BYTES: usize = HEADER_BYTES + ENTRY_BYTES * ((FRAGMENTS + 1) * ENTRIES) as usize;

/// How many kept entries a software driver is given stores for. A loop takes the others through them.
const SOFTWARE_LANES: usize = 8;

pub fn add(module: &mut Module, marked: &Marked, stores_are_slow: bool) -> Result<(), String> {
    let kept = super::keeping::kept(module, marked, stores_are_slow)?;
    let turns = if stores_are_slow { kept.len().div_ceil(SOFTWARE_LANES).max(1) } else { 1 };
    let mut log = Log::declare(module, marked, kept, turns);
    at_sites(module, marked, |writer, site, value| log.note(writer, marked, site, value));
    ir::surround(module, |writer| log.take_slot(writer), |writer| log.write_kept(writer));
    Ok(())
}

/// An entry that is kept in variables and logged once, at the end.
#[derive(Clone, Copy)]
struct Kept {
    /// Its value and its number.
    variables: [Global; 2],
    repeats: bool,
}

struct Log {
    log: Global,
    word: Handle<Type>,
    bits: Handle<Type>,
    entry: Handle<Type>,
    /// This fragment's first entry, and how many it has made.
    first: Global,
    count: Global,
    /// Those of them that were logged at once.
    logged: Global,
    /// By site. They are logged as values, since a full log could not count them.
    rounds: HashMap<usize, Global>,
    /// The first spare entries are those of `kept`.
    spares: HashMap<u32, u32>,
    kept: BTreeMap<u32, Kept>,
    /// Of the loop that logs them, and its counter.
    turns: usize,
    turn: Global,
}

impl Log {
    fn declare(module: &mut Module, marked: &Marked, kept: BTreeMap<u32, bool>, turns: usize) -> Self {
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
        let log = ir::add_global(
            module,
            structure(&[(atomic, 0), (entries, HEADER_BYTES as u32)], HEADER_BYTES as u32 + size),
            space,
            Some(PROBE_BINDING),
        );
        let keep = |(id, repeats)| {
            let types = [vector_of(Scalar::U32), word.clone()];
            (id, Kept { variables: types.map(|ty| ir::add_global(module, ty, AddressSpace::Private, None)), repeats })
        };
        let kept = kept.into_iter().map(keep).collect();
        let mut private = || ir::add_global(module, word.clone(), AddressSpace::Private, None);
        let loops = marked.sites.iter().enumerate().filter(|(_, site)| site.role == Role::Round);
        let rounds = loops.map(|(index, _)| (index, private())).collect();
        Self {
            log,
            word: word_type,
            bits,
            entry,
            first: private(),
            count: private(),
            logged: private(),
            rounds,
            spares: HashMap::new(),
            kept,
            turns,
            turn: private(),
        }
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
                Some(&counter) => writer.increment(counter),
                None => writer.number(0),
            };
            let value = writer.emit(Expression::Splat { size: naga::VectorSize::Quad, value });
            return self.append(writer, id, value, false);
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
            self.append(writer, id | index, value, part.shape.is_float());
        }
    }

    fn append(&mut self, writer: &mut Writer, id: u32, value: Value, is_float: bool) {
        let number = writer.increment(self.count);
        let Some(&Kept { variables, repeats }) = self.kept.get(&id) else {
            let taken = self.kept.len().next_multiple_of(self.turns) + self.spares.len();
            let next = (IN_ORDER + taken as u32).min(ENTRIES - 1);
            let before = writer.get(self.logged);
            writer.increment(self.logged);
            let at = below(writer, before, IN_ORDER, *self.spares.entry(id).or_insert(next));
            let id = writer.number(id);
            return self.store(writer, at, [value, id, number]);
        };
        let old = variables.map(|variable| writer.get(variable));
        // A NaN stays, so that the first one can still be found.
        let holds_nan = (is_float && repeats).then(|| {
            let [mask, infinite] = [0x7fff_ffff, 0x7f80_0000].map(|bits| splat(writer, bits));
            let size = writer.binary(old[0], Op::And, mask);
            let argument = writer.binary(size, Op::Greater, infinite);
            writer.emit(Expression::Relational { fun: naga::RelationalFunction::Any, argument })
        });
        for ((variable, accept), reject) in variables.into_iter().zip(old).zip([value, number]) {
            let value =
                holds_nan.map_or(reject, |condition| writer.emit(Expression::Select { condition, accept, reject }));
            writer.set(variable, value);
        }
    }

    fn store(&self, writer: &mut Writer, at: Value, entry: [Value; 3]) {
        let (base, first) = (writer.member(self.log, 1), writer.get(self.first));
        let (index, components) = (writer.binary(first, Op::Add, at), entry.into());
        let (pointer, value) = (
            writer.emit(Expression::Access { base, index }),
            writer.emit(Expression::Compose { ty: self.entry, components }),
        );
        writer.push(Statement::Store { pointer, value });
    }

    fn write_kept(&self, writer: &mut Writer) {
        let read = |writer: &mut Writer, (&id, kept): (&u32, &Kept)| {
            [writer.get(kept.variables[0]), writer.number(id), writer.get(kept.variables[1])]
        };
        let entries: Vec<_> = self.kept.iter().collect();
        let one_turn = |writer: &mut Writer, turn: Value| {
            let is_turn: Vec<_> = (0..self.turns as u32).map(|at| writer.with_number(turn, Op::Equal, at)).collect();
            for (first, lane) in (IN_ORDER..).step_by(self.turns).zip(entries.chunks(self.turns)) {
                let blank = [splat(writer, 0), writer.number(0), writer.number(0)];
                let entry = lane.iter().zip(&is_turn).fold(blank, |others, (&entry, &condition)| {
                    let own = read(writer, entry);
                    [0, 1, 2]
                        .map(|at| writer.emit(Expression::Select { condition, accept: own[at], reject: others[at] }))
                });
                let at = writer.with_number(turn, Op::Add, first);
                self.store(writer, at, entry);
            }
        };
        if self.turns == 1 {
            let turn = writer.number(0);
            return one_turn(writer, turn);
        }
        writer.set_number(self.turn, 0);
        let body = writer.nested(|writer| {
            let turn = writer.get(self.turn);
            let is_done = writer.with_number(turn, Op::GreaterEqual, self.turns as u32);
            writer.when(is_done, |writer| writer.push(Statement::Break));
            one_turn(writer, turn);
            writer.increment(self.turn);
        });
        writer.push(Statement::Loop { body, continuing: Default::default(), break_if: None });
    }
}

fn splat(writer: &mut Writer, number: u32) -> Value {
    let value = writer.number(number);
    writer.emit(Expression::Splat { size: naga::VectorSize::Quad, value })
}

fn below(writer: &mut Writer, accept: Value, limit: u32, otherwise: u32) -> Value {
    let (condition, reject) = (writer.with_number(accept, Op::Less, limit), writer.number(otherwise));
    writer.emit(Expression::Select { condition, accept, reject })
}
