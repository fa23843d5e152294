//! The sound card and MIDI ports. Each is opened on a thread of its own, since that can take a while.

#[cfg(feature = "devices")]
mod midi;
#[cfg(feature = "devices")]
mod sound_card;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;

use parking_lot::Mutex;

use super::rig::{Device, Line, Signal};
use crate::assets::{Input, Sound};

/// Where the clock stood in a sound at one instant.
#[derive(Clone)]
#[cfg_attr(not(feature = "devices"), expect(dead_code, reason = "only the speaker reads it"))]
pub struct Cue {
    pub sound: Arc<Sound>,
    pub time: f64,
    pub at: Instant,
    pub speed: f64,
}

/// Dropping it closes the device.
pub struct Connection {
    _open: Sender<()>,
}

/// `serve` returns once its receiver is disconnected, or with why the device has failed.
fn connect(
    device: Device,
    line: Line,
    serve: impl FnOnce(&Receiver<()>, &Line) -> Result<(), String> + Send + 'static,
) -> Connection {
    let (open, closed) = mpsc::channel();
    std::thread::spawn(move || serve(&closed, &line).map_err(|reason| line.send(Signal::Failed(device, reason))));
    Connection { _open: open }
}

pub fn speaker(cue: Arc<Mutex<Option<Cue>>>, line: Line) -> Connection {
    connect(Device::Speaker, line, move |closed, _| sound_card::play(cue, closed))
}

pub fn microphone(input: Arc<Input>, line: Line) -> Connection {
    connect(Device::Microphone, line, move |closed, _| sound_card::listen(input, closed))
}

pub fn midi(line: Line) -> Connection {
    connect(Device::Midi, line, |closed, line| midi::listen(line.clone(), closed))
}

#[cfg(not(feature = "devices"))]
use {absent as midi, absent as sound_card};

#[cfg(not(feature = "devices"))]
mod absent {
    pub use self::listen as play;

    pub fn listen(_: impl Sized, _: impl Sized) -> Result<(), String> {
        Err("this shaderlive was built without sound devices and MIDI; use `scripts/run`, or install it with `--features devices`".into())
    }
}
