//! Finds in the syntax tree the cause of everyday mistakes that naga reports by a symptom.

use std::ops::Range;

use crate::diagnostic::Diagnostic;
use crate::semantics::{Scalar, Semantics, Shape};
use crate::source::Source;
use crate::syntax::token::{Kind, Tokens, leading_word};
use crate::syntax::{ExpressionId, ExpressionKind, Span, Tree, Variable, VariableKind};

/// naga says one of these of a built-in function whose constant arguments neither it nor we can work out.
const UNEVALUATED: [&str; 3] = [
    "abstract types may only appear",
    "failed to convert expression to a concrete type",
    "not implemented as constant",
];

/// Returns a better problem than `message`, which naga gave for the text at `at`, if its cause is known.
pub fn cause(source: &Source, tree: &Tree, message: &str, at: Range<usize>) -> Option<Diagnostic> {
    let finder = CauseFinder { source, tree, at: Span::new(at) };
    if message.starts_with("invalid left-hand side") {
        finder.assignment_to_immutable()
    } else if message.starts_with("inconsistent type passed") {
        finder.number_among_vectors()
    } else if message.starts_with("incompatible operands: Logical") {
        finder.vector_in_logic()
    } else if UNEVALUATED.iter().any(|symptom| message.contains(symptom)) {
        finder.constant_without_value()
    } else {
        finder.unclosed_brace()
    }
}

struct CauseFinder<'a> {
    source: &'a Source,
    tree: &'a Tree<'a>,
    at: Span,
}

