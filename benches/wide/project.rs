//! This module writes a made-up project, of which any one measure can be larger.

use std::path::{Path, PathBuf};

use anyhow::Result;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Measure {
    Lines,
    Includes,
    Parameters,
    Presets,
    Passes,
    Files,
    Texels,
}

pub struct Project {
    pub folder: PathBuf,
    /// This names the measure that is larger than usual, and says how many times larger it is.
    larger: Option<(Measure, usize)>,
}

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

impl Project {
    pub fn write(folder: &Path, larger: Option<(Measure, usize)>) -> Result<Self> {
        let project = Self { folder: folder.to_owned(), larger };
        let write = |name: String, text: String| std::fs::write(folder.join(name), text);
        ["parts", "presets/effect"].iter().try_for_each(|name| std::fs::create_dir_all(folder.join(name)))?;
        write("effect.wgsl".into(), project.text("0.5"))?;
        write("toy.glsl".into(), project.toy())?;
        for index in 0..project.count(Measure::Includes) {
            write(
                format!("parts/{index}.wgsl"),
                format!("fn part{index}(x: f32) -> f32 {{ return x + 0.{index}1; }}"),
            )?;
        }
        for index in 0..project.count(Measure::Presets) {
            let values = each(project.count(Measure::Parameters), |at| format!("\"value{at}\": 0.{}1,\n", at + index));
            write(format!("presets/effect/look{index}.json"), format!("{{\n{values}}}"))?;
        }
        let neighbour = include_str!("../../shaders/starter.wgsl");
        (0..project.count(Measure::Files))
            .try_for_each(|index| write(format!("other{index}.wgsl"), neighbour.into()))?;
        let side = project.count(Measure::Texels).isqrt() as u32;
        image::RgbImage::from_fn(side, side, |x, y| image::Rgb([x as u8, y as u8, (x ^ y) as u8]))
            .save(folder.join("photo.png"))?;
        Ok(project)
    }

    pub fn effect(&self) -> PathBuf {
        self.folder.join("effect.wgsl")
    }

    pub fn count(&self, measure: Measure) -> usize {
        let usual = match measure {
            Measure::Lines => 300,
            Measure::Includes | Measure::Passes => 10,
            Measure::Parameters => 200,
            Measure::Presets => 20,
            Measure::Files => 100,
            Measure::Texels => 1 << 20,
        };
        usual * self.larger.filter(|&(larger, _)| larger == measure).map_or(1, |(_, times)| times)
    }

    /// Returns the effect's text. All of it is used, and its last pass is multiplied by `factor`.
    pub fn text(&self, factor: &str) -> String {
        let [shapes, parts, passes] =
            [self.count(Measure::Lines) / 5, self.count(Measure::Includes), self.count(Measure::Passes) - 1];
        let shape = |index| {
            format!(
                "fn shape{index}(p: vec2f) -> f32 {{\n    let q = p * {index}.5 - p.yx;\n    return q.x * q.y;\n}}\n"
            )
        };
        let pass = |index: usize| {
            let before = index.checked_sub(1).map_or("photo".into(), |before| format!("buffer{before}"));
            format!(
                "@group(1) @binding({index}) var buffer{index}: texture_2d<f32>; // @buffer(size = 8)\n\
                 // @target(buffer{index})\n@fragment fn pass{index}() -> @location(0) vec4f {{\n    \
                 return textureLoad({before}, vec2(0), 0) + params.time * {index}.5;\n}}\n"
            )
        };
        [
            each(parts, |index| format!("#include \"parts/{index}.wgsl\"\n")),
            "struct Params {\n    time: f32,\n".into(),
            each(self.count(Measure::Parameters), |index| format!("    value{index}: f32, // A share. @range(0, 1)\n")),
            "}\n@group(0) @binding(0) var<uniform> params: Params;\n".into(),
            "@group(0) @binding(1) var photo: texture_2d<f32>; // @image(\"photo.png\")\n".into(),
            each(shapes, shape),
            each(passes, pass),
            "@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {\n    var sum = params.value0;\n".into(),
            each(shapes, |index| format!("    sum += shape{index}(uv);\n")),
            each(parts, |index| format!("    sum += part{index}(uv.x);\n")),
            format!("    return textureLoad(buffer{}, vec2(0), 0) + sum * {factor};\n}}\n", passes - 1),
        ]
        .concat()
    }

    fn toy(&self) -> String {
        let shapes = self.count(Measure::Lines) / 5;
        let shape = |index| {
            format!("float shape{index}(vec2 p) {{\n    vec2 q = p * {index}.5 - p.yx;\n    return q.x * q.y;\n}}\n")
        };
        [
            each(self.count(Measure::Parameters) / 2, |index| format!("uniform float value{index};\n")),
            each(shapes, shape),
            "void mainImage(out vec4 color, in vec2 p) {\n    color = vec4(value0);\n".into(),
            each(shapes, |index| format!("    color += shape{index}(p);\n")),
            "}\n".into(),
        ]
        .concat()
    }
}
