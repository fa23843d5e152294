//! This module makes what Shadertoy, glslViewer and their kin give a shader from the values that our host fills.

use super::channel::ChannelSource;
use super::pass::Glsl;
use crate::dialect::c_like::module::{Line, Section};
use crate::dialect::c_like::syntax::{Expression, ExpressionKind};
use crate::dialect::c_like::translator::{Translated, Translator};
use crate::dialect::c_like::types::{Dimension, Scalar, Type};
use crate::dialect::c_like::value::{Precedence, Purity, Value};
use crate::dialect::lex::Token;
use crate::dialect::media::MediaKind;

/// Shaders turn a bin of the spectrum into hertz with this, so it must be the rate at which sound is analysed.
const SAMPLE_RATE: f64 = 48_000.0;

const MOUSE: &str = "// xy: the last position with the button held. zw: where it went down, z negated once it is up,
// and w after the first frame. All from the bottom left, and zero at first.
fn $() -> vec4f {
    let corner = vec2f(0.0, params.iResolution.y);
    let signs = select(vec2f(-1.0), vec2f(1.0), vec2(params.iButton == 1, params.iButton == 1 && params.iLastMouse.z < 0.0));
    let mouse = vec4f(floor(corner + params.iDrag * vec2f(1.0, -1.0)), floor(corner + params.iDragStart * vec2f(1.0, -1.0)) * signs);
    return select(mouse, vec4f(), all(params.iDragStart == vec2f(-1.0)));
}";

const SIZE: &str = "// Zero for an empty channel, which holds one texel.
fn $(size: vec2u) -> vec3f {
    return select(vec3f(vec2f(size), 1.0), vec3f(), all(size == vec2u(1)));
}";
const VIEW: &str = "// The camera's right, up, forward and position, in a world whose z points away.
fn $() -> mat4x4f {
    let mirror = vec3f(1.0, 1.0, -1.0);
    let axes = transpose(mat3x3f(params.iView[0].xyz, params.iView[1].xyz, params.iView[2].xyz));
    let eye = -(axes * params.iView[3].xyz);
    return mat4x4f(vec4f(axes[0] * mirror, 0.0), vec4f(axes[1] * mirror, 0.0), vec4f(-axes[2] * mirror, 0.0), vec4f(eye * mirror, 1.0));
}";

const BONZOMATIC_NAMES: [(&str, &str); 2] = [("fGlobalTime", "time"), ("fFrameTime", "delta")];

/// Returns the name that a declared input is known by here: `u_time`, `iTime` and `time` are one.
fn plain_name(name: &str) -> String {
    let name = BONZOMATIC_NAMES.iter().find(|(theirs, _)| *theirs == name).map_or(name, |(_, plain)| plain);
    let is_prefixed = name.get(1..).is_some_and(|rest| rest.starts_with(|c: char| c == '_' || c.is_ascii_uppercase()));
    name.strip_prefix(['i', 'u', 'v']).filter(|_| is_prefixed).unwrap_or(name).replace('_', "").to_ascii_lowercase()
}

/// Returns whether the host has a value for a uniform of this name and type.
pub fn is_supplied(name: &str, ty: &Type) -> bool {
    match (&*plain_name(name), ty) {
        (_, Type::Sampler(_)) | ("channelresolution" | "channeltime", Type::Array(..)) => true,
        ("time" | "globaltime" | "delta" | "timedelta" | "deltatime" | "frame" | "framerate", Type::Basic(_, 1)) => {
            true
        }
        ("samplerate" | "pixeldensity", Type::Basic(_, 1)) | ("mouse" | "date", Type::Basic(_, 2..)) => true,
        (name, Type::Basic(_, 2..)) => name.ends_with("resolution"),
        _ => false,
    }
}

impl Translator<'_, Glsl<'_>> {
    /// Declares a uniform that the host fills: by `binding`, or by its name if that is empty.
    fn host_uniform(&mut self, name: &str, ty: Type, binding: &str) -> Value {
        let note = if binding.is_empty() { String::new() } else { format!(" // @bind({binding})") };
        let line = Line { depth: 0, text: format!("{name}: {},{note}", ty.wgsl()), place: self.module.start.clone() };
        self.module.uniforms.entry(name.into()).or_insert(vec![line]);
        Value::new(format!("params.{name}"), ty, Purity::Immutable)
    }

    fn time(&mut self) -> Value {
        self.host_uniform("iTime", Type::FLOAT, "")
    }

    fn resolution(&mut self) -> Value {
        self.host_uniform("iResolution", Type::floats(3), "")
    }

    /// Returns WGSL for the target's height, from the shader's own uniform if that has been bound to the size.
    fn height(&mut self) -> String {
        let is_size = |lines: &&Vec<Line>| matches!(&lines[..], [note, _] if note.text == "// @bind(resolution)");
        let own =
            self.module.uniforms.iter().find(|(_, lines)| is_size(lines)).map(|(name, _)| format!("params.{name}"));
        own.unwrap_or_else(|| self.resolution().text) + ".y"
    }

