//! Kills, second windows and disks that refuse a write lose nothing.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use shaderlive::internals::app::Journal;
use shaderlive::internals::effect::Effect;
use shaderlive::internals::files::Document;
use shaderlive::internals::params::preset::Preset;
use shaderlive::internals::params::state::{self, StateFile};
use shaderlive::internals::params::{Edit, ParameterStore, Selection, UserValues};

use crate::commands::{command, run};
use crate::harness::{Mishap, Running, Save};
use crate::support::{Folder, eventually, load, plain, read_png, shader, value};

/// What a window has of `a.wgsl`, without the picture.
struct Window {
    parameter_store: ParameterStore,
    state: StateFile,
}

fn project() -> Folder {
    let folder = Folder::new();
    folder.write("a.wgsl", shader("x: f32, y: f32, z: f32,", "uv, 0"));
    folder
}

impl Window {
    fn open(folder: &Path) -> Self {
        Self::open_with(folder, |_| ())
    }

    fn open_with(folder: &Path, start: impl FnOnce(&mut ParameterStore)) -> Self {
        let path = folder.join("a.wgsl");
        let (state, user_values) = state::open(&folder.join("state"), &path, || ());
        let mut parameter_store = ParameterStore::new(&path, user_values);
        start(&mut parameter_store);
        parameter_store.adopt(load(&path));
        state.note(parameter_store.user_values().clone());
        Self { parameter_store, state }
    }

    #[track_caller]
    fn edit(&mut self, edit: Edit) {
        self.parameter_store.apply(edit).unwrap();
        self.state.note(self.parameter_store.user_values().clone());
    }

    fn set(&mut self, name: &str, number: f64) {
        self.edit(Edit::Set(name.into(), vec![number]));
    }

    fn values(&self) -> [f64; 3] {
        ["x", "y", "z"].map(|name| value(&self.parameter_store, name)[0])
    }
}

fn values_at_restart(folder: &Folder) -> [f64; 3] {
    let path = folder.path("a.wgsl");
    values_in(&load(&path), &state::open(&folder.path("state"), &path, || ()).1)
}

fn saved_values(effect: &Effect, preset: &Path) -> [f64; 3] {
    values_in(effect, &UserValues::of_preset(Some(preset), effect).unwrap())
}

fn values_in(effect: &Effect, user_values: &UserValues) -> [f64; 3] {
    [0, 1, 2].map(|index| user_values.values(effect).of(&effect.parameters[index])[0])
}

fn open_document(folder: &Path, name: &str) -> (Document, Journal) {
    let mut document = Document::open(&folder.join(name));
    let journal = Journal::open(&folder.join("state"), &mut document, || ());
    (document, journal)
}

/// Long enough to take several writes.
fn long_text(round: u32) -> String {
    format!("{round:08}\n").repeat(5000)
}

/// Uses every writer of the window, round after round, and tells when the first is over.
fn save_until_killed(folder: &Path) {
    let (mut window, (mut document, mut journal)) = (Window::open(folder), open_document(folder, "text.wgsl"));
    for round in 2.. {
        ["x", "y", "z"].into_iter().for_each(|name| window.set(name, round.into()));
        window.edit(Edit::SavePreset("look".into()));
        let other = window.parameter_store.presets().iter().find(|path| !path.ends_with("look.json")).unwrap().clone();
        window.edit(Edit::RenamePreset(other, ["moved", "MOVED"][round as usize % 2].into()));
        window.edit(Edit::WriteDefaults(Selection::Parameters));
        window.parameter_store.adopt(load(&folder.join("a.wgsl")));
        document.overrule_disk_version();
        document.replace(0..document.text().len(), &long_text(round), false);
        journal.note(&document);
        document.save().and(window.state.flush()).unwrap();
        println!("saved");
    }
}

#[test]
fn kills_in_mid_save_leave_every_file_whole() {
    // The process to kill is this test again.
    if let Some(folder) = std::env::var_os("SAVE_UNTIL_KILLED") {
        return save_until_killed(folder.as_ref());
    }
    let (folder, mut random) = (project(), fastrand::Rng::with_seed(5));
    let moved = "// Mine\n{\"x\": 0.5}";
    folder.write("presets/a/moved.json", moved);
    folder.write("text.wgsl", long_text(0));
    for _ in 0..40 {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["kills_in_mid_save", "--nocapture"]).env("SAVE_UNTIL_KILLED", folder.path(""));
        let mut saver = Running(command.stdout(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(saver.0.stdout.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().ends_with("saved")));
        std::thread::sleep(Duration::from_micros(random.u64(..30_000)));
        assert!(saver.0.try_wait().unwrap().is_none());
        drop(saver);

        let window = Window::open(&folder.path(""));
        window.state.flush().unwrap();
        let [user_values, other] = window.parameter_store.presets() else {
            panic!("{:?}", window.parameter_store.presets())
        };
        let saved = saved_values(window.parameter_store.effect().unwrap(), user_values);
        assert!(saved[0] > 1.0 && saved == [saved[0]; 3], "{saved:?}");
        assert_eq!(std::fs::read_to_string(other).unwrap(), moved);
        for text in [&folder.read("text.wgsl"), open_document(&folder.path(""), "text.wgsl").0.text()] {
            assert!(text == long_text(text[..8].parse().unwrap()));
        }
        for journal in files_in(&folder.path("state/unsaved"), "json") {
            serde_json::from_slice::<serde_json::Value>(&std::fs::read(journal).unwrap()).unwrap();
        }
    }
}

