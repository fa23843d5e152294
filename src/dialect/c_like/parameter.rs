//! This module turns a uniform that the host does not supply into parameters, with its comments.

use super::module::Line;
use super::translator::{Language, Translated, Translator};
use super::types::{Scalar, Type};
use super::value::{Purity, Value};
use crate::dialect::lex::Token;

const MAX_MEMBERS: usize = 1024;

impl<L: Language> Translator<'_, L> {
    /// Arrays and structs become one member for each value, since a uniform's layout has rules of its own.
    /// `path` has a dot before each member or index, as in `lights.0.color`.
    pub fn parameters(
        &mut self,
        path: String,
        ty: &Type,
        start: Option<&Value>,
        comments: &[String],
        at: &Token,
    ) -> Translated<Value> {
        let parts: Vec<(String, Type)> = match ty {
            _ if self.module.uniforms.len() > MAX_MEMBERS => {
                return Err(at.error(format!("uniforms hold more than the limit of {MAX_MEMBERS} values")));
            }
            Type::Array(element, length) => (0..*length).map(|at| (at.to_string(), (**element).clone())).collect(),
            Type::Struct(known) => {
                known.members.iter().map(|member| (member.spelling.clone(), member.ty.clone())).collect()
            }
            Type::Void | Type::Sampler(_) | Type::SamplerState => {
                return Err(at.error(format!("this uniform cannot hold `{}`", L::GRAMMAR.type_name(ty))));
            }
            Type::Matrix(..) | Type::Basic(..) => {
                let name = self.module.parameter_name(path);
                let stored = if let &Type::Basic(Scalar::Bool, size) = ty {
                    Type::Basic(Scalar::Uint, size)
                } else {
                    ty.clone()
                };
                let is_toggle = *ty == Type::BOOL && !is_annotated(comments, "@button");
                let mut notes = Vec::from_iter(is_toggle.then(|| "@toggle".to_owned()));
                notes.extend(default_annotation(ty, start, comments));
                let notes = if notes.is_empty() { String::new() } else { format!(" // {}", notes.join(" ")) };
                let lines = comments.iter().cloned().chain([format!("{name}: {},{notes}", stored.wgsl())]);
                let lines = lines.map(|text| Line { depth: 0, text, place: at.place.clone() }).collect();
                self.module.uniforms.entry(name.clone()).or_insert(lines);
                let value = Value::new(format!("params.{name}"), stored, Purity::Immutable);
                return Ok(if let Type::Basic(scalar, _) = ty { value.cast(*scalar) } else { value });
            }
        };
        let parts = parts.iter().enumerate().map(|(index, (part, ty))| {
            let start = start.and_then(|start| start.parts.as_ref()?.get(index));
            self.parameters(format!("{path}.{part}"), ty, start, comments, at)
        });
        Ok(Value::construct(ty.clone(), &parts.collect::<Translated<Vec<_>>>()?))
    }
}

pub fn is_annotated(comments: &[String], word: &str) -> bool {
    comments.iter().any(|comment| comment.contains(word))
}

/// A `@default` of the user's own wins over the initialiser. With neither, a matrix is the identity and all else is 0.
fn default_annotation(ty: &Type, start: Option<&Value>, comments: &[String]) -> Option<String> {
    let numbers = match start {
        Some(_) if is_annotated(comments, "@default(") => return None,
        Some(start) => start.numbers.as_deref()?,
        None if is_annotated(comments, "@default") || is_annotated(comments, "@bind") => return None,
        None if matches!(ty, Type::Matrix(..)) => return None,
        None => &[0.0],
    };
    let spell = |&number: &f64| match ty {
        Type::Basic(scalar, _) if *scalar != Scalar::Float => number.to_string(),
        // The shader has radians, and the annotation degrees.
        _ if is_annotated(comments, "@angle") => (number.to_degrees() as f32).to_string(),
        _ => (number as f32).to_string(),
    };
    Some(format!("@default({})", numbers.iter().map(spell).collect::<Vec<_>>().join(", ")))
}
