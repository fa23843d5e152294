//! This module binds the texture and the sampler of each channel that a shader reads.
//!
//! Buffers keep OpenGL's order of rows, bottom first, so that reading one is exact. Only images are flipped.

use std::rc::Rc;

use super::channel::{Channel, ChannelSource, Filter};
use super::pass::Glsl;
use crate::dialect::c_like::module::Section;
use crate::dialect::c_like::syntax::{Expression, ExpressionKind};
use crate::dialect::c_like::translator::{Translated, Translator};
use crate::dialect::c_like::types::{Dimension, Type};
use crate::dialect::c_like::value::{Purity, TextureBinding, Value};
use crate::dialect::lex::Token;

impl Translator<'_, Glsl<'_>> {
    /// Declares what the channel needs, at its first use.
    pub fn channel(&mut self, name: &Token, dimension: Option<Dimension>) -> Value {
        let fits =
            |known: &&Channel| dimension != Some(Dimension::Cube) || !matches!(known.source, ChannelSource::Buffer(_));
        let mut channel =
            self.language.pass.channels.get(&*name.text).filter(fits).unwrap_or(&self.language.pass.unwired).clone();
        channel.dimension = dimension.unwrap_or(channel.dimension);
        let ty = Type::Sampler(channel.dimension);
        let own = match self.language.pass.target.as_ref().filter(|_| self.language.pass.has_own_channels) {
            Some(target) => format!("{target}_{}", name.text),
            None => name.text.to_string(),
        };
        let slot = if let ChannelSource::Buffer(buffer) = &channel.source { buffer.clone() } else { own };
        let is_new = !self.module.has_declared(&slot);
        let place = channel.place.as_ref().unwrap_or(&name.place);
        let texture = match &channel.source {
            ChannelSource::Buffer(_) => self.module.declare_once(&slot, Section::Inputs, "", None),
            ChannelSource::Keyboard => self.module.bind("keyboard", "texture_2d<f32>", "@bind(keyboard)", None),
            ChannelSource::Backdrop => self.module.bind(&slot, &ty.wgsl(), "@bind(scene_color)", Some(place)),
            ChannelSource::PreviousFrame => self.module.bind(&slot, &ty.wgsl(), "@bind(previous_frame)", Some(place)),
            ChannelSource::Media(media) => self.module.bind(&slot, &ty.wgsl(), &channel.annotation(media), Some(place)),
        };
        if let Some(reason) = channel.warning.as_ref().filter(|_| self.language.warned.insert(name.text.clone())) {
            let warning =
                name.place.clone().warning(format!("`{}` {reason}", if is_new { &*texture } else { &name.text }));
            if matches!(channel.source, ChannelSource::Buffer(_)) {
                self.module.warnings.push(warning.note(format!("to say which: #{} \"Buffer B.glsl\"", name.text)));
            } else if is_new {
                self.module.warnings.push(warning.about_stand_in(&texture));
            }
        }
        let Channel { filter, wrap, flip, .. } = channel;
        let wrap = wrap.name();
        let word = if filter == Filter::Nearest { "nearest" } else { "linear" };
        let sampler =
            self.module.bind(&format!("{word}_{wrap}"), "sampler", &format!("@filter({word}) @wrap({wrap})"), None);
        let binding = TextureBinding { texture, sampler, flip: flip.to_string(), has_mips: filter == Filter::Mipmap };
        Value { binding: Some(Rc::new(binding)), ..Value::new("", ty, Purity::Immutable) }
    }

    /// Returns the channel that a call samples, if nothing says what kind it is.
    pub fn unwired_channel<'e>(&self, function: &Token, arguments: &'e [Expression]) -> Option<&'e Token> {
        let ExpressionKind::Name(name) = &arguments.first()?.kind else { return None };
        let is_open = self
            .language
            .pass
            .channels
            .get(&*name.text)
            .is_none_or(|guess| matches!(guess.source, ChannelSource::Buffer(_)) && guess.warning.is_some());
        let samples = matches!(&*function.text, "texture" | "textureLod" | "textureGrad");
        (samples && is_open && name.text.starts_with("iChannel") && self.find(&name.text).is_none()).then_some(name)
    }

    /// Translates the arguments of a call that samples an unwired channel. If it is sampled in a direction, it is a
    /// cube map.
    pub fn unwired_arguments(&mut self, name: &Token, rest: &[Expression]) -> Translated<Vec<Value>> {
        let mut values = self.values(rest)?;
        let is_cube = values.first().is_some_and(|at| at.ty == Type::floats(3));
        values.insert(0, self.channel(name, is_cube.then_some(Dimension::Cube)));
        Ok(values)
    }
}
