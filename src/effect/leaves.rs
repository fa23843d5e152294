//! Walks uniforms and overrides down to their scalars, vectors and matrices. Offsets are naga's.

use std::collections::HashSet;
use std::sync::Arc;

use naga::valid::ModuleInfo;
use naga::{Handle, Module, TypeInner};

use super::outline::{Declaration, Outline};
use super::shape::Shape;
use super::usage;
use crate::diagnostic::Diagnostic;

/// What every WebGPU device offers for one uniform.
pub const MAX_UNIFORM_BYTES: u32 = 64 << 10;
/// A longer array is data rather than something to tune: it has no widgets, and is zero unless it has a `@default`.
const MAX_ARRAY_VALUES: usize = 4096;
const MAX_LEAVES: usize = 65_536;
const MAX_DEPTH: usize = 32;
const LONGEST_NAME: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    Uniform,
    Override(Handle<naga::Override>),
}

/// A declaration's index in the outline, and which occurrence of it this is: a struct may be used many times.
pub type Link = (usize, usize);

/// From a struct or an array to one of its parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Member(usize),
    Element(usize),
}

#[derive(Clone, Debug)]
pub struct Leaf {
    pub name: String,
    pub label: String,
    pub groups: Vec<Arc<str>>,
    pub shape: Shape,
    pub owner: Owner,
    pub offset: usize,
    /// The variable, then each member on the way down.
    pub chain: Vec<Link>,
    /// The way from the variable down to it.
    pub path: Vec<Step>,
    /// Whether it lies in an array that is too long for widgets.
    pub is_bulk: bool,
    /// Whether it is the variable itself or a direct member, which alone can be filled by name.
    pub shallow: bool,
    /// Its index in the innermost array around it.
    pub element: Option<usize>,
}

impl Leaf {
    /// The start of one of its parts, which lies `offset` bytes into it.
    fn part(&self, step: Step, offset: usize) -> Self {
        let mut part = self.clone();
        part.offset += offset;
        part.path.push(step);
        part
    }
}

pub struct Leaves {
    pub list: Vec<Leaf>,
    /// How often each declaration of the outline was met.
    pub occurrences: Vec<usize>,
}

pub fn collect(module: &Module, info: &ModuleInfo, outline: &Outline, prefix: &str) -> Result<Leaves, Diagnostic> {
    let uniforms = module.global_variables.iter().filter(|(_, variable)| variable.space == naga::AddressSpace::Uniform);
    let uniforms = uniforms.map(|(_, variable)| (&variable.name, Owner::Uniform, variable.ty));
    let overrides =
        module.overrides.iter().map(|(handle, constant)| (&constant.name, Owner::Override(handle), constant.ty));
    let mut roots: Vec<_> = uniforms
        .chain(overrides)
        .filter_map(|(name, owner, ty)| Some((outline.find("", name.as_ref()?)?, owner, ty)))
        .collect();
    roots.sort_by_key(|&(index, ..)| index);

    let leaves = Leaves { list: Vec::new(), occurrences: vec![0; outline.declarations.len()] };
    let textures = module
        .global_variables
        .iter()
        .filter(|(_, variable)| variable.space == naga::AddressSpace::Handle)
        .filter_map(|(_, variable)| variable.name.as_deref());
    let taken = roots.iter().map(|&(index, ..)| outline.declarations[index].name.text()).chain(textures).collect();
    let mut walk = Walk { module, outline, leaves, taken, used_members: usage::members(module, info) };
    let mut section = None;
    for (index, owner, ty) in roots {
        let declaration = &outline.declarations[index];
        let (name, size) = (declaration.name.text(), module.types[ty].inner.size(module.to_ctx()));
        if size > MAX_UNIFORM_BYTES {
            let message = format!("`{name}` takes {size} bytes, but a uniform may take {MAX_UNIFORM_BYTES} at most");
            return Err(declaration.name.clone().error(message));
        }
        let (groups, chain) = (Vec::new(), Vec::new());
        let root = Leaf {
            name: String::new(),
            label: String::new(),
            groups,
            shape: Shape::floats(1),
            owner,
            offset: 0,
            chain,
            path: Vec::new(),
            is_bulk: false,
            shallow: true,
            element: None,
        };
        walk.declaration(index, ty, root, &mut section, false)?;
    }
    walk.leaves.list.iter_mut().for_each(|leaf| leaf.name.insert_str(0, prefix));
    Ok(walk.leaves)
}

struct Walk<'a> {
    module: &'a Module,
    outline: &'a Outline,
    leaves: Leaves,
    /// The top-level names that presets know.
    taken: HashSet<&'a str>,
    used_members: HashSet<(Handle<naga::Type>, usize)>,
}

