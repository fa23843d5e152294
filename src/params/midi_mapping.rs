//! Decides which MIDI controller moves which value.

use super::edit::Edit;
use super::midi::Controller;
use super::user_values::UserValues;
use super::values::Values;
use crate::effect::{Effect, Parameter};

impl UserValues {
    pub fn learnt(&self, parameter: &Parameter, component: usize) -> Option<Controller> {
        self.learnt.iter().find(|learnt| learnt.moves(&parameter.name, component)).map(|learnt| learnt.controller)
    }

    /// Returns the learnt controller, or else that of `@midi`, unless that has been learnt for something else.
    pub fn controller(&self, parameter: &Parameter, component: usize) -> Option<Controller> {
        let written = parameter.midi.and_then(|first| u8::try_from(usize::from(first) + component).ok());
        let written = written.filter(|&number| self.learnt.iter().all(|learnt| learnt.controller.number != number));
        self.learnt(parameter, component).or(written.map(|number| Controller { number, channel: None }))
    }

    /// Returns the edits that follow when the controller `moved` goes to `position`, which is from 0 to 1.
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
