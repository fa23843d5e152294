//! This module has HLSL's names for types. Every precision is a 32-bit number here, and every matrix holds floats.

use crate::dialect::c_like::types::{Dimension, Scalar, Type};

const SCALARS: &[(&str, Scalar)] = &[
    ("float", Scalar::Float),
    ("half", Scalar::Float),
    ("fixed", Scalar::Float),
    ("int", Scalar::Int),
    ("uint", Scalar::Uint),
    ("bool", Scalar::Bool),
    ("double", Scalar::Float),
    ("dword", Scalar::Uint),
    ("min16float", Scalar::Float),
    ("min10float", Scalar::Float),
    ("min16int", Scalar::Int),
    ("min12int", Scalar::Int),
    ("min16uint", Scalar::Uint),
];

pub fn named(name: &str) -> Option<Type> {
    if let Some(ty) = SCALARS.iter().find_map(|&(word, scalar)| shaped(scalar, name.strip_prefix(word)?)) {
        return Some(ty);
    }
    // Unity's samplers may name a precision too.
    Some(match name.strip_suffix("_float").or(name.strip_suffix("_half")).unwrap_or(name) {
        "void" => Type::Void,
        "vector" => Type::floats(4),
        "matrix" => Type::Matrix(4, 4),
        // An array of textures has one image, which stands for each layer.
        "sampler" | "sampler1D" | "sampler2D" | "Texture2D" | "Texture2DArray" => Type::Sampler(Dimension::Flat),
        "samplerCUBE" | "TextureCube" => Type::Sampler(Dimension::Cube),
        "sampler3D" | "Texture3D" => Type::Sampler(Dimension::Volume),
        "SamplerState" => Type::SamplerState,
        _ => return None,
    })
}

/// `shape` is what follows the scalar's name, as in `3` or `4x4`. A matrix of one row or one column is a vector.
fn shaped(scalar: Scalar, shape: &str) -> Option<Type> {
    let size = |digit: u8| usize::from(digit - b'0');
    Some(match *shape.as_bytes() {
        [] => Type::Basic(scalar, 1),
        [n @ b'1'..=b'4'] | [n @ b'1'..=b'4', b'x', b'1'] | [b'1', b'x', n @ b'1'..=b'4'] => {
            Type::Basic(scalar, size(n))
        }
        [rows @ b'2'..=b'4', b'x', columns @ b'2'..=b'4'] => Type::Matrix(size(rows), size(columns)),
        _ => return None,
    })
}

/// Returns whether this is a type of HLSL's for buffers, or for stages other than the vertex and the fragment stage.
pub fn is_unsupported(name: &str) -> bool {
    ["Buffer", "Stream", "Patch", "ComparisonState"].iter().any(|ending| name.ends_with(ending))
        || ["RWTexture", "Texture"].iter().any(|start| name.starts_with(start))
}

pub fn name(ty: &Type) -> String {
    match ty {
        Type::Void => "void".into(),
        Type::Basic(scalar, 1) => scalar.name().into(),
        Type::Basic(scalar, size) => format!("{}{size}", scalar.name()),
        Type::Matrix(rows, columns) => format!("float{rows}x{columns}"),
        Type::Array(element, length) => format!("{}[{length}]", name(element)),
        Type::Struct(known) => known.name.to_string(),
        Type::Sampler(Dimension::Flat) => "sampler2D".into(),
        Type::Sampler(Dimension::Cube) => "samplerCUBE".into(),
        Type::Sampler(Dimension::Volume) => "sampler3D".into(),
        Type::SamplerState => "SamplerState".into(),
    }
}

/// Returns the cells of a matrix that a member such as `_m00_m11` or `_12` picks, counted row by row.
pub fn cells(rows: usize, columns: usize, member: &str) -> Option<Vec<usize>> {
    let cell = |name: &str| {
        let (first, digits) = name.strip_prefix('m').map_or((b'1', name), |digits| (b'0', digits));
        let &[row, column] = digits.as_bytes() else { return None };
        let [row, column] = [row, column].map(|digit| usize::from(digit.wrapping_sub(first)));
        (row < rows && column < columns).then_some(row * columns + column)
    };
    member.strip_prefix('_')?.split('_').map(cell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn precisions_and_thin_matrices_have_plain_names() {
        let plain = ["half3", "fixed4x3", "min16uint2", "float1x3", "int1"].map(|word| name(&named(word).unwrap()));
        assert_eq!(plain, ["float3", "float4x3", "uint2", "float3", "int"]);
        assert_eq!(["float5", "halfway", "intensity"].map(named), [None, None, None]);
    }

    #[test]
    fn cells_count_from_zero_with_an_m_and_from_one_without() {
        assert_eq!(cells(2, 3, "_m01_m12"), Some(vec![1, 5]));
        assert_eq!(cells(2, 3, "_11_21"), Some(vec![0, 3]));
        assert_eq!(["_m20", "_00", "x"].map(|member| cells(2, 3, member)), [None, None, None]);
    }
}
