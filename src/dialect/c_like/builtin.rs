//! This module translates calls of built-in functions, other than those for textures. It knows them by GLSL's names
//! and rules, and HLSL's intrinsics are put in those terms first.

use super::builtin_names::{COMPARISONS, Packing, comparison_operator};
use super::operator::infix;
use super::translator::{Language, Translator};
use super::types::{Scalar, Type};
use super::value::{Precedence, Purity, Value};
use super::{constant, texture};

/// WGSL has these functions of floats too. The lists are for one, two and three arguments.
const FLOAT_FUNCTIONS: [&str; 3] = [
    "radians degrees sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp log exp2 log2 sqrt inversesqrt \
     floor trunc round roundEven ceil fract length normalize dFdx dFdy fwidth",
    "pow atan step distance dot cross reflect mod",
    "mix smoothstep faceforward refract fma",
];
/// These are listed in the same way, and take integers as well.
const NUMBER_FUNCTIONS: [&str; 3] = ["abs sign", "min max", "clamp"];
/// The arguments of these functions may mix scalars with vectors.
const TAKES_SCALARS: &str = "min max clamp step mix smoothstep mod refract";
/// naga cannot work these out for a `const`.
const AT_RUN_TIME: &str = "mix smoothstep reflect refract faceForward dpdx dpdy fwidth";
const RENAMED: &[(&str, &str)] = &[
    ("inversesqrt", "inverseSqrt"),
    ("roundEven", "round"),
    ("faceforward", "faceForward"),
    ("dFdx", "dpdx"),
    ("dFdy", "dpdy"),
];
const OTHERS: &str = "any all not isnan isinf modf transpose determinant inverse matrixCompMult outerProduct \
    floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat";

pub fn is_listed(list: &str, name: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|word| word == name.as_bytes())
}

pub fn names() -> impl Iterator<Item = &'static str> {
    let listed = FLOAT_FUNCTIONS
        .iter()
        .chain(&NUMBER_FUNCTIONS)
        .chain(&[OTHERS, texture::NAMES])
        .flat_map(|list| list.split(' '));
    listed.chain(COMPARISONS.iter().map(|(name, _)| *name))
}

