//! Controllers, crossfades, chance and their controls, without a window.

use std::net::{SocketAddr, UdpSocket};
use std::process::Command;
use std::time::{Duration, Instant};

use egui::{Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;
use shaderlive::internals::controllers::{Controllers, Device, LearnTarget, Signal};
use shaderlive::internals::export::{ExportDefaults, FileFormat};
use shaderlive::internals::params::state;
use shaderlive::internals::params::{Edit, ParameterStore};
use shaderlive::internals::ui::{Command as Asked, ControllerCommand, ExportCommand};

use crate::panel::{click, panel, press};
use crate::support::{Folder, Live, eventually, shader, value};

const MEMBERS: &str = "speed: f32, // @range(0, 4) @default(1) @midi(21)
zoom: f32, // @range(1, 100) @log @midi(22)\ncount: u32, // @range(0, 10) @step(2)\ntint: vec3f, // @midi(30)
mode: u32, // @choice(soft, hard, off) @midi(23)\non: u32, // @toggle\nturn: f32, // @angle\nfree: f32,
secret: f32, // @hidden @range(0, 9)\nwaves: array<vec4f, 2>,";

fn stage() -> Folder {
    let folder = Folder::new();
    folder.write("a.wgsl", shader(MEMBERS, "uv, params.speed"));
    folder.write("presets/a/calm.json", r#"{"speed": 0, "turn": 350, "tint": [0, 0, 0]}"#);
    folder.write("presets/a/wild.json", r#"{"speed": 4, "zoom": 100, "turn": 30, "mode": "off", "count": 9}"#);
    folder
}

struct Played {
    live: Live,
    controllers: Controllers,
    said: Vec<String>,
}

impl Played {
    fn new(folder: &Folder) -> Self {
        let (mut live, mut controllers) = (Live::open(&folder.path("a.wgsl")), Controllers::new(|| ()));
        live.settle();
        controllers.switches.fade = Duration::ZERO;
        Self { live, controllers, said: Vec::new() }
    }

    fn update(&mut self) {
        let notices = self.controllers.update(&mut self.live.session).unwrap_or_default();
        self.said.extend(notices.into_iter().map(|notice| notice.unwrap_or_else(|error| format!("{error:#}"))));
    }

    #[track_caller]
    fn reaches(&mut self, name: &str, expected: &[f64]) {
        eventually(&format!("{name} = {expected:?}"), || {
            self.update();
            value(self.live.session.parameter_store(), name) == expected
        });
    }

    fn midi(&mut self, message: &[u8]) {
        self.controllers.sender().send(Signal::Midi(message.into()));
        self.update();
    }
}

/// Through liblo's client.
pub fn send(address: SocketAddr, message: &str) {
    let mut client = Command::new("oscsend");
    client.args([address.ip().to_string(), address.port().to_string()]).args(message.split(' '));
    assert!(client.status().expect("scripts/test installs liblo-tools").success());
}

#[test]
fn osc_sets_values_and_recalls_presets() {
    let folder = stage();
    let mut played = Played::new(&folder);
    let address = played.controllers.listen("127.0.0.1:0".parse().unwrap()).unwrap();
    for (message, name, expected) in [
        ("speed f 2.5", "speed", &[2.5][..]),
        ("count f 2.8", "count", &[3.0]),
        ("tint fff 0.1 0.2 0.3", "tint", &[0.1, 0.2, 0.3]),
        ("tint/g d 0.9", "tint", &[0.1, 0.9, 0.3]),
        ("tint s #ff0000", "tint", &[1.0, 0.0, 0.0]),
        ("mode s hard", "mode", &[1.0]),
        ("on T", "on", &[1.0]),
        ("waves/1 iiii 1 2 3 4", "waves[1]", &[1.0, 2.0, 3.0, 4.0]),
        ("preset s Wild", "speed", &[4.0]),
        ("preset i 1", "speed", &[0.0]),
        ("preset ff 0 0", "speed", &[1.0]),
    ] {
        send(address, &format!("/shaderlive/{message}"));
        played.reaches(name, expected);
    }
    assert_eq!(played.said, [""; 0]);
    assert!(Controllers::new(|| ()).listen(address).unwrap_err().to_string().contains("in use"));
}

#[test]
fn bad_osc_is_named_and_changes_nothing() {
    let (folder, client) = (stage(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let mut played = Played::new(&folder);
    let nested = (0..2000).fold(b"/x\0\0,\0\0\0".to_vec(), |inner, _| {
        [&b"#bundle\0\0\0\0\0\0\0\0\x01"[..], &(inner.len() as u32).to_be_bytes(), &inner].concat()
    });
    let elsewhere =
        format!("/shaderlive/preset s {}", folder.path("presets/a/wild.json").display()).replace(" test", "");
    let cases: [(Result<&str, &[u8]>, &str); 10] = [
        (Err(b"hello"), "malformed OSC packet from 127.0.0.1"),
        (Err(b""), "malformed"),
        (Err(b"/shaderlive/speed\0\0\0,f\0\0\x40"), "do not match its types"),
        (Err(b"#bundle\0\0\0\0\0\0\0\0\x01\x7f\xff\xff\xff/a\0\0"), "malformed"),
        (Err(&nested), "addresses start with /shaderlive/"),
        (Ok("/shaderlive/sped f 2"), "did you mean `speed`?"),
        (Ok("/shaderlive/speed f nan"), "`speed` must be one number"),
        (Ok("/shaderlive/mode i 3"), "one of: soft, hard, off"),
        (Ok("/shaderlive/preset if 1 -1"), "a fade takes"),
        (Ok(&elsewhere), "there is no preset"),
    ];
    let before = played.live.session.parameter_store().values().clone();
    for (packet, words) in cases {
        // Controllers complain only now and then, so each case gets its own.
        played.controllers = Controllers::new(|| ());
        let address = played.controllers.listen("127.0.0.1:0".parse().unwrap()).unwrap();
        packet.map_or_else(|bytes| _ = client.send_to(bytes, address).unwrap(), |message| send(address, message));
        send(address, "/shaderlive/free f 7");
        played.reaches("free", &[7.0]);
        played.live.session.edit(Edit::Undo).unwrap();
        let said = played.said.pop().unwrap_or_default();
        assert!(
            said.contains(words) && *played.live.session.parameter_store().values() == before,
            "{said} lacks {words}"
        );
    }
}

#[test]
fn midi_moves_values_across_their_ranges_and_what_is_learnt_is_remembered() {
    let folder = stage();
    let mut played = Played::new(&folder);
    [[0xb0, 21, 127], [0xb5, 22, 127], [0xb0, 23, 64], [0xb0, 31, 0], [0x90, 21, 0]]
        .iter()
        .for_each(|message| played.midi(message));
    played.midi(&[0xb0, 21]);
    let values = |played: &Played| {
        ["speed", "zoom", "mode", "tint", "count"]
            .map(|name| value(played.live.session.parameter_store(), name))
            .concat()
    };
    assert_eq!(values(&played), [4.0, 100.0, 1.0, 1.0, 0.0, 1.0, 1.0]);

    // The learnt controller leaves what `@midi` gave it, and keeps to its channel.
    played.controllers.switches.learning = Some(LearnTarget { parameter: "count".into(), component: 0 });
    [[0xb1, 21, 0], [0xb1, 21, 70], [0xb0, 21, 0]].iter().for_each(|message| played.midi(message));
    assert_eq!((values(&played)[0], values(&played)[6]), (4.0, 6.0));
    assert_eq!(played.said, ["CC 21 on channel 2 now moves count"]);
    played.midi(&[0xc0, 0]);
    assert_eq!(values(&played)[0], 0.0);

    let (parameter_store, open) =
        (played.live.session.parameter_store(), || state::open(&folder.path("state"), &folder.path("a.wgsl"), || ()));
    open().0.note(parameter_store.user_values().clone());
    let learnt = open().1.controller(&parameter_store.effect().unwrap().parameters["count"], 0);
    assert_eq!(learnt.unwrap().to_string(), "CC 21 on channel 2");
}

#[test]
fn a_camera_that_is_not_there_turns_itself_off_and_says_why() {
    let folder = stage();
    let mut played = Played::new(&folder);
    played.controllers.camera_name = Some(folder.path("video9").to_string_lossy().into());
    played.controllers.switch(Device::Camera, true).unwrap();
    eventually("the message", || {
        played.update();
        !played.said.is_empty()
    });
    assert!(played.said[0].starts_with("the camera is off") && played.said[0].contains("video9"), "{:?}", played.said);
    assert!(!played.controllers.switches.is_on(Device::Camera));
}

fn parameter_store(folder: &Folder) -> ParameterStore {
    folder.parameter_store(&folder.read("a.wgsl"))
}

fn state(parameter_store: &ParameterStore) -> Vec<f64> {
    ["speed", "zoom", "turn", "mode", "count"].map(|name| value(parameter_store, name)).concat()
}

#[test]
fn a_recall_glides_and_is_one_undo_step() {
    let folder = stage();
    let (mut parameter_store, start) = (parameter_store(&folder), Instant::now());
    let [calm, wild] = [1, 2].map(|number| parameter_store.numbered_preset(number).unwrap());
    parameter_store.apply(Edit::Recall(calm, Duration::ZERO)).unwrap();
    parameter_store.apply(Edit::Recall(wild, Duration::from_secs(2))).unwrap();
    parameter_store.advance(start);
    assert_eq!(state(&parameter_store), [0.0, 1.0, 350.0, 0.0, 1.0]);
    parameter_store.advance(start + Duration::from_secs(1));
    assert_eq!(state(&parameter_store), [2.0, 10.0, 370.0, 2.0, 5.0]);
    // A hand on a control takes it out of the fade.
    parameter_store.apply(Edit::Set("speed".into(), vec![0.5])).unwrap();
    assert_eq!(state(&parameter_store), [0.5, 10.0, 370.0, 2.0, 5.0]);
    parameter_store.advance(start + Duration::from_secs(3));
    assert_eq!((state(&parameter_store), parameter_store.is_fading()), (vec![0.5, 100.0, 30.0, 2.0, 9.0], false));
    [Edit::Undo, Edit::Undo].into_iter().for_each(|edit| drop(parameter_store.apply(edit)));
    assert_eq!(state(&parameter_store), [0.0, 1.0, 350.0, 0.0, 1.0]);
}

#[test]
fn a_blend_and_a_roll_of_the_dice_can_be_undone() {
    let folder = stage();
    let mut parameter_store = parameter_store(&folder);
    let (ends, before) =
        ([1, 2].map(|number| parameter_store.numbered_preset(number).unwrap()), parameter_store.values().clone());
    [1.0, 0.25].into_iter().for_each(|share| drop(parameter_store.apply(Edit::Blend(ends.clone(), share))));
    assert_eq!(state(&parameter_store), [1.0, 3.1622777, 360.0, 0.0, 3.0]);
    parameter_store.apply(Edit::Undo).unwrap();
    assert_eq!(*parameter_store.values(), before);

    for seed in 0..50 {
        parameter_store.apply(Edit::Randomise(seed)).unwrap();
        let [speed, zoom, _, mode, count] = state(&parameter_store)[..] else { unreachable!() };
        assert!((0.0..=4.0).contains(&speed) && (1.0..=100.0).contains(&zoom) && count <= 10.0 && count % 2.0 == 0.0);
        assert_eq!([mode, value(&parameter_store, "free")[0], value(&parameter_store, "secret")[0]], [0.0, 1.0, 1.0]);
        assert_ne!(value(&parameter_store, "tint"), [1.0; 3]);
        parameter_store.apply(Edit::Undo).unwrap();
        assert_eq!(*parameter_store.values(), before);
    }
}

#[test]
fn a_buffers_length_switches_halfway_since_each_change_empties_it() {
    let folder = Folder::new();
    folder.write("presets/a/many.json", r#"{"count": 100}"#);
    let buffer = "@group(0) @binding(1) var<storage> items: array<f32>; // @count(count)";
    let mut parameter_store = folder.parameter_store(&format!("{buffer}\n{}", shader("count: u32,", "uv, items[0]")));
    let counts = [0.4, 0.6].map(|share| {
        parameter_store.apply(Edit::Blend([None, parameter_store.numbered_preset(1).unwrap()], share)).unwrap();
        value(&parameter_store, "count")[0]
    });
    assert_eq!(counts, [1.0, 100.0]);
}

#[test]
fn the_panel_recalls_blends_randomises_and_learns() {
    let mut panel = panel();
    let speed = |panel: &crate::panel::Panel| value(&panel.state().parameter_store, "speed")[0];
    panel.state_mut().controllers.switches.fade = Duration::ZERO;
    for (key, expected) in [(Key::Num1, 3.0), (Key::Num9, 3.0), (Key::Num0, 1.0)] {
        press(&mut panel, Modifiers::NONE, key);
        assert_eq!(speed(&panel), expected);
    }
    click(&mut panel, Role::Button, "Perform");
    click(&mut panel, Role::Slider, "Blend");
    assert!((speed(&panel) - 2.0).abs() < 0.05, "{}", speed(&panel));
    press(&mut panel, Modifiers::COMMAND, Key::Z);
    click(&mut panel, Role::Button, "Randomise");
    assert_ne!(value(&panel.state().parameter_store, "tint"), [0.0; 3]);
    click(&mut panel, Role::Button, "Undo");

    panel.get_by_role_and_label(Role::Slider, "speed").click_secondary();
    panel.run();
    panel.get_by_label_contains("Learn MIDI").click();
    panel.run();
    click(&mut panel, Role::CheckBox, "Camera");
    let asked = [
        ControllerCommand::Learn(LearnTarget { parameter: "speed".into(), component: 0 }),
        ControllerCommand::Switch(Device::Camera, true),
    ];
    assert_eq!((speed(&panel), &panel.state().others[..]), (1.0, &asked.map(Asked::Controller)[..]));
}

#[test]
fn the_export_sheet_starts_from_the_effects_own_size_and_length() {
    let mut panel = panel();
    panel.state_mut().exports.natural = Some(ExportDefaults { size: [640, 480], fps: 24.0, seconds: 3.0 });
    click(&mut panel, Role::Button, "Export");
    click(&mut panel, Role::ComboBox, "Format");
    panel.get_by_label("PNG sequence").click();
    panel.run();
    click(&mut panel, Role::CheckBox, "Alpha");
    click(&mut panel, Role::Button, "Start");
    let [Asked::Export(ExportCommand::Start(settings))] = &panel.state().others[..] else { panic!("no export") };
    let output = &settings.output;
    assert_eq!(
        (settings.size, settings.duration, output.format, output.alpha),
        (Some([640, 480]), Some(3.0), FileFormat::Png, true)
    );
    assert!(output.path.starts_with("fx/exports") && output.path_of(7).ends_with("00007.png"), "{output:?}");
    assert!(panel.query_by_label("Start").is_none());
}
