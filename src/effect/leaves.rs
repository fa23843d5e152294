//! Walks uniforms and overrides down to their scalars, vectors and matrices. Offsets are naga's.

use std::collections::HashSet;
use std::sync::Arc;

use naga::{Handle, Module, TypeInner};

use super::outline::{Declaration, Outline};
use super::shape::Shape;
use crate::diagnostic::Diagnostic;

/// What every WebGPU device offers for one uniform.
const MAX_UNIFORM_BYTES: u32 = 64 << 10;
/// A longer array is data rather than something to tune: it stays zero.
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
    /// Whether it is the variable itself or a direct member, which alone can be filled by name.
    pub shallow: bool,
    /// Its index in the innermost array around it.
    pub element: Option<usize>,
}

pub struct Leaves {
    pub list: Vec<Leaf>,
    /// How often each declaration of the outline was met.
    pub occurrences: Vec<usize>,
}

pub fn collect(module: &Module, outline: &Outline, prefix: &str) -> Result<Leaves, Diagnostic> {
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
    let mut walk = Walk { module, outline, leaves, taken };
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
            shallow: true,
            element: None,
        };
        walk.declaration(index, ty, root, &mut section)?;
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
}

impl Walk<'_> {
    /// Visits a variable or a member of `parent`. `section` lasts until its next sibling starts another.
    fn declaration(
        &mut self,
        index: usize,
        ty: Handle<naga::Type>,
        parent: Leaf,
        section: &mut Option<Arc<str>>,
    ) -> Result<(), Diagnostic> {
        let declaration = &self.outline.declarations[index];
        if let Some(annotation) = declaration.notes.get("section")? {
            *section = Some(annotation.exactly::<1>()?[0].spelling().into());
        }
        if !parent.chain.is_empty() && is_padding(declaration) {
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
                for member in members {
                    let Some(index) = member.name.as_ref().and_then(|name| self.outline.find(parent, name)) else {
                        continue;
                    };
                    let offset = leaf.offset + member.offset as usize;
                    self.declaration(index, member.ty, Leaf { offset, ..leaf.clone() }, &mut section)?;
                }
            }
            &TypeInner::Array { base, size: naga::ArraySize::Constant(length), stride } => {
                if self.count_values(ty) > MAX_ARRAY_VALUES {
                    return Ok(());
                }
                leaf.groups.push(leaf.label.as_str().into());
                for index in 0..length.get() as usize {
                    let (name, label) = (format!("{}[{index}]", leaf.name), format!("[{index}]"));
                    let offset = leaf.offset + index * stride as usize;
                    self.value(
                        base,
                        Leaf { name, label, offset, shallow: false, element: Some(index), ..leaf.clone() },
                    )?;
                }
            }
            other => self.leaves.list.extend(Shape::of(other).map(|shape| Leaf { shape, ..leaf })),
        }
        Ok(())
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

fn is_padding(member: &Declaration) -> bool {
    let name = member.name.text();
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    // `pad: vec2f, // @pad` is meant.
    name.starts_with('_') || matches!(stem, "pad" | "padding") && member.notes.peek("pad").is_none()
}
