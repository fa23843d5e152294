//! Rust structs with the layout of an effect's uniforms, and their values.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use naga::{Handle, Module, Type, TypeInner};

use super::edits::Names;
use crate::diagnostic::printable;
use crate::effect::{Effect, Fill, Shape, Uniform};
use crate::params::Values;

/// Those of Rust's keywords that are names in WGSL.
const KEYWORDS: [&str; 4] = ["in", "box", "dyn", "gen"];

/// A struct of such a name would hide a type that the output uses.
const PRIMITIVES: [&str; 8] = ["u8", "u16", "u32", "i32", "f32", "f64", "usize", "str"];

pub fn structs(effect: &Effect, values: &Values) -> String {
    let module = &effect.module;
    let mut type_names = Names::of(KEYWORDS.into_iter().chain(PRIMITIVES));
    let structs = module.types.iter().filter(|(_, ty)| matches!(ty.inner, TypeInner::Struct { .. }));
    let names = structs.filter_map(|(handle, ty)| Some((handle, type_names.fresh(ty.name.clone()?)))).collect();
    let mut writer = Writer { module, names, structs: IndexMap::new() };
    let mut constant_names = Names::of((!module.overrides.is_empty()).then_some("OVERRIDES"));
    let mut constants = String::new();
    let mut with_methods = HashSet::new();
    for (_, variable, uniform) in super::uniforms(effect) {
        let (name, bytes) = (uniform.name.text(), super::bytes_of(effect, uniform, values));
        let (ty, value) = match &module.types[variable.ty].inner {
            TypeInner::Struct { .. } => {
                (writer.name_of(variable.ty, 0, Some(uniform)), writer.value(variable.ty, 0, &bytes, 0))
            }
            _ => {
                let wrapper = type_names.fresh(format!("{}Uniform", camel_case(name)));
                let members = [("value", variable.ty, 0)];
                writer.declare(&wrapper, &members, uniform.size, Some(uniform));
                (wrapper.clone(), writer.fields(&wrapper, &members, uniform.size, &bytes, 0))
            }
        };
        let at =
            variable.binding.map(|at| format!("@group({}) @binding({})", at.group, at.binding)).unwrap_or_default();
        let constant = constant_names.fresh(name.to_uppercase());
        constants += &format!("\n/// The values of `{name}`, for {at}.\npub const {constant}: {ty} = {value};\n");
        if with_methods.insert(ty.clone()) {
            constants += &methods(&ty, &constant);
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

fn methods(ty: &str, constant: &str) -> String {
    format!(
        "
impl ::core::default::Default for {ty} {{
    fn default() -> Self {{
        {constant}
    }}
}}

impl {ty} {{
    pub fn as_bytes(&self) -> &[u8] {{
        // SAFETY: it holds only numbers, and its padding is spelled out.
        unsafe {{ ::core::slice::from_raw_parts((self as *const Self).cast(), ::core::mem::size_of::<Self>()) }}
    }}
}}
"
    )
}

fn camel_case(name: &str) -> String {
    let letters = name.split('_').flat_map(|word| word.chars().enumerate());
    let camel: String =
        letters.map(|(at, letter)| if at == 0 { letter.to_ascii_uppercase() } else { letter }).collect();
    // The underscore of `_2d` is all that keeps a digit from the front.
    if camel.starts_with(char::is_alphabetic) { camel } else { format!("_{camel}") }
}

/// A name, a type and an offset.
type Member<'a> = (&'a str, Handle<Type>, usize);

struct Writer<'a> {
    module: &'a Module,
    /// What each struct is called in Rust.
    names: HashMap<Handle<Type>, String>,
    structs: IndexMap<String, String>,
}

impl<'a> Writer<'a> {
    fn size_of(&self, ty: Handle<Type>) -> usize {
        self.module.types[ty].inner.size(self.module.to_ctx()) as usize
    }

    fn members(&self, ty: Handle<Type>) -> (String, Vec<Member<'a>>) {
        let members =
            if let TypeInner::Struct { members, .. } = &self.module.types[ty].inner { &members[..] } else { &[] };
        let members = members
            .iter()
            .map(|member| (member.name.as_deref().unwrap_or_default(), member.ty, member.offset as usize));
        (self.names.get(&ty).cloned().unwrap_or_default(), members.collect())
    }

    /// Each member's name in Rust, with the name and the bytes of the padding after it, if there is any.
    fn laid_out(&self, members: &[Member], size: usize) -> Vec<(String, Option<(String, usize)>)> {
        let ends = members.iter().skip(1).map(|member| member.2).chain([size]);
        let mut names = Names::of(members.iter().map(|member| member.0));
        let lay_out = |(&(name, ty, offset), end): (&Member, usize)| {
            let spelled = if KEYWORDS.contains(&name) { format!("r#{name}") } else { name.to_owned() };
            let padding = end - offset - self.size_of(ty);
            (spelled, (padding > 0).then(|| (names.fresh(format!("_after_{name}")), padding)))
        };
        members.iter().zip(ends).map(lay_out).collect()
    }

    fn declare(&mut self, name: &str, members: &[Member], size: usize, uniform: Option<&Uniform>) {
        if self.structs.contains_key(name) {
            return;
        }
        let (mut fields, mut checks) =
            (String::new(), format!("    assert!(::core::mem::size_of::<{name}>() == {size});\n"));
        for (&(_, ty, offset), (spelled, padding)) in members.iter().zip(self.laid_out(members, size)) {
            let field = uniform.and_then(|uniform| {
                uniform.fields.get(uniform.fields.binary_search_by_key(&offset, |field| field.offset).ok()?)
            });
            fields +=
                &match field.map(|field| &field.fill).filter(|_| Shape::of(&self.module.types[ty].inner).is_some()) {
                    Some(Fill::Builtin(builtin)) => format!("    /// Set it each frame: `{}`.\n", builtin.name()),
                    Some(Fill::Integral(rate)) => {
                        format!("    /// Add `{rate}` times the frame's seconds to it each frame.\n")
                    }
                    _ => String::new(),
                };
            fields += &format!("    pub {spelled}: {},\n", self.name_of(ty, 0, None));
            fields.extend(padding.map(|(name, bytes)| format!("    pub {name}: [u8; {bytes}],\n")));
            checks += &format!("    assert!(::core::mem::offset_of!({name}, {spelled}) == {offset});\n");
        }
        let is_unusual = |member: &Member| member.0.contains(char::is_uppercase) || member.0.starts_with('_');
        let allowed = if members.iter().any(is_unusual) || !name.starts_with(char::is_uppercase) || name.contains('_') {
            "#[allow(nonstandard_style)]\n"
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
                self.declare(&name, &members, self.size_of(ty), uniform);
                name
            }
        }
    }

    fn fields(&self, name: &str, members: &[Member], size: usize, bytes: &[u8], depth: usize) -> String {
        let (indent, mut text) = ("    ".repeat(depth), format!("{name} {{\n"));
        for (&(_, ty, offset), (spelled, padding)) in members.iter().zip(self.laid_out(members, size)) {
            text += &format!("{indent}    {spelled}: {},\n", self.value(ty, 0, &bytes[offset..], depth + 1));
            text.extend(padding.map(|(name, bytes)| format!("{indent}    {name}: [0; {bytes}],\n")));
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
                self.fields(&name, &members, self.size_of(ty), bytes, depth)
            }
        }
    }
}

fn column_length(shape: Shape, scalar: naga::Scalar, stride: usize) -> usize {
    shape.rows.max(if shape.columns > 1 { shape.stride } else { stride } / usize::from(scalar.width))
}
