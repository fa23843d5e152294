//! The live picture and its problems are those that a fresh render of the newest text would give.

use std::time::{Duration, Instant};

use shaderlive::internals::live::{Activity, FrameRequest, Player, Session};
use shaderlive::internals::params::{Edit, ParameterStore, UserValues};

use crate::support::{Folder, Live, at, eventually, gpu, plain};

/// Returns a grey pass that reads a buffer of this side. Another `factor` makes it another pipeline.
fn reading_a_buffer(side: u32, factor: &str) -> String {
    let buffer = format!("@group(0) @binding(0) var b: texture_2d<f32>; // @buffer(size = ({side}, {side}))\n");
    buffer + &plain(&format!("textureLoad(b, vec2u(0), 0).xyz * {factor} + 0.2"))
}

fn has_error(live: &mut Live) -> bool {
    live.session.problems().any(|problem| problem.is_error())
}

#[track_caller]
fn catch_up(live: &mut Live) {
    live.until("an answer to every edit", |live| live.session.is_caught_up());
}

fn first_pixel(live: &mut Live) -> [u8; 3] {
    live.picture(at([2, 2], 0.0)).unwrap().pixel(0, 0)
}

#[test]
fn an_older_build_that_lands_leaves_the_error_of_the_newest_text() {
    let folder = Folder::new();
    let path = folder.write("a.wgsl", plain("vec3f(0.0)"));
    let mut live = Live::open(&path);
    live.settle();
    let reads = live.session.reads();
    live.session.set_unsaved(vec![(path.clone(), reading_a_buffer(4, "sin(uv.x)").into())]);
    live.until("the good text", |live| live.session.reads() > reads);
    live.session.set_unsaved(vec![(path, reading_a_buffer(100_000, "sin(uv.x)").into())]);
    live.shows([51; 3]);
    live.settle();
    catch_up(&mut live);
    assert!(has_error(&mut live));
}

#[test]
fn the_last_good_text_shows_when_a_newer_one_fails_to_build() {
    let folder = Folder::new();
    let path = folder.write("a.wgsl", plain("vec3f(0.0)"));
    let mut live = Live::open(&path);
    live.settle();
    let reads = live.session.reads();
    let good = reading_a_buffer(4, "cos(uv.y)");
    live.session.set_unsaved(vec![(path.clone(), good.as_str().into())]);
    live.until("the good text", |live| live.session.reads() > reads);
    let too_wide = "@compute @workgroup_size(9000) fn wide() {}\n".to_owned() + &plain("vec3f(1.0)");
    live.session.set_unsaved(vec![(path, too_wide.into())]);
    live.shows([51; 3]);
    live.until("the error", has_error);
}

#[test]
fn a_dragged_number_never_goes_back_when_an_exact_build_lands() {
    let text = |level: u8| plain(&format!("vec3f(uv.x * 0.0 + {level}.25) / 255.0"));
    let folder = Folder::new();
    let path = folder.write("a.wgsl", text(0));
    let mut live = Live::open(&path);
    live.settle();
    // A pause in the drag has its text parsed, and the drag goes on for as long as that text's exact build could take.
    let reads = live.session.reads();
    live.session.set_unsaved(vec![(path.clone(), text(1).into())]);
    live.until("the parsed text", |live| live.session.reads() > reads);
    let mut shown = 0;
    for level in 2..=60 {
        live.session.set_unsaved(vec![(path.clone(), text(level).into())]);
        while live.woken.recv_timeout(Duration::from_millis(15)).is_ok() {
            live.session.update();
            let before = std::mem::replace(&mut shown, first_pixel(&mut live)[0]);
            assert!(shown >= before, "{shown} follows {before}");
        }
    }
    live.shows([60; 3]);
}

#[test]
fn what_is_derived_from_a_dragged_number_follows_it_in_every_picture() {
    let through_override = |number: &str| {
        format!("override a: f32 = {number};\noverride b: f32 = a * 2.0;\n{}", plain("uv.x * 0.0 + a, b * 0.5, 0"))
    };
    let through_let = |number: &str| {
        let function = format!("fn pair(x: f32) -> vec2f {{ let a = {number}; return vec2f(x + a, a * one); }}");
        format!("override one: f32 = 1.0;\n{function}\n{}", plain("pair(uv.x * 0.0), 0"))
    };
    for text in [&through_override as &dyn Fn(&str) -> String, &through_let] {
        let folder = Folder::new();
        let path = folder.write("a.wgsl", text("0.2"));
        let mut live = Live::open(&path);
        live.settle();
        live.session.set_unsaved(vec![(path, text("0.4").into())]);
        live.until("the new number", |live| first_pixel(live) != [51, 51, 0]);
        assert_eq!(first_pixel(&mut live), [102, 102, 0]);
    }
}

