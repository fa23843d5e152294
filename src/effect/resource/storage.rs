//! The size and layout of a storage buffer.

use indexmap::IndexMap;
use naga::{Module, TypeInner};

use super::{Kind, Notes, Operand, Resource, Scope};
use crate::diagnostic::{Diagnostic, Place};

#[derive(Clone, Debug, PartialEq)]
pub struct Storage {
    /// Differs between types whose bytes mean different things.
    pub layout: String,
    pub fixed_bytes: u64,
    /// Of its array, with how many there are.
    pub elements: Option<(u64, Operand)>,
    /// The size of its type, with one element in an array that has no length.
    smallest_bytes: u64,
}

impl Storage {
    pub fn smallest_bytes(&self) -> u64 {
        self.smallest_bytes
    }
}

pub fn read(
    module: &Module,
    ty: naga::Handle<naga::Type>,
    place: &mut Place,
    notes: &Notes,
    scope: &Scope,
) -> Result<Storage, Diagnostic> {
    let inner = &module.types[ty].inner;
    let (offset, last) = match inner {
        TypeInner::Struct { members, .. } => {
            members.last().map_or((0, inner), |last| (last.offset, &module.types[last.ty].inner))
        }
        _ => (0, inner),
    };
    // Bytes say how much room there is, which a type of fixed size may leave unused.
    if notes.peek("count").is_some_and(|count| count.keyed(&["bytes"]).is_ok_and(|keys| keys.has("bytes"))) {
        notes.get("count")?;
    }
    let (fixed_bytes, elements) = match *last {
        TypeInner::Array { size: naga::ArraySize::Dynamic, stride, .. } => {
            let missing = || {
                place
                    .clone()
                    .error(format!("`{}` needs a length", place.text()))
                    .note("add a comment such as `// @count(1000)`")
            };
            let count = notes.get("count")?.ok_or_else(missing)?;
            *place = count.place.clone();
            let [argument] = count.exactly()?;
            let length = match (count.keyed(&["bytes"])?.get("bytes"), scope.number(argument)?) {
                (None, length) => length,
                (Some(_), Operand::Fixed(bytes)) => {
                    Operand::Fixed(((bytes - f64::from(offset)) / f64::from(stride)).floor())
                }
                (Some(_), _) => return Err(count.misuse("needs a fixed number of bytes")),
            };
            (offset, Some((stride.into(), length)))
        }
        TypeInner::Array { size: naga::ArraySize::Constant(length), stride, .. } if last == inner => {
            (0, Some((stride.into(), Operand::Fixed(length.get().into()))))
        }
        _ => (inner.size(module.to_ctx()), None),
    };
    Ok(Storage {
        layout: format!("{:x}", layout_of(module, ty, &mut IndexMap::new())),
        fixed_bytes: fixed_bytes.into(),
        elements,
        smallest_bytes: inner.size(module.to_ctx()).into(),
    })
}

fn layout_of(
    module: &Module,
    ty: naga::Handle<naga::Type>,
    known: &mut IndexMap<naga::Handle<naga::Type>, u64>,
) -> u64 {
    if let Some(&layout) = known.get(&ty) {
        return layout;
    }
    let text = match &module.types[ty].inner {
        TypeInner::Struct { members, .. } => {
            members.iter().map(|member| format!("{}:{},", member.offset, layout_of(module, member.ty, known))).collect()
        }
        TypeInner::Array { base, stride, .. } => format!("[{};{stride}]", layout_of(module, *base, known)),
        other => format!("{other:?}"),
    };
    *known.entry(ty).or_insert(xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
}

pub fn size_view(module: &Module, view: &mut Resource) -> Result<(), Diagnostic> {
    let Kind::Storage(storage) = &mut view.kind else { return Ok(()) };
    let elements =
        storage.elements.as_ref().map_or(Some(0), |(stride, count)| Some(stride * count.evaluate(|_| None)? as u64));
    let needed = u64::from(view.ty.size(module.to_ctx()));
    let least = std::mem::replace(&mut storage.smallest_bytes, needed);
    match elements.map(|elements| least.max(storage.fixed_bytes + elements)).filter(|&bytes| bytes < needed) {
        Some(bytes) => Err(view
            .place
            .clone()
            .error(format!("`{}` takes {needed} bytes, but its target has {bytes}", view.name.text()))),
        None => Ok(()),
    }
}

/// Whether it may hold an array, as far as its own members tell.
pub fn has_array(module: &Module, ty: naga::Handle<naga::Type>) -> bool {
    let is_compound = |ty: naga::Handle<naga::Type>| {
        matches!(module.types[ty].inner, TypeInner::Array { .. } | TypeInner::Struct { .. })
    };
    match &module.types[ty].inner {
        TypeInner::Struct { members, .. } => members.iter().any(|member| is_compound(member.ty)),
        _ => is_compound(ty),
    }
}
