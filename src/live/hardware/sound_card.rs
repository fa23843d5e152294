//! The system's default speaker and microphone.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{ErrorKind, InputCallbackInfo, OutputCallbackInfo, Stream};
use parking_lot::Mutex;

use super::Cue;
use crate::assets::{Input, Playhead, SAMPLE_RATE};

const LOOK_EVERY: Duration = Duration::from_millis(100);

type Failure = Arc<OnceLock<String>>;

pub fn play(cue: Arc<Mutex<Option<Cue>>>, closed: &Receiver<()>) -> Result<(), String> {
    let (device, failure) = (cpal::default_host().default_output_device().ok_or("there is none")?, Failure::default());
    let config = device.default_output_config().map_err(explain)?.config();
    let (channels, rate, mut playhead) =
        (usize::from(config.channels), f64::from(config.sample_rate), Playhead::default());
    let fill = move |out: &mut [f32], info: &OutputCallbackInfo| {
        out.fill(0.0);
        let Some(Cue { sound, time, at, speed }) = cue.lock().clone() else { return };
        // These samples are heard later, and the clock will have moved on by then.
        let ahead = at.elapsed() + info.timestamp().playback.duration_since(info.timestamp().callback);
        let due = sound.position(time + ahead.as_secs_f64() * speed) as f64;
        let samples = playhead.play(&sound, due, speed * f64::from(SAMPLE_RATE) / rate, out.len() / channels);
        for (frame, sample) in out.chunks_mut(channels).zip(samples) {
            match (frame, sample.map(|side| f32::from(side) / 32768.0)) {
                ([mono], [left, right]) => *mono = (left + right) / 2.0,
                (frame, sides) => frame[..2].copy_from_slice(&sides),
            }
        }
    };
    keep_open(device.build_output_stream(config, fill, noting(&failure), None), &failure, closed)
}

pub fn listen(input: Arc<Input>, closed: &Receiver<()>) -> Result<(), String> {
    let (device, failure) = (cpal::default_host().default_input_device().ok_or("there is none")?, Failure::default());
    let config = device.default_input_config().map_err(explain)?.config();
    let (channels, rate) = (usize::from(config.channels), config.sample_rate);
    let take = move |heard: &[f32], _: &InputCallbackInfo| {
        input.hear(heard.chunks_exact(channels).map(|frame| [frame[0], frame[1.min(channels - 1)]]), rate)
    };
    keep_open(device.build_input_stream(config, take, noting(&failure), None), &failure, closed)
}

fn explain(error: cpal::Error) -> String {
    match error.kind() {
        ErrorKind::DeviceNotAvailable => "there is none, or it was unplugged".into(),
        _ => error.to_string(),
    }
}

fn noting(failure: &Failure) -> impl FnMut(cpal::Error) + Send + use<> {
    let failure = failure.clone();
    move |error| {
        // The stream goes on after these.
        if !matches!(error.kind(), ErrorKind::DeviceChanged | ErrorKind::Xrun | ErrorKind::RealtimeDenied) {
            failure.get_or_init(|| explain(error));
        }
    }
}

fn keep_open(stream: Result<Stream, cpal::Error>, failure: &Failure, closed: &Receiver<()>) -> Result<(), String> {
    let stream = stream.map_err(explain)?;
    stream.play().map_err(explain)?;
    while failure.get().is_none() && closed.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {}
    failure.get().cloned().map_or(Ok(()), Err)
}
