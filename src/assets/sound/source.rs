//! This module gives every kind of sound one interface: a file, a video's sound, the built-in beat or the microphone.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::beat;
use super::microphone::Microphone;
use super::sample::{Sample, sample_at};
use super::spectrum::{self, Analyser, Analysis};
use super::track::Track;
use crate::assets::video::Clip;
use crate::effect::{BEAT, MICROPHONE, SlotSource, Space};

enum SoundSource {
    Silence,
    Beat,
    File(Track),
    /// This is empty until the user turns the microphone on.
    Microphone(Mutex<Option<Arc<Microphone>>>),
}

pub struct Sound {
    source: SoundSource,
    /// This is set for the sound of the video behind an effect, which no texture shows.
    is_of_video: bool,
    analyser: Box<Mutex<Analyser>>,
}

impl Sound {
    pub const TEXTURE_SIZE: [u32; 2] = spectrum::SIZE;

    pub fn open(origin: &SlotSource) -> Result<Self, String> {
        let source = match origin {
            SlotSource::Builtin(BEAT, _) => SoundSource::Beat,
            SlotSource::Builtin(MICROPHONE, _) => SoundSource::Microphone(Mutex::default()),
            SlotSource::Builtin(..) | SlotSource::Animation(_) => SoundSource::Silence,
            SlotSource::File(path) => SoundSource::File(track_of_file(path)?),
            SlotSource::Video(path) => track_of_video(path)?.map_or(SoundSource::Silence, SoundSource::File),
        };
        Ok(Self { source, is_of_video: matches!(origin, SlotSource::Video(_)), analyser: Box::default() })
    }

    /// Returns whether it can be played and exported, as a file or the beat can.
    pub fn is_track(&self) -> bool {
        matches!(self.source, SoundSource::Beat | SoundSource::File(_))
    }

    pub fn is_microphone(&self) -> bool {
        matches!(self.source, SoundSource::Microphone(_))
    }

    /// Returns how long it plays before it loops.
    pub fn seconds(&self) -> Option<f64> {
        match &self.source {
            SoundSource::Beat => Some(beat::SECONDS),
            SoundSource::File(track) => track.seconds,
            SoundSource::Silence | SoundSource::Microphone(_) => None,
        }
    }

    /// Connects or disconnects the microphone, if that is this sound's source.
    pub fn plug(&self, microphone: Option<&Arc<Microphone>>) {
        if let SoundSource::Microphone(plugged) = &self.source {
            *plugged.lock() = microphone.cloned();
        }
    }

    /// Returns the RGBA bytes of the texture that shows the spectrum and the waveform at `time`.
    pub fn texels_at(&self, time: f64, wait: bool) -> Result<Option<Arc<Vec<u8>>>, String> {
        // No texture shows a video's sound, so it is decoded only if something listens.
        if self.is_of_video {
            return Ok(None);
        }
        Ok(Some(self.analysis_at(time, wait)?.texels))
    }

    /// Returns the level of the whole sound, and those of its bass, mid and treble.
    pub fn levels_at(&self, time: f64, wait: bool) -> Result<[f64; 4], String> {
        Ok(self.analysis_at(time, wait)?.levels)
    }

    /// The newest window is centred on `time`, so that the picture is not late.
    fn analysis_at(&self, time: f64, wait: bool) -> Result<Analysis, String> {
        let end = self.position(time) + spectrum::WINDOW as i64 / 2;
        let samples = self.read(end - spectrum::SAMPLES as i64, spectrum::SAMPLES, wait)?;
        Ok(self.analyser.lock().analysis_of(&samples))
    }

    /// Returns the sample that goes with the clock's `time`. A microphone has only the present.
    pub fn position(&self, time: f64) -> i64 {
        let SoundSource::Microphone(plugged) = &self.source else { return sample_at(time) };
        plugged.lock().as_ref().map_or(0, |microphone| microphone.sample_count() - spectrum::WINDOW as i64 / 2)
    }

    /// Returns `count` samples from `start` on, looping. There is silence before sample 0 and, without `wait`,
    /// where decoding has not arrived yet.
    pub fn read(&self, start: i64, count: usize, wait: bool) -> Result<Vec<Sample>, String> {
        let mut samples = vec![[0; 2]; count];
        let before_zero = start.min(0).unsigned_abs() as usize;
        let out = &mut samples[before_zero.min(count)..];
        let start = start.max(0);
        match &self.source {
            SoundSource::Silence => {}
            SoundSource::Beat => {
                let beat = beat::samples();
                for (sample, index) in out.iter_mut().zip(start as usize..) {
                    *sample = beat[index % beat.len()];
                }
            }
            SoundSource::File(track) => track.read(start as u64, out, wait)?,
            SoundSource::Microphone(plugged) => {
                if let Some(microphone) = &*plugged.lock() {
                    microphone.read(start, out);
                }
            }
        }
        Ok(samples)
    }
}

fn track_of_file(path: &Path) -> Result<Track, String> {
    let track = Track::open(path, None)?;
    let track = track.ok_or("it is damaged, or no MP3, WAV, FLAC, Ogg, AAC or AIFF file or video with sound")?;
    // Reading one sample makes a file that cannot be decoded fail as it is loaded.
    track.read(0, &mut [[0; 2]], true)?;
    Ok(track)
}

/// What is wrong with the video itself is no error here, since the slot that shows it reports that.
fn track_of_video(path: &Path) -> Result<Option<Track>, String> {
    match Clip::probe(path, Space::Data) {
        Ok(clip) => Track::open(path, Some(&clip)),
        Err(_) => Ok(None),
    }
}
