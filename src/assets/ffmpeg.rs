//! Reading a video through an ffmpeg process. A file may come from a stranger, so ffmpeg gets no shell,
//! no protocol but local files, and no format that can name other files.

use std::ffi::OsString;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::source::disk;

pub const NO_FFMPEG: &str = "videos need ffmpeg; install it (on Debian: apt-get install ffmpeg) and start again";
const FORMATS: &str = "mov,matroska,avi,ogg,mpeg,mpegts,flv,gif";
const MAX_SIDE: u64 = 8192;

#[derive(Clone, Debug)]
pub struct Clip {
    path: PathBuf,
    pub size: [u32; 2],
    pub fps: f64,
    pub frames: u64,
}

fn command(program: &str, before_input: &[&str], path: &Path) -> Command {
    let mut input = OsString::from("file:");
    input.push(path);
    let mut command = Command::new(program);
    command
        .args(["-v", "error", "-protocol_whitelist", "file", "-format_whitelist", FORMATS])
        .args(before_input)
        .arg("-i")
        .arg(input)
        .stdin(Stdio::null());
    command
}

fn start_failure(error: std::io::Error) -> String {
    if error.kind() == ErrorKind::NotFound { NO_FFMPEG.into() } else { format!("cannot start ffmpeg: {error}") }
}

impl Clip {
    pub fn probe(path: &Path) -> Result<Self, String> {
        disk::check_size(path, u64::MAX).map_err(|error| disk::reason(&error))?;
        let asked = ["-select_streams", "V:0", "-show_streams", "-show_format", "-of", "json"];
        let output = command("ffprobe", &asked, path).output().map_err(start_failure)?;
        let json: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let stream = &json["streams"][0];
        let number = |value: &serde_json::Value| {
            let (above, below) = value.as_str().map(|text| text.split_once('/').unwrap_or((text, "1")))?;
            Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?)
                .filter(|number| number.is_finite() && *number > 0.0)
        };
        let fps = number(&stream["avg_frame_rate"]).or(number(&stream["r_frame_rate"]));
        let seconds = number(&stream["duration"]).or(number(&json["format"]["duration"]));
        let (Some(width @ 1..), Some(height @ 1..), Some(fps), Some(seconds)) =
            (stream["width"].as_u64(), stream["height"].as_u64(), fps, seconds)
        else {
            return Err("it is damaged, or no MP4, MOV, WebM, MKV, AVI, Ogg, MPEG, FLV or GIF video".into());
        };
        if width.max(height) > MAX_SIDE {
            return Err(format!("it is {width} x {height}, past the limit of {MAX_SIDE} a side"));
        }
        let mut turns =
            stream["side_data_list"].as_array().into_iter().flatten().filter_map(|data| data["rotation"].as_i64());
        let size = if turns.any(|degrees| degrees.rem_euclid(180) == 90) { [height, width] } else { [width, height] };
        let fps = fps.min(1000.0);
        Ok(Self {
            path: path.to_owned(),
            size: size.map(|side| side as u32),
            fps,
            frames: ((seconds * fps).round() as u64).max(1),
        })
    }

    /// Frames from number `first` on, at a steady rate. After the last, that one comes again and again.
    pub fn decode_from(&self, first: u64) -> Result<Decoder, String> {
        // A little early, so that rounding cannot skip the frame.
        let start = format!("{:.6}", (first as f64 - 0.25).max(0.0) / self.fps);
        let [width, height] = self.size;
        let filters =
            format!("fps={},scale={width}:{height}:flags=bilinear+accurate_rnd,tpad=stop=-1:stop_mode=clone", self.fps);
        let mut command = command("ffmpeg", &["-ss", &start], &self.path);
        command.args(["-map", "0:V:0", "-vf", &filters, "-f", "rawvideo", "-pix_fmt", "rgba", "pipe:1"]);
        let process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(start_failure)?;
        Ok(Decoder { process, frame_bytes: width as usize * height as usize * 4, next: first })
    }
}

pub struct Decoder {
    process: Child,
    frame_bytes: usize,
    /// The number of the frame that comes next.
    pub next: u64,
}

impl Decoder {
    pub fn read(&mut self) -> Option<Vec<u8>> {
        let mut frame = vec![0; self.frame_bytes];
        self.process.stdout.as_mut()?.read_exact(&mut frame).ok()?;
        self.next += 1;
        Some(frame)
    }
}

impl Drop for Decoder {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
