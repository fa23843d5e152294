//! The panel's controls for playing live: blending, fading, chance, and the inputs.

use std::path::PathBuf;
use std::time::Duration;

use egui::{Slider, Ui};

use super::number;
use super::theme::{self, GAP, muted, named};
use super::{Command, DeskCommand, View, controls, parameters};
use crate::controllers::{Device, LONGEST_FADE};
use crate::files::disk;
use crate::params::Edit;

const LABEL_WIDTH: f32 = 44.0;

#[derive(Default)]
pub struct Perform {
    /// Those that the user chose; `None` inside is the defaults.
    ends: [Option<Option<PathBuf>>; 2],
    share: f64,
}

impl Perform {
    pub fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let (desk, mut parameters) =
            (view.desk, view.parameter_store.effect().into_iter().flat_map(|effect| effect.parameters.values()));
        let wanted = [desk.wants_camera, desk.wants_microphone, parameters.any(|parameter| parameter.midi.is_some())];
        let inputs = [(Device::Camera, "Camera"), (Device::Microphone, "Microphone"), (Device::Midi, "MIDI")];
        let is_on = |device| desk.switches.is_on(device);
        // An input that is on is never out of sight by default.
        let starts_open = wanted.contains(&true) || is_on(Device::Camera) || is_on(Device::Microphone);
        if !parameters::heading(ui, egui::Id::unique("perform"), "Perform", 0.0, None, starts_open, || false) {
            return;
        }
        if !view.parameter_store.presets().is_empty() {
            self.blend(ui, view, commands);
        }
        row(ui, "Fade", |ui| {
            let mut seconds = desk.switches.fade.as_secs_f64();
            let field =
                number::drag(ui.ctx(), &mut seconds).range(0.0..=LONGEST_FADE).speed(0.02).max_decimals(2).suffix(" s");
            if named(ui.add_sized([58.0, theme::ROW], field), "Fade").changed() {
                commands.push(Command::Desk(DeskCommand::Fade(Duration::from_secs_f64(seconds))));
            }
            ui.label(muted("when keys 0 to 9 recall a preset"));
        });
        row(ui, "Inputs", |ui| {
            for ((device, name), wanted) in inputs.into_iter().zip(wanted) {
                let text = egui::RichText::new(name).color(if wanted && !is_on(device) {
                    theme::CHANGED
                } else {
                    theme::TEXT
                });
                let mut on = is_on(device);
                let hint =
                    if wanted { "This effect uses it once it is on." } else { "Nothing in this effect asks for it." };
                if ui.checkbox(&mut on, text).on_hover_text(hint).changed() {
                    commands.push(Command::Desk(DeskCommand::Switch(device, on)));
                }
            }
        });
        if let Some(address) = desk.switches.osc {
            row(ui, "OSC", |ui| _ = ui.label(muted(format!("{address}   /shaderlive/<name>"))));
        }
    }

    fn blend(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let choices: Vec<_> = (0..).map_while(|number| view.parameter_store.numbered_preset(number)).collect();
        let name = |index: usize| choices[index].as_deref().map_or_else(|| "Defaults".to_owned(), disk::stem);
        let mut ends =
            [0, 1].map(|end| choices.iter().position(|choice| self.ends[end].as_ref() == Some(choice)).unwrap_or(end));
        row(ui, "Blend", |ui| {
            let size = egui::vec2((ui.available_width() - GAP) / 2.0, theme::ROW);
            for (end, title) in ends.iter_mut().zip(["Blend from", "Blend to"]) {
                let list = |ui: &mut Ui| controls::drop_down(ui, title).show_index(ui, end, choices.len(), name);
                named(ui.allocate_ui(size, list).inner, title);
            }
        });
        let moved = row(ui, "", |ui| {
            ui.spacing_mut().slider_width = ui.available_width();
            named(ui.add(Slider::new(&mut self.share, 0.0..=1.0).show_value(false).smart_aim(false)), "Blend").changed()
        });
        let ends = ends.map(|index| choices[index].clone());
        commands.extend(moved.then(|| Command::Edit(Edit::Blend(ends.clone(), self.share))));
        self.ends = ends.map(Some);
    }
}

fn row<T>(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui) -> T) -> T {
    ui.horizontal(|ui| {
        ui.add_space(parameters::INDENT);
        let left = ui.cursor().left();
        ui.label(title);
        ui.add_space((left + LABEL_WIDTH + GAP - ui.cursor().left()).max(0.0));
        contents(ui)
    })
    .inner
}
