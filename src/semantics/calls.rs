//! This module works out the type of a call: of a constructor, a user's function or a built-in function.

use naga::keywords::wgsl::BUILTIN_IDENTIFIER_SET;

use super::{Scalar, Semantics, Shape, Type};
use crate::syntax::{DeclarationKind, Definition, ExpressionId, ExpressionKind};

impl<'t> Semantics<'t> {
    pub(super) fn type_of_call(&self, callee: ExpressionId, arguments: &[ExpressionId]) -> Option<Type<'t>> {
        if let Some(constructed) = self.named_type(callee) {
            return Some(constructed);
        }
        let ExpressionKind::Name { name, template } = &self.tree[callee].kind else { return None };
        if let Some(definition) = self.names.find(*name) {
            let Definition::Declaration(declaration) = definition else { return None };
            let DeclarationKind::Function(function) = &declaration.kind else { return None };
            return self.named_type(function.result?);
        }
        match self.tree.text_of(*name) {
            name if !BUILTIN_IDENTIFIER_SET.contains(name) => None,
            "bitcast" => self.named_type(*template.first()?),
            "arrayLength" => Some(Type::Numeric(Shape::Scalar, Scalar::U32)),
            "subgroupBallot" => Some(Type::Numeric(Shape::Vector(4), Scalar::U32)),
            "subgroupElect" => Some(Type::Numeric(Shape::Scalar, Scalar::Bool)),
            "array" => self.type_of_array(arguments),
            "atomicStore" | "textureStore" => None,
            name if name.starts_with("atomic") || name == "workgroupUniformLoad" => {
                self.type_of_load(name, *arguments.first()?)
            }
            name if name.starts_with("texture") => self.type_of_texture_call(name, arguments),
            name => self.type_of_arithmetic(name, arguments),
        }
    }

    /// Returns the scalar that all the `arguments` convert to, with the shape of the first.
    fn common_type(&self, arguments: &[ExpressionId]) -> Option<(Shape, Scalar)> {
        let mut types = arguments.iter().map(|&argument| self.numeric_type_of(argument));
        let (shape, first) = types.next()??;
        Some((shape, types.try_fold(first, |scalar, other| scalar.common(other?.1))?))
    }

    fn type_of_array(&self, elements: &[ExpressionId]) -> Option<Type<'t>> {
        let (first, others) = elements.split_first()?;
        let element = match (self.type_of(*first)?, self.common_type(others)) {
            (Type::Numeric(shape, scalar), Some((_, other))) => Type::Numeric(shape, scalar.common(other)?),
            (element, _) => element,
        };
        Some(Type::Array(element.into(), Some(elements.len())))
    }

    /// Returns the type of a function that reads through `pointer`.
    fn type_of_load(&self, name: &str, pointer: ExpressionId) -> Option<Type<'t>> {
        let value = match self.pointee_of(pointer)? {
            Type::Atomic(scalar) => Type::Numeric(Shape::Scalar, scalar),
            other => other,
        };
        if name != "atomicCompareExchangeWeak" {
            return Some(value);
        }
        let exchanged = Type::Numeric(Shape::Scalar, Scalar::Bool);
        Some(Type::BuiltinResult([("old_value", value), ("exchanged", exchanged)].into()))
    }

    fn type_of_texture_call(&self, name: &str, arguments: &[ExpressionId]) -> Option<Type<'t>> {
        // `textureGather` may take a channel before its texture.
        let (texture, texel) = arguments.iter().take(2).find_map(|&argument| match self.type_of(argument)? {
            Type::Handle { name, texel, .. } => Some((name, texel?)),
            _ => None,
        })?;
        let (shape, scalar) = match name {
            "textureDimensions" if texture.ends_with("1d") => (Shape::Scalar, Scalar::U32),
            "textureDimensions" if texture.ends_with("3d") => (Shape::Vector(3), Scalar::U32),
            "textureDimensions" => (Shape::Vector(2), Scalar::U32),
            _ if name.starts_with("textureNum") => (Shape::Scalar, Scalar::U32),
            _ if texture.starts_with("texture_depth") && !name.starts_with("textureGather") => (Shape::Scalar, texel),
            _ => (Shape::Vector(4), texel),
        };
        Some(Type::Numeric(shape, scalar))
    }

    fn type_of_arithmetic(&self, name: &str, arguments: &[ExpressionId]) -> Option<Type<'t>> {
        let counted = match name {
            "ldexp" | "extractBits" | "insertBits" => 1,
            _ if name.starts_with("subgroup") || name.starts_with("quad") => 1,
            "select" => 2,
            _ => arguments.len(),
        };
        let (shape, scalar) = self.common_type(arguments.get(..counted)?)?;
        let scalar = match scalar {
            Scalar::AbstractInt if !takes_integers(name) => Scalar::AbstractFloat,
            other => other,
        };
        let split = |second: &'static str, second_scalar| {
            let members = [("fract", Type::Numeric(shape, scalar)), (second, Type::Numeric(shape, second_scalar))];
            Some(Type::BuiltinResult(members.into()))
        };
        let (shape, scalar) = match (name, shape) {
            ("modf", _) => return split("whole", scalar),
            ("frexp", _) => return split("exp", Scalar::I32),
            ("all" | "any" | "dot" | "length" | "distance" | "determinant", _) => (Shape::Scalar, scalar),
            ("transpose", Shape::Matrix { columns, rows }) => (Shape::Matrix { columns: rows, rows: columns }, scalar),
            ("dot4I8Packed", _) => (Shape::Scalar, Scalar::I32),
            ("unpack4xI8", _) => (Shape::Vector(4), Scalar::I32),
            ("dot4U8Packed", _) => (Shape::Scalar, Scalar::U32),
            ("unpack4xU8", _) => (Shape::Vector(4), Scalar::U32),
            _ if name.starts_with("unpack4") => (Shape::Vector(4), Scalar::F32),
            _ if name.starts_with("unpack2") => (Shape::Vector(2), Scalar::F32),
            _ if name.starts_with("pack") => (Shape::Scalar, Scalar::U32),
            _ => (Shape::named(name).map_or(shape, |(constructed, _)| constructed), scalar),
        };
        Some(Type::Numeric(shape, scalar))
    }
}

/// The other functions make a float of a number such as `2`.
fn takes_integers(function: &str) -> bool {
    matches!(function, "abs" | "clamp" | "dot" | "max" | "min" | "select" | "sign")
        || function.ends_with("Bit")
        || function.ends_with("Bits")
        || ["vec", "count", "subgroup", "quadBroadcast", "quadSwap"].iter().any(|start| function.starts_with(start))
}
