//! GLSL's types, and their names in both languages.

use std::rc::Rc;

/// In the order in which they convert by themselves.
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
    /// How the translation refers to it.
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
    /// A scalar, or a vector of that many.
    Basic(Scalar, usize),
    /// Columns, then rows.
    Matrix(usize, usize),
    /// A length of 0 is still to come from the initialiser.
    Array(Rc<Type>, usize),
    Struct(Rc<Struct>),
    Sampler(Dimension),
}

impl Scalar {
    pub fn is_whole(self) -> bool {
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
            Self::Basic(scalar, 1) => ["bool", "i32", "u32", "f32"][*scalar as usize].into(),
            Self::Basic(scalar, size) => format!("vec{size}{}", ["<bool>", "i", "u", "f"][*scalar as usize]),
            Self::Matrix(columns, rows) => format!("mat{columns}x{rows}f"),
            Self::Array(element, length) => format!("array<{}, {length}>", element.wgsl()),
            Self::Struct(known) => known.reference.clone(),
            Self::Sampler(Dimension::Cube) => "texture_cube<f32>".into(),
            Self::Sampler(_) => "texture_2d<f32>".into(),
        }
    }

    pub fn zero(&self) -> String {
        match self {
            Self::Basic(scalar, 1) => ["false", "0", "0u", "0.0"][*scalar as usize].into(),
            _ => format!("{}()", self.wgsl()),
        }
    }

    /// The type and count of what indexing gives.
    pub fn elements(&self) -> Option<(Self, usize)> {
        match self {
            Self::Basic(scalar, size @ 2..) => Some((Self::Basic(*scalar, 1), *size)),
            Self::Matrix(columns, rows) => Some((Self::floats(*rows), *columns)),
            Self::Array(element, length) => Some(((**element).clone(), *length)),
            _ => None,
        }
    }

    /// Whether a value of this type may stand where `other` is due.
    pub fn converts_to(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Basic(from, size), Self::Basic(to, wanted)) if from != to => {
                size == wanted && from.is_whole() && from < to
            }
            _ => self == other,
        }
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Basic(scalar, 1) => f.write_str(["bool", "int", "uint", "float"][*scalar as usize]),
            Self::Basic(scalar, size) => write!(f, "{}vec{size}", ["b", "i", "u", ""][*scalar as usize]),
            Self::Matrix(columns, rows) if columns == rows => write!(f, "mat{rows}"),
            Self::Matrix(columns, rows) => write!(f, "mat{columns}x{rows}"),
            Self::Array(element, length) => write!(f, "{element}[{length}]"),
            Self::Struct(known) => f.write_str(&known.name),
            Self::Sampler(dimension) => write!(f, "sampler{}", ["2D", "Cube", "3D"][*dimension as usize]),
        }
    }
}
