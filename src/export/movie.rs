//! This module writes MP4, WebM and ProRes through ffmpeg. The picture is encoded as it comes, and the sound is joined
//! to it at the end.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Result, anyhow};

use super::ffmpeg_process::WatchedProcess;
use super::frame::{Frame, PixelLayout};
use super::output::{FileFormat, Output};
use super::sink::{FrameSink, StreamInfo};
use crate::assets::{SAMPLE_RATE, ffmpeg};
use crate::effect::Space;
use crate::files::disk;
use crate::files::staged::Staged;

pub struct Movie {
    encoder: WatchedProcess,
    picture: Staged,
    /// This is `sound`, open for writing.
    wav: File,
    /// The sound waits in this WAV file until it is joined to the picture.
    sound: Staged,
    has_sound: bool,
    /// This frame is shown again in place of frames that a recording has dropped.
    last: Option<Frame>,
    /// This says why a recording ended before it was stopped.
    cut_short: Option<String>,
    output: Output,
    stream: StreamInfo,
    cancelled: Arc<AtomicBool>,
}

fn failure(output: &Output, reason: &str) -> anyhow::Error {
    anyhow!("cannot write `{}`: {reason}", output.path.display())
}

impl Movie {
    pub fn create(output: &Output, stream: StreamInfo, cancelled: &Arc<AtomicBool>) -> Result<Self> {
        let create = || {
            // A performance cannot be played again, so what a kill leaves of its recording must not be cleared away.
            let start = if stream.is_live { Staged::visible } else { Staged::new };
            let stage = || start(&output.path).map_err(|error| disk::reason(&error));
            let picture = stage()?;
            let sound = stage()?;
            let mut command = encoding_command(output, stream);
            command.arg(ffmpeg::local(picture.path())).stdin(Stdio::piped());
            Ok(Self {
                encoder: WatchedProcess::start(&mut command, picture.path(), output.patience, cancelled)?,
                picture,
                wav: start_wav(sound.path()).map_err(|error| disk::reason(&error))?,
                sound,
                has_sound: false,
                last: None,
                cut_short: None,
                output: output.clone(),
                stream,
                cancelled: cancelled.clone(),
            })
        };
        create().map_err(|reason: String| failure(output, &reason))
    }

    fn write(&mut self, frame: Frame) -> Result<(), String> {
        self.wav.write_all(bytemuck::cast_slice(&frame.sound)).map_err(|error| disk::reason(&error))?;
        self.has_sound |= frame.sound.iter().any(|sample| !self.stream.is_live || *sample != [0; 2]);
        if let Some(last) = &self.last {
            for _dropped in last.number + 1..frame.number {
                self.encoder.feed(&last.pixels.bytes)?;
            }
        }
        self.encoder.feed(&self.last.insert(frame).pixels.bytes)
    }

    /// Writes a new file of the picture, copied as it is, and the sound.
    fn join(&self) -> Result<Staged, String> {
        let joined = Staged::new(&self.output.path).map_err(|error| disk::reason(&error))?;
        let mut command = ffmpeg::command("ffmpeg");
        command.arg("-i").arg(ffmpeg::local(self.picture.path()));
        if self.has_sound {
            command.args(["-f", "wav", "-ignore_length", "1", "-i"]);
            command.arg(ffmpeg::local(self.sound.path())).args(match self.output.format {
                FileFormat::WebM => &["-c:a", "libopus", "-b:a", "192k"][..],
                FileFormat::ProRes => &["-c:a", "pcm_s16le"],
                _ => &["-c:a", "aac", "-b:a", "256k"],
            });
        }
        command
            .args(["-c:v", "copy"])
            .args(container(self.output.format, Mp4Layout::Whole))
            .arg(ffmpeg::local(joined.path()));
        WatchedProcess::start(&mut command, joined.path(), self.output.patience, &self.cancelled)?.finish()?;
        Ok(joined)
    }

    /// A performance cannot be played again, so whatever has been written of it is kept.
    fn finish_recording(mut self) -> Result<()> {
        let ended = self.encoder.finish();
        let joined = self.join();
        let path = self.output.path.display().to_string();
        let Some(reason) = self.cut_short.take().or(ended.err()).or(joined.as_ref().err().cloned()) else {
            return commit(&self.output, joined);
        };
        let sound_is_apart = joined.is_err() && self.has_sound;
        let kept = joined.unwrap_or(self.picture);
        if crate::assets::Clip::probe(kept.path(), Space::Data).is_err() || kept.commit().is_err() {
            return Err(failure(&self.output, &reason));
        }
        // Renaming takes no room on a full disk.
        let how = if sound_is_apart && self.sound.commit_as("wav").is_ok() {
            ", with its sound in a WAV file beside it"
        } else {
            ""
        };
        Err(anyhow!("the recording has failed: {reason}. What there is of it is in `{path}`{how}"))
    }
}

