//! This module has HLSL's conversions. Any kind of number becomes any other, a scalar spreads, and a vector or a matrix
//! loses what does not fit. Casts and lists in braces go further, and treat every value as a row of scalars.

use std::cmp::Ordering;
use std::collections::VecDeque;

use super::pass::HlslTranslator;
use super::types;
use crate::diagnostic::Place;
use crate::dialect::c_like::syntax::{Expression, ExpressionKind, TypeName};
use crate::dialect::c_like::translator::Translated;
use crate::dialect::c_like::types::{Conversion, Scalar, Type};
use crate::dialect::c_like::value::{Purity, Value};

/// A cast or a list may fill this many scalars, since each is written out.
const MAX_SCALARS: usize = 1 << 16;
const BYTES_PER_SCALAR: usize = 32;

pub fn conversion(from: &Type, to: &Type) -> Option<Conversion> {
    Some(match (from, to) {
        _ if from == to => Conversion::None,
        (Type::Basic(given, size), Type::Basic(wanted, wanted_size)) => match size.cmp(wanted_size) {
            Ordering::Equal if given < wanted => Conversion::Promotion,
            Ordering::Equal => Conversion::Demotion,
            Ordering::Greater => Conversion::Truncation,
            Ordering::Less => (*size == 1).then_some(Conversion::Spread)?,
        },
        (Type::Basic(_, 1), Type::Matrix(..)) => Conversion::Spread,
        (Type::Basic(_, 4), Type::Matrix(2, 2)) | (Type::Matrix(2, 2), Type::Basic(_, 4)) => Conversion::Spread,
        (Type::Matrix(..), Type::Basic(_, 1)) => Conversion::Truncation,
        (Type::Matrix(rows, columns), Type::Matrix(fewer_rows, fewer_columns)) => {
            (fewer_rows <= rows && fewer_columns <= columns).then_some(Conversion::Truncation)?
        }
        _ => return None,
    })
}

/// Returns the shape that an operator or an intrinsic brings its operands to: the smallest that is no scalar, with the
/// latest kind of [`Scalar`]. Vectors do not mix with matrices.
pub fn common_type<'t>(types: impl IntoIterator<Item = &'t Type>) -> Option<Type> {
    types.into_iter().try_fold(Type::BOOL, |common, ty| match (&common, ty) {
        (&Type::Basic(a, size), &Type::Basic(b, other)) => {
            Some(Type::Basic(a.max(b), if size.min(other) == 1 { size.max(other) } else { size.min(other) }))
        }
        (matrix @ Type::Matrix(..), Type::Basic(_, 1)) | (Type::Basic(_, 1), matrix @ Type::Matrix(..)) => {
            Some(matrix.clone())
        }
        (&Type::Matrix(a, b), &Type::Matrix(c, d)) => Some(Type::Matrix(a.min(c), b.min(d))),
        _ => None,
    })
}

impl HlslTranslator<'_, '_> {
    /// Makes a conversion that [`conversion`] allows.
    pub fn convert(&mut self, value: Value, ty: &Type) -> Value {
        let parts = match (&value.ty, ty) {
            (from, to) if from == to => return value,
            (Type::Basic(..), &Type::Basic(scalar, size)) => return value.truncated(size).cast(scalar).splat(size),
            (Type::Matrix(..), &Type::Basic(scalar, size)) => {
                return self.repeatable(value).swizzle(&[0, 1, 2, 3][..size]).cast(scalar);
            }
            (Type::Basic(_, 1), &Type::Matrix(rows, columns)) => {
                vec![self.repeatable(value.cast(Scalar::Float)).splat(columns); rows]
            }
            (Type::Basic(..), Type::Matrix(..)) => self.repeatable(value.cast(Scalar::Float)).elements(),
            (Type::Matrix(..), &Type::Matrix(rows, columns)) => {
                self.repeatable(value).elements().into_iter().take(rows).map(|row| row.truncated(columns)).collect()
            }
            _ => return value,
        };
        Value::construct(ty.clone(), &parts)
    }

