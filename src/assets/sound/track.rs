//! This module reads the sound in a file. It is decoded from its start into a temporary file, a little ahead of what
//! has been asked for, so that a sample is the same however it is reached, and a long file takes no memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::sample::{SAMPLE_RATE, Sample, sample_at};
use crate::assets::ffmpeg::{self, Process, STALL_TIMEOUT};
use crate::assets::video::Clip;
use crate::files::disk;

const SAMPLES_AHEAD: u64 = 30 * SAMPLE_RATE as u64;
const SAMPLE_BYTES: u64 = size_of::<Sample>() as u64;

struct Decoded {
    file: File,
    samples: u64,
    /// This is the furthest sample that has been asked for.
    wanted: Option<u64>,
    /// This is set once decoding has ended.
    outcome: Option<Result<(), String>>,
    closed: bool,
}

pub struct Track {
    /// This is the length that the file states.
    pub seconds: Option<f64>,
    /// A video's sound loops with its picture, after this many samples, however long it is itself.
    period: Option<u64>,
    shared: Arc<(Mutex<Decoded>, Condvar)>,
}

impl Track {
    /// Returns `None` if the file has no sound. With `clip`, the track keeps in step with that video of the same file.
    pub fn open(path: &Path, clip: Option<&Clip>) -> Result<Option<Self>, String> {
        let json = ffmpeg::probe(path, "a:0")?;
        if json["streams"][0].is_null() {
            return Ok(None);
        }
        let file = tempfile::tempfile().map_err(|error| no_room(&error))?;
        let decoded = Decoded { file, samples: 0, wanted: None, outcome: None, closed: false };
        let track = Self {
            seconds: ffmpeg::number(&json["format"]["duration"]),
            period: clip.map(|clip| (sample_at(clip.frames as f64 / clip.fps) as u64).max(1)),
            shared: Arc::new((Mutex::new(decoded), Condvar::new())),
        };
        let is_mono = json["streams"][0]["channels"] == 1;
        let shared = track.shared.clone();
        let path = path.to_owned();
        let start = clip.map(|clip| clip.start);
        std::thread::spawn(move || {
            let outcome = keep_decoding(path, start, is_mono, &shared);
            shared.0.lock().outcome = Some(outcome);
            shared.1.notify_all();
        });
        Ok(Some(track))
    }

    /// Fills the silent `out` from sample `start` on, looping. Without `wait`, what is not decoded yet stays silent.
    pub fn read(&self, start: u64, mut out: &mut [Sample], wait: bool) -> Result<(), String> {
        let (decoded, changed) = &*self.shared;
        let end = (start + out.len() as u64).min(self.period.unwrap_or(u64::MAX));
        let mut decoded = decoded.lock();
        decoded.wanted = decoded.wanted.max(Some(end));
        changed.notify_all();
        while wait && decoded.outcome.is_none() && decoded.samples < end {
            if changed.wait_for(&mut decoded, STALL_TIMEOUT).timed_out() {
                return Err("ffmpeg has stalled".into());
            }
        }
        let length = match &decoded.outcome {
            Some(Err(reason)) => return Err(reason.clone()),
            Some(Ok(())) => Some(decoded.samples.max(1)),
            None => None,
        };
        let period = self.period.or(length).unwrap_or(u64::MAX);
        let mut at = start % period;
        while !out.is_empty() {
            let until_loop = (period - at).min(out.len() as u64) as usize;
            let (part, rest) = out.split_at_mut(until_loop);
            let known = decoded.samples.saturating_sub(at).min(part.len() as u64) as usize;
            let file = &mut decoded.file;
            file.seek(SeekFrom::Start(at * SAMPLE_BYTES))
                .and_then(|_| file.read_exact(bytemuck::cast_slice_mut(&mut part[..known])))
                .map_err(|error| disk::reason(&error))?;
            out = rest;
            at = 0;
        }
        Ok(())
    }
}

impl Drop for Track {
    fn drop(&mut self) {
        self.shared.0.lock().closed = true;
        self.shared.1.notify_all();
    }
}

fn no_room(error: &io::Error) -> String {
    format!("cannot keep its sound in `{}`: {}", std::env::temp_dir().display(), disk::reason(error))
}

/// `start` is the timestamp that becomes sample 0. Without it, the sound's own first timestamp does.
fn keep_decoding(
    path: PathBuf,
    start: Option<f64>,
    is_mono: bool,
    (decoded, changed): &(Mutex<Decoded>, Condvar),
) -> Result<(), String> {
    let is_ahead = |decoded: &mut Decoded| {
        !decoded.closed && decoded.wanted.is_none_or(|wanted| decoded.samples > wanted.saturating_add(SAMPLES_AHEAD))
    };
    let mut decoded = decoded.lock();
    changed.wait_while(&mut decoded, is_ahead);
    if decoded.closed {
        return Ok(());
    }
    let start = start.map_or("STARTPTS".into(), |start| format!("({start:.6})/TB"));
    // ffmpeg's own way from mono to stereo is 3 dB quieter.
    let spread = if is_mono { ",pan=stereo|c0=c0|c1=c0" } else { "" };
    let filters = format!("asetpts=PTS-{start},aresample={SAMPLE_RATE}:async=1:first_pts=0{spread}");
    let mut command = ffmpeg::reading("ffmpeg", &["-copyts"], &path);
    command.args(["-map", "0:a:0", "-af", &filters, "-ac", "2", "-f", "s16le", "pipe:1"]);
    let mut process = MutexGuard::unlocked(&mut decoded, || Process::start(&mut command))?;
    let mut pipe = process.output().ok_or("ffmpeg has no output")?;
    let mut bytes = Vec::new();
    while !decoded.closed {
        bytes.clear();
        let _ = MutexGuard::unlocked(&mut decoded, || (&mut pipe).take(1 << 16).read_to_end(&mut bytes));
        if bytes.is_empty() {
            // A damaged packet in a file that otherwise plays is no reason to fall silent.
            let outcome = MutexGuard::unlocked(&mut decoded, || process.finish());
            return if decoded.samples > 0 { Ok(()) } else { outcome };
        }
        let file = &mut decoded.file;
        file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(&bytes)).map_err(|error| no_room(&error))?;
        decoded.samples += bytes.len() as u64 / SAMPLE_BYTES;
        changed.notify_all();
        changed.wait_while(&mut decoded, is_ahead);
    }
    Ok(())
}
