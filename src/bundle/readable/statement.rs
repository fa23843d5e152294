//! This module writes statements.

use anyhow::{Context, Result, bail, ensure};

use super::code::Code;
use super::expression::scalar_of;
use super::target::Target;
use super::writer::{Enclosing, Local, Writer};
use crate::semantics::{Scalar, Shape, Type};
use crate::syntax::token::{leading_word, words};
use crate::syntax::{
    Block, ExpressionId, ExpressionKind, ForHeader, Span, Statement, StatementKind, Variable, VariableKind,
};

/// Compilers nest each `else if` in the last, and some stop at 256 levels.
const LONGEST_CHAIN: usize = 200;

impl<'t> Writer<'t> {
    /// Writes the inside of a block, one level further in.
    pub(super) fn statements(&mut self, block: &'t Block) -> Result<()> {
        self.draft.depth += 1;
        for statement in &block.statements {
            self.begin_at(statement.span.start());
            self.statement(statement)?;
        }
        self.draft.depth -= 1;
        self.closing_comments(block.span.end());
        Ok(())
    }

    fn braces(&mut self, header: &str, block: &'t Block) -> Result<()> {
        self.line(format!("{header} {{").trim_start());
        self.statements(block)?;
        self.line("}");
        Ok(())
    }

    fn statement(&mut self, statement: &'t Statement) -> Result<()> {
        match (&statement.kind, &statement.blocks[..]) {
            (StatementKind::Block, [block]) => self.braces("", block),
            (StatementKind::If, _) => self.branches(statement),
            (StatementKind::Switch, _) => self.switch(statement),
            (StatementKind::For(header), [body]) => self.for_loop(header, body),
            (StatementKind::While, [body]) => {
                let condition = self.last_expression(statement.span.start(), body.span.start())?;
                let condition = self.condition(condition)?;
                self.repeat(&format!("while ({condition})"), body)
            }
            (StatementKind::Loop, [body]) => self.repeat("while (true)", body),
            (StatementKind::Continuing, [block]) => self.continuing(block),
            (StatementKind::Jump, _) => self.jump(statement),
            _ => {
                let code = self.simple_statement(statement)?;
                if !code.is_empty() {
                    self.line(&format!("{code};"));
                }
                Ok(())
            }
        }
    }

    /// Returns the outermost expressions between two offsets, which the tree does not tie to their statement.
    fn expressions_between(&self, start: usize, mut end: usize) -> Vec<ExpressionId> {
        let mut found = Vec::new();
        while let Some(id) =
            self.tree.last_expression_in(Span::new(start..end)).filter(|&id| self.tree[id].span.start() < end)
        {
            end = self.tree[id].span.start();
            found.push(id);
        }
        let is_in_attribute = |id: &ExpressionId| {
            let span = self.tree[*id].span;
            let earlier = self.tree.attributes.partition_point(|attribute| attribute.span.start() < span.start());
            self.tree.attributes[..earlier].last().is_some_and(|attribute| attribute.span.contains(span))
        };
        found.into_iter().rev().filter(|id| !is_in_attribute(id)).collect()
    }

    fn last_expression(&self, start: usize, end: usize) -> Result<ExpressionId> {
        self.expressions_between(start, end).pop().context("a statement that is nested this deeply")
    }

    fn condition(&mut self, id: ExpressionId) -> Result<String> {
        Ok(self.expression(self.tree.without_parentheses(id), Scalar::Bool)?.text)
    }

    fn branches(&mut self, statement: &'t Statement) -> Result<()> {
        ensure!(statement.blocks.len() <= LONGEST_CHAIN, "a chain of more than {LONGEST_CHAIN} `else if`s");
        let mut start = statement.span.start();
        for (index, block) in statement.blocks.iter().enumerate() {
            let condition = self.expressions_between(start, block.span.start()).pop();
            let test = condition.map(|condition| self.condition(condition)).transpose()?;
            let test = test.map_or(String::new(), |test| format!("if ({test}) "));
            self.line(&format!("{}{test}{{", if index == 0 { "" } else { "} else " }));
            self.statements(block)?;
            start = block.span.end();
        }
        self.line("}");
        Ok(())
    }

