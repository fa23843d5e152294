//! This module turns devices on and off, and turns what controllers send into edits. Only the user turns an input on,
//! never an effect. A device that fails is turned off with a message, and the picture goes on.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use parking_lot::Mutex;

use super::hardware::{self, Connection, PlaybackPosition};
use super::osc;
use super::signal::{QUEUED_SIGNALS, Signal, SignalSender};
use super::switches::{Device, LearnTarget, Switches};
use crate::assets::{Camera, CaptureDevices, Microphone};
use crate::live::{Clock, Session};
use crate::params::{Controller, Edit, ParameterStore};

/// Moves of a controller that come closer together than this share one undo step.
const GESTURE: Duration = Duration::from_secs(1);
/// A sender that keeps sending what we cannot use is reported at most this often.
const COMPLAIN_EVERY: Duration = Duration::from_secs(2);

pub struct Controllers {
    pub switches: Switches,
    /// This is the system's name for the camera. Without one, the first camera is used.
    pub camera_name: Option<String>,
    devices: CaptureDevices,
    connections: HashMap<Device, Connection>,
    /// The speaker follows this, and is silent without it.
    playback: Arc<Mutex<Option<PlaybackPosition>>>,
    sender: SignalSender,
    signals: Receiver<Signal>,
    moved_at: Option<Instant>,
    complained_at: Option<Instant>,
}

impl Controllers {
    /// `wake` is called, from another thread, whenever [`Self::update`] has something to do.
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        let (sender, signals) = SignalSender::channel(wake);
        Self {
            switches: Switches::default(),
            camera_name: None,
            devices: CaptureDevices::default(),
            connections: Default::default(),
            playback: Arc::default(),
            sender,
            signals,
            moved_at: None,
            complained_at: None,
        }
    }

    pub fn sender(&self) -> SignalSender {
        self.sender.clone()
    }

    /// Starts to listen for OSC. Returns the address, in which port 0 has been replaced by a free one.
    pub fn listen(&mut self, address: SocketAddr) -> Result<SocketAddr> {
        let sender = self.sender();
        let address = osc::listen(address, move |message| sender.send(Signal::Osc(message)))?;
        self.switches.osc = Some(address);
        Ok(address)
    }

    pub fn switch(&mut self, device: Device, is_on: bool) -> Result<()> {
        if self.switches.is_on(device) == is_on {
            return Ok(());
        }
        if is_on {
            self.open(device)?;
        } else {
            self.close(device);
        }
        self.switches.set(device, is_on);
        Ok(())
    }

    fn open(&mut self, device: Device) -> Result<()> {
        let sender = self.sender();
        match device {
            Device::Camera => {
                let camera = Camera::start(self.camera_name.as_deref(), move || sender.wake());
                self.devices.camera = Some(camera.map_err(|reason| anyhow!("cannot use {device}: {reason}"))?);
            }
            Device::Microphone => {
                let input = Arc::<Microphone>::default();
                self.devices.microphone = Some(input.clone());
                self.connections.insert(device, hardware::microphone(input, sender));
            }
            Device::Midi => {
                self.connections.insert(device, hardware::midi(sender));
            }
            // The speaker is opened once there is something to play.
            Device::Speaker => {}
        }
        Ok(())
    }

    fn close(&mut self, device: Device) {
        self.connections.remove(&device);
        match device {
            Device::Camera => self.devices.camera = None,
            Device::Microphone => self.devices.microphone = None,
            Device::Midi => self.switches.learning = None,
            Device::Speaker => {}
        }
    }

    /// Obeys the controllers. Returns what to tell the user, or `None` if nothing has happened.
    pub fn update(&mut self, session: &mut Session) -> Option<Vec<Result<String>>> {
        let mut signals: Vec<Signal> = self.signals.try_iter().take(QUEUED_SIGNALS).collect();
        if let Some(reason) = self.devices.camera.as_mut().and_then(Camera::failure) {
            signals.push(Signal::Failed(Device::Camera, reason));
        }
        // The camera sends no signal for a new picture.
        if signals.is_empty() && self.devices.camera.is_none() {
            return None;
        }
        Some(signals.into_iter().filter_map(|signal| self.obey(signal, session).transpose()).collect())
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
            Signal::Midi(message) => self.midi_edits(&message, session.parameter_store()),
            Signal::Osc(message) => self.osc_edits(message, session.parameter_store())?,
        };
        if edits.is_empty() {
            return Ok(None);
        }
        if self.moved_at.is_none_or(|moved_at| moved_at.elapsed() > GESTURE) {
            session.edit(Edit::EndGesture)?;
        }
        self.moved_at = Some(Instant::now());
        let mut notice = None;
        for edit in edits {
            notice = session.edit(edit)?;
        }
        Ok(notice)
    }

    fn osc_edits(&mut self, message: Result<rosc::OscMessage>, store: &ParameterStore) -> Result<Vec<Edit>> {
        match message.and_then(|message| osc::edit(&message, store, self.switches.fade)) {
            Ok(edit) => Ok(vec![edit]),
            Err(_) if self.complained_at.is_some_and(|at| at.elapsed() < COMPLAIN_EVERY) => Ok(Vec::new()),
            Err(error) => {
                self.complained_at = Some(Instant::now());
                Err(error)
            }
        }
    }

    fn midi_edits(&mut self, message: &[u8], store: &ParameterStore) -> Vec<Edit> {
        match (message, store.effect()) {
            // This is a control change, whose status byte holds the channel.
            (&[status @ 0xb0..=0xbf, number @ ..=127, value @ ..=127], Some(effect)) => {
                let controller = Controller { number, channel: Some(status - 0xb0 + 1) };
                match self.switches.learning.take() {
                    Some(LearnTarget { parameter, component }) => {
                        vec![Edit::Learn(parameter, component, Some(controller))]
                    }
                    None => store.user_values().turn(effect, store.values(), controller, f64::from(value) / 127.0),
                }
            }
            // This is a program change, whose number devices count from 1.
            (&[0xc0..=0xcf, program], _) => {
                let preset = store.numbered_preset(usize::from(program) + 1);
                preset.map(|preset| Edit::Recall(preset, self.switches.fade)).into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    /// Gives the effect the newest of the camera and the microphone. Call it before each frame.
    pub fn feed_inputs(&self, session: &Session) {
        if let Some(program) = session.program() {
            program.plug(&self.devices);
        }
    }

    /// Makes the speaker follow the clock.
    pub fn play_sound(&mut self, session: &Session, clock: &Clock, now: Instant) {
        let sound = session.program().and_then(|program| program.sound()).filter(|sound| sound.is_track());
        let sound = sound.filter(|_| self.switches.is_on(Device::Speaker) && !clock.is_paused());
        *self.playback.lock() = sound.map(|sound| PlaybackPosition {
            sound: sound.clone(),
            time: clock.time_at(now),
            at: now,
            speed: clock.speed(),
        });
        if sound.is_some() {
            let open = || hardware::speaker(self.playback.clone(), self.sender.clone());
            self.connections.entry(Device::Speaker).or_insert_with(open);
        }
    }
}
