//! This module writes the HLSL for a pass that has no program, from commands such as `Material` and `SetTexture`.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::shaderlab::{Language, LegacyCommand, Pass, Program};
use crate::diagnostic::{Diagnostic, File, Origin};
use crate::dialect::lex::{Kind, Token};

/// No real command has nearly this many bytes.
const LONGEST_COMMAND: usize = 500;

#[derive(Default)]
struct Writer {
    uniforms: BTreeSet<String>,
    /// These statements set the material's colours, in the vertex stage.
    material: String,
    /// These statements change `previous`, in the fragment stage.
    stages: String,
    alpha_test: String,
    is_lit: bool,
}

pub fn program(pass: &Pass) -> Result<Program, Diagnostic> {
    let mut writer = Writer::default();
    for command in &pass.state.legacy {
        writer
            .command(command)
            .ok_or_else(|| command.name.error(format!("cannot read this `{}`", command.name.text)))?;
    }
    let Writer { uniforms, material, stages, alpha_test, is_lit } = writer;
    let uniforms: String = uniforms.into_iter().collect();
    let lit = "float3 sky = UNITY_LIGHTMODEL_AMBIENT.rgb;
        float3 direct = ShadeVertexLights(v.vertex, v.normal) - sky;
        color = float4(emission.rgb + ambient.rgb * sky + diffuse.rgb * direct, diffuse.a);";
    let lit = if is_lit { lit } else { "" };
    let text = format!(
        "#pragma vertex vert
        #pragma fragment frag
        #include \"UnityCG.cginc\"
        {uniforms}
        struct Varyings {{ float4 pos : SV_POSITION; float4 color : COLOR; float2 uv : TEXCOORD0; }};
        Varyings vert(appdata_full v) {{
            float4 color = v.color, diffuse = 0, ambient = 0, emission = 0;
            {material} {lit}
            Varyings result = {{ UnityObjectToClipPos(v.vertex), saturate(color), v.texcoord.xy }};
            return result;
        }}
        float4 frag(Varyings pixel) : SV_Target {{
            float4 primary = pixel.color, previous = primary, texel = 1, constantColor = 1;
            {stages} {alpha_test}
            return previous;
        }}"
    );
    let origin = Origin { start: 0, place: pass.place.clone(), is_copy: false };
    let file = File::translated(&pass.place.file.path, text, vec![origin]);
    Ok(Program { language: Language::Cg, place: pass.place.clone(), code: vec![file.place(0..file.text.len())] })
}

fn is(token: &Token, word: &str) -> bool {
    token.text.eq_ignore_ascii_case(word)
}

impl Writer {
    fn command(&mut self, LegacyCommand { name, tokens }: &LegacyCommand) -> Option<()> {
        let mut rest = Some(&tokens[..])
            .filter(|tokens| tokens.iter().map(|token| token.text.len()).sum::<usize>() <= LONGEST_COMMAND)?;
        match &*name.text.to_lowercase() {
            "lighting" => self.is_lit = !is(rest.first()?, "Off") && !is(rest.first()?, "False"),
            "color" => {
                let color = self.value(&mut rest)?;
                write!(self.material, "color = {color};").ok()?;
            }
            "colormaterial" if is(rest.first()?, "Emission") => self.material += "emission = v.color;",
            "colormaterial" => self.material += "diffuse = v.color; ambient = v.color;",
            "material" => {
                while let Some(part) = rest.split_off_first() {
                    let value = self.value(&mut rest)?;
                    if ["Diffuse", "Ambient", "Emission"].iter().any(|known| is(part, known)) {
                        write!(self.material, "{} = {value};", part.text.to_lowercase()).ok()?;
                    }
                }
            }
            "alphatest" => {
                let operators = [
                    ("Greater", ">"),
                    ("GEqual", ">="),
                    ("Less", "<"),
                    ("LEqual", "<="),
                    ("Equal", "=="),
                    ("NotEqual", "!="),
                ];
                let word = rest.split_off_first()?;
                self.alpha_test = match operators.iter().find(|(name, _)| is(word, name)) {
                    Some((_, operator)) => {
                        format!("if (!(previous.a {operator} {}.x)) discard;", self.value(&mut rest)?)
                    }
                    None => String::new(),
                };
            }
            "settexture" => self.texture_stage(rest)?,
            _ => {}
        }
        Some(())
    }

