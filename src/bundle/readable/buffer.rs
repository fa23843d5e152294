//! This module writes atomics, and HLSL's storage buffers, which are read and written by addresses so that they keep
//! WGSL's layout.

use anyhow::{Context, Result, bail, ensure};

use super::code::{Code, Precedence};
use super::expression::scalar_of;
use super::identifiers::Role;
use super::layout::vector_alignment;
use super::target::Target;
use super::writer::{BufferPart, Local, Writer};
use crate::semantics::{Scalar, Shape, Type, swizzle};
use crate::syntax::{ExpressionId, ExpressionKind, Variable};

impl<'t> BufferPart<'t> {
    fn address(&self) -> String {
        let offset = (self.offset > 0 || self.terms.is_empty()).then(|| self.offset.to_string());
        self.terms.iter().cloned().chain(offset).collect::<Vec<_>>().join(" + ")
    }

    fn inner(&self, offset: u32, ty: Type<'t>) -> Self {
        Self { offset: self.offset + offset, ty, ..self.clone() }
    }

    fn buffer_type(&self) -> &'static str {
        if self.is_writable { "RWByteAddressBuffer" } else { "ByteAddressBuffer" }
    }

    /// Not every compiler can overload a function by the kind of its buffer.
    fn helper_name(&self, name: &str) -> String {
        if self.is_writable { name.into() } else { format!("{name}_read_only") }
    }

    /// Returns the same part as a helper sees it, through its parameters.
    fn as_parameters(&self) -> (Self, String) {
        let part = Self { buffer: "data".into(), terms: vec!["address".into()], offset: 0, ..self.clone() };
        (part, format!("{} data, uint address", self.buffer_type()))
    }

    fn as_arguments(&self) -> [Code; 2] {
        [self.buffer.clone(), self.address()].map(Code::primary)
    }
}

