//! The pointer over the picture: it is the shader's `mouse`, or it moves the camera.

use egui::{PointerButton, Rect, Sense, Ui};

use super::Command;
use crate::effect::Fill;
use crate::params::{Camera, Mouse, ParameterStore};

#[derive(Default)]
pub struct Pointer {
    pub mouse: Mouse,
}

impl Pointer {
    /// Only what happens over the picture itself counts: the panel keeps its own input.
    pub fn follow(&mut self, ui: &Ui, picture: Rect, parameter_store: &ParameterStore, commands: &mut Vec<Command>) {
        let response = ui.interact(picture, ui.scope_id().with("picture"), Sense::DRAG);
        let (pointer, modifiers, scroll) =
            ui.input(|input| (input.pointer.clone(), input.modifiers, input.smooth_scroll_delta.y));
        let moves_camera = parameter_store.effect().is_some_and(|effect| {
            let reads_mouse = |layer: &&crate::effect::Effect| {
                layer.fields().any(|field| matches!(field.fill, Fill::Builtin(builtin) if builtin.is_pointer()))
            };
            effect.scene.camera.is_some() && (modifiers.alt || !effect.layers().iter().any(reads_mouse))
        });
        if moves_camera {
            let drag = glam::Vec2::from(<[f32; 2]>::from(response.drag_delta() / picture.height()));
            let zoom = if response.hovered() { (-scroll / 400.0).exp() } else { 1.0 };
            let orbits = response.dragged_by(PointerButton::Primary) && !modifiers.shift;
            if drag != glam::Vec2::ZERO || zoom != 1.0 {
                let (orbit, pan) = if orbits { (drag, glam::Vec2::ZERO) } else { (glam::Vec2::ZERO, drag) };
                commands.extend(Camera::of(parameter_store.values()).moved(orbit, pan, zoom).map(Command::Edit));
            }
            (self.mouse.down, self.mouse.drag.button) = (false, 0);
            return;
        }
        let in_picture = |point: egui::Pos2| {
            <[f32; 2]>::from((point - picture.min) * ui.pixels_per_point())
                .map(|at| f64::from(at * 64.0).round() / 64.0)
        };
        let down = response.is_pointer_button_down_on() && pointer.primary_down();
        let position = pointer.latest_pos().filter(|_| down || response.hovered() && !pointer.any_down());
        self.mouse.position = position.map(in_picture).or(self.mouse.position);
        // A click that starts and ends between two frames still counts as down for one.
        self.mouse.down = down || response.hovered() && pointer.primary_pressed();
        if self.mouse.down {
            self.mouse.press = pointer.press_origin().or(position).map(in_picture);
        }
        let is_held = |button| response.is_pointer_button_down_on() && pointer.button_down(button);
        let held = [self.mouse.down, is_held(PointerButton::Middle), is_held(PointerButton::Secondary)];
        let drag = &mut self.mouse.drag;
        drag.button = held.iter().position(|&held| held).map_or(0, |index| index as u8 + 1);
        if let Some(now) = pointer.latest_pos().filter(|_| drag.button > 0) {
            drag.ends = Some([pointer.press_origin().unwrap_or(now), now].map(in_picture));
        }
        if response.hovered() {
            drag.wheel += f64::from(scroll / ui.options(|options| options.input_options.line_scroll_speed));
        }
    }
}
