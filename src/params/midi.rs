//! Describes MIDI controllers, as the state file keeps them.

use serde::{Deserialize, Serialize};

/// A knob or a fader.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Controller {
    pub number: u8,
    /// Channels count from 1 to 16. Without one, the controller is heard on every channel.
    pub channel: Option<u8>,
}

impl std::fmt::Display for Controller {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "CC {}", self.number)?;
        self.channel.map_or(Ok(()), |channel| write!(f, " on channel {channel}"))
    }
}

/// A controller that the user has given one component of a parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Learnt {
    pub parameter: String,
    pub component: usize,
    #[serde(flatten)]
    pub controller: Controller,
}

impl Learnt {
    pub fn moves(&self, parameter: &str, component: usize) -> bool {
        self.parameter == parameter && self.component == component
    }
}
