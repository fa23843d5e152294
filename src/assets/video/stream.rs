//! This module describes the picture of a video file, and has ffmpeg decode it into square sRGB pixels at a steady
//! rate.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ChildStdout;

use serde_json::Value;

use super::timing::Timing;
use crate::assets::color::{self, Conversion, Curve, Primaries};
use crate::assets::ffmpeg::{self, Process, number};
use crate::effect::Space;

const MAX_SIDE: u64 = 8192;
/// MPEG streams have no index, so a seek must land this many seconds early to meet a key frame in time.
const UNINDEXED_LEAD: f64 = 20.0;

/// Says what ffmpeg does at a packet or a picture that it finds to be damaged.
#[derive(Clone, Copy, PartialEq)]
pub enum OnDamage {
    Stop,
    Conceal,
}

pub struct Stream {
    path: PathBuf,
    pub size: [u32; 2],
    pub timing: Timing,
    pub is_srgb: bool,
    /// Adding this to a time in the video gives the time to seek to in the file.
    seek_offset: f64,
    /// This decoder is used in place of ffmpeg's first choice.
    codec: Option<&'static str>,
    /// This is the matrix from YUV to RGB, as the `scale` filter names it.
    matrix: &'static str,
    conversion: Option<Conversion>,
}

impl Stream {
    pub fn probe(path: &Path, space: Space, warnings: &mut Vec<String>) -> Result<Self, String> {
        const UNREADABLE: &str = "it is damaged, or no MP4, MOV, WebM, MKV, AVI, Ogg, MPEG or FLV video";
        let json = ffmpeg::probe(path, "V:0")?;
        let stream = &json["streams"][0];
        let file = &json["format"];
        if stream.is_null() && file.is_object() {
            return Err("it holds no video".into());
        }
        let (Some(width @ 1..), Some(height @ 1..)) = (stream["width"].as_u64(), stream["height"].as_u64()) else {
            return Err(UNREADABLE.into());
        };
        let size = shown_size(stream, width, height);
        if size[0].max(size[1]) > MAX_SIDE {
            return Err(format!("it is {} x {}, past the limit of {MAX_SIDE} a side", size[0], size[1]));
        }
        let timing = Timing::measure(path, stream, file)?.ok_or(UNREADABLE)?;
        if timing.cut_at.is_some() {
            warnings.push(timing.describe_cut());
        } else if timing.has_unreadable_parts {
            warnings.push("has parts that cannot be read, so pictures may be missing".into());
        }
        if side_data(stream, "dv_profile") == Some(5) {
            warnings.push("is Dolby Vision of profile 5, whose colours are not converted".into());
        }
        let lead = if matches!(file["format_name"].as_str(), Some("mpeg" | "mpegts")) { UNINDEXED_LEAD } else { 0.0 };
        let curve = curve_of(stream);
        let primaries = primaries_of(stream, curve);
        Ok(Self {
            path: path.to_owned(),
            size: size.map(|side| side as u32),
            is_srgb: curve != Curve::Video,
            seek_offset: timing.start - number(&file["start_time"]).unwrap_or(0.0) - lead,
            timing,
            codec: alpha_codec(stream, warnings),
            matrix: matrix_of(stream, curve, width, height),
            conversion: Conversion::new(curve, primaries, false).filter(|_| space != Space::Data),
        })
    }

    /// Starts an ffmpeg that writes the frames from `first` on. The file's own timestamps decide a frame's number, so
    /// that is the same wherever decoding starts.
    pub fn decode_from(&self, first: u64, on_damage: OnDamage) -> Result<Process, String> {
        let Self { size: [width, height], timing: Timing { fps, start, .. }, matrix, .. } = self;
        let time = first as f64 / fps;
        let seek = Some(time - 1.0 / fps + self.seek_offset).filter(|&seek| first > 1 && seek > 0.0);
        let seek = seek.map(|seek| format!("{seek:.6}"));
        let mut before_input = vec!["-copyts"];
        if on_damage == OnDamage::Stop {
            before_input.push("-xerror");
        }
        before_input.extend(seek.iter().flat_map(|seek| ["-noaccurate_seek", "-ss", seek]));
        before_input.extend(self.codec.into_iter().flat_map(|codec| ["-c:v", codec]));
        let filters = format!(
            "settb=AVTB,setpts=PTS-({start:.6})/TB,fps={fps}:start_time={time:.6}:eof_action=pass,setpts=PTS-STARTPTS,\
            scale={width}:{height}:in_color_matrix={matrix}:flags=bilinear+accurate_rnd+full_chroma_int"
        );
        let layout = if self.conversion.is_some() { "rgba64le" } else { "rgba" };
        let mut command = ffmpeg::reading("ffmpeg", &before_input, &self.path);
        command.args(["-map", "0:V:0", "-vf", &filters, "-f", "rawvideo", "-pix_fmt", layout, "pipe:1"]);
        Process::start(&mut command)
    }

