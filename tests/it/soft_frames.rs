//! A soft frame shows the same effect at a lower resolution, gives way to a full one, and reaches no file or state.

use std::sync::Arc;
use std::time::{Duration, Instant};

use shaderlive::internals::app::{App, AppOptions, Catalog, FrameInput};
use shaderlive::internals::export::{Image, PictureReader};
use shaderlive::internals::live::{FrameRequest, Player, Transport};
use shaderlive::internals::params::Edit;
use shaderlive::internals::render::Softness;
use shaderlive::internals::ui::{Command, ExportCommand};

use crate::slices::{BUSY, Frames, patient_gpu};
use crate::support::{Folder, Live, assert_near, effect, eventually, gpu, plain, read_png, shader};

const SIZE: [u32; 2] = [128, 128];

/// Returns the softest frame that follows two full ones, if the effect may have one.
fn softest_frame(text: &str) -> Option<Image> {
    let mut frames = Frames::new(patient_gpu(), effect(text), SIZE);
    frames.draw(0, Softness::NONE);
    frames.draw(1, Softness::NONE);
    Some(frames.draw(2, frames.softest()?))
}

#[test]
fn a_soft_frame_sees_full_size_positions_derivatives_and_textures() {
    let text = "
        @group(0) @binding(0) var ramp: texture_2d<f32>; // @buffer(data)
        @group(0) @binding(1) var scene_color: texture_2d<f32>;
        // @target(ramp)
        @fragment fn fill(@builtin(position) at: vec4f) -> @location(0) vec4f { return vec4f(at.x); }
        @fragment fn under(@builtin(position) at: vec4f) -> @location(0) vec4f { return vec4f(at.y / 255); }
        @fragment fn over(@builtin(position) at: vec4f) -> @location(0) vec4f {
            let texel = vec2u(at.xy);
            let slope = fwidth(at.x * 100) / 255;
            return vec4f(textureLoad(ramp, texel, 0).r / 255, textureLoad(scene_color, texel, 0).r, slope, 1);
        }";
    let soft = softest_frame(text).unwrap();
    assert_eq!(soft.size, [16, 16]);
    assert_near(soft.pixel(12, 5), [100.5, 44.5, 100.0], 1.0);
}

#[test]
fn only_what_no_later_frame_reads_is_ever_soft() {
    let texture = |name: &str, note: &str| format!("@group(0) @binding(0) var {name}: texture_2d<f32>; // {note}\n");
    let load = |name: &str| format!("textureLoad({name}, vec2u(uv * 128), 0).rgb");
    let trails = texture("previous_frame", "") + &plain(&load("previous_frame"));
    assert!(softest_frame(&trails).is_none());

    // The state is a chequer of single texels that counts frames, which a soft pass would turn grey.
    let state = texture("state", "@buffer(data)")
        + "// @target(state)
        @fragment fn step(@builtin(position) at: vec4f) -> @location(0) vec4f {
            return textureLoad(state, vec2u(at.xy), 0) + f32((u32(at.x) + u32(at.y) + 1) % 2);
        }\n"
        + &plain(&format!("{} / 255", load("state")));
    assert!(softest_frame(&state).unwrap().pixels.iter().all(|pixel| *pixel == [3; 3]));
}

/// Returns a heavy effect whose green is a chequer of single pixels, which no soft frame can show.
fn heavy(red: f32) -> String {
    let color = format!("{red:?} + busy(uv.x), f32((u32(uv.x * 128) + u32(uv.y * 128)) % 2), params.blue");
    BUSY.to_owned() + &shader("blue: f32, // @default(0)", &color)
}

struct Window {
    live: Live,
    player: Player,
    now: Instant,
}

impl Window {
    fn open(folder: &Folder) -> Self {
        let mut live = Live::open(&folder.write("a.wgsl", heavy(0.2)));
        live.settle();
        let mut window = Self { live, player: Player::new(patient_gpu(), || ()), now: Instant::now() };
        let first_frames = [(); 3].map(|()| window.frame(|request| request));
        assert_eq!(first_frames, [(false, 51, 0), (true, 51, 0), (true, 51, 0)]);
        window
    }

