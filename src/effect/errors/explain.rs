//! Restates naga's errors in the user's terms: their code and WGSL's types, in place of IR handles.

use std::error::Error;

use naga::common::wgsl::TypeContext;
use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::valid::{
    CallError, ComposeError, Disalignment, EntryPointError, ExpressionError, FunctionError, GlobalVariableError,
    ValidationError,
};
use naga::{Expression, Function, Handle, Module, Span, Statement, Type, TypeInner, WithSpan};

use super::{advice, mistakes};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir;
use crate::polyfill::{self, SyntaxError};
use crate::source::Source;
use crate::syntax::token::{Kind, Tokens};
use crate::syntax::{DeclarationKind, Tree};

fn place_of(source: &Source, span: Span) -> Option<Place> {
    span.to_range().map(|range| source.place(range))
}

pub fn syntax(source: &Source, tree: &Tree, error: &SyntaxError) -> Diagnostic {
    // naga calls this an internal error, and gives no place.
    if error.notes.iter().any(|note| note.contains("recursion limit")) {
        return source.place(deepest_bracket(&source.text)).error("brackets and signs are nested too deeply");
    }
    let at = error.labels.first().map(|(range, _)| range.clone());
    if let Some(problem) = mistakes::cause(source, tree, &plain(&error.message), at.clone().unwrap_or_default()) {
        return problem;
    }
    let mut labels = error.labels.iter().map(|(range, text)| (source.place(range.clone()), plain(text)));
    let (place, label) = labels.next().unwrap_or_else(|| (source.root.place(0..0), String::new()));
    let message = plain(&error.message).replace("found \"\"", "found the end of the file");
    let mut problem = place.error(message).labelled(label);
    for (place, text) in labels {
        problem = problem.see(place, text);
    }
    for note in error.notes.iter().filter(|note| !note.contains("f64")) {
        problem = problem.note(plain(note));
    }
    // naga lists a type once for each overload that takes it.
    problem.notes.dedup();
    match at {
        Some(at) => advice::add(source, tree, problem, at.start),
        None => problem,
    }
}

/// Returns the error for a name that the text does not declare, unless WGSL has that name. naga is asked about the name
/// alone, so the rest of the text may have any errors.
pub fn undeclared(source: &Source, tree: &Tree, name: std::ops::Range<usize>) -> Option<Diagnostic> {
    let word =
        Some(&tree.text[name.clone()]).filter(|word| !naga::keywords::wgsl::BUILTIN_IDENTIFIERS.contains(word))?;
    // That list lacks short names of types, such as `vec3f`, which naga knows only where they are called.
    let alone = format!("fn {word}_user() {{ _ = {word}(); }}");
    let mut error = polyfill::parse(&Tree::parse(&alone)).err()?;
    for (range, _) in &mut error.labels {
        *range = name.clone();
    }
    error.message.starts_with(advice::UNKNOWN_NAME).then(|| syntax(source, tree, &error))
}

fn deepest_bracket(text: &str) -> std::ops::Range<usize> {
    let depths = Tokens::new(text).scan(0_isize, |depth, token| {
        *depth += isize::from(matches!(token.kind, Kind::Symbol('(' | '[' | '{')));
        *depth -= isize::from(matches!(token.kind, Kind::Symbol(')' | ']' | '}')));
        Some((*depth, token.range))
    });
    depths.min_by_key(|(depth, _)| -depth).unwrap_or_default().1
}

