//! Each save takes the cheapest step, and every step draws what a fresh `render` would.

use shaderlive::internals::compile::{Builder, Scheduler, Tier};
use shaderlive::internals::live::ReloadKind;
use shaderlive::internals::params::{Edit, UserValues};
use shaderlive::internals::pipeline::Plan;

use crate::support::{Folder, Live, at, draw, gpu, largest_difference, load, plain};

/// `F` is any float, `P` a positive one and `N` a small count. They are all drawn anew at each edit.
const MAIN: &str = "#include \"part.wgsl\"
const ABSTRACT = F; const TYPED: f32 = F; const VECTOR = vec3f(F, F, F); const FOLDED = ABSTRACT * F + sin(F);
const TABLE = array(F, F, F, F); const ROUNDS = N;
struct Pair { a: f32, b: vec2f }
var<private> drift = vec2f(F, F);
override gain: f32 = P;
@group(0) @binding(0) var<uniform> time: f32;
@group(0) @binding(1) var<uniform> resolution: vec2f;
@group(0) @binding(2) var<uniform> mouse: vec2f;
@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    var sum = vec3(F, F, F);
    var pair = Pair(F, vec2f(F));
    for (var i = 0; i < ROUNDS; i++) { var inner = F; inner += f32(i); sum.x += TABLE[i % 4] * inner * P; }
    for (var t = 0.0; t < f32(N); t += 1.0) { sum.y += uv.y * F; }
    for (var t = 0.0; P > t + uv.x; t += 0.3) { sum.x += F; }
    var count = 0u;
    loop { count++; continuing { break if count >= Nu; } }
    drift += mat2x2f(F, F, F, F) * uv + mouse / resolution;
    sum += VECTOR * (uv.x - (F)) * TYPED + FOLDED * uv.y + part(uv + drift * pair.b) + pair.a * time - (F) * F;
    sum.z += pow(uv.x - 1 - P, 2.0) + pow(uv.y + P, 0.1 + P / 2) + modf(uv.x * 0.5).fract * f32(count) * gain;
    return vec4f(0.5 + 0.4 * sin(sum), 1.0);
}";
const PART: &str = "fn part(p: vec2f) -> vec3f { let k = F; return vec3f(p * k, -(F) * p.x) + select(vec3f(F), vec3f(p.y), k > 9.0); }";

fn fill(template: &str, random: &mut fastrand::Rng) -> String {
    let words = template.split_inclusive(|c: char| !c.is_ascii_alphanumeric());
    let fill = |word: &str| {
        let name = word.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
        let number = match name {
            "F" => [
                format!("{:.3}", random.f32() * 2.0 - 1.0),
                format!("{:.1e}", -random.f32()),
                "0.0".into(),
                "1.0".into(),
            ][random.usize(..12).saturating_sub(8).max(random.usize(..2))]
            .clone(),
            "P" => format!("{:.3}", random.f32() + 0.05),
            "N" | "Nu" => format!("{}{}", random.u32(1..6), &name[1..]),
            _ => name.into(),
        };
        number + &word[name.len()..]
    };
    words.map(fill).collect()
}

#[test]
fn a_patched_picture_matches_a_fresh_render() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(7));
    folder.write("part.wgsl", fill(PART, &mut random));
    let path = folder.write("a.wgsl", fill(MAIN, &mut random));
    let mut live = Live::open(&path);
    live.settle();
    let mut previous = live.picture(at([24, 24], 0.7)).unwrap();
    for round in 0..24 {
        let (name, template) = if round % 3 == 0 { ("part.wgsl", PART) } else { ("a.wgsl", MAIN) };
        folder.write(name, fill(template, &mut random));
        assert_eq!(live.reloaded(), ReloadKind::Patched, "round {round}");
        let patched = live.picture(at([24, 24], 0.7)).unwrap();
        assert!(largest_difference(&patched, &draw(&load(&path), at([24, 24], 0.7))) <= 2, "round {round}");
        assert!(largest_difference(&patched, &previous) > 2, "round {round} changed nothing");
        previous = patched;
    }
}

#[test]
fn each_edit_takes_the_cheapest_step() {
    let folder = Folder::new();
    let first = format!(
        "fn level(x: f32) -> f32 {{ var a = array<f32, 2>(); return x * 0.0 + 0.2 + a[1]; }}\n{}",
        plain("vec3f(level(uv.x))")
    );
    let mut live = Live::open(&folder.write("a.wgsl", &first));
    assert_eq!(live.reloaded(), ReloadKind::Compiled);
    for (text, step, level) in [
        (
            format!("// A comment.\nfn unused(m: mat2x2f) {{}}\n{}", first.replace("level", "renamed")),
            ReloadKind::Cached,
            51,
        ),
        (first.replace("0.2", "0.4"), ReloadKind::Patched, 102),
        (first.replace("0.2", "0.2 * 3.0"), ReloadKind::Patched, 153),
        (first.replace("0.2", "0.8 + x * 0.0"), ReloadKind::Compiled, 204),
        (first.replace("f32, 2", "f32, 3"), ReloadKind::Compiled, 51),
        (first.replace("0.2", "0.4"), ReloadKind::Cached, 102),
    ] {
        live.settle();
        folder.write("a.wgsl", &text);
        assert_eq!(live.reloaded(), step, "{text}");
        live.shows([level; 3]);
    }
}

