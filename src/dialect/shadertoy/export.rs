//! This module reads Shadertoy's JSON, in the spelling of its API or of the site itself.

use std::sync::Arc;

use serde_json::Value;

use super::pass::{NO_CUBEMAP, NO_SOUND, code_of, new_pass};
use crate::diagnostic::{Diagnostic, File, Place};
use crate::dialect::c_like::{Channel, ChannelSource, Dimension, Filter, GlslPass, PassCode, Wrap};
use crate::dialect::files::{SourceFiles, mention, not_fetched, whole};
use crate::dialect::media::{Media, MediaKind};
use crate::dialect::output::WgslOutput;
use crate::files::{json, number};

/// The names of the site's noise textures start with these.
const NOISES: &str = "f735bee5 0c7bf5fe 3083c722 0a405623 cb49c003 tex10. tex11. tex12. tex16.";
const BUFFER_IDS: [[&str; 2]; 4] = [["257", "4dXGR8"], ["258", "XsXGR8"], ["259", "4sXGR8"], ["260", "XdfGR8"]];
const MAX_PASSES: usize = 26;

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| if value.is_null() { String::new() } else { value.to_string() }, str::to_owned)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn passes(files: &mut SourceFiles, output: &mut WgslOutput) -> Result<Vec<(GlslPass, PassCode)>, Diagnostic> {
    let root = files.root.clone();
    let json = json::value(&files.root)?;
    let shaders = json.get("shaders").unwrap_or(&json);
    if list(shaders).len() > 1 {
        files
            .warnings
            .push(files.start().warning(format!("only the first of {} shaders is shown", list(shaders).len())));
    }
    let shader = list(shaders).first().unwrap_or(shaders);
    let shader = shader.get("Shader").unwrap_or(shader);
    let of_kind = |kind: &'static str| list(&shader["renderpass"]).iter().filter(move |pass| pass["type"] == kind);
    let Some(image) = of_kind("image").next() else {
        let problem = files.start().error("this JSON holds no Image pass of a Shadertoy shader");
        return Err(problem.note("a preset opens with `--preset`, and a compute.toys sidecar with its .wgsl file"));
    };
    for pass in list(&shader["renderpass"]) {
        let place = || mention(&root, &pass["type"].to_string());
        match &*text(&pass["type"]) {
            "image" | "buffer" | "common" => {}
            "sound" => return Err(place().error(NO_SOUND)),
            "cubemap" => return Err(place().error(NO_CUBEMAP)),
            other => return Err(place().error(format!("a pass of the kind `{other}` is not supported"))),
        }
    }
    if of_kind("buffer").count() > MAX_PASSES {
        return Err(files.start().error(format!("there are more than {MAX_PASSES} buffers")));
    }
    credit(&shader["info"], &files.start(), output);

    let mut buffers: Vec<(char, &Value)> = Vec::new();
    for pass in of_kind("buffer") {
        let own = BUFFER_IDS.iter().position(|ids| ids.contains(&&*text(&pass["outputs"][0]["id"])));
        let mut letters = ('a'..='z').cycle().skip(own.unwrap_or(0));
        buffers.extend(
            letters.find(|letter| buffers.iter().all(|(taken, _)| taken != letter)).map(|letter| (letter, pass)),
        );
    }
    // Errors name the tab, and a line of its code.
    let tab =
        |name: &str, pass: &Value| whole(&File::new(format!("{}#{name}", root.path.display()), text(&pass["code"])));
    let common = of_kind("common").next().map(|pass| tab("Common", pass));
    let mut passes = Vec::new();
    for (letter, pass) in buffers.iter().map(|&(letter, pass)| (Some(letter), pass)).chain([(None, image)]) {
        let own = tab(&letter.map_or("Image".into(), |letter| format!("Buffer {}", letter.to_ascii_uppercase())), pass);
        let inputs = list(&pass["inputs"]).iter();
        let channels = inputs.map(|input| Ok((channel_name(input, &root)?, channel(input, &buffers, files))));
        let channels = channels.collect::<Result<_, Diagnostic>>()?;
        let code = code_of(&common.iter().chain([&own]).collect::<Vec<_>>(), files)?;
        let target = letter.map(|letter| format!("buffer_{letter}"));
        passes.push((new_pass(target, &own, channels, Channel::stand_in("black", None)), code));
    }
    Ok(passes)
}

fn credit(info: &Value, start: &Place, output: &mut WgslOutput) {
    let [name, author, id] = ["name", "username", "id"].map(|key| text(&info[key]));
    let by = if author.is_empty() { String::new() } else { format!(", by {author}") };
    let address = if id.is_empty() { String::new() } else { format!(": https://www.shadertoy.com/view/{id}") };
    output.describe(&format!("{name}{by}{address}"), start);
    output.write("// Unless the code says otherwise, Shadertoy's default licence applies: CC BY-NC-SA 3.0.\n\n", start);
}

fn channel_name(input: &Value, root: &Arc<File>) -> Result<String, Diagnostic> {
    let given = &input["channel"];
    let spelled = input["channel"].to_string();
    given.as_f64().filter(|number| number.fract() == 0.0).map(|number| format!("iChannel{number}")).ok_or_else(|| {
        mention(root, "\"channel\"")
            .error(format!("an input's `channel` must be a whole number{}", number::advice(&spelled)))
    })
}

fn channel(input: &Value, buffers: &[(char, &Value)], files: &SourceFiles) -> Channel {
    let either = |api: &str, site: &str| text(input.get(api).unwrap_or(&input[site]));
    let kind = either("ctype", "type");
    let address = either("src", "filepath");
    let sampler = &input["sampler"];
    let source = buffers.iter().find(|(_, pass)| text(&pass["outputs"][0]["id"]) == text(&input["id"]));
    let name = address.rsplit('/').next().unwrap_or_default();
    let missing =
        Some(if address.is_empty() { format!("has a stand-in for the {kind}") } else { not_fetched(&address) });
    let mut channel = match (&*kind, source) {
        ("buffer", Some((letter, _))) => Channel::new(ChannelSource::Buffer(format!("buffer_{letter}"))),
        ("buffer", None) => Channel::stand_in("black", None),
        ("keyboard", _) => Channel::new(ChannelSource::Keyboard),
        _ if let Some(media) = files.copy_of(&address) => Channel::new(ChannelSource::Media(media)),
        ("music" | "musicstream" | "mic", _) => {
            let beat = Media { kind: MediaKind::Audio, argument: "beat".into() };
            Channel { warning: missing, ..Channel::new(ChannelSource::Media(beat)) }
        }
        _ if kind == "volume" || NOISES.split(' ').any(|start| name.starts_with(start)) => {
            Channel::stand_in("noise", missing)
        }
        _ => Channel::stand_in("testcard", missing),
    };
    channel.flip &= text(&sampler["vflip"]) == "true";
    channel.srgb = text(&sampler["srgb"]) == "true";
    channel.wrap = if sampler["wrap"] == "repeat" || kind == "volume" { Wrap::Repeat } else { Wrap::Clamp };
    channel.filter = match sampler["filter"].as_str() {
        Some("nearest") => Filter::Nearest,
        Some("mipmap") => Filter::Mipmap,
        _ => Filter::Linear,
    };
    channel.dimension = match &*kind {
        "cubemap" => Dimension::Cube,
        "volume" => Dimension::Volume,
        _ => Dimension::Flat,
    };
    channel
}