    fn switch(&mut self, statement: &'t Statement) -> Result<()> {
        let mut start = statement.span.start();
        let mut labels = Vec::new();
        for block in &statement.blocks {
            labels.push(self.expressions_between(start, block.span.start()));
            start = block.span.end();
        }
        let selector = labels.first_mut().filter(|first| first.len() > 1).context("an empty `switch`")?.remove(0);
        let scalars = labels.iter().flatten().chain([&selector]).filter_map(|&id| self.semantics.numeric_type_of(id));
        let scalar = scalars.map(|(_, scalar)| scalar).find(|&scalar| scalar == Scalar::U32).unwrap_or(Scalar::I32);
        let selector = self.expression(self.tree.without_parentheses(selector), scalar)?.text;
        self.line(&format!("switch ({selector}) {{"));
        self.draft.enclosing.push(Enclosing::Switch);
        self.draft.depth += 1;
        for (block, labels) in statement.blocks.iter().zip(labels) {
            self.comments_before(labels.first().map_or(block.span.start(), |&first| self.tree[first].span.start()));
            let labels: Vec<_> = labels.into_iter().map(|label| self.case(label, scalar)).collect::<Result<_>>()?;
            self.line(&format!("{} {{", labels.join(" ")));
            self.statements(block)?;
            let last = block.statements.last().map(|last| leading_word(self.tree.text_of(last.span)));
            if !matches!(last, Some("break" | "return")) {
                self.line("    break;");
            }
            self.line("}");
        }
        self.draft.depth -= 1;
        self.draft.enclosing.pop();
        self.line("}");
        Ok(())
    }

    /// A label keeps the name of a constant of the top level. Compilers are strict about anything else there.
    fn case(&mut self, label: ExpressionId, scalar: Scalar) -> Result<String> {
        let is_named =
            matches!(self.tree[label].kind, ExpressionKind::Name { name, .. } if self.semantics.names.is_global(name));
        let value = match self.source_of(label) {
            "default" => return Ok("default:".into()),
            _ if is_named => self.expression(label, scalar)?,
            _ => self.folded(label, &Type::Numeric(Shape::Scalar, scalar))?,
        };
        Ok(format!("case {}:", value.text))
    }

    fn for_loop(&mut self, header: &'t ForHeader, body: &'t Block) -> Result<()> {
        let first = header.initializer.as_ref().map(|first| self.simple_statement(first)).transpose()?;
        let condition = header.condition.map(|condition| self.condition(condition)).transpose()?;
        let update = header.update.as_ref().map(|update| self.simple_statement(update)).transpose()?;
        let parts = [first, condition, update].map(Option::unwrap_or_default);
        ensure!(!parts.iter().any(|part| part.contains(';')), "a barrier in the header of a loop");
        self.repeat(&format!("for ({})", parts.join("; ").trim_end()), body)
    }

    fn repeat(&mut self, header: &str, body: &'t Block) -> Result<()> {
        let last = body.statements.last().filter(|last| matches!(last.kind, StatementKind::Continuing));
        self.draft.enclosing.push(Enclosing::Loop { continuing: last.and_then(|last| last.blocks.first()) });
        self.braces(header, body)?;
        self.draft.enclosing.pop();
        Ok(())
    }

    /// C has no `continuing`, so its statements stand at the end of the loop and before each `continue`.
    fn continuing(&mut self, block: &'t Block) -> Result<()> {
        if block.statements.iter().any(|statement| matches!(statement.kind, StatementKind::Declaration(_))) {
            return self.braces("", block);
        }
        self.draft.depth -= 1;
        self.statements(block)?;
        self.draft.depth += 1;
        Ok(())
    }

    fn jump(&mut self, statement: &'t Statement) -> Result<()> {
        let value = self.expressions_between(statement.span.start(), statement.span.end()).pop();
        let code = match (leading_word(self.tree.text_of(statement.span)), value) {
            ("return", Some(value)) => {
                let wanted = self.draft.result.as_ref().map_or(Scalar::Bool, scalar_of);
                format!("return {};", self.expression(value, wanted)?.text)
            }
            ("break", Some(condition)) => format!("if ({}) {{ break; }}", self.condition(condition)?),
            ("continue", _) => {
                self.before_continue()?;
                "continue;".into()
            }
            ("discard", _) => self.discard()?,
            (keyword, _) => format!("{keyword};"),
        };
        self.line(&code);
        Ok(())
    }

    pub fn discard(&mut self) -> Result<String> {
        self.draft.piece.traits.writes = true;
        self.bind_to_stage();
        if self.target == Target::Glsl {
            return Ok("discard;".into());
        }
        let function = self.helper("discard_fragment", "", |_, name| {
            Ok(format!("// FXC can fail on a shader with two `discard`s.\nvoid {name}() {{ clip(-1.0); }}"))
        })?;
        Ok(format!("{function}();"))
    }

