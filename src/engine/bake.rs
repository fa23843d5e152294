//! Turns parameters into constants. What the host fills stays in its uniform.

use std::ops::Range;

use naga::common::wgsl::TypeContext;
use naga::{Expression, Handle, Module, Type, TypeInner};

use super::edits::Edits;
use crate::effect::{Effect, Field, Fill, Home, Operand, Uniform, Widget};
use crate::params::Values;
use crate::source::token::{Kind, Tokens, is_word};

/// `keyword` declares each constant.
pub fn bake(effect: &Effect, values: &Values, keyword: &str, edits: &mut Edits) {
    for (handle, variable, uniform) in super::uniforms(effect) {
        let bytes = super::bytes_of(effect, uniform, values);
        if uniform.fields.iter().any(|field| field.fill == Fill::Parameter) {
            let baker = Baker { effect, values, module: &effect.module, uniform, bytes, keyword };
            baker.uniform(handle, variable, edits);
        }
    }
    for parameter in effect.parameters.values().filter(|parameter| matches!(parameter.home, Home::Override { .. })) {
        let Some(range) = edits.declarations.get(&*parameter.label).map(|found| found.range.clone()) else { continue };
        let number = parameter.to_shader(values.of(parameter), false)[0];
        edits.replace(range, format!("const {} = {}({number});", parameter.label, parameter.shape));
    }
    bake_annotations(effect, values, edits);
}

/// An annotation that names a parameter gets its value, so that the bundle is still an effect.
fn bake_annotations(effect: &Effect, values: &Values, edits: &mut Edits) {
    let text = edits.text;
    for comment in Tokens::new(text).filter(|token| token.kind == Kind::Comment) {
        let (mut open, mut in_quotes, mut at) = (0_usize, false, comment.range.start);
        for piece in text[comment.range].split_inclusive(|c| !is_word(c) && !".![]".contains(c)) {
            let (start, word) = (at, piece.trim_end_matches(|c| !is_word(c) && c != ']'));
            at += piece.len();
            let name = word.trim_start_matches('!').trim_start_matches("params.");
            let is_value = open > 0 && !in_quotes && !text[start + word.len()..].trim_start().starts_with(['=', '(']);
            if let Some(parameter) =
                effect.parameters.get(name).filter(|parameter| is_value && parameter.home != Home::Scene)
            {
                let numbers: Vec<_> = values.of(parameter).iter().map(f64::to_string).collect();
                let value = match (&parameter.widget, &numbers[..]) {
                    _ if word.starts_with('!') => u8::from(values.of(parameter) == [0.0]).to_string(),
                    (Widget::Choice(_), _) if takes_words(&text[..start]) => {
                        parameter.to_arguments(values.of(parameter))
                    }
                    (_, [only]) => only.clone(),
                    _ => format!("({})", numbers.join(", ")),
                };
                edits.replace(start..start + word.len(), value);
            }
            in_quotes ^= open > 0 && piece.ends_with('"');
            open += usize::from(piece.ends_with('(') && (open > 0 || text[..start].ends_with('@')));
            open -= usize::from(piece.ends_with(')') && open > 0);
        }
    }
}

/// Whether the argument that follows `before` is a keyword, rather than a number.
fn takes_words(before: &str) -> bool {
    let annotation = before.rsplit('@').next().unwrap_or_default().replace(' ', "");
    let is_number = ["ref=", "mask=", "write="].iter().any(|key| annotation.ends_with(key));
    ["blend", "cull", "color_mask", "filter", "wrap", "depth", "stencil"]
        .iter()
        .any(|word| annotation.starts_with(word))
        && !is_number
        || annotation == "draw("
        || annotation.starts_with("draw(vertices(") && annotation.matches(',').count() == 1 && !annotation.contains(')')
}

struct Baker<'a> {
    effect: &'a Effect,
    values: &'a Values,
    module: &'a Module,
    uniform: &'a Uniform,
    bytes: Vec<u8>,
    keyword: &'a str,
}

