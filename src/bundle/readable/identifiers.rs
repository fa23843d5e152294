//! This module keeps the author's names, and changes those that the other language has a use for or cannot spell.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use naga::keywords::wgsl::BUILTIN_IDENTIFIER_SET;

use super::target::Target;
use crate::syntax::token::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Member,
    Local,
    Global,
    /// This is a name of ours, which must differ from all of the author's.
    Generated,
}

/// Each list is closed to the role at its index, and to all after it: keywords, then the functions that we may call
/// where the author did not, then the other functions.
const HLSL: [&str; 3] = [
    "AppendStructuredBuffer BlendState Buffer ByteAddressBuffer ComputeShader ConstantBuffer ConsumeStructuredBuffer
    DepthStencilState DepthStencilView DomainShader GeometryShader HullShader InputPatch LineStream NULL OutputPatch
    PixelShader PointStream RWBuffer RWByteAddressBuffer RWStructuredBuffer RasterizerState RenderTargetView
    SamplerComparisonState SamplerState StructuredBuffer TriangleStream VertexShader Asm Decl Pass Technique Texture
    Vector Matrix String asm auto catch cbuffer centroid char class column_major compile decl delete do enum explicit export
    extern friend globallycoherent goto groupshared in indices inline inout interface line lineadj linear long matrix
    mutable namespace new nointerpolation noperspective operator out packoffset pass payload pixelfragment point precise
    primitives private protected public register row_major sample sampler sampler_state shared short signed sizeof snorm
    stateblock static string tbuffer technique template texture this throw triangle triangleadj try typedef typename
    uniform union unorm unsigned using vector vertexfragment vertices virtual void volatile",
    "asfloat asint asuint countbits ddx ddx_coarse ddx_fine ddy ddy_coarse ddy_fine f16tof32 f32tof16 faceforward
    firstbithigh firstbitlow frac lerp mad mul reversebits rsqrt",
    "abort and asdouble clip dst errorf fmod isfinite isinf isnan lit log10 msad4 noise or printf rcp sincos tex1D tex2D
    tex2Dbias tex2Dgrad tex2Dlod tex2Dproj tex3D texCUBE",
];
const GLSL: [&str; 3] = [
    "active asm attribute atomic_uint buffer cast centroid class coherent common demote do enum extern external filter flat
    goto highp in inline inout input interface invariant layout long lowp mediump namespace noinline noperspective out
    output packed partition patch precise precision public readonly resource restrict sample sampler samplerShadow shared
    short sizeof smooth static subpassInput subroutine superp template this typedef uniform union unsigned using varying
    void volatile writeonly",
    "atan barrier bitCount bitfieldReverse clamp dFdx dFdxCoarse dFdxFine dFdy dFdyCoarse dFdyFine equal faceforward
    findLSB findMSB floatBitsToInt floatBitsToUint greaterThan greaterThanEqual imageLoad imageSize imageStore
    intBitsToFloat inversesqrt lessThan lessThanEqual mix not notEqual roundEven texelFetch texture textureGrad
    textureLod textureOffset textureSize uintBitsToFloat",
    "bitfieldExtract bitfieldInsert inverse isinf isnan main matrixCompMult memoryBarrier mod noise1 noise2 noise3 noise4
    outerProduct packHalf2x16 packSnorm2x16 packSnorm4x8 packUnorm2x16 packUnorm4x8 shadow1D shadow2D textureProj
    unpackHalf2x16 unpackSnorm2x16 unpackSnorm4x8 unpackUnorm2x16 unpackUnorm4x8",
];

