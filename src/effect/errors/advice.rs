//! Says what to write instead, for the syntax errors of someone who is new to WGSL or to shaderlive.

use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::Dialect;
use crate::source::{Source, embedded, library_include};
use crate::syntax::token::{Kind, Tokens};
use crate::syntax::{DeclarationKind, Names, Tree};

/// Each row has names from GLSL and HLSL, and the name that WGSL has for the same thing.
const RENAMED: &[(&[&str], &str)] = &[
    (&["lerp"], "mix"),
    (&["frac"], "fract"),
    (&["inversesqrt", "rsqrt"], "inverseSqrt"),
    (&["dFdx", "ddx"], "dpdx"),
    (&["dFdy", "ddy"], "dpdy"),
    (&["texelFetch"], "textureLoad"),
    (&["textureSize"], "textureDimensions"),
    (&["float"], "f32"),
    (&["int"], "i32"),
    (&["uint"], "u32"),
    (&["vec2", "float2"], "vec2f"),
    (&["vec3", "float3"], "vec3f"),
    (&["vec4", "float4"], "vec4f"),
    (&["ivec2"], "vec2i"),
    (&["ivec3"], "vec3i"),
    (&["ivec4"], "vec4i"),
    (&["uvec2"], "vec2u"),
    (&["uvec3"], "vec3u"),
    (&["uvec4"], "vec4u"),
    (&["mat2"], "mat2x2f"),
    (&["mat3"], "mat3x3f"),
    (&["mat4"], "mat4x4f"),
];

/// Each row has names from GLSL and HLSL, and what WGSL has in their place, which takes more than another name.
const REWORDED: &[(&[&str], &str)] = &[
    (&["mod"], "`x - y * floor(x / y)`; `x % y` differs from it below 0"),
    (&["fmod"], "`x % y`"),
    (&["texture", "texture2D", "tex2D"], "`textureSample(texture, sampler, uv)`"),
    (&["textureLod", "tex2Dlod"], "`textureSampleLevel(texture, sampler, uv, level)`"),
    (&["mul"], "`matrix * vector`"),
    (&["gl_FragCoord"], "an argument such as `@builtin(position) pixel: vec4f`"),
];

/// naga's error for a name that nothing declares starts with this.
pub(super) const UNKNOWN_NAME: &str = "no definition in scope";

/// Returns whether the problem is a name that nothing declares.
pub fn is_unknown_name(problem: &Diagnostic) -> bool {
    problem.message.starts_with(UNKNOWN_NAME)
}

/// Adds advice to `problem`, if there is any. `at` is where naga's error starts in the source's text.
pub fn add(source: &Source, tree: &Tree, problem: Diagnostic, at: usize) -> Diagnostic {
    let message = problem.message.clone();
    let word = problem.place().text().to_owned();
    let previous = Tokens::new(&source.text[..at]).filter(|token| token.kind != Kind::Comment).last();
    let is_on_new_line = previous.as_ref().is_some_and(|token| source.text[token.range.end..at].contains('\n'));
    let previous = source.place(previous.map_or(0..0, |token| token.range));
    let separator = [";", ","].into_iter().find(|sign| message.starts_with(&format!("expected `{sign}`")));
    if is_unknown_name(&problem) {
        unknown_name(source, tree, problem, at)
    } else if message.starts_with("invalid field accessor") {
        problem.suggest(&word, members(tree).map(|(_, member)| member))
    } else if word == "?" {
        problem.note("WGSL has no `? :`; write `select(if_false, if_true, condition)`")
    } else if message.starts_with("too many arguments passed to `atan`") {
        problem.note("with two arguments it is `atan2(y, x)`").replacing("atan", "atan2")
    } else if message.starts_with("expected assignment") && is_type(previous.text()) {
        typed_declaration(problem, previous)
    } else if let Some(sign) = separator.filter(|_| is_on_new_line) {
        let edit = (previous.clone(), format!("{}{sign}", previous.text()));
        problem.see(previous, format!("a `{sign}` may be missing after this")).fix(format!("Add the `{sign}`"), [edit])
    } else {
        problem
    }
}

fn is_type(word: &str) -> bool {
    ["float", "int", "uint", "bool", "vec", "mat", "f32", "i32", "u32"].iter().any(|start| word.starts_with(start))
}