pub fn invalid(source: &Source, tree: &Tree, module: &Module, error: &WithSpan<ValidationError>) -> Diagnostic {
    // The spans run from the outermost to the innermost.
    let innermost = error.spans().filter_map(|(span, _)| place_of(source, *span)).last();
    let place = innermost.unwrap_or_else(|| source.root.place(0..0));
    let entry_point = |name: &str| module.entry_points.iter().find(|entry| entry.name == name);
    let in_function = match error.as_inner() {
        ValidationError::Function { handle, source, .. } => Some((&module.functions[*handle], source)),
        ValidationError::EntryPoint { name, source: EntryPointError::Function(source), .. } => {
            entry_point(name).map(|entry| (&entry.function, source))
        }
        _ => None,
    };
    if let ValidationError::EntryPoint { source: EntryPointError::BindingCollision(_), .. } = error.as_inner() {
        return place.error("another variable has this `@group` and `@binding`");
    }
    if let ValidationError::GlobalVariable { source: GlobalVariableError::Alignment(_, ty, fault), .. } =
        error.as_inner()
        && let Some(problem) = bool_in_buffer(source, tree, module, *ty, fault, &place)
    {
        return problem;
    }
    if let Some((function, error)) = in_function
        && let Some(problem) = (InvalidFunction { source, tree, module, function }).explain(error, &place)
    {
        return problem;
    }
    explain_by_causes(source, tree, error, place)
}

/// Makes the innermost cause the message, and the causes around it the notes.
fn explain_by_causes(source: &Source, tree: &Tree, error: &WithSpan<ValidationError>, place: Place) -> Diagnostic {
    let outermost: &dyn Error = error.as_inner();
    let causes = std::iter::successors(Some(outermost), |&cause| cause.source());
    let mut causes: Vec<String> = causes.map(|cause| plain(&cause.to_string())).collect();
    let place = match error.as_inner() {
        ValidationError::EntryPoint { name, .. } if place.range.is_empty() => {
            function_name(source, tree, name).unwrap_or(place)
        }
        _ => place,
    };
    if let Some(feature) = causes.iter().find_map(|cause| cause.split_once("Capabilities(")?.1.split(')').next()) {
        let feature = feature.to_lowercase().replace('_', " ");
        return place.error(format!("this needs the GPU feature \"{feature}\", which is not available here"));
    }
    let at = error.spans().filter_map(|(span, _)| span.to_range()).last();
    if let Some(problem) = at.zip(causes.last()).and_then(|(at, cause)| mistakes::cause(source, tree, cause, at)) {
        return problem;
    }
    let problem = place.error(causes.pop().unwrap_or_default());
    // A cause that ends in "are not met by" went on to name a type by its handle.
    let says_something = |cause: &String| cause != "expression is invalid" && !cause.ends_with("are not met by");
    causes.into_iter().rev().filter(says_something).fold(problem, Diagnostic::note)
}

/// Reports a `bool` in a uniform or a storage buffer, at the member that has one.
fn bool_in_buffer(
    source: &Source,
    tree: &Tree,
    module: &Module,
    ty: Handle<Type>,
    fault: &Disalignment,
    near: &Place,
) -> Option<Diagnostic> {
    let member = module.types.iter().find_map(|(_, parent)| {
        let TypeInner::Struct { members, .. } = &parent.inner else { return None };
        let index = members.iter().position(|member| member.ty == ty)?;
        let DeclarationKind::Struct { members, .. } = &tree.declaration(parent.name.as_deref()?)?.kind else {
            return None;
        };
        Some(source.place(members.get(index)?.name.range()))
    });
    let name = module.to_ctx().type_to_string(ty);
    let problem =
        member.unwrap_or_else(|| near.clone()).error(format!("a uniform or a storage buffer cannot hold `{name}`"));
    let is_bool = matches!(fault, Disalignment::NonHostShareable) && name.contains("bool");
    is_bool.then(|| problem.note("for a checkbox, use a `u32` with `// @toggle`, or `override name = true;`"))
}

/// naga keeps no span for an entry point.
fn function_name(source: &Source, tree: &Tree, name: &str) -> Option<Place> {
    Some(source.place(tree.declaration(name)?.name.range()))
}

/// A function that failed validation.
struct InvalidFunction<'a> {
    source: &'a Source,
    tree: &'a Tree<'a>,
    module: &'a Module,
    function: &'a Function,
}

