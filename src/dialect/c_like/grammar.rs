//! This module tells the parser and the translator which words a language has for types and qualifiers.

use super::syntax::{Interpolation, Storage};
use super::types::Type;
use super::{glsl, hlsl};
use crate::diagnostic::Diagnostic;
use crate::dialect::lex::Token;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grammar {
    Glsl,
    Hlsl,
}

/// Says what a word before the type of a declaration does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Qualifier {
    Storage(Storage),
    Interpolation(Interpolation),
    /// This is GLSL's `layout(…)`.
    Layout,
    Ignored,
    /// Anywhere else, the word is an ordinary name.
    IgnoredBeforeType,
}

impl Grammar {
    pub fn name(self) -> &'static str {
        match self {
            Self::Glsl => "GLSL",
            Self::Hlsl => "HLSL",
        }
    }

    pub fn type_named(self, name: &str) -> Option<Type> {
        match self {
            Self::Glsl => glsl::types::named(name),
            Self::Hlsl => hlsl::types::named(name),
        }
    }

    pub fn type_name(self, ty: &Type) -> String {
        match self {
            Self::Glsl => ty.to_string(),
            Self::Hlsl => hlsl::types::name(ty),
        }
    }

    pub fn not_a_type(self, name: &Token) -> Diagnostic {
        let common = match self {
            Self::Glsl => "float int bool void vec2 vec3 vec4 mat2 mat3 mat4",
            Self::Hlsl if hlsl::types::is_unsupported(&name.text) => {
                return name.error(format!("`{}` is not supported", name.text));
            }
            Self::Hlsl => {
                "float int bool void float2 float3 float4 half half2 half3 half4 fixed fixed2 fixed3 fixed4 float2x2 \
                 float3x3 float4x4 sampler2D samplerCUBE Texture2D SamplerState"
            }
        };
        name.error(format!("`{}` is not a type", name.text)).suggest(&name.text, common.split(' '))
    }

    pub fn qualifier(self, word: &str) -> Option<Qualifier> {
        Some(match (self, word) {
            (_, "const") => Qualifier::Storage(Storage::Const),
            (_, "uniform") => Qualifier::Storage(Storage::Uniform),
            (_, "in") | (Self::Glsl, "varying") => Qualifier::Storage(Storage::In),
            (_, "out") => Qualifier::Storage(Storage::Out),
            (_, "inout") => Qualifier::Storage(Storage::InOut),
            (_, "noperspective") => Qualifier::Interpolation(Interpolation::Linear),
            (Self::Glsl, "flat") | (Self::Hlsl, "nointerpolation") => Qualifier::Interpolation(Interpolation::Flat),
            (Self::Glsl, "layout") => Qualifier::Layout,
            (_, "centroid" | "precise") | (Self::Glsl, "highp" | "mediump" | "lowp" | "smooth" | "invariant") => {
                Qualifier::Ignored
            }
            (Self::Hlsl, "static") => Qualifier::Storage(Storage::Static),
            (Self::Hlsl, "typedef") => Qualifier::Storage(Storage::Typedef),
            (Self::Hlsl, "inline" | "extern" | "volatile" | "row_major" | "column_major" | "unorm" | "snorm") => {
                Qualifier::Ignored
            }
            (Self::Hlsl, "linear" | "sample" | "shared" | "point" | "line" | "triangle") => {
                Qualifier::IgnoredBeforeType
            }
            _ => return None,
        })
    }
}