    /// Draws one whole frame, and returns whether it is exact, with its red and its blue.
    fn frame(&mut self, change: impl Fn(FrameRequest) -> FrameRequest) -> (bool, u8, u8) {
        self.now += Duration::from_millis(20);
        let request = FrameRequest { patience: Duration::MAX, ..FrameRequest::in_window(self.now, SIZE) };
        self.player.draw(&self.live.session, change(request));
        eventually("the frame's end", || self.player.collect() || !self.player.is_drawing());
        let shown = self.player.shown().unwrap();
        assert_eq!(self.player.exact_picture().is_some(), shown.picture.size() == SIZE);
        let [red, _, blue] = PictureReader::new(gpu()).read(&shown.picture).unwrap().pixel(0, 0);
        (shown.is_exact(), red, blue)
    }
}

#[test]
fn a_save_drops_the_frame_under_way_and_shows_soft_and_then_in_full() {
    let folder = Folder::new();
    let mut window = Window::open(&folder);
    folder.write("a.wgsl", heavy(0.4));
    window.live.reloaded();
    assert_eq!(window.frame(|request| request), (false, 102, 0));
    assert!(window.player.is_due_at_once(&window.live.session));
    assert_eq!(window.frame(|request| request), (true, 102, 0));

    window.player.transport(Transport::TogglePause);
    folder.write("a.wgsl", heavy(0.6));
    window.live.reloaded();
    assert_eq!(window.frame(|request| FrameRequest { may_be_soft: false, ..request }), (true, 153, 0));
}

#[test]
fn a_drag_stays_soft_through_short_pauses_and_is_exact_at_rest() {
    let folder = Folder::new();
    let mut window = Window::open(&folder);
    let dragging = |request| FrameRequest { is_dragging: true, ..request };
    window.live.session.edit(Edit::Set("blue".into(), vec![0.2])).unwrap();
    let frames: Vec<_> = (0..12).map(|_| window.frame(dragging)).collect();
    assert_eq!(frames[..8], [(false, 51, 51); 8]);
    assert_eq!(frames[8..], [(true, 51, 51); 4]);

    // A controller or a crossfade plays to an audience, which would rather see sharp frames.
    window.live.session.edit(Edit::Set("blue".into(), vec![0.4])).unwrap();
    assert_eq!(window.frame(|request| request), (true, 51, 102));
}

#[test]
fn a_screenshot_of_a_soft_picture_waits_for_the_full_one() {
    let folder = Folder::new();
    let path = folder.write("a.wgsl", heavy(0.2));
    let options = AppOptions { hides_panel: true, ..AppOptions::default() };
    let mut app = App::new(patient_gpu(), options, Catalog::at(&path).unwrap(), Arc::new(|| ())).unwrap();
    let egui = egui::Context::default();
    shaderlive::internals::ui::install(&egui);
    let frame = |app: &mut App| {
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::Vec2::splat(128.0)));
        let input = egui::RawInput { screen_rect, ..Default::default() };
        let thumbnails = &Default::default();
        let frame = FrameInput { egui: &egui, input, size: SIZE, thumbnails, frame_time: None, fullscreen: false };
        app.draw(frame, Instant::now()).0.textures_delta.clear();
        app.presented();
        app.effect.player().shown().map(|shown| shown.is_exact())
    };
    eventually("a full picture", || frame(&mut app) == Some(true));
    folder.write("a.wgsl", heavy(0.4));
    eventually("a soft picture", || frame(&mut app) == Some(false));
    app.obey(Command::Export(ExportCommand::Screenshot)).unwrap();
    eventually("the full picture", || frame(&mut app) == Some(true));
    app.close();

    let screenshot = std::fs::read_dir(folder.path("screenshots")).unwrap().next().unwrap().unwrap();
    let image = read_png(&screenshot.path());
    assert_eq!((image.size, image.pixel(40, 40), image.pixel(41, 40)), (SIZE, [102, 0, 0], [102, 255, 0]));
}
