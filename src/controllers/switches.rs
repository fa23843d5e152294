//! This module holds the user's choices about devices and controllers.

use std::net::SocketAddr;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Device {
    Camera,
    Microphone,
    Midi,
    Speaker,
}

impl std::fmt::Display for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Camera => "the camera",
            Self::Microphone => "the microphone",
            Self::Midi => "MIDI",
            Self::Speaker => "the speaker",
        })
    }
}

/// This is one component of a parameter, which a MIDI controller can be given to.
#[derive(Clone, Debug, PartialEq)]
pub struct LearnTarget {
    pub parameter: String,
    pub component: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Switches {
    devices_on: Vec<Device>,
    /// The next MIDI controller to move is given to this target.
    pub learning: Option<LearnTarget>,
    /// A recalled preset takes this long to arrive.
    pub fade: Duration,
    pub osc: Option<SocketAddr>,
}

impl Default for Switches {
    fn default() -> Self {
        Self { devices_on: vec![Device::Speaker], learning: None, fade: Duration::from_secs(1), osc: None }
    }
}

impl Switches {
    pub fn is_on(&self, device: Device) -> bool {
        self.devices_on.contains(&device)
    }

    pub(super) fn set(&mut self, device: Device, is_on: bool) {
        self.devices_on.retain(|&other| other != device);
        if is_on {
            self.devices_on.push(device);
        }
    }
}
