//! This module translates HLSL's intrinsic functions. Most are one of GLSL's, once their arguments have one shape.

use std::f64::consts::LOG10_2;

use super::convert::common_type;
use super::pass::HlslTranslator;
use super::texture;
use crate::dialect::c_like::builtin::is_listed;
use crate::dialect::c_like::constant;
use crate::dialect::c_like::types::{Scalar, Type};
use crate::dialect::c_like::value::{Purity, Value};

/// GLSL has these under the same names.
const SHARED: &str = "abs acos asin atan ceil clamp cos cosh cross degrees distance dot exp exp2 faceforward floor fma \
    fwidth isinf isnan length log log2 max min normalize pow radians reflect sin sinh smoothstep sqrt step tan tanh trunc";
const RENAMED: &[(&str, &str)] = &[
    ("atan2", "atan"),
    ("ddx", "dFdx"),
    ("ddx_coarse", "dFdx"),
    ("ddx_fine", "dFdx"),
    ("ddy", "dFdy"),
    ("ddy_coarse", "dFdy"),
    ("ddy_fine", "dFdy"),
    ("frac", "fract"),
    ("lerp", "mix"),
    ("round", "roundEven"),
    ("rsqrt", "inversesqrt"),
];
/// These take integers, and have the names of WGSL's functions beside them.
const OF_BITS: &[(&str, &str)] = &[
    ("countbits", "countOneBits"),
    ("firstbithigh", "firstLeadingBit"),
    ("firstbitlow", "firstTrailingBit"),
    ("reversebits", "reverseBits"),
];
/// These keep integers as they are. The rest make floats of them.
const KEEP_INTEGERS: &str = "abs asfloat asint asuint clamp f16tof32 mad max min sign";
const OTHERS: &str = "all any asfloat asint asuint clip determinant dst f16tof32 f32tof16 fmod frexp isfinite ldexp lit \
    log10 mad modf mul rcp refract saturate sign sincos transpose";

const LIT: &str =
    "return vec4f(1.0, max(n_dot_l, 0.0), select(pow(n_dot_h, m), 0.0, n_dot_l < 0.0 || n_dot_h < 0.0), 1.0);";

pub fn names() -> impl Iterator<Item = &'static str> {
    let listed = [SHARED, OTHERS, texture::NAMES].into_iter().flat_map(|list| list.split(' '));
    listed.chain(RENAMED.iter().chain(OF_BITS).map(|(name, _)| *name))
}

impl HlslTranslator<'_, '_> {
    /// Returns `None` if there is no such intrinsic, or none for these arguments.
    pub fn intrinsic(&mut self, name: &str, values: &[Value], written: &mut Vec<Value>) -> Option<Value> {
        let first_line = self.lines.len();
        let result = match (name, values) {
            (_, [Value { ty: Type::Sampler(_), .. }, ..]) => self.sampler_function(name, values),
            ("mul", [left, right]) => self.mul(left.clone(), right.clone()),
            ("transpose" | "determinant", _) => self.builtin(name, values, written),
            _ => self.of_any_shape(name, values, written),
        };
        if result.is_none() {
            self.lines.truncate(first_line);
        }
        result
    }

    /// Brings the arguments to one shape, and works on a matrix row by row.
    fn of_any_shape(&mut self, name: &str, values: &[Value], written: &mut Vec<Value>) -> Option<Value> {
        // The last arguments of these are scalars or outputs, whatever the shape of the others.
        let (shaped, others) = match (name, values.len()) {
            ("refract", 3) => values.split_at(2),
            ("modf" | "frexp", 2) | ("sincos", 3) => values.split_at(1),
            _ => (values, &[][..]),
        };
        let ty = common_type(shaped.iter().map(|value| &value.ty))?;
        let Type::Basic(scalar, size) = ty else { return self.of_rows(name, values, &ty) };
        let scalar = match name {
            "any" | "all" => Scalar::Bool,
            _ if OF_BITS.iter().any(|(known, _)| *known == name) => scalar.clamp(Scalar::Int, Scalar::Uint),
            _ if is_listed(KEEP_INTEGERS, name) => scalar.max(Scalar::Int),
            _ => Scalar::Float,
        };
        let size = match name {
            "cross" => {
                if size == 2 {
                    2
                } else {
                    3
                }
            }
            "lit" => 1,
            _ => size,
        };
        let fit = |(at, value): (usize, &Value)| {
            // WGSL mixes vectors by a scalar too, which reads better.
            value.clone().truncated(size).cast(scalar).splat(if (name, at) == ("lerp", 2) { 1 } else { size })
        };
        let mut values: Vec<_> = shaped.iter().enumerate().map(fit).collect();
        values.extend(others.iter().map(|value| value.clone().truncated(1).cast(Scalar::Float)));
        self.of_vectors(name, &values, written)
    }

