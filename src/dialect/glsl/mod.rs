//! GLSL to WGSL that reads like its source: the same names, comments and order.
//!
//! naga has a GLSL front end, but it refuses many public shaders, and what comes out of it has no comments, no
//! expressions longer than a step, and no way back to the user's lines. docs/dialects.md has the measurements.

mod assign;
mod builtin;
mod call;
mod constant;
mod construct;
mod declare;
mod expression;
mod input;
mod macros;
mod module;
mod operator;
mod order;
mod parse;
mod parse_expression;
mod preprocess;
mod statement;
mod syntax;
mod texture;
mod types;
mod uniform;
mod unit;
mod value;

use std::collections::HashMap;

use super::lex::{Kind, Token};
use super::output::Output;
use crate::diagnostic::{Diagnostic, Place};
use module::{Module, Section, reference};
pub use preprocess::Code;
pub use types::Dimension;
use types::Type;
use unit::{Outcome, Unit};

#[derive(Clone, Debug, PartialEq)]
pub enum Feed {
    /// By name, the target of a pass.
    Buffer(String),
    Keyboard,
    /// What this annotation loads.
    Annotated(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    Nearest,
    Linear,
    Mipmap,
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub feed: Feed,
    pub dimension: Dimension,
    pub filter: Filter,
    /// As `@wrap` spells it.
    pub wrap: &'static str,
    /// Whether the last row is at v = 0.
    pub flip: bool,
    /// Whether an image is decoded from sRGB as it is read.
    pub srgb: bool,
    /// Where the user named its file.
    pub place: Option<Place>,
    /// Follows the slot's name in a warning, if the channel is used.
    pub warning: Option<String>,
}

impl Channel {
    pub fn new(feed: Feed) -> Self {
        let is_image = matches!(&feed, Feed::Annotated(annotation) if !annotation.starts_with("@audio"));
        let (filter, wrap) = if is_image { (Filter::Mipmap, "repeat") } else { (Filter::Linear, "clamp") };
        Self { feed, dimension: Dimension::Flat, filter, wrap, flip: is_image, srgb: false, place: None, warning: None }
    }

    /// Makes `annotation` read a picture as OpenGL does, which averages the bytes of a texture that is not sRGB.
    fn reading(&self, annotation: &str) -> String {
        match annotation.strip_suffix(')').filter(|_| !annotation.starts_with("@audio")) {
            Some(start) => format!("{start}, {})", if self.srgb { "linear" } else { "gamma" }),
            None => annotation.into(),
        }
    }

    /// A generated image.
    pub fn stand_in(pattern: &str, warning: Option<String>) -> Self {
        Self { warning, ..Self::new(Feed::Annotated(format!("@image({pattern})"))) }
    }
}

pub struct Pass {
    /// Fit to be part of a name in WGSL.
    pub name: String,
    /// The start of its file.
    pub place: Place,
    /// The buffer that it draws into, with the arguments of its `@buffer`; otherwise, the screen.
    pub target: Option<String>,
    pub buffer: String,
    /// Whether it starts at `main` rather than `mainImage`.
    pub has_main: bool,
    /// Whether its alpha blends it over black.
    pub blends: bool,
    pub channels: HashMap<String, Channel>,
    /// What any other channel is.
    pub unwired: Channel,
    /// Whether a channel's name means something else in each pass.
    pub has_own_channels: bool,
}

/// Writes the passes, which run in this order, and returns warnings.
pub fn translate(passes: Vec<(Pass, Code)>, start: &Place, output: &mut Output) -> Outcome<Vec<Diagnostic>> {
    let words = passes.iter().flat_map(|(_, code)| &code.tokens).flat_map(|token| {
        token.constant.iter().map(|constant| &constant.name).chain((token.kind == Kind::Word).then_some(token))
    });
    let mut module = Module::new(words.map(|word| word.text.clone()).collect(), start.clone());
    for (pass, _) in &passes {
        let Some(target) = &pass.target else { continue };
        let mut readers = passes.iter().flat_map(|(reader, _)| reader.channels.values());
        let has_mips = readers.any(|read| read.feed == Feed::Buffer(target.clone()) && read.filter == Filter::Mipmap);
        let annotation = format!("@buffer({}{})", pass.buffer, if has_mips { ", mips" } else { "" });
        module.bind(target, "texture_2d<f32>", &annotation, None);
    }
    for (pass, code) in passes {
        let mut items = parse::items(code.tokens, &pass.place)?;
        let mut unit = Unit::new(&mut module, &pass);
        unit.credit(&mut items[0]);
        items.iter().try_for_each(|item| unit.item(item))?;
        unit.entry_point()?;
    }
    module.link(output)
}

impl Unit<'_> {
    /// Keeps the comments that open a file at the top, unless they are about its first declaration.
    fn credit<T>(&mut self, first: &mut syntax::Commented<T>) {
        let last_gap = first.above.iter().rposition(|comment| comment.breaks > 1).unwrap_or(0);
        let comments: Vec<Token> =
            first.above.drain(..if first.after_gap { first.above.len() } else { last_gap }).collect();
        self.comments(&comments);
        self.module.add(Section::Credits, std::mem::take(&mut self.lines));
    }

    fn entry_point(&mut self) -> Outcome {
        let (pass, [position, color]) = (self.pass, ["position", "pixel_color"].map(|name| self.module.fresh(name)));
        let (names, parameters, wanted) = match pass.has_main {
            true => (["main"; 2], &[][..], "void main()"),
            false => (
                ["mainImage", "mainImage_"],
                &[(Type::floats(4), true), (Type::floats(2), false)][..],
                "void mainImage(out vec4 fragColor, in vec2 fragCoord)",
            ),
        };
        let mut overloads = names.into_iter().filter_map(|name| self.functions.get(name)).flatten();
        let main = overloads.find(|signature| signature.parameters == parameters);
        let main = main.ok_or_else(|| pass.place.clone().error(format!("there is no `{wanted}`")))?;
        let main = reference(main.item);
        self.place = pass.place.clone();
        let (call, result) = if pass.has_main {
            let result = self.color.clone().filter(|color| color.ty == Type::floats(4));
            let missing = || pass.place.clone().error("`main` sets neither `gl_FragColor` nor an `out vec4`");
            (vec![format!("{main}();")], result.ok_or_else(missing)?.text)
        } else {
            let call = format!("{main}(&{color}, {});", self.pixel());
            (vec![format!("var {color} = vec4f(0.0, 0.0, 0.0, 1.0);"), call], color)
        };
        let (inside, ()) = self.apart(|unit| {
            std::mem::take(&mut unit.inputs).into_iter().for_each(|line| unit.line(line));
            unit.lines.append(&mut unit.start);
            call.into_iter().for_each(|line| unit.line(line));
            unit.line(match (&pass.target, pass.blends) {
                (Some(_), _) => format!("return {result};"),
                (None, true) => format!("return saturate({result});"),
                (None, false) => format!("return vec4f({result}.rgb, 1.0);"),
            });
            Ok(())
        })?;
        self.line("");
        match &pass.target {
            Some(target) => {
                let target = self.module.share(target, Section::Inputs, "", None);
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
