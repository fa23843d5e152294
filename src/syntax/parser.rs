//! This module parses declarations and statements. Each step either takes a lexeme or ends, so any text is read in
//! linear time.

mod expression;

use super::lexer::{self, Lexeme, LexemeKind};
use super::{
    Attribute, Block, Declaration, DeclarationKind, ExpressionKind, ForHeader, Function, Span, Statement,
    StatementKind, Tree, Variable, VariableKind,
};

/// This is deeper than naga lets blocks and brackets nest, and shallow enough for a thread's usual stack.
const MAX_DEPTH: usize = 256;

impl<'a> Tree<'a> {
    pub fn parse(text: &'a str) -> Self {
        let tree = Self {
            text,
            declarations: Vec::new(),
            attributes: Vec::new(),
            unclosed_brace: None,
            expressions: Vec::new(),
        };
        let mut parser = Parser { tree, lexemes: lexer::all(text), at: 0, depth: 0, outdented: None, indent: 0 };
        while !parser.is_at_end() {
            if !parser.eat(";") {
                let declaration = parser.declaration();
                parser.tree.declarations.push(declaration);
            }
        }
        parser.tree
    }
}

struct Parser<'a> {
    tree: Tree<'a>,
    lexemes: Vec<Lexeme>,
    at: usize,
    depth: usize,
    /// This is the first `{` of the current declaration whose `}` stands further left than its statement.
    outdented: Option<Span>,
    /// This is the column of the current statement or, where that does not start its line, of the one around it.
    indent: usize,
}

impl<'a> Parser<'a> {
    fn is_at_end(&self) -> bool {
        self.at >= self.lexemes.len()
    }

