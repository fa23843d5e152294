//! Gradients and curves: what a shader samples, their errors, and their life as parameters.

mod widgets;

use std::sync::Arc;

use serde_json::{Value, json};
use shaderlive::internals::effect::Ramp;
use shaderlive::internals::live::ReloadKind;
use shaderlive::internals::params::{Edit, ParameterStore, RampImage, Selection, UserValues, state};

use crate::commands::run;
use crate::images::{assert_within, read};
use crate::support::{Folder, Live, at, draw_with, effect, load, plain, problems, value, values_with};

const FIRE: &str = "@gradient(#000000, (#ff4000, 0.3), #ffffff)";

/// Returns an effect whose every pixel is `ramp` at `place`.
fn showing(annotation: &str, place: f64) -> String {
    let sample = plain(&format!("textureSample(ramp, bilinear, vec2f({place}, uv.y)).rgb"));
    format!(
        "@group(0) @binding(0) var ramp: texture_2d<f32>; // {annotation}\n@group(0) @binding(1) var bilinear: sampler;\n{sample}"
    )
}

fn sampled(is_linear: bool, annotation: &str, place: f64) -> [f32; 4] {
    read(
        &Folder::new(),
        is_linear,
        annotation,
        &format!("textureSampleLevel(picture, bilinear, vec2f({place}, 0.5), 0)"),
    )
}

fn default_of(annotation: &str) -> Vec<f64> {
    effect(&format!("const HOT = vec3(1, 0.5, 0);\n{}", showing(annotation, 0.5))).parameters["ramp"].default.clone()
}

