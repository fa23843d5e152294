//! Giving a slot a file: from its row in the panel, or by a drop on the window.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Key, Rect, Sense, TextEdit, Ui, vec2};

use super::theme::{self, GAP, ROW, muted, named};
use super::{Command, Thumbnails, controls};
use crate::dialect;
use crate::effect::{Origin, Slot, SlotKind};
use crate::files::disk;
use crate::params::{Edit, ParameterStore};
use crate::source::folder;

const THUMBNAIL: f32 = 2.0 * ROW;

pub fn height(slot: &Slot) -> f32 {
    if matches!(slot.kind, SlotKind::Texture { .. }) { THUMBNAIL } else { ROW }
}

pub fn describe(slot: &Slot, swapped: Option<&Origin>) -> String {
    let empty = if matches!(slot.kind, SlotKind::Backdrop | SlotKind::Sound) { "none" } else { "drawn here" };
    swapped.or(slot.default.as_ref()).map_or_else(|| empty.into(), Origin::label)
}

/// Returns the file or the built-in word that was chosen.
pub fn control(
    ui: &mut Ui,
    name: &str,
    slot: &Slot,
    near: &Path,
    swapped: Option<&Origin>,
    thumbnails: &Thumbnails,
) -> Option<PathBuf> {
    let thumbnail = thumbnails.get(name);
    ui.horizontal_top(|ui| {
        if matches!(slot.kind, SlotKind::Texture { .. }) {
            let response = ui.allocate_response(egui::Vec2::splat(THUMBNAIL), Sense::hover());
            ui.painter().rect_filled(response.rect, 3, theme::WELL);
            if let Some(&(texture, [width, height])) = thumbnail {
                let shape = vec2(width as f32, height as f32) / width.max(height) as f32;
                egui::Image::new((texture, shape))
                    .corner_radius(3)
                    .paint_at(ui, Rect::from_center_size(response.rect.center(), shape * THUMBNAIL));
                response.on_hover_ui(|ui| _ = ui.image((texture, shape * 192.0)));
            }
        }
        ui.vertical(|ui| {
            let list = controls::drop_down(ui, name)
                .selected_text(describe(slot, swapped))
                .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
            let files_id = ui.scope_id().with("files");
            let list = list.show_ui(ui, |ui| choices(ui, files_id, slot, near));
            if named(list.response, name).clicked() {
                ui.data_mut(|data| data.remove::<Arc<[PathBuf]>>(files_id));
            }
            if let Some((_, [width, height])) = thumbnail {
                ui.add_space(2.0 - GAP);
                ui.label(muted(format!("{width} × {height}")));
            }
            list.inner.flatten()
        })
        .inner
    })
    .inner
}

fn choices(ui: &mut Ui, files_id: egui::Id, slot: &Slot, near: &Path) -> Option<PathBuf> {
    let near = if near.as_os_str().is_empty() { Path::new(".") } else { near };
    let files = ui.data_mut(|data| {
        data.get_temp_mut_or_insert_with::<Arc<[PathBuf]>>(files_id, || {
            folder::files_in(near, 2, |path| slot.kind.takes(path)).into()
        })
        .clone()
    });
    ui.set_min_width(230.0);
    let text_id = files_id.with("typed");
    let mut typed: String = ui.data(|data| data.get_temp(text_id)).unwrap_or_default();
    let field = named(
        ui.add(TextEdit::singleline(&mut typed).hint_text("Type a path, or drop a file").desired_width(220.0)),
        "Path",
    );
    let mut chosen =
        (field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !typed.trim().is_empty())
            .then(|| PathBuf::from(typed.trim()));
    // Or the letters of a path would act as the window's keys.
    if chosen.is_none() && ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    ui.data_mut(|data| data.insert_temp(text_id, typed));
    let builtins = slot.kind.builtins().iter().map(Path::new);
    for choice in builtins.chain(files.iter().take(200).map(PathBuf::as_path)) {
        if ui.selectable_label(false, choice.strip_prefix(near).unwrap_or(choice).to_string_lossy()).clicked() {
            chosen = Some(choice.to_owned());
        }
    }
    chosen.inspect(|_| ui.close())
}

/// A dropped file. Not every system says where it landed, so where several slots could take it, the user is asked.
#[derive(Default)]
pub struct Drop(Option<PathBuf>);

impl Drop {
    pub fn show(&mut self, ui: &Ui, picture: Rect, parameter_store: &ParameterStore, commands: &mut Vec<Command>) {
        let dropped = ui.input(|input| input.raw.dropped_files.last().map(|file| file.path().to_owned()));
        let Some(path) = dropped.or(self.0.take()) else { return };
        let slots = parameter_store.effect().into_iter().flat_map(|effect| &effect.slots);
        let mut takers: Vec<_> =
            slots.filter(|(_, slot)| slot.kind.takes(&path) && !disk::has_ending(&path, "wgsl")).collect();
        if takers.iter().any(|(_, slot)| !slot.hidden) {
            takers.retain(|(_, slot)| !slot.hidden);
        }
        let give = |name: &String| Command::Edit(Edit::SetFile(name.clone(), path.clone()));
        match takers[..] {
            [] if disk::has_ending(&path, "json") && !disk::read(&path).is_ok_and(|file| dialect::is_export(&file)) => {
                commands.push(Command::Edit(Edit::LoadPreset(path)))
            }
            [] => commands.push(Command::Open(path)),
            [(name, _)] => commands.push(give(name)),
            _ => {
                let question =
                    egui::Modal::new(egui::Id::unique("drop")).frame(theme::card(theme::LINE)).show(ui.ctx(), |ui| {
                        ui.label(format!("Use {} as", theme::head(&Origin::File(path.clone()).label(), 60)));
                        egui::ScrollArea::vertical()
                            .max_height(picture.height() * 0.7)
                            .show(ui, |ui| {
                                let title = |name: &str, slot: &Slot| {
                                    if slot.kind == SlotKind::Backdrop {
                                        "the backdrop".to_owned()
                                    } else {
                                        name.to_owned()
                                    }
                                };
                                let clicked = takers.iter().filter(|(name, slot)| {
                                    ui.add(egui::Button::new(title(name, slot)).min_size(vec2(240.0, ROW))).clicked()
                                });
                                clicked.fold(None, |_, (name, _)| Some(give(name)))
                            })
                            .inner
                    });
                self.0 = (question.inner.is_none() && !question.should_close()).then_some(path);
                commands.extend(question.inner);
            }
        }
    }
}
