//! This module lets the pointer pick a pixel, zoom and pan. The effect does not see the pointer meanwhile.

use egui::{CursorIcon, PointerButton, Rect, Sense, Ui, Vec2};

use super::state::InspectorState;
use crate::ui::view::View;

const MOST_ZOOM: f32 = 256.0;

/// The pick and the centre of the view are fractions of the whole picture.
pub fn follow_pointer(ui: &Ui, picture: Rect, view: &View, state: &mut InspectorState) {
    let response = ui.interact(picture, ui.scope_id().with("picking"), Sense::CLICK | Sense::DRAG);
    let response = response.on_hover_cursor(CursorIcon::Crosshair);
    let size = Vec2::from(state.findings.readings.size.map(|side| side.max(1) as f32));
    let request = &mut state.inspection.request;
    let had_pick = request.pick.is_some();
    let mut center = Vec2::from(request.center);
    if let Some(position) = response.hover_pos().or(response.interact_pointer_pos()) {
        let offset = (position - picture.center()) / picture.size();
        let under_pointer = center + offset / request.zoom;
        if response.clicked() || response.dragged_by(PointerButton::Primary) {
            let texel = (under_pointer * size).floor().clamp(Vec2::ZERO, size - Vec2::splat(1.0));
            request.pick = Some(((texel + Vec2::splat(0.5)) / size).into());
        } else {
            let factor = (ui.input(|input| input.smooth_scroll_delta.y) / 200.0).exp();
            request.zoom = (request.zoom * factor).clamp(1.0, MOST_ZOOM);
            center = under_pointer - (offset + response.drag_delta() / picture.size()) / request.zoom;
        }
    }
    let edge = Vec2::splat(0.5 / request.zoom);
    let center = center.clamp(edge, Vec2::splat(1.0) - edge);
    // Rounding errors must not count as a new request.
    if (center - Vec2::from(request.center)).length() > 1e-6 {
        request.center = center.into();
    }
    if let Some(effect) = view.parameter_store.effect().filter(|_| !had_pick && request.pick.is_some()) {
        state.choose_pass(effect, state.inspection.pass);
    }
}