/// Tells whether `name` is one of the many types that are a stem and a size, such as `half3x2` or `usampler2DArray`.
fn is_type(target: Target, name: &str) -> bool {
    let is_size = |rest: &str| matches!(rest.as_bytes(), [] | [b'1'..=b'4'] | [b'1'..=b'4', b'x', b'1'..=b'4']);
    let is_dimension = |rest: &str| ["1D", "2D", "3D", "Cube", "CUBE", "Buffer"].iter().any(|it| rest.starts_with(it));
    let has_stem = |stems: &str, fits: &dyn Fn(&str) -> bool| {
        stems.split(' ').any(|stem| name.strip_prefix(stem).is_some_and(fits))
    };
    match target {
        Target::Hlsl => {
            has_stem("bool int uint dword half float double min16float min10float min16int min16uint", &is_size)
                || has_stem("Texture RWTexture texture sampler", &is_dimension)
        }
        Target::Glsl => {
            has_stem("bool int uint half fixed float double", &str::is_empty)
                || has_stem("vec bvec ivec uvec dvec hvec fvec mat dmat", &|rest| !rest.is_empty() && is_size(rest))
                || has_stem("sampler isampler usampler image iimage uimage texture itexture utexture", &is_dimension)
        }
    }
}

pub struct Identifiers {
    target: Target,
    /// This tells whether the engine has a use for a name in that role.
    is_engines: fn(&str, Role) -> bool,
    taken: HashSet<String>,
    chosen: HashMap<(Role, String), String>,
}

impl Identifiers {
    pub fn new(text: &str, target: Target, is_engines: fn(&str, Role) -> bool) -> Self {
        Self { target, is_engines, taken: words(text).map(String::from).collect(), chosen: HashMap::new() }
    }

    fn is_reserved(&self, name: &str, role: Role) -> bool {
        type Lists = LazyLock<[HashSet<&'static str>; 3]>;
        static OF_HLSL: Lists = LazyLock::new(|| HLSL.map(|list| list.split_whitespace().collect()));
        static OF_GLSL: Lists = LazyLock::new(|| GLSL.map(|list| list.split_whitespace().collect()));
        let is_global = matches!(role, Role::Global | Role::Generated);
        self.target.either(&OF_HLSL, &OF_GLSL).iter().take(role as usize + 1).any(|list| list.contains(name))
            || is_type(self.target, name)
            || is_global && BUILTIN_IDENTIFIER_SET.contains(name)
            || (self.is_engines)(name, role)
    }

    /// Returns what the code calls `name`, which is the same at each call.
    pub fn of(&mut self, role: Role, name: &str) -> String {
        let key = (role, name.to_owned());
        if let Some(chosen) = self.chosen.get(&key) {
            return chosen.clone();
        }
        let is_kept = role != Role::Generated && spelled(name) == name && !self.is_reserved(name, role);
        let chosen = if is_kept { name.to_owned() } else { self.fresh(name) };
        self.chosen.insert(key, chosen.clone());
        chosen
    }

    /// Gives a declaration of the top level a name of the host's choice.
    pub fn rename(&mut self, name: &str, new: String) {
        self.taken.insert(new.clone());
        self.chosen.insert((Role::Global, name.into()), new);
    }

    /// Returns a name like `wanted` that nothing has yet.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let wanted = spelled(wanted);
        let stem = wanted.trim_end_matches('_');
        let plain = (!self.is_reserved(&wanted, Role::Generated)).then(|| wanted.clone());
        // Trying numbers from 2 for each of a thousand equal names would take quadratic time.
        let numbers = (2..10).chain(self.taken.len()..);
        let mut candidates =
            plain.into_iter().chain([format!("{stem}_")]).chain(numbers.map(|number| format!("{stem}_{number}")));
        let name = candidates.find(|name| name != "_" && !self.taken.contains(name)).unwrap_or_default();
        self.taken.insert(name.clone());
        name
    }
}

/// Both languages have only ASCII, and GLSL keeps double underscores and `gl_` for itself.
fn spelled(name: &str) -> String {
    let mut spelled = String::new();
    for letter in name.chars() {
        match letter {
            '_' if spelled.ends_with('_') || spelled.eq_ignore_ascii_case("gl") => {}
            _ if letter.is_ascii() => spelled.push(letter),
            _ => spelled += &format!("u{:04X}", u32::from(letter)),
        }
    }
    spelled
}
