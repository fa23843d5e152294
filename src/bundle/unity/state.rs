//! This module writes a pass's render state in ShaderLab. What follows a parameter follows a property there.

use anyhow::Result;

use super::host::UnityHost;
use super::properties::{Properties, Property, label_of};
use crate::dialect::UnityEnum;
use crate::effect::{Blend, BlendMode, ColorMask, Keyword, KeywordOperand, Operand, RenderState, StencilFace};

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

    fn blend(&self, blend: &Blend) -> Result<Vec<String>> {
        let command = |word: &str, fields: Vec<String>| {
            let (color, alpha) = fields.split_at(fields.len() / 2);
            let parts = if color == alpha { vec![color.join(" ")] } else { vec![color.join(" "), alpha.join(" ")] };
            format!("{word} {}", parts.join(", "))
        };
        Ok(match blend {
            Blend::Mode(mode) => {
                let roles = ["source", "target", "alpha source", "alpha target"];
                let fields = roles.iter().zip(factors(self.export.values.keyword(mode)));
                let fields = fields.map(|(role, word)| self.member(&mode.index, role, UnityEnum::BlendMode, word));
                vec![command("Blend", fields.collect::<Result<_>>()?)]
            }
            Blend::Equations(equations) => {
                let factors = equations.iter().flat_map(|equation| [&equation.source, &equation.destination]);
                let factors = factors.map(|factor| self.keyword(factor, UnityEnum::BlendMode));
                let operations = equations.iter().map(|equation| self.keyword(&equation.operation, UnityEnum::BlendOp));
                vec![
                    command("Blend", factors.collect::<Result<_>>()?),
                    command("BlendOp", operations.collect::<Result<_>>()?),
                ]
            }
        })
    }

    fn stencil_face(&self, face: &StencilFace) -> Result<[String; 4]> {
        let operation = |operand| self.keyword(operand, UnityEnum::StencilOp);
        let compare = self.keyword(&face.compare, UnityEnum::CompareFunction)?;
        Ok([compare, operation(&face.pass)?, operation(&face.fail)?, operation(&face.depth_fail)?])
    }

    /// Returns the lines of a pass's state, less what Unity has by default.
    pub fn state(&self, state: &RenderState) -> Result<String> {
        let values = self.export.values;
        let mut lines = Vec::new();
        if state.may_blend() {
            lines.extend(self.blend(&state.blend)?);
        }
        lines.push(format!("Cull {}", self.keyword(&state.cull, UnityEnum::CullMode)?));
        let test = state.depth.as_ref().map(|depth| self.keyword(&depth.test, UnityEnum::CompareFunction));
        lines.push(format!("ZTest {}", test.transpose()?.unwrap_or("Always".into())));
        let writes = if values.writes_depth(state) { "On" } else { "Off" };
        let switch = state.depth.as_ref().and_then(|depth| depth.write.as_ref());
        lines.push(format!("ZWrite {}", switch.map_or(Ok(writes.into()), |switch| self.number(switch, writes))?));
        if let Some(depth) = &state.depth {
            let [slope, steps] = [&depth.slope_bias, &depth.bias].map(|bias| self.number(bias, values.operand(bias)));
            lines.push(format!("Offset {}, {}", slope?, steps?));
        }
        if !state.color_mask.is_always(ColorMask::Rgba) {
            lines.push(format!("ColorMask {}", self.keyword(&state.color_mask, UnityEnum::ColorWriteMask)?));
        }
        lines.retain(|line| {
            !matches!(&**line, "Cull Back" | "ZTest LEqual" | "ZWrite On" | "Offset 0, 0" | "BlendOp Add")
        });
        if let Some(stencil) = &state.stencil {
            lines.push("Stencil {".into());
            for (word, byte) in
                [("Ref", &stencil.reference), ("ReadMask", &stencil.read_mask), ("WriteMask", &stencil.write_mask)]
            {
                lines.push(format!("    {word} {}", self.number(byte, values.count(byte).min(255))?));
            }
            let [front, back] = [self.stencil_face(&stencil.front)?, self.stencil_face(&stencil.back)?];
            let sides = if front == back { vec![("", front)] } else { vec![("Front", front), ("Back", back)] };
            for (side, fields) in sides {
                let commands = ["Comp", "Pass", "Fail", "ZFail"].iter().zip(fields);
                lines.extend(commands.map(|(word, field)| format!("    {word}{side} {field}")));
            }
            lines.push("}".into());
        }
        Ok(lines.into_iter().map(|line| line + "\n").collect())
    }
}
