//! Gives unit tests an effect made from a few declarations.

use std::sync::Arc;

use super::{Effect, Report, portable_capabilities};
use crate::diagnostic::File;
use crate::source::Source;

/// Analyses `declarations`, followed by a pass that uses none of them.
pub fn report(declarations: &str) -> Report {
    let text = format!("{declarations}\n\n@fragment fn main() -> @location(0) vec4f {{ return vec4f(1); }}");
    let source = Source::join(File::new("test.wgsl", text));
    let analysis = crate::stack::spawn("test", || Effect::analyse(source, None, portable_capabilities()));
    analysis.unwrap().join().unwrap()
}

pub fn effect(declarations: &str) -> Arc<Effect> {
    let report = report(declarations);
    assert_eq!(report.problems, []);
    report.effect.unwrap()
}

/// Makes an effect whose uniform `params` is a struct with these `members`.
pub fn effect_with_members(members: &str) -> Arc<Effect> {
    effect(&format!("struct Params {{\n{members}\n}}\n@group(0) @binding(0) var<uniform> params: Params;"))
}
