//! This module defines a translated expression: its WGSL, its type, and what may be done with it.

use std::rc::Rc;

use super::types::{Member, Scalar, Type};

/// Says how loosely the text holds together, by WGSL's grammar.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Primary,
    Unary,
    Product,
    Sum,
    Relation,
    And,
    Or,
    /// Shifts and bitwise operators mix with no other operator.
    Bits,
}

/// Says how freely an expression may be moved, repeated or left out. Each variant allows less than the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purity {
    /// naga can work it out.
    Constant,
    /// No statement can change it.
    Immutable,
    /// It reads a variable that a statement may change.
    Mutable,
    /// It may have effects or be costly, so it must be evaluated just as often as in the source.
    Effectful,
}

/// Holds the WGSL of the three things that a sampler becomes.
#[derive(Clone)]
pub struct TextureBinding {
    pub texture: String,
    pub sampler: String,
    /// This is an expression of type `bool`.
    pub flip: String,
    pub has_mips: bool,
}

#[derive(Clone)]
pub struct Value {
    pub text: String,
    pub ty: Type,
    pub precedence: Precedence,
    pub purity: Purity,
    /// These are the components of a scalar, a vector or a matrix that is constant in the source.
    pub numbers: Option<Vec<f64>>,
    /// These are the elements or members of a constant array or struct, without their text.
    pub parts: Option<Rc<[Value]>>,
    pub binding: Option<Rc<TextureBinding>>,
}

pub const COMPONENTS: [char; 4] = ['x', 'y', 'z', 'w'];

impl Value {
    pub fn new(text: impl Into<String>, ty: Type, purity: Purity) -> Self {
        Self {
            text: text.into(),
            ty,
            precedence: Precedence::Primary,
            purity,
            numbers: None,
            parts: None,
            binding: None,
        }
    }

    /// Integers wrap around, and floats are clamped to the range of `f32`.
    pub fn literal(scalar: Scalar, number: f64) -> Self {
        let largest = f64::from(f32::MAX);
        let number = match scalar {
            Scalar::Bool => f64::from(number != 0.0),
            Scalar::Int => f64::from(number as i128 as i32),
            Scalar::Uint => f64::from(number as i128 as u32),
            Scalar::Float => number.clamp(-largest, largest),
        };
        let text = match scalar {
            Scalar::Bool => (number != 0.0).to_string(),
            Scalar::Int => number.to_string(),
            Scalar::Uint => format!("{number}u"),
            Scalar::Float => format!("{number:?}"),
        };
        let precedence = if text.starts_with('-') { Precedence::Unary } else { Precedence::Primary };
        Self { precedence, numbers: Some(vec![number]), ..Self::new(text, Type::Basic(scalar, 1), Purity::Constant) }
    }

    /// The call is as impure as its most impure argument, and at least as `least`.
    pub fn call(function: &str, arguments: &[Self], ty: Type, least: Purity) -> Self {
        let purity = arguments.iter().map(|argument| argument.purity).fold(least, Ord::max);
        // `f(a < b, c > d)` would read as a template.
        let is_risky = |at: usize, value: &Self| {
            at + 1 < arguments.len() && value.precedence >= Precedence::Relation && value.text.contains(" <")
        };
        let length: usize = arguments.iter().map(|argument| argument.text.len() + 2).sum();
        let mut text = String::with_capacity(function.len() + length + 2);
        text.extend([function, "("]);
        for (at, argument) in arguments.iter().enumerate() {
            let [open, close] = if is_risky(at, argument) { ["(", ")"] } else { ["", ""] };
            text.extend([if at > 0 { ", " } else { "" }, open, &argument.text, close]);
        }
        Self::new(text + ")", ty, purity)
    }

    pub fn construct(ty: Type, arguments: &[Self]) -> Self {
        let mut value = Self::call(&ty.wgsl(), arguments, ty, Purity::Constant);
        if arguments.iter().all(Self::is_known) {
            match value.ty {
                Type::Array(..) | Type::Struct(_) => {
                    value.parts = Some(arguments.iter().map(|part| part.under_name("", part.purity)).collect())
                }
                _ => {
                    value.numbers =
                        Some(arguments.iter().flat_map(|part| part.numbers.iter().flatten()).copied().collect())
                }
            }
        }
        value
    }

    /// Spells out a scalar, a vector or a matrix.
    pub fn of_numbers(ty: Type, numbers: &[f64]) -> Self {
        let scalar = if let Type::Basic(scalar, _) = ty { scalar } else { Scalar::Float };
        let mut literals: Vec<_> = numbers.iter().map(|&number| Self::literal(scalar, number)).collect();
        if literals.len() == 1 { literals.remove(0) } else { Self::construct(ty, &literals) }
    }

    /// Returns the same value as a variable or a constant that holds it.
    pub fn under_name(&self, name: impl Into<String>, purity: Purity) -> Self {
        Self { numbers: self.numbers.clone(), parts: self.parts.clone(), ..Self::new(name, self.ty.clone(), purity) }
    }

    pub fn is_known(&self) -> bool {
        self.numbers.is_some() || self.parts.is_some()
    }

    pub fn number(&self) -> Option<f64> {
        if let Some(&[only]) = self.numbers.as_deref() { Some(only) } else { None }
    }