/// Creates a WAV file whose header leaves the length open, so it is whole at any moment.
fn start_wav(path: &Path) -> std::io::Result<File> {
    const OPEN: [u8; 4] = [0xff; 4];
    let [rate, bytes_a_second] = [SAMPLE_RATE, 4 * SAMPLE_RATE].map(u32::to_le_bytes);
    // The format chunk is 16 bytes long. It declares integers in two channels, the two rates, 4 bytes a sample and
    // 16 bits a channel.
    let format = [[16, 0, 0, 0], [1, 0, 2, 0], rate, bytes_a_second, [4, 0, 16, 0]];
    let mut file = File::create(path)?;
    file.write_all([&[*b"RIFF", OPEN, *b"WAVE", *b"fmt "], &format[..], &[*b"data", OPEN]].concat().as_flattened())?;
    Ok(file)
}

fn commit(output: &Output, file: Result<Staged, String>) -> Result<()> {
    file.and_then(|file| file.commit().map_err(|error| disk::reason(&error))).map_err(|reason| failure(output, &reason))
}

impl FrameSink for Movie {
    type Item = Frame;

    fn append(&mut self, frame: Frame) -> Result<()> {
        self.write(frame).map_err(|reason| failure(&self.output, self.cut_short.insert(reason)))
    }

    fn finish(mut self) -> Result<()> {
        if self.stream.is_live {
            return self.finish_recording();
        }
        self.encoder.finish().map_err(|reason| failure(&self.output, &reason))?;
        commit(&self.output, if self.has_sound { self.join() } else { Ok(self.picture) })
    }

    fn abandon(self, error: anyhow::Error) -> Result<()> {
        if self.stream.is_live { self.finish_recording() } else { Err(error) }
    }
}

/// Returns all of the command that encodes the picture, but for the file to write.
fn encoding_command(output: &Output, stream: StreamInfo) -> Command {
    let layout = output.layout(stream.size);
    let [width, height] = stream.size;
    let input_pixels = match layout {
        PixelLayout::Rgb8 => "rgb24",
        PixelLayout::Rgba8 => "rgba",
        PixelLayout::Rgb16 => "rgb48be",
        PixelLayout::Rgba16 | PixelLayout::Half => "rgba64be",
        PixelLayout::Nv12 => "nv12",
    };
    let crf = output.crf.unwrap_or(if output.format == FileFormat::WebM { 26 } else { 18 });
    let (codec, stored_pixels) = match (output.format, output.alpha) {
        (FileFormat::ProRes, true) => ("prores_ks -vendor apl0 -profile:v 4444".into(), "yuva444p10le"),
        // With halved chroma, the encoder leaves the last column of an odd width without colour.
        (FileFormat::ProRes, false) if width % 2 == 1 => {
            ("prores_ks -vendor apl0 -profile:v 4444".into(), "yuv444p10le")
        }
        (FileFormat::ProRes, false) => ("prores_ks -vendor apl0 -profile:v hq".into(), "yuv422p10le"),
        (FileFormat::WebM, alpha) => {
            (format!("libvpx-vp9 -crf {crf} -b:v 0 -row-mt 1 -cpu-used 4"), if alpha { "yuva420p" } else { "yuv420p" })
        }
        // A fragment is written at each key frame, so little is lost if the encoder dies.
        _ if stream.is_live => (format!("libx264 -crf {crf} -preset ultrafast -g {:.0}", stream.fps), input_pixels),
        // H.264 has no odd sides with halved chroma.
        _ => (
            format!("libx264 -crf {crf} -preset fast"),
            if layout == PixelLayout::Nv12 { input_pixels } else { "yuv444p" },
        ),
    };
    // Without `full_chroma_inp`, the last pixel of an odd row takes colour from the next row.
    let convert = if layout == PixelLayout::Nv12 {
        ""
    } else {
        "scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_inp,"
    };
    let curve = if stream.is_srgb { "iec61966-2-1" } else { "bt709" };
    let filters = format!("{convert}setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc={curve}");
    let arguments = format!(
        "-f rawvideo -pix_fmt {input_pixels} -video_size {width}x{height} -framerate {} -i pipe:0 -vf {filters} \
        -pix_fmt {stored_pixels} -c:v {codec} -color_range tv -colorspace bt709 -color_primaries bt709 -color_trc {curve}",
        stream.fps
    );
    let mut command = ffmpeg::command("ffmpeg");
    let mp4_layout = if stream.is_live { Mp4Layout::Fragments } else { Mp4Layout::Whole };
    command.args(arguments.split(' ')).args(container(output.format, mp4_layout));
    command
}

enum Mp4Layout {
    Whole,
    /// A file in fragments plays even if its end is never written.
    Fragments,
}

fn container(format: FileFormat, mp4_layout: Mp4Layout) -> Vec<&'static str> {
    let options = match (format, mp4_layout) {
        (FileFormat::WebM, _) => "-f webm",
        (FileFormat::ProRes, _) => "-f mov",
        (_, Mp4Layout::Fragments) => "-f mp4 -movflags +frag_keyframe+empty_moov -flush_packets 1",
        (_, Mp4Layout::Whole) => "-f mp4 -movflags +faststart",
    };
    options.split(' ').chain(["-y"]).collect()
}