impl<L: Language> Translator<'_, L> {
    /// Works like [`Language::builtin`].
    pub fn builtin(&mut self, name: &str, values: &[Value], written: &mut Vec<Value>) -> Option<Value> {
        let mut values = values.to_vec();
        let numbers = constant::call(name, &values);
        let refused = constant::refused_argument(name, &values, numbers.is_some());
        let first_line = self.lines.len();
        if let Some(at) = refused.filter(|_| numbers.is_none()) {
            values[at] = self.hide_constant(&values[at]);
        }
        // A texture's further arguments, such as a bias, may be moved or left out.
        if let [Value { ty: Type::Sampler(_), .. }, _, further @ ..] = &values[..]
            && further.iter().any(|value| value.purity == Purity::Effectful)
        {
            self.make_calls(&mut values);
        }
        let Some(result) = self.builtin_call(name, &values, written) else {
            self.lines.truncate(first_line);
            return None;
        };
        Some(match numbers {
            Some(numbers) if refused.is_some() => Value::of_numbers(result.ty, &numbers),
            numbers => Value { numbers, ..result },
        })
    }

    fn builtin_call(&mut self, name: &str, values: &[Value], written: &mut Vec<Value>) -> Option<Value> {
        let types: Vec<_> = values.iter().map(|value| &value.ty).collect();
        let call = |function: &str, ty: Type| Value::call(function, values, ty, Purity::Immutable);
        let bitcast = |scalar, size| {
            let ty = Type::Basic(scalar, size);
            // An abstract number has no bits.
            let given = [Value::construct(types[0].clone(), values)];
            let given = if values[0].purity == Purity::Constant { &given } else { values };
            Value::call(&format!("bitcast<{}>", ty.wgsl()), given, ty, Purity::Immutable)
        };
        Some(match (name, &types[..]) {
            (_, [Type::Sampler(_), ..]) => return self.texture(name, values),
            ("st_assert", [Type::Basic(Scalar::Bool, 1), ..]) => Value::new("", Type::Void, Purity::Immutable),
            ("any" | "all", [Type::Basic(Scalar::Bool, _)]) => call(name, Type::BOOL),
            ("not", [Type::Basic(Scalar::Bool, _)]) => values[0].negated_condition(),
            ("mix", &[ty @ Type::Basic(_, size), other, Type::Basic(Scalar::Bool, count)]) => {
                return (ty == other && size == count).then(|| call("select", ty.clone()));
            }
            ("floatBitsToInt", [Type::Basic(Scalar::Float, size)]) => bitcast(Scalar::Int, *size),
            ("floatBitsToUint", [Type::Basic(Scalar::Float, size)]) => bitcast(Scalar::Uint, *size),
            ("intBitsToFloat" | "uintBitsToFloat", [Type::Basic(Scalar::Int | Scalar::Uint, size)]) => {
                bitcast(Scalar::Float, *size)
            }
            ("isnan" | "isinf", &[&Type::Basic(Scalar::Float, size)]) => self.test_bits(name, values[0].clone(), size),
            ("modf", &[ty @ Type::Basic(Scalar::Float, _), whole]) if ty == whole => {
                let given = self.store(&values[0]);
                let parts = self.store(&Value::call("modf", &[given], Type::Void, Purity::Immutable)).text;
                let part = |name: &str| Value::new(format!("{parts}.{name}"), ty.clone(), Purity::Immutable);
                written.push(part("whole"));
                part("fract")
            }
            ("transpose", [Type::Matrix(columns, rows)]) => call("transpose", Type::Matrix(*rows, *columns)),
            ("determinant", [Type::Matrix(columns, rows)]) if columns == rows => call("determinant", Type::FLOAT),
            ("inverse", &[ty @ Type::Matrix(columns, rows)]) if columns == rows => {
                self.call_helper("inverse", &["m"], values, ty.clone(), INVERSES[columns - 2])
            }
            ("matrixCompMult", &[ty @ Type::Matrix(..), other]) if ty == other => {
                self.by_column(values[0].clone(), "*", values[1].clone(), ty.clone())?
            }
            ("outerProduct", [Type::Basic(Scalar::Float, rows @ 2..), Type::Basic(Scalar::Float, columns @ 2..)]) => {
                let [column, row] = self.repeatable_pair([values[0].clone(), values[1].clone()]);
                let scaled = row.elements().into_iter().map(|by| infix(column.clone(), "*", by, column.ty.clone()));
                Value::construct(Type::Matrix(*columns, *rows), &scaled.collect::<Vec<_>>())
            }
            (name, _) => packing(name, values)
                .or_else(|| comparison(name, values))
                .or_else(|| self.math_function(name, values))?,
        })
    }

    /// Writes `isnan`, `isinf` or `isfinite` as a test of the bits, since a compiler may assume that floats are finite.
    pub fn test_bits(&mut self, name: &str, value: Value, size: usize) -> Value {
        let bits = Type::Basic(Scalar::Uint, size).wgsl();
        let test = match name {
            "isnan" => ">",
            "isinf" => "==",
            _ => "<",
        };
        let body = format!("return (bitcast<{bits}>(x) & {bits}(0x7fffffff)) {test} {bits}(0x7f800000);");
        self.call_helper(name, &["x"], &[value], Type::Basic(Scalar::Bool, size), &body)
    }

    /// Calls a function of our own, of which there is one for each type of first argument.
    pub fn call_helper(
        &mut self,
        name: &str,
        parameters: &[&str],
        values: &[Value],
        returns: Type,
        body: &str,
    ) -> Value {
        let list = parameters.iter().zip(values).map(|(name, value)| format!("{name}: {}", value.ty.wgsl()));
        let list = list.collect::<Vec<_>>().join(", ");
        let body = body.replace('\n', "\n    ");
        let definition = format!("fn $({list}) -> {} {{\n    {body}\n}}", returns.wgsl());
        let helper = self.module.helper(&format!("{name}_{}", values[0].ty.wgsl()), &definition);
        Value::call(&helper, values, returns, Purity::Immutable)
    }

    fn math_function(&mut self, name: &str, values: &[Value]) -> Option<Value> {
        let list_index = values.len().checked_sub(1).filter(|&index| index < FLOAT_FUNCTIONS.len())?;
        let shape = |value: &Value| match value.ty {
            Type::Basic(scalar, size) if scalar > Scalar::Bool => Some((scalar, size)),
            _ => None,
        };
        let shapes = values.iter().map(shape).collect::<Option<Vec<_>>>()?;
        let size = shapes.iter().map(|&(_, size)| size).max()?;
        let scalar = match shapes.iter().map(|&(scalar, _)| scalar).max()? {
            scalar if is_listed(NUMBER_FUNCTIONS[list_index], name) => scalar,
            _ => is_listed(FLOAT_FUNCTIONS[list_index], name).then_some(Scalar::Float)?,
        };
        let is_fit = |&(_, own): &(Scalar, usize)| own == size || own == 1 && is_listed(TAKES_SCALARS, name);
        if !shapes.iter().all(is_fit) || name == "cross" && size != 3 || name == "refract" && shapes[2].1 > 1 {
            return None;
        }
        let spread = |(at, value): (usize, &Value)| {
            value.clone().cast(scalar).splat(if at == 2 && matches!(name, "mix" | "refract") { 1 } else { size })
        };
        let mut values: Vec<Value> = values.iter().enumerate().map(spread).collect();
        let mut ty = Type::Basic(scalar, size);
        let function = match (name, size) {
            ("mod", _) => {
                return Some(self.call_helper("mod", &["x", "y"], &values, ty, "return x - y * floor(x / y);"));
            }
            ("dot", 1) => return Some(infix(values.remove(0), "*", values.remove(0), ty)),
            ("reflect" | "refract" | "faceforward", 1) => {
                let zero = Value::literal(Scalar::Float, 0.0);
                for value in values.iter_mut().take(if name == "refract" { 2 } else { 3 }) {
                    *value = Value::construct(Type::floats(2), &[value.clone(), zero.clone()]);
                }
                return Some(self.math_function(name, &values)?.swizzle(&[0]));
            }
            ("normalize", 1) => "sign",
            ("atan", _) if values.len() == 2 => "atan2",
            _ => RENAMED.iter().find(|(glsl, _)| *glsl == name).map_or(name, |(_, wgsl)| wgsl),
        };
        if matches!(function, "length" | "distance" | "dot") {
            ty = Type::FLOAT;
        }
        let is_at_run_time = is_listed(AT_RUN_TIME, function);
        if is_at_run_time && values.iter().all(|value| value.purity == Purity::Constant) {
            // naga cannot give abstract numbers a type in a call that it cannot work out.
            values[0] = Value::construct(values[0].ty.clone(), &values[..1]);
        }
        let least = if is_at_run_time { Purity::Immutable } else { Purity::Constant };
        let result = Value::call(function, &values, ty, least);
        self.module.takes_derivatives |= matches!(function, "dpdx" | "dpdy" | "fwidth");
        Some(match function {
            "dpdy" if self.language.has_y_up() => {
                Value { text: format!("-{}", result.text), precedence: Precedence::Unary, ..result }
            }
            _ => result,
        })
    }
}