impl Baker<'_> {
    fn uniform(&self, handle: Handle<naga::GlobalVariable>, variable: &naga::GlobalVariable, edits: &mut Edits) {
        let name = self.uniform.name.text();
        let Some(range) = edits.declarations.get(name).map(|found| found.range.clone()) else { return };
        self.retire(variable.ty, 0, edits);
        let (true, Some(binding), TypeInner::Struct { members, .. }) =
            (self.filled(variable.ty, 0).next().is_some(), variable.binding, &self.module.types[variable.ty].inner)
        else {
            return edits.replace(range, format!("{} {name} = {};", self.keyword, self.literal(variable.ty, 0)));
        };
        let (mut constants, mut kept, mut reads) = (String::new(), String::new(), Vec::new());
        for member in members {
            let (label, offset) = (member.name.as_deref().unwrap_or_default(), member.offset as usize);
            let (read, filled) = (format!("{name}.{label}"), self.filled(member.ty, offset).next());
            let Some(field) = filled else {
                let constant = edits.fresh(format!("{name}_{label}"));
                constants += &format!("{} {constant} = {};\n", self.keyword, self.literal(member.ty, offset));
                reads.push((label, constant));
                continue;
            };
            kept += &format!("    {label}: {},{}\n", self.name_of(member.ty), self.annotation(field, member.ty));
            reads.push((label, self.mixed(member.ty, offset, &read)));
        }
        let (inputs, naga::ResourceBinding { group, binding }) =
            (edits.fresh(format!("{}Inputs", self.name_of(variable.ty))), binding);
        edits.replace(range, format!("{constants}\nstruct {inputs} {{\n{kept}}}\n@group({group}) @binding({binding}) var<uniform> {name}: {inputs};"));
        let whole = format!(
            "{}({})",
            self.name_of(variable.ty),
            reads.iter().map(|(_, read)| &**read).collect::<Vec<_>>().join(", ")
        );
        for mention in self.mentions(handle) {
            let after = &edits.text[mention.end..];
            let next: Vec<_> = Tokens::new(after)
                .filter(|token| token.kind != Kind::Comment)
                .take(2)
                .map(|token| token.range)
                .collect();
            let is_read = |label: &str| matches!(&next[..], [dot, member] if after[dot.clone()] == *"." && after[member.clone()] == *label);
            match reads.iter().find(|(label, _)| is_read(label)) {
                Some((_, read)) => edits.replace(mention.start..mention.end + next[1].end, read),
                None => edits.replace(mention, &whole),
            }
        }
    }

    /// A struct that no uniform holds any longer has no widgets, so its annotations become prose.
    fn retire(&self, ty: Handle<Type>, offset: usize, edits: &mut Edits) {
        let (text, name) = (edits.text, self.module.types[ty].name.as_deref().unwrap_or_default());
        if let Some(range) = edits.declarations.get(name).map(|found| found.range.clone()) {
            for comment in Tokens::new(&text[range.clone()]).filter(|token| token.kind == Kind::Comment) {
                let start = range.start + comment.range.start;
                let marks = text[start..start + comment.range.len()].match_indices(" @");
                marks.for_each(|(at, _)| edits.replace(start + at + 1..start + at + 2, ""));
            }
        }
        let parts = self.parts(ty, offset).into_iter().filter(|(step, ..)| step.starts_with('.') || step == "[0]");
        parts
            .filter(|&(_, ty, at)| self.filled(ty, at).next().is_none())
            .for_each(|(_, ty, at)| self.retire(ty, at, edits));
    }

    fn mentions(&self, handle: Handle<naga::GlobalVariable>) -> impl Iterator<Item = Range<usize>> {
        let entries = self.module.entry_points.iter().map(|entry| &entry.function);
        self.module.functions.iter().map(|(_, function)| function).chain(entries).flat_map(move |function| {
            let uses =
                function.expressions.iter().filter(move |(_, found)| **found == Expression::GlobalVariable(handle));
            uses.filter_map(|(found, _)| function.expressions.get_span(found).to_range())
        })
    }

    fn name_of(&self, ty: Handle<Type>) -> String {
        self.module.to_ctx().type_to_string(ty)
    }

    fn fields(&self, ty: Handle<Type>, offset: usize) -> impl Iterator<Item = &Field> {
        let range = offset..offset + self.module.types[ty].inner.size(self.module.to_ctx()) as usize;
        self.uniform.fields.iter().filter(move |field| range.contains(&field.offset))
    }

    /// The fields in there that are no parameters.
    fn filled(&self, ty: Handle<Type>, offset: usize) -> impl Iterator<Item = &Field> {
        self.fields(ty, offset).filter(|field| field.fill != Fill::Parameter)
    }

    fn annotation(&self, field: &Field, ty: Handle<Type>) -> String {
        match &field.fill {
            _ if self
                .parts(ty, 0)
                .iter()
                .any(|&(_, ty, _)| matches!(self.module.types[ty].inner, TypeInner::Struct { .. })) =>
            {
                String::new()
            }
            _ if matches!(self.module.types[ty].inner, TypeInner::Struct { .. }) => String::new(),
            Fill::Builtin(builtin) => format!(" // @bind({})", builtin.name()),
            Fill::Integral(Operand::Parameter(name)) => {
                let rate = &self.effect.parameters[name];
                format!(" // @integrate({})", rate.to_shader(self.values.of(rate), self.effect.linear)[0])
            }
            Fill::Integral(rate) => format!(" // @integrate({rate})"),
            Fill::Parameter => String::new(),
        }
    }

    /// Each member or element: how it is reached, its type and its offset.
    fn parts(&self, ty: Handle<Type>, offset: usize) -> Vec<(String, Handle<Type>, usize)> {
        match self.module.types[ty].inner {
            TypeInner::Struct { ref members, .. } => {
                let part = |member: &naga::StructMember| {
                    (
                        format!(".{}", member.name.as_deref().unwrap_or_default()),
                        member.ty,
                        offset + member.offset as usize,
                    )
                };
                members.iter().map(part).collect()
            }
            TypeInner::Array { base, size: naga::ArraySize::Constant(length), stride } => (0..length.get())
                .map(|index| (format!("[{index}]"), base, offset + (index * stride) as usize))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// A value that takes what the host fills from `read`.
    fn mixed(&self, ty: Handle<Type>, offset: usize, read: &str) -> String {
        if self.filled(ty, offset).next().is_none() {
            return self.literal(ty, offset);
        } else if self.fields(ty, offset).all(|field| field.fill != Fill::Parameter) {
            return read.into();
        }
        let parts =
            self.parts(ty, offset).into_iter().map(|(step, ty, at)| self.mixed(ty, at, &format!("{read}{step}")));
        format!("{}({})", self.name_of(ty), parts.collect::<Vec<_>>().join(", "))
    }

    fn literal(&self, ty: Handle<Type>, offset: usize) -> String {
        let inner = &self.module.types[ty].inner;
        let parts: Vec<_> = match crate::effect::Shape::of(inner).zip(inner.scalar()) {
            Some((shape, scalar)) => {
                let at = |index: usize| {
                    offset + index / shape.rows * shape.stride + index % shape.rows * usize::from(scalar.width)
                };
                (0..shape.components()).map(|index| super::number_in(&self.bytes[at(index)..], scalar)).collect()
            }
            None => self.parts(ty, offset).into_iter().map(|(_, ty, at)| self.literal(ty, at)).collect(),
        };
        format!("{}({})", self.name_of(ty), parts.join(", "))
    }
}
