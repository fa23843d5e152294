//! What is plugged into a live effect: controllers, the camera, the microphone and the speaker. Only the user turns
//! an input on, never an effect. One that fails is turned off with a message, and the picture goes on.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use parking_lot::Mutex;

use super::hardware::{self, Connection, Cue};
use super::osc;
use crate::assets::{Camera, Devices, Input};
use crate::live::{Clock, Session};
use crate::params::{Controller, Edit};

/// A sender that outruns the frames waits.
const QUEUED_SIGNALS: usize = 1024;
/// Moves of a controller that come closer together than this share one undo step.
const GESTURE: Duration = Duration::from_secs(1);
/// Something that keeps sending what we cannot use is complained of this often.
const COMPLAIN_EVERY: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    Camera,
    Microphone,
    Midi,
    Speaker,
}

impl std::fmt::Display for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(["the camera", "the microphone", "MIDI", "the speaker"][*self as usize])
    }
}

/// What another thread has to say.
pub enum Signal {
    Osc(Result<rosc::OscMessage>),
    /// One whole message.
    Midi(Vec<u8>),
    Notice(Result<String>),
    Failed(Device, String),
    /// Something that is on show has changed.
    Repaint,
}

#[derive(Clone)]
pub struct Line {
    sender: SyncSender<Signal>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl Line {
    /// Returns whether the rig is still there.
    pub fn send(&self, signal: Signal) -> bool {
        self.sender.send(signal).inspect(|()| (self.wake)()).is_ok()
    }
}

/// What the user has chosen.
#[derive(Clone, Debug, PartialEq)]
pub struct Switches {
    on: [bool; 4],
    /// The parameter, and its component, that the next controller to move is for.
    pub learning: Option<(String, usize)>,
    /// How long a recalled preset takes to arrive.
    pub fade: Duration,
    pub osc: Option<SocketAddr>,
}

impl Default for Switches {
    fn default() -> Self {
        Self { on: [false, false, false, true], learning: None, fade: Duration::from_secs(1), osc: None }
    }
}

impl Switches {
    pub fn is_on(&self, device: Device) -> bool {
        self.on[device as usize]
    }
}

pub struct Controllers {
    pub switches: Switches,
    /// In the system's words; `None` is its first.
    pub camera_name: Option<String>,
    devices: Devices,
    connections: [Option<Connection>; 4],
    cue: Arc<Mutex<Option<Cue>>>,
    line: Line,
    signals: Receiver<Signal>,
    moved_at: Option<Instant>,
    complained_at: Option<Instant>,
}

impl Controllers {
    /// `wake` is called, from another thread, whenever [`Self::update`] has something to do.
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        let (sender, signals) = mpsc::sync_channel(QUEUED_SIGNALS);
        Self {
            switches: Switches::default(),
            camera_name: None,
            devices: Devices::default(),
            connections: Default::default(),
            cue: Arc::default(),
            line: Line { sender, wake: Arc::new(wake) },
            signals,
            moved_at: None,
            complained_at: None,
        }
    }

    /// For work on other threads to report on.
    pub fn line(&self) -> Line {
        self.line.clone()
    }

    pub fn listen(&mut self, address: SocketAddr) -> Result<SocketAddr> {
        let line = self.line();
        Ok(*self.switches.osc.insert(osc::listen(address, move |message| line.send(Signal::Osc(message)))?))
    }

    pub fn switch(&mut self, device: Device, on: bool) -> Result<()> {
        if self.switches.is_on(device) == on {
            return Ok(());
        }
        let line = self.line();
        self.connections[device as usize] = match device {
            Device::Camera => {
                let camera = on.then(|| Camera::start(self.camera_name.as_deref(), move || (line.wake)())).transpose();
                self.devices.camera = camera.map_err(|reason| anyhow!("cannot use {device}: {reason}"))?;
                None
            }
            Device::Microphone => {
                self.devices.microphone = on.then(Arc::<Input>::default);
                self.devices.microphone.clone().map(|input| hardware::microphone(input, line))
            }
            Device::Midi => {
                self.switches.learning.take_if(|_| !on);
                on.then(|| hardware::midi(line))
            }
            // It is opened once there is something to play.
            Device::Speaker => None,
        };
        self.switches.on[device as usize] = on;
        Ok(())
    }

