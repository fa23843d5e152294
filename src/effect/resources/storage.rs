//! Works out the size and layout of a storage buffer.

use indexmap::IndexMap;
use naga::{Module, TypeInner};

use crate::diagnostic::{Diagnostic, Place};
use crate::effect::annotations::comments::Comments;
use crate::effect::annotations::operand::Operand;
use crate::effect::parameters::scope::Scope;

#[derive(Clone, Debug, PartialEq)]
pub struct Storage {
    /// This hash differs between types whose bytes mean different things.
    pub layout: String,
    pub fixed_bytes: u64,
    /// If it has an array, these are the bytes of one element and the number of elements.
    pub elements: Option<(u64, Operand)>,
    /// This is the size of its type, with one element in an array that has no length.
    smallest_bytes: u64,
}

impl Storage {
    pub fn smallest_bytes(&self) -> u64 {
        self.smallest_bytes
    }

    /// Makes this the storage of another view, whose type takes `needed` bytes. If the buffer is known to be smaller
    /// than that, the error holds its size.
    pub(super) fn fit_view(&mut self, needed: u64) -> Result<(), u64> {
        let own_smallest = std::mem::replace(&mut self.smallest_bytes, needed);
        let array_bytes = match &self.elements {
            None => 0,
            Some((stride, Operand::Fixed(count))) => stride * *count as u64,
            // A length that follows a parameter is raised to `smallest_bytes` when the buffer is made.
            Some(_) => return Ok(()),
        };
        let bytes = own_smallest.max(self.fixed_bytes + array_bytes);
        if bytes < needed { Err(bytes) } else { Ok(()) }
    }
}

/// Moves `place` to the `@count` that gives the length, if one does.
pub fn read(
    module: &Module,
    ty: naga::Handle<naga::Type>,
    place: &mut Place,
    comments: &Comments,
    scope: &Scope,
) -> Result<Storage, Diagnostic> {
    let inner = &module.types[ty].inner;
    let (offset, last) = match inner {
        TypeInner::Struct { members, .. } => {
            members.last().map_or((0, inner), |last| (last.offset, &module.types[last.ty].inner))
        }
        _ => (0, inner),
    };
    // A type of fixed size may leave the room of `@count(bytes = …)` unused, so that annotation always counts as used.
    if comments.peek("count").is_some_and(|count| count.keyed(&["bytes"]).is_ok_and(|keys| keys.has("bytes"))) {
        comments.get("count")?;
    }
    let (fixed_bytes, elements) = match *last {
        TypeInner::Array { size: naga::ArraySize::Dynamic, stride, .. } => {
            let missing = || {
                place
                    .clone()
                    .error(format!("`{}` needs a length", place.text()))
                    .note("add a comment such as `// @count(1000)`")
            };
            let count = comments.get("count")?.ok_or_else(missing)?;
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

/// Tells whether the type may hold an array, as far as its own members tell.
pub fn has_array(module: &Module, ty: naga::Handle<naga::Type>) -> bool {
    let is_compound = |ty: naga::Handle<naga::Type>| {
        matches!(module.types[ty].inner, TypeInner::Array { .. } | TypeInner::Struct { .. })
    };
    match &module.types[ty].inner {
        TypeInner::Struct { members, .. } => members.iter().any(|member| is_compound(member.ty)),
        _ => is_compound(ty),
    }
}