    fn of_rows(&mut self, name: &str, values: &[Value], ty: &Type) -> Option<Value> {
        let (row_type, count) = ty.elements()?;
        let mut values = values.to_vec();
        self.make_calls(&mut values);
        let mut arguments = vec![Vec::new(); count];
        for value in values {
            let matrix = self.convert(value, ty);
            arguments.iter_mut().zip(self.repeatable(matrix).elements()).for_each(|(list, row)| list.push(row));
        }
        let rows =
            arguments.iter().map(|row| self.of_any_shape(name, row, &mut Vec::new())).collect::<Option<Vec<_>>>()?;
        match name {
            "any" | "all" => {
                self.builtin(name, &[Value::construct(Type::Basic(Scalar::Bool, count), &rows)], &mut Vec::new())
            }
            _ => rows.iter().all(|row| row.ty == row_type).then(|| Value::construct(ty.clone(), &rows)),
        }
    }

    /// The arguments are scalars or vectors, of the type that the intrinsic takes.
    fn of_vectors(&mut self, name: &str, values: &[Value], written: &mut Vec<Value>) -> Option<Value> {
        let ty = &values.first()?.ty;
        let &Type::Basic(scalar, size) = ty else { return None };
        let float = |number| Value::literal(Scalar::Float, number);
        let nothing = Value::new("", Type::Void, Purity::Immutable);
        match (name, values) {
            ("any" | "all", [only]) if size == 1 => Some(only.clone()),
            ("any" | "all" | "refract", _) => self.builtin(name, values, written),
            ("saturate", [_]) => Some(Value {
                numbers: constant::call(name, values),
                ..Value::call(name, values, ty.clone(), Purity::Constant)
            }),
            ("sign", [x]) if scalar == Scalar::Uint => Some(x.clone().cast(Scalar::Bool).cast(Scalar::Int)),
            ("sign", [_]) => Some(self.builtin(name, values, written)?.cast(Scalar::Int)),
            ("fmod", [x, y]) => self.hlsl_binary(x.clone(), "%", y.clone()),
            ("rcp", [x]) => self.hlsl_binary(float(1.0), "/", x.clone()),
            ("mad", [x, y, z]) => {
                let product = self.hlsl_binary(x.clone(), "*", y.clone())?;
                self.hlsl_binary(product, "+", z.clone())
            }
            ("log10", [_]) => {
                let bits = self.builtin("log2", values, written)?;
                self.hlsl_binary(bits, "*", float(LOG10_2))
            }
            ("ldexp", [x, _]) => {
                let scale = self.builtin("exp2", &values[1..], written)?;
                self.hlsl_binary(x.clone(), "*", scale)
            }
            ("isfinite", [x]) => Some(self.test_bits(name, x.clone(), size)),
            ("clip", [x]) => {
                let is_negative = self.hlsl_binary(x.clone(), "<", float(0.0))?;
                let is_negative = self.of_vectors("any", &[is_negative], written)?;
                self.line(format!("if {} {{ discard; }}", is_negative.text));
                Some(nothing)
            }
            ("sincos", [angle, _, _]) => {
                let angle = [self.store_if_mutable(angle.clone())];
                let results = [self.builtin("sin", &angle, written)?, self.builtin("cos", &angle, written)?];
                written.extend(results);
                Some(nothing)
            }
            ("modf", [x, _]) => self.builtin(name, &[x.clone(), x.clone()], written),
            ("frexp", [x, _]) => {
                let x = self.hide_constant(x);
                let parts = self.store(&Value::call(name, &[x], Type::Void, Purity::Immutable));
                written.push(parts.part(".exp", Type::Basic(Scalar::Int, size)));
                Some(parts.part(".fract", ty.clone()))
            }
            ("lit", [_, _, _]) => {
                Some(self.call_helper(name, &["n_dot_l", "n_dot_h", "m"], values, Type::floats(4), LIT))
            }
            ("dst", [_, _]) if size == 4 => {
                Some(self.call_helper(name, &["a", "b"], values, ty.clone(), "return vec4f(1.0, a.y * b.y, a.z, b.w);"))
            }
            ("asfloat" | "asint" | "asuint" | "f16tof32" | "f32tof16", [x]) => self.reinterpreted(name, x.clone()),
            (_, [x]) if let Some((_, wgsl)) = OF_BITS.iter().find(|(known, _)| *known == name) => {
                Some(Value::call(wgsl, &[self.hide_constant(x)], ty.clone(), Purity::Immutable))
            }
            _ if is_listed(SHARED, name) => self.builtin(name, values, written),
            _ => self.builtin(RENAMED.iter().find(|(known, _)| *known == name)?.1, values, written),
        }
    }

