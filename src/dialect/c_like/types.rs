//! This module defines the types that GLSL and HLSL share, and their names in WGSL.

use std::rc::Rc;

use super::syntax::Interpolation;
use crate::dialect::lex::Token;

/// The variants are in the order in which an operator promotes its operands.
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
    pub semantic: Option<Token>,
    pub interpolation: Interpolation,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Void,
    /// This is a scalar, or a vector of that many components.
    Basic(Scalar, usize),
    /// The numbers are WGSL's columns, and then its rows. A row of HLSL is held in a column, so indexing is the same.
    Matrix(usize, usize),
    /// A length of 0 is still to come from the initialiser.
    Array(Rc<Type>, usize),
    Struct(Rc<Struct>),
    /// This is a texture together with a sampler.
    Sampler(Dimension),
    /// This is HLSL's sampler without a texture.
    SamplerState,
}

/// Says how far an implicit conversion goes. A call takes the overload that needs the earliest of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conversion {
    None,
    /// The components become a later kind of [`Scalar`].
    Promotion,
    Demotion,
    /// A scalar fills a vector or a matrix.
    Spread,
    Truncation,
}

impl Scalar {
    fn wgsl(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Int => "i32",
            Self::Uint => "u32",
            Self::Float => "f32",
        }
    }

    /// Returns the name that both GLSL and HLSL have for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Float => "float",
        }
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

    pub fn wgsl(&self) -> String {
        match self {
            Self::Void => String::new(),
            Self::Basic(scalar, 1) => scalar.wgsl().into(),
            Self::Basic(Scalar::Bool, size) => format!("vec{size}<bool>"),
            Self::Basic(scalar, size) => format!("vec{size}{}", &scalar.wgsl()[..1]),
            Self::Matrix(columns, rows) => format!("mat{columns}x{rows}f"),
            Self::Array(element, length) => format!("array<{}, {length}>", element.wgsl()),
            Self::Struct(known) => known.reference.clone(),
            Self::Sampler(Dimension::Cube) => "texture_cube<f32>".into(),
            Self::Sampler(_) => "texture_2d<f32>".into(),
            Self::SamplerState => "sampler".into(),
        }
    }

    pub fn zero(&self) -> String {
        match self {
            &Self::BOOL => "false".into(),
            &Self::INT => "0".into(),
            Self::Basic(Scalar::Uint, 1) => "0u".into(),
            &Self::FLOAT => "0.0".into(),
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

    /// Returns whether a variable or a member can hold it.
    pub fn is_data(&self) -> bool {
        !matches!(self, Self::Void | Self::Sampler(_) | Self::SamplerState)
    }

    /// Returns the types of its components, columns, elements or members. A scalar has none.
    pub fn parts(&self) -> Vec<Self> {
        match self {
            Self::Struct(known) => known.members.iter().map(|member| member.ty.clone()).collect(),
            _ => self.elements().map(|(element, count)| vec![element; count]).unwrap_or_default(),
        }
    }

    /// Returns whether it is `other`, or becomes that by promoting integers. GLSL converts nothing else implicitly.
    pub fn converts_to(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Basic(from, size), Self::Basic(to, wanted)) if from != to => {
                size == wanted && from.is_integer() && from < to
            }
            _ => self == other,
        }
    }
}
