//! This module lists the expressions and blocks that an IR node holds. naga keeps its own such lists private.

use naga::{AtomicFunction, Expression, Handle, ImageQuery, SampleLevel, Statement, Type};
use smallvec::{SmallVec, smallvec};

/// Every save lists the operands of every expression, so the usual few take no allocation.
type Operands<'a> = SmallVec<[&'a mut Handle<Expression>; 4]>;

/// Returns what an expression reads, or `None` for the kinds that our validation never allows, such as ray queries.
/// A texture sample's `offset` is left out, since it alone must stay constant.
pub fn of_expression(expression: &mut Expression) -> Option<Operands<'_>> {
    use Expression as E;
    Some(match expression {
        E::Literal(_)
        | E::Constant(_)
        | E::Override(_)
        | E::ZeroValue(_)
        | E::FunctionArgument(_)
        | E::GlobalVariable(_)
        | E::LocalVariable(_)
        | E::CallResult(_)
        | E::AtomicResult { .. }
        | E::WorkGroupUniformLoadResult { .. } => SmallVec::new(),
        E::Compose { components, .. } => components.iter_mut().collect(),
        E::AccessIndex { base: only, .. }
        | E::Splat { value: only, .. }
        | E::Swizzle { vector: only, .. }
        | E::Load { pointer: only }
        | E::Unary { expr: only, .. }
        | E::Derivative { expr: only, .. }
        | E::Relational { argument: only, .. }
        | E::As { expr: only, .. }
        | E::ArrayLength(only) => smallvec![only],
        E::Access { base: left, index: right } | E::Binary { left, right, .. } => smallvec![left, right],
        E::Select { condition, accept, reject } => smallvec![condition, accept, reject],
        E::Math { arg, arg1, arg2, arg3, .. } => [arg].into_iter().chain(arg1).chain(arg2).chain(arg3).collect(),
        E::ImageSample { image, sampler, coordinate, array_index, level, depth_ref, .. } => {
            let level: Operands = match level {
                SampleLevel::Auto | SampleLevel::Zero => SmallVec::new(),
                SampleLevel::Exact(level) | SampleLevel::Bias(level) => smallvec![level],
                SampleLevel::Gradient { x, y } => smallvec![x, y],
            };
            [image, sampler, coordinate].into_iter().chain(array_index).chain(level).chain(depth_ref).collect()
        }
        E::ImageLoad { image, coordinate, array_index, sample, level } => {
            [image, coordinate].into_iter().chain(array_index).chain(sample).chain(level).collect()
        }
        E::ImageQuery { image, query: ImageQuery::Size { level: Some(level) } } => smallvec![image, level],
        E::ImageQuery { image, .. } => smallvec![image],
        _ => return None,
    })
}

/// Returns the type that an expression names, if any.
pub fn named_type(expression: &mut Expression) -> Option<&mut Handle<Type>> {
    match expression {
        Expression::ZeroValue(ty)
        | Expression::Compose { ty, .. }
        | Expression::AtomicResult { ty, .. }
        | Expression::WorkGroupUniformLoadResult { ty }
        | Expression::SubgroupOperationResult { ty } => Some(ty),
        _ => None,
    }
}

/// Returns what a statement reads, then the result that it produces. A statement that holds blocks gives `None`.
pub fn of_statement(statement: &mut Statement) -> Option<Operands<'_>> {
    use Statement as S;
    Some(match statement {
        S::Break | S::Continue | S::Kill | S::ControlBarrier(_) | S::MemoryBarrier(_) => SmallVec::new(),
        S::Return { value } => value.iter_mut().collect(),
        S::Store { pointer, value } | S::WorkGroupUniformLoad { pointer, result: value } => smallvec![pointer, value],
        S::ImageStore { image, coordinate, array_index, value } => {
            [image, coordinate, value].into_iter().chain(array_index).collect()
        }
        S::Atomic { pointer, fun, value, result } => {
            let compare = if let AtomicFunction::Exchange { compare } = fun { compare.as_mut() } else { None };
            [pointer, value].into_iter().chain(compare).chain(result).collect()
        }
        S::Call { arguments, result, .. } => arguments.iter_mut().chain(result).collect(),
        _ => return None,
    })
}

/// Returns the blocks directly inside a statement.
pub fn blocks(statement: &Statement) -> Vec<&naga::Block> {
    match statement {
        Statement::Block(inner) => vec![inner],
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => vec![first, second],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        _ => Vec::new(),
    }
}

pub fn blocks_mut(statement: &mut Statement) -> Vec<&mut naga::Block> {
    match statement {
        Statement::Block(inner) => vec![inner],
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => vec![first, second],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        _ => Vec::new(),
    }
}
