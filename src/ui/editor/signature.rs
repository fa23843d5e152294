//! This module shows the parameters of the call that is being typed.

use egui::text::{LayoutJob, TextFormat};
use egui::{Event, Rect, Ui};

use super::popup;
use super::question::{Analyzer, Question};
use crate::analysis::SignatureHelp;
use crate::files::Document;
use crate::ui::theme;

#[derive(Default)]
pub struct SignatureTip {
    question: Question<Option<SignatureHelp>>,
    /// A bracket or a comma was typed in this frame.
    is_triggered: bool,
}

impl SignatureTip {
    pub fn is_open(&self) -> bool {
        matches!(self.question.found(), Some(Some(_)))
    }

    pub fn close(&mut self) {
        self.question.forget();
    }

    /// Call this when `event` has changed the text.
    pub fn follow_edit(&mut self, event: &Event) {
        self.is_triggered |= matches!(event, Event::Text(text) if text.contains(['(', ',']));
    }

    /// Once open, the tip follows the caret until that is in no call.
    pub fn show(&mut self, ui: &Ui, analyzer: &Analyzer, document: &Document, offset: usize, caret: Rect) {
        let has_moved = self.question.is_asked() && !self.question.is_about(document, offset);
        if std::mem::take(&mut self.is_triggered) || has_moved {
            self.question.ask(analyzer, document, offset, |file, offset| file.signature(offset));
        }
        self.question.poll(ui.ctx());
        if !self.is_open() && !self.question.is_pending() {
            self.close();
        }
        let Some(Some(help)) = self.question.found().filter(|_| ui.clip_rect().intersects(caret)) else { return };
        let Some(signature) = help.signatures.get(help.active) else { return };
        let label = &signature.label;
        let current = signature.parameters.get(help.argument).cloned().unwrap_or_default();
        let mut job = LayoutJob::default();
        for (range, color) in [
            (0..current.start, theme::MUTED),
            (current.clone(), theme::ACCENT),
            (current.end..label.len(), theme::MUTED),
        ] {
            job.append(&label[range], 0.0, TextFormat::simple(popup::code_font(), color));
        }
        popup::tip(ui, "signature", caret, |ui| _ = ui.label(job));
    }
}
