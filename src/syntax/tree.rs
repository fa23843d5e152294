//! This module defines the nodes of the syntax tree. `parser.rs` builds them.

use std::ops::Index;

use super::span::Span;

pub struct Tree<'a> {
    pub text: &'a str,
    pub declarations: Vec<Declaration>,
    /// This has every attribute of the text, whatever it stands on.
    pub attributes: Vec<Attribute>,
    /// This is the first `{` that is never closed. Indentation tells which of a function's braces that is.
    pub unclosed_brace: Option<Span>,
    /// Each expression comes after its operands.
    pub(super) expressions: Vec<Expression>,
}

impl<'a> Tree<'a> {
    pub fn text_of(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    /// Returns every expression and type of the text, each after its operands.
    pub fn expressions(&self) -> impl DoubleEndedIterator<Item = ExpressionId> {
        (0..self.expressions.len() as u32).map(ExpressionId)
    }

    /// Returns each name that an expression or a type uses, in the order of the text. The names of members, and
    /// names where they are being declared, are no uses.
    pub fn references(&self) -> Vec<Span> {
        let name_in = |expression: &Expression| match expression.kind {
            ExpressionKind::Name { name, .. } => Some(name),
            _ => None,
        };
        let mut names: Vec<Span> = self.expressions.iter().filter_map(name_in).collect();
        // The name of a template is stored after its arguments.
        names.sort_by_key(|name| name.start());
        names
    }

    /// Returns the outermost expression that ends last within `span`, such as the value of a `return` statement.
    pub fn last_expression_in(&self, span: Span) -> Option<ExpressionId> {
        let count = self.expressions.partition_point(|expression| expression.span.end() <= span.end());
        let last = ExpressionId(count.checked_sub(1)? as u32);
        span.contains(self[last].span).then_some(last)
    }

    /// Returns the last top-level declaration that starts at or before `offset`.
    pub fn declaration_from(&self, offset: usize) -> Option<&Declaration> {
        self.declarations[..self.declarations.partition_point(|declaration| declaration.span.start() <= offset)].last()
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

/// Holds anything that stands at the top level of a file.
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
    /// This is an `enable` or a `requires`, with the names that it lists.
    Directive(Vec<Span>),
    /// This is a `const_assert`, a `diagnostic`, or something that cannot be read.
    Other,
}

impl Declaration {
    /// Returns the `{` of a function or a struct.
    pub fn brace(&self) -> Option<Span> {
        match &self.kind {
            DeclarationKind::Function(function) => function.body.brace,
            DeclarationKind::Struct { brace, .. } => Some(*brace),
            _ => None,
        }
    }

    pub fn variable(&self) -> Option<&Variable> {
        if let DeclarationKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    /// Returns the members of a struct. Other declarations have none.
    pub fn members(&self) -> &[Variable] {
        if let DeclarationKind::Struct { members, .. } = &self.kind { members } else { &[] }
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

/// Declares a name that stands for a value or for memory.
#[derive(Debug)]
pub struct Variable {
    /// It includes the attributes of a parameter or a member, but no closing `;` or `,`.
    pub span: Span,
    pub kind: VariableKind,
    /// This is the `storage` of `var<storage, read>`.
    pub address_space: Option<ExpressionId>,
    pub name: Span,
    pub ty: Option<ExpressionId>,
    pub value: Option<ExpressionId>,
}

#[derive(Debug, Default)]
pub struct Block {
    pub span: Span,
    /// This is its `{`, unless that has not been typed yet.
    pub brace: Option<Span>,
    pub statements: Vec<Statement>,
}

impl Block {
    /// Calls `see` for every statement, however deep, in the order of the text. It leaves out the header of a `for`.
    pub fn visit<'a>(&'a self, see: &mut impl FnMut(&'a Statement)) {
        for statement in &self.statements {
            see(statement);
            for block in &statement.blocks {
                block.visit(see);
            }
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
    /// This is a `return`, `break`, `break if`, `continue` or `discard`.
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
pub struct ExpressionId(pub(super) u32);

/// As in WGSL's own grammar, a type is an expression too.
#[derive(Debug)]
pub struct Expression {
    pub span: Span,
    pub kind: ExpressionKind,
}

#[derive(Debug)]
pub enum ExpressionKind {
    Missing,
    /// This is a number, `true` or `false`.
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
