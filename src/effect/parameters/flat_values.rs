//! Flattens uniforms and overrides into their scalars, vectors and matrices. Offsets are naga's.

use std::collections::HashSet;
use std::sync::Arc;

use naga::valid::ModuleInfo;
use naga::{Handle, Module, TypeInner};

use crate::diagnostic::Diagnostic;
use crate::effect::annotations::outline::{Declaration, Outline};
use crate::effect::module::usage;
use crate::effect::shape::Shape;

/// Every WebGPU device offers this many bytes for one uniform.
pub const MAX_UNIFORM_BYTES: u32 = 64 << 10;
/// A longer array is data rather than something to tune: it has no widgets, and is zero unless it has a `@default`.
const MAX_ARRAY_VALUES: usize = 4096;
const MAX_VALUES: usize = 65_536;
const MAX_DEPTH: usize = 32;
const LONGEST_NAME: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ValueOwner {
    Uniform,
    Override(Handle<naga::Override>),
}

/// One use of a declaration. The members of a struct occur as often as the struct is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Occurrence {
    /// This is its index in the outline.
    pub declaration: usize,
    /// The uses of one declaration count from 0.
    pub number: usize,
}

/// A step from a struct or an array to one of its parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PathStep {
    Member(usize),
    Element(usize),
}

#[derive(Clone, Debug)]
/// One scalar, vector or matrix of a uniform or an override.
pub struct FlatValue {
    pub name: String,
    pub label: String,
    pub groups: Vec<Arc<str>>,
    pub shape: Shape,
    pub owner: ValueOwner,
    pub offset: usize,
    /// The variable comes first, and then each member on the way down.
    pub chain: Vec<Occurrence>,
    /// This leads from the variable down to it.
    pub path: Vec<PathStep>,
    /// This is true if it lies in an array that is too long for widgets.
    pub is_bulk: bool,
    /// This is true if it is the variable itself or a direct member, which alone can be filled by name.
    pub is_shallow: bool,
    /// This is its index in the innermost array around it.
    pub element: Option<usize>,
}

impl FlatValue {
    /// Starts the description of one of its parts, which lies `offset` bytes into it.
    fn part(&self, step: PathStep, offset: usize) -> Self {
        let mut part = self.clone();
        part.offset += offset;
        part.path.push(step);
        part
    }
}

pub struct FlatValues {
    pub list: Vec<FlatValue>,
    /// This counts how often each declaration of the outline was met.
    pub occurrences: Vec<usize>,
}

pub fn collect(module: &Module, info: &ModuleInfo, outline: &Outline, prefix: &str) -> Result<FlatValues, Diagnostic> {
    let uniforms = module.global_variables.iter().filter(|(_, variable)| variable.space == naga::AddressSpace::Uniform);
    let uniforms = uniforms.map(|(_, variable)| (&variable.name, ValueOwner::Uniform, variable.ty));
    let overrides =
        module.overrides.iter().map(|(handle, constant)| (&constant.name, ValueOwner::Override(handle), constant.ty));
    let mut roots: Vec<_> = uniforms
        .chain(overrides)
        .filter_map(|(name, owner, ty)| Some((outline.find(name.as_ref()?)?, owner, ty)))
        .collect();
    roots.sort_by_key(|&(index, ..)| index);

    let values = FlatValues { list: Vec::new(), occurrences: vec![0; outline.declarations.len()] };
    let textures = module
        .global_variables
        .iter()
        .filter(|(_, variable)| variable.space == naga::AddressSpace::Handle)
        .filter_map(|(_, variable)| variable.name.as_deref());
    let taken = roots.iter().map(|&(index, ..)| outline.declarations[index].name.text()).chain(textures).collect();
    let mut flattener = Flattener { module, outline, values, taken, used_members: usage::members(module, info) };
    let mut section = None;
    for (index, owner, ty) in roots {
        let declaration = &outline.declarations[index];
        let name = declaration.name.text();
        let size = module.types[ty].inner.size(module.to_ctx());
        if size > MAX_UNIFORM_BYTES {
            let message = format!("`{name}` takes {size} bytes, but a uniform may take {MAX_UNIFORM_BYTES} at most");
            return Err(declaration.name.clone().error(message));
        }
        let root = FlatValue {
            name: String::new(),
            label: String::new(),
            groups: Vec::new(),
            shape: Shape::floats(1),
            owner,
            offset: 0,
            chain: Vec::new(),
            path: Vec::new(),
            is_bulk: false,
            is_shallow: true,
            element: None,
        };
        flattener.update_section(index, &mut section)?;
        flattener.declaration(index, ty, root, section.clone())?;
    }
    for flat in &mut flattener.values.list {
        flat.name.insert_str(0, prefix);
    }
    Ok(flattener.values)
}

struct Flattener<'a> {
    module: &'a Module,
    outline: &'a Outline,
    values: FlatValues,
    /// These top-level names are in use, so a member of `params` with one of them keeps its `params.`.
    taken: HashSet<&'a str>,
    used_members: HashSet<(Handle<naga::Type>, usize)>,
}

