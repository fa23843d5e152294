//! A video file: what it holds, and its frames from any number on.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ChildStdout;

use super::ffmpeg::{self, Process, number};

const MAX_SIDE: u64 = 8192;
/// MPEG streams have no index, so a seek must land this many seconds early to meet a key frame in time.
const UNINDEXED_LEAD: f64 = 20.0;

#[derive(Clone, Debug)]
pub struct Clip {
    path: PathBuf,
    pub size: [u32; 2],
    pub fps: f64,
    pub frames: u64,
    /// Whether its transfer curve is tagged as sRGB, rather than video's usual one.
    pub is_srgb: bool,
    /// The timestamp of its first frame, in seconds.
    pub(super) start: f64,
    /// What to add to a time in the video to seek to it in the file.
    seek_offset: f64,
}

impl Clip {
    pub fn probe(path: &Path) -> Result<Self, String> {
        let json = ffmpeg::probe(path, "V:0")?;
        let (stream, file) = (&json["streams"][0], &json["format"]);
        let positive = |value| number(value).filter(|&number| number > 0.0);
        let [start, file_start] = [stream, file].map(|part| number(&part["start_time"]).unwrap_or(0.0));
        let [mean, base] = ["avg_frame_rate", "r_frame_rate"].map(|key| positive(&stream[key]));
        // Phones skip frames of a steady rate, and at that rate none is lost. For interlaced video it counts fields.
        let fps = base.filter(|base| mean.is_none_or(|mean| (0.99..1.9).contains(&(base / mean)))).or(mean);
        // Matroska gives a stream's end in a tag. The file's own length may be that of a longer sound track.
        let seconds = positive(&stream["duration"])
            .or(positive(&stream["tags"]["DURATION"]).map(|end| end - start))
            .or(positive(&file["duration"]));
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
        let lead = if matches!(file["format_name"].as_str(), Some("mpeg" | "mpegts")) { UNINDEXED_LEAD } else { 0.0 };
        Ok(Self {
            path: path.to_owned(),
            size: size.map(|side| side as u32),
            fps,
            frames: ((seconds * fps).round() as u64).max(1),
            is_srgb: stream["color_transfer"] == "iec61966-2-1",
            start,
            seek_offset: start - file_start - lead,
        })
    }

    /// Frames from number `first` on, at a steady rate. After the last, that one comes again and again.
    ///
    /// The file's own timestamps decide a frame's number, so it is the same wherever decoding starts.
    pub(super) fn decode_from(&self, first: u64) -> Result<Decoder, String> {
        let (Self { size: [width, height], fps, start, .. }, time) = (self, first as f64 / self.fps);
        let seek = Some(time - 1.0 / fps + self.seek_offset).filter(|&seek| first > 1 && seek > 0.0);
        let seek = seek.map(|seek| format!("{seek:.6}"));
        let mut before_input = vec!["-copyts"];
        before_input.extend(seek.iter().flat_map(|seek| ["-noaccurate_seek", "-ss", seek]));
        let filters = format!(
            "settb=AVTB,setpts=PTS-({start:.6})/TB,fps={fps}:start_time={time:.6},setpts=PTS-STARTPTS,\
            scale={width}:{height}:flags=bilinear+accurate_rnd+full_chroma_int,tpad=stop=-1:stop_mode=clone"
        );
        let mut command = ffmpeg::reading("ffmpeg", &before_input, &self.path);
        command.args(["-map", "0:V:0", "-vf", &filters, "-f", "rawvideo", "-pix_fmt", "rgba", "pipe:1"]);
        let mut process = Process::start(&mut command)?;
        let frame_bytes = *width as usize * *height as usize * 4;
        Ok(Decoder { frames: process.output(), _process: process, frame_bytes, next: first })
    }
}

pub(super) struct Decoder {
    _process: Process,
    frames: Option<ChildStdout>,
    frame_bytes: usize,
    /// The number of the frame that comes next.
    pub next: u64,
}

impl Decoder {
    pub fn read(&mut self) -> Option<Vec<u8>> {
        let mut frame = vec![0; self.frame_bytes];
        self.frames.as_mut()?.read_exact(&mut frame).ok()?;
        self.next += 1;
        Some(frame)
    }
}
