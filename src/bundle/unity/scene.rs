//! This module writes the comments by which shaderlive draws an exported shader in the effect's own scene. Unity reads
//! none of them.

use anyhow::Result;

use super::context::Export;
use super::plan::ScreenPass;
use super::properties::number;
use crate::bundle::readable::{is_credit, line_comments};
use crate::diagnostic::printable;
use crate::dialect::quoted;
use crate::effect::{BACKDROP, Draw, Fill, Operand, SlotSource};
use crate::syntax::token::{Kind, Tokens};

impl Export<'_> {
    /// Returns the comments that open a shader: the author's credit, and the `//!` lines with the chosen values.
    pub fn header(&self) -> Result<String> {
        let own = &self.effect.source.root.text;
        let opening = Tokens::new(own).take_while(|token| token.kind == Kind::Comment).map(|token| &own[token.range]);
        let credit = opening.filter(|comment| !comment.starts_with("//!")).filter(|it| is_credit(it));
        let mut lines: Vec<_> = credit.flat_map(line_comments).collect();
        let bundle = crate::bundle::wgsl::bundle(self.effect, self.values, true)?;
        let comments =
            Tokens::new(&bundle).filter(|token| token.kind == Kind::Comment).map(|token| &bundle[token.range]);
        lines.extend(
            comments
                .filter(|it| it.starts_with("//!"))
                .map(|it| printable(it).trim_end_matches(['\\', ' ']).to_owned()),
        );
        Ok(lines.into_iter().map(|line| line + "\n").collect())
    }

    /// Returns the effect's backdrop as `@over` takes it.
    pub fn backdrop(&self) -> Option<String> {
        let origin = self.values.swapped(BACKDROP).or(self.effect.slots.get(BACKDROP)?.default.as_ref())?;
        Some(self.spelled(origin)).filter(|word| word != "none")
    }

    /// Returns a `@draw` comment for each object that the passes draw.
    pub fn draws(&self, passes: &[ScreenPass]) -> String {
        let comment = |(index, draw): (usize, &&Draw)| {
            let mut arguments = self.draw_arguments(draw);
            let is_solid = passes.iter().any(|pass| self.values.writes_depth(&pass.raster.state));
            if is_solid && !passes.iter().any(|pass| pass.casts_shadows(index, self.values)) {
                arguments.push("shadows = false".into());
            }
            format!("// @draw({})\n", arguments.join(", "))
        };
        // A pass over the `screen` has no camera, as in `Graphics.Blit`.
        let mut fields = passes.iter().flat_map(|pass| self.effect.fields_read_by(pass.pass));
        let sees_camera = fields.any(|field| matches!(field.fill, Fill::Builtin(builtin) if builtin.is_camera()));
        match passes[0].vertex_stage() {
            Some(_) => passes[0].draws.iter().enumerate().map(comment).collect(),
            None => format!("// @draw({})\n", if sees_camera { "quad" } else { "screen" }),
        }
    }

    fn draw_arguments(&self, draw: &Draw) -> Vec<String> {
        let Some(slot) = draw.mesh() else { return Vec::new() };
        let origin = self.values.swapped(slot).or(self.effect.slots[slot].default.as_ref());
        let mut arguments = Vec::from_iter(origin.map(|origin| match origin {
            SlotSource::Builtin(word, divisions @ 2..) => format!("{word}({divisions})"),
            _ => self.spelled(origin),
        }));
        let is_swapped = self.values.swapped(slot).is_some();
        if origin.is_some_and(|origin| origin.path().is_some()) && (self.effect.slots[slot].fits || is_swapped) {
            arguments.push("fit".into());
        }
        let playing =
            |slot: &String| self.values.swapped(slot).or(self.effect.slots[slot].default.as_ref())?.animation();
        arguments.extend(
            draw.model.animation_slot.as_ref().and_then(playing).map(|name| format!("animation = {}", quoted(name))),
        );
        let parts: Vec<_> = draw.model.parts.iter().map(|part| quoted(part.spelling())).collect();
        arguments.extend((!parts.is_empty()).then(|| format!("parts = ({})", parts.join(", "))));
        let vector = |operands: &[Operand; 3]| operands.each_ref().map(|operand| self.values.operand(operand));
        for (key, operands, usual) in
            [("position", &draw.position, 0.0), ("rotation", &draw.rotation, 0.0), ("scale", &draw.scale, 1.0)]
        {
            if vector(operands) != [usual; 3] {
                arguments.push(format!("{key} = ({})", vector(operands).map(number).join(", ")));
            }
        }
        arguments
    }
}
