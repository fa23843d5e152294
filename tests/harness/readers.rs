//! Each of our parsers as something to feed any bytes to. The tests and the fuzzer share them.
//! They panic at a crash, and where a result breaks a rule that holds for all input.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use codespan_reporting::term::termcolor::NoColor;
use shaderlive::internals::analysis::Document;
use shaderlive::internals::assets::{Asset, AssetRequest};
use shaderlive::internals::controllers::osc;
use shaderlive::internals::diagnostic::{self, Diagnostic, File, Format, Place};
use shaderlive::internals::effect::{self, Effect, SlotKind, SlotSource, Space, Widget};
use shaderlive::internals::gpu::Driver;
use shaderlive::internals::params::preset::Preset;
use shaderlive::internals::params::{Limits, ParameterStore, UserValues};
use shaderlive::internals::pipeline::Plan;
use shaderlive::internals::source::{Options, Source};

pub struct Reader {
    pub name: &'static str,
    /// Good input, to be mutated.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Returns whether the input was good.
    pub read: fn(&[u8]) -> bool,
}

const ANNOTATED: &str = include_str!("seeds/annotated.wgsl");

pub const ALL: [Reader; 14] = [
    Reader { name: "annotations", seeds: || vec![ANNOTATED.into()], read: |bytes| shader("a.wgsl", bytes) },
    Reader {
        name: "includes",
        seeds: || {
            let wgsl = "#include \"b\" // c\n# include <sdf>;\0/* #include \"no\" */\n#include \"./a\"";
            let pass = "\n#include \"b\"\n@fragment fn f() -> @location(0) vec4f { return vec4f(); }";
            let glsl = "#include \"b\"\nvoid main() { gl_FragColor = A; }\0#include \"b\"\n#define A vec4(1)";
            vec![[wgsl, pass].concat().into(), glsl.into()]
        },
        read: includes,
    },
    Reader {
        name: "glsl",
        seeds: || vec![include_bytes!("seeds/toy.glsl").into(), include_bytes!("seeds/viewer.frag").into()],
        read: |bytes| shader("a.glsl", bytes),
    },
    Reader {
        name: "isf",
        seeds: || vec![include_bytes!("seeds/filter.fs").into()],
        read: |bytes| shader("a.fs", bytes),
    },
    Reader {
        name: "shaderlab",
        seeds: || vec![include_bytes!("seeds/material.shader").into(), include_bytes!("seeds/surface.shader").into()],
        read: |bytes| shader("unsaved/a.shader", bytes),
    },
    Reader { name: "material", seeds: || vec![include_bytes!("seeds/material.mat").into()], read: material },
    Reader {
        name: "wgsl-dialects",
        seeds: || vec![include_bytes!("seeds/compute.wgsl").into(), include_bytes!("seeds/bevy.wgsl").into()],
        read: |bytes| shader("a.wgsl", bytes),
    },
    Reader {
        name: "shadertoy-json",
        seeds: || vec![include_bytes!("seeds/export.json").into()],
        read: |bytes| shader("a.json", bytes),
    },
    Reader {
        name: "requests",
        seeds: || vec![ANNOTATED.into(), include_bytes!("seeds/compute.wgsl").into()],
        read: |bytes| {
            let mut random = fastrand::Rng::with_seed(bytes.len() as u64);
            ask_everything(&String::from_utf8_lossy(bytes), &[bytes.len(), random.usize(..=bytes.len())])
        },
    },
    Reader {
        name: "presets",
        seeds: || vec![include_bytes!("seeds/preset.json").into(), include_bytes!("seeds/keyed_preset.json").into()],
        read: preset,
    },
    Reader {
        name: "set",
        seeds: || {
            let seeds = ["speed=-1e3", "tint=#f80", "mode=add", "on=true", "grid=(1,0),(0,1)", "waves[1].way=0,1,0"];
            seeds
                .into_iter()
                .chain([
                    "photo=white",
                    "heat=#000,(#f80,0.5,2)",
                    "fade=(0,1),(1,0)",
                    "gain=0x2",
                    "camera.position=1, 2, 3",
                ])
                .map(Vec::from)
                .collect()
        },
        read: set,
    },
    Reader {
        name: "gltf",
        seeds: || vec![include_bytes!("seeds/model.gltf").into()],
        read: |bytes| model(["a.gltf"], bytes),
    },
    Reader {
        name: "obj",
        seeds: || {
            let faces =
                "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 1\no a\ng b\nusemtl m\nf 1/1 2/1 3/1 -1/1";
            let library = "newmtl m\nKd 1 0.5 0\nd 0.5\nNs 250\nmap_Kd -s 2 2 1 -clamp on maps\\a.png\nmap_d a.png";
            vec![format!("{faces}\0{library}").into()]
        },
        read: |bytes| model(["a.obj", "a.mtl"], bytes),
    },
    Reader {
        name: "osc",
        seeds: || {
            let message = b"/shaderlive/tint\0\0\0\0,f[id]T\0\x3f\0\0\0\0\0\0\x01\x40\0\0\0\0\0\0\0";
            let bundle = [b"#bundle\0\0\0\0\0\0\0\0\x01\0\0\0", &[message.len() as u8][..], message].concat();
            let others: [&[u8]; 3] = [
                b"/shaderlive/mode\0\0\0\0,s\0\0add\0",
                b"/shaderlive/preset\0\0,if\0\0\0\0\0\x3f\0\0\0",
                b"/shaderlive/waves/1/way/x\0\0\0,f\0\0\x3f\0\0\0",
            ];
            others.into_iter().map(Vec::from).chain([bundle]).collect()
        },
        read: control,
    },
];

