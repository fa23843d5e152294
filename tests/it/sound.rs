//! Generated tones, read back through pixels.

use std::f32::consts::TAU;
use std::sync::Arc;

use shaderlive::internals::assets::{CaptureDevices, Microphone, Playhead, Sound};
use shaderlive::internals::effect::SlotSource;

use crate::export::render;
use crate::media::{beeps, ffmpeg, frames, onsets, samples};
use crate::support::{Folder, Live, at, draw, load, problems, shader};

/// For 512 x 3: the spectrum, the waveform, and a quarter of a row for each level.
fn analyser(source: &str) -> String {
    let members = "audio_level: f32, audio_bass: f32, audio_mid: f32, audio_treble: f32,";
    let levels = "vec4f(params.audio_level, params.audio_bass, params.audio_mid, params.audio_treble)[u32(uv.x * 4)]";
    let color = format!("vec3f(select(textureLoad(sound, vec2u(uv * vec2f(512, 3)), 0).r, {levels}, uv.y > 0.7))");
    format!("@group(0) @binding(1) var sound: texture_2d<f32>; // @audio({source})\n{}", shader(members, &color))
}

/// The loudest bin, the waveform's least and greatest, and the levels.
fn reading(image: &shaderlive::internals::export::Image) -> (u32, [u8; 2], [u8; 4]) {
    let wave = || (0..512).map(|x| image.pixel(x, 1)[0]);
    let bin = (0..512).max_by_key(|&x| image.pixel(x, 0)[0]).unwrap();
    (bin, [wave().min().unwrap(), wave().max().unwrap()], [0, 128, 256, 384].map(|x| image.pixel(x, 2)[0]))
}

#[test]
fn a_tone_lands_in_its_bin_and_its_band() {
    let folder = Folder::new();
    // A bin is 48000 / 2048 Hz wide. An amplitude of 1/9 is a level of 1/3, and swings by 14 of 255.
    for (name, rate, bin, band) in [("a.wav", 48_000, 5, 1), ("-b c.flac", 44_100, 43, 2), ("c.mp3", 32_000, 341, 3)] {
        let hertz = f64::from(bin) * 48_000.0 / 2048.0;
        ffmpeg(&folder, &format!("-f lavfi -i aevalsrc=sin(2*PI*{hertz}*t)/9:s={rate}:d=1 -b:a 320k 'file:{name}'"));
        let effect = load(&folder.write("a.wgsl", analyser(&format!("\"{name}\""))));
        // The second time is in the fourth loop.
        for time in [0.5, 3.5] {
            let (found, wave, levels) = reading(&draw(&effect, at([512, 3], time)));
            assert!(
                found == bin && wave[0].abs_diff(113) <= 1 && wave[1].abs_diff(142) <= 1,
                "{name}: {found} {wave:?}"
            );
            let expected = |index: usize| if index == 0 || index == band { 85 } else { 0 };
            assert!((0..4).all(|index| levels[index].abs_diff(expected(index)) <= 4), "{name}: {levels:?}");
        }
    }
}

#[test]
fn the_picture_reacts_in_the_frame_that_the_sound_is_heard_in() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{} song.flac", beeps(&[0.4, 1.2], 1.6)));
    folder.write("a.wgsl", shader("audio_mid: f32,", "vec3f(params.audio_mid)"));
    for name in ["a.mp4", "a.mov"] {
        render(&folder, &format!("a.wgsl --audio song.flac --size 16x16 --fps 25 -o {name}"));
        let bright: Vec<bool> = frames(&folder, name).iter().map(|frame| frame[0][0] > 128).collect();
        let flashes: Vec<usize> = (1..bright.len()).filter(|&frame| bright[frame] && !bright[frame - 1]).collect();
        assert_eq!((bright.len(), flashes), (40, vec![10, 30]));
        let heard: Vec<f64> = onsets(&samples(&folder, name)).iter().map(|at| (at * 1e3).round()).collect();
        assert_eq!(heard, [400.0, 1200.0]);
    }
}

#[test]
fn the_microphone_is_silent_until_it_is_plugged_in() {
    let folder = Folder::new();
    let mut live = Live::open(&folder.write("a.wgsl", analyser("input")));
    live.settle();
    let mut read = |devices: &CaptureDevices| {
        live.session.program().unwrap().plug(devices);
        reading(&live.picture(at([512, 3], 0.0)).unwrap())
    };
    let microphone = Arc::<Microphone>::default();
    microphone.hear((0..44_100).map(|at| [(TAU * 1500.0 * at as f32 / 44_100.0).sin() / 9.0; 2]), 44_100);
    assert_eq!(read(&CaptureDevices::default()).2, [0; 4]);
    let (bin, _, levels) = read(&CaptureDevices { microphone: Some(microphone), camera: None });
    assert!(bin == 64 && levels[2].abs_diff(85) <= 2, "{bin} {levels:?}");
    assert_eq!(read(&CaptureDevices::default()).2, [0; 4]);
}

#[test]
fn a_playhead_runs_on_through_a_clocks_jitter_and_follows_a_seek() {
    let (sound, mut playhead) = (Sound::open(&SlotSource::Builtin("beat", 1)).unwrap(), Playhead::default());
    let mut play = |due: f64, step: f64| playhead.play(&sound, due, step, 500).collect::<Vec<_>>();
    let played = [play(0.0, 1.0), play(900.0, 1.0), play(700.0, 1.0)].concat();
    assert_eq!(played, sound.read(0, 1500, true).unwrap());
    let doubled: Vec<_> = sound.read(96_000, 1000, true).unwrap().into_iter().step_by(2).collect();
    assert_eq!(play(96_000.0, 2.0), doubled);
}

#[test]
fn a_bad_sound_or_controller_is_an_error_at_its_annotation() {
    let folder = Folder::new();
    folder.write("song.mp3", "ffconcat version 1.0\nfile real.wav\n");
    ffmpeg(&folder, "-f lavfi -i sine=d=0.1 real.wav");
    folder.write("a.wgsl", analyser("\"song.mp3\""));
    let (status, out, _) = crate::commands::run(&folder, "check a.wgsl --format short");
    assert!(status == 1 && out.starts_with("a.wgsl:1:54: error: cannot load `song.mp3`"), "{out}");
    assert!(problems(&shader("a: f32, // @midi(128)", "uv, 0"))[0].contains("from 0 to 127"));
}
