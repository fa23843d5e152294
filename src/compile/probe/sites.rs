//! The places in a file at which a probe takes note.

use std::collections::{HashMap, HashSet};
use std::mem::{Discriminant, discriminant};

use naga::back::PipelineConstants;
use naga::valid::{Capabilities, FunctionInfo, ModuleInfo};
use naga::{Expression, Function, Module, Span, Statement};

use super::Variable;
use super::marks::Marks;
use crate::diagnostic::Place;
use crate::effect::{self, Effect, Part, parts_of};
use crate::ir;
use crate::polyfill;
use crate::syntax::Tree;
use crate::syntax::token::leading_word;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Argument,
    /// A `let`, a `var`, an assignment or a `return`.
    Value,
    Call,
    Discard,
    /// The start of a loop's body.
    Round,
    /// Just after a loop.
    Leave,
    /// Any other statement, noted only to show that it ran.
    Step,
}

#[derive(Clone, Debug)]
pub struct Site {
    /// In the user's own file.
    pub place: Place,
    pub role: Role,
    pub name: String,
    pub parts: Vec<Part>,
}

impl Site {
    pub fn variable(&self, part: usize) -> Variable {
        let name = format!("{}{}", self.name, self.parts[part].suffix);
        Variable { file: self.place.file.path.clone(), line: self.place.line(), name }
    }
}

type StatementKey = (Option<std::ops::Range<usize>>, Discriminant<Statement>);

/// A file with its marks, parsed.
pub struct Marked {
    pub module: Module,
    pub info: ModuleInfo,
    pub sites: Vec<Site>,
    by_statement: HashMap<StatementKey, usize>,
}

impl Marked {
    pub fn new(layer: &Effect, overrides: &PipelineConstants, capabilities: Capabilities) -> Result<Self, String> {
        let mut references = HashSet::new();
        for (name, function, info) in functions(&layer.module, &layer.info) {
            let named = function
                .named_expressions
                .iter()
                .map(|(&handle, name)| (name, info[handle].ty.inner_with(&layer.module.types)));
            let arguments =
                function.arguments.iter().filter_map(|it| Some((it.name.as_ref()?, &layer.module.types[it.ty].inner)));
            let found = named.chain(arguments).filter(|(_, ty)| parts_of(&layer.module, ty).is_empty());
            references.extend(found.map(|(local, _)| (name, local.as_str())));
        }
        let marks = Marks::add_to(&layer.source.text, |function, name| !references.contains(&(function, name)));
        let mut module = polyfill::parse(&Tree::parse(&marks.spliced.text)).map_err(|error| error.message)?;
        // The marks add no variable, and the layer's bindings have been made distinct.
        for ((_, marked), (_, plain)) in module.global_variables.iter_mut().zip(layer.module.global_variables.iter()) {
            marked.binding = plain.binding;
        }
        let info = polyfill::validate(&mut module, capabilities).map_err(|error| effect::innermost(&error))?;

        let (mut sites, mut by_statement) = (Vec::new(), HashMap::new());
        for (_, function, info) in functions(&module, &info) {
            ir::visit(&function.body, &mut |statement, span| {
                let parts = |value: ir::Value| parts_of(&module, info[value].ty.inner_with(&module.types));
                // naga keeps the outcome of `&&` and `||` in a variable of its own. A dialect's wrapper has no text.
                let is_hidden = matches!(*statement, Statement::Store { pointer, .. }
                    if matches!(function.expressions[pointer], Expression::LocalVariable(it) if function.local_variables[it].name.is_none()));
                if let Some(site) = site_of(layer, &marks, statement, span, parts)
                    .filter(|site| !is_hidden && !site.place.range.is_empty())
                {
                    by_statement.entry((span.to_range(), discriminant(statement))).or_insert_with(|| {
                        sites.push(site);
                        sites.len() - 1
                    });
                }
            });
        }
        let (module, info) = layer.prepare(&module, &info, overrides)?;
        Ok(Self { module: module.into_owned(), info: info.into_owned(), sites, by_statement })
    }

    /// It also serves the statements of a copy, which keep their spans.
    pub fn site_at(&self, statement: &Statement, span: Span) -> Option<usize> {
        self.by_statement.get(&(span.to_range(), discriminant(statement))).copied()
    }

    /// The site and part of that name that is nearest to the line where it was.
    pub fn find(&self, wanted: &Variable) -> Result<(usize, usize), String> {
        let all = self
            .sites
            .iter()
            .enumerate()
            .flat_map(|(index, site)| (0..site.parts.len()).map(move |part| ((index, part), site.variable(part))));
        let found = all
            .filter(|(_, it)| it.file == wanted.file && it.name == wanted.name)
            .min_by_key(|(_, it)| it.line.abs_diff(wanted.line));
        found.map(|(at, _)| at).ok_or_else(|| format!("there is no `{}` any more", wanted.name))
    }
}

fn functions<'a>(
    module: &'a Module,
    info: &'a ModuleInfo,
) -> impl Iterator<Item = (&'a str, &'a Function, &'a FunctionInfo)> {
    let plain = module
        .functions
        .iter()
        .map(|(handle, function)| (function.name.as_deref().unwrap_or_default(), function, &info[handle]));
    let entries = module.entry_points.iter().enumerate();
    plain.chain(entries.map(|(index, entry)| (entry.name.as_str(), &entry.function, info.get_entry_point(index))))
}

fn site_of(
    layer: &Effect,
    marks: &Marks,
    statement: &Statement,
    span: Span,
    parts: impl Fn(ir::Value) -> Vec<Part>,
) -> Option<Site> {
    let (source, marked) = (&layer.source, span.to_range()?);
    let site = |range: std::ops::Range<usize>, role, name: &str, parts| {
        Some(Site { place: source.place(range).written(), role, name: name.into(), parts })
    };
    if let Some(mark) = marks.at(marked.start) {
        let Statement::Store { value, .. } = *statement else { return None };
        let parts = if mark.role == Role::Round { Vec::new() } else { parts(value) };
        return site(mark.subject.clone(), mark.role, &source.text[mark.subject.clone()], parts);
    }
    let range = marks.spliced.original(marked);
    let text = source.text.get(range.clone())?;
    match *statement {
        Statement::Loop { .. } => site(range, Role::Leave, "", Vec::new()),
        Statement::Emit(_) | Statement::Block(_) => None,
        Statement::Call { .. } => site(range, Role::Call, "", Vec::new()),
        _ if marks.is_in_header(range.start) || leading_word(text) == "var" => None,
        Statement::Store { value, .. } => {
            let target = text.split(['=', ';']).next()?.trim_end_matches(|c| "+-*/%&|^<> ".contains(c));
            site(range, Role::Value, target, parts(value))
        }
        Statement::Return { value: Some(value) } => site(range, Role::Value, "return", parts(value)),
        Statement::Kill => site(range, Role::Discard, "", Vec::new()),
        _ => site(range, Role::Step, "", Vec::new()),
    }
}
