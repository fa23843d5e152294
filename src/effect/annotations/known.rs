//! Lists every annotation, so that it can be told from prose and from a misspelling.

use super::widget::WIDGET_ANNOTATIONS;
use crate::diagnostic::{Diagnostic, Place, closest};

/// These are the annotations that choose no widget, each with an example of its use for error messages.
const OTHER_ANNOTATIONS: &[(&str, &str)] = &[
    ("range", "@range(0, 1)"),
    ("step", "@step(0.1)"),
    ("log", "@log"),
    ("default", "@default(1)"),
    ("section", "@section(\"Foam\")"),
    ("hidden", "@hidden"),
    ("integrate", "@integrate(speed)"),
    ("midi", "@midi(21)"),
    ("bind", "@bind(time)"),
    ("image", "@image(\"bricks.png\") or @image(checker)"),
    ("video", "@video(\"clip.mp4\") or @video(camera)"),
    ("audio", "@audio(\"song.mp3\") or @audio(input)"),
    ("buffer", "@buffer or @buffer(size = (400, 400), format = rgba16float)"),
    ("count", "@count(1000) or @count(bytes = 4096)"),
    ("filter", "@filter(nearest)"),
    ("wrap", "@wrap(repeat)"),
    ("target", "@target(trails)"),
    ("clear", "@clear(0, 0, 0, 1)"),
    ("draw", "@draw(sphere, vertex = place, position = (0, 1, 0))"),
    ("blend", "@blend(alpha)"),
    ("depth", "@depth(test = less, write = false)"),
    ("cull", "@cull(none)"),
    ("stencil", "@stencil(compare = equal, ref = 1)"),
    ("color_mask", "@color_mask(rgb)"),
    ("per_light", "@per_light or @per_light(skip = 4)"),
    ("threads", "@threads(256, 256) or @threads(texture)"),
    ("workgroups", "@workgroups(16, 16)"),
    ("every", "@every(10)"),
    ("repeat", "@repeat(4)"),
    ("enabled", "@enabled(show_map)"),
    ("once", "@once or @once(restart)"),
    ("linear", "//! @linear"),
    ("over", "//! @over(\"photo.jpg\") or @over(<pool>)"),
    ("camera", "//! @camera(position = (0, 2, 5), target = (0, 0, 0), fov = 45)"),
    ("light", "//! @light(lamp, point, position = (1, 2, 0), color = #ffc080, shadows)"),
    ("sky", "//! @sky(top = #5080c0, horizon = #c0c8d0, ground = #403830)"),
    ("samples", "//! @samples(4)"),
    ("fps", "//! @fps(60)"),
];

pub const WGSL_ATTRIBUTES: &[&str] = &[
    "align",
    "binding",
    "builtin",
    "compute",
    "fragment",
    "group",
    "id",
    "interpolate",
    "location",
    "size",
    "vertex",
    "workgroup_size",
];

/// Returns the word and the example of every annotation.
pub fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    let widgets = WIDGET_ANNOTATIONS.iter().map(|widget| (widget.word, widget.example));
    widgets.chain(OTHER_ANNOTATIONS.iter().copied())
}

/// Warns of an unknown `@word` at `place` that is close to a known one.
pub fn misspelling(place: Place) -> Option<Diagnostic> {
    let spelled = &place.text()[1..];
    let has_brackets = place.file.text[place.range.end..].starts_with('(');
    // Without brackets, a short word is more likely a name than a misspelling.
    let candidates = all().map(|(word, _)| word).filter(|word| has_brackets || word.len() > 4);
    let near = closest(spelled, candidates).filter(|_| !WGSL_ATTRIBUTES.contains(&spelled))?;
    let message = format!("unknown annotation `@{spelled}`; did you mean `@{near}`?");
    Some(place.clone().warning(message).labelled("ignored").replacing(spelled, near))
}
