//! Turns an assignment to a swizzle, such as `color.rb = value`, into one for each component.

use std::ops::Range;

use crate::semantics::{Semantics, Shape, Type, swizzle};
use crate::syntax::splice::Change;
use crate::syntax::{ExpressionId, ExpressionKind, ForHeader, Span, Statement, StatementKind, VariableKind};

const LETTERS: [char; 4] = ['x', 'y', 'z', 'w'];

pub fn changes(semantics: &Semantics) -> Vec<Change> {
    let mut changes = Vec::new();
    for (_, function) in semantics.tree.functions() {
        function.body.visit(&mut |statement| {
            if let StatementKind::For(header) = &statement.kind {
                let parts = header.initializer.iter().chain(&header.update);
                let targets = parts.filter_map(|part| Some(Target::of(semantics, part)?.changes(semantics, part, ";")));
                let rewritten: Vec<Change> = targets.flatten().collect();
                if !rewritten.is_empty() {
                    changes.extend(plain_loop(semantics, statement, header).into_iter().flatten().chain(rewritten));
                }
            } else if semantics.tree.text_of(statement.span).ends_with(';')
                && let Some(target) = Target::of(semantics, statement)
            {
                changes.extend(target.changes(semantics, statement, ""));
            }
        });
    }
    changes
}

/// The left side of an assignment to a swizzle.
struct Target {
    span: Span,
    vector: ExpressionId,
    /// Swizzles of swizzles are joined into one.
    components: Vec<usize>,
    /// The `i` of `v.zyx[i]`.
    index: Option<ExpressionId>,
}

impl Target {
    fn of(semantics: &Semantics, statement: &Statement) -> Option<Self> {
        let tree = semantics.tree;
        let StatementKind::Assignment { target, .. } = statement.kind else { return None };
        let (mut vector, index) = match tree[tree.without_parentheses(target)].kind {
            ExpressionKind::Index { base, index } => (base, Some(index)),
            _ => (target, None),
        };
        let mut swizzles = Vec::new();
        while let ExpressionKind::Member { base, name } = tree[tree.without_parentheses(vector)].kind
            && let Some(components) = swizzle(tree.text_of(name))
            && (components.len() > 1
                || matches!(tree[tree.without_parentheses(base)].kind, ExpressionKind::Member { .. }))
            && !matches!(semantics.pointee_of(base), Some(Type::Struct { .. }))
        {
            swizzles.push(components);
            vector = base;
        }
        let innermost = swizzles.pop().filter(|components| components.len() > 1)?;
        let pick = |from: Vec<usize>, outer: &Vec<usize>| -> Option<Vec<usize>> {
            outer.iter().map(|&at| from.get(at).copied()).collect()
        };
        let components: Vec<usize> = swizzles.iter().rev().try_fold(innermost, pick)?;
        let has_twins = (1..components.len()).any(|at| components[..at].contains(&components[at]));
        let length = match semantics.pointee_of(vector) {
            Some(Type::Numeric(Shape::Vector(length), _)) => length,
            Some(_) => return None,
            None => LETTERS.len(),
        };
        let is_valid = !has_twins && components.iter().all(|&at| at < length) && is_memory(semantics, vector);
        is_valid.then_some(Self { span: tree[target].span, vector, components, index })
    }

    /// The vector and the index are worked out once, and before the value, as WGSL says.
    /// `separator` ends a statement that has no `;` of its own.
    fn changes(&self, semantics: &Semantics, statement: &Statement, separator: &str) -> Vec<Change> {
        let tree = semantics.tree;
        let vector = tree[self.vector].span;
        let address = if matches!(semantics.type_of(self.vector), Some(Type::Pointer(_))) { "" } else { "&" };
        let letters: String = self.components.iter().map(|&at| LETTERS[at]).collect();
        // Only the assignment itself has a place in the user's text, so it is what the inspector shows.
        let unplaced =
            |range: Range<usize>, text: String| Change { range, text, origin: self.span.start()..self.span.start() };
        let placed = |range: Range<usize>, text: &str| Change { range, text: text.into(), origin: self.span.range() };
        let mut changes = vec![
            unplaced(self.span.start()..vector.start(), format!("{{let shaderlive_vector={address}(")),
            unplaced(vector.end()..vector.end(), format!(");var shaderlive_part=(*shaderlive_vector).{letters};")),
        ];
        match self.index.map(|index| tree[index].span) {
            Some(index) => changes.extend([
                placed(vector.end()..index.start(), "shaderlive_part["),
                placed(index.end()..self.span.end(), "]"),
            ]),
            None => changes.push(placed(vector.end()..self.span.end(), "shaderlive_part")),
        }
        let store = |(from, to): (char, char)| match self.components.len() {
            1 => format!("(*shaderlive_vector).{to}=shaderlive_part;"),
            _ => format!("(*shaderlive_vector).{to}=shaderlive_part.{from};"),
        };
        let stores: String = LETTERS.into_iter().zip(letters.chars()).map(store).collect();
        let end = statement.span.end();
        changes.push(unplaced(end..end, format!("{separator}{stores}}}")));
        changes
    }
}

/// Whether it can be assigned to. Anything else is left as it is, for naga to refuse in the user's own words.
fn is_memory(semantics: &Semantics, mut expression: ExpressionId) -> bool {
    loop {
        match semantics.tree[expression].kind {
            ExpressionKind::Parenthesized(base)
            | ExpressionKind::Member { base, .. }
            | ExpressionKind::Index { base, .. } => expression = base,
            ExpressionKind::Unary { .. } => return true,
            _ => {
                let Some(variable) = semantics.variable(expression) else { return false };
                return match semantics.type_of_variable(variable) {
                    _ if variable.kind == VariableKind::Var => true,
                    ty => matches!(ty, Some(Type::Pointer(_))),
                };
            }
        }
    }
}

/// The header of a `for` cannot hold a block, so the loop is spelled out, with its parts in the same order.
/// Every other iteration runs the update, which is where a `continue` in the body must lead.
fn plain_loop(semantics: &Semantics, statement: &Statement, header: &ForHeader) -> Option<Vec<Change>> {
    let body = statement.blocks.first().filter(|body| body.brace.is_some())?.span;
    let parts = [
        header.initializer.as_ref().map(|first| first.span),
        header.condition.map(|condition| semantics.tree[condition].span),
        header.update.as_ref().map(|update| update.span),
        Some(body),
    ];
    let openers = [
        "{",
        ";var shaderlive_updates=true;loop{shaderlive_updates=!shaderlive_updates;if !shaderlive_updates{if !(",
        if header.condition.is_some() { "){break;}}else{" } else { "true){break;}}else{" },
        ";continue;}",
    ];
    let mut changes = Vec::new();
    let mut waiting = String::new();
    let mut from = statement.span.start();
    for (part, opener) in parts.into_iter().zip(openers) {
        waiting.push_str(opener);
        if let Some(part) = part {
            changes.push(Change::new(from..part.start(), std::mem::take(&mut waiting)));
            from = part.end();
        }
    }
    changes.push(Change::new(from..from, "}}"));
    Some(changes)
}
