//! This module adds the code that logs each site's values.

use std::collections::{BTreeMap, HashMap};

use naga::BinaryOperator as Op;
use naga::{AddressSpace, Expression, Handle, Module, Scalar, ScalarKind, Statement, Type, TypeInner};

use super::deferral::{self, Frequency, StoreCost};
use super::layout::{
    self, ENTRIES, ENTRY_BYTES, FRAGMENTS, HEADER_BYTES, ID_WORD, ORDERED_ENTRIES, PROBE_BINDING, SEQUENCE_WORD,
};
use super::marked_module::{MarkedModule, part_as_vec4};
use super::site::{SitePart, SiteRole};
use crate::effect;
use crate::ir::{self, Global, Value, Writer};

/// Where stores are slow to compile, all deferred values pass through this many, in a loop.
const SHARED_STORES: usize = 8;
const WORD: TypeInner = TypeInner::Scalar(Scalar::U32);

/// Makes a fragment stage that was extracted from `marked` log its values.
pub fn add_logging(module: &mut Module, marked: &MarkedModule, cost: StoreCost) -> Result<(), String> {
    let deferred = deferral::choose(module, marked, cost)?;
    let batches = match cost {
        StoreCost::Linear => 1,
        StoreCost::Quadratic => deferred.len().div_ceil(SHARED_STORES).max(1),
    };
    let mut logger = Logger::declare(module, marked, deferred, batches);
    marked.insert_at_sites(module, |writer, site, value| logger.log_site(writer, marked, site, value));
    ir::surround(module, |writer| logger.claim_entries(writer), |writer| logger.store_deferred(writer));
    Ok(())
}

/// The members of one entry of the log.
#[derive(Clone, Copy)]
struct LogEntry {
    bits: Value,
    id: Value,
    sequence: Value,
}

/// The variables in which a value waits until the end.
#[derive(Clone, Copy)]
struct Deferred {
    bits: Global,
    /// A value that leaves the last component of `bits` free has its sequence number there instead, since lavapipe's
    /// compile time grows with the square of the number of variables.
    sequence: Option<Global>,
    frequency: Frequency,
}

impl Deferred {
    /// Returns the bits and the sequence number.
    fn get(self, writer: &mut Writer) -> (Value, Value) {
        let bits = writer.get(self.bits);
        match self.sequence {
            Some(variable) => (bits, writer.get(variable)),
            None => (bits, writer.part(bits, 3)),
        }
    }

    fn set(self, writer: &mut Writer, bits_type: Handle<Type>, mut bits: Value, sequence: Value) {
        match self.sequence {
            Some(variable) => writer.set(variable, sequence),
            None => {
                let components = (0..3).map(|index| writer.part(bits, index)).chain([sequence]).collect();
                bits = writer.emit(Expression::Compose { ty: bits_type, components });
            }
        }
        writer.set(self.bits, bits);
    }
}

struct Logger {
    log: Global,
    word_type: Handle<Type>,
    bits_type: Handle<Type>,
    entry_type: Handle<Type>,
    /// This holds the index of the fragment's first entry.
    first_entry: Global,
    /// This counts the entries that the fragment has made, deferred or not.
    sequence: Global,
    /// This counts the entries that it has stored at once.
    stored: Global,
    /// Each loop's site has a count of its iterations. That is logged as a value, since a full log could not count
    /// them.
    iterations: HashMap<usize, Global>,
    /// This has the spare entry of each value that is not deferred. They follow those of the deferred ones.
    spare_entries: HashMap<SitePart, u32>,
    deferred: BTreeMap<SitePart, Deferred>,
    /// The deferred values are stored by a loop of this many iterations.
    batches: usize,
    /// This is that loop's counter.
    batch: Global,
}