    fn peek(&self) -> &'a str {
        self.lexemes.get(self.at).map_or("", |lexeme| self.tree.text_of(lexeme.span))
    }

    fn peek_kind(&self) -> Option<LexemeKind> {
        self.lexemes.get(self.at).map(|lexeme| lexeme.kind)
    }

    /// Returns where the last lexeme that was taken ends.
    fn end(&self) -> usize {
        self.lexemes[..self.at].last().map_or(0, |lexeme| lexeme.span.end())
    }

    /// Returns the span from the lexeme at index `first` to the last one that was taken.
    fn span_from(&self, first: usize) -> Span {
        let start = if first < self.at { self.lexemes[first].span.start() } else { self.end() };
        Span::new(start..self.end())
    }

    fn take(&mut self) -> Span {
        let first = self.at;
        self.at = (first + 1).min(self.lexemes.len());
        self.span_from(first)
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        self.at += usize::from(is_next);
        is_next
    }

    /// Takes the next word, or returns an empty span if something else comes.
    fn name(&mut self) -> Span {
        if self.is_at_name() { self.take() } else { self.span_from(self.at) }
    }

    fn is_at_name(&self) -> bool {
        self.peek_kind() == Some(LexemeKind::Word)
            && !self.is_at_top_level()
            && !matches!(self.peek(), "let" | "var" | "const" | "return" | "if" | "else" | "for" | "while" | "loop")
    }

    /// Returns whether what comes can only be a declaration of its own, so that every open block ends here.
    fn is_at_top_level(&self) -> bool {
        matches!(self.peek(), "" | "fn" | "struct" | "alias" | "override")
    }

    /// Returns the column of the next lexeme, if it is the first of its line.
    fn column(&self) -> Option<usize> {
        let gap = &self.tree.text[self.end()..self.lexemes.get(self.at)?.span.start()];
        let line_start = gap.rfind(['\n', '\r']).map(|at| at + 1).or((self.at == 0).then_some(0))?;
        Some(gap[line_start..].chars().map(|c| if c == '\t' { 4 } else { 1 }).sum())
    }

    /// Skips what cannot be read: up to a `;`, past a block, or up to the `}` that closes the block around it.
    fn recover(&mut self) {
        let mut braces = 0_usize;
        while !self.is_at_top_level() {
            match self.peek() {
                "}" if braces == 0 => return,
                "let" | "var" | "const" | "return" | "@" if braces == 0 => return,
                "{" => braces += 1,
                "}" => braces -= 1,
                _ => {}
            }
            let taken = self.take();
            if braces == 0 && matches!(self.tree.text_of(taken), ";" | "}") {
                return;
            }
        }
    }

    /// Takes a statement's `;`. Where that is missing, it skips only symbols, numbers and the names of members, so that
    /// the code after a half-typed statement is still read.
    fn end_statement(&mut self) {
        while self.peek_kind().is_some_and(|kind| kind != LexemeKind::Word) && !matches!(self.peek(), "{" | "}" | "@") {
            if self.eat(";") {
                return;
            } else if self.eat(".") {
                self.name();
            } else {
                self.take();
            }
        }
    }

    fn attributes(&mut self) -> Vec<Attribute> {
        let mut attributes = Vec::new();
        while self.peek() == "@" {
            let first = self.at;
            self.take();
            let name = self.name();
            let arguments = if self.eat("(") { self.list(")") } else { Box::default() };
            attributes.push(Attribute { span: self.span_from(first), name, arguments });
        }
        self.tree.attributes.extend_from_slice(&attributes);
        attributes
    }

    fn declaration(&mut self) -> Declaration {
        let first = self.at;
        self.outdented = None;
        self.indent = self.column().unwrap_or(0);
        let attributes = self.attributes();
        let keyword = self.lexemes.get(self.at).map_or_else(Span::default, |lexeme| lexeme.span);
        let mut name = self.span_from(self.at);
        let kind = match self.peek() {
            "var" | "const" | "override" | "let" => {
                let variable = self.variable();
                name = variable.name;
                self.recover();
                DeclarationKind::Variable(variable)
            }
            word @ ("fn" | "struct" | "alias") => {
                self.take();
                name = self.name();
                match word {
                    "fn" => DeclarationKind::Function(self.function()),
                    "struct" => self.structure(),
                    _ => self.alias(),
                }
            }
            "enable" | "requires" => self.directive(),
            word => {
                self.take();
                if word == "const_assert" {
                    self.expression();
                }
                self.recover();
                DeclarationKind::Other
            }
        };
        Declaration { span: self.span_from(first), attributes, keyword, name, kind }
    }

    fn alias(&mut self) -> DeclarationKind {
        self.eat("=");
        let ty = self.expression();
        self.recover();
        DeclarationKind::Alias(ty)
    }

    fn directive(&mut self) -> DeclarationKind {
        self.take();
        let mut names = Vec::new();
        while self.is_at_name() {
            names.push(self.take());
            self.eat(",");
        }
        self.recover();
        DeclarationKind::Directive(names)
    }

    fn structure(&mut self) -> DeclarationKind {
        if self.peek() != "{" {
            return DeclarationKind::Other;
        }
        let brace = self.take();
        let members = self.typed_names(VariableKind::Member);
        self.close(brace);
        DeclarationKind::Struct { brace, members }
    }

    fn function(&mut self) -> Function {
        self.eat("(");
        let parameters = self.typed_names(VariableKind::Parameter);
        self.eat(")");
        let result = self.eat("->").then(|| {
            self.attributes();
            self.expression()
        });
        Function { parameters, result, body: self.block() }
    }

    /// Parses the members of a struct, or the parameters of a function.
    fn typed_names(&mut self, kind: VariableKind) -> Vec<Variable> {
        let mut variables = Vec::new();
        loop {
            let first = self.at;
            self.attributes();
            if self.is_at_top_level() || matches!(self.peek(), "var" | "const") {
                self.at = first;
                return variables;
            } else if matches!(self.peek(), "}" | "{") || kind == VariableKind::Parameter && self.peek() == ")" {
                return variables;
            } else if !self.is_at_name() {
                self.take();
                continue;
            }
            let name = self.take();
            let ty = self.eat(":").then(|| self.expression());
            variables.push(Variable { span: self.span_from(first), kind, address_space: None, name, ty, value: None });
        }
    }

    fn variable(&mut self) -> Variable {
        let first = self.at;
        let kind = match self.peek() {
            "var" => VariableKind::Var,
            "let" => VariableKind::Let,
            "const" => VariableKind::Const,
            _ => VariableKind::Override,
        };
        self.take();
        let address_space = self.template().first().copied();
        let name = self.name();
        let ty = self.eat(":").then(|| self.expression());
        let value = self.eat("=").then(|| self.expression());
        Variable { span: self.span_from(first), kind, address_space, name, ty, value }
    }

    /// Takes the attributes of a statement or a block, and returns whether one of those can follow.
    fn statement_attributes(&mut self) -> bool {
        let first = self.at;
        let attributes = self.attributes();
        // No statement that declares something has attributes, so those belong to a resource.
        if self.is_at_top_level() || !attributes.is_empty() && self.peek() == "var" {
            self.at = first;
            return false;
        }
        true
    }

    /// Takes the `{` of a block, past whatever could not be read of the header before it.
    fn open(&mut self) -> Option<Span> {
        self.statement_attributes();
        while !self.is_at_top_level() && !matches!(self.peek(), "{" | "}" | ";" | "@") {
            self.take();
        }
        (self.peek() == "{" && self.depth < MAX_DEPTH).then(|| self.take())
    }

    fn close(&mut self, brace: Span) {
        if self.peek() != "}" {
            self.tree.unclosed_brace.get_or_insert(self.outdented.unwrap_or(brace));
            return;
        }
        if self.column().is_some_and(|column| column < self.indent) {
            self.outdented.get_or_insert(brace);
        }
        self.take();
    }

    fn block(&mut self) -> Block {
        let Some(brace) = self.open() else {
            // A block that is nested too deeply is skipped whole.
            if self.peek() == "{" {
                self.recover();
            }
            return Block::default();
        };
        let indent = self.indent;
        let mut statements = Vec::new();
        self.depth += 1;
        loop {
            self.indent = self.column().unwrap_or(indent);
            if !self.statement_attributes() || self.peek() == "}" {
                break;
            } else if !self.eat(";") {
                statements.push(self.statement());
            }
        }
        self.depth -= 1;
        self.indent = indent;
        self.close(brace);
        Block { span: Span::new(brace.start()..self.end()), brace: Some(brace), statements }
    }

    fn statement(&mut self) -> Statement {
        let first = self.at;
        let mut blocks = Vec::new();
        let kind = match self.peek() {
            "{" => {
                blocks.push(self.block());
                StatementKind::Block
            }
            "if" => {
                blocks = self.branches();
                StatementKind::If
            }
            "switch" => {
                blocks = self.cases();
                StatementKind::Switch
            }
            keyword @ ("loop" | "continuing" | "while" | "for") => {
                self.take();
                let kind = match keyword {
                    "loop" => StatementKind::Loop,
                    "continuing" => StatementKind::Continuing,
                    "for" => StatementKind::For(Box::new(self.for_header())),
                    _ => {
                        self.expression();
                        StatementKind::While
                    }
                };
                blocks.push(self.block());
                kind
            }
            _ => {
                let kind = self.simple_statement().kind;
                if self.at == first {
                    self.take();
                }
                self.end_statement();
                kind
            }
        };
        Statement { span: self.span_from(first), kind, blocks }
    }

    /// A chain of `else if`s is kept flat, so that its length costs no stack.
    fn branches(&mut self) -> Vec<Block> {
        let mut blocks = Vec::new();
        loop {
            let has_condition = self.eat("if");
            if has_condition {
                self.expression();
            }
            blocks.push(self.block());
            if !has_condition || !self.eat("else") {
                return blocks;
            }
        }
    }

    fn cases(&mut self) -> Vec<Block> {
        self.take();
        self.expression();
        let mut blocks = Vec::new();
        let Some(brace) = self.open() else { return blocks };
        let indent = self.indent;
        while !self.is_at_top_level() && !matches!(self.peek(), "}" | "@") {
            self.indent = self.column().unwrap_or(indent);
            if matches!(self.peek(), "case" | "default") {
                self.eat("case");
                self.list(":");
                blocks.push(self.block());
            } else if self.peek() == "{" {
                blocks.push(self.block());
            } else {
                self.take();
            }
        }
        self.indent = indent;
        self.close(brace);
        blocks
    }

    fn for_header(&mut self) -> ForHeader {
        self.eat("(");
        let initializer = (self.peek() != ";").then(|| self.simple_statement());
        self.eat(";");
        let condition = (self.peek() != ";").then(|| self.expression());
        self.eat(";");
        let update = (self.peek() != ")").then(|| self.simple_statement());
        self.eat(")");
        ForHeader { initializer, condition, update }
    }

    /// Parses a statement that holds no block, without its `;`.
    fn simple_statement(&mut self) -> Statement {
        let first = self.at;
        let kind = match self.peek() {
            "var" | "let" | "const" => StatementKind::Declaration(self.variable()),
            keyword @ ("return" | "break" | "continue" | "discard" | "const_assert") => {
                self.take();
                if keyword == "break" {
                    self.eat("if");
                }
                if self.peek() != ";" {
                    self.expression();
                }
                if keyword == "const_assert" { StatementKind::Assertion } else { StatementKind::Jump }
            }
            _ => self.assignment_or_call(),
        };
        Statement { span: self.span_from(first), kind, blocks: Vec::new() }
    }

    fn assignment_or_call(&mut self) -> StatementKind {
        let target = self.unary();
        if matches!(self.peek(), "++" | "--") {
            StatementKind::Assignment { target, operator: self.take(), value: None }
        } else if lexer::is_assignment(self.peek()) {
            StatementKind::Assignment { target, operator: self.take(), value: Some(self.expression()) }
        } else if matches!(self.tree[target].kind, ExpressionKind::Call { .. }) {
            StatementKind::Call
        } else {
            StatementKind::Unknown
        }
    }
}
