//! This module names the dialects, and tells from a file's words which of them it is written in.

use super::isf::signs;
use super::lex;
use super::toys::directives::OWN_DIRECTIVES;
use crate::diagnostic::File;
use crate::files::disk;
use crate::syntax::Tree;
use crate::syntax::token::{Kind, Tokens};

/// Any of these tells a shader of Bonzomatic's.
const BONZOMATIC_NAMES: [&str; 6] =
    ["fGlobalTime", "v2Resolution", "texFFT", "texFFTSmoothed", "texFFTIntegrated", "texPreviousFrame"];

/// Says whose conventions a shader follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Wgsl,
    ComputeToys,
    Shadertoy,
    Glslviewer,
    Isf,
    Bonzomatic,
    Unity,
    Shadplay,
    Wgshadertoy,
    WebgpuShaderToy,
    Glowberry,
}

impl Dialect {
    pub const ALL: [Self; 11] = [
        Self::Wgsl,
        Self::ComputeToys,
        Self::Shadertoy,
        Self::Glslviewer,
        Self::Isf,
        Self::Bonzomatic,
        Self::Unity,
        Self::Shadplay,
        Self::Wgshadertoy,
        Self::WebgpuShaderToy,
        Self::Glowberry,
    ];

    /// Returns the name that `--dialect` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Wgsl => "wgsl",
            Self::ComputeToys => "compute-toys",
            Self::Shadertoy => "shadertoy",
            Self::Glslviewer => "glslviewer",
            Self::Isf => "isf",
            Self::Bonzomatic => "bonzomatic",
            Self::Unity => "unity",
            Self::Shadplay => "shadplay",
            Self::Wgshadertoy => "wgshadertoy",
            Self::WebgpuShaderToy => "webgpu-shader-toy",
            Self::Glowberry => "glowberry",
        }
    }

    /// Returns the line that `--help` shows beside the name.
    pub fn description(self) -> &'static str {
        match self {
            Self::Wgsl => "An effect, or plain WGSL",
            Self::ComputeToys => "compute.toys and wgpu-compute-toy",
            Self::Shadertoy => "GLSL with `mainImage`: one file, a folder of tabs, or exported JSON",
            Self::Glslviewer => "GLSL with `main` and loose uniforms",
            Self::Isf => "The Interactive Shader Format: GLSL under a JSON header",
            Self::Bonzomatic => "GLSL with `fGlobalTime`, `v2Resolution` or `texFFT`",
            Self::Unity => "A Unity shader: ShaderLab, with programs in HLSL",
            Self::Shadplay => "WGSL with Bevy's `#import` lines",
            Self::Wgshadertoy => "WGSL with `main_image`, or a .wgs file",
            Self::WebgpuShaderToy => "WGSL with `fragmentMain` and an undeclared `inputs`",
            Self::Glowberry => "WGSL that uses `iTime` or `iResolution` without declaring it",
        }
    }

    /// Tells whether its code is GLSL or HLSL, and not WGSL.
    pub fn is_c_like(self) -> bool {
        matches!(self, Self::Shadertoy | Self::Glslviewer | Self::Isf | Self::Bonzomatic | Self::Unity)
    }

    /// Returns `None` for a file that gives no sign of being a whole shader, such as an include.
    pub fn of(file: &File) -> Option<Self> {
        if is_export(file) {
            return Some(Self::Shadertoy);
        }
        if disk::has_ending(&file.path, "wgs") {
            return Some(Self::Wgshadertoy);
        }
        let words = Words::of(file);
        if words.is_shaderlab() {
            return Some(Self::Unity);
        }
        if words.has_pair("#", &["import"]) {
            return words.has_fragment_stage().then_some(Self::Shadplay);
        }
        words.wgsl_dialect().or_else(|| words.glsl_dialect())
    }

    /// Guesses where [`Self::of`] cannot tell, since the user has asked for this file.
    pub fn likeliest(file: &File) -> Self {
        let is_glsl = disk::GLSL_ENDINGS.iter().chain(&["json"]).any(|ending| disk::has_ending(&file.path, ending));
        let by_ending = if is_glsl { Self::Shadertoy } else { Self::Wgsl };
        Self::of(file).unwrap_or(if disk::has_ending(&file.path, "shader") { Self::Unity } else { by_ending })
    }
}

