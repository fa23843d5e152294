//! Which MIDI controller moves which value.

use serde::{Deserialize, Serialize};

use super::store::Edit;
use super::user_values::{UserValues, Values};
use crate::effect::{Effect, Parameter};

/// A knob or a fader.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Controller {
    pub number: u8,
    /// From 1 to 16. `None` is any.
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

impl UserValues {
    pub fn has_learnt(&self) -> bool {
        !self.learnt.is_empty()
    }

    pub fn learnt(&self, parameter: &Parameter, component: usize) -> Option<Controller> {
        let is_its = |learnt: &&Learnt| learnt.parameter == parameter.name && learnt.component == component;
        self.learnt.iter().find(is_its).map(|learnt| learnt.controller)
    }

    /// What was learnt, or else what `@midi` says, unless that controller has been learnt for something else.
    pub fn controller(&self, parameter: &Parameter, component: usize) -> Option<Controller> {
        let written = parameter.midi.and_then(|first| u8::try_from(usize::from(first) + component).ok());
        let written = written.filter(|&number| self.learnt.iter().all(|learnt| learnt.controller.number != number));
        self.learnt(parameter, component).or(written.map(|number| Controller { number, channel: None }))
    }

    /// A controller moves one value, and a value has one controller. `None` forgets it.
    pub(super) fn learn(&mut self, parameter: String, component: usize, controller: Option<Controller>) {
        self.learnt.retain(|learnt| {
            Some(learnt.controller) != controller && (&learnt.parameter, learnt.component) != (&parameter, component)
        });
        self.learnt.extend(controller.map(|controller| Learnt { parameter, component, controller }));
    }

    /// The edits for `moved` going to `position`, from 0 to 1.
    pub fn turn(&self, effect: &Effect, values: &Values, moved: Controller, position: f64) -> Vec<Edit> {
        let is_moved = |own: Controller| own == moved || own == Controller { channel: None, ..moved };
        let edit = |parameter: &Parameter| {
            let component = (0..parameter.shape.components())
                .find(|&component| self.controller(parameter, component).is_some_and(is_moved))?;
            let mut components = values.of(parameter).to_vec();
            components[component] = values.along(parameter, position);
            Some(Edit::Set(parameter.name.clone(), components))
        };
        effect.parameters.values().filter_map(edit).collect()
    }
}
