//! This module preprocesses a pass once for each combination of keywords that the panel can choose.

use std::collections::HashSet;
use std::rc::Rc;

use super::includes;
use super::keywords::{self, Switch};
use super::shaderlab::{Language, Property};
use super::subshader::{DrawnPass, LightMode};
use crate::diagnostic::Diagnostic;
use crate::dialect::c_like::PassCode;
use crate::dialect::files::{SourceFiles, whole};
use crate::dialect::lex::Token;
use crate::syntax::token::is_word;

const MAX_VARIANTS: usize = 16;
/// Every variant is translated at each save, so all of a shader's together get about this many bytes of code.
const VARIANT_BYTES: usize = 512 << 10;
/// These are Unity's keywords for a light's kind, which are also the names of the library's constants.
const LIGHT_KINDS: [&str; 3] = ["DIRECTIONAL", "POINT", "SPOT"];
const IS_DIRECTIONAL: &str = "USING_DIRECTIONAL_LIGHT";

pub struct Variant {
    pub code: PassCode,
    /// It is drawn while each of these switches has its value.
    pub conditions: Vec<(Rc<Switch>, usize)>,
    /// It is drawn only for lights of this kind.
    pub light_kind: Option<&'static str>,
}

/// Says whether the panel may switch keywords.
#[derive(Clone, Copy, PartialEq)]
pub enum Keywords {
    Switched,
    AtDefaults,
}

/// Holds what all the passes of a shader are preprocessed with.
pub struct Preprocessor<'a> {
    pub properties: &'a [&'a Property],
    pub defines: Vec<&'static str>,
    pub keywords: Keywords,
    pub pass_count: usize,
}

impl DrawnPass {
    pub fn has_shadows(&self) -> bool {
        let has = |name| self.pragmas.line(name).is_some();
        match self.light_mode {
            LightMode::ForwardBase => has("multi_compile_fwdbase") || has("multi_compile_fwdbase_fullshadows"),
            LightMode::ForwardAdd => has("multi_compile_fwdadd_fullshadows"),
            LightMode::Always | LightMode::Vertex => false,
        }
    }
}