impl<'t> Writer<'t> {
    /// Returns the variable that a place is a part of.
    pub(super) fn root_of(&self, mut id: ExpressionId) -> Option<&'t Variable> {
        loop {
            id = match self.tree[id].kind {
                ExpressionKind::Parenthesized(base)
                | ExpressionKind::Member { base, .. }
                | ExpressionKind::Index { base, .. } => base,
                ExpressionKind::Unary { operator, operand } if matches!(self.tree.text_of(operator), "&" | "*") => {
                    operand
                }
                _ => return self.semantics.variable(id),
            }
        }
    }

    pub(super) fn is_in_buffer(&self, id: ExpressionId) -> bool {
        self.target == Target::Hlsl
            && self.root_of(id).is_some_and(|root| {
                self.address_space(root) == "storage" || matches!(self.locals.get(&root.name), Some(Local::Pointer(_)))
            })
    }

    pub fn is_writable(&self, variable: &Variable) -> bool {
        self.tree.text[variable.span.start()..variable.name.start()].contains("read_write")
    }

    /// Returns `None` for what has no address of its own, such as `buffer[0].xz`.
    pub(super) fn buffer_part(&mut self, id: ExpressionId) -> Result<Option<BufferPart<'t>>> {
        if !self.is_in_buffer(id) || !self.has_address(id) {
            return Ok(None);
        }
        let ty = self.type_of(id)?;
        let base = match self.tree[id].kind {
            ExpressionKind::Parenthesized(inner) | ExpressionKind::Unary { operand: inner, .. } => {
                return self.buffer_part(inner);
            }
            ExpressionKind::Member { base, .. } | ExpressionKind::Index { base, .. } => base,
            _ => {
                let variable = self.semantics.variable(id).context("a buffer")?;
                if let Some(Local::Pointer(part)) = self.locals.get(&variable.name) {
                    return Ok(Some(part.clone()));
                }
                let buffer = self.global(self.tree.text_of(variable.name))?;
                let is_writable = self.is_writable(variable);
                return Ok(Some(BufferPart { buffer, is_writable, terms: Vec::new(), offset: 0, ty }));
            }
        };
        let whole = self.buffer_part(base)?.context("a buffer")?;
        let stride = self.stride(&ty)?;
        Ok(Some(match (&self.tree[id].kind, &whole.ty) {
            (ExpressionKind::Member { name, .. }, Type::Struct { name: structure, members }) => {
                let is_meant = |member: &Variable| self.tree.text_of(member.name) == self.tree.text_of(*name);
                whole.inner(self.offsets(structure)?[members.iter().position(is_meant).unwrap_or(0)], ty)
            }
            (ExpressionKind::Member { name, .. }, _) => {
                whole.inner(stride * swizzle(self.tree.text_of(*name)).map_or(0, |at| at[0] as u32), ty)
            }
            (ExpressionKind::Index { index, .. }, _) => {
                let index = self.index(*index)?.operand();
                let mut part = whole.inner(0, ty);
                match index.parse::<u32>().ok().and_then(|index| index.checked_mul(stride)?.checked_add(part.offset)) {
                    Some(offset) => part.offset = offset,
                    None => part.terms.push(format!("{index} * {stride}")),
                }
                part
            }
            _ => whole,
        }))
    }

    fn has_address(&self, id: ExpressionId) -> bool {
        match self.tree[id].kind {
            ExpressionKind::Member { base, name } => {
                let is_swizzle = matches!(self.semantics.pointee_of(base), Some(Type::Numeric(..)));
                (!is_swizzle || name.range().len() == 1) && self.has_address(base)
            }
            ExpressionKind::Parenthesized(base)
            | ExpressionKind::Unary { operand: base, .. }
            | ExpressionKind::Index { base, .. } => self.has_address(base),
            _ => true,
        }
    }

    /// Returns the members, columns or elements of a part, each with what follows a variable's name to reach it. The
    /// elements are one, which a loop over `i` goes through.
    fn inner_parts(&mut self, whole: &BufferPart<'t>) -> Result<Vec<(String, BufferPart<'t>)>> {
        let mut parts = Vec::new();
        match &whole.ty {
            Type::Struct { name, members } => {
                for (member, offset) in members.iter().zip(self.offsets(name)?) {
                    let label = self.identifiers.of(Role::Member, self.tree.text_of(member.name));
                    parts.push((format!(".{label}"), whole.inner(offset, self.type_of_variable(member)?)));
                }
            }
            Type::Numeric(Shape::Matrix { columns, rows }, scalar) => {
                for column in 0..*columns as u32 {
                    let ty = Type::Numeric(Shape::Vector(*rows), *scalar);
                    parts.push((format!("[{column}]"), whole.inner(column * vector_alignment(*rows), ty)));
                }
            }
            Type::Array(element, Some(_)) => {
                let mut part = whole.inner(0, (**element).clone());
                part.terms.push(format!("i * {}", self.stride(element)?));
                parts.push(("[i]".into(), part));
            }
            other => bail!("a copy of `{other}`"),
        }
        Ok(parts)
    }

    /// Returns the lines that `copy` gives for each inner part.
    fn copies(
        &mut self,
        whole: &BufferPart<'t>,
        copy: fn(&mut Self, String, &BufferPart<'t>) -> Result<String>,
    ) -> Result<String> {
        let mut lines = String::new();
        for (suffix, part) in self.inner_parts(whole)? {
            let statement = copy(self, format!("value{suffix}"), &part)?;
            lines += &match whole.ty {
                Type::Array(_, Some(length)) => format!("    for (uint i = 0; i < {length}; i++) {{ {statement}; }}\n"),
                _ => format!("    {statement};\n"),
            };
        }
        Ok(lines)
    }

    pub(super) fn load(&mut self, part: &BufferPart<'t>) -> Result<Code> {
        if let Some(width) = width_of(&part.ty) {
            let words = Code::primary(format!("{}.Load{width}({})", part.buffer, part.address()));
            let cast = format!("as{}", self.target.numeric(Shape::Scalar, scalar_of(&part.ty)));
            return Ok(if cast == "asuint" { words } else { Code::call(&cast, &[words]) });
        }
        let label = self.label_of(&part.ty)?;
        let function = self.helper(&part.helper_name(&format!("load_{label}")), "", |writer, name| {
            let (whole, parameters) = part.as_parameters();
            let lines =
                writer.copies(&whole, |writer, place, part| Ok(format!("{place} = {}", writer.load(part)?.text)))?;
            let ty = writer.type_name(&part.ty)?;
            let zero = writer.zero(&part.ty)?.text;
            Ok(format!("{ty} {name}({parameters}) {{\n    {ty} value = {zero};\n{lines}    return value;\n}}"))
        })?;
        Ok(Code::call(&function, &part.as_arguments()))
    }

    pub(super) fn store(&mut self, part: &BufferPart<'t>, value: Code) -> Result<String> {
        if let Some(width) = width_of(&part.ty) {
            let words = if scalar_of(&part.ty) == Scalar::U32 { value } else { Code::call("asuint", &[value]) };
            return Ok(format!("{}.Store{width}({}, {})", part.buffer, part.address(), words.text));
        }
        let label = self.label_of(&part.ty)?;
        let function = self.helper(&format!("store_{label}"), "", |writer, name| {
            let (whole, parameters) = part.as_parameters();
            let lines = writer.copies(&whole, |writer, place, part| writer.store(part, Code::primary(place)))?;
            Ok(format!("void {name}({parameters}, {}) {{\n{lines}}}", writer.declarator(&part.ty, "value")?))
        })?;
        Ok(Code::call(&function, &[&part.as_arguments()[..], &[value]].concat()).text)
    }

    /// Writes `arrayLength`, or a function on an atomic.
    pub(super) fn memory_call(&mut self, name: &str, given: &[ExpressionId]) -> Result<Code> {
        let (&pointer, rest) = given.split_first().with_context(|| format!("`{name}`"))?;
        let scalar = scalar_of(&self.type_of(pointer)?);
        if name == "arrayLength" {
            return self.array_length(pointer);
        }
        let Some(&value) = rest.first() else { return self.expression(pointer, scalar) };
        self.draft.piece.traits.writes = true;
        let mut value = self.expression(value, scalar)?;
        let operation = match &name["atomic".len()..] {
            "Store" => return self.assignment(pointer, value).map(Code::primary),
            "Sub" => {
                value = Code::new(format!("-{}", value.base()), Precedence::Prefix);
                "Add"
            }
            "CompareExchangeWeak" => bail!("`{name}`"),
            other => other,
        };
        if self.target == Target::Glsl {
            return Ok(Code::call(&format!("atomic{operation}"), &[self.expression(pointer, scalar)?, value]));
        }
        let part = self.buffer_part(pointer)?.with_context(|| format!("`{name}` outside a buffer"))?;
        let ty = self.target.numeric(Shape::Scalar, scalar);
        let function = self.helper(&format!("atomic_{}", operation.to_lowercase()), &ty, |_, name| {
            let change = format!("data.Interlocked{operation}(address, value, old);");
            Ok(format!(
                "{ty} {name}({}, {ty} value) {{\n    {ty} old;\n    {change}\n    return old;\n}}",
                part.as_parameters().1
            ))
        })?;
        Ok(Code::call(&function, &[&part.as_arguments()[..], &[value]].concat()))
    }

    fn array_length(&mut self, pointer: ExpressionId) -> Result<Code> {
        let Some(part) = self.buffer_part(pointer)? else {
            return Ok(Code::primary(format!("uint({}.length())", self.expression(pointer, Scalar::U32)?.base())));
        };
        ensure!(matches!(part.ty, Type::Array(_, None)), "`arrayLength`");
        let function = self.helper(&part.helper_name("byte_count"), "", |_, name| {
            let body = "uint count;\n    data.GetDimensions(count);\n    return count;";
            Ok(format!("uint {name}({} data) {{\n    {body}\n}}", part.buffer_type()))
        })?;
        let start = if part.offset == 0 { String::new() } else { format!(" - {}u", part.offset) };
        let bytes = Code::new(format!("{function}({}){start}", part.buffer), Precedence::Binary);
        let bytes = if start.is_empty() { bytes.text } else { bytes.operand() };
        Ok(Code::primary(format!("({bytes} / {}u)", self.stride(&part.ty)?)))
    }
}

/// Returns what follows `Load` and `Store` for a type that one of those can move.
fn width_of(ty: &Type) -> Option<String> {
    match ty {
        Type::Numeric(Shape::Scalar, _) | Type::Atomic(_) => Some(String::new()),
        Type::Numeric(Shape::Vector(length), _) => Some(length.to_string()),
        _ => None,
    }
}
