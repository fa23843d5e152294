//! This module holds what is known of one joined text, and leads between its offsets and the places in its files.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use crate::diagnostic::Place;
use crate::effect::{Comments, Outline};
use crate::semantics::{Semantics, Type};
use crate::source::Source;
use crate::syntax::token::{Kind, Tokens, leading_word, line_length};
use crate::syntax::{Declaration, Definition, Span, Tree, Variable, VariableKind};

pub struct Index<'t> {
    pub source: &'t Source,
    pub tree: &'t Tree<'t>,
    pub semantics: Semantics<'t>,
    pub outline: Outline,
    /// For each struct that lies in a uniform, this has the outermost variable or member of that type.
    holders: HashMap<&'t str, &'t Variable>,
}

impl<'t> Index<'t> {
    /// Fails for a text that is past a limit.
    pub fn with<T>(source: &Source, work: impl FnOnce(&Index) -> T) -> Result<T, String> {
        let text = without_preprocessing(&source.text);
        let tree = Tree::parse_within_limits(&text).map_err(|(_, message)| message)?;
        let outline = Outline::scan(source, &tree, &mut Vec::new());
        let mut index =
            Index { source, tree: &tree, semantics: Semantics::new(&tree), outline, holders: HashMap::new() };
        index.find_holders();
        Ok(work(&index))
    }

    fn find_holders(&mut self) {
        let mut waiting: VecDeque<&Variable> = self.globals().filter(|global| self.is_uniform(global)).collect();
        while let Some(variable) = waiting.pop_front() {
            if let Some((name, members)) = self.struct_in(variable)
                && !self.holders.contains_key(name)
            {
                self.holders.insert(name, variable);
                waiting.extend(members);
            }
        }
    }

    pub fn text(&self, span: Span) -> &'t str {
        self.tree.text_of(span)
    }

    pub fn place(&self, span: Span) -> Place {
        self.source.place(span.range())
    }

    /// Returns the offset in the joined text of a place's start. The name in an `#include` line has none.
    pub fn offset_of(&self, place: &Place) -> Option<usize> {
        let offset = place.range.start;
        self.source.pieces().find_map(|(start, piece)| {
            let holds =
                Arc::ptr_eq(&piece.file, &place.file) && (piece.range.start..=piece.range.end).contains(&offset);
            holds.then(|| start + offset - piece.range.start)
        })
    }

    /// Returns the variables, constants and overrides of the top level.
    pub fn globals(&self) -> impl Iterator<Item = &'t Variable> + use<'t> {
        self.tree.declarations.iter().filter_map(Declaration::variable)
    }

    pub fn global(&self, name: &str) -> Option<&'t Variable> {
        self.semantics.names.global(name)?.variable()
    }

    /// Returns the top-level declaration that a name is part of.
    pub fn declaration_around(&self, name: Span) -> Option<&'t Declaration> {
        self.tree.declaration_from(name.start())
    }

    pub fn is_top_level(&self, name: Span) -> bool {
        self.declaration_around(name).is_some_and(|declaration| declaration.name == name)
    }

    pub fn has_attribute(&self, declaration: &Declaration, names: &[&str]) -> bool {
        declaration.attributes.iter().any(|attribute| names.contains(&self.text(attribute.name)))
    }

    pub fn is_linear(&self) -> bool {
        self.outline.file.peek("linear").is_some()
    }

    pub fn address_space(&self, variable: &Variable) -> Option<&'t str> {
        variable.address_space.map(|space| self.text(self.tree[space].span))
    }

    pub fn is_uniform(&self, variable: &Variable) -> bool {
        matches!(self.address_space(variable), Some("uniform" | "immediate"))
    }

    /// Returns the name of a texture's or a sampler's type, such as `texture_2d`.
    pub fn handle_type(&self, variable: &'t Variable) -> Option<&'t str> {
        let Type::Handle { name, .. } = self.semantics.type_of_variable(variable)? else { return None };
        Some(name)
    }

    pub fn is_texture(&self, variable: &'t Variable) -> bool {
        self.handle_type(variable).is_some_and(|name| name.starts_with("texture"))
    }

    /// Returns a variable's type or, for an array, that of its innermost elements.
    pub fn element_type(&self, variable: &'t Variable) -> Option<Type<'t>> {
        let mut ty = self.semantics.type_of_variable(variable)?;
        while let Type::Array(element, _) = &ty {
            ty = (**element).clone();
        }
        Some(ty)
    }

    /// Returns the name and the members of the struct that a variable is, or is an array of.
    pub fn struct_in(&self, variable: &'t Variable) -> Option<(&'t str, &'t [Variable])> {
        let Type::Struct { name, members } = self.element_type(variable)? else { return None };
        Some((name, members))
    }

    /// Returns the uniform, or the member of one, that holds the struct of `member`.
    pub fn holder_of(&self, member: &Variable) -> Option<&'t Variable> {
        let structure = self.declaration_around(member.name).filter(|_| member.kind == VariableKind::Member)?;
        self.holders.get(self.text(structure.name)).copied()
    }

    /// Returns what the comments say of a top-level declaration or a member.
    pub fn comments_of(&self, definition: Definition) -> Option<&Comments> {
        let name = definition.name();
        let around = self.declaration_around(name)?;
        let found = match definition {
            _ if around.name == name => self.outline.find(self.text(name)),
            Definition::Variable(variable) if variable.kind == VariableKind::Member => {
                self.outline.find_member(self.text(around.name), self.text(name))
            }
            _ => None,
        };
        Some(&self.outline.declarations[found?].comments)
    }

    /// Returns each top-level declaration and member with its comments, in the order of the text.
    pub fn outlined(&self) -> impl Iterator<Item = (Definition<'t>, &Comments)> {
        let with_members = |declaration: &'t Declaration| {
            std::iter::once(Definition::of(declaration)).chain(declaration.members().iter().map(Definition::Variable))
        };
        let comments = self.outline.declarations.iter().map(|declaration| &declaration.comments);
        self.tree.declarations.iter().flat_map(with_members).zip(comments)
    }
}

/// Puts spaces over the `#` lines and the `module::` prefixes of other dialects, which the parser would misread.
fn without_preprocessing(text: &str) -> String {
    let mut plain = text.to_owned();
    if !text.contains("::") && !text.lines().any(|line| line.trim_start().starts_with('#')) {
        return plain;
    }
    let mut tokens = Tokens::new(text);
    while let Some(token) = tokens.next() {
        let start = token.range.start;
        let end = match token.kind {
            // Bevy's `#{NAME}` stands for a number.
            Kind::Symbol('#') if let Some(inner) = text[token.range.end..].strip_prefix('{') => {
                let name = leading_word(inner);
                start + "#{".len() + name.len() + usize::from(inner[name.len()..].starts_with('}'))
            }
            Kind::Symbol('#') if token.breaks_before > 0 || start == 0 => start + line_length(&text[start..]),
            Kind::Word if text[token.range.end..].starts_with("::") => token.range.end + 2,
            _ => continue,
        };
        plain.replace_range(start..end, &" ".repeat(end - start));
        tokens.at = tokens.at.max(end);
    }
    plain
}
