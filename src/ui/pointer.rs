//! This module follows the pointer over the picture, where it is the shader's `mouse` or moves the camera.

use egui::{PointerButton, Rect, Response, Sense, Ui};
use glam::Vec2;

use super::command::Command;
use super::picture_layout::PictureLayout;
use crate::params::{Camera, Mouse, ParameterStore};

#[derive(Default)]
pub struct Pointer {
    pub mouse: Mouse,
}

impl Pointer {
    /// The camera is moved anywhere in the `area` that the panels leave. The shader's pointer stays out of the bars
    /// around the picture unless it is dragged there, and is in pixels of the picture's full size.
    pub fn follow(
        &mut self,
        ui: &Ui,
        area: Rect,
        layout: &PictureLayout,
        store: &ParameterStore,
        commands: &mut Vec<Command>,
    ) {
        let interact = |rect| ui.interact(rect, ui.scope_id().with("picture"), Sense::DRAG);
        let holds_alt = ui.input(|input| input.modifiers.alt);
        if store.effect().is_some_and(|effect| effect.scene.camera.is_some() && (holds_alt || !effect.reads_mouse())) {
            move_camera(ui, &interact(area), store, commands);
            self.mouse.down = false;
            self.mouse.drag.button = 0;
        } else {
            self.move_mouse(ui, &interact(layout.rect_in(area, ui.pixels_per_point())), area, layout);
        }
    }

    fn move_mouse(&mut self, ui: &Ui, response: &Response, area: Rect, layout: &PictureLayout) {
        let pointer = ui.input(|input| input.pointer.clone());
        // Positions are rounded to a 64th of a pixel.
        let to_pixels = |point: egui::Pos2| {
            let in_area = <[f32; 2]>::from((point - area.min) * ui.pixels_per_point()).map(f64::from);
            layout.viewport.to_picture(in_area, layout.full_size).map(|coordinate| (coordinate * 64.0).round() / 64.0)
        };
        let is_held = |button| response.is_pointer_button_down_on() && pointer.button_down(button);
        let is_down = is_held(PointerButton::Primary);
        let position = pointer.latest_pos().filter(|_| is_down || response.hovered() && !pointer.any_down());
        self.mouse.position = position.map(to_pixels).or(self.mouse.position);
        // A click that starts and ends between two frames still counts as down for one.
        self.mouse.down = is_down || response.hovered() && pointer.primary_pressed();
        if self.mouse.down {
            self.mouse.press = pointer.press_origin().or(position).map(to_pixels);
        }

        let drag = &mut self.mouse.drag;
        drag.button = if self.mouse.down {
            1
        } else if is_held(PointerButton::Middle) {
            2
        } else if is_held(PointerButton::Secondary) {
            3
        } else {
            0
        };
        if let Some(latest) = pointer.latest_pos().filter(|_| drag.button > 0) {
            drag.ends = Some([pointer.press_origin().unwrap_or(latest), latest].map(to_pixels));
        }
        if response.hovered() {
            drag.wheel += f64::from(scroll(ui) / ui.options(|options| options.input_options.line_scroll_speed));
        }
    }
}

fn scroll(ui: &Ui) -> f32 {
    ui.input(|input| input.smooth_scroll_delta.y)
}

fn move_camera(ui: &Ui, response: &Response, store: &ParameterStore, commands: &mut Vec<Command>) {
    let drag = Vec2::from(<[f32; 2]>::from(response.drag_delta() / response.rect.height()));
    let zoom = if response.hovered() { (-scroll(ui) / 400.0).exp() } else { 1.0 };
    if drag == Vec2::ZERO && zoom == 1.0 {
        return;
    }
    let orbits = response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift);
    let orbit = if orbits { drag } else { Vec2::ZERO };
    let pan = if orbits { Vec2::ZERO } else { drag };
    commands.extend(Camera::of(store.values()).moved(orbit, pan, zoom).map(Command::Edit));
}