impl Preprocessor<'_> {
    pub fn variants(&self, pass: &DrawnPass, files: &mut SourceFiles) -> Result<Vec<Variant>, Diagnostic> {
        let switches = keywords::switches(&pass.pragmas, self.properties);
        let defaults: Vec<usize> = switches.iter().map(|switch| switch.default).collect();
        let bytes_before = files.bytes();
        let is_added = pass.light_mode == LightMode::ForwardAdd;
        let first_kind = (is_added || pass.light_mode == LightMode::ForwardBase).then_some(LIGHT_KINDS[0]);
        let first = self.preprocess(pass, &switches, &defaults, first_kind, files)?;
        if switches.is_empty() && !is_added {
            return Ok(vec![Variant { code: first, conditions: Vec::new(), light_kind: None }]);
        }

        let opened = files.opened();
        let texts = pass.program.code.iter().map(|code| code.text());
        let tested = tested_words(texts.chain(opened.iter().map(|file| &*file.text)));
        let tests_kind = is_added && LIGHT_KINDS.iter().chain(&[IS_DIRECTIONAL]).any(|word| tested.contains(word));
        let kinds = if tests_kind { LIGHT_KINDS.map(Some).to_vec() } else { vec![None] };
        let room = VARIANT_BYTES / ((files.bytes() - bytes_before) * self.pass_count * kinds.len());
        let live = self.live_switches(&switches, &tested, room.min(MAX_VARIANTS), files);

        let mut combinations = vec![defaults.clone()];
        for &index in &live {
            let with = |chosen: &Vec<usize>, value| [&chosen[..index], &[value], &chosen[index + 1..]].concat();
            let values = 0..switches[index].keywords.len();
            combinations =
                combinations.iter().flat_map(|it| values.clone().map(move |value| with(it, value))).collect();
        }
        let mut first = Some(first);
        let mut codes = Vec::new();
        for (chosen, &kind) in combinations.iter().flat_map(|chosen| kinds.iter().map(move |kind| (chosen, kind))) {
            let code = match first.take_if(|_| *chosen == defaults && kind.or(first_kind) == first_kind) {
                Some(code) => code,
                None => self.preprocess(pass, &switches, chosen, kind.or(first_kind), files)?,
            };
            codes.push((code, chosen, kind));
        }
        let switches: Vec<_> = switches.into_iter().map(Rc::new).collect();
        let conditions =
            |chosen: &[usize]| live.iter().map(|&index| (switches[index].clone(), chosen[index])).collect();
        Ok(codes
            .into_iter()
            .map(|(code, chosen, light_kind)| Variant { code, conditions: conditions(chosen), light_kind })
            .collect())
    }

    /// Returns the indices of the switches that the code depends on, as far as `room` variants allow.
    fn live_switches(
        &self,
        switches: &[Switch],
        tested: &HashSet<&str>,
        room: usize,
        files: &mut SourceFiles,
    ) -> Vec<usize> {
        let mut count = 1;
        let mut live = Vec::new();
        for (index, switch) in switches.iter().enumerate().filter(|_| self.keywords == Keywords::Switched) {
            if !switch.keywords.iter().flatten().any(|keyword| tested.contains(&**keyword)) {
                continue;
            }
            if count * switch.keywords.len() <= room {
                count *= switch.keywords.len();
                live.push(index);
            } else if switch.is_property {
                let message =
                    format!("`{}` does not switch its keyword here, since the pass has too many variants", switch.name);
                files.warnings.push(switch.place.clone().warning(message).note("to switch it, edit its default"));
            }
        }
        live
    }

    fn preprocess(
        &self,
        pass: &DrawnPass,
        switches: &[Switch],
        chosen: &[usize],
        light_kind: Option<&str>,
        files: &mut SourceFiles,
    ) -> Result<PassCode, Diagnostic> {
        let place = &pass.program.place;
        let mut defines: Vec<&str> = self.defines.clone();
        defines.extend(keywords::defined(&pass.pragmas, switches, chosen).into_iter().map(|word| &*word.text));
        defines.extend(light_kind);
        defines.extend((light_kind == Some(LIGHT_KINDS[0])).then_some(IS_DIRECTIONAL));
        defines.extend(pass.has_shadows().then_some("STAND_IN_SHADOWS"));
        defines.extend(match pass.light_mode {
            LightMode::ForwardBase => {
                &["UNITY_PASS_FORWARDBASE", "LIGHTMAP_OFF", "LIGHTPROBE_SH", "UNITY_SHOULD_SAMPLE_SH"][..]
            }
            LightMode::ForwardAdd => &["UNITY_PASS_FORWARDADD"],
            LightMode::Always | LightMode::Vertex => &[],
        });
        let mut code = PassCode::with_includes(includes::resolve);
        for name in defines.into_iter().collect::<HashSet<_>>() {
            code.define(name, "1", place)?;
        }
        if pass.program.language == Language::Cg {
            code.add(&whole(&includes::preamble()), files, 0)?;
        }
        for part in &pass.program.code {
            files.count(part.range.len(), place)?;
            code.add(part, files, 0)?;
        }
        if let Some((surface, kind)) = &pass.surface {
            code.add(&surface.stages(*kind, &code)?, files, 0)?;
        }
        upgrade_projections(&mut code.tokens);
        Ok(code)
    }
}

/// Unity rewrites `mul(UNITY_MATRIX_MVP, v)` as `UnityObjectToClipPos(v)`. The two round differently, so passes that
/// mixed them would not agree on their depth.
fn upgrade_projections(tokens: &mut Vec<Token>) {
    const OLD: [&str; 9] = ["mul", "(", "mul", "(", "unity_MatrixVP", ",", "unity_ObjectToWorld", ")", ","];
    let is_old = |run: &[Token]| run.iter().zip(OLD).all(|(token, text)| token.is(text));
    let mut is_dropped = vec![false; tokens.len()];
    for start in 0..tokens.len().saturating_sub(OLD.len()) {
        if is_old(&tokens[start..]) {
            tokens[start].text = "UnityObjectToClipPos".into();
            is_dropped[start + 2..start + OLD.len()].fill(true);
        }
    }
    let mut is_dropped = is_dropped.into_iter();
    tokens.retain(|_| is_dropped.next() == Some(false));
}

/// Returns the words of the texts, but for those of their `#pragma` lines.
fn tested_words<'a>(texts: impl Iterator<Item = &'a str>) -> HashSet<&'a str> {
    let lines = texts.flat_map(|text| text.split(['\n', '\r'])).filter(|line| !line.contains("pragma"));
    lines.flat_map(|line| line.split(|c| !is_word(c))).collect()
}
