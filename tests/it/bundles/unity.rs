//! An effect that is bundled for Unity, and opened again as a Unity shader, draws the same picture.

use crate::commands::run;
use crate::engines::ours;
use crate::support::{Folder, at, draw, draw_with, image_file, largest_difference, load, plain, shader, shaders};

/// Returns the shader's text. `assignments` are as for `--set`.
#[track_caller]
fn assert_round_trip(folder: &Folder, source: &std::path::Path, assignments: &str, options: &str) -> String {
    let values: String = assignments.split_whitespace().map(|assignment| format!(" --set {assignment}")).collect();
    ours(folder, &format!("bundle '{}' -o unity/a.shader {options}{values}", source.display()));
    let shot = at([160, 90], 1.5);
    let expected = draw_with(&load(source), assignments, shot);
    let found = draw(&load(&folder.path("unity/a.shader")), shot);
    let difference = largest_difference(&expected, &found);
    println!("{} {options}: off by {difference} of 255", source.display());
    assert!(difference <= 2, "{} {options} is off by {difference}", source.display());
    assert!(expected.pixels.iter().any(|pixel| *pixel != expected.pixels[0]), "the picture is blank");
    folder.read("unity/a.shader")
}

#[track_caller]
fn assert_examples(names: &str, options: &str) {
    for name in names.split(' ') {
        assert_round_trip(&Folder::new(), &shaders().join(format!("{name}.wgsl")), "", options);
    }
}

#[test]
fn the_examples_that_cover_the_screen_draw_the_same() {
    assert_examples("starter wind zigzag sculpture", "");
}

#[test]
fn the_examples_with_meshes_draw_the_same() {
    assert_examples("water lighting partial_lighting dissolve", "");
}

#[test]
fn examples_without_shadows_draw_the_same_in_urp() {
    assert_examples("starter zigzag water", "--pipeline urp");
}

#[test]
fn parameters_become_properties_with_the_chosen_values() {
    let members = "speed: f32, // How fast. @range(0, 4)
        // @section(\"Look & feel\")
        tint: vec3f, // @color
        glow: vec4f, // @color(hdr) @default(#804020 * 2)
        rings: i32, // @range(1, 9)
        mode: u32, // @choice(soft, hard)
        shown: u32, // @toggle
        tilt: f32, // @angle
        sun: vec3f, // @direction
        turn: mat2x2f,
        steps: array<vec2f, 2>,
        unused: f32,
        phase: f32, // @integrate(speed)";
    let color =
        "params.tint * params.glow.rgb * f32(params.mode * params.shown) * fract(params.phase + params.tilt * uv.x)
        + vec3f(params.turn * uv * params.steps[1], params.sun.z) / f32(params.rings)";
    let folder = Folder::new();
    let path = folder.write("a.wgsl", format!("//! @linear\n{}", shader(members, color)));
    let values = "speed=0.3 tint=#80ff40 rings=3 mode=hard shown=true tilt=40 sun=0,3,4 turn=1,0.5,0,1 steps[1]=0.5,1";
    let text = assert_round_trip(&folder, &path, values, "");
    for line in [
        "_Speed (\"Speed\", Range(0, 4)) = 0.3 // How fast.",
        "[Header(Look feel)]",
        "_Tint (\"Tint\", Color) = (0.5019608, 1, 0.2509804, 1)",
        "[IntRange] _Rings (\"Rings\", Range(1, 9)) = 3",
        "[Enum(Soft, 0, Hard, 1)] _Mode (\"Mode\", Float) = 1",
        "params.tilt = radians(_Tilt);",
        "params.phase = _Speed * _Time.y;",
    ] {
        assert!(text.contains(line), "{line} in {text}");
    }
    assert!(!text.contains("_Unused"));
    assert!(!assert_round_trip(&folder, &path, values, "--bake").contains("_Speed"));
}

#[test]
fn render_state_and_discards_are_kept() {
    let text = "//! @camera(position = (1, 2, 3))
        #include <mesh>
        struct Params {
            mark: u32, // @range(0, 255) @default(3)
            side: u32, // @choice(back, front)
        }
        @group(0) @binding(0) var<uniform> params: Params;
        // @draw(torus, rotation = (20, 30, 40)) @stencil(ref = mark, pass = replace) @color_mask(rg) @cull(side)
        @fragment fn first(s: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
            if fract(s.uv.x * 8) < 0.3 { discard; }
            return vec4f(s.uv * select(0.5, 1.0, is_front), 1, 1);
        }
        // @blend(multiply) @stencil(compare = equal, ref = mark) @enabled(mark, side(front))
        @fragment fn second(@location(0) coord: vec2f) -> @location(0) vec4f {
            return vec4f(0.5 + 0.5 * coord.y, 0.5 - 20 * dpdy(coord.y), 1, 1);
        }";
    let folder = Folder::new();
    let path = folder.write("a.wgsl", text);
    let last = assert_round_trip(&folder, &path, "side=front", "");
    assert!(
        last.contains("//! @over(\"a_first.shader\")") && last.contains("Blend DstColor Zero, DstAlpha Zero"),
        "{last}"
    );
    assert!(last.contains("if (_Mark == 0.0 || _Side != 1.0) {"), "{last}");
    let first = folder.read("unity/a_first.shader");
    for line in [
        "[Enum(UnityEngine.Rendering.CullMode)] _Side (\"Side\", Float) = 1",
        "Cull [_Side]",
        "Ref [_Mark]",
        "ColorMask RG",
    ] {
        assert!(first.contains(line), "{line} in {first}");
    }
    assert!(first.split("\"ShadowCaster\"").last().unwrap().contains("first(s_, isFront)"), "shadows have no holes");
}

