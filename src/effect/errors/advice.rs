//! Says what to write instead, for the syntax errors of someone who is new to WGSL or to shaderlive.

use crate::diagnostic::Diagnostic;
use crate::source::{Source, embedded};
use crate::syntax::token::{Kind, Tokens, is_word};
use crate::syntax::{DeclarationKind, Tree};

/// Each row has names from GLSL and HLSL, and what WGSL has in their place.
const FOREIGN_NAMES: &[(&[&str], &str)] = &[
    (&["mod"], "`x - y * floor(x / y)`; `x % y` differs from it below 0"),
    (&["fmod"], "`x % y`"),
    (&["lerp"], "`mix`"),
    (&["frac"], "`fract`"),
    (&["inversesqrt", "rsqrt"], "`inverseSqrt`"),
    (&["dFdx", "ddx"], "`dpdx`"),
    (&["dFdy", "ddy"], "`dpdy`"),
    (&["texture", "texture2D", "tex2D"], "`textureSample(texture, sampler, uv)`"),
    (&["textureLod", "tex2Dlod"], "`textureSampleLevel(texture, sampler, uv, level)`"),
    (&["texelFetch"], "`textureLoad`"),
    (&["textureSize"], "`textureDimensions`"),
    (&["mul"], "`matrix * vector`"),
    (&["float", "int", "uint"], "`f32`, `i32` and `u32`"),
    (&["float2", "float3", "float4"], "`vec2f`, `vec3f` and `vec4f`"),
    (&["ivec2", "ivec3", "ivec4", "uvec2", "uvec3", "uvec4"], "`vec2i`, `vec3u` and so on"),
    (&["mat2", "mat3", "mat4"], "`mat2x2f`, `mat3x3f` and `mat4x4f`"),
    (&["gl_FragCoord"], "an argument such as `@builtin(position) pixel: vec4f`"),
];

/// Adds advice to `problem`, if there is any. `at` is where naga's error starts in the source's text.
pub fn add(source: &Source, tree: &Tree, problem: Diagnostic, at: usize) -> Diagnostic {
    let message = problem.message.clone();
    let word = problem.place().text().to_owned();
    let previous = Tokens::new(&source.text[..at]).filter(|token| token.kind != Kind::Comment).last();
    let is_on_new_line = previous.as_ref().is_some_and(|token| source.text[token.range.end..at].contains('\n'));
    let previous = previous.map_or(0..0, |token| token.range);
    let other_words = || source.text.split(|c| !is_word(c)).filter(|other| *other != word && other.len() > 2);
    let separator = [";", ","].into_iter().find(|sign| message.starts_with(&format!("expected `{sign}`")));
    if message.starts_with("no definition in scope") {
        match where_to_find(tree, &word) {
            Some(advice) => problem.note(advice),
            None => {
                problem.suggest(&word, other_words().chain(naga::keywords::wgsl::BUILTIN_IDENTIFIERS.iter().copied()))
            }
        }
    } else if message.starts_with("invalid field accessor") {
        problem.suggest(&word, members(tree).map(|(_, member)| member))
    } else if word == "?" {
        problem.note("WGSL has no `? :`; write `select(if_false, if_true, condition)`")
    } else if message.starts_with("too many arguments passed to `atan`") {
        problem.note("with two arguments it is `atan2(y, x)`")
    } else if message.starts_with("expected assignment") && is_type(&source.text[previous.clone()]) {
        problem.note(format!("declare it as `let {word} = …`, or as `var {word} = …` if it changes"))
    } else if let Some(sign) = separator.filter(|_| is_on_new_line) {
        problem.see(source.place(previous), format!("a `{sign}` may be missing after this"))
    } else {
        problem
    }
}

fn is_type(word: &str) -> bool {
    ["float", "int", "uint", "bool", "vec", "mat", "f32", "i32", "u32"].iter().any(|start| word.starts_with(start))
}

/// Says where a name that is not in scope can be had.
fn where_to_find(tree: &Tree, name: &str) -> Option<String> {
    if let Some((parent, _)) = members(tree).find(|&(_, member)| member == name) {
        return Some(format!("`{name}` is a member of `{parent}`, so it needs a variable and a dot before it"));
    }
    let declares = |library: &&str| {
        // Library files with passes are backdrops, not for including.
        let file = embedded::library_file(library).filter(|file| !file.text.contains("@fragment"));
        file.is_some_and(|file| Tree::parse(&file.text).declaration(name).is_some())
    };
    let library = embedded::library_names().into_iter().find(declares);
    let foreign = || FOREIGN_NAMES.iter().find(|(names, _)| names.contains(&name));
    library
        .map(|library| format!("the library has it: add `#include <{library}>`"))
        .or_else(|| Some(format!("WGSL has {}", foreign()?.1)))
}

/// Returns the name of the struct and of the member, for each member of each struct.
fn members<'t>(tree: &'t Tree) -> impl Iterator<Item = (&'t str, &'t str)> {
    tree.declarations.iter().flat_map(move |declaration| {
        let members = if let DeclarationKind::Struct { members, .. } = &declaration.kind { &members[..] } else { &[] };
        members.iter().map(move |member| (tree.text_of(declaration.name), tree.text_of(member.name)))
    })
}
