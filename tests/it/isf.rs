//! ISF's inputs, passes and vertex shaders, by the pixels and the problems that they give.

use std::path::Path;
use std::sync::Arc;

use shaderlive::internals::effect::{Effect, FrameMemory, Operand, Widget};
use shaderlive::internals::live::ReloadKind;
use shaderlive::internals::source::Source;

use crate::commands::run;
use crate::support::{
    Folder, Live, assert_near, at, draw, draw_with, image_file, largest_difference, load, report_of, values_with,
};

const WHITE: [u8; 3] = [255; 3];
const FILTER: &str = r#""INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]"#;

/// The header's `members` are on line 2, and `body` is on line 5.
fn isf(members: &str, body: &str) -> String {
    format!("/*{{\"ISFVSN\": \"2\",\n{members}\n}}*/\nvoid main() {{\n{body}\n}}\n")
}

fn effect(members: &str, body: &str) -> Arc<Effect> {
    load(&Folder::new().write("a.fs", isf(members, body)))
}

/// Returns an effect that is white where `condition` holds.
fn showing(inputs: &str, condition: &str) -> Arc<Effect> {
    effect(&format!("\"INPUTS\": [{inputs}]"), &format!("gl_FragColor = vec4({condition});"))
}

/// Returns each problem as its line, the text that it marks, and its message.
fn problems(path: &Path) -> Vec<String> {
    let problems = report_of(Source::load(path)).problems;
    problems.iter().map(|it| format!("{} `{}`: {}", it.place().line(), it.place().text(), it.message)).collect()
}

/// Returns a folder with `a.png`, which is 2 x 2. Its red is on the right, and its green at the bottom.
fn folder_with_image() -> Folder {
    let folder = Folder::new();
    image_file(&folder, "a.png", [2, 2], |x, y| [x as u8 * 255, y as u8 * 255, 0]);
    folder
}

#[test]
fn the_built_ins_count_from_the_bottom_left() {
    let colored = effect("", "gl_FragColor = vec4(isf_FragNormCoord, gl_FragCoord.y / RENDERSIZE.y, 1);");
    assert_near(draw(&colored, at([4, 8], 0.0)).pixel(1, 2), [1.5, 2.75, 2.75].map(|it| it / 4.0 * 255.0), 1.0);
    let clock = "TIME == 0.5 && FRAMEINDEX == 30 && abs(TIMEDELTA * 60. - 1.) < 1e-4 && DATE.xyz == vec3(2000, 1, 1)";
    let all = showing("", &format!("{clock} && PASSINDEX == 0 && vv_FragNormCoord == vec2(0.5)"));
    assert_eq!(draw(&all, at([1, 1], 0.5)).pixel(0, 0), WHITE);
}

#[test]
fn each_type_of_input_has_its_widget_and_its_default() {
    let effect = showing(
        r#"{"NAME": "time", "TYPE": "float", "MIN": 2, "MAX": 4, "LABEL": "The \"time\" @log", "DESCRIPTION": "Ask @hidden"},
        {"NAME": "clamped", "TYPE": "float", "MIN": 0, "MAX": 1, "DEFAULT": 5}, {"NAME": "free", "TYPE": "float", "DEFAULT": "5"},
        {"NAME": "on", "TYPE": "bool", "DEFAULT": 1}, {"NAME": "go", "TYPE": "event"},
        {"NAME": "count", "TYPE": "int", "MIN": 1, "MAX": 9, "DEFAULT": 3},
        {"NAME": "iResolution", "TYPE": "point2D", "MIN": [-1, 0], "MAX": [1, 8], "DEFAULT": [0.5, 7]},
        {"NAME": "ink", "TYPE": "color", "DEFAULT": [0.25, 0.5, 1],},"#,
        "time == 3. && clamped == 1. && free == 5. && on && !go && count == 3 && iResolution == vec2(0.5, 7) \
         && ink == vec4(0.25, 0.5, 1, 1) && gl_FragCoord.y == 0.5",
    );
    assert_eq!(draw(&effect, at([1, 1], 0.0)).pixel(0, 0), WHITE);
    let widgets: Vec<_> = effect.parameters.values().take(8).map(|it| it.widget.name()).collect();
    assert_eq!(widgets, ["number", "number", "number", "toggle", "button", "number", "pad", "color"]);
    let time = &effect.parameters["time"];
    assert_eq!((time.title(), &*time.tooltip), ("The 'time' @log", "Ask (at)hidden"));
    assert!(!time.logarithmic && !time.hidden);
    assert_eq!(effect.parameters["free"].range, Some([0.0, 10.0].map(Operand::Fixed)));
    assert_eq!(effect.parameters["iResolution"].widget, Widget::Pad { y_up: true });
}