    /// Translates an intrinsic that reads the bits of a number as those of another kind.
    fn reinterpreted(&mut self, name: &str, value: Value) -> Option<Value> {
        let Type::Basic(scalar, size) = value.ty else { return None };
        let glsl = match (name, scalar) {
            ("asfloat", Scalar::Float) => return Some(value),
            ("asfloat", _) => "intBitsToFloat",
            ("asint", Scalar::Float) => "floatBitsToInt",
            ("asuint", Scalar::Float) => "floatBitsToUint",
            ("asint", _) => return Some(value.cast(Scalar::Int)),
            ("asuint", _) => return Some(value.cast(Scalar::Uint)),
            _ => {
                let (from, to, body) = match name {
                    "f16tof32" => (Scalar::Uint, Scalar::Float, "return unpack2x16float(x).x;"),
                    _ => (Scalar::Float, Scalar::Uint, "return pack2x16float(vec2f(x, 0.0));"),
                };
                let components = self.repeatable(value.cast(from)).elements().into_iter();
                let each = components.map(|x| self.call_helper(name, &["x"], &[x], Type::Basic(to, 1), body));
                return Some(Value::construct(Type::Basic(to, size), &each.collect::<Vec<_>>()));
            }
        };
        self.builtin(glsl, &[value], &mut Vec::new())
    }

    /// A row of HLSL is a column of WGSL, so the factors change places. Where their sizes differ, the longer is cut.
    fn mul(&mut self, left: Value, right: Value) -> Option<Value> {
        let mut factors = [left, right];
        if factors.iter().all(|factor| factor.purity == Purity::Effectful) {
            self.make_calls(&mut factors);
        }
        let [left, right] = factors;
        let (left, right) = match (&left.ty, &right.ty) {
            (Type::Basic(_, 1), _) | (_, Type::Basic(_, 1)) => return self.hlsl_binary(left, "*", right),
            (Type::Basic(..), Type::Basic(..)) => return self.of_any_shape("dot", &[left, right], &mut Vec::new()),
            (&Type::Matrix(_, columns), Type::Basic(..)) => (left, resized(right, columns)),
            (Type::Basic(..), &Type::Matrix(rows, _)) => (resized(left, rows), right),
            (&Type::Matrix(rows, inner), &Type::Matrix(other_inner, columns)) => {
                let inner = inner.min(other_inner);
                (self.convert(left, &Type::Matrix(rows, inner)), self.convert(right, &Type::Matrix(inner, columns)))
            }
            _ => return None,
        };
        self.matrix(right, "*", left)
    }
}

/// Cuts a vector or adds zeros to it. In a product, zeros do the same as cutting the matrix.
fn resized(vector: Value, size: usize) -> Value {
    let vector = vector.truncated(size).cast(Scalar::Float);
    match vector.ty {
        Type::Basic(_, given) if given < size => {
            Value::construct(Type::floats(size), &[vector, Value::literal(Scalar::Float, 0.0).splat(size - given)])
        }
        _ => vector,
    }
}