impl InvalidFunction<'_> {
    /// Explains the mistakes that people make every day.
    fn explain(&self, error: &FunctionError, near: &Place) -> Option<Diagnostic> {
        let named = |ty| self.module.to_ctx().type_to_string(ty);
        let name = self.function.name.as_deref()?;
        let (culprit, message) = match *error {
            FunctionError::Expression { handle, ref source } => return self.explain_expression(handle, source, near),
            FunctionError::InvalidReturnType { expression: Some(value), expected_ty } => {
                let wanted = expected_ty.map_or("nothing".into(), |ty| format!("`{}`", named(ty)));
                (value, format!("`{name}` must return {wanted}, not `{}`", self.type_of(value)?))
            }
            FunctionError::InvalidReturnType { expression: None, expected_ty } => {
                let place = function_name(self.source, self.tree, name).unwrap_or_else(|| near.clone());
                return Some(place.error(format!("`{name}` can end without returning its `{}`", named(expected_ty?))));
            }
            FunctionError::InvalidStorePointer(pointer) => {
                (pointer, "this cannot be assigned to: it is read-only".into())
            }
            FunctionError::InvalidIfType(value) => {
                (value, format!("a condition must be a `bool`, not `{}`", self.type_of(value)?))
            }
            FunctionError::InvalidStoreTypes { pointer, value } => {
                let pointer = self.type_of(pointer)?;
                let target = pointer.split_once(", ")?.1.strip_suffix('>')?;
                (value, format!("cannot assign `{}` to a variable of type `{target}`", self.type_of(value)?))
            }
            FunctionError::InvalidCall { function, ref error } => {
                let callee = self.module.functions[function].name.as_deref()?;
                match *error {
                    CallError::ArgumentType { index, required, seen_expression: value } => {
                        let wanted = named(required);
                        let found = self.type_of(value)?;
                        (value, format!("argument {} of `{callee}` must be `{wanted}`, not `{found}`", index + 1))
                    }
                    CallError::ArgumentCount { required, seen } => {
                        return Some(
                            near.clone().error(format!("`{callee}` takes {required} arguments, but gets {seen}")),
                        );
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(self.place(culprit).unwrap_or_else(|| near.clone()).error(message))
    }

    fn explain_expression(
        &self,
        handle: Handle<Expression>,
        error: &ExpressionError,
        near: &Place,
    ) -> Option<Diagnostic> {
        let place = self.place(handle).unwrap_or_else(|| near.clone());
        match (error, &self.function.expressions[handle]) {
            (_, &Expression::Binary { op, left, right }) => {
                let left = self.type_of(left)?;
                let right = self.type_of(right)?;
                let symbol = naga::back::binary_operation_str(op);
                let problem = place.error(format!("`{symbol}` cannot combine `{left}` and `{right}`"));
                let mistyped =
                    matches!(error, ExpressionError::InvalidBinaryOperandTypes { .. } | ExpressionError::Type(_));
                mistyped.then(|| problem.note("WGSL converts nothing by itself: use `f32(…)`, `vec3f(…)` or a swizzle"))
            }
            (&ExpressionError::InvalidIndexType(index), _) => {
                Some(place.error(format!("an index must be an `i32` or a `u32`, not `{}`", self.type_of(index)?)))
            }
            (&ExpressionError::InvalidImageCoordinateType(_, coordinate), expression) => {
                let wanted = if matches!(expression, Expression::ImageLoad { .. }) { "integers" } else { "floats" };
                let message = format!("`{}` is no coordinate for this texture", self.type_of(coordinate)?);
                Some(
                    place
                        .error(message)
                        .note(format!("this function takes {wanted}, one for each of the texture's dimensions")),
                )
            }
            (ExpressionError::InvalidUnaryOperandType(_, operand), _) => {
                Some(place.error(format!("this operator cannot work on `{}`", self.type_of(*operand)?)))
            }
            (ExpressionError::Compose(error), Expression::Compose { ty, components }) => {
                let wanted = self.module.to_ctx().type_to_string(*ty);
                Some(place.error(match *error {
                    ComposeError::ComponentCount { given, expected } => {
                        format!("`{wanted}` needs {expected} components, but gets {given}")
                    }
                    ComposeError::ComponentType { index } => {
                        let found = self.type_of(*components.get(index as usize)?)?;
                        format!("argument {} of `{wanted}` cannot be `{found}`", index + 1)
                    }
                    ComposeError::Type(_) => return None,
                }))
            }
            _ => None,
        }
    }

    /// naga keeps no span for the value of a variable, so that is placed at what uses it.
    fn place(&self, expression: Handle<Expression>) -> Option<Place> {
        let mut span = self.function.expressions.get_span(expression);
        ir::visit(&self.function.body, &mut |statement, statement_span| {
            let is_user = match *statement {
                Statement::If { condition: value, .. } | Statement::Switch { selector: value, .. } => {
                    value == expression
                }
                _ if !ir::operands::blocks(statement).is_empty() => false,
                _ => ir::operands::of_statement(&mut statement.clone())
                    .into_iter()
                    .flatten()
                    .any(|operand| *operand == expression),
            };
            if is_user && !span.is_defined() {
                span = statement_span;
            }
        });
        place_of(self.source, span)
    }

    fn type_of(&self, expression: Handle<Expression>) -> Option<String> {
        let context =
            ResolveContext::with_locals(self.module, &self.function.local_variables, &self.function.arguments);
        let mut typifier = Typifier::new();
        typifier.grow(expression, &self.function.expressions, &context).ok()?;
        Some(self.module.to_ctx().type_resolution_to_string(&typifier[expression]))
    }
}

/// Rewrites what naga prints of its own data, and starts the sentence in lower case.
pub fn plain(text: &str) -> String {
    let mut text = text.replace("naga::ir::", "").replace("naga::", "");
    // A number without a suffix is named by the type that it would get.
    text = text.replace("{AbstractFloat}", "f32").replace("{AbstractInt}", "i32");
    for (kind, width, scalar) in
        [("Float", 4, "f32"), ("Float", 2, "f16"), ("Sint", 4, "i32"), ("Uint", 4, "u32"), ("Bool", 1, "bool")]
    {
        text = text.replace(&format!("Scalar {{ kind: {kind}, width: {width} }}"), scalar);
        text = text.replace(&format!("Scalar({scalar})"), scalar);
        for (size, count) in [("Bi", 2), ("Tri", 3), ("Quad", 4)] {
            text =
                text.replace(&format!("Vector {{ size: {size}, scalar: {scalar} }}"), &format!("vec{count}<{scalar}>"));
        }
    }
    let is_handle = |word: &str| {
        let inner = word.trim_end_matches([',', ':']).strip_prefix('[').and_then(|word| word.strip_suffix(']'));
        inner.is_some_and(|digits| digits.parse::<u32>().is_ok())
    };
    let mut text = text.split(' ').filter(|word| !is_handle(word)).collect::<Vec<_>>().join(" ");
    if text.chars().nth(1).is_some_and(|second| !second.is_uppercase())
        && let Some(first) = text.get_mut(..1)
    {
        first.make_ascii_lowercase();
    }
    text
}

/// Returns the root cause of an error of naga's or wgpu's, since the outer ones only name their own calls.
pub fn innermost(error: &dyn Error) -> String {
    error.source().map_or_else(|| plain(&error.to_string()), innermost)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn handles_and_debug_output_become_wgsl() {
        let text =
            "Expression [12] has Vector { size: Tri, scalar: Scalar { kind: Float, width: 4 } }, not {AbstractInt}";
        assert_eq!(plain(text), "expression has vec3<f32>, not i32");
        assert_eq!(plain("GPU was lost"), "GPU was lost");
    }
}
