//! This module defines WGSL's types, and spells them.

use std::fmt;
use std::rc::Rc;

use crate::syntax::Variable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    AbstractInt,
    AbstractFloat,
    I32,
    U32,
    F32,
    F16,
}

impl Scalar {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "bool" => Self::Bool,
            "i32" => Self::I32,
            "u32" => Self::U32,
            "f32" => Self::F32,
            "f16" => Self::F16,
            _ => return None,
        })
    }

    /// The scalar of a literal such as `1u`, or of a type such as `vec3u`.
    pub fn of_suffix(suffix: &str) -> Option<Self> {
        Some(match suffix {
            "i" => Self::I32,
            "u" => Self::U32,
            "f" => Self::F32,
            "h" => Self::F16,
            _ => return None,
        })
    }

    /// Returns its name, and the suffix that it has in a type such as `vec3f`.
    fn spelling(self) -> (&'static str, Option<char>) {
        match self {
            Self::Bool => ("bool", None),
            Self::AbstractInt => ("AbstractInt", None),
            Self::AbstractFloat => ("AbstractFloat", None),
            Self::I32 => ("i32", Some('i')),
            Self::U32 => ("u32", Some('u')),
            Self::F32 => ("f32", Some('f')),
            Self::F16 => ("f16", Some('h')),
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::AbstractFloat | Self::F32 | Self::F16)
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::AbstractInt | Self::I32 | Self::U32)
    }

    /// What a `let` or a `var` makes of it.
    pub fn concrete(self) -> Self {
        match self {
            Self::AbstractInt => Self::I32,
            Self::AbstractFloat => Self::F32,
            other => other,
        }
    }

    /// Whether WGSL converts it to `other` by itself.
    pub fn converts_to(self, other: Self) -> bool {
        match self {
            Self::AbstractInt => other != Self::Bool,
            Self::AbstractFloat => other.is_float(),
            _ => self == other,
        }
    }

    /// The scalar that both convert to.
    pub fn common(self, other: Self) -> Option<Self> {
        [other, self].into_iter().find(|&to| self.converts_to(to) && other.converts_to(to))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Scalar,
    Vector(usize),
    Matrix { columns: usize, rows: usize },
}

impl Shape {
    pub fn of_length(length: usize) -> Self {
        if length == 1 { Self::Scalar } else { Self::Vector(length) }
    }

    pub fn components(self) -> usize {
        match self {
            Self::Scalar => 1,
            Self::Vector(length) => length,
            Self::Matrix { columns, rows } => columns * rows,
        }
    }

    /// Reads `vec3`, `vec3f`, `mat2x3h` and so on.
    pub fn named(name: &str) -> Option<(Self, Option<Scalar>)> {
        let size = |digit: u8| usize::from(digit - b'0');
        let (shape, suffix) = match *name.as_bytes() {
            [b'v', b'e', b'c', length @ b'2'..=b'4', ..] => (Self::Vector(size(length)), &name[4..]),
            [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4', ..] => {
                (Self::Matrix { columns: size(columns), rows: size(rows) }, &name[6..])
            }
            _ => return None,
        };
        Some((shape, if suffix.is_empty() { None } else { Some(Scalar::of_suffix(suffix)?) }))
    }

    /// The shape of `self * other`, where one of them is a matrix and neither is a scalar.
    pub fn product(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Matrix { columns, rows }, Self::Vector(length)) if length == columns => Some(Self::Vector(rows)),
            (Self::Vector(length), Self::Matrix { columns, rows }) if length == rows => Some(Self::Vector(columns)),
            (Self::Matrix { columns: inner, rows }, Self::Matrix { columns, rows: other }) if inner == other => {
                Some(Self::Matrix { columns, rows })
            }
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Type<'t> {
    Numeric(Shape, Scalar),
    /// The length is given where it is a constant.
    Array(Rc<Type<'t>>, Option<usize>),
    Struct {
        name: &'t str,
        members: &'t [Variable],
    },
    Pointer(Rc<Type<'t>>),
    Atomic(Scalar),
    /// This is a texture or a sampler.
    Handle {
        /// It has no template, as in `texture_2d`.
        name: &'t str,
        /// This is the whole type as it was written.
        written: &'t str,
        /// A sampler has none.
        texel: Option<Scalar>,
    },
    /// This is the struct that a built-in function such as `modf` returns. It has no name.
    BuiltinResult(Rc<[(&'static str, Type<'t>); 2]>),
}

impl Type<'_> {
    /// Returns what a `let` or a `var` makes of it.
    pub fn concrete(&self) -> Self {
        match self {
            Self::Numeric(shape, scalar) => Self::Numeric(*shape, scalar.concrete()),
            Self::Array(element, length) => Self::Array(element.concrete().into(), *length),
            Self::BuiltinResult(members) => {
                Self::BuiltinResult(members.each_ref().map(|(name, ty)| (*name, ty.concrete())).into())
            }
            other => other.clone(),
        }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Numeric(shape, scalar) => {
                let (name, suffix) = scalar.spelling();
                match shape {
                    Shape::Scalar => return out.write_str(name),
                    Shape::Vector(length) => write!(out, "vec{length}")?,
                    Shape::Matrix { columns, rows } => write!(out, "mat{columns}x{rows}")?,
                }
                match suffix {
                    Some(suffix) => write!(out, "{suffix}"),
                    None => write!(out, "<{name}>"),
                }
            }
            Self::Array(element, Some(length)) => write!(out, "array<{element}, {length}>"),
            Self::Array(element, None) => write!(out, "array<{element}>"),
            Self::Struct { name, .. } => out.write_str(name),
            Self::Pointer(target) => write!(out, "ptr<_, {target}>"),
            Self::Atomic(scalar) => write!(out, "atomic<{}>", scalar.spelling().0),
            Self::Handle { written, .. } => out.write_str(written),
            Self::BuiltinResult(members) => {
                let [(first, first_type), (second, second_type)] = &**members;
                write!(out, "{{ {first}: {first_type}, {second}: {second_type} }}")
            }
        }
    }
}

/// The components that a swizzle such as `zyx` or `rg` picks.
pub fn swizzle(letters: &str) -> Option<Vec<usize>> {
    let in_set = |set: &str| letters.chars().map(|letter| set.find(letter)).collect::<Option<Vec<_>>>();
    in_set("xyzw").or_else(|| in_set("rgba")).filter(|components| (1..=4).contains(&components.len()))
}
