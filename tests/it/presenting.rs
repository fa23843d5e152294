//! The canvas, the wipe and the projector, in the real window. That is 600 x 400 pixels, at the screen's top left.

use std::collections::HashSet;

use shaderlive::internals::export::PictureReader;
use shaderlive::internals::live::{Compared, Comparison, FrameRequest, Player, Transport};
use shaderlive::internals::params::Edit;
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ClientMessageEvent, ConnectionExt, EventMask, InputFocus,
    MOTION_NOTIFY_EVENT,
};

use crate::harness::{Save, Screen};
use crate::media::{assert_close, ffmpeg};
use crate::support::{Folder, Live, eventually, gpu, plain, read_png, shader};
use crate::window::Window;

const LEFT: [i16; 2] = [40, 380];
const RIGHT: [i16; 2] = [560, 380];

fn drag(screen: &Screen, from: [i16; 2], to: [i16; 2], has_arrived: impl Fn() -> bool) {
    screen.send(MOTION_NOTIFY_EVENT, 0, from).unwrap();
    screen.send(BUTTON_PRESS_EVENT, 1, from).unwrap();
    // The window takes the press where the pointer is at its next frame.
    std::thread::sleep(std::time::Duration::from_millis(500));
    screen.send(MOTION_NOTIFY_EVENT, 0, to).unwrap();
    eventually("the drag", has_arrived);
    screen.send(BUTTON_RELEASE_EVENT, 1, to).unwrap();
}

fn screenshot(screen: &Screen, folder: &Folder) -> std::path::PathBuf {
    screen.press('s').unwrap();
    folder.path(&Window::says(folder, "Saved "))
}

#[test]
fn a_pixelated_canvas_is_sharp_whatever_the_render_scale_and_gets_the_pointer_in_its_own_pixels() {
    let folder = Folder::new();
    let screen = Screen::start().unwrap();
    let color = "vec3f(floor(uv.x * params.resolution.x), floor(params.mouse)) / 255";
    folder.write(
        "a.wgsl",
        format!("//! @canvas(80, 70, pixelated)\n{}", shader("resolution: vec2f, mouse: vec2f,", color)),
    );
    let window = Window::open(&screen, &folder, &["--render-scale", "0.3"]);
    // Five times the canvas is 400 x 350, and starts at 100, 25.
    screen.send(MOTION_NOTIFY_EVENT, 0, [100 + 5 * 7 + 2, 25 + 5 * 9 + 2]).unwrap();
    window.shows([499, 374], [79, 7, 9]);
    let expected = (0..600).map(|x| if (100..500).contains(&x) { [((x - 100) / 5) as u8, 7, 9] } else { [0; 3] });
    assert_eq!(screen.row([0, 25], 600).unwrap(), expected.collect::<Vec<_>>());
    assert_eq!([window.pixel([300, 24]), window.pixel([300, 375])], [[0; 3]; 2]);
    assert_eq!(read_png(&screenshot(&screen, &folder)).size, [80, 70]);

    // A recording is fifteen times the canvas.
    screen.press('v').unwrap();
    eventually("the recording", || folder.path("recordings").exists());
    std::thread::sleep(std::time::Duration::from_millis(300));
    screen.press('v').unwrap();
    let name = format!("recordings/{}", Window::says(&folder, "Saved recordings/").split(';').next().unwrap());
    let row = ffmpeg(&folder, &format!("-i {name} -frames:v 1 -vf format=rgb24,crop=iw:1:0:0 -f rawvideo -"));
    assert_eq!(row.len(), 3 * 1200);
    assert_close([row[3 * 7], row[3 * 607], row[3 * 1192]], [0, 40, 79], 4);
}

