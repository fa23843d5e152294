//! `--poll`: saves show without any file event.

use std::path::Path;
use std::time::{Duration, SystemTime};

use shaderlive::internals::files::disk::Stamp;
use shaderlive::internals::params::Edit;

use crate::support::{Folder, Live, eventually, image_file, plain, shader};

fn set_time(path: &Path, time: SystemTime) {
    std::fs::File::open(path).unwrap().set_modified(time).unwrap();
}

#[test]
fn texts_and_presets_show_even_with_the_time_and_length_of_the_save_before() {
    let folder = Folder::new();
    let save = |name: &str, text: String| {
        set_time(&folder.write("next", text), SystemTime::UNIX_EPOCH);
        std::fs::rename(folder.path("next"), folder.path(name)).unwrap();
    };
    let text = |red| format!("#include \"part.wgsl\"\n{}", shader("blue: f32,", &format!("{red}, GREEN, params.blue")));
    save("a.wgsl", text(0.2));
    let mut live = Live::polling(&folder.path("a.wgsl"));
    live.until("the missing include", |live| live.saw_error);
    save("part.wgsl", "const GREEN = 0.2;".into());
    live.shows([51, 51, 255]);
    live.saw_error = false;
    save("part.wgsl", "const GREEN = 0.4;".into());
    live.shows([51, 102, 255]);
    save("a.wgsl", text(0.4));
    live.shows([102, 102, 255]);

    let preset = folder.write("presets/a/look.json", "{}");
    live.until("the new preset", |live| live.session.parameter_store().presets().len() == 1);
    live.session.edit(Edit::LoadPreset(preset)).unwrap();
    for (blue, byte) in [(0.2, 51), (0.4, 102)] {
        save("presets/a/look.json", format!("{{\"blue\": {blue}}}"));
        live.shows([102, 102, byte]);
    }
    assert!(!live.saw_error);
    live.settle();
    while live.woken.recv_timeout(Duration::from_millis(300)).is_ok() {}
    assert!(live.woken.recv_timeout(Duration::from_millis(300)).is_err(), "looking alone wakes nothing");
}

#[test]
fn a_save_that_fires_no_event_shows() {
    let folder = Folder::new();
    let elsewhere = Folder::new();
    let path = folder.write("a.wgsl", plain("1, 0, 0"));
    // A write through another hard link is reported only in that link's folder, which nothing watches.
    std::fs::hard_link(&path, elsewhere.path("link.wgsl")).unwrap();
    let mut live = Live::polling(&path);
    live.settle();
    for (color, shown) in [("0, 1, 0", [0, 255, 0]), ("0, 0, 1.0", [0, 0, 255])] {
        elsewhere.write("link.wgsl", plain(color));
        live.shows(shown);
    }
}

#[test]
fn an_image_shows_and_a_second_save_within_its_whole_second_is_not_missed() {
    let folder = Folder::new();
    let image = image_file(&folder, "a.png", [1, 1], |_, _| [10; 3]);
    let texture = "@group(0) @binding(0) var picture: texture_2d<f32>; // @image(\"a.png\")\n";
    let mut live =
        Live::polling(&folder.write("a.wgsl", texture.to_owned() + &plain("textureLoad(picture, vec2(0), 0).rgb")));
    live.shows([10; 3]);
    image_file(&folder, "a.png", [1, 1], |_, _| [20; 3]);
    live.shows([20; 3]);

    set_time(
        &image,
        SystemTime::UNIX_EPOCH + Duration::from_secs(SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() + 1),
    );
    let fresh = Stamp::of(&image);
    eventually("the stamp change once more", || Stamp::of(&image) != fresh);
}
