//! This module declares, in GLSL, the values and functions that an ISF host gives a shader.

use std::collections::HashSet;

use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::c_like::PassCode;
use crate::dialect::lex::{self, Token};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// This is the code of a `.vs` file.
    Vertex,
    /// This is a fragment shader that follows a `.vs` file.
    AfterVertex,
    FragmentAlone,
}

pub const PASS_INDEX: &str = "PASSINDEX";
const COORDINATE: &str = "isf_FragNormCoord";

const UNIFORMS: [(&str, &str); 5] = [
    ("RENDERSIZE", "/* @bind(resolution) */ uniform vec2 RENDERSIZE;"),
    ("TIME", "/* @bind(time) */ uniform float TIME;"),
    ("TIMEDELTA", "/* @bind(delta_time) */ uniform float TIMEDELTA;"),
    ("FRAMEINDEX", "/* @bind(frame) */ uniform int FRAMEINDEX;"),
    ("DATE", "/* @bind(date) */ uniform vec4 DATE;"),
];

/// Each function uses only what stands before it. The third argument is a bias, which does nothing without mipmaps.
const FUNCTIONS: [(&str, &str); 6] = [
    ("IMG_SIZE", "vec2 IMG_SIZE(sampler2D image) { return vec2(textureSize(image, 0)); }"),
    (
        "IMG_NORM_PIXEL",
        "vec4 IMG_NORM_PIXEL(sampler2D image, vec2 uv) { return textureLod(image, uv, 0.0); }
        vec4 IMG_NORM_PIXEL(sampler2D image, vec2 uv, float bias) { return textureLod(image, uv, 0.0); }",
    ),
    (
        "IMG_PIXEL",
        "vec4 IMG_PIXEL(sampler2D image, vec2 pixel) { return textureLod(image, pixel / IMG_SIZE(image), 0.0); }
        vec4 IMG_PIXEL(sampler2D image, vec2 pixel, float bias) { return IMG_PIXEL(image, pixel); }",
    ),
    ("IMG_THIS_PIXEL", "vec4 IMG_THIS_PIXEL(sampler2D image) { return textureLod(image, isf_FragNormCoord, 0.0); }"),
    (
        "IMG_THIS_NORM_PIXEL",
        "vec4 IMG_THIS_NORM_PIXEL(sampler2D image) { return textureLod(image, isf_FragNormCoord, 0.0); }",
    ),
    (
        "isf_vertShaderInit",
        "void isf_vertShaderInit() { gl_Position = gl_Vertex; isf_FragNormCoord = gl_Vertex.xy * 0.5 + 0.5; }",
    ),
];

/// These are the names of version 1, and of the rectangle textures that some hosts had.
const MACROS: [(&str, &str); 7] = [
    ("__VERSION__", "120"),
    ("vv_FragNormCoord", COORDINATE),
    ("vv_vertShaderInit", "isf_vertShaderInit"),
    ("isf_fragCoord", "floor(isf_FragNormCoord * RENDERSIZE)"),
    ("ftransform()", "gl_Vertex"),
    ("sampler2DRect", "sampler2D"),
    ("texture2DRect", "IMG_PIXEL"),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    UNIFORMS.iter().chain(&FUNCTIONS).map(|&(name, _)| name).chain([PASS_INDEX, COORDINATE])
}

/// Defines the macros that a shader with these `images` may use.
pub fn define<'a>(
    code: &mut PassCode,
    images: impl Iterator<Item = &'a String>,
    start: &Place,
) -> Result<(), Diagnostic> {
    for (name, value) in MACROS {
        code.define(name, value, start)?;
    }
    // The reference host declares these for its own use, and some shaders read them.
    for image in images {
        code.define(&format!("_{image}_imgRect"), &format!("vec4(0.0, 0.0, IMG_SIZE({image}))"), start)?;
        code.define(&format!("_{image}_imgSize"), &format!("IMG_SIZE({image})"), start)?;
        code.define(&format!("_{image}_flip"), "false", start)?;
    }
    Ok(())
}

/// Drops what a shader for several hosts declares of the built-ins itself, such as `uniform float TIME;`.
pub fn without_own_declarations(code: Vec<Token>) -> Vec<Token> {
    let mut kept: Vec<Token> = Vec::with_capacity(code.len());
    for token in code {
        match &kept[..] {
            [.., storage, _, name]
                if token.is(";")
                    && matches!(&*storage.text, "uniform" | "varying" | "in" | "out")
                    && names().any(|known| name.is(known)) =>
            {
                kept.truncate(kept.len() - 3);
            }
            _ => kept.push(token),
        }
    }
    kept
}

/// Returns the declarations of all that `code` uses, however indirectly, in the pass with this index.
pub fn declarations(code: &[Token], stage: Stage, pass_index: usize, start: &Place) -> Vec<Token> {
    let index = format!("int {PASS_INDEX} = {pass_index};");
    let coordinate = match stage {
        Stage::Vertex | Stage::AfterVertex => "varying vec2 isf_FragNormCoord;",
        Stage::FragmentAlone => "vec2 isf_FragNormCoord = gl_FragCoord.xy / RENDERSIZE;",
    };
    let offered = UNIFORMS.into_iter().chain([(PASS_INDEX, &*index), (COORDINATE, coordinate)]).chain(FUNCTIONS);
    let is_offered = |word: &&str| names().any(|name| name == *word);
    let mut used: HashSet<&str> = code.iter().map(|token| &*token.text).filter(is_offered).collect();
    // The translation turns the rows over by the target's height, and then needs no size of its own.
    used.insert("RENDERSIZE");
    let mut needed = Vec::new();
    for (name, text) in offered.rev() {
        if used.contains(name) {
            used.extend(lex::words(text));
            needed.push(text);
        }
    }
    needed.iter().rev().flat_map(|text| lex::tokens_at(text, start)).collect()
}