#[test]
fn a_menu_sends_the_value_of_its_label() {
    let menu = r#"{"NAME": "mode", "TYPE": "long", "VALUES": [2, 7, -1, 9], "LABELS": ["a", "b", "a"], "DEFAULT": 7}"#;
    let effect = showing(menu, "float(mode + 1) / 255., 0, 0, 1");
    let Widget::Choice(labels) = &effect.parameters["mode"].widget else { panic!("it has no menu") };
    assert_eq!(labels[..], ["a", "b", "a (3)", "9"]);
    for (assignment, red) in [("", 8), ("mode=a", 3), ("mode=-1", 0), ("mode=9", 10)] {
        assert_eq!(draw_with(&effect, assignment, at([1, 1], 0.0)).pixel(0, 0), [red, 0, 0], "{assignment}");
    }
}

#[test]
fn the_habits_of_other_hosts_are_forgiven() {
    let menu = r#""INPUTS": [{"NAME": "mode", "TYPE": "long", "VALUES": ["Pass", "Reject"], "DEFAULT": "Reject"}]"#;
    let text =
        "uniform vec2 RENDERSIZE;\n".to_owned() + &isf(menu, "gl_FragColor = vec4(mode == 1 && RENDERSIZE.x == 3.);");
    assert_eq!(draw(&load(&Folder::new().write("a.fs", text)), at([3, 1], 0.0)).pixel(0, 0), WHITE);
}

