//! This module reads the header's `INPUTS` and `IMPORTED` into what a pass is given: uniforms, images and sound.

use std::collections::HashMap;

use super::header::{Content, Node};
use super::parameters::{self, Uniform};
use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::c_like::{Channel, ChannelSource, Dimension, Filter, GlslPass, PassCode, Wrap};
use crate::dialect::files::SourceFiles;
use crate::dialect::lex::{self, Kind, Token};
use crate::dialect::sound_pass::{self, BINS};

const MAX_INPUTS: usize = 1000;
const TYPES: [&str; 10] = ["float", "bool", "event", "long", "point2D", "color", "image", "audio", "audioFFT", "cube"];
/// The image of this name makes a shader a filter.
const FILTER_INPUT: &str = "inputImage";
const MAX_SOUND_WIDTH: f64 = 4096.0;

#[derive(Default)]
pub struct Inputs {
    /// These declare the uniforms. Each has the place of its input's name.
    pub declarations: Vec<Token>,
    /// A size may follow the inputs with these names, each of which is one number.
    pub scalars: Vec<String>,
    pub channels: HashMap<String, Channel>,
    /// These draw the images of the sound.
    pub sound_passes: Vec<(GlslPass, PassCode)>,
    /// This is the name of the image that takes the backdrop.
    pub filtered: Option<Place>,
}

impl Inputs {
    pub fn read(header: &Node, files: &mut SourceFiles) -> Result<Self, Diagnostic> {
        let mut inputs = Self::default();
        let listed = header.list("INPUTS")?;
        let imported = imported_images(header)?;
        if let Some(extra) = listed.iter().chain(imported.iter().map(|&(name, _)| name)).nth(MAX_INPUTS) {
            return Err(extra.error(format!("a shader may have {MAX_INPUTS} inputs and imported images at most")));
        }
        let mut names = HashMap::new();
        for input in listed {
            let name = input.require("NAME", "an input")?;
            if let Some(first) = names.insert(name.name()?, name) {
                let problem = name.error(format!("two inputs are called `{}`", name.spelling()));
                return Err(problem.see(first.place.clone(), "the first is here"));
            }
            inputs.add(input, name)?;
        }
        for (name, image) in imported {
            inputs.channels.insert(name.name()?.into(), import(name, image, files)?);
        }
        Ok(inputs)
    }

    fn add(&mut self, input: &Node, name: &Node) -> Result<(), Diagnostic> {
        let ty = input.require("TYPE", "an input")?;
        let uniform = match &*ty.spelling().to_ascii_lowercase() {
            "float" => parameters::float(input)?,
            "bool" => parameters::toggle(input)?,
            "event" => parameters::event(),
            "long" | "int" => parameters::long(input)?,
            "point2d" => parameters::point(input)?,
            "color" => parameters::color(input)?,
            "image" => return self.add_image(input, name, Dimension::Flat),
            "cube" => return self.add_image(input, name, Dimension::Cube),
            "audio" => return self.add_sound(input, name, "waveform"),
            "audiofft" => return self.add_sound(input, name, "spectrum"),
            _ => {
                let problem = ty.error(format!("an input cannot have the type `{}`", ty.spelling()));
                return Err(problem.suggest(ty.spelling(), TYPES).note(format!("it can have: {}", TYPES.join(", "))));
            }
        };
        self.add_uniform(input, name, uniform)
    }

    fn add_uniform(
        &mut self,
        input: &Node,
        name: &Node,
        Uniform { ty, annotations }: Uniform,
    ) -> Result<(), Diagnostic> {
        let declaration = lex::tokens_at(&format!("uniform {ty} {};", name.name()?), &name.inside());
        let comment = format!("// {}", format!("{} {annotations}", parameters::captions(input)).trim_start());
        self.declarations.push(Token { kind: Kind::Comment, text: comment.into(), ..declaration[0].clone() });
        self.declarations.extend(declaration);
        if !ty.starts_with("vec") {
            self.scalars.push(name.name()?.into());
        }
        Ok(())
    }

    fn add_image(&mut self, input: &Node, name: &Node, dimension: Dimension) -> Result<(), Diagnostic> {
        let channel = match name.name()? {
            FILTER_INPUT if dimension == Dimension::Flat => {
                self.filtered = Some(name.inside());
                Channel::new(ChannelSource::Backdrop)
            }
            // A transition must have two pictures that differ.
            "endImage" => Channel::stand_in("checker", None),
            _ => Channel::stand_in("testcard", None),
        };
        let captions = parameters::captions(input);
        self.channels.insert(name.name()?.into(), Channel { dimension, captions, ..sampled_as_in_isf(channel, name) });
        Ok(())
    }

    /// Each column is the mean of the bins or samples that it covers. `row` is the function that reads one of them.
    fn add_sound(&mut self, input: &Node, name: &Node, row: &str) -> Result<(), Diagnostic> {
        let width = input.number_at("MAX")?.filter(|&width| width >= 1.0);
        let width = width.map_or(BINS, |width| width.min(MAX_SOUND_WIDTH) as u32);
        let body = format!(
            "int first = int(gl_FragCoord.x) * {BINS} / {width};
            int count = max((int(gl_FragCoord.x) + 1) * {BINS} / {width} - first, 1);
            for (int step = 0; step < count; step++) level += {row}(first + step) / float(count);"
        );
        let target = name.name()?;
        self.sound_passes.push(sound_pass::new(target, width, &body, &name.inside()));
        self.channels.insert(target.into(), Channel::new(ChannelSource::Buffer(target.into())));
        Ok(())
    }
}

/// ISF's hosts give an image no mipmaps, and do not repeat it.
fn sampled_as_in_isf(channel: Channel, name: &Node) -> Channel {
    Channel { filter: Filter::Linear, wrap: Wrap::Clamp, place: Some(name.inside()), ..channel }
}

/// Returns the name and the description of each image. They are an object's members, or a list's items with a `NAME`.
fn imported_images(header: &Node) -> Result<Vec<(&Node, &Node)>, Diagnostic> {
    match header.get("IMPORTED") {
        Some(Node { content: Content::Object(members), .. }) => {
            Ok(members.iter().map(|(name, it)| (name, it)).collect())
        }
        _ => header.list("IMPORTED")?.iter().map(|it| Ok((it.require("NAME", "an imported image")?, it))).collect(),
    }
}

fn import(name: &Node, image: &Node, files: &mut SourceFiles) -> Result<Channel, Diagnostic> {
    let path = image.require("PATH", "an imported image")?;
    if matches!(path.content, Content::List(_)) {
        let reason = "has a stand-in, since a cube map takes one panorama and not six faces";
        let channel = sampled_as_in_isf(Channel::stand_in("testcard", Some(reason.into())), name);
        return Ok(Channel { dimension: Dimension::Cube, ..channel });
    }
    let file = files.folder().join(path.spelling().replace('\\', "/"));
    let channel = match files.media(&file).or_else(|| files.copy_of(path.spelling())) {
        Some(media) => Channel::new(ChannelSource::Media(media)),
        None => {
            let fault = if file.is_file() { "is no kind of image that can be read" } else { "is not there" };
            files.dependencies.push(file);
            Channel::stand_in("noise", Some(format!("has a stand-in for `{}`, which {fault}", path.spelling())))
        }
    };
    Ok(sampled_as_in_isf(channel, path))
}
