//! This module writes Rust structs with the layout of an effect's uniforms, and their values.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use naga::{Handle, Module, Type, TypeInner};

use super::edits::TakenNames;
use super::uniforms::{bytes_of, number_in, uniforms_of};
use crate::diagnostic::printable;
use crate::effect::{Effect, Fill, Shape, Uniform};
use crate::params::Values;

/// These keywords of Rust are plain names in WGSL.
const KEYWORDS: [&str; 4] = ["in", "box", "dyn", "gen"];

/// A struct of such a name would hide a type that the output uses.
const PRIMITIVES: [&str; 8] = ["u8", "u16", "u32", "i32", "f32", "f64", "usize", "str"];

pub fn structs(effect: &Effect, values: &Values) -> String {
    let module = &effect.module;
    let mut type_names = TakenNames::of(KEYWORDS.into_iter().chain(PRIMITIVES));
    let structs = module.types.iter().filter(|(_, ty)| matches!(ty.inner, TypeInner::Struct { .. }));
    let names = structs.filter_map(|(handle, ty)| Some((handle, type_names.fresh(ty.name.clone()?)))).collect();
    let mut writer = StructWriter { module, names, structs: IndexMap::new() };
    let mut constant_names = TakenNames::of((!module.overrides.is_empty()).then_some("OVERRIDES"));
    let mut constants = String::new();
    let mut with_methods = HashSet::new();
    for (_, variable, uniform) in uniforms_of(effect) {
        let name = uniform.name.text();
        let bytes = bytes_of(effect, uniform, values);
        let (ty, value) = match &module.types[variable.ty].inner {
            TypeInner::Struct { .. } => {
                (writer.name_of(variable.ty, 0, Some(uniform)), writer.value(variable.ty, 0, &bytes, 0))
            }
            _ => {
                let wrapper = type_names.fresh(format!("{}Uniform", camel_case(name)));
                let members = [WgslMember { name: "value", ty: variable.ty, offset: 0 }];
                writer.declare(&wrapper, &members, uniform.size, Some(uniform));
                (wrapper.clone(), writer.struct_value(&wrapper, &members, uniform.size, &bytes, 0))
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

#[derive(Clone, Copy)]
struct WgslMember<'a> {
    name: &'a str,
    ty: Handle<Type>,
    offset: usize,
}

/// A member as Rust has it.
struct RustField {
    name: String,
    /// This follows the member, where the next one does not start at its end.
    padding: Option<Padding>,
}

struct Padding {
    name: String,
    bytes: usize,
}

struct StructWriter<'a> {
    module: &'a Module,
    /// This has each struct's name in Rust.
    names: HashMap<Handle<Type>, String>,
    /// This has the declaration of each struct so far, by its name.
    structs: IndexMap<String, String>,
}

impl<'a> StructWriter<'a> {
    fn size_of(&self, ty: Handle<Type>) -> usize {
        self.module.types[ty].inner.size(self.module.to_ctx()) as usize
    }

    fn struct_name(&self, ty: Handle<Type>) -> String {
        self.names.get(&ty).cloned().unwrap_or_default()
    }

    fn members(&self, ty: Handle<Type>) -> Vec<WgslMember<'a>> {
        let TypeInner::Struct { members, .. } = &self.module.types[ty].inner else { return Vec::new() };
        let describe = |member: &'a naga::StructMember| WgslMember {
            name: member.name.as_deref().unwrap_or_default(),
            ty: member.ty,
            offset: member.offset as usize,
        };
        members.iter().map(describe).collect()
    }

    fn laid_out(&self, members: &[WgslMember], size: usize) -> Vec<RustField> {
        let ends = members.iter().skip(1).map(|member| member.offset).chain([size]);
        let mut names = TakenNames::of(members.iter().map(|member| member.name));
        let lay_out = |(&WgslMember { name, ty, offset }, end): (&WgslMember, usize)| {
            let spelled = if KEYWORDS.contains(&name) { format!("r#{name}") } else { name.to_owned() };
            let bytes = end - offset - self.size_of(ty);
            let padding = (bytes > 0).then(|| Padding { name: names.fresh(format!("_after_{name}")), bytes });
            RustField { name: spelled, padding }
        };
        members.iter().zip(ends).map(lay_out).collect()
    }

    fn declare(&mut self, name: &str, members: &[WgslMember], size: usize, uniform: Option<&Uniform>) {
        if self.structs.contains_key(name) {
            return;
        }
        let mut fields = String::new();
        let mut checks = format!("    assert!(::core::mem::size_of::<{name}>() == {size});\n");
        for (&WgslMember { ty, offset, .. }, RustField { name: spelled, padding }) in
            members.iter().zip(self.laid_out(members, size))
        {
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
            fields.extend(padding.map(|Padding { name, bytes }| format!("    pub {name}: [u8; {bytes}],\n")));
            checks += &format!("    assert!(::core::mem::offset_of!({name}, {spelled}) == {offset});\n");
        }
        let is_unusual = |member: &WgslMember| member.name.contains(char::is_uppercase) || member.name.starts_with('_');
        let allowed = if members.iter().any(is_unusual) || !name.starts_with(char::is_uppercase) || name.contains('_') {
            "#[allow(nonstandard_style)]\n"
        } else {
            ""
        };
        let head = format!("#[repr(C)]\n#[derive(Clone, Copy, Debug, PartialEq)]\n{allowed}pub struct {name}");
        self.structs.insert(name.into(), format!("\n{head} {{\n{fields}}}\n\nconst _: () = {{\n{checks}}};\n"));
    }

    /// Returns a type as Rust spells it, and declares the structs in it. A vector is widened to fill `stride`, as in an
    /// array or a matrix.
    fn name_of(&mut self, ty: Handle<Type>, stride: usize, uniform: Option<&Uniform>) -> String {
        let inner = &self.module.types[ty].inner;
        match (inner, Shape::of(inner).zip(inner.scalar())) {
            (_, Some((shape, scalar))) => {
                // Rust has no stable `f16`, so those are given by their bits.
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
                let name = self.struct_name(ty);
                self.declare(&name, &self.members(ty), self.size_of(ty), uniform);
                name
            }
        }
    }

    fn struct_value(&self, name: &str, members: &[WgslMember], size: usize, bytes: &[u8], depth: usize) -> String {
        let indent = "    ".repeat(depth);
        let mut text = format!("{name} {{\n");
        for (&WgslMember { ty, offset, .. }, RustField { name: spelled, padding }) in
            members.iter().zip(self.laid_out(members, size))
        {
            text += &format!("{indent}    {spelled}: {},\n", self.value(ty, 0, &bytes[offset..], depth + 1));
            text.extend(padding.map(|Padding { name, bytes }| format!("{indent}    {name}: [0; {bytes}],\n")));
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
                    _ => number_in(&bytes[at..], scalar),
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
            _ => self.struct_value(&self.struct_name(ty), &self.members(ty), self.size_of(ty), bytes, depth),
        }
    }
}

/// Returns how many numbers a column takes with its padding. `stride` is that of the array that holds it, or 0.
fn column_length(shape: Shape, scalar: naga::Scalar, stride: usize) -> usize {
    let column_bytes = if shape.columns > 1 { shape.stride } else { stride };
    shape.rows.max(column_bytes / usize::from(scalar.width))
}
