//! This module reads the header's `PASSES` and `PERSISTENT_BUFFERS` into the buffer that each pass draws into.

use naga::keywords::wgsl::RESERVED_SET;

use super::header::Node;
use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::output::quoted;
use crate::syntax::formula::Formula;

/// Each pass is translated and compiled by itself.
const MAX_PASSES: usize = 64;
/// Each side has its key in ISF, which is also the screen's side in a formula, and its name in our formulas.
const SIDES: [(&str, &str); 2] = [("WIDTH", "screen_width"), ("HEIGHT", "screen_height")];

pub struct Target {
    pub name: String,
    /// This is its name in the pass that draws it.
    pub place: Place,
    /// These are the arguments of its `@buffer`.
    pub buffer: String,
}

/// Returns the target of each pass, if it has one. `scalars` are the inputs that a size may follow.
pub fn read(header: &Node, scalars: &[String]) -> Result<Vec<Option<Target>>, Diagnostic> {
    let passes = header.list("PASSES")?;
    if let Some(extra) = passes.get(MAX_PASSES) {
        return Err(extra.error(format!("a shader may have {MAX_PASSES} passes at most")));
    }
    let read_target = |name: &Node| {
        // Any pass that draws the buffer may describe it, and so may the list of version 1.
        let drawing = passes.iter().filter(|pass| target_of(pass).is_some_and(|own| own.spelling() == name.spelling()));
        let listed = header.get("PERSISTENT_BUFFERS").and_then(|buffers| buffers.get(name.spelling()));
        let descriptions: Vec<&Node> = drawing.chain(listed).collect();
        Ok(Target { name: name.name()?.into(), place: name.inside(), buffer: buffer(&descriptions, scalars)? })
    };
    if passes.is_empty() {
        return Ok(vec![None]);
    }
    passes.iter().map(|pass| target_of(pass).map(read_target).transpose()).collect()
}

fn target_of(pass: &Node) -> Option<&Node> {
    pass.get("TARGET").filter(|name| !name.spelling().is_empty())
}

/// `PERSISTENT` is not read, since every buffer of ours keeps its contents.
fn buffer(descriptions: &[&Node], scalars: &[String]) -> Result<String, Diagnostic> {
    let mut is_float = false;
    for description in descriptions {
        is_float |= description.is_set("FLOAT")?;
    }
    let [width, height] = SIDES.map(|(key, whole)| {
        let side = descriptions.iter().find_map(|description| description.get(key));
        side.filter(|side| !side.spelling().is_empty())
            .map_or(Ok(whole.into()), |side| formula(&side.inside(), scalars))
    });
    let sides = [width?, height?];
    let mut arguments = format!("format = {}, data, bottom_up", if is_float { "rgba32float" } else { "rgba8unorm" });
    if sides != SIDES.map(|(_, whole)| whole) {
        arguments += &format!(", size = ({}, {})", quoted(&sides[0]), quoted(&sides[1]));
    }
    Ok(arguments)
}

/// Checks the expression for a side, and returns it with our names in place of those that start with `$`.
fn formula(written: &Place, scalars: &[String]) -> Result<String, Diagnostic> {
    let mut text = String::new();
    let mut copied = written.range.start;
    Formula::parse(written, |name| {
        let word = name.text().trim_start_matches('$');
        text += &written.file.text[copied..name.range.start];
        copied = name.range.end;
        if let Some((_, own)) = SIDES.iter().find(|(key, _)| *key == word) {
            text += own;
        } else if scalars.iter().any(|input| input == word) {
            text += word;
            // The parameter has this name if WGSL reserves the input's.
            text.extend(RESERVED_SET.contains(word).then_some('_'));
        } else {
            let known = SIDES.map(|(key, _)| key).into_iter().chain(scalars.iter().map(String::as_str));
            let message = format!("`{}` is not `$WIDTH`, `$HEIGHT` or an input of one number", name.text());
            return Err(name.clone().error(message).suggest(word, known));
        }
        Ok(())
    })?;
    Ok((text + &written.file.text[copied..written.range.end]).trim().to_owned())
}
