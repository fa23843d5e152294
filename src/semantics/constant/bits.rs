//! WGSL's built-in functions on bits, for constants: casts, fields, packing and unpacking.

use half::f16;

use super::value::{Number, Numeric};
use crate::semantics::{Scalar, Shape, Type};

pub fn bitcast(value: &Numeric, ty: &Type) -> Option<Numeric> {
    let Type::Numeric(shape, scalar) = *ty else { return None };
    // An abstract integer that is too large for an `i32` may still be the bits of a `u32`.
    let value = value.converted(value.scalar.concrete()).or_else(|| value.converted(Scalar::U32))?;
    let mut bytes = Vec::new();
    for number in &value.numbers {
        match value.scalar {
            Scalar::F16 => bytes.extend(f16::from_f64(number.float()).to_le_bytes()),
            Scalar::F32 => bytes.extend((number.float() as f32).to_le_bytes()),
            Scalar::I32 | Scalar::U32 => bytes.extend((number.int() as u32).to_le_bytes()),
            _ => return None,
        }
    }
    let width = if scalar == Scalar::F16 { 2 } else { 4 };
    let numbers = bytes.chunks(width).map(|bytes| match (scalar, bytes) {
        (Scalar::F16, &[a, b]) => Some(Number::Float(f16::from_le_bytes([a, b]).into())),
        (Scalar::F32, &[a, b, c, d]) => Some(Number::Float(f32::from_le_bytes([a, b, c, d]).into())),
        (Scalar::I32 | Scalar::U32, &[a, b, c, d]) => Some(Number::Int(u32::from_le_bytes([a, b, c, d]).into())),
        _ => None,
    });
    Numeric::new(shape, scalar, numbers.collect::<Option<Vec<_>>>()?)
}

pub fn call(name: &str, arguments: &[Numeric]) -> Option<Numeric> {
    match (name, arguments) {
        ("extractBits", [value, offset, count]) => extract(value, Field::new(offset, count)?),
        ("insertBits", [_, _, offset, count]) => insert(&arguments[..2], Field::new(offset, count)?),
        (_, [value]) if name.starts_with("pack") => pack(&name["pack".len()..], value),
        (_, [value]) if name.starts_with("unpack") => unpack(&name["unpack".len()..], value),
        (_, [value]) => count(name, &as_integers(value)?),
        _ => None,
    }
}

fn as_integers(value: &Numeric) -> Option<Numeric> {
    value.converted(value.scalar.concrete()).filter(|value| value.scalar.is_integer())
}

fn as_word(value: &Numeric) -> Option<i64> {
    Some(value.converted(Scalar::U32).filter(|value| value.shape == Shape::Scalar)?.numbers[0].int())
}

fn count(name: &str, value: &Numeric) -> Option<Numeric> {
    let of = |whole: i64| {
        let bits = whole as u32;
        Some(match name {
            "countOneBits" => bits.count_ones().into(),
            "countLeadingZeros" => bits.leading_zeros().into(),
            "countTrailingZeros" => bits.trailing_zeros().into(),
            "reverseBits" => bits.reverse_bits().into(),
            "firstLeadingBit" => 31 - i64::from(if whole < 0 { bits.leading_ones() } else { bits.leading_zeros() }),
            "firstTrailingBit" if bits == 0 => -1,
            "firstTrailingBit" => bits.trailing_zeros().into(),
            _ => return None,
        })
    };
    Numeric::of_ints(value.shape, value.scalar, value.ints().into_iter().map(of).collect::<Option<Vec<_>>>()?)
}

/// A run of bits in a 32-bit word.
#[derive(Clone, Copy)]
struct Field {
    offset: i64,
    count: i64,
}

impl Field {
    fn new(offset: &Numeric, count: &Numeric) -> Option<Self> {
        let field = Self { offset: as_word(offset)?, count: as_word(count)? };
        (field.offset + field.count <= 32).then_some(field)
    }

    fn read(self, word: i64, is_signed: bool) -> i64 {
        let bits = word >> self.offset & ((1 << self.count) - 1);
        let is_negative = is_signed && self.count > 0 && bits >> (self.count - 1) == 1;
        if is_negative { bits - (1 << self.count) } else { bits }
    }

    fn write(self, word: i64, bits: i64) -> i64 {
        let mask = ((1 << self.count) - 1) << self.offset;
        word & !mask | bits << self.offset & mask
    }
}

