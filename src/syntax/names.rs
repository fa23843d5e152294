//! This module finds what a name stands for at its place in the text.

use std::collections::HashMap;

use super::{Block, Declaration, DeclarationKind, Span, Statement, StatementKind, Tree, Variable};

#[derive(Clone, Copy, Debug)]
pub enum Definition<'t> {
    Variable(&'t Variable),
    /// This is a function, a struct or an alias.
    Declaration(&'t Declaration),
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
}

impl<'t> Names<'t> {
    pub fn new(tree: &'t Tree<'t>) -> Self {
        let globals = tree.declarations.iter().map(|global| (tree.text_of(global.name), global)).collect();
        let mut names = Self { tree, globals, locals: HashMap::new() };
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
        let globals = self.globals.values().filter_map(|global| match &global.kind {
            DeclarationKind::Variable(variable) => Some(variable),
            _ => None,
        });
        globals.chain(self.locals.values().flatten().map(|local| local.variable))
    }

    /// Returns whether the name stands for something that the text declares at its top level.
    pub fn is_global(&self, name: Span) -> bool {
        self.find_local(name).is_none() && self.globals.contains_key(self.tree.text_of(name))
    }

    fn find_local(&self, name: Span) -> Option<&'t Variable> {
        let locals = self.locals.get(self.tree.text_of(name))?;
        let earlier = &locals[..locals.partition_point(|local| local.variable.name.start() < name.start())];
        let mut of_function = earlier.iter().rev().take_while(|local| local.function.contains(name));
        Some(of_function.find(|local| local.scope.contains(name))?.variable)
    }

    /// Returns `None` for a name that the text does not declare, such as one of WGSL's own.
    pub fn find(&self, name: Span) -> Option<Definition<'t>> {
        if let Some(local) = self.find_local(name) {
            return Some(Definition::Variable(local));
        }
        let global = self.globals.get(self.tree.text_of(name))?;
        Some(match &global.kind {
            DeclarationKind::Variable(variable) => Definition::Variable(variable),
            _ => Definition::Declaration(global),
        })
    }
}
