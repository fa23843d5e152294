//! Sound that can be read at any time: a file, the built-in beat, or the microphone.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use super::clip::Clip;
use super::track::Track;
use super::{beat, spectrum};
use crate::effect::{BEAT, MICROPHONE, Origin, Space};

pub const SAMPLE_RATE: u32 = 48_000;
/// Left and right.
pub type Sample = [i16; 2];

const INPUT_KEPT: usize = 4 * SAMPLE_RATE as usize;
/// How far a playhead may stray from the clock before it jumps, in samples.
const DRIFT: f64 = 0.08 * SAMPLE_RATE as f64;

pub fn sample_at(seconds: f64) -> i64 {
    (seconds.clamp(-1e12, 1e12) * f64::from(SAMPLE_RATE)).round() as i64
}

/// The last seconds from a microphone.
#[derive(Default)]
pub struct Microphone(Mutex<Heard>);

#[derive(Default)]
struct Heard {
    newest: VecDeque<Sample>,
    count: i64,
    last: [f32; 2],
    /// Where the next sample lies between the device's last one and its next.
    phase: f32,
}

impl Microphone {
    /// Takes what a device has heard, at its own `rate`.
    pub fn hear(&self, samples: impl Iterator<Item = [f32; 2]>, rate: u32) {
        let heard = &mut *self.0.lock();
        for sample in samples {
            while heard.phase < 1.0 {
                heard.newest.push_back(quantise(mix(heard.last, sample, heard.phase)));
                (heard.count, heard.phase) = (heard.count + 1, heard.phase + rate.max(1) as f32 / SAMPLE_RATE as f32);
            }
            (heard.last, heard.phase) = (sample, heard.phase - 1.0);
        }
        heard.newest.drain(..heard.newest.len().saturating_sub(INPUT_KEPT));
    }
}

fn mix(from: [f32; 2], to: [f32; 2], share: f32) -> [f32; 2] {
    [0, 1].map(|side| from[side] + (to[side] - from[side]) * share)
}

pub(super) fn quantise(sample: [f32; 2]) -> Sample {
    sample.map(|side| (side * 32768.0).round() as i16)
}

enum Source {
    Silence { of_clip: bool },
    Beat,
    File(Track),
    Microphone(Mutex<Option<Arc<Microphone>>>),
}

pub struct Sound(Source, Box<Mutex<spectrum::Analyser>>);

impl Sound {
    pub const TEXTURE_SIZE: [u32; 2] = spectrum::SIZE;

    pub fn open(origin: &Origin) -> Result<Self, String> {
        Ok(Self(
            match origin {
                Origin::Builtin(BEAT, _) => Source::Beat,
                Origin::Builtin(MICROPHONE, _) => Source::Microphone(Mutex::default()),
                Origin::Builtin(..) => Source::Silence { of_clip: false },
                Origin::File(path) => {
                    let track = Track::open(path, None)?;
                    let track = track
                        .ok_or("it is damaged, or no MP3, WAV, FLAC, Ogg, AAC or AIFF file or video with sound")?;
                    // So that a file which cannot be decoded fails here.
                    track.read(0, &mut [[0; 2]], true)?;
                    Source::File(track)
                }
                // What is wrong with the video itself is told by the slot that shows it.
                Origin::Video(path) => Clip::probe(path, Space::Data)
                    .map_or(Ok(None), |clip| Track::open(path, Some(&clip)))?
                    .map_or(Source::Silence { of_clip: true }, Source::File),
            },
            Box::default(),
        ))
    }

    /// Whether it can be played and exported: a file or the beat.
    pub fn is_track(&self) -> bool {
        matches!(self.0, Source::Beat | Source::File(_))
    }

    pub fn is_microphone(&self) -> bool {
        matches!(self.0, Source::Microphone(_))
    }

    pub(super) fn is_of_clip(&self) -> bool {
        matches!(self.0, Source::Silence { of_clip: true } | Source::File(Track { period: Some(_), .. }))
    }

    /// How long it plays before it loops.
    pub fn seconds(&self) -> Option<f64> {
        match &self.0 {
            Source::Beat => Some(beat::SECONDS),
            Source::File(track) => track.seconds,
            Source::Silence { .. } | Source::Microphone(_) => None,
        }
    }

    pub fn texels_at(&self, time: f64, wait: bool) -> Result<Option<Arc<Vec<u8>>>, String> {
        // No texture shows a video's sound, so it is decoded only if something listens.
        if self.is_of_clip() {
            return Ok(None);
        }
        Ok(Some(self.1.lock().at(self, time, wait)?.texels.clone()))
    }

    pub fn levels_at(&self, time: f64, wait: bool) -> Result<[f64; 4], String> {
        Ok(self.1.lock().at(self, time, wait)?.levels)
    }

    pub fn plug(&self, microphone: Option<&Arc<Microphone>>) {
        if let Source::Microphone(socket) = &self.0 {
            *socket.lock() = microphone.cloned();
        }
    }

    /// The sample that goes with the clock's `time`. A microphone has only the present.
    pub fn position(&self, time: f64) -> i64 {
        match &self.0 {
            Source::Microphone(socket) => {
                socket.lock().as_ref().map_or(0, |input| input.0.lock().count - spectrum::WINDOW as i64 / 2)
            }
            _ => sample_at(time),
        }
    }

    /// `count` samples from `start` on, looping. There is silence before sample 0 and, without `wait`,
    /// where decoding has not arrived yet.
    pub fn read(&self, start: i64, count: usize, wait: bool) -> Result<Vec<Sample>, String> {
        let mut samples = vec![[0; 2]; count];
        let out = &mut samples[(start.min(0).unsigned_abs() as usize).min(count)..];
        let start = start.max(0);
        match &self.0 {
            Source::Silence { .. } => {}
            Source::Beat => {
                let samples = beat::samples();
                out.iter_mut().zip(start as usize..).for_each(|(out, at)| *out = samples[at % samples.len()]);
            }
            Source::File(track) => track.read(start as u64, out, wait)?,
            Source::Microphone(socket) => {
                if let Some(input) = &*socket.lock() {
                    let heard = input.0.lock();
                    let oldest = heard.count - heard.newest.len() as i64;
                    for (out, at) in out.iter_mut().zip(start - oldest..) {
                        *out =
                            usize::try_from(at).ok().and_then(|at| heard.newest.get(at).copied()).unwrap_or_default();
                    }
                }
            }
        }
        Ok(samples)
    }
}

/// Plays a sound without a break, while following a clock that is read only now and then.
#[derive(Default)]
pub struct Playhead(Option<f64>);

impl Playhead {
    /// `count` samples that lie `step` of the sound's own apart, from about its sample `due` on.
    pub fn play(&mut self, sound: &Sound, due: f64, step: f64, count: usize) -> impl Iterator<Item = Sample> + use<> {
        let from = self.0.filter(|at| (at - due).abs() < DRIFT * step.max(1.0)).unwrap_or(due);
        let (first, span) = (from.floor(), (count as f64 * step).ceil() as usize + 2);
        self.0 = Some(from + count as f64 * step);
        let samples = sound.read(first as i64, span, false).unwrap_or_else(|_| vec![[0; 2]; span]);
        (0..count).map(move |index| {
            let at = from - first + index as f64 * step;
            let [before, after] = [0, 1].map(|on| samples[at as usize + on].map(|side| f32::from(side) / 32768.0));
            quantise(mix(before, after, at.fract() as f32))
        })
    }
}