    /// Takes a number, numbers in brackets or a property, and returns it as a `float4`.
    fn value(&mut self, rest: &mut &[Token]) -> Option<String> {
        let first = rest.split_off_first()?;
        if first.kind == Kind::Number {
            return Some(format!("((float4){})", first.text));
        }
        let close = rest.iter().position(|token| token.is(")") || token.is("]"))?;
        let inside: String = rest.split_off(..=close)?[..close].iter().map(|token| &*token.text).collect();
        if first.is("[") {
            self.uniforms.insert(format!("float4 {inside};"));
            return Some(inside);
        }
        first.is("(").then(|| format!("float4({inside}{})", if inside.matches(',').count() == 2 { ", 1" } else { "" }))
    }

    fn texture_stage(&mut self, tokens: &[Token]) -> Option<()> {
        let [_, name, _, rest @ ..] = tokens else { return None };
        let name = &name.text;
        let mut rest = rest;
        self.uniforms.insert(format!("sampler2D {name}; float4 {name}_ST;"));
        let mut combined = "texel * previous".to_owned();
        while let Some(word) = rest.split_off_first() {
            if is(word, "combine") {
                let length =
                    rest.iter().position(|it| is(it, "constantColor") || is(it, "matrix")).unwrap_or(rest.len());
                combined = match rest.split_off(..length)?.split(|token| token.is(",")).collect::<Vec<_>>()[..] {
                    [color, alpha] => format!("float4(({}).rgb, ({}).a)", combiner(color)?, combiner(alpha)?),
                    [both] => combiner(both)?,
                    _ => return None,
                };
            } else if is(word, "matrix") {
                rest.split_off(..3)?;
            } else {
                let color = self.value(&mut rest)?;
                write!(self.stages, "constantColor = {color};").ok()?;
            }
        }
        write!(self.stages, "texel = tex2D({name}, TRANSFORM_TEX(pixel.uv, {name})); previous = saturate({combined});")
            .ok()
    }
}

/// Translates what follows `combine`, such as `texture lerp (constant) previous DOUBLE`.
fn combiner(mut rest: &[Token]) -> Option<String> {
    let mut value = source(&mut rest)?;
    while let Some(word) = rest.split_off_first() {
        value = match &*word.text.to_lowercase() {
            "double" => format!("({value} * 2)"),
            "quad" => format!("({value} * 4)"),
            "lerp" => {
                rest.split_off_first()?;
                let share = source(&mut rest)?;
                rest.split_off_first()?;
                format!("lerp({}, {value}, {share}.a)", source(&mut rest)?)
            }
            "+" if rest.first()?.is("-") => {
                rest.split_off_first();
                format!("({value} + {} - 0.5)", source(&mut rest)?)
            }
            operator @ ("*" | "+" | "-") => format!("({value} {operator} {})", source(&mut rest)?),
            _ => return None,
        };
    }
    Some(value)
}

fn source(rest: &mut &[Token]) -> Option<String> {
    let name = match &*rest.split_off_first()?.text.to_lowercase() {
        "one" => {
            rest.split_off_first()?;
            return Some(format!("(1 - {})", source(rest)?));
        }
        "previous" => "previous",
        "primary" => "primary",
        "texture" => "texel",
        "constant" => "constantColor",
        _ => return None,
    };
    let takes_alpha = rest.first().is_some_and(|next| is(next, "alpha"));
    Some(if takes_alpha { rest.split_off_first().map(|_| format!("{name}.aaaa"))? } else { name.to_owned() })
}