fn files_in(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let paths = walkdir::WalkDir::new(folder).into_iter().flatten().map(walkdir::DirEntry::into_path);
    paths.filter(|path| path.extension().is_some_and(|found| found == ending)).collect()
}

#[test]
fn two_windows_keep_each_others_tweaks() {
    let (folder, mut random) = (project(), fastrand::Rng::with_seed(7));
    let open = || Window::open(&folder.path(""));
    let (mut windows, mut expected) = ([open(), open()], [1.0; 3]);
    for round in 2..40 {
        let (window, index) = (&mut windows[random.usize(..2)], random.usize(..3));
        let name = ["x", "y", "z"][index];
        expected[index] = if window.values()[index] != 1.0 && random.bool() {
            window.edit(Edit::Reset(name.into()));
            1.0
        } else {
            window.set(name, round.into());
            round.into()
        };
        window.state.flush().unwrap();
        assert_eq!(values_at_restart(&folder), expected, "round {round}");
    }
    // One window's preset stays when the other, which has none, writes later.
    windows[0].edit(Edit::SavePreset("look".into()));
    windows[0].state.flush().unwrap();
    windows[1].set("z", 0.5);
    drop(windows);
    assert!(open().parameter_store.current_preset().is_some() && open().values()[2] == 0.5);
}

#[test]
fn two_windows_that_save_at_once_keep_each_others_values() {
    let folder = project();
    let preset = folder.write("presets/a/look.json", "{}");
    let windows = ["x", "y"].map(|name| (name, Window::open(&folder.path(""))));
    let effect = load(&folder.path("a.wgsl"));
    std::thread::scope(|scope| {
        for (index, (name, mut window)) in windows.into_iter().enumerate() {
            let (preset, effect) = (&preset, &effect);
            scope.spawn(move || {
                window.edit(Edit::LoadPreset(preset.clone()));
                for number in (2..30).map(f64::from) {
                    window.set(name, number);
                    while let Err(problem) = window.parameter_store.apply(Edit::SavePreset("look".into())) {
                        assert!(problem.message.contains("has changed on disk"), "{problem}");
                    }
                    assert_eq!(saved_values(effect, preset)[index], number);
                }
            });
        }
    });
    assert_eq!(saved_values(&effect, &preset), [29.0, 29.0, 1.0]);
}