#[test]
fn a_transparent_canvas_lies_over_a_chequer_that_reaches_no_file() {
    let folder = Folder::new();
    let screen = Screen::start().unwrap();
    let pass = "@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f { return vec4f(1, 0, 0, step(0.5, uv.x) / 2); }";
    folder.write("a.wgsl", format!("//! @canvas(transparent)\n// @blend(alpha)\n{pass}"));
    let window = Window::open(&screen, &folder, &[]);
    window.shows([5, 5], [61; 3]);
    assert_eq!([window.pixel([17, 5]), window.pixel([581, 5])], [[82; 3], [158, 31, 31]]);
    let saved = image::open(screenshot(&screen, &folder)).unwrap().to_rgba8();
    assert_eq!([5, 581].map(|x| saved.get_pixel(x, 5).0), [[0; 4], [255, 0, 0, 128]]);
}

#[test]
fn the_wipe_shows_the_backdrop_on_the_same_clock_and_stays_out_of_files_and_state() {
    let folder = Folder::new();
    let screen = Screen::start().unwrap();
    folder.write("behind.wgsl", shader("frame: u32,", "0, f32(params.frame % 256) / 255, 0.4"));
    // Red is the number of steps that the effect has taken, less the number of the frame.
    let text = "//! @over(\"behind.wgsl\")
        @group(0) @binding(0) var scene_color: texture_2d<f32>;
        @group(0) @binding(1) var<storage, read_write> steps: u32;
        @group(0) @binding(2) var<uniform> frame: u32;
        @compute @workgroup_size(1) fn count() { steps += 1; }";
    folder.write(
        "a.wgsl",
        format!("{text}\n{}", plain("f32(steps - frame) / 255, textureLoad(scene_color, vec2(0), 0).g, 1")),
    );
    let window = Window::open(&screen, &folder, &[]);
    eventually("the effect", || window.pixel(LEFT)[2] == 255);
    screen.press('w').unwrap();
    eventually("the backdrop", || window.pixel(LEFT)[2] == 102);
    let before = window.pixel(LEFT);
    eventually("both sides move", || window.pixel(LEFT) != before);
    screen.press(' ').unwrap();
    eventually("both sides at one frame", || {
        let [left, right] = [LEFT, RIGHT].map(|point| window.pixel(point));
        right == [1, left[1], 255]
    });

    drag(&screen, [300, 300], [500, 300], || window.pixel([460, 380])[2] == 102);
    let saved = read_png(&screenshot(&screen, &folder));
    assert!(saved.pixels.iter().all(|&[red, _, blue]| [red, blue] == [1, 255]));
    screen.press('w').unwrap();
    eventually("the whole effect", || window.pixel(LEFT) == window.pixel(RIGHT));
}

#[test]
fn the_wipe_shows_the_last_saved_code_that_worked() {
    let folder = Folder::new();
    let screen = Screen::start().unwrap();
    let text = |color: &str| shader("blue: f32,", &format!("{color}, params.blue"));
    let path = folder.write("a.wgsl", text("1, 0"));
    let window = Window::open(&screen, &folder, &["--set", "blue=0.2"]);
    window.shows(LEFT, [255, 0, 51]);
    screen.press('w').unwrap();
    for (color, left, right) in [("0, 1", [255, 0, 51], [0, 255, 51]), ("0.4, 1", [0, 255, 51], [102, 255, 51])] {
        Save::Rename.write(&path, &text(color)).unwrap();
        window.shows(RIGHT, right);
        window.shows(LEFT, left);
    }
}

