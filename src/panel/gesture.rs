//! This module finds where a drag ends, so that all of its changes share one undo step.

use egui::Ui;

use crate::params::Edit;

#[derive(Default)]
pub struct Gesture {
    is_under_way: bool,
}

impl Gesture {
    /// Takes one frame's edits. Returns the edit that ends the undo step, once the pointer has let go.
    pub fn follow<'a>(&mut self, ui: &Ui, mut edits: impl Iterator<Item = &'a Edit>) -> Option<Edit> {
        self.is_under_way |= edits.any(|edit| matches!(edit, Edit::Set(..) | Edit::Keys(_) | Edit::Blend(..)));
        if !self.is_under_way || ui.input(|input| input.pointer.any_down() || input.is_scrolling()) {
            return None;
        }
        self.is_under_way = false;
        Some(Edit::EndGesture)
    }
}