#[test]
fn a_backdrop_that_holds_the_size_follows_it_there_and_back() {
    let folder = Folder::new();
    folder.write(
        "toy.wgsl",
        "@compute @workgroup_size(1) fn main_image(@builtin(global_invocation_id) id: vec3u) {
            textureStore(screen, id.xy, vec4f(f32(SCREEN_WIDTH)));
        }",
    );
    let mut live = Live::open(&folder.write("a.wgsl", format!("//! @over(\"toy.wgsl\")\n{}", plain("uv, 0"))));
    catch_up(&mut live);
    for size in [[320, 180], [480, 300], [320, 180]] {
        live.session.resize(size);
        catch_up(&mut live);
        let backdrop = &live.session.program().unwrap().effect.layers()[0].source;
        assert!(backdrop.uses_size);
        assert_eq!(backdrop.options.size, size);
    }
}

#[test]
fn saving_the_same_text_builds_again_what_failed() {
    let folder = Folder::new();
    let text = "@compute @workgroup_size(9000) fn wide() {}\n".to_owned() + &plain("uv, 0");
    let path = folder.write("a.wgsl", &text);
    let store = ParameterStore::new(&path, UserValues::default());
    // Each update waits until it has been looked at, so a short build is not missed.
    // The receiver is declared last, so it is dropped first, and frees the thread that the session's drop waits for.
    let (mut session, woken) = {
        let (wake, woken) = std::sync::mpsc::sync_channel(0);
        (Session::open(&gpu(), &path, store, None, move || _ = wake.send(())).unwrap(), woken)
    };
    let mut until = |activity| {
        eventually(&format!("{activity:?}"), || {
            session.update();
            let has_arrived = session.status().activity == activity && session.problems().count() == 1;
            if !has_arrived {
                let _ = woken.try_recv();
            }
            has_arrived
        })
    };
    until(Activity::Idle);
    folder.write("a.wgsl", &text);
    until(Activity::Compiling);
    until(Activity::Idle);
}

#[test]
fn a_value_that_mends_a_text_clears_its_error() {
    let text = |count: u32| {
        format!(
            "override count: u32 = {count};\noverride share: u32 = 8u / count;\n{}",
            plain("vec3f(f32(share) * 0.1)")
        )
    };
    let folder = Folder::new();
    let mut live = Live::open(&folder.write("a.wgsl", text(4)));
    live.shows([51; 3]);
    live.session.edit(Edit::Set("count".into(), vec![0.0])).unwrap();
    live.until("the error", has_error);
    live.session.edit(Edit::Set("count".into(), vec![2.0])).unwrap();
    live.shows([102; 3]);
    assert!(!has_error(&mut live));
}

#[test]
fn saving_the_same_text_plays_a_suspended_effect_again() {
    // The loop is endless only in the first second, which stands for a stall that passes.
    let body = "var x = 0.0; while x < 1.0 { x += step(1.0, time); } return vec4f(0.2 * x);";
    let text = format!(
        "@group(0) @binding(0) var<uniform> time: f32;\n@fragment fn main() -> @location(0) vec4f {{ {body} }}"
    );
    let folder = Folder::new();
    let mut live = Live::open(&folder.write("a.wgsl", &text));
    live.settle();
    let mut player = Player::new(gpu(), || ());
    let start = Instant::now();
    let mut is_suspended = |session: &Session, frame: u32| {
        player.draw(session, FrameRequest::exact(start + Duration::from_millis(100) * frame, [4, 4]));
        player.problem().is_some()
    };
    assert!((0..30).all(|frame| is_suspended(&live.session, frame)));
    folder.write("a.wgsl", &text);
    live.until("the retry", |live| live.session.retries() > 0);
    assert!(!is_suspended(&live.session, 30));
}