#[test]
fn editing_one_pass_leaves_the_others_pipeline_alone() {
    let folder = Folder::new();
    let text = |color: &str| plain(color) + &plain("uv, 1").replace("main", "second");
    let mut live = Live::open(&folder.write("a.wgsl", text("uv, 0")));
    live.settle();
    let before = live.session.program().unwrap().clone();
    folder.write("a.wgsl", text("vec3f(vec3u(mat3x3f()[0] + uv.x))"));
    assert_eq!(live.reloaded(), ReloadKind::Compiled);
    assert!(std::sync::Arc::ptr_eq(&before.jobs[1].pipeline, &live.session.program().unwrap().jobs[1].pipeline));
}

#[test]
fn overrides_follow_the_panel_and_outlive_a_save() {
    let folder = Folder::new();
    let text = |blue: f32| {
        format!(
            "override red = 0.2; override green = red * 2; override on = false;\n{}",
            plain(&format!("red, green, f32(on) * {blue:?}"))
        )
    };
    let mut live = Live::open(&folder.write("a.wgsl", text(1.0)));
    live.shows([51, 102, 0]);
    live.session.edit(Edit::Set("red".into(), vec![0.4])).unwrap();
    live.session.edit(Edit::Set("on".into(), vec![1.0])).unwrap();
    live.shows([102, 204, 255]);
    folder.write("a.wgsl", text(0.2));
    live.shows([102, 204, 51]);
}

/// Lavapipe 22.3 writes past the end of a table when it looks into a branch on the fourth uniform of a pass,
/// which the lifted numbers can be.
#[test]
fn numbers_that_steer_loops_are_patched_beside_any_count_of_uniforms() {
    for count in 1..6 {
        let uniforms: String =
            (0..count).map(|index| format!("@group(0) @binding({index}) var<uniform> u{index}: f32;\n")).collect();
        let (folder, product) = (Folder::new(), (0..count).map(|index| format!(" * u{index}")).collect::<String>());
        let text = |gain: &str| {
            let sum = "for (var y = -1.0; y <= 1.0; y += 1.0) { for (var x = -1.0; x <= 1.0; x += 1.0) { all[i] = sin(uv * x + y); i++; } }";
            let level = format!(
                "fn level(uv: vec2f) -> f32 {{ var all: array<vec2f, 9>; var i = 0u; while 0.5 > uv.x + f32(i) + 9.0 {{ i++; }} {sum} return f32(i) * {gain} + all[i / 2u].x; }}"
            );
            format!("{uniforms}{level}\n{}", plain(&format!("vec3f(level(uv){product})")))
        };
        let mut live = Live::open(&folder.write("a.wgsl", text("0.0")));
        live.settle();
        folder.write("a.wgsl", text("(0.2 / 9.0)"));
        assert_eq!(live.reloaded(), ReloadKind::Patched);
        live.shows([51; 3]);
    }
}

#[test]
fn numbers_are_patched_beside_uniform_structs_that_steer_branches() {
    let text = |blue: &str| {
        format!(
            "#include <material>\n// @draw(sphere)\n@fragment fn main(surface: Surface) -> @location(0) vec4f {{
                let lit = ambient(surface.normal) + incoming(light, surface.position, surface.normal);
                return material(surface).base_color * vec4f(lit * vec3f(1.0, 1.0, {blue}), 1);
            }}"
        )
    };
    let folder = Folder::new();
    let mut live = Live::open(&folder.write("a.wgsl", text("1.0")));
    live.settle();
    folder.write("a.wgsl", text("0.0"));
    assert_eq!(live.reloaded(), ReloadKind::Patched);
    let [red, _, blue] = live.picture(at([24, 24], 0.0)).unwrap().pixels[12 * 24 + 12];
    assert!(red > 50 && blue == 0, "{red} {blue}");
}

#[test]
fn changed_floats_show_before_the_file_is_parsed_and_as_they_will_after() {
    let text = |gain: &str, level: &str| {
        format!(
            "const LEVEL = {level};\n{}",
            plain(&format!("uv.x * {gain}, LEVEL * uv.y + uv.x * {gain}, LEVEL * 0.5"))
        )
    };
    let plan = |text: &str| {
        let effect = crate::support::effect(text);
        Plan::new(effect.clone(), UserValues::default().values(&effect), gpu().driver).unwrap()
    };
    let (first, (done, built)) = (plan(&text("0.25", "0.3")), std::sync::mpsc::channel());
    let mut builder = Builder::new(&gpu(), &Scheduler::default(), move |it| _ = done.send(it));
    while builder.improve(&first, &Default::default(), Tier::Exact) {
        builder.take(built.recv().unwrap());
    }
    let mut guess = |text: &str| builder.guess(&first, text, &Default::default()).map(|it| it.jobs[0].identity);
    for gain in ["0.255", "0.2", "10.25", "-0.25", ".5", "2.0", "2.5e-2"] {
        assert_eq!(guess(&text(gain, "0.3")), Some(plan(&text(gain, "0.3")).jobs[0].identity()), "{gain}");
    }
    for gain in ["0.25 * 2.5", "0.2.5", "1e99", "", "0.25x", "2", "+0.5", "0.25 /* é */", "inf"] {
        assert_eq!(guess(&text(gain, "0.3")), None, "{gain}");
    }
    let only_one = text("0.25", "0.3").replacen("0.25", "0.125", 1);
    assert_eq!(guess(&only_one), Some(plan(&only_one).jobs[0].identity()));
    assert_eq!(guess(&text("0.25", "0.4")), None);
    assert_eq!(guess(&text("0.5", "0.4")), None);
    assert_eq!(guess(&(text("0.5", "0.3") + "fn more() {}")), None);
}
