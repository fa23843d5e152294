//! The real window, on a virtual screen.

use std::os::unix::fs::PermissionsExt;

use x11rb::protocol::xproto::{BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, MOTION_NOTIFY_EVENT};

use crate::harness::{Running, Save, Screen};
use crate::media::{assert_close, ffmpeg, frames, samples, streams};
use crate::support::{Folder, eventually, read_png, shader};

pub struct Window<'a> {
    screen: &'a Screen,
    pub id: u32,
    pub process: Running,
}

impl<'a> Window<'a> {
    /// At twice the usual scale, as on a HiDPI screen.
    pub fn open(screen: &'a Screen, folder: &Folder, arguments: &[&str]) -> Self {
        let mut command = screen.command(env!("CARGO_BIN_EXE_shaderlive"), &folder.path(""));
        command.args(["a.wgsl", "--size", "600x400", "--no-panel"]).args(arguments).current_dir(folder.path(""));
        command.env("WINIT_X11_SCALE_FACTOR", "2").env("SHADERLIVE_EDITOR", folder.path("editor"));
        // The tests' own programs come first, and no sound reaches a real speaker.
        command.env("PATH", format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap()));
        command.env("ALSA_CONFIG_PATH", folder.path("alsa.conf"));
        let process = Running(command.stderr(std::fs::File::create(folder.path("log")).unwrap()).spawn().unwrap());
        let mut id = None;
        eventually("the window", || {
            id = screen.focus().unwrap();
            id.is_some()
        });
        Self { screen, id: id.unwrap(), process }
    }

    fn resize(&self, width: u32, height: u32) {
        self.screen.place(self.id, [0, 0], [width, height]).unwrap();
    }

    pub fn pixel(&self, point: [i16; 2]) -> [u8; 3] {
        self.screen.pixel(point).unwrap()
    }

    /// Waits for a line of the terminal to start with `words`, and returns the rest of it.
    #[track_caller]
    pub fn says(folder: &Folder, words: &str) -> String {
        let find = || {
            folder
                .read("log")
                .split_inclusive('\n')
                .find_map(|line| Some(line.strip_prefix(words)?.strip_suffix('\n')?.to_owned()))
        };
        eventually(words, || find().is_some());
        find().unwrap()
    }

    #[track_caller]
    pub fn shows(&self, point: [i16; 2], color: [u8; 3]) {
        eventually(&format!("{color:?} at {point:?}"), || self.pixel(point) == color);
    }
}

#[test]
fn edit_break_fix_tune_and_restart() {
    let (folder, screen) = (Folder::new(), Screen::start().unwrap());
    let editor = folder.write("editor", "#!/bin/sh\necho \"$@\" > opened.tmp && mv opened.tmp opened");
    std::fs::set_permissions(editor, PermissionsExt::from_mode(0o755)).unwrap();
    let text = |color: &str| shader("time: f32, mouse: vec2f, resolution: vec2f,\nblue: f32, // @default(0)", color);
    let path = folder.write("a.wgsl", text("0.5, 0.2, params.blue"));
    let corner = [595, 395];
    let mut window = Window::open(&screen, &folder, &["--set", "blue=0.4", "--osc", "0"]);
    window.shows(corner, [128, 51, 102]);
    let address = Window::says(&folder, "listening for OSC on ").parse().unwrap();
    crate::performing::send(address, "/shaderlive/blue f 0.8");
    window.shows(corner, [128, 51, 204]);

    // The screenshot has the window's size and colour.
    screen.press('s').unwrap();
    let screenshot = || {
        std::fs::read_dir(folder.path("screenshots"))
            .ok()?
            .flatten()
            .map(|entry| entry.path())
            .find(|path| path.extension().is_some_and(|ending| ending == "png"))
    };
    eventually("the screenshot", || screenshot().is_some());
    let image = read_png(&screenshot().unwrap());
    assert_eq!((image.size, image.pixel(0, 0)), ([600, 400], [128, 51, 204]));

    // A mistake: the overlay covers the top, the terminal says the same, and the picture moves on.
    Save::Rename.write(&path, &text("1, fract(params.time), 1")).unwrap();
    eventually("the edit", || window.pixel([60, 40])[0] == 255);
    Save::Backup.write(&path, &text("1, oops, 1")).unwrap();
    eventually("the overlay", || window.pixel([40, 60])[0] < 60);
    let before = window.pixel(corner);
    eventually("the picture move", || window.pixel(corner) != before);
    assert!(folder.read("log").contains("a.wgsl:7:21"));
    screen.press('e').unwrap();
    eventually("the editor", || folder.path("opened").exists());
    assert_eq!(folder.read("opened"), format!("+7 {}\n", path.display()));

    // The fix clears it. The pointer and the size are in physical pixels.
    Save::InPlace.write(&path, &text("params.mouse / 255, params.resolution.x / 1000")).unwrap();
    screen.send(MOTION_NOTIFY_EVENT, 0, [100, 200]).unwrap();
    window.shows([40, 60], [100, 200, 153]);
    window.resize(1, 1);
    window.resize(800, 500);
    window.shows([795, 495], [100, 200, 204]);

    // The tweak outlives even a kill.
    Save::InPlace.write(&path, &text("0, 0, params.blue")).unwrap();
    window.shows(corner, [0, 0, 204]);
    assert!(window.process.0.try_wait().unwrap().is_none());
    drop(window);
    eventually("the window go", || screen.pixel(corner).unwrap() == [0; 3]);
    Window::open(&screen, &folder, &[]).shows(corner, [0, 0, 204]);
}

