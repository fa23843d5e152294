//! This module opens the sound card and the MIDI ports. Each is opened on a thread of its own, since that can take a while.

#[cfg(feature = "devices")]
mod midi;
mod playback;
#[cfg(feature = "devices")]
mod sound_card;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use parking_lot::Mutex;

use super::signal::{Signal, SignalSender};
use super::switches::Device;
use crate::assets::Microphone;
pub use playback::PlaybackPosition;

/// Dropping this closes the device.
pub struct Connection {
    _open: Sender<()>,
}

/// Runs `serve` on a new thread. It returns once its receiver is disconnected, or with the reason why the device has failed.
fn connect(
    device: Device,
    sender: SignalSender,
    serve: impl FnOnce(&Receiver<()>, &SignalSender) -> Result<(), String> + Send + 'static,
) -> Connection {
    #[cfg(all(feature = "devices", target_os = "linux"))]
    silence_alsa();
    let (open, closed) = mpsc::channel();
    std::thread::spawn(move || serve(&closed, &sender).map_err(|reason| sender.send(Signal::Failed(device, reason))));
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

pub fn speaker(playback: Arc<Mutex<Option<PlaybackPosition>>>, sender: SignalSender) -> Connection {
    connect(Device::Speaker, sender, move |closed, _| sound_card::play(playback, closed))
}

pub fn microphone(input: Arc<Microphone>, sender: SignalSender) -> Connection {
    connect(Device::Microphone, sender, move |closed, _| sound_card::listen(input, closed))
}

pub fn midi(sender: SignalSender) -> Connection {
    connect(Device::Midi, sender, |closed, sender| midi::listen(sender.clone(), closed))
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
