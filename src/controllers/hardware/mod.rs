//! The sound card and MIDI ports. Each is opened on a thread of its own, since that can take a while.

#[cfg(feature = "devices")]
mod midi;
#[cfg(feature = "devices")]
mod sound_card;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;

use parking_lot::Mutex;

use super::hub::{Device, Line, Signal};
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
    #[cfg(all(feature = "devices", target_os = "linux"))]
    silence_alsa();
    let (open, closed) = mpsc::channel();
    std::thread::spawn(move || serve(&closed, &line).map_err(|reason| line.send(Signal::Failed(device, reason))));
    Connection { _open: open }
}

/// ALSA prints a line for each step that fails. Its calls return those failures too, and we report them once.
#[cfg(all(feature = "devices", target_os = "linux"))]
fn silence_alsa() {
    use std::ffi::{c_char, c_int};
    type Handler = extern "C" fn(*const c_char, c_int, *const c_char, c_int, *const c_char);
    #[link(name = "asound")]
    unsafe extern "C" {
        fn snd_lib_error_set_handler(handler: Handler) -> c_int;
    }
    extern "C" fn ignore(_: *const c_char, _: c_int, _: *const c_char, _: c_int, _: *const c_char) {}
    static ONCE: std::sync::Once = std::sync::Once::new();
    // SAFETY: ALSA only stores the pointer. It passes more arguments than these, as to `printf`, and Linux's calling
    // conventions let a function leave those unread.
    ONCE.call_once(|| _ = unsafe { snd_lib_error_set_handler(ignore) });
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
