//! This module receives Open Sound Control over UDP. A sender can set values and recall the effect's own presets, and
//! can name no file.

use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rosc::{OscMessage, OscPacket, OscType};
use serde_json::{Value, json};

use crate::diagnostic::closest;
use crate::effect::{self, Parameter, Widget};
use crate::files::disk;
use crate::params::{Edit, ParameterStore};

const PREFIX: &str = "/shaderlive/";
/// A fade takes at most this many seconds.
pub const LONGEST_FADE: f64 = 3600.0;

/// Returns the address that it listens on. The thread listens until `deliver` returns false.
pub fn listen(
    address: SocketAddr,
    deliver: impl Fn(Result<OscMessage>) -> bool + Send + 'static,
) -> Result<SocketAddr> {
    let socket = UdpSocket::bind(address)
        .map_err(|error| anyhow!("cannot listen for OSC on {address}: {}", disk::reason(&error)))?;
    let address = socket.local_addr()?;
    // The thread needs a deep stack, since bundles nest and the decoder recurses.
    crate::stack::spawn("osc", move || {
        let mut bytes = vec![0; 1 << 16];
        while let Ok((length, sender)) = socket.recv_from(&mut bytes) {
            let messages = match decode(&bytes[..length]) {
                Ok(messages) => messages.into_iter().map(Ok).collect(),
                Err(error) => vec![Err(error.context(format!("ignored a malformed OSC packet from {}", sender.ip())))],
            };
            if !messages.into_iter().all(&deliver) {
                return;
            }
        }
    })?;
    Ok(address)
}

/// A bundle's messages apply at once, whatever its time tag.
pub fn decode(bytes: &[u8]) -> Result<Vec<OscMessage>> {
    ensure!(matches!(bytes.first(), Some(b'/' | b'#')), "it starts with neither an address nor `#bundle`");
    let decoded = crate::stack::catch_panic(|| rosc::decoder::decode_udp(bytes).ok()).ok().flatten();
    // The decoder skips the rest of a bundle from its first bad part on.
    let Some(([], packet)) = decoded else { bail!("its {} bytes do not match its types and sizes", bytes.len()) };
    let mut waiting = vec![packet];
    let mut messages = Vec::new();
    while let Some(packet) = waiting.pop() {
        match packet {
            OscPacket::Message(message) => messages.push(message),
            OscPacket::Bundle(bundle) => waiting.extend(bundle.content.into_iter().rev()),
        }
    }
    Ok(messages)
}

/// Returns the edit that `message` asks for.
pub fn edit(message: &OscMessage, parameter_store: &ParameterStore, fade: Duration) -> Result<Edit> {
    let interpret = || {
        let name = message.addr.strip_prefix(PREFIX).with_context(|| format!("addresses start with {PREFIX}"))?;
        let arguments: Vec<Value> = message.args.iter().flat_map(values).collect();
        if name == "preset" {
            recall(&arguments, parameter_store, fade)
        } else {
            set(&name.replace('/', "."), arguments, parameter_store)
        }
    };
    interpret().with_context(|| format!("ignored OSC for `{}`", message.addr.chars().take(80).collect::<String>()))
}

/// Converts an argument into JSON values, as a preset would spell them.
fn values(argument: &OscType) -> Vec<Value> {
    match argument {
        OscType::Int(number) => vec![json!(number)],
        OscType::Long(number) => vec![json!(number)],
        OscType::Float(number) => vec![json!(number)],
        OscType::Double(number) => vec![json!(number)],
        OscType::Bool(on) => vec![json!(u8::from(*on))],
        OscType::String(text) => vec![json!(text)],
        OscType::Color(color) => vec![json!(format!("#{:02x}{:02x}{:02x}", color.red, color.green, color.blue))],
        OscType::Array(array) if !array.content.iter().any(|item| matches!(item, OscType::Array(_))) => {
            array.content.iter().flat_map(values).collect()
        }
        _ => vec![Value::Null],
    }
}

fn recall(arguments: &[Value], parameter_store: &ParameterStore, fade: Duration) -> Result<Edit> {
    let (wanted, fade) = match arguments {
        [wanted] => (wanted, Some(fade)),
        [wanted, seconds] => (
            wanted,
            seconds.as_f64().filter(|seconds| (0.0..=LONGEST_FADE).contains(seconds)).map(Duration::from_secs_f64),
        ),
        _ => bail!("it takes a preset's name or number, and perhaps the seconds to fade for"),
    };
    let preset = match (wanted.as_str(), wanted.as_f64()) {
        (Some(name), _) => parameter_store
            .presets()
            .iter()
            .find(|path| disk::stem(path).to_lowercase() == name.to_lowercase())
            .map(|path| Some(path.clone())),
        (_, Some(number @ 0.0..)) => parameter_store.numbered_preset(number.round() as usize),
        _ => None,
    };
    let preset = preset.with_context(|| format!("there is no preset {wanted:.80}", wanted = wanted.to_string()))?;
    Ok(Edit::Recall(preset, fade.with_context(|| format!("a fade takes 0 to {LONGEST_FADE} seconds"))?))
}

fn set(name: &str, mut arguments: Vec<Value>, parameter_store: &ParameterStore) -> Result<Edit> {
    let parameters = &parameter_store.effect().context("no effect has loaded yet")?.parameters;
    let (parameter, component) = find(parameters, name).with_context(|| {
        let near = closest(name, parameters.keys().map(String::as_str)).map(|near| format!("; did you mean `{near}`?"));
        format!("the effect has no such parameter{}", near.unwrap_or_default())
    })?;
    // Most controllers send nothing but floats.
    if !parameter.shape.is_float() || matches!(parameter.widget, Widget::Toggle | Widget::Button | Widget::Choice(_)) {
        for value in &mut arguments {
            if let Some(number) = value.as_f64() {
                *value = json!(number.round());
            }
        }
    }
    if let (Some(index), [value]) = (component, &mut arguments[..]) {
        let value = value.take();
        arguments = parameter_store.values().of(parameter).iter().map(|number| json!(number)).collect();
        arguments[index] = value;
    }
    let value = if arguments.len() == 1 { arguments.remove(0) } else { arguments.into() };
    Ok(Edit::Set(parameter.name.clone(), parameter.read_json(&value).map_err(anyhow::Error::msg)?))
}

/// Returns the parameter that `name` means, with one of its components if the name ends in one, as `tint.r` does.
fn find<'a>(parameters: &'a effect::Parameters, name: &str) -> Option<(&'a Parameter, Option<usize>)> {
    if let Some(parameter) = parameters.get(&with_brackets(name)) {
        return Some((parameter, None));
    }
    let (name, component) = name.rsplit_once('.')?;
    let index = match component {
        "x" | "r" | "0" => 0,
        "y" | "g" | "1" => 1,
        "z" | "b" | "2" => 2,
        "w" | "a" | "3" => 3,
        _ => return None,
    };
    let parameter = parameters.get(&with_brackets(name))?;
    (index < parameter.shape.components()).then_some((parameter, Some(index)))
}

/// Turns `waves.2.height` into `waves[2].height`. Senders cannot use brackets, which are patterns in OSC.
fn with_brackets(name: &str) -> String {
    let spell = |(position, part): (usize, &str)| match part.parse::<usize>() {
        Ok(index) => format!("[{index}]"),
        Err(_) if position == 0 => part.to_owned(),
        Err(_) => format!(".{part}"),
    };
    name.split('.').enumerate().map(spell).collect()
}