fn file(name: impl Into<std::path::PathBuf>, bytes: &[u8]) -> Arc<File> {
    File::new(name, String::from_utf8_lossy(bytes))
}

/// Returns whether none is an error.
fn show(problems: &[Diagnostic]) -> bool {
    for format in [Format::Human, Format::Short, Format::Json] {
        let mut out = NoColor::new(Vec::new());
        diagnostic::print(&mut out, problems, format).unwrap();
        let text = String::from_utf8(out.into_inner()).unwrap();
        assert!(!text.contains("shaderlive crashed on this file: ") && !text.contains(['\x1b', '\x07']), "{text}");
    }
    !problems.iter().any(Diagnostic::is_error)
}

/// As `check` does, less the files that the effect loads.
pub fn check(root: Arc<File>) -> bool {
    let report = Effect::analyse(Source::join(root), None, effect::portable_capabilities());
    assert_eq!(show(&report.problems), report.effect.is_some());
    report.effect.is_some_and(|effect| {
        let plan =
            Plan::new(effect.clone(), UserValues::default().values(&effect), Driver { lifts: true, ..Driver::USUAL });
        fits(&effect, &UserValues::default()) && show(plan.err().as_slice())
    })
}

fn fits(effect: &Effect, user_values: &UserValues) -> bool {
    let values = user_values.values(effect);
    for parameter in effect.parameters.values() {
        let count = values.of(parameter).len();
        match parameter.widget {
            Widget::Ramp(ramp) => assert!(count > 0 && count.is_multiple_of(ramp.stride())),
            _ => assert_eq!(count, parameter.shape.components()),
        }
    }
    assert!(effect.parameters.values().flat_map(|parameter| values.of(parameter)).all(|number| number.is_finite()));
    show(Limits::default().check(effect, &values, [64; 2], 0).err().as_slice())
}

fn shader(name: &str, bytes: &[u8]) -> bool {
    check(file(name, bytes))
}

/// A zero byte parts the file `a` from the file `b`.
fn includes(bytes: &[u8]) -> bool {
    let (folder, mut parts) = (tempfile::tempdir().unwrap(), bytes.splitn(2, |&byte| byte == 0));
    let [root, other] = ["a", "b"].map(|name| (folder.path().join(name), parts.next().unwrap_or_default()));
    [&root, &other].iter().for_each(|(path, bytes)| std::fs::write(path, bytes).unwrap());
    check(file(root.0, root.1))
}

