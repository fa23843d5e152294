//! This module finds the rate and length of a video. Its header may leave them out, or state more than the file holds,
//! so they are checked against the timestamps of its packets.

use std::path::Path;

use serde_json::Value;

use super::frame_rate::{self, frame_of};
use crate::assets::ffmpeg::{self, number};

/// A picture may be shown this many seconds off its time: half a frame of film.
const TOLERANCE: f64 = 0.021;
/// Listing the packets reads the whole file, so of a larger one only both ends are listed.
const LARGE_FILE_BYTES: f64 = (512 << 20) as f64;
const SAMPLED_SECONDS: f64 = 30.0;
/// An AVI file that was written to a pipe states this many frames.
const AVI_UNKNOWN_LENGTH: f64 = (1 << 30) as f64;
/// A header that would hold the last picture for more seconds than this is wrong.
const LONGEST_HOLD: f64 = 3600.0;
const MAX_FPS: f64 = 1000.0;

pub struct Timing {
    pub fps: f64,
    pub frames: u64,
    /// This is the timestamp of the first frame, in seconds.
    pub start: f64,
    /// The last picture starts at this frame.
    pub last_picture: u64,
    /// This is the first frame that is missing from a file that is cut short.
    pub cut_at: Option<u64>,
    /// This is set if ffprobe had to skip parts of the container.
    pub has_unreadable_parts: bool,
}

impl Timing {
    /// `stream` and `file` are what ffprobe says of them. Returns `None` if the file holds no picture.
    pub fn measure(path: &Path, stream: &Value, file: &Value) -> Result<Option<Self>, String> {
        let positive = |value| number(value).filter(|&number| number > 0.0);
        let start = number(&stream["start_time"]).unwrap_or(0.0);
        let is_large = positive(&file["size"]).is_some_and(|bytes| bytes > LARGE_FILE_BYTES);
        let file_seconds = positive(&file["duration"]);
        let tail = file_seconds.filter(|&seconds| is_large && seconds > 3.0 * SAMPLED_SECONDS);
        let mut packets = Packets::list(path, "V:0", tail.map(|seconds| start + seconds - SAMPLED_SECONDS))?;
        if tail.is_some() && packets.has_errors() {
            packets = Packets::list(path, "V:0", None)?;
        }
        let Some(&last) = packets.times.last() else { return Ok(None) };

        let mean = positive(&stream["avg_frame_rate"]);
        let base = positive(&stream["r_frame_rate"]);
        // Phones skip frames of a steady rate, which is the base rate. For interlaced video that counts fields.
        let stated = base.filter(|base| mean.is_none_or(|mean| (0.99..1.9).contains(&(base / mean)))).or(mean);
        let is_interlaced = matches!(stream["field_order"].as_str(), Some("tt" | "bb" | "tb" | "bt"));
        let fps = match stated {
            // Each field may be a packet, and two of them make one picture.
            Some(fps) if is_interlaced => fps,
            _ => frame_rate::steady(&packets.times, stated.into_iter().chain(base), TOLERANCE),
        };
        let fps = fps.min(MAX_FPS);

        let held = packets.last_seconds.or(frame_rate::usual_gap(&packets.times)).unwrap_or(0.0);
        let last_picture = if is_interlaced { (last * fps) as u64 } else { frame_of(last, fps) };
        let present = frame_of(last + held, fps).max(last_picture.saturating_add(1));
        let uncut = uncut_seconds(path, stream, file, start + last + held);
        // Matroska gives a stream's end in a tag. The file's own length may be that of a longer sound track.
        let seconds = uncut
            .or(positive(&stream["duration"]).filter(|seconds| packets.has_errors() || seconds - last < LONGEST_HOLD))
            .or(positive(&stream["tags"]["DURATION"]).map(|end| end - start))
            .or(file_seconds.filter(|_| packets.has_errors()));
        let frames = seconds.map_or(present, |seconds| frame_of(seconds, fps).max(present));
        let cut_at = ((packets.has_errors() || uncut.is_some()) && present < frames).then_some(present);
        // Decoders also complain of harmless things, such as a webcam's headers, so only the container's reader counts.
        let container = format!("[{} @", file["format_name"].as_str().unwrap_or_default());
        let has_unreadable_parts = packets.errors.contains(&container);
        Ok(Some(Self { fps, frames, start, last_picture, cut_at, has_unreadable_parts }))
    }

