//! This module plays through the system's default speaker, and records from its default microphone.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{ErrorKind, InputCallbackInfo, OutputCallbackInfo, Stream};
use parking_lot::Mutex;

use super::playback::PlaybackPosition;
use crate::assets::{Microphone, Playhead, SAMPLE_RATE};

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// A stream that neither takes nor gives samples for this long has stopped.
const STALL: Duration = Duration::from_secs(4);

/// A stream's callbacks write this, and the thread that owns the stream reads it.
#[derive(Default)]
struct Health {
    has_run: AtomicBool,
    last_error: Mutex<Option<cpal::Error>>,
}

pub fn play(playback: Arc<Mutex<Option<PlaybackPosition>>>, closed: &Receiver<()>) -> Result<(), String> {
    let device = cpal::default_host().default_output_device().ok_or("there is none")?;
    let health = Arc::<Health>::default();
    let config = device.default_output_config().map_err(explain)?.config();
    let channels = usize::from(config.channels);
    let rate = f64::from(config.sample_rate);
    let mut playhead = Playhead::default();
    let stream_health = health.clone();
    let fill = move |out: &mut [f32], info: &OutputCallbackInfo| {
        stream_health.has_run.store(true, Ordering::Relaxed);
        out.fill(0.0);
        let Some(PlaybackPosition { sound, time, at, speed }) = playback.lock().clone() else { return };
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
    keep_open(device.build_output_stream(config, fill, error_callback(&health), None), &health, closed)
}

pub fn listen(input: Arc<Microphone>, closed: &Receiver<()>) -> Result<(), String> {
    let device = cpal::default_host().default_input_device().ok_or("there is none")?;
    let health = Arc::<Health>::default();
    let config = device.default_input_config().map_err(explain)?.config();
    let channels = usize::from(config.channels);
    let rate = config.sample_rate;
    let stream_health = health.clone();
    let take = move |heard: &[f32], _: &InputCallbackInfo| {
        stream_health.has_run.store(true, Ordering::Relaxed);
        input.hear(heard.chunks_exact(channels).map(|frame| [frame[0], frame[1.min(channels - 1)]]), rate)
    };
    keep_open(device.build_input_stream(config, take, error_callback(&health), None), &health, closed)
}

fn explain(error: cpal::Error) -> String {
    match error.kind() {
        ErrorKind::DeviceNotAvailable => "there is none, or it was unplugged".into(),
        _ => error.to_string(),
    }
}

fn error_callback(health: &Arc<Health>) -> impl FnMut(cpal::Error) + Send + use<> {
    let health = health.clone();
    move |error| *health.last_error.lock() = Some(error)
}

/// A stream goes on after most errors: ALSA's PulseAudio plug-in raises some at every start. So it counts
/// as lost only when it says so, or has stopped.
fn keep_open(stream: Result<Stream, cpal::Error>, health: &Health, closed: &Receiver<()>) -> Result<(), String> {
    let stream = stream.map_err(explain)?;
    stream.play().map_err(explain)?;
    let outcome = watch(health, closed);
    // Closing a stream that is stuck waits for it, and the user must not.
    std::thread::spawn(move || drop(stream));
    outcome
}

fn watch(health: &Health, closed: &Receiver<()>) -> Result<(), String> {
    let mut ran_at = Instant::now();
    while closed.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        let mut error = health.last_error.lock();
        if health.has_run.swap(false, Ordering::Relaxed) {
            ran_at = Instant::now();
        }
        let is_gone =
            |error: &cpal::Error| matches!(error.kind(), ErrorKind::DeviceNotAvailable | ErrorKind::StreamInvalidated);
        if error.as_ref().is_some_and(is_gone) {
            return Err("it was unplugged".into());
        }
        if ran_at.elapsed() > STALL {
            return Err(format!(
                "it has stopped{}",
                error.take().map(|error| format!(" ({error})")).unwrap_or_default()
            ));
        }
    }
    Ok(())
}
