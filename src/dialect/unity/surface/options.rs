//! This module reads `#pragma surface FUNCTION MODEL OPTIONS…`.

use crate::diagnostic::{Diagnostic, File, Origin, Place};
use crate::dialect::lex::Token;

/// These say how Unity should build or light its variants, and change nothing in a likeness.
const IGNORED: &str = "addshadow approxview dithercrossfade dualforward exclude_path finalgbuffer finalprepass halfasview \
    interpolateview nodirlightmap nodynlightmap nofog noinstancing nolightmap nolppv nometa noshadowmask novertexlights \
    softvegetation tessphong";
const KNOWN: &str =
    "alpha alphatest decal finalcolor fullforwardshadows keepalpha noambient noforwardadd noshadow tessellate vertex";

/// Says how the surface's colour joins the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Transparency {
    #[default]
    Opaque,
    Fade,
    /// The diffuse light fades, and reflections stay.
    Premultiplied,
    Additive,
}

#[derive(Clone)]
pub struct Surface {
    /// This is the `#pragma`, from the word `surface` on.
    pub place: Place,
    pub function: Token,
    /// The lighting function is called `Lighting` and then this.
    pub model: Token,
    pub vertex: Option<Token>,
    pub final_color: Option<Token>,
    pub transparency: Transparency,
    /// This names the number below which an alpha leaves a pixel out.
    pub alpha_test: Option<Token>,
    /// These are the options that have no value, such as `noambient`.
    flags: Vec<Token>,
}

impl Surface {
    /// `words` start with `surface`.
    pub fn read(words: &[Token], warnings: &mut Vec<Diagnostic>) -> Result<Self, Diagnostic> {
        let place = words[0].place.file.place(words[0].place.range.start..words[words.len() - 1].place.range.end);
        let [_, function, model, rest @ ..] = words else {
            let problem = place.error("`#pragma surface` needs a function and a lighting model");
            return Err(problem.note("as in `#pragma surface surf Standard`"));
        };
        let mut surface = Self {
            place,
            function: function.clone(),
            model: model.clone(),
            vertex: None,
            final_color: None,
            transparency: Transparency::Opaque,
            alpha_test: None,
            flags: Vec::new(),
        };
        let mut rest = rest;
        while let Some(option) = rest.split_off_first() {
            let has_value = rest.first().is_some_and(|colon| colon.is(":"));
            let value =
                if has_value { rest.split_off(..rest.len().min(2)).and_then(|taken| taken.get(1)) } else { None };
            warnings.extend(surface.set(option, value));
        }
        Ok(surface)
    }

    /// Returns a warning if the option is not followed.
    fn set(&mut self, option: &Token, value: Option<&Token>) -> Option<Diagnostic> {
        let is_physical = self.model.text.starts_with("Standard");
        match (&*option.text, value.map(|value| &*value.text)) {
            ("vertex", Some(_)) => self.vertex = value.cloned(),
            ("finalcolor", Some(_)) => self.final_color = value.cloned(),
            ("alphatest", Some(_)) => self.alpha_test = value.cloned(),
            ("alpha", None | Some("auto")) if is_physical => self.transparency = Transparency::Premultiplied,
            ("alpha", Some("premul")) => self.transparency = Transparency::Premultiplied,
            ("alpha", None | Some("auto" | "blend" | "fade")) | ("decal", Some("blend")) => {
                self.transparency = Transparency::Fade
            }
            ("decal", Some("add")) => self.transparency = Transparency::Additive,
            ("fullforwardshadows" | "keepalpha" | "noambient" | "noforwardadd" | "noshadow", None) => {
                self.flags.push(option.clone())
            }
            ("tessellate", Some(_)) => {
                return Some(
                    option.place.clone().warning("WebGPU has no tessellation, so the mesh keeps its own vertices"),
                );
            }
            (name, _) if IGNORED.split(' ').any(|known| known == name) => {}
            (name, value) => {
                let written = value.map_or_else(|| name.to_owned(), |value| format!("{name}:{value}"));
                let problem = option.place.clone().warning(format!("a surface shader has no option `{written}`"));
                return Some(
                    problem.suggest(name, KNOWN.split(' ').chain(IGNORED.split(' ')).filter(|known| *known != name)),
                );
            }
        }
        None
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|given| given.is(flag))
    }

    /// Returns code of ours as a stand-in, whose problems are reported at the `#pragma`.
    pub(super) fn generated(&self, text: String) -> Place {
        let origin = Origin { start: 0, place: self.place.clone(), is_copy: false };
        let file = File::translated("<surface>", text, vec![origin]);
        file.place(0..file.text.len())
    }
}
