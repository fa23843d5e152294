//! This module puts a name into words: its declaration as code, and the docs that go with it.

use super::answers::{Completion, Kind};
use super::glossary::{Entry, Section};
use super::index::Index;
use crate::effect::usage::Usage;
use crate::semantics::Shape;
use crate::source::embedded;
use crate::syntax::token::{self, Tokens};
use crate::syntax::{Declaration, DeclarationKind, Definition, ExpressionId, Function, Span, Variable, VariableKind};

/// A longer value or type is cut after this many bytes.
const LONGEST_CODE: usize = 200;
const MOST_MEMBERS: usize = 30;

/// Joins the paragraphs that are not empty.
pub fn paragraphs(all: impl IntoIterator<Item = String>) -> String {
    all.into_iter().filter(|paragraph| !paragraph.is_empty()).collect::<Vec<_>>().join("\n\n")
}

impl Completion {
    pub(super) fn new(
        label: impl Into<String>,
        kind: Kind,
        detail: impl Into<String>,
        docs: impl Into<String>,
    ) -> Self {
        Self { label: label.into(), kind, detail: detail.into(), docs: docs.into(), include: None }
    }
}

impl Entry {
    /// Returns its forms as they read for `name`, which may be a short form such as `vec3f`.
    pub fn forms_of(&self, name: &str) -> Vec<String> {
        let Some((_, Some(scalar))) = Shape::named(name) else {
            return self.forms.iter().map(|&form| form.to_owned()).collect();
        };
        let suffix = &name[name.len() - 1..];
        let scalar = crate::semantics::Type::Numeric(Shape::Scalar, scalar).to_string();
        self.forms.iter().map(|form| form.replace("<T>", suffix).replace('T', &scalar)).collect()
    }

    pub fn docs(&self) -> String {
        let warning = if self.section == Section::Unsupported { "An effect cannot use it." } else { "" };
        paragraphs([self.summary.into(), warning.into()])
    }
}

pub fn annotation_docs(usage: &Usage) -> String {
    let inputs = usage.positional.iter().chain(usage.keys).filter(|input| !input.summary.is_empty());
    paragraphs([usage.summary.into()].into_iter().chain(inputs.map(|it| format!("`{}`: {}", it.name, it.summary))))
}

pub fn kind_of(definition: Definition) -> Kind {
    match definition {
        Definition::Variable(variable) => match variable.kind {
            VariableKind::Var | VariableKind::Let => Kind::Variable,
            VariableKind::Const | VariableKind::Override => Kind::Constant,
            VariableKind::Parameter => Kind::Parameter,
            VariableKind::Member => Kind::Member,
        },
        Definition::Declaration(declaration) => match declaration.kind {
            DeclarationKind::Function(_) => Kind::Function,
            DeclarationKind::Struct { .. } => Kind::Struct,
            _ => Kind::Type,
        },
    }
}

impl<'t> Index<'t> {
    /// Returns the text on one line, and cut short if it is long.
    fn abridged(&self, span: Span) -> String {
        let text = self.text(span);
        let shown = &text[..text.floor_char_boundary(LONGEST_CODE)];
        let ellipsis = if shown.len() < text.len() { "…" } else { "" };
        shown.split_whitespace().collect::<Vec<_>>().join(" ") + ellipsis
    }

    fn written(&self, expression: ExpressionId) -> String {
        self.abridged(self.tree[expression].span)
    }

    /// Returns the type as it is written, or else as it is inferred. An unknown one is empty.
    pub fn type_text(&self, variable: &'t Variable) -> String {
        match variable.ty {
            Some(ty) => self.written(ty),
            None => self.semantics.type_of_variable(variable).map(|ty| ty.to_string()).unwrap_or_default(),
        }
    }

    fn typed_name(&self, variable: &'t Variable) -> String {
        let name = self.text(variable.name);
        let ty = self.type_text(variable);
        if ty.is_empty() { name.to_owned() } else { format!("{name}: {ty}") }
    }

    /// Returns `name(a: f32, b: f32)` for the parameters of a function or the members of a struct.
    pub fn call_text(&self, name: &str, parameters: &'t [Variable]) -> String {
        let parameters: Vec<String> = parameters.iter().map(|parameter| self.typed_name(parameter)).collect();
        format!("{name}({})", parameters.join(", "))
    }

    pub fn function_text(&self, name: &str, function: &'t Function) -> String {
        let result = function.result.map(|result| format!(" -> {}", self.written(result))).unwrap_or_default();
        self.call_text(name, &function.parameters) + &result
    }

