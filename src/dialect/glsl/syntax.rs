//! GLSL as a tree, with its comments.

use std::collections::HashSet;
use std::rc::Rc;

use super::super::lex::Token;
use crate::diagnostic::Place;

pub struct Expression {
    pub form: Form,
    pub place: Place,
}

pub enum Form {
    Number(Token),
    Name(Token),
    /// Of a function or a constructor.
    Call(TypeName, Vec<Expression>),
    Member(Box<Expression>, Token),
    Length(Box<Expression>),
    Index(Box<Expression>, Box<Expression>),
    Unary(Token, Box<Expression>),
    /// `++` or `--`.
    Step {
        operator: Token,
        target: Box<Expression>,
        gives_old: bool,
    },
    /// Applied from left to right.
    Binary(Box<Expression>, Vec<(Token, Expression)>),
    Assign(Token, Box<Expression>, Box<Expression>),
    /// The condition, then the two values.
    Choice(Box<[Expression; 3]>),
    Sequence(Vec<Expression>),
    /// An initialiser in braces takes its type from the variable.
    List(Vec<Expression>),
}

impl Expression {
    /// The variable that an assignment to this changes.
    pub fn root(&self) -> Option<&Rc<str>> {
        match &self.form {
            Form::Name(name) => Some(&name.text),
            Form::Member(base, _) | Form::Index(base, _) => base.root(),
            _ => None,
        }
    }

    pub fn is_variable_or_member(&self) -> bool {
        match &self.form {
            Form::Name(_) => true,
            Form::Member(base, _) => base.is_variable_or_member(),
            _ => false,
        }
    }
}

/// What stands in each pair of brackets after a type or a name.
pub type Sizes = Vec<Option<Expression>>;

pub struct TypeName {
    pub name: Token,
    /// Where a struct is defined on the spot.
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
    /// `inout` too.
    Out,
}

pub struct Variable {
    pub name: Token,
    pub sizes: Sizes,
    pub value: Option<Expression>,
}

pub struct Declaration {
    pub storage: Storage,
    pub ty: TypeName,
    pub variables: Vec<Variable>,
}

pub struct Commented<T> {
    pub inner: T,
    pub place: Place,
    pub above: Vec<Token>,
    pub after_gap: bool,
    /// On its last line.
    pub beside: Option<Token>,
}

pub type Block = Vec<Commented<Statement>>;

pub enum Statement {
    Empty,
    Declare(Declaration),
    Evaluate(Expression),
    Block(Block),
    /// Each `if` and `else if`, then the `else`.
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
    /// `break`, `continue` or `discard`.
    Jump(Token),
}

pub enum Condition {
    Test(Expression),
    /// A loop may test a variable that it declares, as in `while (bool more = next())`.
    Declare(Declaration),
}

pub struct Case {
    /// `None` is `default`.
    pub labels: Vec<Option<Expression>>,
    pub body: Block,
}

/// What a function may change, by name.
#[derive(Default)]
pub struct Changes {
    pub assigned: HashSet<Rc<str>>,
    /// Each function that is given a variable, as which argument, and the variable.
    pub passed: Vec<(Rc<str>, usize, Rc<str>)>,
}

pub struct Function {
    pub returns: TypeName,
    pub name: Token,
    pub parameters: Vec<Declaration>,
    /// A prototype has none.
    pub body: Option<Block>,
    pub changes: Changes,
}

pub enum Item {
    Empty,
    Declare(Declaration),
    Function(Box<Function>),
}