impl CauseFinder<'_> {
    fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.source.place(span.range()).error(message)
    }

    /// Returns each call with its callee and its arguments, the innermost first.
    fn calls(&self) -> impl Iterator<Item = (ExpressionId, Span, &[ExpressionId])> {
        self.tree.expressions().filter_map(|call| match &self.tree[call].kind {
            ExpressionKind::Call { callee, arguments } => Some((call, self.tree[*callee].span, &arguments[..])),
            _ => None,
        })
    }

    /// naga notices a missing `}` only where something follows that no block can hold.
    fn unclosed_brace(&self) -> Option<Diagnostic> {
        let brace = self.tree.unclosed_brace.filter(|brace| brace.start() < self.at.start())?;
        let count = |symbol| Tokens::new(self.tree.text).filter(|token| token.kind == Kind::Symbol(symbol)).count();
        let problem = self.error(brace, "this `{` is never closed").note("add a `}` where its block ends");
        (count('{') > count('}')).then_some(problem)
    }

    fn assignment_to_immutable(&self) -> Option<Diagnostic> {
        let tree = self.tree;
        let semantics = Semantics::new(tree);
        let root = tree.expressions().find(|&expression| self.at.contains(tree[expression].span))?;
        let variable = semantics.variable(root)?;
        let name = tree.text_of(variable.name);
        let (what, advice) = match variable.kind {
            VariableKind::Parameter => {
                ("an argument", format!("call the argument `{name}_in`, and start with `var {name} = {name}_in;`"))
            }
            VariableKind::Let => ("a `let`", "declare it with `var`".into()),
            VariableKind::Const => {
                ("a `const`", "declare it with `var`, or outside functions with `var<private>`".into())
            }
            VariableKind::Override => ("an `override`", "copy it into a `var` first".into()),
            VariableKind::Var | VariableKind::Member => {
                let letters = tree.text_of(self.at).rsplit_once('.')?.1;
                let twice = letters.chars().find(|&letter| letters.matches(letter).count() > 1)?;
                return Some(self.error(self.at, format!("this assigns to `{twice}` twice")));
            }
        };
        let problem = self.error(self.at, format!("`{name}` is {what}, so it cannot change"));
        let problem = problem.see(self.source.place(variable.name.range()), "declared here").note(advice);
        Some(self.offer_var(problem, variable))
    }

    /// Offers to make a function's argument, `let` or `const` into a `var`.
    fn offer_var(&self, problem: Diagnostic, variable: &Variable) -> Diagnostic {
        let around = self.tree.functions().find(|(declaration, _)| declaration.span.contains(variable.span));
        let Some(brace) = around.and_then(|(_, function)| function.body.brace) else { return problem };
        let place = |range| self.source.place(range);
        let name = self.tree.text_of(variable.name);
        if variable.kind != VariableKind::Parameter {
            let start = variable.span.start();
            let keyword = place(start..start + leading_word(self.tree.text_of(variable.span)).len());
            return problem.fix(format!("Declare `{name}` with `var`"), [(keyword, "var".into())]);
        }
        // The copy is set off from the brace as the first statement is.
        let body = &self.tree.text[brace.end()..];
        let gap = &body[..body.len() - body.trim_start().len()];
        let edits = [
            (place(variable.name.range()), format!("{name}_in")),
            (place(brace.range()), format!("{{{gap}var {name} = {name}_in;")),
        ];
        problem.fix(format!("Copy `{name}` into a `var`"), edits)
    }

    /// Offers to put a call of `function` around the expression at `span`.
    fn offer_call(&self, problem: Diagnostic, function: &str, span: Span) -> Diagnostic {
        let call = format!("{function}({})", self.tree.text_of(span));
        problem.fix(format!("Put `{function}(…)` around it"), [(self.source.place(span.range()), call)])
    }

    /// GLSL takes `max(color, 0.0)`, and WGSL does not.
    fn number_among_vectors(&self) -> Option<Diagnostic> {
        let semantics = Semantics::new(self.tree);
        let (_, callee, arguments) = self.calls().find(|(_, callee, _)| *callee == self.at)?;
        let types = || {
            arguments
                .iter()
                .filter_map(|&argument| Some((self.tree[argument].span, semantics.numeric_type_of(argument)?)))
        };
        let (length, scalar) = types().find_map(|(_, (shape, scalar))| match shape {
            Shape::Vector(length) => Some((length, scalar.concrete())),
            _ => None,
        })?;
        let (number, _) = types().find(|(_, (shape, _))| *shape == Shape::Scalar)?;
        let suffix = match scalar {
            Scalar::I32 => "i",
            Scalar::U32 => "u",
            Scalar::F16 => "h",
            _ => "f",
        };
        let vector = format!("vec{length}{suffix}");
        let message = format!("`{}` cannot mix a `{vector}` with a single number", self.tree.text_of(callee));
        let problem = self.error(number, message).note(format!("write `{vector}({})`", self.tree.text_of(number)));
        Some(self.offer_call(problem, &vector, number))
    }

    /// naga gives this error no place.
    fn vector_in_logic(&self) -> Option<Diagnostic> {
        let semantics = Semantics::new(self.tree);
        self.tree.expressions().find_map(|expression| {
            let ExpressionKind::Binary { operator, left, .. } = self.tree[expression].kind else { return None };
            let operator = Some(self.tree.text_of(operator)).filter(|operator| matches!(*operator, "&&" | "||"))?;
            let (Shape::Vector(_), _) = semantics.numeric_type_of(left)? else { return None };
            let vector = self.tree[left].span;
            let problem = self.error(vector, format!("`{operator}` takes one `bool` on each side, not a vector"));
            let problem = problem.note("put `all(…)` or `any(…)` around it");
            Some(["all", "any"].iter().fold(problem, |problem, function| self.offer_call(problem, function, vector)))
        })
    }

    fn constant_without_value(&self) -> Option<Diagnostic> {
        let semantics = Semantics::new(self.tree);
        let is_near = |span: Span| span.contains(self.at) || self.at.contains(span);
        let (call, callee, _) = self.calls().find(|&(call, _, arguments)| {
            is_near(self.tree[call].span)
                && arguments.iter().all(|&argument| semantics.evaluate(argument).is_some())
                && semantics.evaluate(call).is_none()
        })?;
        let message = format!("`{}` has no finite value for these constants", self.tree.text_of(callee));
        Some(self.error(self.tree[call].span, message))
    }
}
