//! An include is looked for in several folders, and a change to any of them is noticed.

use shaderlive::internals::params::{ParameterStore, UserValues};

use crate::support::{Folder, Live, plain};

#[test]
fn an_include_that_comes_back_or_is_shadowed_reloads_in_every_dialect() {
    let toy = "#define N 1\n#include \"part\"\n@compute @workgroup_size(2, 2)\n\
        fn f(@builtin(global_invocation_id) id: vec3u) { textureStore(screen, id.xy, vec4f(COLOR, 1)); }";
    let glsl = "#include \"part.glsl\"\nvoid mainImage(out vec4 c, in vec2 p) { c = vec4(COLOR, 1); }";
    let wgsl_part = ("part.wgsl", "const COLOR = vec3f(VALUE);");
    let dialects = [
        ("a.wgsl", format!("#include \"part.wgsl\"\n{}", plain("COLOR")), wgsl_part),
        ("a.wgsl", toy.into(), wgsl_part),
        ("a.wgsl", format!("#import part::COLOR\n{}", plain("COLOR")), wgsl_part),
        ("a.glsl", glsl.into(), ("part.glsl", "const vec3 COLOR = vec3(VALUE);")),
    ];
    for ((name, text, (part, code)), poll) in dialects.iter().flat_map(|dialect| [(dialect, false), (dialect, true)]) {
        let folder = Folder::new();
        let put = |place: &str, color: &str| folder.write(&format!("{place}/{part}"), code.replace("VALUE", color));
        let second = put("second", "1, 0, 0");
        let path = folder.write(&format!("fx/{name}"), text);
        let mut parameter_store = ParameterStore::new(&path, UserValues::default());
        parameter_store.options.include_dirs = vec![folder.path("first"), folder.path("second")];
        parameter_store.options.poll = poll;
        let mut live = Live::with_parameter_store(&path, parameter_store);
        live.shows([255, 0, 0]);

        std::fs::remove_file(second).unwrap();
        live.until("the missing include", |live| live.saw_error);
        put("second", "0, 1, 0");
        live.shows([0, 255, 0]);
        put("first", "0, 0, 1");
        live.shows([0, 0, 255]);
        let local = put("fx", "1, 1, 1");
        live.shows([255; 3]);
        std::fs::remove_file(local).unwrap();
        live.shows([0, 0, 255]);
    }
}