#[test]
fn a_preset_is_compared_with_its_own_overrides_and_keys_through_the_present_camera() {
    let folder = Folder::new();
    let members = "green: f32, // @default(0)\ncamera_position: vec3f,";
    let text = format!("override red = 0.2;\n{}", shader(members, "red, params.green, params.camera_position.z / 10"));
    let mut live = Live::open(&folder.write("a.wgsl", text));
    let keys = r#"{"green": [{"time": 0, "value": 0}, {"time": 5, "value": 1}],
        "camera.position": [{"time": 0, "value": [0, 0, 1]}, {"time": 5, "value": [0, 0, 2]}]}"#;
    let preset =
        folder.write("presets/a/b.json", format!(r#"{{"version": 2, "values": {{"red": 0.8}}, "keys": {keys}}}"#));
    live.settle();
    live.session.edit(Edit::Set("camera.position".into(), vec![0.0, 0.0, 6.0])).unwrap();
    let mut player = Player::new(gpu(), || ());
    player.transport(Transport::Pause);
    player.transport(Transport::Seek(2.0));
    player.keep_ticks(true);
    let mut frame = |comparison: &mut Comparison| {
        let request = FrameRequest::exact(std::time::Instant::now(), [4, 4]);
        player.draw(&live.session, request);
        comparison.follow(&mut player, &live.session, &Default::default(), request);
        let color = |picture| PictureReader::new(gpu()).read(picture).unwrap().pixel(0, 0);
        [comparison.picture(), player.exact_picture()].map(|picture| picture.map(color))
    };
    let compared_with = |subject| Comparison::new(subject, &Player::new(gpu(), || ()));

    let mut comparison = compared_with(Compared::Preset(Some(preset)));
    eventually("both sides", || frame(&mut comparison) == [Some([204, 102, 153]), Some([51, 0, 153])]);
    for (subject, reason) in [
        (Compared::Backdrop, "no backdrop"),
        (Compared::LastVersion, "not changed"),
        (Compared::Preset(Some(folder.path("gone.json"))), "cannot read"),
    ] {
        let mut comparison = compared_with(subject);
        assert_eq!(frame(&mut comparison), [None, Some([51, 0, 153])]);
        assert!(comparison.notice().unwrap().contains(reason), "{:?}", comparison.notice());
    }
}

#[test]
fn the_projector_shows_the_picture_alone_at_its_own_size_and_closes_by_itself() {
    let folder = Folder::new();
    let screen = Screen::start().unwrap();
    let text = |blue: &str| shader("resolution: vec2f, time: f32,", &format!("params.resolution / 1000, {blue}"));
    let path = folder.write("a.wgsl", text("0"));
    let mut window = Window::open(&screen, &folder, &[]);
    window.shows(LEFT, [153, 102, 0]);
    screen.press('p').unwrap();
    let connection = &screen.connection;
    let find_projector = || screen.windows().unwrap().into_iter().find(|id| *id != window.id);
    eventually("the projector", || find_projector().is_some());
    let projector = find_projector().unwrap();
    screen.place(projector, [700, 0], [400, 200]).unwrap();
    // The main window shows the projector's picture, with bars.
    window.shows([705, 5], [102, 51, 0]);
    window.shows([20, 200], [102, 51, 0]);
    window.shows(LEFT, [0; 3]);

    // Keys work in it, and it shows no wipe.
    Save::Rename.write(&path, &text("1")).unwrap();
    window.shows([705, 5], [102, 51, 255]);
    connection.set_input_focus(InputFocus::PARENT, projector, x11rb::CURRENT_TIME).unwrap().check().unwrap();
    screen.press('w').unwrap();
    window.shows([20, 300], [102, 51, 0]);
    assert_eq!(screen.row([700, 100], 400).unwrap(), [[102, 51, 255]; 400]);

    // It goes on moving while it covers the main window, which then rests.
    screen.place(projector, [0, 0], [800, 400]).unwrap();
    Save::Rename.write(&path, &text("fract(params.time) / 2")).unwrap();
    let mut seen = HashSet::new();
    eventually("the projector move", || {
        seen.extend(Some(window.pixel([705, 5])).filter(|color| color[0] == 204));
        seen.len() > 20
    });
    Save::Rename.write(&path, &text("0.4")).unwrap();

    let atom = |name: &str| connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
    let close = ClientMessageEvent::new(32, projector, atom("WM_PROTOCOLS"), [atom("WM_DELETE_WINDOW"), 0, 0, 0, 0]);
    connection.send_event(false, projector, EventMask::NO_EVENT, close).unwrap().check().unwrap();
    window.shows(RIGHT, [153, 102, 102]);
    assert!(find_projector().is_none() && window.process.0.try_wait().unwrap().is_none());
}
