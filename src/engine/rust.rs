//! Rust structs with the layout of an effect's uniforms, and their values.

use indexmap::IndexMap;
use naga::{Handle, Module, Type, TypeInner};

use crate::diagnostic::printable;
use crate::effect::{Effect, Fill, Shape, Uniform};
use crate::params::Values;

/// Those of Rust's keywords that are names in WGSL.
const KEYWORDS: [&str; 4] = ["in", "box", "dyn", "gen"];

pub fn structs(effect: &Effect, values: &Values) -> String {
    let mut writer = Writer { module: &effect.module, structs: IndexMap::new() };
    let mut constants = String::new();
    for (_, variable, uniform) in super::uniforms(effect) {
        let (name, bytes) = (uniform.name.text(), super::bytes_of(effect, uniform, values));
        let (ty, value) = match &effect.module.types[variable.ty].inner {
            TypeInner::Struct { .. } => {
                (writer.name_of(variable.ty, 0, Some(uniform)), writer.value(variable.ty, 0, &bytes, 0))
            }
            _ => {
                let (wrapper, members) = (format!("{}Uniform", camel_case(name)), [("value", variable.ty, 0)]);
                writer.declare(&wrapper, &members, uniform.size, Some(uniform));
                (wrapper.clone(), writer.fields(&wrapper, &members, uniform.size, &bytes, 0))
            }
        };
        let at =
            variable.binding.map(|at| format!("@group({}) @binding({})", at.group, at.binding)).unwrap_or_default();
        let constant = name.to_uppercase();
        constants += &format!("\n/// The values of `{name}`, for {at}.\npub const {constant}: {ty} = {value};\n");
        let methods = format!(
            "\nimpl Default for {ty} {{\n    fn default() -> Self {{\n        {constant}\n    }}\n}}\n\nimpl {ty} {{\n    \
             pub fn as_bytes(&self) -> &[u8] {{\n        // SAFETY: it holds only numbers, and its padding is spelled out.\n        \
             unsafe {{ ::core::slice::from_raw_parts((self as *const Self).cast(), ::core::mem::size_of::<Self>()) }}\n    }}\n}}\n"
        );
        if !constants.contains(&format!("impl {ty} ")) {
            constants += &methods;
        }
    }
    let mut overrides: Vec<_> =
        values.overrides(effect).into_iter().map(|(key, number)| format!("({key:?}, {number:?})")).collect();
    overrides.sort();
    if !effect.module.overrides.is_empty() {
        constants += &format!(
            "\n/// For `PipelineCompilationOptions::constants`.\npub const OVERRIDES: &[(&str, f64)] = &[{}];\n",
            overrides.join(", ")
        );
    }
    let file = effect.source.root.path.file_name().unwrap_or_default().to_string_lossy();
    format!(
        "// The uniforms of {}.\n{}{constants}",
        printable(&file).replace('\n', " "),
        writer.structs.into_values().collect::<String>()
    )
}

fn camel_case(name: &str) -> String {
    let letters = name.split('_').flat_map(|word| word.chars().enumerate());
    letters.map(|(at, letter)| if at == 0 { letter.to_ascii_uppercase() } else { letter }).collect()
}

/// A name, a type and an offset.
type Member<'a> = (&'a str, Handle<Type>, usize);

struct Writer<'a> {
    module: &'a Module,
    structs: IndexMap<String, String>,
}

impl<'a> Writer<'a> {
    fn size_of(&self, ty: Handle<Type>) -> usize {
        self.module.types[ty].inner.size(self.module.to_ctx()) as usize
    }

    fn members(&self, ty: Handle<Type>) -> (&'a str, Vec<Member<'a>>) {
        let members =
            if let TypeInner::Struct { members, .. } = &self.module.types[ty].inner { &members[..] } else { &[] };
        let members = members
            .iter()
            .map(|member| (member.name.as_deref().unwrap_or_default(), member.ty, member.offset as usize));
        (self.module.types[ty].name.as_deref().unwrap_or_default(), members.collect())
    }

    /// Each member's name in Rust, with the bytes of padding after it.
    fn laid_out(&self, members: &[Member], size: usize) -> Vec<(String, usize)> {
        let ends = members.iter().skip(1).map(|member| member.2).chain([size]);
        let spell = |name: &str| if KEYWORDS.contains(&name) { format!("r#{name}") } else { name.to_owned() };
        members
            .iter()
            .zip(ends)
            .map(|(&(name, ty, offset), end)| (spell(name), end - offset - self.size_of(ty)))
            .collect()
    }

