//! This module writes calls of WGSL's built-in functions on numbers.

use anyhow::{Result, bail};

use super::code::{Code, Precedence};
use super::expression::scalar_of;
use super::target::Target;
use super::writer::Writer;
use crate::semantics::{Scalar, Shape, Type};
use crate::syntax::ExpressionId;

/// Both languages have these under the same names.
const SAME: &str = "abs acos all any asin atan ceil clamp cos cosh cross degrees determinant distance dot exp exp2 floor
    length log log2 max min normalize pow radians reflect refract sin sinh smoothstep sqrt step tan tanh transpose trunc";

/// Each row has WGSL's name, HLSL's and GLSL's. An empty one is missing there.
const RENAMED: &[[&str; 3]] = &[
    ["acosh", "", "acosh"],
    ["asinh", "", "asinh"],
    ["atan2", "atan2", "atan"],
    ["atanh", "", "atanh"],
    ["dpdx", "ddx", "dFdx"],
    ["dpdxCoarse", "ddx_coarse", "dFdx"],
    ["dpdxFine", "ddx_fine", ""],
    ["dpdy", "ddy", "dFdy"],
    ["dpdyCoarse", "ddy_coarse", "dFdy"],
    ["dpdyFine", "ddy_fine", ""],
    ["faceForward", "faceforward", "faceforward"],
    ["fma", "mad", ""],
    ["fract", "frac", "fract"],
    ["fwidth", "fwidth", "fwidth"],
    ["fwidthCoarse", "fwidth", "fwidth"],
    ["inverseSqrt", "rsqrt", "inversesqrt"],
    ["mix", "lerp", "mix"],
    ["round", "round", "roundEven"],
    ["saturate", "saturate", ""],
    ["sign", "", "sign"],
];

impl<'t> Writer<'t> {
    /// `shape` and `scalar` are those of the result.
    pub(super) fn builtin(&mut self, name: &str, given: &[ExpressionId], shape: Shape, scalar: Scalar) -> Result<Code> {
        let first = given.first().map(|&first| self.type_of(first)).transpose()?;
        let Some(Type::Numeric(first_shape, first_scalar)) = first else { bail!("`{name}`") };
        match (name, given) {
            ("select", &[otherwise, then, condition]) => {
                return self.select([otherwise, then, condition], shape, scalar);
            }
            ("bitcast", &[argument]) => return self.bitcast(argument, shape, scalar),
            _ if name.starts_with("dpd") || name.starts_with("fwidth") => self.derive(),
            _ => {}
        }
        let mut arguments = self.arguments(given, scalar)?;
        let target = self.target;
        let ty = target.numeric(shape, scalar);
        let renamed = RENAMED.iter().find(|row| row[0] == name).map(|row| target.either(row[1], row[2]));
        let mut formula = |parameters: &str, value: &str| {
            let parameters: Vec<_> = parameters.split(' ').map(|parameter| format!("{ty} {parameter}")).collect();
            self.helper(name, &ty, |_, name| {
                Ok(format!("{ty} {name}({}) {{ return {value}; }}", parameters.join(", ")))
            })
        };
        let function = match (name, renamed) {
            ("all" | "any", _) if first_shape == Shape::Scalar => {
                return Ok(arguments.remove(0).at_least(Precedence::Prefix));
            }
            ("abs", _) if scalar == Scalar::U32 => return Ok(arguments.remove(0).at_least(Precedence::Prefix)),
            ("dot", _) if target == Target::Glsl && !scalar.is_float() => bail!("`dot` of integers"),
            (_, Some(renamed)) if !renamed.is_empty() => renamed.into(),
            _ if SAME.split_whitespace().any(|same| same == name) => name.into(),
            // HLSL's gives an integer.
            ("sign", _) => return Ok(Code::call(&ty, &[Code::call("sign", &arguments)])),
            ("saturate", _) => {
                arguments.extend(["0.0", "1.0"].map(Code::primary));
                "clamp".into()
            }
            ("fma", _) => formula("a b c", "a * b + c")?,
            ("asinh", _) => formula("x", "log(x + sqrt(x * x + 1.0))")?,
            ("acosh", _) => formula("x", "log(x + sqrt(x * x - 1.0))")?,
            ("atanh", _) => formula("x", "0.5 * log((1.0 + x) / (1.0 - x))")?,
            ("countOneBits" | "reverseBits", _) if target == Target::Hlsl && first_scalar == Scalar::U32 => {
                if name == "countOneBits" { "countbits" } else { "reversebits" }.into()
            }
            _ => bail!("`{name}`"),
        };
        Ok(Code::call(&function, &arguments))
    }

