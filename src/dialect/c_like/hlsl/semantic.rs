//! This module reads semantics, and takes the inputs and outputs of a stage apart into the vectors that they label.

use crate::dialect::c_like::syntax::Interpolation;
use crate::dialect::c_like::types::Type;
use crate::dialect::lex::Token;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StageKind {
    Vertex,
    Fragment,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Semantic {
    /// This is in upper case and has no `SV_`, as in `POSITION`, `TEXCOORD` or `TARGET`.
    pub name: String,
    pub index: usize,
}

impl Semantic {
    pub fn new(written: &str) -> Self {
        let upper = written.to_ascii_uppercase();
        let whole = upper.strip_prefix("SV_").unwrap_or(&upper);
        let name = whole.trim_end_matches(|c: char| c.is_ascii_digit());
        Self { name: name.into(), index: whole[name.len()..].parse::<u16>().map_or(0, usize::from) }
    }

    /// Returns whether it has this name, and the index 0.
    pub fn is(&self, name: &str) -> bool {
        self.name == name && self.index == 0
    }
}

/// Describes a scalar or a vector that a stage reads or writes.
pub struct Slot {
    pub semantic: Semantic,
    pub ty: Type,
    pub interpolation: Interpolation,
}

/// Adds a slot for each scalar and vector in `ty`, in order, and stops once there are more than `most`. The elements
/// of an array and the rows of a matrix count up from their semantic. A member with no semantic goes by its name.
pub fn add_slots(ty: &Type, semantic: &mut Semantic, interpolation: Interpolation, most: usize, slots: &mut Vec<Slot>) {
    match ty {
        _ if slots.len() > most => {}
        Type::Basic(..) => {
            slots.push(Slot { semantic: semantic.clone(), ty: ty.clone(), interpolation });
            semantic.index += 1;
        }
        Type::Struct(known) => {
            for member in &known.members {
                let mut semantic = semantic_or_name(member.semantic.as_ref(), &member.name);
                add_slots(&member.ty, &mut semantic, member.interpolation, most, slots);
            }
        }
        _ => ty.parts().iter().for_each(|part| add_slots(part, semantic, interpolation, most, slots)),
    }
}

pub fn semantic_or_name(semantic: Option<&Token>, name: &str) -> Semantic {
    match semantic {
        Some(written) => Semantic::new(&written.text),
        None => Semantic { name: format!("_{name}"), index: 0 },
    }
}
