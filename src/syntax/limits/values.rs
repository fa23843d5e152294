//! This module limits the size of constants and structs, which naga spells out in full wherever they are named.
//!
//! Thirty lines that each double the one before would make billions of values.

use std::collections::HashMap;
use std::ops::Range;

use crate::syntax::{DeclarationKind, Definition, ExpressionId, ExpressionKind, Names, Span, Tree, VariableKind};

const MAX_VALUES: u64 = 16_000_000;
/// With no larger constant or struct, the limits on length keep the values few enough.
const FEW_VALUES: u64 = 256;

pub fn check(tree: &Tree) -> Result<(), (Range<usize>, String)> {
    let names = Names::new(tree);
    let mut counter = ValueCounter { tree, names: &names, counts: HashMap::new() };
    let variables = names.variables().map(Definition::Variable);
    let types = tree.declarations.iter().filter(|global| !matches!(global.kind, DeclarationKind::Variable(_)));
    let mut definitions: Vec<Definition> = variables.chain(types.map(Definition::Declaration)).collect();
    // A cycle must be entered at the same definition in every run.
    definitions.sort_by_key(|&definition| definition.name().start());
    let mut mentions: Vec<(Span, u64)> =
        definitions.into_iter().map(|definition| (definition.name(), counter.of_definition(definition))).collect();
    if mentions.iter().all(|&(_, count)| count <= FEW_VALUES) {
        return Ok(());
    }
    mentions.extend(tree.references().into_iter().map(|name| (name, counter.of_name(name))));
    mentions.sort_by_key(|(name, _)| name.start());
    let mut total = 0_u64;
    for (name, count) in mentions {
        total = total.saturating_add(count);
        if total > MAX_VALUES {
            let message =
                format!("with each use spelled out, constants and structs pass the limit of {MAX_VALUES} values");
            return Err((name.range(), message));
        }
    }
    Ok(())
}

/// Counts the values that a name or an expression stands for. A vector or a matrix counts as one.
struct ValueCounter<'t> {
    tree: &'t Tree<'t>,
    names: &'t Names<'t>,
    /// The key is the name in a definition.
    counts: HashMap<Span, u64>,
}

impl ValueCounter<'_> {
    fn of_name(&mut self, name: Span) -> u64 {
        self.names.find(name).map_or(1, |definition| self.of_definition(definition))
    }

    fn of_definition(&mut self, definition: Definition) -> u64 {
        let name = definition.name();
        if let Some(&count) = self.counts.get(&name) {
            return count;
        }
        // A definition that refers to itself finds this, and is left for naga to report.
        self.counts.insert(name, 1);
        let count = match definition {
            Definition::Variable(variable) => match variable.kind {
                VariableKind::Const | VariableKind::Let => self.of_all(variable.value.into_iter()),
                _ => 1,
            },
            Definition::Declaration(declaration) => match &declaration.kind {
                DeclarationKind::Alias(ty) => self.of_expression(*ty),
                DeclarationKind::Struct { members, .. } => self.of_all(members.iter().filter_map(|member| member.ty)),
                _ => 1,
            },
        };
        self.counts.insert(name, count);
        count
    }

    fn of_expression(&mut self, id: ExpressionId) -> u64 {
        let tree = self.tree;
        match &tree[tree.without_parentheses(id)].kind {
            // An array type names its element's type once.
            ExpressionKind::Name { template, .. } if !template.is_empty() => self.of_expression(template[0]),
            ExpressionKind::Name { name, .. } => self.of_name(*name),
            ExpressionKind::Call { callee, arguments } if self.is_composite(*callee) => {
                self.of_all(arguments.iter().copied())
            }
            // What an operator or a function makes of its operands is no larger than a matrix.
            _ => 1,
        }
    }

    fn of_all(&mut self, parts: impl Iterator<Item = ExpressionId>) -> u64 {
        parts.map(|part| self.of_expression(part)).fold(0, u64::saturating_add).max(1)
    }

    /// Returns whether a call of `callee` may build an array or a struct.
    fn is_composite(&self, callee: ExpressionId) -> bool {
        let ExpressionKind::Name { name, .. } = self.tree[callee].kind else { return false };
        match self.names.find(name) {
            Some(Definition::Declaration(declaration)) => !matches!(declaration.kind, DeclarationKind::Function(_)),
            Some(Definition::Variable(_)) => false,
            None => self.tree.text_of(name) == "array",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Repeats `line`, with its number for each `$` and the next number for each `#`.
    fn passes(line: &str, count: usize) -> bool {
        let numbered = |at: usize| line.replace('$', &at.to_string()).replace('#', &(at + 1).to_string());
        let text: String = (0..count).map(numbered).collect();
        check(&Tree::parse(&text)).is_ok()
    }

    #[test]
    fn doubling_is_refused_however_it_is_spelled() {
        for line in [
            "const a$ = array(a#, a#);",
            "const a$ = array<T$, 2>((a#), (a#));",
            "struct A$ { a: A#, b: array<A#, 2> }",
            "alias T$ = array<T#, 2>; const a$ = T$(a#, a#);",
        ] {
            assert!(passes(line, 12), "{line}");
            assert!(!passes(line, 30), "{line}");
        }
    }

    #[test]
    fn operators_functions_and_cycles_add_no_values() {
        assert!(passes("const a$ = max(a#, a#) + a#;", 100));
        assert!(passes("const a$ = array(a$, a$);", 100));
    }
}
