//! Errors, includes, other shaders, saving and `import`.

use shaderlive::internals::live::ReloadKind;

use super::{color_with, flat, pass, report, shader};
use crate::commands::run;
use crate::support::{Folder, Live, load};

#[test]
fn each_mistake_is_reported_where_it_is_written() {
    let white = "1, 1, 1, 1";
    for (text, message, marked) in [
        (shader("_A (\"A\", Flaot) = 1", &flat("", white)), "is no type of property", "Flaot"),
        (shader("_A (\"A\", Float) 1", &flat("", white)), "expected `=`", "1"),
        (shader("_A (\"A\", Float) = 1 // @range(2, 1)", &flat("", white)), "smaller number", "// @range(2, 1)"),
        (shader("", &flat("ZWirte Off", white)), "no command `ZWirte`", "ZWirte"),
        (shader("", &flat("Blend SrcAlpha Twice", white)), "OneMinusSrcAlpha", "Twice"),
        (shader("", &flat("", "1, 1, oops, 1")), "`oops`", "oops"),
        (shader("", &pass("", "#include \"UnityGC.cginc\"", "return 1;")), "cannot find", "\"UnityGC.cginc\""),
        (shader("", &flat("", white)).replace("fragment frag", "fragment farg"), "`farg`", "farg"),
        (shader("", &flat("", white)).replace("#pragma vertex vert", ""), "no `#pragma vertex`", "CGPROGRAM"),
        (shader("", &flat("", white)).replace("ENDCG", ""), "has no `ENDCG`", "CGPROGRAM"),
        (shader("", "UsePass \"Gone/BASE\""), "cannot find the shader `Gone`", "Gone/BASE"),
        (shader("", &"Pass {}".repeat(300)), "256 SubShaders, passes and programs", "Pass"),
        (
            shader("", &format!("CGINCLUDE /* {} */ ENDCG {}", " ".repeat(1 << 20), flat("", white).repeat(5))),
            "4 MiB in all",
            "Pass",
        ),
    ] {
        let problem = report(&text).problems.remove(0);
        assert!(problem.is_error() && problem.message.contains(message), "{problem} in {text}");
        assert_eq!((problem.place().text(), problem.place().file.path.to_str()), (marked, Some("a.shader")));
    }
}

#[test]
fn passes_and_includes_are_found_in_the_project() {
    let folder = Folder::new();
    folder.write("Assets/Library/Tones.cginc", "#define TONE 0.4");
    let named =
        flat("", "1, 1, 1, 1") + &pass("Name \"Tone\"", "#include \"Assets/Library/Tones.cginc\"", "return TONE;");
    folder.write("Assets/Other/b.shader", shader("", &named).replace("\"Test\"", "\"Shared/Passes\""));
    let user = folder.write("Assets/Shaders/a.shader", shader("", "UsePass \"Shared/Passes/TONE\""));
    assert_eq!(color_with(&load(&user), ""), [102; 3]);
    let fallen = folder.write("Assets/c.shader", "Shader \"Empty\" { Fallback \"Shared/Passes\" }");
    assert_eq!(load(&fallen).passes.len(), 2);
    let circle = folder.write("Assets/d.shader", "Shader \"Circle\" { Fallback \"Circle\" }");
    assert!(crate::support::report_of(shaderlive::internals::source::Source::load(&circle)).effect.is_none());
}

#[test]
fn the_colour_space_is_the_projects() {
    let folder = Folder::new();
    let path =
        folder.write("Assets/a.shader", format!("Shader \"A\" {{ SubShader {{ {} }} }}", flat("", "0.2, 0.2, 0.2, 1")));
    assert_eq!(color_with(&load(&path), ""), [51; 3]);
    folder.write("ProjectSettings/ProjectSettings.asset", "PlayerSettings:\n  m_ActiveColorSpace: 1\n");
    assert_eq!(color_with(&load(&path), ""), [124; 3]);
}

#[test]
fn a_number_edit_is_patched_and_an_include_is_watched() {
    let folder = Folder::new();
    folder.write("green.cginc", "float green() { return 0; }");
    let text =
        |red: &str| shader("", &pass("", "#include \"green.cginc\"", &format!("return float4({red}, green(), 0, 1);")));
    let mut live = Live::open(&folder.write("a.shader", text("0.2")));
    live.settle();
    folder.write("a.shader", text("0.4"));
    assert_eq!(live.reloaded(), ReloadKind::Patched);
    live.shows([102, 0, 0]);
    folder.write("green.cginc", "float green() { return cos(0); }");
    live.shows([102, 255, 0]);
}

#[test]
fn a_file_as_windows_saves_it_imports_as_the_same_picture() {
    let folder = Folder::new();
    let text = shader("_Tint (\"Teinte é\", Color) = (0.2, 0.4, 0.6, 1)", &pass("", "float4 _Tint;", "return _Tint;"));
    let units = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    folder.write("My Tint.SHADER", units.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    let (code, _, errors) = run(&folder, "import 'My Tint.SHADER' -o out");
    assert_eq!(code, 0, "{errors}");
    assert_eq!(color_with(&load(&folder.path("out/My Tint.wgsl")), ""), [51, 102, 153]);
}