impl Logger {
    fn declare(
        module: &mut Module,
        marked: &MarkedModule,
        deferred: BTreeMap<SitePart, Frequency>,
        batches: usize,
    ) -> Self {
        let member = |ty, offset: usize| naga::StructMember { name: None, ty, binding: None, offset: offset as u32 };
        let word_type = ir::add_type(module, WORD);
        let bits_type = ir::add_type(module, ir::vec4(Scalar::U32));
        let count_type = ir::add_type(module, TypeInner::Atomic(Scalar::U32));
        let stride = ENTRY_BYTES as u32;
        let members = vec![member(bits_type, 0), member(word_type, 4 * ID_WORD), member(word_type, 4 * SEQUENCE_WORD)];
        let entry_type = ir::add_type(module, TypeInner::Struct { members, span: stride });
        let entries =
            ir::add_type(module, TypeInner::Array { base: entry_type, size: naga::ArraySize::Dynamic, stride });
        let members = vec![member(count_type, 0), member(entries, HEADER_BYTES)];
        let log = ir::add_global(
            module,
            TypeInner::Struct { members, span: HEADER_BYTES as u32 + stride },
            AddressSpace::Storage { access: naga::StorageAccess::LOAD | naga::StorageAccess::STORE },
            Some(PROBE_BINDING),
        );
        let declare_deferred = |(id, frequency): (SitePart, Frequency)| {
            let bits = ir::add_private(module, ir::vec4(Scalar::U32));
            let fills_bits = marked.sites[id.site].parts.get(id.part).is_some_and(|part| part.shape.rows == 4);
            (id, Deferred { bits, sequence: fills_bits.then(|| ir::add_private(module, WORD)), frequency })
        };
        let deferred = deferred.into_iter().map(declare_deferred).collect();
        let mut private = || ir::add_private(module, WORD);
        let loops = marked.sites.iter().enumerate().filter(|(_, site)| site.role == SiteRole::Round);
        let iterations = loops.map(|(index, _)| (index, private())).collect();
        Self {
            log,
            word_type,
            bits_type,
            entry_type,
            first_entry: private(),
            sequence: private(),
            stored: private(),
            iterations,
            spare_entries: HashMap::new(),
            deferred,
            batches,
            batch: private(),
        }
    }

    /// Counts this fragment, which gives it a run of entries.
    fn claim_entries(&self, writer: &mut Writer) {
        let pointer = writer.member(self.log, 0);
        let one = writer.number(1);
        let fragment = writer.emit(Expression::AtomicResult { ty: self.word_type, comparison: false });
        writer.push(Statement::Atomic { pointer, fun: naga::AtomicFunction::Add, value: one, result: Some(fragment) });
        let fragment = if_below(writer, fragment, FRAGMENTS, FRAGMENTS);
        let first_entry = writer.with_number(fragment, Op::Multiply, ENTRIES);
        writer.set(self.first_entry, first_entry);
    }

    fn log_site(&mut self, writer: &mut Writer, marked: &MarkedModule, site: usize, value: Option<Value>) {
        let parts = &marked.sites[site].parts;
        let Some(value) = value.filter(|_| !parts.is_empty()) else {
            let count = match self.iterations.get(&site) {
                Some(&counter) => writer.increment(counter),
                None => writer.number(0),
            };
            let bits = writer.splat4(count);
            return self.append(writer, SitePart { site, part: 0 }, bits, effect::Scalar::U32);
        };
        for (index, part) in parts.iter().enumerate() {
            let scalar = part.shape.scalar;
            let bits =
                part_as_vec4(writer, value, part, self.bits_type, |writer, value| to_bits(writer, value, scalar));
            self.append(writer, SitePart { site, part: index }, bits, scalar);
        }
    }

    /// Logs `bits`, which stand for numbers of type `scalar`, at once or at the end.
    fn append(&mut self, writer: &mut Writer, id: SitePart, bits: Value, scalar: effect::Scalar) {
        let sequence = writer.increment(self.sequence);
        if let Some(&deferred) = self.deferred.get(&id) {
            return self.defer(writer, deferred, bits, sequence, scalar);
        }
        let spares_taken = self.deferred.len().next_multiple_of(self.batches) + self.spare_entries.len();
        let next_spare = (ORDERED_ENTRIES + spares_taken as u32).min(ENTRIES - 1);
        let spare = *self.spare_entries.entry(id).or_insert(next_spare);
        let stored_before = writer.get(self.stored);
        writer.increment(self.stored);
        let index = if_below(writer, stored_before, ORDERED_ENTRIES, spare);
        let id = writer.number(layout::encode(id));
        self.store(writer, index, LogEntry { bits, id, sequence });
    }

