//! This module parses an effect with its marks, finds its sites, and lets a probe add code at each.

use std::collections::{HashMap, HashSet};
use std::mem::{Discriminant, discriminant};
use std::ops::Range;

use naga::back::PipelineConstants;
use naga::valid::{Capabilities, FunctionInfo, ModuleInfo};
use naga::{Expression, Function, Handle, Module, Span, Statement, Type};

use super::marks::Marks;
use super::site::{ProbedVariable, Site, SitePart, SiteRole};
use crate::effect::{self, Effect, ValuePart, parts_of};
use crate::ir::{self, Value, Writer};
use crate::polyfill;
use crate::syntax::Tree;
use crate::syntax::token::leading_word;

/// This tells statements apart, also in a copy of the module, since copies keep their spans.
type StatementKey = (Option<Range<usize>>, Discriminant<Statement>);

fn key_of(statement: &Statement, span: Span) -> StatementKey {
    (span.to_range(), discriminant(statement))
}

/// One layer of an effect, parsed with its marks and ready to extract from.
pub struct MarkedModule {
    pub module: Module,
    pub info: ModuleInfo,
    pub sites: Vec<Site>,
    by_statement: HashMap<StatementKey, usize>,
}

impl MarkedModule {
    pub fn new(layer: &Effect, overrides: &PipelineConstants, capabilities: Capabilities) -> Result<Self, String> {
        let references = names_without_values(layer);
        let marks = Marks::add_to(&layer.source.text, |function, name| !references.contains(&(function, name)));
        let mut module = polyfill::parse(&Tree::parse(&marks.spliced.text)).map_err(|error| error.message)?;
        // The marks add no global variable, and the layer's bindings have been made distinct.
        for ((_, marked), (_, plain)) in module.global_variables.iter_mut().zip(layer.module.global_variables.iter()) {
            marked.binding = plain.binding;
        }
        let info = polyfill::validate(&mut module, capabilities).map_err(|error| effect::innermost(&error))?;

        let mut sites = Vec::new();
        let mut by_statement = HashMap::new();
        for (_, function, info) in functions(&module, &info) {
            ir::visit(&function.body, &mut |statement, span| {
                let parts = |value: Value| parts_of(&module, info[value].ty.inner_with(&module.types));
                // The code that a dialect wraps around the user's has an empty place.
                if let Some(site) = site_of(layer, &marks, statement, span, parts)
                    && !site.place.range.is_empty()
                    && !stores_to_unnamed_variable(function, statement)
                {
                    by_statement.entry(key_of(statement, span)).or_insert_with(|| {
                        sites.push(site);
                        sites.len() - 1
                    });
                }
            });
        }
        let (module, info) = layer.prepare(&module, &info, overrides)?;
        Ok(Self { module: module.into_owned(), info: info.into_owned(), sites, by_statement })
    }

    /// Returns the site of a statement of this module, or of a module that was extracted from it.
    pub(super) fn site_at(&self, statement: &Statement, span: Span) -> Option<usize> {
        self.by_statement.get(&key_of(statement, span)).copied()
    }

    /// Finds the value of that name that is nearest to the line where it was.
    pub fn find(&self, wanted: &ProbedVariable) -> Result<SitePart, String> {
        let parts_of_site = |site: usize| (0..self.sites[site].parts.len()).map(move |part| SitePart { site, part });
        (0..self.sites.len())
            .flat_map(parts_of_site)
            .map(|id| (id, self.sites[id.site].variable(id.part)))
            .filter(|(_, variable)| variable.file == wanted.file && variable.name == wanted.name)
            .min_by_key(|(_, variable)| variable.line.abs_diff(wanted.line))
            .map(|(id, _)| id)
            .ok_or_else(|| format!("there is no `{}` any more", wanted.name))
    }