    fn before_continue(&mut self) -> Result<()> {
        let is_in_switch = matches!(self.draft.enclosing.last(), Some(Enclosing::Switch));
        let continuing = self.draft.enclosing.iter().rev().find_map(|enclosing| match enclosing {
            Enclosing::Loop { continuing } => Some(*continuing),
            Enclosing::Switch => None,
        });
        let continuing = continuing.flatten();
        let breaks = continuing.is_some_and(|block| words(self.tree.text_of(block.span)).any(|word| word == "break"));
        if is_in_switch && (breaks || self.target == Target::Hlsl) {
            bail!("`continue` inside a `switch`");
        }
        let Some(block) = continuing else { return Ok(()) };
        // Loops in there could each double the text.
        let has_jumps = words(self.tree.text_of(block.span)).any(|word| word == "continue");
        ensure!(!has_jumps, "`continue` inside `continuing`");
        let cursor = std::mem::replace(&mut self.draft.cursor, block.span.start());
        self.continuing(block)?;
        self.draft.cursor = cursor;
        Ok(())
    }

    /// Returns a statement that holds no block, without its `;`. It is empty if nothing is left of it.
    fn simple_statement(&mut self, statement: &'t Statement) -> Result<String> {
        match &statement.kind {
            StatementKind::Declaration(variable) => self.local(variable),
            StatementKind::Assertion => Ok(String::new()),
            StatementKind::Call => {
                let id = self.last_expression(statement.span.start(), statement.span.end())?;
                let ExpressionKind::Call { callee, arguments } = &self.tree[id].kind else { bail!("a call") };
                let result = self.semantics.type_of(id).map(|ty| ty.concrete());
                Ok(self.call(*callee, arguments, result.as_ref())?.text)
            }
            StatementKind::Assignment { target, value: Some(value), .. } if self.source_of(*target) == "_" => {
                if self.root_of(*value).is_some() && !self.source_of(*value).contains('(') {
                    return Ok(String::new());
                }
                let (code, traits) = self.observe(|writer| writer.expression(*value, Scalar::Bool))?;
                Ok(if traits.writes { code.text } else { String::new() })
            }
            StatementKind::Assignment { target, operator, value } => {
                let is_own = self
                    .root_of(*target)
                    .is_some_and(|it| it.kind == VariableKind::Var && self.locals.contains_key(&it.name));
                self.draft.piece.traits.writes |= !is_own;
                let scalar = scalar_of(&self.type_of(*target)?);
                match (self.tree.text_of(*operator), *value) {
                    ("=", Some(value)) => {
                        let value = self.expression(value, scalar)?;
                        self.assignment(*target, value)
                    }
                    (operator, Some(value)) => self.compound(&operator[..operator.len() - 1], *target, value),
                    (operator, None) => {
                        let place = self.expression(*target, scalar)?.text;
                        if !self.is_in_buffer(*target) {
                            return Ok(place + operator);
                        }
                        self.assignment(*target, Code::primary(format!("{place} {} 1", &operator[..1])))
                    }
                }
            }
            _ => bail!("the statement `{}`", leading_word(self.tree.text_of(statement.span))),
        }
    }

    pub(super) fn assignment(&mut self, target: ExpressionId, value: Code) -> Result<String> {
        if !self.is_in_buffer(target) {
            return Ok(format!("{} = {}", self.expression(target, Scalar::Bool)?.text, value.text));
        }
        let part = self.buffer_part(target)?.with_context(|| format!("an assignment to `{}`", self.excerpt(target)))?;
        self.store(&part, value)
    }

    fn local(&mut self, variable: &'t Variable) -> Result<String> {
        let ty = self.type_of_variable(variable)?;
        match (&ty, variable.value) {
            _ if self.is_left_out(&ty) => return Ok(String::new()),
            (Type::Pointer(_) | Type::Handle { .. }, Some(value)) => {
                self.draft.pointer = Some(self.tree.text_of(variable.name));
                let alias = match self.buffer_part(value)? {
                    Some(part) => Local::Pointer(part),
                    None => Local::Text(self.expression(value, Scalar::Bool)?.base()),
                };
                self.draft.pointer = None;
                self.locals.insert(variable.name, alias);
                return Ok(String::new());
            }
            // Each use has its value in its place.
            (_, Some(value)) if scalar_of(&ty) == Scalar::AbstractInt && self.is_large(value) => {
                return Ok(String::new());
            }
            _ => {}
        }
        let ty = ty.concrete();
        let value = self.initialiser(variable, &ty)?;
        let name = self.name_local(variable);
        Ok(format!("{} = {value}", self.declarator(&ty, &name)?))
    }
}
