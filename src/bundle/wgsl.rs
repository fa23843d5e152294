//! This module writes an effect as one WGSL file. It is edited as text, so that names and comments stay.

use std::collections::HashMap;

use anyhow::Result;

use super::annotations::AnnotationRewriter;
use super::bake;
use super::edits::{Edits, TakenNames};
use super::readable::is_credit;
use crate::effect::{Effect, VertexStage};
use crate::params::Values;
use crate::source::embedded;
use crate::syntax::token::{Kind, Tokens};
use crate::syntax::{DeclarationText, Tree, declarations, reachable};

/// Returns the effect with its includes, whose bindings are renumbered to follow its own.
pub fn joined(effect: &Effect) -> String {
    let mut edits = Edits::new(&effect.source.text);
    adopt_includes(effect, &mut edits);
    edits.apply()
}

/// Changes the included text so that it means the same as part of the effect's own file.
fn adopt_includes(effect: &Effect, edits: &mut Edits) {
    let source = &effect.source;
    let all = &edits.declarations;
    let is_included = |at: usize| source.place(at..at + 1).file.path != source.root.path;
    let bindings = effect.module.global_variables.iter().filter_map(|(_, variable)| {
        let declaration = all.get(variable.name.as_deref()?)?;
        let binding = variable.binding?;
        let attributes = format!("@group({}) @binding({}) ", binding.group, binding.binding);
        is_included(declaration.head).then_some((declaration.head..declaration.keyword, attributes))
    });
    // An include's `//!` comments would now speak for the whole file.
    let comments = Tokens::new(&source.text).filter(|token| token.kind == Kind::Comment).map(|token| token.range.start);
    let file_comments = comments.filter(|&at| source.text[at..].starts_with("//!") && is_included(at));
    // The library's vertex stages count only where the effect has none of its own.
    let stages = all.values().filter(|declaration| declaration.attributes.contains(&"vertex")).map(|stage| stage.head);
    let (library, own): (Vec<_>, Vec<_>) =
        stages.partition(|&at| embedded::is_library(&source.place(at..at + 1).file.path));
    let hidden = library.into_iter().filter(|_| !own.is_empty()).map(|at| (at..at, "// @hidden\n".into()));
    let changes: Vec<_> = bindings.chain(file_comments.map(|at| (at..at + 3, "//".into()))).chain(hidden).collect();
    for (range, new) in changes {
        edits.replace(range, new);
    }
}

/// With `bakes`, the parameters are constants, or if WGSL refuses what follows from those, private variables.
pub fn bundle(effect: &Effect, values: &Values, bakes: bool) -> Result<String> {
    let rewriter = AnnotationRewriter::new(effect, values);
    let write = |keyword: &str| {
        let mut edits = Edits::new(&effect.source.text);
        let stages = vertex_stages(effect, &mut edits.names);
        rewriter.write_scene(&mut edits);
        rewriter.write_ramps(&mut edits);
        if bakes {
            bake::bake(effect, values, keyword, &rewriter, &mut edits)?;
        }
        adopt_includes(effect, &mut edits);
        anyhow::Ok(without_dead_code(&edits.apply()).trim_end().to_owned() + "\n" + &stages)
    };
    let text = write("const")?;
    if !bakes || super::module::parse(&text).is_ok() { Ok(text) } else { write("var<private>") }
}

/// Returns what a bundle calls the vertex stage of each full-screen pass, by the pass's name.
pub fn vertex_names(effect: &Effect) -> HashMap<&str, String> {
    let mut names = Edits::new(&effect.source.text).names;
    generated_stages(effect, &mut names).into_iter().map(|stage| (stage.pass, stage.name)).collect()
}

/// The vertex stage that we generate for a full-screen pass.
struct GeneratedStage<'a> {
    pass: &'a str,
    /// The bundle calls the stage by this name.
    name: String,
    code: &'a str,
}

fn generated_stages<'a>(effect: &'a Effect, names: &mut TakenNames) -> Vec<GeneratedStage<'a>> {
    let stages = effect.passes.iter().filter_map(|pass| {
        let VertexStage::Generated(code) = &pass.raster()?.draws.first()?.vertex else { return None };
        let pass = pass.name.text();
        Some(GeneratedStage { pass, name: names.fresh(format!("vertex_{pass}")), code })
    });
    stages.collect()
}

fn vertex_stages(effect: &Effect, names: &mut TakenNames) -> String {
    let stages = generated_stages(effect, names);
    let write = |GeneratedStage { pass, name, code }| {
        let outputs = names.fresh(format!("Vertex_{pass}"));
        let code = code.trim_start_matches("enable f16;");
        let mut edits = Edits::new(code);
        let tree = Tree::parse(code);
        for span in tree.declarations.iter().map(|declaration| declaration.name).chain(tree.references()) {
            match tree.text_of(span) {
                "Outputs" => edits.replace(span.range(), &outputs),
                "cover" => edits.replace(span.range(), &name),
                _ => {}
            }
        }
        let head = format!("// For {pass}: draw 3 vertices, with no vertex buffer. @hidden\n@vertex");
        format!("\n{}\n", edits.apply().replace("@vertex", &head).trim())
    };
    stages.into_iter().map(write).collect()
}

/// Drops the functions and structs that nothing uses, such as most of an included library.
fn without_dead_code(text: &str) -> String {
    let all = declarations(&Tree::parse(text));
    let is_root = |declaration: &&DeclarationText| {
        // A comment inside it or beside it may speak for the whole file.
        text[declaration.head..declaration.range.end].contains("//!")
            || declaration.body.is_none()
            || declaration.attributes.iter().any(|word| ["vertex", "fragment", "compute"].contains(word))
    };
    // Roots such as `const_assert`s have no names of their own, so what they use is listed too.
    let roots = all.iter().filter(is_root).flat_map(|root| root.references.iter().copied().chain([root.name]));
    let used = reachable(&all, roots);
    let mut edits = Edits::new(text);
    for dead in all.iter().filter(|declaration| !used.contains(declaration.name)) {
        // The comments above it may be somebody's credit, which is kept.
        let above = &text[dead.range.start..dead.head];
        let end = text.len() - text[dead.range.end..].trim_start().len();
        if above.contains("//!") || is_credit(above) {
            edits.replace(dead.head..end, "\n");
        } else {
            edits.replace(dead.range.start..end, "");
        }
    }
    edits.apply()
}
