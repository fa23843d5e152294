//! No save is lost, however the editor makes it, and a mistake leaves the last good picture.

use std::io::Write;
use std::time::{Duration, Instant};

use shaderlive::internals::live::{Clock, Transport};
use shaderlive::internals::params::Edit;

use crate::harness::Save;
use crate::support::{Folder, Live, plain, shader, value};

fn grey(level: u8) -> String {
    plain(&format!("vec3f({level}.0 / 255.0)"))
}

#[test]
fn the_hundredth_save_reloads_like_the_first_in_every_style() {
    for style in [Save::InPlace, Save::Rename, Save::Backup] {
        let folder = Folder::new();
        let path = folder.write("a.wgsl", grey(0));
        let mut live = Live::open(&path);
        live.settle();
        for level in 1..=100 {
            style.write(&path, &grey(level)).unwrap();
            live.shows([level; 3]);
        }
        // With no wait between them, and within one tick of the file's time.
        (101..=130).for_each(|level| style.write(&path, &grey(level)).unwrap());
        live.shows([130; 3]);
        live.settle();
        live.shows([130; 3]);
        assert!(!live.saw_error, "{style:?}");
    }
}

#[test]
fn a_save_in_progress_flashes_no_error() {
    let folder = Folder::new();
    let path = folder.write("a.wgsl", grey(1));
    let mut live = Live::open(&path);
    live.shows([1; 3]);
    // The file is emptied and closed, and then written in parts. Among so many saves, the reader meets each state.
    for level in 2..50 {
        drop(std::fs::File::create(&path).unwrap());
        let mut file = std::fs::File::create(&path).unwrap();
        for part in grey(level).as_bytes().chunks(20) {
            std::thread::yield_now();
            file.write_all(part).unwrap();
        }
        drop(file);
        live.shows([level; 3]);
    }
    assert!(!live.saw_error);
}

#[test]
fn reads_and_swap_files_wake_nothing() {
    let folder = Folder::new();
    let mut live = Live::open(&folder.write("a.wgsl", grey(1)));
    live.settle();
    while live.woken.recv_timeout(Duration::from_millis(200)).is_ok() {}
    folder.read("a.wgsl");
    folder.write(".a.wgsl.swp", "x");
    assert!(live.woken.recv_timeout(Duration::from_millis(400)).is_err());
    // The silence counts only if the folder was being watched. The same text asks for a retry, and is no reload.
    folder.write("a.wgsl", grey(1));
    live.until("the same text", |live| live.session.retries() > 0 && live.session.is_caught_up());
    assert!(!live.session.has_undrawn_reload());
    folder.write("a.wgsl", grey(2));
    live.shows([2; 3]);
}

#[test]
fn includes_reload_when_changed_created_late_or_behind_links() {
    let folder = Folder::new();
    let level = |level: u8| format!("const LEVEL = {level}.0 / 255.0;");
    let mut live =
        Live::open(&folder.write("a.wgsl", format!("#include \"deep/er/part.wgsl\"\n{}", plain("vec3f(LEVEL)"))));
    live.until("the missing include", |live| live.saw_error);
    let part = folder.write("deep/er/part.wgsl", level(1));
    live.shows([1; 3]);
    folder.write("deep/er/part.wgsl", level(2));
    live.shows([2; 3]);
    for (target, first) in [("x/real.wgsl", 3), ("y/real.wgsl", 5)] {
        std::fs::remove_file(&part).unwrap();
        std::os::unix::fs::symlink(folder.write(target, level(first)), &part).unwrap();
        live.shows([first; 3]);
        Save::Rename.write(&folder.path(target), &level(first + 1)).unwrap();
        live.shows([first + 1; 3]);
    }
    assert_eq!(live.problems(), [""; 0]);
}

#[test]
fn a_folder_that_is_deleted_or_moved_and_restored_reloads() {
    let folder = Folder::new();
    let mut live = Live::open(&folder.write("project/shaders/a.wgsl", grey(1)));
    live.shows([1; 3]);
    std::fs::remove_dir_all(folder.path("project")).unwrap();
    live.until("the missing file", |live| live.saw_error);
    for level in [2, 4] {
        folder.write("project/shaders/a.wgsl", grey(level));
        live.shows([level; 3]);
        folder.write("project/shaders/a.wgsl", grey(level + 1));
        live.shows([level + 1; 3]);
        std::fs::rename(folder.path("project"), folder.path(&format!("old{level}"))).unwrap();
    }
}

#[test]
fn a_mistake_leaves_the_last_good_picture_and_the_tweaks() {
    let folder = Folder::new();
    let good = shader("level: f32,", "vec3f(params.level)");
    let mut live = Live::open(&folder.write("a.wgsl", "broken from the start"));
    live.until("the first error", |live| live.saw_error);
    folder.write("a.wgsl", &good);
    live.shows([255; 3]);
    live.session.edit(Edit::Set("level".into(), vec![0.2])).unwrap();

    let past_the_device = "@compute @workgroup_size(9000) fn wide() {}\n".to_owned() + &good;
    for (bad, cause) in [
        (good.replace("return", "retrun"), ":6:"),
        (good.replace("f32,", "f32, // @range("), "bracket"),
        (past_the_device, "1:35: error: the graphics device"),
    ] {
        folder.write("a.wgsl", bad);
        live.until(cause, |live| live.problems().iter().any(|problem| problem.contains(cause)));
        live.shows([51; 3]);
    }
    folder.write("a.wgsl", shader("first: vec3f, level: f32,", "params.level, 0, 0"));
    live.shows([51, 0, 0]);
    assert_eq!(live.problems(), [""; 0]);
}

#[test]
fn presets_follow_the_disk_but_leave_tweaks_alone() {
    let folder = Folder::new();
    let mut live = Live::open(&folder.write("shaders/a.wgsl", shader("r: f32, g: f32,", "params.r, params.g, 0")));
    live.settle();
    let preset = folder.write("presets/a/look.json", r#"{"r": 0.2, "g": 0.2}"#);
    live.until("the new preset", |live| live.session.parameter_store().presets().len() == 1);
    live.session.edit(Edit::LoadPreset(preset.clone())).unwrap();
    live.session.edit(Edit::Set("g".into(), vec![0.8])).unwrap();
    Save::Rename.write(&preset, r#"{"r": 0.4, "g": 0.4}"#).unwrap();
    live.shows([102, 204, 0]);
    folder.write("presets/a/look.json", "{");
    live.until("the broken preset", |live| live.saw_error);
    assert_eq!(value(live.session.parameter_store(), "r"), [0.4]);
}

#[test]
fn the_clock_keeps_its_precision_after_days_and_obeys_the_transport() {
    let (mut clock, start) = (Clock::default(), Instant::now());
    let tick = |clock: &mut Clock, milliseconds| {
        clock.tick(start + Duration::from_millis(milliseconds), Default::default(), None).pop().unwrap().moment
    };
    clock.apply(Transport::Seek(1e6));
    clock.apply(Transport::Speed(2.0));
    let last = (0..=1000).map(|frame| tick(&mut clock, frame)).last().unwrap();
    assert!((last.time - 1_000_002.0).abs() < 1e-6 && last.frame == 1000);
    clock.apply(Transport::TogglePause);
    assert_eq!(tick(&mut clock, 5000).time, last.time);
    clock.apply(Transport::Restart);
    clock.apply(Transport::Step(3));
    let stepped = tick(&mut clock, 6000);
    assert_eq!((stepped.time, stepped.frame), (0.05, 3));
}