impl Walk<'_> {
    /// Visits a variable or a member of `parent`. `section` lasts until its next sibling starts another.
    fn declaration(
        &mut self,
        index: usize,
        ty: Handle<naga::Type>,
        parent: Leaf,
        section: &mut Option<Arc<str>>,
        is_padding: bool,
    ) -> Result<(), Diagnostic> {
        let declaration = &self.outline.declarations[index];
        if let Some(annotation) = declaration.notes.get("section")? {
            *section = Some(annotation.exactly::<1>()?[0].spelling().into());
        }
        if is_padding {
            return Ok(());
        }
        if self.leaves.list.len() >= MAX_LEAVES || parent.groups.len() > MAX_DEPTH {
            let message = format!("an effect may have {MAX_LEAVES} parameters at most, nested {MAX_DEPTH} deep");
            return Err(declaration.name.clone().error(message));
        }
        let mut leaf = parent;
        leaf.label = declaration.name.text().to_owned();
        leaf.name = match &*leaf.name {
            "" => leaf.label.clone(),
            "params" if !self.taken.contains(&*leaf.label) => leaf.label.clone(),
            parent => format!("{parent}.{}", leaf.label),
        };
        if leaf.name.len() > LONGEST_NAME {
            return Err(declaration
                .name
                .clone()
                .error(format!("a parameter's name may have {LONGEST_NAME} bytes at most")));
        }
        leaf.groups.extend(section.clone());
        leaf.chain.push((index, self.leaves.occurrences[index]));
        leaf.shallow &= leaf.chain.len() <= 2;
        self.leaves.occurrences[index] += 1;
        self.value(ty, leaf)
    }

    fn value(&mut self, ty: Handle<naga::Type>, mut leaf: Leaf) -> Result<(), Diagnostic> {
        let module = self.module;
        match &module.types[ty].inner {
            TypeInner::Struct { members, .. } => {
                if leaf.name != "params" {
                    leaf.groups.push(leaf.label.as_str().into());
                }
                let (parent, mut section) = (module.types[ty].name.as_deref().unwrap_or_default(), None);
                for (position, member) in members.iter().enumerate() {
                    let Some(index) = member.name.as_ref().and_then(|name| self.outline.find(parent, name)) else {
                        continue;
                    };
                    let is_padding = looks_like_padding(&self.outline.declarations[index])
                        && !self.used_members.contains(&(ty, position));
                    let part = leaf.part(Step::Member(position), member.offset as usize);
                    self.declaration(index, member.ty, part, &mut section, is_padding)?;
                }
            }
            &TypeInner::Array { base, size: naga::ArraySize::Constant(length), stride } => {
                if self.count_values(ty) > MAX_ARRAY_VALUES {
                    if !leaf.chain.iter().any(|&(index, _)| self.has_default(index)) && !self.holds_default(base) {
                        return Ok(());
                    }
                    leaf.is_bulk = true;
                }
                leaf.groups.push(leaf.label.as_str().into());
                for index in 0..length.get() as usize {
                    let (name, label) = (format!("{}[{index}]", leaf.name), format!("[{index}]"));
                    let part = leaf.part(Step::Element(index), index * stride as usize);
                    self.value(base, Leaf { name, label, shallow: false, element: Some(index), ..part })?;
                }
            }
            other => self.leaves.list.extend(Shape::of(other).map(|shape| Leaf { shape, ..leaf })),
        }
        Ok(())
    }

    fn has_default(&self, declaration: usize) -> bool {
        self.outline.declarations[declaration].notes.peek("default").is_some()
    }

    /// Whether a member somewhere inside this type has a `@default`.
    fn holds_default(&self, ty: Handle<naga::Type>) -> bool {
        let naga::Type { name, inner } = &self.module.types[ty];
        match inner {
            TypeInner::Struct { members, .. } => members.iter().any(|member| {
                let names = name.as_ref().zip(member.name.as_ref());
                let declaration = names.and_then(|(parent, own)| self.outline.find(parent, own));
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

/// Such a member is padding unless the code uses it.
fn looks_like_padding(member: &Declaration) -> bool {
    let name = member.name.text();
    let is_annotated = member.notes.annotations().iter().any(|annotation| annotation.word != "section");
    (name.starts_with('_') || is_named_as_padding(name)) && !is_annotated
}

/// `pad`, `_pad0`, `padding_1` and the like.
pub fn is_named_as_padding(name: &str) -> bool {
    matches!(name.trim_start_matches('_').trim_end_matches(|c: char| c.is_ascii_digit() || c == '_'), "pad" | "padding")
}
