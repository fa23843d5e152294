//! This module finds where the name at the caret is declared, or says at the caret why it cannot.

use egui::{Rect, Ui};

use super::popup;
use super::question::{Analyzer, Question};
use crate::diagnostic::Place;
use crate::files::Document;
use crate::ui::theme;

#[derive(Default)]
pub struct DefinitionFinder {
    /// The user has asked in this frame.
    pub is_wanted: bool,
    question: Question<Option<Place>>,
}

impl DefinitionFinder {
    /// Returns the declaration, in the one frame in which it is found.
    pub fn show(
        &mut self,
        ui: &Ui,
        analyzer: &Analyzer,
        document: &Document,
        offset: usize,
        caret: Rect,
    ) -> Option<Place> {
        if std::mem::take(&mut self.is_wanted) {
            self.question.forget();
            self.question.ask(analyzer, document, offset, |file, offset| file.definition(offset));
        }
        self.question.forget_unless_about(document, offset);
        self.question.poll(ui.ctx());
        let message = match self.question.answer.as_ref()? {
            Ok(Some(place)) => {
                let place = place.clone();
                self.question.forget();
                return Some(place);
            }
            Ok(None) => "No definition found",
            Err(reason) => reason,
        };
        if ui.clip_rect().intersects(caret) {
            popup::tip(ui, "no definition", caret, |ui| popup::prose(ui, message, theme::MUTED));
        }
        None
    }
}
