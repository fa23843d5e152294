//! This module tells a host what some code declares, so that it can write the code that calls that.

use std::collections::{HashMap, HashSet};

use super::semantic::Semantic;
use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::c_like::grammar::Grammar;
use crate::dialect::c_like::parse;
use crate::dialect::c_like::preprocess::PassCode;
use crate::dialect::c_like::syntax::{Commented, Declaration, Function, Item};
use crate::dialect::lex::Token;

/// Where a name is declared several times, it tells of the last declaration.
pub struct Outline {
    items: Vec<Commented<Item>>,
}

pub struct MemberOutline<'a> {
    pub name: &'a Token,
    pub type_name: &'a Token,
    pub semantic: Option<Semantic>,
}

impl Outline {
    /// `end` is where a missing last token is reported.
    pub fn of(code: &PassCode, end: &Place) -> Result<Self, Diagnostic> {
        Ok(Self { items: parse::items(code.tokens.clone(), Grammar::Hlsl, end)? })
    }

    fn functions(&self) -> impl DoubleEndedIterator<Item = &Function> {
        self.items.iter().filter_map(|item| item.inner.function())
    }

    pub fn function_names(&self) -> impl Iterator<Item = &str> {
        self.functions().map(|function| &*function.name.text)
    }

    /// Returns the name of each parameter's type.
    pub fn parameters(&self, function: &str) -> Option<Vec<&Token>> {
        let function = self.functions().rfind(|known| known.name.is(function))?;
        Some(function.parameters.iter().map(|parameter| &parameter.ty.name).collect())
    }

    pub fn members(&self, structure: &str) -> Option<Vec<MemberOutline<'_>>> {
        let declarations = self.items.iter().rev().find_map(|item| match &item.inner {
            Item::Declare(Declaration { ty, .. }) if ty.name.is(structure) => ty.members.as_ref(),
            _ => None,
        })?;
        let members = declarations.iter().flat_map(|declaration| {
            declaration.inner.variables.iter().map(|variable| MemberOutline {
                name: &variable.name,
                type_name: &declaration.inner.ty.name,
                semantic: variable.semantic.as_ref().map(|written| Semantic::new(&written.text)),
            })
        });
        Some(members.collect())
    }

    /// Returns whether the function assigns to a member of this name, itself or through the functions that it hands its
    /// variables to.
    pub fn assigns_member(&self, function: &str, member: &str) -> bool {
        let mut by_name = HashMap::<&str, Vec<&Function>>::new();
        for known in self.functions() {
            by_name.entry(&known.name.text).or_default().push(known);
        }
        let overloads = |name: &str| by_name.get(name).into_iter().flatten();
        let mut outs = HashSet::new();
        for known in self.functions() {
            let positions = known.parameters.iter().enumerate().filter(|(_, parameter)| parameter.storage.is_out());
            outs.extend(positions.map(|(at, _)| (&*known.name.text, at)));
        }
        let mut reached = HashSet::from([function]);
        let mut waiting = vec![function];
        while let Some(name) = waiting.pop() {
            for Function { changes, .. } in overloads(name) {
                let written = changes.passed.iter().filter(|passed| outs.contains(&(&*passed.callee, passed.position)));
                if changes.assigned_members.contains(member)
                    || written.clone().any(|passed| passed.member.as_deref() == Some(member))
                {
                    return true;
                }
                waiting.extend(written.map(|passed| &*passed.callee).filter(|callee| reached.insert(callee)));
            }
        }
        false
    }
}
