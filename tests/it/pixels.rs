//! What reaches the shader, read back through pixels.

use shaderlive::internals::params::Mouse;

use crate::support::{Shot, at, color_of, draw, effect, plain, shader};

const WHITE: [u8; 3] = [255; 3];

/// White if every condition holds.
fn all(conditions: &[&str]) -> String {
    format!(
        "vec3f(f32({}))",
        conditions.iter().map(|condition| format!("all({condition})")).collect::<Vec<_>>().join(" && ")
    )
}

#[test]
fn each_value_arrives_at_nagas_offset() {
    let members = "a: vec3f, // @default(1, 2, 3)\n b: f32, // @default(4)\n m: mat3x3f, // @default(1, 2, 3, 4, 5, 6, 7, 8, 9)
        @align(64) c: i32, // @default(-5)\n @size(40) d: u32, // @default(4000000000)\n @align(16) waves: array<Wave, 2>, // @default((1, 2), 3, (4, 5), 6)
        n: mat3x2f, // @default(1, 2, 3, 4, 5, 6)\n _pad: f32, turn: f32, // @angle @default(180)\n way: vec3f, // @direction @default(0, 0, 9)";
    let conditions = [
        "params.a == vec3f(1, 2, 3)",
        "params.b == 4",
        "params.m[1] == vec3f(4, 5, 6)",
        "params.m[2] == vec3f(7, 8, 9)",
        "params.c == -5",
        "params.d == 4000000000",
        "params.waves[1].at == vec2f(4, 5)",
        "params.waves[1].height == 6",
        "params.waves[0].height == 3",
        "params.n[2] == vec2f(5, 6)",
        "params._pad == 0",
        "abs(params.turn - 3.14159) < 0.001",
        "params.way == vec3f(0, 0, 1)",
    ];
    assert_eq!(
        color_of(&format!("struct Wave {{ at: vec2f, height: f32 }}\n{}", shader(members, &all(&conditions)))),
        WHITE
    );
    assert_eq!(color_of(&shader("b: f32,", &all(&["params.b == 4"]))), [0; 3]);
}

#[test]
fn host_values_arrive() {
    let members = "time: f32, delta_time: f32, frame: u32, resolution: vec2u, mouse: vec4f, date: vec4f, view_projection: mat4x4f,
        speed: f32, // @default(3)\n travel: f32, // @integrate(speed)";
    let shows = |mouse, conditions: &[&str]| {
        draw(&effect(&shader(members, &all(conditions))), Shot { size: [8, 4], time: 2.0, fps: Some(4.0), mouse })
            .pixel(0, 0)
    };
    let conditions = [
        "params.time == 2",
        "params.delta_time == 0.25",
        "params.frame == 8",
        "params.resolution == vec2u(8, 4)",
        "params.travel == 6",
        "params.mouse == vec4f(4, 2, -1, -1)",
        "params.date.x == 2000",
        "(params.view_projection * vec4f(0, 0, 0, 1)).w == 4",
    ];
    assert_eq!(shows(Mouse::default(), &conditions), WHITE);
    let released = Mouse { position: Some([1.0, 2.0]), press: Some([3.0, 4.0]), ..Mouse::default() };
    assert_eq!(shows(released, &["params.mouse == vec4f(1, 2, -3, -4)"]), WHITE);
    assert_eq!(shows(Mouse { down: true, ..released }, &["params.mouse == vec4f(1, 2, 3, 4)"]), WHITE);
}

#[test]
fn what_the_shader_returns_is_what_the_picture_shows() {
    assert_eq!(color_of(&plain("0.5, -1, 7")), [128, 0, 255]);
    assert_eq!(color_of(&format!("//! @linear\n{}", plain("0.5, 0.0, 1.0"))), [188, 0, 255]);
    for mode in ["", "//! @linear\n"] {
        assert_eq!(
            color_of(&(mode.to_owned() + &shader("tint: vec3f, // @default(#03807f)", "params.tint"))),
            [0x03, 0x80, 0x7f]
        );
    }
    let ramp = draw(&effect(&plain("vec3f(floor(uv.x * 256) / 255)")), at([256, 1], 0.0));
    assert!(ramp.pixels.iter().map(|pixel| pixel[0]).eq(0..=255));
}

