//! naga ends every function with a `return`, also where nothing can reach it, and then refuses that for having no value.

use naga::{Block, Expression, Module, Span, Statement};

use crate::ir;

pub fn complete(module: &mut Module) {
    for function in ir::functions_mut(module) {
        let Some(result) = &function.result else { continue };
        let mut unreached = Vec::new();
        follow(&mut function.body, true, &mut unreached);
        for value in unreached {
            *value = Some(function.expressions.append(Expression::ZeroValue(result.ty), Span::UNDEFINED));
        }
    }
}

/// The ways, other than returning, in which control can leave a statement. WGSL calls them its behaviours.
#[derive(Clone, Copy, Default)]
struct Exits {
    next: bool,
    breaks: bool,
    continues: bool,
}

impl Exits {
    fn or(self, other: Self) -> Self {
        Self {
            next: self.next || other.next,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
        }
    }
}

/// Collects the value of each `return` of naga's own that is never reached.
fn follow<'a>(block: &'a mut Block, is_reached: bool, unreached: &mut Vec<&'a mut Option<ir::Value>>) -> Exits {
    let mut exits = Exits { next: is_reached, ..Exits::default() };
    for (statement, span) in block.span_iter_mut() {
        let next = exits.next;
        let own = match statement {
            Statement::Return { value } => {
                if !next && value.is_none() && span.is_none_or(|span| !span.is_defined()) {
                    unreached.push(value);
                }
                Exits::default()
            }
            Statement::Break => Exits { breaks: next, ..Exits::default() },
            Statement::Continue => Exits { continues: next, ..Exits::default() },
            Statement::Block(inner) => follow(inner, next, unreached),
            Statement::If { accept, reject, .. } => follow(accept, next, unreached).or(follow(reject, next, unreached)),
            Statement::Switch { cases, .. } => {
                let mut all = Exits::default();
                for case in cases {
                    let inner = follow(&mut case.body, next, unreached);
                    let leaves = inner.breaks || inner.next && !case.fall_through;
                    all = all.or(Exits { next: leaves, breaks: false, continues: inner.continues });
                }
                all
            }
            Statement::Loop { body, break_if, .. } => {
                let inner = follow(body, next, unreached);
                Exits {
                    next: inner.breaks || break_if.is_some() && (inner.next || inner.continues),
                    ..Exits::default()
                }
            }
            _ => Exits { next, ..Exits::default() },
        };
        exits = Exits { next: false, ..exits }.or(own);
    }
    exits
}
