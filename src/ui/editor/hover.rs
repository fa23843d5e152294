//! This module explains the word that the pointer rests on: its problems, its type and its docs.

use std::ops::Range;
use std::time::Duration;

use egui::{Event, Ui};

use super::grid::Grid;
use super::popup;
use super::question::{Analyzer, Question};
use crate::analysis::Hover;
use crate::diagnostic::Diagnostic;
use crate::panel::style::Palette;
use crate::ui::theme;

/// The tip shows once the pointer has been on a word for this many seconds.
const DELAY: f64 = 0.35;

struct HoveredWord {
    range: Range<usize>,
    revision: u64,
    since: f64,
}

#[derive(Default)]
pub struct HoverTip {
    word: Option<HoveredWord>,
    question: Question<Option<Hover>>,
}

impl HoverTip {
    /// `pointed` is the word or the symbol under the pointer.
    pub fn show(
        &mut self,
        ui: &Ui,
        analyzer: &Analyzer,
        grid: &Grid,
        pointed: Option<Range<usize>>,
        problems: &[Diagnostic],
    ) {
        self.follow_pointer(ui, grid.document.revision(), pointed);
        let Some(word) = &self.word else { return self.question.forget() };
        let wait = word.since + DELAY - ui.input(|input| input.time);
        if wait > 0.0 {
            self.question.forget();
            return ui.ctx().request_repaint_after(Duration::from_secs_f64(wait));
        }
        if !self.question.is_asked() {
            self.question.ask(analyzer, grid.document, word.range.start, |file, offset| file.hover(offset));
        }
        self.question.poll(ui.ctx());

        let is_on_word = |problem: &&Diagnostic| {
            let place = problem.place();
            place.file.path == grid.document.path
                && place.line() == grid.document.line_at(word.range.start) + 1
                && place.range.start < word.range.end
                && word.range.start < place.range.end.max(place.range.start + 1)
        };
        let problem = problems.iter().find(is_on_word);
        let hover = self.question.found().and_then(Option::as_ref);
        if problem.is_none() && hover.is_none() {
            return;
        }
        popup::tip(ui, "hover", grid.rect_of(ui, &word.range), |ui| {
            if let Some(problem) = problem {
                popup::prose(ui, &problem.message, Palette::of(ui).for_severity(problem.severity));
                popup::prose(ui, &problem.notes.join("\n\n"), theme::MUTED);
            }
            if let Some(hover) = hover {
                if !hover.code.is_empty() {
                    popup::code(ui, &hover.code);
                }
                popup::prose(ui, &hover.docs, theme::MUTED);
            }
        });
    }

    /// Only a move of the pointer starts a tip, so that one does not come up over text that is being typed.
    fn follow_pointer(&mut self, ui: &Ui, revision: u64, pointed: Option<Range<usize>>) {
        let has_event = |is_it: fn(&Event) -> bool| ui.input(|input| input.events.iter().any(is_it));
        let is_busy = ui.input(|input| input.pointer.any_down())
            || has_event(|event| matches!(event, Event::Key { pressed: true, .. }));
        let pointed = pointed.filter(|_| !is_busy);
        self.word.take_if(|word| word.revision != revision || Some(&word.range) != pointed.as_ref());
        if self.word.is_none() && has_event(|event| matches!(event, Event::PointerMoved(_))) {
            self.word = pointed.map(|range| HoveredWord { range, revision, since: ui.input(|input| input.time) });
        }
    }
}
