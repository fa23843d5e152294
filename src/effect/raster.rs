//! How a fragment pass meets its target: blending, depth, stencil and masks.

use super::annotation::Notes;
use super::operand::{Operand, Word};
use super::scope::Scope;
use crate::diagnostic::Diagnostic;

const COMPARISONS: &[&str] =
    &["always", "never", "less", "less_equal", "equal", "not_equal", "greater", "greater_equal"];
const OPERATIONS: &[&str] =
    &["keep", "zero", "replace", "invert", "increment_clamp", "decrement_clamp", "increment_wrap", "decrement_wrap"];
const MASKS: &[&str] =
    &["rgba", "rgb", "rga", "rba", "gba", "rg", "rb", "ra", "gb", "ga", "ba", "r", "g", "b", "a", "none"];

#[derive(Clone, Debug)]
pub struct Depth {
    pub test: Word,
    /// `None` writes unless the pass blends.
    pub write: Option<Operand>,
}

impl Default for Depth {
    fn default() -> Self {
        Self { test: Word::fixed("less_equal"), write: None }
    }
}

#[derive(Clone, Debug)]
pub struct Stencil {
    pub compare: Word,
    pub reference: Operand,
    /// On passing, on failing, and on failing the depth test.
    pub operations: [Word; 3],
    /// For reading, and for writing.
    pub masks: [Operand; 2],
}

#[derive(Clone, Debug)]
pub struct State {
    pub blend: Word,
    pub cull: Word,
    pub color_mask: Word,
    pub depth: Option<Depth>,
    pub stencil: Option<Stencil>,
}

impl State {
    pub(super) fn read(notes: &Notes, scope: &Scope, draws_meshes: bool) -> Result<Self, Diagnostic> {
        let word = |name, words, default| {
            scope.word_or(
                notes.get(name)?.map(|found| found.exactly::<1>()).transpose()?.map(|[only]| only),
                words,
                default,
            )
        };
        let mut depth = draws_meshes.then(Depth::default);
        if let Some(annotation) = notes.get("depth")? {
            let arguments = annotation.keyed(&["test", "write"])?.without_positional()?;
            let write = arguments.get("write").map(|write| scope.number(write)).transpose()?;
            depth = Some(Depth { test: scope.word_or(arguments.get("test"), COMPARISONS, "less_equal")?, write });
        }
        let stencil = notes.get("stencil")?.map(|annotation| {
            let arguments = annotation
                .keyed(&["compare", "ref", "pass", "fail", "depth_fail", "read_mask", "write_mask"])?
                .without_positional()?;
            let operation = |key| scope.word_or(arguments.get(key), OPERATIONS, "keep");
            let byte = |key, default| match arguments
                .get(key)
                .map_or(Ok(Operand::Fixed(default)), |given| scope.whole_number(given, [0, 255]))?
            {
                Operand::Fixed(number) if !(0.0..=255.0).contains(&number) => {
                    Err(annotation.misuse(format!("takes a `{key}` from 0 to 255")))
                }
                operand => Ok(operand),
            };
            Ok::<_, Diagnostic>(Stencil {
                compare: scope.word_or(arguments.get("compare"), COMPARISONS, "always")?,
                reference: byte("ref", 0.0)?,
                operations: [operation("pass")?, operation("fail")?, operation("depth_fail")?],
                masks: [byte("read_mask", 255.0)?, byte("write_mask", 255.0)?],
            })
        });
        Ok(Self {
            blend: word("blend", &["none", "alpha", "premultiplied", "add", "multiply"], "none")?,
            cull: word("cull", &["back", "front", "none"], if draws_meshes { "back" } else { "none" })?,
            color_mask: word("color_mask", MASKS, "rgba")?,
            depth,
            stencil: stencil.transpose()?,
        })
    }

    pub fn has_depth_or_stencil(&self) -> bool {
        self.depth.is_some() || self.stencil.is_some()
    }

    /// All that a pipeline is built with, which leaves out the stencil's reference.
    pub fn compiled_in(&self) -> Vec<&Operand> {
        let depth = self.depth.iter().flat_map(|depth| [&depth.test.index].into_iter().chain(&depth.write));
        let stencil = self.stencil.iter().flat_map(|stencil| {
            stencil.operations.iter().chain([&stencil.compare]).map(|word| &word.index).chain(&stencil.masks)
        });
        [&self.blend.index, &self.cull.index, &self.color_mask.index].into_iter().chain(depth).chain(stencil).collect()
    }
}
