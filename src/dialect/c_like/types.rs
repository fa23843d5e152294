//! This module defines GLSL's types, and their names in both languages.

use std::rc::Rc;

/// The variants are in the order in which GLSL converts implicitly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    Float,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dimension {
    #[default]
    Flat,
    Cube,
    Volume,
}

#[derive(Debug)]
pub struct Struct {
    pub name: Rc<str>,
    /// The translation refers to the struct by this text.
    pub reference: String,
    pub members: Vec<Member>,
}

/// Each declaration makes a type of its own.
impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

#[derive(Debug)]
pub struct Member {
    pub name: Rc<str>,
    pub spelling: String,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Void,
    /// This is a scalar, or a vector of that many components.
    Basic(Scalar, usize),
    /// The numbers are the columns, and then the rows.
    Matrix(usize, usize),
    /// A length of 0 is still to come from the initialiser.
    Array(Rc<Type>, usize),
    Struct(Rc<Struct>),
    Sampler(Dimension),
}

/// Holds the ways in which the two languages spell a scalar type.
struct ScalarNames {
    glsl: &'static str,
    glsl_vector_prefix: &'static str,
    wgsl: &'static str,
    wgsl_vector_suffix: &'static str,
    wgsl_zero: &'static str,
}

impl Scalar {
    fn names(self) -> ScalarNames {
        let (glsl, glsl_vector_prefix, wgsl, wgsl_vector_suffix, wgsl_zero) = match self {
            Self::Bool => ("bool", "b", "bool", "<bool>", "false"),
            Self::Int => ("int", "i", "i32", "i", "0"),
            Self::Uint => ("uint", "u", "u32", "u", "0u"),
            Self::Float => ("float", "", "f32", "f", "0.0"),
        };
        ScalarNames { glsl, glsl_vector_prefix, wgsl, wgsl_vector_suffix, wgsl_zero }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Uint)
    }
}

impl Type {
    pub const BOOL: Self = Self::Basic(Scalar::Bool, 1);
    pub const INT: Self = Self::Basic(Scalar::Int, 1);
    pub const FLOAT: Self = Self::floats(1);

    pub const fn floats(size: usize) -> Self {
        Self::Basic(Scalar::Float, size)
    }

    pub fn named(name: &str) -> Option<Self> {
        let size = |digit: &str| digit.parse().ok().filter(|size| digit.len() == 1 && (2..=4).contains(size));
        Some(match (name, name.split_once("vec")) {
            ("void", _) => Self::Void,
            ("bool", _) => Self::BOOL,
            ("int", _) => Self::INT,
            ("uint", _) => Self::Basic(Scalar::Uint, 1),
            ("float", _) => Self::FLOAT,
            ("sampler2D", _) => Self::Sampler(Dimension::Flat),
            ("samplerCube", _) => Self::Sampler(Dimension::Cube),
            ("sampler3D", _) => Self::Sampler(Dimension::Volume),
            (_, Some(("", digit))) => Self::floats(size(digit)?),
            (_, Some(("b", digit))) => Self::Basic(Scalar::Bool, size(digit)?),
            (_, Some(("i", digit))) => Self::Basic(Scalar::Int, size(digit)?),
            (_, Some(("u", digit))) => Self::Basic(Scalar::Uint, size(digit)?),
            _ => {
                let sides = name.strip_prefix("mat")?;
                let (columns, rows) = sides.split_once('x').unwrap_or((sides, sides));
                Self::Matrix(size(columns)?, size(rows)?)
            }
        })
    }

    pub fn wgsl(&self) -> String {
        match self {
            Self::Void => String::new(),
            Self::Basic(scalar, 1) => scalar.names().wgsl.into(),
            Self::Basic(scalar, size) => format!("vec{size}{}", scalar.names().wgsl_vector_suffix),
            Self::Matrix(columns, rows) => format!("mat{columns}x{rows}f"),
            Self::Array(element, length) => format!("array<{}, {length}>", element.wgsl()),
            Self::Struct(known) => known.reference.clone(),
            Self::Sampler(Dimension::Cube) => "texture_cube<f32>".into(),
            Self::Sampler(_) => "texture_2d<f32>".into(),
        }
    }

    pub fn zero(&self) -> String {
        match self {
            Self::Basic(scalar, 1) => scalar.names().wgsl_zero.into(),
            _ => format!("{}()", self.wgsl()),
        }
    }

    /// Returns the type and the count of what indexing gives.
    pub fn elements(&self) -> Option<(Self, usize)> {
        match self {
            Self::Basic(scalar, size @ 2..) => Some((Self::Basic(*scalar, 1), *size)),
            Self::Matrix(columns, rows) => Some((Self::floats(*rows), *columns)),
            Self::Array(element, length) => Some(((**element).clone(), *length)),
            _ => None,
        }
    }

    /// Returns whether a value of this type may stand where `other` is due.
    pub fn converts_to(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Basic(from, size), Self::Basic(to, wanted)) if from != to => {
                size == wanted && from.is_integer() && from < to
            }
            _ => self == other,
        }
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Basic(scalar, 1) => f.write_str(scalar.names().glsl),
            Self::Basic(scalar, size) => write!(f, "{}vec{size}", scalar.names().glsl_vector_prefix),
            Self::Matrix(columns, rows) if columns == rows => write!(f, "mat{rows}"),
            Self::Matrix(columns, rows) => write!(f, "mat{columns}x{rows}"),
            Self::Array(element, length) => write!(f, "{element}[{length}]"),
            Self::Struct(known) => f.write_str(&known.name),
            Self::Sampler(Dimension::Flat) => f.write_str("sampler2D"),
            Self::Sampler(Dimension::Cube) => f.write_str("samplerCube"),
            Self::Sampler(Dimension::Volume) => f.write_str("sampler3D"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_type_has_a_name_in_both_languages() {
        for (glsl, wgsl) in [("uint", "u32"), ("bvec3", "vec3<bool>"), ("mat3", "mat3x3f"), ("mat2x4", "mat2x4f")] {
            let ty = Type::named(glsl).unwrap();
            assert_eq!([ty.to_string(), ty.wgsl()], [glsl, wgsl]);
        }
        assert_eq!(["vec5", "vec02", "material"].map(Type::named), [None, None, None]);
    }

    #[test]
    fn only_integers_convert_implicitly() {
        assert!(Type::INT.converts_to(&Type::FLOAT));
        assert!(!Type::FLOAT.converts_to(&Type::INT) && !Type::BOOL.converts_to(&Type::INT));
        assert!(!Type::INT.converts_to(&Type::floats(2)));
    }
}