impl Flattener<'_> {
    /// Starts a new section if this declaration has a `@section`. One lasts until a later sibling starts another.
    fn update_section(&self, declaration: usize, section: &mut Option<Arc<str>>) -> Result<(), Diagnostic> {
        if let Some(title) = self.outline.declarations[declaration].comments.argument_of("section")? {
            *section = Some(title.spelling().into());
        }
        Ok(())
    }

    /// Visits a variable, or a member of `parent`.
    fn declaration(
        &mut self,
        index: usize,
        ty: Handle<naga::Type>,
        parent: FlatValue,
        section: Option<Arc<str>>,
    ) -> Result<(), Diagnostic> {
        let declaration = &self.outline.declarations[index];
        if self.values.list.len() >= MAX_VALUES || parent.groups.len() > MAX_DEPTH {
            let message = format!("an effect may have {MAX_VALUES} parameters at most, nested {MAX_DEPTH} deep");
            return Err(declaration.name.clone().error(message));
        }
        let mut flat = parent;
        flat.label = declaration.name.text().to_owned();
        flat.name = match &*flat.name {
            "" => flat.label.clone(),
            "params" if !self.taken.contains(&*flat.label) => flat.label.clone(),
            parent => format!("{parent}.{}", flat.label),
        };
        if flat.name.len() > LONGEST_NAME {
            let message = format!("a parameter's name may have {LONGEST_NAME} bytes at most");
            return Err(declaration.name.clone().error(message));
        }
        flat.groups.extend(section);
        flat.chain.push(Occurrence { declaration: index, number: self.values.occurrences[index] });
        flat.is_shallow &= flat.chain.len() <= 2;
        self.values.occurrences[index] += 1;
        self.value(ty, flat)
    }

    fn value(&mut self, ty: Handle<naga::Type>, mut flat: FlatValue) -> Result<(), Diagnostic> {
        let module = self.module;
        match &module.types[ty].inner {
            TypeInner::Struct { members, .. } => {
                if flat.name != "params" {
                    flat.groups.push(flat.label.as_str().into());
                }
                let parent = module.types[ty].name.as_deref().unwrap_or_default();
                let mut section = None;
                for (position, member) in members.iter().enumerate() {
                    let Some(index) = member.name.as_ref().and_then(|name| self.outline.find_member(parent, name))
                    else {
                        continue;
                    };
                    let is_padding = looks_like_padding(&self.outline.declarations[index])
                        && !self.used_members.contains(&(ty, position));
                    self.update_section(index, &mut section)?;
                    if !is_padding {
                        let part = flat.part(PathStep::Member(position), member.offset as usize);
                        self.declaration(index, member.ty, part, section.clone())?;
                    }
                }
            }
            &TypeInner::Array { base, size: naga::ArraySize::Constant(length), stride } => {
                if self.count_values(ty) > MAX_ARRAY_VALUES {
                    if !flat.chain.iter().any(|outer| self.has_default(outer.declaration)) && !self.holds_default(base)
                    {
                        return Ok(());
                    }
                    flat.is_bulk = true;
                }
                flat.groups.push(flat.label.as_str().into());
                for index in 0..length.get() as usize {
                    let name = format!("{}[{index}]", flat.name);
                    let label = format!("[{index}]");
                    let part = flat.part(PathStep::Element(index), index * stride as usize);
                    self.value(base, FlatValue { name, label, is_shallow: false, element: Some(index), ..part })?;
                }
            }
            other => self.values.list.extend(Shape::of(other).map(|shape| FlatValue { shape, ..flat })),
        }
        Ok(())
    }

    fn has_default(&self, declaration: usize) -> bool {
        self.outline.declarations[declaration].comments.peek("default").is_some()
    }

    /// Tells whether a member somewhere inside this type has a `@default`.
    fn holds_default(&self, ty: Handle<naga::Type>) -> bool {
        let naga::Type { name, inner } = &self.module.types[ty];
        match inner {
            TypeInner::Struct { members, .. } => members.iter().any(|member| {
                let names = name.as_ref().zip(member.name.as_ref());
                let declaration = names.and_then(|(parent, own)| self.outline.find_member(parent, own));
                declaration.is_some_and(|index| self.has_default(index)) || self.holds_default(member.ty)
            }),
            TypeInner::Array { base, .. } => self.holds_default(*base),
            _ => false,
        }
    }

    fn count_values(&self, ty: Handle<naga::Type>) -> usize {
        match &self.module.types[ty].inner {
            TypeInner::Struct { members, .. } => members.iter().map(|member| self.count_values(member.ty)).sum(),
            &TypeInner::Array { base, size: naga::ArraySize::Constant(length), .. } => {
                length.get() as usize * self.count_values(base)
            }
            other => Shape::of(other).map_or(0, Shape::components),
        }
    }
}

/// A member that looks like padding is left out, unless the code uses it.
fn looks_like_padding(member: &Declaration) -> bool {
    let name = member.name.text();
    let is_annotated = member.comments.annotations().iter().any(|annotation| annotation.word != "section");
    (name.starts_with('_') || is_named_as_padding(name)) && !is_annotated
}

/// Matches `pad`, `_pad0`, `padding_1` and the like.
pub fn is_named_as_padding(name: &str) -> bool {
    matches!(name.trim_start_matches('_').trim_end_matches(|c: char| c.is_ascii_digit() || c == '_'), "pad" | "padding")
}