/// Zero bytes part the files with these `names`, of which the first is the model.
fn model<const N: usize>(names: [&str; N], bytes: &[u8]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in names.iter().zip(bytes.splitn(N, |&byte| byte == 0)) {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let mut request = AssetRequest::new(SlotSource::File(folder.path().join(names[0])), SlotKind::Mesh, true);
    request.shaded_in = Some(Space::Srgb);
    let model = match request.load(|| ()) {
        Ok(Asset::Mesh(model)) => model,
        Ok(_) => panic!("no mesh"),
        Err(reason) => return show(&[Place::whole(folder.path()).error(reason)]),
    };
    assert!(model.mesh.triangles.as_flattened().iter().all(|&index| (index as usize) < model.mesh.vertices.len()));
    assert!(model.outline.parts.iter().all(|part| part.material < model.materials.len()));
    for (animation, rig) in (0..model.outline.animations.len()).zip(model.rig.iter().cycle()) {
        let pose = rig.pose(animation, 0.4);
        assert_eq!(rig.bind_pose.vertices.len(), model.mesh.vertices.len());
        assert!(rig.bind_pose.influences.iter().all(|influence| (influence.joint as usize) < pose.joints.len()));
        assert!(rig.bind_pose.offsets.iter().all(|offset| (offset.target as usize) < pose.weights.len()));
    }
    true
}

/// Makes each of an editor's requests at each of the `offsets`. Returns whether the text declares anything.
pub fn ask_everything(text: &str, offsets: &[usize]) -> bool {
    fn answer<T>(result: Result<T, String>) -> Option<T> {
        result.inspect_err(|reason| assert!(!reason.contains("shaderlive crashed on this file: "), "{reason}")).ok()
    }
    let path = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/unsaved/a.wgsl"));
    let options = Options { unsaved: vec![(path.into(), text.into())], ..Options::default() };
    let document = Document { path, root: path, options: &options };
    let mut ranges = Vec::new();
    for &offset in offsets {
        ranges.extend(answer(document.complete(offset)).map(|completions| completions.range));
        ranges.extend(answer(document.hover(offset)).flatten().map(|hover| hover.range));
        ranges.extend(answer(document.prepare_rename(offset)));
        for signature in answer(document.signature(offset)).flatten().into_iter().flat_map(|help| help.signatures) {
            assert!(signature.parameters.into_iter().all(|range| signature.label.get(range).is_some()));
        }
        answer(document.definition(offset));
        answer(document.references(offset, &[]));
        let edits = answer(document.rename(offset, "renamed", &[])).unwrap_or_default();
        assert!(edits.is_sorted_by(|one, next| one.place.range.end <= next.place.range.start), "edits overlap");
    }
    if let Some(swatch) = answer(document.colors()).and_then(|mut swatches| swatches.pop()) {
        assert!(answer(document.recolor(swatch.range.clone(), [0.5; 4])).flatten().is_some());
        ranges.push(swatch.range);
    }
    let symbols = answer(document.symbols()).unwrap_or_default();
    ranges.extend(symbols.iter().flat_map(|symbol| [symbol.range.clone(), symbol.name_range.clone()]));
    assert!(ranges.into_iter().all(|range| text.get(range).is_some()), "a range is not in the text");
    !symbols.is_empty()
}

static EFFECT: LazyLock<Arc<Effect>> = LazyLock::new(|| {
    Effect::analyse(Source::join(File::new("a.wgsl", ANNOTATED)), None, effect::portable_capabilities()).effect.unwrap()
});

/// Saving it again loses no value.
fn preset(bytes: &[u8]) -> bool {
    let preset = match Preset::parse(&file("a.json", bytes)) {
        Ok(preset) => preset,
        Err(problem) => return show(&[problem]),
    };
    let saved = preset.text_with(&Default::default());
    let again = Preset::parse(&File::new("a.json", &*saved)).unwrap_or_else(|problem| panic!("{problem} in {saved}"));
    assert_eq!(again.values(None), preset.values(None), "in {saved}");
    assert_eq!(again.keys(), preset.keys(), "in {saved}");
    let values = UserValues::with_values(&preset, &EFFECT).values(&EFFECT);
    assert_eq!(values.at(&EFFECT, 0.75).at(&EFFECT, 0.0), values);
    let misfits = preset.misfits(&EFFECT);
    show(&misfits) && misfits.is_empty()
}

fn material(bytes: &[u8]) -> bool {
    match Preset::parse(&file("unsaved/a.mat", bytes)) {
        Ok(preset) => show(&preset.misfits(&EFFECT)) && fits(&EFFECT, &UserValues::with_values(&preset, &EFFECT)),
        Err(problem) => show(&[problem]),
    }
}

fn set(bytes: &[u8]) -> bool {
    let Ok(assignment) = String::from_utf8_lossy(bytes).parse() else { return false };
    let mut parameter_store = ParameterStore::new("a.wgsl".as_ref(), UserValues::default());
    parameter_store.start_with(None, &[assignment], true).unwrap();
    parameter_store.adopt(EFFECT.clone());
    show(&parameter_store.problems().cloned().collect::<Vec<_>>()) & fits(&EFFECT, parameter_store.user_values())
}

fn control(bytes: &[u8]) -> bool {
    let Ok(messages) = osc::decode(bytes) else { return false };
    let mut parameter_store = ParameterStore::new("a.wgsl".as_ref(), UserValues::default());
    parameter_store.adopt(EFFECT.clone());
    let mut obey = |message| {
        osc::edit(message, &parameter_store, Duration::ZERO).is_ok_and(|edit| parameter_store.apply(edit).is_ok())
    };
    let obeyed = messages.iter().filter(|message| obey(*message)).count();
    fits(&EFFECT, parameter_store.user_values()) && obeyed == messages.len()
}
