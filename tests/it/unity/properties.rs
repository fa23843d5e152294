//! Properties as parameters, and keywords.

use shaderlive::internals::effect::{Operand, Widget};
use shaderlive::internals::params::Edit;

use super::{color_with, effect, flat, pass, report, shader};
use crate::support::{Folder, Live};

#[test]
fn each_property_gets_its_widget_label_and_section() {
    let properties = "[Header(Rim, and glow)] [HDR] _Glow (\"Glow @range\", Color) = (2, .5, 0)
        [PowerSlider(2)] _Power (\"Power\", Range (8, 0.5)) = 3.0 // How sharp it is.
        [IntRange] _Steps (\"Steps\", Range(-1, 4)) = -1
        [Header(Other)] [Space(10)]
        [MaterialToggle] _Snap (\"Snap\", Float) = 1
        [Enum(Low, 1, Very High, 5)] _Level (\"Level\", Int) = 5
        [HideInInspector] _Count (\"Count\", Integer) = 7
        _Turn (\"Turn\", Float) = 1 // @angle @default(90)";
    let uniforms = "float _Level, _Turn; int _Count; float3 _Glow;";
    let effect =
        effect(&shader(properties, &pass("", uniforms, "return float4(_Level, _Count, _Turn * _Glow.r, 1) / 25.5;")));
    let parameter = |name: &str| &effect.parameters[name];
    assert_eq!(parameter("_Glow").widget, Widget::Color { hdr: true });
    assert_eq!(
        (parameter("_Glow").title(), &parameter("_Glow").default[..]),
        ("Glow @range", &[2.0, 0.5, 0.0, 1.0][..])
    );
    assert_eq!(parameter("_Power").range, Some([0.5, 8.0].map(Operand::Fixed)));
    assert_eq!((parameter("_Power").logarithmic, &*parameter("_Power").tooltip), (true, "How sharp it is."));
    assert_eq!(
        (&parameter("_Steps").step, &*parameter("_Steps").groups[0]),
        (&Some(Operand::Fixed(1.0)), "Rim, and glow")
    );
    assert_eq!((&parameter("_Snap").widget, &*parameter("_Snap").groups[0]), (&Widget::Toggle, "Other"));
    assert!(parameter("_Count").hidden);
    assert_eq!(color_with(&effect, ""), [50, 70, 31]);
    assert_eq!(color_with(&effect, "_Level=Low")[0], 10);
}

#[test]
fn an_empty_texture_slot_holds_unitys_default() {
    for (default, expected) in [("white", [255; 3]), ("", [128; 3]), ("bump", [128, 128, 255]), ("red", [255, 0, 0])] {
        let property = format!("_Map (\"Map\", 2D) = \"{default}\" {{}}");
        let code = "Texture2D _Map; SamplerState sampler_Map, my_point_clamp_sampler;";
        let body = "return min(_Map.Sample(sampler_Map, i.uv), _Map.Sample(my_point_clamp_sampler, i.uv));";
        assert_eq!(color_with(&effect(&shader(&property, &pass("", code, body))), ""), expected);
    }
}

const KEYWORDS: &str = "#pragma shader_feature_local _RED_ON
    #pragma multi_compile _GREEN_NONE _GREEN_A_LITTLE _GREEN_FULL
    #pragma multi_compile __ BLUE
    #pragma multi_compile _ NEVER_TESTED
    float4 color() {
        float4 sum = 0;
        #ifdef _RED_ON
        sum.r = 1;
        #endif
        #if defined(_GREEN_A_LITTLE)
        sum.g = 0.2;
        #elif _GREEN_FULL
        sum.g = 1;
        #endif
        #if BLUE
        sum.b = 1;
        #endif
        return sum;
    }";
const SWITCHES: &str =
    "[Toggle] _Red (\"Red\", Float) = 1 [KeywordEnum(None, A little, Full)] _Green (\"Green\", Float) = 0";

#[test]
fn toggles_and_enums_switch_keywords() {
    let effect = effect(&shader(SWITCHES, &pass("", KEYWORDS, "return color();")));
    assert_eq!(color_with(&effect, ""), [255, 0, 0]);
    assert_eq!(color_with(&effect, "_Red=false '_Green=A little' BLUE=true"), [0, 51, 255]);
    assert!(!effect.parameters.contains_key("NEVER_TESTED"));
}

#[test]
fn only_the_chosen_variant_is_built_and_a_toggle_builds_the_next() {
    let folder = Folder::new();
    let mut live = Live::open(&folder.write("a.shader", shader(SWITCHES, &pass("", KEYWORDS, "return color();"))));
    live.shows([255, 0, 0]);
    assert_eq!(live.session.program().unwrap().jobs.len(), 1);
    live.session.edit(Edit::Set("BLUE".into(), vec![1.0])).unwrap();
    live.shows([255, 0, 255]);
}

#[test]
fn an_error_in_another_variant_is_a_warning() {
    let broken = KEYWORDS.replace("sum.b = 1", "sum.b = oops");
    let outcome = report(&shader(SWITCHES, &pass("", &broken, "return color();")));
    assert_eq!(outcome.problems.iter().map(|problem| problem.place().text()).collect::<Vec<_>>(), ["oops"]);
    assert_eq!(color_with(&outcome.effect.unwrap(), ""), [255, 0, 0]);
}

#[test]
fn switches_past_the_limit_of_variants_are_named() {
    let each = |text: &str| (0..6).map(|number| text.replace('$', &number.to_string())).collect::<String>();
    let code = each("#pragma shader_feature _K$_ON\n#ifdef _K$_ON\n#endif\n");
    let outcome = report(&shader(&each("[Toggle] _K$ (\"\", Float) = 0\n"), &pass("", &code, "return 1;")));
    assert_eq!(outcome.problems.iter().map(|problem| problem.place().text()).collect::<Vec<_>>(), ["_K4", "_K5"]);
    assert_eq!(outcome.effect.unwrap().passes.len(), 16);
}

#[test]
fn no_label_can_become_code_or_an_annotation() {
    let property = "[Header(@hidden */ \"x\")] [Tooltip(@log)] _A (\"') @hidden \u{2028} fn $(\", Float) = 1";
    let effect = effect(&shader(property, &flat("", "1, 1, 1, 1")));
    assert!(!effect.parameters["_A"].hidden && !effect.parameters["_A"].logarithmic);
}
