//! WGSL's value constructors, such as `vec3f(1, 2, 3)`, for constants.

use super::value::{Number, Numeric, Value};
use crate::semantics::{Scalar, Semantics, Shape, Type};

/// A longer array of zeros is not worked out, since its text is short and its value is not.
const MOST_ZEROS: usize = 4096;

impl<'t> Semantics<'t> {
    /// With no arguments, this is the zero value.
    pub(super) fn construct(&self, ty: &Type<'t>, arguments: Vec<Value<'t>>) -> Option<Value<'t>> {
        match ty {
            Type::Numeric(shape, scalar) => {
                let arguments = arguments.into_iter().map(Value::into_numeric).collect::<Option<Vec<_>>>()?;
                numeric(*shape, Some(*scalar), &arguments).map(Value::Numeric)
            }
            Type::Array(element, length) if arguments.is_empty() => {
                let length = length.filter(|&length| length <= MOST_ZEROS)?;
                Some(Value::Array(vec![self.construct(element, Vec::new())?; length].into()))
            }
            Type::Array(..) => coerce(Value::Array(arguments.into()), ty),
            Type::Struct { name, members } if arguments.is_empty() || arguments.len() == members.len() => {
                let mut arguments = arguments.into_iter();
                let members = members.iter().map(|member| {
                    let ty = self.type_of_variable(member)?;
                    let value = match arguments.next() {
                        Some(argument) => coerce(argument, &ty),
                        None => self.constants.get_or(member.name, || self.construct(&ty, Vec::new())),
                    };
                    Some((self.tree.text_of(member.name), value?))
                });
                Some(Value::Struct { name, members: members.collect::<Option<_>>()? })
            }
            _ => None,
        }
    }
}

/// The value as one of `ty`, if WGSL converts it by itself.
pub fn coerce<'t>(value: Value<'t>, ty: &Type<'t>) -> Option<Value<'t>> {
    match (&value, ty) {
        (Value::Numeric(numeric), Type::Numeric(shape, scalar)) if numeric.shape == *shape => value.converted(*scalar),
        (Value::Array(elements), Type::Array(element, length)) if Some(elements.len()) == *length => {
            // Its elements are alike, so the first tells whether the others need converting.
            if coerce(elements.first()?.clone(), element)?.scalar() == value.scalar()
                && elements.iter().all(|other| other.scalar() == value.scalar())
            {
                return Some(value);
            }
            elements.iter().map(|it| coerce(it.clone(), element)).collect::<Option<_>>().map(Value::Array)
        }
        (Value::Struct { name, .. }, Type::Struct { name: wanted, .. }) if name == wanted => Some(value),
        _ => None,
    }
}

pub fn inferred_array(elements: Vec<Value<'_>>) -> Option<Value<'_>> {
    let Some(first) = elements.first()?.scalar() else { return Some(Value::Array(elements.into())) };
    let scalar = elements.iter().try_fold(first, |scalar, element| scalar.common(element.scalar()?))?;
    elements.iter().map(|element| element.converted(scalar)).collect::<Option<_>>().map(Value::Array)
}

/// Without `scalar`, the arguments decide it.
pub fn numeric(shape: Shape, scalar: Option<Scalar>, arguments: &[Numeric]) -> Option<Numeric> {
    let least = scalar.or(matches!(shape, Shape::Matrix { .. }).then_some(Scalar::AbstractFloat));
    match (arguments, scalar) {
        ([], _) => Numeric::new(shape, scalar.unwrap_or(Scalar::AbstractInt), vec![Number::Int(0); shape.components()]),
        ([only], Some(scalar)) if only.shape == shape => only.cast(scalar),
        _ => {
            let parts = Numeric::unified(arguments, least)?;
            let mut numbers: Vec<Number> = parts.iter().flat_map(|part| part.numbers.clone()).collect();
            if let (Shape::Vector(length), [only]) = (shape, &numbers[..]) {
                numbers = vec![*only; length];
            }
            Numeric::new(shape, parts[0].scalar, numbers)
        }
    }
}