#[test]
fn typed_text_shows_at_once_and_outlives_a_kill() {
    let (folder, screen) = (Folder::new(), Screen::start().unwrap());
    let saved = format!("{}const RED =\n0.;", crate::support::plain("RED, 0, 1"));
    folder.write("a.wgsl", &saved);
    let (window, corner) = (Window::open(&screen, &folder, &[]), [5, 395]);
    window.shows(corner, [0, 0, 255]);
    screen.press('c').unwrap();
    eventually("the editor", || window.pixel([590, 390]) != [0, 0, 255]);
    // A click below the last line puts the caret at the end of the text, and the arrow key moves it one to the left.
    screen.send(MOTION_NOTIFY_EVENT, 0, [540, 330]).unwrap();
    // The editor shows before its text does, so a click may come too early. egui would take a quicker second one for
    // a double click.
    eventually("the caret", || {
        screen.send(BUTTON_PRESS_EVENT, 1, [0; 2]).unwrap();
        screen.send(BUTTON_RELEASE_EVENT, 1, [0; 2]).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(700));
        (120..600).any(|x| window.pixel([x, 290]) == [255; 3])
    });
    screen.press('\u{ff51}').unwrap();
    screen.press('4').unwrap();
    window.shows(corner, [102, 0, 255]);
    eventually("the journal", || {
        walkdir::WalkDir::new(folder.path("")).into_iter().flatten().any(|it| {
            it.path().ends_with("unsaved")
                && it
                    .path()
                    .read_dir()
                    .unwrap()
                    .flatten()
                    .any(|it| it.path().extension().is_some_and(|it| it == "json"))
        })
    });
    drop(window);
    eventually("the window go", || screen.pixel(corner).unwrap() == [0; 3]);
    Window::open(&screen, &folder, &[]).shows(corner, [102, 0, 255]);
    assert_eq!(folder.read("a.wgsl"), saved);
}

