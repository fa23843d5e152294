//! Making clips and tones with ffmpeg, and decoding what we export with it.

use std::process::Command;

use serde_json::Value;

use crate::support::Folder;

/// Standard output. `arguments` are split as a shell would.
#[track_caller]
fn tool(folder: &Folder, program: &str, arguments: &str) -> Vec<u8> {
    let mut command = Command::new(program);
    command.args(["-v", "error"]).args(shlex::split(arguments).unwrap()).current_dir(folder.path(""));
    let output = command.output().expect("scripts/test installs ffmpeg");
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[track_caller]
pub fn ffmpeg(folder: &Folder, arguments: &str) -> Vec<u8> {
    tool(folder, "ffmpeg", arguments)
}

/// With each stream's frames counted by decoding them.
#[track_caller]
pub fn streams(folder: &Folder, name: &str) -> Vec<Value> {
    let json = tool(folder, "ffprobe", &format!("-count_frames -show_streams -of json 'file:{name}'"));
    serde_json::from_slice::<Value>(&json).unwrap()["streams"].as_array().unwrap().clone()
}

/// The RGBA pixels of each frame, converted as the file's tags say.
#[track_caller]
pub fn frames(folder: &Folder, name: &str) -> Vec<Vec<[u8; 4]>> {
    let video = &streams(folder, name)[0];
    // ffmpeg's own VP9 decoder leaves alpha out.
    let decoder = if video["codec_name"] == "vp9" { "-c:v libvpx-vp9" } else { "" };
    let exactly = "-fps_mode passthrough -vf scale=flags=accurate_rnd+full_chroma_int -pix_fmt rgba";
    let bytes = ffmpeg(folder, &format!("{decoder} -i 'file:{name}' {exactly} -f rawvideo -"));
    let pixels = video["width"].as_u64().unwrap() * video["height"].as_u64().unwrap();
    bytes.as_chunks().0.chunks(pixels as usize).map(<[_]>::to_vec).collect()
}

/// The left channel at 48 kHz, from the file's time 0.
#[track_caller]
pub fn samples(folder: &Folder, name: &str) -> Vec<f32> {
    let filters = "aresample=48000:async=1:first_pts=0,pan=mono|c0=c0";
    let bytes = ffmpeg(folder, &format!("-copyts -i 'file:{name}' -af {filters} -f f32le -"));
    bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}

/// The seconds at which the sound gets loud after a silence.
pub fn onsets(samples: &[f32]) -> Vec<f64> {
    let loud: Vec<usize> = (0..samples.len()).filter(|&at| samples[at].abs() > 0.2).collect();
    loud.chunk_by(|a, b| b - a < 2400).map(|burst| burst[0] as f64 / 48_000.0).collect()
}

/// A source for ffmpeg: a beep of 50 ms from each of these times.
pub fn beeps(times: &[f64], seconds: f64) -> String {
    let gates: Vec<String> = times.iter().map(|at| format!("between(t,{at},{at}+0.05)")).collect();
    format!("-f lavfi -i \"aevalsrc='0.8*sin(2*PI*2000*t)*({})':s=44100:d={seconds}\"", gates.join("+"))
}

#[track_caller]
pub fn assert_close<const N: usize>(found: [u8; N], expected: [u8; N], tolerance: u8) {
    assert!(
        found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= tolerance),
        "{found:?} is not {expected:?}"
    );
}