    /// Completes a sentence about a file that is cut short.
    pub fn describe_cut(&self) -> String {
        let whole = self.cut_at.unwrap_or(self.frames) as f64 / self.fps;
        let stated = self.frames as f64 / self.fps;
        format!("is cut short after {whole:.2} of its {stated:.2} seconds")
    }
}

/// Returns the length that an AVI or FLV file had before it was cut short. ffprobe reads those to their end with no
/// complaint.
fn uncut_seconds(path: &Path, stream: &Value, file: &Value, video_end: f64) -> Option<f64> {
    match file["format_name"].as_str()? {
        // ffprobe shortens the duration in proportion to the missing bytes, but leaves the count of frames.
        "avi" => {
            let frames = number(&stream["nb_frames"]).filter(|&frames| frames < AVI_UNKNOWN_LENGTH)?;
            (stream["duration_ts"].as_f64()? < frames).then_some(frames * number(&stream["time_base"])?)
        }
        // The stated length is that of the picture or the sound, whichever is longer.
        "flv" => {
            let seconds = number(&file["duration"]).filter(|&seconds| seconds > video_end + 1.0)?;
            let sound = Packets::list(path, "a:0", None).ok()?;
            sound.times.last().is_none_or(|&end| seconds > end + 1.0).then_some(seconds)
        }
        _ => None,
    }
}

struct Packets {
    /// These are the seconds from the first picture to each, in order.
    times: Vec<f64>,
    /// The last picture lasts this long.
    last_seconds: Option<f64>,
    /// This is what ffprobe complained of, as it does where a file ends too early.
    errors: String,
}

struct Packet {
    shown_at: Option<f64>,
    decoded_at: Option<f64>,
    seconds: Option<f64>,
}

impl Packets {
    fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// With `tail`, this lists only the packets at the start and those from that time on.
    fn list(path: &Path, selector: &str, tail: Option<f64>) -> Result<Self, String> {
        let fields = "packet=pts_time,dts_time,duration_time,flags";
        let intervals = tail.map(|tail| format!("%+{SAMPLED_SECONDS},{tail:.3}%"));
        let mut options = vec!["-select_streams", selector, "-show_entries", fields, "-of", "csv=p=0"];
        options.extend(intervals.iter().flat_map(|intervals| ["-read_intervals", intervals]));
        let output = ffmpeg::run_ffprobe(path, &options)?;
        let packets: Vec<Packet> = String::from_utf8_lossy(&output.stdout).lines().filter_map(Packet::parse).collect();
        // AVI and MPEG leave some presentation times out. The decoding times there are as far apart.
        let has_all_times = packets.iter().all(|packet| packet.shown_at.is_some());
        let timed = |packet: &Packet| {
            let time = if has_all_times { packet.shown_at } else { packet.decoded_at };
            Some((time?, packet.seconds))
        };
        let mut pictures: Vec<(f64, Option<f64>)> = packets.iter().filter_map(timed).collect();
        pictures.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(Self {
            times: pictures.iter().map(|(time, _)| time - pictures[0].0).collect(),
            last_seconds: pictures.last().and_then(|&(_, seconds)| seconds),
            errors: String::from_utf8_lossy(&output.stderr).into(),
        })
    }
}

impl Packet {
    /// Returns `None` for a packet that an edit list hides, which has the flag `D`.
    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.split(',');
        let mut number = || fields.next()?.parse().ok();
        let packet = Self { shown_at: number(), decoded_at: number(), seconds: number() };
        (!fields.next()?.contains('D')).then_some(packet)
    }
}