fn comparison(name: &str, values: &[Value]) -> Option<Value> {
    let operator = comparison_operator(name)?;
    let [left, right] = values else { return None };
    let (&Type::Basic(a, size), &Type::Basic(b, other)) = (&left.ty, &right.ty) else { return None };
    let [left, right] = [left, right].map(|side| side.clone().cast(a.max(b)));
    (size == other).then(|| infix(left, operator, right, Type::Basic(Scalar::Bool, size)))
}

fn packing(name: &str, values: &[Value]) -> Option<Value> {
    let (prefix, kind) = name.split_once("pack")?;
    let [value] = values else { return None };
    let Packing { wgsl, size } = Packing::named(kind)?;
    let (from, to) = match prefix {
        "" => (Type::floats(size), Type::Basic(Scalar::Uint, 1)),
        "un" => (Type::Basic(Scalar::Uint, 1), Type::floats(size)),
        _ => return None,
    };
    Some(Value::call(&format!("{prefix}pack{wgsl}"), &[value.clone().converted(&from)?], to, Purity::Immutable))
}

const INVERSES: [&str; 3] = [
    "return mat2x2f(m[1].y, -m[0].y, -m[1].x, m[0].x) * (1.0 / determinant(m));",
    "return transpose(mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))) * (1.0 / determinant(m));",
    "let s = cross(m[0].xyz, m[1].xyz);
let t = cross(m[2].xyz, m[3].xyz);
let u = m[0].xyz * m[1].w - m[1].xyz * m[0].w;
let v = m[2].xyz * m[3].w - m[3].xyz * m[2].w;
return transpose(mat4x4f(
    vec4f(cross(m[1].xyz, v) + t * m[1].w, -dot(m[1].xyz, t)),
    vec4f(cross(v, m[0].xyz) - t * m[0].w, dot(m[0].xyz, t)),
    vec4f(cross(m[3].xyz, u) + s * m[3].w, -dot(m[3].xyz, s)),
    vec4f(cross(u, m[2].xyz) - s * m[2].w, dot(m[2].xyz, s)),
)) * (1.0 / (dot(s, v) + dot(t, u)));",
];
