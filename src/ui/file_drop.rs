//! This module decides what a file that is dropped on the window is for.

use std::path::{Path, PathBuf};

use egui::{Button, Id, Modal, Rect, ScrollArea, Ui, vec2};

use super::command::Command;
use super::theme::{self, ROW};
use crate::dialect;
use crate::effect::{Slot, SlotKind, SlotSource};
use crate::files::disk;
use crate::panel::style::shorten;
use crate::params::{Edit, ParameterStore};

/// Not every system says where a file landed, so where several slots could take it, the user is asked.
#[derive(Default)]
pub struct FileDrop {
    /// This file is waiting for the user's answer.
    pending: Option<PathBuf>,
}

impl FileDrop {
    pub fn show(&mut self, ui: &Ui, picture: Rect, store: &ParameterStore, commands: &mut Vec<Command>) {
        let dropped = ui.input(|input| input.raw.dropped_files.last().map(|file| file.path().to_owned()));
        let Some(path) = dropped.or(self.pending.take()) else { return };
        let slots = slots_that_take(store, &path);
        match slots[..] {
            [] if is_preset(&path) => commands.push(Command::Edit(Edit::LoadPreset(path))),
            [] => commands.push(Command::Open(path)),
            [(name, _)] => commands.push(Command::Edit(Edit::SetFile(name.clone(), path))),
            _ => {
                let modal = Modal::new(Id::unique("drop")).frame(theme::card(theme::LINE));
                let answer = modal.show(ui.ctx(), |ui| ask_for_slot(ui, &path, &slots, picture.height() * 0.7));
                match answer.inner {
                    Some(name) => commands.push(Command::Edit(Edit::SetFile(name.clone(), path))),
                    None if answer.should_close() => {}
                    None => self.pending = Some(path),
                }
            }
        }
    }
}

/// Hidden slots count only if no other slot takes the file. A `.wgsl` file is always opened as the effect.
fn slots_that_take<'a>(store: &'a ParameterStore, path: &Path) -> Vec<(&'a String, &'a Slot)> {
    let slots = store.effect().into_iter().flat_map(|effect| &effect.slots);
    let mut takers: Vec<_> =
        slots.filter(|(_, slot)| slot.kind.takes(path) && !disk::has_ending(path, "wgsl")).collect();
    if takers.iter().any(|(_, slot)| !slot.hidden) {
        takers.retain(|(_, slot)| !slot.hidden);
    }
    takers
}

/// Other tools export their shaders as JSON too.
fn is_preset(path: &Path) -> bool {
    dialect::Material::is_named(path)
        || disk::has_ending(path, "json") && !disk::read(path).is_ok_and(|file| dialect::is_export(&file))
}

/// Returns the name of the slot that was clicked.
fn ask_for_slot<'a>(ui: &mut Ui, path: &Path, slots: &[(&'a String, &Slot)], height: f32) -> Option<&'a String> {
    ui.label(format!("Use {} as", shorten(&SlotSource::File(path.to_owned()).label(), 60)));
    let mut chosen = None;
    ScrollArea::vertical().max_height(height).show(ui, |ui| {
        for &(name, slot) in slots {
            let title = if slot.kind == SlotKind::Backdrop { "the backdrop" } else { name };
            if ui.add(Button::new(title).min_size(vec2(240.0, ROW))).clicked() {
                chosen = Some(name);
            }
        }
    });
    chosen
}