    /// Says that the current piece takes a derivative.
    pub(super) fn derive(&mut self) {
        self.draft.piece.traits.derives = true;
        self.bind_to_stage();
    }

    /// `?:` works out only one side, which shows where a side writes or takes a derivative. A function then gets both.
    fn select(&mut self, given: [ExpressionId; 3], shape: Shape, scalar: Scalar) -> Result<Code> {
        let Type::Numeric(condition_shape, _) = self.type_of(given[2])? else { bail!("`select`") };
        let (arguments, traits) = self.observe(|writer| writer.arguments(&given, scalar))?;
        let by_components = self.target == Target::Glsl && condition_shape != Shape::Scalar;
        if by_components && scalar.is_float() {
            return Ok(Code::call("mix", &arguments));
        }
        if !by_components && !traits.writes && !traits.derives {
            let [otherwise, then, condition] =
                [0, 1, 2].map(|at| arguments[at].clone().at_least(Precedence::Binary).text);
            return Ok(Code::new(format!("{condition} ? {then} : {otherwise}"), Precedence::Conditional));
        }
        let ty = self.target.numeric(shape, scalar);
        let parameters = format!("{ty} a, {ty} b, {} takes_b", self.target.numeric(condition_shape, Scalar::Bool));
        let function = self.helper("select", &parameters, |_, name| {
            let components =
                "xyzw".chars().take(shape.components()).map(|it| format!("takes_b.{it} ? b.{it} : a.{it}"));
            let each = format!("{ty}({})", components.collect::<Vec<_>>().join(", "));
            Ok(format!(
                "{ty} {name}({parameters}) {{ return {}; }}",
                if by_components { &each } else { "takes_b ? b : a" }
            ))
        })?;
        Ok(Code::call(&function, &arguments))
    }

    fn bitcast(&mut self, argument: ExpressionId, shape: Shape, scalar: Scalar) -> Result<Code> {
        let own = scalar_of(&self.type_of(argument)?);
        let from = if own == Scalar::AbstractInt && scalar == Scalar::U32 { scalar } else { own.concrete() };
        let value = self.expression(argument, from)?;
        let function = match (self.target, from, scalar) {
            _ if from == scalar => return Ok(value.at_least(Precedence::Prefix)),
            (Target::Hlsl, ..) => format!("as{}", self.target.numeric(Shape::Scalar, scalar)),
            (_, Scalar::F32, Scalar::I32) => "floatBitsToInt".into(),
            (_, Scalar::F32, _) => "floatBitsToUint".into(),
            (_, Scalar::I32, Scalar::F32) => "intBitsToFloat".into(),
            (_, _, Scalar::F32) => "uintBitsToFloat".into(),
            _ => self.target.numeric(shape, scalar),
        };
        Ok(Code::call(&function, &[value]))
    }

    pub(super) fn barrier(&mut self, name: &str) -> Code {
        self.draft.piece.traits.writes = true;
        self.bind_to_stage();
        Code::primary(match name {
            "workgroupBarrier" => {
                self.target.either("GroupMemoryBarrierWithGroupSync()", "memoryBarrierShared(); barrier()")
            }
            "storageBarrier" => {
                self.target.either("DeviceMemoryBarrierWithGroupSync()", "memoryBarrierBuffer(); barrier()")
            }
            _ => self.target.either("DeviceMemoryBarrierWithGroupSync()", "memoryBarrierImage(); barrier()"),
        })
    }
}