#[test]
fn uv_starts_at_the_top_left_and_coord_at_the_centre() {
    let corner = |text: String| draw(&effect(&text), at([2, 2], 0.0)).pixel(1, 0);
    assert_eq!(corner(plain("uv, 0")), [191, 64, 0]);
    assert_eq!(corner(plain("uv, 0").replace("uv", "coord")), [128, 128, 0]);
}

#[test]
fn a_files_own_vertex_stage_covers_the_screen() {
    let stages = [
        "let p = vec2f(f32((i << 1) & 2), f32(i & 2)) * 2 - 1;",
        "let p = vec2f(f32(i & 1), f32(i >> 1)) * 2 - 1;",
        "var all = array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3)); let p = all[i];",
        "let all = array(vec2f(-1, -1), vec2f(1, -1), vec2f(-1, 1), vec2f(1, 1)); let p = all[i];",
        "const all = array(vec2f(-1, 1), vec2f(-1, -1), vec2f(1, -1), vec2f(-1, 1), vec2f(1, -1), vec2f(1, 1)); let p = all[i];",
        "let p = vec2f(select(-1.0, 1.0, i == 2 || i == 4 || i == 5), select(-1.0, 1.0, i == 0 || i == 3 || i == 5));",
    ];
    let indexed = stages.map(|body| ("@builtin(vertex_index) i: u32", body, "p * vec2f(0.5, -0.5) + 0.5"));
    let buffered = (
        "@location(3) vertex_position: vec3f, @location(1) tex_coord: vec2f",
        "let p = vertex_position.xy;",
        "tex_coord",
    );
    let expected = draw(&effect(&plain("uv, 1")), at([8, 8], 0.0));
    for (inputs, body, uv) in indexed.into_iter().chain([buffered]) {
        let text = format!(
            "struct Out {{ @builtin(position) clip: vec4f, @location(0) uv: vec2f }}
            @vertex fn vs({inputs}) -> Out {{ {body} return Out(vec4f(p, 0, 1), {uv}); }}\n{}",
            plain("uv, 1")
        );
        assert!(draw(&effect(&text), at([8, 8], 0.0)).pixels == expected.pixels, "{body}");
    }
}

#[test]
fn passes_run_in_source_order() {
    let second = "@fragment fn a(@location(0) uv: vec2f) -> @location(0) vec4f { if uv.x < 0.5 { discard; } return vec4f(0, 1, 0, 1); }";
    assert_eq!(draw(&effect(&(plain("1, 0, 0") + second)), at([2, 1], 0.0)).pixels, [[255, 0, 0], [0, 255, 0]]);
}

#[test]
fn a_long_run_of_branches_is_drawn_right() {
    for (around, branch, between) in [
        ("%", "if i == $ { found = $ * one; }", " else "),
        ("%", "if i <= $ { return twice($ * one) / 2; }", " "),
        ("switch i { % default {} }", "case $ { return $ * one; }", " "),
        (
            "switch i { % default { return 0; } }",
            "case $, 1000 + $ { if one > 0 { found = $; break; } found = 0; }",
            " ",
        ),
        ("loop { % break; }", "if i <= $ { found = $ * one; break; }", " "),
        ("for (var j = 0.0; j < 2 * one; j += 1) { % }", "if i <= $ { found += $ * j; continue; }", " "),
        ("var j = 0; loop { % continuing { j++; break if j > 1; } }", "if i <= $ * j { return $ * one; }", " "),
    ] {
        let run: Vec<_> = (0..120).map(|at| branch.replace('$', &at.to_string())).collect();
        let effect = effect(&format!(
            "fn twice(x: f32) -> f32 {{ return 2 * x; }}
            fn find(i: i32, one: f32) -> f32 {{ var found = 0.0; {} return found; }}
            @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {{
                return vec4f(find(i32(p.x), 2 * p.y) / 255); }}",
            around.replace('%', &run.join(between))
        ));
        let reds: Vec<u8> = draw(&effect, at([120, 1], 0.0)).pixels.iter().map(|it| it[0]).collect();
        assert_eq!(reds, (0..120).collect::<Vec<u8>>(), "{branch}");
    }
}
