//! This module declares variables, and loads and stores through pointers.

use naga::{Handle, ScalarKind, Type};

use super::shape::{Layout, Shape};
use super::state::{ComputedOffset, Data, Lowering, MISTYPED, Place, Pointer};
use crate::bytecode::encode::HEADER_WORDS;
use crate::bytecode::graph::Value;
use crate::bytecode::operation::Operation;
use crate::bytecode::resource::{Read, ReadMode, SlotKind};
use crate::bytecode::unsupported::{Result, Unsupported};

impl Lowering<'_> {
    /// Makes room for a variable, and gives it its first value.
    pub fn declare(&mut self, ty: Handle<Type>, is_stored_in_parts: bool, first: Option<Data>) -> Result<Pointer> {
        let shape = self.shapes.of(ty);
        let words = self.shapes.words(shape);
        self.spend(words as usize)?;
        let pointer;
        let mut holds_zeros = true;
        if is_stored_in_parts && self.shapes.has_array(ty) {
            pointer = Pointer::new(shape, Place::Memory, self.memory_in_use);
            holds_zeros = self.memory_in_use == self.memory_words && self.builder.loop_headers.is_empty();
            self.memory_in_use += words;
            self.memory_words = self.memory_words.max(self.memory_in_use);
        } else {
            pointer = Pointer::new(shape, Place::Variables, self.builder.variables.len() as u32);
            self.builder.variables.resize((pointer.offset + words) as usize, self.builder.zero);
        }
        if first.is_some() || !holds_zeros {
            let first = first.map_or_else(|| self.zeros(shape), Ok)?;
            self.store(pointer, first)?;
        }
        Ok(pointer)
    }

    pub fn part_at(&self, pointer: Pointer, index: u32) -> Pointer {
        let (shape, offset) = self.shapes.part(pointer.shape, index, pointer.place.layout());
        Pointer { shape, offset: pointer.offset.wrapping_add(offset), ..pointer }
    }

    /// As in an exact build, an index that is out of range means the last element.
    pub fn element_at(&mut self, pointer: Pointer, mut index: Value) -> Result<Pointer> {
        if let Some(index) = self.builder.graph.constant(index) {
            return Ok(self.part_at(pointer, index));
        }
        let elements = self.shapes.elements(pointer.shape, pointer.place.layout()).ok_or(MISTYPED)?;
        let last = elements.count.map(|count| count - 1);
        if let Some(last) = last {
            let last = self.builder.word(last);
            index = self.builder.binary(Operation::MinimumUint, index, last);
        }
        let before = pointer.computed.unwrap_or(ComputedOffset { value: self.builder.zero, step: 0, largest: 0 });
        let stride = self.builder.word(elements.stride);
        let computed = ComputedOffset {
            value: self.builder.multiply_add_int(index, stride, before.value),
            step: greatest_common_divisor(before.step, elements.stride),
            largest: before.largest + last.unwrap_or(0) * elements.stride,
        };
        Ok(Pointer { shape: elements.shape, computed: Some(computed), ..pointer })
    }

    pub fn load(&mut self, pointer: Pointer) -> Result<Data> {
        let words = self.shapes.words(pointer.shape);
        self.spend(words as usize)?;
        match (pointer.place, pointer.computed) {
            (Place::Zeros, _) => return self.zeros(pointer.shape),
            (Place::Words, None) => return Ok(Data { shape: pointer.shape, start: pointer.offset }),
            (Place::Variables, None) => {
                let start = self.words.len() as u32;
                self.words.extend(&self.builder.variables[pointer.offset as usize..][..words as usize]);
                return Ok(Data { shape: pointer.shape, start });
            }
            _ => {}
        }

        let mut offsets = Vec::new();
        match pointer.place.layout() {
            Layout::Packed => offsets.extend(0..words),
            Layout::Buffer => self.shapes.list_buffer_offsets(pointer.shape, 0, &mut offsets),
        }
        let computed = pointer.computed.map_or(self.builder.zero, |computed| computed.value);
        let load_each = |lowering: &mut Self, start: u32, load: &dyn Fn(&mut Self, Value) -> Value| {
            lowering.make(pointer.shape, |lowering, index| {
                let offset = lowering.builder.word(start.wrapping_add(offsets[index as usize]));
                load(lowering, offset)
            })
        };
        match (pointer.place, pointer.computed) {
            (Place::Memory, _) => Ok(load_each(self, pointer.offset, &|lowering, offset| {
                lowering.builder.binary(Operation::Load, computed, offset)
            })),
            (Place::Buffer(binding), _) => {
                let read = Read { slot: self.slots.assign(SlotKind::Buffer, binding, None)?, mode: ReadMode::Load };
                Ok(load_each(self, pointer.offset, &|lowering, offset| {
                    lowering.read(read, &[Value::UNUSED, computed, offset])[0]
                }))
            }
            (_, None) => Ok(self.make(pointer.shape, |lowering, index| {
                lowering.known_word(pointer.place, pointer.offset + offsets[index as usize])
            })),
            (_, Some(range)) => {
                let reach = range.largest + offsets.last().map_or(0, |last| last + 1);
                self.spend(reach as usize)?;
                let candidates: Vec<_> =
                    (0..reach).map(|word| self.known_word(pointer.place, pointer.offset + word)).collect();
                if !candidates.iter().all(|&word| self.builder.graph.is_immediate(word)) {
                    return Ok(self.choose(pointer.shape, &candidates, &offsets, range));
                }
                let start = self.table(candidates);
                Ok(load_each(self, start, &|lowering, offset| {
                    lowering.builder.binary(Operation::LoadTable, computed, offset)
                }))
            }
        }
    }

    /// Returns a word that takes no instruction to load.
    fn known_word(&mut self, place: Place, offset: u32) -> Value {
        match place {
            Place::Uniform(binding) => self.builder.uniform(binding, offset),
            Place::Variables => self.builder.variables[offset as usize],
            _ => self.words[offset as usize],
        }
    }

    /// Returns the index of the first word of a table with these contents.
    fn table(&mut self, contents: Vec<Value>) -> u32 {
        let tables = &mut self.builder.graph.tables;
        *self.tables.entry(contents).or_insert_with_key(|contents| {
            tables.extend(contents);
            (HEADER_WORDS + tables.len() - contents.len()) as u32
        })
    }

    /// Picks a value from registers by comparing its offset with each that it may have.
    fn choose(&mut self, shape: Shape, candidates: &[Value], offsets: &[u32], range: ComputedOffset) -> Data {
        self.make(shape, |lowering, index| {
            let candidates = &candidates[offsets[index as usize] as usize..];
            possible_offsets(range).skip(1).fold(candidates[0], |chosen, offset| {
                let is_there = lowering.is_offset(range, offset);
                lowering.builder.select(is_there, candidates[offset as usize], chosen)
            })
        })
    }

    fn is_offset(&mut self, computed: ComputedOffset, offset: u32) -> Value {
        let offset = self.builder.word(offset);
        self.builder.binary(Operation::EqualBits, computed.value, offset)
    }

    pub fn store(&mut self, pointer: Pointer, data: Data) -> Result<()> {
        let words = self.shapes.words(data.shape);
        self.spend(words as usize)?;
        for index in 0..words {
            let word = self.words[(data.start + index) as usize];
            let offset = pointer.offset + index;
            match (pointer.place, pointer.computed) {
                (Place::Variables, None) => self.builder.variables[offset as usize] = word,
                (Place::Variables, Some(range)) => {
                    for further in possible_offsets(range) {
                        let is_there = self.is_offset(range, further);
                        let variable = (offset + further) as usize;
                        self.builder.variables[variable] =
                            self.builder.select(is_there, word, self.builder.variables[variable]);
                    }
                }
                (Place::Memory, computed) => {
                    let computed = computed.map_or(self.builder.zero, |computed| computed.value);
                    let offset = self.builder.word(offset);
                    self.builder.apply(Operation::Store, [word, computed, offset]);
                }
                _ => return Err(Unsupported::WritesResource),
            }
        }
        Ok(())
    }

    /// Returns the length of the array that fills the rest of a buffer.
    pub fn array_length(&mut self, array: Pointer) -> Result<Data> {
        let Place::Buffer(binding) = array.place else { return Err(MISTYPED) };
        let stride = self.shapes.elements(array.shape, Layout::Buffer).ok_or(MISTYPED)?.stride;
        let read = Read { slot: self.slots.assign(SlotKind::Buffer, binding, None)?, mode: ReadMode::Size };
        let [words_in_buffer, ..] = self.read(read, &[]);
        let [offset, stride] = [array.offset, stride].map(|number| self.builder.word(number));
        let words_in_array = self.builder.subtract_int(words_in_buffer, offset);
        let length = self.builder.binary(Operation::DivideUint, words_in_array, stride);
        Ok(self.scalar(ScalarKind::Uint, length))
    }
}

fn possible_offsets(computed: ComputedOffset) -> impl Iterator<Item = u32> {
    (0..=computed.largest).step_by(computed.step.max(1) as usize)
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
