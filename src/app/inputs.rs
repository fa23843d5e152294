//! This module connects the controllers to the application's options and to its interface.

use anyhow::Result;

use super::options::ControllerOptions;
use super::waker::Waker;
use crate::controllers::{Controllers, Device, Signal};
use crate::diagnostic;
use crate::live::Session;
use crate::ui::{ControllerCommand, ControllersView};

/// A device that cannot be turned on is reported in the window, and does not keep it from opening.
pub fn start(options: &ControllerOptions, waker: Waker) -> Result<Controllers> {
    let mut controllers = Controllers::new(move || waker());
    controllers.camera_name = options.camera_name.clone();
    if let Some(fade) = options.fade {
        controllers.switches.fade = fade;
    }
    if let Some(address) = options.osc {
        diagnostic::say(format_args!("listening for OSC on {}", controllers.listen(address)?));
    }
    for (device, is_on) in [
        (Device::Camera, options.camera),
        (Device::Microphone, options.microphone),
        (Device::Midi, options.midi),
        (Device::Speaker, !options.mute),
    ] {
        if let Err(error) = controllers.switch(device, is_on) {
            controllers.sender().send(Signal::Notice(Err(error)));
        }
    }
    Ok(controllers)
}

/// Call it when an effect opens. If the user has given that effect MIDI controllers, they need no turning on again.
pub fn enter_effect(controllers: &mut Controllers, session: &Session) -> Result<()> {
    controllers.switches.learning = None;
    if session.parameter_store().user_values().has_learnt() {
        controllers.switch(Device::Midi, true)?;
    }
    Ok(())
}

pub fn view(controllers: &Controllers, session: &Session) -> ControllersView {
    let videos = || session.program().into_iter().flat_map(|program| program.videos());
    ControllersView {
        switches: controllers.switches.clone(),
        wants_camera: videos().any(|video| video.is_camera()),
        wants_microphone: videos().any(|video| video.sound().is_some_and(|sound| sound.is_microphone())),
        has_track: session.program().and_then(|program| program.sound()).is_some_and(|sound| sound.is_track()),
    }
}

pub fn obey(controllers: &mut Controllers, command: ControllerCommand) -> Result<()> {
    match command {
        ControllerCommand::Switch(device, is_on) => controllers.switch(device, is_on)?,
        ControllerCommand::Learn(target) => {
            controllers.switch(Device::Midi, true)?;
            controllers.switches.learning = Some(target);
        }
        ControllerCommand::CancelLearning => controllers.switches.learning = None,
        ControllerCommand::SetFade(length) => controllers.switches.fade = length,
    }
    Ok(())
}