#[test]
fn a_list_of_very_many_values_is_a_slider() {
    let values: Vec<i32> = (-1000..=1000).collect();
    let effect = showing(&format!(r#"{{"NAME": "n", "TYPE": "long", "VALUES": {values:?}, "DEFAULT": 7}}"#), "n == 7");
    assert_eq!(effect.parameters["n"].range, Some([-1000.0, 1000.0].map(Operand::Fixed)));
    assert_eq!(draw(&effect, at([1, 1], 0.0)).pixel(0, 0), WHITE);
}

#[test]
fn alpha_counts_only_if_the_shader_sets_it() {
    for (body, level) in [
        ("gl_FragColor.rgb = vec3(1); gl_FragColor *= 0.4;", 102),
        ("gl_FragColor.rgb = vec3(1); gl_FragColor.a = 0.2;", 51),
    ] {
        assert_eq!(draw(&effect("", body), at([1, 1], 0.0)).pixel(0, 0), [level; 3], "{body}");
    }
}

#[test]
fn a_filter_takes_the_backdrop_upright_and_hides_it() {
    let folder = folder_with_image();
    let body = "vec4 corner = IMG_PIXEL(inputImage, vec2(0.5));\n\
        gl_FragColor = vec4(IMG_THIS_PIXEL(inputImage).rg, corner.g, gl_FragCoord.xy != IMG_SIZE(inputImage) - 0.5);";
    folder.write("a.fs", isf(FILTER, body));
    assert_eq!(run(&folder, "render a.fs --over a.png --size 2x2 -o out.png").0, 0);
    let picture = crate::support::read_png(&folder.path("out.png"));
    let pixels = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| picture.pixel(x, y));
    assert_eq!(pixels, [[0, 0, 255], [0; 3], [0, 255, 255], WHITE]);
    assert!(load(&folder.path("a.fs")).backdrop.is_some());
}

#[test]
fn images_are_imported_from_an_object_or_a_list() {
    for imported in [r#"{"paper": {"PATH": "a.png"}}"#, r#"[{"NAME": "paper", "PATH": "a.png"}]"#] {
        let folder = folder_with_image();
        let body = "gl_FragColor = IMG_NORM_PIXEL(paper, vec2(7, 0.25)) + vec4(0, 0, _paper_imgRect.z == 2., 0);";
        let path = folder.write("a.fs", isf(&format!("\"IMPORTED\": {imported}"), body));
        assert_eq!(draw(&load(&path), at([1, 1], 0.0)).pixel(0, 0), WHITE);
        std::fs::remove_file(folder.path("a.png")).unwrap();
        assert_eq!(problems(&path), ["5 `paper`: `paper` has a stand-in for `a.png`, which is not there"]);
    }
}

#[test]
fn a_transition_has_two_slots_with_different_pictures() {
    let inputs = r#"{"NAME": "startImage", "TYPE": "image", "LABEL": "From"}, {"NAME": "endImage", "TYPE": "image"},
        {"NAME": "progress", "TYPE": "float"}"#;
    let effect = showing(inputs, "mix(IMG_THIS_PIXEL(startImage), IMG_THIS_PIXEL(endImage), progress)");
    assert_eq!(effect.slots["startImage"].label, "From");
    let [start, end] = ["progress=0", "progress=1"].map(|progress| draw_with(&effect, progress, at([16, 16], 0.0)));
    assert!(largest_difference(&start, &end) > 100);
    assert_eq!(draw_with(&effect, "progress=1 endImage=white", at([1, 1], 0.0)).pixel(0, 0), WHITE);
}

#[test]
fn a_size_follows_the_screen_and_an_input_and_passes_are_no_feedback() {
    let members = r#""INPUTS": [{"NAME": "filter", "TYPE": "long", "VALUES": [2, 4]}],
        "PASSES": [{"TARGET": "small", "WIDTH": "floor($WIDTH \/ $filter)", "HEIGHT": 3}, {}, {}]"#;
    let body = "if (PASSINDEX == 0) { gl_FragColor = vec4(RENDERSIZE / 255., isf_FragNormCoord.y < 0.3, 1); }\n\
        else if (PASSINDEX == 2) { gl_FragColor = IMG_PIXEL(small, vec2(0.5)); }";
    let effect = effect(members, body);
    assert_eq!(effect.memory, FrameMemory::None);
    assert_eq!(draw(&effect, at([19, 1], 0.0)).pixel(0, 0), [9, 3, 255]);
    assert_eq!(draw_with(&effect, "filter_=4", at([19, 1], 0.0)).pixel(0, 0), [4, 3, 255]);
}

#[test]
fn a_persistent_buffer_keeps_floats_only_if_it_asks_to() {
    // The sum reaches 3 in the last frame, which is the third.
    let body = "vec4 last = IMG_THIS_PIXEL(sum);\n\
        gl_FragColor = PASSINDEX == 0 ? last + 1. : vec4(last.rgb * 20. / 255., 1);";
    for (members, level) in [
        (r#""PASSES": [{"TARGET": "sum", "PERSISTENT": true, "FLOAT": true}, {}]"#, 60),
        (r#""PERSISTENT_BUFFERS": {"sum": {"FLOAT": 1}}, "PASSES": [{"TARGET": "sum"}, {}]"#, 60),
        (r#""PERSISTENT_BUFFERS": ["sum"], "PASSES": [{"TARGET": "sum"}, {}]"#, 20),
    ] {
        assert_eq!(draw(&effect(members, body), at([1, 1], 2.0 / 60.0)).pixel(0, 0), [level; 3], "{members}");
    }
}

#[test]
fn each_pass_has_the_functions_that_it_reaches_and_an_uncalled_one_is_still_checked() {
    let functions = "float fifth() { return 0.2; }\nfloat twice(float x) { return 2. * x; }\nfloat red = twice(fifth());\n\
        vec4 paint() { return vec4(red, 0, 0, 1); }\nvec4 show() { return IMG_THIS_PIXEL(first) + twice(0.1); }\n";
    let body = "if (PASSINDEX == 0) { gl_FragColor = paint(); } else { gl_FragColor = show(); }";
    let text = functions.to_owned() + &isf(r#""PASSES": [{"TARGET": "first"}, {}]"#, body);
    let folder = Folder::new();
    assert_eq!(draw(&load(&folder.write("a.fs", &text)), at([1, 1], 0.0)).pixel(0, 0), [153, 51, 51]);
    let broken = folder.write("a.fs", text + "float unused() { return paint().x + oops; }");
    assert_eq!(problems(&broken), ["12 `oops`: `oops` is not declared"]);
}

#[test]
fn a_last_pass_with_a_target_is_the_picture() {
    let body = "gl_FragColor = vec4(IMG_THIS_PIXEL(trail).r + 10. / 255., isf_FragNormCoord.y < 0.5, 0, 1);";
    let picture = draw(&effect(r#""PASSES": [{"TARGET": "trail", "persistent": true}]"#, body), at([1, 2], 2.0 / 60.0));
    assert_eq!([picture.pixel(0, 0), picture.pixel(0, 1)], [[30, 0, 0], [30, 255, 0]]);
}

#[test]
fn sound_is_a_row_of_the_width_that_is_asked_for() {
    let inputs = r#"{"NAME": "wave", "TYPE": "audio"}, {"NAME": "bins", "TYPE": "audioFFT", "MAX": 8}"#;
    let color = "IMG_THIS_PIXEL(wave).r, IMG_PIXEL(bins, vec2(0.5)).g, IMG_SIZE(bins) == vec2(8, 1), 1";
    let effect = showing(inputs, color);
    assert_eq!(draw_with(&effect, "sound_source=silence", at([1, 1], 0.1)).pixel(0, 0), [128, 0, 255]);
    assert!(draw(&effect, at([1, 1], 0.1)).pixel(0, 0)[1] > 20);
}

#[test]
fn a_vertex_shader_sets_varyings_and_moves_the_corners() {
    let declared = "#if __VERSION__ <= 120\nvarying vec2 taps[2];\nvarying mat2 turn;\n#else\nnot this\n#endif\n";
    let vertex = "void main() { vv_vertShaderInit(); taps[1] = isf_FragNormCoord * 2.; turn = mat2(TIME);\n\
        if (PASSINDEX == 0) { gl_Position.y = gl_Position.y / 2. - 0.5; } }";
    let body = "if (PASSINDEX == 0) { gl_FragColor = vec4(taps[1].y, turn[1][1], gl_FragCoord.y, 1); }\n\
        else { gl_FragColor = IMG_THIS_PIXEL(first); }";
    for passes in ["", r#""PASSES": [{"TARGET": "first"}, {}]"#] {
        let folder = Folder::new();
        folder.write("a.vs", [declared, vertex].concat());
        let picture = draw(&load(&folder.write("a.fs", declared.to_owned() + &isf(passes, body))), at([1, 4], 0.25));
        assert_eq!(picture.pixel(0, 1), [0; 3], "{passes}");
        assert_near(picture.pixel(0, 3), [127.5, 63.75, 127.5], 1.0);
    }
}

#[test]
fn an_error_is_at_its_place_in_the_header_or_the_code() {
    let input = |rest: &str| format!("\"INPUTS\": [{{\"NAME\": \"a\", {rest}}}]");
    let width = |width: &str| format!("\"PASSES\": [{{\"TARGET\": \"b\", \"WIDTH\": \"{width}\"}}]");
    for (members, body, expected) in [
        ("\"INPUTS\": [{]".into(), "", "2 `]`: the header is not valid JSON"),
        ("\"INPUTS\": 3".into(), "", "2 `3`: \"INPUTS\" must be a list"),
        (input(""), "", "2 `{`: an input needs a \"TYPE\""),
        (input("\"TYPE\": \"flaot\""), "", "2 `\"flaot\"`: an input cannot have the type `flaot`"),
        (input("\"TYPE\": \"float\", \"MAX\": \"ten\""), "", "2 `\"ten\"`: expected a number"),
        (input("\"TYPE\": \"color\", \"DEFAULT\": \"red\""), "", "2 `\"red\"`: expected a list of 4 numbers"),
        (input("\"TYPE\": \"bool\"}, {\"NAME\": \"a\""), "", "2 `\"a\"`: two inputs are called `a`"),
        (input("\"TYPE\": \"bool\"}, {\"NAME\": \"a b\""), "", "2 `\"a b\"`: `a b` cannot be a name in GLSL"),
        (width("$WIDHT / 2"), "", "2 `$WIDHT`: `$WIDHT` is not `$WIDTH`, `$HEIGHT` or an input"),
        (width("flor($WIDTH)"), "", "2 `flor`: a formula has no function `flor`"),
        (String::new(), "gl_FragColor = vec4(TIEM);", "5 `TIEM`: `TIEM` is not declared"),
        (FILTER.into(), "IMG_PIXEL(inputImage);", "5 `IMG_PIXEL`: `IMG_PIXEL` cannot take (sampler2D)"),
    ] {
        let found = problems(&Folder::new().write("a.fs", isf(&members, body)));
        assert!(found.len() == 1 && found[0].starts_with(expected), "{found:?} is not {expected}");
    }
    let misspelt = Source::load(&Folder::new().write("a.fs", isf("", "gl_FragColor = vec4(RENDERSISE, 0, 1);")));
    assert_eq!(misspelt.problems[0].notes, ["did you mean `RENDERSIZE`?"]);
}

#[test]
fn a_vertex_shader_has_its_own_errors_and_is_missed() {
    let folder = Folder::new();
    let path = folder.write("a.fs", "varying vec2 left;\n".to_owned() + &isf("", "gl_FragColor = left.xxyy;"));
    assert_eq!(problems(&path), ["1 `left`: no vertex shader sets `left`"]);
    folder.write("a.vs", "varying vec3 left;\nvoid main() { isf_vertShaderInit(); }");
    assert_eq!(problems(&path), ["1 `left`: `left` is `vec2` here, but `vec3` in the vertex shader"]);
    folder.write("a.vs", "varying vec2 left;\nvoid main() { left = right; }");
    assert!(run(&folder, "check a.fs --format short").1.starts_with("a.vs:2:22: error: `right` is not declared"));
}

#[test]
fn a_number_in_either_file_is_patched_and_a_new_vertex_shader_is_noticed() {
    let folder = Folder::new();
    let fragment = |level: &str| {
        let body = format!("gl_FragColor = PASSINDEX == 0 ? vec4({level}, green, 0, 1) : IMG_THIS_PIXEL(first);");
        "varying float green;\n".to_owned() + &isf(r#""PASSES": [{"TARGET": "first"}, {}]"#, &body)
    };
    let vertex = |level: &str| format!("varying float green; void main() {{ isf_vertShaderInit(); green = {level}; }}");
    let mut live = Live::open(&folder.write("a.fs", fragment("1.0")));
    live.until("the varying is missed", |live| !live.problems().is_empty());
    folder.write("a.vs", vertex("1.0"));
    live.shows([255, 255, 0]);
    for (name, text, color) in [("a.fs", fragment("0.2"), [51, 255, 0]), ("a.vs", vertex("0.4"), [51, 102, 0])] {
        live.settle();
        folder.write(name, text);
        assert_eq!(live.reloaded(), ReloadKind::Patched, "{name}");
        live.shows(color);
    }
}

#[test]
fn an_import_keeps_the_inputs_the_credit_and_the_picture() {
    let folder = folder_with_image();
    std::fs::rename(folder.path("a.png"), folder.path("paper.png")).unwrap();
    let seed = include_str!("../harness/seeds/filter.fs").replace("IMG_SIZE(mask)", "IMG_SIZE(paper)");
    let original = load(&folder.write("a.fs", seed));
    folder.write("a.vs", "void main() { isf_vertShaderInit(); }");
    assert_eq!(run(&folder, "import a.fs -o out").0, 0);
    let imported = load(&folder.path("out/a.wgsl"));
    assert!(folder.read("out/a.wgsl").contains("//! (credit: nobody)"));
    assert!(original.parameters.keys().eq(imported.parameters.keys()));
    assert_eq!(values_with(&imported, "mode=0").of(&imported.parameters["mode"]), [0.0]);
    let [before, after] = [original, imported].map(|effect| draw(&effect, at([8, 8], 0.1)));
    assert!(largest_difference(&before, &after) <= 1 && before.pixel(4, 4) != [0; 3]);
}

#[test]
fn a_picked_pixel_lists_values_at_their_own_lines() {
    let folder = Folder::new();
    folder.write("a.fs", isf("", "float half_way = isf_FragNormCoord.y / 2.; gl_FragColor = vec4(half_way);"));
    let (_, said, _) = run(&folder, "render a.fs --size 2x2 --pick 0,0");
    let picked: serde_json::Value = serde_json::from_str(&said).unwrap();
    let value = picked["values"].as_array().unwrap().iter().find(|value| value["name"] == "half_way").unwrap();
    assert_eq!((&value["line"], &value["value"]), (&5.into(), &0.375.into()));
}

#[test]
fn the_example_in_the_docs_is_clean_and_draws() {
    let page = include_str!("../../docs/isf.md").replace('\r', "");
    let (example, _) = page.split_once("```glsl\n").unwrap().1.split_once("```").unwrap();
    let folder = Folder::new();
    let path = folder.write("a.fs", example);
    assert_eq!(problems(&path), [""; 0]);
    assert_ne!(draw(&load(&path), at([8, 8], 0.0)).pixel(4, 2), [0; 3]);
}