    pub fn cast(&mut self, written: &TypeName, operand: &Expression, place: &Place) -> Translated<Value> {
        let ty = self.resolve(written)?;
        let value = self.value(operand)?;
        if conversion(&value.ty, &ty).is_some() {
            return Ok(self.convert(value, &ty));
        } else if value.number() == Some(0.0) && ty.is_data() {
            return Ok(Value::new(ty.zero(), ty, Purity::Constant));
        }
        let wanted = scalar_count(&ty, place)?;
        let given = scalar_count(&value.ty, place)?;
        self.count_text(wanted * BYTES_PER_SCALAR)?;
        let values = match value.ty {
            Type::Basic(_, 1) if wanted > 0 => vec![self.repeatable(value); wanted],
            _ if (1..=given).contains(&wanted) => vec![value],
            _ => return Err(Self::about_type(&value.ty, &format!("cannot be cast to `{}`", types::name(&ty)), place)),
        };
        Ok(self.assemble(&ty, &mut values.into()))
    }

    /// Translates an initialiser in braces. Braces inside it mean nothing.
    pub fn flat_list(&mut self, parts: &[Expression], ty: &Type, place: &Place) -> Translated<Value> {
        let mut expressions = Vec::new();
        add_unbraced(parts, &mut expressions);
        let operands = expressions.iter().map(|part| self.operand(|translator| translator.value(part)));
        let mut operands = operands.collect::<Translated<Vec<_>>>()?;
        let mut values = self.sequence(&mut operands);
        self.make_calls(&mut values);
        let mut given = 0;
        for (value, expression) in values.iter().zip(expressions) {
            given += match scalar_count(&value.ty, place)? {
                0 => return Err(Self::about_type(&value.ty, "cannot stand in a list", &expression.place)),
                count => count,
            };
        }
        self.count_text(given * BYTES_PER_SCALAR)?;
        let ty = match ty {
            Type::Array(element, 0) => {
                Type::Array(element.clone(), given.div_ceil(scalar_count(element, place)?.max(1)))
            }
            _ => ty.clone(),
        };
        match scalar_count(&ty, place)? {
            wanted if wanted == given => Ok(self.assemble(&ty, &mut values.into())),
            wanted => Err(Self::about_type(&ty, &format!("needs {wanted} components, but gets {given}"), place)),
        }
    }

    /// Makes a value of `ty` from the first of `values`, which must hold enough scalars. It takes apart only those
    /// that do not fit as a whole.
    fn assemble(&mut self, ty: &Type, values: &mut VecDeque<Value>) -> Value {
        while let Some(first) = values.pop_front() {
            match (&first.ty, ty) {
                (given, _) if conversion(given, ty).is_some_and(|needed| needed <= Conversion::Demotion) => {
                    return self.convert(first, ty);
                }
                (_, Type::Basic(_, 1)) => {
                    self.repeatable(first).elements().into_iter().rev().for_each(|part| values.push_front(part));
                }
                _ => {
                    values.push_front(first);
                    break;
                }
            }
        }
        let parts: Vec<_> = ty.parts().iter().map(|part| self.assemble(part, values)).collect();
        Value::construct(ty.clone(), &parts)
    }
}

fn add_unbraced<'e>(parts: &'e [Expression], expressions: &mut Vec<&'e Expression>) {
    for part in parts {
        match &part.kind {
            ExpressionKind::List(inner) => add_unbraced(inner, expressions),
            _ => expressions.push(part),
        }
    }
}

/// Counts the scalars in a value of `ty`, and fails past the limit.
fn scalar_count(ty: &Type, place: &Place) -> Translated<usize> {
    let limited = |count: usize| match count {
        ..=MAX_SCALARS => Ok(count),
        _ => Err(place.clone().error(format!("this has more than the limit of {MAX_SCALARS} components"))),
    };
    match ty {
        Type::Basic(_, size) => Ok(*size),
        Type::Matrix(rows, columns) => Ok(rows * columns),
        Type::Array(element, length) => limited(scalar_count(element, place)?.saturating_mul(*length)),
        Type::Struct(known) => {
            known.members.iter().try_fold(0, |count, member| limited(count + scalar_count(&member.ty, place)?))
        }
        Type::Void | Type::Sampler(_) | Type::SamplerState => Ok(0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operands_take_the_smallest_shape_that_is_no_scalar() {
        let common = |names: &[&str]| {
            let given: Vec<_> = names.iter().map(|name| types::named(name).unwrap()).collect();
            common_type(&given).map(|ty| types::name(&ty))
        };
        assert_eq!(common(&["int4", "float", "bool3"]).as_deref(), Some("float3"));
        assert_eq!(common(&["float4x3", "int", "float3x4"]).as_deref(), Some("float3x3"));
        assert_eq!(common(&["float3x3", "float3"]), None);
    }
}
