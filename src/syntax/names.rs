//! This module finds what a name stands for at its place in the text.

use std::collections::HashMap;

use super::{Block, Declaration, Span, Statement, StatementKind, Tree, Variable};

#[derive(Clone, Copy, Debug)]
pub enum Definition<'t> {
    Variable(&'t Variable),
    /// This is a function, a struct or an alias.
    Declaration(&'t Declaration),
}

impl<'t> Definition<'t> {
    pub fn of(declaration: &'t Declaration) -> Self {
        declaration.variable().map_or(Self::Declaration(declaration), Self::Variable)
    }

    pub fn variable(self) -> Option<&'t Variable> {
        if let Self::Variable(variable) = self { Some(variable) } else { None }
    }

    /// Returns the name where it is declared.
    pub fn name(self) -> Span {
        match self {
            Self::Variable(variable) => variable.name,
            Self::Declaration(declaration) => declaration.name,
        }
    }
}

struct Local<'t> {
    variable: &'t Variable,
    /// Its name can be used within this span.
    scope: Span,
    function: Span,
}

pub struct Names<'t> {
    tree: &'t Tree<'t>,
    globals: HashMap<&'t str, &'t Declaration>,
    /// The locals of each name are in the order of the text.
    locals: HashMap<&'t str, Vec<Local<'t>>>,
    /// The key is the struct's name and the member's.
    members: HashMap<(&'t str, &'t str), &'t Variable>,
}

impl<'t> Names<'t> {
    pub fn new(tree: &'t Tree<'t>) -> Self {
        let globals = tree.declarations.iter().map(|global| (tree.text_of(global.name), global)).collect();
        let mut names = Self { tree, globals, locals: HashMap::new(), members: HashMap::new() };
        for declaration in &tree.declarations {
            for member in declaration.members() {
                names.members.insert((tree.text_of(declaration.name), tree.text_of(member.name)), member);
            }
        }
        for (declaration, function) in tree.functions() {
            for parameter in &function.parameters {
                names.add_local(parameter, function.body.span, declaration.span);
            }
            names.add_block(&function.body, declaration.span);
        }
        names
    }

    fn add_local(&mut self, variable: &'t Variable, scope: Span, function: Span) {
        self.locals.entry(self.tree.text_of(variable.name)).or_default().push(Local { variable, scope, function });
    }

    fn add_statement(&mut self, statement: &'t Statement, around: Span, function: Span) {
        match &statement.kind {
            StatementKind::Declaration(variable) => {
                self.add_local(variable, Span::new(variable.span.end()..around.end()), function);
            }
            StatementKind::For(header) => {
                if let Some(first) = &header.initializer {
                    self.add_statement(first, statement.span, function);
                }
            }
            _ => {}
        }
        for block in &statement.blocks {
            self.add_block(block, function);
        }
    }

    fn add_block(&mut self, block: &'t Block, function: Span) {
        for statement in &block.statements {
            self.add_statement(statement, block.span, function);
        }
    }

    /// Returns every variable of the text other than the members of structs, in no order.
    pub fn variables(&self) -> impl Iterator<Item = &'t Variable> {
        self.globals.values().filter_map(|global| global.variable()).chain(self.locals())
    }

    /// Returns the parameters and the local variables of every function, in no order.
    pub fn locals(&self) -> impl Iterator<Item = &'t Variable> {
        self.locals.values().flatten().map(|local| local.variable)
    }

    /// Returns the locals that can be used at `place`, in no order.
    pub fn locals_at(&self, place: Span) -> impl Iterator<Item = &'t Variable> {
        self.locals.keys().filter_map(move |name| self.local_at(name, place))
    }

    /// Returns another local called `name` that is declared in the same block as `variable`.
    pub fn local_beside(&self, variable: &Variable, name: &str) -> Option<&'t Variable> {
        let is_own = |local: &&Local| local.variable.name == variable.name;
        let own = self.locals.get(self.tree.text_of(variable.name))?.iter().find(is_own)?;
        let is_beside = |local: &&Local| local.function == own.function && local.scope.end() == own.scope.end();
        Some(self.locals.get(name)?.iter().filter(is_beside).find(|local| !is_own(local))?.variable)
    }

    pub fn global(&self, name: &str) -> Option<&'t Declaration> {
        self.globals.get(name).copied()
    }

    pub fn member(&self, structure: &str, name: &str) -> Option<&'t Variable> {
        self.members.get(&(structure, name)).copied()
    }

    /// Returns whether the name stands for something that the text declares at its top level.
    pub fn is_global(&self, name: Span) -> bool {
        let text = self.tree.text_of(name);
        self.local_at(text, name).is_none() && self.globals.contains_key(text)
    }

    fn local_at(&self, name: &str, place: Span) -> Option<&'t Variable> {
        let locals = self.locals.get(name)?;
        let earlier = &locals[..locals.partition_point(|local| local.variable.name.start() < place.start())];
        let mut of_function = earlier.iter().rev().take_while(|local| local.function.contains(place));
        Some(of_function.find(|local| local.scope.contains(place))?.variable)
    }

    /// Returns `None` for a name that the text does not declare, such as one of WGSL's own.
    pub fn find(&self, name: Span) -> Option<Definition<'t>> {
        self.find_at(self.tree.text_of(name), name)
    }

    /// Returns what `name` would stand for at `place`.
    pub fn find_at(&self, name: &str, place: Span) -> Option<Definition<'t>> {
        self.local_at(name, place).map(Definition::Variable).or_else(|| self.global(name).map(Definition::of))
    }
}