    pub fn read_frame(&self, pipe: &mut ChildStdout) -> Option<Vec<u8>> {
        let pixels = self.size[0] as usize * self.size[1] as usize;
        let mut frame = vec![[0; 4]; pixels];
        let Some(conversion) = &self.conversion else {
            pipe.read_exact(frame.as_flattened_mut()).ok()?;
            return Some(frame.into_flattened());
        };
        let mut deep = vec![[0u16; 4]; pixels];
        pipe.read_exact(bytemuck::cast_slice_mut(&mut deep)).ok()?;
        let share = pixels.div_ceil(std::thread::available_parallelism().map_or(1, usize::from));
        std::thread::scope(|scope| {
            for (from, to) in deep.chunks(share).zip(frame.chunks_mut(share)) {
                scope.spawn(move || {
                    for (from, to) in from.iter().zip(to) {
                        *to = conversion.apply(from.map(u16::from_le)).map(color::to_byte);
                    }
                });
            }
        });
        Some(frame.into_flattened())
    }
}

fn side_data(stream: &Value, key: &str) -> Option<i64> {
    stream["side_data_list"].as_array()?.iter().find_map(|data| data[key].as_i64())
}

/// Returns the size that a player shows. Pixels that are not square are stretched along one side, so no detail is lost.
fn shown_size(stream: &Value, width: u64, height: u64) -> [u64; 2] {
    let stated = stream["sample_aspect_ratio"].as_str().map(|ratio| Value::from(ratio.replace(':', "/")));
    let aspect = stated.as_ref().and_then(number).filter(|&aspect| aspect > 0.0).unwrap_or(1.0);
    // A stretched side is even, which MP4 needs.
    let stretch = |side: u64, factor: f64| match side as f64 * factor {
        stretched if stretched < side as f64 + 0.5 => side,
        stretched => ((stretched / 2.0).round() * 2.0) as u64,
    };
    let size = [stretch(width, aspect), stretch(height, 1.0 / aspect)];
    let is_turned = side_data(stream, "rotation").is_some_and(|degrees| degrees.rem_euclid(180) == 90);
    if is_turned { [size[1], size[0]] } else { size }
}

fn curve_of(stream: &Value) -> Curve {
    match stream["color_transfer"].as_str() {
        Some("iec61966-2-1") => Curve::Srgb,
        Some("linear") => Curve::Power(1.0),
        Some("smpte2084") => Curve::Pq,
        Some("arib-std-b67") => Curve::Hlg,
        _ => Curve::Video,
    }
}

/// Returns a colour tag of ffprobe's, unless the file leaves it open.
fn tag<'a>(stream: &'a Value, key: &str) -> Option<&'a str> {
    stream[key].as_str().filter(|name| !matches!(*name, "unknown" | "reserved"))
}

/// The primaries of standard definition are close to sRGB's, and are shown as those.
fn primaries_of(stream: &Value, curve: Curve) -> Primaries {
    let has_wide_matrix = tag(stream, "color_space").is_some_and(|name| name.starts_with("bt2020"));
    Primaries::from_code(match tag(stream, "color_primaries") {
        Some("bt2020") => 9,
        Some("smpte431") => 11,
        Some("smpte432") => 12,
        None if curve.is_hdr() || has_wide_matrix => 9,
        _ => 1,
    })
}

/// ffmpeg takes any untagged video for BT.601. Players go by its other tags and its size.
fn matrix_of(stream: &Value, curve: Curve, width: u64, height: u64) -> &'static str {
    let is_high_definition = width >= 1280 || height > 576;
    match (tag(stream, "color_space"), tag(stream, "color_primaries")) {
        (Some(_), _) => "auto",
        (None, Some("bt2020")) => "bt2020",
        (None, _) if curve.is_hdr() => "bt2020",
        (None, _) if is_high_definition => "bt709",
        (None, _) => "auto",
    }
}

/// WebM keeps alpha beside the picture, where only libvpx looks for it.
fn alpha_codec(stream: &Value, warnings: &mut Vec<String>) -> Option<&'static str> {
    let tags = stream["tags"].as_object()?;
    let has_alpha = tags.iter().any(|(key, value)| key.eq_ignore_ascii_case("alpha_mode") && value == "1");
    let codec = match stream["codec_name"].as_str()? {
        "vp8" if has_alpha => "libvpx",
        "vp9" if has_alpha => "libvpx-vp9",
        _ => return None,
    };
    if !ffmpeg::has_decoder(codec) {
        warnings.push(format!("is shown without its alpha, since this ffmpeg has no `{codec}`"));
        return None;
    }
    Some(codec)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_shown_size_follows_aspect_and_rotation() {
        assert_eq!(shown_size(&json!({"sample_aspect_ratio": "4:3"}), 1440, 1080), [1920, 1080]);
        assert_eq!(shown_size(&json!({"sample_aspect_ratio": "8:9"}), 720, 480), [720, 540]);
        assert_eq!(shown_size(&json!({"side_data_list": [{"rotation": -90}]}), 1920, 1080), [1080, 1920]);
    }
}