/// Returns whether the file is JSON from Shadertoy, rather than a preset or a sidecar.
pub fn is_export(file: &File) -> bool {
    disk::has_ending(&file.path, "json") && file.text.contains("\"renderpass\"")
}

/// Holds the tokens of a text whose language is not known yet, without its comments.
struct Words<'a> {
    text: &'a str,
    words: Vec<&'a str>,
}

impl<'a> Words<'a> {
    fn of(file: &'a File) -> Self {
        let text: &str = &file.text;
        // Block comments nest in WGSL, and do not in GLSL.
        let words = if disk::has_ending(&file.path, "wgsl") {
            Tokens::new(text).filter(|token| token.kind != Kind::Comment).map(|token| &text[token.range]).collect()
        } else {
            lex::words(text).collect()
        };
        Self { text, words }
    }

    fn has(&self, word: &str) -> bool {
        self.words.contains(&word)
    }

    /// Returns whether `first` is ever followed by one of `seconds`.
    fn has_pair(&self, first: &str, seconds: &[&str]) -> bool {
        self.words.array_windows().any(|[a, b]| *a == first && seconds.contains(b))
    }

    fn is_shaderlab(&self) -> bool {
        matches!(self.words[..], [first, name, ..] if first.eq_ignore_ascii_case("Shader") && name.starts_with('"'))
    }

    fn has_fragment_stage(&self) -> bool {
        self.has_pair("@", &["fragment"])
    }

    fn uses_without_global(&self, name: &str) -> bool {
        self.has(name) && Tree::parse(self.text).declaration(name).is_none()
    }

    /// Unlike [`Self::uses_without_global`], this counts a local, a parameter or a member as a declaration.
    fn uses_without_declaring(&self, name: &str) -> bool {
        self.has(name) && !self.has_pair(name, &[":", "="]) && !self.has_pair("fn", &[name])
    }

    fn wgsl_dialect(&self) -> Option<Dialect> {
        if self.has_fragment_stage() {
            return Some(self.fragment_dialect());
        }
        // Old shaders spell the attribute as `@stage(compute)`.
        if self.has_pair("@", &["compute"]) || self.has_pair("(", &["compute"]) {
            let is_toy = self.has_pair("#", &OWN_DIRECTIVES)
                || !self.has("texture_storage_2d") && self.uses_without_global("screen");
            return Some(if is_toy { Dialect::ComputeToys } else { Dialect::Wgsl });
        }
        self.has_pair("fn", &["main_image"]).then_some(Dialect::Wgshadertoy)
    }

    fn fragment_dialect(&self) -> Dialect {
        let lacks_inputs = || self.uses_without_global("inputs") && !self.has_pair("@", &["group"]);
        let lacks_uniforms = || ["iTime", "iResolution"].iter().any(|name| self.uses_without_declaring(name));
        if self.has_pair("fn", &["fragmentMain"]) && lacks_inputs() {
            Dialect::WebgpuShaderToy
        } else if !self.has_pair("#", &["include"]) && lacks_uniforms() {
            Dialect::Glowberry
        } else {
            Dialect::Wgsl
        }
    }

    /// VEDA's shaders have a JSON header too, but with none of the keys or names that only ISF has.
    fn is_isf(&self) -> bool {
        let has_header = signs::find_header(self.text).map(|header| &self.text[header]).is_some_and(|header| {
            signs::OWN_KEYS.iter().any(|key| header.contains(key)) || self.has("RENDERSIZE") || self.has("TIME")
        });
        // A shader from Shadertoy keeps its `mainImage`, and gains a `main`.
        let is_ported = self.has_pair("void", &["main"]) || !self.has("mainImage");
        (has_header || self.has("isf_FragNormCoord") && self.has_pair("void", &["main"])) && is_ported
    }