    fn declare(&mut self, name: &str, members: &[Member], size: usize, uniform: Option<&Uniform>) {
        if self.structs.contains_key(name) {
            return;
        }
        let (mut fields, mut checks) =
            (String::new(), format!("    assert!(::core::mem::size_of::<{name}>() == {size});\n"));
        for (&(label, ty, offset), (spelled, padding)) in members.iter().zip(self.laid_out(members, size)) {
            let field = uniform.and_then(|uniform| uniform.fields.iter().find(|field| field.offset == offset));
            fields +=
                &match field.map(|field| &field.fill).filter(|_| Shape::of(&self.module.types[ty].inner).is_some()) {
                    Some(Fill::Builtin(builtin)) => format!("    /// Set it each frame: `{}`.\n", builtin.name()),
                    Some(Fill::Integral(rate)) => {
                        format!("    /// Add `{rate}` times the frame's seconds to it each frame.\n")
                    }
                    _ => String::new(),
                };
            fields += &format!("    pub {spelled}: {},\n", self.name_of(ty, 0, None));
            fields.extend((padding > 0).then(|| format!("    pub _after_{label}: [u8; {padding}],\n")));
            checks += &format!("    assert!(::core::mem::offset_of!({name}, {spelled}) == {offset});\n");
        }
        let allowed = if members.iter().any(|member| member.0.contains(char::is_uppercase)) {
            "#[allow(non_snake_case)]\n"
        } else {
            ""
        };
        let head = format!("#[repr(C)]\n#[derive(Clone, Copy, Debug, PartialEq)]\n{allowed}pub struct {name}");
        self.structs.insert(name.into(), format!("\n{head} {{\n{fields}}}\n\nconst _: () = {{\n{checks}}};\n"));
    }

    /// A vector is widened to fill `stride`, as in an array or a matrix.
    fn name_of(&mut self, ty: Handle<Type>, stride: usize, uniform: Option<&Uniform>) -> String {
        let inner = &self.module.types[ty].inner;
        match (inner, Shape::of(inner).zip(inner.scalar())) {
            (_, Some((shape, scalar))) => {
                // `f16`s are given by their bits.
                let number = format!("{:?}", shape.scalar).to_lowercase().replace("f16", "u16");
                match (shape.columns, column_length(shape, scalar, stride)) {
                    (1, 1) => number,
                    (1, rows) => format!("[{number}; {rows}]"),
                    (columns, rows) => format!("[[{number}; {rows}]; {columns}]"),
                }
            }
            (&TypeInner::Array { base, stride, .. }, _) => {
                format!("[{}; {}]", self.name_of(base, stride as usize, None), self.size_of(ty) / stride as usize)
            }
            _ => {
                let (name, members) = self.members(ty);
                self.declare(name, &members, self.size_of(ty), uniform);
                name.into()
            }
        }
    }

    fn fields(&self, name: &str, members: &[Member], size: usize, bytes: &[u8], depth: usize) -> String {
        let (indent, mut text) = ("    ".repeat(depth), format!("{name} {{\n"));
        for (&(label, ty, offset), (spelled, padding)) in members.iter().zip(self.laid_out(members, size)) {
            text += &format!("{indent}    {spelled}: {},\n", self.value(ty, 0, &bytes[offset..], depth + 1));
            text.extend((padding > 0).then(|| format!("{indent}    _after_{label}: [0; {padding}],\n")));
        }
        text + &indent + "}"
    }

    fn value(&self, ty: Handle<Type>, stride: usize, bytes: &[u8], depth: usize) -> String {
        let inner = &self.module.types[ty].inner;
        let list = |items: Vec<String>| match &items[..] {
            [first, _, _, _, _, ..] if items.iter().all(|item| item == first) => format!("[{first}; {}]", items.len()),
            _ => format!("[{}]", items.join(", ")),
        };
        match (inner, Shape::of(inner).zip(inner.scalar())) {
            (_, Some((shape, scalar))) => {
                let number = |at: usize| match scalar {
                    naga::Scalar::F16 => format!("{:#06x}", u16::from_le_bytes([bytes[at], bytes[at + 1]])),
                    _ => super::number_in(&bytes[at..], scalar),
                };
                let rows = column_length(shape, scalar, stride);
                let column = |at: usize| {
                    list((0..rows).map(|row| number(at * shape.stride + row * usize::from(scalar.width))).collect())
                };
                match (shape.columns, rows) {
                    (1, 1) => number(0),
                    (1, _) => column(0),
                    (columns, _) => list((0..columns).map(column).collect()),
                }
            }
            (&TypeInner::Array { base, stride, .. }, _) => {
                let starts = (0..self.size_of(ty)).step_by(stride as usize);
                list(starts.map(|at| self.value(base, stride as usize, &bytes[at..], depth)).collect())
            }
            _ => {
                let (name, members) = self.members(ty);
                self.fields(name, &members, self.size_of(ty), bytes, depth)
            }
        }
    }
}

fn column_length(shape: Shape, scalar: naga::Scalar, stride: usize) -> usize {
    shape.rows.max(if shape.columns > 1 { shape.stride } else { stride } / usize::from(scalar.width))
}