#[test]
fn a_preset_that_the_window_has_not_seen_is_replaced_only_when_asked_twice() {
    let folder = project();
    let mut window = Window::open(&folder.path(""));
    folder.write("presets/a/new.json", r#"{"x": 5}"#);
    assert!(
        window.parameter_store.apply(Edit::SavePreset("new".into())).unwrap_err().message.contains("just appeared")
    );
    assert_eq!(folder.read("presets/a/new.json"), r#"{"x": 5}"#);
    window.edit(Edit::SavePreset("new".into()));
    assert_eq!(Preset::read(&folder.path("presets/a/new.json")).unwrap().values(None)["x"], 1);
}

#[test]
fn the_command_lines_values_last_for_one_run_and_hide_no_tweak_for_longer() {
    let folder = project();
    Window::open(&folder.path("")).set("x", 2.0);
    let mut window = Window::open_with(&folder.path(""), |parameter_store| {
        parameter_store
            .start_with(None, &["x=5", "x=6", "y=7", "z=8"].map(|text| text.parse().unwrap()), false)
            .unwrap();
        parameter_store.start_over("<pool>".as_ref(), &folder.path("a.wgsl"));
    });
    window.set("z", 3.0);
    assert_eq!((window.values(), window.parameter_store.user_values().backdrop()), ([6.0, 7.0, 3.0], Some("<pool>")));
    drop(window);
    let window = Window::open(&folder.path(""));
    assert_eq!((window.values(), window.parameter_store.user_values().backdrop()), ([2.0, 1.0, 3.0], None));
}

#[test]
fn tweaks_and_text_that_cannot_be_kept_are_a_problem_until_they_can() {
    let folder = project();
    // A file in place of the folder stops even root.
    let obstacle = folder.write("state", "");
    let (mut window, (mut document, mut journal)) =
        (Window::open(&folder.path("")), open_document(&folder.path(""), "a.wgsl"));
    journal.note(&document);
    assert_eq!((window.state.flush(), journal.flush()), (Ok(()), Ok(())), "there is nothing to lose yet");
    window.set("x", 2.0);
    document.replace(0..0, "// typed\n", false);
    journal.note(&document);
    assert!(window.state.flush().unwrap_err().message.starts_with("cannot keep your tweaks"));
    assert!(journal.flush().unwrap_err().message.starts_with("cannot keep your unsaved text"));

    std::fs::remove_file(obstacle).unwrap();
    eventually("the writes", || window.state.problem().or(journal.problem()).is_none());
    drop(journal);
    assert_eq!(values_at_restart(&folder), [2.0, 1.0, 1.0]);
    assert_eq!(open_document(&folder.path(""), "a.wgsl").0.text(), document.text());
}

#[test]
fn a_save_or_an_undo_that_fails_can_be_tried_again() {
    let folder = project();
    let (preset, mut window) = (folder.write("presets/a/old.json", r#"{"x": 5}"#), Window::open(&folder.path("")));
    window.set("y", 2.0);
    window.edit(Edit::DeletePreset(preset));
    std::fs::remove_dir(folder.path("presets/a")).unwrap();
    let obstacle = folder.write("presets/a", "");
    for edit in [Edit::SavePreset("new".into()), Edit::Undo, Edit::Undo] {
        assert!(window.parameter_store.apply(edit).unwrap_err().message.contains("presets/a/"));
    }
    std::fs::remove_file(obstacle).unwrap();
    window.edit(Edit::Undo);
    assert_eq!((&*folder.read("presets/a/old.json"), window.values()), (r#"{"x": 5}"#, [1.0, 2.0, 1.0]));
}

#[test]
fn the_editor_does_not_replace_a_file_that_it_could_not_read() {
    let folder = Folder::new();
    let (path, length) = (folder.write("a.wgsl", ""), 17 << 20);
    std::fs::File::create(&path).unwrap().set_len(length).unwrap();
    let mut document = Document::open(&path);
    document.replace(0..0, "x", false);
    assert!(document.save().is_err() && path.metadata().unwrap().len() == length);
}

#[test]
fn a_new_or_an_import_that_was_cut_short_is_finished_by_the_next() {
    let folder = Folder::new();
    let obstacle = folder.write("presets/gust", "");
    assert_eq!((run(&folder, "new gust --from wind").0, folder.path("gust.wgsl").exists()), (1, false));
    std::fs::remove_file(obstacle).unwrap();
    assert_eq!([run(&folder, "new gust --from wind").0, run(&folder, "check gust.wgsl").0], [0, 0]);
    assert!(folder.path("presets/gust/gale.json").exists());
    assert!(run(&folder, "new sub/water --from wind").2.contains("choose another name"));

    folder.write("sea.glsl", "void mainImage(out vec4 c, in vec2 p) { c = vec4(1); }");
    folder.write("LICENSE", "theirs");
    for (found, status) in [("mine", 1), ("theirs", 0)] {
        folder.write("sea/LICENSE", found);
        assert_eq!((run(&folder, "import sea.glsl").0, &*folder.read("sea/LICENSE")), (status, found));
    }
}

#[test]
fn mixed_saves_end_on_the_right_picture_and_leave_no_thread_or_file_open() {
    for (option, saves) in [("", 200), ("--poll", 20)] {
        let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(9));
        let text =
            |level: u8| plain(&format!("vec3f({level}.0 / 255.0{})", " * cos(0 * uv.x)".repeat(level as usize / 50)));
        let (path, picture) = (folder.write("a.wgsl", text(0)), folder.path("a.png"));
        let mut watch = command(&folder, &format!("render a.wgsl -o a.png --size 2x2 --watch {option}"));
        let watching = Running(watch.stderr(Stdio::null()).spawn().unwrap());
        let shows = |level| eventually("the save", || picture.exists() && read_png(&picture).pixel(0, 0) == [level; 3]);
        let held = || ["task", "fd"].map(|what| watching.count(what).unwrap());
        shows(0);
        let at_first = held();
        for level in 1..=saves {
            (0..random.usize(..3)).for_each(|_| Mishap::any(&mut random).befall(&path, &text(level)).unwrap());
            Save::any(&mut random, &path).write(&path, &text(level)).unwrap();
            if level == saves || random.bool() {
                shows(level);
            }
        }
        // The driver starts a few of each when it first needs them.
        eventually("the threads and files go", || held().iter().zip(at_first).all(|(now, first)| *now <= first + 4));
        shows(saves);
    }
}
