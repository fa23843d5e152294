//! This module translates the passes of a shader one by one, and gives each its entry point.

use super::channel::{ChannelSource, Filter};
use super::pass::{Glsl, GlslPass};
use super::respell::respell;
use super::vertex::{self, VertexStage};
use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::c_like::grammar::Grammar;
use crate::dialect::c_like::module::{Section, WgslModule, reference};
use crate::dialect::c_like::parse;
use crate::dialect::c_like::preprocess::PassCode;
use crate::dialect::c_like::syntax::{Commented, Storage};
use crate::dialect::c_like::translator::{Parameter, Translated, Translator};
use crate::dialect::c_like::types::Type;
use crate::dialect::lex::{Token, tokens_at};
use crate::dialect::output::WgslOutput;

/// Writes the passes, which run in this order, and returns warnings.
pub fn translate(
    passes: Vec<(GlslPass, PassCode)>,
    start: &Place,
    output: &mut WgslOutput,
) -> Translated<Vec<Diagnostic>> {
    let codes = passes.iter().flat_map(|(pass, code)| pass.vertex.iter().chain([code]));
    let mut module = WgslModule::new(codes.flat_map(PassCode::words).collect(), start.clone());
    for (pass, _) in &passes {
        let Some(target) = &pass.target else { continue };
        let mut readers = passes.iter().flat_map(|(reader, _)| reader.channels.values());
        let has_mips =
            readers.any(|read| read.source == ChannelSource::Buffer(target.clone()) && read.filter == Filter::Mipmap);
        let annotation = format!("@buffer({}{})", pass.buffer, if has_mips { ", mips" } else { "" });
        module.bind(target, "texture_2d<f32>", &annotation, pass.buffer_place.as_ref());
    }
    for (pass, code) in passes {
        let stage = pass.vertex.as_ref().map(|code| translate_vertex(&mut module, &pass, code)).transpose()?;
        let mut items = parse::items(respell(code.tokens), Grammar::Glsl, &pass.place)?;
        let is_set = |storage, name: &Token| storage == Storage::In && stage.as_ref().is_some_and(|it| it.sets(name));
        let varyings = vertex::take_varyings(&mut items, is_set);
        let mut translator = Translator::new(&mut module, Glsl::new(&pass));
        translator.keep_opening_comments(&mut items[0]);
        for item in &items {
            translator.item(item)?;
        }
        translator.entry_point(stage.as_ref(), &varyings)?;
    }
    module.link(output)
}

fn translate_vertex(module: &mut WgslModule, pass: &GlslPass, code: &PassCode) -> Translated<VertexStage> {
    let file_start = code.tokens.last().map_or_else(|| pass.place.clone(), |last| last.place.file.place(0..0));
    let tokens = [&tokens_at(vertex::BUILT_INS, &file_start)[..], &code.tokens].concat();
    let mut items = parse::items(tokens, Grammar::Glsl, &file_start)?;
    // `varying` is read as `in`.
    let varyings = vertex::take_varyings(&mut items, |storage, _| storage == Storage::In || storage.is_out());
    let mut translator = Translator::new(module, Glsl::new(pass));
    for item in &items {
        translator.item(item)?;
    }
    let main = translator.main_function(&file_start)?;
    translator.vertex_entry_point(&main, varyings)
}

impl Translator<'_, Glsl<'_>> {
    /// Keeps the comments that open a file at the top, unless they are about its first declaration.
    fn keep_opening_comments<T>(&mut self, first: &mut Commented<T>) {
        let count = first.detached_comments();
        let comments: Vec<Token> = first.above.drain(..count).collect();
        self.comments(&comments);
        self.module.add(Section::Credits, std::mem::take(&mut self.lines));
    }

    /// Returns the reference to the user's `main` or `mainImage`. Its lack is reported at `file_start`.
    fn main_function(&self, file_start: &Place) -> Translated<String> {
        let image_parameters =
            [Parameter { ty: Type::floats(4), is_out: true }, Parameter { ty: Type::floats(2), is_out: false }];
        let (names, parameters, wanted): (&[&str], &[Parameter], _) = if self.language.pass.has_main {
            (&["main"], &[], "void main()")
        } else {
            (&["mainImage", "mainImage_"], &image_parameters, "void mainImage(out vec4 fragColor, in vec2 fragCoord)")
        };
        let mut overloads = names.iter().filter_map(|&name| self.functions.get(name)).flatten();
        match overloads.find(|signature| signature.parameters == parameters) {
            Some(main) => Ok(reference(main.item)),
            None => Err(file_start.clone().error(format!("there is no `{wanted}`"))),
        }
    }

    /// `varyings` are the globals that the vertex `stage` sets.
    fn entry_point(&mut self, stage: Option<&VertexStage>, varyings: &[Token]) -> Translated {
        let pass = self.language.pass;
        let position = self.module.fresh("position");
        let color = self.module.fresh("pixel_color");
        let main = self.main_function(&pass.place.file.place(0..0))?;
        self.place = pass.place.clone();
        let (call, result) = if pass.has_main {
            let result = self.language.color.clone().filter(|color| color.ty == Type::floats(4));
            let missing = || pass.place.clone().error("`main` sets neither `gl_FragColor` nor an `out vec4`");
            (vec![format!("{main}();")], result.ok_or_else(missing)?.text)
        } else {
            let call = format!("{main}(&{color}, {});", self.pixel());
            (vec![format!("var {color} = vec4f(0.0, 0.0, 0.0, 1.0);"), call], color)
        };
        let mut parameter = format!("@builtin(position) {position}: vec4f");
        if let Some(stage) = stage {
            let given = self.module.fresh("varyings");
            parameter = format!("{given}: {}", stage.output);
            let named = (!self.language.inputs.is_empty()).then(|| format!("let {position} = {given}.position;"));
            let received = self.receive_varyings(stage, varyings, &given)?;
            self.language.inputs.splice(..0, named.into_iter().chain(received));
        }
        let (inside, ()) = self.capture_lines(|translator| {
            for line in std::mem::take(&mut translator.language.inputs) {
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
        self.pass_annotations(stage);
        let item = self.module.reserve(&pass.place, &self.module.fresh(&format!("draw_{}", pass.name)), "pass");
        self.line("@fragment");
        self.braces(&format!("fn {}({parameter}) -> @location(0) vec4f", reference(item)), inside);
        self.line("");
        self.module.fill(item, Section::Code, std::mem::take(&mut self.lines));
        Ok(())
    }

    fn pass_annotations(&mut self, stage: Option<&VertexStage>) {
        if let Some(VertexStage { entry_point, .. }) = stage {
            self.line(format!("// @draw(vertices(4, triangle_strip), vertex = {entry_point})"));
            self.line("// @cull(none) @depth(test = always, write = false)");
        }
        if self.language.pass.clears {
            self.line("// @clear(0, 0, 0, 0)");
        }
        match &self.language.pass.target {
            Some(target) => {
                let target = self.module.declare_once(target, Section::Inputs, "", None);
                self.line(format!("// @target({target})"))
            }
            None if self.language.pass.blends => self.line("// @blend(alpha)"),
            None => {}
        }
    }
}
