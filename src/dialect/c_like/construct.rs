//! This module translates constructors. They take any mix of components, and drop those that are left over.

use super::syntax::{Expression, ExpressionKind};
use super::translator::{Language, Translated, Translator};
use super::types::{Scalar, Type};
use super::value::{Purity, Value};
use crate::diagnostic::{Diagnostic, Place};

impl<L: Language> Translator<'_, L> {
    pub fn construct(&mut self, ty: Type, mut values: Vec<Value>, place: &Place) -> Translated<Value> {
        let is_taken_apart = |value: &Value| {
            matches!(
                (&ty, &value.ty),
                (Type::Basic(..) | Type::Matrix(..), Type::Matrix(..)) | (Type::Matrix(..), Type::Basic(_, 2..))
            )
        };
        if values.len() > 1 && values.iter().any(is_taken_apart) {
            self.make_calls(&mut values);
        }
        let miscount =
            |wanted: usize| Self::about_type(&ty, &format!("needs {wanted} values, but gets {}", values.len()), place);
        let wanted: Vec<Type> = match &ty {
            Type::Array(element, length) if *length == values.len() || *length == 0 && !values.is_empty() => {
                vec![(**element).clone(); values.len()]
            }
            Type::Array(_, length) => return Err(miscount(*length.max(&1))),
            Type::Struct(known) if known.members.len() != values.len() => return Err(miscount(known.members.len())),
            Type::Struct(_) => ty.parts(),
            &Type::Basic(scalar, size) => {
                let mut parts = self.gather(&ty, scalar, size, values, place)?;
                return Ok(match &parts[..] {
                    [_] => parts.remove(0).splat(size),
                    _ => Value::construct(ty, &parts),
                });
            }
            &Type::Matrix(columns, rows) => return self.matrix_of(columns, rows, values, place),
            _ => return Err(Self::about_type(&ty, "cannot be constructed", place)),
        };
        let fitted = values.into_iter().zip(&wanted).map(|(value, ty)| self.coerce(value, ty, "each value", place));
        let values = fitted.collect::<Translated<Vec<_>>>()?;
        Ok(Value::construct(
            if let Type::Array(element, _) = ty { Type::Array(element, values.len()) } else { ty },
            &values,
        ))
    }

    /// Translates what follows the `=` of a declaration, which may be a list in braces.
    pub fn initialiser(&mut self, expression: &Expression, ty: &Type) -> Translated<Value> {
        match &expression.kind {
            ExpressionKind::List(parts) => L::list(self, parts, ty, &expression.place),
            _ => self.value(expression),
        }
    }

    /// Makes an error that starts with the name of a type.
    pub fn about_type(ty: &Type, complaint: &str, place: &Place) -> Diagnostic {
        place.clone().error(format!("`{}` {complaint}", L::GRAMMAR.type_name(ty)))
    }

    /// Returns scalars and vectors that hold `count` components in all, or else one scalar.
    fn gather(
        &mut self,
        ty: &Type,
        scalar: Scalar,
        count: usize,
        values: Vec<Value>,
        at: &Place,
    ) -> Translated<Vec<Value>> {
        let mut parts = Vec::new();
        let mut missing = count;
        for value in values {
            let pieces = match &value.ty {
                _ if missing == 0 => return Err(Self::about_type(ty, "gets too many values", at)),
                Type::Basic(..) => vec![value],
                Type::Matrix(..) => self.repeatable(value).elements(),
                other => {
                    return Err(Self::about_type(
                        ty,
                        &format!("cannot be made of `{}`", L::GRAMMAR.type_name(other)),
                        at,
                    ));
                }
            };
            for piece in pieces {
                let size = piece.ty.elements().map_or(1, |(_, size)| size).min(missing);
                if size > 0 {
                    parts.push(piece.truncated(size).cast(scalar));
                }
                missing -= size;
            }
        }
        match count - missing {
            given if given == count || given == 1 => Ok(parts),
            given => Err(Self::about_type(ty, &format!("needs {count} components, but gets {given}"), at)),
        }
    }

    fn matrix_of(&mut self, columns: usize, rows: usize, values: Vec<Value>, place: &Place) -> Translated<Value> {
        let ty = Type::Matrix(columns, rows);
        let cells = (0..columns).flat_map(|column| (0..rows).map(move |row| (column, row)));
        let parts: Vec<Value> = match &values[..] {
            [only] if only.ty == ty => return Ok(only.clone()),
            [only @ Value { ty: Type::Matrix(..), .. }] => {
                let given: Vec<_> = self.repeatable(only.clone()).elements().iter().map(Value::elements).collect();
                let cell = |(column, row): (usize, usize)| {
                    let given = given.get(column).and_then(|column| column.get(row));
                    given.cloned().unwrap_or_else(|| Value::literal(Scalar::Float, (column == row).into()))
                };
                cells.map(cell).collect()
            }
            _ => match self.gather(&ty, Scalar::Float, columns * rows, values, place)? {
                parts if parts.iter().all(|part| part.ty == Type::floats(rows)) => parts,
                parts if parts.len() > 1 => parts.into_iter().flat_map(|part| self.components_of(part)).collect(),
                parts if parts[0].ty == Type::FLOAT => {
                    let diagonal = self.repeatable(parts[0].clone());
                    let zero = Value::literal(Scalar::Float, 0.0);
                    cells.map(|(column, row)| if column == row { &diagonal } else { &zero }.clone()).collect()
                }
                parts if parts[0].is_known() => self.components_of(parts[0].clone()),
                parts => {
                    let definition = "fn $(cells: vec4f) -> mat2x2f {\n    return mat2x2f(cells.xy, cells.zw);\n}";
                    return Ok(Value::call(
                        &self.module.helper("to_matrix", definition),
                        &parts,
                        ty,
                        Purity::Immutable,
                    ));
                }
            },
        };
        Ok(Value::construct(ty, &parts))
    }

    fn components_of(&mut self, value: Value) -> Vec<Value> {
        if value.ty == Type::FLOAT { vec![value] } else { self.repeatable(value).elements() }
    }
}