    /// Declares a global that the entry point sets to `value`.
    fn set_at_start(&mut self, name: &Token, ty: Type, value: &str) -> Value {
        let declaration = format!("var<private> $: {};", ty.wgsl());
        let variable = self.module.declare_once(&name.text, Section::Inputs, &declaration, Some(&name.place));
        let assignment = format!("{variable} = {value};");
        if !self.language.inputs.contains(&assignment) {
            self.language.inputs.push(assignment);
        }
        Value::new(variable, ty, Purity::Immutable)
    }

    /// Returns WGSL for the pixel's centre, from the bottom left. It is valid only in the entry point.
    pub fn pixel(&mut self) -> String {
        let at = self.module.fresh("position");
        match self.language.pass.target {
            Some(_) => format!("{at}.xy"),
            None => format!("vec2f({at}.x, {} - {at}.y)", self.height()),
        }
    }

    /// Returns the input that an undeclared name stands for, if any.
    pub fn input(&mut self, name: &Token) -> Translated<Option<Value>> {
        let table = |values: Vec<Value>| Value::construct(Type::Array(values[0].ty.clone().into(), 4), &values);
        Ok(Some(match &*name.text {
            "iTime" | "iGlobalTime" => self.time(),
            "iTimeDelta" => self.host_uniform("iTimeDelta", Type::FLOAT, ""),
            "iFrameRate" => {
                let delta = self.host_uniform("iTimeDelta", Type::FLOAT, "");
                Value { text: format!("1.0 / max({}, 0.001)", delta.text), precedence: Precedence::Product, ..delta }
            }
            "iFrame" | "iGlobalFrame" => self.host_uniform("iFrame", Type::INT, ""),
            "iResolution" => self.resolution(),
            "iSampleRate" => Value::literal(Scalar::Float, SAMPLE_RATE),
            "iDate" => {
                let date = self.host_uniform("iDate", Type::floats(4), "").text;
                self.set_at_start(name, Type::floats(4), &format!("{date} - vec4f(0.0, 1.0, 0.0, 0.0)"))
            }
            "iMouse" => {
                self.resolution();
                self.host_uniform("iDrag", Type::floats(2), "drag");
                self.host_uniform("iDragStart", Type::floats(2), "drag_start");
                self.host_uniform("iButton", Type::INT, "button");
                self.host_uniform("iLastMouse", Type::floats(4), "previous_mouse");
                let helper = self.module.helper("shadertoy_mouse", MOUSE);
                self.set_at_start(name, Type::floats(4), &format!("{helper}()"))
            }
            "iMouseButton" => {
                let button = self.host_uniform("iButton", Type::INT, "button").text;
                self.set_at_start(name, Type::floats(4), &format!("vec4f(vec4i({button}) == vec4i(1, 3, -1, -1))"))
            }
            "iViewMatrix" => {
                self.host_uniform("iView", Type::Matrix(4, 4), "view");
                self.module.declare_once(
                    "camera",
                    Section::Credits,
                    "//! @camera(position = (0, 0, 0), target = (0, 0, -1))",
                    None,
                );
                let helper = self.module.helper("view_matrix", VIEW);
                self.set_at_start(name, Type::Matrix(4, 4), &format!("{helper}()"))
            }
            "iChannelResolution" => table((0..4).map(|channel| self.size_of_channel(channel, name)).collect()),
            "iChannelTime" => {
                let plays = |channel: usize| {
                    let source =
                        self.language.pass.channels.get(&format!("iChannel{channel}")).map(|channel| &channel.source);
                    matches!(source, Some(ChannelSource::Media(media)) if media.kind != MediaKind::Image)
                };
                let plays = [0, 1, 2, 3].map(plays);
                let zero = Value::literal(Scalar::Float, 0.0);
                table(plays.map(|plays| if plays { self.time() } else { zero.clone() }).into())
            }
            "gl_FragCoord" => {
                let pixel = self.pixel();
                self.set_at_start(name, Type::floats(4), &format!("vec4f({pixel}, 0.5, 1.0)"))
            }
            "gl_FrontFacing" => Value::literal(Scalar::Bool, 1.0),
            "gl_FragColor" => {
                let color =
                    self.module.declare_once(&name.text, Section::Inputs, "var<private> $: vec4f;", Some(&name.place));
                self.language.color.insert(Value::new(color, Type::floats(4), Purity::Mutable)).clone()
            }
            other if self.language.pass.channels.contains_key(other) => self.channel(name, None),
            other if other.strip_prefix("iChannel").is_some_and(|digit| digit.parse::<u8>().is_ok()) => {
                self.channel(name, None)
            }
            _ => return Ok(None),
        }))
    }

