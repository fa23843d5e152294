//! This module shows the side panel's controls for playing live: blending, fading, and the inputs.

use std::path::PathBuf;
use std::time::Duration;

use egui::{RichText, Slider, Ui};

use super::command::{Command, ControllerCommand};
use super::theme;
use super::view::View;
use crate::controllers::{Device, LONGEST_FADE};
use crate::files::disk;
use crate::panel::heading::{Folding, Heading, INDENT};
use crate::panel::style::{GAP, muted, named};
use crate::panel::{controls, number};
use crate::params::Edit;

const LABEL_WIDTH: f32 = 44.0;

#[derive(Default)]
pub struct Perform {
    /// The blend runs between these presets, once its controls have been shown. An end with no file is the defaults.
    ends: Option<[Option<PathBuf>; 2]>,
    share: f64,
}

struct InputSwitch {
    device: Device,
    title: &'static str,
    /// The effect would use this input if it were on.
    is_wanted: bool,
}

impl Perform {
    pub fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let controllers = view.controllers;
        let switches = &controllers.switches;
        let effect = view.parameter_store.effect();
        let wants_midi =
            effect.is_some_and(|effect| effect.parameters.values().any(|parameter| parameter.midi.is_some()));
        let inputs = [
            InputSwitch { device: Device::Camera, title: "Camera", is_wanted: controllers.wants_camera },
            InputSwitch { device: Device::Microphone, title: "Microphone", is_wanted: controllers.wants_microphone },
            InputSwitch { device: Device::Midi, title: "MIDI", is_wanted: wants_midi },
        ];
        // A camera or a microphone that is on is never out of sight by default.
        let starts_open = inputs.iter().any(|input| input.is_wanted)
            || switches.is_on(Device::Camera)
            || switches.is_on(Device::Microphone);
        let folding = if starts_open { Folding::StartsOpen } else { Folding::StartsClosed };
        let heading = Heading { id: egui::Id::unique("perform"), title: "Perform", indent: 0.0, folding };
        if !heading.show(ui, || false) {
            return;
        }
        if !view.parameter_store.presets().is_empty() {
            self.blend(ui, view, commands);
        }
        row(ui, "Fade", |ui| fade_field(ui, switches.fade, commands));
        row(ui, "Inputs", |ui| {
            for input in &inputs {
                input.show(ui, switches.is_on(input.device), commands);
            }
        });
        if let Some(address) = switches.osc {
            row(ui, "OSC", |ui| ui.label(muted(format!("{address}   /shaderlive/<name>"))));
        }
    }

    fn blend(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let choices: Vec<_> = (0..).map_while(|number| view.parameter_store.numbered_preset(number)).collect();
        let name = |index: usize| choices[index].as_deref().map_or_else(|| "Defaults".to_owned(), disk::stem);
        let index_of_end =
            |end: usize| choices.iter().position(|choice| Some(choice) == self.ends.as_ref().map(|ends| &ends[end]));
        // Until the user chooses, the blend runs from the defaults to the first preset.
        let mut indices = [0, 1].map(|end| index_of_end(end).unwrap_or(end));
        row(ui, "Blend", |ui| {
            let size = egui::vec2((ui.available_width() - GAP) / 2.0, theme::ROW);
            for (index, title) in indices.iter_mut().zip(["Blend from", "Blend to"]) {
                let list = |ui: &mut Ui| controls::drop_down(ui, title).show_index(ui, index, choices.len(), name);
                named(ui.allocate_ui(size, list).inner, title);
            }
        });
        let slider = row(ui, "", |ui| {
            ui.spacing_mut().slider_width = ui.available_width();
            named(ui.add(Slider::new(&mut self.share, 0.0..=1.0).show_value(false).smart_aim(false)), "Blend")
        });
        let ends = indices.map(|index| choices[index].clone());
        if slider.changed() {
            commands.push(Command::Edit(Edit::Blend(ends.clone(), self.share)));
        }
        self.ends = Some(ends);
    }
}

impl InputSwitch {
    fn show(&self, ui: &mut Ui, mut is_on: bool, commands: &mut Vec<Command>) {
        let color = if self.is_wanted && !is_on { theme::CHANGED } else { theme::TEXT };
        let hint =
            if self.is_wanted { "This effect uses it once it is on." } else { "Nothing in this effect asks for it." };
        if ui.checkbox(&mut is_on, RichText::new(self.title).color(color)).on_hover_text(hint).changed() {
            commands.push(Command::Controller(ControllerCommand::Switch(self.device, is_on)));
        }
    }
}

fn fade_field(ui: &mut Ui, fade: Duration, commands: &mut Vec<Command>) {
    let mut seconds = fade.as_secs_f64();
    let field = number::drag(ui.ctx(), &mut seconds).range(0.0..=LONGEST_FADE).speed(0.02).max_decimals(2).suffix(" s");
    if named(ui.add_sized([58.0, theme::ROW], field), "Fade").changed() {
        commands.push(Command::Controller(ControllerCommand::SetFade(Duration::from_secs_f64(seconds))));
    }
    ui.label(muted("when keys 0 to 9 recall a preset"));
}

fn row<T>(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui) -> T) -> T {
    ui.horizontal(|ui| {
        ui.add_space(INDENT);
        let left = ui.cursor().left();
        ui.label(title);
        ui.add_space((left + LABEL_WIDTH + GAP - ui.cursor().left()).max(0.0));
        contents(ui)
    })
    .inner
}