#[test]
fn images_go_beside_the_shader_and_unity_finds_them() {
    let folder = Folder::new();
    image_file(&folder, "my bricks.png", [8, 8], |x, y| [x as u8 * 30, y as u8 * 30, 0]);
    let text = "@group(0) @binding(0) var bricks: texture_2d<f32>; // @image(\"my bricks.png\")
        @group(0) @binding(1) var card: texture_2d<f32>; // @image(testcard)
        @group(0) @binding(2) var heat: texture_2d<f32>; // @gradient(#000000, (#ff4000, 0.3), #ffffff)
        @group(0) @binding(3) var blocky: sampler; // @filter(nearest) @wrap(mirror)
        fn read(image: texture_2d<f32>, uv: vec2f) -> vec3f { return textureLoad(image, vec2u(uv * 7.13), 0).rgb; }";
    let color = "(read(bricks, uv) + textureSample(heat, blocky, uv).rgb + textureSampleLevel(card, blocky, uv * 1.51, 0).rgb) / 3";
    let path = folder.write("a.wgsl", format!("//! @linear\n{text}\n{}", plain(color)));
    assert_round_trip(&folder, &path, "", "");
    let guid = |name: &str| folder.read(&format!("unity/{name}.meta")).lines().nth(1).unwrap().to_owned();
    let material = folder.read("unity/a.mat");
    assert!(material.contains(&format!("m_Shader: {{fileID: 4800000, {}, type: 3}}", guid("a.shader"))));
    for (property, file) in [("_Bricks", "a_bricks.png"), ("_Card", "a_card.png"), ("_Heat", "a_heat.png")] {
        let texture = format!("{{fileID: 2800000, {}, type: 3}}", guid(file));
        assert!(material.contains(&format!("- {property}:\n        m_Texture: {texture}")), "{material}");
        assert!(folder.read("unity/a.shader.meta").contains(&format!("- {property}: {texture}")));
    }

    // What Unity and its user have written stays.
    let meta = folder.read("unity/a_card.png.meta") + "  aniso: 4\n";
    folder.write("unity/a_card.png.meta", &meta);
    folder.write("unity/a.mat", "tuned");
    ours(&folder, "bundle a.wgsl -o unity/a.shader");
    assert_eq!([folder.read("unity/a_card.png.meta"), folder.read("unity/a.mat")], [meta, "tuned".into()]);

    std::fs::rename(folder.path("my bricks.png"), folder.path("b_bricks.png")).unwrap();
    let (status, _, said) = run(&folder, "bundle a.wgsl -o b.shader --set bricks=b_bricks.png");
    assert!(status == 1 && said.contains("is a source of the effect") && !folder.path("b.shader").exists(), "{said}");
}

#[test]
fn what_needs_a_script_is_refused_by_name() {
    let folder = Folder::new();
    let previous = "@group(0) @binding(0) var previous_frame: texture_2d<f32>;\n";
    let own = folder.write("a.wgsl", format!("{previous}{}", plain("textureLoad(previous_frame, vec2(0), 0).rgb")));
    for (path, expected) in [
        (shaders().join("particles.wgsl"), "`advance` is a compute pass"),
        (shaders().join("bloom.wgsl"), "draws each frame in"),
        (shaders().join("rain.wgsl"), "which needs a script"),
        (own, "`main` reads its last picture from `previous_frame`"),
    ] {
        let (status, _, said) = run(&folder, &format!("bundle '{}' -o a.shader", path.display()));
        assert!(status == 1 && said.contains(expected) && !folder.path("a.shader").exists(), "{said}");
    }
}

#[test]
fn a_filter_may_hand_the_screen_to_a_function_and_keep_variables() {
    let text = "//! @over(<hills>)
        @group(0) @binding(0) var scene_color: texture_2d<f32>;
        var<private> taps: array<vec3f, 12>;
        fn tap(image: texture_2d<f32>, uv: vec2f) { taps[1] += textureLoad(image, vec2u(uv * vec2f(textureDimensions(image))), 0).bgr; }
        fn filtered(uv: vec2f) -> vec3f { let screen = scene_color; tap(screen, uv); return taps[1]; }";
    let folder = Folder::new();
    let path = folder.write("a.wgsl", format!("{text}\n{}", plain("filtered(uv)")));
    assert!(assert_round_trip(&folder, &path, "", "").contains("GrabPass {}"));
}
