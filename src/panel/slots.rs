//! This module shows the control of a slot, which is a texture, mesh, sound or backdrop that takes a file, or a
//! model's animation.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Button, Id, Key, PopupCloseBehavior, Rect, Sense, TextEdit, TextureId, Ui, Vec2, vec2};

use super::controls;
use super::style::{GAP, Palette, muted, named, row_height, shorten};
use crate::assets::SlotModel;
use crate::effect::{Slot, SlotKind, SlotSource};
use crate::source::folder;

const ENLARGED_THUMBNAIL: f32 = 192.0;
/// The list offers files from this many levels of folders, starting with the effect's.
const SEARCH_DEPTH: usize = 2;
const MOST_FILES: usize = 200;
const MOST_ANIMATIONS: usize = 2000;
const LONGEST_NAME: usize = 60;

/// This is a small picture of a texture, as egui knows it.
#[derive(Clone, Copy, PartialEq)]
pub struct ThumbnailImage {
    pub texture: TextureId,
    /// This is the size in pixels of the texture that it shows.
    pub full_size: [u32; 2],
}

/// The key is the name of a slot, or of a pass or buffer in the inspector.
pub type Thumbnails = HashMap<String, ThumbnailImage>;

/// Names what a slot holds. `swapped` is the file that the user gave it, if any.
pub fn describe(slot: &Slot, swapped: Option<&SlotSource>) -> String {
    match swapped.or(slot.default.as_ref()) {
        Some(origin) => origin.label(),
        None if matches!(slot.kind, SlotKind::Backdrop | SlotKind::Sound | SlotKind::Animation) => "none".into(),
        None => "drawn here".into(),
    }
}

pub struct SlotControl<'a> {
    pub name: &'a str,
    pub slot: &'a Slot,
    /// This is the effect's folder, whose files the list offers.
    pub folder: &'a Path,
    pub swapped: Option<&'a SlotSource>,
    pub thumbnails: Option<&'a Thumbnails>,
    /// An animation's slot offers those of this model.
    pub model: Option<SlotModel<'a>>,
}

impl SlotControl<'_> {
    fn has_thumbnail(&self) -> bool {
        self.thumbnails.is_some() && matches!(self.slot.kind, SlotKind::Texture { .. })
    }

    pub fn height(&self, ui: &Ui) -> f32 {
        if self.has_thumbnail() { 2.0 * row_height(ui) } else { row_height(ui) }
    }

    /// Returns the file, the built-in word or the animation that was chosen.
    pub fn show(&self, ui: &mut Ui) -> Option<PathBuf> {
        if let Some(model) = self.model {
            return self.animations(ui, model);
        }
        let thumbnail = self.thumbnails.and_then(|thumbnails| thumbnails.get(self.name)).copied();
        let mut chosen = None;
        ui.horizontal_top(|ui| {
            if self.has_thumbnail() {
                show_thumbnail(ui, self.height(ui), thumbnail);
            }
            ui.vertical(|ui| {
                chosen = self.drop_down(ui);
                if let Some(ThumbnailImage { full_size: [width, height], .. }) = thumbnail {
                    ui.add_space(2.0 - GAP);
                    ui.label(muted(format!("{width} × {height}")));
                }
            });
        });
        chosen
    }

    fn animations(&self, ui: &mut Ui, model: SlotModel) -> Option<PathBuf> {
        let animations = &model.outline.animations;
        let playing = model.animation(self.name).map_or("none", |index| &animations[index]);
        let list = controls::drop_down(ui, self.name).selected_text(shorten(playing, LONGEST_NAME)).show_ui(ui, |ui| {
            let mut chosen = None;
            let timed = animations.iter().zip(&model.outline.animation_seconds).take(MOST_ANIMATIONS);
            // The length is what a `@loop` or a sprite sheet needs to join up.
            let rows = timed.map(|(name, seconds)| (name.as_str(), format!("{seconds:.3} s")));
            for (name, length) in std::iter::once(("none", String::new())).chain(rows) {
                let row = Button::selectable(name == playing, shorten(name, LONGEST_NAME)).right_text(muted(length));
                if named(ui.add(row), name).clicked() {
                    chosen = Some(name.into());
                }
            }
            chosen
        });
        named(list.response, self.name);
        list.inner.flatten()
    }

    fn drop_down(&self, ui: &mut Ui) -> Option<PathBuf> {
        let files_id = ui.scope_id().with("files");
        let list = controls::drop_down(ui, self.name)
            .selected_text(describe(self.slot, self.swapped))
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
            .show_ui(ui, |ui| self.choices(ui, files_id));
        // The folder is read again each time that the list opens.
        if named(list.response, self.name).clicked() {
            ui.data_mut(|data| data.remove::<Arc<[PathBuf]>>(files_id));
        }
        list.inner.flatten()
    }

    fn choices(&self, ui: &mut Ui, files_id: Id) -> Option<PathBuf> {
        let folder = if self.folder.as_os_str().is_empty() { Path::new(".") } else { self.folder };
        let list_files = || folder::files_in(folder, SEARCH_DEPTH, |path| self.slot.kind.takes(path)).into();
        let files: Arc<[PathBuf]> =
            ui.data_mut(|data| Arc::clone(data.get_temp_mut_or_insert_with(files_id, list_files)));
        ui.set_min_width(230.0);
        let mut chosen = self.path_field(ui, files_id.with("typed"));
        let builtins = self.slot.kind.builtins().iter().map(Path::new);
        for choice in builtins.chain(files.iter().take(MOST_FILES).map(PathBuf::as_path)) {
            if ui.selectable_label(false, choice.strip_prefix(folder).unwrap_or(choice).to_string_lossy()).clicked() {
                chosen = Some(choice.to_owned());
            }
        }
        if chosen.is_some() {
            ui.close();
        }
        chosen
    }

    /// Returns the path that was typed, once Enter is pressed.
    fn path_field(&self, ui: &mut Ui, text_id: Id) -> Option<PathBuf> {
        // Only our own window, which has the thumbnails, takes dropped files.
        let hint = if self.thumbnails.is_some() { "Type a path, or drop a file" } else { "Type a path" };
        let mut typed: String = ui.data(|data| data.get_temp(text_id)).unwrap_or_default();
        let field = named(ui.add(TextEdit::singleline(&mut typed).hint_text(hint).desired_width(220.0)), "Path");
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let path = (is_entered && !typed.trim().is_empty()).then(|| PathBuf::from(typed.trim()));
        // Without the focus, the letters of a path would act as the window's keys.
        if path.is_none() && ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        ui.data_mut(|data| data.insert_temp(text_id, typed));
        path
    }
}

fn show_thumbnail(ui: &mut Ui, side: f32, thumbnail: Option<ThumbnailImage>) {
    let response = ui.allocate_response(Vec2::splat(side), Sense::hover());
    ui.painter().rect_filled(response.rect, 3, Palette::of(ui).sunken);
    let Some(ThumbnailImage { texture, full_size: [width, height] }) = thumbnail else { return };
    let shape = vec2(width as f32, height as f32) / width.max(height) as f32;
    let fitted = Rect::from_center_size(response.rect.center(), shape * side);
    egui::Image::new((texture, shape)).corner_radius(3).paint_at(ui, fitted);
    response.on_hover_ui(|ui| {
        ui.image((texture, shape * ENLARGED_THUMBNAIL));
    });
}
