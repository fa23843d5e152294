//! This module translates a GLSL vertex shader that places the four corners of a pass, and hands on its varyings.
//!
//! A varying is an ordinary global in both stages. The entry points copy it to and from a struct, one vector at a time.

use std::collections::HashMap;
use std::rc::Rc;

use super::pass::Glsl;
use crate::dialect::c_like::module::{Section, reference};
use crate::dialect::c_like::syntax::{Commented, Item, Storage};
use crate::dialect::c_like::translator::{Symbol, Translated, Translator};
use crate::dialect::c_like::types::{Scalar, Type};
use crate::dialect::c_like::value::Value;
use crate::dialect::lex::Token;

/// These stand before the code of a vertex shader. `gl_Vertex` is a corner of the target, from -1 to 1.
pub const BUILT_INS: &str = "vec4 gl_Vertex; vec4 gl_Position;";
/// WebGPU passes 16 vectors between the stages, and `gl_FragCoord` takes one.
const MAX_VECTORS: usize = 15;

/// Describes a translated vertex shader, for the fragment shader that follows it.
pub struct VertexStage {
    /// This is the reference to its entry point.
    pub entry_point: String,
    /// This is the reference to the struct that it returns, which also has the member `position`.
    pub output: String,
    varyings: HashMap<Rc<str>, Varying>,
}

struct Varying {
    name: Token,
    ty: Type,
    /// The struct has one of these members for each vector of the varying.
    members: Vec<String>,
}

/// Makes ordinary globals of the declarations that `is_varying` picks by their storage and first name. Returns their names.
pub fn take_varyings(items: &mut [Commented<Item>], is_varying: impl Fn(Storage, &Token) -> bool) -> Vec<Token> {
    let mut names = Vec::new();
    for item in items {
        if let Item::Declare(declaration) = &mut item.inner
            && declaration.variables.iter().any(|variable| is_varying(declaration.storage, &variable.name))
        {
            declaration.storage = Storage::Plain;
            names.extend(declaration.variables.iter().map(|variable| variable.name.clone()));
        }
    }
    names
}

/// Adds the scalars and vectors that a value is made of, and stops once there are too many.
fn add_vectors(value: Value, vectors: &mut Vec<Value>) {
    if matches!(value.ty, Type::Basic(..)) {
        return vectors.push(value);
    }
    for part in value.elements() {
        if vectors.len() <= MAX_VECTORS {
            add_vectors(part, vectors);
        }
    }
}

impl VertexStage {
    pub fn sets(&self, name: &Token) -> bool {
        self.varyings.contains_key(&name.text)
    }
}

impl Translator<'_, Glsl<'_>> {
    fn global_named(&self, name: &str) -> Translated<Value> {
        match self.find(name) {
            Some(Symbol::Variable(value, _)) => Ok(value.clone()),
            _ => Err(self.language.pass.place.clone().error(format!("`{name}` must be a variable"))),
        }
    }

    /// Writes the entry point of a vertex shader whose items are translated. It calls `main`.
    pub fn vertex_entry_point(&mut self, main: &str, names: Vec<Token>) -> Translated<VertexStage> {
        let mut varyings = HashMap::new();
        let mut vectors = Vec::new();
        let mut members = vec!["@builtin(position) position: vec4f,".to_owned()];
        for name in names {
            let value = self.global_named(&name.text)?;
            let mut varying = Varying { ty: value.ty.clone(), name, members: Vec::new() };
            let first = vectors.len();
            add_vectors(value, &mut vectors);
            if vectors.len() > MAX_VECTORS {
                return Err(varying.name.error(format!("varyings may hold {MAX_VECTORS} vectors at most")));
            }
            for (location, vector) in vectors.iter().enumerate().skip(first) {
                let interpolation = match vector.ty {
                    Type::Basic(Scalar::Float, _) => "",
                    Type::Basic(Scalar::Bool, _) => return Err(varying.name.error("a varying cannot hold a `bool`")),
                    _ => " @interpolate(flat)",
                };
                let member = format!("{}_{location}", self.module.spell_member(&varying.name.text));
                members.push(format!("@location({location}){interpolation} {member}: {},", vector.ty.wgsl()));
                varying.members.push(member);
            }
            varyings.insert(varying.name.text.clone(), varying);
        }
        self.place = self.module.start.clone();
        let output = self.own_item("Varyings", |name| format!("struct {name}"), members)?;

        let corner = self.module.fresh("corner");
        let position = self.global_named("gl_Position")?.text;
        // A buffer's first row is the bottom of its picture, and OpenGL's depth runs from -1.
        let sign = if self.language.pass.target.is_some() { "-" } else { "" };
        let placed =
            format!("vec4f({position}.x, {sign}{position}.y, ({position}.z + {position}.w) / 2.0, {position}.w)");
        let results: Vec<String> = [placed].into_iter().chain(vectors.into_iter().map(|vector| vector.text)).collect();
        let vertex = self.global_named("gl_Vertex")?.text;
        let mut body =
            vec![format!("{vertex} = vec4f(vec2f(vec2u({corner} % 2, {corner} / 2)) * 2.0 - 1.0, 0.0, 1.0);")];
        if !self.language.inputs.is_empty() {
            return Err(self
                .language
                .pass
                .place
                .clone()
                .error("a vertex shader cannot read `gl_FragCoord` or the like"));
        }
        body.extend(std::mem::take(&mut self.start).into_iter().map(|line| line.text));
        body.extend([format!("{main}();"), format!("return {output}({});", results.join(", "))]);
        let head = |name: &str| format!("@vertex fn {name}(@builtin(vertex_index) {corner}: u32) -> {output}");
        let entry_point = self.own_item("place_corner", head, body)?;
        Ok(VertexStage { entry_point, output, varyings })
    }

    /// Adds a struct or a function, and returns the reference to it. Passes share the copies that are equal.
    fn own_item(&mut self, name: &str, head: impl Fn(&str) -> String, body: Vec<String>) -> Translated<String> {
        let item = self.module.reserve(&self.place, &self.module.fresh(name), &self.language.pass.name);
        let (inside, ()) = self.capture_lines(|translator| {
            body.into_iter().for_each(|line| translator.line(line));
            Ok(())
        })?;
        self.line("");
        self.braces(&head(&reference(item)), inside);
        self.module.fill(item, Section::Code, std::mem::take(&mut self.lines));
        Ok(reference(item))
    }

    /// Returns the statements that set a fragment shader's varyings, from the struct that `given` names.
    pub fn receive_varyings(&self, stage: &VertexStage, names: &[Token], given: &str) -> Translated<Vec<String>> {
        let mut statements = Vec::new();
        for (name, varying) in names.iter().filter_map(|name| Some((name, stage.varyings.get(&name.text)?))) {
            let value = self.global_named(&name.text)?;
            if value.ty != varying.ty {
                let message =
                    format!("`{}` is `{}` here, but `{}` in the vertex shader", name.text, value.ty, varying.ty);
                return Err(name.error(message).see(varying.name.place.clone(), ""));
            }
            let mut vectors = Vec::new();
            add_vectors(value, &mut vectors);
            let pairs = vectors.iter().zip(&varying.members);
            statements.extend(pairs.map(|(vector, member)| format!("{} = {given}.{member};", vector.text)));
        }
        Ok(statements)
    }
}