    /// Lets `write` add code at each site of an `extracted` module, given the site's index and its value.
    /// The code goes after a loop, and before any other statement.
    pub(super) fn insert_at_sites(
        &self,
        extracted: &mut Module,
        mut write: impl FnMut(&mut Writer, usize, Option<Value>),
    ) {
        for function in ir::functions_mut(extracted) {
            ir::rewrite(&mut function.expressions, &mut function.body, &mut |writer, statement, span| {
                let Some(site) = self.site_at(&statement, span) else { return writer.block.push(statement, span) };
                let value = match statement {
                    Statement::Loop { .. } => {
                        writer.block.push(statement, span);
                        return write(writer, site, None);
                    }
                    Statement::Store { value, .. } => Some(value),
                    Statement::Return { value } => value,
                    _ => None,
                };
                write(writer, site, value);
                writer.block.push(statement, span);
            });
        }
    }
}

/// Returns one part of a site's `value`, converted, as a vector of type `ty`. Its last component is repeated.
pub(super) fn part_as_vec4(
    writer: &mut Writer,
    value: Value,
    part: &ValuePart,
    ty: Handle<Type>,
    convert: impl Fn(&mut Writer, Value) -> Value,
) -> Value {
    let base = part.path.iter().fold(value, |base, &index| writer.part(base, index));
    let base = convert(writer, base);
    let last = part.shape.rows as u32 - 1;
    let components = (0..4).map(|index| if last == 0 { base } else { writer.part(base, index.min(last)) }).collect();
    writer.emit(Expression::Compose { ty, components })
}

/// Returns, by function and name, the arguments and `let`s that hold no numbers, such as pointers and textures.
fn names_without_values(layer: &Effect) -> HashSet<(&str, &str)> {
    let types = &layer.module.types;
    let mut names = HashSet::new();
    for (function_name, function, info) in functions(&layer.module, &layer.info) {
        let lets = function.named_expressions.iter().map(|(&value, name)| (name, info[value].ty.inner_with(types)));
        let arguments = function.arguments.iter();
        let arguments = arguments.filter_map(|argument| Some((argument.name.as_ref()?, &types[argument.ty].inner)));
        let found = lets.chain(arguments).filter(|(_, ty)| parts_of(&layer.module, ty).is_empty());
        names.extend(found.map(|(name, _)| (function_name, name.as_str())));
    }
    names
}

/// naga keeps the outcome of `&&` and `||` in such a variable, which the user never wrote.
fn stores_to_unnamed_variable(function: &Function, statement: &Statement) -> bool {
    let Statement::Store { pointer, .. } = *statement else { return false };
    let Expression::LocalVariable(local) = function.expressions[pointer] else { return false };
    function.local_variables[local].name.is_none()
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
    parts: impl Fn(Value) -> Vec<ValuePart>,
) -> Option<Site> {
    let source = &layer.source;
    let marked = span.to_range()?;
    let site = |range: Range<usize>, role, name: &str, parts| {
        Some(Site { place: source.place(range).written(), role, name: name.into(), parts })
    };
    if let Some(mark) = marks.at(marked.start) {
        let Statement::Store { value, .. } = *statement else { return None };
        let parts = if mark.role == SiteRole::Round { Vec::new() } else { parts(value) };
        return site(mark.subject.clone(), mark.role, &source.text[mark.subject.clone()], parts);
    }
    let range = marks.spliced.original(marked);
    let text = source.text.get(range.clone())?;
    match *statement {
        Statement::Loop { .. } => site(range, SiteRole::Leave, "", Vec::new()),
        Statement::Emit(_) | Statement::Block(_) => None,
        Statement::Call { .. } => site(range, SiteRole::Call, "", Vec::new()),
        _ if marks.is_in_header(range.start) || leading_word(text) == "var" => None,
        Statement::Store { value, .. } => {
            let target = text.split(['=', ';']).next()?.trim_end_matches(|c| "+-*/%&|^<> ".contains(c));
            site(range, SiteRole::Value, target, parts(value))
        }
        Statement::Return { value: Some(value) } => site(range, SiteRole::Value, "return", parts(value)),
        Statement::Kill => site(range, SiteRole::Discard, "", Vec::new()),
        _ => site(range, SiteRole::Step, "", Vec::new()),
    }
}
