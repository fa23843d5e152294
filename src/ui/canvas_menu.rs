//! This module shows the controls that choose the canvas: its size or shape, and whether it is transparent.

use egui::Ui;

use super::command::Command;
use super::picture_layout::PictureLayout;
use crate::effect::{Canvas, CanvasShape, Effect};
use crate::panel::icons::{self, Icon};
use crate::panel::number;
use crate::panel::style::{muted, named};
use crate::params::Edit;

const ASPECTS: [[u32; 2]; 5] = [[16, 9], [4, 3], [1, 1], [9, 16], [21, 9]];
const SIZES: [[u32; 2]; 4] = [[320, 180], [256, 256], [512, 512], [1920, 1080]];

pub fn show(ui: &mut Ui, effect: &Effect, layout: &PictureLayout, commands: &mut Vec<Command>) {
    let mut canvas = layout.canvas;
    let written = effect.scene.canvas.unwrap_or_default();
    ui.label(muted("Canvas"));
    ui.horizontal(|ui| {
        kind_buttons(ui, &mut canvas.shape, written.shape, layout.full_size);
        if canvas.to_settings() != written.to_settings()
            && icons::button(ui, Icon::Reset, "Reset the canvas", "Go back to what the file says").clicked()
        {
            canvas = written;
        }
    });
    match &mut canvas.shape {
        CanvasShape::Free => {}
        CanvasShape::Aspect(aspect) => _ = ui.horizontal(|ui| aspect_fields(ui, aspect)),
        CanvasShape::Size(size) => canvas.shape = size_fields(ui, *size, false),
        CanvasShape::Pixelated(size) => canvas.shape = size_fields(ui, *size, true),
    }
    ui.checkbox(&mut canvas.is_transparent, "Transparent")
        .on_hover_text("Shows a chequer behind the picture, as an export with alpha would look");

    let settings = Canvas::SETTINGS.into_iter().zip(canvas.to_settings()).zip(layout.canvas.to_settings());
    let changed = settings.filter(|((_, new), old)| new != old);
    commands.extend(changed.map(|((name, new), _)| Command::Edit(Edit::Set(name.into(), new))));
}

/// A kind of shape starts as the file has it, or else as the picture is now.
fn kind_buttons(ui: &mut Ui, shape: &mut CanvasShape, written: CanvasShape, size: [u32; 2]) {
    let kind_of = |shape: CanvasShape| match shape {
        CanvasShape::Free => "Fill",
        CanvasShape::Aspect(_) => "Aspect",
        CanvasShape::Size(_) | CanvasShape::Pixelated(_) => "Size",
    };
    let kinds = [
        (CanvasShape::Free, "The picture fills the window"),
        (CanvasShape::Aspect(ratio(size)), "The picture keeps its shape, and grows with the window"),
        (CanvasShape::Size(size), "The picture has the same pixels in any window"),
    ];
    for (start, hint) in kinds {
        let kind = kind_of(start);
        let is_chosen = kind_of(*shape) == kind;
        if ui.selectable_label(is_chosen, kind).on_hover_text(hint).clicked() && !is_chosen {
            *shape = if kind_of(written) == kind { written } else { start };
        }
    }
}

fn ratio([width, height]: [u32; 2]) -> f64 {
    f64::from(width) / f64::from(height)
}

fn aspect_fields(ui: &mut Ui, aspect: &mut f64) {
    named(ui.add(number::field(ui.ctx(), aspect).speed(0.005).range(Canvas::ASPECTS)), "Canvas aspect");
    for sides @ [width, height] in ASPECTS {
        if ui.selectable_label((*aspect - ratio(sides)).abs() < 1e-3, format!("{width}:{height}")).clicked() {
            *aspect = ratio(sides);
        }
    }
}

fn size_fields(ui: &mut Ui, mut size: [u32; 2], mut is_pixelated: bool) -> CanvasShape {
    ui.horizontal(|ui| {
        let side_field = |ui: &mut Ui, side: &mut u32, name| {
            named(ui.add(number::drag(ui.ctx(), side).range(Canvas::SIDES).update_while_editing(false)), name);
        };
        side_field(ui, &mut size[0], "Canvas width");
        ui.label(muted("×"));
        side_field(ui, &mut size[1], "Canvas height");
        ui.checkbox(&mut is_pixelated, "Pixelated").on_hover_text("Enlarges by whole steps, with sharp pixels");
    });
    ui.horizontal(|ui| {
        for usual @ [width, height] in SIZES {
            ui.selectable_value(&mut size, usual, format!("{width} × {height}"));
        }
    });
    if is_pixelated { CanvasShape::Pixelated(size) } else { CanvasShape::Size(size) }
}
