//! This module numbers bound variables for the languages that have no groups, and count each kind of thing from 0.

use naga::{AddressSpace, GlobalVariable, Module, ResourceBinding, TypeInner};

#[derive(Clone, Copy, PartialEq)]
pub enum BindingKind {
    Sampler,
    Texture,
    UniformBlock,
    Buffer,
}

impl std::fmt::Display for BindingKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Sampler => "sampler",
            Self::Texture => "texture",
            Self::UniformBlock => "uniform block",
            Self::Buffer => "buffer",
        })
    }
}

pub struct NumberedBinding<'a> {
    pub variable: &'a GlobalVariable,
    /// The variable has this group and binding in WGSL.
    pub binding: ResourceBinding,
    pub kind: BindingKind,
    pub number: u8,
}

/// Numbers each bound variable, and counts uniforms as `uniform_kind`. Those that share a binding share a number.
pub fn number_bindings(module: &Module, uniform_kind: BindingKind) -> Vec<NumberedBinding<'_>> {
    let mut numbered: Vec<NumberedBinding> = Vec::new();
    for (_, variable) in module.global_variables.iter() {
        let Some(binding) = variable.binding else { continue };
        let kind = match (&module.types[variable.ty].inner, variable.space) {
            (TypeInner::Sampler { .. }, _) => BindingKind::Sampler,
            (TypeInner::Image { .. }, _) => BindingKind::Texture,
            (_, AddressSpace::Uniform) => uniform_kind,
            _ => BindingKind::Buffer,
        };
        let same_kind = numbered.iter().filter(|earlier| earlier.kind == kind);
        let shared = same_kind.clone().find(|earlier| earlier.binding == binding).map(|earlier| earlier.number);
        let number = shared.unwrap_or(same_kind.count() as u8);
        numbered.push(NumberedBinding { variable, binding, kind, number });
    }
    numbered
}
