//! This module writes a pass's render state in ShaderLab. What follows a parameter follows a property there.

use anyhow::Result;

use super::host::UnityHost;
use super::properties::{Properties, Property, label_of};
use crate::dialect::UnityEnum;
use crate::effect::{BlendMode, ColorMask, Keyword, KeywordOperand, Operand, RenderState};

/// Returns the factors for the source and the target, of the colour and then of alpha.
fn factors(mode: BlendMode) -> [&'static str; 4] {
    match mode {
        BlendMode::None => ["One", "Zero", "One", "Zero"],
        BlendMode::Alpha => ["SrcAlpha", "OneMinusSrcAlpha", "One", "OneMinusSrcAlpha"],
        BlendMode::Premultiplied => ["One", "OneMinusSrcAlpha", "One", "OneMinusSrcAlpha"],
        BlendMode::Add => ["One"; 4],
        BlendMode::Multiply => ["DstColor", "Zero", "DstAlpha", "Zero"],
    }
}

impl UnityHost<'_> {
    /// Returns the field for a value of an enum. If a parameter chooses it, that is a property, whose name ends in `role`.
    fn member(&self, chooser: &Operand, role: &str, known: UnityEnum, word: &str) -> Result<String> {
        let effect = self.export.effect;
        let Some(parameter) = chooser.parameter().filter(|_| !self.export.bakes).map(|name| &effect.parameters[name])
        else {
            return Ok(word.into());
        };
        let wanted = format!("{} {role}", parameter.name);
        let make = |name: &str| {
            let property = Property::new(name, &label_of(&wanted), "Float", known.number_of(word).unwrap_or(0));
            let property = property.with(&format!("[Enum(UnityEngine.Rendering.{known:?})] "));
            Properties::describing(effect, parameter, Property { declaration: String::new(), ..property })
        };
        Ok(format!("[{}]", self.properties.borrow_mut().get_or(&format!("state {wanted}"), &wanted, make)?))
    }

    fn keyword<K: Keyword>(&self, operand: &KeywordOperand<K>, known: UnityEnum) -> Result<String> {
        let chosen = self.export.values.keyword(operand);
        let member = known.members().iter().find(|member| K::parse(member.label) == Some(chosen));
        let word = match member.and_then(|member| member.spellings.first()) {
            Some(word) => (*word).to_owned(),
            // A colour mask is spelled by its channels.
            None => chosen.word().replace("none", "0").to_uppercase(),
        };
        self.member(&operand.index, "", known, &word)
    }

    /// Returns the field for a number: a property, or `fixed`.
    fn number(&self, operand: &Operand, fixed: impl ToString) -> Result<String> {
        let (Operand::Parameter(name) | Operand::Chosen(name, _)) = operand else { return Ok(fixed.to_string()) };
        let value = self.parameter(&self.export.effect.parameters[name])?;
        Ok(if value.starts_with('_') && !value.contains('.') { format!("[{value}]") } else { fixed.to_string() })
    }

    /// Returns the lines of a pass's state, less what Unity has by default.
    pub fn state(&self, state: &RenderState) -> Result<String> {
        let values = self.export.values;
        let mut lines = Vec::new();
        if state.may_blend() {
            let roles = ["source", "target", "alpha source", "alpha target"];
            let fields = roles.iter().zip(factors(values.keyword(&state.blend)));
            let fields = fields.map(|(role, word)| self.member(&state.blend.index, role, UnityEnum::BlendMode, word));
            let fields: Vec<_> = fields.collect::<Result<_>>()?;
            let [color, alpha] = [fields[..2].join(" "), fields[2..].join(" ")];
            lines.push(if color == alpha { format!("Blend {color}") } else { format!("Blend {color}, {alpha}") });
        }
        lines.push(format!("Cull {}", self.keyword(&state.cull, UnityEnum::CullMode)?));
        let test = state.depth.as_ref().map(|depth| self.keyword(&depth.test, UnityEnum::CompareFunction));
        lines.push(format!("ZTest {}", test.transpose()?.unwrap_or("Always".into())));
        let writes = if values.writes_depth(state) { "On" } else { "Off" };
        let switch = state.depth.as_ref().and_then(|depth| depth.write.as_ref());
        lines.push(format!("ZWrite {}", switch.map_or(Ok(writes.into()), |switch| self.number(switch, writes))?));
        if !state.color_mask.is_always(ColorMask::Rgba) {
            lines.push(format!("ColorMask {}", self.keyword(&state.color_mask, UnityEnum::ColorWriteMask)?));
        }
        lines.retain(|line| !matches!(&**line, "Cull Back" | "ZTest LEqual" | "ZWrite On"));
        if let Some(stencil) = &state.stencil {
            lines.push("Stencil {".into());
            for (word, byte) in
                [("Ref", &stencil.reference), ("ReadMask", &stencil.read_mask), ("WriteMask", &stencil.write_mask)]
            {
                lines.push(format!("    {word} {}", self.number(byte, values.count(byte).min(255))?));
            }
            lines.push(format!("    Comp {}", self.keyword(&stencil.compare, UnityEnum::CompareFunction)?));
            for (word, operation) in [("Pass", &stencil.pass), ("Fail", &stencil.fail), ("ZFail", &stencil.depth_fail)]
            {
                lines.push(format!("    {word} {}", self.keyword(operation, UnityEnum::StencilOp)?));
            }
            lines.push("}".into());
        }
        Ok(lines.into_iter().map(|line| line + "\n").collect())
    }
}