/// Advises on `float x`, where the problem is at `x` and `ty` is the word before it.
fn typed_declaration(problem: Diagnostic, ty: Place) -> Diagnostic {
    let name = problem.place().clone();
    let word = name.text().to_owned();
    let typed = format!("{word}: {}", look_up(RENAMED, ty.text()).unwrap_or(ty.text()));
    problem
        .note(format!("declare it as `let {word} = …`, or as `var {word} = …` if it changes"))
        .fix(format!("Write `var {typed}`"), [(ty, "var".into()), (name, typed)])
}

fn look_up(table: &[(&[&str], &'static str)], name: &str) -> Option<&'static str> {
    table.iter().find(|(names, _)| names.contains(&name)).map(|(_, wgsl)| *wgsl)
}

/// Says where a name that is not in scope can be had, or which name may have been meant.
fn unknown_name(source: &Source, tree: &Tree, problem: Diagnostic, at: usize) -> Diagnostic {
    let place = problem.place().clone();
    let name = place.text();
    if let Some((parent, _)) = members(tree).find(|&(_, member)| member == name) {
        let note = format!("`{name}` is a member of `{parent}`, so it needs a variable and a dot before it");
        let add_fix = |problem: Diagnostic, holder| problem.replacing(name, &format!("{holder}.{name}"));
        return globals_of_type(tree, parent).fold(problem.note(note), add_fix);
    }
    if let Some(library) = library_with(name) {
        let problem = problem.note(format!("the library has it: add `#include <{library}>`"));
        return match source.dialect {
            Dialect::Wgsl => {
                problem.fix(format!("Add `#include <{library}>`"), [library_include(&place.file, library)])
            }
            _ => problem,
        };
    }
    if let Some(renamed) = look_up(RENAMED, name) {
        return problem.note(format!("WGSL has `{renamed}`")).replacing(name, renamed);
    }
    if let Some(reworded) = look_up(REWORDED, name) {
        return problem.note(format!("WGSL has {reworded}"));
    }
    let known = names_before(tree, at).into_iter().chain(naga::keywords::wgsl::BUILTIN_IDENTIFIERS.iter().copied());
    problem.suggest(name, known.filter(|other| *other != name && other.len() > 2))
}

/// Returns the file of the library that declares `name`.
fn library_with(name: &str) -> Option<&'static str> {
    let declares = |library: &&str| {
        // Library files with passes are backdrops, not for including.
        let file = embedded::library_file(library).filter(|file| !file.text.contains("@fragment"));
        file.is_some_and(|file| file.text.contains(name) && Tree::parse(&file.text).declaration(name).is_some())
    };
    embedded::library_names().into_iter().find(declares)
}

/// Returns the variables that the function around `at` has declared by then, the latest first, and then the globals.
fn names_before<'t>(tree: &'t Tree, at: usize) -> Vec<&'t str> {
    let around = tree.declarations.iter().find(|declaration| declaration.span.range().contains(&at));
    let start = around.map_or(at, |declaration| declaration.span.start());
    let names = Names::new(tree);
    let earlier = names.variables().filter(|variable| variable.span.start() >= start && variable.span.end() <= at);
    let mut locals: Vec<_> = earlier.map(|variable| variable.name).collect();
    locals.sort_by_key(|name| std::cmp::Reverse(name.start()));
    let globals = tree.declarations.iter().map(|declaration| declaration.name);
    locals.into_iter().chain(globals).map(|name| tree.text_of(name)).collect()
}

fn globals_of_type<'t>(tree: &'t Tree, ty: &'t str) -> impl Iterator<Item = &'t str> {
    tree.declarations.iter().filter_map(move |declaration| {
        let DeclarationKind::Variable(variable) = &declaration.kind else { return None };
        (tree.text_of(tree[variable.ty?].span) == ty).then(|| tree.text_of(variable.name))
    })
}

/// Returns the name of the struct and of the member, for each member of each struct.
fn members<'t>(tree: &'t Tree) -> impl Iterator<Item = (&'t str, &'t str)> {
    tree.declarations.iter().flat_map(move |declaration| {
        let members = if let DeclarationKind::Struct { members, .. } = &declaration.kind { &members[..] } else { &[] };
        members.iter().map(move |member| (tree.text_of(declaration.name), tree.text_of(member.name)))
    })
}