fn extract(value: &Numeric, field: Field) -> Option<Numeric> {
    let value = as_integers(value)?;
    let fields = value.ints().into_iter().map(|word| field.read(word, value.scalar == Scalar::I32));
    Numeric::of_ints(value.shape, value.scalar, fields)
}

fn insert(values: &[Numeric], field: Field) -> Option<Numeric> {
    let values = Numeric::unified(values, None)?;
    let words = as_integers(&values[0])?;
    let inserted = as_integers(&values[1]).filter(|inserted| inserted.shape == words.shape)?;
    let pairs = words.ints().into_iter().zip(inserted.ints());
    Numeric::of_ints(words.shape, words.scalar, pairs.map(|(word, bits)| field.write(word, bits)))
}

/// The fields of a word in a layout such as `4x8unorm`, and how each is encoded.
fn fields(layout: &str) -> Option<(Vec<Field>, &str)> {
    let (count, encoding) = match (layout.strip_prefix("4x"), layout.strip_prefix("2x16")) {
        (Some(encoding), _) => (8, encoding.strip_prefix('8').unwrap_or(encoding)),
        (_, encoding) => (16, encoding?),
    };
    Some(((0..32 / count).map(|index| Field { offset: index * count, count }).collect(), encoding))
}

fn pack(layout: &str, value: &Numeric) -> Option<Numeric> {
    let (fields, encoding) = fields(layout)?;
    let scalar = match encoding {
        "I8" | "I8Clamp" => Scalar::I32,
        "U8" | "U8Clamp" => Scalar::U32,
        _ => Scalar::F32,
    };
    let value = value.converted(scalar).filter(|value| value.shape == Shape::Vector(fields.len()))?;
    let mut word = 0;
    for (field, number) in fields.into_iter().zip(value.numbers) {
        let share = number.float() as f32;
        let scaled = |least: f32, bits: i64| (0.5 + ((1 << bits) - 1) as f32 * share.clamp(least, 1.0)).floor();
        let bits = match (encoding, field.count) {
            ("snorm", count) => scaled(-1.0, count - 1) as i64,
            ("unorm", count) => scaled(0.0, count) as i64,
            ("float", 16) => Some(f16::from_f64(number.float())).filter(|half| half.is_finite())?.to_bits().into(),
            ("I8" | "U8", 8) => number.int(),
            ("I8Clamp", 8) => number.int().clamp(-128, 127),
            ("U8Clamp", 8) => number.int().min(255),
            _ => return None,
        };
        word = field.write(word, bits);
    }
    Numeric::of_ints(Shape::Scalar, Scalar::U32, [word])
}

pub fn unpack(layout: &str, value: &Numeric) -> Option<Numeric> {
    let (fields, encoding) = fields(layout)?;
    let word = as_word(value)?;
    let shape = Shape::Vector(fields.len());
    let count = fields[0].count;
    let parts = fields.iter().map(|field| field.read(word, matches!(encoding, "snorm" | "I8")));
    let share = |part: i64, bits: i64| (part as f64 / ((1 << bits) - 1) as f64).max(-1.0);
    match (encoding, count) {
        ("I8", 8) => Numeric::of_ints(shape, Scalar::I32, parts),
        ("U8", 8) => Numeric::of_ints(shape, Scalar::U32, parts),
        ("snorm", _) => Numeric::of_floats(shape, Scalar::F32, parts.map(|part| share(part, count - 1))),
        ("unorm", _) => Numeric::of_floats(shape, Scalar::F32, parts.map(|part| share(part, count))),
        ("float", 16) => Numeric::of_floats(shape, Scalar::F32, parts.map(|part| f16::from_bits(part as u16).into())),
        _ => None,
    }
}

/// `layout` is what follows `pack` in the name of WGSL's function, such as `4x8unorm`.
pub fn pack_floats(layout: &str, floats: &[f64]) -> Option<u32> {
    let value = Numeric::of_floats(Shape::Vector(floats.len()), Scalar::F32, floats.iter().copied())?;
    Some(pack(layout, &value)?.numbers[0].int() as u32)
}

pub fn unpack_floats(layout: &str, word: u32) -> Option<Vec<f64>> {
    Some(unpack(layout, &Numeric::of_ints(Shape::Scalar, Scalar::U32, [word.into()])?)?.floats())
}
