//! The syntax tree of WGSL, for everything that needs the structure of a text.
//!
//! It accepts any text, since half-typed files are the normal input, and reports no errors: that is left to naga.
//! What it cannot read becomes a `Missing` expression or an `Unknown` statement or declaration.

mod lexer;
mod limits;
mod names;
mod parser;
pub mod splice;
#[cfg(test)]
mod tests;
pub mod token;

use std::ops::{Index, Range};

use lexer::LexemeKind;
pub use limits::excess;
pub use names::{Definition, Names};

/// A range of the text. It is half the size of a `Range<usize>`, which counts in a table of a million numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

pub struct Tree<'a> {
    pub text: &'a str,
    pub declarations: Vec<Declaration>,
    /// Every attribute of the text, whatever it stands on.
    pub attributes: Vec<Attribute>,
    /// The first `{` that is never closed. Indentation tells which of a function's braces that is.
    pub unclosed_brace: Option<Span>,
    /// Each comes after its operands.
    expressions: Vec<Expression>,
}

impl<'a> Tree<'a> {
    pub fn parse(text: &'a str) -> Self {
        parser::parse(text)
    }

    pub fn text_of(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    /// Every expression and type of the text, each after its operands.
    pub fn expressions(&self) -> impl DoubleEndedIterator<Item = ExpressionId> {
        (0..self.expressions.len() as u32).map(ExpressionId)
    }

    pub fn without_parentheses(&self, mut expression: ExpressionId) -> ExpressionId {
        while let ExpressionKind::Parenthesized(inner) = self[expression].kind {
            expression = inner;
        }
        expression
    }

    pub fn declaration(&self, name: &str) -> Option<&Declaration> {
        self.declarations.iter().find(|declaration| self.text_of(declaration.name) == name)
    }

    pub fn functions(&self) -> impl Iterator<Item = (&Declaration, &Function)> {
        self.declarations.iter().filter_map(|declaration| match &declaration.kind {
            DeclarationKind::Function(function) => Some((declaration, function)),
            _ => None,
        })
    }
}

impl Index<ExpressionId> for Tree<'_> {
    type Output = Expression;

    fn index(&self, id: ExpressionId) -> &Expression {
        &self.expressions[id.0 as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub span: Span,
    pub name: Span,
    pub arguments: Box<[ExpressionId]>,
}

/// Anything at the top level of a file.
#[derive(Debug)]
pub struct Declaration {
    /// It runs from the first attribute to the closing `;` or `}`.
    pub span: Span,
    pub attributes: Vec<Attribute>,
    pub keyword: Span,
    /// It is empty for a declaration that has no name.
    pub name: Span,
    pub kind: DeclarationKind,
}

#[derive(Debug)]
pub enum DeclarationKind {
    Function(Function),
    Struct {
        brace: Span,
        members: Vec<Variable>,
    },
    Variable(Variable),
    Alias(ExpressionId),
    /// An `enable` or a `requires`, with the names that it lists.
    Directive(Vec<Span>),
    /// A `const_assert`, a `diagnostic`, or something that cannot be read.
    Other,
}

impl Declaration {
    /// The `{` of a function or a struct.
    pub fn brace(&self) -> Option<Span> {
        match &self.kind {
            DeclarationKind::Function(function) => function.body.brace,
            DeclarationKind::Struct { brace, .. } => Some(*brace),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Function {
    pub parameters: Vec<Variable>,
    pub result: Option<ExpressionId>,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    Var,
    Let,
    Const,
    Override,
    Parameter,
    Member,
}

/// A name that stands for a value or for memory.
#[derive(Debug)]
pub struct Variable {
    /// It includes the attributes of a parameter or a member, but no closing `;` or `,`.
    pub span: Span,
    pub kind: VariableKind,
    pub name: Span,
    pub ty: Option<ExpressionId>,
    pub value: Option<ExpressionId>,
}

#[derive(Debug, Default)]
pub struct Block {
    pub span: Span,
    /// Its `{`, unless that has not been typed yet.
    pub brace: Option<Span>,
    pub statements: Vec<Statement>,
}

impl Block {
    /// Calls `see` for every statement, however deep, in the order of the text. It leaves out the header of a `for`.
    pub fn visit<'a>(&'a self, see: &mut impl FnMut(&'a Statement)) {
        for statement in &self.statements {
            see(statement);
            statement.blocks.iter().for_each(|block| block.visit(see));
        }
    }
}

#[derive(Debug)]
pub struct Statement {
    /// It includes the closing `;`, except in the header of a `for`.
    pub span: Span,
    pub kind: StatementKind,
    /// A loop has its body here, an `if` each of its branches, and a `switch` each of its cases.
    pub blocks: Vec<Block>,
}

#[derive(Debug)]
pub enum StatementKind {
    Declaration(Variable),
    /// `++` and `--` are assignments with no value.
    Assignment {
        target: ExpressionId,
        operator: Span,
        value: Option<ExpressionId>,
    },
    Call,
    /// A `return`, `break`, `break if`, `continue` or `discard`.
    Jump,
    Assertion,
    Block,
    Continuing,
    If,
    Switch,
    Loop,
    While,
    For(Box<ForHeader>),
    Unknown,
}

#[derive(Debug)]
pub struct ForHeader {
    pub initializer: Option<Statement>,
    pub condition: Option<ExpressionId>,
    pub update: Option<Statement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExpressionId(u32);

/// As in WGSL's own grammar, a type is an expression too.
#[derive(Debug)]
pub struct Expression {
    pub span: Span,
    pub kind: ExpressionKind,
}

#[derive(Debug)]
pub enum ExpressionKind {
    Missing,
    /// A number, `true` or `false`.
    Literal,
    Name {
        name: Span,
        template: Box<[ExpressionId]>,
    },
    Call {
        callee: ExpressionId,
        arguments: Box<[ExpressionId]>,
    },
    Unary {
        operator: Span,
        operand: ExpressionId,
    },
    Binary {
        operator: Span,
        left: ExpressionId,
        right: ExpressionId,
    },
    Member {
        base: ExpressionId,
        name: Span,
    },
    Index {
        base: ExpressionId,
        index: ExpressionId,
    },
    Parenthesized(ExpressionId),
}
