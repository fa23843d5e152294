//! Whether GLSL finds a uniform's values where WGSL puts them. naga writes no offsets there, and no padding.

use naga::proc::Alignment;
use naga::{AddressSpace, Handle, Module, Type, TypeInner, VectorSize};

const VEC4: u32 = 16;

/// The first uniform that GLSL would misread, of those that are `wanted`, and why.
pub fn misread_in_glsl(module: &Module, wanted: impl Fn(&str) -> bool) -> Option<(&str, String)> {
    let uniforms = module.global_variables.iter().filter(|(_, variable)| variable.space == AddressSpace::Uniform);
    uniforms.filter_map(|(_, it)| Some((it.name.as_deref().filter(|name| wanted(name))?, it.ty))).find_map(
        |(name, ty)| {
            let member = layout(module, ty, name).err()?;
            let advice =
                "use padding members in place of `@align` and `@size`, and vectors in place of a matrix of 2 rows";
            Some((name, format!("GLSL lays `{member}` out otherwise than WGSL does: {advice}")))
        },
    )
}

/// The alignment and size of `ty`, or the name of its first part that lies elsewhere.
fn layout<'a>(module: &'a Module, ty: Handle<Type>, name: &'a str) -> Result<(u32, u32), &'a str> {
    let size = module.types[ty].inner.size(module.to_ctx());
    match module.types[ty].inner {
        TypeInner::Vector { size: rows, scalar } => Ok((Alignment::from(rows) * u32::from(scalar.width), size)),
        TypeInner::Matrix { rows: VectorSize::Bi, .. } => Err(name),
        TypeInner::Matrix { .. } => Ok((VEC4, size)),
        TypeInner::Array { base, stride, .. } => {
            (layout(module, base, name)?.1.next_multiple_of(VEC4) == stride).then_some((VEC4, size)).ok_or(name)
        }
        TypeInner::Struct { ref members, .. } => {
            let end = members.iter().try_fold(0_u32, |end, member| {
                let name = member.name.as_deref().unwrap_or(name);
                let (alignment, size) = layout(module, member.ty, name)?;
                (end.next_multiple_of(alignment) == member.offset).then_some(member.offset + size).ok_or(name)
            })?;
            Ok((VEC4, end.next_multiple_of(VEC4)))
        }
        _ => Ok((size, size)),
    }
}
