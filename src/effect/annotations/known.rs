//! Lists every annotation, for the readers, error messages and editors, and tells a misspelling from prose.

use super::keyword::{
    BlendFactor, BlendMode, BlendOperation, ColorMask, CompareFunction, CullMode, FilterMode, LightKind,
    StencilOperation, WrapMode,
};
use super::usage::{Input, Subject, Takes, Usage};
use super::widget::WIDGET_ANNOTATIONS;
use crate::diagnostic::{Diagnostic, Place, closest};

pub fn all() -> impl Iterator<Item = &'static Usage> {
    WIDGET_ANNOTATIONS.iter().map(|widget| &widget.usage).chain(OTHER_ANNOTATIONS)
}

const COLOR_SPACES: &[Input] = &[
    Input::flag("data", "The shader gets the file's own numbers, with no conversion."),
    Input::flag("linear", "The shader gets linear light."),
    Input::flag("gamma", "The shader gets sRGB numbers, and mipmaps are the means of those."),
];
const INTENSITY: Input = Input::numbers("intensity", "It multiplies the colour.");

/// These are the annotations that choose no widget.
const OTHER_ANNOTATIONS: &[Usage] = &[
    Usage::of_value("range", "@range(0, 1)", "Shows a slider for each component. Typing may go outside the range.")
        .positional(&[Input::numbers("least", ""), Input::numbers("greatest", "")]),
    Usage::of_value("step", "@step(0.1)", "Makes the slider move in steps.").positional(&[Input::numbers("size", "")]),
    Usage::of_value("log", "@log", "Makes the slider logarithmic."),
    Usage::of_value("default", "@default(1)", "Sets the value that it starts at, and is reset to.").positional(&[
        Input::new("value…", Takes::Default, "It is numbers, `true`, `#rrggbb` or a label. One number fills a vector."),
    ]),
    Usage::of_value("label", "@label(\"Rim power\")", "Gives it another name in the panel.")
        .on(&[Subject::Value, Subject::Texture])
        .positional(&[Input::new("text", Takes::Text, "Presets and `--set` keep to its own name.")]),
    Usage::of_value("section", "@section(\"Foam\")", "Starts a folding section of the panel.")
        .positional(&[Input::new("title", Takes::Text, "")]),
    Usage::of_value("hidden", "@hidden", "Leaves it out of the panel. A hidden vertex stage is used only by name.")
        .on(&[Subject::Value, Subject::Texture, Subject::Pass]),
    Usage::of_value("integrate", "@integrate(speed)", "Has the host add `rate * delta_time` to it in every frame.")
        .positional(&[Input::numbers("rate", "Changing it never makes the picture jump.")]),
    Usage::of_value("midi", "@midi(21)", "Lets a MIDI controller move it across its range.")
        .positional(&[Input::numbers("controller", "Its number is from 0 to 127.")]),
    Usage::of_value("bind", "@bind(time)", "Has the host fill it, whatever its own name is.")
        .on(&[Subject::Value, Subject::Texture])
        .positional(&[Input::new("value", Takes::HostValue, "")]),
    Usage::of_texture("image", "@image(\"bricks.png\") or @image(checker)", "Fills the texture with a picture.")
        .positional(&[Input::new("file", Takes::Picture, "It is a path from this file, or a generated pattern.")])
        .keys(COLOR_SPACES),
    Usage::of_texture("video", "@video(\"clip.mp4\") or @video(camera)", "Plays a video in the texture, in a loop.")
        .positional(&[Input::new("file", Takes::Picture, "It is a path from this file, or `camera`.")])
        .keys(COLOR_SPACES),
    Usage::of_texture(
        "gradient",
        "@gradient(#000000, (#ff4000, 0.3), #ffffff)",
        "Fills the texture with a colour ramp along x, whose stops can be dragged in the panel.",
    )
    .positional(&[Input::new(
        "stop…",
        Takes::Color,
        "It is a colour, `(colour, place)` or `(colour, place, intensity)`.",
    )]),
    Usage::of_texture(
        "curve",
        "@curve((0, 0), (0.3, 1), (1, 0))",
        "Fills the texture's red with a smooth curve along x, whose points can be dragged in the panel.",
    )
    .positional(&[Input::numbers("point…", "It is `(x, y)`, with x from 0 to 1.")]),
    Usage::of_texture(
        "audio",
        "@audio(\"song.mp3\") or @audio(input)",
        "Plays a sound. A texture gets its spectrum above its waveform, in 512 x 2 texels.",
    )
    .on(&[Subject::Texture, Subject::File])
    .positional(&[Input::new(
        "file",
        Takes::Sound,
        "It is a path from this file, `beat`, or `input` for a microphone.",
    )]),
    Usage::of_texture(
        "buffer",
        "@buffer or @buffer(size = (400, 400), format = rgba16float)",
        "Makes the texture a target that keeps its contents between frames.",
    )
    .keys(&[
        Input::numbers(
            "size",
            "It is in pixels, and by default that of the screen. A side may be a formula in quotes.",
        ),
        Input::numbers("scale", "The size is this share of the screen's."),
        Input::new("format", Takes::Format, "By default it is `rgba16float`."),
        Input::new("start", Takes::Fill, "Every texel holds this at first."),
        Input::flag("mips", "The buffer has mipmaps."),
        Input::flag("data", "A file that replaces the buffer is not colour-converted."),
        Input::numbers("layers", "The buffer is an array of this many, which storage textures write."),
        Input::flag("crop", "A resize keeps the texels in place."),
        Input::flag("bottom_up", "Row 0 is the bottom of the picture."),
    ]),
    Usage::of_value("count", "@count(1000) or @count(bytes = 4096)", "Sets the length of a runtime-sized array.")
        .on(&[Subject::Storage])
        .positional(&[Input::numbers("length", "")])
        .keys(&[Input::numbers("bytes", "The array has as many elements as fit in this room.")]),
    Usage::of_value("filter", "@filter(nearest)", "Sets how the sampler blends texels. By default it is `linear`.")
        .on(&[Subject::Sampler])
        .positional(&[Input::keyword::<FilterMode>("mode", "")]),
    Usage::of_value("wrap", "@wrap(repeat)", "Sets what the sampler reads past an edge. By default it is `clamp`.")
        .on(&[Subject::Sampler])
        .positional(&[Input::keyword::<WrapMode>("mode", "")]),
    Usage::of_pass("target", "@target(trails)", "Makes a pass draw into buffers, or a resource a view of another.")
        .on(&[Subject::Pass, Subject::Texture, Subject::Storage])
        .positional(&[Input::new("resource…", Takes::Resource, "")]),
    Usage::of_pass("clear", "@clear(0, 0, 0, 1)", "Clears the targets before the pass's first run in a frame.")
        .positional(&[Input::new("color…", Takes::Fill, "")]),
    Usage::of_pass("draw", "@draw(sphere, vertex = place, position = (0, 1, 0))", "Draws a mesh. It may be repeated.")
        .positional(&[Input::new("mesh", Takes::Mesh, "It is a shape, a model's file, `plane(n)` or `vertices(n)`.")])
        .keys(&[
            Input::new("vertex", Takes::VertexStage, "It names the vertex stage, where there are several."),
            Input::numbers("instances", "The mesh is drawn this many times."),
            Input::numbers("position", "The mesh is moved by this."),
            Input::numbers("rotation", "It is in degrees about x, y and z. One number turns about y."),
            Input::numbers("scale", "The mesh is stretched by this."),
            Input::numbers("shadows", "With `false`, the mesh casts none."),
            Input::flag("fit", "The model is centred, and scaled to lie from -1 to 1."),
            Input::new("animation", Takes::Text, "The model plays its animation of this name, on the clock."),
            Input::new("parts", Takes::Text, "Only the model's nodes and materials of these names are drawn."),
        ]),
    Usage::of_pass("blend", "@blend(alpha)", "Sets how the pass's colour is combined with what its target holds.")
        .positional(&[Input::keyword::<BlendMode>("mode", "The keys spell out any other blend.")])
        .keys(&[
            Input::keyword::<BlendFactor>("src", "This multiplies the pass's colour. By default it is `one`."),
            Input::keyword::<BlendFactor>("dst", "This multiplies the target's colour. By default it is `zero`."),
            Input::keyword::<BlendOperation>("op", "This joins the two products. By default it is `add`."),
            Input::keyword::<BlendFactor>("alpha_src", "Alpha takes this in place of `src`."),
            Input::keyword::<BlendFactor>("alpha_dst", "Alpha takes this in place of `dst`."),
            Input::keyword::<BlendOperation>("alpha_op", "Alpha takes this in place of `op`."),
        ]),
    Usage::of_pass("depth", "@depth(test = less, write = false)", "Sets how the pass tests and writes depth.").keys(&[
        Input::keyword::<CompareFunction>("test", "By default it is `less_equal`."),
        Input::numbers("write", "By default a pass writes depth unless it blends."),
        Input::numbers("bias", "This many of the depth's smallest steps are added. Below zero is nearer."),
        Input::numbers("slope_bias", "This many times the change of depth across a pixel is added."),
    ]),
    Usage::of_pass("cull", "@cull(none)", "Leaves out these faces. For a mesh the default is `back`.")
        .positional(&[Input::keyword::<CullMode>("faces", "The front is anticlockwise.")]),
    Usage::of_pass("stencil", "@stencil(compare = equal, ref = 1)", "Sets how the pass tests and writes the stencil.")
        .keys(&[
            Input::keyword::<CompareFunction>("compare", "By default it is `always`."),
            Input::numbers("ref", "The stencil is compared with this number, and replaced by it."),
            Input::keyword::<StencilOperation>("pass", "This is done where both tests pass."),
            Input::keyword::<StencilOperation>("fail", "This is done where the stencil test fails."),
            Input::keyword::<StencilOperation>("depth_fail", "This is done where only the depth test fails."),
            Input::keyword::<CompareFunction>("back_compare", "Back faces take this in place of `compare`."),
            Input::keyword::<StencilOperation>("back_pass", "Back faces take this in place of `pass`."),
            Input::keyword::<StencilOperation>("back_fail", "Back faces take this in place of `fail`."),
            Input::keyword::<StencilOperation>("back_depth_fail", "Back faces take this in place of `depth_fail`."),
            Input::numbers("read_mask", "Only these bits are compared."),
            Input::numbers("write_mask", "Only these bits are written."),
        ]),
    Usage::of_pass("color_mask", "@color_mask(rgb)", "Makes the pass write only these channels.")
        .positional(&[Input::keyword::<ColorMask>("channels", "")]),
    Usage::of_pass("per_light", "@per_light or @per_light(skip = 4)", "Runs the pass for each light after the first.")
        .keys(&[Input::numbers("skip", "This many of the last lights are left out.")]),
    Usage::of_pass("threads", "@threads(256, 256) or @threads(texture)", "Sets how many compute invocations run.")
        .positional(&[
            Input::new("x", Takes::Threads, "A texture's name gives one for each texel."),
            Input::numbers("y", ""),
            Input::numbers("z", ""),
        ]),
    Usage::of_pass("workgroups", "@workgroups(16, 16)", "Sets how many workgroups run.").positional(&[
        Input::numbers("x", ""),
        Input::numbers("y", ""),
        Input::numbers("z", ""),
    ]),
    Usage::of_pass("every", "@every(10)", "Runs the pass once in this many frames.")
        .positional(&[Input::numbers("frames", "")]),
    Usage::of_pass("repeat", "@repeat(4)", "Runs the pass several times a frame. The host fills `iteration`.")
        .positional(&[Input::numbers("runs", "")]),
    Usage::of_pass("enabled", "@enabled(show_map)", "Runs the pass only while each of these parameters is not zero.")
        .positional(&[Input::numbers("parameter…", "`!name` turns it round, and `name(label)` tests a `@choice`.")]),
    Usage::of_pass("once", "@once or @once(restart)", "Runs the pass at a restart, and when what it reads changes.")
        .keys(&[Input::flag("restart", "Only a restart or a new target runs it again.")]),
    Usage::of_file("linear", "//! @linear", "Works in linear light: colours are decoded, and the output is encoded."),
    Usage::of_file("over", "//! @over(\"photo.jpg\") or @over(<pool>)", "Draws a backdrop before the effect.")
        .positional(&[Input::new("backdrop", Takes::Backdrop, "It is a picture, a video, a shader or a stock scene.")]),
    Usage::of_file(
        "camera",
        "//! @camera(position = (0, 2, 5), target = (0, 0, 0), fov = 45)",
        "Places the camera, which the mouse then moves.",
    )
    .keys(&[
        Input::numbers("position", "By default it is (0, 0, 4)."),
        Input::numbers("target", "The camera looks at this point."),
        Input::numbers("fov", "This is the field of view in degrees."),
    ]),
    Usage::of_file(
        "light",
        "//! @light(lamp, point, position = (1, 2, 0), color = #ffc080, shadows)",
        "Adds a light. Without any, there is one sun.",
    )
    .positional(&[
        Input::new("name", Takes::LightName, "Presets hold its values as `light.name.…`."),
        Input::keyword::<LightKind>("kind", ""),
    ])
    .keys(&[
        Input::new("color", Takes::Color, "By default it is white."),
        INTENSITY,
        Input::numbers("position", "A point or a spot light stands here."),
        Input::numbers("range", "A point or a spot light ends at this distance."),
        Input::numbers("direction", "A directional or a spot light travels this way."),
        Input::numbers("cone", "A spot light is this many degrees across."),
        Input::flag("shadows", "The light casts shadows."),
    ]),
    Usage::of_file(
        "sky",
        "//! @sky(top = #5080c0, horizon = #c0c8d0, ground = #403830)",
        "Sets the ambient light, from three colours or from a picture.",
    )
    .positional(&[Input::new("file", Takes::Sky, "It is a panorama, in place of the colours.")])
    .keys(&[
        Input::new("top", Takes::Color, "This is the colour straight up."),
        Input::new("horizon", Takes::Color, "This is the colour all around."),
        Input::new("ground", Takes::Color, "This is the colour below."),
        INTENSITY,
    ]),
    Usage::of_file(
        "canvas",
        "//! @canvas(320, 180, pixelated) or @canvas(aspect = 1.5)",
        "Fixes the picture's size or shape, in the window and in exports.",
    )
    .positional(&[Input::numbers("width", "It is in pixels."), Input::numbers("height", "It is in pixels.")])
    .keys(&[
        Input::numbers("aspect", "This is the width divided by the height, or both, as in (16, 9)."),
        Input::flag("pixelated", "The picture is enlarged by whole steps, with sharp pixels."),
        Input::flag("transparent", "The window shows a chequer behind the picture, and exports keep its alpha."),
    ]),
    Usage::of_file("samples", "//! @samples(4)", "Turns on multisampling for meshes on the screen.")
        .positional(&[Input::numbers("count", "It is 1 or 4.")]),
    Usage::of_file("fps", "//! @fps(60)", "Fixes the frame rate, for an effect that counts frames.")
        .positional(&[Input::numbers("rate", "")]),
    Usage::of_file("loop", "//! @loop(2)", "Makes time start again after this long, which is then an export's length.")
        .positional(&[Input::numbers("seconds", "")]),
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

/// Warns of an unknown `@word` at `place` that is close to a known one.
pub fn misspelling(place: Place) -> Option<Diagnostic> {
    let spelled = &place.text()[1..];
    let has_brackets = place.file.text[place.range.end..].starts_with('(');
    // Without brackets, a short word is more likely a name than a misspelling.
    let candidates = all().map(|usage| usage.word).filter(|word| has_brackets || word.len() > 4);
    let near = closest(spelled, candidates).filter(|_| !WGSL_ATTRIBUTES.contains(&spelled))?;
    let message = format!("unknown annotation `@{spelled}`; did you mean `@{near}`?");
    Some(place.clone().warning(message).labelled("ignored").replacing(spelled, near))
}