    /// Returns what a list shows beside the name.
    pub fn detail(&self, definition: Definition<'t>) -> String {
        match definition {
            Definition::Variable(variable) => self.type_text(variable),
            Definition::Declaration(declaration) => match &declaration.kind {
                DeclarationKind::Function(function) => self.function_text("fn", function),
                DeclarationKind::Alias(ty) => self.written(*ty),
                _ => "struct".into(),
            },
        }
    }

    /// Returns the declaration, without a function's body, and with inferred types and constant values filled in.
    pub fn code(&self, definition: Definition<'t>) -> String {
        match definition {
            Definition::Variable(variable) => self.code_of_variable(variable),
            Definition::Declaration(declaration) => self.code_of_declaration(declaration),
        }
    }

    fn code_of_variable(&self, variable: &'t Variable) -> String {
        let head = self.abridged(Span::new(variable.span.start()..variable.name.start().max(variable.span.start())));
        let code = format!("{head} {}", self.typed_name(variable)).trim_start().to_owned();
        let is_constant = matches!(variable.kind, VariableKind::Const | VariableKind::Override);
        let Some(value) = variable.value.filter(|_| is_constant) else { return code };
        let value = match self.semantics.evaluate(value).and_then(|value| value.into_numeric()) {
            Some(numeric) if numeric.shape == Shape::Scalar => numeric.to_string().replace(['(', ')'], ""),
            Some(numeric) => numeric.to_string(),
            None => self.written(value),
        };
        format!("{code} = {value}")
    }

    fn code_of_declaration(&self, declaration: &'t Declaration) -> String {
        let name = self.text(declaration.name);
        match &declaration.kind {
            DeclarationKind::Function(function) => {
                let attributes: String = declaration.attributes.iter().map(|it| self.abridged(it.span) + " ").collect();
                format!("{attributes}fn {}", self.function_text(name, function))
            }
            DeclarationKind::Alias(ty) => format!("alias {name} = {}", self.written(*ty)),
            _ => {
                let members = declaration.members();
                let line = |member| format!("    {},\n", self.typed_name(member));
                let lines: String = members.iter().take(MOST_MEMBERS).map(line).collect();
                let more = if members.len() > MOST_MEMBERS { "    …\n" } else { "" };
                format!("struct {name} {{\n{lines}{more}}}")
            }
        }
    }

    /// Returns its comments and annotations, what the host puts into it, and the library file that it is from.
    pub fn docs(&self, definition: Definition<'t>) -> String {
        let Some(comments) = self.comments_of(definition) else { return self.comment_of_local(definition) };
        let quoted: Vec<String> = comments.annotations().iter().map(|it| format!("`{}`", it.place.text())).collect();
        let filled = match definition {
            Definition::Variable(variable) => self.host_value(variable).map(|value| value.sentence()),
            Definition::Declaration(_) => None,
        };
        let file = self.place(definition.name()).file;
        let origin = embedded::is_library(&file.path).then(|| format!("It is from `{}`.", file.path.display()));
        paragraphs([comments.tooltip.clone(), quoted.join(" ")].into_iter().chain(filled).chain(origin))
    }

    /// Returns the comment after a local on its line, or else the `//` lines directly above it.
    fn comment_of_local(&self, definition: Definition) -> String {
        let Definition::Variable(local) = definition else { return String::new() };
        let text = &self.source.text;
        let prose = |comment: &'t str| comment.trim_start_matches(['/', '*']).trim_end_matches("*/").trim();
        let mut after = Tokens::new(text);
        after.at = local.span.end();
        let next = after.find(|next| next.breaks_before > 0 || !matches!(next.kind, token::Kind::Symbol(';' | ',')));
        if let Some(beside) = next.filter(|next| next.kind == token::Kind::Comment && next.breaks_before == 0) {
            return prose(&text[beside.range]).to_owned();
        }
        let Some(above) = text[..local.span.start()].trim_end_matches([' ', '\t']).strip_suffix('\n') else {
            return String::new();
        };
        let mut lines: Vec<&str> =
            above.rsplit('\n').map(str::trim).take_while(|it| it.starts_with("//")).map(prose).collect();
        lines.reverse();
        lines.join(" ")
    }

    pub fn completion(&self, label: impl Into<String>, definition: Definition<'t>) -> Completion {
        Completion::new(label, kind_of(definition), self.detail(definition), self.docs(definition))
    }
}