    fn glsl_dialect(&self) -> Option<Dialect> {
        if self.has("isf_vertShaderInit") && !self.has("gl_FragColor") {
            return None;
        }
        if self.is_isf() {
            return Some(Dialect::Isf);
        }
        if self.has_pair("void", &["mainImage", "mainSound", "mainCubemap"]) || self.has_pair("define", &["mainImage"])
        {
            return Some(Dialect::Shadertoy);
        }
        if !self.has_pair("void", &["main"]) {
            return None;
        }
        // A port to or from Bonzomatic has the other host's names only as macros.
        if BONZOMATIC_NAMES.iter().any(|name| self.has(name) && !self.has_pair("define", &[name])) {
            return Some(Dialect::Bonzomatic);
        }
        if self.has_pair("#", &["iChannel0", "iUniform", "iKeyboard"]) || self.has("iResolution") {
            return Some(Dialect::Shadertoy);
        }
        // A vertex shader is no whole effect.
        (!self.has("gl_Position")).then_some(Dialect::Glslviewer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dialect_is_told_from_the_words_of_a_file() {
        for (name, text, dialect) in [
            ("a.wgsl", "@fragment fn main() {}", Some(Dialect::Wgsl)),
            ("a.wgsl", "@fragment fn main() { _ = iTime; }", Some(Dialect::Glowberry)),
            ("a.wgsl", "@fragment fn main() { let iTime = 1; }", Some(Dialect::Wgsl)),
            ("a.wgsl", "@fragment fn fragmentMain() { _ = inputs.time; }", Some(Dialect::WebgpuShaderToy)),
            ("a.wgsl", "@compute fn main() { _ = screen; }", Some(Dialect::ComputeToys)),
            ("a.wgsl", "var<private> screen: f32; @compute fn main() { _ = screen; }", Some(Dialect::Wgsl)),
            ("a.wgsl", "#import a::b\n@fragment fn main() {}", Some(Dialect::Shadplay)),
            ("a.wgsl", "#import a::b\nfn main_image() {}", None),
            ("a.wgsl", "fn main_image() {}", Some(Dialect::Wgshadertoy)),
            ("a.wgsl", "/* /* */ @fragment */ fn helper() {}", None),
            ("a.glsl", "void mainImage(out vec4 c, vec2 p) {}", Some(Dialect::Shadertoy)),
            ("a.frag", "void main() { iResolution; }", Some(Dialect::Shadertoy)),
            ("a.frag", "void main() {}", Some(Dialect::Glslviewer)),
            ("a.fs", "// a\n/*{ \"INPUTS\": [ */ void mainImage() {} void main() {}", Some(Dialect::Isf)),
            ("a.fs", "/*{ \"CREDIT\": \"\" }*/ void mainImage(out vec4 c, vec2 p) {}", Some(Dialect::Shadertoy)),
            ("a.frag", "/*{ \"pixelRatio\": 1 }*/ void main() {}", Some(Dialect::Glslviewer)),
            ("a.vs", "void main() { isf_vertShaderInit(); isf_FragNormCoord; }", None),
            ("a.glsl", "uniform float fGlobalTime; void main() {}", Some(Dialect::Bonzomatic)),
            ("a.glsl", "#define fGlobalTime u_time\nvoid main() {}", Some(Dialect::Glslviewer)),
            ("a.shader", "// a\nshader \"a\" { GLSLPROGRAM void main() {} ENDGLSL }", Some(Dialect::Unity)),
            ("a.shader", "shader_type canvas_item; void fragment() {}", None),
            ("a.glsl", "void main() { gl_Position = vec4(0); }", None),
        ] {
            assert_eq!(Dialect::of(&File::new(name, text)), dialect, "{text}");
        }
    }
}