    /// Keeps a value in its variables. A NaN there is not overwritten, so that the first one can still be found.
    fn defer(
        &self,
        writer: &mut Writer,
        deferred: Deferred,
        mut bits: Value,
        mut sequence: Value,
        scalar: effect::Scalar,
    ) {
        if matches!(scalar, effect::Scalar::F32 | effect::Scalar::F16) && deferred.frequency == Frequency::Repeated {
            let (old_bits, old_sequence) = deferred.get(writer);
            let holds_nan = any_is_nan(writer, old_bits);
            bits = writer.select(holds_nan, old_bits, bits);
            sequence = writer.select(holds_nan, old_sequence, sequence);
        }
        deferred.set(writer, self.bits_type, bits, sequence);
    }

    /// Stores an entry at `index` among the fragment's own.
    fn store(&self, writer: &mut Writer, index: Value, entry: LogEntry) {
        let base = writer.member(self.log, 1);
        let first_entry = writer.get(self.first_entry);
        let index = writer.binary(first_entry, Op::Add, index);
        let pointer = writer.emit(Expression::Access { base, index });
        let components = vec![entry.bits, entry.id, entry.sequence];
        let value = writer.emit(Expression::Compose { ty: self.entry_type, components });
        writer.store(pointer, value);
    }

    fn store_deferred(&self, writer: &mut Writer) {
        if self.batches == 1 {
            let batch = writer.number(0);
            return self.store_batch(writer, batch);
        }
        writer.set_number(self.batch, 0);
        writer.repeat(|writer| {
            let batch = writer.get(self.batch);
            let is_done = writer.with_number(batch, Op::GreaterEqual, self.batches as u32);
            writer.break_when(is_done);
            self.store_batch(writer, batch);
            writer.increment(self.batch);
        });
    }

    /// Writes one store for each group of deferred values, which selects the group's value at index `batch`.
    fn store_batch(&self, writer: &mut Writer, batch: Value) {
        let is_batch: Vec<_> =
            (0..self.batches as u32).map(|index| writer.with_number(batch, Op::Equal, index)).collect();
        let all: Vec<_> = self.deferred.iter().collect();
        for (first_spare, group) in (ORDERED_ENTRIES..).step_by(self.batches).zip(all.chunks(self.batches)) {
            let zero = writer.number(0);
            let mut entry = LogEntry { bits: writer.splat4(zero), id: zero, sequence: zero };
            for (&(&id, deferred), &is_chosen) in group.iter().zip(&is_batch) {
                let (bits, sequence) = deferred.get(writer);
                let id = writer.number(layout::encode(id));
                entry = LogEntry {
                    bits: writer.select(is_chosen, bits, entry.bits),
                    id: writer.select(is_chosen, id, entry.id),
                    sequence: writer.select(is_chosen, sequence, entry.sequence),
                };
            }
            let index = writer.with_number(batch, Op::Add, first_spare);
            self.store(writer, index, entry);
        }
    }
}

/// Tests the bits of four floats, since a driver may assume that no float is a NaN.
fn any_is_nan(writer: &mut Writer, bits: Value) -> Value {
    let [without_sign, infinity] = [u32::MAX >> 1, f32::INFINITY.to_bits()].map(|number| {
        let number = writer.number(number);
        writer.splat4(number)
    });
    let magnitude = writer.binary(bits, Op::And, without_sign);
    let argument = writer.binary(magnitude, Op::Greater, infinity);
    writer.emit(Expression::Relational { fun: naga::RelationalFunction::Any, argument })
}

/// Returns a scalar or a vector as `u32`s. An `f16` is widened first, and a `bool` becomes 0 or 1.
fn to_bits(writer: &mut Writer, value: Value, scalar: effect::Scalar) -> Value {
    let expr = match scalar {
        effect::Scalar::Bool => return writer.convert(value, ScalarKind::Uint),
        effect::Scalar::F16 => writer.convert(value, ScalarKind::Float),
        _ => value,
    };
    writer.emit(Expression::As { expr, kind: ScalarKind::Uint, convert: None })
}

/// Returns `value` if it is below `limit`, and else `otherwise`.
fn if_below(writer: &mut Writer, value: Value, limit: u32, otherwise: u32) -> Value {
    let is_below = writer.with_number(value, Op::Less, limit);
    let otherwise = writer.number(otherwise);
    writer.select(is_below, value, otherwise)
}
