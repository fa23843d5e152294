//! This module translates loose uniforms. Those that the host does not supply become parameters, with their comments.

use super::expression::coerce;
use super::input::is_supplied;
use super::module::{Line, Section, comment_lines};
use super::syntax::{Commented, Declaration, Item, Storage, Variable};
use super::translator::{Access, Symbol, Translated, Translator};
use super::types::{Scalar, Type};
use super::value::{Purity, Value};
use crate::dialect::lex::Token;

const MAX_MEMBERS: usize = 1024;

impl Translator<'_> {
    pub fn uniforms(&mut self, declaration: &Declaration, item: &Commented<Item>) -> Translated {
        let detached = item.detached_comments();
        self.comments(&item.above[..detached]);
        self.module.add(Section::Code, std::mem::take(&mut self.lines));
        let comments = item.above[detached..].iter().chain(&item.beside);
        let comments: Vec<String> = comments.flat_map(|comment| comment_lines(&comment.text)).collect();
        let base = self.resolve(&declaration.ty)?;
        for variable in &declaration.variables {
            let name = &variable.name;
            let ty = self.sized(base.clone(), &variable.sizes)?;
            let wants_widget = ["@range", "@default", "@color"].iter().any(|word| is_annotated(&comments, word))
                || variable.value.is_some();
            // Shadertoy fills only its own names, and leaves any other at zero.
            let may_be_filled = self.pass.has_main || name.text.starts_with('i') || matches!(ty, Type::Sampler(_));
            if declaration.storage == Storage::In || may_be_filled && is_supplied(&name.text, &ty) && !wants_widget {
                self.declare(name, Symbol::Input(ty))?;
                continue;
            }
            let start = self.uniform_start(&base, &ty, variable)?;
            let ty = start.as_ref().map_or(ty, |start| start.ty.clone());
            let spelling = self.module.spell_member(&name.text);
            let value = self.parameters(spelling, &ty, start.as_ref(), &comments, name)?;
            self.declare(name, Symbol::Variable(value, Access::ReadOnly))?;
        }
        Ok(())
    }

    fn uniform_start(&mut self, base: &Type, ty: &Type, variable: &Variable) -> Translated<Option<Value>> {
        let Some(given) = &variable.value else { return Ok(None) };
        let (_, start) = self.capture_lines(|translator| match *ty {
            // The editor extension lets one number stand for a whole vector.
            Type::Basic(_, size) => {
                coerce(translator.initialiser(given, ty)?.splat(size), ty, "the start value", &given.place)
            }
            _ => translator.start_value(base, variable),
        })?;
        if !start.is_known() {
            return Err(given.place.clone().error("the start value of a uniform must be a finite constant"));
        }
        Ok(Some(start))
    }

    /// Arrays and structs become one member for each value, since a uniform's layout has rules of its own.
    /// `path` has a dot before each member or index, as in `lights.0.color`.
    fn parameters(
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
            Type::Void | Type::Sampler(_) => return Err(at.error(format!("this uniform cannot hold `{ty}`"))),
            Type::Matrix(..) | Type::Basic(..) => {
                let name = self.module.parameter_name(path);
                let stored = if let &Type::Basic(Scalar::Bool, size) = ty {
                    Type::Basic(Scalar::Uint, size)
                } else {
                    ty.clone()
                };
                let mut notes = Vec::from_iter((*ty == Type::BOOL).then(|| "@toggle".to_owned()));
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

fn is_annotated(comments: &[String], word: &str) -> bool {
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
