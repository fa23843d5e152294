//! This module defines the syntax tree of GLSL and HLSL, which keeps its comments.

use std::collections::HashSet;
use std::rc::Rc;

use crate::diagnostic::Place;
use crate::dialect::lex::Token;

pub struct Expression {
    pub kind: ExpressionKind,
    pub place: Place,
}

pub enum ExpressionKind {
    Number(Token),
    Name(Token),
    /// This calls a function or a constructor.
    Call(TypeName, Vec<Expression>),
    Member(Box<Expression>, Token),
    Length(Box<Expression>),
    /// This is HLSL's `object.method(arguments)`. The object is the first argument.
    Method(Token, Vec<Expression>),
    /// This is HLSL's `(type)value`.
    Cast(TypeName, Box<Expression>),
    Index(Box<Expression>, Box<Expression>),
    Unary(Token, Box<Expression>),
    /// This is `++` or `--`.
    Increment {
        operator: Token,
        target: Box<Expression>,
        gives_old: bool,
    },
    /// The operators are applied from left to right.
    Binary(Box<Expression>, Vec<(Token, Expression)>),
    Assign(Token, Box<Expression>, Box<Expression>),
    /// This is `?:`. It holds the condition, and then the two values.
    Conditional(Box<[Expression; 3]>),
    Sequence(Vec<Expression>),
    /// An initialiser in braces takes its type from the variable.
    List(Vec<Expression>),
}

impl Expression {
    /// Returns the variable that an assignment to this changes.
    pub fn root(&self) -> Option<&Rc<str>> {
        match &self.kind {
            ExpressionKind::Name(name) => Some(&name.text),
            ExpressionKind::Member(base, _) | ExpressionKind::Index(base, _) => base.root(),
            _ => None,
        }
    }

    /// Returns `b` of `a.b.c` or `a.b[0]`.
    pub fn first_member(&self) -> Option<&Rc<str>> {
        match &self.kind {
            ExpressionKind::Member(base, name) => base.first_member().or(Some(&name.text)),
            ExpressionKind::Index(base, _) => base.first_member(),
            _ => None,
        }
    }

    pub fn is_variable_or_member(&self) -> bool {
        match &self.kind {
            ExpressionKind::Name(_) => true,
            ExpressionKind::Member(base, _) => base.is_variable_or_member(),
            _ => false,
        }
    }
}

/// Holds what stands in each pair of brackets after a type or a name.
pub type Sizes = Vec<Option<Expression>>;

pub struct TypeName {
    pub name: Token,
    /// This is set where a struct is defined on the spot.
    pub members: Option<Vec<Commented<Declaration>>>,
    pub sizes: Sizes,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Storage {
    #[default]
    Plain,
    Const,
    Uniform,
    In,
    Out,
    InOut,
    Static,
    /// The declaration names types rather than variables.
    Typedef,
}

impl Storage {
    pub fn is_out(self) -> bool {
        matches!(self, Self::Out | Self::InOut)
    }
}

/// Says how an output of the vertex stage is spread over a triangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpolation {
    #[default]
    Perspective,
    Linear,
    Flat,
}

pub struct Variable {
    pub name: Token,
    pub sizes: Sizes,
    /// This is the word after the colon in HLSL's `float2 uv : TEXCOORD0`.
    pub semantic: Option<Token>,
    pub value: Option<Expression>,
}

pub struct Declaration {
    pub storage: Storage,
    pub interpolation: Interpolation,
    pub ty: TypeName,
    pub variables: Vec<Variable>,
}

pub struct Commented<T> {
    pub inner: T,
    pub place: Place,
    pub above: Vec<Token>,
    /// This is set if a blank line stands directly above the item.
    pub after_gap: bool,
    /// This comment is on the item's last line.
    pub beside: Option<Token>,
}

impl<T> Commented<T> {
    /// Counts the first comments of `above` that a blank line parts from the item, and that so are not about it.
    pub fn detached_comments(&self) -> usize {
        if self.after_gap {
            return self.above.len();
        }
        self.above.iter().rposition(|comment| comment.breaks > 1).unwrap_or(0)
    }
}

pub type Block = Vec<Commented<Statement>>;

pub enum Statement {
    Empty,
    Declare(Declaration),
    Evaluate(Expression),
    Block(Block),
    /// This holds each `if` and `else if`, and then the `else`.
    If(Vec<(Expression, Block)>, Block),
    Loop {
        start: Block,
        condition: Option<Condition>,
        step: Option<Expression>,
        body: Block,
    },
    DoWhile(Block, Expression),
    Switch(Expression, Vec<Case>),
    Return(Option<Expression>),
    /// This is `break`, `continue` or `discard`.
    Jump(Token),
}

pub enum Condition {
    Test(Expression),
    /// A loop may test a variable that it declares, as in `while (bool more = next())`.
    Declare(Declaration),
}

pub struct Case {
    /// A label of `None` is `default`.
    pub labels: Vec<Option<Expression>>,
    pub body: Block,
}

/// Lists the variables that a function may change, by name.
#[derive(Default)]
pub struct Changes {
    pub assigned: HashSet<Rc<str>>,
    /// This has the [`Expression::first_member`] of each assignment.
    pub assigned_members: HashSet<Rc<str>>,
    /// These change only if the callee turns out to have an `out` parameter there.
    pub passed: Vec<PassedVariable>,
    /// These are declared by a `for`, and are used again after it, as HLSL allows.
    pub outlive_loops: HashSet<Rc<str>>,
}

impl Changes {
    pub fn assign(&mut self, target: &Expression) {
        self.assigned.extend(target.root().cloned());
        self.assigned_members.extend(target.first_member().cloned());
    }
}

pub struct PassedVariable {
    pub callee: Rc<str>,
    /// This is the index of the argument.
    pub position: usize,
    pub variable: Rc<str>,
    pub member: Option<Rc<str>>,
}

pub struct Function {
    pub returns: TypeName,
    pub name: Token,
    pub parameters: Vec<Declaration>,
    pub semantic: Option<Token>,
    /// A prototype has no body.
    pub body: Option<Block>,
    pub changes: Changes,
}

impl Function {
    /// This is the name of the first parameter of a struct's member function, which the parser adds.
    pub const THIS: &str = "this";

    pub fn is_member(&self) -> bool {
        self.parameters.first().and_then(|first| first.variables.first()).is_some_and(|it| it.name.is(Self::THIS))
    }
}

pub enum Item {
    Empty,
    Declare(Declaration),
    Function(Box<Function>),
}

impl Item {
    pub fn function(&self) -> Option<&Function> {
        if let Self::Function(function) = self { Some(function) } else { None }
    }
}