fn set(store: &mut ParameterStore, components: &[f64]) {
    store.apply(Edit::Set("ramp".into(), components.into())).unwrap();
    store.apply(Edit::EndGesture).unwrap();
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    let is_close = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-5);
    assert!(is_close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

#[test]
fn a_gradient_blends_srgb_numbers_and_gives_its_ends_exactly() {
    assert_eq!(sampled(false, FIRE, 0.0), [0.0, 0.0, 0.0, 1.0]);
    assert_eq!(sampled(false, FIRE, 1.0), [1.0; 4]);
    assert_within(sampled(false, FIRE, 0.15), [0.5, 32.0 / 255.0, 0.0, 1.0], 1e-3);
    assert_within(sampled(false, FIRE, 0.65), [1.0, 159.5 / 255.0, 0.5, 1.0], 1e-3);
    // Under `@linear` it is the blend that is decoded, and neither intensity nor alpha is.
    assert_within(sampled(true, "@gradient(#000, #fff0)", 0.5), [0.21404, 0.21404, 0.21404, 0.5], 1e-3);
    assert_within(sampled(true, "@gradient((#ff8000, 0, 4))", 0.7), [4.0, 4.0 * 0.21586, 0.0, 1.0], 2e-3);
    let edge = "@gradient((#f00, 0.5), (#00f, 0.5))";
    assert_eq!([0.498, 0.502].map(|place| sampled(false, edge, place)), [[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]]);
}

#[test]
fn a_curve_is_in_red_and_is_never_decoded() {
    let peak = "@curve((0, -2), (0.3, 1), (1, 0.25))";
    assert_eq!([0.0, 1.0].map(|place| sampled(true, peak, place)), [[-2.0, 0.0, 0.0, 1.0], [0.25, 0.0, 0.0, 1.0]]);
    assert_within(sampled(true, peak, 0.3), [1.0, 0.0, 0.0, 1.0], 1e-3);
    assert_within(sampled(true, "@curve", 0.4), [0.4, 0.0, 0.0, 1.0], 1e-3);
}

#[test]
fn a_curve_has_the_heights_of_scipys_pchip() {
    let points = [0.0, 0.0, 0.2, 0.1, 0.3, 0.9, 0.7, 1.0, 1.0, 0.2];
    let heights = [0.1, 0.25, 0.5, 0.9].map(|place| Ramp::Curve.at(&points, place)[0]);
    assert_close(&heights, &[0.023913, 0.505581, 0.979851, 0.581481]);
}

#[test]
fn no_curve_overshoots_its_points_or_turns_back_between_them() {
    let mut random = fastrand::Rng::with_seed(16);
    for _ in 0..300 {
        let mut places: Vec<f64> = (0..random.usize(1..9)).map(|_| f64::from(random.u8(0..=20)) / 20.0).collect();
        places.sort_by(f64::total_cmp);
        let points: Vec<[f64; 2]> = places.iter().map(|&x| [x, f64::from(random.i8(-4..=4))]).collect();
        for &[[left, from], [right, to]] in points.array_windows().filter(|[left, right]| left[0] < right[0]) {
            let heights = (0..20)
                .map(|step| Ramp::Curve.at(points.as_flattened(), left + (right - left) * f64::from(step) / 20.0)[0]);
            let heights: Vec<f64> = heights.chain([to]).collect();
            let goes_on =
                |[one, next]: &[f64; 2]| if to == from { one == next } else { (next - one) * (to - from) > 0.0 };
            assert!(heights[0] == from && heights.array_windows().all(goes_on), "{points:?}: {heights:?}");
        }
    }
}

#[test]
fn stops_without_a_place_are_spread_between_those_that_have_one() {
    let places = |annotation| default_of(annotation).into_iter().skip(4).step_by(5).collect::<Vec<_>>();
    assert_eq!(places("@gradient(#000, #111, #222, #333, #444)"), [0.0, 0.25, 0.5, 0.75, 1.0]);
    assert_eq!(places("@gradient((#000, 0.2), #111, (#222, 0.4), #333, #444)"), [0.2, 0.3, 0.4, 0.7, 1.0]);
    for orange in ["(HOT, 0, 2)", "((1, 0.5, 0), 0, 2)", "(2, 1, 0)", "((2, 1, 0, 1))"] {
        assert_eq!(default_of(&format!("@gradient({orange})")), [2.0, 1.0, 0.0, 1.0, 0.0]);
    }
    assert_eq!(default_of("@gradient(#f003 * 2)"), [2.0, 0.0, 0.0, 0.2, 0.0]);
}

#[test]
fn a_bad_stop_is_an_error_at_that_stop() {
    let too_many = format!("@gradient({}#f00)", "#000, ".repeat(64));
    for (annotation, culprit, message) in [
        ("@gradient(#000, (#f00, 1.5), #fff)", "(#f00", "a stop lies from 0 to 1, but this one is at 1.5"),
        ("@gradient(#000, #111, (#f00, -1))", "(#f00", "a stop lies from 0 to 1, but this one is at -1"),
        ("@gradient((#000, 0.6), #111, (#f00, 0.2))", "(#f00", "stops go from left to right, but 0.2 comes after 0.6"),
        ("@gradient(#000, 0.3, #fff)", "0.3", "a stop is a colour"),
        ("@gradient((0.3, #f00))", "#f00", "a stop is a colour"),
        ("@gradient((#f00, 0.3, 1, 7))", "7", "a stop is a colour"),
        ("@gradient((#f00, 0.3, -1))", "(#f00", "a colour times its intensity lies from 0 to 65504"),
        ("@gradient(#000, #ff40x0)", "#ff40x0", "a colour is `#rrggbb`"),
        ("@gradient(#000, crimson)", "crimson", "`crimson` is not a number"),
        (too_many.as_str(), "#f00", "a gradient has 64 stops at most"),
        ("@curve((0, 0), (0.5, 1, 2))", "(0.5", "a point is `(x, y)`"),
        ("@curve((0.5, 0), (0.2, 1))", "(0.2", "points go from left to right"),
        ("@curve((0, 1e9))", "(0, 1e9", "a height lies from -65504 to 65504"),
        ("@curve @image(white)", "@curve", "`@image` and `@curve` cannot go together"),
    ] {
        let text = showing(annotation, 0.5);
        let column = text.lines().next().unwrap().rfind(culprit).unwrap() + 1;
        let found = problems(&text);
        assert!(found.len() == 1 && found[0].starts_with(&format!("a.wgsl:1:{column}: error: {message}")), "{found:?}");
    }
    let comma = problems(&showing("@gradient(#000, (#f00, 0,3))", 0.5));
    assert!(comma[0].contains("warning: `0,3` is read as two numbers"), "{comma:?}");
    let cube = problems(&format!("@group(0) @binding(0) var sky: texture_cube<f32>; // @gradient\n{}", plain("uv, 0")));
    assert!(cube[0].contains("`sky` must be a `texture_2d<f32>`"), "{cube:?}");
}

#[test]
fn an_edit_never_compiles_and_a_bad_one_keeps_the_picture() {
    let folder = Folder::new();
    let mut live = Live::open(&folder.write("a.wgsl", showing("@gradient(#f00, #fff)", 0.0)));
    live.shows([255, 0, 0]);
    live.settle();
    folder.write("a.wgsl", showing("@gradient((#0f0, 0.2), #123, #fff)", 0.0));
    assert_eq!(live.reloaded(), ReloadKind::Cached);
    live.shows([0, 255, 0]);
    live.settle();

    let program = live.session.program().unwrap().clone();
    live.session.edit(Edit::Set("ramp".into(), vec![0.0, 0.0, 1.0, 1.0, 0.5])).unwrap();
    live.until("the edit is answered", |live| live.session.is_caught_up());
    live.shows([0, 0, 255]);
    assert!(Arc::ptr_eq(&program, live.session.program().unwrap()));

    folder.write("a.wgsl", showing("@gradient((#0f0, 2))", 0.0));
    live.until("the error", |live| live.problems().iter().any(|problem| problem.contains(":1:63: error: a stop lies")));
    live.shows([0, 0, 255]);
}

#[test]
fn a_pass_that_runs_once_follows_its_ramp_and_a_backdrop_keeps_its_own() {
    let folder = Folder::new();
    folder.write("under.wgsl", showing("@gradient(#00f)", 0.5));
    let text = "//! @over(\"under.wgsl\")
        @group(0) @binding(0) var ramp: texture_1d<f32>; // @curve((0, 0.2))
        @group(0) @binding(1) var kept: texture_2d<f32>; // @buffer
        // @once @target(kept)
        @fragment fn bake() -> @location(0) vec4f { return textureLoad(ramp, 9, 0); }
        // @blend(add)
        @fragment fn show() -> @location(0) vec4f { return textureLoad(kept, vec2(0), 0); }";
    let mut live = Live::open(&folder.write("a.wgsl", text));
    live.shows([51, 0, 255]);
    live.session.edit(Edit::Set("ramp".into(), vec![0.0, 0.8])).unwrap();
    live.session.edit(Edit::Set("backdrop.ramp".into(), vec![0.0, 1.0, 0.0, 1.0, 0.0])).unwrap();
    live.shows([204, 255, 0]);
}

#[test]
fn set_takes_the_annotations_spelling_and_reflect_gives_the_presets() {
    let folder = Folder::new();
    let fire = load(&folder.write("a.wgsl", showing(FIRE, 0.5)));
    for assignment in ["ramp=#f00,#00f", "'ramp=(#f00, 0.25), (#00f, 0.75)'", "'ramp=@gradient(#f00, #00f)'"] {
        let [red, green, blue] = draw_with(&fire, assignment, at([2, 2], 0.0)).pixel(0, 0);
        assert!(red.abs_diff(128) <= 1 && green == 0 && blue.abs_diff(128) <= 1, "{assignment}");
    }
    let (status, _, error) = run(&folder, "reflect a.wgsl --set 'ramp=#000, (#fff, 3)' ");
    assert!(status != 0 && error.contains("--set:1:12") && error.contains("this one is at 3"), "{error}");

    let reflection: Value = serde_json::from_str(&run(&folder, "reflect a.wgsl --set ramp=#f003").1).unwrap();
    let parameter = &reflection["parameters"][0];
    assert_eq!((&parameter["type"], &parameter["widget"]), (&json!("gradient"), &json!("gradient")));
    assert_eq!(parameter["value"], json!({ "gradient": [[1, 0, 0, 0.2, 0]] }));
    assert_eq!(parameter["default"]["gradient"][1], json!([1, 0.2509804, 0, 1, 0.3]));
    assert_eq!(reflection["resources"][0]["source"], "gradient");
}

#[test]
fn the_longest_ramp_outlives_a_preset_the_state_file_and_an_undo() {
    let folder = Folder::new();
    let mut store = folder.parameter_store(&showing(FIRE, 0.5));
    let default = value(&store, "ramp");
    let longest: Vec<f64> = (0..64).flat_map(|index| [2.5, 0.25, 0.0, 0.5, f64::from(index) / 64.0]).collect();
    set(&mut store, &longest);
    let open_state = || state::open(&folder.path("state"), &folder.path("a.wgsl"), || ());
    open_state().0.note(store.user_values().clone());
    assert_eq!(open_state().1.values(store.effect().unwrap()), *store.values());

    store.apply(Edit::SavePreset("long".into())).unwrap();
    let saved = folder.read("presets/a/long.json");
    // An earlier release then leaves the file alone.
    assert!(saved.contains("\"version\": 2") && saved.contains(r#"[[2.5, 0.25, 0, 0.5, 0], [2.5,"#), "{saved}");
    store.apply(Edit::ResetAll).unwrap();
    assert_eq!(value(&store, "ramp"), default);
    store.apply(Edit::LoadPreset(folder.path("presets/a/long.json"))).unwrap();
    assert_eq!((value(&store, "ramp"), store.problems().count()), (longest, 0));
    store.apply(Edit::Undo).unwrap();
    assert_eq!(value(&store, "ramp"), default);
}

#[test]
fn a_bad_ramp_in_a_preset_is_named_and_kept() {
    let folder = Folder::new();
    let mut store = folder.parameter_store(&showing(FIRE, 0.5));
    let default = value(&store, "ramp");
    for (bad, message) in [
        (
            r#"{"gradient": [[0, 0, 0, 1, 0.5], [1, 1, 1, 1, 0.2]]}"#,
            "cannot take its stop number 2: stops go from left",
        ),
        (r#"{"gradient": [[0, 0, 0, 1]]}"#, "must be a gradient"),
        (r#"{"gradient": []}"#, "must be a gradient"),
        (r#"{"curve": [[0, 1]]}"#, "must be a gradient"),
        (r#""fire.png""#, "must be a gradient"),
    ] {
        store.apply(Edit::LoadPreset(folder.write("presets/a/bad.json", format!("{{\"ramp\": {bad}}}")))).unwrap();
        store.reread_presets();
        let found = store.problems().next().unwrap().to_string();
        assert!(found.contains(&format!("bad.json:1:10: warning: `ramp` {message}")), "{found}");
        assert_eq!(value(&store, "ramp"), default);
        store.apply(Edit::SavePreset("bad".into())).unwrap();
        assert!(folder.read("presets/a/bad.json").contains(bad));
    }
}

#[test]
fn a_blend_moves_each_stop_and_starts_and_ends_at_the_same_pictures() {
    let fire = effect(&showing(FIRE, 0.5));
    let blended = |from: &str, to: &str, share| {
        let [from, to] = [from, to].map(|stops| values_with(&fire, &format!("'ramp={stops}'")));
        from.blend(&to, share, &fire).of(&fire.parameters["ramp"]).to_vec()
    };
    assert_close(&blended("(#f00, 0.2)", "(#00f0, 0.6)", 0.25), &[0.75, 0.0, 0.25, 0.75, 0.3]);
    let with_middle = [[0.0, 0.0, 0.0, 1.0, 0.0], [0.6, 0.1, 0.1, 1.0, 0.2], [1.0; 5]];
    assert_close(&blended("#000, #fff", "#000, (#f00, 0.2), #fff", 0.5), with_middle.as_flattened());

    let mut random = fastrand::Rng::with_seed(17);
    let mut gradient = || {
        let mut stops: Vec<[f64; 5]> =
            (0..random.usize(1..7)).map(|_| [0; 5].map(|_| f64::from(random.u8(0..=8)) / 8.0)).collect();
        stops.sort_by(|one, other| one[4].total_cmp(&other[4]));
        stops.into_flattened()
    };
    for _ in 0..500 {
        let ends = [gradient(), gradient()];
        for (share, end) in [0.0, 1.0].into_iter().zip(&ends) {
            let blend = Ramp::Gradient.blend(&ends[0], &ends[1], share);
            assert_eq!(blend.len(), ends[0].len().max(ends[1].len()));
            assert!(blend.iter().skip(4).step_by(5).is_sorted(), "{ends:?}");
            for place in (0..16).map(|step| (f64::from(step) + 0.5) / 16.0) {
                assert_close(&Ramp::Gradient.at(&blend, place), &Ramp::Gradient.at(end, place));
            }
        }
    }
}

#[test]
fn keys_move_a_ramp_in_an_export() {
    let folder = Folder::new();
    folder.write("a.wgsl", showing("@curve", 0.5));
    let keys =
        r#"[{"time": 0, "value": {"curve": [[0, 0]]}}, {"time": 2, "value": {"curve": [[0, 0], [0.5, 0.8], [1, 0]]}}]"#;
    folder.write("presets/a/grow.json", format!(r#"{{"version": 2, "values": {{}}, "keys": {{"ramp": {keys}}}}}"#));
    assert_eq!(run(&folder, "render a.wgsl --preset grow --time 0.5 --size 2x2 -o out.png").0, 0);
    assert_eq!(image::open(folder.path("out.png")).unwrap().to_rgb8().get_pixel(0, 0).0, [51, 0, 0]);
}

#[test]
fn writing_defaults_rewrites_the_annotation() {
    for (old, components, new) in [
        (
            FIRE,
            &[0.0, 0.0, 0.0, 0.2, 0.0, 4.0, 0.8, 0.0, 1.0, 0.4, 0.5, 0.5, 0.5, 1.0, 1.0][..],
            "@gradient(#00000033, (#ff3300, 0.4, 4), ((0.5, 0.5, 0.5), 1))",
        ),
        ("@gradient", &[1.0, 0.0, 0.0, 1.0, 1.0], "@gradient((#ff0000, 1))"),
        ("@curve", &[0.0, 1.0, 0.25, -0.5], "@curve((0, 1), (0.25, -0.5))"),
    ] {
        let folder = Folder::new();
        let text = |annotation: &str| showing(&format!("Heat. {annotation} @section(\"Edge\")"), 0.5);
        let mut store = folder.parameter_store(&text(old));
        set(&mut store, components);
        store.apply(Edit::WriteDefaults(Selection::Parameters)).unwrap();
        assert_eq!(folder.read("a.wgsl"), text(new));
    }
}

#[test]
fn an_image_of_a_ramp_gives_a_shader_the_same_values() {
    let folder = Folder::new();
    for (annotation, ending, space) in [
        (FIRE, "png", ""),
        ("@gradient(#00000080, (#ff8000, 1, 4))", "exr", ", data"),
        ("@curve((0, -1), (1, 3))", "exr", ", data"),
    ] {
        let effect = effect(&showing(annotation, 0.5));
        let image = RampImage::of(&effect.parameters["ramp"], &UserValues::default().values(&effect), true).unwrap();
        assert_eq!((image.ending, image.is_srgb), (ending, annotation == FIRE));
        folder.write(&format!("ramp.{ending}"), image.bytes);
        let sample = "textureSampleLevel(picture, bilinear, vec2f(0.6, 0.5), 0)";
        let from_image = read(&folder, true, &format!("@image(\"ramp.{ending}\"{space})"), sample);
        assert_within(from_image, sampled(true, annotation, 0.6), 4e-3);
    }
}