#[test]
fn play_record_and_export() {
    let (folder, screen) = (Folder::new(), Screen::start().unwrap());
    ffmpeg(&folder, "-f lavfi -i sine=d=0.5 tone.wav");
    folder.write(
        "a.wgsl",
        format!("//! @audio(\"tone.wav\")\n{}", shader("tint: vec3f, // @default(#ff0000)", "params.tint")),
    );
    folder.write("presets/a/blue.json", r#"{"tint": [0, 0, 1]}"#);
    let (mut window, middle) = (Window::open(&screen, &folder, &["--osc", "0", "--fade", "0.3"]), [300, 100]);
    window.shows(middle, [255, 0, 0]);
    // There is no sound card here, and the picture goes on without one.
    Window::says(&folder, "error: the speaker is off");
    assert!(!folder.read("log").contains("ALSA lib"), "{}", folder.read("log"));
    let address: std::net::SocketAddr = Window::says(&folder, "listening for OSC on ").parse().unwrap();
    assert!(address.ip().is_loopback());

    screen.press('v').unwrap();
    eventually("the recording", || folder.path("recordings").exists());
    screen.press('1').unwrap();
    window.shows(middle, [0, 0, 255]);
    crate::performing::send(address, "/shaderlive/tint fff 0 1 0");
    window.shows(middle, [0, 255, 0]);

    screen.press('x').unwrap();
    eventually("the sheet", || window.pixel([2, 2]) != [0, 255, 0]);
    screen.press('\u{ff0d}').unwrap();
    let exported = format!("exports/{}", Window::says(&folder, "Saved exports/").split(' ').next().unwrap());
    let [picture, sound] = &streams(&folder, &exported)[..] else { panic!("no sound") };
    assert_eq!([&picture["nb_read_frames"], &sound["codec_name"]], ["30", "aac"]);

    // Even a `kill` finishes the recording.
    let kill = format!("kill {}", window.process.0.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    assert!(window.process.0.wait().unwrap().success());
    let recording = format!("recordings/{}", Window::says(&folder, "Saved recordings/").split(';').next().unwrap());
    let colors: Vec<[u8; 4]> = frames(&folder, &recording).iter().map(|frame| frame[0]).collect();
    assert_close(colors[0], [255, 0, 0, 255], 4);
    assert_close(colors[colors.len() - 1], [0, 255, 0, 255], 4);
    let (sound, fps) =
        (samples(&folder, &recording), if crate::support::gpu().driver.draws_on_cpu { 30.0 } else { 60.0 });
    assert!(
        (sound.len() as f64 / 48e3 - colors.len() as f64 / fps).abs() < 0.5 && sound.iter().any(|&sample| sample > 0.1)
    );
}

#[test]
fn the_camera_is_blank_until_it_is_turned_on_and_again_once_it_is_unplugged() {
    let (folder, screen) = (Folder::new(), Screen::start().unwrap());
    let camera = "touch opened; ffmpeg -v error -f lavfi -i color=red:s=1280x720,format=rgba -frames 1 -f rawvideo -
        while [ -e opened ]; do sleep 0.05; done; echo 'No such device' >&2; exit 1";
    crate::export::path_with(&folder, "ffmpeg", camera);
    folder.write("a.wgsl", format!("//! @over(camera)\n// @blend(add)\n{}", crate::support::plain("0, 0, 1")));
    Window::open(&screen, &folder, &[]).shows([300, 20], [0, 0, 255]);
    assert!(!folder.path("opened").exists());
    eventually("the window go", || screen.pixel([300, 20]).unwrap() == [0; 3]);

    let window = Window::open(&screen, &folder, &["--camera"]);
    eventually("the camera", || window.pixel([300, 20])[0] > 250);
    std::fs::remove_file(folder.path("opened")).unwrap();
    assert_eq!(Window::says(&folder, "error: the camera is off: "), "ffmpeg says: No such device");
    window.shows([300, 20], [0, 0, 255]);
}

#[test]
fn a_recording_whose_encoder_dies_keeps_what_it_has() {
    let (folder, screen) = (Folder::new(), Screen::start().unwrap());
    // It takes 40 frames of 600 x 400, and then there is no room to join the sound to them.
    let encoder = "case \"$*\" in *libx264*) head -c 14400000 | ffmpeg \"$@\";; esac; echo 'No space left' >&2; exit 1";
    crate::export::path_with(&folder, "ffmpeg", encoder);
    folder.write("a.wgsl", format!("//! @audio(beat)\n{}", crate::support::plain("1, 0, 0")));
    let window = Window::open(&screen, &folder, &["--mute"]);
    window.shows([300, 20], [255, 0, 0]);
    screen.press('v').unwrap();
    let said = Window::says(&folder, "error: the recording has failed: ffmpeg says: No space left");
    let kept = said.split('`').nth(1).unwrap();
    assert_eq!(frames(&folder, kept).len(), 40);
    assert_eq!(streams(&folder, &kept.replace("mp4", "wav"))[0]["codec_name"], "pcm_s16le");
    window.shows([300, 20], [255, 0, 0]);
}

#[test]
fn a_tweak_that_is_not_on_disk_is_shown_as_a_warning_and_not_left_behind_at_the_first_key() {
    let (folder, screen) = (Folder::new(), Screen::start().unwrap());
    folder.write("a.wgsl", shader("red: f32,", "params.red, 0, 1"));
    folder.write("b.wgsl", crate::support::plain("0, 1, 0"));
    folder.write("state", "in the way of the folder");
    let (window, page_down) = (Window::open(&screen, &folder, &["--osc", "0"]), '\u{ff56}');
    window.shows([40, 60], [255, 0, 255]);
    crate::performing::send(Window::says(&folder, "listening for OSC on ").parse().unwrap(), "/shaderlive/red f 0");
    eventually("the overlay", || window.pixel([40, 60])[2] < 60);
    screen.press(page_down).unwrap();
    assert!(Window::says(&folder, "error: cannot keep your tweaks").contains("again to leave"));
    window.shows([595, 395], [0, 0, 255]);
    screen.press(page_down).unwrap();
    window.shows([595, 395], [0, 255, 0]);
}
