//! This module has GLSL's names for types. A [`Type`] is displayed by its name in GLSL.

use crate::dialect::c_like::types::{Dimension, Scalar, Type};

pub fn named(name: &str) -> Option<Type> {
    let size = |digit: &str| digit.parse().ok().filter(|size| digit.len() == 1 && (2..=4).contains(size));
    Some(match (name, name.split_once("vec")) {
        ("void", _) => Type::Void,
        ("bool", _) => Type::BOOL,
        ("int", _) => Type::INT,
        ("uint", _) => Type::Basic(Scalar::Uint, 1),
        ("float", _) => Type::FLOAT,
        ("sampler2D", _) => Type::Sampler(Dimension::Flat),
        ("samplerCube", _) => Type::Sampler(Dimension::Cube),
        ("sampler3D", _) => Type::Sampler(Dimension::Volume),
        (_, Some(("", digit))) => Type::floats(size(digit)?),
        (_, Some(("b", digit))) => Type::Basic(Scalar::Bool, size(digit)?),
        (_, Some(("i", digit))) => Type::Basic(Scalar::Int, size(digit)?),
        (_, Some(("u", digit))) => Type::Basic(Scalar::Uint, size(digit)?),
        _ => {
            let sides = name.strip_prefix("mat")?;
            let (columns, rows) = sides.split_once('x').unwrap_or((sides, sides));
            Type::Matrix(size(columns)?, size(rows)?)
        }
    })
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Basic(scalar, 1) => f.write_str(scalar.name()),
            Self::Basic(Scalar::Float, size) => write!(f, "vec{size}"),
            Self::Basic(scalar, size) => write!(f, "{}vec{size}", &scalar.name()[..1]),
            Self::Matrix(columns, rows) if columns == rows => write!(f, "mat{rows}"),
            Self::Matrix(columns, rows) => write!(f, "mat{columns}x{rows}"),
            Self::Array(element, length) => write!(f, "{element}[{length}]"),
            Self::Struct(known) => f.write_str(&known.name),
            Self::Sampler(Dimension::Flat) => f.write_str("sampler2D"),
            Self::Sampler(Dimension::Cube) => f.write_str("samplerCube"),
            Self::Sampler(Dimension::Volume) => f.write_str("sampler3D"),
            Self::SamplerState => f.write_str("sampler"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_type_has_a_name_in_both_languages() {
        for (glsl, wgsl) in [("uint", "u32"), ("bvec3", "vec3<bool>"), ("mat3", "mat3x3f"), ("mat2x4", "mat2x4f")] {
            let ty = named(glsl).unwrap();
            assert_eq!([ty.to_string(), ty.wgsl()], [glsl, wgsl]);
        }
        assert_eq!(["vec5", "vec02", "material"].map(named), [None, None, None]);
    }

    #[test]
    fn only_integers_convert_implicitly() {
        assert!(Type::INT.converts_to(&Type::FLOAT));
        assert!(!Type::FLOAT.converts_to(&Type::INT) && !Type::BOOL.converts_to(&Type::INT));
        assert!(!Type::INT.converts_to(&Type::floats(2)));
    }
}