    /// Returns its text, in brackets if it is looser than `precedence`.
    pub fn bracketed_text(&self, precedence: Precedence) -> String {
        if self.precedence > precedence { format!("({})", self.text) } else { self.text.clone() }
    }

    pub fn is_literal(&self) -> bool {
        self.number().is_some() && self.text.trim_start_matches('-').bytes().all(|byte| b".0123456789u".contains(&byte))
    }

    /// `suffix` is `.member` or `[index]`.
    pub fn part(&self, suffix: &str, ty: Type) -> Self {
        Self::new(self.bracketed_text(Precedence::Primary) + suffix, ty, self.purity)
    }

    /// Takes on what is known of the component, column, element or member at this index of `whole`.
    pub fn known_as_part_of(self, whole: &Self, at: usize) -> Self {
        if let Some(part) = whole.parts.as_ref().and_then(|parts| parts.get(at)) {
            return Self { numbers: part.numbers.clone(), parts: part.parts.clone(), ..self };
        }
        let size = self.ty.elements().map_or(1, |(_, size)| size);
        let numbers = whole.numbers.as_ref().and_then(|numbers| numbers.chunks(size).nth(at));
        Self { numbers: numbers.map(Vec::from), ..self }
    }

    pub fn member(&self, at: usize, member: &Member) -> Self {
        self.part(&format!(".{}", member.spelling), member.ty.clone()).known_as_part_of(self, at)
    }

    /// A matrix's components are counted column by column, and each of them repeats the text.
    pub fn swizzle(&self, components: &[usize]) -> Self {
        if let Type::Matrix(_, rows) = self.ty {
            let columns = self.elements();
            let mut cells: Vec<_> = components.iter().map(|at| columns[at / rows].swizzle(&[at % rows])).collect();
            return if cells.len() == 1 { cells.remove(0) } else { Self::construct(Type::floats(cells.len()), &cells) };
        }
        let Type::Basic(scalar, size) = self.ty else { return self.clone() };
        if size == 1 {
            return self.clone().splat(components.len());
        } else if components.iter().copied().eq(0..size) {
            return self.clone();
        }
        let letters: String = components.iter().map(|&at| COMPONENTS[at]).collect();
        let numbers = self.numbers.as_ref().map(|numbers| components.iter().map(|&at| numbers[at]).collect());
        Self { numbers, ..self.part(&format!(".{letters}"), Type::Basic(scalar, components.len())) }
    }

    /// A longer vector loses its last components; anything else stays.
    pub fn truncated(self, size: usize) -> Self {
        match self.ty {
            Type::Basic(_, own) if own > size => self.swizzle(&[0, 1, 2, 3][..size]),
            _ => self,
        }
    }

    /// Returns each component, column, element or member. Each of them repeats the text.
    pub fn elements(&self) -> Vec<Self> {
        match (&self.ty, self.ty.elements()) {
            (Type::Basic(_, size), _) => (0..*size).map(|at| self.swizzle(&[at])).collect(),
            (Type::Struct(known), _) => {
                known.members.iter().enumerate().map(|(at, member)| self.member(at, member)).collect()
            }
            (_, Some((ty, count))) => {
                (0..count).map(|at| self.part(&format!("[{at}]"), ty.clone()).known_as_part_of(self, at)).collect()
            }
            _ => vec![self.clone()],
        }
    }

    /// A scalar becomes a vector; anything else stays.
    pub fn splat(self, size: usize) -> Self {
        match self.ty {
            Type::Basic(scalar, 1) if size > 1 => {
                let numbers = self.numbers.as_ref().map(|numbers| numbers.repeat(size));
                Self { numbers, ..Self::construct(Type::Basic(scalar, size), &[self]) }
            }
            _ => self,
        }
    }

    /// Converts its components to another scalar type.
    pub fn cast(self, scalar: Scalar) -> Self {
        let Type::Basic(from, size) = self.ty else { return self };
        if from == scalar {
            return self;
        }
        let convert = |&number: &f64| Self::literal(scalar, number);
        let converted: Option<Vec<_>> = self.numbers.as_ref().map(|numbers| numbers.iter().map(convert).collect());
        let numbers = converted.as_ref().map(|values| values.iter().filter_map(Self::number).collect());
        // WGSL refuses to convert a constant that does not fit.
        let wraps = numbers != self.numbers.as_ref().map(|own| own.iter().map(|number| number.trunc()).collect());
        match converted {
            Some(mut values) if size == 1 && (self.is_literal() || wraps) => values.remove(0),
            Some(values) if wraps => Self { numbers, ..Self::construct(Type::Basic(scalar, size), &values) },
            _ => Self { numbers, ..Self::construct(Type::Basic(scalar, size), &[self]) },
        }
    }

    /// Converts it to `ty`, if that takes no more than promoting integers.
    pub fn converted(self, ty: &Type) -> Option<Self> {
        self.ty.converts_to(ty).then(|| if let Type::Basic(scalar, _) = ty { self.cast(*scalar) } else { self })
    }

    pub fn negated_condition(&self) -> Self {
        let numbers = self.number().map(|holds| vec![1.0 - holds]);
        Self {
            precedence: Precedence::Unary,
            numbers,
            ..Self::new(format!("!{}", self.bracketed_text(Precedence::Primary)), self.ty.clone(), self.purity)
        }
    }
}
