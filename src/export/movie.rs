//! MP4, WebM and ProRes, through ffmpeg. The picture is encoded as it comes, and the sound is joined to it at the end.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Result, anyhow};

use super::encoder::{Stream, Writer};
use super::ffmpeg_process::Watched;
use super::frame::{Frame, Layout};
use super::output::{Format, Output};
use crate::assets::{SAMPLE_RATE, ffmpeg};
use crate::effect::Space;
use crate::files::disk;
use crate::files::staged::Staged;

pub struct Movie {
    encoder: Watched,
    picture: Staged,
    /// A WAV file.
    sound: (File, Staged),
    has_sound: bool,
    /// Shown again in place of frames that a recording has dropped.
    last: Option<Frame>,
    /// Why a recording ended before it was stopped.
    cut_short: Option<String>,
    output: Output,
    stream: Stream,
    cancelled: Arc<AtomicBool>,
}

fn failure(output: &Output, reason: &str) -> anyhow::Error {
    anyhow!("cannot write `{}`: {reason}", output.path.display())
}

impl Movie {
    pub fn create(output: &Output, stream: Stream, cancelled: &Arc<AtomicBool>) -> Result<Self> {
        let create = || {
            // A performance cannot be played again, so what a kill leaves of its recording must not be cleared away.
            let start = if stream.is_live { Staged::visible } else { Staged::new };
            let stage = || start(&output.path).map_err(|error| disk::reason(&error));
            let (picture, sound) = (stage()?, stage()?);
            let mut command = encoding(output, stream);
            command.arg(ffmpeg::local(picture.path())).stdin(Stdio::piped());
            Ok(Self {
                encoder: Watched::start(&mut command, picture.path(), output.patience, cancelled)?,
                picture,
                sound: (start_wav(sound.path()).map_err(|error| disk::reason(&error))?, sound),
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
        self.sound.0.write_all(bytemuck::cast_slice(&frame.sound)).map_err(|error| disk::reason(&error))?;
        self.has_sound |= frame.sound.iter().any(|sample| !self.stream.is_live || *sample != [0; 2]);
        if let Some(last) = &self.last {
            (last.number + 1..frame.number).try_for_each(|_| self.encoder.feed(&last.pixels.bytes))?;
        }
        self.encoder.feed(&self.last.insert(frame).pixels.bytes)
    }

    /// The picture, copied as it is, with the sound.
    fn join(&self) -> Result<Staged, String> {
        let joined = Staged::new(&self.output.path).map_err(|error| disk::reason(&error))?;
        let mut command = ffmpeg::command("ffmpeg");
        command.arg("-i").arg(ffmpeg::local(self.picture.path()));
        if self.has_sound {
            command.args(["-f", "wav", "-ignore_length", "1", "-i"]);
            command.arg(ffmpeg::local(self.sound.1.path())).args(match self.output.format {
                Format::WebM => &["-c:a", "libopus", "-b:a", "192k"][..],
                Format::ProRes => &["-c:a", "pcm_s16le"],
                _ => &["-c:a", "aac", "-b:a", "256k"],
            });
        }
        command.args(["-c:v", "copy"]).args(container(self.output.format, false)).arg(ffmpeg::local(joined.path()));
        Watched::start(&mut command, joined.path(), self.output.patience, &self.cancelled)?.finish()?;
        Ok(joined)
    }

    /// A performance cannot be played again, so whatever has been written of it is kept.
    fn finish_recording(mut self) -> Result<()> {
        let ended = self.encoder.finish();
        let (joined, path) = (self.join(), self.output.path.display().to_string());
        let Some(reason) = self.cut_short.take().or(ended.err()).or(joined.as_ref().err().cloned()) else {
            return commit(&self.output, joined);
        };
        let is_apart = joined.is_err() && self.has_sound;
        let kept = joined.unwrap_or(self.picture);
        if crate::assets::Clip::probe(kept.path(), Space::Data).is_err() || kept.commit().is_err() {
            return Err(failure(&self.output, &reason));
        }
        // Renaming takes no room on a full disk.
        let how = if is_apart && self.sound.1.commit_as("wav").is_ok() {
            ", with its sound in a WAV file beside it"
        } else {
            ""
        };
        Err(anyhow!("the recording has failed: {reason}. What there is of it is in `{path}`{how}"))
    }
}

/// Its header leaves the length open, so it is whole at any moment.
fn start_wav(path: &Path) -> std::io::Result<File> {
    const OPEN: [u8; 4] = [0xff; 4];
    let [rate, bytes_a_second] = [SAMPLE_RATE, 4 * SAMPLE_RATE].map(u32::to_le_bytes);
    // The format's 16 bytes: integers, two channels, the rates, 4 bytes a sample, 16 bits a channel.
    let format = [[16, 0, 0, 0], [1, 0, 2, 0], rate, bytes_a_second, [4, 0, 16, 0]];
    let mut file = File::create(path)?;
    file.write_all([&[*b"RIFF", OPEN, *b"WAVE", *b"fmt "], &format[..], &[*b"data", OPEN]].concat().as_flattened())?;
    Ok(file)
}

fn commit(output: &Output, file: Result<Staged, String>) -> Result<()> {
    file.and_then(|file| file.commit().map_err(|error| disk::reason(&error))).map_err(|reason| failure(output, &reason))
}

impl Writer for Movie {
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

/// All of the command that encodes the picture, but for the file to write.
fn encoding(output: &Output, stream: Stream) -> Command {
    let (layout, [width, height]) = (output.layout(stream.size), stream.size);
    let given = match layout {
        Layout::Rgb8 => "rgb24",
        Layout::Rgba8 => "rgba",
        Layout::Rgb16 => "rgb48be",
        Layout::Rgba16 | Layout::Half => "rgba64be",
        Layout::Nv12 => "nv12",
    };
    let crf = output.crf.unwrap_or(if output.format == Format::WebM { 26 } else { 18 });
    let (codec, stored) = match (output.format, output.alpha) {
        (Format::ProRes, true) => ("prores_ks -vendor apl0 -profile:v 4444".into(), "yuva444p10le"),
        // With halved chroma, the encoder leaves the last column of an odd width without colour.
        (Format::ProRes, false) if width % 2 == 1 => ("prores_ks -vendor apl0 -profile:v 4444".into(), "yuv444p10le"),
        (Format::ProRes, false) => ("prores_ks -vendor apl0 -profile:v hq".into(), "yuv422p10le"),
        (Format::WebM, alpha) => {
            (format!("libvpx-vp9 -crf {crf} -b:v 0 -row-mt 1 -cpu-used 4"), if alpha { "yuva420p" } else { "yuv420p" })
        }
        // A fragment is written at each key frame, so little is lost if the encoder dies.
        _ if stream.is_live => (format!("libx264 -crf {crf} -preset ultrafast -g {:.0}", stream.fps), given),
        // H.264 has no odd sides with halved chroma.
        _ => (format!("libx264 -crf {crf} -preset fast"), if layout == Layout::Nv12 { given } else { "yuv444p" }),
    };
    // Without `full_chroma_inp`, the last pixel of an odd row takes colour from the next row.
    let convert = if layout == Layout::Nv12 {
        ""
    } else {
        "scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_inp,"
    };
    let curve = if stream.is_srgb { "iec61966-2-1" } else { "bt709" };
    let filters = format!("{convert}setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc={curve}");
    let arguments = format!(
        "-f rawvideo -pix_fmt {given} -video_size {width}x{height} -framerate {} -i pipe:0 -vf {filters} \
        -pix_fmt {stored} -c:v {codec} -color_range tv -colorspace bt709 -color_primaries bt709 -color_trc {curve}",
        stream.fps
    );
    let mut command = ffmpeg::command("ffmpeg");
    command.args(arguments.split(' ')).args(container(output.format, stream.is_live));
    command
}

/// A file in fragments plays even if its end is never written.
fn container(format: Format, in_fragments: bool) -> Vec<&'static str> {
    let options = match format {
        Format::WebM => "-f webm",
        Format::ProRes => "-f mov",
        _ if in_fragments => "-f mp4 -movflags +frag_keyframe+empty_moov -flush_packets 1",
        _ => "-f mp4 -movflags +faststart",
    };
    options.split(' ').chain(["-y"]).collect()
}