    /// Returns the value of a varying, or of a uniform that [`is_supplied`].
    pub fn declared_input(&mut self, name: &Token, ty: &Type) -> Translated<Value> {
        let alias = |text: &str| Token { text: text.into(), ..name.clone() };
        let missing = || name.error(format!("nothing supplies `{ty} {}`", name.text));
        let sized = name.text.strip_suffix("Resolution").filter(|texture| self.find(texture).is_some()).map(alias);
        let value = match (&*plain_name(&name.text), ty) {
            (_, Type::Sampler(dimension)) => return Ok(self.channel(name, Some(*dimension))),
            (_, Type::Struct(block)) => {
                let members = block.members.iter().map(|member| self.declared_input(&alias(&member.name), &member.ty));
                Value::construct(ty.clone(), &members.collect::<Translated<Vec<_>>>()?)
            }
            _ if name.text.starts_with('i')
                && let Some(value) = self.input(name)? =>
            {
                value
            }
            _ if let Some(texture) = sized => {
                let channel = self.channel(&texture, None);
                self.size_of(channel)
            }
            ("time" | "globaltime", _) => self.time(),
            ("delta" | "timedelta" | "deltatime", _) => self.host_uniform("iTimeDelta", Type::FLOAT, ""),
            ("frame", _) => self.host_uniform("iFrame", Type::INT, ""),
            ("framerate", _) => self.input(&alias("iFrameRate"))?.ok_or_else(missing)?,
            ("samplerate", _) => self.input(&alias("iSampleRate"))?.ok_or_else(missing)?,
            ("date", _) => self.input(&alias("iDate"))?.ok_or_else(missing)?,
            ("pixeldensity", _) => Value::literal(Scalar::Float, 1.0),
            ("mouse", _) => {
                let pointer = self.host_uniform("iPointer", Type::floats(2), "mouse").text;
                let size = self.resolution().text;
                // GLSL Sandbox's bare `mouse` runs from 0 to 1.
                let scale = if name.is("mouse") { format!(" / {size}.xy") } else { String::new() };
                self.set_at_start(name, Type::floats(2), &format!("vec2f({pointer}.x, {size}.y - {pointer}.y){scale}"))
            }
            (plain, _) if plain.ends_with("resolution") => self.resolution(),
            ("color" | "colour", _) => Value::literal(Scalar::Float, 1.0).splat(4),
            ("normal", _) => Value::new("vec3f(0.0, 0.0, 1.0)", Type::floats(3), Purity::Constant),
            (plain, Type::Basic(Scalar::Float, 2..)) => {
                let uv = format!("{} / {}.xy", self.pixel(), self.resolution().text);
                let at = if plain.contains("pos") { format!("{uv} * 2.0 - 1.0") } else { uv };
                self.set_at_start(name, Type::floats(2), &at)
            }
            _ => return Err(missing()),
        };
        match (ty, &value.ty) {
            (&Type::Basic(scalar, size), &Type::Basic(_, given)) if given >= size => {
                Ok(value.swizzle(&[0, 1, 2, 3][..size]).cast(scalar))
            }
            (&Type::Basic(_, size), &Type::Basic(_, given)) => {
                let rest = (given..size).map(|at| Value::literal(Scalar::Float, (at == 3).into()));
                self.construct(ty.clone(), std::iter::once(value).chain(rest).collect(), &name.place)
            }
            _ => Ok(value),
        }
    }

    fn size_of(&mut self, channel: Value) -> Value {
        match (&channel.binding, &channel.ty) {
            (Some(binding), Type::Sampler(Dimension::Flat | Dimension::Cube)) => {
                let text =
                    format!("{}(textureDimensions({}))", self.module.helper("channel_size", SIZE), binding.texture);
                Value::new(text, Type::floats(3), Purity::Immutable)
            }
            _ => Value::literal(Scalar::Float, 32.0).splat(3),
        }
    }

    fn size_of_channel(&mut self, index: usize, at: &Token) -> Value {
        let name = Token { text: format!("iChannel{index}").into(), ..at.clone() };
        let is_empty = self.language.pass.unwired.warning.is_none() || !self.module.is_word(&name.text);
        if is_empty && !self.language.pass.channels.contains_key(&*name.text) {
            return Value::literal(Scalar::Float, 0.0).splat(3);
        }
        let channel = self.channel(&name, None);
        self.size_of(channel)
    }

    /// `iChannelResolution[n]` uses that one channel alone.
    pub fn channel_resolution(&mut self, base: &Expression, index: &Expression) -> Translated<Option<Value>> {
        Ok(match (&base.kind, &index.kind) {
            (ExpressionKind::Name(name), ExpressionKind::Number(_))
                if name.is("iChannelResolution") && self.find(&name.text).is_none() =>
            {
                let index = self.integer_constant(index, "an index")?.number().unwrap_or_default();
                Some(self.size_of_channel(index as usize, name))
            }
            _ => None,
        })
    }
}