    /// Obeys the controllers. Returns what to tell the user, or `None` if nothing has happened.
    pub fn update(&mut self, session: &mut Session) -> Option<Vec<Result<String>>> {
        let camera =
            self.devices.camera.as_mut().and_then(Camera::failure).map(|reason| Signal::Failed(Device::Camera, reason));
        let signals: Vec<Signal> = self.signals.try_iter().take(QUEUED_SIGNALS).chain(camera).collect();
        let any = !signals.is_empty() || self.devices.camera.is_some();
        let notices = signals.into_iter().filter_map(|signal| self.obey(signal, session).transpose()).collect();
        any.then_some(notices)
    }

    fn obey(&mut self, signal: Signal, session: &mut Session) -> Result<Option<String>> {
        let edits = match signal {
            Signal::Repaint => return Ok(None),
            Signal::Notice(notice) => return notice.map(Some),
            Signal::Failed(device, _) if !self.switches.is_on(device) => return Ok(None),
            Signal::Failed(device, reason) => {
                self.switch(device, false)?;
                return Err(anyhow!("{device} is off: {reason}"));
            }
            Signal::Midi(message) => self.midi(&message, session),
            Signal::Osc(message) => {
                match message.and_then(|message| osc::edit(&message, session.parameter_store(), self.switches.fade)) {
                    Ok(edit) => vec![edit],
                    Err(_) if self.complained_at.is_some_and(|at| at.elapsed() < COMPLAIN_EVERY) => Vec::new(),
                    Err(error) => {
                        self.complained_at = Some(Instant::now());
                        return Err(error);
                    }
                }
            }
        };
        if !edits.is_empty() && self.moved_at.replace(Instant::now()).is_none_or(|at| at.elapsed() > GESTURE) {
            session.edit(Edit::EndGesture)?;
        }
        edits.into_iter().try_fold(None, |_, edit| Ok(session.edit(edit)?))
    }

    fn midi(&mut self, message: &[u8], session: &Session) -> Vec<Edit> {
        let parameter_store = session.parameter_store();
        match (message, parameter_store.effect()) {
            (&[status @ 0xb0..=0xbf, number @ ..=127, value @ ..=127], Some(effect)) => {
                let controller = Controller { number, channel: Some(status - 0xb0 + 1) };
                match self.switches.learning.take() {
                    Some((name, component)) => vec![Edit::Learn(name, component, Some(controller))],
                    None => parameter_store.user_values().turn(
                        effect,
                        parameter_store.values(),
                        controller,
                        f64::from(value) / 127.0,
                    ),
                }
            }
            // A program change. Devices show its number from 1.
            (&[0xc0..=0xcf, program], _) => {
                let preset = parameter_store.numbered_preset(usize::from(program) + 1);
                preset.map(|preset| Edit::Recall(preset, self.switches.fade)).into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    /// Call it before each frame: the program gets the inputs' newest.
    pub fn plug(&self, session: &Session) {
        session.program().iter().for_each(|program| program.plug(&self.devices));
    }

    /// Call it after the frame that the clock made at `now`: the speaker follows it.
    pub fn play(&mut self, session: &Session, clock: &Clock, now: Instant) {
        let sound = session.program().and_then(|program| program.sound()).filter(|sound| sound.is_track());
        let sound = sound.filter(|_| self.switches.is_on(Device::Speaker) && !clock.is_paused());
        *self.cue.lock() =
            sound.map(|sound| Cue { sound: sound.clone(), time: clock.time(), at: now, speed: clock.speed() });
        if sound.is_some() {
            let open = || hardware::speaker(self.cue.clone(), self.line.clone());
            self.connections[Device::Speaker as usize].get_or_insert_with(open);
        }
    }
}
