//! This module translates the passes of a shader one by one, and gives each its entry point.

use super::channel::{ChannelSource, Filter};
use super::grammar::Grammar;
use super::module::{Section, WgslModule, reference};
use super::parse;
use super::pass::GlslPass;
use super::preprocess::PassCode;
use super::syntax::Commented;
use super::translator::{Parameter, Translated, Translator};
use super::types::Type;
use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::lex::Token;
use crate::dialect::output::WgslOutput;

/// Writes the passes, which run in this order, and returns warnings.
pub fn translate(
    passes: Vec<(GlslPass, PassCode)>,
    start: &Place,
    output: &mut WgslOutput,
) -> Translated<Vec<Diagnostic>> {
    let mut module = WgslModule::new(passes.iter().flat_map(|(_, code)| code.words()).collect(), start.clone());
    for (pass, _) in &passes {
        let Some(target) = &pass.target else { continue };
        let mut readers = passes.iter().flat_map(|(reader, _)| reader.channels.values());
        let has_mips =
            readers.any(|read| read.source == ChannelSource::Buffer(target.clone()) && read.filter == Filter::Mipmap);
        let annotation = format!("@buffer({}{})", pass.buffer, if has_mips { ", mips" } else { "" });
        module.bind(target, "texture_2d<f32>", &annotation, None);
    }
    for (pass, code) in passes {
        let mut items = parse::items(code.tokens, Grammar::Glsl, &pass.place)?;
        let mut translator = Translator::new(&mut module, &pass);
        translator.keep_opening_comments(&mut items[0]);
        for item in &items {
            translator.item(item)?;
        }
        translator.entry_point()?;
    }
    module.link(output)
}

impl Translator<'_, &GlslPass> {
    /// Keeps the comments that open a file at the top, unless they are about its first declaration.
    fn keep_opening_comments<T>(&mut self, first: &mut Commented<T>) {
        let count = first.detached_comments();
        let comments: Vec<Token> = first.above.drain(..count).collect();
        self.comments(&comments);
        self.module.add(Section::Credits, std::mem::take(&mut self.lines));
    }

    /// Returns the reference to the user's `main` or `mainImage`.
    fn main_function(&self) -> Translated<String> {
        let image_parameters =
            [Parameter { ty: Type::floats(4), is_out: true }, Parameter { ty: Type::floats(2), is_out: false }];
        let (names, parameters, wanted): (&[&str], &[Parameter], _) = if self.pass.has_main {
            (&["main"], &[], "void main()")
        } else {
            (&["mainImage", "mainImage_"], &image_parameters, "void mainImage(out vec4 fragColor, in vec2 fragCoord)")
        };
        let mut overloads = names.iter().filter_map(|&name| self.functions.get(name)).flatten();
        match overloads.find(|signature| signature.parameters == parameters) {
            Some(main) => Ok(reference(main.item)),
            None => Err(self.pass.place.clone().error(format!("there is no `{wanted}`"))),
        }
    }

    fn entry_point(&mut self) -> Translated {
        let pass = self.pass;
        let position = self.module.fresh("position");
        let color = self.module.fresh("pixel_color");
        let main = self.main_function()?;
        self.place = pass.place.clone();
        let (call, result) = if pass.has_main {
            let result = self.color.clone().filter(|color| color.ty == Type::floats(4));
            let missing = || pass.place.clone().error("`main` sets neither `gl_FragColor` nor an `out vec4`");
            (vec![format!("{main}();")], result.ok_or_else(missing)?.text)
        } else {
            let call = format!("{main}(&{color}, {});", self.pixel());
            (vec![format!("var {color} = vec4f(0.0, 0.0, 0.0, 1.0);"), call], color)
        };
        let (inside, ()) = self.capture_lines(|translator| {
            for line in std::mem::take(&mut translator.inputs) {
                translator.line(line);
            }
            translator.lines.append(&mut translator.start);
            for line in call {
                translator.line(line);
            }
            translator.line(match (&pass.target, pass.blends) {
                (Some(_), _) => format!("return {result};"),
                (None, true) => format!("return saturate({result});"),
                (None, false) => format!("return vec4f({result}.rgb, 1.0);"),
            });
            Ok(())
        })?;
        self.line("");
        match &pass.target {
            Some(target) => {
                let target = self.module.declare_once(target, Section::Inputs, "", None);
                self.line(format!("// @target({target})"))
            }
            None if pass.blends => self.line("// @blend(alpha)"),
            None => {}
        }
        let item = self.module.reserve(&pass.place, &self.module.fresh(&format!("draw_{}", pass.name)), "pass");
        self.line("@fragment");
        self.braces(
            &format!("fn {}(@builtin(position) {position}: vec4f) -> @location(0) vec4f", reference(item)),
            inside,
        );
        self.line("");
        self.module.fill(item, Section::Code, std::mem::take(&mut self.lines));
        Ok(())
    }
}
